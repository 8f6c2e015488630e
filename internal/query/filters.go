package query

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/md"
)

// respellTypes reads a plural, or dbt's word for a table, as the type that it
// means, unless some entity really has it as its type.
func (c *call) respellTypes() {
	types := c.args.types()
	for i, typ := range types {
		meant := strings.TrimSuffix(typ, "s")
		if stem, ok := strings.CutSuffix(typ, "ies"); ok {
			meant = stem + "y"
		}
		meant = resolve.Type(meant)
		if meant == fileType || meant == string(impact.Mention) {
			if !c.knownTypes().names(typ) {
				types[i] = fileType
				c.args["types"] = []string(types)
			}
			continue
		}
		if meant == typ {
			continue
		}
		if known := c.knownTypes(); !known.names(typ) && known.names(meant) {
			c.note("the type %s was read as %s.", quoted(typ), quoted(meant))
			types[i] = meant
			c.args["types"] = []string(types)
		}
	}
}

func (v view) knownTypes() typeFilter { return slices.Sorted(maps.Keys(v.Counts().Types)) }

// noteUnknownTypes explains an empty answer that a misspelt type caused.
func (c *call) noteUnknownTypes(filter typeFilter) {
	if len(filter) == 0 {
		return
	}
	known := c.knownTypes()
	if i := slices.IndexFunc(filter, func(t string) bool { return !known.names(t) && t != fileType }); i >= 0 && len(known) > 0 {
		c.note("no entity has the type %s. The types are %s.", quoted(filter[i]), md.Brief(md.List(known, 30), 400))
	}
}

// noteUnknownSource explains an empty answer that a misspelt source caused.
func (c *call) noteUnknownSource(source string) {
	if source == "" {
		return
	}
	known := map[string]bool{}
	for id := range c.All() {
		for _, a := range c.Assertions(id) {
			if strings.EqualFold(a.Source, source) {
				return
			}
			known[a.Source] = true
		}
	}
	if delete(known, ""); len(known) == 0 {
		c.note("no entity has a source.")
		return
	}
	c.note("no entity has the source %s. The sources are %s.", quoted(source), md.Brief(md.List(slices.Sorted(maps.Keys(known)), 30), 400))
}
