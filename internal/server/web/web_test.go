package web

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/fixtures"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/internal/workspace/namespace"
	"github.com/sextant/sextant/mcp"
)

var (
	tokenizer = sync.OnceValue(func() *assemble.Tokenizer {
		t, _ := assemble.NewTokenizer("")
		return t
	})
	quiet = slog.New(slog.DiscardHandler)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open returns a namespace that holds some batches, with a backend that cannot start.
func open(t testing.TB, batches ...graph.Batch) *namespace.Space {
	return openWith(t, catalog.Options{}, batches...)
}

func openWith(t testing.TB, o catalog.Options, batches ...graph.Batch) *namespace.Space {
	dir := t.TempDir()
	o.Dir = dir
	c := must(catalog.Open(t.Context(), o))
	file := filepath.Join(dir, "config.json")
	must(0, os.WriteFile(file, []byte(`{"mcpServers": {"ledger": {"command": "${SEXTANT_TEST_UNSET}"}}}`), 0o600))
	pool := backend.New(backend.Options{Catalog: c, Log: quiet, LoginDir: dir})
	pool.Configure(must(config.Load(file)))
	t.Cleanup(func() {
		pool.Close()
		c.Close()
	})
	for _, b := range batches {
		must(c.Commit(t.Context(), ingest.Import{Batch: b}))
	}
	engine := query.New(c, tokenizer())
	return &namespace.Space{Name: access.DefaultNamespace, Catalog: c, Engine: engine, Backends: pool,
		Usage: usage.New(c, pool.Config, quiet), MCP: mcp.New(engine, mcp.Options{})}
}

func demo(t testing.TB) *namespace.Space {
	s := open(t)
	for _, step := range fixtures.Steps() {
		result := must(ingest.FS(t.Context(), step.FS, "demo", must(s.Catalog.ImportOptions(t.Context(), ""))))
		must(s.Catalog.CommitAt(t.Context(), step.Time, result.Imports...))
	}
	return s
}

// handler is a replica of a namespace.
func handler(t testing.TB, s *namespace.Space, o Options) http.Handler {
	o.Savings = func(context.Context) (Savings, error) { return Savings{Tools: 40, Direct: 9000, Sextant: 2000}, nil }
	spaces := namespace.NewSet(s, namespace.Options{Log: quiet})
	t.Cleanup(func() { spaces.Close() })
	return server.Handler(server.Options{Home: s, Spaces: spaces, Access: server.Access{Tokens: o.Tokens}, Routes: Routes(o), Log: quiet})
}

// serve starts a replica, and returns its address.
func serve(t testing.TB, s *namespace.Space, o Options) string {
	srv := httptest.NewServer(handler(t, s, o))
	t.Cleanup(srv.Close)
	return srv.URL
}

// visitor keeps cookies, as a browser does.
type visitor struct {
	testing.TB
	*http.Client
}

func visit(t testing.TB) visitor { return visitor{t, &http.Client{Jar: must(cookiejar.New(nil))}} }

// reply is a response that has been read.
type reply struct {
	status  int
	header  http.Header
	address *url.URL
	body    string
}

// want gets an address, or posts a form to it, and checks the status and that the body has some texts.
func (v visitor) want(address string, form url.Values, status int, texts ...string) reply {
	v.Helper()
	r := must(http.NewRequest(http.MethodGet, address, strings.NewReader(form.Encode())))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response, err := v.Do(r)
	if err != nil {
		v.Fatal(err)
	}
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		v.Fatalf("%s: status %d, want %d\n%.3000s", address, response.StatusCode, status, body)
	}
	for _, text := range texts {
		if !strings.Contains(body, text) {
			v.Errorf("%s lacks %q", address, text)
		}
	}
	return reply{status, response.Header, response.Request.URL, body}
}

const attack = `<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>`

// hostile has markup wherever text can go, and a tool that has been called.
func hostile(t testing.TB, s *namespace.Space) (urn string) {
	urn = `table:a//../"><b>?%` + attack
	properties := graph.NewProperties(map[string]any{attack: attack, "sql": "select '" + attack + "' -- " + attack, "url": "javascript:alert(1)",
		"status": "error", "status_message": attack, "input_schema": map[string]any{"description": attack}})
	text := attack + "\n\n<div>\n\n[a](javascript:alert(1)) ![b](https://example.com/b.png) <javascript:alert(1)>\n\n| a |\n|:-:|\n| b |"
	must(s.Catalog.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: attack, Records: graph.Records{
		Entities: []graph.Entity{
			{URN: urn, Type: "table", Name: attack, Description: text, Source: attack, Properties: properties},
			{URN: urn + "#c", Type: "column", Name: attack},
			{URN: "x:formula", Type: attack, Name: `=HYPERLINK("x");+1`},
			{URN: "tool:ledger:post", Type: "tool", Name: "post", Description: "Post an entry. " + attack, Properties: properties},
			{URN: "skill:close-the-books", Type: "skill", Name: "close-the-books"},
		},
		Edges: []graph.Edge{{Source: urn, Target: "x:formula", Type: attack}, {Source: urn, Target: urn + "#c", Type: "contains"},
			{Source: "skill:close-the-books", Target: "tool:ledger:post", Type: "uses", Properties: `{"evidence":"declared","file":"SKILL.md","line":7}`}},
		Documents: []graph.Document{{Entity: urn, Title: attack, Body: text}},
	}}}))
	for i := range 90 {
		call := activity.Call{Client: activity.Client{ID: "a", Name: "cursor"}, Time: time.Now().AddDate(0, 0, -i/30),
			Duration: time.Duration(10+i*i%70) * time.Millisecond, Server: "ledger", Tool: "post", Outcome: activity.Succeeded}
		if i%10 == 0 {
			call.Outcome = activity.ToolError
		}
		if s.Usage.Called(call); i%30 == 29 { // what is stored together counts under one day
			must(0, s.Usage.Flush(t.Context()))
		}
	}
	return urn
}

func TestViewsAndTheirStates(t *testing.T) {
	t.Parallel()
	v, s := visit(t), demo(t)
	base, empty := serve(t, s, Options{}), serve(t, open(t), Options{})
	hostile(t, s)
	for path, texts := range map[string][]string{
		"/":                                     {"Needs attention", "stg_page_views", "probably renamed"},
		"/search?types=dashboard":               {"4 entities", "weekly_business_review"},
		"/search?text=zzzqqq":                   {"Nothing matches"},
		"/changes?offset=50":                    {"51–100 of"},
		"/entity/user_sessions":                 {"product_analytics", "Compiled SQL", "from stg_page_views#anonymous_id"},
		"/entity/user_sessions?tab=documents":   {"<h3>Schedule</h3>"},
		"/entity/user_sessions?tab=history":     {`<p class="added">`, "dbt:fernwood"},
		"/entity/user_sessions?tab=sources":     {"openlineage", "demo/policies.yaml"},
		"/entity/team:finance?tab=lineage":      {"No lineage"},
		"/entity/user_sessions%23user_id":       {"Null if the visitor never signed in"},
		"/entity/tool:ledger:post":              {"Input schema", "SKILL.md:7"},
		"/entity/fct_orders?tab=impact&types=x": {"nothing of that type"},
		"/tools":                                {"SEXTANT_TEST_UNSET", "<strong>90</strong>", "10.0% of calls", "7,000", "close-the-books"},
		"/tools?text=zzzqqq":                    {"No tool matches"},
	} {
		v.want(base+path, nil, 200, texts...)
	}
	v.want(base+"/entity/user_sesions", nil, 404, "Nearest")
	v.want(base+"/entity/user_sessions?tab=lineage&column=nope", nil, 404, "has no column")
	v.want(base+"/entity/user_sessions?tab=lineage&depth=deep", nil, 400, "a whole number")
	v.want(base+"/inspect?query=x&token_budget=5", nil, 400, "at least 100")
	v.want(empty+"/", nil, 200, "sextant ingest .", "--url "+empty+"/mcp")
	v.want(empty+"/search", nil, 200, "The graph is empty")
	v.want(empty+"/inspect?query=x", nil, 200, "The graph is empty")

	t.Run("the inspector shows what REST answers", func(t *testing.T) {
		const parameters = "?query=debug+the+user+sessions+pipeline&intent=debug&token_budget=700"
		var answer struct{ Text string }
		must(0, json.Unmarshal([]byte(visit(t).want(base+"/v1/assemble"+parameters, nil, 200).body), &answer))
		shown := regexp.MustCompile(`(?s)<pre id="answer"[^>]*>(.*?)</pre>`).FindStringSubmatch(visit(t).want(base+"/inspect"+parameters, nil, 200).body)[1]
		if got := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(shown, "")); got != answer.Text {
			t.Errorf("the page shows\n%s\nand REST answers\n%s", got, answer.Text)
		}
	})
	t.Run("the first load is small", func(t *testing.T) {
		for _, path := range []string{"/", "/entity/user_sessions", "/entity/fct_orders?tab=lineage&depth=100"} {
			size, page := compressed(t, base+path)
			linked := regexp.MustCompile(`"(/static/[^"]+)"`).FindAllStringSubmatch(page, -1)
			for _, m := range linked {
				n, _ := compressed(t, base+m[1])
				size += n
			}
			if t.Logf("%s: %d bytes", path, size); size > 200_000 || len(linked) < len(assets()) {
				t.Errorf("%s takes %d bytes, with %d files", path, size, len(linked))
			}
		}
	})
}

// compressed returns how many bytes an address takes to send, and what they hold.
func compressed(t *testing.T, address string) (int, string) {
	r := must(http.NewRequest(http.MethodGet, address, nil))
	r.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(r)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatal(address, response, err)
	}
	defer response.Body.Close()
	sent := string(must(io.ReadAll(response.Body)))
	return len(sent), string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(sent))))))
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	v, s := visit(t), open(t)
	base, path := serve(t, s, Options{}), EntityPath(hostile(t, s))
	paths := []string{"/", "/search", "/changes", "/tools", "/suggest?text=hacked", "/inspect?query=" + url.QueryEscape(attack), path + "?tab=lineage&format=svg"}
	for _, tab := range tabs {
		paths = append(paths, path+"?tab="+tab)
	}
	live := regexp.MustCompile(`<img src=x|<script>|<b>|<div>\s*\[|href="javascript|src="https?:| style=`)
	for _, path := range paths {
		r := v.want(base+path, nil, 200, "&lt;img src=x")
		if found := live.FindString(r.body); found != "" || r.header.Get("Content-Security-Policy") != policy {
			t.Errorf("%s has %q under the policy %q", path, found, r.header.Get("Content-Security-Policy"))
		}
	}
	rows := must(csv.NewReader(strings.NewReader(v.want(base+path+"?tab=impact&format=csv", nil, 200).body)).ReadAll())
	if want := `'=HYPERLINK("x");'+1`; len(rows) != 2 || rows[1][1] != want {
		t.Errorf("the CSV is %q, and should name %s", rows, want)
	}
	for text, want := range map[string]string{"a-b": "a-b", "-1": "'-1", " @x": " '@x", "\t=1": "\t'=1", `a;"=1`: `a;"'=1`} {
		if got := cell(text); got != want {
			t.Errorf("cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestImpactIsSortedAndSavedWhole(t *testing.T) {
	t.Parallel()
	b := graph.Batch{Origin: "hub"}
	for i := range 250 {
		b.Edges = append(b.Edges, graph.Edge{Source: "table:hub", Target: fmt.Sprintf("job:j%03d", i), Type: "feeds"})
	}
	v, address := visit(t), serve(t, open(t, b), Options{})+"/entity/table:hub?tab=impact&sort=-name"
	if page := v.want(address, nil, 200, "1–100 of 250", "j249", `aria-sort="descending"`).body; strings.Contains(page, "j149") {
		t.Error("the first page has the 101st row")
	}
	rows := must(csv.NewReader(strings.NewReader(v.want(address+"&format=csv", nil, 200).body)).ReadAll())
	if len(rows) != 251 || rows[1][0] != "job:j249" {
		t.Errorf("the CSV has %d rows, from %v", len(rows), rows[1])
	}
}
