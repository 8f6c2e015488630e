package graph

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"
)

// QuadStore returns a read-only view of g for cayley's path queries and quad
// formats. It copies nothing, and is safe for concurrent use.
//
// An entity is the node [EntityIRI], found by any name that [Graph.Lookup]
// knows, and its [refs.Ref] is its [ID]. An edge is a quad from source to target
// with the predicate [EdgeIRI]. Under [FieldIRI] and [PropertyIRI] the objects
// are [quad.String] values, one for each item of a list. A placeholder has the
// type and name that its URN suggests. Documents and the properties of edges
// are not in the view, and no quad has a label.
//
// Every string and predicate is a node, whether or not a quad uses it. Check
// names before building a path: cayley panics on excepting an unknown node.
func (g *Graph) QuadStore() cayley.QuadStore { return &quadStore{g: g} }

// Key makes an ID a cayley [refs.Ref].
func (id ID) Key() any { return id }

type quadStore struct {
	g *Graph

	scans     atomic.Int32 // passes made over the graph in search of a literal
	indexOnce sync.Once
	holders   map[uint64][]ID // by the hash of a literal
}

// The other references are values, and so need no table of their own.
type (
	literal   string
	predicate struct{ prefix, name string }
	triple    struct {
		subject   ID
		predicate predicate
		target    ID      // the object of an edge
		value     literal // the object of anything else
	}
)

func (l literal) Key() any   { return l }
func (p predicate) Key() any { return p }
func (t triple) Key() any    { return t }

func (t triple) get(d quad.Direction) refs.Ref {
	switch {
	case d == quad.Subject:
		return t.subject
	case d == quad.Predicate:
		return t.predicate
	case d != quad.Object:
		return nil
	case t.target != None:
		return t.target
	default:
		return t.value
	}
}

func (qs *quadStore) ValueOf(v quad.Value) (refs.Ref, error) { return qs.ref(v), nil }

func (qs *quadStore) ref(v quad.Value) refs.Ref {
	switch v := v.(type) {
	case quad.String:
		return literal(v)
	case quad.IRI:
		prefix, name, ok := parseIRI(v)
		if ok && prefix != entityPrefix {
			return predicate{prefix, name}
		}
		if id := qs.g.Lookup(name); ok && id != None {
			return id
		}
	}
	return nil
}

func (qs *quadStore) NameOf(r refs.Ref) (quad.Value, error) { return qs.value(r), nil }

func (qs *quadStore) value(r refs.Ref) quad.Value {
	switch r := r.(type) {
	case ID:
		if e := qs.g.Entity(r); e != nil {
			return EntityIRI(e.URN)
		}
	case literal:
		return quad.String(r)
	case predicate:
		return r.iri()
	case refs.PreFetchedValue: // such as the result of a count
		return r.NameOf()
	}
	return nil
}

func asTriple(r refs.Ref) (triple, error) {
	t, ok := r.(triple)
	if !ok {
		return t, fmt.Errorf("got a reference of type %T, want a quad from this store's iterators", r)
	}
	return t, nil
}

func (qs *quadStore) Quad(r refs.Ref) (quad.Quad, error) {
	t, err := asTriple(r)
	if err != nil {
		return quad.Quad{}, err
	}
	return quad.Quad{Subject: qs.value(t.subject), Predicate: t.predicate.iri(), Object: qs.value(t.get(quad.Object))}, nil
}

func (qs *quadStore) QuadDirection(r refs.Ref, d quad.Direction) (refs.Ref, error) {
	t, err := asTriple(r)
	if err != nil {
		return nil, err
	}
	return t.get(d), nil
}

func (qs *quadStore) QuadIteratorSize(ctx context.Context, d quad.Direction, r refs.Ref) (refs.Size, error) {
	costs, err := qs.QuadIterator(d, r).Stats(ctx)
	return costs.Size, err
}

func (qs *quadStore) Stats(ctx context.Context, exact bool) (stats cayley.Stats, err error) {
	if stats.Nodes, err = qs.allNodes().size(ctx, exact); err == nil {
		stats.Quads, err = qs.allQuads().size(ctx, exact)
	}
	return stats, err
}

var errReadOnly = errors.New("this quad store is a read-only view of the graph: write a batch of records instead")

func (*quadStore) ApplyDeltas([]cayley.Delta, cayley.IgnoreOpts) error { return errReadOnly }
func (*quadStore) NewQuadWriter() (quad.WriteCloser, error)            { return nil, errReadOnly }
func (*quadStore) Close() error                                        { return nil }
