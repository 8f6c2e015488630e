package embed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search/embed"
	"github.com/sextant/sextant/search/embed/internal/reference"
)

func TestBuiltinFindsMeaning(t *testing.T) { checkMeaning(t, builtin(t)) }

func TestVectorDependsOnlyOnItsText(t *testing.T) {
	e, texts := builtin(t), reference.Texts
	var bulk [][]float32
	var work sync.WaitGroup
	work.Go(func() {
		var err error
		if bulk, err = e.Documents(t.Context(), texts); err != nil {
			t.Error(err)
		}
	})
	alone := make([][]float32, len(texts))
	for i, text := range slices.Backward(texts) {
		var err error
		if alone[i], err = e.Query(t.Context(), text); err != nil {
			t.Error(err)
		}
	}
	work.Wait()
	for i := range bulk {
		if len(bulk[i]) != 384 || !slices.Equal(bulk[i], alone[i]) {
			t.Errorf("%.40q has one vector alone and another in a batch", texts[i])
		}
	}
}

func TestFirstRunDownloadsWhileQueriesFailFast(t *testing.T) {
	model, asked, release := testkit.Model(t), make(chan bool, 2), make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- true
		<-release
		http.ServeFile(w, r, filepath.Join(model, path.Base(r.URL.Path)))
	}))
	defer server.Close()
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "1")
	o := embed.Options{CacheDir: t.TempDir()}
	e := open(t, o)
	if err := e.Prepare(t.Context()); err == nil {
		t.Fatal("prepared with no model")
	}
	if _, err := e.Query(t.Context(), "orders"); !strings.Contains(fmt.Sprint(err), "model_dir") {
		t.Errorf("got %v, want the way to supply the model", err)
	}

	t.Setenv("HF_HUB_OFFLINE", "")
	done := make(chan error)
	go func() { done <- e.Prepare(t.Context()) }()
	<-asked
	if _, err := e.Query(t.Context(), "orders"); err == nil || e.Ready() {
		t.Error("ready before the download")
	}
	close(release)
	if err := <-done; err != nil || !e.Ready() {
		t.Fatalf("not ready after the download: %v", err)
	}

	t.Setenv("HF_HUB_OFFLINE", "1")
	checkMeaning(t, prepared(t, o))
}

func TestUnusableCacheOnlyCostsTime(t *testing.T) {
	model := testkit.Model(t)
	checkMeaning(t, prepared(t, embed.Options{ModelDir: model, CacheDir: filepath.Join(model, "vocab.txt")}))
}

func TestCloseStopsBulkWork(t *testing.T) {
	e := builtin(t)
	defer time.AfterFunc(20*time.Millisecond, func() { e.Close() }).Stop()
	if _, err := e.Documents(t.Context(), sentences(100_000)); err == nil {
		t.Error("finished the backlog")
	}
	if _, err := e.Query(t.Context(), "orders"); err == nil || e.Ready() {
		t.Error("still open")
	}
}

// sentences returns different texts of about 40 tokens.
func sentences(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf("table orders %d: one row for each order placed in the shop, with its customer, status, payment method "+
			"and total amount, loaded every night from the billing service for the finance team", i)
	}
	return texts
}

func BenchmarkRestart(b *testing.B) {
	builtin(b)
	var before, after runtime.MemStats
	b.ReportAllocs()
	for b.Loop() {
		if _, err := builtin(b).Query(b.Context(), "orders"); err != nil {
			b.Fatal(err)
		}
	}
	runtime.GC()
	runtime.ReadMemStats(&before)
	e := builtin(b)
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(e)
	b.ReportMetric(float64(after.HeapAlloc-before.HeapAlloc)/1e6, "held-MB")
}

func BenchmarkDocuments(b *testing.B) {
	e, texts := builtin(b), sentences(256)
	for b.Loop() {
		if _, err := e.Documents(b.Context(), texts); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "texts/s")
}

// BenchmarkQuery times an HTTP request that embeds a new query, so it includes
// the wait for Go's scheduler to notice the request.
func BenchmarkQuery(b *testing.B) {
	for name, backlog := range map[string]int{"idle": 0, "backlog": 100_000} {
		b.Run(name, func(b *testing.B) {
			e := builtin(b)
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if _, err := e.Query(r.Context(), "which tables feed the revenue dashboard "+r.URL.Path); err != nil {
					b.Error(err)
				}
			}))
			defer server.Close()
			go func(texts []string) { _, _ = e.Documents(b.Context(), texts) }(sentences(backlog)) // until the benchmark ends
			var times []time.Duration
			for b.Loop() {
				time.Sleep(50 * time.Millisecond)
				start := time.Now()
				response, err := http.Get(fmt.Sprint(server.URL, "/", len(times)))
				if err != nil {
					b.Fatal(err)
				}
				response.Body.Close()
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
