package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// shownElsewhere are the properties that have a place of their own in an answer, or none.
var shownElsewhere = []string{"sql", "compiled_sql", "status", "status_message", "freshness", "freshness_message", "position", "checksum", "column_lineage", "input_schema", "output_schema", "annotations", "contract"}

// propertiesLine lists an entity's other properties, and its row count.
func (v view) propertiesLine(id graph.ID) string {
	var parts []string
	for key, value := range v.Entity(id).Properties.All() {
		if !slices.Contains(shownElsewhere, key) {
			parts = append(parts, md.Brief(key, 60)+"="+md.Brief(value, 2*briefBytes))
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

func (v view) ownersLine(id graph.ID) string {
	owners := v.Owners(id)
	if len(owners) == 0 {
		if typ := v.Type(id); impact.IsParty(typ) || typ == "policy" {
			return ""
		}
		return "Owner: none is recorded."
	}
	contacts := make([]string, len(owners))
	for i, id := range owners[:min(fewOwners, len(owners))] {
		contacts[i] = v.contact(id)
	}
	return "Owner: " + md.List(contacts, fewOwners)
}

// columnName gives a column's name and type.
func (v view) columnName(id graph.ID) string {
	e := v.Entity(id)
	return strings.TrimSpace(md.Code(md.Clip(e.Name, briefBytes)) + " " + md.Brief(e.Properties.Get(graph.KeyDataType), 60))
}

// columnLine gives a column's name, type, tags and tests.
func (v view) columnLine(id graph.ID) string {
	remarks := v.Entity(id).Properties.List(graph.KeyTags)
	for _, test := range v.Tests(id) {
		e := v.Entity(test)
		remarks = append(remarks, strings.TrimSpace(cmp.Or(e.Properties.Get(graph.KeyTestType), e.Name)+" "+v.condition(test)))
	}
	if len(remarks) == 0 {
		return v.columnName(id)
	}
	return v.columnName(id) + " [" + md.Brief(md.List(remarks, 8), briefBytes) + "]"
}

// columnsLine lists a few of a table's columns on one line, the given ones first.
func (v view) columnsLine(id graph.ID, few int, first []string) string {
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
