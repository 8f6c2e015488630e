package hnsw

import "slices"

// maxLinks is the length of the longest list of links, and one more.
const maxLinks = 2*64 + 1

// place returns the slot that holds w.code: the node that has it already, or a
// new one, linked into the graph and waiting for its key.
func (x *Index) place(w *walker, scale float32) uint32 {
	slot := x.nextSlot()
	var chosen [layers][]scored
	if x.entry != none {
		top := min(level(slot), level(x.entry))
		w.aimAt(w.code, scale)
		w.descend(top)
		for layer := top; layer >= 0; layer-- {
			w.walk(layer, goal{ef: x.opts.EfConstruction})
			if nearest := w.found[0].slot; slices.Equal(x.codes.Row(nearest), w.code) {
				return nearest
			}
			chosen[layer] = x.diverse(make([]scored, 0, x.opts.M), slices.Clone(w.found), x.opts.M)
		}
	}

	x.claim(slot)
	copy(x.codes.Row(slot), w.code)
	x.nodes.At(slot).scale = scale
	// A search can arrive as soon as one link points here, and must find the
	// way on at every layer.
	for layer := range level(slot) + 1 {
		x.setNeighbours(slot, layer, chosen[layer])
	}
	for layer, neighbours := range chosen {
		for _, c := range neighbours {
			x.link(c.slot, slot, layer)
		}
	}
	return slot
}

// nextSlot returns the lowest vacant slot.
func (g *graph) nextSlot() uint32 {
	if len(g.free) > 0 {
		return g.free[len(g.free)-1]
	}
	return g.last + 1
}

// claim takes the slot that nextSlot returned.
func (x *Index) claim(slot uint32) {
	if slot <= x.last {
		x.free = x.free[:len(x.free)-1]
		return
	}
	if int(slot) >= x.nodes.Cap() {
		x.mu.Lock()
		x.reach(slot)
		x.mu.Unlock()
	}
	x.last = slot
}

// diverse adds candidates, which come best first, to kept until it has limit.
// It passes over one that is nearer to a kept node than to the node being
// linked, as a walk can get there by way of that. So the links point in
// different directions, and some lead out of a cluster. Any room left goes to
// those that were passed over only narrowly. It overwrites candidates.
func (g *graph) diverse(kept, candidates []scored, limit int) []scored {
	for _, margin := range [...]float32{1, 1.2} {
		passed := candidates[:0]
		for _, c := range candidates {
			if len(kept) >= limit {
				return kept
			}
			if slices.ContainsFunc(kept, func(k scored) bool { return margin*(1-g.between(c.slot, k.slot)) < 1-c.sim }) {
				passed = append(passed, c)
			} else {
				kept = append(kept, c)
			}
		}
		candidates = passed
	}
	return kept
}

// link adds a link. If the list is full, it is chosen anew.
func (g *graph) link(from, to uint32, layer int) {
	row := g.row(from, layer)
	slots := g.neighbours(make([]uint32, 0, maxLinks), from, layer)
	if slices.Contains(slots, to) {
		return
	}
	if n := len(slots); n < len(row) {
		if n+1 < len(row) {
			row[n+1].Store(none)
		}
		row[n].Store(to)
		return
	}
	candidates := g.rank(make([]scored, 0, maxLinks), from, append(slots, to))
	g.setNeighbours(from, layer, g.diverse(make([]scored, 0, maxLinks), candidates, len(row)))
}

// rank returns, in buf, the slots that are not dead, the most similar to from
// first.
func (g *graph) rank(buf []scored, from uint32, slots []uint32) []scored {
	for _, slot := range slots {
		g.prefetch(slot)
	}
	for _, slot := range slots {
		if !g.isDead(slot) {
			buf = append(buf, scored{g.between(from, slot), slot})
		}
	}
	slices.SortFunc(buf, bestFirst)
	return buf
}
