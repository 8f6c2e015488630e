package embed_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/sextant/sextant/search/embed"
)

// Embed a text through a server that speaks OpenAI's protocol. The zero Options choose the built-in encoder.
func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data":[{"index":0,"embedding":[0.6,0.8]}]}`)
	}))
	defer server.Close()

	embedder, err := embed.New(embed.Options{Provider: "openai-compatible", BaseURL: server.URL, Model: "small"})
	if err != nil {
		panic(err)
	}
	defer embedder.Close()
	fmt.Println(embedder.Query(context.Background(), "late orders"))
	// Output: [0.6 0.8] <nil>
}
