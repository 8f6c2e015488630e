package dbt

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// warn notes a reason for dbt or the warehouse to refuse a node. An empty reason is none.
func (c *code) warn(certain bool, reason string) {
	if reason != "" && certain {
		c.review.Faults = append(c.review.Faults, reason)
	} else if reason != "" {
		c.review.Risks = append(c.review.Risks, reason)
	}
}

func (p *project) writeReview(r *resource) {
	if r.code == nil {
		return
	}
	if r.Kind == "macro" {
		p.source.findMissingDocs(r.node, r.code.patch.entry)
		r.code.review.Outline = digests(append(jinjaOutline(r.RawCode), namesIn(r.RawCode)...))
	}
	review := &r.code.review
	review.Faults = sortedSet(review.Faults)
	review.Risks = slices.DeleteFunc(sortedSet(review.Risks), func(risk string) bool { return slices.Contains(review.Faults, risk) })
	p.batch.States = append(p.batch.States, review.State(r.urn))
}

func sortedSet(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }

// noteRefusals notes the calls whose arguments did not fit. A stand-in need not have the
// real macro's parameters, and does not pass them on as the real one does to a macro that replaces it.
func (r *rendering) noteRefusals() {
	for _, refusal := range r.Refusals {
		_, replaced, _ := strings.Cut(refusal.Macro.Name, "__")
		standIn := false
		for _, pkg := range builtins() {
			standIn = standIn || pkg.macros[replaced] != nil || slices.ContainsFunc([]*jinja.Macro{refusal.Macro, refusal.Caller}, func(m *jinja.Macro) bool {
				return r.macros[m] != nil && r.macros[m].pkg == pkg
			})
		}
		if !standIn {
			r.node.code.warn(true, refusal.Reason)
		}
	}
}

// findCycles notes each cycle of refs on one of its nodes.
func (c *codebase) findCycles() {
	var path []*node
	seen := map[*node]bool{}
	var visit func(n *node)
	visit = func(n *node) {
		if n == nil || n.code == nil {
			return
		}
		if start := slices.Index(path, n); start >= 0 {
			certain, names := true, ""
			for _, step := range path[start:] {
				certain, names = certain && !step.disabled && !step.code.guessed, names+step.Name+" → "
			}
			n.code.warn(certain, "its refs form a cycle: "+names+n.Name)
		} else if !seen[n] {
			seen[n], path = true, append(path, n)
			for _, id := range n.DependsOn.Nodes {
				visit(c.nodes[id])
			}
			path = path[:len(path)-1]
		}
	}
	for _, n := range c.order {
		visit(n)
	}
}

// findMissingDocs notes the docs blocks that a node's YAML asks for and that do not exist.
func (c *codebase) findMissingDocs(n *node, entries ...entry) {
	for _, e := range entries {
		if e.Is(tree.Map) {
			c.findMissingDocs(n, slices.Concat([]entry{e.get("description")}, e.items("columns"), e.items("arguments"))...)
		}
		if !strings.Contains(e.Text(), "doc") {
			continue
		}
		t, err := jinja.Parse(e.Text())
		if err != nil {
			continue
		}
		for _, call := range t.Calls {
			name := call.Args.Text(0, "")
			if len(call.Args.List) > 1 && c.byName[name] == nil { // its package is not at hand
				continue
			} else if len(call.Args.List) > 1 {
				name += "." + call.Args.Text(1, "")
			}
			if _, found := c.docs[name]; call.Name == "doc" && !found && !hasMark(name) {
				n.code.warn(!c.mayLackModels(), "doc('"+name+"') names no docs block"+c.advice())
			}
		}
	}
}

// reviewSQL notes what a warehouse would refuse in a model whose lineage was just traced. It changes only r.
func (p *project) reviewSQL(r *resource) {
	if r.code == nil || r.Kind == "analysis" {
		return
	}
	p.reviewConfig(r)
	p.outline(r)
	l := r.lineage
	for _, name := range l.Reads {
		if name.Schema == "" && p.relations[name] == nil && !hasMark(name.Table) && !strings.HasPrefix(strings.ToLower(name.Table), inlined) {
			r.code.warn(false, "it reads "+strings.ToLower(name.Table)+", which is neither one of its CTEs nor a table of the project")
		}
	}
	if r.compiled == nil || r.compiled.doubt.open {
		return
	}
	for _, name := range l.Ungrouped { // PostgreSQL allows it if a primary key is grouped by
		if !hasMark(name) {
			r.code.warn(false, "it selects "+name+", and neither groups by it nor aggregates it")
		}
	}
	// DuckDB and SQLite rename the second column, and a CTE may have both while neither is used.
	certain := l.Unknown == "" && r.isRelation() && p.dialect != sqlparse.DuckDB && p.dialect != sqlparse.SQLite
	seen := make(map[string]bool, len(l.Columns))
	for _, out := range l.Columns {
		if seen[out.Name] && !out.Unnamed {
			r.code.warn(certain, "it gives two columns the name "+strings.ToLower(out.Name))
		}
		seen[out.Name] = true
	}
}
