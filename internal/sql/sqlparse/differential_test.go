package sqlparse

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/internal/testkit"
)

var (
	sequences = flag.Int("sequences", 30, "how many random sequences of DDL to run on each database")
	firstSeed = flag.Int("seed", 1, "the seed of the first of them")
)

// An engine is a real database, and the statements to try on it. A word in braces stands for a random one of its pool.
type engine struct {
	dialect    Dialect
	client     func() *exec.Cmd
	open, shut string // run before and after each sequence
	report     string // prints "ok" if the last statement succeeded
	facts      string // prints the lines that factsOf gives
	first      []string
	statements []string
}

var pools = map[string][]string{
	"t": {"boats", "crew", "trips", "boats", "crew", "trips", "docks", "a_table_with_a_name_that_is_long_enough_to_be_cut_in_its_keys"},
	"c": {"id", "a", "b", "ref", "c", "a_column_with_a_long_name"}, "v": {"v1", "v2", "v3"}, "s": {"public", "app", "old"}, "e": {"rig", "hull"}, "k": {"k1", "k2"},
	"null": {"", "", " NOT NULL", " NULL", " NOT NULL DEFAULT 0", " DEFAULT 1"}, "cascade": {"", " CASCADE", " CASCADE"}, "only": {"", "", "ONLY "}, "n": {"1", "2"},
}

var slot = regexp.MustCompile(`\{\w+\}`)

// sequence fills in the statements of one seed. A slot such as {t1} has one value throughout its statement.
func (e engine) sequence(seed int) []string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	list := slices.Clone(e.first)
	for range 25 {
		list = append(list, e.statements[random.IntN(len(e.statements))])
	}
	for i, template := range list {
		chosen := map[string]string{}
		list[i] = slot.ReplaceAllStringFunc(template, func(name string) string {
			kind := strings.TrimRight(name[1:], "12}")
			if _, ok := chosen[name]; !ok || len(kind) == len(name)-2 {
				chosen[name] = pools[kind][random.IntN(len(pools[kind]))]
			}
			return chosen[name]
		})
	}
	return list
}

var (
	firstStatements = []string{
		"CREATE TABLE boats (id int PRIMARY KEY, a int{null}, b int{null})",
		"CREATE TABLE crew (id int, a int, ref int, PRIMARY KEY (id), FOREIGN KEY (ref) REFERENCES boats (id))",
		"CREATE VIEW v1 AS SELECT id, a FROM boats",
	}
	commonStatements = []string{
		"CREATE TABLE {t} (id int, {c} int{null}, {c} int{null})", "CREATE TABLE IF NOT EXISTS {t} (id int PRIMARY KEY, {c} int REFERENCES {t} (id))",
		"CREATE TABLE {t} (id int, a int, b int, CONSTRAINT {k} PRIMARY KEY (id, a))", "CREATE TABLE {t} AS SELECT * FROM {t}",
		"DROP TABLE {t}{cascade}", "DROP TABLE IF EXISTS {t}", "ALTER TABLE {t} RENAME TO {t}",
		"ALTER TABLE {t} ADD COLUMN {c} int{null}", "ALTER TABLE {t} ADD COLUMN IF NOT EXISTS {c} int{null}", "ALTER TABLE {t} ADD {c} int, DROP COLUMN {c}",
		"ALTER TABLE {t} DROP COLUMN {c}{cascade}", "ALTER TABLE {t} DROP COLUMN IF EXISTS {c}", "ALTER TABLE {t} RENAME COLUMN {c} TO {c}",
		"ALTER TABLE {t} ADD FOREIGN KEY ({c}) REFERENCES {t} (id)", "ALTER TABLE {t} ADD CONSTRAINT {k} FOREIGN KEY ({c}) REFERENCES {t} (id)",
		"ALTER TABLE {t} ADD PRIMARY KEY ({c})", "ALTER TABLE {t} DROP CONSTRAINT {k}",
		"CREATE VIEW {v} AS SELECT * FROM {t}", "CREATE VIEW {v} AS SELECT * FROM {v}", "CREATE VIEW {v} (x) AS SELECT {c} FROM {t} WHERE {c} > 0",
		"CREATE OR REPLACE VIEW {v} AS SELECT x.id, y.{c} AS other FROM {t} x JOIN {t} y ON x.id = y.id", "DROP VIEW {v}{cascade}",
	}
)

func postgresEngine(t *testing.T) engine {
	url, psql := testkit.Postgres(t), testkit.Program(t, "psql")
	names := func(table, numbers string) string {
		return "(SELECT string_agg(attname, ',' ORDER BY place) FROM unnest(" + numbers + ") WITH ORDINALITY u (n, place) JOIN pg_attribute ON attrelid = " + table + " AND attnum = n)"
	}
	return engine{
		dialect: Postgres,
		client:  func() *exec.Cmd { return exec.Command(psql, "-XAtq", "-v", "ON_ERROR_ROLLBACK=on", url) },
		open:    "BEGIN;", shut: "ROLLBACK;", report: "\\if :ERROR\n\\echo failed\n\\else\n\\echo ok\n\\endif",
		facts: `WITH own AS (SELECT oid, relkind, relispartition, relnamespace::regnamespace || '.' || relname AS name FROM pg_class WHERE oid > 16383 AND relkind IN ('r', 'p', 'v', 'm') AND relpersistence <> 't')
			SELECT name || CASE WHEN relkind IN ('v', 'm') THEN ' view ' ELSE ' table ' END || coalesce((SELECT string_agg(attname || CASE WHEN attnotnull THEN '!' ELSE '' END, ',' ORDER BY attnum)
				FROM pg_attribute WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped), '') FROM own
			UNION ALL SELECT own.name || ' key ' || ` + names("conrelid", "conkey") + ` || coalesce(' to ' || target.name || ' ' || ` + names("confrelid", "confkey") + `, '')
				FROM own JOIN pg_constraint ON conrelid = own.oid AND contype IN ('p', 'f') AND conparentid = 0 LEFT JOIN own target ON target.oid = confrelid;`,
		first: slices.Concat(firstStatements, []string{"CREATE SCHEMA app", "CREATE TYPE rig AS ENUM ('x')"}),
		statements: slices.Concat(commonStatements, []string{
			"CREATE TABLE {t} ({c} int{null}) INHERITS ({t})", "CREATE TABLE {t} () INHERITS ({t}, {t})", "ALTER TABLE {t} NO INHERIT {t}", "ALTER TABLE {t} INHERIT {t}",
			"CREATE TABLE {t} (id serial, {c} int) PARTITION BY LIST (id)", "CREATE TABLE {t} PARTITION OF {t} FOR VALUES IN ({n})", "ALTER TABLE {t} DETACH PARTITION {t}",
			"CREATE TABLE {t} (LIKE {t})", "CREATE TABLE {t} ({c} int, LIKE {t} INCLUDING ALL)", "SELECT id, {c} INTO {t} FROM {t}", "CREATE MATERIALIZED VIEW {v} AS SELECT {c} FROM {t}",
			"ALTER TABLE {only}{t} DROP COLUMN {c}{cascade}", "ALTER TABLE {only}{t} ALTER {c} SET NOT NULL", "ALTER TABLE {t} ALTER COLUMN {c} DROP NOT NULL",
			"ALTER TABLE {t} ADD {c} int GENERATED ALWAYS AS ({c} + 1) STORED", "ALTER TABLE {t} ADD {c} int GENERATED ALWAYS AS IDENTITY", "ALTER TABLE {t} ADD {c} int REFERENCES {t}",
			"ALTER TABLE {t1} DROP CONSTRAINT {t1}_pkey{cascade}", "ALTER TABLE {t} DROP CONSTRAINT {t}_pkey", "ALTER TABLE {t} DROP CONSTRAINT crew_ref_fkey",
			"ALTER TABLE {t1} DROP CONSTRAINT IF EXISTS {t1}_{c}_fkey", "ALTER TABLE {t1} RENAME CONSTRAINT {t1}_pkey TO {k}", "ALTER INDEX {t}_pkey RENAME TO {k}",
			"CREATE SCHEMA {s}", "CREATE SCHEMA {s} CREATE TABLE {t} (id int PRIMARY KEY) CREATE VIEW {v} AS SELECT * FROM {t}", "DROP SCHEMA {s} CASCADE", "ALTER SCHEMA {s} RENAME TO {s}",
			"ALTER TABLE {t} SET SCHEMA {s}", "ALTER VIEW {v} SET SCHEMA {s}", "ALTER TABLE {s}.{t} ADD {c} int", "SET search_path = app, public", "ALTER VIEW {v} RENAME TO {v}", "ALTER VIEW {v} RENAME COLUMN {c} TO {c}",
			"CREATE TYPE {e} AS ENUM ('x')", "ALTER TYPE {e} RENAME TO {e}", "DROP TYPE {e}{cascade}", "ALTER TABLE {t} ADD {c} {e}", "ALTER TABLE {t} ADD {c} {e}[]",
			"DO $$ BEGIN ALTER TABLE {t} ADD {c} int{null}; EXCEPTION WHEN duplicate_column THEN NULL; END $$",
			"DO $$ BEGIN IF EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = 'public' AND table_name = '{t1}' AND column_name = '{c1}') THEN ALTER TABLE public.{t1} DROP COLUMN {c1}; ELSE ALTER TABLE public.{t1} ADD {c1} int; END IF; END $$",
			"DO $$ BEGIN EXECUTE 'ALTER TABLE {t} RENAME {c} TO {c}'; END $$",
		}),
	}
}

func mariaEngine(t *testing.T) engine {
	server, client := testkit.Program(t, "mariadbd"), testkit.Program(t, "mariadb")
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	socket := "--socket=" + filepath.Join(dir, "s")
	running := exec.Command(server, "--no-defaults", "--datadir="+dir, socket, "--skip-networking", "--skip-grant-tables", "--user="+me.Username,
		"--innodb-flush-log-at-trx-commit=0", "--innodb-file-per-table=0", "--innodb-log-file-size=8M", "--debug-no-sync")
	if err := running.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = running.Process.Kill(), running.Wait() }) // its data is thrown away
	connect := func() *exec.Cmd {
		return exec.Command(client, "--no-defaults", socket, "--force", "--batch", "--skip-column-names")
	}
	for deadline := time.Now().Add(time.Minute); connect().Run() != nil; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("MariaDB did not start")
		}
	}
	return engine{
		dialect: MySQL, client: connect,
		open: "CREATE DATABASE d; USE d;", shut: "DROP DATABASE d;", report: "SELECT IF(@@error_count = 0, 'ok', 'failed');",
		// A view whose table has gone has no columns, so only its name is compared.
		facts: `SELECT concat(table_name, ' view') FROM information_schema.tables WHERE table_schema = 'd' AND table_type = 'VIEW';
			SELECT concat(table_name, IF(table_name LIKE 'v_', ' view ', ' table '), group_concat(column_name, IF(is_nullable = 'NO' AND table_name NOT LIKE 'v_', '!', '') ORDER BY ordinal_position))
				FROM information_schema.columns WHERE table_schema = 'd' GROUP BY table_name;
			SELECT concat(table_name, ' key ', group_concat(column_name ORDER BY ordinal_position))
				FROM information_schema.key_column_usage WHERE table_schema = 'd' AND referenced_table_name IS NULL GROUP BY table_name, constraint_name;
			/* Each foreign key has one column. Their names are shown cut short, so those of a long table's keys are alike. */
			SELECT concat(table_name, ' key ', column_name, ' to ', referenced_table_name, ' ', referenced_column_name)
				FROM information_schema.key_column_usage WHERE table_schema = 'd' AND referenced_table_name IS NOT NULL;`,
		first: firstStatements,
		statements: slices.Concat(commonStatements, []string{
			"CREATE TABLE {t} LIKE {t}", "RENAME TABLE {t} TO {t}", "RENAME TABLE {t1} TO aside, {t2} TO {t1}, aside TO {t2}", "RENAME TABLE {v} TO {v}",
			"ALTER TABLE {t} ADD {c} int{null} FIRST", "ALTER TABLE {t} ADD {c} int AFTER {c}", "ALTER TABLE {t} ADD ({c} int, {c} int NOT NULL)",
			"ALTER TABLE {t} MODIFY {c} int{null}", "ALTER TABLE {t} MODIFY {c} int AFTER {c}", "ALTER TABLE `{t}` CHANGE `{c}` `{c}` int{null}", "ALTER TABLE {t} CHANGE COLUMN {c} {c} int FIRST",
			"ALTER TABLE {t} DROP PRIMARY KEY", "ALTER TABLE {t} DROP PRIMARY KEY, ADD PRIMARY KEY ({c})", "ALTER TABLE {t1} DROP FOREIGN KEY {t1}_ibfk_{n}", "ALTER TABLE {t} DROP FOREIGN KEY {k}",
			"ALTER VIEW {v} AS SELECT {c} FROM {t}", "EXECUTE IMMEDIATE 'ALTER TABLE {t} DROP COLUMN {c}'",
		}),
	}
}

// factsOf writes tables as the engines' queries do.
func factsOf(tables []*Table, d Dialect) (facts []string) {
	for _, t := range tables {
		kind := " table "
		if t.isView() {
			if kind = " view "; d == MySQL {
				facts = append(facts, t.Name.String()+" view")
			}
		}
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, c.Name+map[bool]string{true: "!"}[c.NotNull])
		}
		facts = append(facts, t.Name.String()+kind+strings.Join(columns, ","))
		if t.PrimaryKey != nil {
			facts = append(facts, fmt.Sprintf("%s key %s", t.Name, strings.Join(t.PrimaryKey, ",")))
		}
		for _, fk := range t.ForeignKeys {
			facts = append(facts, fmt.Sprintf("%s key %s to %s %s", t.Name, strings.Join(fk.Columns, ","), fk.Table, strings.Join(fk.References, ",")))
		}
	}
	return facts
}

// Random statements are tried on a real database. Those that it accepts, read as
// migrations, must leave its tables, columns, keys and views, or else a problem.
func TestSchemasAgreeWithRealDatabases(t *testing.T) {
	for name, start := range map[string]func(*testing.T) engine{"PostgreSQL": postgresEngine, "MariaDB": mariaEngine} {
		t.Run(name, func(t *testing.T) {
			e := start(t)
			var script strings.Builder
			for seed := range *sequences {
				fmt.Fprintln(&script, e.open)
				for _, statement := range e.sequence(*firstSeed + seed) {
					fmt.Fprintf(&script, "%s;\n%s\n", statement, e.report)
				}
				fmt.Fprintf(&script, "%s\nSELECT 'end of sequence';\n%s\n", e.facts, e.shut)
			}
			client := e.client()
			client.Stdin = strings.NewReader(script.String())
			out, err := client.Output()
			results := strings.Split(string(out), "end of sequence\n")
			if len(results) != *sequences+1 {
				t.Fatalf("%d of %d sequences ran: %v", len(results)-1, *sequences, err)
			}
			accepted, gaps := 0, 0
			for seed, result := range results[:*sequences] {
				n, gap := e.compare(t, *firstSeed+seed, strings.Split(strings.TrimSuffix(result, "\n"), "\n"))
				if accepted += n; gap {
					gaps++
				}
			}
			t.Logf("%d sequences, %d accepted statements, %d sequences with a gap", *sequences, accepted, gaps)
			if accepted < 6**sequences || gaps > *sequences/10 {
				t.Error("too little was compared")
			}
		})
	}
}

// compare checks one sequence against what the database printed for it.
func (e engine) compare(t *testing.T, seed int, printed []string) (accepted int, gap bool) {
	s, statements := NewSchema(e.dialect), e.sequence(seed)
	var ran []string
	for i, statement := range statements {
		if printed[i] == "ok" {
			ran = append(ran, statement)
			if problems := s.Read(statement); problems != nil {
				t.Logf("seed %d: %s: %s", seed, statement, problems[0].Message)
				gap = true
			}
		}
	}
	want, got := printed[len(statements):], factsOf(s.Tables(), e.dialect)
	got = slices.DeleteFunc(got, func(fact string) bool { // the columns of a view that MariaDB cannot run
		view, _, isView := strings.Cut(fact, " view ")
		return isView && e.dialect == MySQL && !slices.ContainsFunc(want, func(other string) bool { return strings.HasPrefix(other, view+" view ") })
	})
	slices.Sort(want)
	slices.Sort(got)
	if !gap && !slices.Equal(want, got) {
		t.Errorf("seed %d:\n%s;\n(-database +read):\n%s", seed, strings.Join(ran, ";\n"), cmp.Diff(want, got))
	}
	return len(ran), gap
}
