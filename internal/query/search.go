package query

import (
	"maps"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

// hit is a search hit that is in the call's revision.
type hit struct {
	search.Hit
	id graph.ID
}

// find searches, and notes anything unusual about how that went.
func (c *call) find(q search.Query) (search.Results, []hit, error) {
	results, err := c.catalog.SearchIn(c.ctx, c.current, q)
	if err != nil {
		return results, nil, err
	}
	if results.Degraded != "" {
		c.note("%s", md.Line(results.Degraded))
	}
	if results.Corrected != "" {
		c.note("searched for %s.", quoted(results.Corrected))
	}
	var hits []hit
	for _, h := range results.Hits {
		if id := c.Lookup(h.URN); id != graph.None { // the index may be a write ahead
			hits = append(hits, hit{h, id})
		}
	}
	return results, hits, nil
}

type searchResult struct {
	*call
	results search.Results
	hits    []hit
}

func askSearch(c *call) (result, error) {
	q := search.Query{Text: c.args.text("text"), Mode: c.args.text("mode"), Types: c.args.types(), Source: c.args.text("source"),
		Size: c.args.integer("size"), Offset: c.args.integer("offset")}
	if least, ok := c.args["min_confidence"].(float64); ok {
		q.MinConfidence = &least
	}
	results, hits, err := c.find(q)
	if err != nil {
		return nil, err
	}
	if results.Total == 0 {
		c.noteUnknownTypes(q.Types)
		c.noteUnknownSource(q.Source)
	}
	c.noteChangedFiles(idsOf(hits[:min(len(hits), 10)])...)
	return searchResult{c, results, hits}, nil
}

func idsOf(hits []hit) []graph.ID {
	ids := make([]graph.ID, len(hits))
	for i, h := range hits {
		ids[i] = h.id
	}
	return ids
}

func (r searchResult) markdown() string {
	total, offset := r.results.Total, r.args.integer("offset")
	p := &assemble.Page{Head: []string{"# " + md.Count(total, "entity") + " found for " + quoted(r.args.text("text"))}}
	if total == 0 {
		p.Head = append(p.Head, r.advice())
	}
	p.Head = append(p.Head, pageNote(offset, total)...)

	l := &listing{view: r.view, offset: offset, room: r.mostBytes(), ids: idsOf(r.hits[:min(len(r.hits), r.mostLines())])}
	if offset == 0 {
		l.beyond = maps.Clone(r.results.Types)
		for _, id := range l.ids {
			l.beyond[r.Type(id)]--
		}
	} else { // the types of earlier pages are not known here
		l.beyond = map[string]int{"further result": total - offset - len(l.ids)}
	}
	l.add(p, len(l.ids), func(id graph.ID) (string, string) {
		return "", "- " + r.Mention(id, describe.Reasons(r.hits[len(l.items)].Hit)...)
	})
	l.describe(p)
	p.Beyond, p.Fetch = l.beyond, l.next
	return r.pack(p).Text
}

// advice says what to try when nothing matches.
func (r searchResult) advice() string {
	if len(r.Origins()) == 0 {
		return describe.EmptyGraph
	}
	tries := []string{"other words"}
	if len(r.args.types()) > 0 || r.args.text("source") != "" {
		tries = append(tries, "no types or source filter")
	}
	if r.args.text("mode") == "keyword" {
		tries = append(tries, "mode=hybrid")
	} else {
		tries = append(tries, "a lower min_confidence")
	}
	return "Nothing in the graph matches. Try " + strings.Join(tries, ", or ") + "."
}

func (r searchResult) body() any {
	type hitJSON struct {
		describe.Ref
		Score       float64  `json:"score"`
		Confidence  float64  `json:"confidence"`
		Description string   `json:"description,omitempty"`
		Source      string   `json:"source,omitempty"`
		Columns     []string `json:"matched_columns,omitempty"`
		Document    string   `json:"matched_document,omitempty"`
	}
	hits := make([]hitJSON, len(r.hits))
	for i, h := range r.hits {
		e := r.Entity(h.id)
		hits[i] = hitJSON{r.RefTo(h.id), h.Score, h.Confidence, e.Description, e.Source, h.Columns, h.Document}
	}
	return struct {
		Total int       `json:"total"`
		Hits  []hitJSON `json:"hits"`
		Notes []string  `json:"notes,omitempty"`
	}{r.results.Total, hits, r.notes}
}
