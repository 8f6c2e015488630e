package search

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

func TestVerifyFindsEachKindOfDifference(t *testing.T) {
	firstText := func(x *Index) uint64 { return x.view.row(x.view.graph.Lookup("table:orders")).keys[0] }
	write := func(x *Index, change func(*postings.Batch)) {
		var b postings.Batch
		change(&b)
		must(t, x.store.Write(&b, x.stamp))
	}
	for want, spoil := range map[string]func(*Index){
		"differs from the graph on table:orders": func(x *Index) { write(x, func(b *postings.Batch) { b.Delete("table:orders") }) },
		"table:stray, which the graph lacks":     func(x *Index) { write(x, func(b *postings.Batch) { b.Put("table:stray", nil) }) },
		"lacks a text of table:orders":           func(x *Index) { x.vectors.index.Load().Delete(firstText(x)) },
		"differs from the store on a text of table:orders": func(x *Index) {
			must(t, x.vectors.index.Load().Put(firstText(x), slices.Repeat([]float32{1}, 256)))
		},
	} {
		x := open(t, t.TempDir(), Options{Embedder: &letters{}, Vectors: shelf{}}, shop(), "1")
		must(t, x.Verify(t.Context())) // with every text waiting
		must(t, x.Embed(t.Context(), nil))
		must(t, x.Verify(t.Context()))
		spoil(x)
		if err := x.Verify(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The engine's list of deleted documents has no checksum. One changed bit there
// brings back an old version of one entity and hides another, so the count stays right.
func TestAWrongDeletionIsMended(t *testing.T) {
	before := with(graph.New(graph.Rules{}), numbered("a", 300))
	after := with(before, graph.Batch{Origin: "a", Partial: true, Records: graph.Records{Entities: table("a_orders_7", "reworded")}})
	for _, killed := range []bool{false, true} {
		dir := t.TempDir()
		x := open(t, dir, Options{}, before, "1")
		must(t, x.store.Flush(t.Context()))
		must(t, x.Sync(t.Context(), after, "2", nil))
		want := find(t, x, Query{Text: "purchase", Size: 100})
		must(t, x.Close())

		path := filepath.Join(dir, "keywords", "root.bolt")
		data, err := os.ReadFile(path)
		must(t, err)
		oneNumber := []byte{0x3a, 0x30, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 16, 0, 0, 0} // how such a bitmap starts
		parts := bytes.Split(data, oneNumber)
		if len(parts) == 1 {
			t.Skip("the engine has merged the deletion away")
		}
		for _, rest := range parts[1:] {
			rest[0] ^= 1
		}
		must(t, os.WriteFile(path, data, 0o600))
		if killed {
			must(t, os.Remove(filepath.Join(dir, "keywords", "root.crc")))
		}
		x = open(t, dir, Options{}, after, "2")
		must(t, x.Verify(t.Context()))
		if diff := cmp.Diff(want, find(t, x, Query{Text: "purchase", Size: 100})); diff != "" {
			t.Error(diff)
		}
	}
}
