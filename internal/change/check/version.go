package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// version is one state of a dbt project or a SQL schema.
type version struct {
	nodes   map[string]*node        // by URN
	order   []*node                 // by URN
	inputs  map[string][]graph.Edge // the edges that feed each column
	parents map[string][]string
}

// node is a table, or anything else in a project but a column.
type node struct {
	*graph.Entity
	is      map[string]string // its properties
	columns map[string]*graph.Entity
	review  graph.Review // of a dbt project's source
}

func newVersion(r graph.Records) *version {
	v := &version{nodes: map[string]*node{}, inputs: map[string][]graph.Edge{}, parents: map[string][]string{}}
	for i := range r.Entities {
		if e := &r.Entities[i]; e.Type != graph.KindColumn && e.Type != "" && e.Source != "" && !isParty(e) {
			n := &node{Entity: e, is: map[string]string{}, columns: map[string]*graph.Entity{}}
			for key, value := range e.Properties.All() {
				n.is[key] = value
			}
			if v.nodes[e.URN] == nil {
				v.nodes[e.URN], v.order = n, append(v.order, n)
			}
		}
	}
	slices.SortFunc(v.order, func(a, b *node) int { return strings.Compare(a.URN, b.URN) })
	for i := range r.Entities {
		if e := &r.Entities[i]; e.Type == graph.KindColumn && v.nodes[tableOf(e.URN)] != nil {
			v.nodes[tableOf(e.URN)].columns[e.URN] = e
		}
	}
	for _, e := range r.Edges {
		switch e.Type {
		case graph.EdgeFeeds:
			v.inputs[e.Target] = append(v.inputs[e.Target], e)
		case graph.EdgeDependsOn, graph.EdgeTests:
			v.parents[e.Source] = append(v.parents[e.Source], e.Target)
		}
	}
	return v
}

func isParty(e *graph.Entity) bool { return e.Type == graph.KindTeam || e.Type == graph.KindPerson }

func tableOf(urn string) string { table, _, _ := strings.Cut(urn, "#"); return table }

// lastPart returns a column's name or, of a table, the name without its schema.
func lastPart(urn string) string {
	urn = graph.PlainName(urn)
	if _, column, ok := strings.Cut(urn, "#"); ok {
		return column
	}
	return strings.ToLower(urn[strings.LastIndexAny(urn, "./:")+1:])
}

func platformOf(urn string) string {
	platform, _, ok := strings.Cut(strings.TrimPrefix(graph.PlainName(urn), "table:"), "/")
	if !ok {
		return ""
	}
	return platform
}

// closed reports whether all the columns of a table are known.
func (n *node) closed() bool {
	for _, c := range n.columns {
		if c.Properties.Get(graph.KeyPosition) != "" {
			return true
		}
	}
	return false
}

// isPromised reports whether a model is offered to readers outside its project.
func (n *node) isPromised() bool {
	return n.is[graph.KeyAccess] == "public" || n.is[graph.KeyContract] != ""
}

// fails reports whether a node's SQL is known not to run.
func (n *node) fails() bool { return n.is[graph.KeySQLFails] != "" }

func (n *node) disabled() bool { return n.is[graph.KeyDisabled] != "" }

func (n *node) isModel() bool {
	return n.is[graph.KeyResourceType] == "model" && n.is[graph.KeySQL] != ""
}

// has reports whether a table has a column, rather than only documents it. A
// model's SQL outranks the catalog, which has the last word on the rest.
func (n *node) has(urn string) bool {
	c := n.columns[urn]
	return c != nil && c.Properties.Get(graph.KeyInSQL) != "false" &&
		(n.isModel() || n.is[graph.KeyResourceType] == "seed" || c.Properties.Get(graph.KeyInWarehouse) != "false")
}

// descendsFrom reports whether a node is a table or comes after it.
func (v *version) descendsFrom(urn, table string, seen map[string]bool) bool {
	if seen[urn] {
		return false
	}
	seen[urn] = true
	return urn == table || slices.ContainsFunc(v.parents[urn], func(parent string) bool { return v.descendsFrom(parent, table, seen) })
}

var uniqueID = lazyregexp.New(`^(model|seed|snapshot|source)\.[^/:]+\.[^/:]+$`)

func uniqueIDs(e *graph.Entity) []string {
	return slices.DeleteFunc(slices.Clone(e.Aliases), func(alias string) bool { return !uniqueID.MatchString(alias) })
}

// homes gives the earlier URN of each table that the proposal names otherwise,
// as it does all of a dbt project that was compiled for another schema.
type homes map[string]string

func findHomes(was, now []graph.Entity) homes {
	byID := func(e *graph.Entity) []string { return uniqueIDs(e) }
	byIDAndName := func(e *graph.Entity) (keys []string) {
		for _, id := range uniqueIDs(e) {
			keys = append(keys, id+" "+lastPart(e.URN))
		}
		return keys
	}
	byURN := func(e *graph.Entity) []string { return []string{e.URN} }
	byPlainURN := func(e *graph.Entity) []string { return []string{graph.PlainName(e.URN)} }
	byName := func(e *graph.Entity) []string {
		if e.Properties.Get(graph.KeyResourceType) == "source" {
			return nil
		}
		return []string{lastPart(e.URN)}
	}
	h, taken := homes{}, map[string]bool{}
	// A model that takes over another's table is that table, to those who read it.
	for _, keys := range []func(*graph.Entity) []string{byIDAndName, byURN, byPlainURN, byName, byID} {
		free := map[string][]string{}
		for i := range was {
			if e := &was[i]; e.Type == graph.KindTable && !taken[e.URN] {
				for _, key := range keys(e) {
					free[key] = append(free[key], e.URN)
				}
			}
		}
		for i := range now {
			e := &now[i]
			if e.Type != graph.KindTable || h[e.URN] != "" {
				continue
			}
			for _, key := range keys(e) {
				// In SQL another schema is another table, unless only the guess at the dialect has changed.
				if urns := free[key]; len(urns) == 1 && !taken[urns[0]] && (e.Source == dbtKind || graph.PlainName(urns[0]) == graph.PlainName(e.URN) || platformOf(urns[0]) != platformOf(e.URN)) {
					h[e.URN], taken[urns[0]] = urns[0], true
					break
				}
			}
		}
	}
	// Properties name a table without its repository.
	namesakes := map[string][]string{}
	for urn, home := range h {
		namesakes[graph.PlainName(urn)] = append(namesakes[graph.PlainName(urn)], home)
	}
	for plain, urns := range namesakes {
		if len(urns) == 1 {
			h[plain] = urns[0]
		}
	}
	return h
}

func (h homes) of(urn string) string {
	if home := h[tableOf(urn)]; home != "" {
		return home + urn[len(tableOf(urn)):]
	}
	return urn
}

func (h homes) moveSites(sites []graph.Located) []graph.Located {
	sites = slices.Clone(sites)
	for i := range sites {
		sites[i].Subject, sites[i].Target = h.of(sites[i].Subject), h.of(sites[i].Target)
	}
	return sites
}

// move returns records under their earlier URNs.
func (h homes) move(r graph.Records) graph.Records {
	r.Entities, r.Edges = slices.Clone(r.Entities), slices.Clone(r.Edges)
	for i := range r.Entities {
		r.Entities[i].URN = h.of(r.Entities[i].URN)
	}
	for i := range r.Edges {
		r.Edges[i].Source, r.Edges[i].Target = h.of(r.Edges[i].Source), h.of(r.Edges[i].Target)
	}
	return r
}
