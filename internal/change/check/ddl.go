package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
)

// DDL in the strings of a program may take away what another file, such as a whole schema, still defines.
// The graph then shows no change, so the statements are tried on each table as it was.

var takesAway = lazyregexp.New(`(?i)\b(drop|rename)\s`)

// tablePart is a column or a unique key of a table or, if it is zero, all of the table.
type tablePart struct{ column, key string }

// judgeDDL judges what the changed source files newly drop or rename.
func (j *judge) judgeDDL(files changedFiles) {
	was, now := files.alterations(files.was), files.alterations(files.now)
	fresh := slices.DeleteFunc(slices.Clone(now), func(f ingest.Fragment) bool {
		return !takesAway.MatchString(f.Text) || slices.ContainsFunc(was, func(old ingest.Fragment) bool { return old.Text == f.Text })
	})
	if len(fresh) == 0 {
		return
	}
	site := func(f ingest.Fragment) []graph.Site {
		return []graph.Site{{Repository: files.repository, Path: f.File, Line: f.Line}}
	}
	for _, id := range slices.SortedFunc(j.before.OfType(graph.KindTable), j.before.Compare) {
		table := j.before.Entity(id)
		if table.Source != sqlKind && table.Source != ormKind || !slices.ContainsFunc(j.before.Sites(id), j.isHere) || !mayAlter(fresh, table) {
			continue
		}
		earlier, later := lostBy(was, j.before, id), lostBy(now, j.before, id)
		for _, part := range partsOf(j.before, id) {
			if by := later[part]; by != nil && earlier[part] == nil && j.addLostPart(table, part) {
				j.findings[len(j.findings)-1].Sites = site(*by)
			}
		}
	}
	for _, f := range fresh {
		for _, p := range sqlparse.NewSchema(sqlparse.Guess(f.Text)).Read(f.Text) {
			if p.Unparsed && impact.ClassOf(f.File) == impact.ClassMigration && !slices.ContainsFunc(j.findings, func(old Finding) bool { return old.URN == f.File }) {
				j.unreadFile(Gap{Subject: f.File, Reason: "a statement was not understood: " + md.Brief(redact.Message(p.Message), 300), Sites: site(f)})
			}
		}
	}
}

func (c changedFiles) alterations(s side) (all []ingest.Fragment) {
	for _, file := range c.paths {
		if ingest.IsApplication(file) {
			text, _ := s.read(file) // it is empty in the version that lacks it
			all = append(all, ingest.Alterations(file, text)...)
		}
	}
	return all
}

// mayAlter reports whether some SQL names a table, or may name one of its indexes.
func mayAlter(fragments []ingest.Fragment, table *graph.Entity) bool {
	return slices.ContainsFunc(fragments, func(f ingest.Fragment) bool {
		text := strings.ToLower(f.Text)
		return strings.Contains(text, strings.ToLower(table.Name)) || strings.Contains(text, "index") && table.Properties.Get(keyUniqueKeys) != ""
	})
}

func partsOf(g *graph.Graph, table graph.ID) []tablePart {
	parts := []tablePart{{}}
	for _, column := range g.Columns(table) {
		parts = append(parts, tablePart{column: g.Entity(column).Name})
	}
	for _, key := range uniqueKeys(g.Entity(table)) {
		parts = append(parts, tablePart{key: key})
	}
	return parts
}

// lostBy applies fragments to a table, and gives the one that took each part away for good.
func lostBy(fragments []ingest.Fragment, g *graph.Graph, id graph.ID) map[tablePart]*ingest.Fragment {
	schema, lost := schemaOf(g, id, fragments), map[tablePart]*ingest.Fragment{}
	if len(schema.Tables()) == 0 {
		return nil
	}
	name := schema.Tables()[0].Name
	find := func() *sqlparse.Table {
		for _, t := range schema.Tables() {
			if strings.EqualFold(t.Name.String(), name.String()) && !t.Partial {
				return t
			}
		}
		return nil
	}
	for i, f := range fragments {
		had := slices.DeleteFunc(partsOf(g, id), func(part tablePart) bool { return !part.isIn(find()) })
		schema.Read(f.Text) // what it says of other tables fails
		for _, part := range had {
			if takesAway.MatchString(f.Text) && !part.isIn(find()) {
				lost[part] = &fragments[i]
			}
		}
	}
	// What is made again is not lost, and what goes with its table or column is not told apart.
	table := find()
	maps.DeleteFunc(lost, func(part tablePart, _ *ingest.Fragment) bool {
		return part.isIn(table) || table == nil && part != tablePart{} ||
			slices.ContainsFunc(pathWord.FindAllString(part.key, -1), func(name string) bool {
				return g.Lookup(graph.ColumnURN(g.Entity(id).URN, name)) != graph.None && !tablePart{column: name}.isIn(table)
			})
	})
	return lost
}

func (part tablePart) isIn(t *sqlparse.Table) bool {
	switch {
	case t == nil:
		return false
	case part.key != "":
		keys := []string{strings.Join(t.PrimaryKey, ", ")}
		for _, key := range t.UniqueKeys {
			keys = append(keys, key.String())
		}
		return hasKey(keys, part.key)
	}
	// The columns of a view that is made again cannot be told without its tables.
	return part.column == "" || t.Query != "" || slices.ContainsFunc(t.Columns, func(c sqlparse.Column) bool { return strings.EqualFold(c.Name, part.column) })
}

// schemaOf returns a schema that has one table of a graph. That lies in the default schema, unless the fragments name its own.
func schemaOf(g *graph.Graph, id graph.ID, fragments []ingest.Fragment) *sqlparse.Schema {
	table, text := g.Entity(id), ""
	for _, f := range fragments {
		text += f.Text + "\n"
	}
	dialect, quote := sqlparse.DialectOf(platformOf(table.URN)), `"`
	if dialect == sqlparse.Generic {
		dialect = sqlparse.Guess(text)
	}
	if dialect == sqlparse.MySQL {
		quote = "`"
	}
	quoted := func(names ...string) string { return quote + strings.Join(names, quote+", "+quote) + quote }
	name, urn := quoted(table.Name), graph.PlainName(table.URN)
	if path := strings.Split(urn[strings.LastIndexAny(urn, ":/")+1:], "."); len(path) > 1 {
		if own := path[len(path)-2]; strings.Contains(text, own+".") || strings.Contains(text, quoted(own)+".") {
			name = quoted(own) + "." + name
		}
	}
	var items []string
	for _, column := range g.Columns(id) {
		items = append(items, quoted(g.Entity(column).Name)+" int")
	}
	if primary := table.Properties.List("primary_key"); len(primary) > 0 {
		items = append(items, "primary key ("+quoted(primary...)+")")
	}
	schema := sqlparse.NewSchema(dialect)
	schema.Read(fmt.Sprintf("create table %s (%s)", name, strings.Join(items, ", ")))
	for index, key := range graph.Properties(table.Properties.Get(keyUniqueKeys)).All() {
		parts, partial := strings.CutSuffix(key, sqlparse.InSomeRows)
		schema.Read(fmt.Sprintf("create unique index %s on %s (%s) %s", quoted(index), name, parts, map[bool]string{true: "where true"}[partial]))
	}
	return schema
}

// addLostPart records the loss of a part, and reports whether it did: one that the graph has lost too is judged already.
func (j *judge) addLostPart(table *graph.Entity, part tablePart) bool {
	urn, noun := table.URN, "table"
	if part.column != "" {
		urn, noun = graph.ColumnURN(urn, part.column), "column"
	}
	id := j.after.Lookup(urn)
	if id == graph.None || j.gone[id] {
		return false
	} else if part.key != "" {
		return j.addLostKey(urn, part.key)
	}
	users := tableUsers(j.after, id)
	if part.column != "" {
		users = impact.ColumnUsers(j.after, id, nil)
	}
	f := Finding{Kind: noun + "-removed", Change: noun + " dropped or renamed by SQL in a string", Verdict: lossTo(users)}
	new(tables).addLoss(j, f, id, users, &node{Entity: table, is: maps.Collect(table.Properties.All())})
	return true
}
