package sqlschema

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// Records turns a database's tables, and the statements that define its routines, into records of the given source. What is
// said of a partition is said of its parent.
func Records(dialect sqlparse.Dialect, source string, tables []*sqlparse.Table, routines ...string) reader.Extract {
	w := write(dialect, source, tables, nil)
	w.routines(sqlparse.RoutinesOf(routines, dialect, tables))
	return w.Extract
}

func write(dialect sqlparse.Dialect, source string, tables []*sqlparse.Table, scripts []script) *writer {
	w := &writer{dialect: dialect, source: source, scripts: scripts, tables: map[sqlparse.Name]*sqlparse.Table{}, keys: map[[2]string][]string{}}
	for _, t := range tables {
		w.tables[t.Name] = t
	}
	partitions := map[sqlparse.Name][]string{}
	for _, t := range tables {
		if whole := w.whole(t.Name); whole != t.Name {
			partitions[whole] = append(partitions[whole], w.spelled(t.Name))
		}
	}
	for _, t := range tables {
		if whole := w.whole(t.Name); whole == t.Name {
			w.table(t, partitions[t.Name])
			w.columns(t)
			w.reads(t)
			w.fills(t)
		} else if w.tables[whole] == nil { // the parent is defined elsewhere
			w.Entities = append(w.Entities, graph.Entity{URN: w.urn(whole), Source: source, Aliases: []string{w.spelled(t.Name)}})
		}
		w.foreignKeys(t)
	}
	return w
}

type writer struct {
	reader.Extract
	scripts []script // none for a running database
	queries []sqlparse.Query
	dialect sqlparse.Dialect
	source  string
	tables  map[sqlparse.Name]*sqlparse.Table
	keys    map[[2]string][]string // the columns by which one table refers to another
}

// whole returns the table of which n is a partition, at any depth, or else n.
func (w *writer) whole(n sqlparse.Name) sqlparse.Name {
	for range 32 { // a script may attach two tables to each other
		t := w.tables[n]
		if t == nil || t.PartitionOf.Table == "" {
			break
		}
		n = t.PartitionOf
	}
	return n
}

// urn names the entity that stands for a table.
func (w *writer) urn(n sqlparse.Name) string { return w.spelled(w.whole(n)) }

func (w *writer) spelled(n sqlparse.Name) string {
	urn := graph.TableURN(string(w.dialect), n.Database, n.Schema, n.Table)
	if w.dialect == sqlparse.Generic {
		return strings.ToLower(urn) // as most platforms' URNs are, one of which it should join
	}
	return urn
}

func (w *writer) table(t *sqlparse.Table, partitions []string) {
	values := map[string]any{graph.KeySQL: prose(t.Query), "primary_key": t.PrimaryKey}
	if len(t.UniqueKeys) > 0 {
		keys := map[string]string{}
		for _, key := range t.UniqueKeys {
			keys[key.Name] = prose(key.String())
		}
		values["unique_keys"] = keys
	}
	if t.Kind != sqlparse.BaseTable {
		values[graph.KeyMaterialized] = strings.ReplaceAll(string(t.Kind), " ", "_")
	}
	if len(partitions) > 0 {
		values["partitions"] = len(partitions)
	}
	w.lineage(t, values)
	w.locate(w.urn(t.Name), "", t.At)
	w.Entities = append(w.Entities, graph.Entity{
		URN: w.urn(t.Name), Type: graph.KindTable, Name: t.Name.Table, Description: prose(t.Comment), Source: w.source,
		Aliases: partitions, Properties: graph.NewProperties(values),
	})
}

func (w *writer) columns(t *sqlparse.Table) {
	table := w.urn(t.Name)
	for i, c := range t.Columns {
		values := map[string]any{graph.KeyDataType: c.Type, graph.KeyValues: c.Values}
		if !t.Partial {
			values[graph.KeyPosition] = i + 1
		}
		if c.NotNull {
			values[graph.KeyNullable] = false
		}
		if c.NotNull && c.HasDefault {
			values[graph.KeyHasDefault] = true
		}
		w.column(table, c, values)
		for _, f := range sqlparse.Fields(c.Type, w.dialect) {
			field := sqlparse.Column{Name: c.Name + "." + f.Path, At: c.At}
			w.column(table, field, map[string]any{graph.KeyDataType: f.Type})
			whole := field.Name[:strings.LastIndexByte(field.Name, '.')]
			w.Edges = append(w.Edges, graph.Edge{Source: graph.ColumnURN(table, whole), Target: graph.ColumnURN(table, field.Name), Type: graph.EdgeDependsOn})
			w.locate(graph.ColumnURN(table, whole), graph.ColumnURN(table, field.Name), c.At)
		}
	}
}

func (w *writer) column(table string, c sqlparse.Column, values map[string]any) {
	urn := graph.ColumnURN(table, c.Name)
	w.locate(urn, "", c.At)
	w.Entities = append(w.Entities, graph.Entity{
		URN: urn, Type: graph.KindColumn, Name: c.Name, Description: prose(c.Comment), Source: w.source, Properties: graph.NewProperties(values),
	})
	w.Edges = append(w.Edges, graph.Edge{Source: table, Target: urn, Type: graph.EdgeContains})
}

// fills links a materialized view of ClickHouse to the table that it writes, column by column.
func (w *writer) fills(t *sqlparse.Table) {
	if t.Fills.Table == "" {
		return
	}
	from, to := w.urn(t.Name), w.urn(t.Fills)
	w.Edges = append(w.Edges, graph.Edge{Source: to, Target: from, Type: graph.EdgeDependsOn})
	w.locate(to, from, t.At)
	copied, target := graph.NewProperties(map[string]any{graph.KeyTransform: graph.TransformCopied}), w.tables[t.Fills]
	for _, c := range t.Columns {
		if target == nil || slices.ContainsFunc(target.Columns, func(other sqlparse.Column) bool { return other.Name == c.Name }) {
			w.Edges = append(w.Edges, graph.Edge{Source: graph.ColumnURN(from, c.Name), Target: graph.ColumnURN(to, c.Name), Type: graph.EdgeFeeds, Properties: copied})
			w.locate(graph.ColumnURN(from, c.Name), graph.ColumnURN(to, c.Name), t.At)
		}
	}
}

// reads links a view to what its query reads.
func (w *writer) reads(t *sqlparse.Table) {
	for _, n := range t.Reads {
		if w.whole(n) != t.Name && !w.isSystem(n) {
			w.Edges = append(w.Edges, graph.Edge{Source: w.urn(t.Name), Target: w.urn(n), Type: graph.EdgeDependsOn})
		}
	}
}

func (w *writer) isSystem(n sqlparse.Name) bool {
	return w.tables[n] == nil && (slices.Contains([]string{"pg_catalog", "information_schema", "sys"}, strings.ToLower(n.Schema)) ||
		w.dialect == sqlparse.Postgres && strings.HasPrefix(n.Table, "pg_"))
}

// foreignKeys links a table, and each column of a key, to what it refers to.
func (w *writer) foreignKeys(t *sqlparse.Table) {
	for _, fk := range t.ForeignKeys {
		from, to := w.urn(t.Name), w.urn(fk.Table)
		columns := append(w.keys[[2]string{from, to}], fk.Columns...)
		slices.Sort(columns)
		columns = slices.Compact(columns)
		w.keys[[2]string{from, to}] = columns
		w.locate(from, to, fk.At)
		// Of several keys to one table the last edge stands, and it names them all.
		w.Edges = append(w.Edges, graph.Edge{Source: from, Target: to, Type: graph.EdgeReferences, Properties: graph.NewProperties(map[string]any{graph.KeyColumns: columns})})
		for i, column := range fk.Columns[:min(len(fk.Columns), len(fk.References))] {
			w.locate(graph.ColumnURN(from, column), graph.ColumnURN(to, fk.References[i]), fk.At)
			w.Edges = append(w.Edges, graph.Edge{Source: graph.ColumnURN(from, column), Target: graph.ColumnURN(to, fk.References[i]), Type: graph.EdgeReferences})
		}
	}
}

// prose tidies text so that a checkout with other line endings is no change.
func prose(s string) string {
	return redact.Code(strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")))
}
