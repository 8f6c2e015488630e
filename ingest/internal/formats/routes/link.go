package routes

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/apishape"
)

// maxPrefixes is the most places at which one router is taken to be mounted.
const maxPrefixes = 8

// inRepository is a name that means something only in a repository.
type inRepository struct{ repository, name string }

// index is what the graph says of routers and of described operations.
type index struct {
	*graph.Graph
	mounts    map[inRepository][]mount
	prefixes  map[inRepository][]string
	described map[inRepository][]graph.ID // by "METHOD /path/{}"
	lacksBase map[inRepository]bool       // those of them that leave out their API's base
	folders   func() graph.Folders
}

func prepare(g *graph.Graph) func(*reader.Extract) {
	ix := &index{g, map[inRepository][]mount{}, map[inRepository][]string{}, map[inRepository][]graph.ID{}, map[inRepository]bool{}, sync.OnceValue(g.Folders)}
	for id := range g.OfType(graph.KindAPI) {
		for _, a := range g.Assertions(id) {
			var mounts []mount
			switch {
			case a.Source == "openapi":
				ix.addDescribed(id, a.Entity, ix.siteOf(a).Repository)
			case a.Source == apishape.Routes && json.Unmarshal([]byte(a.Properties.Get(graph.KeyShape)), &mounts) == nil:
				for _, m := range mounts {
					key := inRepository{ix.siteOf(a).Repository, m.Router}
					ix.mounts[key] = append(ix.mounts[key], m)
				}
			}
		}
	}
	return ix.link
}

// siteOf returns a site in the file that an assertion is from.
func (ix *index) siteOf(a graph.Assertion) graph.Site {
	for l := range ix.SitesOf(a.Stamp.Origin) {
		return l.Site
	}
	return graph.Site{}
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^}]*\}`) })

// request leaves out what no request holds: the names of parameters, and a last slash.
func request(method, path string) string {
	return method + " " + strings.TrimSuffix(placeholder().ReplaceAllString(path, "{}"), "/")
}

func (ix *index) addDescribed(id graph.ID, api *graph.Entity, repository string) {
	bases := append(graph.Properties(api.Properties.Get(graph.KeyContract)).List("base_paths"), "")
	for op, edge := range ix.Neighbors(id, graph.Downstream) {
		for _, a := range ix.Assertions(op) {
			for _, base := range bases {
				key := inRepository{repository, request(a.Properties.Get(graph.KeyMethod), joined(base, a.Properties.Get(graph.KeyPath)))}
				if edge == graph.EdgeContains && a.Source == "openapi" && !slices.Contains(ix.described[key], op) {
					ix.described[key], ix.lacksBase[key] = append(ix.described[key], op), base == ""
				}
			}
		}
	}
}

// prefixesOf lists the paths under which a router answers. A [part] may have none.
func (ix *index) prefixesOf(router inRepository) []string {
	if known, ok := ix.prefixes[router]; ok {
		return known
	}
	if ix.prefixes[router] = nil; !isPart(router.name) { // for a cycle
		ix.prefixes[router] = []string{""}
	}
	own, all := "", []string(nil)
	for _, m := range ix.mounts[router] {
		if m.Own {
			own = m.Prefix
		}
	}
	for _, m := range ix.mounts[router] {
		if m.Own {
			continue
		}
		for _, above := range ix.prefixesOf(inRepository{router.repository, m.Parent}) {
			if prefix := joined(above, m.Prefix); m.Replaces {
				all = append(all, prefix)
			} else {
				all = append(all, joined(prefix, own))
			}
		}
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	// Methods of many types share a name such as Register, so which was called is not known.
	if len(all) == 0 && !isPart(router.name) || len(all) > 1 && strings.Contains(router.name, anyReceiver) {
		all = []string{own}
	}
	ix.prefixes[router] = all[:min(len(all), maxPrefixes)]
	return ix.prefixes[router]
}

func (ix *index) link(x *reader.Extract) {
	var n notes
	if json.Unmarshal([]byte(x.Rules), &n) != nil {
		return
	}
	if ix.markUnmounted(x, n); len(n.Routes) == 0 {
		return
	}
	api, values, names := n.api(), map[string]map[string]any{}, map[string][]string{}
	define := func(urn string, line int) {
		x.Sites = append(x.Sites, graph.Located{Subject: urn, Site: graph.Site{Path: n.File, Line: line, Repository: x.Repository}})
	}
	x.Records, x.Sites = graph.Records{Entities: []graph.Entity{api}}, nil
	define(api.URN, n.Routes[0].Line)
	described := ix.describedIn(x.Repository, n)
	for _, r := range n.Routes {
		for _, path := range ix.pathsOf(x.Repository, r) {
			urn := graph.KindOperation + strings.TrimPrefix(api.URN, graph.KindAPI) + "/" + r.Method + naming.Safe(path)
			var aliases []string
			if same := described[request(r.Method, path)]; same != "" {
				urn, aliases = same, []string{urn}
			}
			if r.Name != "" && !slices.Contains(names[urn], r.Name) {
				names[urn] = append(names[urn], r.Name)
			}
			if define(urn, r.Line); values[urn] != nil {
				continue
			}
			x.Entities = append(x.Entities, graph.Entity{
				URN: urn, Type: graph.KindOperation, Name: r.Method + " " + path, Source: apishape.Routes, Aliases: aliases,
			})
			values[urn] = map[string]any{graph.KeyMethod: r.Method, graph.KeyPath: path, graph.KeyHandler: r.Handler}
			x.Edges = append(x.Edges, graph.Edge{Source: api.URN, Target: urn, Type: graph.EdgeContains})
		}
	}
	for i, e := range x.Entities {
		if own := values[e.URN]; own != nil {
			own[graph.KeyNames] = names[e.URN]
			x.Entities[i].Properties = graph.NewProperties(own)
		}
	}
}

func (ix *index) pathsOf(repository string, r route) (paths []string) {
	for _, prefix := range ix.prefixesOf(inRepository{repository, r.Router}) {
		paths = append(paths, "/"+strings.TrimPrefix(joined(prefix, r.Path), "/"))
	}
	return paths
}

// describedIn gives the described operation of each of a file's requests. An operation fits a path
// both with and without its API's base, so where the file has both routes it is the one with the base.
func (ix *index) describedIn(repository string, n notes) map[string]string {
	operations, longest := map[string]string{}, map[string]int{}
	for _, r := range n.Routes {
		for _, path := range ix.pathsOf(repository, r) {
			key := request(r.Method, path)
			operations[key] = ix.sameDescribed(repository, n, key)
			longest[operations[key]] = max(longest[operations[key]], len(key))
		}
	}
	for key, urn := range operations {
		if len(key) < longest[urn] && ix.lacksBase[inRepository{repository, key}] {
			delete(operations, key)
		}
	}
	return operations
}

// markUnmounted makes a gap of the lines about routers that answer under no known path.
func (ix *index) markUnmounted(x *reader.Extract, n notes) {
	lines := n.Prefixes
	for _, r := range n.Routes {
		lines = append(lines, routerLine{r.Router, r.Line})
	}
	var sites []graph.Site
	for _, l := range lines {
		if len(ix.prefixesOf(inRepository{x.Repository, l.Router})) == 0 {
			sites = append(sites, graph.Site{Path: n.File, Line: l.Line, Repository: x.Repository})
		}
	}
	x.Gaps = slices.DeleteFunc(slices.Clone(x.Gaps), func(g graph.Gap) bool { return g.Message == notMounted })
	if slices.SortFunc(sites, graph.Site.Compare); len(sites) > 0 {
		x.Gaps = append(x.Gaps, graph.Gap{Code: graph.GapStatement, Contract: true, Message: notMounted, Sites: slices.Compact(sites)})
	}
}

// sameDescribed returns the URN that an OpenAPI description of the repository gives a route, unless it describes another service.
func (ix *index) sameDescribed(repository string, n notes, request string) string {
	var urns []string
	for _, op := range ix.described[inRepository{repository, request}] {
		for _, a := range ix.Assertions(op) {
			theirs := ix.folders().Services(repository, ix.siteOf(a).Path)
			if a.Source == "openapi" && (theirs == nil || slices.Equal(theirs, ix.folders().Services(repository, n.File))) {
				urns = append(urns, a.URN)
			}
		}
	}
	if urns = slices.Compact(urns); len(urns) != 1 {
		return ""
	}
	return urns[0]
}

func concerned(c reader.Change) func(origin, rules string) bool {
	mounts := func(g *graph.Graph, id graph.ID) (all []graph.Properties) {
		for _, a := range g.Assertions(id) {
			if a.Source == apishape.Routes && a.Properties != "" {
				all = append(all, a.Properties)
			}
		}
		return all
	}
	if !slices.ContainsFunc(c.Changed, func(id graph.ID) bool {
		e := cmp.Or(c.Graph.Entity(id), c.Before.Entity(id))
		return e != nil && (e.Source == "openapi" && slices.Contains(c.Moved, id) || e.Type == graph.KindAPI && !slices.Equal(mounts(c.Before, id), mounts(c.Graph, id)))
	}) {
		return nil
	}
	return func(string, string) bool { return true }
}
