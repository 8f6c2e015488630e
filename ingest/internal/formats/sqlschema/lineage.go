package sqlschema

import (
	"cmp"

	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// lineage links the columns of a view to those that it reads, and adds to its
// properties how well they are known.
func (w *writer) lineage(t *sqlparse.Table, values map[string]any) {
	if t.Query == "" {
		return
	}
	l := t.Lineage
	if l == nil { // it comes from a live database, not from a script
		l = w.trace(t)
	}
	name := func(n sqlparse.Name) string {
		if w.isSystem(n) {
			return ""
		}
		return w.urn(n)
	}
	lineage.Describe(values, l, name)
	edges := lineage.Edges(w.urn(t.Name), l, name)
	w.Edges = append(w.Edges, edges...)
	w.locateQuery(t, edges)
	if l.Unknown != "" {
		file, line := w.fileOf(t.At)
		w.Gap(lineage.Gap(w.urn(t.Name), t.Name.Table, l), file, line)
	}
}

// trace follows a query in which the database has given each table its schema.
func (w *writer) trace(view *sqlparse.Table) *sqlparse.Lineage {
	l, err := sqlparse.Trace(view.Query, w.dialect, func(n sqlparse.Name) sqlparse.Relation {
		n.Database = cmp.Or(n.Database, view.Name.Database)
		rel := sqlparse.Relation{Name: n}
		if t := w.tables[n]; t != nil {
			for _, c := range t.Columns {
				rel.Columns = append(rel.Columns, c.Name)
			}
		}
		return rel
	})
	if err != nil {
		return &sqlparse.Lineage{Unknown: "its SQL could not be read: " + err.Error()}
	}
	return l
}
