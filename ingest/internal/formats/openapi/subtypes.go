package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/tree"
)

// family knows which named schemas extend which. Where a schema with a discriminator
// is used, any of its subtypes may travel in its place.
type family struct {
	// inherits holds the references by which a named schema takes in its parent. They do not stand for its siblings.
	inherits map[*tree.Node]bool
	parents  map[*tree.Node][]place
	children map[*tree.Node][]schema
	subtypes map[*tree.Node]map[string]string // found so far
}

// relate notes what each of the listed schemas extends.
func (r *description) relate() {
	r.family = family{map[*tree.Node]bool{}, map[*tree.Node][]place{}, map[*tree.Node][]schema{}, map[*tree.Node]map[string]string{}}
	for _, s := range r.schemas {
		for _, part := range s.Get("allOf").Items() {
			if from := (place{part, s.file}); from.reference() != "" {
				parent := r.resolved(from)
				r.inherits[part], r.parents[s.Node], r.children[parent.Node] = true, append(r.parents[s.Node], parent), append(r.children[parent.Node], s)
			}
		}
	}
}

// discriminating returns the schema that declares the discriminator of another, which may be an ancestor, or no node.
func (r *description) discriminating(p place) place {
	seen := map[*tree.Node]bool{}
	for line := []place{p}; len(line) > 0; line = line[1:] {
		if p := line[0]; p.Get("discriminator") != nil {
			return p
		} else if !seen[p.Node] {
			seen[p.Node], line = true, append(line, r.parents[p.Node]...)
		}
	}
	return place{}
}

// subtypesAt returns the schema that a use of a schema takes its discriminator from, and the URNs of
// the subtypes by their value of it. Those that a oneOf or anyOf lists are ordinary choices, and are left out.
func (r *description) subtypesAt(use place) (holder place, subtypes map[string]string) {
	if r.inherits[use.Node] || use.reference() == "" && (r.named[use.Node] != "" || use.Get("discriminator") == nil) {
		return place{}, nil
	}
	base := r.resolved(use)
	if holder = r.discriminating(base); holder.Node == nil || cmp.Or(base.Get("oneOf"), base.Get("anyOf")) != nil {
		return place{}, nil
	}
	if subtypes, found := r.subtypes[base.Node]; found {
		return holder, subtypes
	}
	subtypes = map[string]string{}
	heirs := r.descendants(base)
	mapped := map[string]bool{}
	for value, target := range holder.Get("discriminator", "mapping").Members() {
		urn := r.mappedTo(place{target, holder.file})
		if _, isHeir := heirs[urn]; urn != "" && (isHeir || holder.Node == base.Node) {
			subtypes[value], mapped[urn] = urn, true
		}
	}
	for urn, s := range heirs {
		if !mapped[urn] {
			subtypes[cmp.Or(s.Get("x-discriminator-value").Text(), s.Get("x-ms-discriminator-value").Text(), s.name)] = urn
		}
	}
	r.subtypes[base.Node] = subtypes
	return holder, subtypes
}

func (r *description) descendants(base place) map[string]schema {
	heirs := map[string]schema{}
	for line := slices.Clone(r.children[base.Node]); len(line) > 0; line = line[1:] {
		if _, seen := heirs[line[0].urn]; !seen {
			heirs[line[0].urn], line = line[0], append(line, r.children[line[0].Node]...)
		}
	}
	return heirs
}

// mappedTo returns the URN of the schema that a value of a mapping names, by a reference or by its bare name.
func (r *description) mappedTo(target place) string {
	if listed := r.root.Get("components", "schemas", target.Text()); listed != nil {
		return r.named[listed]
	}
	if !strings.ContainsAny(target.Text(), "#/.") {
		r.warn(target, "a discriminator's mapping names no schema")
		return ""
	}
	return r.schemaOf(place{&tree.Node{Kind: tree.Map, Line: target.Line, Keys: []string{"$ref"}, Values: []*tree.Node{target.Node}}, target.file})
}

// discriminator writes the member that tells a schema's variants apart, and the values that it takes.
// A variant that the mapping leaves out goes by its schema's name.
func discriminator(p place, subtypes map[string]string) object {
	declared := p.Get("discriminator")
	values, mapped := []string{}, map[string]bool{}
	for value, target := range declared.Get("mapping").Members() {
		values, mapped[referenceName(target.Text())], mapped[target.Text()] = append(values, value), true, true
	}
	for _, variant := range slices.Concat(p.Get("oneOf").Items(), p.Get("anyOf").Items()) {
		if ref := variant.Get("$ref").Text(); ref != "" && !mapped[referenceName(ref)] {
			values = append(values, referenceName(ref))
		}
	}
	written := object{"propertyName": cmp.Or(declared.Get("propertyName").Text(), declared.Text())} // in 2.0 it is only the name
	if len(subtypes) > 0 {
		shapes := object{}
		for value, urn := range subtypes {
			shapes[value] = object{"$ref": urn}
		}
		values, written["subtypes"] = slices.Collect(maps.Keys(subtypes)), shapes
	}
	slices.Sort(values)
	written["values"] = slices.Compact(values)
	return written
}
