package sqlparse

import (
	"fmt"
	"strings"
	"testing"
)

// After each script come the tables that it leaves, and the lines of its problems.
var changes = []struct {
	dialect      Dialect
	script, want string
}{
	// Blocks and strings.
	{Postgres, `CREATE TABLE t (a int, b int);
DO $$ DECLARE n int; BEGIN
  IF EXISTS (SELECT 1 FROM information_schema.columns WHERE table_name = 't' AND column_name = 'a') THEN ALTER TABLE t DROP a; ELSE ALTER TABLE t DROP b; END IF;
  IF NOT EXISTS (SELECT 1 FROM pg_constraint WHERE conname = 'k') THEN ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (b) REFERENCES u (id); END IF;
  n := 1; RAISE NOTICE 'done'; EXECUTE format('GRANT SELECT ON %I TO app', n);
EXCEPTION WHEN duplicate_object THEN NULL; END $$;`, "table public.t(b int) [b]>public.u[id]"},
	{Postgres, "CREATE TABLE t (a int, b int);\nDO $$ BEGIN\nIF (SELECT count(*) FROM t) = 0 THEN\nALTER TABLE t DROP a;\nELSE\nALTER TABLE t DROP b; END IF;\nEXECUTE 'DROP TABLE ' || name; END $$;",
		"table public.t(b int) problems[4 6 7]"},
	{Postgres, "CREATE TABLE t (a int, b int); CREATE FUNCTION f() RETURNS void AS $$ BEGIN ALTER TABLE t DROP a; END $$ LANGUAGE plpgsql;\nSELECT f(); SELECT setval('s', 1);\nSELECT mystery();\nCALL other();",
		"table public.t(b int) problems[3 4]"},
	{SQLServer, "CREATE TABLE t (a int, b int, c int)\nGO\nEXEC('ALTER TABLE t DROP COLUMN a')\nIF COL_LENGTH('t', 'b') IS NOT NULL\n  ALTER TABLE t DROP COLUMN b\nDROP TABLE IF EXISTS u\nBEGIN TRY\nEXEC sp_executesql N'ALTER TABLE t ADD d int'\nEND TRY\nBEGIN CATCH\nROLLBACK\nEND CATCH\nALTER SCHEMA old TRANSFER dbo.t\nEXEC(@sql)",
		"table old.t(c int, d int) problems[14]"},
	{MySQL, "CREATE TABLE t (a int, b int); SET @s = IF(@n > 0, 'ALTER TABLE t DROP a', 'SELECT 1'); PREPARE p FROM @s; EXECUTE p; DEALLOCATE PREPARE p;\nSET @s = CONCAT('DROP TABLE ', @t); PREPARE p FROM @s; EXECUTE p;",
		"table t(b int) problems[2]"},
	// What is not understood.
	{Postgres, "CREATE TABLE t (a int);\n\\i more.sql\nDROP OWNED BY app;\nIMPORT FOREIGN SCHEMA s FROM SERVER x INTO y;\nALTER TABLE gone DROP COLUMN a;\nDROP EXTENSION postgis CASCADE;\nBEGIN; ALTER TABLE t ADD b int; ROLLBACK;\nSELECT 'DROP TABLE ' || name FROM x \\gexec\nSELECT 'CREATE DATABASE d' WHERE true \\gexec\nDROP TABLE unheard;",
		"table public.t(a int, b int) problems[2 3 4 5 6 7 8 10]"},
	// Schemas, types and heirs.
	{Postgres, "CREATE SCHEMA dock\n  CREATE TABLE t (a int PRIMARY KEY, b int)\n  CREATE VIEW v AS SELECT a FROM t;\nALTER SCHEMA dock RENAME TO port; ALTER TABLE port.t DROP b; SELECT a INTO u FROM port.t;",
		"table port.t(a int!) key[a]\nview port.v(a) reads[port.t]\ntable public.u(a) reads[port.t]"},
	{Postgres, `CREATE TYPE "Rig" AS ENUM ('a'); CREATE TYPE hull AS ENUM ('b'); CREATE TABLE t (r "Rig"[], h hull); ALTER TYPE "Rig" RENAME TO sail; DROP TYPE hull CASCADE;`, "table public.t(r sail[])"},
	{Postgres, "CREATE TABLE p (a int, b int); CREATE TABLE c (d int) INHERITS (p); CREATE VIEW va AS SELECT a FROM p; CREATE VIEW vb AS SELECT b FROM p; ALTER TABLE p ADD e int, ALTER b TYPE bigint; ALTER TABLE p DROP a CASCADE;",
		"table public.p(b bigint, e int)\ntable public.c(b bigint, d int, e int)\nview public.vb(b) reads[public.p]"},
	{Postgres, "CREATE TABLE p (a int); CREATE TABLE c (b int) INHERITS (p); CREATE TABLE g () INHERITS (c); ALTER TABLE p ADD b int NOT NULL DEFAULT 0;",
		"table public.p(a int, b int!)\ntable public.c(a int, b int!)\ntable public.g(a int, b int!)"},
	{MySQL, "CREATE TABLE c (a int, FOREIGN KEY (a) REFERENCES p (id)); RENAME TABLE c TO d; ALTER TABLE d DROP FOREIGN KEY d_ibfk_1;", "table d(a int)"},
	{SQLite, "CREATE TABLE t (a, b); CREATE VIEW v AS SELECT a, b AS b FROM t; ALTER TABLE t RENAME a TO x; ALTER TABLE t RENAME b TO y;", "table t(x, y)\nview v(x, b) reads[t]"},
	{Snowflake, "CREATE TABLE a (x int); CREATE TABLE b (y int); ALTER TABLE a SWAP WITH b;", "table PUBLIC.B(X int)\ntable PUBLIC.A(Y int)"},
	{Generic, "CREATE TABLE ${schema}.t (a int DEFAULT ${n}); ALTER TABLE t ADD b int;", "table t(a int, b int)"},
	{ClickHouse, "CREATE TABLE d.t ON CLUSTER c (a UInt8 CODEC(ZSTD), b String, INDEX i b TYPE set(0)) ENGINE = MergeTree ORDER BY a; CREATE TABLE d.u AS d.t; ALTER TABLE d.t ADD COLUMN c Date AFTER a, MODIFY COLUMN a UInt16, ADD PROJECTION p (SELECT a); ALTER TABLE d.t UPDATE a = 1, b = '' WHERE 1; EXCHANGE TABLES d.t AND d.u;",
		"table d.u(a UInt16, c Date, b String)\ntable d.t(a UInt8, b String)"},
	{Trino, "CREATE TABLE c.s.t (a row(x bigint) COMMENT 'A') WITH (format = 'ORC'); ALTER TABLE c.s.t EXECUTE optimize;", "table c.s.t(a row(x bigint) #A)"},
}

func TestStatementsAreUnderstoodOrReported(t *testing.T) {
	for _, c := range changes {
		s := NewSchema(c.dialect)
		problems := s.Read(c.script)
		var lines []int
		for _, p := range problems {
			lines = append(lines, p.Line)
		}
		got := sketch(s.Tables())
		if lines != nil {
			got += fmt.Sprint(" problems", lines)
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s\n%v", c.script, got, c.want, problems)
		}
	}
}

var routineScripts = []struct {
	dialect      Dialect
	script, want string
}{
	{Postgres, `CREATE FUNCTION f(n int) RETURNS trigger AS $$
DECLARE total int; r record;
BEGIN
  SELECT sum(a) INTO total FROM t WHERE b = n;
  FOR r IN SELECT gone FROM t LOOP INSERT INTO u (x) VALUES (r.gone + NEW.a); END LOOP;
  RETURN NEW;
END $$ LANGUAGE plpgsql;
CREATE TRIGGER g AFTER UPDATE OF b ON t FOR EACH ROW EXECUTE FUNCTION f();
CREATE FUNCTION old() RETURNS int AS 'select 1' LANGUAGE sql; DROP FUNCTION old();
CREATE FUNCTION py() RETURNS int AS 'return 1' LANGUAGE plpython3u;`,
		"function f: t@4 t@5 t#a t#b =>u u#x missing:gone\ntrigger g: t@0 t#b t#a f()\nfunction py: unknown"},
	{MySQL, "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW UPDATE u SET x = NEW.a;\nCREATE PROCEDURE p(IN n int) BEGIN DECLARE v int; SELECT b INTO v FROM t WHERE a = n; END;",
		"trigger g: t@0 t#a =>u u#x\nprocedure p: t@1 t#b t#a"},
	{SQLServer, "GO\nCREATE PROCEDURE p @n int AS\nSELECT a FROM t WHERE b = @n\nDELETE FROM u\nGO\nCREATE TRIGGER g ON t AFTER INSERT AS INSERT INTO u (x) SELECT a FROM inserted\nGO",
		"procedure p: t@1 t#a t#b =>u\ntrigger g: t@0 t@1 t#a =>u u#x"},
}

func TestRoutines(t *testing.T) {
	for _, c := range routineScripts {
		s := NewSchema(c.dialect)
		s.Read("CREATE TABLE t (a int, b int, gone int); CREATE TABLE u (x int); ALTER TABLE t DROP COLUMN gone;")
		if problems := s.Read(c.script); problems != nil {
			t.Errorf("%s: %v", c.dialect, problems)
		}
		var lines []string
		for _, r := range s.Routines() {
			line := fmt.Sprintf("%s %s:", r.Kind, r.Name.Table)
			add := func(format string, args ...any) {
				if word := fmt.Sprintf(format, args...); !strings.Contains(line, word) {
					line += word
				}
			}
			for _, use := range r.Uses.Reads {
				add(" %s@%d", use.Name.Table, use.Line)
			}
			for _, use := range r.Uses.ReadColumns {
				add(" %s#%s", use.Table.Table, use.Column)
			}
			for _, use := range r.Uses.Writes {
				add(" =>%s", use.Name.Table)
			}
			for _, use := range r.Uses.WrittenColumns {
				add(" %s#%s", use.Table.Table, use.Column)
			}
			for _, call := range r.Uses.Calls {
				add(" %s()", call.Routine.Name.Table)
			}
			for _, m := range r.Uses.Missing {
				add(" missing:%s", m.Column)
			}
			if r.Uses.Unknown != "" {
				add(" unknown")
			}
			lines = append(lines, line)
		}
		if got := strings.Join(lines, "\n"); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
