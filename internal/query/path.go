package query

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// pathResult explains how a change gets from one entity to another.
type pathResult struct {
	*call
	reach    *impact.Reach
	from, to graph.ID
	upstream bool
	gaps     []impact.Gap // if there is no path
	path     []graph.ID   // from first; empty if change travels neither way
}

// askPath finds a shortest path at any depth: the way that was asked or, failing that, the other.
func askPath(c *call, from graph.ID) (result, error) {
	to, err := c.resolve(c.args.text("to"))
	if err != nil {
		return nil, err
	}
	if to == from {
		return nil, fail(InvalidArgument, "urn and to are both %s; name two entities", c.Code(from))
	}
	r := pathResult{call: c, from: from, to: to}
	asked := c.args.text("direction") == "upstream"
	for _, r.upstream = range []bool{asked, !asked} {
		direction := graph.Downstream
		if r.upstream {
			direction = graph.Upstream
		}
		r.reach = c.AnyChange(from, direction, 1<<30, c.Type(to) == graph.KindColumn)
		// To reach a table's column is to reach the table, and to reach all of a table is to reach its column.
		ends := slices.DeleteFunc(slices.Clone(r.reach.Reached), func(id graph.ID) bool {
			return id != to && (c.Type(id) != graph.KindColumn || c.Parent(id) != to) && (c.Type(to) != graph.KindColumn || c.Parent(to) != id)
		})
		if len(ends) > 0 {
			end := slices.MinFunc(ends, func(a, b graph.ID) int {
				return cmp.Or(cmpbool.FalseFirst(r.reach.WithTable(a), r.reach.WithTable(b)), cmpbool.FalseFirst(a != to, b != to), r.reach.Distance(a)-r.reach.Distance(b), c.Compare(a, b))
			})
			r.path = slices.Concat([]graph.ID{from}, r.reach.Path(end), []graph.ID{end})
			break
		}
	}
	c.noteChangedFiles(from, to)
	if len(r.path) == 0 {
		var recorded []graph.Gap
		recorded, err = c.Touching(c.ctx, c.current, c.searched, []graph.ID{from, to})
		r.gaps = impact.Summarize(recorded)
	}
	return r, err
}

func (r pathResult) markdown() string {
	if len(r.path) == 0 {
		text := "Neither depends on the other, among what has been imported."
		if gaps := r.allGaps(r.gaps); len(gaps) > 0 {
			text = "None found, but there may be one in what was not read. Gap: " + gaps[len(gaps)-1].Message
		}
		return r.pack(&assemble.Page{Head: []string{
			fmt.Sprintf("# No path between %s and %s", r.Code(r.from), r.Code(r.to)),
			text,
		}}).Text
	}
	head := fmt.Sprintf("# %s from %s downstream to %s", md.Count(len(r.path)-1, "step"), r.Code(r.from), r.Code(r.to))
	if r.upstream {
		head = fmt.Sprintf("# %s from %s upstream to %s", md.Count(len(r.path)-1, "step"), r.Code(r.from), r.Code(r.to))
	}
	offset := r.args.integer("offset")
	p := &assemble.Page{Head: append([]string{head, "This is a shortest path; there may be others."}, pageNote(offset, len(r.path)-1)...)}
	var items []*assemble.Item
	for i := offset + 1; i < len(r.path); i++ {
		items = append(items, p.Add(assemble.Item{Text: fmt.Sprintf("%d. %s", i, r.step(r.path[i-1], r.path[i])+r.Where(span(r.reach.Sites(r.path[i]), 0, 1))), Kind: "step", Needs: items[max(0, len(items)-1):]}))
	}
	p.Fetch = func() string { return nextPage(offset, items, false) }
	return r.pack(p).Text
}

func (r pathResult) step(a, b graph.ID) string {
	if text := r.Statement(a, r.Code(a), b, r.Mention(b)); text != "" {
		return text
	}
	if reason := r.reach.Unknown[b]; reason != "" {
		return r.Code(a) + " may matter to " + r.Mention(b, "lineage unknown: "+md.Brief(reason, describe.BriefBytes))
	}
	if r.Type(b) != graph.KindColumn {
		return r.Code(a) + " reaches " + r.Mention(b) + " through a job or semantic model"
	}
	return r.Mention(b, r.Derivation(a, b).String()) + " shapes the table of " + r.Code(a)
}

func (r pathResult) body() any {
	affected := []Affected{}
	for _, id := range span(r.path, 1, len(r.path)) {
		affected = append(affected, r.affectedJSON(r.reach, id))
	}
	direction := map[bool]string{false: "downstream", true: "upstream"}[r.upstream]
	if len(r.path) == 0 {
		direction = ""
	}
	return struct {
		URN       string       `json:"urn"`
		To        string       `json:"to"`
		Total     int          `json:"total"`
		Direction string       `json:"direction,omitempty"`
		Affected  []Affected   `json:"affected"`
		Gaps      []impact.Gap `json:"gaps"`
		Notes     []string     `json:"notes,omitempty"`
	}{r.Entity(r.from).URN, r.Entity(r.to).URN, len(affected), direction, affected, r.allGaps(r.gaps), r.notes}
}
