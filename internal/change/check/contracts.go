package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
)

// contracts are the changes to a backend's tools or an API's operations. Their
// callers are never all known, so a verdict does not depend on who is affected.
type contracts struct {
	*pair
	changes []contract.Change
	prefix  string // makes a URN of a change's subject
}

func compareTools(p *pair) *contracts {
	name := strings.TrimPrefix(p.origin, "backend:")
	if p.origin != p.Origin {
		p.now = renameBackend(p.now, strings.TrimPrefix(p.Origin, "backend:"), name)
	}
	// A list of tools says nothing of what lies behind the backend.
	p.now.Edges = slices.Concat(p.now.Edges, slices.DeleteFunc(slices.Clone(p.was.Edges), func(e graph.Edge) bool { return e.Type == graph.EdgeContains }))
	return &contracts{p, contract.Tools(toolsIn(p.was), toolsIn(p.now)), "tool:" + name + ":"}
}

func toolsIn(r graph.Records) (list []contract.Tool) {
	for i := range r.Entities {
		if r.Entities[i].Type == graph.KindTool {
			list = append(list, contract.ToolOf(&r.Entities[i]))
		}
	}
	return list
}

// renameBackend gives a saved list of tools to the backend that it turned out to be of.
func renameBackend(r graph.Records, from, to string) (renamed graph.Records) {
	for _, e := range r.Entities {
		if name, isTool := strings.CutPrefix(e.URN, "tool:"+from+":"); isTool {
			e.URN, e.Aliases = "tool:"+to+":"+name, []string{to + ":" + name}
			renamed.Entities = append(renamed.Entities, e)
			renamed.Edges = append(renamed.Edges, graph.Edge{Source: "backend:" + to, Target: e.URN, Type: "contains"})
		}
	}
	return renamed
}

// compareAPIs compares each API of a file, of which a Backstage catalogue can hold several.
func compareAPIs(p *pair, moved map[string][]graph.Entity) *contracts {
	c, was, now := &contracts{pair: p}, apisOf(p.was), apisOf(p.now)
	for urn, later := range moved { // it is judged in the file that it left
		if delete(now, urn); was[urn] != nil {
			now[urn] = later
		}
	}
	for _, urn := range sortedKeys(was) {
		later := now[urn]
		if len(was) == 1 && len(now) == 1 { // whatever its title and version are now
			later = now[sortedKeys(now)[0]]
		}
		c.changes = append(c.changes, contract.API(was[urn], later)...)
	}
	for _, urn := range sortedKeys(now) {
		if was[urn] == nil && (len(was) != 1 || len(now) != 1) {
			c.changes = append(c.changes, contract.API(nil, now[urn])...)
		}
	}
	// An API's consumers are found through it, also from an operation that it has lost.
	p.now.Edges = slices.Concat(p.now.Edges, slices.DeleteFunc(slices.Clone(p.was.Edges), func(e graph.Edge) bool {
		return e.Type != graph.EdgeDependsOn || was[e.Source] == nil
	}))
	return c
}

// movedAPIs gives the later version of each API that one file has lost and another has.
func movedAPIs(pairs []*pair) map[string][]graph.Entity {
	left, all := map[string]bool{}, map[string][]graph.Entity{}
	for _, p := range pairs {
		if p.kind() != apiKind {
			continue
		}
		now := apisOf(p.now)
		for urn := range apisOf(p.was) {
			left[urn] = left[urn] || now[urn] == nil
		}
		maps.Copy(all, now)
	}
	maps.DeleteFunc(all, func(urn string, _ []graph.Entity) bool { return !left[urn] })
	return all
}

// apisOf gives the entities of each API that has operations, by its URN.
func apisOf(r graph.Records) map[string][]graph.Entity {
	apis, apiOf := map[string][]graph.Entity{}, map[string]string{}
	for _, e := range r.Edges {
		if e.Type == graph.EdgeContains {
			apiOf[e.Target] = e.Source
		}
	}
	for _, e := range r.Entities {
		if e.Type == graph.KindOperation {
			apis[apiOf[e.URN]] = append(apis[apiOf[e.URN]], e)
		}
	}
	for _, e := range r.Entities {
		for urn := range apis {
			if e.Type == graph.KindSchema || e.URN == urn {
				apis[urn] = append(apis[urn], e)
			}
		}
	}
	return apis
}

func (c *contracts) removed() []graph.Entity {
	kept := map[string]bool{}
	for _, e := range c.now.Entities {
		kept[e.URN] = true
	}
	return slices.DeleteFunc(slices.Clone(c.was.Entities), func(e graph.Entity) bool { return kept[e.URN] })
}

var contractVerdicts = map[contract.Verdict]Verdict{contract.Safe: Safe, contract.Unjudged: Unjudged, contract.Breaks: Breaking}

func (c *contracts) judge(j *judge) {
	for _, change := range c.changes {
		f := Finding{Kind: change.Kind, Part: change.Path, Change: change.Text, Verdict: contractVerdicts[change.Verdict]}
		// No call fails, but a model may now call it otherwise, or get another result. An earlier host may still answer.
		if f.Verdict == Safe && (change.Kind == contract.DefaultChanged || change.Kind == contract.HostChanged || change.Kind == contract.DescriptionChanged && strings.HasPrefix(c.prefix, "tool:")) {
			f.Verdict = Risky
		}
		if change.Was != change.Now {
			f.Diff = history.ShortDiff(change.Was, change.Now)
		}
		id := j.after.Lookup(c.prefix + change.Subject)
		if id == graph.None {
			j.cannotJudge(cmp.Or(change.Subject, c.Path), change.Text)
			continue
		}
		users, spared := impact.Users(j.after, id), []graph.ID(nil)
		if parameter := change.Parameter(); parameter != "" {
			// What becomes required inside an argument hits those who pass that argument.
			leftOut := (change.Kind == contract.ParameterRequired || change.Kind == contract.DefaultChanged) && parameter == change.Path
			users, spared = impact.ParameterUsers(j.after, id, parameter, leftOut)
		}
		// A list of permissions cares only whether a tool that it names is there, and what it lets that do.
		users = slices.DeleteFunc(users, func(u impact.Use) bool {
			gone := change.Kind == contract.ToolRemoved || change.Kind == contract.ToolRenamed
			return tooluse.OnlyPermits(j.after, u.ID) && change.Kind != contract.ToolWrites && (!gone || u.Reliance != impact.Direct)
		})
		if c.kind() == toolSourceKind && (change.Kind == contract.ToolRenamed || change.Kind == contract.ParameterRenamed) {
			var mentions []Affected
			if f.Verdict, mentions = c.judgeRename(j, change, id, users); f.Verdict == Safe {
				f.Change, users = f.Change+"; none of its known users has the old name", nil
			}
			j.addMentioned(f, id, users, mentions)
			continue
		}
		switch {
		case f.Verdict == Safe:
			users, spared = nil, nil
		case change.Side == contract.Output || f.Verdict != Breaking: // who reads which field is not known
			users = relying(users)
		}
		for _, user := range spared {
			f.Spared = append(f.Spared, j.after.Entity(user).URN)
		}
		if f.Verdict == Breaking {
			j.addMentioned(f, id, users, j.mentions(id))
		} else {
			j.add(f, id, users)
		}
	}
}
