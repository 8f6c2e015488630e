package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/impact"
)

// compareToolSources compares the tools that source files declare, server by server, so that a tool can move from one file to another.
func compareToolSources(pairs []*pair) (all []comparison) {
	servers := map[string]*pair{}
	for _, p := range pairs {
		for side, records := range []graph.Records{p.was, p.now} {
			for _, e := range records.Entities {
				if e.Source != toolSourceKind || e.Type != graph.KindTool {
					continue
				}
				prefix := strings.TrimSuffix(e.URN, e.Name)
				if servers[prefix] == nil {
					servers[prefix] = &pair{Part: Part{Path: p.Path}}
				}
				to := []*graph.Records{&servers[prefix].was, &servers[prefix].now}[side]
				to.Entities = append(to.Entities, e)
			}
		}
	}
	for _, prefix := range sortedKeys(servers) {
		p := servers[prefix]
		was, now := toolsIn(p.was), toolsIn(p.now)
		for i := range now {
			// Parameters that were not worked out are a gap, and no change.
			if k := slices.IndexFunc(was, func(t contract.Tool) bool { return t.Name == now[i].Name }); k >= 0 && (len(was[k].InputSchema) == 0 || len(now[i].InputSchema) == 0) {
				now[i].InputSchema = was[k].InputSchema
			}
		}
		all = append(all, &contracts{p, contract.Tools(was, now), prefix})
	}
	return all
}

// judgeRename gives the verdict on a tool or parameter that is renamed in source. It is safe if the tool
// had users, and none has the old name any more. A tool with no known user may have its callers elsewhere.
func (c *contracts) judgeRename(j *judge, change contract.Change, id graph.ID, users []impact.Use) (_ Verdict, mentions []Affected) {
	if mentions = j.mentions(id); change.Kind == contract.ParameterRenamed {
		mentions = slices.DeleteFunc(j.mentionsWith(change.Parameter(), impact.Names(j.after, id)), func(a Affected) bool {
			return slices.ContainsFunc(j.sites(id), func(s graph.Site) bool { return s.Path == a.Sites[0].Path }) // where other tools may have such a parameter
		})
	}
	had := impact.Users(j.before, j.before.Lookup(c.prefix+change.Subject))
	switch {
	case !j.wholeRepository || !reaches(had, impact.Direct) || reaches(users, impact.Direct) || isNamed(mentions):
		return Breaking, mentions
	case slices.ContainsFunc(mentions, func(a Affected) bool { return a.Class == impact.ClassDocument }):
		return Risky, mentions
	}
	return Safe, mentions
}
