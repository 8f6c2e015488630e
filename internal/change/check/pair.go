package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// The kinds of thing that are compared, as their entities' sources name them.
const (
	dbtKind   = "dbt"
	sqlKind   = "sql"
	apiKind   = "openapi"
	toolsKind = "mcp"
	// ormKind is the models of an application, and toolSourceKind the source of an MCP server.
	ormKind, toolSourceKind = "orm", "mcp-source"
	// pipelineKind stands for the sources of schedulers and of LookML.
	pipelineKind = "pipeline"
	lookMLSource = "lookml"
	// interfaceKind stands for the [interfaceSources].
	interfaceKind = "interface"
)

// pair is a part of the proposal with the stored origin that it replaces.
type pair struct {
	Part
	origin    string
	was, now  graph.Records
	folder    *Folder  // that it was found in, if its origin is its path
	rel       string   // its path there
	untouched bool     // its files are as they were, so it is here only for what it reads
	edited    []string // those of its files that have changed, if git gave the base
}

// compared names the pair in a report. Of several files that are read together, it gives those that have changed.
func (p *pair) compared() []string {
	switch {
	case p.kind() == "" || p.untouched:
		return nil
	case len(p.edited) == 0 || p.kind() == dbtKind:
		return []string{p.Path}
	}
	return p.edited
}

func kindOf(entities []graph.Entity) string {
	for _, e := range entities {
		switch e.Source {
		case "postgres":
			return sqlKind
		case "airflow", "dagster", lookMLSource:
			return pipelineKind
		case dbtKind, sqlKind, ormKind, toolSourceKind, apiKind, toolsKind:
			return e.Source
		}
		if slices.Contains(interfaceSources, e.Source) {
			return interfaceKind
		}
	}
	return ""
}

func (p *pair) kind() string { return cmp.Or(kindOf(p.now.Entities), kindOf(p.was.Entities)) }

func asserted(g *graph.Graph, origin string) (all graph.Records) {
	for _, facts := range g.Asserted(origin) {
		all.Entities, all.Edges = append(all.Entities, facts.Entities...), append(all.Edges, facts.Edges...)
	}
	slices.SortFunc(all.Entities, func(a, b graph.Entity) int { return strings.Compare(a.URN, b.URN) })
	return all
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// pairing finds the stored origins that a proposal replaces. A pull request is
// checked out somewhere else than what was imported, so names seldom suffice.
type pairing struct {
	*graph.Graph
	free map[string]string // the origins that no part has yet, by their names with forward slashes
}

// pair returns each part with its earlier version, and each deleted file with no later one.
func (j *judge) pair(proposal *Proposal) (pairs []*pair) {
	m := pairing{j.before, map[string]string{}}
	for _, origin := range j.before.Origins() {
		m.free[slashed(origin)] = origin
	}
	folders := slices.Clone(proposal.Folders)
	for _, part := range proposal.Parts {
		p := &pair{Part: part, now: graph.Records{Entities: part.Entities, Edges: part.Edges}}
		for i := range folders {
			if rel, ok := strings.CutPrefix(part.Origin, folders[i].Prefix); ok {
				p.folder, p.rel = &folders[i], slashed(rel)
			}
		}
		pairs = append(pairs, p)
	}
	for _, find := range []func(*pair) string{m.byName, m.placeFolder, m.byPath, m.byContent, m.byKind(pairs)} {
		for _, p := range pairs {
			if p.origin == "" {
				p.origin = m.take(find(p))
			}
		}
	}
	pairs = slices.DeleteFunc(pairs, func(p *pair) bool {
		if p.origin != "" {
			p.was = asserted(j.before, p.origin)
			return false
		}
		// A new file among known ones is an addition. Anything else would pass only for want of a base.
		if p.origin = p.Origin; p.kind() == "" || p.folder != nil && p.folder.Was != "" {
			return false
		}
		j.cannotJudge(p.Path, "there is no earlier version to compare it with; store one with `sextant ingest` or `sextant sync`, or name one with --base")
		return true
	})
	for _, f := range folders {
		pairs = append(pairs, j.deleted(m, f)...)
	}
	return pairs
}

func (m pairing) take(name string) string {
	origin := m.free[slashed(name)]
	delete(m.free, slashed(name))
	return origin
}

func (m pairing) byName(p *pair) string {
	if m.free[slashed(p.Origin)] == "" || p.Unnamed && !slices.Contains(m.alike(p), p.Origin) {
		return ""
	}
	if p.folder != nil {
		p.folder.Was = cmp.Or(p.folder.Was, p.folder.Prefix)
	}
	return p.Origin
}

// placeFolder learns where a folder was from a file that has the same path in it, and like content.
func (m pairing) placeFolder(p *pair) string {
	if p.folder == nil || p.folder.Was != "" {
		return ""
	}
	for _, origin := range m.alike(p) {
		if prefix, ok := strings.CutSuffix(slashed(origin), p.rel); ok && strings.TrimRight(prefix, "/:") != prefix {
			p.folder.Was = prefix
			break
		}
	}
	return ""
}

func (m pairing) byPath(p *pair) string {
	if p.folder == nil || p.folder.Was == "" {
		return ""
	}
	return p.folder.Was + p.rel
}

// byContent follows a file that was moved or copied.
func (m pairing) byContent(p *pair) string {
	if p.kind() == toolsKind && !p.Unnamed {
		return ""
	}
	for _, origin := range m.alike(p) {
		if p.folder == nil || strings.HasPrefix(slashed(origin), slashed(p.folder.Was)) {
			return origin
		}
	}
	return ""
}

// byKind pairs the proposal's only part with a graph's only origin, however little they share.
func (m pairing) byKind(pairs []*pair) func(*pair) string {
	return func(p *pair) string {
		if origins := m.Origins(); len(pairs) == 1 && len(origins) == 1 && (p.kind() != toolsKind || p.Unnamed) &&
			kindOf(asserted(m.Graph, origins[0]).Entities) == p.kind() {
			return origins[0]
		}
		return ""
	}
}

// alike lists the free origins that describe some of a part's entities in the same format, the most first.
func (m pairing) alike(p *pair) []string {
	shared := map[string]int{}
	for _, e := range p.Entities {
		if e.Type == graph.KindColumn {
			continue
		}
		ids := []graph.ID{m.Lookup(e.URN)}
		for _, id := range uniqueIDs(&e) {
			ids = append(ids, m.Lookup(id))
		}
		if p.Unnamed {
			ids = m.Named(e.Name)
		}
		for _, id := range ids {
			for _, a := range m.Assertions(id) {
				same := a.Source == e.Source || e.Source == sqlKind && a.Source == "postgres"
				// Two dbt projects can declare one table.
				if same && m.free[slashed(a.Stamp.Origin)] != "" && a.Properties.Get(graph.KeyProject) == e.Properties.Get(graph.KeyProject) {
					shared[a.Stamp.Origin]++
				}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(shared), func(a, b string) int { return cmp.Or(shared[b]-shared[a], cmp.Compare(a, b)) })
}

// deleted returns the earlier files of a folder that it no longer has.
func (j *judge) deleted(m pairing, f Folder) (pairs []*pair) {
	for _, name := range slices.Sorted(maps.Keys(m.free)) {
		rel, inside := strings.CutPrefix(name, slashed(f.Was))
		if f.Was == "" || !inside {
			continue
		}
		p := &pair{Part: Part{Path: rel}, origin: m.take(name)}
		p.was = asserted(j.before, p.origin)
		reason, isThere := f.unread(rel)
		if !isThere {
			pairs = append(pairs, p)
		} else if reason != "" && p.kind() != "" {
			j.cannotJudge(rel, "it was read before, and is now passed over: "+md.Line(reason))
		}
	}
	return pairs
}

// unread reports whether a file, a folder above it or, for migrations, a file in it gave nothing.
func (f Folder) unread(rel string) (reason string, ok bool) {
	for _, path := range slices.Sorted(maps.Keys(f.Unread)) {
		if path == rel || strings.HasPrefix(rel, path+"/") || f.Unread[path] == "" && strings.HasPrefix(path, rel+"/") {
			return f.Unread[path], true
		}
	}
	return "", false
}
