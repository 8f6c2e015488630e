package hnsw

import (
	"math"
	"slices"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
)

// descentWidth is the number of candidates kept on the way down the layers.
// With only one, a walk often lands in the wrong cluster.
const descentWidth = 16

// goal says what a walk collects, and how hard it tries.
type goal struct {
	ef   int               // how many live nodes to collect
	keep func(uint64) bool // if set, a node needs a key that this accepts

	// A question worded unlike any stored text is about equally far from many
	// of them, and the way to the nearest leads through some that are a little
	// farther. So, until it has scored patience nodes, a walk also follows
	// those up to slack farther away than the last that it has collected. That
	// costs little when the query has close neighbours.
	patience int

	budget int // if set, the walk gives up once it has scored this many nodes
}

const slack = 0.05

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
		w.walk(layer, goal{ef: descentWidth})
	}
}

// walk searches a layer, best first, from the nodes in w.found, and leaves
// there what it has collected. It reports false if it gave up.
func (w *walker) walk(layer int, g goal) bool {
	words := w.nodes.Cap() / 64
	w.seen = slices.Grow(w.seen[:0], words)[:words]
	clear(w.seen)
	w.frontier = w.frontier[:0]
	starts := w.found
	w.found = w.found[:0] // grows no faster than starts is read
	for _, c := range starts {
		if w.visit(c.slot) {
			w.offer(c, &g)
		}
	}

	for spent := 0; len(w.frontier) > 0; {
		c, bar := w.frontier.pop(), w.bar(g.ef, spent < g.patience)
		if -c.sim < bar {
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
		if spent += len(fresh); g.budget > 0 && spent > g.budget {
			return false
		}
		for _, slot := range fresh {
			if c := w.score(slot); c.sim > bar {
				w.offer(c, &g)
			}
		}
	}
	slices.SortFunc(w.found, bestFirst)
	return true
}

// bar returns the similarity below which a node is not worth following.
func (w *walker) bar(ef int, patient bool) float32 {
	if len(w.found) < ef {
		return -math.MaxFloat32
	}
	last := w.found[0].sim
	if patient {
		return last - slack*max(1-last, 0)
	}
	return last
}

// visit marks a slot as seen, and reports whether it was new.
func (w *walker) visit(slot uint32) bool {
	word, bit := &w.seen[slot/64], uint64(1)<<(slot%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

func (w *walker) offer(c scored, g *goal) {
	w.frontier.push(scored{-c.sim, c.slot})
	if (len(w.found) < g.ef || c.sim > w.found[0].sim) && w.accepts(c.slot, g.keep) {
		if w.found.push(c); len(w.found) > g.ef {
			w.found.pop()
		}
	}
}

// accepts reports whether a node is live and has a key that keep accepts.
func (g *graph) accepts(slot uint32, keep func(uint64) bool) bool {
	n := g.nodes.At(slot)
	return n.state == live && (keep == nil || keep(n.key) || n.shared && slices.ContainsFunc(g.sharers[slot][1:], keep))
}
