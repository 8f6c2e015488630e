package checkout

import (
	"fmt"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/testkit"
)

// BenchmarkLargeCheckout has 50,000 files, of which a tenth are SQL and a tenth Markdown.
func BenchmarkLargeCheckout(b *testing.B) {
	content := files{}
	for i := range 50_000 {
		name := fmt.Sprintf("part%d/area%d/f%d", i%50, i%1000, i)
		switch i % 10 {
		case 0:
			content[name+".sql"] = fmt.Sprintf("CREATE TABLE t%d (id int, a%[1]d text);", i)
		case 1:
			content[name+".md"] = fmt.Sprintf("# Notes %d\n\nAbout `t%d`.", i, i-1)
		default:
			content[name+".go"] = fmt.Sprintf("package p\n\nfunc f%d() { query(\"a%d\") }\n", i, i/10*10)
		}
	}
	dir, data := repository(b, content), b.TempDir()
	time.Sleep(clockStep) // as files are in a checkout that is not being edited
	start(b, data, Options{}).ingest(dir)
	running := start(b, data, Options{Folders: []string{dir}, Follow: true})
	stored := running.now().Stored()

	b.Run("unchanged", func(b *testing.B) {
		var ours, status time.Duration
		for b.Loop() {
			fresh := must(catalog.Open(b.Context(), catalog.Options{Dir: data}))
			s := must(fresh.Snapshot(b.Context()))
			began := time.Now()
			must(NewWorkplace(in(dir)).Over(b.Context(), fresh, s))
			between := time.Now()
			testkit.Git(b, dir, "status")
			ours, status = ours+between.Sub(began), status+time.Since(between)
			fresh.Close()
		}
		b.ReportMetric(float64(ours.Milliseconds())/float64(b.N), "ms-added")
		b.ReportMetric(float64(ours)/float64(status), "times-git-status")
	})
	b.Run("save", func(b *testing.B) {
		running.now()
		for n := 0; b.Loop(); n++ {
			testkit.WriteFiles(b, dir, files{"part0/area0/f0.sql": fmt.Sprintf("CREATE TABLE t0 (id int, b%d text);", n)})
			process{b, running.Catalog}.wantColumns("t0", fmt.Sprint("id b", n))
		}
		if running.now().Stored() != stored {
			b.Error("the edits were stored")
		}
	})
}
