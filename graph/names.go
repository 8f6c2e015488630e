package graph

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/sextant/sextant/internal/awaited"
	"github.com/sextant/sextant/internal/text/intern"
)

// names is what all versions of a graph share. It only grows, so its lists of
// candidates may hold more than any one version has: readers check them.
type names struct {
	rules   Rules
	same    map[string][]string // rules.Same, from either end
	seed    maphash.Seed
	ids     *intern.Table
	origins *intern.Table

	mu          sync.RWMutex
	types       []string
	byType      []*roaring.Bitmap // the entities that have had each
	typeNumbers map[string]int32
	// By the hash of an entity's lower-case Name. Most have no namesake, and need no list.
	firstNamed map[uint64]ID
	laterNamed map[uint64][]ID
	byOrigin   map[string]*roaring.Bitmap // the names that an origin's facts are filed under
	byState    map[string]*roaring.Bitmap // by key, the subjects of origins that have had such a state
	awaiting   awaited.Index
}

func newNames(rules Rules) *names {
	n := &names{
		rules: rules, same: map[string][]string{}, seed: maphash.MakeSeed(),
		typeNumbers: map[string]int32{}, ids: intern.New(), origins: intern.New(),
		firstNamed: map[uint64]ID{}, laterNamed: map[uint64][]ID{}, byOrigin: map[string]*roaring.Bitmap{},
		byState: map[string]*roaring.Bitmap{},
	}
	for _, pair := range rules.Same {
		n.same[pair[0]] = append(n.same[pair[0]], pair[1])
		n.same[pair[1]] = append(n.same[pair[1]], pair[0])
	}
	return n
}

func (n *names) id(name string) ID { return ID(n.ids.Find(name)) }

func (n *names) intern(name string) ID { return ID(n.ids.Add(name)) }

func (n *names) internEntities(entities []Entity) []int32 {
	return n.ids.AddAll(len(entities), func(i int) string { return entities[i].URN }, nil)
}

// internEnds returns each edge's source and then its target. A new name is
// copied, since it may be part of a text that nothing else needs.
func (n *names) internEnds(edges []Edge) []int32 {
	return n.ids.AddAll(2*len(edges), func(i int) string {
		if i%2 == 0 {
			return edges[i/2].Source
		}
		return edges[i/2].Target
	}, strings.Clone)
}

// internType numbers a type of entity or edge, and returns all the types so far by number.
func (n *names) internType(typ string) (int32, []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	number, ok := n.typeNumbers[typ]
	if !ok {
		number = int32(len(n.types))
		n.typeNumbers[typ], n.types, n.byType = number, append(n.types, typ), append(n.byType, roaring.New())
	}
	return number, n.types
}

func (n *names) hash(name string) uint64 { return maphash.String(n.seed, strings.ToLower(name)) }

// addNamed files entities of g under their names.
func (n *names) addNamed(g *Graph, ids []ID) {
	var hashes [256]uint64 // few enough that readers hardly wait
	for some := range slices.Chunk(ids, len(hashes)) {
		for i, id := range some {
			hashes[i] = n.hash(g.Entity(id).Name)
		}
		n.mu.Lock()
		if len(n.firstNamed) == 0 {
			n.firstNamed = make(map[uint64]ID, len(ids))
		}
		for i, id := range some {
			if first := n.firstNamed[hashes[i]]; first == None {
				n.firstNamed[hashes[i]] = id
			} else if first != id {
				n.laterNamed[hashes[i]] = append(n.laterNamed[hashes[i]], id)
			}
		}
		n.mu.Unlock()
	}
}

func (n *names) named(name string) []ID {
	h := n.hash(name)
	n.mu.RLock()
	ids := append([]ID{n.firstNamed[h]}, n.laterNamed[h]...)
	n.mu.RUnlock()
	slices.Sort(ids)
	return slices.Compact(ids)
}

// addTyped files entities under the numbers of their types.
func (n *names) addTyped(typed [][]uint32) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for number, ids := range typed {
		n.byType[number].AddMany(ids)
	}
}

func (n *names) typed(types []string) []uint32 {
	n.mu.RLock()
	defer n.mu.RUnlock()
	all := roaring.New()
	for _, typ := range types {
		if number, ok := n.typeNumbers[typ]; ok {
			all.Or(n.byType[number])
		}
	}
	return all.ToArray()
}

func (n *names) addSubjects(origin string, ids []uint32) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byOrigin[origin] == nil {
		n.byOrigin[origin] = roaring.New()
	}
	n.byOrigin[origin].AddMany(ids)
}

func (n *names) subjects(origin string) []uint32 {
	n.mu.RLock()
	defer n.mu.RUnlock()
	if set := n.byOrigin[origin]; set != nil {
		return set.ToArray()
	}
	return nil
}

func (n *names) addWithState(key string, subject ID) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byState[key] == nil {
		n.byState[key] = roaring.New()
	}
	n.byState[key].Add(uint32(subject))
}

func (n *names) withState(key string) []uint32 {
	n.mu.RLock()
	defer n.mu.RUnlock()
	if set := n.byState[key]; set != nil {
		return set.ToArray()
	}
	return nil
}
