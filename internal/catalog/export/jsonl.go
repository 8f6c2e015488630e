// Package export writes the merged graph as JSON Lines, which ingest reads
// back, or as N-Quads. Both are sorted, so one graph always gives the same
// bytes, and both stream: they hold little but the order of the entities.
package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"iter"
	"slices"

	"github.com/sextant/sextant/graph"
)

// entityLine and edgeLine spell out the fields that a record omits when they
// are empty, so that other programs find each of them on every line.
type entityLine struct {
	Kind        string           `json:"kind"`
	URN         string           `json:"urn"`
	Type        string           `json:"type"`
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Source      string           `json:"source"`
	Aliases     []string         `json:"aliases"`
	Properties  graph.Properties `json:"properties"`
}

type edgeLine struct {
	Kind       string           `json:"kind"`
	Source     string           `json:"source_urn"`
	Target     string           `json:"target_urn"`
	Type       string           `json:"type"`
	Properties graph.Properties `json:"properties"`
}

type documentLine struct {
	Kind       string           `json:"kind"`
	Entity     string           `json:"entity_urn"`
	Title      string           `json:"title"`
	Body       string           `json:"body"`
	Source     string           `json:"source"`
	SourceID   string           `json:"source_id"`
	Properties graph.Properties `json:"properties,omitempty"`
}

// JSONLines writes the entities by URN, then the edges by source, target and
// type, then the documents by entity and title, all under their final URNs.
// A placeholder gets no line: the edges and documents that name it bring it back.
func JSONLines(w io.Writer, g *graph.Graph) error {
	buffered := bufio.NewWriter(w)
	enc := json.NewEncoder(buffered)
	enc.SetEscapeHTML(false)
	ids := slices.SortedFunc(g.All(), g.Compare)
	for _, lines := range []func(*graph.Graph, graph.ID) iter.Seq[any]{entityLines, edgeLines, documentLines} {
		for _, id := range ids {
			for line := range lines(g, id) {
				if err := enc.Encode(line); err != nil {
					return err
				}
			}
		}
	}
	return buffered.Flush()
}

func entityLines(g *graph.Graph, id graph.ID) iter.Seq[any] {
	return func(yield func(any) bool) {
		if e := g.Entity(id); !g.Placeholder(id) {
			yield(entityLine{"entity", e.URN, e.Type, e.Name, e.Description, e.Source, append([]string{}, e.Aliases...), e.Properties})
		}
	}
}

func edgeLines(g *graph.Graph, id graph.ID) iter.Seq[any] {
	return func(yield func(any) bool) {
		links := slices.DeleteFunc(g.Links(id), func(l graph.Link) bool { return !l.Outgoing })
		slices.SortFunc(links, func(a, b graph.Link) int { return cmp.Or(g.Compare(a.Other, b.Other), cmp.Compare(a.Type, b.Type)) })
		for _, l := range links {
			if e := g.Edge(id, l); !yield(edgeLine{"edge", e.Source, e.Target, e.Type, e.Properties}) {
				return
			}
		}
	}
}

func documentLines(g *graph.Graph, id graph.ID) iter.Seq[any] {
	return func(yield func(any) bool) {
		for _, d := range g.Documents(id) {
			if !yield(documentLine{"document", g.Entity(id).URN, d.Title, d.Body, d.Source, d.SourceID, d.Properties}) {
				return
			}
		}
	}
}
