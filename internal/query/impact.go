package query

import (
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
)

type impactResult struct {
	*call
	spread
	id       graph.ID
	upstream bool
	affected []graph.ID // those reached that the types filter keeps
	change   *oneChange // nil for any change at all
}

func askImpact(c *call) (result, error) {
	if c.args.text("change") != "" {
		return askChange(c)
	}
	id, err := c.resolve(c.args.text("urn"))
	if err != nil {
		return nil, err
	}
	if c.args.text("to") != "" {
		return askPath(c, id)
	}
	r := impactResult{call: c, id: id, upstream: c.args.text("direction") == "upstream"}
	direction, types := graph.Downstream, c.args.types()
	if r.upstream {
		direction = graph.Upstream
	}
	r.spread = c.spread(id, direction, c.args.integer("depth"), types.names("column"))
	r.affected = r.reached
	if len(types) > 0 {
		r.affected = slices.DeleteFunc(slices.Clone(r.reached), func(id graph.ID) bool { return !types.keeps(c.Type(id)) })
	}
	if len(r.affected) == 0 {
		c.noteUnknownTypes(types)
	}
	c.noteChangedFiles(id)
	return r, nil
}

// The groups of an impact answer: what people look at comes first.
const (
	dashboardGroup = iota
	metricGroup
	userGroup
	otherGroup
	testGroup
)

func (r impactResult) group(id graph.ID) int {
	switch typ := r.Type(id); {
	case typ == "test":
		return testGroup
	case typ == "dashboard" && !r.upstream:
		return dashboardGroup
	case typ == "metric" && !r.upstream:
		return metricGroup
	case usesTools(typ) && !r.upstream && r.Type(r.id) == graph.KindBackend: // or they would follow all its tools
		return userGroup
	default:
		return otherGroup
	}
}

func (r impactResult) rank(id graph.ID) int {
	rank := r.group(id)*(maxDepth+1) + r.distance(id)
	if r.change != nil {
		rank += r.change.uses[id].Reliance.Rank() * (testGroup + 1) * (maxDepth + 1)
	}
	return rank
}

// owner is someone to tell, with the number of affected entities that they own.
type owner struct {
	id    graph.ID
	count int
}

// ownersToTell lists the owners of what is affected, the most affected first,
// and counts the entities that have none. A column stands for its table.
func (r impactResult) ownersToTell() (owners []owner, unowned int) {
	counts, tables := map[graph.ID]int{}, map[graph.ID]bool{}
	var own []graph.ID
	for _, id := range r.affected {
		switch r.Type(id) {
		case "test":
			continue
		case "column":
			if id = r.Parent(id); id == graph.None || tables[id] || r.distance(id) > 0 {
				continue
			}
			tables[id] = true
		}
		own = own[:0]
		r.eachOwner(id, func(o graph.ID) {
			if !slices.Contains(own, o) {
				own = append(own, o)
				counts[o]++
			}
		})
		if len(own) == 0 {
			unowned++
		}
	}
	for _, id := range r.first(slices.Collect(maps.Keys(counts)), len(counts), func(id graph.ID) int { return -counts[id] }) {
		owners = append(owners, owner{id, counts[id]})
	}
	return owners, unowned
}

type affectedJSON struct {
	entityJSON
	Distance int    `json:"distance"`
	Via      string `json:"via"`
	Table    string `json:"table,omitempty"` // of a column
	derivation
	Uses           []useJSON `json:"uses,omitempty"`
	LineageUnknown string    `json:"lineage_unknown,omitempty"`
	Possible       bool      `json:"possible,omitempty"` // counted with a whole table, and not traced to the column
	Reliance       Reliance  `json:"reliance,omitempty"` // on the one change that was asked about
	Reason         string    `json:"reason,omitempty"`
}

func (v view) affectedJSON(s spread, id graph.ID) affectedJSON {
	via := s.via(id)
	a := affectedJSON{entityJSON: v.entityJSON(id), Distance: s.distance(id), Via: v.Entity(via).URN,
		derivation: v.derivation(id, via), LineageUnknown: s.unknown[id], Possible: s.whole[id]}
	if table := v.Parent(id); a.Type == "column" && table != graph.None {
		a.Table = v.Entity(table).URN
	}
	return a
}

func (r impactResult) body() any {
	type ownerJSON struct {
		entityJSON
		Entities int `json:"entities"`
	}
	ordered := r.first(r.affected, len(r.affected), r.rank)
	affected := []affectedJSON{}
	for _, id := range ordered[min(len(ordered), r.args.integer("offset")):] {
		a := r.affectedJSON(r.spread, id)
		a.Uses = r.usesJSON(id)
		if r.change != nil {
			a.Reliance, a.Reason = r.change.uses[id].Reliance, r.change.uses[id].Reason
		}
		affected = append(affected, a)
	}
	found, _ := r.ownersToTell()
	owners := []ownerJSON{}
	for _, o := range found {
		owners = append(owners, ownerJSON{r.entityJSON(o.id), o.count})
	}
	return struct {
		URN       string         `json:"urn"`
		Total     int            `json:"total"`
		Direction string         `json:"direction"`
		Depth     int            `json:"depth"`
		Deeper    bool           `json:"deeper"`
		Unknown   bool           `json:"lineage_unknown,omitempty"` // the total says little
		Types     map[string]int `json:"types"`
		Affected  []affectedJSON `json:"affected"`
		Owners    []ownerJSON    `json:"owners"`
		Notes     []string       `json:"notes,omitempty"`
	}{r.Entity(r.id).URN, len(r.affected), r.args.text("direction"), r.args.integer("depth"), r.deeper,
		r.Placeholder(r.id) && len(r.reached) == 0 || len(r.unknown) > 0,
		r.countTypes(r.affected), affected, owners, r.notes}
}
