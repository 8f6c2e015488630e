package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// written calls a function with each edge to an entity that some file has. Those that follow from the
// whole graph are left out, since they were worked out for the earlier version.
func (j *judge) written(target graph.ID, each func(origin string, source graph.ID, e graph.Edge)) {
	for _, facts := range j.after.About(target) {
		for _, e := range facts.Edges {
			if source := j.after.Lookup(e.Source); source != target && !strings.HasPrefix(facts.Origin, "inferred:") && j.relies(source) {
				each(facts.Origin, source, e)
			}
		}
	}
}

// dependents lists what calls or depends on a service, in one origin or, given "", in any.
func (j *judge) dependents(service graph.ID, origin string) (users []impact.Use) {
	j.written(service, func(from string, source graph.ID, e graph.Edge) {
		if (e.Type == graph.EdgeCalls || e.Type == graph.EdgeDependsOn) && (origin == "" || from == origin) {
			users = append(users, impact.Use{ID: source, Reliance: impact.Direct})
		}
	})
	slices.SortFunc(users, func(a, b impact.Use) int { return j.after.Compare(a.ID, b.ID) })
	return users
}

func (c *interfaces) judgeService(j *judge, e edit, id graph.ID) {
	if e.now != nil {
		// Ports that went with a name are not a second finding.
		if !c.judgeHosts(j, e, id) || serviceShape(e.now).Ports != nil {
			c.judgePorts(j, e, id)
		}
		c.judgeBareHosts(j, e, id)
		return
	}
	var files []Affected
	var users []impact.Use
	for _, host := range hostsOf(e.was) {
		found, isLost := j.stillAddressed(e, host)
		if target := j.after.LookupFrom(e.origin, graph.KindService+":"+host); isLost && target != graph.None {
			users = append(users, j.hostUsers(e, host, target)...)
		}
		files = append(files, found...)
	}
	if hostsOf(e.was) == nil { // its Service may lie in another folder
		users = j.hostUsers(e, e.was.Name, id)
	}
	users = j.eachOnce(users)
	if len(e.others(j, id)) > 0 && len(users) == 0 && !isNamed(files) { // other environments have it
		return
	}
	f := Finding{Kind: "service-removed", Change: "service removed"}
	next := c.successor(e.was, func(n *graph.Entity) bool {
		return n.Properties.Get(graph.KeyFolders) == e.was.Properties.Get(graph.KeyFolders) && n.Properties.Get(graph.KeyRole) == e.was.Properties.Get(graph.KeyRole)
	})
	if next != nil {
		f.Kind, f.Change = "service-renamed", "service renamed to "+md.Code(next.Name)
	}
	j.lostInText(&f, next != nil, users, files)
	j.addWorst(e, f, id, users, files)
}

func fills(e graph.Edge) bool {
	return e.Type == graph.EdgeProduces || e.Properties.Get(graph.KeyRole) == apishape.Produces
}

func topicEdges(r graph.Records) []graph.Edge {
	return slices.DeleteFunc(slices.Clone(r.Edges), func(e graph.Edge) bool { return !strings.HasPrefix(e.Target, graph.KindTopic+":") })
}

// edgesOnlyIn lists the edges to topics that one version of a file has and the other lacks.
func edgesOnlyIn(r, other graph.Records) []graph.Edge {
	theirs := topicEdges(other)
	return slices.DeleteFunc(topicEdges(r), func(e graph.Edge) bool {
		return slices.ContainsFunc(theirs, func(o graph.Edge) bool {
			return o.Type == e.Type && o.Target == e.Target && graph.PlainName(o.Source) == graph.PlainName(e.Source)
		})
	})
}

// parties lists who reads a topic now, and reports whether anything fills it. Settings alone may not say which a service does.
func (j *judge) parties(topic graph.ID) (readers []impact.Use, filled bool) {
	j.written(topic, func(_ string, source graph.ID, e graph.Edge) {
		switch {
		case fills(e):
			filled = true
		case e.Type == graph.EdgeConsumes:
			readers = append(readers, impact.Use{ID: source, Reliance: impact.Direct})
		case e.Type == graph.EdgeUses:
			readers = append(readers, impact.Use{ID: source, Reliance: impact.Possible, Reason: "its settings name the topic"})
		}
	})
	slices.SortFunc(readers, func(a, b impact.Use) int { return j.after.Compare(a.ID, b.ID) })
	return readers, filled
}

// judgeTopics reports a topic that has lost its last producer or its declaration, and a reader that has moved to one that has none.
func (c *interfaces) judgeTopics(j *judge) {
	for _, p := range c.pairs {
		left := edgesOnlyIn(p.was, p.now)
		for _, e := range left {
			topic := j.after.Lookup(e.Target)
			if topic == graph.None || e.Type == graph.EdgeConsumes || !slices.Contains([]string{graph.KindService, graph.KindFile}, j.before.Type(j.before.Lookup(e.Source))) {
				continue
			}
			readers, filled := j.parties(topic)
			f := Finding{Kind: "topic-abandoned", Change: "nothing is known to produce to this topic now"}
			if !fills(e) {
				readers = relying(readers)
			}
			if len(readers) == 0 {
				f.Change += ", or to read it"
			}
			if lost(&f, true, readers, nil); !filled {
				j.add(f, topic, readers)
			}
		}
		for _, e := range edgesOnlyIn(p.now, p.was) {
			topic := j.after.Lookup(e.Target)
			if readers, filled := j.parties(topic); len(left) > 0 && e.Type == graph.EdgeConsumes && !filled && !reaches(readers, impact.Possible) {
				j.add(Finding{Kind: "topic-unfilled", Change: "this topic is now read in place of another, and nothing is known to produce to it", Verdict: Risky}, topic, relying(readers))
			}
		}
	}
	for _, e := range c.edits {
		declared := !slices.ContainsFunc(topicEdges(e.pair.was), func(edge graph.Edge) bool { return edge.Target == e.was.URN })
		if id := j.after.Lookup(e.was.URN); e.was.Type == graph.KindTopic && e.now == nil && declared && id != graph.None {
			f, users := Finding{Kind: "topic-removed", Change: "topic removed"}, j.callers(id, true)
			lost(&f, true, users, nil)
			j.addAt(e, f, id, users, nil)
		}
	}
}

// followsOthers reports whether an unchanged file now says something else of routes or topics, as when a prefix or a variable has changed.
func (p *pair) followsOthers() bool {
	return len(edgesOnlyIn(p.was, p.now))+len(edgesOnlyIn(p.now, p.was)) > 0 ||
		p.kind() == interfaceKind && !slices.Equal(sortedKeys(interfacesIn(p.was)), sortedKeys(interfacesIn(p.now)))
}
