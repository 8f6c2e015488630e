package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/cmpbool"
)

// compareAssertions puts first the assertion that wins a conflict.
func (g *Graph) compareAssertions(a, b Assertion) int {
	return cmp.Or(
		cmpbool.FalseFirst(a.Stamp.Origin != Direct, b.Stamp.Origin != Direct),
		int(g.rank(b)-g.rank(a)),
		cmp.Compare(a.Stamp.Origin, b.Stamp.Origin),
		cmp.Compare(a.URN, b.URN))
}

// merge makes an entity of each list of names, unless nothing is said of them.
func (e *Editor) merge(entities ...[]ID) {
	g := e.g
	for _, names := range entities { // first for all, since a column's URN follows its table's
		head := slices.MinFunc(names, e.fullerName)
		if !g.slot(head).mentioned() {
			head = None
		}
		for _, id := range names {
			if g.entityOf(id) != head {
				g.refs.set(id, ref{entity: head})
			}
		}
	}
	for _, names := range entities {
		e.mergeRecord(g.entityOf(names[0]), names)
	}
}

func (e *Editor) typeNumber(typ string) (number int32) {
	number, e.g.types = e.g.names.internType(typ)
	return number
}

// mergeRecord files the record of an entity under its head, the name that stands for it.
func (e *Editor) mergeRecord(head ID, names []ID) {
	var merged *Entity
	var r ref
	if head != None {
		merged = e.mergedRecord(head, names)
		r = ref{head, e.typeNumber(merged.Type)}
	}
	for _, id := range names {
		if e.g.refs.get(id) != r {
			e.g.refs.set(id, r)
		}
		switch {
		case id != head:
			e.setMerged(id, nil, nil)
		case len(names) == 1:
			e.setMerged(id, merged, nil)
		default:
			e.setMerged(id, merged, names)
		}
	}
}

// setMerged copies no slot whose entity is as it was, so that
// [Graph.Changed] reports little more than what did change.
func (e *Editor) setMerged(id ID, merged *Entity, members []ID) {
	s := e.g.slot(id)
	if merged != nil && (s.merged == nil || s.merged.Name != merged.Name) {
		e.renamed = append(e.renamed, id)
	}
	if !slices.Equal(s.members, members) {
		e.rare(id).members = members
	}
	if merged != s.merged && (merged == nil || s.merged == nil || !s.merged.equal(merged)) {
		e.own(id).merged = merged
	}
}

func (s *slot) mentioned() bool { return len(s.facts)+len(s.out)+len(s.in)+len(s.documents) > 0 }

// fullerName puts first the name that should be an entity's URN.
func (e *Editor) fullerName(x, y ID) int {
	a, b := e.g.slot(x), e.g.slot(y)
	_, aParts := splitTable(a.name)
	_, bParts := splitTable(b.name)
	return cmp.Or(
		cmpbool.FalseFirst(len(a.facts) == 0, len(b.facts) == 0),
		cmpbool.FalseFirst(!a.mentioned(), !b.mentioned()),
		len(bParts)-len(aParts),
		cmpbool.FalseFirst(len(a.claimants) > 0, len(b.claimants) > 0),
		len(PlainName(b.name))-len(PlainName(a.name)),
		len(a.name)-len(b.name),         // the widest scope, which lasts longest
		strings.Compare(b.name, a.name)) // lower case first
}

// finalName returns a name as it is or, for a column, under its table's URN.
func (g *Graph) finalName(s *slot) string {
	table, column, ok := splitColumn(s.name)
	if !ok || !g.mayBe(s, KindColumn) {
		return g.shownName(s.name)
	}
	urn := g.shownName(g.slot(g.entityOf(g.names.id(table))).name)
	if _, _, holds := SplitColumn(urn + "#" + column); !holds || urn == table || strings.Contains(urn, "#") {
		return s.name
	}
	final := urn + "#" + column
	if _, _, ok := splitColumn(final); !ok { // its table is also called something that has no columns
		return s.name
	}
	if holder := g.entityOf(g.names.id(final)); holder != None && holder != g.entityOf(g.names.id(s.name)) {
		return s.name // something that is no column, or is kept apart, has that name
	}
	return final
}

func (e *Editor) mergedRecord(head ID, names []ID) *Entity {
	g := e.g
	urn := g.finalName(g.slot(head))
	facts := g.slot(head).facts
	if len(names) > 1 || len(facts) > 1 {
		facts = nil
		for _, id := range names {
			facts = append(facts, g.slot(id).facts...)
		}
		slices.SortFunc(facts, g.compareAssertions)
	}
	if len(facts) == 1 && facts[0].URN == urn && facts[0].Type != "" && facts[0].Name != "" {
		return facts[0].Entity
	}
	merged := Entity{URN: urn}
	var aliases []string
	for _, fact := range facts {
		merged = merged.over(fact.Entity)
		for _, alias := range merged.Aliases {
			aliases = append(aliases, g.shownName(alias))
		}
		merged.Aliases = nil
		if !g.sameColumn(fact.URN, urn) { // a column's other names follow from its table's
			aliases = append(aliases, g.shownName(fact.URN))
		}
	}
	typ, name := guess(urn)
	return new(merged.over(&Entity{Type: typ, Name: name, Aliases: aliases}).tidied())
}

// sameColumn reports whether two names differ only in letter case and in which
// of a table's names they use.
func (g *Graph) sameColumn(a, b string) bool {
	aTable, aColumn, aOK := splitColumn(a)
	bTable, bColumn, bOK := splitColumn(b)
	if !aOK || !bOK || !strings.EqualFold(aColumn, bColumn) {
		return false
	}
	table := g.entityOf(g.names.id(aTable))
	return aTable == bTable || table != None && table == g.entityOf(g.names.id(bTable))
}
