package impact

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/workspace/words"
)

// files are the texts of a repository called shop.
type files map[string]string

func (f files) Mentions(_ context.Context, word string) (sites []graph.Site, _ error) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if lines := words.Lines([]byte(f[path]), word); len(lines) > 0 {
			sites = append(sites, site(path, lines[0]))
		}
	}
	return sites, nil
}

func (f files) ReadFile(s graph.Site) ([]byte, error) {
	if text, ok := f[s.Path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func site(path string, line int) graph.Site {
	return graph.Site{Repository: "shop", Path: path, Line: line}
}

func isShop(repository string) bool { return repository == "shop" }

// sketch makes a batch from lines of "source type target". Tables have complete column lineage.
func sketch(lines string) graph.Batch {
	b, seen := graph.Batch{Origin: "sketch"}, map[string]bool{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		f := strings.Fields(line)
		b.Edges = append(b.Edges, graph.Edge{Source: f[0], Type: f[1], Target: f[2]})
		for _, urn := range []string{f[0], f[2]} {
			e := graph.Entity{URN: urn}
			e.Type, e.Name, _ = strings.Cut(urn, ":")
			if table, column, ok := strings.Cut(urn, "#"); ok {
				e.Type, e.Name = graph.KindColumn, column
				b.Edges = append(b.Edges, graph.Edge{Source: table, Type: graph.EdgeContains, Target: urn})
			} else if e.Type == graph.KindTable {
				e.Properties = `{"column_lineage":"complete"}`
			}
			if !seen[urn] {
				seen[urn], b.Entities = true, append(b.Entities, e)
			}
		}
	}
	return b
}

func viewOf(batches ...graph.Batch) View {
	return View{Graph: graph.New(graph.Rules{}).With(time.Time{}, batches...)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reliances(v View, r *Reach) map[string]Reliance {
	all := map[string]Reliance{}
	for _, id := range r.Reached {
		all[v.Entity(id).URN] = r.Use(id).Reliance
	}
	return all
}

const visits = `
	table:staged depends_on table:raw
	table:raw#user feeds table:staged#user
	table:raw#day feeds table:staged#day
	table:daily depends_on table:staged
	table:staged#day feeds table:daily#day
	dashboard:traffic depends_on table:daily`

func TestAReaderThatFailsTakesAllThatFollowsIt(t *testing.T) {
	v := viewOf(sketch(visits))
	got := reliances(v, v.AnyChange(v.Lookup("table:raw#user"), graph.Downstream, MaxDepth, false))
	want := map[string]Reliance{"table:staged#user": Direct, "table:staged": Direct, "table:daily": Indirect, "dashboard:traffic": Indirect}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATableReachesTheReadersOfItsColumns(t *testing.T) {
	v := viewOf(sketch("table:a contains table:a#id\ntable:b contains table:b#a_id\ntable:b#a_id references table:a#id\ndashboard:d reads table:b"))
	r := v.AnyChange(v.Lookup("table:a"), graph.Downstream, MaxDepth, false)
	if diff := cmp.Diff(map[string]Reliance{"table:b": Direct, "dashboard:d": Indirect}, reliances(v, r)); diff != "" {
		t.Error(diff)
	}
	if d := v.Lookup("dashboard:d"); r.Distance(d) != 2 || r.Via(d) != v.Lookup("table:b") {
		t.Errorf("the dashboard is %d steps away, by %v", r.Distance(d), r.Path(d))
	}
}

func TestAUnionKeepsTheClosestReliance(t *testing.T) {
	v := viewOf(sketch(visits))
	reach := func(urn string) *Reach { return v.AnyChange(v.Lookup(urn), graph.Downstream, MaxDepth, false) }
	r, daily := v.Union(reach("table:raw"), reach("table:staged")), v.Lookup("table:daily")
	if len(r.Reached) != 3 || r.Use(daily).Reliance != Direct || r.Via(daily) != v.Lookup("table:staged") {
		t.Errorf("got %v", reliances(v, r))
	}
}

func TestASiteIsWhereTheThingIsUsed(t *testing.T) {
	b := sketch(visits)
	b.Sites = []graph.Located{
		{Subject: "table:staged", Site: site("staged.sql", 1)},
		{Subject: "table:staged", Target: "table:raw", Site: site("staged.sql", 9)},
		{Subject: "table:raw#user", Target: "table:staged#user", Site: site("staged.sql", 4)},
	}
	v := viewOf(b)
	for _, c := range []struct {
		from      string
		direction graph.Direction
		line      int
	}{{"table:raw", graph.Downstream, 9}, {"table:raw#user", graph.Downstream, 4}, {"table:daily", graph.Upstream, 1}} {
		if got := v.AnyChange(v.Lookup(c.from), c.direction, 1, false).Sites(v.Lookup("table:staged")); !slices.Equal(got, []graph.Site{site("staged.sql", c.line)}) {
			t.Errorf("from %s: got %v, want line %d", c.from, got, c.line)
		}
	}
}

func TestFilesAreClassedByPath(t *testing.T) {
	for want, paths := range map[Class]string{
		ClassCode:      "main.go src/latest.ts lib/contest/x.py models/history.sql src/Attestation.java",
		ClassDocument:  "README.md docs/history-of-billing/intro.md",
		ClassTest:      "a_test.go src/a.spec.ts tests/a.py test_a.py src/CartTest.java",
		ClassMigration: "prisma/migrations/01/migration.sql db/migrate/1.rb sql/V1_2__init.sql 3.up.sql",
		ClassGenerated: "api/demo.pb.go demo_pb2.py web/app.min.js package-lock.json docs/manifest.json",
		ClassChangelog: "CHANGELOG.md pkg/changes.rst .changeset/a.md",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := ClassOf(path); got != want {
				t.Errorf("%s is %s, want %s", path, got, want)
			}
		}
	}
}

func TestMentionsPutCodeThatNamesTheTableFirst(t *testing.T) {
	v := viewOf(sketch("table:orders contains table:orders#paid_at"))
	texts := files{"a.go": "x.PaidAt", "a_test.go": "orders paid_at", "z.py": "orders\n\npaid_at\npaidAt", "other.py": "unpaid_at paid_at_utc"}
	var got []string
	for _, f := range must(Mentions(t.Context(), texts, v.Graph, v.Lookup("table:orders#paid_at"))) {
		got = append(got, fmt.Sprint(f.Sites(texts), f.WithTable))
	}
	if diff := cmp.Diff([]string{"[z.py:3 z.py:4] true", "[a.go:1] false", "[a_test.go:1] true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyFilesThatWereReadWholeAreResolved(t *testing.T) {
	texts := files{"view.sql": "orders\norders", "partly.sql": "orders\norders", "one.go": "orders", "two.go": "orders\norders", "unread.go": "orders"}
	v := viewOf(graph.Batch{Origin: "o", Gaps: []graph.Gap{{Code: graph.GapStatement, Sites: []graph.Site{site("partly.sql", 2)}}}})
	found := must(Search(t.Context(), texts, []string{"orders"}, nil))
	var got []string
	for _, f := range Unresolved(texts, v.Graph, found, []graph.Site{site("view.sql", 1), site("partly.sql", 1), site("one.go", 1), site("two.go", 1)}) {
		got = append(got, f.Path)
	}
	if diff := cmp.Diff([]string{"partly.sql", "two.go", "unread.go"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyGapsThatCouldChangeAnAnswerAreNamed(t *testing.T) {
	texts := files{"main.tf": "daily", "net.tf": "subnet"}
	for name, c := range map[string]struct {
		gap  graph.Gap
		want int
	}{
		"a file that names something downstream": {graph.Gap{Code: graph.GapUnreadKind, Name: "Terraform", Sites: []graph.Site{site("main.tf", 1), site("net.tf", 1)}}, 1},
		"a file that names none of it":           {graph.Gap{Code: graph.GapUnreadKind, Name: "Terraform", Sites: []graph.Site{site("net.tf", 1)}}, 0},
		"a file that cannot be searched":         {graph.Gap{Code: graph.GapStatement, Sites: []graph.Site{{Repository: "elsewhere", Path: "net.tf"}}}, 1},
		"a damaged contract":                     {graph.Gap{Code: graph.GapUnreadFile, Contract: true, Sites: []graph.Site{site("big.sql", 1)}}, 1},
		"a gap in something affected":            {graph.Gap{Code: graph.GapStatement, Subject: "table:daily"}, 1},
		"a gap in something upstream":            {graph.Gap{Code: graph.GapStatement, Subject: "table:raw"}, 0},
		"an unresolved use of its name":          {graph.Gap{Code: graph.GapUnresolved, Name: "other.staged", Subject: "table:raw"}, 1},
		"an unresolved use of another name":      {graph.Gap{Code: graph.GapUnresolved, Name: "ghost", Subject: "table:daily"}, 0},
	} {
		b := sketch(visits)
		b.Gaps = []graph.Gap{c.gap}
		v, got := viewOf(b), 0
		for _, g := range must(v.AnyChange(v.Lookup("table:staged"), graph.Downstream, MaxDepth, false).Gaps(t.Context(), texts, isShop)) {
			got += g.Count
		}
		if got != c.want {
			t.Errorf("%s: %d gaps, want %d", name, got, c.want)
		}
	}
}

func TestHealthIsUnknownWithoutRuns(t *testing.T) {
	for status, want := range map[string][2]int{"": {1, 0}, "success": {0, 0}, "Failed": {0, 1}} {
		v := viewOf(graph.Batch{Origin: "o", Records: graph.Records{Entities: []graph.Entity{
			{URN: "job:load", Type: graph.KindJob, Properties: graph.NewProperties(map[string]any{graph.KeyStatus: status})}}}})
		job := v.Lookup("job:load")
		if got := [2]int{len(v.NoRuns([]graph.ID{job})), len(v.Problems(job))}; got != want {
			t.Errorf("status %q gives %v gaps and problems, want %v", status, got, want)
		}
	}
}

func TestAFileNamesAColumnOnlyWithItsTable(t *testing.T) {
	v := viewOf(sketch("table:order_items contains table:order_items#price\ntable:plans contains table:plans#price"))
	got := map[string]int{}
	for id, sites := range NamedIn(v.Graph, site("a.go", 1), []byte("db.OrderItems\n\nrow.Price")) {
		got[v.Entity(id).URN] = sites[0].Line
	}
	if diff := cmp.Diff(map[string]int{"table:order_items": 1, "table:order_items#price": 3}, got); diff != "" {
		t.Error(diff)
	}
}
