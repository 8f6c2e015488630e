package gather

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/search"
)

const (
	namedSeeds    = 6   // the most that are taken from the query's own words
	searchedSeeds = 3   // the most that a search may choose
	seedShare     = 0.9 // of the best hit's score, that another needs to be a seed
	asideShare    = 0.5 // likewise, to be shown beside entities that the query names
	searchedHits  = 30  // considered beside the seeds
)

// findSeeds takes the seeds that were given, or else those that the query
// names, or else the best that a search finds.
func (a *assembly) findSeeds() error {
	for _, id := range a.task.Seeds {
		a.addSeed(id)
	}
	if len(a.seeds) > 0 {
		return nil
	}
	for _, id := range resolve.In(a.Graph).InSentence(a.task.Query) {
		if len(a.seeds) < namedSeeds {
			a.addSeed(id)
		}
	}
	named := a.byID()
	results, err := a.sources.Search(search.Query{Text: a.task.Query, Mode: "hybrid", Size: searchedHits, Spread: true})
	hits := slices.DeleteFunc(results.Hits, func(h search.Hit) bool { return a.Lookup(h.URN) == graph.None }) // the index may be a write ahead
	for i := range hits {
		h, id := &hits[i], a.Lookup(hits[i].URN)
		if c := named[id]; c != nil {
			c.hit = h
			continue
		}
		c := &candidate{id: id, hit: h, basis: bySearch, score: min(1, h.Score/hits[0].Score)}
		if i > 0 { // scores must keep the search's order, even where it is not theirs
			c.score = min(c.score, hits[i-1].Score/hits[0].Score) - float64(i)*1e-6
		}
		c.seed = len(named) == 0 && i == len(a.seeds) && i < searchedSeeds && c.score >= seedShare && h.Exact == hits[0].Exact
		switch {
		case c.seed:
			a.seeds = append(a.seeds, id)
		case len(named) > 0 && c.score < asideShare:
			continue
		case len(named) > 0: // most such hits only share words with the name
			c.score *= a.intent.match * essential
		default:
			c.score *= a.intent.match
		}
		a.candidates = append(a.candidates, c)
	}
	if len(named) == 0 {
		a.noteUnknownName()
	}
	return err
}

func (a *assembly) addSeed(id graph.ID) {
	if !slices.Contains(a.seeds, id) {
		a.seeds = append(a.seeds, id)
		a.candidates = append(a.candidates, &candidate{id: id, score: 1, seed: true})
	}
}

// noteUnknownName says so if the query has an identifier that names nothing, lest the seeds be taken for it.
func (a *assembly) noteUnknownName() {
	for _, word := range resolve.Words(a.task.Query) {
		if name := strings.Trim(word, "`"); strings.Contains(name, "_") && len(resolve.In(a.Graph).Loosely(name)) == 0 {
			if a.context.Unknown = name; len(a.seeds) > 0 {
				a.note("nothing is named %s, so the seeds are only the nearest matches.", describe.Quoted(name))
			}
			return
		}
	}
}
