package describe

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Describer returns the entity whose description an entity shows: itself or,
// for an undocumented column, the nearest documented one that it is a copy of.
func (v View) Describer(id graph.ID) graph.ID {
	if v.Type(id) != graph.KindColumn || v.Entity(id).Description != "" {
		return id
	}
	for _, level := range v.ValueFlow([]graph.ID{id}, graph.Upstream, true).Levels[1:] {
		if level = slices.DeleteFunc(level, func(c graph.ID) bool { return v.Entity(c).Description == "" }); len(level) > 0 {
			return slices.MinFunc(level, v.Compare)
		}
	}
	return id
}

// Description returns about so many bytes of an entity's description, on one line.
func (v View) Description(id graph.ID, bytes int) string {
	from := v.Describer(id)
	text := md.Brief(v.Entity(from).Description, bytes)
	if from != id {
		text += " (inherited from " + v.Label(from) + ")"
	}
	return text
}

// sensitive are the words that mark data as needing care.
var sensitive = []string{"pii", "phi", "pci", "gdpr", "personal", "sensitive", "confidential", "restricted"}

// Marks lists the tags that follow an entity's data downstream: all of a
// column's, but of anything else only sensitive ones, since the likes of
// "nightly" say nothing of the data. A property such as pii=true counts as a tag.
func (v View) Marks(id graph.ID) []string {
	p := v.Entity(id).Properties
	if p == "" {
		return nil
	}
	isSensitive := func(word string) bool {
		return slices.ContainsFunc(sensitive, func(s string) bool { return strings.Contains(strings.ToLower(word), s) })
	}
	marks := slices.DeleteFunc(p.List(graph.KeyTags), func(tag string) bool { return v.Type(id) != graph.KindColumn && !isSensitive(tag) })
	for _, flags := range []graph.Properties{p, graph.Properties(p.Get(graph.KeyMeta))} {
		for key, value := range flags.All() {
			if value == "true" && isSensitive(key) {
				marks = append(marks, key)
			}
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}
