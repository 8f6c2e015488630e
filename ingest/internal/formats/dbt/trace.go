package dbt

import (
	"runtime"
	"slices"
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
			return r.Kind != "model" && r.Kind != "snapshot" && r.Kind != "analysis" || r.isStub() || r.disabled
		})
		// SQL can name any table, so no table's columns change while any is being read.
		for models := range slices.Chunk(level, atOnce) {
			inParallel(len(models), func(i int) { models[i].lineage = p.trace(models[i], models[i].compiledSQL) })
			for _, r := range models {
				p.adopt(r)
			}
			inParallel(len(models), func(i int) {
				if r := models[i]; r.Kind != "analysis" && !r.lineage.Open {
					p.condense(r)
				}
			})
		}
	}
	return order
}

func (p *project) adopt(r *resource) {
	if r.Kind == "analysis" {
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
