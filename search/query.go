package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/keywords"
)

// ranking is one search in progress.
type ranking struct {
	Query
	*view
	opts *Options
	w    *weights

	accepted   []bool // by class
	wantsParts bool

	query       []*word
	byWeight    []*word  // the same, the heaviest first
	known       int      // number of its words that are known
	queryWeight float64  // of all its words
	enough      float64  // the weight of words that is full evidence
	meaning     *meaning // nil if the search is by keyword

	syllabus *syllabus // nil if nothing has been learned

	matches    map[graph.ID]contender // of the shortlisted, and the others that were asked about
	confidents []int                  // by class: the keyword matches that are good enough to be hits

	candidates []*candidate // the entities that are scored in full
	byID       map[graph.ID]*candidate
	crowd      []graph.ID        // columns and tests that have the query as their name, if there are many
	holding    map[graph.ID]bool // the tables of those that do
	termWords  map[string]uint64 // the words that each term stands for, as bits
}

// Search returns the entities that match a query, best first and ties by URN.
// If vectors cannot be used it answers from keywords, and says so.
func (x *Index) Search(ctx context.Context, q Query) (Results, error) {
	if q.Mode = cmp.Or(q.Mode, "hybrid"); q.Mode != "keyword" && q.Mode != "semantic" && q.Mode != "hybrid" {
		return Results{}, fmt.Errorf("mode is %q, but must be keyword, semantic or hybrid", q.Mode)
	}
	if q.Size < 0 || q.Offset < 0 {
		return Results{}, fmt.Errorf("size is %d and offset %d, but neither may be negative", q.Size, q.Offset)
	}
	q.Text, q.Size = tidy(q.Text), cmp.Or(q.Size, 10)
	q.MinConfidence = cmp.Or(q.MinConfidence, x.opts.MinConfidence)
	r := &ranking{Query: q, opts: &x.opts, w: &x.weights,
		matches: map[graph.ID]contender{},
		byID:    map[graph.ID]*candidate{}, holding: map[graph.ID]bool{}}
	r.syllabus = x.lessons.current.Load()
	var degraded string
	if q.Mode != "keyword" && q.Text != "" {
		r.meaning, degraded = x.understand(ctx, q.Text)
	}
	switch {
	case r.meaning == nil:
		if r.Mode = "keyword"; x.vectors == nil && q.Mode == "semantic" {
			degraded = "Embeddings are turned off, so this search used keywords only."
		}
	case x.opts.NoHybrid:
		r.Mode = "semantic"
	}

	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.closing.Err() != nil {
		return Results{}, errClosed
	}
	if r.view = x.view; r.snapshot == nil || q.Text == "" || ctx.Err() != nil {
		return Results{Hits: []Hit{}}, ctx.Err()
	}
	results, err := r.run(&x.outlines)
	if err != nil {
		return Results{}, fmt.Errorf("reading the search index (delete %s to have it rebuilt): %w", x.dir, err)
	}
	results.Degraded = degraded
	return results, nil
}

func tidy(text string) string {
	return strings.ToValidUTF8(keywords.Clip(strings.TrimSpace(text), maxQuery), " ")
}

func (r *ranking) run(o *outlines) (Results, error) {
	r.filter()
	r.query = queryWords(r.Text)
	if err := r.findWords(); err != nil {
		return Results{}, err
	}
	if !r.opts.NoExactNameBoost {
		if err := r.findNames(); err != nil {
			return Results{}, err
		}
	}
	r.rank()
	results, page := r.page()
	for _, c := range page {
		results.Hits = append(results.Hits, r.explain(c, o))
	}
	if len(r.candidates) > 0 && r.Mode != "semantic" && !r.candidates[0].tier.exact() {
		best := r.mark(r.candidates[0].id).words
		var used []*word
		for i, q := range r.query {
			if best>>i&1 != 0 {
				used = append(used, q)
			}
		}
		results.Corrected = respelled(r.Text, used)
	}
	return results, nil
}

// filter works out which classes of entity may be hits.
func (r *ranking) filter() {
	r.accepted = make([]bool, len(r.classes))
	for i, c := range r.classes {
		asked := slices.ContainsFunc(r.Types, func(t string) bool { return strings.EqualFold(t, c.typ) })
		r.accepted[i] = (asked || len(r.Types) == 0 && !c.part) && c.from(r.Source)
	}
	r.wantsParts = slices.ContainsFunc(r.Types, func(t string) bool { return strings.EqualFold(t, "column") || strings.EqualFold(t, "test") })
}

func (r *ranking) accepts(id graph.ID) bool {
	row := r.row(id)
	return row.content != 0 && r.accepted[row.class] && r.underPrefix(id)
}

func (r *ranking) underPrefix(id graph.ID) bool {
	if len(r.Prefixes) == 0 {
		return true
	}
	urn := r.graph.Entity(id).URN
	return slices.ContainsFunc(r.Prefixes, func(prefix string) bool { return strings.HasPrefix(urn, prefix) })
}
