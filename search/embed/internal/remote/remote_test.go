package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const key = "sk-hunter2"

// serve returns a client of a server that answers with handler, which is given
// the number of the request and its texts.
func serve(t *testing.T, config Config, handler func(w http.ResponseWriter, n int, texts []string)) (*Client, *atomic.Int32) {
	t.Helper()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Input []string }
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || r.Header.Get("Authorization") != "Bearer "+key {
			t.Errorf("bad request: %v, %v", err, r.Header)
		}
		handler(w, int(requests.Add(1)), body.Input)
	}))
	t.Cleanup(server.Close)
	config.BaseURL, config.Model, config.APIKey = server.URL, "m", key+"\n"
	if config.BreakerFailures == 0 {
		config.BreakerFailures = 100
	}
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client, &requests
}

// lengths answers, last text first, with vectors whose slope is the text's length.
func lengths(w http.ResponseWriter, _ int, texts []string) {
	var data []string
	for i, text := range slices.Backward(texts) {
		data = append(data, fmt.Sprintf(`{"index":%d,"embedding":[1,%d]}`, i, len(text)))
	}
	fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(data, ","))
}

func slope(v []float32) int { return int(math.Round(float64(v[1] / v[0]))) }

func TestEndpoints(t *testing.T) {
	for _, c := range []struct {
		ollama     bool
		base, want string
	}{
		{true, "example.com:11434", "http://example.com:11434/api/embed"},
		{true, "example.com", "http://example.com:11434/api/embed"},
		{true, "http://example.com", "http://example.com/api/embed"},
		{true, " https://example.com/ollama/api/ ", "https://example.com/ollama/api/embed"},
		{false, "https://example.com/", "https://example.com/v1/embeddings"},
		{false, "https://example.com/v1/embeddings", "https://example.com/v1/embeddings"},
		{false, "https://example.com/openai/d?api-version=1", "https://example.com/openai/d/embeddings?api-version=1"},
	} {
		if got, err := endpointOf(Config{Ollama: c.ollama, BaseURL: c.base}); err != nil || got.String() != c.want {
			t.Errorf("%q: got %v, %v", c.base, got, err)
		}
	}
}

func TestDocumentsKeepTheirOrderAndLongOnesAreCut(t *testing.T) {
	client, _ := serve(t, Config{BreakerFailures: 1}, func(w http.ResponseWriter, n int, texts []string) {
		if slices.ContainsFunc(texts, func(s string) bool { return len(s) > 1500 }) {
			http.Error(w, `{"error":{"message":"input is too large to process"}}`, http.StatusInternalServerError)
			return
		}
		lengths(w, n, texts)
	})
	texts, want := make([]string, 40), make([]int, 40)
	for i := range texts {
		texts[i], want[i] = strings.Repeat("x", i), max(i, 1)
	}
	texts[20], want[20] = strings.Repeat("é", 50_000), longestText/8
	vectors, err := client.Documents(t.Context(), texts)
	var got []int
	for _, v := range vectors {
		got = append(got, slope(v))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		requests   int32
	}{
		{401, `{"error":{"message":"Incorrect API key: sk-hun***"}}`, "check the API key", 1},
		{400, `{"error":{"message":"no model for ` + key + `"}}`, "no model for REDACTED", 2},
		{429, `{"error":"Request too large for this minute"}`, "429 Too Many Requests", 3},
		{429, `{"error":{"message":"No credit is left","type":"insufficient_quota"}}`, "add credit", 1},
		{502, "<h1>\x1b[2J", `"<h1>\x1b[2J"`, 3},
		{200, "<html>", "did not answer with vectors", 1},
		{200, `{"data":[]}`, "0 vectors for 2 texts", 1},
		{200, `{"data":[{"embedding":[1]},{"embedding":[0]}]}`, "empty vector", 1},
		{200, `{"data":[{"embedding":[1]},{"index":7,"embedding":[1]}]}`, "empty vector", 1},
		{200, `{"data":[{"embedding":[1]},{"embedding":[1,2]}]}`, "2 numbers after ones of 1", 1},
	} {
		client, requests := serve(t, Config{Retries: 2, Backoffs: []time.Duration{time.Millisecond}}, func(w http.ResponseWriter, _ int, _ []string) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		vectors, err := client.Documents(t.Context(), []string{"a", "b"})
		if message := fmt.Sprint(err); vectors != nil || !strings.Contains(message, c.want) || strings.Contains(message, "sk-") || requests.Load() != c.requests {
			t.Errorf("%s: got %q after %d requests, want %q after %d", c.body, message, requests.Load(), c.want, c.requests)
		}
	}
}

func TestDocumentsRetryAndQueriesDoNot(t *testing.T) {
	client, requests := serve(t, Config{Retries: 1}, func(w http.ResponseWriter, n int, texts []string) {
		if n <= 2 {
			http.Error(w, "busy", http.StatusServiceUnavailable)
			return
		}
		lengths(w, n, texts)
	})
	if _, err := client.Query(t.Context(), "a"); err == nil || requests.Load() != 1 || client.Ready() {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
	if _, err := client.Documents(t.Context(), []string{"a"}); err != nil || !client.Ready() {
		t.Error(err)
	}
}

func TestBreakerOpensAndRecovers(t *testing.T) {
	for _, open := range []time.Duration{time.Hour, time.Millisecond} {
		client, requests := serve(t, Config{BreakerFailures: 2, BreakerOpen: open}, func(w http.ResponseWriter, n int, texts []string) {
			if n == 2 || n == 3 {
				http.Error(w, "out of memory", http.StatusInternalServerError)
				return
			}
			lengths(w, n, texts)
		})
		for range 3 {
			_ = client.Prepare(t.Context()) // one success, then two failures
		}
		time.Sleep(2 * time.Millisecond)
		_, err := client.Query(t.Context(), "a")
		if open == time.Hour && (client.Ready() || requests.Load() != 3 || !strings.Contains(fmt.Sprint(err), "out of memory")) {
			t.Errorf("while open: got %v after %d requests", err, requests.Load())
		}
		if open == time.Millisecond && (err != nil || !client.Ready()) {
			t.Errorf("after the wait: %v", err)
		}
	}
}

func TestCancellingIsNotTheServersFault(t *testing.T) {
	client, _ := serve(t, Config{BreakerFailures: 1}, lengths)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := client.Query(ctx, "a"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := client.Prepare(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestSchedule(t *testing.T) {
	s := &schedule{waits: []time.Duration{1, 5}}
	got := []time.Duration{s.NextBackOff(), s.NextBackOff(), s.NextBackOff()}
	s.asked = 9
	if got = append(got, s.NextBackOff()); !slices.Equal(got, []time.Duration{1, 5, 5, 9}) {
		t.Errorf("got %v", got)
	}
}

func TestOneRefusedTextHoldsUpNoOther(t *testing.T) {
	client, _ := serve(t, Config{BreakerFailures: 2}, func(w http.ResponseWriter, n int, texts []string) {
		if slices.Contains(texts, "unlucky") {
			http.Error(w, `{"error":"embedding contains NaN or Inf values"}`, http.StatusBadRequest)
			return
		}
		lengths(w, n, texts)
	})
	vectors, err := client.Documents(t.Context(), []string{"a", "bb", "unlucky", "cccc"})
	if err != nil || slope(vectors[1]) != 2 || vectors[2] != nil || slope(vectors[3]) != 4 {
		t.Errorf("got %v, %v", vectors, err)
	}
}
