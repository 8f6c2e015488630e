package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
	"github.com/sextant/sextant/mcp"
)

const records = `{"kind":"entity","urn":"table:a.orders","type":"table","name":"orders"}
{"kind":"entity","urn":"table:b.orders","type":"table","name":"orders"}
{"kind":"edge","source_urn":"table:a.orders","target_urn":"table:b.orders","type":"feeds"}
`

func options(t *testing.T) Options {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	tokenizer, err := assemble.NewTokenizer("")
	if err != nil {
		t.Fatal(err)
	}
	engine := query.New(c, tokenizer)
	return Options{Home: &namespace.Space{Name: "default", Catalog: c, Engine: engine, MCP: mcp.New(engine, mcp.Options{})}, Log: slog.New(slog.DiscardHandler)}
}

// do serves a request such as "GET /v1/status", with headers given as name,
// value. The header Via names the address that it arrives at, loopback by default.
func do(h http.Handler, line, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Host = "localhost:8080"
	local := &net.TCPAddr{IP: net.IPv6loopback}
	for pair := range slices.Chunk(headers, 2) {
		switch pair[0] {
		case "Host":
			r.Host = pair[1]
		case "Via":
			local.IP = net.ParseIP(pair[1])
		default:
			r.Header.Set(pair[0], pair[1])
		}
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), http.LocalAddrContextKey, local)))
	return w
}

func expect(t *testing.T, w *httptest.ResponseRecorder, status int, part string) {
	t.Helper()
	var body struct {
		Error struct{ Code, Message string }
	}
	err := json.Unmarshal(w.Body.Bytes(), &body)
	if w.Code != status || !strings.Contains(w.Body.String(), part) || err != nil || (body.Error.Code != "" && body.Error.Message != "") != (status >= 400) {
		t.Errorf("got %d %s, want %d with %s", w.Code, w.Body, status, part)
	}
}

func zip(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text) // a buffer takes everything
	w.Close()
	return b.String()
}

func TestBatchIsAllOrNothing(t *testing.T) {
	o := options(t)
	o.MaxBatch = 1000
	h := Handler(o)
	expect(t, do(h, "POST /v1/batch", records+`{"kind":"entity",`), 400, "body:4")
	expect(t, do(h, "POST /v1/batch", strings.Repeat(records, 10)), 413, "too_large")
	expect(t, do(h, "POST /v1/batch", zip(strings.Repeat(records, 10)), "Content-Encoding", "gzip"), 413, "too_large")
	expect(t, do(h, "POST /v1/batch", zip(records)[:60], "Content-Encoding", "gzip"), 400, "unexpected EOF")
	expect(t, do(h, "POST /v1/batch", records, "Content-Encoding", "gzip"), 400, "not gzip")
	expect(t, do(h, "POST /v1/batch", records, "Content-Encoding", "br"), 415, "send gzip")
	expect(t, do(h, "POST /v1/batch?orign=a", records), 400, "only origin")
	expect(t, do(h, "GET /v1/status", ""), 200, `"revision":0,"entities":0`)

	expect(t, do(h, "POST /v1/batch?origin=a", zip(records), "Content-Encoding", "gzip"), 200, `"revision":1,"entities":{"added":2`)
	expect(t, do(h, "POST /v1/batch?origin=a", records), 200, `"unchanged":true`)
	first, _, _ := strings.Cut(records, "\n")
	expect(t, do(h, "POST /v1/batch?origin=a", first), 200, `"entities":{"added":0,"changed":0,"removed":1}`)
	expect(t, do(h, "GET /v1/status", ""), 200, `"revision":2,"entities":1,"edges":0`)
}

func TestQuestionsAndTheirErrors(t *testing.T) {
	h := Handler(options(t))
	expect(t, do(h, "POST /v1/batch", records), 200, `"revision":1`)
	expect(t, do(h, "GET /v1/impact?urn=table:a.orders&types=job&types=table", ""), 200, `"total":1`)
	expect(t, do(h, "GET /v1/impact", ""), 400, "urn is required")
	expect(t, do(h, "GET /v1/impact?urn=table:a.orders&depth=%zz", ""), 400, "malformed")
	expect(t, do(h, "GET /v1/impact?urn=table:c.orders", ""), 404, "table:a.orders")
	expect(t, do(h, "GET /v1/impact?urn=orders", ""), 409, "ambiguous")
	expect(t, do(h, "GET /v1/nothing", ""), 404, "MCP is at /mcp")
	expect(t, do(h, "GET /v1/batch", ""), 405, "takes POST")
}

// extra returns a table of one route, GET /extra.
func extra(handle gin.HandlerFunc) []Route {
	return []Route{{Method: http.MethodGet, Path: "/extra", Scope: access.Read, Handle: handle}}
}

func TestPanicIsAnError(t *testing.T) {
	o := options(t)
	o.Routes = extra(func(*gin.Context) { panic("oh") })
	expect(t, do(Handler(o), "GET /extra", ""), 500, "bug in Sextant")
}

func TestShutdownEndsStreamsAndFinishesRequests(t *testing.T) {
	o := options(t)
	entered, release := make(chan struct{}), make(chan struct{})
	o.Routes = extra(func(c *gin.Context) {
		close(entered)
		<-release
		c.Status(http.StatusAccepted)
	})
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	served := make(chan error)
	go func() { served <- Serve(ctx, l, o) }()

	stream, err := http.Get("http://" + l.Addr().String() + "/mcp") //nolint:bodyclose // it is closed below; the linter loses it in the closure
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	streamed := make(chan error, 1)
	go func() {
		<-entered
		cancel()
		_, err := io.ReadAll(stream.Body)
		streamed <- err
		close(release)
	}()
	resp, err := http.Get("http://" + l.Addr().String() + "/extra")
	if err != nil {
		t.Fatal(err)
	}
	resp.Body.Close()
	if streamErr, err := <-streamed, <-served; resp.StatusCode != 202 || streamErr != nil || err != nil {
		t.Errorf("request %d, stream %v, server %v", resp.StatusCode, streamErr, err)
	}
}
