package openapi

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// The keywords of JSON Schema that hold schemas: one or a list, and by name.
var (
	subschemas = []string{
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
		"additionalProperties", "unevaluatedProperties", "unevaluatedItems", "propertyNames", "contentSchema",
	}
	namedSubschemas = []string{"properties", "patternProperties", "dependentSchemas"}
)

// schema is one that has a name, and so is an entity.
type schema struct {
	place
	urn, name string
}

// declareSchemas names the schemas that the description lists.
func (r *description) declareSchemas(root place) {
	for _, list := range []place{root.get("definitions"), root.get("components", "schemas")} {
		list = r.resolved(list)
		for name, node := range list.Members() {
			p := place{node, list.file}
			r.resolved(p) // refuses a circle
			// An entry that only points into another file gives its name to what is there.
			if ref := p.reference(); ref != "" && ref[0] != '#' {
				if to, _ := r.follow(p); to.Node != nil && r.named[to.Node] == "" {
					p = to
				}
			}
			r.named[node] = r.declare(p, name)
		}
	}
}

func (r *description) declare(p place, name string) string {
	urn := r.mint("schema", name)
	r.named[p.Node], r.schemas = urn, append(r.schemas, schema{p, urn, name})
	return urn
}

// schemaOf returns the URN of the schema that a reference names or points into, or "".
func (r *description) schemaOf(from place) string {
	to, way := r.follow(from)
	if to.Node == nil {
		return ""
	}
	for _, node := range slices.Backward(append(way, to.Node)) {
		if urn := r.named[node]; urn != "" {
			return urn
		}
	}
	r.resolved(from)
	return r.declare(to, referenceName(from.reference()))
}

// referenceName returns the last word of a reference: "Pet" for "./Pet.yaml" and "#/definitions/Pet".
func referenceName(reference string) string {
	file, pointer, _ := strings.Cut(reference, "#")
	if strings.Trim(pointer, "/") != "" {
		return unescapeToken.Replace(path.Base(pointer))
	}
	file, _, _ = strings.Cut(file, "?")
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}

// uses is a set of the URNs of schemas.
type uses map[string]bool

// gather adds the named schemas that a schema refers to, without entering them.
func (r *description) gather(p place, found uses) {
	if p.reference() != "" {
		found[r.schemaOf(p)] = true
	}
	_, subtypes := r.subtypesAt(p)
	for _, urn := range subtypes {
		found[urn] = true
	}
	for key, value := range p.Members() {
		var children []*tree.Node
		if slices.Contains(subschemas, key) {
			children = value.Items()
		} else if slices.Contains(namedSubschemas, key) || key == "$defs" || key == "definitions" {
			children = value.Values
		}
		for _, child := range children {
			r.gather(place{child, p.file}, found)
		}
	}
}

func (r *description) linkAll(source, typ string, targets uses) {
	for _, target := range slices.Sorted(maps.Keys(targets)) {
		if target != "" && target != source {
			r.link(source, typ, target)
		}
	}
}

// addSchemas writes the schemas, and those that they lead to in other files.
func (r *description) addSchemas() {
	for i := 0; i < len(r.schemas); i++ {
		s, found := r.schemas[i], uses{}
		r.define(s.urn, s.place)
		r.gather(s.place, found)
		r.linkAll(s.urn, graph.EdgeReferences, found)
		r.records.Entities = append(r.records.Entities, graph.Entity{
			URN: s.urn, Type: graph.KindSchema, Name: s.name, Source: Source,
			Description: cmp.Or(s.Get("description").Prose(), s.Get("title").Prose()),
			Properties: graph.NewProperties(map[string]any{
				"fields": fields(s.Node), "required": s.Get("required").Texts(), graph.KeyDeprecated: flag(s.Get("deprecated")),
				graph.KeyContract: withProseApart(r.shape(s.place, s.name)),
			}),
		})
	}
}

// fields lists a schema's own properties as "name: type". Examples and
// defaults, where secrets turn up, are never read.
func fields(s *tree.Node) (list []string) {
	for name, property := range s.Get("properties").Members() {
		list = append(list, strings.TrimSuffix(name+": "+typeName(property), ": "))
	}
	for _, part := range s.Get("allOf").Items() {
		list = append(list, fields(part)...)
	}
	return list
}

func typeName(s *tree.Node) string {
	if ref := s.Get("$ref").Text(); ref != "" {
		return referenceName(ref)
	}
	if items := s.Get("items"); items != nil {
		return typeName(items) + "[]"
	}
	names := s.Get("type").Texts()
	for _, key := range []string{"allOf", "anyOf", "oneOf"} {
		for _, option := range s.Get(key).Items() {
			if name := typeName(option); name != "" {
				names = append(names, name)
			}
		}
	}
	return strings.Join(names, "|")
}

// flag returns true, or nil to leave a property out.
func flag(n *tree.Node) any {
	if strings.EqualFold(n.Text(), "true") {
		return true
	}
	return nil
}
