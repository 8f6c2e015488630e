// Package toolschema reads a tool's input schema for its shape: which arguments
// there are, in which order, and of which types. It renders that shape as a
// signature, a list of parameters, an example, or a schema that every client
// accepts. It takes whatever servers send, and reads what it cannot understand
// as "anything".
package toolschema

import "slices"

// Schema is the shape of a value. References are followed, so it may hold cycles.
// Fields that hold values hold their JSON text.
type Schema struct {
	Types       []string // none: any type
	Enum        []string
	Description string
	Default     string
	Limits      []Limit
	// Unread are the keywords that narrow the value in ways that no other field tells.
	Unread []Limit
	// A ReadOnly member of an API is in no request, and a WriteOnly one in no response.
	ReadOnly, WriteOnly bool

	Properties []Property
	Required   []string
	Closed     bool    // no other property is allowed
	Others     *Schema // of the other properties; may be nil
	Items      *Schema // may be nil
	Prefix     []*Schema

	// Choices are the branches of anyOf or oneOf.
	Choices []*Schema
	// Discriminator is the member that tells an API's variants apart, with the values that name them.
	// Its properties are the subtypes, by those values. It may be nil.
	Discriminator *Property

	example string
}

// Property is a named member of an object.
type Property struct {
	Name string
	*Schema
}

// Limit is a keyword that narrows a type, such as maximum, with its value.
type Limit struct{ Keyword, Value string }

// Property returns the schema of a named member, or nil.
func (s *Schema) Property(name string) *Schema {
	for _, p := range s.Properties {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// Requires reports whether a member must be given.
func (s *Schema) Requires(name string) bool { return slices.Contains(s.Required, name) }

// Item returns the schema of an array's item, or nil.
func (s *Schema) Item(i int) *Schema {
	if i < len(s.Prefix) {
		return s.Prefix[i]
	}
	return s.Items
}

// Branches lists the schemas of which a value must fit one: s itself, or its
// choices if it says nothing of its own.
func (s *Schema) Branches() (branches []*Schema) {
	seen := map[*Schema]bool{}
	var visit func(*Schema)
	visit = func(s *Schema) {
		switch {
		case seen[s]:
		case len(s.Choices) == 0 || len(s.Properties) > 0 || len(s.Types) > 0 && len(s.Choices[0].Types) == 0:
			seen[s], branches = true, append(branches, s)
		default:
			seen[s] = true
			for _, choice := range s.Choices {
				visit(choice)
			}
		}
	}
	if visit(s); len(branches) == 0 {
		return []*Schema{{}}
	}
	return branches
}
