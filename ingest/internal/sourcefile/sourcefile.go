// Package sourcefile is how application source appears in the graph. A file that
// uses a table, an operation or a topic is an entity, with an edge to what it uses
// and a site for each line. A service is built from the files in its source
// folders, so a change travels from a column to a file, its service and that service's callers.
package sourcefile

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Source is the source of every file's entity.
const Source = "code"

// URN names the file at a path. A format that writes one must be [reader.Format.Local].
func URN(file string) string { return graph.KindFile + ":" + naming.Safe(file) }

// Add makes an entity of a file, and returns its URN. Several formats may add the same file.
func Add(x *reader.Extract, file string) string {
	urn := URN(file)
	if !slices.ContainsFunc(x.Entities, func(e graph.Entity) bool { return e.URN == urn }) {
		x.Entities = append(x.Entities, graph.Entity{URN: urn, Type: graph.KindFile, Name: file, Source: Source})
		x.Sites = append(x.Sites, graph.Located{Subject: urn, Site: graph.Site{Path: file, Line: 1, Repository: x.Repository}})
	}
	return urn
}

// Format reads no file. It joins each file to the services that are built from it.
var Format = reader.Format{Name: "built-from", Version: 1, Derive: derive}

func derive(c reader.Change) (graph.Batch, bool) {
	is := func(id graph.ID, kind string) bool { return c.Before.Type(id) == kind || c.Graph.Type(id) == kind }
	if !slices.ContainsFunc(c.Changed, func(id graph.ID) bool {
		return is(id, graph.KindFile) && c.Renamed(id) || is(id, graph.KindService) && !slices.Equal(c.Before.Assertions(id), c.Graph.Assertions(id))
	}) {
		return graph.Batch{}, false
	}
	g, b := c.Graph, graph.Batch{Origin: "inferred:built-from"}
	if folders := g.Folders(); len(folders) > 0 {
		for _, file := range slices.SortedFunc(g.OfType(graph.KindFile), g.Compare) {
			sites := g.Sites(file)
			for _, site := range sites[:min(1, len(sites))] {
				for _, service := range folders.Services(site.Repository, site.Path) {
					b.Edges = append(b.Edges, graph.Edge{Source: g.LastingName(service), Target: g.LastingName(file), Type: graph.EdgeBuiltFrom})
				}
			}
		}
	}
	return b, b.Len() > 0 || g.Asserts(b.Origin)
}
