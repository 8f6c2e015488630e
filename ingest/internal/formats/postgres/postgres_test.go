package postgres_test

import (
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

func runPostgresTool(t *testing.T, program string, args ...string) {
	t.Helper()
	if out, err := exec.Command(testkit.Program(t, program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

// schemaFacts words a graph without what a dump cannot tell: the server's
// address, and the columns that a view's query gives.
func schemaFacts(w *ingesttest.World) (facts []string) {
	for id := range w.All() {
		e := *w.Entity(id)
		if w.Type(id) == "column" && w.Entity(w.Parent(id)).Properties.Get("sql") != "" {
			continue
		}
		e.Source, e.Aliases = "", slices.DeleteFunc(slices.Clone(e.Aliases), func(a string) bool { return strings.HasPrefix(a, "postgres://") })
		facts = append(facts, fmt.Sprintf("%+v", e))
		for _, l := range w.Links(id) {
			if l.Outgoing && (l.Type != "contains" || e.Properties.Get("sql") == "") {
				facts = append(facts, fmt.Sprintf("%+v", w.Edge(id, l)))
			}
		}
	}
	slices.Sort(facts)
	return facts
}

func TestALiveDatabaseGivesTheGraphOfItsDump(t *testing.T) {
	for name, tables := range map[string]int{"pagila/pagila-schema.sql": 24, "tbls-postgres/postgres.sql": 17} {
		t.Run(name, func(t *testing.T) {
			script, database := testkit.Shared(t, "data", "sql", name), testkit.Postgres(t)
			dump := filepath.Join(t.TempDir(), "dump.sql")
			runPostgresTool(t, "psql", "-Xq", "-f", script, database) // the count of tables shows that it loaded
			runPostgresTool(t, "pg_dump", "--create", "-f", dump, database)

			live, dumped := ingesttest.NewWorld(t), ingesttest.NewWorld(t)
			live.ImportPath(database)
			ingesttest.WantList(t, "warnings", dumped.ImportPath(dump).Imports[0].Warnings)
			if diff := cmp.Diff(schemaFacts(dumped), schemaFacts(live)); diff != "" {
				t.Errorf("-dump +live:\n%s", diff)
			}
			live.UnchangedBy(func() { live.ImportPath(database) })
			live.ImportPath(script) // which does not name the database
			if got := live.URNsOf("table"); len(got) != tables {
				t.Errorf("want %d tables, got %q", tables, got)
			}
		})
	}
}

func TestALoginThatMayReadNoRowsIsEnough(t *testing.T) {
	database := testkit.Postgres(t)
	u, err := url.Parse(database)
	ingesttest.Must(t, err)
	role := u.Path[1:]
	runPostgresTool(t, "psql", "-X", "-c", "CREATE TABLE t (id int); CREATE VIEW v AS TABLE t; CREATE ROLE "+role+" LOGIN PASSWORD 'hunter/2'", database)
	t.Cleanup(func() { runPostgresTool(t, "psql", "-X", "-c", "DROP ROLE "+role, database) })

	w := ingesttest.NewWorld(t)
	u.User = url.UserPassword(role, "hunter/2")
	r := w.ImportPath(u.String())
	ingesttest.WantList(t, "origins", ingesttest.Origins(r), "postgres://"+u.Host+u.Path)
	ingesttest.WantList(t, "the view", w.LinksOf("table:v"), "depends_on table:postgres/"+role+".public.t")
	w.Has("table:v#id", "data_type", "integer")

	at := u.Host + u.Path
	for bad, cause := range map[string]string{
		"postgres://" + role + ":hunter3@" + at:                    "password authentication failed",
		"postgresql://" + at + "?password=hunter3&user=" + role:    "password authentication failed",
		"postgres://" + role + ":hunter%2F2@" + u.Host + "/absent": "does not exist",
		"postgres://" + role + ":hunter/2@" + at:                   "percent-encode",
		"postgres://127.0.0.1:" + u.Port() + "/hunter@" + at:       "percent-encode",
		"postgres://" + role + ":hunter@" + at + "?sslmode=maybe":  "not valid",
		"mysql://" + role + ":hunter@" + at:                        "only postgres://",
	} {
		r, err := ingest.Path(t.Context(), bad, ingest.Options{})
		ingesttest.Must(t, err)
		ingesttest.WantError(t, r.Imports[0].Err, cause)
		if said := fmt.Sprintf("%+v", r); strings.Contains(said, "hunter") {
			t.Errorf("the password is in %s", said)
		}
	}
}
