package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// ShownElsewhere are the properties that have a place of their own in an answer, or none.
var ShownElsewhere = []string{"sql", "compiled_sql", "status", "status_message", "freshness", "freshness_message", "position", "checksum", "column_lineage", "input_schema", "output_schema", "annotations", "contract", "shape", "backrefs"}

// PropertiesLine lists an entity's other properties, without some, and its row count.
func (v View) PropertiesLine(id graph.ID, without ...string) string {
	var parts []string
	for key, value := range v.Entity(id).Properties.All() {
		if !slices.Contains(ShownElsewhere, key) && !slices.Contains(without, key) {
			parts = append(parts, md.Brief(key, 60)+"="+md.Brief(value, 2*BriefBytes))
		}
	}
	if rows := v.State(id, "rows"); rows != "" {
		parts = append(parts, "rows="+md.Line(rows))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Properties: " + strings.Join(parts, "; ")
}

// OwnersLine names the owners of an entity, or says that it has none.
func (v View) OwnersLine(id graph.ID) string {
	owners := v.Owners(id)
	if len(owners) == 0 {
		if typ := v.Type(id); impact.IsParty(typ) || typ == graph.KindPolicy {
			return ""
		}
		return "Owner: none is recorded."
	}
	contacts := make([]string, len(owners))
	for i, id := range owners[:min(FewOwners, len(owners))] {
		contacts[i] = v.Contact(id)
	}
	return "Owner: " + md.List(contacts, FewOwners)
}

// columnName gives a column's name and type.
func (v View) columnName(id graph.ID) string {
	e := v.Entity(id)
	return strings.TrimSpace(md.Code(md.Clip(e.Name, BriefBytes)) + " " + md.Brief(e.Properties.Get(graph.KeyDataType), 60))
}

// ColumnLine gives a column's name, type, tags and tests.
func (v View) ColumnLine(id graph.ID) string {
	remarks := v.Entity(id).Properties.List(graph.KeyTags)
	for _, test := range v.Tests(id) {
		e := v.Entity(test)
		remarks = append(remarks, strings.TrimSpace(cmp.Or(e.Properties.Get(graph.KeyTestType), e.Name)+" "+v.Condition(test)))
	}
	if len(remarks) == 0 {
		return v.columnName(id)
	}
	return v.columnName(id) + " [" + md.Brief(md.List(remarks, 8), BriefBytes) + "]"
}

// ColumnsLine lists a few of a table's columns on one line, the given ones first.
func (v View) ColumnsLine(id graph.ID, few int, first []string) string {
	columns := v.Columns(id)
	if len(columns) == 0 {
		return ""
	}
	if len(columns) > few {
		slices.SortStableFunc(columns, func(a, b graph.ID) int {
			return cmpbool.FalseFirst(!slices.Contains(first, v.Entity(a).Name), !slices.Contains(first, v.Entity(b).Name))
		})
	}
	names := make([]string, len(columns))
	for i, column := range columns[:min(few, len(columns))] {
		e := v.Entity(column)
		names[i] = strings.TrimSpace(md.Brief(e.Name, 80) + " " + md.Brief(e.Properties.Get(graph.KeyDataType), 40))
		if tags := e.Properties.List(graph.KeyTags); len(tags) > 0 {
			names[i] += " [" + md.Brief(strings.Join(tags, " "), 60) + "]"
		}
	}
	return "Columns: " + md.List(names, few)
}
