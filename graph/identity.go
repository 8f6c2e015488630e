package graph

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph/internal/paged"
)

// resolve works out again which names are one entity, wherever the editor
// touched anything. Names affect each other only within a family: those
// joined by a claim, a rule or a "table#column" name.
func (e *Editor) resolve() {
	var done paged.Array[bool]
	for _, id := range slices.Clip(e.touched) {
		if done.Get(int(id)) {
			continue
		}
		done.Set(int(id), true)
		family := []ID{id}
		for i := 0; i < len(family); i++ {
			for _, relative := range e.relatives(family[i]) {
				if !done.Get(int(relative)) {
					done.Set(int(relative), true)
					family = append(family, relative)
				}
			}
		}
		if len(family) == 1 {
			e.merge(family)
			continue
		}
		for _, names := range e.partition(family) {
			e.merge(names)
		}
	}
}

func (e *Editor) relatives(id ID) []ID {
	s := e.g.slot(id)
	ids := slices.Concat(s.claimants, s.columns)
	for _, fact := range s.facts {
		for _, name := range claims(fact.Entity) {
			ids = append(ids, e.named(name))
		}
	}
	for _, name := range e.g.names.same[s.name] {
		ids = append(ids, e.named(name))
	}
	if table, _, ok := splitColumn(s.name); ok {
		ids = append(ids, e.named(table))
	}
	return ids
}

// partition divides a family into entities. A name joins its claimants if
// they are all one entity, and columns of one table that differ only in letter
// case are one column. A join can only allow more joins, so repeating until
// nothing moves has one outcome; sorting extends that to the rules that forbid.
// Each entity comes after the table whose name it extends.
func (e *Editor) partition(family []ID) [][]ID {
	g := e.g
	slices.SortFunc(family, func(a, b ID) int { return strings.Compare(g.slot(a).name, g.slot(b).name) })
	sets := unions{parent: make(map[ID]ID, len(family))}
	for _, pair := range g.names.rules.Apart {
		sets.apart = append(sets.apart, [2]ID{g.names.id(pair[0]), g.names.id(pair[1])})
	}
	type column struct {
		table ID
		name  string
	}
	for moved := true; moved; {
		moved = false
		columns := map[column]ID{}
		for _, id := range family {
			s := g.slot(id)
			for _, name := range g.names.same[s.name] {
				moved = sets.join(id, g.names.id(name)) || moved
			}
			if claimant := e.soleClaimant(id, &sets); claimant != None {
				moved = sets.join(id, claimant) || moved
			}
			if table, name, ok := splitColumn(s.name); ok && s.mayBe("column") {
				key := column{sets.find(g.names.id(table)), strings.ToLower(name)}
				if first := columns[key]; first != None {
					moved = sets.join(id, first) || moved
				} else {
					columns[key] = id
				}
			}
		}
	}
	var entities, columns [][]ID
	members := map[ID][]ID{}
	for _, id := range family {
		members[sets.find(id)] = append(members[sets.find(id)], id)
	}
	for _, id := range family {
		if names := members[id]; slices.ContainsFunc(names, func(n ID) bool { return strings.Contains(g.slot(n).name, "#") }) {
			columns = append(columns, names)
		} else if names != nil {
			entities = append(entities, names)
		}
	}
	return append(entities, columns...)
}

// soleClaimant returns the one entity that claims a name, or None.
func (e *Editor) soleClaimant(id ID, sets *unions) ID {
	s := e.g.slot(id)
	sole := None
	for _, claimant := range s.claimants {
		declared := slices.ContainsFunc(e.g.slot(claimant).facts, func(a Assertion) bool { return slices.Contains(a.Aliases, s.name) })
		if !declared && !s.mayBe("table") || sets.forbidden(id, claimant) {
			continue
		}
		if sole != None && sets.find(claimant) != sole {
			return None
		}
		sole = sets.find(claimant)
	}
	return sole
}

// mayBe reports whether nothing filed under the name gives it another type.
func (s *slot) mayBe(typ string) bool {
	return !slices.ContainsFunc(s.facts, func(a Assertion) bool { return a.Type != "" && a.Type != typ })
}

// unions is a disjoint-set forest that refuses to join some pairs.
type unions struct {
	parent map[ID]ID
	apart  [][2]ID
}

func (u *unions) find(id ID) ID {
	parent, ok := u.parent[id]
	if !ok {
		return id
	}
	root := u.find(parent)
	u.parent[id] = root
	return root
}

func (u *unions) forbidden(a, b ID) bool {
	return slices.ContainsFunc(u.apart, func(pair [2]ID) bool {
		x, y := u.find(pair[0]), u.find(pair[1])
		return x == u.find(a) && y == u.find(b) || x == u.find(b) && y == u.find(a)
	})
}

func (u *unions) join(a, b ID) bool {
	if a, b = u.find(a), u.find(b); a == b || u.forbidden(a, b) {
		return false
	}
	u.parent[a] = b
	return true
}
