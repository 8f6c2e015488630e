package apiuse

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/graphql"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/apishape"
)

// queries lists what the strings of a program ask for. One that does not parse is put together as the program runs, or is no GraphQL.
func queries(t lex.Span) (all []graphql.Selection) {
	for _, d := range graphql.Embedded(t) {
		if d.IsQuery() {
			selections, _ := d.Selections()
			all = append(all, selections...)
		}
	}
	return all
}

// resolvers lists the operations that a file implements: in a map of resolvers,
// as gqlgen's methods, or under the decorators of Spring, Nest and Ariadne.
func resolvers(t lex.Span) (all []graphql.Selection) {
	add := func(root, field string, i int) {
		all = append(all, graphql.Selection{Type: root, Field: field, Line: int(t.At(i).Line)})
	}
	for i := range t.Len() {
		if t.At(i).Kind != lex.Name {
			continue
		}
		word := t.Text(i)
		root := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(word[:1])+word[1:], "Resolver"), "Mapping")
		switch {
		case !apishape.IsRoot(root):
		case word == root && t.Is(i+1, ":", "{"):
			for _, member := range t.Inside(i + 2).Split(",") {
				if member.Is(0, "async") {
					member = member.From(1)
				}
				all = append(all, graphql.Selection{Type: root, Field: member.Text(0), Line: member.Line()})
			}
		case t.Is(i-1, "*") && t.Is(i+1, ")") && t.Is(i+3, "("):
			add(root, t.Text(i+2), i)
		case t.Is(i-1, "@") && t.Is(i+1, ".", "field", "("):
			name, _ := t.Inside(i + 3).Literal()
			add(root, name, i)
		case t.Is(i-1, "@"):
			_, rest := t.From(i - 1).Decorators()
			if open := rest.Slice(0, 20).Index("("); open > 0 {
				add(root, rest.Text(open-1), i)
			}
		}
	}
	return all
}

// typeNamed finds a GraphQL type: the file's own repository's, or else the only one.
func (l linker) typeNamed(name string) graph.ID {
	if id := l.Lookup(apishape.TypeURN(name)); id != graph.None && !l.Placeholder(id) {
		return id
	}
	if own := naming.Nearest(l.Graph, l.x.Repository, l.Namesakes(apishape.TypeURN(name))); len(own) == 1 {
		return own[0]
	}
	return graph.None
}

// fieldsOf joins the fields that all files give a type.
func (l linker) fieldsOf(id graph.ID) map[string]apishape.Field {
	if l.fields[id] == nil {
		l.fields[id] = map[string]apishape.Field{}
		for _, a := range l.Assertions(id) {
			for _, f := range apishape.Of(a.Entity).Fields {
				l.fields[id][f.Name] = f
			}
		}
	}
	return l.fields[id]
}

// operation names a field of a root type, in the repository that the type is of.
func (l linker) operation(root graph.ID, field string) string {
	name, lasting := l.Entity(root).Name, l.LastingName(root)
	return apishape.FieldURN(name, field) + strings.TrimPrefix(lasting, apishape.TypeURN(name))
}

// selected is what a file asks of one type, whether or not the type has it.
type selected struct {
	fields map[string]bool // each "field", and each "field(argument)"
	lines  []int
}

func (l linker) linkGraphQL(selections, resolvers []graphql.Selection) {
	for _, r := range resolvers {
		root := l.typeNamed(r.Type)
		for _, field := range slices.Sorted(maps.Keys(l.fieldsOf(root))) {
			if fold(field) == fold(r.Field) {
				l.link(graph.EdgeUses, l.operation(root, field), r.Line, apishape.Implements, "", nil)
			}
		}
	}
	asked := map[graph.ID]*selected{}
	l.follow(graph.None, selections, asked)
	for _, id := range l.sorted(slices.Collect(maps.Keys(asked))) {
		fields := map[string]any{graph.KeyFields: slices.Sorted(maps.Keys(asked[id].fields))}
		for _, line := range asked[id].lines {
			l.link(graph.EdgeUses, l.LastingName(id), line, "", "", fields)
		}
	}
}

// follow goes down a query and the schema together.
func (l linker) follow(parent graph.ID, selections []graphql.Selection, asked map[graph.ID]*selected) {
	for _, s := range selections {
		switch {
		case s.Type != "":
			l.follow(l.typeNamed(s.Type), s.Inner, asked)
			continue
		case s.Field == "":
			l.follow(parent, s.Inner, asked)
			continue
		case parent == graph.None || strings.HasPrefix(s.Field, "__"):
			continue
		}
		asked[parent] = cmp.Or(asked[parent], &selected{fields: map[string]bool{}})
		asked[parent].fields[s.Field], asked[parent].lines = true, append(asked[parent].lines, s.Line)
		for _, argument := range s.Arguments {
			asked[parent].fields[s.Field+"("+argument+")"] = true
		}
		field, known := l.fieldsOf(parent)[s.Field]
		if known && apishape.IsRoot(l.Entity(parent).Name) {
			l.link(graph.EdgeCalls, l.operation(parent, s.Field), s.Line, "", "", nil)
		}
		if known && len(s.Inner) > 0 {
			l.follow(l.typeNamed(field.Named()), s.Inner, asked)
		}
	}
}
