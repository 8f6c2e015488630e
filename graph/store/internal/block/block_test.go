package block

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang/snappy"
	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
)

func sample(edges int) graph.Facts {
	f := graph.Facts{Stamp: graph.Stamp{Origin: "o", Revision: 7, Time: time.UnixMilli(1234567).UTC()}}
	f.Entities = []graph.Entity{{URN: "a", Type: "table", Name: "é", Description: "d", Source: "s", Aliases: []string{"x", "y"}, Properties: `{"n":1}`}, {URN: "b"}}
	for i := range edges {
		f.Edges = append(f.Edges, graph.Edge{Source: "a", Target: fmt.Sprint(i), Type: "feeds"})
	}
	f.Documents = []graph.Document{{Entity: "a", Title: "t", Body: "b", Source: "s", SourceID: "i", Properties: `{"k":true}`}}
	return f
}

func TestLargeFactsComeBackWholeFromSeveralBlocks(t *testing.T) {
	want := sample(2*maxRecords + 5)
	want.Documents = append(want.Documents, graph.Document{Entity: "a", Body: strings.Repeat("x", maxText+1)}, graph.Document{Entity: "b"})
	var got graph.Facts
	blocks := slices.Collect(Encode(want))
	for _, data := range blocks {
		f, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		got.Stamp = f.Stamp
		got.Entities, got.Edges, got.Documents = append(got.Entities, f.Entities...), append(got.Edges, f.Edges...), append(got.Documents, f.Documents...)
	}
	if len(blocks) != 4 {
		t.Errorf("got %d blocks, want 4", len(blocks))
	}
	if !slices.Equal(got.Edges, want.Edges) || !slices.Equal(got.Documents, want.Documents) || got.Stamp != want.Stamp || !cmp.Equal(got.Entities, want.Entities) {
		t.Error("the facts differ")
	}
}

func TestEveryCutAndFlipIsNoticed(t *testing.T) {
	data := slices.Collect(Encode(sample(3)))[0]
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i] ^= 0x10
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := Decode(bad); !errors.Is(err, ErrDamaged) {
				t.Fatalf("byte %d: got %v", i, err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	plain, err := snappy.Decode(nil, slices.Collect(Encode(sample(3)))[0][4:])
	if err != nil {
		f.Fatal(err)
	}
	f.Add(plain)
	f.Fuzz(func(t *testing.T, body []byte) {
		if facts, err := (&buffers{bytes: body}).parse(); err == nil && facts.Len() > len(body) {
			t.Errorf("%d bytes gave %d records", len(body), facts.Len())
		}
	})
}
