package record

import (
	"encoding/base64"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/query"
)

// A cursor is refused as the asker's mistake, or gives the rest of the list from some place.
func FuzzCursor(f *testing.F) {
	f.Add(`["table:b","",""]`, true)
	f.Add(`["table:a","table:c","feeds",4]`, true)
	f.Add("%", false)
	g := graph.New(graph.Rules{}).With(time.Time{}, graph.Batch{Origin: "o", Records: graph.Records{Edges: []graph.Edge{
		{Source: "table:a", Target: "table:b", Type: "feeds"}, {Source: "table:a", Target: "table:c", Type: "feeds"}, {Source: "table:b", Target: "table:c", Type: "feeds"},
	}}})
	var order Order
	whole, _, err := order.Edges(g, Page{Limit: 10}, graph.Edge{})
	if err != nil || len(whole) != 3 {
		f.Fatal(whole, err)
	}
	f.Fuzz(func(t *testing.T, cursor string, encoded bool) {
		if encoded {
			cursor = base64.RawURLEncoding.EncodeToString([]byte(cursor))
		}
		got, next, err := order.Edges(g, Page{Limit: 10, Cursor: cursor}, graph.Edge{})
		if e, ok := errors.AsType[*query.Error](err); ok && e.Code == query.InvalidArgument {
			return
		}
		if err != nil || next != "" || !slices.Equal(got, whole[len(whole)-len(got):]) {
			t.Errorf("got %v, %q and %v", got, next, err)
		}
	})
}
