package hnsw

import (
	"math"
	"slices"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
)

// descentWidth is the number of candidates kept on the way down the layers.
// With only one, a walk often lands in the wrong cluster.
const descentWidth = 8

// walker is the working memory of one search or write.
type walker struct {
	*graph
	query []int16 // what the walk is looking for
	scale float32 // makes query unit length
	code  []int8  // the vector being put

	found    heap // the best so far; sorted best first between walks
	frontier heap // nodes whose links are still to follow, with sim negated
	seen     []uint64
	next     []uint32
}

func newWalker(g *graph, dim int) *walker {
	return &walker{graph: g, query: make([]int16, quant.Width(dim)), code: make([]int8, quant.Width(dim))}
}

// aimAt makes a code the query.
func (w *walker) aimAt(code []int8, scale float32) {
	for i, c := range code {
		w.query[i] = int16(c)
	}
	w.scale = scale
}

func (w *walker) score(slot uint32) scored {
	return scored{float32(quant.DotQuery(w.query, w.codes.Row(slot))) * (w.scale * w.nodes.At(slot).scale), slot}
}

func (g *graph) prefetch(slot uint32) { quant.Prefetch(g.codes.Row(slot), &g.nodes.At(slot).scale) }

// descend goes from the entry down to a layer, and leaves in w.found the nodes
// to start from there.
func (w *walker) descend(to int) {
	w.found = append(w.found[:0], w.score(w.entry))
	for layer := level(w.entry); layer > to; layer-- {
		w.walk(layer, descentWidth, nil, math.MaxInt)
	}
}

// walk searches a layer, best first, from the nodes in w.found. It leaves there
// the ef most similar live nodes that have a key which keep accepts. It gives
// up, reporting false, once it has scored more than budget nodes.
func (w *walker) walk(layer, ef int, keep func(uint64) bool, budget int) bool {
	words := w.nodes.Cap() / 64
	w.seen = slices.Grow(w.seen[:0], words)[:words]
	clear(w.seen)
	w.frontier = w.frontier[:0]
	starts := w.found
	w.found = w.found[:0] // grows no faster than starts is read
	for _, c := range starts {
		if w.visit(c.slot) {
			w.offer(c, ef, keep)
		}
	}

	for len(w.frontier) > 0 {
		c := w.frontier.pop()
		if len(w.found) == ef && -c.sim < w.found[0].sim {
			break
		}
		// Waiting for memory is most of the cost, so ask for all of a node's
		// neighbours before scoring the first.
		w.next = w.neighbours(w.next[:0], c.slot, layer)
		fresh := w.next[:0]
		for _, slot := range w.next {
			if w.visit(slot) {
				w.prefetch(slot)
				fresh = append(fresh, slot)
			}
		}
		if budget -= len(fresh); budget < 0 {
			return false
		}
		for _, slot := range fresh {
			if c := w.score(slot); len(w.found) < ef || c.sim > w.found[0].sim {
				w.offer(c, ef, keep)
			}
		}
	}
	slices.SortFunc(w.found, bestFirst)
	return true
}

// visit marks a slot as seen, and reports whether it was new.
func (w *walker) visit(slot uint32) bool {
	word, bit := &w.seen[slot/64], uint64(1)<<(slot%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

func (w *walker) offer(c scored, ef int, keep func(uint64) bool) {
	w.frontier.push(scored{-c.sim, c.slot})
	if w.accepts(c.slot, keep) {
		if w.found.push(c); len(w.found) > ef {
			w.found.pop()
		}
	}
}

// accepts reports whether a node is live and has a key that keep accepts.
func (g *graph) accepts(slot uint32, keep func(uint64) bool) bool {
	n := g.nodes.At(slot)
	return n.state == live && (keep == nil || keep(n.key) || n.shared && slices.ContainsFunc(g.sharers[slot][1:], keep))
}
