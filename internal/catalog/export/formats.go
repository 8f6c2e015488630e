package export

import (
	"io"

	"github.com/sextant/sextant/graph"
)

// Format is a way to write the graph.
type Format struct {
	MediaType string
	Write     func(io.Writer, *graph.Graph) error
}

// Formats are all of them, by name.
var Formats = map[string]Format{"jsonl": {"application/x-ndjson", JSONLines}, "nquads": {"application/n-quads", NQuads}}
