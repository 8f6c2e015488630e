package graph

import (
	"cmp"
	"slices"
	"strings"
	"unique"
)

// generatedSources are the importers' sources, the most trusted first. What
// people wrote themselves, under any other source, outranks them all.
var generatedSources = []string{"dbt", "postgres", "sql", "backstage", "openapi", "mcp", "markdown", "openlineage"}

// compareAssertions puts first the assertion that wins a conflict.
func compareAssertions(a, b Assertion) int {
	return cmp.Or(
		falseFirst(a.Stamp.Origin != Direct, b.Stamp.Origin != Direct),
		slices.Index(generatedSources, a.Source)-slices.Index(generatedSources, b.Source),
		cmp.Compare(a.Stamp.Origin, b.Stamp.Origin),
		cmp.Compare(a.URN, b.URN))
}

// merge makes one entity of names, or none if nothing is said of them.
func (e *Editor) merge(names []ID) {
	g := e.g
	head := slices.MinFunc(names, e.fullerName)
	var merged *Entity
	var r ref
	if slices.ContainsFunc(names, func(id ID) bool { return g.slot(id).mentioned() }) {
		merged = e.mergedRecord(head, names)
		r = ref{head, unique.Make(merged.Type)}
	}
	for _, id := range names {
		if g.refs.Get(int(id)) != r {
			g.refs.Set(int(id), r)
		}
		switch {
		case id != head || merged == nil:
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
		e.g.names.addNamed(merged.Name, id)
	}
	if !slices.Equal(s.members, members) {
		e.rare(id).members = members
	}
	if !s.merged.equal(merged) {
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
		falseFirst(len(a.facts) == 0, len(b.facts) == 0),
		falseFirst(!a.mentioned(), !b.mentioned()),
		len(bParts)-len(aParts),
		falseFirst(len(a.claimants) > 0, len(b.claimants) > 0),
		len(b.name)-len(a.name),
		strings.Compare(b.name, a.name)) // lower case first
}

func (e *Editor) mergedRecord(head ID, names []ID) *Entity {
	g := e.g
	urn := g.slot(head).name
	table, column, isColumn := splitColumn(urn)
	if isColumn = isColumn && g.slot(head).mayBe("column"); isColumn {
		if t := g.Entity(g.entityOf(g.names.id(table))); t != nil && t.URN != table {
			urn = t.URN + "#" + column
		}
	}
	facts := g.slot(head).facts
	if len(names) > 1 || len(facts) > 1 {
		facts = nil
		for _, id := range names {
			facts = append(facts, g.slot(id).facts...)
		}
		slices.SortFunc(facts, compareAssertions)
	}
	if len(facts) == 1 && facts[0].URN == urn && facts[0].Type != "" && facts[0].Name != "" {
		return facts[0].Entity
	}
	merged := Entity{URN: urn}
	for _, fact := range facts {
		merged = merged.over(fact.Entity)
		if !isColumn || !strings.Contains(fact.URN, "#") { // a column's other names follow from its table's
			merged.Aliases = append(merged.Aliases, fact.URN)
		}
	}
	typ, name := guess(urn)
	return new(merged.over(&Entity{Type: typ, Name: name}).tidied())
}
