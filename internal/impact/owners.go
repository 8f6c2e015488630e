package impact

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
)

// eachOwner calls f with the owners of an entity, perhaps more than once. An operation is also its API's, and a tool its backend's.
func (v View) eachOwner(id graph.ID, f func(owner graph.ID)) {
	if part := v.Type(id); part == graph.KindOperation || part == graph.KindTool {
		for whole, typ := range v.Neighbors(id, graph.Upstream) {
			if typ == graph.EdgeContains && (v.Type(whole) == graph.KindAPI || v.Type(whole) == graph.KindBackend) {
				v.eachOwner(whole, f)
			}
		}
	}
	for other, typ := range v.Neighbors(id, graph.Sideways) {
		if typ != graph.EdgeOwnedBy && typ != graph.EdgeOwns {
			continue
		}
		// Which end owns is nearly always plain from the types, and costly to look up.
		if IsParty(v.Type(other)) && !IsParty(v.Type(id)) ||
			slices.ContainsFunc(v.Between(id, other), func(l graph.Link) bool { return l.Type == typ && l.Outgoing == (typ == graph.EdgeOwnedBy) }) {
			f(other)
		}
	}
}

// Owners lists the owners of an entity or, for a column or test with none, of its table.
// An alert with none has those of what it watches.
func (v View) Owners(id graph.ID) (ids []graph.ID) {
	v.eachOwner(id, func(owner graph.ID) { ids = append(ids, owner) })
	if parent := v.Parent(id); len(ids) == 0 && parent != graph.None && !IsPart(v.Type(parent)) {
		return v.Owners(parent)
	}
	if len(ids) == 0 && v.Type(id) == graph.KindAlert {
		for watched, typ := range v.Neighbors(id, graph.Upstream) {
			if typ == graph.EdgeMonitors {
				v.eachOwner(watched, func(owner graph.ID) { ids = append(ids, owner) })
			}
		}
	}
	return v.Sorted(ids)
}

// Owners lists the owners of an entity or, for a column or test with none, of its table.
func Owners(g *graph.Graph, id graph.ID) []graph.ID { return View{Graph: g}.Owners(id) }

// Owner is someone to tell, with the number of affected entities that they own.
type Owner struct {
	ID    graph.ID
	Count int
}

// OwnersToTell lists the owners of some of what is reached, the most affected first,
// and counts the entities that have none. A column stands for its table.
func (r *Reach) OwnersToTell(affected []graph.ID) (owners []Owner, unowned int) {
	counts, tables := map[graph.ID]int{}, map[graph.ID]bool{}
	var own []graph.ID
	for _, id := range affected {
		switch r.v.Type(id) {
		case graph.KindTest:
			continue
		case graph.KindColumn:
			if id = r.v.Parent(id); id == graph.None || tables[id] || r.Distance(id) > 0 {
				continue
			}
			tables[id] = true
		}
		own = own[:0]
		r.v.eachOwner(id, func(o graph.ID) {
			if !slices.Contains(own, o) {
				own = append(own, o)
				counts[o]++
			}
		})
		if len(own) == 0 {
			unowned++
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(counts), func(a, b graph.ID) int { return cmp.Or(counts[b]-counts[a], r.v.Compare(a, b)) }) {
		owners = append(owners, Owner{id, counts[id]})
	}
	return owners, unowned
}
