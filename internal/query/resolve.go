package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

// resolve finds the entity that a URN, alias or name means.
func (c *call) resolve(ref string) (graph.ID, error) {
	found := resolve.In(c.Graph).Candidates(ref)
	if len(found) == 0 {
		ref = strings.Trim(ref, "`'\" ") // as copied from an answer
		found = resolve.In(c.Graph).Candidates(ref)
	}
	if len(found) == 0 {
		if table, column, ok := strings.Cut(ref, "#"); ok && table != "" {
			return c.resolveColumn(table, column)
		}
		if found = resolve.In(c.Graph).Loosely(ref); len(found) == 0 {
			return graph.None, c.notFound(ref)
		}
	}
	if len(found) == 1 && c.Placeholder(found[0]) { // it may only stand for a name that several repositories define
		if namesakes := c.Namesakes(c.Entity(found[0]).URN); slices.ContainsFunc(namesakes, c.inCheckout) {
			found = namesakes
		}
	}
	// Instructions for a server are often named after it.
	if servers := c.KeepType(found, graph.KindBackend); len(servers) == 1 && len(found) > 1 && len(c.KeepType(found, graph.KindRule))+len(c.KeepType(found, graph.KindDocument)) == len(found)-1 {
		c.note("%s means the server here, not %s.", quoted(ref), c.List(slices.DeleteFunc(found, func(id graph.ID) bool { return id == servers[0] }), 3))
		return servers[0], nil
	}
	if own := preferred(found, c.inCheckout); len(own) < len(found) {
		others := slices.DeleteFunc(found, func(id graph.ID) bool { return slices.Contains(own, id) })
		if found = own; len(own) == 1 {
			c.note("%s means this repository's own here, not %s.", quoted(ref), c.List(others, 3))
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if tables := c.KeepType(found, graph.KindTable); len(tables) == 1 {
		others := slices.DeleteFunc(found, func(id graph.ID) bool { return id == tables[0] })
		c.note("%s names %s; this answer is for the one table, not %s.", quoted(ref), md.Count(len(others)+1, "entity"), c.List(others, 3))
		return tables[0], nil
	}
	slices.SortStableFunc(found, func(a, b graph.ID) int { return cmpbool.FalseFirst(impact.IsPart(c.Type(a)), impact.IsPart(c.Type(b))) })
	return graph.None, fail(Ambiguous, "%s names %s. Ask again with one of: %s", quoted(ref), md.Count(len(found), "entity"), c.List(found, c.fewInError()))
}

// inCheckout reports whether the asking checkout defines an entity.
func (c *call) inCheckout(id graph.ID) bool {
	checkout, _ := c.current.Checkout()
	return checkout.Name != "" && slices.ContainsFunc(c.Sites(id), func(s graph.Site) bool { return s.Repository == checkout.Name })
}

// lacksColumns reports whether a table may have columns that the graph does not.
func (v view) lacksColumns(table graph.ID) bool {
	return v.Placeholder(table) || len(v.Columns(table)) == 0
}

// fewInError is how many entities an error names, so that it keeps to the budget too.
func (c *call) fewInError() int { return min(20, max(1, c.budget()/100)) }

func (c *call) resolveColumn(tableRef, name string) (graph.ID, error) {
	table, err := c.resolve(tableRef)
	if err != nil {
		return graph.None, err
	}
	if id := resolve.In(c.Graph).Field(table, name); id != graph.None {
		return id, nil
	}
	var names []string
	for _, id := range c.Columns(table) {
		names = append(names, c.Entity(id).Name)
	}
	if c.Type(table) == graph.KindSchema {
		if fields := c.Entity(table).Properties.List(graph.KeyFields); len(fields) > 0 {
			return graph.None, fail(NotFound, "No such entity: a field is none of its own, so ask about %s, or give impact one of its fields: %s", c.Code(table), md.Line(md.List(fields, c.fewInError())))
		}
	}
	if c.lacksColumns(table) {
		return graph.None, fail(NotFound, "No such entity: the columns of %s are not known, since its schema was never imported. Ask about it as a whole.", c.Code(table))
	}
	slices.SortStableFunc(names, func(a, b string) int { return sharedPairs(b, name) - sharedPairs(a, name) })
	for i := range names {
		names[i] = quoted(names[i])
	}
	hint := ""
	if c.Revision() > 1 && !c.Past {
		hint = " If it was dropped or renamed, what_changed says when, and impact with an earlier as_of shows what used it."
	}
	return graph.None, fail(NotFound, "No such entity: %s has no column %s.%s Nearest: %s", c.Code(table), quoted(name), hint, md.List(names, min(8, c.fewInError())))
}

// sharedPairs scores how alike two names are by the pairs of letters that they share.
func sharedPairs(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(md.Clip(b, 200))
	shared := 0
	for i := 0; i+2 <= len(a); i++ {
		if strings.Contains(b, a[i:i+2]) {
			shared++
		}
	}
	return 1000 * shared / (len(a) + len(b) + 1)
}

func (c *call) notFound(ref string) error {
	message := fmt.Sprintf("No such entity: %s.", quoted(ref))
	if c.Past {
		return fail(NotFound, "%s %s It may have come later: what_changed says when.", message, c.asOf)
	}
	if len(c.Origins()) == 0 {
		return fail(NotFound, "%s %s", message, describe.EmptyGraph)
	}
	// The last part of a URN is its name; the rest would match a great deal.
	name := resolve.WithoutExtension(ref)
	name = name[strings.LastIndexAny(strings.TrimRight(name, `:/\.`), `:/\.`)+1:]
	var nearest []graph.ID
	for _, text := range slices.Compact([]string{name, ref}) {
		results, err := c.catalog.SearchIn(c.ctx, c.current, search.Query{Text: text, Mode: "keyword", Size: min(5, c.fewInError()), MinConfidence: new(0.0)})
		if err != nil {
			return fail(NotFound, "%s The search for near names failed: %v", message, err)
		}
		for _, hit := range results.Hits {
			if id := c.Lookup(hit.URN); id != graph.None {
				nearest = append(nearest, id)
			}
		}
		if len(nearest) > 0 {
			return fail(NotFound, "%s Nearest: %s", message, c.List(nearest, len(nearest)))
		}
	}
	return fail(NotFound, "%s No name is near it; try search_entities with other words.", message)
}

func quoted(text string) string { return describe.Quoted(text) }
