package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// maxShapes bounds the schemas written for one description, since parts that have no name are written out at each use.
const maxShapes = 2_000_000

// constraints are the keywords of JSON Schema that say which values fit, and hold no schema.
var constraints = []string{
	"type", "format", "pattern", "nullable", "readOnly", "writeOnly", "multipleOf", "uniqueItems", "dependentRequired",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength",
	"minItems", "maxItems", "minProperties", "maxProperties", "minContains", "maxContains",
}

// shape writes what a schema demands of a value, which is held under a name.
// Examples and defaults, where secrets turn up, are never read.
func (r *description) shape(p place, name string) any {
	if p.Is(tree.Literal) {
		return p.Property("")
	}
	if r.shapes++; r.shapes > maxShapes {
		r.err = cmp.Or(r.err, reader.Errorf(0, "its schemas come to more than %d when written out, which is the limit; name the shared ones under components", maxShapes))
		return nil
	}
	shape := object{}
	for key, value := range p.Members() {
		at := place{value, p.file}
		switch {
		case slices.Contains(constraints, key):
			shape.set(key, value.Property(""))
		case key == "x-nullable":
			shape.set("nullable", flag(value))
		case key == "required" && value.Is(tree.List):
			shape[key] = slices.Sorted(slices.Values(value.Texts()))
		case key == "enum" || key == "const":
			shape["enum"] = allowed(value, key == "const", name)
		case key == "discriminator":
			shape[key] = discriminator(p, nil)
		case slices.Contains(subschemas, key):
			shape[key] = r.shapeOfEach(at, name)
		case slices.Contains(namedSubschemas, key):
			members := object{}
			for member, node := range value.Members() {
				members[member] = r.shape(place{node, p.file}, member)
				r.describe(members[member], place{node, p.file})
			}
			shape.set(key, members)
		}
	}
	if shape["type"] == "file" { // 2.0
		shape["type"], shape["format"] = "string", "binary"
	}
	if holder, subtypes := r.subtypesAt(p); len(subtypes) > 0 {
		shape["discriminator"], r.shapes = discriminator(holder, subtypes), r.shapes+len(subtypes)
	}
	if p.reference() != "" {
		r.refer(shape, p, name)
	}
	return shape
}

func (r *description) shapeOfEach(p place, name string) any {
	if !p.Is(tree.List) {
		return r.shape(p, name)
	}
	list := make([]any, len(p.Values))
	for i, node := range p.Values {
		list[i] = r.shape(place{node, p.file}, name)
	}
	return list
}

// refer gives a shape its reference: a schema's URN, or else the part of a schema that it points to, written out.
func (r *description) refer(shape object, from place, name string) {
	urn := r.schemaOf(from)
	switch to, _ := r.follow(from); {
	case to.Node == nil || slices.Contains(r.inlining, to.Node) || len(r.inlining) == maxHops:
		file, pointer, _ := strings.Cut(from.reference(), "#")
		shape["$ref"] = redact.URL(file) + "#" + redact.Text(pointer) // which names nothing
	case r.named[to.Node] == urn:
		shape["$ref"] = urn
	default:
		r.inlining = append(r.inlining, to.Node)
		parts, _ := shape["allOf"].([]any)
		shape["allOf"] = append(parts, r.shape(to, name))
		r.inlining = r.inlining[:len(r.inlining)-1]
	}
}

// allowed lists the values of an enum or a const. The only value of something named like a secret is that secret.
func allowed(n *tree.Node, constant bool, name string) (values []any) {
	items := n.Items()
	if constant {
		items = []*tree.Node{n}
	}
	if len(items) > 1 {
		name = ""
	}
	for _, item := range items {
		values = append(values, item.Property(name))
	}
	return values
}
