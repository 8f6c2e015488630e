package dbt

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
)

// maxFormerURNs bounds the names that a table collects as it moves between schemas.
const maxFormerURNs = 4

// previous is what the last import said of a resource.
type previous struct {
	graph.Entity // empty if the resource is new
	columns      []*graph.Entity
	urns         []string // its former URNs that are still free
	sameSQL      bool
	is           map[string]string // its properties
}

// recall finds each resource in the last import by unique_id, which stays the
// same when its table moves.
func (p *project) recall(last graph.Records) {
	byAlias := map[string]*graph.Entity{}
	columns := map[string][]*graph.Entity{}
	for i := range last.Entities {
		e := &last.Entities[i]
		if table, _, ok := strings.Cut(e.URN, "#"); ok {
			columns[table] = append(columns[table], e)
		}
		for _, alias := range e.Aliases {
			byAlias[alias] = e
		}
	}
	taken := make(map[string]bool, len(p.resources))
	for _, r := range p.resources {
		taken[r.urn] = true
	}
	inParallel(len(p.resources), func(at int) {
		r := p.resources[at]
		r.compiledSQL, r.CompiledCode = p.kept.prose(r.CompiledCode), ""
		i := slices.IndexFunc(r.nodes, func(n *node) bool { return byAlias[n.id] != nil })
		if i < 0 {
			return
		}
		was := byAlias[r.nodes[i].id]
		is := maps.Collect(was.Properties.All())
		r.previous = previous{Entity: *was, columns: columns[was.URN], is: is, sameSQL: is[graph.KeySQL] == p.sql(r.node)}
		if r.previous.sameSQL && r.code == nil {
			r.compiledSQL = cmp.Or(r.compiledSQL, is[graph.KeyCompiledSQL])
		}
		delete(is, graph.KeySQL) // so that a large project is not held twice
		delete(is, graph.KeyCompiledSQL)
		for _, name := range append([]string{was.URN}, slices.Sorted(slices.Values(was.Aliases))...) {
			if isURN(name) && !taken[name] && len(r.previous.urns) < maxFormerURNs {
				r.previous.urns = append(r.previous.urns, name)
			}
		}
	})
	p.warnOfNamesake(last)
}

// warnOfNamesake tells of an import that leaves little of the last one, as when
// two projects have one name, or one project is built in two warehouses.
func (p *project) warnOfNamesake(last graph.Records) {
	const few = 4 // a project this small can change altogether from one day to the next
	platform := func(urn string) string { before, _, _ := strings.Cut(urn, "/"); return before }
	kept := map[string]bool{}
	for _, r := range p.resources {
		kept[r.previous.URN] = platform(r.previous.URN) == platform(r.urn)
	}
	var tables, gone int
	for _, e := range last.Entities {
		if e.Type == graph.KindTable {
			if tables++; !kept[e.URN] {
				gone++
			}
		}
	}
	if gone >= few && 2*gone > tables {
		p.in.Warnf("%d of the %d tables last imported as %s are gone or in another warehouse; "+
			"if that was another project of the same name, import each with an --origin of its own", gone, tables, p.batch.Origin)
	}
}

// isURN tells a URN from the other aliases, which are unique_ids and paths.
func isURN(name string) bool {
	prefix, _, ok := strings.Cut(name, ":")
	return ok && isIdentifier(prefix)
}

// state returns a state that an earlier import gave a resource.
func (p *project) state(r *resource, key string) string {
	if r.previous.URN == "" {
		return ""
	}
	g := p.in.Stored
	if at := g.State(g.Lookup(r.previous.URN), key); at <= time.Now().UTC().Format(time.RFC3339) {
		return at
	}
	return "" // a wrong clock wrote it
}

// advance sets a time, unless the stored one is later.
func (p *project) advance(r *resource, key, at string) {
	if at != "" && at >= p.state(r, key) {
		p.batch.States = append(p.batch.States, graph.State{URN: r.urn, Key: key, Value: at})
	}
}
