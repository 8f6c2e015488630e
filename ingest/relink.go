package ingest

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/markdown"
)

// Relink returns the writes that attach stored Markdown to the entities that
// it mentions now, so that it does not matter which was imported first. It reads no file.
func Relink(g *graph.Graph) []Import {
	var imports []Import
	for _, batch := range markdown.Relink(g) {
		imports = append(imports, Import{Batch: batch, Format: markdown.Format.Name, Path: batch.Origin})
	}
	return imports
}
