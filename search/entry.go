package search

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// A zone is a kind of text about an entity. Each has its own weight.
const (
	zoneName = iota
	zoneDescription
	zoneAddress // URN, aliases and type
	zoneParts   // names of columns and parameters
	zoneDetail  // their descriptions, properties, and names of tests
	zoneDocuments
	zoneCode // SQL, expressions, and the path of the file that defines it
	zones
)

// Limits on what is read of one entity, in bytes unless they count things.
const (
	maxProperty   = 400
	maxProperties = 4000
	maxCode       = 32 << 10
	maxNesting    = 4 // of a tool's parameters
)

// unsearched are the properties that hold bookkeeping, or repeat what others say.
var unsearched = []string{graph.KeyCompiledSQL, "input_schema", "output_schema", "contract", "shape", "position", "checksum"}

// entry is all the text by which an entity is found.
type entry struct {
	*graph.Entity
	class     class
	text      [zones][]string
	documents []graph.Attachment
}

func newEntry(g *graph.Graph, id graph.ID) *entry {
	e := &entry{Entity: g.Entity(id), documents: g.Documents(id)}
	e.class = class{typ: e.Type, placeholder: g.Placeholder(id), part: g.Parent(id) != graph.None, sources: sources(g, id)}
	e.add(zoneName, e.Name)
	e.add(zoneDescription, e.Description)
	e.add(zoneAddress, e.URN, e.Type)
	e.add(zoneAddress, e.Aliases...)
	e.addProperties()
	e.addParts(g, id)
	e.addPath(g, id)
	for _, d := range e.documents {
		e.add(zoneDocuments, d.Title, d.Body)
	}
	return e
}

func (e *entry) add(zone int, texts ...string) { e.text[zone] = append(e.text[zone], texts...) }

func (e *entry) addProperties() {
	room := maxProperties
	for key, value := range e.Properties.All() {
		switch {
		case key == "input_schema":
			e.addParameters(gjson.Parse(value), maxNesting)
		case key == graph.KeySQL || key == graph.KeyExpression:
			e.add(zoneCode, keywords.Clip(value, maxCode))
		case value == "true":
			e.add(zoneDetail, key)
		case value != "false" && !slices.Contains(unsearched, key):
			value = keywords.Clip(value, min(room, maxProperty))
			room -= len(value)
			e.add(zoneDetail, value)
		}
	}
}

// addPath adds the file that an entity was read from. Its origin names that; its sites may move with no change to the entity.
func (e *entry) addPath(g *graph.Graph, id graph.ID) {
	const lastSegments = 3
	if assertions := g.Assertions(id); !e.class.part && len(assertions) > 0 && strings.HasPrefix(assertions[0].Stamp.Origin, "git:") {
		segments := strings.Split(assertions[0].Stamp.Origin, "/")
		e.add(zoneCode, segments[max(0, len(segments)-lastSegments):]...)
	}
}

func (e *entry) addParameters(schema gjson.Result, depth int) {
	if depth == 0 || !schema.IsObject() {
		return
	}
	schema.Get("properties").ForEach(func(name, parameter gjson.Result) bool {
		e.add(zoneParts, name.Str)
		e.add(zoneDetail, keywords.Clip(parameter.Get("description").Str, maxProperty), keywords.Clip(parameter.Get("enum").Raw, maxProperty))
		e.addParameters(parameter, depth-1)
		return true
	})
	e.addParameters(schema.Get("items"), depth-1)
}

// addParts adds the columns and tests that roll up under the entity.
func (e *entry) addParts(g *graph.Graph, id graph.ID) {
	if e.class.part {
		return
	}
	columns := slices.DeleteFunc(g.Columns(id), func(c graph.ID) bool { return g.Parent(c) != id && len(g.Between(c, id)) == 0 })
	for _, c := range columns {
		column := g.Entity(c)
		e.add(zoneParts, column.Name)
		e.add(zoneDetail, keywords.Clip(column.Description, maxProperty))
		for _, d := range g.Documents(c) {
			e.add(zoneDocuments, d.Title, d.Body)
		}
	}
	var tests []graph.ID
	for _, tested := range append(columns, id) {
		for other, edge := range g.Neighbors(tested, graph.Downstream) {
			if edge == "tests" && g.Type(other) == graph.KindTest {
				tests = append(tests, other)
			}
		}
	}
	slices.SortFunc(tests, g.Compare)
	for _, t := range slices.Compact(tests) {
		e.add(zoneDetail, g.Entity(t).Name, keywords.Clip(g.Entity(t).Description, maxProperty))
	}
}

func sources(g *graph.Graph, id graph.ID) string {
	var all []string
	for _, a := range g.Assertions(id) {
		all = append(all, strings.ToLower(a.Source))
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n")
}
