package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/query"
)

// fewRelated is how many entities of one relationship a profile names.
const fewRelated = 8

// Profile is all that is known of one entity.
type Profile struct {
	describe.Card
	Record *graph.Entity
	// Description is its own or, for a column, the one that it inherits.
	Description string
	Parent      *describe.Card // of a column or test
	Details     [][2]string
	Owners      []Owner
	Problems    []problem
	Health      string // Markdown: what is well, if anything is known to be
	Columns     []Column
	Relations   []Relation
	Documents   []graph.Attachment
	Assertions  []graph.Assertion
	Sites       []Excerpt
	Tables      []FieldTable
	Notes       []string
}

// Column is a column of a table.
type Column struct {
	describe.Card
	DataType, Description string
	InheritedFrom         string
	Tags                  []string
	Tests                 []describe.Card // named by their kind, if they have one
}

// Relation is the edges of one type that leave an entity, or that reach it.
type Relation struct {
	Type     string
	Outgoing bool
	Total    int
	First    []Related
}

// Key names a relation in an address.
func (r Relation) Key() string {
	if r.Outgoing {
		return "out:" + r.Type
	}
	return "in:" + r.Type
}

// Related is the far end of an edge.
type Related struct {
	describe.Card
	Properties graph.Properties
	Origin     string
	Inferred   bool
}

// profileOf describes an entity. Its cost follows the entity's own edges, and it walks no further.
func profileOf(c query.Scene) *Profile {
	id := c.Subject
	problems := c.Problems(id)
	p := &Profile{Card: c.Card(id), Record: c.Entity(id), Description: c.Entity(c.Describer(id)).Description,
		Problems: problemsOf(c.View, problems), Health: strings.Join(c.Health(id)[len(problems):], ""),
		Relations: relationsOf(c.View, id, func(Relation) (int, int) { return 0, fewRelated }), Documents: c.Documents(id), Assertions: c.Assertions(id), Notes: c.Notes,
		Sites: excerpts(c, id, c.Sites(id), 4), Tables: fieldTables(c.View, id)}
	if parent := c.Parent(id); parent != graph.None {
		p.Parent = new(c.Card(parent))
	}
	for key, value := range p.Record.Properties.All() {
		if inTables := p.Tables != nil && (key == graph.KeyParameters || key == graph.KeyBody); !inTables && !slices.Contains(describe.ShownElsewhere, key) {
			p.Details = append(p.Details, [2]string{key, value})
		}
	}
	if rows := c.State(id, "rows"); rows != "" {
		p.Details = append(p.Details, [2]string{"rows", rows})
	}
	for _, owner := range c.Owners(id) {
		p.Owners = append(p.Owners, Owner{c.Card(owner), c.Address(owner), 1})
	}
	for _, column := range c.Columns(id) {
		p.Columns = append(p.Columns, columnOf(c.View, column))
	}
	return p
}

func columnOf(v describe.View, id graph.ID) Column {
	p, from := v.Entity(id).Properties, v.Describer(id)
	c := Column{Card: v.Card(id), DataType: p.Get(graph.KeyDataType), Description: v.Entity(from).Description, Tags: p.List(graph.KeyTags)}
	if from != id {
		c.InheritedFrom = v.Label(from)
	}
	for _, test := range v.Tests(id) {
		card := v.Card(test)
		card.Name = cmp.Or(v.Entity(test).Properties.Get(graph.KeyTestType), card.Name)
		c.Tests = append(c.Tests, card)
	}
	return c
}

// Excerpt is a site with the code around it, if that can be shown.
type Excerpt struct {
	graph.Site
	Code []describe.CodeLine
}

// excerpts reads the code at the first few of an entity's sites.
func excerpts(c query.Scene, id graph.ID, sites []graph.Site, around int) []Excerpt {
	const few = 5
	all := make([]Excerpt, len(sites))
	for i, site := range sites {
		if all[i].Site = site; i < few {
			all[i].Code = describe.Excerpt(c.FileLines(id, site, c.ReadFile), site.Line, around)
		}
	}
	return all
}

// relationsOf groups an entity's edges, except those to its own columns. Of each group it names the stretch that is wanted.
func relationsOf(v describe.View, id graph.ID, wanted func(Relation) (from, to int)) (relations []Relation) {
	type kind struct {
		typ      string
		outgoing bool
	}
	groups := map[kind]map[graph.ID]graph.Link{}
	for _, l := range v.Links(id) {
		if v.Type(l.Other) == graph.KindColumn && v.Parent(l.Other) == id {
			continue
		}
		k := kind{l.Type, l.Outgoing}
		if groups[k] == nil {
			groups[k] = map[graph.ID]graph.Link{}
		}
		groups[k][l.Other] = l
	}
	for k, links := range groups {
		r := Relation{Type: k.typ, Outgoing: k.outgoing, Total: len(links)}
		from, to := wanted(r)
		others := v.FirstByURN(slices.Collect(maps.Keys(links)), to)
		for _, other := range others[min(from, len(others)):] {
			l := links[other]
			r.First = append(r.First, Related{v.Card(other), l.Properties, l.Stamp.Origin, l.Inferred()})
		}
		relations = append(relations, r)
	}
	slices.SortFunc(relations, func(a, b Relation) int {
		return cmp.Or(cmpbool.FalseFirst(!a.Outgoing, !b.Outgoing), cmp.Compare(a.Type, b.Type))
	})
	return relations
}

// Owner is someone to tell, with how many of the entities in question they own.
type Owner struct {
	describe.Card
	Contact string
	Owns    int
}

// ToolUser is an entity that uses a tool, with the evidence.
type ToolUser struct {
	describe.Card
	tooluse.Use
}

func usersOf(v describe.View, tool graph.ID) (users []ToolUser) {
	for _, u := range tooluse.Of(v.Graph, tool) {
		users = append(users, ToolUser{v.Card(u.User), u})
	}
	return users
}
