package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const (
	documentsFrom = 30 // entities whose documents are read
	// goodPassage is the least score of a passage that is quoted from an entity that the task is not about.
	goodPassage = 0.35
	// passageShare is the part of the best passage's worth that another needs.
	passageShare = 0.6
	// A passage is worth this much less for each better one, and again for each better one of its document.
	laterPassage, sameDocument = 0.92, 0.88
	// mostPassageBytes of a passage are quoted, since one without paragraphs can be a whole document.
	mostPassageBytes = 1200
)

// boilerplate matches the paths of documents that every repository has, and that answer no task.
var boilerplate = lazyregexp.New(`(?i)(^|/)(code[-_]of[-_]conduct|licen[cs]e|notice|authors|contributors|pull_request_template|issue_template/[^/]+)(\.\w+)?$`)

// link matches an address with its label. A passage that is little else is a row of badges.
var link = lazyregexp.New(`\S*\s?\S*https?://\S+`)

var aboutHistory = lazyregexp.New(`(?i)\b(change ?log|release|version|licen[cs]e|conduct)`)

// isBoilerplate reports whether an entity is a changelog or the like, which the task does not ask for.
func (a *assembly) isBoilerplate(id graph.ID) bool {
	file := a.Entity(id).Properties.Get(graph.KeyPath)
	return a.Type(id) == graph.KindDocument && (impact.ClassOf(file) == impact.ClassChangelog || boilerplate.MatchString(file)) && !aboutHistory.MatchString(a.task.Query)
}

// findPassages chooses what to quote. The seeds' and the likeliest cause's documents are about the task whatever
// their words. Any other passage must answer the query well and, once a failure has been found, lie on the way to it.
func (a *assembly) findPassages() error {
	if a.aim == aimOwner && a.task.Intent != "govern" || len(a.seeds) == 0 {
		return nil
	}
	central, onTheWay := slices.Clone(a.seeds), []graph.ID(nil)
	if i := slices.IndexFunc(a.causes, func(c cause) bool { return c.event == nil }); i >= 0 {
		onTheWay = a.causes[i].path
		if central = append(central, onTheWay[0]); a.causes[i].problem != nil {
			central = append(central, a.causes[i].problem.Test)
		}
	}
	var urns []string
	for _, c := range a.candidates {
		wanted := slices.Contains(central, c.id) || slices.Contains(onTheWay, c.id) || !a.context.Troubled && a.change == nil || a.Type(c.id) == graph.KindPolicy
		if wanted && (a.isRelevant(c) || slices.Contains(onTheWay, c.id)) && len(urns) < documentsFrom && len(a.Documents(c.id)) > 0 {
			urns = append(urns, a.Entity(c.id).URN)
		}
	}
	if len(urns) == 0 {
		return nil
	}
	// A runbook is often indexed by the error's message.
	found, err := a.sources.Passages(a.task.Query+" "+md.Clip(a.worstMessage(), describe.BriefBytes), urns)
	var passages []search.Passage
	asked := keywords.Stems(a.task.Query)
	seen, earlier := map[[2]string]bool{}, map[string]float64{}
	for _, p := range found {
		id := a.Lookup(p.URN)
		c, key := a.known[id], [2]string{p.Title, p.Text} // a document can be attached to several entities
		if c == nil || seen[key] || 3*len(link.ReplaceAllString(p.Text, "")) < len(p.Text) {
			continue
		}
		// A document that a search chose may have had the query's words only here and there.
		about := slices.Contains(central, id) && (a.Type(id) != graph.KindDocument || c.basis == byName || shared(keywords.Stems(p.Title), asked) > 0 && c.hit != nil && c.hit.Confidence > 0.6)
		// In a repository, many documents have a model's name somewhere, and a long passage has many of any task's words.
		if a.located && !a.isQuestion() && (!about || a.Type(id) != graph.KindDocument) && p.Score < 2*goodPassage || !about && p.Score < goodPassage {
			continue
		}
		seen[key], earlier[p.Title] = true, cmp.Or(earlier[p.Title]*sameDocument, 1)
		if worth := c.score * c.score; about {
			p.Score = (0.15 + p.Score) * earlier[p.Title]
		} else {
			p.Score *= worth * earlier[p.Title]
		}
		passages = append(passages, p)
	}
	slices.SortStableFunc(passages, func(x, y search.Passage) int { return cmp.Compare(y.Score, x.Score) })
	if a.Type(a.seeds[0]) == graph.KindAlert {
		passages = a.ofRunbook(passages)
	}
	fade := 1.0
	for _, p := range passages {
		if p.Score*fade >= passageShare*passages[0].Score && (a.change == nil && a.values == nil || len(a.passages) == 0 && p.Score >= goodPassage) {
			a.passages, fade = append(a.passages, p), fade*laterPassage
		}
	}
	return err
}

// ofRunbook keeps the best passage of the document that is named after the first seed, if there is one. Others only mention it.
func (a *assembly) ofRunbook(passages []search.Passage) []search.Passage {
	name := keywords.Squashed(a.Entity(a.seeds[0]).Name)
	if i := slices.IndexFunc(passages, func(p search.Passage) bool { return strings.Contains(keywords.Squashed(p.Title), name) }); i >= 0 {
		return passages[i : i+1]
	}
	return passages
}

func (l *layout) addPassages(from, to int) {
	for _, p := range span(l.passages, from, to) {
		id := l.Lookup(p.URN)
		title := `From "` + md.Brief(cmp.Or(p.Title, "untitled"), 120) + `"`
		if p.Heading != "" && p.Heading != p.Title {
			title += `, section "` + md.Brief(p.Heading, 120) + `"`
		}
		text := "- " + title + ", on " + md.Code(p.URN)
		documents := l.Documents(id)
		// A passage may take a share of the budget, but not crowd out the entities.
		item := l.page.Add(assemble.Item{Section: documentsSection, Kind: "passage", Elastic: from == 0, Needs: []*assemble.Item{l.lastLine},
			Text: text + ":\n" + md.Quote(md.Clip(p.Text, min(mostPassageBytes, 3*l.task.Budget/2)))})
		if p.Document < len(documents) {
			l.cited = append(l.cited, citation{documents[p.Document].Stamp, item})
		}
	}
}
