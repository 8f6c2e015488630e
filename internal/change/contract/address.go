package contract

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// basePaths lists what the API's servers put before its paths.
func (v *version) basePaths() []string {
	if v.api == nil {
		return nil
	}
	return graph.Properties(v.api.Properties.Get(Property)).List("base_paths")
}

// ownBasePaths lists those of the servers that an operation or its path has in place of the API's.
func (o *operation) ownBasePaths() []string {
	return graph.Properties(o.contract.Raw).List("x-base-paths")
}

// addresses lists the method and whole path of each request that reaches an operation.
func (o *operation) addresses() (all []string) {
	bases := o.ownBasePaths()
	if bases == nil {
		bases = o.of.basePaths()
	}
	if o.webhook() || bases == nil {
		return []string{o.call()}
	}
	for _, base := range bases {
		all = append(all, o.Properties.Get(graph.KeyMethod)+" "+strings.TrimSuffix(base, "/")+o.route)
	}
	return all
}

// unnamed leaves out the names of a path's placeholders, which no request holds.
func unnamed(call string) string { return placeholder.ReplaceAllString(call, "{}") }

// stillReached reports whether a request to the earlier operation reaches the later one.
func stillReached(was, now *operation) bool {
	return slices.ContainsFunc(was.addresses(), func(from string) bool {
		return slices.ContainsFunc(now.addresses(), func(to string) bool { return unnamed(from) == unnamed(to) })
	})
}

// movedWithAPI reports whether an operation has another address only because its whole API has.
func movedWithAPI(was, now *operation) bool {
	return !stillReached(was, now) && unnamed(was.call()) == unnamed(now.call()) && was.ownBasePaths() == nil && now.ownBasePaths() == nil
}

func identity(was, now *operation) []Change {
	switch {
	case !stillReached(was, now) && !movedWithAPI(was, now):
		return []Change{{Kind: OperationMoved, Verdict: Breaks, Text: "operation moved from " + md.Code(was.addresses()[0]) + " to " + md.Code(now.addresses()[0])}}
	case was.Name != now.Name && was.Name != was.Properties.Get(graph.KeyMethod)+" "+was.route:
		return []Change{{Kind: OperationRenamed, NewName: now.URN,
			Text: "operationId " + transition(was.Name, now.Name) + ", which changes generated clients but no request"}}
	}
	return nil
}

func basePathChange(was, now *version) Change {
	from, to := was.basePaths(), now.basePaths()
	c := Change{Subject: was.api.URN, Kind: BasePathChanged, Verdict: Breaks, Text: "base path " + transition(strings.Join(from, ", "), strings.Join(to, ", "))}
	if was.api.Properties.Get(graph.KeyServers) == "" && from[0] == "/" || now.api.Properties.Get(graph.KeyServers) == "" && to[0] == "/" {
		c.Verdict = Unjudged // one version does not say where it is served
	}
	return c
}

// hosts lists those that serve an operation, and reports whether they are its API's.
func (o *operation) hosts() (hosts []string, shared bool) {
	if o.ownBasePaths() != nil || o.of.api == nil {
		return graph.Properties(o.contract.Raw).List("x-hosts"), false
	}
	return graph.Properties(o.of.api.Properties.Get(Property)).List("hosts"), true
}

// hostChange reports a host that no longer serves an operation. The description cannot tell whether that host still answers.
func hostChange(was, now *operation) []Change {
	from, sharedBefore := was.hosts()
	to, sharedNow := now.hosts()
	if was.webhook() || len(to) == 0 || !slices.ContainsFunc(from, func(host string) bool { return !slices.Contains(to, host) }) {
		return nil
	}
	c := Change{Subject: was.URN, Kind: HostChanged, Text: "host " + transition(strings.Join(from, ", "), strings.Join(to, ", "))}
	if sharedBefore && sharedNow {
		c.Subject = was.of.api.URN
	}
	return []Change{c}
}
