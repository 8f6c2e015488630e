package check

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Several SQL files may speak of one table: a schema for each dialect, or a whole schema and the migrations that alter it.

// withEdits returns both versions of a schema's entities. Of a column or routine that several
// files define, it keeps the definition that was edited, which the others would otherwise hide.
func withEdits(pairs []*pair) (was, now []graph.Entity) {
	editor, gained := map[string]*pair{}, map[string]bool{}
	var dropped []string
	for _, p := range pairs {
		if p.untouched || p.kind() != sqlKind {
			continue
		}
		before, after := byURN(p.was.Entities), byURN(p.now.Entities)
		for urn, e := range after {
			gained[urn] = gained[urn] || before[urn] == nil
			if editor[urn] == nil && e.Type != graph.KindTable && before[urn] != nil && definedAs(before[urn]) != definedAs(e) {
				editor[urn] = p
			}
		}
		for urn, e := range before {
			if table := after[tableOf(urn)]; editor[urn] == nil && table != nil && after[urn] == nil && !isAltered(e) {
				editor[urn], dropped = p, append(dropped, urn)
			}
		}
	}
	for _, urn := range dropped {
		if gained[urn] { // it has moved to another file
			delete(editor, urn)
		}
	}
	for _, p := range pairs {
		hidden := func(e graph.Entity) bool { return editor[e.URN] != nil && editor[e.URN] != p }
		was, now = append(was, slices.DeleteFunc(slices.Clone(p.was.Entities), hidden)...), append(now, slices.DeleteFunc(slices.Clone(p.now.Entities), hidden)...)
	}
	return was, now
}

func byURN(entities []graph.Entity) map[string]*graph.Entity {
	all := make(map[string]*graph.Entity, len(entities))
	for i := range entities {
		all[entities[i].URN] = &entities[i]
	}
	return all
}

func definedAs(e *graph.Entity) (values [6]string) {
	for i, key := range []string{graph.KeyDataType, graph.KeyNullable, graph.KeyHasDefault, graph.KeyValues, graph.KeyShape, graph.KeySQL} {
		values[i] = e.Properties.Get(key)
	}
	return values
}

// isAltered reports whether a column is known from an ALTER TABLE in files that do not create its table.
func isAltered(c *graph.Entity) bool {
	return c.Type == graph.KindColumn && c.Source == sqlKind && c.Properties.Get(graph.KeyPosition) == ""
}

// onlyAltered reports whether nothing is known of a table but such columns.
func (n *node) onlyAltered() bool {
	return n.Source == sqlKind && len(n.columns) > 0 && !n.closed() && n.is[graph.KeySQL] == ""
}

// judgeAltered judges the columns that are newly named by an ALTER TABLE of a table that other files create.
func (t *tables) judgeAltered(j *judge, now *node) {
	for _, urn := range sortedKeys(now.columns) {
		c := t.altered[urn]
		if c == nil || now.is[graph.KeySQL] != "" {
			continue
		}
		id, earlier := j.after.Lookup(urn), t.earlierColumns(urn)
		dataType := c.Properties.Get(graph.KeyDataType)
		switch notNull := c.Properties.Get(graph.KeyNullable) == "false"; {
		case len(earlier) == 0 && dataType != "":
			t.judgeNewColumn(j, now, c)
		case notNull && (len(earlier) == 0 || slices.ContainsFunc(earlier, func(e *graph.Entity) bool { return e.Properties.Get(graph.KeyNullable) != "false" })):
			j.add(nowRequired, id, nil)
		case dataType != "" && !slices.ContainsFunc(earlier, func(e *graph.Entity) bool {
			return parseType(dataType).holds(parseType(e.Properties.Get(graph.KeyDataType)))
		}):
			j.add(Finding{Kind: "column-retyped", Change: "type changed to " + md.Code(dataType) + ", which may not hold its values", Verdict: Risky}, id, nil)
		}
	}
}

// earlierColumns lists the definitions that a column had in any table of its table's name.
func (t *tables) earlierColumns(urn string) (columns []*graph.Entity) {
	for _, n := range t.was.order {
		if c := n.columns[n.URN+"#"+lastPart(urn)]; c != nil && lastPart(n.URN) == lastPart(tableOf(urn)) {
			columns = append(columns, c)
		}
	}
	return columns
}

// alterations gives the columns that an edit newly names in an ALTER TABLE of a table that other files create.
func alterations(pairs []*pair) map[string]*graph.Entity {
	type statement struct {
		urn    string
		values [6]string
	}
	all, had := map[string]*graph.Entity{}, map[statement]bool{} // a statement that moves to another file is not new
	for _, p := range pairs {
		for i := range p.was.Entities {
			if e := &p.was.Entities[i]; isAltered(e) {
				had[statement{e.URN, definedAs(e)}] = true
			}
		}
	}
	for _, p := range pairs {
		before := byURN(p.was.Entities)
		for i := range p.now.Entities {
			e := &p.now.Entities[i]
			if isAltered(e) && before[e.URN] == nil && !had[statement{e.URN, definedAs(e)}] && (all[e.URN] == nil || isRequired(e)) {
				all[e.URN] = e
			}
		}
	}
	return all
}
