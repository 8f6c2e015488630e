package gather

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search"
)

const (
	namedSeeds    = 6   // the most that are taken from the query's own words
	searchedSeeds = 3   // the most that a search may choose
	seedShare     = 0.9 // of the best match's score, that another needs to be a seed
	asideShare    = 0.5 // likewise, to be shown beside entities that the query names
	searchedHits  = 30  // considered beside the seeds
	shownHits     = 15  // of those, for a question that names nothing
	fewHits       = 5   // likewise, beside seeds that the query names
)

// findSeeds takes the seeds that were given, or else those that the query
// names or points at, or else the best that a search finds.
func (a *assembly) findSeeds() error {
	for _, id := range a.task.Seeds {
		a.addSeed(id)
	}
	if err := a.followClues(); err != nil || len(a.task.Seeds) > 0 {
		return err
	}
	if a.asksWhatIsWrong() {
		a.seedTroubled()
		return nil
	}
	for _, id := range a.named() {
		if len(a.seeds) < namedSeeds {
			a.addSeed(id)
		}
	}
	if err := a.findUnknown(); err != nil {
		return err
	}
	if len(a.seeds)+len(a.places) > 0 && a.isQuestion() {
		return a.findKind()
	}
	matches, err := a.findMatches()
	if err != nil {
		return err
	}
	if len(a.seeds) == 0 {
		a.chooseSeeds(matches)
	}
	a.addMatches(matches)
	return nil
}

// named lists what the query names beyond doubt. In a stack trace, the code and the names of functions are passed over.
func (a *assembly) named() []graph.ID {
	text := a.task.Query
	if len(a.clues.Places) > 0 && a.clues.Places[0].Frame {
		text = ""
		for line := range strings.Lines(a.task.Query) {
			if line[0] != ' ' && line[0] != '\t' {
				text += line
			}
		}
	}
	ids := a.names().InSentence(text)
	if len(ids) == 0 && a.wantedKind == "" {
		return a.namedColumns()
	}
	return ids
}

func (a *assembly) names() resolve.Names { return resolve.In(a.Graph) }

func (a *assembly) addSeed(id graph.ID) {
	if slices.Contains(a.seeds, id) {
		return
	}
	c := a.candidate(id)
	c.seed, c.score, a.seeds = true, 1, append(a.seeds, id)
}

// candidate returns an entity's candidate, which it adds if there is none.
func (a *assembly) candidate(id graph.ID) *candidate {
	c := a.known[id]
	if c == nil {
		c = &candidate{id: id}
		a.known[id], a.candidates = c, append(a.candidates, c)
	}
	return c
}

// match is an entity that fits the query's words.
type match struct {
	id    graph.ID
	hit   *search.Hit
	score float64 // as a share of the best one's
}

// findMatches searches for the query, and lists the best first.
func (a *assembly) findMatches() (matches []match, _ error) {
	q := search.Query{Text: a.task.Query, Mode: "hybrid", Size: searchedHits, Spread: true}
	if a.wantedKind != "" && len(a.seeds) == 0 && a.aim != aimChange && a.aim != aimReaders {
		q.Types, q.Spread = []string{a.wantedKind}, false
	}
	matches, err := a.search(q)
	if err == nil && len(matches) == 0 && q.Types != nil {
		q.Types = nil
		matches, err = a.search(q)
	}
	if err != nil || len(matches) > 0 && matches[0].hit.Exact {
		return matches, err
	}
	return a.locate(matches, q.Types)
}

// findKind searches among the kind of entity that a question asks for, since no edge may lead to the right one.
func (a *assembly) findKind() error {
	if a.wantedKind == "" || a.aim == aimChange || a.aim == aimReaders {
		return nil
	}
	matches, err := a.search(search.Query{Text: a.task.Query, Mode: "hybrid", Types: []string{a.wantedKind}, Size: searchedSeeds})
	for _, m := range matches {
		c := a.candidate(m.id)
		c.hit = m.hit
		c.raise(essential*m.score, bySearch)
	}
	return err
}

func (a *assembly) search(q search.Query) (matches []match, _ error) {
	results, err := a.sources.Search(q)
	for i := range results.Hits {
		h := &results.Hits[i]
		id := a.Lookup(h.URN)
		if id == graph.None { // the index may be a write ahead
			continue
		}
		m := match{id, h, 1}
		if n := len(matches); n > 0 { // scores must keep the search's order, even where it is not theirs
			m.score = min(h.Score/matches[0].hit.Score, matches[n-1].score) - 1e-6
		}
		matches = append(matches, m)
	}
	return matches, err
}

// chooseSeeds takes the matches whose names a question spells out, or else the best.
// Where the query's subject is a name that nothing has, the best would only look like it.
func (a *assembly) chooseSeeds(matches []match) {
	doubtful := a.doubts(matches)
	if a.isQuestion() && a.aim != aimFacts || doubtful {
		if spelled := a.spelledOut(matches); len(spelled) > 0 {
			a.spelled = true
			a.seedMatches(spelled)
			return
		}
	}
	if doubtful || a.weak {
		return
	}
	best := slices.IndexFunc(matches, func(m match) bool { return m.score < seedShare || m.hit.Exact != matches[0].hit.Exact })
	if best < 0 {
		best = len(matches)
	}
	a.seedMatches(matches[:best])
}

func (a *assembly) seedMatches(matches []match) {
	for _, m := range span(matches, 0, searchedSeeds) {
		ids := []graph.ID{m.id}
		if a.aim == aimTrouble {
			ids = a.providersOf(m.id)
		}
		for _, id := range span(ids, 0, searchedSeeds) {
			a.addSeed(id)
			a.known[id].score, a.known[id].basis = m.score, bySearch
		}
	}
}

// spelledOut keeps, of the best matches, those with the longest name that stands whole in the query.
func (a *assembly) spelledOut(matches []match) (spelled []match) {
	text := a.task.Query
	for _, name := range a.unknown {
		text = strings.ReplaceAll(text, name, " . ")
	}
	phrase, longest := phraseOf(text), 1
	for _, m := range span(matches, 0, shownHits) {
		name := keywords.Stems(a.Entity(m.id).Name)
		if typ := a.Type(m.id); typ == graph.KindDocument || impact.IsParty(typ) || len(name) < longest || !strings.Contains(phrase, phraseOf(a.Entity(m.id).Name)) {
			continue
		}
		if len(name) > longest {
			spelled, longest = nil, len(name)
		}
		spelled = append(spelled, m)
	}
	return spelled
}

// phraseOf returns the stems of all of a text's words, each between spaces.
func phraseOf(text string) string {
	var b strings.Builder
	for w := range keywords.Split(text) {
		b.WriteString(" " + keywords.Stem(w.Text))
	}
	return b.String() + " "
}

// addMatches makes candidates of the matches that are worth showing beside the seeds.
func (a *assembly) addMatches(matches []match) {
	named := len(a.seeds) > 0 && a.known[a.seeds[0]].basis == byName
	most := shownHits
	switch {
	case a.spelled && a.isQuestion():
		most = 0
	case a.aim == aimOwner || a.aim == aimReaders || len(a.seeds) == 0 && (a.isQuestion() || !a.located):
		most = searchedSeeds
	case a.located: // whose list is short already
	case named || a.aim == aimTrouble || a.wantedKind != "":
		most = fewHits
	}
	for i, m := range matches {
		if c := a.known[m.id]; c != nil && c.seed {
			c.hit = m.hit
			continue
		} else if i >= most || named && m.score < asideShare || len(a.seeds) == 0 && a.isQuestion() && !a.resembles(m.id) {
			continue
		}
		c, value := a.candidate(m.id), m.score*a.intent.match
		if named && !a.located { // most such hits only share words with the name
			value *= essential
		}
		c.hit = m.hit
		c.raise(value, bySearch)
	}
}
