package dbt

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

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
	if r.derived = !l.Open && r.Kind != "snapshot"; !r.derived {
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
		if r.entityType() != graph.KindTable {
			p.linkReader(r)
			continue
		}
		if l.Unknown == notCompiled {
			uncompiled++
		}
		for _, key := range slices.Sorted(maps.Keys(r.columns)) {
			if whole, _, nested := strings.Cut(key, "."); nested && r.columns[whole] != nil {
				// BigQuery lists a struct's fields as columns.
				p.link(graph.ColumnURN(r.urn, whole), "depends_on", graph.ColumnURN(r.urn, key))
			} else if c := r.columns[key]; l.Open && c.order == 0 && (r.Kind != "snapshot" || !strings.HasPrefix(key, "dbt_")) {
				l.Columns = append(l.Columns, l.Beyond(c.name))
			}
		}
		if l.Open {
			p.condense(r)
		}
		for _, s := range r.lineage.Named {
			p.infer(s)
		}
		r.lineage.Named = nil
	}
	if uncompiled > 0 {
		p.in.Warnf("column lineage is unknown for %d of the models, which have no compiled SQL; import again after `dbt compile` or `dbt docs generate`", uncompiled)
	}
}

// condense turns the lineage of a table into edges, which are far smaller. It
// keeps as Named the columns that are still to be inferred, and changes only r.
func (p *project) condense(r *resource) {
	l := r.lineage
	r.lineage = &sqlparse.Lineage{Unknown: l.Unknown, Fails: l.Fails, Missing: l.Missing}
	for s := range sources(l) {
		if table := p.relations[s.Table]; table != nil && !table.closed() {
			r.lineage.Named = append(r.lineage.Named, s)
		}
	}
	r.feeds = slices.Clone(lineage.Edges(r.urn, l, p.urnOf))
	for i, e := range r.feeds {
		r.feeds[i].Source, r.feeds[i].Target = p.shared(e.Source), p.shared(e.Target)
	}
}

// shared returns a column's own copy of its URN, so that its edges need none.
func (p *project) shared(urn string) string {
	if table, key, _ := strings.Cut(urn, "#"); p.byURN[table] != nil {
		if c := p.byURN[table].columns[key]; c != nil && c.urn == urn {
			return c.urn
		}
	}
	return urn
}

// sources yields the columns that a query names or passes on.
func sources(l *sqlparse.Lineage) iter.Seq[sqlparse.Source] {
	return func(yield func(sqlparse.Source) bool) {
		for _, s := range l.Named {
			if !yield(s) {
				return
			}
		}
		for _, out := range append([]sqlparse.Output{{Inputs: l.Conditions}}, l.Columns...) {
			for _, in := range out.Inputs {
				if !yield(in.Source) {
					return
				}
			}
		}
	}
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
