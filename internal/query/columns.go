package query

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// describer returns the entity whose description an entity shows: itself or,
// for an undocumented column, the nearest documented one that it is a copy of.
func (v view) describer(id graph.ID) graph.ID {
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

// description returns about so many bytes of an entity's description, on one line.
func (v view) description(id graph.ID, bytes int) string {
	from := v.describer(id)
	text := md.Brief(v.Entity(from).Description, bytes)
	if from != id {
		text += " (inherited from " + v.label(from) + ")"
	}
	return text
}

// sensitive are the words that mark data as needing care.
var sensitive = []string{"pii", "phi", "pci", "gdpr", "personal", "sensitive", "confidential", "restricted"}

// marks lists the tags that follow an entity's data downstream: all of a
// column's, but of anything else only sensitive ones, since the likes of
// "nightly" say nothing of the data. A property such as pii=true counts as a tag.
func (v view) marks(id graph.ID) []string {
	p := v.Entity(id).Properties
	if p == "" {
		return nil
	}
	isSensitive := func(word string) bool {
		return slices.ContainsFunc(sensitive, func(s string) bool { return strings.Contains(strings.ToLower(word), s) })
	}
	marks := slices.DeleteFunc(p.List("tags"), func(tag string) bool { return v.Type(id) != graph.KindColumn && !isSensitive(tag) })
	for _, flags := range []graph.Properties{p, graph.Properties(p.Get("meta"))} {
		for key, value := range flags.All() {
			if value == "true" && isSensitive(key) {
				marks = append(marks, key)
			}
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}
