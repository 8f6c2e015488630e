package bert

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed/internal/kernel"
	"github.com/sextant/sextant/search/embed/internal/reference"
)

func weights(t testing.TB) *os.File {
	t.Helper()
	file, err := os.Open(filepath.Join(testkit.Model(t), "model.safetensors"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

// loaded is shared, because loading is slow under the race detector.
var loaded *Model

func load(t testing.TB) *Model {
	t.Helper()
	if loaded == nil {
		var err error
		if loaded, err = Load(weights(t), kernel.Sets()[0]); err != nil {
			t.Fatal(err)
		}
	}
	loaded.kernels = kernel.Sets()[0]
	return loaded
}

func cosine(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestVectorsMatchONNXRuntime(t *testing.T) {
	m, python := load(t), reference.Start(t)
	ids, want := python.Tokens(reference.Texts), python.Vectors(reference.Float32, reference.Texts)
	summary := func(vectors [][]float32) string {
		least, sum := 1.0, 0.0
		for i, v := range vectors {
			least, sum = min(least, cosine(v, want[i])), sum+cosine(v, want[i])
		}
		return fmt.Sprintf("least %.4f, mean %.4f", least, sum/float64(len(vectors)))
	}
	t.Log("ONNX Runtime int8:", summary(python.Vectors(reference.Int8, reference.Texts)))
	sets := kernel.Sets()
	for _, m.kernels = range sets[:max(len(sets)-1, 1)] {
		got := m.Encode(ids, func() {})
		t.Log(m.kernels.Name+":", summary(got))
		for i, v := range got {
			if c := cosine(v, want[i]); !(c >= 0.98) {
				t.Errorf("%s: cosine %.4f on %.40q", m.kernels.Name, c, reference.Texts[i])
			}
		}
	}
}

func TestEveryInstructionSetAgrees(t *testing.T) {
	m, ids := load(t), [][]int32{{101, 2339, 2003, 1996, 6599, 24923, 102}}
	sets := kernel.Sets()
	m.kernels = sets[len(sets)-1]
	want := m.Encode(ids, func() {})[0]
	for _, m.kernels = range sets[:len(sets)-1] {
		if c := cosine(m.Encode(ids, func() {})[0], want); !(c >= 0.997) {
			t.Errorf("%s has cosine %.4f with portable Go", m.kernels.Name, c)
		}
	}
}

func TestSnapshot(t *testing.T) {
	m, dir, ids := load(t), filepath.Join(t.TempDir(), "new"), [][]int32{{101, 30521, 102}}
	if err := m.Save(dir); err != nil {
		t.Fatal(err)
	}
	restored, err := Restore(dir, m.kernels)
	if err != nil {
		t.Fatalf("%v; if the weights' layout has changed, change snapshotChecksum", err)
	}
	if !slices.Equal(restored.Encode(ids, func() {})[0], m.Encode(ids, func() {})[0]) {
		t.Error("the restored model gives another vector")
	}
	data, err := os.ReadFile(snapshotPath(dir))
	if err != nil {
		t.Fatal(err)
	}
	flipped := bytes.Clone(data)
	flipped[len(data)-1] ^= 1
	for name, damaged := range map[string][]byte{"cut": data[:len(data)/2], "flipped": flipped} {
		if err := os.WriteFile(snapshotPath(dir), damaged, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Restore(dir, m.kernels); err == nil {
			t.Errorf("restored a %s snapshot", name)
		}
	}
}

func TestDamagedFileIsRefused(t *testing.T) {
	for want, file := range map[string]io.ReaderAt{
		"safetensors header": strings.NewReader("<html>Not found</html>"),
		"no tensor":          bytes.NewReader([]byte("\x02\x00\x00\x00\x00\x00\x00\x00{}")),
		"reading tensor":     io.NewSectionReader(weights(t), 0, 1<<20),
	} {
		if _, err := Load(file, kernel.Sets()[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkAgainstONNXRuntime takes turns between the encoder and ONNX Runtime,
// on one thread and the same tokens, and reports each one's median time.
func BenchmarkAgainstONNXRuntime(b *testing.B) {
	m, python := load(b), reference.Start(b)
	words := strings.Fields(strings.Repeat("which tables feed the revenue dashboard and who owns them ", 4))
	sets := kernel.Sets()
	for _, tokens := range []int{12, 40} {
		text := strings.Join(words[:tokens-2], " ")
		ids := python.Tokens([]string{text})
		if len(ids[0]) != tokens {
			b.Fatalf("%q has %d tokens", text, len(ids[0]))
		}
		b.Run(fmt.Sprint(tokens, "-tokens"), func(b *testing.B) {
			times := map[string][]time.Duration{}
			for b.Loop() {
				// A few runs in a row, so that each has its weights in the cache.
				turn := func(name string, run func() time.Duration) {
					for range 5 {
						times[name] = append(times[name], run())
					}
				}
				turn("onnx-float32", func() time.Duration { return python.Time(reference.Float32, text) })
				turn("onnx-int8", func() time.Duration { return python.Time(reference.Int8, text) })
				for _, m.kernels = range sets[:max(len(sets)-1, 1)] {
					turn(m.kernels.Name, func() time.Duration {
						start := time.Now()
						m.Encode(ids, func() {})
						return time.Since(start)
					})
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, runs := range times {
				slices.Sort(runs)
				b.ReportMetric(runs[len(runs)/2].Seconds()*1000, name+"-ms")
			}
		})
	}
}
