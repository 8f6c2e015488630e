package check

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// The addresses in services' settings must lead to a host and a port that some service has.

// addressKind is that of a finding about the caller, which is itself what would fail.
const addressKind = "address-unknown"

func serviceShape(e *graph.Entity) (s apishape.Service) {
	_ = json.Unmarshal([]byte(e.Properties.Get(graph.KeyShape)), &s) // most services have none
	return s
}

func portsOf(e graph.Edge) (ports []int) {
	_ = json.Unmarshal([]byte(e.Properties.Get(graph.KeyPorts)), &ports) // an address need give none
	return ports
}

func without(ports, others []int) []int {
	return slices.DeleteFunc(slices.Clone(ports), func(port int) bool { return slices.Contains(others, port) })
}

func portWords(ports []int) string {
	names := make([]string, len(ports))
	for i, port := range ports {
		names[i] = strconv.Itoa(port)
	}
	return md.List(names, 5)
}

// portsFor returns a service's ports as a file's callers find them: as that file or one beside it declares them, or else as any does.
func (j *judge) portsFor(origin string, service graph.ID) []int {
	var own, beside, all []int
	for _, a := range j.after.Assertions(service) {
		ports := serviceShape(a.Entity).Ports
		if all = append(all, ports...); a.Stamp.Origin == origin {
			own = ports
		}
		if path.Dir(a.Stamp.Origin) == path.Dir(origin) {
			beside = append(beside, ports...)
		}
	}
	for _, ports := range [][]int{own, beside} {
		if ports != nil {
			return ports
		}
	}
	return all
}

// judgePorts judges a service that has other ports than it had.
func (c *interfaces) judgePorts(j *judge, e edit, id graph.ID) {
	was, now := serviceShape(e.was), serviceShape(e.now)
	gone, gained := without(was.Ports, now.Ports), without(now.Ports, was.Ports)
	if len(gone) > 0 {
		f := Finding{Kind: "service-port-changed", Change: "its port changed from " + portWords(was.Ports) + " to " + portWords(now.Ports)}
		reliance := impact.Direct
		if len(gained) == 0 {
			f.Change = "it no longer declares port " + portWords(gone)
			if e.was.Source == apishape.Compose || len(now.Ports) == 0 { // a container may listen on a port that is not declared
				reliance = impact.Possible
			}
		}
		var users []impact.Use
		var origins []string
		j.written(id, func(origin string, source graph.ID, edge graph.Edge) {
			if slices.ContainsFunc(without(portsOf(edge), j.portsFor(origin, id)), func(port int) bool { return slices.Contains(gone, port) }) {
				users = append(users, impact.Use{ID: source, Reliance: reliance, Reason: "still uses port " + portWords(portsOf(edge))})
				origins = append(origins, origin)
			} else if origin == e.origin && edge.Type == graph.EdgeCalls && portsOf(edge) == nil {
				users = append(users, impact.Use{ID: source, Reliance: impact.Possible, Reason: "its address gives no port"})
			}
		})
		slices.SortFunc(users, func(a, b impact.Use) int { return j.after.Compare(a.ID, b.ID) })
		files := j.portUsers(e, gone, reliance)
		lost(&f, false, users, files)
		j.addWorst(e, f, id, users, files)
		j.keepSitesOf(append(origins, e.origin)...)
	}
	// A port that is merely added, as for metrics, takes no traffic from the others.
	if unserved := without(now.Unserved, was.Unserved); len(unserved) > 0 && len(was.Ports) > 0 && len(gained) <= len(gone) {
		f := Finding{Kind: "service-port-unserved", Change: "its traffic is sent to port " + portWords(unserved) + ", but it says that it listens on another", Verdict: Risky}
		j.addAt(e, f, id, relying(j.dependents(id, e.origin)), nil)
	}
}

// portUsers lists the files that have a service's address with one of some ports, or with none, which may mean a default.
func (j *judge) portUsers(e edit, ports []int, reliance impact.Reliance) (files []Affected) {
	for _, host := range hostsOf(e.now) {
		files = append(files, j.addressed(e, host, func(_ graph.Site, port string) impact.Reliance {
			if number, err := strconv.Atoi(port); err != nil {
				return impact.Possible
			} else if slices.Contains(ports, number) {
				return reliance
			}
			return ""
		})...)
	}
	return files
}

// keepSitesOf narrows the lines of the last finding's users to those of some origins, since other environments are not affected.
func (j *judge) keepSitesOf(origins ...string) {
	own := map[graph.Site]bool{}
	for _, origin := range origins {
		for l := range j.after.SitesOf(origin) {
			own[l.Site] = true
		}
	}
	affected := j.findings[len(j.findings)-1].Affected
	for i, a := range affected {
		if sites := slices.DeleteFunc(slices.Clone(a.Sites), func(s graph.Site) bool { return !own[s] }); len(sites) > 0 {
			affected[i].Sites = sites
		}
	}
}

func serviceEdges(r graph.Records) map[string]graph.Edge {
	edges := map[string]graph.Edge{}
	for _, e := range r.Edges {
		if (e.Type == graph.EdgeCalls || e.Type == graph.EdgeDependsOn) && strings.HasPrefix(e.Source, graph.KindService+":") && strings.HasPrefix(e.Target, graph.KindService+":") {
			edges[graph.PlainName(e.Source)+" "+graph.PlainName(e.Target)] = e
		}
	}
	return edges
}

// judgeAddresses judges the addresses that now name a host that no service has, or a port that the service does not have.
func (c *interfaces) judgeAddresses(j *judge) {
	for _, p := range c.pairs {
		was, now := serviceEdges(p.was), serviceEdges(p.now)
		for _, key := range sortedKeys(now) {
			edge := now[key]
			source, target := j.after.Lookup(edge.Source), j.after.Lookup(edge.Target)
			if source == graph.None || target == graph.None {
				continue
			}
			f, host := Finding{Part: j.after.Entity(target).Name, Verdict: Risky}, md.Code(impact.LastName(edge.Target))
			earlier, had := was[key]
			ports := j.portsFor(p.origin, target)
			switch wrong := without(without(portsOf(edge), portsOf(earlier)), ports); {
			case !had && j.after.Placeholder(target) && !j.wasCalled(edge):
				f.Kind, f.Change = addressKind, "it now calls "+host+", and no service has that name"
				if j.replacesCall(p, edge, was, now) {
					f.Verdict = Breaking
				}
			case len(wrong) > 0 && len(ports) > 0 && (had || !j.wasCalled(edge)):
				f.Kind, f.Change = addressKind, "it now calls "+host+" on port "+portWords(wrong)+", which that service does not declare"
				if len(without(portsOf(earlier), portsOf(edge))) > 0 && len(without(portsOf(earlier), ports)) == 0 {
					f.Verdict = Breaking
				}
			default:
				continue
			}
			j.add(f, source, j.dependents(source, p.origin))
			j.keepSitesOf(p.origin)
			for _, l := range p.Sites {
				if l.Subject == edge.Source && l.Target == edge.Target {
					j.findings[len(j.findings)-1].Sites = []graph.Site{l.Site}
				}
			}
		}
	}
}

// wasCalled reports whether the base had an edge in any file, as it has if the file was only moved.
func (j *judge) wasCalled(e graph.Edge) bool {
	source, target := j.before.Lookup(e.Source), j.before.Lookup(e.Target)
	return source != graph.None && target != graph.None && len(j.before.Between(source, target)) > 0
}

// replacesCall reports whether the source of a new edge has, in the same file, lost the address of a service that exists.
func (j *judge) replacesCall(p *pair, edge graph.Edge, was, now map[string]graph.Edge) bool {
	for _, key := range sortedKeys(was) {
		old, target := was[key], j.before.Lookup(was[key].Target)
		if graph.PlainName(old.Source) != graph.PlainName(edge.Source) || target == graph.None || j.before.Placeholder(target) {
			continue
		}
		// If depends_on still names it the edge stays, but from fewer lines.
		mentions := func(sites []graph.Located, e graph.Edge) int {
			return len(slices.DeleteFunc(slices.Clone(sites), func(l graph.Located) bool { return l.Subject != e.Source || l.Target != e.Target }))
		}
		if kept, ok := now[key]; !ok || mentions(p.Sites, kept) < mentions(slices.Collect(j.before.SitesOf(p.origin)), old) {
			return true
		}
	}
	return false
}

// judgeBareHosts judges a variable that held a service's name with no port or scheme, and now holds some other word.
func (c *interfaces) judgeBareHosts(j *judge, e edit, id graph.ID) {
	was, now := serviceShape(e.was).Hosts, serviceShape(e.now).Hosts
	before, after := serviceEdges(e.pair.was), serviceEdges(e.pair.now)
	if slices.ContainsFunc(sortedKeys(after), func(key string) bool {
		_, had := before[key]
		return !had && after[key].Source == e.now.URN && !j.after.Placeholder(j.after.Lookup(after[key].Target))
	}) {
		return // it may name a service of another file
	}
	for _, variable := range sortedKeys(was) {
		host, isSet := now[variable]
		// If the service has gone or lost the name, that is what is reported.
		if old := interfacesIn(e.pair.now)[graph.KindService+":"+was[variable]]; isSet && host == "" && old != nil {
			f := Finding{Kind: addressKind, Part: variable, Change: md.Code(variable) + " named " + md.Code(old.Name) + ", and now names no service", Verdict: Breaking}
			j.addAt(e, f, id, j.dependents(id, e.origin), nil)
		}
	}
}
