package embed_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/search/embed"
)

func TestIDNamesTheVectorSpace(t *testing.T) {
	spaces := [][]embed.Options{
		{{}, {Provider: " Builtin", Model: "sentence-transformers/all-MiniLM-L6-v2", ModelDir: "elsewhere"}},
		{{DocumentPrefix: new("a: ")}},
		{{QueryPrefix: new("a: ")}},
		{{Provider: "ollama"}, {Provider: "ollama", Model: "nomic-embed-text:latest", BaseURL: "example.com:11434", APIKey: "key"}},
		{{Provider: "ollama", QueryPrefix: new(""), DocumentPrefix: new("")}},
		{{Provider: "ollama", Model: "all-minilm"}},
		{{Provider: "openai"}, {Provider: "openai", Model: "text-embedding-3-small"}},
	}
	seen := map[string]bool{}
	for _, same := range spaces {
		id := open(t, same[0]).ID()
		if seen[id] {
			t.Errorf("%s names two spaces", id)
		}
		seen[id] = true
		for _, o := range same {
			if got := open(t, o).ID(); got != id {
				t.Errorf("got %s, want %s", got, id)
			}
		}
	}
}

func TestWrongOptionsAreExplained(t *testing.T) {
	for want, o := range map[string]embed.Options{
		"use builtin, ollama":    {Provider: "olama"},
		"set embedding_provider": {Model: "nomic-embed-text"},
		"address and a model":    {Provider: "openai-compatible", Model: "m"},
		"is not a URL":           {Provider: "ollama", BaseURL: "ftp://example.com"},
	} {
		if _, err := embed.New(o); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNomicPrefixesAndQueryCache(t *testing.T) {
	sent := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model string
			Input []string
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		sent <- fmt.Sprint(request)
		_, _ = io.WriteString(w, `{"embeddings":[[3,4]]}`)
	}))
	defer server.Close()
	e := open(t, embed.Options{Provider: "ollama", BaseURL: server.URL})
	for range 2 {
		v, err := e.Query(t.Context(), "orders")
		if err != nil || !slices.Equal(v, []float32{0.6, 0.8}) {
			t.Fatalf("got %v, %v", v, err)
		}
		clear(v) // must not reach the cache
	}
	if _, err := e.Documents(t.Context(), []string{"orders"}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"{nomic-embed-text [search_query: orders]}", "{nomic-embed-text [search_document: orders]}"} {
		if got := <-sent; got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	}
}
