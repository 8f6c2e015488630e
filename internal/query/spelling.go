package query

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

var (
	jinjaCall = regexp.MustCompile(`^(?:\{\{-?\s*)?(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]\s*\)(?:\s*-?\}\})?$`)
	modelFile = regexp.MustCompile(`(?i)\.(sql|py|csv)$`)
)

// tableWords are what people call the things that have the type table.
var tableWords = []string{"table", "model", "view", "source", "seed", "snapshot"}

// exactly lists the entities that have a name as their URN or an alias.
func (v view) exactly(name string) []graph.ID {
	if id := v.Lookup(name); id != graph.None {
		return []graph.ID{id}
	}
	return v.Claimants(name)
}

func (v view) withAlias(ids []graph.ID, fits func(alias string) bool) []graph.ID {
	return slices.DeleteFunc(ids, func(id graph.ID) bool { return !slices.ContainsFunc(v.Entity(id).Aliases, fits) })
}

// byJinja reads a model's own way of naming a table: ref('orders') or source('shop', 'orders').
func (v view) byJinja(ref string) []graph.ID {
	m := jinjaCall.FindStringSubmatch(ref)
	if m == nil {
		return nil
	}
	function, scope, name := m[1], m[2], m[3]
	return v.withAlias(v.KeepType(v.Named(name), "table"), func(uniqueID string) bool {
		kind, rest, _ := strings.Cut(uniqueID, ".")
		if function == "source" {
			return kind == "source" && strings.HasSuffix(rest, "."+scope+"."+name)
		}
		return kind != "source" && slices.Contains(tableWords, kind) && (scope == "" || strings.HasPrefix(rest, scope+"."))
	})
}

// byFile reads a model's path as an editor has it, which starts above or below the project's folder.
func (v view) byFile(ref string) []graph.ID {
	if !modelFile.MatchString(ref) {
		return nil
	}
	file := path.Clean(strings.ReplaceAll(ref, `\`, "/"))
	for rest := file; strings.Contains(rest, "/"); _, rest, _ = strings.Cut(rest, "/") {
		if ids := v.exactly(rest); len(ids) > 0 {
			return ids
		}
	}
	return v.withAlias(v.Named(modelFile.ReplaceAllString(path.Base(file), "")), func(alias string) bool {
		return strings.HasSuffix(alias, "/"+file)
	})
}

// byEnd reads the end of the name of a table that is only a placeholder, and so has no shorter forms.
func (v view) byEnd(ref string) (ids []graph.ID) {
	ref = strings.ToLower(ref)
	for id := range v.OfType(graph.KindTable) {
		if v.Placeholder(id) {
			if rest, ok := strings.CutSuffix(strings.ToLower(v.Entity(id).URN), ref); ok && strings.TrimRight(rest, ".:/") != rest {
				ids = append(ids, id)
			}
		}
	}
	return v.Sorted(ids)
}

// byDot reads table.column.
func (v view) byDot(ref string) []graph.ID {
	dot := strings.LastIndexByte(ref, '.')
	if dot <= 0 {
		return nil
	}
	var columns []graph.ID
	for _, table := range v.KeepType(v.candidates(ref[:dot]), "table") {
		if id := v.Column(table, ref[dot+1:]); id != graph.None {
			columns = append(columns, id)
		}
	}
	return columns
}

// respellTypes reads a plural, or dbt's word for a table, as the type that it
// means, unless some entity really has it as its type.
func (c *call) respellTypes() {
	types := c.args.types()
	for i, typ := range types {
		meant := strings.TrimSuffix(typ, "s")
		if stem, ok := strings.CutSuffix(typ, "ies"); ok {
			meant = stem + "y"
		}
		if slices.Contains(tableWords, meant) {
			meant = "table"
		}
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
