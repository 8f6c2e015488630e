package impact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// ColumnUsers lists what the loss of a column's name would reach. A reader that
// names the column fails; one that has it by SELECT * only passes the loss on to
// its own readers. Readers that skip accepts are left out, with all that they lead to.
func ColumnUsers(g *graph.Graph, column graph.ID, skip func(reader graph.ID) bool) []Use {
	w := View{Graph: g}.columnWalk([]graph.ID{column}, graph.Downstream)
	if g.Type(g.Parent(column)) == graph.KindSemanticModel && g.Entity(column).Properties.Get("field_type") != "" {
		return w.fieldUsers(column, nil)
	}
	var uses []Use
	paths := map[graph.ID][]graph.ID{column: nil}
	for queue := []graph.ID{column}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		table, name := g.Parent(from), md.Code(g.Entity(from).Name)
		fed, gaps := w.fedBy(from), map[graph.ID]string{}
		for _, gap := range w.gapsOf(from) {
			gaps[gap.entity] = gap.reason
		}
		for _, reader := range w.candidateReaders(from, fed) {
			if reader == table || skip != nil && skip(reader) {
				continue
			}
			if fields := w.fieldsOf(reader, from); len(fields) > 0 {
				uses = append(uses, Use{ID: reader, Reliance: Direct, Reason: "its field " + md.Code(g.Entity(fields[0]).Name) + " names " + name, Path: paths[from]})
				for _, field := range fields {
					uses = append(uses, w.fieldUsers(field, paths[from])...)
				}
				continue
			}
			use := Use{ID: reader, Reliance: Direct, Reason: "names " + name, Path: paths[from]}
			copies, linked := fed[reader]
			names, known, kept := w.names(reader, from, linked)
			var lost []graph.ID // the reader's columns that go with it
			switch {
			case names: // it may have the column by * as well, and then mending it does not keep the copy
				lost = slices.DeleteFunc(copies, func(c graph.ID) bool {
					return len(kept) == 0 || slices.ContainsFunc(kept, func(o sqlparse.Output) bool { return strings.EqualFold(o.Name, g.Entity(c).Name) })
				})
			case linked && g.Type(reader) == graph.KindFile:
				use = w.use(from, reader)
				use.Path = paths[from]
			case linked && !known:
				use.Reason = "uses " + name
			case linked && g.Entity(reader).Properties.Get(graph.KeyContract) == "true" && len(copies) > 0:
				use.Reason = "its enforced contract has " + name
			case linked:
				use.Reliance, use.Reason, lost = Indirect, "only has it by `*`", copies
			case gaps[reader] != "" && g.Entity(reader).Properties.Get(graph.KeySQLFails) == "true" && !w.mayRead(reader, from): // it fails for want of another column
				continue
			case gaps[reader] != "":
				use.Reliance, use.Reason = Possible, md.Brief(gaps[reader], reasonBytes)
			default:
				continue
			}
			uses = append(uses, use)
			for _, next := range lost {
				if _, seen := paths[next]; !seen {
					paths[next], queue = append(slices.Clip(paths[from]), reader), append(queue, next)
				}
			}
		}
	}
	return uses
}

// mayRead is false only for SQL that has neither a column's name nor a star.
func (w columnWalk) mayRead(reader, column graph.ID) bool {
	p := w.Entity(reader).Properties
	sql := strings.ToLower(cmp.Or(p.Get(graph.KeyCompiledSQL), p.Get(graph.KeySQL), "*"))
	return strings.Contains(sql, "*") || strings.Contains(sql, strings.ToLower(w.Entity(column).Name))
}

// fedBy finds the entities that have an edge from a column, each with its own columns that are copies of it.
func (w columnWalk) fedBy(column graph.ID) map[graph.ID][]graph.ID {
	fed := map[graph.ID][]graph.ID{}
	for _, other := range w.Sorted(append(w.known(column), w.carriers(column)...)) {
		reader := other
		if w.Type(other) == graph.KindColumn {
			reader = cmp.Or(w.Parent(other), other)
		}
		copies := fed[reader]
		if reader != other && w.Derivation(column, other).keepsValues() {
			copies = append(copies, other)
		}
		fed[reader] = copies
	}
	return fed
}

var plainName = lazyregexp.New(`^\w+$`)

// candidateReaders lists all that may name a column. SQL can name one to no effect, and so without an edge.
func (w columnWalk) candidateReaders(column graph.ID, fed map[graph.ID][]graph.ID) (ids []graph.ID) {
	for reader := range fed {
		ids = append(ids, reader)
	}
	for _, gap := range w.gapsOf(column) {
		ids = append(ids, gap.entity)
	}
	if table := w.Parent(column); table != graph.None {
		name := strings.ToLower(w.Entity(column).Name)
		plain := plainName.MatchString(name)
		for _, reader := range w.readers(table, map[graph.ID]bool{}) {
			// Most readers are ruled out sooner by their properties' raw text, in which only a plain name is sure to be as written.
			if e := w.Entity(reader); e.Type == graph.KindTable && (!plain || strings.Contains(strings.ToLower(string(e.Properties)), name)) {
				ids = append(ids, reader)
			}
		}
	}
	return w.Sorted(ids)
}

// names reports whether the SQL of a model or view would fail without a column, if that can be known.
// Kept lists the columns that it would still select, if those are known.
func (w columnWalk) names(reader, column graph.ID, linked bool) (names, known bool, kept []sqlparse.Output) {
	e, table, name := w.Entity(reader), w.Parent(column), w.Entity(column).Name
	sql := e.Properties.Get(graph.KeyCompiledSQL)
	if e.Source != graph.SourceDBT {
		sql = e.Properties.Get(graph.KeySQL)
	}
	if e.Type != graph.KindTable || sql == "" || table == graph.None || e.Properties.Get(graph.KeyLanguage) != "" {
		return false, false, nil
	}
	if field, isField := w.ownName(column); isField { // SQL may reach it through an alias, so only its last name is sure to be there
		return linked && strings.Contains(strings.ToLower(sql), field), true, nil
	}
	if !strings.Contains(strings.ToLower(sql), strings.ToLower(name)) {
		return false, strings.Contains(sql, "*"), nil
	}
	platform, _, _ := strings.Cut(strings.TrimPrefix(w.Entity(table).URN, "table:"), "/")
	dialect := sqlparse.DialectOf(platform)
	if w.IsEphemeral(table) { // its SQL is part of the reader's, so only what the reader's author wrote tells
		words := strings.Fields(strings.NewReplacer(`"`, "", "`", "").Replace(sqlparse.Normalize(e.Properties.Get(graph.KeySQL), dialect)))
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, name) }), true, nil
	}
	if linked && !strings.Contains(sql, "*") { // its edge can come from nothing but the name, so the SQL need not be parsed
		return true, true, nil
	}
	inputs := append([]graph.ID{table}, w.inputs(reader, map[graph.ID]bool{})...)
	found := false
	l, err := sqlparse.Trace(sql, dialect, func(n sqlparse.Name) sqlparse.Relation {
		input := w.tableNamed(inputs, n)
		if input == graph.None {
			return sqlparse.Relation{}
		}
		// A table with no columns would pass for one whose columns are not known.
		rel := sqlparse.Relation{Name: sqlparse.Name{Table: w.Entity(input).URN}}
		if input == table {
			found, rel.Columns = true, []string{" "}
		}
		for _, c := range w.Columns(input) {
			if c != column && w.Entity(c).Properties.Get(graph.KeyInSQL) != "false" {
				rel.Columns = append(rel.Columns, w.Entity(c).Name)
			}
		}
		return rel
	})
	if err != nil || !found {
		return false, false, nil
	}
	names = slices.ContainsFunc(l.Missing, func(m sqlparse.Missing) bool {
		return strings.EqualFold(m.Column, name) && slices.Contains(m.Tables, sqlparse.Name{Table: w.Entity(table).URN})
	})
	if !l.Open {
		kept = l.Columns
	}
	// It may have been put down to a table whose columns are not known.
	return names, names || !slices.ContainsFunc(l.Named, func(s sqlparse.Source) bool {
		return strings.EqualFold(s.Column, name) && w.Lookup(s.Table.Table+"#"+name) == graph.None
	}), kept
}

// inputs lists the tables that a model's SQL reads, those beneath ephemeral models too.
func (w columnWalk) inputs(reader graph.ID, seen map[graph.ID]bool) (ids []graph.ID) {
	for other := range w.Neighbors(reader, graph.Upstream) {
		if w.Type(other) != graph.KindTable || seen[other] {
			continue
		}
		if seen[other] = true; w.IsEphemeral(other) {
			ids = append(ids, w.inputs(other, seen)...)
		} else {
			ids = append(ids, other)
		}
	}
	return w.Sorted(ids)
}

// tableNamed picks the table that SQL means. The schema may be a developer's, so it only decides between namesakes.
func (w columnWalk) tableNamed(tables []graph.ID, n sqlparse.Name) graph.ID {
	for _, name := range []string{n.Schema + "." + n.Table, n.Table} {
		for _, id := range tables {
			urn, name := strings.ToLower(graph.PlainName(w.Entity(id).URN)), strings.ToLower(name)
			if rest, ok := strings.CutSuffix(urn, name); ok && strings.TrimRight(rest, ".:/") != rest {
				return id
			}
		}
	}
	return graph.None
}
