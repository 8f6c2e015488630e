package dbt

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// project is a dbt project on its way to becoming records.
type project struct {
	*artifacts
	in      *reader.Input
	name    string
	source  *codebase // nil if it is not at hand
	kept    *kept     // likewise
	dialect sqlparse.Dialect

	nodes     map[string]*node
	resources []*resource          // by URN
	byID      map[string]*resource // by the unique_id of each of its nodes
	byURN     map[string]*resource
	ran       map[string]*result // by unique_id
	checked   map[string]*result

	relations  map[sqlparse.Name]*resource // by their names in production
	compiledAs map[sqlparse.Name]*resource // by their names in compiled SQL, in lower case

	batch  reader.Extract
	linked map[graph.Edge]bool
	plain  map[columnFacts]graph.Properties // most columns have the same as another
}

// resource is one entity: a node, or the nodes that are one table.
type resource struct {
	*node         // the one that describes it best
	nodes []*node // all of them, that one first

	urn, name, relation string
	compiledSQL         string
	compiled            *compiled          // nil unless its source was rendered
	inlinable           *compiled          // the same, once other models may read it
	found               []reference        // those that its second rendering made
	named               []sqlparse.Name    // the tables that its SQL names without ref or source
	columns             map[string]*column // by lower-case name
	catalogued          bool               // the warehouse itself listed the columns
	derived             bool               // its SQL gave all the columns
	lineage             *sqlparse.Lineage  // nil if it has no SQL to follow
	sqlDoubts           []string           // the reasons for unknown lineage that were found in its compiled SQL
	feeds               []graph.Edge       // what its lineage comes to
	missing             []string           // the URNs of columns that its YAML or its config names and that do not exist
	previous            previous
}

// precedence orders the nodes of one table: what builds it comes before what declares it.
var precedence = []string{"model", "snapshot", "seed", "source"}

// newProject makes the nodes from the source, if its settings are given, and else takes the manifest's.
func newProject(in *reader.Input, files *artifacts, root *settings) *project {
	p := &project{
		artifacts: files, in: in, byID: map[string]*resource{}, linked: map[graph.Edge]bool{},
		ran: files.run.outcomes(), checked: files.freshness.byID(),
	}
	m := &files.manifest
	if root == nil {
		p.name, p.dialect = m.projectName(), sqlparse.DialectOf(m.Metadata.Adapter)
		p.batch.Origin, p.batch.States = in.Origin("dbt:"+p.name), []graph.State{placesOf(m).state()}
	} else {
		p.name, p.batch.Origin = root.name, in.Origin("dbt:"+root.name)
		c := readCodebase(in, root, m, &p.batch)
		p.source, p.kept, p.dialect, p.batch.States = c, c.kept, c.target.dialect, []graph.State{c.target.places.state()}
		m.Metadata.Adapter = c.target.kind
		*m = manifest{Metadata: m.Metadata, Nodes: c.nodes, Groups: c.groups}
	}
	p.nodes = m.Nodes
	// An exposure can name a disabled model, whose table may well still exist.
	for _, parents := range m.ParentMap {
		for _, id := range parents {
			if p.nodes[id] == nil && len(m.Disabled[id]) > 0 {
				n := &m.Disabled[id][0]
				n.id, n.disabled = id, true
				p.nodes[id] = n
			}
		}
	}
	p.groupNodes()
	return p
}

// projectName names the project, of which a manifest before v10 gives only the MD5.
func (m *manifest) projectName() string {
	if m.Metadata.ProjectName != "" {
		return m.Metadata.ProjectName
	}
	sizes := map[string]int{}
	for _, n := range m.Nodes {
		sizes[n.Package]++
	}
	packages := slices.Sorted(maps.Keys(sizes))
	for _, name := range packages {
		if fmt.Sprintf("%x", md5.Sum([]byte(name))) == m.Metadata.ProjectID {
			return name
		}
	}
	return slices.MaxFunc(packages, func(a, b string) int { return sizes[a] - sizes[b] })
}

// groupNodes gives each node its resource.
func (p *project) groupNodes() {
	nodes := slices.SortedFunc(maps.Values(p.nodes), func(a, b *node) int {
		return cmp.Or(slices.Index(precedence, a.Kind)-slices.Index(precedence, b.Kind), cmp.Compare(a.id, b.id))
	})
	named := make([]resource, len(nodes))
	uses := map[string]int{}
	for i, n := range nodes {
		named[i] = p.identify(n)
		uses[named[i].urn]++
	}
	byURN := make(map[string]*resource, len(nodes))
	p.byURN = byURN
	for i, n := range nodes {
		r := &named[i]
		if uses[r.urn] > 1 && !n.isRelation() {
			r.urn += "." + digest(n.id)
		}
		if first := byURN[r.urn]; first != nil {
			r = first
		}
		r.nodes = append(r.nodes, n)
		byURN[r.urn], p.byID[n.id] = r, r
	}
	p.resources = slices.SortedFunc(maps.Values(byURN), func(a, b *resource) int { return cmp.Compare(a.urn, b.urn) })
}

// parentIDs lists what a node depends on.
func (p *project) parentIDs(n *node) []string {
	if ids, ok := p.manifest.ParentMap[n.id]; ok || n.disabled && n.code == nil {
		return ids
	}
	return n.DependsOn.Nodes
}

// parents lists, once each, the nodes of this manifest that a node depends on.
func (p *project) parents(n *node) []*node {
	var found []*node
	for _, id := range slices.Compact(slices.Sorted(slices.Values(p.parentIDs(n)))) {
		if parent := p.nodes[id]; parent != nil {
			found = append(found, parent)
		}
	}
	return found
}

// linkParents turns parent_map into edges.
func (p *project) linkParents() {
	for _, r := range p.resources {
		var tested []*node
		if r.isTest() {
			tested = p.subjects(r.node)
			p.linkTestedColumns(r, tested)
		}
		for _, name := range r.named {
			p.link(r.urn, graph.EdgeDependsOn, p.urnOf(name))
		}
		for _, n := range r.nodes {
			for _, id := range p.parentIDs(n) {
				switch parent := p.byID[id]; {
				case parent == nil: // another project may know it by this name
					p.link(r.urn, graph.EdgeDependsOn, id)
				case slices.Contains(tested, p.nodes[id]):
					p.link(r.urn, graph.EdgeTests, parent.urn)
				default:
					p.link(r.urn, graph.EdgeDependsOn, parent.urn)
				}
			}
		}
	}
}

// link adds an edge, unless it is there already or would be a loop.
func (p *project) link(from, typ, to string) {
	if e := (graph.Edge{Source: from, Target: to, Type: typ}); from != to && !p.linked[e] {
		p.linked[e] = true
		p.batch.Edges = append(p.batch.Edges, e)
	}
}
