package web

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/server/access"
)

func TestInChromium(t *testing.T) {
	t.Parallel()
	b, s := steps(t), demo(t)
	base, step := serve(t, s, Options{}), b.step
	const transform = `document.querySelector("#canvas svg").style.transform`

	step("jump by keyboard", func() {
		b.open(base)
		b.press("/user_sess")
		b.until(has("#suggestions [aria-selected=true] strong", "user_sessions"))
		b.audit("home", "light")
		b.press(kb.Enter)
		b.until(has("h1", "user_sessions") + " && " + has(".columns", "session_id"))
		b.audit("entity", "dark")
	})
	step("search", func() {
		b.open(base + "/search?types=dashboard")
		b.until(`document.activeElement.id === "text"`)
		b.press("engagem")
		b.until(`location.search === "?text=engagem&types=dashboard" && ` + has(".rows li:first-child", "product_engagement"))
		b.audit("search", "dark")
		b.press(kb.ArrowDown + kb.Enter)
		b.until(has("h1", "product_engagement"))
	})
	step("expand, pan and zoom", func() {
		b.open(base + "/entity/user_sessions?tab=lineage&depth=1")
		b.until(transform + " && " + has(".node.bad", "stg_page_views") + " && !" + has(".node .name", "campaign_performance"))
		b.click(`[data-key$="order_attribution"] .more`)
		b.until(has(".node .name", "campaign_performance") + ` && location.search.includes("expand=")`)
		b.do(chromedp.Reload())
		b.until(transform + " && " + has(".node .name", "campaign_performance"))
		x, y := b.middle(".focus")
		drag := func(p *input.DispatchMouseEventParams) *input.DispatchMouseEventParams {
			return p.WithButton(input.Left).WithButtons(1).WithClickCount(1)
		}
		b.do(chromedp.MouseEvent(input.MousePressed, x, y, drag), chromedp.MouseEvent(input.MouseMoved, x+20, y, drag),
			chromedp.MouseEvent(input.MouseMoved, x+50, y, drag), chromedp.MouseEvent(input.MouseReleased, x+50, y, drag))
		if moved, _ := b.middle(".focus"); moved < x+49 || !strings.Contains(b.eval("location.search"), "expand=") {
			b.Errorf("a drag of 50 moved the picture by %v, or followed a link", moved-x)
		}
		before := b.eval(transform)
		b.click("#zoom-in")
		b.until(fmt.Sprintf("%s !== %q", transform, before))
		b.click("#upstream")
		b.until("!" + has(".node .name", "order_attribution"))
		b.audit("lineage", "light")
	})
	step("trace a column", func() {
		b.open(base + "/entity/fct_orders?tab=lineage")
		b.do(chromedp.Focus("#column", chromedp.ByQuery))
		b.press(kb.ArrowDown)
		b.until(`location.search.includes("column=order_id") && document.querySelector(".node.unlit") && ` + has(`.traced[data-key$="stg_orders"] .row`, "order_id"))
		b.audit("trace", "dark")
	})
	step("sort the impact", func() {
		b.open(base + "/entity/user_sessions?tab=impact")
		b.click("#sort-name")
		b.until(has("tbody tr:first-child", "average_session_duration"))
		b.audit("impact", "light")
	})
	step("inspect", func() {
		b.open(base + "/inspect?token_budget=600")
		b.until(`document.activeElement.id === "query"`)
		b.press("the user sessions pipeline" + kb.Enter)
		b.until(has("#answer", "Intent general"))
		b.click("#debug")
		b.until(has("#answer", "FAILING") + " && " + has(".ranking", "stg_page_views") + " && " + has("#left-out", "tokens"))
		b.audit("inspector", "light")
	})
	step("markup stays text", func() {
		path := EntityPath(hostile(t, s))
		for _, tab := range []string{"overview", "documents", "history"} {
			b.open(base + path + "?tab=" + tab)
			b.until(has("h1", attack) + ` && !window.hacked && !document.querySelector("main img, main script")`)
			b.audit(tab, "light")
		}
		b.open(base + "/tools")
		b.until(has(".tools", "<script>") + " && !window.hacked")
		b.audit("tools", "dark")
	})
	step("log in", func() {
		b.open(serve(t, s, Options{Tokens: access.NewAuthenticator(access.Options{Token: "open sesame"})}) + "/entity/fct_orders")
		b.until(`document.activeElement.name === "token"`)
		b.audit("login", "light")
		b.press("open sesame" + kb.Enter)
		b.until(has("h1", "fct_orders") + ` && document.cookie === ""`)
		b.quiet("401")
	})
	step("an error leaves the view", func() {
		b.open(base + "/inspect?query=x")
		b.eval(`document.querySelector("#budget").min = "", document.querySelector("#budget").value = 5, document.querySelector(".task").requestSubmit()`)
		b.until(has("#trouble:not([hidden])", "at least 100") + ` && document.querySelector("#answer")`)
		b.quiet("400")
	})
}

// BenchmarkHub times Chromium from asking for a view until it has loaded and its
// scripts have run. SEXTANT_BENCH_CATALOGUE names a file of JSON Lines, to whose
// most connected table are added 5,000 more readers.
func BenchmarkHub(b *testing.B) {
	file := os.Getenv("SEXTANT_BENCH_CATALOGUE")
	if file == "" {
		b.Skip("needs SEXTANT_BENCH_CATALOGUE set to a large file of JSON Lines")
	}
	f := must(os.Open(file))
	defer f.Close()
	s := open(b, must(ingest.Stream(b.Context(), f, file, ingest.Options{Origin: "catalogue"})).Batch)
	hub, g := must(s.Engine.Search(b.Context(), map[string]any{"types": "table"})).Hits[0].URN, must(s.Catalog.Graph(b.Context()))
	readers := graph.Batch{Origin: "readers"}
	for id := range g.All() {
		if typ := g.Type(id); len(readers.Edges) < 5000 && (typ == "table" || typ == "dashboard" || typ == "job") {
			readers.Edges = append(readers.Edges, graph.Edge{Source: hub, Target: g.Entity(id).URN, Type: "feeds"})
		}
	}
	must(s.Catalog.Commit(b.Context(), ingest.Import{Batch: readers}))
	must(0, s.Catalog.Index(b.Context(), nil))
	tab, base := chromium(b), serve(b, s, Options{})
	for _, view := range [][3]string{
		{"overview", EntityPath(hub), ".group"}, {"lineage", EntityPath(hub) + "?tab=lineage", "#canvas svg[style] .group"},
		{"impact", EntityPath(hub) + "?tab=impact", ".pager"}, {"home", "/", ".tiles"},
		{"browse", "/search", ".pager"}, {"changes", "/changes", ".changes"},
	} {
		b.Run(view[0], func(b *testing.B) {
			tab.TB = b
			for b.Loop() {
				tab.open(base + view[1])
				tab.until(fmt.Sprintf("document.querySelector(%q)", view[2]))
			}
		})
	}
}
