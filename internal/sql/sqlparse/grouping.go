package sqlparse

import (
	"slices"
	"strconv"
)

// ungrouped lists the bare columns of a select list that no key of its GROUP BY mentions.
// It lists none where it cannot tell what the keys are.
func (s *selection) ungrouped() (names []string) {
	if len(s.groups) == 0 || slices.ContainsFunc(s.items, func(it item) bool { return it.star != nil }) {
		return nil
	}
	allowed := wordSet{}
	allow := func(e *expr) {
		for _, ref := range e.refs {
			for _, part := range ref.parts {
				allowed[lower(part)] = true
			}
		}
	}
	for _, key := range s.groups {
		if n, err := strconv.Atoi(key.text); err == nil && n > 0 && n <= len(s.items) {
			allow(s.items[n-1].expr)
		} else if !key.plain { // it may hold positions, as ROLLUP does
			return nil
		}
		allow(key)
	}
	for _, it := range s.items {
		if allowed[lower(it.name)] {
			allow(it.expr)
		}
	}
	for _, it := range s.items {
		if e := it.expr; e.plain && !e.refs[0].optional {
			parts := e.refs[0].parts
			// What comes before the last part may be a struct that is grouped by.
			if !allowed[lower(parts[len(parts)-1])] && !slices.ContainsFunc(s.groups, func(key *expr) bool { return key.plain && holds(key.refs[0].parts, parts) }) {
				names = append(names, lower(parts[len(parts)-1]))
			}
		}
		allowed[lower(it.name)] = true // a later item may use an alias
	}
	return names
}

// holds reports whether a dotted name goes through the last part of another.
func holds(whole, name []string) bool {
	return slices.ContainsFunc(name, func(part string) bool { return lower(part) == lower(whole[len(whole)-1]) })
}
