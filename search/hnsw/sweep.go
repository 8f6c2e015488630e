package hnsw

import "slices"

// sweepStride is the number of slots swept for each node that dies. A node
// waits for at most two sweeps, so at most 2/sweepStride of the slots are dead.
const sweepStride = 32

// garbage tracks slots on their way to being reused. Links run one way, so
// those that point at a dead node can be found only by looking at every node.
// A sweep does that, a little at a time, and then frees the nodes that were
// dead when it began.
type garbage struct {
	dead   []uint32
	doomed []uint32
	free   []uint32 // descending
	swept  uint32   // the current sweep has passed the slots up to this one
}

// sweep does one death's share of the work.
func (x *Index) sweep(w *walker) {
	for range sweepStride {
		if len(x.doomed) == 0 || x.swept == x.last {
			x.turnOver()
			return
		}
		x.swept++
		if x.nodes.At(x.swept).state == vacant {
			continue
		}
		for layer := range level(x.swept) + 1 {
			x.repair(w, x.swept, layer)
		}
	}
}

// turnOver ends a sweep and begins the next. Taking the lock also waits out
// every search that might still be standing on a doomed node.
func (x *Index) turnOver() {
	x.mu.Lock()
	for _, slot := range x.doomed {
		x.nodes.At(slot).state = vacant
	}
	for _, slot := range x.dead {
		x.nodes.At(slot).state = doomed
	}
	x.mu.Unlock()
	x.free = append(x.free, x.doomed...)
	slices.Sort(x.free)
	slices.Reverse(x.free)
	x.doomed, x.dead, x.swept = x.dead, x.doomed[:0], 0
}

// repair replaces a node's links to dead nodes with links to what lay beyond
// them.
func (x *Index) repair(w *walker, slot uint32, layer int) {
	links := x.neighbours(make([]uint32, 0, maxLinks), slot, layer)
	if !slices.ContainsFunc(links, x.isDead) {
		return
	}
	kept := x.rank(make([]scored, 0, maxLinks), slot, links)
	survivors := len(kept)

	switch {
	case layer > level(x.entry): // no live node is this high
		w.found = w.found[:0]
	case 2*survivors > len(links):
		beyond := w.next[:0]
		for _, to := range links {
			if x.isDead(to) {
				beyond = x.neighbours(beyond, to, layer)
			}
		}
		slices.Sort(beyond)
		w.next = slices.Compact(beyond)
		w.found = x.rank(w.found[:0], slot, w.next)
	default: // the whole neighbourhood may be gone, so look for a new one
		w.aimAt(x.codes.Row(slot), x.nodes.At(slot).scale)
		w.descend(layer)
		w.found = append(w.found, kept...)
		w.walk(layer, goal{ef: x.opts.EfConstruction / 2})
	}
	candidates := slices.DeleteFunc(w.found, func(c scored) bool { return c.slot == slot || slices.Contains(links, c.slot) })

	kept = x.diverse(kept, candidates, len(links))
	x.setNeighbours(slot, layer, kept)
	if !x.isDead(slot) {
		for _, c := range kept[survivors:] {
			x.link(c.slot, slot, layer)
		}
	}
}
