package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// A host name belongs to one kind of deployment: a name in a Compose file is of no use to a pod, nor a Kubernetes Service to Compose.

// hostsOf lists the names at which a service is reached. In a cluster a workload's own name is not one, unless a Service has it too.
func hostsOf(e *graph.Entity) []string {
	if e == nil {
		return nil
	}
	hosts := e.Properties.List(graph.KeyHosts)
	if e.Source == apishape.Compose {
		return append([]string{e.Name}, hosts...)
	}
	return hosts
}

func sameKind(a, b *graph.Entity) bool {
	inCluster := func(e *graph.Entity) bool { return e.Source == apishape.Kubernetes || e.Source == apishape.Helm }
	return a.Source == b.Source || inCluster(a) && inCluster(b)
}

// overrides reports whether a Compose file is, going by the names, laid over another.
func overrides(file, base string) bool {
	stem := strings.TrimSuffix(base, path.Ext(base))
	return strings.HasPrefix(file, stem+".") || strings.HasPrefix(file, stem+"-")
}

// hostLoss is what remains of a host name that one file of a deployment no longer gives to a service.
type hostLoss struct {
	kept      bool // the same deployment still has it
	layered   bool // a Compose file that this one may be laid over has it
	sameKind  bool // another deployment of this kind has it
	otherKind bool
	kindLeft  bool // some service is still deployed in this way
}

func (j *judge) lossOf(e edit, host string) (loss hostLoss) {
	loss.kept = slices.Contains(hostsOf(e.now), host)
	for id := range j.after.OfType(graph.KindService) {
		if sites := j.after.Sites(id); !slices.ContainsFunc(sites, j.isHere) {
			continue
		}
		for _, a := range j.after.Assertions(id) {
			origin, has := a.Stamp.Origin, slices.Contains(hostsOf(a.Entity), host)
			switch {
			case origin == removedOrigin:
			case !sameKind(a.Entity, e.was):
				loss.otherKind = loss.otherKind || has
			case has:
				loss.sameKind, loss.kindLeft = true, true
				loss.kept = loss.kept || origin == e.origin || overrides(origin, e.origin) && strings.Contains(path.Base(origin), ".override.")
				loss.layered = loss.layered || overrides(e.origin, origin)
			default:
				loss.kindLeft = true
			}
		}
	}
	return loss
}

// stillAddressed lists the files that have a lost host name as an address. It reports false if the name is not lost.
func (j *judge) stillAddressed(e edit, host string) (files []Affected, isLost bool) {
	loss, runs := j.lossOf(e, host), interfacesIn(e.pair.now)
	if loss.kept || loss.sameKind && len(runs) == 0 { // a whole environment has gone, with its callers
		return nil, false
	}
	folders := j.after.Folders()
	return j.addressed(e, host, func(file graph.Site, _ string) impact.Reliance {
		runsIt := slices.ContainsFunc(folders.Services(file.Repository, file.Path), func(id graph.ID) bool { return runs[graph.PlainName(j.after.Entity(id).URN)] != nil })
		// Folders of manifests may be applied to one cluster, but a Compose file that stands alone has only its own services.
		if loss.sameKind && (loss.layered || !runsIt || e.was.Source != apishape.Compose) || !loss.kindLeft && loss.otherKind {
			return impact.Possible
		}
		return impact.Direct
	}), true
}

// hostUsers lists the services whose settings lead to a host, among those that are deployed as its service was.
func (j *judge) hostUsers(e edit, host string, id graph.ID) (users []impact.Use) {
	loss := j.lossOf(e, host)
	j.written(id, func(origin string, source graph.ID, edge graph.Edge) {
		if edge.Type != graph.EdgeCalls && edge.Type != graph.EdgeDependsOn {
			return
		}
		alike := slices.ContainsFunc(j.after.Assertions(source), func(a graph.Assertion) bool { return a.Stamp.Origin == origin && sameKind(a.Entity, e.was) })
		if origin == e.origin && !loss.layered || !loss.sameKind && (alike || !loss.otherKind) {
			users = append(users, impact.Use{ID: source, Reliance: impact.Direct})
		}
	})
	return j.eachOnce(users)
}

func (j *judge) eachOnce(users []impact.Use) []impact.Use {
	slices.SortFunc(users, func(a, b impact.Use) int { return j.after.Compare(a.ID, b.ID) })
	return slices.CompactFunc(users, func(a, b impact.Use) bool { return a.ID == b.ID })
}

// addWorst records a finding about a service. Only the first of a kind is reported, so one that
// breaks replaces the milder ones of other deployments.
func (j *judge) addWorst(e edit, f Finding, id graph.ID, users []impact.Use, files []Affected) {
	j.findings = slices.DeleteFunc(j.findings, func(o Finding) bool {
		return f.Verdict == Breaking && o.Verdict != Breaking && o.URN == j.after.Entity(id).URN && o.Kind == f.Kind && o.Part == f.Part
	})
	j.addAt(e, f, id, users, files)
}

// judgeHosts judges the names that a service no longer answers to, and reports whether there are any.
func (c *interfaces) judgeHosts(j *judge, e edit, id graph.ID) (anyLost bool) {
	for _, host := range hostsOf(e.was) {
		files, isLost := j.stillAddressed(e, host)
		if !isLost {
			continue
		}
		f := Finding{Kind: "service-host-removed", Change: md.Code(e.was.Name) + " no longer answers to this name"}
		subject := cmp.Or(j.after.LookupFrom(e.origin, graph.KindService+":"+host), id)
		var users []impact.Use
		if subject != id || host == e.was.Name {
			users = j.hostUsers(e, host, subject)
		}
		if host == e.was.Name {
			f.Change = "it still runs, but no Kubernetes Service gives it this host name"
		} else if subject == id {
			f.Part, f.Change = host, "it no longer answers to the name "+md.Code(host)
		}
		j.lostInText(&f, len(hostsOf(e.now)) >= len(hostsOf(e.was)), users, files) // another name has taken its place
		j.addWorst(e, f, subject, users, files)
		anyLost = true
	}
	return anyLost
}
