package gather

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search"
)

// given answers from fixed results.
type given struct {
	hits   []search.Hit
	recent []Event
	change *Change
}

func (g given) Search(search.Query) (search.Results, error)            { return search.Results{Hits: g.hits}, nil }
func (g given) Passages(string, []string) ([]search.Passage, error)    { return nil, nil }
func (g given) Recent(*graph.Reach, []graph.Site) ([]Event, error)     { return g.recent, nil }
func (g given) Troubled(string, int) ([]graph.ID, int)                 { return nil, 0 }
func (g given) Follow(Plan) (*Change, error)                           { return g.change, nil }
func (g given) Mentions(context.Context, string) ([]graph.Site, error) { return nil, nil }
func (g given) ReadFile(graph.Site) ([]byte, error)                    { return nil, fs.ErrNotExist }
func (g given) Paths(context.Context) ([]graph.Site, error)            { return nil, nil }
func (g given) FileOwners(graph.Site) []string                         { return nil }
func (g given) Repository(string) *locate.Repository                   { return nil }
func (g given) Where([]graph.Site) string                              { return "" }
func (g given) Source(s *graph.Stamp) string                           { return s.Origin }

func pipeline(loader graph.Properties) *graph.Graph {
	return graph.New(graph.Rules{}).With(time.Time{}, graph.Batch{Origin: "pipeline", Records: graph.Records{
		Entities: []graph.Entity{
			{URN: "job:load", Type: graph.KindJob, Name: "load", Properties: loader},
			{URN: "table:raw_orders", Type: graph.KindTable, Name: "raw_orders"},
			{URN: "table:raw_orders#total", Type: graph.KindColumn, Name: "total"},
			{URN: "dashboard:sales", Type: graph.KindDashboard, Name: "sales"},
		},
		Edges: []graph.Edge{
			{Source: "job:load", Type: graph.EdgeWrites, Target: "table:raw_orders"},
			{Source: "table:raw_orders", Type: graph.EdgeContains, Target: "table:raw_orders#total"},
			{Source: "dashboard:sales", Type: graph.EdgeReads, Target: "table:raw_orders"},
		},
	}})
}

func gathered(t *testing.T, g *graph.Graph, sources given, query string, gaps ...graph.Gap) (*Context, string) {
	t.Helper()
	found, err := Find(t.Context(), g, sources, Task{Query: query, Intent: "general", Depth: 1, Budget: 1000})
	if err != nil {
		t.Fatal(err)
	}
	tokenizer, err := assemble.NewTokenizer("")
	if err != nil {
		t.Fatal(err)
	}
	return found, tokenizer.Pack(found.Lay(sources, gaps).Page, 1000).Text
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var ok bool
		if _, rest, ok = strings.Cut(rest, part); !ok {
			t.Fatalf("want %q, in this order, in\n%s", parts, text)
		}
	}
}

func TestAFailureBeyondTheDepthLeadsWithTheChangeThatItNames(t *testing.T) {
	g := pipeline(`{"status":"failed","status_message":"no such column: total"}`)
	recent := []Event{{URN: "table:raw_orders", Breaking: true, Line: "newest"}, {URN: "table:raw_orders#total", Line: "named by the error"}}
	found, text := gathered(t, g, given{recent: recent}, "why is the sales dashboard stale?")
	if inOrder(t, text, "FAILING: `job:load`", "named by the error", "newest"); !found.Troubled || len(found.Upstream) != 3 {
		t.Errorf("got %+v", found)
	}
}

func TestAnyGapForbidsTheAllClear(t *testing.T) {
	for want, gaps := range map[string][]graph.Gap{
		"No failure":       nil,
		"Cannot tell":      {{Code: graph.GapNoRuns, Message: "no runs"}},
		"not all was read": {{Code: graph.GapNotImported}},
	} {
		_, text := gathered(t, pipeline(""), given{}, "why is the sales dashboard stale?", gaps...)
		inOrder(t, text, want)
	}
}

func TestAChangeTakesThePlaceOfTheSurroundings(t *testing.T) {
	g := pipeline("")
	change := &Change{Summary: []string{"the verdict"}, Reached: []Reached{{ID: g.Lookup("dashboard:sales"), Distance: 1, Line: "- it breaks"}}, Files: []string{"- a.go:1"}}
	_, text := gathered(t, g, given{change: change}, "drop raw_orders.total")
	if inOrder(t, text, "the verdict", "it breaks", "a.go:1"); strings.Contains(text, "job:load") {
		t.Errorf("what lies upstream is shown:\n%s", text)
	}
}

func TestAnUnknownNameIsNotTakenForItsNearestMatch(t *testing.T) {
	found, _ := gathered(t, pipeline(""), given{hits: []search.Hit{{URN: "table:raw_orders", Score: 1}}}, "who owns raw_order_lines?")
	if len(found.Seeds) != 0 || len(found.Notes) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestWhatAQueryAsks(t *testing.T) {
	for query, want := range map[string]aim{
		"Who owns orders?": aimOwner, "who should I ask about orders": aimOwner,
		"which models select from orders?": aimReaders, "We are retiring it. Who still calls it?": aimReaders,
		"where does total come from?": aimSources, "how is revenue calculated": aimSources,
		"what fails if I drop total?": aimChange, "can we retire the orders topic": aimChange,
		"checkout is returning 500s": aimTrouble, "ERROR: relation \"orders\" does not exist": aimTrouble,
		"what is in orders?": aimFacts, "add the owning team to the summary": aimWork,
	} {
		found, _ := gathered(t, pipeline(""), given{}, query)
		if found.found.aim != want {
			t.Errorf("%q has the aim %d, want %d", query, found.found.aim, want)
		}
	}
}

func TestRouteFit(t *testing.T) {
	path := strings.Split("api/v1/users/me", "/")
	fits := func(route string) int { return routeFit(route, path) }
	if fits("/api/v1/users/me") <= fits("/api/v1/users/{id}") || fits("/api/v1/users/{id}") <= fits("/users/:id") || fits("/users/:id") <= 0 {
		t.Error("a more exact route does not fit better")
	}
	for _, route := range []string{"", "/{any}", "/items/me", "/api/v1/users/me/photo"} {
		if fits(route) != 0 {
			t.Errorf("%q fits", route)
		}
	}
}
