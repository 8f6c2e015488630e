package search

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/words"
)

// How closely a query names an entity. A closer tier always ranks first.
type tier int8

const (
	tierCrowd    tier = iota - 1 // one of many columns with the name, whose tables say more
	tierNone                     // the query is not its name
	tierMistyped                 // one edit away
	tierHolder                   // the name of one of its columns
	tierRestyled                 // the same letters and digits
	tierPart                     // the exact name of a column or test that was not asked for
	tierExact
)

const (
	maxName     = 200 // bytes of a name that is looked up whole
	minMistyped = 4   // bytes of a query that may be a name with a typo
	// fewParts is the most columns and tests that may come before their tables.
	fewParts = 3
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
	name := words.Squashed(text)
	if name == "" || len(name) > maxName || r.Mode == "semantic" {
		return nil
	}
	field := r.snapshot.Field(fieldNames)
	add := func(term string, t tier) {
		field.Postings(term, func(segment, number, _ int) {
			if id := r.entities[segment][number]; r.accepts(id) {
				r.candidate(id).raise(t)
			} else if t == tierMistyped && r.class(id).part {
				parts = append(parts, id)
			}
		})
	}
	add(name, tierRestyled)
	// Words that are all known are taken as meant, unless they are written as one name.
	suspect := slices.ContainsFunc(r.query, func(q *word) bool { return q.guessed }) || len(r.query) > 1 && !strings.Contains(text, " ")
	if suspect && len(r.candidates)+len(parts) == 0 && len(name) >= minMistyped && field.Count(name) == 0 && len(r.query) <= 3*shortQuery {
		for _, term := range field.Near(name, 1) {
			add(term, tierMistyped)
		}
		if len(parts) <= fewParts {
			r.addParts(parts, tierMistyped)
		}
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
	for i, c := range words.Clip(text, maxName) {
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

// addParts adds columns and tests that the query names, and their tables.
func (r *ranking) addParts(parts []graph.ID, t tier) {
	for _, id := range parts {
		if len(r.Types) == 0 && r.class(id).from(r.Source) {
			if c := r.candidate(id); len(parts) <= fewParts {
				c.tier = t
			} else {
				c.tier = tierCrowd
			}
		}
		if table := r.graph.Parent(id); t == tierPart && r.accepts(table) {
			r.candidate(table).raise(tierHolder)
		}
	}
}

func (c *candidate) raise(t tier) { c.tier = max(c.tier, t) }

func (t tier) exact() bool { return t == tierExact || t == tierPart || t == tierCrowd }
