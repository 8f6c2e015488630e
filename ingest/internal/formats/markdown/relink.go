package markdown

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// reference is a name in front matter or in a path rule.
type reference struct {
	Name  string `json:"name"`
	Loose bool   `json:"loose,omitempty"` // it counts only if something has that name
	URN   string `json:"urn,omitempty"`   // what it last meant, if it counted
}

// page is all but the text of a file.
type page struct {
	Own      graph.Entity `json:"own"`
	Declared []reference  `json:"declared,omitempty"`
	Ruled    []reference  `json:"ruled,omitempty"`
}

// bind gives references their URNs, and reports whether any has changed.
func (p *page) bind(g *graph.Graph) (changed bool) {
	for _, references := range [][]reference{p.Declared, p.Ruled} {
		for i, r := range references {
			urn, known := naming.Resolve(g, r.Name)
			if r.Loose && !known {
				urn = ""
			}
			references[i].URN, changed = urn, changed || urn != r.URN
		}
	}
	return changed
}

func urnsOf(references []reference) (urns []string) {
	for _, r := range references {
		if r.URN != "" {
			urns = append(urns, r.URN)
		}
	}
	return urns
}

// records attaches a document to all that it is about.
func (p *page) records(g *graph.Graph, doc graph.Document, o outline) (r graph.Records) {
	declared, ruled := urnsOf(p.Declared), urnsOf(p.Ruled)
	for _, urn := range slices.Concat(declared, ruled) {
		doc.Entity = urn
		r.Documents = append(r.Documents, doc)
	}
	if len(declared) > 0 {
		return r
	}
	doc.Entity = p.Own.URN
	r.Documents, r.Entities = append(r.Documents, doc), []graph.Entity{p.Own}
	for _, urn := range ruled {
		r.Edges = append(r.Edges, graph.Edge{Source: doc.Entity, Target: urn, Type: "documents"})
	}
	infer(&r, g, doc, o)
	return r
}

// relink attaches a stored document to what its names and mentions mean now.
func relink(s *reader.Stored) (graph.Batch, bool) { return Relink(s, source) }

// Relink is [reader.Format.Relink] for the documents of a source, which may be another that calls [Attach].
func Relink(s *reader.Stored, source string) (graph.Batch, bool) {
	var was, now graph.Records
	var own []graph.Entity
	for _, facts := range s.Graph.Asserted(s.Origin) {
		own = append(own, facts.Entities...)
		for _, d := range facts.Documents {
			if d.Properties.Get(graph.KeyInferred) == "true" {
				was.Documents = append(was.Documents, d)
			} else {
				now.Documents = append(now.Documents, d)
			}
		}
	}
	if len(now.Documents) == 0 {
		return graph.Batch{}, false
	}
	doc := now.Documents[0]
	if p := new(page); json.Unmarshal([]byte(s.Memo), p) == nil && p.bind(s.Graph) && s.Intact() {
		s.Memo = reader.JSON(p)
		return graph.Batch{Records: p.records(s.Graph, doc, outlineOf(doc.Body))}, true
	}
	if len(own) != 1 || own[0].Source != source {
		return graph.Batch{}, false
	}
	doc.Entity = own[0].URN
	for _, d := range was.Documents {
		was.Edges = append(was.Edges, graph.Edge{Source: doc.Entity, Target: d.Entity, Type: "documents", Properties: inferred})
	}
	declared := len(now.Documents)
	infer(&now, s.Graph, doc, outlineOf(doc.Body))
	now.Documents = now.Documents[declared:]
	b := graph.Batch{Partial: true, Records: without(now, was), Remove: without(was, now)}
	return b, b.Len()+b.Remove.Len() > 0
}

// Awaits is [reader.Format.Awaits] for a file whose documents all have its text.
func Awaits(memo string, documents []graph.Document) (clues []string) {
	var p page
	_ = json.Unmarshal([]byte(memo), &p) // a file that declares nothing has no memo
	for _, r := range slices.Concat(p.Declared, p.Ruled) {
		clues = append(clues, naming.Clues(r.Name)...)
	}
	if len(documents) == 0 {
		return clues
	}
	for w := range wordsOf(documents[0], outlineOf(documents[0].Body)) {
		if !strings.Contains(w.text, "://") {
			clues = append(clues, naming.Clues(w.text)...)
		}
	}
	return clues
}

func without(a, b graph.Records) graph.Records {
	return graph.Records{
		Edges:     slices.DeleteFunc(slices.Clone(a.Edges), func(e graph.Edge) bool { return slices.Contains(b.Edges, e) }),
		Documents: slices.DeleteFunc(slices.Clone(a.Documents), func(d graph.Document) bool { return slices.Contains(b.Documents, d) }),
	}
}
