package contract

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// unions compares the types that two values may have, and the forms of each type.
func (c *comparer) unions(was, now forms) (differences []difference) {
	from, to := was.types(), now.types()
	lost := slices.ContainsFunc(from, func(t string) bool { return !covers(to, t) })
	gained := slices.ContainsFunc(to, func(t string) bool { return !covers(from, t) })
	switch words := "from " + was.String() + " to " + now.String(); {
	case lost && gained:
		differences = one(retyped, "retyped "+words)
	case lost:
		differences = one(narrowed, "narrowed "+words)
	case gained:
		differences = one(widened, "widened "+words)
	}
	for _, t := range from {
		counterparts := now[t]
		if other := map[string]string{"integer": "number", "number": "integer"}[t]; counterparts == nil {
			counterparts = now[other]
		}
		if counterparts != nil {
			differences = append(differences, c.match(t, was[t], counterparts)...)
		}
	}
	if (was[anyType] != nil) != (now[anyType] != nil) { // a reference that is not followed reads as anything
		for _, s := range slices.Concat(was[anyType], now[anyType]) {
			if len(s.Unread) > 0 {
				return one(changed, "changed in "+md.Code(s.Unread[0].Keyword)+", which cannot be judged")
			}
		}
	}
	return differences
}

// match pairs the forms of one type, the most alike first.
func (c *comparer) match(t string, was, now []*toolschema.Schema) (differences []difference) {
	if len(was) == 1 && len(now) == 1 {
		return c.form(t, was[0], now[0])
	}
	type pair struct {
		was, now    int
		differences []difference
	}
	var pairs []pair
	kept, known := map[int]bool{}, map[int]bool{} // whose every value the other version allows
	for i, a := range was {
		for j, b := range now {
			if c.steps++; c.steps > maxSteps {
				return nil
			} else if !toldApart(a, b) {
				p := pair{i, j, c.form(t, a, b)}
				pairs, kept[i], known[j] = append(pairs, p), kept[i] || harmless(p.differences, Input), known[j] || harmless(p.differences, Output)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(len(a.differences), len(b.differences)) })
	went, came := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if !went[p.was] && !came[p.now] {
			went[p.was], came[p.now], differences = true, true, append(differences, p.differences...)
		}
	}
	for i, s := range was {
		if !went[i] && !kept[i] {
			differences = append(differences, one(narrowed, "can no longer be "+outline(t, s))...)
		}
	}
	for j, s := range now {
		if !came[j] && !known[j] {
			differences = append(differences, one(widened, "can now be "+outline(t, s))...)
		}
	}
	return differences
}

func harmless(differences []difference, side Side) bool {
	return !slices.ContainsFunc(differences, func(d difference) bool { return d.how.verdict(side) != Safe })
}

// toldApart reports whether two objects have a member that is a different constant in each.
func toldApart(a, b *toolschema.Schema) bool {
	return slices.ContainsFunc(a.Properties, func(p toolschema.Property) bool {
		if len(p.Enum) != 1 {
			return false
		}
		q := b.Property(p.Name)
		return q != nil && len(q.Enum) == 1 && canonical(p.Enum[0]) != canonical(q.Enum[0])
	})
}

func outline(t string, s *toolschema.Schema) string {
	if len(s.Properties) > 0 {
		return "an object of " + show(s.Signature())
	}
	typed := *s
	typed.Types = []string{t}
	words := show(typed.Type())
	for _, limit := range s.Limits {
		words += " with " + limit.Keyword + " " + show(limit.Value)
	}
	return words
}

// form compares two schemas of one type, which have no choices.
func (c *comparer) form(t string, was, now *toolschema.Schema) []difference {
	differences := slices.Concat(enums(was.Enum, now.Enum), unread(was.Unread, now.Unread))
	if len(now.Enum) == 0 { // else the list says it all
		differences = append(differences, limits(t, was.Limits, now.Limits)...)
	}
	switch {
	case len(was.Enum) > 0 || len(now.Enum) > 0:
	case t == "object":
		differences = append(differences, c.objects(was, now)...)
	case t == "array":
		differences = append(differences, c.arrays(was, now)...)
	}
	return differences
}

// discriminators compares how the variants of two schemas are named, and the subtypes that
// both have. A discriminator that comes or goes changes no value.
func (c *comparer) discriminators(was, now *toolschema.Property) (differences []difference) {
	switch {
	case was == nil || now == nil:
		return nil
	case was.Name != now.Name:
		return one(retyped, "has its discriminator "+transition(was.Name, now.Name))
	case len(was.Enum) == 0 || len(now.Enum) == 0 && len(was.Properties) == 0: // its variants are not described
		return nil
	}
	for _, subtype := range was.Properties {
		if next := now.Property(subtype.Name); next != nil {
			differences = append(differences, c.values(subtype.Schema, next)...)
		}
	}
	values := slices.Sorted(slices.Values(now.Enum))
	if len(values) == 0 {
		return below("."+was.Name, one(narrowed, "has lost its subtypes"))
	}
	return append(differences, below("."+was.Name, enums(slices.Sorted(slices.Values(was.Enum)), values))...)
}
