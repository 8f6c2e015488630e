package sqlparse

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// sketch writes tables in a short form, one a line.
func sketch(tables []*Table) string {
	var lines []string
	for _, t := range tables {
		var columns []string
		for _, c := range t.Columns {
			s := strings.TrimSpace(c.Name + " " + c.Type)
			if c.NotNull {
				s += "!"
			}
			if c.Comment != "" {
				s += " #" + c.Comment
			}
			columns = append(columns, s)
		}
		line := fmt.Sprintf("%s %s(%s)", t.Kind, t.Name, strings.Join(columns, ", "))
		if t.PrimaryKey != nil {
			line += fmt.Sprint(" key", t.PrimaryKey)
		}
		for _, fk := range t.ForeignKeys {
			line += fmt.Sprintf(" %v>%s%v", fk.Columns, fk.Table, fk.References)
		}
		if t.Reads != nil {
			line += fmt.Sprint(" reads", t.Reads)
		}
		if t.PartitionOf != (Name{}) {
			line += " of " + t.PartitionOf.String()
		}
		if t.Partial {
			line += " partial"
		}
		if t.Comment != "" {
			line += " #" + t.Comment
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

var scripts = []struct {
	dialect      Dialect
	script, want string
}{
	{Postgres, `\restrict abc
\connect shop
SET search_path = app, public;
CREATE FUNCTION f() RETURNS int AS $x$ CREATE TABLE no (a int); $x$ LANGUAGE plpgsql;
CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT 2; END;
CREATE TABLE Users (id serial PRIMARY KEY, "Name" character varying(20) NOT NULL, key text, tags text[], at timestamp(3) with time zone DEFAULT now());
COPY users FROM stdin;
1	it's; CREATE TABLE no (a int);
\.
CREATE TABLE orders (id int, buyer int REFERENCES users, old int, CHECK (id > 0)) PARTITION BY RANGE (id);
CREATE TABLE orders_1 PARTITION OF orders FOR VALUES FROM (1) TO (9);
CREATE TEMP TABLE scratch (a int);
ALTER TABLE users_id_seq OWNER TO app;
ALTER TABLE orders DROP COLUMN old, ADD total numeric(9, 2), ALTER id TYPE bigint USING id::bigint;
ALTER TABLE users RENAME id TO user_id; ALTER TABLE users RENAME TO people;
ALTER TABLE public.elsewhere ADD COLUMN note text;
COMMENT ON TABLE people IS 'It''s us'; COMMENT ON COLUMN app.people."Name" IS E'a\'b';`,
		`table shop.app.people(user_id serial!, Name character varying(20)! #a'b, key text, tags text[], at timestamp(3) with time zone) key[user_id] #It's us
table shop.app.orders(id bigint, buyer int, total numeric(9, 2)) [buyer]>shop.app.people[user_id]
table shop.app.orders_1(id bigint, buyer int, total numeric(9, 2)) of shop.app.orders
table shop.public.elsewhere(note text) partial`},
	{Postgres, `CREATE TABLE a (id serial); CREATE TABLE b (a int REFERENCES a (id)); CREATE VIEW v AS SELECT id FROM a;
CREATE MATERIALIZED VIEW m (x) AS WITH c AS (SELECT extract(year FROM now()), a FROM b) SELECT a FROM (c JOIN other.d ON true) WITH NO DATA;
DROP TABLE a CASCADE;`,
		"table public.b(a int)\nmaterialized view public.m(x) reads[public.b other.d]"},
	{MySQL, "USE `shop`; # it's\nCREATE TABLE `t` (`id` int unsigned NOT NULL AUTO_INCREMENT COMMENT 'a\\'b', b enum('x','y') CHARACTER SET utf8, PRIMARY KEY (`ID`), KEY `k` (`b`)) ENGINE=InnoDB COMMENT='T';\n" +
		"DELIMITER $$\nCREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN DROP TABLE t; END$$\nDELIMITER ;\n" +
		"ALTER TABLE t CHANGE b c text, ADD z int FIRST; RENAME TABLE t TO u;\n" +
		"/*!50001 CREATE ALGORITHM=UNDEFINED */\n/*!50013 DEFINER=`root`@`%` SQL SECURITY DEFINER */\n/*!50001 VIEW `v` (`id`) AS select `u`.`id` from `u` */;",
		"table shop.u(z int, id int unsigned! #a'b, c text) key[id] #T\nview shop.v(id) reads[shop.u]"},
	{SQLServer, `USE [Shop]
GO
SET ANSI_NULLS ON
IF OBJECT_ID('a') IS NULL BEGIN CREATE TABLE [dbo].[A]([Id] [int] IDENTITY(1,1) NOT NULL, CONSTRAINT pk PRIMARY KEY CLUSTERED ([Id] ASC)) ON [PRIMARY] END
CREATE TABLE B (a int)
ALTER TABLE B ADD x nvarchar(max), y int
ALTER TABLE B WITH CHECK ADD CONSTRAINT fk FOREIGN KEY(a) REFERENCES a (id)
GO
CREATE PROCEDURE p AS SELECT 1; DROP TABLE B;
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'Why', @level0type=N'SCHEMA',@level0name=N'dbo', @level1type=N'TABLE',@level1name=N'B', @level2type=N'COLUMN',@level2name=N'y'
EXEC sp_rename 'dbo.B.x', 'z', 'COLUMN'`,
		"table Shop.dbo.A(Id int!) key[Id]\ntable Shop.dbo.B(a int, z nvarchar(max), y int #Why) [a]>Shop.dbo.A[Id]"},
	{SQLite, `CREATE TABLE [t] (id INTEGER PRIMARY KEY AUTOINCREMENT, loose); CREATE TRIGGER x AFTER INSERT ON t BEGIN DELETE FROM t; END;`,
		"table t(id INTEGER!, loose) key[id]"},
	{BigQuery, "CREATE TABLE my-project-1.d.t (a INT64 OPTIONS(description=\"A\"), s ARRAY<STRUCT<x INT64, y STRING>>) OPTIONS(description='''T''');",
		"table my-project-1.d.t(a INT64 #A, s ARRAY<STRUCT<x INT64, y STRING>>) #T"},
	{Snowflake, `use database d; use schema s; create or replace transient table t (a number(38,0) comment 'A') comment = 'T'; // it's`,
		"table D.S.T(A number(38,0) #A) #T"},
	{Databricks, "USE CATALOG c; USE s; CREATE TABLE t (m MAP<STRING, INT> COMMENT 'M') USING DELTA PARTITIONED BY (day DATE);",
		"table c.s.t(m MAP<STRING, INT> #M, day DATE)"},
}

func TestScripts(t *testing.T) {
	for _, c := range scripts {
		for _, script := range []string{c.script, "\uFEFF" + strings.ReplaceAll(c.script, "\n", "\r\n")} {
			if got := Guess(script); got != c.dialect {
				t.Errorf("guessed %q for %s", got, c.dialect)
			}
			s := NewSchema(c.dialect)
			if problems := s.Read(script); problems != nil {
				t.Errorf("%s: %v", c.dialect, problems)
			}
			if got := sketch(s.Tables()); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		}
	}
}

func TestProblemsLeaveTheRest(t *testing.T) {
	s := NewSchema(Generic)
	problems := s.Read("CREATE TABLE a (x int)\nCREATE TABEL b (x int);\n\nCRATE TABLE c (x int);\nCREATE TABLE d (x int,\nCREATE TABLE e (x int);\nALTER TABLE e RENAME y TO z;\nCREATE TABLE f (x text DEFAULT 'cut")
	var got []string
	for _, p := range problems {
		got = append(got, fmt.Sprint(p.Line, p.Unclosed))
	}
	if want := "[2 false 4 false 5 false 7 false 8 true]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", problems, want)
	}
	if got, want := sketch(s.Tables()), "table a(x int)\ntable e(x int)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestRealSchemas(t *testing.T) {
	for file, want := range map[string]string{
		"pagila/pagila-schema.sql":       "postgres: 71 tables, 8 views, 37 keys, 55 partitions",
		"tbls-postgres/postgres.sql":     "postgres: 15 tables, 2 views, 12 keys, 0 partitions",
		"chinook/Chinook_MySql.sql":      "mysql: 11 tables, 0 views, 11 keys, 0 partitions",
		"chinook/Chinook_PostgreSql.sql": "postgres: 11 tables, 0 views, 11 keys, 0 partitions",
		"chinook/Chinook_SqlServer.sql":  "sqlserver: 11 tables, 0 views, 11 keys, 0 partitions",
		"chinook/Chinook_Sqlite.sql":     "sqlite: 11 tables, 0 views, 11 keys, 0 partitions",
	} {
		data, err := os.ReadFile(testkit.Shared(t, "data", "sql", file))
		if err != nil {
			t.Fatal(err)
		}
		d := Guess(string(data))
		s := NewSchema(d)
		if problems := s.Read(string(data)); problems != nil {
			t.Errorf("%s: %v", file, problems)
		}
		var tables, views, keys, partitions int
		for _, table := range s.Tables() {
			if table.Kind == BaseTable {
				tables++
			} else {
				views++
			}
			if table.PartitionOf != (Name{}) {
				partitions++
			}
			keys += len(table.ForeignKeys)
		}
		if got := fmt.Sprintf("%s: %d tables, %d views, %d keys, %d partitions", d, tables, views, keys, partitions); got != want {
			t.Errorf("%s: got %s, want %s", file, got, want)
		}
	}
}

func TestNormalize(t *testing.T) {
	base := Normalize("select a, 'X y' from t", Postgres)
	if got := Normalize("SELECT A ,-- why\n  'X y' /* a /* b */ */ FROM t;\n", Postgres); got != base {
		t.Errorf("layout changed %q to %q", base, got)
	}
	for _, changed := range []string{"select a, 'x y' from t", "select a, 'X  y' from t", `select "A", 'X y' from t`, "select a 'X y' from t"} {
		if Normalize(changed, Postgres) == base {
			t.Errorf("%q is taken for the same SQL", changed)
		}
	}
}
