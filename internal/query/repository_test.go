package query

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/workspace/checkout"
)

func repository(t *testing.T, name string, files map[string]string) string {
	dir := must(checkout.RealPath(filepath.Join(t.TempDir(), name)))
	testkit.Commit(t, dir, "Start", files)
	testkit.Git(t, dir, "remote", "add", "origin", "https://example.com/team/"+name+".git")
	return dir
}

// askedIn returns an engine that is asked from a folder, with some repositories imported.
func askedIn(t *testing.T, dir string, imported ...string) *Engine {
	place := checkout.NewWorkplace(checkout.Options{Folders: []string{dir}})
	c := must(catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir(), Workplace: place}))
	t.Cleanup(func() { place.Close(); c.Close() })
	for _, path := range imported {
		s := must(c.Snapshot(t.Context()))
		read := must(checkout.Import(t.Context(), s, checkout.Request{Path: path, Options: c.OptionsFor(s, "")}))
		must(c.CommitRepositories(t.Context(), read.Updates, read.Imports...))
	}
	return New(c, tokenizer())
}

// says checks that a text has each of some parts, and lacks those that start with "!".
func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if without, absent := strings.CutPrefix(part, "!"); strings.Contains(text, without) == absent {
			t.Errorf("want %q in\n%s", part, text)
		}
	}
}

func gapCodes(gaps []impact.Gap) (codes []graph.GapCode) {
	for _, g := range gaps {
		codes = append(codes, g.Code)
	}
	return codes
}

var depot = map[string]string{
	"db/schema.sql":      "CREATE TABLE parcels (\n id int,\n weight_grams int\n);\nCREATE TABLE crates (id int, weight_grams int);\nCREATE TABLE unused (id int);\n",
	"db/views.sql":       "CREATE VIEW heavy AS\nSELECT id\nFROM parcels WHERE weight_grams > 9;\n",
	"src/store.go":       "package store\n\nconst q = `SELECT weight_grams FROM parcels`\nvar _ = p.WeightGrams\n",
	"src/store_test.go":  "package store // weight_grams\n",
	"web/label.ts":       "show(parcel.weightGrams, trackingCode)\n",
	"CHANGELOG.md":       "# Changes\nAdded weight_grams.\n",
	"infra/main.tf":      "resource \"bucket\" \"crates\" {}\n",
	".github/CODEOWNERS": "/src/ @shop/backend\n",
}

func TestImpactListsReadersAndThenFilesWithTheirLines(t *testing.T) {
	dir := repository(t, "depot", depot)
	e, args := askedIn(t, dir, dir), map[string]any{"urn": "parcels", "change": "remove weight_grams"}
	a := ask(t, e, "impact", args)
	var got []string
	for _, affected := range decode[Impact](t, a).Affected {
		got = append(got, fmt.Sprint(affected.Reliance, " ", affected.Sites[0].Path, " ", affected.Class))
	}
	want := []string{"direct src/store.go ", "direct db/views.sql ", "mention web/label.ts code", "mention src/store_test.go test", "mention CHANGELOG.md changelog"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	says(t, a.Markdown(), "at `db/views.sql:3`", "`src/store.go:3`; also named at 4", "1 test file", "!store_test.go", "!Terraform")
	says(t, ask(t, e, "impact", with(args, "types", "files")).Markdown(), "store_test.go:1", "CHANGELOG.md:2", "!heavy")
	says(t, ask(t, e, "assemble_context", map[string]any{"query": "drop the weight_grams column of `parcels`"}).Markdown(), "Would break: 2", "web/label.ts:1")
}

func TestANameThatIsNoOneEntityStillGetsItsFiles(t *testing.T) {
	dir := repository(t, "depot", depot)
	e := askedIn(t, dir, dir)
	says(t, ask(t, e, "impact", map[string]any{"urn": "weight_grams"}).Markdown(), "2 entities, and this answer is for all", "heavy", "web/label.ts:1")
	says(t, ask(t, e, "impact", map[string]any{"urn": "tracking_code"}).Markdown(), "No such entity", "web/label.ts:1")
	says(t, ask(t, e, "impact", map[string]any{"urn": "db/schema.sql"}).Markdown(), "3 entities", "heavy")
	if _, err := e.Ask(t.Context(), question("impact"), map[string]any{"urn": "parcels#tracking_code"}); err == nil {
		t.Error("a file that does not name the table was taken for a reader of its column")
	}
}

func TestACommonNameListsOnlyTheFilesThatNameItsTable(t *testing.T) {
	files := map[string]string{"schema.sql": "CREATE TABLE parcels (status text);", "z.py": "parcels.status"}
	for i := range 30 {
		files[fmt.Sprintf("http%d.py", i)] = "reply.status"
	}
	dir := repository(t, "depot", files)
	e, args := askedIn(t, dir, dir), map[string]any{"urn": "parcels#status"}
	says(t, ask(t, e, "impact", args).Markdown(), "z.py:1", "30 others", "!http7.py")
	says(t, ask(t, e, "impact", with(with(args, "types", "file"), "offset", 1)).Markdown(), "http7.py:1", "!- `z.py")
	if body := decode[Impact](t, ask(t, e, "impact", args)); body.Total != 31 || len(body.Affected) != 31 {
		t.Errorf("the JSON has %d of %d files", len(body.Affected), body.Total)
	}
}

func TestNoAllClearWhileAGapTouchesTheQuestion(t *testing.T) {
	dir := repository(t, "depot", depot)
	e := askedIn(t, dir, dir)
	says(t, ask(t, e, "impact", map[string]any{"urn": "crates"}).Markdown(), "Terraform", "!Nothing depends")
	says(t, ask(t, e, "impact", map[string]any{"urn": "unused"}).Markdown(), "BI source", "!Terraform", "!Nothing depends")
	says(t, ask(t, e, "get_context", map[string]any{"urn": "crates"}).Markdown(), "Terraform", "is in 2 files")
	debug := decode[Assembled](t, ask(t, e, "assemble_context", map[string]any{"query": "why is it stale", "seed_urns": "heavy"}))
	says(t, debug.Text, "Cannot tell", "0 of 2", "!No failure", "`example.com/team/depot` (main at ")
	if !slices.Contains(gapCodes(debug.Gaps), graph.GapNoRuns) || debug.Entities[0].Sites[0].String() != "db/views.sql:1" {
		t.Errorf("the gaps are %v, and the entities %v", debug.Gaps, debug.Entities)
	}
	must(e.catalog.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: "bi", Records: graph.Records{Entities: []graph.Entity{{URN: "dashboard:d", Type: graph.KindDashboard}}}}}))
	says(t, ask(t, e, "impact", map[string]any{"urn": "unused"}).Markdown(), "Nothing depends", "!Gap")
}

func TestAFileIsAName(t *testing.T) {
	dir := repository(t, "depot", depot)
	e := askedIn(t, dir, dir)
	for _, ref := range []string{"src/store.go", "store.go:3", filepath.Join(dir, "src", "store.go"), "file:src/store.go"} {
		says(t, ask(t, e, "get_context", map[string]any{"urn": ref}).Markdown(), "team:backend", "## Uses", "parcels#weight_grams` at `src/store.go:3`", "!crates", "!## Defines")
	}
	says(t, ask(t, e, "get_context", map[string]any{"urn": "db/views.sql"}).Markdown(), "## Defines\n- `table:heavy`", "## Uses\n- `table:parcels`")
}

func TestAnswersComeFromTheAskingCheckout(t *testing.T) {
	own := repository(t, "depot", map[string]string{"schema.sql": "CREATE TABLE users (id int);"})
	other := repository(t, "crm", map[string]string{"schema.sql": "CREATE TABLE users (lead_score int);"})
	e := askedIn(t, own, own, other)
	testkit.WriteFiles(t, own, map[string]string{"schema.sql": "\nCREATE TABLE users (id int, phone text);"})
	args := map[string]any{"urn": "users"}
	says(t, ask(t, e, "get_context", args).Markdown(), "phone", "`schema.sql:2`", "with uncommitted edits", "!lead_score")
	says(t, ask(t, e, "get_context", with(args, "as_of", e.revision(t))).Markdown(), "!phone")

	stranger := askedIn(t, repository(t, "new", map[string]string{"a.go": "users"}), own)
	a := ask(t, stranger, "impact", args)
	if says(t, a.Markdown(), "never imported"); !slices.Contains(gapCodes(decode[Impact](t, a).Gaps), graph.GapNotImported) {
		t.Error("the JSON does not say that the repository was never imported")
	}
}

func (e *Engine) revision(t *testing.T) int64 {
	return must(e.catalog.Snapshot(t.Context())).Revision()
}

func TestStatusAndInstructionsSayWhatIsCovered(t *testing.T) {
	dir := repository(t, "depot", depot)
	e := askedIn(t, dir, dir)
	s := must(e.Status(t.Context()))
	if len(s.Repositories) != 1 || s.Repositories[0].Files != len(depot) || s.Repositories[0].Read < 2 || !slices.Contains(gapCodes(s.Repositories[0].Gaps), graph.GapUnreadKind) {
		t.Errorf("the coverage is %+v", s.Repositories)
	}
	says(t, must(e.Covers(t.Context())), "4 tables", "`depot`", "Terraform", "run results")
}
