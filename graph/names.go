package graph

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
)

// names is what all versions of a graph share. It only grows, so its lists of
// candidates may hold more than any one version has: readers check them.
type names struct {
	rules Rules
	same  map[string][]string // rules.Same, from either end
	seed  maphash.Seed

	mu          sync.RWMutex
	types       []string
	typeNumbers map[string]int32
	ids         map[string]ID
	// By the hash of an entity's lower-case Name. Most have no namesake, and need no list.
	firstNamed map[uint64]ID
	laterNamed map[uint64][]ID
	byOrigin   map[string]*roaring.Bitmap // the names that an origin's facts are filed under
}

func newNames(rules Rules) *names {
	n := &names{
		rules: rules, same: map[string][]string{}, seed: maphash.MakeSeed(),
		typeNumbers: map[string]int32{}, ids: map[string]ID{},
		firstNamed: map[uint64]ID{}, laterNamed: map[uint64][]ID{}, byOrigin: map[string]*roaring.Bitmap{},
	}
	for _, pair := range rules.Same {
		n.same[pair[0]] = append(n.same[pair[0]], pair[1])
		n.same[pair[1]] = append(n.same[pair[1]], pair[0])
	}
	return n
}

func (n *names) id(name string) ID {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.ids[name]
}

func (n *names) intern(name string) ID {
	if id := n.id(name); id != None {
		return id
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	id := n.ids[name]
	if id == None {
		id = ID(len(n.ids) + 1)
		n.ids[name] = id
	}
	return id
}

// internType numbers a type of entity or edge, and returns all the types so far by number.
func (n *names) internType(typ string) (int32, []string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	number, ok := n.typeNumbers[typ]
	if !ok {
		number = int32(len(n.types))
		n.typeNumbers[typ], n.types = number, append(n.types, typ)
	}
	return number, n.types
}

func (n *names) hash(name string) uint64 { return maphash.String(n.seed, strings.ToLower(name)) }

func (n *names) addNamed(name string, id ID) {
	h := n.hash(name)
	n.mu.Lock()
	defer n.mu.Unlock()
	if first := n.firstNamed[h]; first == None {
		n.firstNamed[h] = id
	} else if first != id {
		n.laterNamed[h] = append(n.laterNamed[h], id)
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
