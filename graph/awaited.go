package graph

import (
	"slices"
	"strings"
)

// Linked is the subject of the states that can be found by word. The first line
// of each one's value lists, with spaces between, the words that it awaits.
const Linked = "links:"

// Awaiting lists, in order, the keys of the [Linked] states that await any of
// some words. It may also list those that await one in another version of g.
func (g *Graph) Awaiting(words ...string) []string {
	var ids []ID
	g.names.mu.RLock()
	for _, word := range words {
		ids = append(ids, g.names.awaiting[g.names.hash(word)]...)
	}
	g.names.mu.RUnlock()
	slices.Sort(ids)
	var keys []string
	for _, id := range slices.Compact(ids) {
		if key := g.names.ids.Text(int32(id)); g.StateOf(Linked, key) != "" {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// NewStates lists, in no fixed order, the keys under a name that have a value
// which they had not in before. It costs nothing unless that name was written to.
func (g *Graph) NewStates(before *Graph, name string) (keys []string) {
	id := g.names.id(name)
	was, is := before.slot(id), g.slot(id)
	if was == is {
		return nil
	}
	for key, value := range is.state {
		if was.state[key] != value {
			keys = append(keys, key)
		}
	}
	return keys
}

func (n *names) addAwaiting(s State) {
	words, _, _ := strings.Cut(s.Value, "\n")
	id := n.intern(s.Key)
	n.mu.Lock()
	defer n.mu.Unlock()
	for word := range strings.FieldsSeq(words) {
		h := n.hash(word)
		if at, found := slices.BinarySearch(n.awaiting[h], id); !found {
			n.awaiting[h] = slices.Insert(n.awaiting[h], at, id)
		}
	}
}
