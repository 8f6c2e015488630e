package main

import (
	"context"
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// repeater is a backend that costs next to nothing to start, and dies when asked to.
func repeater() {
	type arguments struct {
		Text  string `json:"text"`
		Times int    `json:"times"`
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "repeater"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "repeat", Description: "Repeats a text."},
		func(_ context.Context, _ *sdk.CallToolRequest, a arguments) (*sdk.CallToolResult, any, error) {
			if a.Times < 0 {
				os.Exit(1)
			}
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.Repeat(a.Text, a.Times)}}}, nil, nil
		})
	_ = server.Run(context.Background(), &sdk.StdioTransport{}) // until its input ends
}

// embedCheaply turns the user's vectors on, with a server whose vector for a
// text is the sum of a random one for each word.
func (u *user) embedCheaply() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var in struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&in) != nil {
			return // the asker was killed
		}
		var data []object
		for i, text := range in.Input {
			var vector [32]int
			for word := range strings.FieldsSeq(text) {
				hash := fnv.New64()
				hash.Write([]byte(word))
				random := rand.New(rand.NewPCG(hash.Sum64(), 0))
				for d := range vector {
					vector[d] += random.IntN(201) - 100
				}
			}
			data = append(data, object{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(object{"data": data}) // as above
	}))
	u.t.Cleanup(server.Close)
	u.env = append(u.env, "SEXTANT_EMBEDDING_PROVIDER=openai-compatible", "SEXTANT_EMBEDDING_BASE_URL="+server.URL, "SEXTANT_EMBEDDING_MODEL=words")
}
