package client

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func serving(t *testing.T, token string, h http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	c, err := New(server.URL+"/team/mcp/", token)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAddressesThatAreRefusedAreNotRepeated(t *testing.T) {
	for _, address := range []string{"", "localhost:8080", "ftp://hunter2", "https://me:hunter2@example.com", "https://example.com?token=hunter2"} {
		if _, err := New(address, ""); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestBodyIsSentAgainAfterARateLimit(t *testing.T) {
	calls := 0
	c := serving(t, "secret\n", func(w http.ResponseWriter, r *http.Request) {
		if calls++; calls == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		body, err := gzip.NewReader(r.Body)
		if err != nil || r.URL.Path != "/team/v1/echo" || r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("%v %s %v", err, r.URL, r.Header)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, body) // the client checks what arrives
	})
	var got string
	if err := c.JSON(t.Context(), Request{Method: "POST", Path: "/v1/echo", Body: "a<b"}, &got); err != nil || got != "a<b" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	const refusal = `{"error":{"code":"some_code","message":"as it said"}}`
	for _, tc := range []struct {
		status             int
		header, body, want string
	}{
		{404, "", refusal, "as it said"},
		{401, "", refusal, "put yours in SEXTANT_TOKEN"},
		{500, "X-Request-Id", refusal, "request /there in the server's log"},
		{302, "Location", "", "redirects to"},
		{413, "", "<html>", "client_max_body_size"},
		{200, "", "<html>", "not Sextant's answer"},
	} {
		c := serving(t, "", func(w http.ResponseWriter, _ *http.Request) {
			if tc.header != "" {
				w.Header().Set(tc.header, "/there")
			}
			w.WriteHeader(tc.status)
			_, _ = io.WriteString(w, tc.body) // the client checks what arrives
		})
		if err := c.JSON(t.Context(), Request{Path: "/v1/status"}, new(any)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%d: got %v, want %q", tc.status, err, tc.want)
		}
	}
}
