package dbt_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/fixtures"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/testkit"
)

func openCatalog(t *testing.T) *catalog.Catalog {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
	ingesttest.Must(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// wantAssembled checks that assemble_context's answer has each of the parts.
func wantAssembled(t *testing.T, c *catalog.Catalog, args map[string]any, parts ...string) {
	t.Helper()
	tokenizer, err := assemble.NewTokenizer("")
	ingesttest.Must(t, err)
	i := slices.IndexFunc(query.Questions, func(q query.Question) bool { return q.Tool == "assemble_context" })
	answer, err := query.New(c, tokenizer).Ask(t.Context(), query.Questions[i], args)
	ingesttest.Must(t, err)
	text := answer.Markdown()
	t.Log(text)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("the answer to %v lacks %q", args, part)
		}
	}
}

// dbtProject copies a project out of testdata, and returns its folder and a
// function that runs dbt there and reports whether it succeeded.
func dbtProject(t *testing.T, name string) (dir string, dbt func(args ...string) bool) {
	program := testkit.Python(t, "dbt")
	dir = filepath.Join(t.TempDir(), name)
	ingesttest.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))))
	return dir, func(args ...string) bool {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, append(args, "--quiet", "--no-use-colors")...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		t.Logf("dbt %s: %v\n%s", strings.Join(args, " "), err, out)
		return err == nil
	}
}

func TestRealDBTFaultsSurviveDocsGenerate(t *testing.T) {
	dir, dbt := dbtProject(t, "shop")
	c := openCatalog(t)
	check := func() {
		t.Helper()
		o, err := c.ImportOptions(t.Context(), "")
		ingesttest.Must(t, err)
		r, err := ingest.Path(t.Context(), dir, o)
		ingesttest.Must(t, err)
		_, err = c.Commit(t.Context(), r.Imports...)
		ingesttest.Must(t, err)
		wantAssembled(t, c, map[string]any{"query": "why is the sales overview dashboard stale?", "intent": "debug"},
			"table:duckdb/shop.main.visits", `Referenced column "referrer" not found`,
			"test:shop.unique_orders_order_id", "Got 1 result, configured to fail if != 0",
			"table:duckdb/shop.main.raw_visits", "the latest row is from 2020-01-02T03:04:05Z (warn after 12 hours, error after 1 day)")
	}
	if dbt("build") || dbt("source", "freshness") {
		t.Fatal("dbt found no fault")
	}
	check()
	if !dbt("docs", "generate") {
		t.Fatal("dbt docs generate failed")
	}
	check()
}

func TestTheDemoLeadsToItsFault(t *testing.T) {
	c := openCatalog(t)
	for _, step := range fixtures.Steps() {
		o, err := c.ImportOptions(t.Context(), "")
		ingesttest.Must(t, err)
		r, err := ingest.FS(t.Context(), step.FS, "demo", o)
		ingesttest.Must(t, err)
		_, err = c.CommitAt(t.Context(), step.Time, r.Imports...)
		ingesttest.Must(t, err)
	}
	wantAssembled(t, c, map[string]any{"query": "debug the user sessions pipeline", "intent": "debug"},
		"stg_page_views", `"anonymous_id" not found`, "visitor_id", "dbt build --select stg_page_views+")
	wantAssembled(t, c, map[string]any{"query": "debug the user sessions pipeline", "intent": "debug", "token_budget": 1000},
		`"anonymous_id" not found`, "raw.page_views#anonymous_id`: column removed and `visitor_id` added in its place, so probably renamed")
	wantAssembled(t, c, map[string]any{"query": "what metrics come from this table", "seed_urns": "table:user_sessions", "intent": "analyze"},
		"metric:fernwood.daily_active_users", "metric:fernwood.average_session_duration", "skipped")
}
