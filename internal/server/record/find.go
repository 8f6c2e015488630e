package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/text/md"
)

// AssertedElsewhere is the code of a refusal to delete what only other origins assert.
const AssertedElsewhere = "asserted_elsewhere"

func refusal(code, format string, args ...any) error {
	return &query.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Ref names one record by its identifying fields. Just one of its own is set.
type Ref struct {
	Entity   *graph.Entity   `json:"entity,omitempty"`
	Edge     *graph.Edge     `json:"edge,omitempty"`
	Document *graph.Document `json:"document,omitempty"`
}

// Found is a record as the merged graph has it.
type Found struct {
	Ref
	// Placeholder is set for an entity that is only named, by edges or documents.
	Placeholder bool          `json:"placeholder,omitempty"`
	AssertedBy  []graph.Stamp `json:"asserted_by"`

	facts []graph.Facts // each origin's copies, under its own names
}

// Get finds a record. Entities are named by URN or alias, never by a guess.
func Get(g *graph.Graph, r Ref) (f Found, err error) {
	switch {
	case r.Entity != nil:
		f, err = getEntity(g, r.Entity.URN)
	case r.Edge != nil:
		f, err = getEdge(g, *r.Edge)
	default:
		f, err = getDocument(g, *r.Document)
	}
	f.AssertedBy = stamps(f.facts)
	return f, err
}

func getEntity(g *graph.Graph, urn string) (Found, error) {
	id, err := find(g, urn)
	if err != nil {
		return Found{}, err
	}
	f := Found{Ref: Ref{Entity: g.Entity(id)}, Placeholder: g.Placeholder(id)}
	for _, a := range g.Assertions(id) {
		f.facts = append(f.facts, graph.Facts{Stamp: *a.Stamp, Records: graph.Records{Entities: []graph.Entity{*a.Entity}}})
	}
	return f, nil
}

func getEdge(g *graph.Graph, e graph.Edge) (f Found, err error) {
	source, target, err := ends(g, e)
	if err != nil {
		return f, err
	}
	links := g.Between(source, target)
	i := slices.IndexFunc(links, func(l graph.Link) bool { return l.Outgoing && l.Type == e.Type })
	if i < 0 {
		return f, refusal(query.NotFound, "no edge of type %q leads from %q to %q; /v1/edges lists those that do", e.Type, e.Source, e.Target)
	}
	f.Edge = new(g.Edge(source, links[i]))
	for _, facts := range g.About(slices.MinFunc([]graph.ID{source, target}, func(a, b graph.ID) int { return g.Degree(a) - g.Degree(b) })) {
		copies := slices.DeleteFunc(facts.Edges, func(c graph.Edge) bool {
			return c.Type != e.Type || g.Lookup(c.Source) != source || g.Lookup(c.Target) != target
		})
		f.facts = append(f.facts, graph.Facts{Stamp: facts.Stamp, Records: graph.Records{Edges: copies}})
	}
	return f, nil
}

// getDocument goes by the source_id or else the title, and by the source if that is given.
func getDocument(g *graph.Graph, d graph.Document) (f Found, err error) {
	if d.Title == "" && d.SourceID == "" {
		return f, refusal(query.InvalidArgument, "a document is named by its title or its source_id; give one")
	}
	id, err := find(g, d.Entity)
	if err != nil {
		return f, err
	}
	var names []string
	for _, a := range g.Documents(id) {
		if (d.Source == "" || a.Source == d.Source) && (d.SourceID == "" && a.Title == d.Title || d.SourceID != "" && a.SourceID == d.SourceID) {
			// One that has just the fields that were given is the one meant, since no more could be said of it.
			if f.Document == nil || same(*a.Document, d) && !same(*f.Document, d) {
				f.Document = new(*a.Document)
			}
			names = append(names, fmt.Sprintf("source %q with source_id %q", a.Source, a.SourceID))
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 0 {
		return f, refusal(query.NotFound, "%q has no document %q; /v1/documents/all?entity_urn= lists those that it has", d.Entity, cmp.Or(d.SourceID, d.Title))
	} else if len(names) > 1 && !same(*f.Document, d) {
		return Found{}, refusal(query.Ambiguous, "%d documents fit; ask again with one of: %s", len(names), md.List(names, 10))
	}
	f.Document.Entity, f.facts = g.Entity(id).URN, copiesOf(g, id, *f.Document)
	return f, nil
}

func copiesOf(g *graph.Graph, id graph.ID, d graph.Document) (copies []graph.Facts) {
	for _, facts := range g.About(id) {
		documents := slices.DeleteFunc(facts.Documents, func(c graph.Document) bool { return !same(c, d) })
		copies = append(copies, graph.Facts{Stamp: facts.Stamp, Records: graph.Records{Documents: documents}})
	}
	return copies
}

// same reports whether writing one of an entity's documents would replace the other.
func same(a, b graph.Document) bool {
	return a.Source == b.Source && a.SourceID == b.SourceID && (a.SourceID != "" || a.Title == b.Title)
}

// find returns the entity with a URN or alias, and None for no name at all.
func find(g *graph.Graph, name string) (graph.ID, error) {
	if id := g.Lookup(name); name == "" || id != graph.None {
		return id, nil
	}
	var urns []string
	for _, id := range g.Claimants(name) {
		urns = append(urns, g.Entity(id).URN)
	}
	if len(urns) > 1 {
		return graph.None, refusal(query.Ambiguous, "%q could be any of %s; give one of those", name, md.List(urns, 10))
	}
	return graph.None, refusal(query.NotFound, "no entity has the URN or alias %q; /v1/search finds one by name", md.Clip(name, 300))
}

func ends(g *graph.Graph, e graph.Edge) (source, target graph.ID, err error) {
	if source, err = find(g, e.Source); err == nil {
		target, err = find(g, e.Target)
	}
	return source, target, err
}

// stamps gives the latest stamp of each origin that has any of the facts, by name.
func stamps(facts []graph.Facts) []graph.Stamp {
	all := []graph.Stamp{}
	for _, f := range facts {
		if f.Len() > 0 {
			all = append(all, f.Stamp)
		}
	}
	slices.SortFunc(all, func(a, b graph.Stamp) int {
		return cmp.Or(strings.Compare(a.Origin, b.Origin), cmp.Compare(b.Revision, a.Revision))
	})
	return slices.CompactFunc(all, func(a, b graph.Stamp) bool { return a.Origin == b.Origin })
}
