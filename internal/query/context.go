package query

import (
	"cmp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
)

type contextResult struct {
	*call
	impact.Neighbourhood
	id       graph.ID
	related  []graph.ID
	columns  []graph.ID
	gaps     []impact.Gap
	mentions int // the files that have its name
}

func askContext(c *call) (result, error) {
	id, err := c.resolve(c.args.text("urn"))
	if err != nil {
		return c.askAboutFile(c.args.text("urn"), err)
	}
	if sites := c.Sites(id); c.Type(id) == graph.KindFile && len(sites) > 0 && len(c.filesAt(sites[0].Repository+"/"+sites[0].Path)) == 1 {
		return c.askAboutFile(sites[0].Repository+"/"+sites[0].Path, nil)
	}
	types := c.args.types()
	r := contextResult{call: c, id: id, columns: c.Columns(id), Neighbourhood: c.Around([]graph.ID{id}, c.args.integer("depth"), types, nil)}
	r.related = slices.DeleteFunc(slices.Concat(r.All.Levels[1:]...), func(id graph.ID) bool { return !types.keeps(c.Type(id)) })
	if len(r.related) == 0 {
		c.noteUnknownTypes(types)
	}
	c.noteChangedFiles(id)
	recorded, err := c.Touching(c.ctx, c.current, c.searched, []graph.ID{id})
	if err != nil {
		return nil, err
	}
	files, err := impact.Mentions(c.ctx, c.current, c.Graph, id)
	r.gaps, r.mentions = impact.Summarize(recorded), len(files)
	return r, err
}

// rank puts direct neighbours first, then lineage by distance, then the rest.
// Downstream, which may be a hub's thousands, comes last at its distance.
func (r contextResult) rank(id graph.ID) int {
	direction, reach := r.Place(id)
	distance := reach.Distance(id)
	switch {
	case direction == graph.Sideways && distance > 1:
		return 100 + distance
	case direction == graph.Sideways:
		return 3*distance + 1
	case direction == graph.Upstream:
		return 3 * distance
	default:
		return 3*distance + 2
	}
}

func (r contextResult) body() any {
	type recordJSON struct {
		*graph.Entity
		Sites         []graph.Site `json:"sites,omitempty"`
		Placeholder   bool         `json:"placeholder,omitempty"`
		Inherited     string       `json:"inherited_description,omitempty"`
		InheritedFrom string       `json:"inherited_from,omitempty"`
	}
	type relatedJSON struct {
		describe.Ref
		Description string       `json:"description,omitempty"`
		Distance    int          `json:"distance"`
		Direction   string       `json:"direction"`
		Sites       []graph.Site `json:"sites,omitempty"`
	}
	type originJSON struct {
		*graph.Stamp
		URN string `json:"urn"`
	}
	records := func(ids []graph.ID) []recordJSON {
		all := make([]recordJSON, len(ids))
		for i, id := range ids {
			all[i] = recordJSON{Entity: r.Entity(id), Sites: r.Sites(id), Placeholder: r.Placeholder(id)}
			if from := r.Describer(id); from != id {
				all[i].Inherited, all[i].InheritedFrom = r.Entity(from).Description, r.Entity(from).URN
			}
		}
		return all
	}
	ordered := r.First(r.related, len(r.related), r.rank)
	related := []relatedJSON{}
	for _, id := range ordered[min(len(ordered), r.args.integer("offset")):] {
		direction, _ := r.Place(id)
		related = append(related, relatedJSON{r.RefTo(id), r.Entity(id).Description, r.All.Distance(id), describe.Directions[direction], r.Sites(id)})
	}
	origins := []originJSON{}
	for _, a := range r.Assertions(r.id) {
		origins = append(origins, originJSON{a.Stamp, a.URN})
	}
	return struct {
		Entity    recordJSON    `json:"entity"`
		Total     int           `json:"total"`
		Edges     []graph.Edge  `json:"edges"`
		Related   []relatedJSON `json:"related"`
		Columns   []recordJSON  `json:"columns,omitempty"`
		Tests     []recordJSON  `json:"tests,omitempty"`
		Health    []string      `json:"health,omitempty"`
		Documents int           `json:"documents"`
		Origins   []originJSON  `json:"origins"`
		Gaps      []impact.Gap  `json:"gaps"`
		Notes     []string      `json:"notes,omitempty"`
	}{records([]graph.ID{r.id})[0], len(r.related), r.edges(), related, records(r.columns), records(r.Tests(r.id)),
		r.Health(r.id), len(r.Documents(r.id)), origins, r.allGaps(r.gaps), r.notes}
}

// edges lists every edge among the entity and those related to it.
func (r contextResult) edges() []graph.Edge {
	types := r.args.types()
	edges := []graph.Edge{}
	for _, id := range append([]graph.ID{r.id}, r.related...) {
		for _, l := range r.Links(id) {
			if l.Outgoing && (l.Other == r.id || r.All.Distance(l.Other) > 0 && types.keeps(r.Type(l.Other))) {
				edges = append(edges, tooluse.Edge(r.Graph, id, l))
			}
		}
	}
	slices.SortFunc(edges, func(a, b graph.Edge) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Type, b.Type))
	})
	return edges
}
