package dbt

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const (
	notCompiled = "the manifest has no compiled SQL for it; run `dbt compile` and import again"
	// atOnce is how many resources are worked on side by side, which bounds what is held of them.
	atOnce = 128
)

// inParallel calls do with each index below n, on all processors.
func inParallel(n int, do func(i int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				do(i - 1)
			}
		})
	}
	workers.Wait()
}

// byDepth groups the resources so that each comes after all that it reads.
func (p *project) byDepth() (levels [][]*resource) {
	depths := make(map[*resource]int, len(p.resources))
	var visit func(r *resource) int
	visit = func(r *resource) int {
		depth, seen := depths[r]
		if seen {
			return depth
		}
		depths[r] = -1 // for a cycle
		for _, parent := range p.parents(r.node) {
			depth = max(depth, visit(p.byID[parent.id])+1)
		}
		if depths[r] = depth; depth == len(levels) {
			levels = append(levels, nil)
		}
		levels[depth] = append(levels[depth], r)
		return depth
	}
	for _, r := range p.resources {
		visit(r)
	}
	return levels
}

// traceModels gives each model its lineage and the columns of its SQL, after
// those that it reads. It returns the resources in that order.
func (p *project) traceModels() (order []*resource) {
	p.indexRelations()
	for _, level := range p.byDepth() {
		order = append(order, level...)
		level = slices.DeleteFunc(level, func(r *resource) bool {
			return r.Kind != "model" && r.Kind != "snapshot" && r.Kind != "analysis" || r.isStub() || r.disabled && r.code == nil
		})
		// SQL can name any table, so no table's columns change while any is being read.
		for models := range slices.Chunk(level, atOnce) {
			inParallel(len(models), func(i int) {
				p.compile(models[i])
				models[i].lineage = p.trace(models[i], 0)
			})
			for _, r := range models {
				p.adopt(r)
			}
			inParallel(len(models), func(i int) {
				p.reviewSQL(models[i])
				if r := models[i]; r.Kind != "analysis" && !r.lineage.Open {
					p.condense(r)
				}
			})
		}
	}
	return order
}

// adopt gives a model what its SQL has shown: its columns, and the parents that only that SQL names.
func (p *project) adopt(r *resource) {
	r.inlinable = r.compiled
	for _, ref := range r.found {
		r.dependOn(p.source.idOf(ref, r.Package), r.code.lineOf(ref.line))
	}
	if r.Kind != "analysis" {
		wasClosed := r.closed()
		r.adoptColumns()
		// An incremental model reads itself, and only now are its columns known.
		if slices.ContainsFunc(r.lineage.Reads, func(n sqlparse.Name) bool { return p.relations[n] == r }) && (!wasClosed || r.lineage.Unknown != "") {
			r.lineage = p.trace(r, 0)
			r.adoptColumns()
		}
		if r.compiled != nil && len(r.compiled.whole) > 1 {
			mergeRuns(r.lineage, p.trace(r, 1))
		}
	}
	r.named = p.namedWithoutRef(r)
}

// trace follows the SQL of a resource's full run (0) or incremental run (1) to the project's tables.
func (p *project) trace(r *resource, run int) *sqlparse.Lineage {
	sql, d := r.compiledSQL, doubt{}
	if r.compiled != nil {
		sql, d = r.compiled.whole[run], r.compiled.doubt
	}
	switch blank := strings.TrimSpace(sql) == ""; {
	case r.Language == "python":
		return &sqlparse.Lineage{Open: true, Unknown: "it is a Python model"}
	case blank && r.code != nil:
		return &sqlparse.Lineage{Open: true, Unknown: cmp.Or(d.reason, "it renders to no SQL")}
	case blank:
		return &sqlparse.Lineage{Open: true, Unknown: notCompiled}
	}
	l := p.traceSQL(r, sql)
	if d.weaken(l); r.code != nil && r.code.unresolved != "" {
		l.Unknown, l.Fails = r.code.unresolved+" names nothing in the project"+p.source.advice(), !p.source.mayLackModels()
	}
	return l
}

func (p *project) traceSQL(r *resource, sql string) *sqlparse.Lineage {
	var first error
	for i, form := range readable(sql) {
		if r.isTest() { // a test is about its rows, so SELECT * does not make it read every column
			form = "select 1 from (" + strings.TrimRight(form, "; \n") + "\n) test"
		}
		l, err := p.kept.trace(form, p.dialect, func(n sqlparse.Name) sqlparse.Relation { return p.describe(r, n) })
		if err == nil {
			if l.Open = l.Open || i > 0; l.Unknown != "" {
				r.sqlDoubts = append(r.sqlDoubts, l.Unknown)
			}
			return l
		}
		first = cmp.Or(first, err)
	}
	return &sqlparse.Lineage{Open: true, Unknown: "its compiled SQL could not be read: " + first.Error()}
}
