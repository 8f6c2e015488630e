package hnsw

import "slices"

// scanBatch is the number of nodes that a scan fetches from memory at a time.
const scanBatch = 16

// scan scores every node that keep accepts, and leaves in w.found the k most
// similar and any that tie with the last of them.
func (w *walker) scan(k int, keep func(uint64) bool) {
	w.found = w.found[:0]
	var ties []scored
	for from := uint32(0); int(from) < w.nodes.Cap(); {
		from = w.gather(from, keep)
		for _, slot := range w.next {
			c := w.score(slot)
			if len(w.found) == k && c.sim < w.found[0].sim {
				continue
			}
			if w.found.push(c); len(w.found) > k {
				if out := w.found.pop(); out.sim == w.found[0].sim {
					ties = append(ties, out)
				}
			}
		}
	}
	w.found = append(w.found, ties...)
	slices.SortFunc(w.found, bestFirst)
}

// gather puts in w.next a batch of the nodes that keep accepts, and returns the
// slot to go on from. Under a narrow filter, this loop is most of a search.
func (w *walker) gather(from uint32, keep func(uint64) bool) uint32 {
	w.next = w.next[:0]
	for int(from) < w.nodes.Cap() {
		nodes := w.nodes.From(from)
		for i := range nodes {
			n := &nodes[i]
			if n.state != live || keep != nil && !keep(n.key) && !n.shared {
				continue
			}
			if slot := from + uint32(i); !n.shared || w.accepts(slot, keep) {
				w.prefetch(slot)
				if w.next = append(w.next, slot); len(w.next) == scanBatch {
					return slot + 1
				}
			}
		}
		from += uint32(len(nodes))
	}
	return from
}
