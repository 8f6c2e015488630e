package check

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/text/md"
)

// An RPC with a google.api.http option is also a route, which clients request by its path.

func asRoute(r apishape.Route) *graph.Entity {
	return &graph.Entity{Name: r.Method + " " + r.Path, Properties: graph.NewProperties(map[string]any{graph.KeyMethod: r.Method, graph.KeyPath: r.Path})}
}

func samePath(a, b apishape.Route) bool {
	return pathParameter.ReplaceAllString(a.Path, "{}") == pathParameter.ReplaceAllString(b.Path, "{}")
}

func sameRequest(a apishape.Route) func(apishape.Route) bool {
	return func(b apishape.Route) bool { return a.Method == b.Method && samePath(a, b) }
}

// judgeRPCRoutes judges the routes that an RPC has lost, or whose bodies have changed.
func (c *interfaces) judgeRPCRoutes(j *judge, e edit, id graph.ID) {
	was, now := apishape.Of(e.was).Routes, []apishape.Route(nil)
	if e.now != nil {
		now = apishape.Of(e.now).Routes
	}
	if slices.Equal(was, now) {
		return
	}
	gained := slices.DeleteFunc(slices.Clone(now), func(r apishape.Route) bool { return slices.ContainsFunc(was, sameRequest(r)) })
	for _, renamed := range c.added(apishape.Protobuf, graph.KindOperation) {
		now = append(now, apishape.Of(renamed).Routes...)
	}
	for _, r := range was {
		route, kept := asRoute(r), slices.IndexFunc(now, sameRequest(r))
		if kept >= 0 && now[kept].Body == r.Body && now[kept].ResponseBody == r.ResponseBody {
			continue
		}
		f, followed := Finding{Kind: "route-removed", Part: route.Name, Change: "its route " + md.Code(route.Name) + " is removed"}, false
		if kept >= 0 {
			f.Kind, f.Change = "route-body-changed", "its route "+md.Code(route.Name)+" takes or gives another body"
		} else if len(gained) == 1 {
			f.Kind, f.Change = "route-moved", "its route "+md.Code(route.Name)+" moved to "+md.Code(asRoute(gained[0]).Name)
			followed = slices.ContainsFunc(c.rpcRequesters(j, gained[0]), func(a Affected) bool { return !a.Aside })
		}
		files, change := c.rpcRequesters(j, r), f.Change
		if lost(&f, followed, nil, files); kept < 0 && j.isDescribed(route) {
			f.Verdict, f.Change = Breaking, change+", and its OpenAPI description still promises it"
		}
		j.addAt(e, f, id, nil, files)
	}
}

// rpcRequesters is [judge.requesters] without the definitions, and the gateways that protoc makes of them.
func (c *interfaces) rpcRequesters(j *judge, r apishape.Route) []Affected {
	shared := slices.ContainsFunc(c.edits, func(e edit) bool {
		return e.was.Source == apishape.Protobuf &&
			slices.ContainsFunc(apishape.Of(e.was).Routes, func(other apishape.Route) bool { return other.Method != r.Method && samePath(other, r) })
	})
	return slices.DeleteFunc(j.requesters(asRoute(r), shared), func(a Affected) bool {
		return path.Ext(a.URN) == ".proto" || strings.Contains(a.URN, ".pb.") || strings.Contains(a.URN, "_pb")
	})
}

// isDescribed reports whether an OpenAPI description in the checked repository has a route.
func (j *judge) isDescribed(route *graph.Entity) bool {
	for id := range j.after.OfType(graph.KindOperation) {
		if slices.ContainsFunc(j.after.Assertions(id), func(a graph.Assertion) bool {
			return a.Source == apiKind && a.Stamp.Origin != removedOrigin && methodOf(a.Entity) == methodOf(route) && pathOf(a.Entity) == pathOf(route)
		}) && slices.ContainsFunc(j.after.Sites(id), j.isHere) {
			return true
		}
	}
	return false
}
