package apiuse

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/apishape"
)

// derive says of each service what its files do: the APIs that it provides, and the topics that it fills and reads.
func derive(c reader.Change) (graph.Batch, bool) {
	kinds := []string{graph.KindService, graph.KindAPI, graph.KindOperation, graph.KindTopic}
	if !slices.ContainsFunc(c.Changed, func(id graph.ID) bool { return slices.Contains(kinds, cmp.Or(c.Graph.Type(id), c.Before.Type(id))) }) {
		return graph.Batch{}, false
	}
	g, b := c.Graph, graph.Batch{Origin: "inferred:services"}
	folders, seen := g.Folders(), map[graph.Edge]bool{}
	add := func(edge string, target graph.ID, sites []graph.Site) {
		for _, site := range sites[:min(1, len(sites))] {
			for _, service := range folders.Services(site.Repository, site.Path) {
				e := graph.Edge{Source: g.LastingName(service), Target: g.LastingName(target), Type: edge}
				if !seen[e] {
					seen[e], b.Edges = true, append(b.Edges, e)
				}
			}
		}
	}
	for id := range g.OfType(graph.KindAPI, graph.KindOperation, graph.KindTopic) {
		if len(folders) == 0 {
			break
		}
		if g.Type(id) == graph.KindAPI && g.Entity(id).Source == apishape.Routes {
			add(graph.EdgeProvides, id, g.Sites(id))
		}
		for _, l := range g.Links(id) {
			switch role := l.Properties.Get(graph.KeyRole); {
			case g.Type(l.Other) != graph.KindFile:
			case role == apishape.Implements:
				add(graph.EdgeProvides, apiOf(g, id), g.Sites(l.Other))
			case role == apishape.Produces && !l.Inferred():
				add(graph.EdgeProduces, id, g.Sites(l.Other))
			case l.Type == graph.EdgeConsumes && !l.Inferred():
				add(graph.EdgeConsumes, id, g.Sites(l.Other))
			}
		}
	}
	return b, b.Len() > 0 || g.Asserts(b.Origin)
}

// apiOf returns the API of an operation, or else the entity itself.
func apiOf(g *graph.Graph, id graph.ID) graph.ID {
	for other, edge := range g.Neighbors(id, graph.Upstream) {
		if edge == graph.EdgeContains && g.Type(other) == graph.KindAPI {
			return other
		}
	}
	return id
}
