package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const (
	maxSeeds      = 50  // that may be given
	namedSeeds    = 6   // the most that are taken from the query's own words
	searchedSeeds = 3   // the most that a search may choose
	seedShare     = 0.9 // of the best hit's score, that another needs to be a seed
	asideShare    = 0.5 // likewise, to be shown beside entities that the query names
	searchedHits  = 30  // considered beside the seeds
	wordsRead     = 300 // of a query, in looking for names
	longestName   = 5   // in words
)

// findSeeds takes the seeds that were given, or else those that the query
// names, or else the best that a search finds.
func (a *assembly) findSeeds() error {
	refs := a.args.list("seed_urns")
	if len(refs) > maxSeeds {
		return fail(InvalidArgument, "seed_urns has %d entities, and the limit is %d", len(refs), maxSeeds)
	}
	for _, ref := range refs {
		id, err := a.resolve(ref)
		if err != nil {
			return err
		}
		a.addSeed(id)
	}
	if len(refs) > 0 {
		return nil
	}
	for _, id := range a.namedIn(a.args.text("query")) {
		if len(a.seeds) < namedSeeds {
			a.addSeed(id)
		}
	}
	named := a.byID()
	_, hits, err := a.find(search.Query{Text: a.args.text("query"), Mode: "hybrid", Size: searchedHits, Spread: true})
	for i := range hits {
		h := &hits[i]
		if c := named[h.id]; c != nil {
			c.hit = h
			continue
		}
		c := &candidate{id: h.id, hit: h, basis: bySearch, score: min(1, h.Score/hits[0].Score)}
		if i > 0 { // scores must keep the search's order, even where it is not theirs
			c.score = min(c.score, hits[i-1].Score/hits[0].Score) - float64(i)*1e-6
		}
		c.seed = len(named) == 0 && i == len(a.seeds) && i < searchedSeeds && c.score >= seedShare && h.Exact == hits[0].Exact
		switch {
		case c.seed:
			a.seeds = append(a.seeds, h.id)
		case len(named) > 0 && c.score < asideShare:
			continue
		case len(named) > 0: // most such hits only share words with the name
			c.score *= a.intent.match * essential
		default:
			c.score *= a.intent.match
		}
		a.candidates = append(a.candidates, c)
	}
	if len(named) == 0 && len(a.seeds) > 0 {
		a.noteUnknownName()
	}
	return err
}

// noteUnknownName says so if the query has an identifier that names nothing, lest the seeds be taken for it.
func (a *assembly) noteUnknownName() {
	for _, word := range queryWord.FindAllString(a.args.text("query"), wordsRead) {
		if name := strings.Trim(word, "`"); strings.Contains(name, "_") && len(a.view.candidates(name))+len(a.byDot(name)) == 0 {
			a.note("nothing is named %s, so the seeds are only the nearest matches.", quoted(name))
			if sites, _ := a.current.Mentions(a.ctx, impact.LastName(name)); len(sites) > 0 {
				a.note("that name is in %s; impact lists them.", md.Count(len(sites), "file"))
			}
			return
		}
	}
}

func (a *assembly) addSeed(id graph.ID) {
	if !slices.Contains(a.seeds, id) {
		a.seeds = append(a.seeds, id)
		a.candidates = append(a.candidates, &candidate{id: id, score: 1, seed: true})
	}
}

var queryWord = regexp.MustCompile("`[^`\\n]+`|" + `[\pL\pN_](?:[\pL\pN_.:#/\\-]*[\pL\pN_])?`)

// namedIn lists the entities that a sentence leaves no doubt about: those
// written as code is, such as stg_orders, and those called by name and type,
// such as "the orders model". A search would weigh them like any other word.
func (v view) namedIn(text string) (ids []graph.ID) {
	words := queryWord.FindAllString(text, wordsRead)
	for i, word := range words {
		var found []graph.ID
		switch {
		case strings.ContainsAny(word, "`_.:#/"):
			found = v.asCode(strings.Trim(word, "`"))
		case strings.EqualFold(word, "the"):
			found = v.byNameAndType(words[i+1:])
		}
		if len(found) <= searchedSeeds {
			ids = append(ids, found...)
		}
	}
	return ids
}

// asCode reads an identifier. A column counts only if it is named with its table, which comes too.
func (v view) asCode(word string) []graph.ID {
	found := v.candidates(word)
	if tables := v.KeepType(found, "table"); len(tables) > 0 {
		return tables
	}
	if wholes := slices.DeleteFunc(found, func(id graph.ID) bool { return v.Type(id) == graph.KindColumn }); len(wholes) > 0 {
		return wholes
	}
	if columns := v.byDot(strings.Replace(word, "#", ".", 1)); len(columns) == 1 && v.Parent(columns[0]) != graph.None {
		return append(columns, v.Parent(columns[0]))
	}
	return nil
}

// byNameAndType reads words that start with a name, with spaces for its underscores, and then its type.
func (v view) byNameAndType(words []string) []graph.ID {
	for n := min(longestName, len(words)-1); n > 0; n-- {
		typ := strings.ToLower(words[n])
		if slices.Contains(tableWords, typ) {
			typ = "table"
		}
		for _, separator := range []string{"_", " ", "-"} {
			if found := v.KeepType(v.Named(strings.Join(words[:n], separator)), typ); len(found) > 0 && !impact.IsPart(typ) {
				return found
			}
		}
	}
	return nil
}
