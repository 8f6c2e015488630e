package hnsw

import (
	"slices"
	"sync/atomic"

	"github.com/sextant/sextant/search/hnsw/internal/quant"
	"github.com/sextant/sextant/search/hnsw/internal/slab"
)

const (
	// none is slot 0, which holds no node. It ends a list of links.
	none = 0
	// One node in 1<<layerBits is also on the layer above.
	layerBits = 4
	layers    = 7
)

// A slot goes through these states in order, and round again.
type state uint8

const (
	vacant state = iota // free, or being filled
	live                // has keys
	dead                // has no keys; searches pass through it, and no new link is made to it
	doomed              // dead since before the current sweep began
)

// node is what a slot holds besides its code and links.
type node struct {
	key    uint64  // its lowest key
	scale  float32 // makes its code unit length
	state  state
	shared bool // it has several keys, listed in graph.sharers
}

// graph is the stored data. A node is known by its slot, which is its row in
// nodes, codes and links[0].
type graph struct {
	nodes slab.Table[node]
	codes slab.Table[int8]
	links [layers]slab.Table[atomic.Uint32]

	slotOf  map[uint64]uint32
	sharers map[uint32][]uint64 // ascending

	last  uint32 // the highest slot in use
	alive int    // live nodes
	entry uint32 // where walks start: a live node of the highest level
	garbage
}

func newGraph(dim, m int) graph {
	g := graph{
		nodes:   slab.New[node](1),
		codes:   slab.New[int8](quant.Width(dim)),
		slotOf:  map[uint64]uint32{},
		sharers: map[uint32][]uint64{},
	}
	for layer := range g.links {
		g.links[layer] = slab.New[atomic.Uint32](m)
	}
	g.links[0] = slab.New[atomic.Uint32](2 * m)
	return g
}

// level returns the highest layer that a slot is on. Of each run of 16 rows in
// a layer, a hash picks one to be on the next layer too. So the upper layers
// are plain arrays, and keep their size however keys come and go.
func level(slot uint32) int {
	layer := 0
	for ; layer < layers-1; layer++ {
		run := slot >> layerBits
		if slot%(1<<layerBits) != uint32(mix(uint64(run)*layers+uint64(layer))>>(64-layerBits)) {
			break
		}
		slot = run
	}
	return layer
}

// mix scatters consecutive numbers, as SplitMix64 does.
func mix(n uint64) uint64 {
	n = (n + 1) * 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	return (n ^ n>>27) * 0x94d049bb133111eb
}

// reach makes room for a slot in every table.
func (g *graph) reach(slot uint32) {
	g.nodes.Reach(slot)
	g.codes.Reach(slot)
	for layer := range g.links {
		g.links[layer].Reach(slot >> (layer * layerBits))
	}
}

func (g *graph) row(slot uint32, layer int) []atomic.Uint32 {
	return g.links[layer].Row(slot >> (layer * layerBits))
}

// neighbours appends the slots that a node links to. While the links are being
// rewritten, a search gets some of the old and some of the new.
func (g *graph) neighbours(dst []uint32, slot uint32, layer int) []uint32 {
	row := g.row(slot, layer)
	for i := range row {
		to := row[i].Load()
		if to == none {
			break
		}
		dst = append(dst, to)
	}
	return dst
}

func (g *graph) setNeighbours(slot uint32, layer int, to []scored) {
	row := g.row(slot, layer)
	for i, c := range to {
		row[i].Store(c.slot)
	}
	if len(to) < len(row) {
		row[len(to)].Store(none)
	}
}

func (g *graph) isDead(slot uint32) bool { return g.nodes.At(slot).state >= dead }

// between returns the similarity of two nodes.
func (g *graph) between(a, b uint32) float32 {
	return float32(quant.Dot(g.codes.Row(a), g.codes.Row(b))) * (g.nodes.At(a).scale * g.nodes.At(b).scale)
}

// keys returns a live node's keys in ascending order, using one for the usual
// case of a single key.
func (g *graph) keys(slot uint32, one *[1]uint64) []uint64 {
	n := g.nodes.At(slot)
	if n.shared {
		return g.sharers[slot]
	}
	one[0] = n.key
	return one[:]
}

// attach gives a key to a live or newly filled slot.
func (g *graph) attach(key uint64, slot uint32) {
	g.slotOf[key] = slot
	n := g.nodes.At(slot)
	if n.state == vacant {
		n.key, n.state = key, live
		g.alive++
		if g.entry == none || level(slot) > level(g.entry) {
			g.entry = slot
		}
		return
	}
	keys := g.keys(slot, new([1]uint64))
	at, _ := slices.BinarySearch(keys, key)
	keys = slices.Insert(keys, at, key)
	g.sharers[slot], n.key, n.shared = keys, keys[0], true
}

// detach takes a key from its node, and reports whether that was its last.
func (g *graph) detach(key uint64, slot uint32) (died bool) {
	n := g.nodes.At(slot)
	if n.shared {
		keys := g.sharers[slot]
		at, _ := slices.BinarySearch(keys, key)
		keys = slices.Delete(keys, at, at+1)
		g.sharers[slot], n.key, n.shared = keys, keys[0], len(keys) > 1
		if !n.shared {
			delete(g.sharers, slot)
		}
		return false
	}
	n.state = dead
	g.alive--
	g.dead = append(g.dead, slot)
	if slot == g.entry {
		g.electEntry()
	}
	return true
}

func (g *graph) electEntry() {
	g.entry = none
	top := -1
	for slot := uint32(1); slot <= g.last; slot++ {
		if g.nodes.At(slot).state == live && level(slot) > top {
			g.entry, top = slot, level(slot)
		}
	}
}
