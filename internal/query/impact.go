package query

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
)

type impactResult struct {
	*call
	reach      *impact.Reach
	id         graph.ID // None if name means several entities, or none
	name       string
	field      string // of the messages at the reach's start, if only that changes
	missing    string // why name is not in the graph
	files      []impact.File
	otherLines map[graph.ID][]int // of the files that are affected
	gaps       []impact.Gap
	upstream   bool
	values     *graph.Reach // upstream of a column: the columns that its values come from
	affected   []graph.ID   // those reached that the types filter keeps
	change     *oneChange   // nil for any change at all
}

func askImpact(c *call) (result, error) {
	if c.args.text("change") != "" {
		return askChange(c)
	}
	direction, types := graph.Downstream, c.args.types()
	if c.args.text("direction") == "upstream" {
		direction = graph.Upstream
	}
	follow := func(id graph.ID) *impact.Reach {
		return c.AnyChange(id, direction, c.args.integer("depth"), types.names(graph.KindColumn))
	}
	id, err := c.resolve(c.args.text("urn"))
	switch {
	case err != nil && c.args.text("to") != "":
		return nil, err
	case err != nil:
		return c.askAboutName(c.args.text("urn"), err, follow)
	case c.args.text("to") != "":
		return askPath(c, id)
	}
	r := c.impactOf(id, follow(id))
	if r.upstream = direction == graph.Upstream; r.upstream && c.Type(id) == graph.KindColumn {
		r.values = c.ValueFlow([]graph.ID{id}, graph.Upstream, false)
	}
	if len(r.affected) == 0 {
		c.noteUnknownTypes(types)
	}
	c.noteChangedFiles(id)
	err = r.investigate()
	return r, err
}

func (r impactResult) isPlaceholder() bool { return r.id != graph.None && r.Placeholder(r.id) }

// subjectURN is the URN of what changes or, if that is no one entity, the name that was asked about.
func (r impactResult) subjectURN() string {
	if r.id == graph.None {
		return r.name
	}
	return r.Entity(r.id).URN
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
	keyGroup
	testGroup
)

func (r impactResult) group(id graph.ID) int {
	switch typ := r.Type(id); {
	case typ == graph.KindTest:
		return testGroup
	case r.values != nil && typ == graph.KindColumn && r.values.Distance(id) < 0:
		return keyGroup
	case typ == graph.KindDashboard && !r.upstream:
		return dashboardGroup
	case typ == graph.KindMetric && !r.upstream:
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

// Impact is the answer of impact.
type Impact struct {
	URN       string         `json:"urn"`
	Sites     []graph.Site   `json:"sites"`
	Total     int            `json:"total"`
	Direction string         `json:"direction"`
	Depth     int            `json:"depth"`
	Deeper    bool           `json:"deeper"`
	Unknown   bool           `json:"lineage_unknown,omitempty"` // the total says little
	Types     map[string]int `json:"types"`
	Affected  []Affected     `json:"affected"`
	Owners    []Owner        `json:"owners"`
	Gaps      []impact.Gap   `json:"gaps"`
	Notes     []string       `json:"notes,omitempty"`

	// Reached counts by type what the types filter chose from, and Unowned what has no owner.
	Reached map[string]int `json:"-"`
	Unowned int            `json:"-"`
}

// Owner is someone to tell, with how many of the affected entities they own.
type Owner struct {
	describe.Ref
	Entities int `json:"entities"`
}

// Affected is an entity that a change reaches, or a file that names what changes.
type Affected struct {
	describe.Ref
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
	Class          impact.Class    `json:"class,omitempty"` // of a file
	NamesTable     bool            `json:"names_table,omitempty"`
	OtherLines     []int           `json:"other_lines,omitempty"` // of a file: they have the name, and may mean something else
}

func (v view) affectedJSON(s *impact.Reach, id graph.ID) Affected {
	via, use := s.Via(id), s.Use(id)
	a := Affected{Ref: v.RefTo(id), Distance: s.Distance(id), Via: v.Entity(via).URN,
		Derivation: v.Derivation(id, via), LineageUnknown: s.Unknown[id], Possible: s.WithTable(id),
		Reliance: use.Reliance, Reason: use.Reason, Sites: listed(s.Sites(id))}
	if table := v.Parent(id); a.Type == graph.KindColumn && table != graph.None {
		a.Table = v.Entity(table).URN
	}
	return a
}

func (r impactResult) body() any {
	ordered := r.First(r.affected, len(r.affected), r.rank)
	affected := []Affected{}
	for _, id := range ordered[min(len(ordered), r.args.integer("offset")):] {
		a := r.affectedJSON(r.reach, id)
		a.Uses, a.OtherLines = r.usesJSON(id), r.otherLines[id]
		affected = append(affected, a)
	}
	for _, f := range span(r.files, max(0, r.args.integer("offset")-len(ordered)), len(r.files)) {
		affected = append(affected, r.fileJSON(f))
	}
	types, notes := r.CountTypes(r.affected), r.notes
	if len(r.files) > 0 {
		types[fileType] += len(r.files)
	}
	if r.missing != "" {
		notes = append([]string{r.missing}, notes...)
	}
	found, unowned := r.reach.OwnersToTell(r.affected)
	owners := []Owner{}
	for _, o := range found {
		owners = append(owners, Owner{r.RefTo(o.ID), o.Count})
	}
	return Impact{r.subjectURN(), listed(r.ownSites()), len(r.affected) + len(r.files), r.args.text("direction"), r.args.integer("depth"), r.reach.Deeper,
		r.missing != "" || r.isPlaceholder() && len(r.reach.Reached) == 0 || len(r.reach.Unknown) > 0,
		types, affected, owners, r.allGaps(r.gaps), notes, r.CountTypes(r.reach.Reached), unowned}
}
