package wire

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tidwall/gjson"
)

// greeted returns a session with a server that has the stateless revision alone.
func greeted(t *testing.T) *Session {
	t.Helper()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch id := gjson.GetBytes(body, "id").Raw; {
		case id == "":
			t.Errorf("it was sent the notification %s", body)
		case r.Header.Get("Mcp-Method") == "server/discover":
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"supportedVersions":[%q]}}`, id, statelessVersion)
		default:
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"Method not found"}}`, id)
		}
	}))
	t.Cleanup(web.Close)
	s := Streamable(web.Client(), web.URL, Handler{Redact: func(text string) string { return text }})
	t.Cleanup(s.Close)
	if peer, err := s.Greet(t.Context(), "test", "1", []byte("{}")); err != nil || peer.ProtocolVersion != statelessVersion {
		t.Fatalf("got %+v, %v", peer, err)
	}
	return s
}

func TestAStatelessServerIsSentNoNotificationOverHTTP(t *testing.T) {
	s := greeted(t)
	for _, method := range []string{"notifications/cancelled", "notifications/roots/list_changed"} {
		if err := s.Notify(t.Context(), method, nil); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestHeadersThatASchemaMayAskFor(t *testing.T) {
	s := greeted(t)
	for properties, valid := range map[string]bool{
		`"a":{"type":"string","x-mcp-header":"Region"},"b":{"properties":{"c":{"type":["integer","null"],"x-mcp-header":"N"}}}`: true,
		`"x-mcp-header":{"type":"object","default":{"x-mcp-header":""}}`:                                                        true,
		`"a":{"type":"string","x-mcp-header":""}`:                                                                               false,
		`"a":{"type":"string","x-mcp-header":"two words"}`:                                                                      false,
		`"a":{"type":"number","x-mcp-header":"N"}`:                                                                              false,
		`"a":{"type":"string","x-mcp-header":"N"},"b":{"type":"string","x-mcp-header":"n"}`:                                     false,
		`"a":{"items":{"type":"string","x-mcp-header":"N"}}`:                                                                    false,
		`"a":{"anyOf":[{"properties":{"b":{"type":"string","x-mcp-header":"N"}}}]}`:                                             false,
	} {
		schema := []byte(`{"type":"object","properties":{` + properties + `}}`)
		if err := s.CheckSchema(schema); (err == nil) != valid {
			t.Errorf("%s: got %v", properties, err)
		}
		if err := newSession(Handler{}).CheckSchema(schema); err != nil {
			t.Errorf("%s, where no headers are sent: got %v", properties, err)
		}
	}
}
