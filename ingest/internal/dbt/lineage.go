package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sqlparse"
)

const notCompiled = "the manifest has no compiled SQL for it; run `dbt compile` and import again"

// traceModels gives each model its lineage and the columns of its SQL, after
// those that it reads. It returns the resources in that order.
func (p *project) traceModels() (order []*resource) {
	p.indexRelations()
	seen := map[*resource]bool{}
	var visit func(r *resource)
	visit = func(r *resource) {
		if seen[r] {
			return
		}
		seen[r] = true
		for _, parent := range p.parents(r.node) {
			visit(p.byID[parent.id])
		}
		if (r.Kind == "model" || r.Kind == "snapshot" || r.Kind == "analysis") && !r.isStub() && !r.disabled {
			p.traceModel(r)
		}
		order = append(order, r)
	}
	for _, r := range p.resources {
		visit(r)
	}
	return order
}

func (p *project) traceModel(r *resource) {
	if r.lineage = p.trace(r, r.compiledSQL); r.Kind == "analysis" {
		return
	}
	wasClosed := r.closed()
	r.adoptColumns()
	// An incremental model reads itself, and only now are its columns known.
	if slices.ContainsFunc(r.lineage.Reads, func(n sqlparse.Name) bool { return p.relations[n] == r }) && (!wasClosed || r.lineage.Unknown != "") {
		r.lineage = p.trace(r, r.compiledSQL)
		r.adoptColumns()
	}
}

// trace follows SQL of a resource to the project's tables.
func (p *project) trace(r *resource, sql string) *sqlparse.Lineage {
	switch {
	case r.Language == "python":
		return &sqlparse.Lineage{Open: true, Unknown: "it is a Python model"}
	case r.compiledSQL == "":
		return &sqlparse.Lineage{Open: true, Unknown: notCompiled}
	}
	l, err := sqlparse.Trace(sql, sqlparse.DialectOf(p.manifest.Metadata.Adapter), func(n sqlparse.Name) sqlparse.Relation { return p.describe(r, n) })
	if err != nil {
		return &sqlparse.Lineage{Open: true, Unknown: "its compiled SQL could not be read: " + err.Error()}
	}
	return l
}

// adoptColumns makes the columns of a model those of its SQL, which is newer
// than any catalog. One that is documented but no longer made stays, marked.
func (r *resource) adoptColumns() {
	l := r.lineage
	r.nameAsListed()
	made := map[string]bool{}
	for i, out := range l.Columns {
		c := r.column(out.Name)
		if key := strings.ToLower(out.Name); !made[key] {
			made[key], c.order = true, i+1
		}
	}
	// A snapshot has columns that dbt adds.
	if r.derived = !l.Open && r.Kind == "model"; !r.derived {
		return
	}
	r.catalogued = false // unless the catalog has some column right
	for key, c := range r.columns {
		if whole, _, _ := strings.Cut(key, "."); !made[key] && !made[whole] {
			if c.stale = true; !c.documented {
				delete(r.columns, key)
				continue
			}
		}
		r.catalogued = r.catalogued || c.position > 0
	}
}

// nameAsListed takes from the catalog the names that the warehouse chose
// itself: for an expression without an alias, or by cutting a long name short.
func (r *resource) nameAsListed() {
	listed := map[int]string{}
	for _, c := range r.columns {
		if c.position > 0 {
			listed[c.position] = c.name
		}
	}
	for i, out := range r.lineage.Columns {
		name := listed[i+1]
		if len(listed) != len(r.lineage.Columns) || r.columns[strings.ToLower(out.Name)] != nil {
			continue
		}
		const shortest = 63 // PostgreSQL's limit
		if out.Unnamed || len(name) >= shortest && strings.HasPrefix(out.Name, name) {
			r.lineage.Columns[i].Name = name
		}
	}
}

// linkLineage adds the edges between columns. It goes from readers to what
// they read, since a column that a reader names is then known to exist, also
// in a source that no catalog lists and in each SELECT * on the way.
func (p *project) linkLineage(order []*resource) {
	uncompiled := 0
	for _, r := range slices.Backward(order) {
		l := r.lineage
		if l == nil {
			continue
		}
		if r.entityType() != "table" {
			p.linkReader(r)
			continue
		}
		if l.Unknown == notCompiled {
			uncompiled++
		}
		for _, key := range slices.Sorted(maps.Keys(r.columns)) {
			if whole, _, nested := strings.Cut(key, "."); nested && r.columns[whole] != nil {
				// BigQuery lists a struct's fields, which are followed as one column.
				p.link(graph.ColumnURN(r.urn, whole), "depends_on", graph.ColumnURN(r.urn, key))
			} else if c := r.columns[key]; l.Open && c.order == 0 && (r.Kind != "snapshot" || !strings.HasPrefix(key, "dbt_")) {
				l.Columns = append(l.Columns, l.Beyond(c.name))
			}
		}
		for _, s := range sources(l) {
			p.infer(s)
		}
		p.batch.Edges = append(p.batch.Edges, lineage.Edges(r.urn, l, p.urnOf)...)
		r.lineage = &sqlparse.Lineage{Unknown: l.Unknown, Missing: l.Missing} // the rest is large
	}
	if uncompiled > 0 {
		p.in.Warnf("column lineage is unknown for %d of the models, which have no compiled SQL; import again after `dbt compile` or `dbt docs generate`", uncompiled)
	}
}

// sources lists the columns that a query names or passes on.
func sources(l *sqlparse.Lineage) []sqlparse.Source {
	list := slices.Clone(l.Named)
	for _, out := range append([]sqlparse.Output{{Inputs: l.Conditions}}, l.Columns...) {
		for _, in := range out.Inputs {
			list = append(list, in.Source)
		}
	}
	return list
}

// infer adds a column to a table whose columns are not all known.
func (p *project) infer(s sqlparse.Source) {
	if table := p.relations[s.Table]; table != nil && !table.closed() {
		table.column(s.Column)
	}
}

// closed reports whether all the columns of a table are known.
func (r *resource) closed() bool { return r.catalogued || r.derived }

// columnNames lists what SELECT * from a table gives.
func (r *resource) columnNames() []string {
	var columns []*column
	for key, c := range r.columns {
		whole, _, nested := strings.Cut(key, ".")
		if c.order > 0 || !c.stale && (c.position > 0 || !r.closed()) && (!nested || r.columns[whole] == nil) {
			columns = append(columns, c)
		}
	}
	slices.SortFunc(columns, func(a, b *column) int {
		if r.derived {
			return a.order - b.order
		}
		return cmp.Or(a.position-b.position, a.order-b.order, cmp.Compare(a.name, b.name))
	})
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}
