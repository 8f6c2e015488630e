package embed_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed"
	"github.com/sextant/sextant/search/embed/internal/reference"
)

// ollama is a real server with a home folder and port of its own.
type ollama struct {
	t                      *testing.T
	program, home, address string
}

func newOllama(t *testing.T) *ollama {
	program := testkit.Program(t, "ollama")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer free.Close()
	return &ollama{t, program, t.TempDir(), "http://" + free.Addr().String()}
}

func (o *ollama) start() (stop func()) {
	cmd := exec.Command(o.program, "serve")
	cmd.Env = append(os.Environ(), "HOME="+o.home, "OLLAMA_MODELS="+o.home, "OLLAMA_HOST="+o.address, "OLLAMA_NO_CLOUD=1")
	if err := cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	stop = func() {
		// An interrupt lets it stop its model runner. Both calls fail if it has gone.
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	}
	o.t.Cleanup(stop)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(o.address); err == nil {
			response.Body.Close()
			return stop
		} else if time.Now().After(deadline) {
			o.t.Fatal(err)
		}
	}
}

func (o *ollama) post(path string, body []byte) {
	response, err := http.Post(o.address+path, "application/json", bytes.NewReader(body))
	if err != nil {
		o.t.Fatal(err)
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode >= 300 {
		o.t.Fatalf("%s: %s %s", path, response.Status, answer)
	}
}

// create imports the built-in encoder's weights as a model.
func (o *ollama) create(name string) {
	digests := map[string]string{}
	for dir, files := range map[string][]string{
		testkit.Model(o.t): {"model.safetensors"},
		reference.Dir(o.t): {"config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json", "tokenizer_config.json"},
	} {
		for _, file := range files {
			data, err := os.ReadFile(filepath.Join(dir, file))
			if err != nil {
				o.t.Fatal(err)
			}
			digests[file] = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
			o.post("/api/blobs/"+digests[file], data)
		}
	}
	request, err := json.Marshal(map[string]any{"model": name, "files": digests, "stream": false})
	if err != nil {
		o.t.Fatal(err)
	}
	o.post("/api/create", request)
}

func TestRealOllama(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Ollama")
	}
	server := newOllama(t)
	stop := server.start()
	native := open(t, embed.Options{Provider: "ollama", BaseURL: server.address, Model: "minilm"})
	if err := native.Prepare(t.Context()); !strings.Contains(fmt.Sprint(err), "ollama pull minilm") {
		t.Errorf("got %v, want advice to pull the model", err)
	}
	server.create("minilm")

	texts := []string{"Why is the revenue dashboard stale?", sentences(1)[0], "", "caf\xe9", strings.Repeat("a-b.", 5000)}
	want, err := builtin(t).Documents(t.Context(), texts[:2])
	if err != nil {
		t.Fatal(err)
	}
	compatible := open(t, embed.Options{Provider: "openai-compatible", BaseURL: server.address + "/v1", Model: "minilm", APIKey: "unused"})
	for _, e := range []*embed.Embedder{native, compatible} {
		got, err := e.Documents(t.Context(), texts)
		if err != nil {
			t.Fatal(err)
		}
		for i := range want {
			if c := dot(got[i], want[i]); c < 0.98 {
				t.Errorf("%s has cosine %.3f with the built-in encoder on %q", e.ID(), c, texts[i])
			}
		}
	}
	checkMeaning(t, native)

	stop()
	if _, err := native.Documents(t.Context(), texts[:1]); !strings.Contains(fmt.Sprint(err), "did not answer") {
		t.Errorf("got %v from a stopped server", err)
	}
	server.start()
	if _, err := native.Documents(t.Context(), texts[:1]); err != nil {
		t.Errorf("after a restart: %v", err)
	}
}
