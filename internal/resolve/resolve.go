// Package resolve finds the entities that a name can mean, as people, editors and models write it.
// It only lists candidates: choosing among them, and wording a failure, is left to the caller.
package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Names reads names in one graph.
type Names struct{ impact.View }

// In returns the names of a graph.
func In(g *graph.Graph) Names { return Names{impact.View{Graph: g}} }

// Candidates lists the entities that ref can mean, in its most exact reading that means any.
func (n Names) Candidates(ref string) []graph.ID {
	if ids := n.exactly(ref); len(ids) > 0 {
		// An edge that used a bare name made a placeholder, which must not hide the table of that name.
		if n.Placeholder(ids[0]) {
			if named := n.Named(ref); len(n.KeepType(named, graph.KindTable)) == 1 {
				return named
			}
		}
		return ids
	}
	// A path stands for all that its file defines, and not only for the file.
	if ids := slices.DeleteFunc(n.Named(ref), func(id graph.ID) bool { return n.Type(id) == graph.KindFile }); len(ids) > 0 {
		return ids
	}
	unquoted := strings.NewReplacer(`"`, "", "`", "").Replace(ref) // as in SQL
	for _, name := range []string{strings.ToLower(ref), "table:" + unquoted, "table:" + strings.ToLower(unquoted), "tool:" + ref, "model:" + strings.ToLower(ref)} {
		if ids := n.exactly(name); len(ids) > 0 {
			return ids
		}
	}
	if ids := append(n.byJinja(ref), n.byFile(ref)...); len(ids) > 0 {
		return ids
	}
	typ, name, _ := strings.Cut(ref, ":")
	return n.KeepType(n.Named(name), typ)
}

// Loosely also reads the forms that are tried last: table.column, and the end of a placeholder's name.
func (n Names) Loosely(ref string) []graph.ID {
	if ids := n.Candidates(ref); len(ids) > 0 {
		return ids
	} else if ids = n.byDot(ref); len(ids) > 0 {
		return ids
	}
	return n.byEnd(ref)
}

// InAnyStyle is [Names.Loosely] for a name that may be in another letter style: orderId for order_id.
func (n Names) InAnyStyle(name string) []graph.ID {
	if ids := n.Loosely(name); len(ids) > 0 || strings.ContainsAny(name, ".#/: ") {
		return ids
	}
	for _, separator := range []string{"_", "", "-"} {
		if ids := n.Named(strings.ReplaceAll(keywords.Spaced(name), " ", separator)); len(ids) > 0 {
			return ids
		}
	}
	return nil
}

// Type reads what people call a type: a table may be a model or a view.
func Type(word string) string {
	switch {
	case slices.Contains(tableWords, word):
		return graph.KindTable
	case word == "rpc" || word == "endpoint" || word == "route":
		return graph.KindOperation
	case word == "dag" || word == "pipeline":
		return graph.KindJob
	}
	return word
}

// WithoutExtension drops the ending of a model's file.
func WithoutExtension(ref string) string { return modelFile.ReplaceAllString(ref, "") }

var (
	jinjaCall = lazyregexp.New(`^(?:\{\{-?\s*)?(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]\s*\)(?:\s*-?\}\})?$`)
	modelFile = lazyregexp.New(`(?i)\.(sql|py|csv)$`)
)

// tableWords are what people call the things that have the type table.
var tableWords = []string{"table", "model", "view", "source", "seed", "snapshot"}

// exactly lists the entities that have a name as their URN or an alias.
func (n Names) exactly(name string) []graph.ID {
	if id := n.Lookup(name); id != graph.None {
		return []graph.ID{id}
	}
	return n.Claimants(name)
}

func (n Names) withAlias(ids []graph.ID, fits func(alias string) bool) []graph.ID {
	return slices.DeleteFunc(ids, func(id graph.ID) bool { return !slices.ContainsFunc(n.Entity(id).Aliases, fits) })
}

// byJinja reads a model's own way of naming a table: ref('orders') or source('shop', 'orders').
func (n Names) byJinja(ref string) []graph.ID {
	m := jinjaCall.FindStringSubmatch(ref)
	if m == nil {
		return nil
	}
	function, scope, name := m[1], m[2], m[3]
	return n.withAlias(n.KeepType(n.Named(name), graph.KindTable), func(uniqueID string) bool {
		kind, rest, _ := strings.Cut(uniqueID, ".")
		if function == "source" {
			return kind == "source" && strings.HasSuffix(rest, "."+scope+"."+name)
		}
		return kind != "source" && slices.Contains(tableWords, kind) && (scope == "" || strings.HasPrefix(rest, scope+"."))
	})
}

// byFile reads a model's path as an editor has it, which starts above or below the project's folder.
func (n Names) byFile(ref string) []graph.ID {
	if !modelFile.MatchString(ref) {
		return nil
	}
	file := path.Clean(strings.ReplaceAll(ref, `\`, "/"))
	for rest := file; strings.Contains(rest, "/"); _, rest, _ = strings.Cut(rest, "/") {
		if ids := n.exactly(rest); len(ids) > 0 {
			return ids
		}
	}
	return n.withAlias(n.Named(modelFile.ReplaceAllString(path.Base(file), "")), func(alias string) bool {
		return strings.HasSuffix(alias, "/"+file)
	})
}

// byEnd reads the end of the name of a table that is only a placeholder, and so has no shorter forms.
func (n Names) byEnd(ref string) (ids []graph.ID) {
	ref = strings.ToLower(ref)
	for id := range n.OfType(graph.KindTable) {
		if n.Placeholder(id) {
			if rest, ok := strings.CutSuffix(strings.ToLower(graph.PlainName(n.Entity(id).URN)), ref); ok && strings.TrimRight(rest, ".:/") != rest {
				ids = append(ids, id)
			}
		}
	}
	return n.Sorted(ids)
}

// Field returns the column of a table that has a name in the database or else in a model, or None.
func (n Names) Field(table graph.ID, name string) graph.ID {
	if id := n.Column(table, name); id != graph.None {
		return id
	}
	for _, id := range n.Columns(table) {
		if slices.Contains(n.Entity(id).Properties.List(graph.KeyFields), name) {
			return id
		}
	}
	return graph.None
}

// byDot reads table.column.
func (n Names) byDot(ref string) []graph.ID {
	dot := strings.LastIndexByte(ref, '.')
	if dot <= 0 {
		return nil
	}
	var columns []graph.ID
	for _, table := range n.KeepType(n.Candidates(ref[:dot]), graph.KindTable) {
		if id := n.Field(table, ref[dot+1:]); id != graph.None {
			columns = append(columns, id)
		}
	}
	return columns
}
