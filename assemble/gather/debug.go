package gather

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// Event is a recent change to an entity.
type Event struct {
	URN string
	// Breaking is set if something was removed or redefined, and not only added or linked.
	Breaking bool
	// Line and Diff are Markdown.
	Line, Diff string
}

// trouble is a problem at or upstream of a seed.
type trouble struct {
	impact.Problem
	path []graph.ID // from the entity in trouble down to the seed
}

var troubleWord = regexp.MustCompile(`(?i)\b(debug(ging)?|stale|fail(s|ed|ing)|broken?|outdated|out of date|(not|n['’]t|stopped)( been)? (updat|refresh|load)(e|ed|ing)?|` +
	`(old|yesterday['’]s|wrong|missing|no new) (data|numbers|figures|rows)|(is|are|looks?|seems?) (wrong|empty|stuck|frozen))\b`)

func (a *assembly) tellsOfTrouble() bool { return troubleWord.MatchString(a.task.Query) }

// debugs reports whether to look for what is wrong. A model often leaves the
// intent at its default, even for "why is this stale?", and no list of words
// has every way to complain, so a best seed that is itself in trouble counts too.
func (a *assembly) debugs() bool {
	intent := a.task.Intent
	return intent == "debug" || intent == "general" && a.change == nil && (a.tellsOfTrouble() || len(a.seeds) > 0 && len(a.Problems(a.seeds[0])) > 0)
}

// findTroubles looks for problems all the way upstream, whatever the depth,
// since the cause of a stale dashboard is seldom next to it.
func (a *assembly) findTroubles(reach *graph.Reach) {
	var found []impact.Problem
	for _, id := range slices.Concat(reach.Levels...) {
		found = append(found, a.Problems(id)...)
	}
	// Of two alike, the one further upstream is more likely the cause.
	slices.SortStableFunc(found, func(x, y impact.Problem) int {
		return cmp.Or(int(x.Severity-y.Severity), reach.Distance(y.Entity)-reach.Distance(x.Entity), a.Compare(x.Entity, y.Entity))
	})
	if most := max(minCrowd, a.task.Budget/200); len(found) > most {
		a.crowded["problem"], found = len(found)-most, found[:most]
	}
	known := a.byID()
	for _, p := range found {
		path := reach.Path(p.Entity)
		slices.Reverse(path)
		a.troubles = append(a.troubles, trouble{p, path})
		for i, id := range path[:len(path)-1] {
			c := known[id]
			if c == nil {
				c = &candidate{id: id}
				known[id], a.candidates = c, append(a.candidates, c)
				if a.lineage.All.Distance(id) > 0 || a.lineage.Up.Distance(id) > 0 || a.lineage.Down.Distance(id) > 0 {
					a.crowded[a.Type(id)]--
				}
			}
			c.direction, c.distance, c.via = graph.Upstream, len(path)-1-i, path[i+1]
			if i == 0 {
				c.raise(0.99-0.02*float64(p.Severity), byTrouble)
			} else { // it shows how the problem reaches the seed
				c.raise(essential, byPath)
			}
		}
	}
}

// message returns the start of what a problem's tool said of it.
func (a *assembly) message(p impact.Problem) string {
	message := a.Entity(cmp.Or(p.Test, p.Entity)).Properties.Get(p.Check + "_message")
	return strings.ToValidUTF8(message[:min(len(message), 3*describe.BriefBytes)], "")
}

// passageQuery is the query with the worst problem's message, which is often
// what a runbook is indexed by.
func (a *assembly) passageQuery() string {
	if len(a.troubles) == 0 {
		return a.task.Query
	}
	return a.task.Query + " " + md.Clip(a.message(a.troubles[0].Problem), describe.BriefBytes)
}

// findSuspects lists the recent changes upstream that could break something:
// first those to a column that an error names, then the newest.
func (a *assembly) findSuspects(reach *graph.Reach) error {
	var err error
	a.suspects, err = a.sources.Recent(reach)
	var messages strings.Builder
	for _, t := range a.troubles {
		messages.WriteString(strings.ToLower(a.message(t.Problem)) + " ")
	}
	words := strings.FieldsFunc(messages.String(), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	weight := func(c Event) int {
		if _, column, _ := strings.Cut(c.URN, "#"); slices.Contains(words, strings.ToLower(column)) {
			return 0
		}
		return 1 + cmpbool.FalseFirst(!c.Breaking, false)
	}
	slices.SortStableFunc(a.suspects, func(x, y Event) int { return weight(x) - weight(y) })
	return err
}
