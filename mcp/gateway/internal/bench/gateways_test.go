package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
	"github.com/sextant/sextant/search/embed"
)

type (
	object = map[string]any
	client = *gatewaytest.Client
)

// gateway is how one product is run and asked.
type gateway struct {
	name    string
	command []string
	config  func(dir string, servers object) object
	settle  func(client) // returns when it is fully indexed
	search  func(c client, query string) string
	call    func(c client, tool, args string) string
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func searchCapabilities(c client, query string) string {
	return c.Ask("search_capabilities", encode(object{"query": query, "limit": 10}))
}

func callTool(c client, tool, args string) string {
	return c.Ask("call_tool", fmt.Sprintf(`{"server":"fake","tool":%q,"args":%s}`, tool, args))
}

func sextant(b *testing.B) gateway {
	binary, model := filepath.Join(b.TempDir(), "sextant"), testkit.Model(b)
	build := exec.Command("go", "build", "-o", binary, "./cmd/sextant")
	build.Dir, build.Stderr = testkit.Root(), os.Stderr
	check(b, build.Run())
	return gateway{
		name: "sextant", command: []string{binary, "stdio"}, search: searchCapabilities, call: callTool,
		config: func(dir string, servers object) object {
			return object{"mcpServers": servers, "index_dir": dir, "model_dir": model, "discovery_limit": 0}
		},
		settle: func(c client) {
			for deadline := time.Now().Add(10 * time.Minute); strings.Contains(searchCapabilities(c, "file"), "Note:"); time.Sleep(500 * time.Millisecond) {
				if time.Now().After(deadline) {
					b.Error(searchCapabilities(c, "file"))
					return
				}
			}
		},
	}
}

func gateways(b *testing.B) []gateway {
	peers := filepath.Join(os.Getenv("SEXTANT_TEST_PEERS"), "bin")
	if _, err := os.Stat(filepath.Join(peers, "tool-guardian")); err != nil {
		b.Log("set SEXTANT_TEST_PEERS to a Python environment with tool-compass and tool-guardian, to measure them too")
		return []gateway{sextant(b)}
	}
	ollama := serveVectors(b)
	return []gateway{sextant(b), {
		name: "tool-guardian", command: []string{filepath.Join(peers, "tool-guardian")}, search: searchCapabilities, call: callTool,
		config: func(_ string, servers object) object {
			return object{"mcpServers": servers, "toolGuardian": object{"discoveryLimit": 1_000_000}} // it takes 0 for 8
		},
		settle: func(c client) { searchCapabilities(c, "file") },
	}, {
		name: "tool-compass", command: []string{filepath.Join(peers, "python"), "-m", "gateway"},
		config: func(dir string, servers object) object {
			backends := object{}
			for name, entry := range servers {
				typed := object{"type": "stdio"}
				maps.Copy(typed, entry.(object))
				backends[name] = typed
			}
			// At its best on this model: vectors alone, with no threshold and no prefixes.
			return object{"backends": backends, "index_dir": dir, "ollama_url": ollama, "hybrid_search": false, "min_confidence": 0,
				"embedding_query_prefix": "", "embedding_document_prefix": ""}
		},
		settle: func(c client) { c.Ask("compass_sync", `{"force":true}`) }, // or it ranks built-in tools that do not exist
		search: func(c client, query string) string {
			return c.Ask("compass", encode(object{"intent": query, "top_k": 10, "min_confidence": 0}))
		},
		call: func(c client, tool, args string) string {
			return c.Ask("execute", fmt.Sprintf(`{"tool_name":"fake:%s","arguments":%s}`, tool, args))
		},
	}}
}

// serveVectors gives Tool Compass our own model, as Ollama would, padded to the 768 dimensions that it needs.
func serveVectors(b *testing.B) string {
	model, err := embed.New(embed.Options{Provider: "builtin", ModelDir: testkit.Model(b)})
	check(b, err)
	check(b, model.Prepare(b.Context()))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input string }
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			fmt.Fprint(w, `{"models":[{"name":"nomic-embed-text:latest"}]}`)
		} else if vector, err := model.Query(r.Context(), request.Input); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			fmt.Fprint(w, encode(object{"embeddings": [][]float32{append(vector, make([]float32, 768-len(vector))...)}}))
		}
	}))
	b.Cleanup(func() {
		server.Close()
		model.Close()
	})
	return server.URL
}

// configure returns a home folder with a config in it.
func (g gateway) configure(b *testing.B, servers object) string {
	dir := b.TempDir()
	check(b, os.WriteFile(filepath.Join(dir, "config.json"), []byte(encode(g.config(filepath.Join(dir, "data"), servers))), 0o600))
	return dir
}

func (g gateway) start(b *testing.B, dir string) (c client, stop func()) {
	file := filepath.Join(dir, "config.json")
	return launch(b, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TOOL_COMPASS_BASE_PATH=" + dir, "TOOL_COMPASS_CONFIG=" + file, "TOOL_GUARDIAN_CONFIG=" + file,
		"GUARDIAN_NO_UPDATE_CHECK=1", "HF_HUB_OFFLINE=1",
	}, g.command[0], g.command[1:]...)
}

func launch(b *testing.B, env []string, program string, args ...string) (c client, stop func()) {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = env, b.TempDir()
	to, err := cmd.StdinPipe()
	check(b, err)
	from, err := cmd.StdoutPipe()
	check(b, err)
	check(b, cmd.Start())
	stop = sync.OnceFunc(func() {
		to.Close()
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // how it ends is not measured
	})
	b.Cleanup(stop)
	return gatewaytest.Connect(b, "bench", to, from), stop
}
