package ingest

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

func TestALateFormatSeesTheOtherImportsAndTheStoredGraph(t *testing.T) {
	defer func(registered []*reader.Format) { formats = registered }(formats)
	formats = append(slices.Clip(formats), &reader.Format{
		Name: "mentions", Late: true,
		Recognize: func(name string, _ []byte) bool { return strings.HasSuffix(name, ".mentions") },
		Read: func(in *reader.Input) (b graph.Batch, err error) {
			text, err := io.ReadAll(in)
			for word := range strings.FieldsSeq(string(text)) {
				if in.Known().Lookup(word) != graph.None {
					b.Documents = append(b.Documents, graph.Document{Entity: word, Title: in.Name})
				}
			}
			return b, err
		},
	})
	stored := graph.New(graph.Rules{}).With(time.Time{}, graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: "job:stored"}}}})
	result, err := FS(t.Context(), fstest.MapFS{
		"a.mentions": {Data: []byte("job:stored job:new job:unknown")},
		"z.jsonl":    {Data: []byte(`{"kind":"entity","urn":"job:new"}`)},
	}, "repo", Options{Graph: stored})
	if err != nil {
		t.Fatal(err)
	}
	want := []graph.Document{{Entity: "job:stored", Title: "a.mentions"}, {Entity: "job:new", Title: "a.mentions"}}
	if got := result.Imports[1].Batch; !slices.Equal(got.Documents, want) || got.Origin != "repo/a.mentions" {
		t.Errorf("got %+v", got)
	}
}
