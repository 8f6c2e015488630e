package query

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

type impactResult struct {
	*call
	reach    *impact.Reach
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
	direction, types := graph.Downstream, c.args.types()
	if c.args.text("direction") == "upstream" {
		direction = graph.Upstream
	}
	r := c.impactOf(id, c.AnyChange(id, direction, c.args.integer("depth"), types.names(graph.KindColumn)))
	r.upstream = direction == graph.Upstream
	if len(r.affected) == 0 {
		c.noteUnknownTypes(types)
	}
	c.noteChangedFiles(id)
	return r, nil
}

func (c *call) impactOf(id graph.ID, reach *impact.Reach) impactResult {
	r := impactResult{call: c, id: id, reach: reach, affected: reach.Reached}
	if types := c.args.types(); len(types) > 0 {
		r.affected = slices.DeleteFunc(slices.Clone(r.affected), func(id graph.ID) bool { return !types.keeps(c.Type(id)) })
	}
	return r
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
	rank := r.group(id)*(impact.MaxDepth+1) + r.reach.Distance(id)
	if r.change != nil {
		rank += r.reach.Use(id).Reliance.Rank() * (testGroup + 1) * (impact.MaxDepth + 1)
	}
	return rank
}

type affectedJSON struct {
	entityJSON
	Distance int    `json:"distance"`
	Via      string `json:"via"`
	Table    string `json:"table,omitempty"` // of a column
	impact.Derivation
	Uses           []useJSON       `json:"uses,omitempty"`
	LineageUnknown string          `json:"lineage_unknown,omitempty"`
	Possible       bool            `json:"possible,omitempty"` // counted with a whole table, and not traced to the column
	Reliance       impact.Reliance `json:"reliance"`
	Sites          []graph.Site    `json:"sites"`
	Reason         string          `json:"reason,omitempty"`
}

func (v view) affectedJSON(s *impact.Reach, id graph.ID) affectedJSON {
	via, use := s.Via(id), s.Use(id)
	a := affectedJSON{entityJSON: v.entityJSON(id), Distance: s.Distance(id), Via: v.Entity(via).URN,
		Derivation: v.Derivation(id, via), LineageUnknown: s.Unknown[id], Possible: s.WithTable(id),
		Reliance: use.Reliance, Reason: use.Reason, Sites: listed(s.Sites(id))}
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
		a := r.affectedJSON(r.reach, id)
		a.Uses = r.usesJSON(id)
		affected = append(affected, a)
	}
	found, _ := r.reach.OwnersToTell(r.affected)
	owners := []ownerJSON{}
	for _, o := range found {
		owners = append(owners, ownerJSON{r.entityJSON(o.ID), o.Count})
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
	}{r.Entity(r.id).URN, len(r.affected), r.args.text("direction"), r.args.integer("depth"), r.reach.Deeper,
		r.Placeholder(r.id) && len(r.reach.Reached) == 0 || len(r.reach.Unknown) > 0,
		r.countTypes(r.affected), affected, owners, r.notes}
}
