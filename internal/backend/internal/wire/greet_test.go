package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// eager asks for roots once it is greeted, and like TypeScript's SDK drops the
// question if no stream is open. A strict one has no stream before its greeting, and asks on the first.
type eager struct {
	strict        bool
	open, greeted atomic.Bool
	ask           chan struct{}
}

func (e *eager) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch method := gjson.GetBytes(body, "method").Str; {
	case method == "initialize":
		w.Header().Set("Mcp-Session-Id", "one")
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"2025-11-25"}}`)
	case method == "notifications/initialized":
		if e.greeted.Store(true); e.strict || e.open.Load() {
			close(e.ask)
		}
	case r.Method != http.MethodGet:
	case e.strict && !e.greeted.Load():
		w.WriteHeader(http.StatusBadRequest)
	default:
		e.open.Store(true)
		w.Header().Set("Content-Type", eventStream)
		w.(http.Flusher).Flush()
		select {
		case <-e.ask:
			fmt.Fprint(w, `data: {"jsonrpc":"2.0","id":"q","method":"roots/list"}`+"\n\n")
			w.(http.Flusher).Flush()
		case <-r.Context().Done():
		}
		<-r.Context().Done()
	}
}

func TestAQuestionRightAfterTheGreetingArrives(t *testing.T) {
	for _, strict := range []bool{false, true} {
		web := httptest.NewServer(&eager{strict: strict, ask: make(chan struct{})})
		t.Cleanup(web.Close)
		asked := make(chan struct{}, 1)
		s := Streamable(web.Client(), web.URL, Handler{
			Redact: func(text string) string { return text },
			Asked: func(context.Context, string, json.RawMessage, []any) (any, error) {
				asked <- struct{}{}
				return struct{}{}, nil
			},
		})
		t.Cleanup(s.Close)
		if _, err := s.Greet(t.Context(), "test", "1", []byte("{}")); err != nil {
			t.Fatal(err)
		}
		select {
		case <-asked:
		case <-time.After(20 * time.Second):
			t.Errorf("the question was lost (strict: %v)", strict)
		}
	}
}
