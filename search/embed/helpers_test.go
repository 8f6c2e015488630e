package embed_test

import (
	"math"
	"os"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed"
)

// cacheDir lets the tests share the quantised weights.
var cacheDir string

func TestMain(m *testing.M) {
	var err error
	if cacheDir, err = os.MkdirTemp("", "sextant-embed"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(cacheDir)
	m.Run()
}

func open(t testing.TB, o embed.Options) *embed.Embedder {
	t.Helper()
	e, err := embed.New(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	return e
}

func prepared(t testing.TB, o embed.Options) *embed.Embedder {
	t.Helper()
	e := open(t, o)
	if err := e.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	return e
}

func builtin(t testing.TB) *embed.Embedder {
	t.Helper()
	return prepared(t, embed.Options{ModelDir: testkit.Model(t), CacheDir: cacheDir})
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// checkMeaning asks questions that share no word with their answers.
func checkMeaning(t *testing.T, e *embed.Embedder) {
	t.Helper()
	documents := []string{"customer invoices and payments", "employee salaries by department", "daily rainfall and temperature"}
	vectors, err := e.Documents(t.Context(), documents)
	if err != nil {
		t.Fatal(err)
	}
	for want, question := range []string{"client billing", "staff wages", "weather"} {
		q, err := e.Query(t.Context(), question)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(dot(q, q)-1) > 1e-5 {
			t.Errorf("%q has squared length %v", question, dot(q, q))
		}
		for i, v := range vectors {
			if i != want && dot(q, v) > dot(q, vectors[want])-0.1 {
				t.Errorf("%q is %.2f from %q and %.2f from %q", question, dot(q, v), documents[i], dot(q, vectors[want]), documents[want])
			}
		}
	}
}
