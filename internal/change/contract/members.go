package contract

import (
	"slices"
	"strconv"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// member is a property of an object, or a name that the object only requires.
type member struct {
	name     string
	schema   *toolschema.Schema
	required bool
}

func (c *comparer) membersOf(s *toolschema.Schema) (all []*member, byName map[string]*member) {
	byName = make(map[string]*member, len(s.Properties))
	for _, p := range s.Properties {
		byName[p.Name] = &member{name: p.Name, schema: p.Schema}
		all = append(all, byName[p.Name])
	}
	for _, name := range s.Required {
		if byName[name] == nil {
			byName[name] = &member{name: name, schema: anything}
			all = append(all, byName[name])
		}
		byName[name].required = true
	}
	return slices.DeleteFunc(all, func(m *member) bool {
		absent := c.oneWay && (c.side == Input && m.schema.ReadOnly || c.side == Output && m.schema.WriteOnly)
		if absent {
			delete(byName, m.name)
		}
		return absent
	}), byName
}

func (c *comparer) objects(was, now *toolschema.Schema) (differences []difference) {
	before, had := c.membersOf(was)
	after, has := c.membersOf(now)
	went := slices.DeleteFunc(slices.Clone(before), func(m *member) bool { return has[m.name] != nil })
	came := slices.DeleteFunc(after, func(m *member) bool { return had[m.name] != nil })
	successors := pairOff(went, came,
		func(m *member) string { return folded(m.name) },
		func(m *member) string { return md.Line(description(m.schema)) },
		func(m *member) string {
			if !m.required && description(m.schema) != "" { // two options that are described differently are two options
				return ""
			}
			return c.formsOf(m.schema).String() + strconv.FormatBool(m.required)
		})
	taken := map[*member]bool{}
	for _, m := range before {
		var found []difference
		switch next := successors[m]; {
		case has[m.name] != nil:
			found = c.members(m, has[m.name])
		case next != nil:
			taken[next], found = true, c.members(m, next)
			differences = append(differences, rename(m.name, next.name))
		default:
			found = one(removed, "removed")
		}
		differences = append(differences, below("."+m.name, found)...)
	}
	for _, m := range came {
		switch {
		case taken[m]:
		case m.required:
			differences = append(differences, below("."+m.name, one(demanded, "added, and required"))...)
		default:
			differences = append(differences, below("."+m.name, one(added, "added"))...)
		}
	}
	return append(differences, c.others(was, now)...)
}

func (c *comparer) members(was, now *member) []difference {
	differences := c.values(was.schema, now.schema)
	switch {
	case now.required && !was.required:
		return append(one(required, "is now required"), differences...)
	case was.required && !now.required:
		return append(one(optional, "is now optional"), differences...)
	}
	return differences
}

// others compares what two objects say of the members that they do not name.
func (c *comparer) others(was, now *toolschema.Schema) []difference {
	switch {
	case now.Closed && was.Closed:
		return nil
	case now.Closed:
		return one(narrowed, "no longer allows keys that it does not name")
	case was.Closed:
		return one(opened, "now allows keys that it does not name")
	}
	return below(".*", c.values(was.Others, now.Others))
}

func (c *comparer) arrays(was, now *toolschema.Schema) (differences []difference) {
	for i := range max(len(was.Prefix), len(now.Prefix)) {
		differences = append(differences, below("["+strconv.Itoa(i)+"]", c.values(was.Item(i), now.Item(i)))...)
	}
	return append(differences, below("[]", c.values(was.Items, now.Items))...)
}
