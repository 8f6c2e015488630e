package query

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// hub is a table with 600 consumers, 150 columns and a long document.
func hub() graph.Batch {
	b := graph.Batch{Origin: "hub"}
	b.Entities = []graph.Entity{{URN: "table:hub", Description: strings.Repeat("A long story. ", 3000)}}
	var body strings.Builder
	for i := range 600 {
		urn := fmt.Sprintf("%s:consumer_%d", []string{"table", "dashboard", "job"}[i%3], i)
		b.Entities = append(b.Entities, graph.Entity{URN: urn, Description: "Reads the hub."})
		b.Edges = append(b.Edges, graph.Edge{Source: "table:hub", Target: urn, Type: "feeds"},
			graph.Edge{Source: urn, Target: fmt.Sprint("team:t", i%40), Type: "owned_by"})
		fmt.Fprintf(&body, "Step consumer_%d of the procedure.%s", i, []string{"\n", " "}[i/300])
	}
	for i := range 150 {
		column := fmt.Sprint("table:hub#c", i)
		b.Entities = append(b.Entities, graph.Entity{URN: column})
		b.Edges = append(b.Edges, graph.Edge{Source: "table:hub", Target: column, Type: "contains"})
	}
	b.Edges = append(b.Edges, graph.Edge{Source: "job:loader", Target: "table:hub", Type: "writes"})
	b.Documents = []graph.Document{{Entity: "table:hub", Title: "Procedure", Body: body.String()}}
	return b
}

var hubCalls = map[string]map[string]any{
	"impact":           {"urn": "table:hub"},
	"get_context":      {"urn": "table:hub", "depth": 1},
	"get_documents":    {"urn": "table:hub"},
	"search_entities":  {"text": "reads", "size": 1000},
	"assemble_context": {"query": "procedure", "seed_urns": "table:hub", "intent": "build"},
}

func with(args map[string]any, key string, value any) map[string]any {
	args = maps.Clone(args)
	args[key] = value
	return args
}

func TestEveryBudgetIsKeptAndTotalsSurvive(t *testing.T) {
	e := engine(t, hub())
	totals := map[string]string{"impact": "600 entities affected", "get_context": "601 related entities", "get_documents": "1 document",
		"search_entities": "600 entities found", "assemble_context": "602 entities found"}
	for tool, args := range hubCalls {
		for _, budget := range []int{100, 101, 137, 250, 1000, 4000} {
			text := ask(t, e, tool, with(args, "token_budget", budget)).Markdown()
			if n := tokenizer().Count(text); n > budget || !strings.Contains(text, totals[tool]) || !strings.Contains(text, "Truncated: yes\nLeft out: ") {
				t.Errorf("%s in %d took %d tokens:\n%s", tool, budget, n, text)
			}
		}
	}
}

func TestOffsetsLeadThroughEverythingOnce(t *testing.T) {
	e := engine(t, hub())
	consumer, next := regexp.MustCompile(`consumer_(\d+)`), regexp.MustCompile(`offset=(\d+)`)
	for _, tool := range []string{"impact", "get_context", "get_documents", "search_entities"} {
		var seen []string
		for offset := 0; offset >= 0 && len(seen) <= 600; {
			text := ask(t, e, tool, with(with(hubCalls[tool], "token_budget", 900), "offset", offset)).Markdown()
			seen = append(seen, consumer.FindAllString(text, -1)...)
			if offset = -1; next.MatchString(text) {
				offset, _ = strconv.Atoi(next.FindStringSubmatch(text)[1])
			}
		}
		slices.Sort(seen)
		if all, distinct := len(seen), len(slices.Compact(seen)); all != 600 || distinct != 600 {
			t.Errorf("%s gave %d consumers, %d of them distinct; want 600", tool, all, distinct)
		}
	}
}

func TestHubDoesNotFloodAssembledContext(t *testing.T) {
	a := ask(t, engine(t, hub()), "assemble_context", hubCalls["assemble_context"])
	body := decode[struct {
		Text     string
		Entities []struct{ URN string }
	}](t, a)
	if len(body.Entities) > 100 || !strings.Contains(body.Text, "job:loader") || !strings.Contains(body.Text, "Columns: c0") {
		t.Errorf("got %d entities:\n%s", len(body.Entities), body.Text)
	}
	for _, e := range body.Entities {
		if !strings.Contains(body.Text, "`"+e.URN+"`") {
			t.Errorf("%s is listed but is not in the text", e.URN)
		}
	}
}

func TestJSONIsCompleteWhateverTheBudget(t *testing.T) {
	e := engine(t, hub())
	impact := decode[struct {
		Total    int
		Affected []struct {
			URN, Type, Via string
			Distance       int
		}
	}](t, ask(t, e, "impact", with(hubCalls["impact"], "token_budget", 100)))
	if first := impact.Affected[0]; impact.Total != 600 || len(impact.Affected) != 600 || first.Type != "dashboard" || first.Via != "table:hub" || first.Distance != 1 {
		t.Errorf("got %d of %d, starting with %+v", len(impact.Affected), impact.Total, first)
	}
	context := decode[struct {
		Entity           graph.Entity
		Edges            []graph.Edge
		Related, Columns []graph.Entity
	}](t, ask(t, e, "get_context", with(hubCalls["get_context"], "token_budget", 100)))
	if context.Entity.URN != "table:hub" || len(context.Edges) != 601 || len(context.Related) != 601 || len(context.Columns) != 150 {
		t.Errorf("got %s with %d edges, %d related and %d columns", context.Entity.URN, len(context.Edges), len(context.Related), len(context.Columns))
	}
}
