package dbt

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
)

// macro is a macro of the project, of a package, or one that is built in.
type macro struct {
	*jinja.Macro
	pkg  *settings
	node *node // nil unless it is the user's own
}

// macroUse is a call of one of the user's macros.
type macroUse struct {
	by   *node // the macro that makes it, or nil for the node that is rendered
	id   string
	line int
}

//go:embed builtin/*.sql
var builtinFiles embed.FS

// builtins stand in for dbt's own macros, and for packages that are not installed. They name
// the same columns as the real ones, in SQL that every dialect's reader takes.
var builtins = sync.OnceValue(func() map[string]*settings {
	all := map[string]*settings{}
	for _, name := range []string{"dbt", "dbt_utils", "dbt_expectations"} {
		text, _ := builtinFiles.ReadFile("builtin/" + name + ".sql")
		t, err := jinja.Parse(string(text))
		if err != nil {
			panic(err)
		}
		all[name] = &settings{name: name, macros: map[string]*macro{}}
		for _, m := range t.Macros {
			all[name].macros[m.Name] = &macro{Macro: m, pkg: all[name]}
		}
	}
	return all
})

func (c *codebase) indexMacros() {
	for _, pkg := range builtins() {
		for _, m := range pkg.macros {
			c.macros[m.Macro] = m
		}
	}
	for _, f := range c.files {
		if !f.holdsMacros() || f.err != nil {
			continue
		}
		for _, parsed := range f.template.Macros {
			own := *parsed // two packages may have the same file, and so share its template
			m := &macro{Macro: &own, pkg: f.pkg}
			if f.pkg.macros[m.Name], c.macros[m.Macro] = m, m; !f.pkg.installed {
				m.node = newNode("macro", m.Name, f, m.Line)
				m.node.RawCode = m.Text
				c.add(m.node)
			}
		}
	}
	for name, e := range c.entries("macros") {
		if m := e.file.pkg.macros[name]; m != nil && m.node != nil {
			m.node.Description, m.node.code.patch = c.description(e), patch{entry: e}
		}
	}
}

func (c *codebase) namespace(name string) *settings { return cmp.Or(c.byName[name], builtins()[name]) }

// findMacro returns the macro that a name, with or without a package, means to a node of a package or in a macro. It may be nil.
func (c *codebase) findMacro(name string, pkg *settings, in *macro) *macro {
	namespace, name := cutNamespace(name)
	if other := c.namespace(namespace); other != nil {
		return c.member(other, name)
	} else if namespace != "" {
		return nil
	}
	var sibling *macro
	if in != nil {
		sibling = in.pkg.macros[name]
	}
	return cmp.Or(pkg.macros[name], c.root.macros[name], sibling, builtins()["dbt"].macros[name])
}

// member returns a package's macro, or nil. One stand-in can serve for many.
func (c *codebase) member(pkg *settings, name string) *macro {
	switch m := pkg.macros[name]; {
	case m != nil || pkg != builtins()[pkg.name]:
		return m
	case pkg.name == "dbt_utils": // which had the cross-database macros before its version 1
		return builtins()["dbt"].macros[name]
	case strings.HasPrefix(name, "test_expect_column_pair_"):
		return pkg.macros["column_pair_test"]
	case strings.HasPrefix(name, "test_expect_column_") || strings.HasPrefix(name, "test_expect_table_row_count_to_be"):
		return pkg.macros["column_test"]
	}
	return nil
}

// adapterFamilies has the adapters that take another's macros when they have none of their own.
var adapterFamilies = map[string]string{"redshift": "postgres", "databricks": "spark", "synapse": "fabric", "sqlserver": "fabric"}

// dispatch returns the macro that adapter.dispatch chooses, or nil.
func (c *codebase) dispatch(name, namespace string, pkg *settings, in *macro) *macro {
	order := []string{""}
	if c.namespace(namespace) != nil {
		order = []string{c.root.name + ".", namespace + "."}
	}
	for _, rule := range c.root.doc.Get("dispatch").Items() {
		if rule.Get("macro_namespace").Text() == namespace {
			order = nil
			for _, next := range rule.Get("search_order").Texts() {
				order = append(order, next+".")
			}
		}
	}
	for _, where := range order {
		for _, adapter := range []string{c.target.kind, adapterFamilies[c.target.kind], "default"} {
			if m := c.findMacro(where+adapter+"__"+name, pkg, in); m != nil {
				return m
			}
		}
	}
	if standIn := builtins()[cmp.Or(namespace, "dbt")]; standIn != nil {
		return standIn.macros[name]
	}
	return nil
}

// use notes that a macro is about to be called. The project may have replaced one that is built in, through dispatch.
func (r *rendering) use(m *macro, in *macro) *jinja.Macro {
	if m.pkg == builtins()[m.pkg.name] && (in == nil || !strings.HasSuffix(in.Name, "__"+m.Name)) {
		m = cmp.Or(r.dispatch(m.Name, m.pkg.name, r.pkg, in), m)
	}
	if m.node != nil {
		use := macroUse{id: m.node.id, line: r.Line()}
		if in != nil {
			use.by = in.node
		}
		if !slices.ContainsFunc(r.used, func(u macroUse) bool { return u.by == use.by && u.id == use.id }) {
			r.used = append(r.used, use)
		}
	}
	return m.Macro
}

// writtenUses lists the user's macros that a node calls in its code or its hooks, whether or not a rendering gets there.
// A call that does not fit its macro is noted as a risk.
func (c *codebase) writtenUses(n *node) (uses []macroUse) {
	pkg := n.code.file.pkg
	add := func(calls []jinja.Call, line int) {
		for _, call := range calls {
			found := []*macro{c.findMacro(call.Name, pkg, nil)}
			if m := found[0]; m != nil && m.node != nil {
				n.code.warn(false, m.Refuses(call.Args))
			}
			if call.Name == "adapter.dispatch" {
				for _, adapter := range []string{"default", c.target.kind, "postgres", "redshift", "snowflake", "bigquery", "spark", "databricks", "duckdb", "fabric", "athena", "trino"} {
					found = append(found, pkg.macros[adapter+"__"+call.Args.Text(0, "macro_name")])
				}
			}
			for _, m := range found {
				if m != nil && m.node != nil {
					uses = append(uses, macroUse{id: m.node.id, line: cmp.Or(line, call.Line)})
				}
			}
		}
	}
	switch {
	case n.Kind == "macro":
		add(pkg.macros[n.Name].Calls, 0)
	case n.code.block != nil:
		add(n.code.block.Calls, 0)
	case n.code.file.template != nil:
		add(n.code.file.template.Calls, 0)
	}
	for _, hook := range slices.Concat(itemsOf(n.code.config.Get("pre_hook")), itemsOf(n.code.config.Get("post_hook"))) {
		if d, ok := hook.(*jinja.Dict); ok {
			hook = d.Get("sql")
		}
		if t, err := jinja.Parse(jinja.Text(hook)); err == nil {
			add(t.Calls, n.code.line)
		}
	}
	for _, adapter := range []string{c.target.kind, "default"} {
		add([]jinja.Call{{Name: "materialization_" + n.Config.Materialized + "_" + adapter}}, n.code.line)
	}
	return uses
}

// linkMacros links each resource to the user's macros that it calls.
func (p *project) linkMacros() {
	link := func(from *resource, use macroUse) {
		to := p.byID[use.id]
		if to == nil || from == to || p.linked[graph.Edge{Source: from.urn, Target: to.urn, Type: graph.EdgeUses}] {
			return
		}
		if p.link(from.urn, graph.EdgeUses, to.urn); from.code != nil {
			p.batch.Locate(from.urn, to.urn, from.code.file.name, from.code.lineOf(use.line))
		}
	}
	for _, r := range p.resources {
		for _, id := range r.DependsOn.Macros {
			link(r, macroUse{id: id})
		}
		for _, part := range []string{"database", "schema", "alias"} { // dbt itself calls these
			if r.isRelation() && r.Kind != "source" && !r.isStub() {
				link(r, macroUse{id: "macro." + p.name + ".generate_" + part + "_name"})
			}
		}
		if r.code != nil {
			for _, use := range p.source.writtenUses(r.node) {
				link(r, use)
			}
		}
	}
	for _, r := range p.resources {
		if r.code == nil {
			continue
		}
		for _, use := range r.code.macros {
			if use.by == nil {
				link(r, use)
			} else if by := p.byID[use.by.id]; by != nil {
				link(by, macroUse{id: use.id})
			}
		}
	}
}
