// Package record lists, finds, replaces and deletes single entities, edges and
// documents. What is read is the merged graph; what is written is one origin's
// say in it, so a write reports who else has one.
package record

import (
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
)

// Order keeps the entities of one graph's versions sorted by URN. It sorts them
// once, and afterwards only those that a write touched. The zero value is ready
// to use, and it is safe for concurrent use.
type Order struct {
	mu  sync.Mutex
	g   *graph.Graph
	ids []graph.ID // never changed in place
}

// from returns g's entities in order, starting at the first whose URN is not before urn.
func (o *Order) from(g *graph.Graph, urn string) []graph.ID {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.g == nil {
		o.ids = slices.SortedFunc(g.All(), g.Compare)
	} else if o.g != g {
		o.ids = o.mended(g)
	}
	o.g = g
	return o.ids[position(g, o.ids, urn):]
}

func (o *Order) mended(g *graph.Graph) []graph.ID {
	var arrived []graph.ID
	var left []int
	for id := range g.Changed(o.g) {
		was, is := o.g.Entity(id), g.Entity(id)
		if was != nil && is != nil && was.URN == is.URN {
			continue
		}
		if was != nil {
			left = append(left, position(o.g, o.ids, was.URN))
		}
		if is != nil {
			arrived = append(arrived, id)
		}
	}
	if len(arrived)+len(left) == 0 {
		return o.ids
	}
	stayed := slices.Clone(o.ids)
	for _, i := range left {
		stayed[i] = graph.None
	}
	stayed = slices.DeleteFunc(stayed, func(id graph.ID) bool { return id == graph.None })
	slices.SortFunc(arrived, g.Compare)
	ids := make([]graph.ID, 0, len(stayed)+len(arrived))
	for _, id := range arrived {
		i := position(g, stayed, g.Entity(id).URN)
		ids, stayed = append(append(ids, stayed[:i]...), id), stayed[i:]
	}
	return append(ids, stayed...)
}

func position(g *graph.Graph, ids []graph.ID, urn string) int {
	i, _ := slices.BinarySearchFunc(ids, urn, func(id graph.ID, urn string) int { return strings.Compare(g.Entity(id).URN, urn) })
	return i
}
