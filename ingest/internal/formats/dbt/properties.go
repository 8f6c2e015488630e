package dbt

import (
	"cmp"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
)

// addSources adds a node for each table of each source.
func (c *codebase) addSources() {
	for name, e := range c.entries("sources") {
		for _, table := range e.items("tables") {
			if c.text(table.get("name")) == "" || e.Get("overrides") != nil {
				continue
			}
			n := newNode("source", c.text(table.get("name")), e.file, table.Line)
			n.id, n.SourceName, n.Loader = "source."+n.Package+"."+name+"."+n.Name, name, c.text(e.get("loader"))
			n.Description, n.code.patch, n.code.fqn = c.description(table), patch{entry: table}, e.file.fqn(name, n.Name)
			n.Freshness = looseOf(c.value(entry{cmp.Or(table.Get("freshness"), e.Get("freshness")), e.file}))
			c.beginConfig(n, e, table)
			c.endConfig(n)
			c.describeColumns(n)
			c.findMissingDocs(n, e.get("description"), table)
			c.placeSource(n, e, table)
			c.add(n)
		}
	}
}

// addProperties adds the rest of what YAML defines.
func (c *codebase) addProperties() {
	for name, e := range c.entries("groups") {
		c.groups["group."+e.file.pkg.name+"."+name] = node{Name: name, Description: c.description(e), Owner: looseOf(c.value(e.get("owner")))}
	}
	for name, e := range c.entries("unit_tests") {
		c.addUnitTest(name, e)
	}
	c.addSemanticLayer()
	for name, e := range c.entries("exposures") {
		n := c.declared("exposure", name, e)
		n.URL, n.Maturity, n.Owner = c.text(e.get("url")), c.text(e.get("maturity")), looseOf(c.value(e.get("owner")))
		for _, parent := range e.items("depends_on") {
			c.refer(n, parent)
		}
		c.addEnabled(n)
	}
}

// declared begins a node that is all YAML.
func (c *codebase) declared(kind, name string, e entry) *node {
	n := newNode(kind, name, e.file, e.Line)
	n.Description, n.Label, n.Type = c.description(e), c.text(e.get("label")), strings.ToLower(c.text(e.get("type")))
	c.beginConfig(n, e)
	c.endConfig(n)
	c.findMissingDocs(n, e)
	return n
}

func (c *codebase) addEnabled(n *node) {
	if !n.disabled {
		c.add(n)
	}
}

// refer notes what a value such as ref('orders') or metric('revenue') names.
func (c *codebase) refer(n *node, e entry) {
	r, call := c.rendering(e.file.pkg, nil), e.Text()
	if !jinja.HasTags(call) {
		call = "{{ " + call + " }}"
	}
	r.evaluate(call)
	for _, found := range r.references {
		found.line = e.Line
		n.code.references = append(n.code.references, found)
	}
	for _, name := range r.metrics {
		n.dependOn("metric."+n.Package+"."+name, e.Line)
	}
}

// addUnitTest adds a unit test, or one for each version of its model.
func (c *codebase) addUnitTest(name string, e entry) {
	model := c.text(e.get("model"))
	for _, subject := range c.tables[model] {
		n := c.declared("unit_test", name, e)
		n.id, n.Model = "unit_test."+n.Package+"."+model+"."+name, text(model)
		if v, versions := string(subject.Version), e.Get("versions"); v != "" {
			if hasText(versions.Get("exclude"), v) || versions.Get("include") != nil && !hasText(versions.Get("include"), v) {
				continue
			}
			n.id += "_v" + v
		}
		given := &jinja.List{}
		for _, input := range e.items("given") {
			given.Items = append(given.Items, c.fixture(input))
		}
		n.Given, n.Expect = looseOf(given), looseOf(c.fixture(e.get("expect")))
		n.dependOn(subject.id, e.Line)
		c.addEnabled(n)
	}
}

// fixture returns a unit test's rows, also if they lie in a CSV file of their own.
func (c *codebase) fixture(e entry) *jinja.Dict {
	rows, _ := written(e.Node).(*jinja.Dict)
	for _, folder := range e.file.pkg.paths("test-paths", "tests") {
		if name := e.Get("fixture").Text(); name != "" {
			if text, err := readSource(c.in.FS, folder+"/fixtures/"+name+".csv"); err == nil {
				rows.Set("rows", text)
			}
		}
	}
	return rows
}
