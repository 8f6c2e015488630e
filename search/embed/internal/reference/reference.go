// Package reference lets tests and benchmarks compare the encoder with Hugging
// Face's tokenizers library and ONNX Runtime, which run in a Python process.
package reference

import (
	_ "embed" // for the script
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
)

// The ONNX models.
const (
	Float32 = "model.onnx"
	Int8    = "model_quantized.onnx"
)

//go:embed reference.py
var script string

// Texts are of the kinds that tokenizers and quantised models get wrong.
var Texts = []string{
	"", " \t\n", "a", "orders", "Why is the revenue dashboard stale?",
	"Crème brûlée, naïve façade, Ångström, İstanbul, STRAẞE", "e\u0301cole ΟΔΟΣ Привет, мир",
	"用户会话表每天更新一次", "注文テーブルのデータが古い", "한국어 주문 테이블", "جدول الطلبات", "हिन्दी तालिका",
	"ship it 🚀🔥 👩‍👩‍👧 ❤️", "zero\u200bwidth\u00adsoft\ufeff\x00nul\u00a0space\u2028line",
	"SELECT o.id, SUM(p.amount) FROM {{ ref('stg_orders') }} o JOIN payments p USING (id) GROUP BY 1;",
	"func parseHTTPRequest(r *http.Request) (map[string][]byte, error) { return nil, io.EOF }",
	"table:postgres/shop.public.orders#customer_id", "https://example.com/a?b=c&d=%20#e", "$1,234.56 ≥ 10% ± 3°C",
	"[CLS] a[SEP]b [MASK] [mask] [UNK][PAD] [unused1] ##ing",
	strings.Repeat("x", 100), strings.Repeat("x", 101) + " tail", strings.Repeat("-", 300),
	strings.Repeat("The nightly job loads sessions from the event topic, and fails when the schema changes. ", 30),
}

// Dir returns the folder with the model's other files: its ONNX forms, tokenizer
// and configuration.
func Dir(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("SEXTANT_TEST_REFERENCE")
	if _, err := os.Stat(filepath.Join(dir, Float32)); dir == "" || err != nil {
		testkit.Missing(t, "SEXTANT_TEST_REFERENCE set to a folder filled by .ci/setup.d/embed.sh")
	}
	return dir
}

// Process is the running script.
type Process struct {
	t        testing.TB
	requests *json.Encoder
	answers  *json.Decoder
}

// Start runs the script until the test ends.
func Start(t testing.TB) *Process {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testkit.Python(t, "python"), "-c", script, Dir(t))
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	return &Process{t, json.NewEncoder(in), json.NewDecoder(out)}
}

// Tokens returns the ids of each text, cut to 256.
func (p *Process) Tokens(texts []string) [][]int32 { return call[[][]int32](p, "tokens", texts) }

// Vectors returns a model's unit vector for each text.
func (p *Process) Vectors(model string, texts []string) [][]float32 {
	return call[[][]float32](p, "vectors", model, texts)
}

// Time returns how long one thread takes to run a model on a text's tokens.
func (p *Process) Time(model, text string) time.Duration {
	return call[time.Duration](p, "nanoseconds", model, text)
}

func call[T any](p *Process, request ...any) (answer T) {
	err := p.requests.Encode(request)
	if err == nil {
		err = p.answers.Decode(&answer)
	}
	if err != nil {
		p.t.Fatalf("asking Python for %s: %v", request[0], err)
	}
	return answer
}
