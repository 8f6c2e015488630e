package reader

import (
	"encoding/json"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Stored is an origin that was read earlier, in a graph that has since changed.
type Stored struct {
	Origin string
	// Graph is the graph now, and Before the one that the origin was right for.
	Graph, Before *graph.Graph
	// Moved are the entities, of either graph, that have come, gone, been renamed
	// or are now defined elsewhere.
	Moved []graph.ID
	// Memo is what was given to [Input.Keep]. If it is changed, the new one is kept.
	Memo string
	// Intact reports whether the origin's facts are still those that go with the
	// memo. They are not once it has been removed or reverted.
	Intact func() bool
}

// JSON writes a memo. The value must hold only what JSON can.
func JSON(v any) string {
	var text strings.Builder
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false) // which would respell the records' properties
	_ = e.Encode(v)
	return strings.TrimSuffix(text.String(), "\n")
}
