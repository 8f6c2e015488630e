package graph

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph/internal/paged"
)

// resolve works out again which names are one entity, wherever the editor
// may have changed that, and merges the records of all that it touched.
func (e *Editor) resolve() {
	touched := slices.Clip(e.touched)
	for _, id := range touched {
		slices.Sort(e.g.slot(id).claimants)
	}
	var done paged.Array[bool]
	for _, id := range touched {
		if done.Get(int(id)) || e.g.sameRole(e.base.slot(id), e.g.slot(id)) {
			continue
		}
		if family := e.family(id, &done); len(family) == 1 {
			e.merge(family)
		} else {
			e.merge(e.partition(family)...)
		}
	}
	for _, id := range touched {
		if head := e.g.entityOf(id); head != None && !done.Get(int(head)) {
			done.Set(int(head), true)
			e.mergeRecord(head, e.g.namesOf(head))
		}
	}
}

// sameRole reports whether two versions of a slot agree on all that decides
// which names are one entity, and which of them is its URN.
func (g *Graph) sameRole(a, b *slot) bool {
	return a != noSlot && a.mentioned() == b.mentioned() && (len(a.facts) == 0) == (len(b.facts) == 0) &&
		g.mayBe(a, KindTable) == g.mayBe(b, KindTable) && g.mayBe(a, KindColumn) == g.mayBe(b, KindColumn) &&
		slices.Equal(a.claimants, b.claimants) &&
		slices.EqualFunc(a.facts, b.facts, func(x, y Assertion) bool { return slices.Equal(x.Aliases, y.Aliases) && x.Source == y.Source })
}

// family lists the names that can affect one: those joined to it by claims,
// rules and "table#column" names. It marks them done.
func (e *Editor) family(id ID, done *paged.Array[bool]) []ID {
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
	return family
}

func (e *Editor) relatives(id ID) []ID {
	s := e.g.slot(id)
	ids := slices.Concat(s.claimants, s.columns, s.inner)
	if outer := outerName(s.name); outer != "" {
		ids = append(ids, e.named(outer))
	}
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
	if twin := e.g.twin(s.name); twin != None {
		ids = append(ids, twin)
	}
	return ids
}

// partition divides a family into entities. A name joins its claimants if
// they are all one entity, and columns of one table that differ only in letter
// case are one column. A join can only allow more joins, so repeating until
// nothing moves has one outcome; sorting extends that to the rules that forbid.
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
			if outer := outerName(s.name); outer != "" && len(s.facts)+len(s.claimants) == 0 {
				moved = sets.join(id, g.names.id(outer)) || moved
			}
			if local, fuller := e.sameElsewhere(s, &sets); local != None {
				moved = sets.join(local, fuller) || moved
			}
			if table := e.tableCalled(s, &sets); table != None {
				moved = sets.join(id, table) || moved
			}
			if table, name, ok := splitColumn(s.name); ok && e.g.mayBe(s, KindColumn) {
				key := column{sets.find(g.names.id(table)), strings.ToLower(name)}
				if first := columns[key]; first != None {
					moved = sets.join(id, first) || moved
				} else {
					columns[key] = id
				}
			}
		}
	}
	var entities [][]ID
	at := make(map[ID]int, len(family))
	for _, id := range family {
		root := sets.find(id)
		i, ok := at[root]
		if !ok {
			i, at[root], entities = len(entities), len(entities), append(entities, nil)
		}
		entities[i] = append(entities[i], id)
	}
	return entities
}

// soleClaimant returns the one entity that claims a name, or None.
func (e *Editor) soleClaimant(id ID, sets *unions) ID {
	s := e.g.slot(id)
	sole, mayBeTable := None, e.g.mayBe(s, KindTable)
	declares := func(a Assertion) bool {
		return slices.Contains(a.Aliases, s.name) || isScoped(a.URN) && PlainName(a.URN) == s.name
	}
	for _, claimant := range e.contenders(s) {
		if !mayBeTable && !slices.ContainsFunc(e.g.slot(claimant).facts, declares) || sets.forbidden(id, claimant) {
			continue
		}
		if sole != None && sets.find(claimant) != sole {
			return None
		}
		sole = sets.find(claimant)
	}
	return sole
}

// contenders lists the claimants that a name could mean. An application's model means a table of its own
// database, if one has its name, and not the warehouse's copy of that table.
func (e *Editor) contenders(s *slot) []ID {
	if len(s.claimants) < 2 {
		return s.claimants
	}
	from := func(source string) func(ID) bool {
		return func(id ID) bool { return e.g.slot(id).describedBy(source) }
	}
	if !s.describedBy(SourceORM) && !slices.ContainsFunc(s.claimants, from(SourceORM)) || !slices.ContainsFunc(s.claimants, from(SourceSQL)) {
		return s.claimants
	}
	return slices.DeleteFunc(slices.Clone(s.claimants), from(SourceDBT))
}

func (s *slot) describedBy(source string) bool {
	return slices.ContainsFunc(s.facts, func(a Assertion) bool { return a.Source == source })
}

// twin returns "table:orders" for "orders" and the reverse, if the graph has it.
func (g *Graph) twin(name string) ID {
	other, typed := strings.CutPrefix(name, tablePrefix)
	if strings.ContainsAny(other, ":/#") {
		return None
	}
	if !typed {
		other = tablePrefix + name
	}
	if id := g.names.id(other); g.slot(id) != noSlot {
		return id
	}
	return None
}

// tableCalled returns the one table that an edge or document means by a bare
// name, such as "public.orders", which nothing describes or claims; or None.
func (e *Editor) tableCalled(s *slot, sets *unions) ID {
	g := e.g
	if len(s.facts)+len(s.claimants) > 0 || strings.HasPrefix(s.name, tablePrefix) {
		return None
	}
	id := g.twin(s.name)
	if id == None || !s.mentioned() && !slices.ContainsFunc(s.columns, func(c ID) bool { return g.slot(c).mentioned() }) {
		return None
	}
	if t := g.slot(id); e.g.mayBe(t, KindTable) && (len(t.facts) > 0 || e.soleClaimant(id, sets) != None) {
		return id
	}
	return None
}

// mayBe reports whether what is filed under the name gives it this type, or none.
func (g *Graph) mayBe(s *slot, typ string) bool {
	var best Assertion
	for _, a := range s.facts {
		if a.Type != "" && (best.Entity == nil || g.compareAssertions(a, best) < 0) {
			best = a
		}
	}
	return best.Entity == nil || best.Type == typ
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
