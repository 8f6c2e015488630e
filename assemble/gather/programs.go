package gather

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const (
	weighedPrograms = 60 // files that are weighed beside the definitions
	fewPrograms     = 4  // of those, that are shown
	// programOdds is how far, in log odds, one that is shown may lie behind the best of all.
	programOdds = 2
	// mostWords of a query are looked for in files.
	mostWords = 12
)

var program = lazyregexp.New(`\.(py|[cm]?[jt]sx?|go|rb|java|kt|scala|cs|rs|php|exs?|swift|c|cc|cpp|vue|svelte)$`)

// programsFor finds the source files that have most of the query's rarer words. Most
// of them define no entity, so the search cannot find them.
func (a *assembly) programsFor() (files []graph.Site, definitions []locate.Definition, _ error) {
	var words []string
	for w := range keywords.Split(a.task.Query) {
		if len(w.Text) > 2 && !keywords.Stop(w.Text) && !keywords.Asking(w.Text) && !slices.Contains(words, w.Text) {
			words = append(words, w.Text)
		}
	}
	weights, whole := map[graph.Site]float64{}, 0.0
	for _, word := range span(words, 0, mostWords) {
		having := map[graph.Site]bool{}
		for _, form := range slices.Compact([]string{word, keywords.Stem(word), keywords.Stem(word) + "s"}) {
			sites, err := a.sources.Mentions(a.ctx, form)
			if err != nil {
				return nil, nil, err
			}
			for _, s := range sites {
				having[graph.Site{Repository: s.Repository, Path: s.Path}] = true
			}
		}
		rarity := 1 / math.Log(math.E+float64(len(having)))
		if len(having) > 0 {
			whole += rarity
		}
		for file := range having {
			if program.MatchString(file.Path) {
				weights[file] += rarity
			}
		}
	}
	files = slices.SortedFunc(maps.Keys(weights), func(x, y graph.Site) int { return cmp.Or(cmp.Compare(weights[y], weights[x]), x.Compare(y)) })
	for _, file := range files {
		if len(definitions) < weighedPrograms && impact.ClassOf(file.Path) == impact.ClassCode {
			files[len(definitions)] = file
			definitions = append(definitions, locate.Definition{Name: strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)), Path: file.Path,
				Repository: cmp.Or(a.sources.Repository(file.Repository), noRepository), Keywords: math.Cbrt(weights[file] / whole), KeywordRank: len(definitions) + 1})
		}
	}
	return files[:len(definitions)], definitions, nil
}

// keepPrograms keeps the few likeliest files, given their scores and the best of all.
func (a *assembly) keepPrograms(files []graph.Site, scores []float64, best float64) {
	of := map[graph.Site]float64{}
	for i, file := range files {
		if of[file] = scores[i]; best-scores[i] <= programOdds {
			a.programs = append(a.programs, file)
		}
	}
	slices.SortStableFunc(a.programs, func(x, y graph.Site) int { return cmp.Compare(of[y], of[x]) })
	a.programs = span(a.programs, 0, fewPrograms)
}

// addPrograms offers the source files that fit the task, each at its line that fits best.
func (l *layout) addPrograms() {
	if l.change != nil || l.values != nil || l.spelled && l.isQuestion() || l.aim == aimTrouble && len(l.seeds) > 0 && l.Type(l.seeds[0]) == graph.KindService {
		return
	}
	for _, file := range l.programs {
		site := l.lineAbout(graph.None, file)
		file.Line = max(site.Line, 1)
		l.addQuote(l.page.Add(assemble.Item{Section: programsSection, Text: "- " + l.at(file), Kind: "file"}), graph.None, site, 1)
	}
}
