package sqlschema

import (
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// locate says where an entity, or an edge if there is a target, is written.
func (w *writer) locate(subject, target string, at sqlparse.Place) {
	if file, line := w.fileOf(at); line > 0 {
		w.Locate(subject, target, file, line)
	}
}

// fileOf returns the line 0 for what no script holds.
func (w *writer) fileOf(at sqlparse.Place) (file string, line int) {
	if at.Line == 0 || at.Script >= len(w.scripts) {
		return "", 0
	}
	return w.scripts[at.Script].name, w.scripts[at.Script].line(at.Line)
}

// locateQuery gives sites to the columns that a query makes, and to its edges.
func (w *writer) locateQuery(t *sqlparse.Table, edges []graph.Edge) {
	if t.QueryAt.Line == 0 {
		return
	}
	urn, lines := w.urn(t.Name), sqlparse.LinesOf(t.Query, w.dialect)
	locate := func(subject, target string, line int) {
		if line > 0 {
			w.locate(subject, target, sqlparse.Place{Script: t.QueryAt.Script, Line: t.QueryAt.Line + line - 1})
		}
	}
	for _, c := range t.Columns {
		if c.At.Line == 0 {
			locate(graph.ColumnURN(urn, c.Name), "", lines.Column(c.Name))
		}
	}
	for _, n := range t.Reads {
		locate(urn, w.urn(n), lines.Table(n.Table))
	}
	for _, e := range edges {
		locate(e.Source, e.Target, lineage.Line(e, lines))
	}
}

// noteQueries makes a gap of the statements beside the definitions that may use tables unseen.
func (w *writer) noteQueries() {
	for _, q := range w.queries {
		file, line := w.fileOf(q.Place)
		w.Gap(graph.Gap{Code: graph.GapStatement, Name: q.Verb, Message: strings.ToUpper(q.Verb) + " statements are not read, so the tables that they use are not known"}, file, line)
	}
}
