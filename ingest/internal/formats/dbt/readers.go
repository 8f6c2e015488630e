package dbt

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// builtInTests read only the columns that their arguments name.
var builtInTests = []string{"unique", "not_null", "accepted_values", "relationships", "unique_combination_of_columns"}

// traceTests finds the columns that each test reads.
func (p *project) traceTests() {
	var written []*resource // those that are judged by their SQL
	for _, r := range p.resources {
		switch plain := r.Config.Where == "" && (isIdentifier(r.testedColumn()) || r.testedColumn() == "" && r.code != nil); {
		case !r.isTest():
		case r.Kind == "unit_test":
			r.lineage = p.traceUnitTest(r)
		case slices.Contains(builtInTests, r.Test.Name) && (plain || r.compiledSQL == "" && r.code == nil):
			r.lineage = p.traceBuiltInTest(r)
		default:
			written = append(written, r)
		}
	}
	inParallel(len(written), func(i int) {
		p.compile(written[i])
		written[i].lineage = p.trace(written[i], 0)
	})
}

// traceBuiltInTest judges the edges that linkTestedColumns made from the test's arguments.
func (p *project) traceBuiltInTest(test *resource) *sqlparse.Lineage {
	subjects := p.subjects(test.node)
	if len(subjects) != 1 {
		return &sqlparse.Lineage{Unknown: notCompiled}
	}
	l, table, name := &sqlparse.Lineage{}, p.byID[subjects[0].id], test.testedColumn()
	if test.Config.Where != "" {
		p.linkColumns(test, graph.EdgeUses, table, string(test.Config.Where))
	}
	if (test.Config.Where != "" || name != "" && !isIdentifier(name) && table.columns[strings.ToLower(name)] == nil) && !table.closed() {
		l.Unknown = notCompiled // an expression may name columns that are not known
	}
	need := func(table *resource, name string) {
		if c := table.columns[strings.ToLower(name)]; isIdentifier(name) && table.isRelation() && table.closed() &&
			(c == nil || c.stale || c.position+c.order == 0) {
			l.Missing = append(l.Missing, sqlparse.Missing{Column: name, Tables: []sqlparse.Name{p.productionName(table)}})
		}
	}
	need(table, name)
	for _, name := range test.Test.Args.get("combination_of_columns").Array() {
		need(table, name.Str)
	}
	if test.Test.Name == "relationships" {
		need(p.relatedTable(test, subjects[0]), test.Test.Args.get("field").Str)
	}
	return l
}

// traceUnitTest links a unit test to the columns of the rows that it gives and expects.
func (p *project) traceUnitTest(test *resource) *sqlparse.Lineage {
	unknown := &sqlparse.Lineage{Unknown: "its rows are not given as YAML or CSV"}
	subjects := p.subjects(test.node)
	if len(subjects) != 1 || !p.linkFixture(test, graph.EdgeTests, subjects[0], gjson.Parse(string(test.Expect))) {
		return unknown
	}
	parents := p.parents(subjects[0])
	for _, given := range test.Given.items() {
		m := referenceCall.FindStringSubmatch(given.Get("input").Str)
		input := subjects[0] // "this"
		if i := slices.IndexFunc(parents, func(n *node) bool { return m != nil && n.Name == m[3] && (n.Kind == "source") == (m[1] == "source") }); i >= 0 {
			input = parents[i]
		}
		if !p.linkFixture(test, graph.EdgeUses, input, given) {
			return unknown
		}
	}
	return &sqlparse.Lineage{}
}

// linkFixture links a test to the columns of some rows, and reports whether it could read them.
func (p *project) linkFixture(test *resource, typ string, table *node, fixture gjson.Result) bool {
	rows := fixture.Get("rows")
	if !rows.IsArray() && (rows.Str == "" || fixture.Get("format").Str != "csv") {
		return false
	}
	header, _, _ := strings.Cut(strings.TrimSpace(rows.Str), "\n")
	names := strings.FieldsFunc(header, func(r rune) bool { return r == ',' })
	for _, row := range rows.Array() {
		names = append(names, slices.Sorted(maps.Keys(row.Map()))...)
	}
	for _, name := range names {
		p.linkColumns(test, typ, p.byID[table.id], name)
	}
	return true
}

// linkReader links a test or an analysis to the columns that its SQL reads.
func (p *project) linkReader(r *resource) {
	for s := range sources(r.lineage) {
		if p.infer(s); p.urnOf(s.Table) == "" {
			continue
		}
		column := graph.ColumnURN(p.urnOf(s.Table), s.Column)
		if !p.linked[graph.Edge{Source: r.urn, Target: column, Type: graph.EdgeTests}] {
			p.link(r.urn, graph.EdgeUses, column)
		}
	}
	r.lineage = &sqlparse.Lineage{Unknown: r.lineage.Unknown, Fails: r.lineage.Fails, Missing: r.lineage.Missing} // the rest is large
}
