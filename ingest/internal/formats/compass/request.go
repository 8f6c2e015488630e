package compass

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/jsonerror"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/text/scrub"
)

// Request is one call of Compass's that writes.
type Request struct {
	// ID stands for what an upsert wrote, and is the same each time.
	ID string

	write, remove graph.Records
	// replaced is the URN of an entity whose columns are to go and, if deleted holds its names, its edges too.
	replaced string
	deleted  []string
}

// ReadRequest reads the JSON of a method of CompassService, or of "UpsertDocument", which stands for POST /v1/documents.
func ReadRequest(src io.Reader, method string) (r Request, err error) {
	text, err := io.ReadAll(src)
	if err != nil {
		return r, err
	}
	decode := func(into any) error {
		if err := json.Unmarshal(text, into); err != nil {
			return fmt.Errorf("the body is not the JSON of %s: %w", method, jsonerror.Plain(err))
		}
		return nil
	}
	switch method {
	case "UpsertEntity", "DeleteEntity":
		var e Entity
		if err := decode(&e); err != nil || e.check() != nil {
			return r, cmp.Or(err, e.check())
		}
		if r.replaced = redact.Name(names(e.URN)[0]); method == "UpsertEntity" {
			r.write, r.ID = e.records(), id(e.URN)
		} else {
			r.deleted = names(redact.Name(e.URN))
		}
	case "UpsertEdge", "DeleteEdge":
		var e Edge
		if err := decode(&e); err != nil || e.check() != nil {
			return r, cmp.Or(err, e.check())
		}
		if r.remove.Edges = []graph.Edge{e.record()}; method == "UpsertEdge" {
			r.write.Edges, r.ID = []graph.Edge{e.record()}, id(e.Source, e.Type, e.Target)
		}
	default:
		var d graph.Document
		if err := cmp.Or(decode(&d), checkName("entity_urn", d.Entity)); err != nil {
			return r, err
		} else if d.Title == "" || d.Body == "" {
			return r, errors.New("a document needs entity_urn, title and body")
		}
		r.ID, d.Entity = id(d.Entity, d.Source, cmp.Or(d.SourceID, d.Title)), name(d.Entity)
		r.write.Documents = []graph.Document{d}
	}
	scrub.Records(r.remove) // as they were stored
	return r, nil
}

// id returns a UUID, which Compass's clients expect, that follows from some names.
func id(names ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(names, "\n")))
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// Batch returns the write that a request comes to in g. As in Compass, an
// upsert replaces the whole record, and a deleted entity takes its edges along.
func (r Request) Batch(g *graph.Graph) (graph.Batch, error) {
	b := graph.Batch{Origin: Origin, Partial: true, Records: r.write, Remove: r.remove, States: []graph.State{graph.RankCatalog.State()}}
	if r.replaced == "" {
		return b, nil
	}
	b.Remove.Entities = []graph.Entity{{URN: r.replaced}}
	id := g.Lookup(r.replaced)
	for _, column := range g.Columns(id) {
		for _, a := range g.Assertions(column) {
			if a.Stamp.Origin == Origin && strings.HasPrefix(a.URN, r.replaced+"#") {
				b.Remove.Entities = append(b.Remove.Entities, *a.Entity)
				b.Remove.Edges = append(b.Remove.Edges, graph.Edge{Source: r.replaced, Target: a.URN, Type: graph.EdgeContains})
			}
		}
	}
	for _, name := range r.deleted {
		for _, facts := range g.About(g.Lookup(name)) {
			for _, e := range facts.Edges {
				if facts.Origin == Origin && (slices.Contains(r.deleted, e.Source) || slices.Contains(r.deleted, e.Target)) {
					b.Remove.Edges = append(b.Remove.Edges, e)
				}
			}
		}
	}
	return b, nil
}
