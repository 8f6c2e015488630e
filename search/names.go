package search

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// How closely a query names an entity. A closer tier always ranks first.
type tier int8

const (
	tierNone     tier = iota // the query is not its name
	tierMistyped             // one edit away, or unfinished
	tierHolder               // the name of one of its columns
	tierRestyled             // the same letters and digits
	tierPart                 // the exact name of a column or test that was not asked for
	tierExact
)

const (
	maxName     = 200 // bytes of a name that is looked up whole
	minMistyped = 3   // bytes of a query that may be a name with a typo
	// fewParts is the most columns and tests that may come before their tables.
	fewParts = 3
	// fewBegun is the most names that a query may be the start of, and still name them.
	fewBegun = 10
)

// findNames adds the entities that the whole query names.
func (r *ranking) findNames() error {
	text := strings.Trim(r.Text, "\"'` ")
	var parts []graph.ID
	for _, id := range r.exactly(text) {
		if r.accepts(id) {
			r.candidate(id).tier = tierExact
		} else if r.class(id).part {
			parts = append(parts, id)
		}
	}
	r.addParts(parts, tierPart)
	name := keywords.Squashed(text)
	if name == "" || len(name) > maxName || r.Mode == "semantic" {
		return nil
	}
	// Words that are all known are taken as meant, unless they are written as one name.
	suspect := len(parts) == 0 && (!strings.Contains(text, " ") && keywords.Spaced(text) != strings.ToLower(text) ||
		slices.ContainsFunc(r.query, func(q *word) bool { return q.guessed }))
	field := r.snapshot.Field(fieldNames)
	add := func(terms []string, t tier) {
		parts = nil
		for _, term := range terms {
			for i, segment := range r.segments {
				for _, p := range field.Postings(nil, i, term) {
					if id := segment.entities[p.Number]; r.accepts(id) {
						r.candidate(id).raise(t)
					} else if id != graph.None && r.class(id).part {
						parts = append(parts, id)
					}
				}
			}
		}
		if suspect && len(r.candidates) == 0 && len(parts) <= fewParts {
			r.addParts(parts, tierMistyped)
		}
	}
	add([]string{name}, tierRestyled)
	if !suspect || len(r.candidates) > 0 || field.Has(name) || len(name) < minMistyped {
		return field.Err
	}
	begun, near := slices.DeleteFunc(field.Prefixed(name, maxName), func(term string) bool { return !field.Has(term) }), field.Near(name, 1)
	if len(begun) > 0 || len(r.query) == 1 && r.query[0].begins { // then it is unfinished, and not mistyped
		near = slices.DeleteFunc(near, func(term string) bool { return !strings.HasPrefix(term, name) })
	}
	add(near, tierMistyped)
	// By its words alone, the start of a long name matches every name that has them in any order.
	if len(r.candidates) == 0 && len(r.query) > 1 && !strings.Contains(text, " ") && len(begun) <= fewBegun {
		add(begun, tierMistyped)
	}
	return field.Err
}

// exactly lists the entities that have text as name, URN, alias or "server:tool".
func (r *ranking) exactly(text string) []graph.ID {
	g := r.graph
	ids := g.Named(text)
	for _, name := range []string{text, strings.ToLower(text)} {
		for _, prefix := range []string{"", "tool:", "table:"} {
			ids = append(append(ids, g.Lookup(prefix+name)), g.Claimants(prefix+name)...)
		}
	}
	// A URN in another letter case still ends with the entity's name.
	for i, c := range keywords.Clip(text, maxName) {
		if strings.ContainsRune(":./#", c) {
			for _, id := range g.Named(text[i+1:]) {
				e := g.Entity(id)
				if strings.EqualFold(e.URN, text) || strings.EqualFold(e.URN, e.Type+":"+text) ||
					slices.ContainsFunc(e.Aliases, func(alias string) bool { return strings.EqualFold(alias, text) }) {
					ids = append(ids, id)
				}
			}
		}
	}
	if i := strings.LastIndexAny(text, ".#"); i > 0 && len(text) <= maxName {
		for _, table := range g.Named(text[:i]) {
			ids = append(ids, g.Column(table, text[i+1:]))
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id graph.ID) bool { return r.row(id).content == 0 })
}

// addParts adds columns and tests that the query names. A few are hits like any
// other. Of many, their tables say more, so they follow all other hits.
func (r *ranking) addParts(parts []graph.ID, t tier) {
	for _, id := range parts {
		switch {
		case len(r.Types) > 0 || !r.class(id).from(r.Source):
		case len(parts) <= fewParts:
			r.candidate(id).tier = t
		default:
			r.crowd = append(r.crowd, id)
		}
		// One word may as well be meant as a word.
		if t == tierPart && len(r.query) > 1 {
			r.holding[r.graph.Parent(id)] = true
		}
	}
}

func (c *candidate) raise(t tier) { c.tier = max(c.tier, t) }

func (t tier) exact() bool { return t == tierExact || t == tierPart }
