package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
)

// interfaceSources are those of what one service offers another.
var interfaceSources = []string{apishape.Protobuf, apishape.GraphQL, apishape.Routes, apishape.Compose, apishape.Kubernetes, apishape.Helm, apishape.Topics}

// interfaces compares two versions of services and what they offer: RPCs, GraphQL, routes and
// topics. A loss breaks if something that was read still relies on it. Otherwise it is risky,
// since callers may lie outside what was imported, unless it is a rename that all known callers followed.
type interfaces struct {
	pairs []*pair
	// edits are the entities that a file had, and gained those that are new to a file.
	edits  []edit
	gained []*graph.Entity
	known  map[string]bool // the plain names that any file had
	// successors are the plain names that are reported as renames, and so not as additions.
	successors  map[string]bool
	routeNames  map[string]bool // see [interfaces.hasRouteName]
	namesJudged map[string]bool // several routes may share a name
}

// edit is an entity as one file had it, and as it is now. It may have moved to another file.
type edit struct {
	*pair
	was, now *graph.Entity
}

func interfacesIn(r graph.Records) map[string]*graph.Entity {
	all := map[string]*graph.Entity{}
	for i, e := range r.Entities {
		if slices.Contains(interfaceSources, e.Source) {
			all[graph.PlainName(e.URN)] = &r.Entities[i]
		}
	}
	return all
}

func (j *judge) compareInterfaces(pairs []*pair) *interfaces {
	c, arrived := &interfaces{pairs: pairs, known: map[string]bool{}, successors: map[string]bool{}, namesJudged: map[string]bool{}}, map[string]*graph.Entity{}
	for _, p := range pairs {
		was, now := interfacesIn(p.was), interfacesIn(p.now)
		for _, name := range sortedKeys(was) {
			c.edits, c.known[name] = append(c.edits, edit{p, was[name], now[name]}), true
		}
		for _, name := range sortedKeys(now) {
			if was[name] == nil {
				c.gained, arrived[name] = append(c.gained, now[name]), now[name]
			}
		}
	}
	for i, e := range c.edits {
		c.edits[i].now = cmp.Or(e.now, arrived[graph.PlainName(e.was.URN)])
	}
	c.keepCalls(j)
	return c
}

func (c *interfaces) removed() (entities []graph.Entity) {
	for _, e := range c.edits {
		if e.now == nil {
			entities = append(entities, *e.was)
		}
	}
	return entities
}

// added lists the entities of a source and type that no file had.
func (c *interfaces) added(source, kind string) []*graph.Entity {
	return slices.DeleteFunc(slices.Clone(c.gained), func(e *graph.Entity) bool {
		return e.Source != source || e.Type != kind || c.known[graph.PlainName(e.URN)]
	})
}

// others lists the origins that still define something which a file has lost, in the same format.
func (e edit) others(j *judge, id graph.ID) (origins []string) {
	for _, a := range j.after.Assertions(id) {
		if a.Source == e.was.Source && a.Stamp.Origin != removedOrigin {
			origins = append(origins, a.Stamp.Origin)
		}
	}
	return origins
}

func (c *interfaces) judge(j *judge) {
	first := len(j.findings)
	for _, e := range c.edits {
		id := j.after.Lookup(e.was.URN)
		switch source := e.was.Source; {
		case id == graph.None:
		case e.was.Type == graph.KindService:
			c.judgeService(j, e, id)
		case e.now == nil && len(e.others(j, id)) > 0 && (len(e.pair.now.Entities) == 0 || source == apishape.Routes): // a copy is gone
		case source == apishape.Routes && e.was.Type == graph.KindOperation && e.now == nil:
			c.judgeRoute(j, e, id)
		case source == apishape.Routes && e.was.Type == graph.KindOperation:
			c.judgeRouteNames(j, e, id)
		case source == apishape.Protobuf && e.was.Type == graph.KindOperation:
			c.judgeRPC(j, e, id)
			c.judgeRPCRoutes(j, e, id)
		case source == apishape.Protobuf && e.was.Type == graph.KindSchema:
			c.judgeMessage(j, e, id)
		case source == apishape.GraphQL && e.was.Type == graph.KindSchema:
			c.judgeType(j, e, id)
		}
	}
	c.judgeAddresses(j)
	c.judgeTopics(j)
	c.judgeAdditions(j)
	seen := map[[3]string]bool{} // the copies of a file change together
	j.findings = append(j.findings[:first], slices.DeleteFunc(j.findings[first:], func(f Finding) bool {
		key := [3]string{f.URN, f.Part, f.Kind}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})...)
}

func (c *interfaces) judgeAdditions(j *judge) {
	for _, p := range c.pairs {
		now := interfacesIn(p.now)
		for _, name := range sortedKeys(now) {
			e := now[name]
			noun := map[string]string{apishape.Protobuf: "RPC", apishape.Routes: "route"}[e.Source]
			if e.Type != graph.KindOperation {
				noun = map[string]string{graph.KindService: "service"}[e.Type]
			}
			if noun != "" && !c.known[name] && !c.successors[name] && j.before.LookupFrom(p.origin, name) == graph.None {
				j.add(Finding{Kind: strings.ToLower(noun) + "-added", Change: noun + " added", Verdict: Safe}, j.after.LookupFrom(p.origin, name), nil)
			}
		}
	}
}

// lost gives the verdict on a name that is gone, and completes the words for it.
func lost(f *Finding, renamed bool, users []impact.Use, files []Affected) {
	switch {
	case reaches(users, impact.Direct) || slices.ContainsFunc(files, func(a Affected) bool { return a.Reliance == impact.Direct }):
		f.Verdict = Breaking
	case len(users) > 0 || slices.ContainsFunc(files, func(a Affected) bool { return a.Reliance == impact.Possible }):
		f.Verdict = Risky
	case renamed:
		f.Verdict = Safe
	default:
		f.Verdict, f.Change = Risky, f.Change+"; clients that were not imported may use it"
	}
}

// lostInText is [lost] for a name whose users only a search of the code finds.
func (j *judge) lostInText(f *Finding, renamed bool, users []impact.Use, files []Affected) {
	if lost(f, renamed, users, files); f.Verdict == Safe && j.withoutText {
		f.Verdict, f.Change = Risky, f.Change+"; the code that may use it was not searched"
	}
}

// addAt records a finding at the place in the changed file, which need not be the entity's first.
func (j *judge) addAt(e edit, f Finding, id graph.ID, users []impact.Use, files []Affected) {
	j.addMentioned(f, id, users, files)
	added := &j.findings[len(j.findings)-1]
	slices.SortStableFunc(added.Affected, func(a, b Affected) int { return a.Reliance.Rank() - b.Reliance.Rank() })
	for _, g := range []*graph.Graph{j.before, j.after} {
		for l := range g.SitesOf(e.origin) {
			if l.Target == "" && g.Lookup(l.Subject) == g.Lookup(j.after.Entity(id).URN) {
				added.Sites = []graph.Site{l.Site}
			}
		}
	}
	if field, _, _ := strings.Cut(f.Part, "("); field != "" && e.was.Source != apishape.Routes {
		added.Sites = j.linesNaming(field, added.Sites)
	}
	if f.Verdict != Safe {
		j.losses = append(j.losses, id)
	}
}
