package web

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query"
)

// wantCounts checks how often a page has each of some texts.
func wantCounts(t *testing.T, page reply, counts map[string]int) {
	t.Helper()
	for text, want := range counts {
		if got := strings.Count(page.body, text); got != want {
			t.Errorf("%s has %q %d times, want %d", page.address, text, got, want)
		}
	}
}

// chainOfServices has 20 services, each of which needs the one before it and a collector.
func chainOfServices() graph.Batch {
	b := graph.Batch{Origin: "services"}
	b.Entities = []graph.Entity{{URN: "service:collector", Type: graph.KindService}}
	for i := range 20 {
		urn := fmt.Sprintf("service:fraud-detection-%02d", i)
		b.Entities = append(b.Entities, graph.Entity{URN: urn, Type: graph.KindService})
		b.Edges = append(b.Edges, graph.Edge{Source: urn, Target: "service:collector", Type: graph.EdgeDependsOn},
			graph.Edge{Source: urn, Target: "team:demo-approvers", Type: graph.EdgeOwnedBy})
		if i > 0 {
			b.Edges = append(b.Edges, graph.Edge{Source: urn, Target: fmt.Sprintf("service:fraud-detection-%02d", i-1), Type: graph.EdgeDependsOn})
		}
	}
	return b
}

func TestTheMapDrawsAHubsArrowsOnlyWhenAsked(t *testing.T) {
	base, v := serve(t, open(t, chainOfServices()), Options{}), visit(t)
	wantCounts(t, v.want(base+"/services", nil, 200, "/services?arrows=all"), map[string]int{"data-from=": 19, `id="hubs"`: 1})
	wantCounts(t, v.want(base+"/services?arrows=all", nil, 200), map[string]int{"data-from=": 39, `id="hubs"`: 0})
}

func TestWideViewsFit(t *testing.T) {
	t.Parallel()
	b, base := steps(t), serve(t, open(t, chainOfServices()), Options{})
	const allInside = `((inner, outer) => [...document.querySelectorAll(inner)].every(e => {
		const [r, box] = [e, document.querySelector(outer)].map(e => e.getBoundingClientRect());
		return !r.width || r.left >= box.left && r.right <= box.right && r.top >= box.top && r.bottom <= box.bottom;
	}))`
	check := func(what, condition string) {
		if b.Helper(); b.eval(condition) != "true" {
			b.Errorf("not true: %s", what)
		}
	}
	b.step("the map opens whole, and the table keeps names on one line", func() {
		b.open(base + "/services")
		b.until(`document.querySelector("#canvas svg").style.transform`)
		check("every node is in sight", allInside+`(".node", "#canvas")`)
		check("no name is broken", `[...document.querySelectorAll(".services .chip")].every(e => e.offsetHeight < 30)`)
	})
	b.step("a phone shows every cell of an impact", func() {
		defer b.phone()()
		b.open(serve(b, demo(b), Options{}) + "/entity/stg_orders?tab=impact")
		b.until(has(".affected td", "stg_orders"))
		check("every cell is in sight", allInside+`(".affected td, .affected th", ".scroller")`)
		b.audit("impact-phone", "light")
	})
}

func TestGapsFollowTheAnswerOfImpact(t *testing.T) {
	tables := graph.Batch{Origin: "tables"}
	tables.Entities = []graph.Entity{{URN: "table:a", Type: graph.KindTable}, {URN: "table:b", Type: graph.KindTable}}
	tables.Edges = []graph.Edge{{Source: "table:b", Target: "table:a", Type: graph.EdgeDependsOn}}
	page := visit(t).want(serve(t, open(t, tables), Options{})+"/entity/table:a?tab=impact", nil, 200, `href="#gaps"`)
	if strings.Index(page.body, "No dashboard or other BI source") < strings.Index(page.body, "</table>") {
		t.Error("the gap is missing, or comes before the answer")
	}
}

func TestThePreviewHasOnlyTheEntitysOwnEdges(t *testing.T) {
	b := graph.Batch{Origin: "models"}
	for _, table := range []string{"table:a", "table:b", "table:c"} {
		b.Edges = append(b.Edges, graph.Edge{Source: "job:all", Target: table, Type: graph.EdgeWrites})
	}
	b.Edges = append(b.Edges, graph.Edge{Source: "table:b", Target: "table:a", Type: graph.EdgeDependsOn}, graph.Edge{Source: "table:c", Target: "table:b", Type: graph.EdgeDependsOn})
	base, v := serve(t, open(t, b), Options{}), visit(t)
	wantCounts(t, v.want(base+"/entity/table:b", nil, 200), map[string]int{"data-from=": 3})
	wantCounts(t, v.want(base+"/entity/table:b?tab=lineage", nil, 200), map[string]int{"data-from=": 5})
}

func TestAColumnsDescriptionIsMarkdown(t *testing.T) {
	b := graph.Batch{Origin: "models"}
	b.Entities = []graph.Entity{{URN: "table:a", Type: graph.KindTable},
		{URN: "table:a#key", Type: graph.KindColumn, Description: "Made of:\n- `day`\n- [trip](javascript:alert(1)) " + attack},
		{URN: "table:a#long", Type: graph.KindColumn, Description: strings.Repeat("word ", 300) + "**end**"}}
	for _, column := range b.Entities[1:] {
		b.Edges = append(b.Edges, graph.Edge{Source: "table:a", Target: column.URN, Type: graph.EdgeContains})
	}
	wantCounts(t, visit(t).want(serve(t, open(t, b), Options{})+"/entity/table:a", nil, 200),
		map[string]int{"<li><code>day</code></li>": 1, "<strong>end</strong>": 1, "javascript:": 0, "<img src=x": 0})
}

func TestFieldsAreDescribedAndTheRequiredComeFirst(t *testing.T) {
	s := open(t)
	importFiles(t, s, map[string]string{"openapi.yaml": `
openapi: 3.1.0
info: {title: Calls, version: "1"}
paths:
  /calls:
    post:
      operationId: dial
      parameters: [{name: a, in: query, description: About a.}, {name: b, in: query, required: true, description: About b.}]
      requestBody: {content: {application/json: {schema: {required: [e], properties: {
        c: {description: About c.}, d: {$ref: "#/components/schemas/D"}, e: {description: About e.}}}}}}
components:
  schemas:
    D: {description: About d., allOf: [{properties: {f: {description: About f.}}}]}
`})
	page := visit(t).want(serve(t, s, Options{})+"/entity/dial", nil, 200)
	tables := page.body[:strings.LastIndex(page.body, "</table>")]
	got := strings.Join(regexp.MustCompile(`About \w\.`).FindAllString(tables, -1), " ")
	if want := "About b. About a. About e. About c. About d. About f."; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func postAlerts(t testing.TB, base, body string) {
	t.Helper()
	response, err := http.Post(base+"/v1/alerts", "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("posting alerts: status %d", response.StatusCode)
	}
}

func TestAnAlertIsOneProblemAndLinksItsRunbook(t *testing.T) {
	services := chainOfServices()
	services.Entities = append(services.Entities, graph.Entity{URN: "service:broken", Type: graph.KindService, Properties: `{"status":"failed"}`})
	base, v := serve(t, open(t, services), Options{}), visit(t)
	long := "https://wiki.example.com/" + strings.Repeat("page/", 50)
	var alerts []string
	for i, a := range [][2]string{{"collector", long}, {"fraud-detection-01", "javascript:alert(1)"}, {"broken", "mailto:help@example.com"}} {
		alerts = append(alerts, fmt.Sprintf(`{"status": "firing", "startsAt": "2026-01-01T00:00:00Z",
			"labels": {"alertname": "Slow%d", "service": %q}, "annotations": {"runbook_url": %q}}`, i, a[0], a[1]))
	}
	postAlerts(t, base, `{"alerts": [`+strings.Join(alerts, ",")+`]}`)

	// The service that has failed by itself is the fourth.
	wantCounts(t, v.want(base+"/problems", nil, 200, "4 entities failing", `href="`+long+`"`, "Last run: failed"),
		map[string]int{`class="runbook"`: 1, `href="/entity/service:collector"`: 1, `href="javascript`: 0, `href="mailto`: 0})
	v.want(base+"/entity/service:collector", nil, 200, `href="`+long+`"`)
	v.want(base+"/", nil, 200, `Needs attention <span class="badge bad">4</span>`)
}

func TestTheInspectorSaysLeftOutOnlyOfACutAnswer(t *testing.T) {
	address, v := serve(t, demo(t), Options{})+"/inspect?query=why+is+the+product+engagement+dashboard+stale", visit(t)
	wantCounts(t, v.want(address, nil, 200, "Nothing was cut", "Not chosen"), map[string]int{"Left out": 0})
	wantCounts(t, v.want(address+"&token_budget=150", nil, 200, "Some was left out", "Left out</span>"), map[string]int{"Nothing was cut": 0})
}

func TestCoverageSummarizesEachGapOnce(t *testing.T) {
	inOne := query.Coverage{Gaps: []impact.Gap{{Code: graph.GapUnreadKind, Count: 2}, {Code: graph.GapStatement, Count: 1}}}
	whole := []impact.Gap{{Code: graph.GapUnreadKind, Count: 4}, {Code: graph.GapStatement, Count: 3}, {Code: graph.GapNoRuns}}
	got := beyondRepositories(query.Status{Repositories: []query.Coverage{inOne, inOne}, Gaps: whole})
	if fmt.Sprint(got) != fmt.Sprint(whole[1:]) {
		t.Errorf("got %v, want %v", got, whole[1:])
	}
}
