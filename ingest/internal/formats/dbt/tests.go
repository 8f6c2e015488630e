package dbt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// referenceCall matches ref('name'), ref('package', 'name') and source('source', 'name').
var referenceCall = regexp.MustCompile(`\b(ref|source)\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]`)

// subjects lists the nodes that a test is about. A test written as SQL is
// about all that it reads.
func (p *project) subjects(test *node) []*node {
	if test.subjects == nil {
		test.subjects = p.findSubjects(test)
	}
	return test.subjects
}

func (p *project) findSubjects(test *node) []*node {
	parents := p.parents(test)
	if len(parents) == 1 {
		return parents
	}
	// Only models have an attached_node, and only since manifest v9.
	m := referenceCall.FindStringSubmatch(test.Test.Args.get("model").Str)
	for _, isSubject := range []func(*node) bool{
		func(n *node) bool { return n.id == test.AttachedNode },
		func(n *node) bool { return test.Kind == "unit_test" && n.Name == string(test.Model) },
		func(n *node) bool { return m != nil && m[1] == "ref" && n.Kind != "source" && n.Name == m[3] },
		func(n *node) bool { return m != nil && m[1] == "source" && n.SourceName == m[2] && n.Name == m[3] },
	} {
		if i := slices.IndexFunc(parents, isSubject); i >= 0 {
			return parents[i : i+1]
		}
	}
	return parents
}

func (n *node) testedColumn() string {
	return unquoted(cmp.Or(n.ColumnName, n.Test.Args.get("column_name").Str))
}

func (n *node) testType() string {
	if n.Kind == "unit_test" {
		return "unit"
	}
	return cmp.Or(n.Test.Name, "singular")
}

// linkTestedColumns links a generic test to the columns that its arguments name.
func (p *project) linkTestedColumns(test *resource, subjects []*node) {
	if len(subjects) != 1 {
		return
	}
	table, args := p.byID[subjects[0].id], test.Test.Args
	p.linkColumns(test, graph.EdgeTests, table, test.testedColumn())
	for _, name := range args.get("combination_of_columns").Array() {
		p.linkColumns(test, graph.EdgeTests, table, name.Str)
	}
	if test.Test.Name == "relationships" {
		p.linkColumns(test, graph.EdgeUses, p.relatedTable(test, subjects[0]), args.get("field").Str)
	}
}

// relatedTable returns the table that a relationships test refers to, which may be its subject.
func (p *project) relatedTable(test *resource, subject *node) *resource {
	for _, other := range p.parents(test.node) {
		if other != subject {
			return p.byID[other.id]
		}
	}
	return p.byID[subject.id]
}

func (n *node) testProperties(values map[string]any) {
	values[graph.KeyTestType], values["column"] = n.testType(), n.testedColumn()
	if strings.EqualFold(n.Config.Severity, "warn") {
		values["severity"] = "warn"
	}
}
