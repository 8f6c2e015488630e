package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble/gather/locate"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/search"
)

const (
	weighedHits = 150 // of a keyword search, that are weighed as definitions
	// fewDefinitions are shown of the likeliest, and as many of those that have SQL.
	fewDefinitions = 5
	// unlikely is how far, in log odds, the last definition that is shown may lie behind the first.
	unlikely = 11
	// mostIdentifiers of a query are looked for in files.
	mostIdentifiers = 12
)

// classPriors are the log odds that a task concerns a file of each class, against one of code.
var classPriors = map[impact.Class]float64{
	impact.ClassDocument: -1, impact.ClassTest: -1.5, impact.ClassGenerated: -3, impact.ClassTranslation: -3, impact.ClassChangelog: -6,
}

// Likewise those of a model that is turned off, and of a document whose title and path have none of the task's words.
const disabledPrior, offTopicPrior = -2.35, -1.5

// locate ranks again the matches of a search, and more like them, as definitions in the
// imported repositories. Where the best match is in none of those, it changes nothing.
func (a *assembly) locate(matches []match, types []string) ([]match, error) {
	first := a.seeds
	if len(first) == 0 && len(matches) > 0 {
		first = []graph.ID{matches[0].id}
	}
	if len(first) > 0 && !a.inRepository(first[0]) {
		return matches, nil
	}
	var byKeyword []match
	// A question that matched nothing is about something else, but a task must be about some definition.
	if len(first) > 0 || !a.isQuestion() {
		var err error
		if byKeyword, err = a.search(search.Query{Text: a.task.Query, Mode: "keyword", Types: types, Size: weighedHits, MinConfidence: new(0.0)}); err != nil {
			return nil, err
		}
	}
	if len(first) == 0 {
		byKeyword = slices.DeleteFunc(byKeyword, func(m match) bool { return !a.inRepository(m.id) })
	}
	identifiers, err := a.identifiersByFile()
	if err != nil {
		return nil, err
	}
	var all []match
	var definitions []locate.Definition
	places := map[graph.ID]int{}
	definition := func(m match) *locate.Definition {
		if _, seen := places[m.id]; !seen {
			places[m.id], all, definitions = len(all), append(all, m), append(definitions, a.definition(m.id, identifiers))
		}
		return &definitions[places[m.id]]
	}
	for i, m := range matches {
		definition(m).HybridRank = i + 1
	}
	for i, m := range byKeyword {
		d := definition(m)
		d.Keywords, d.KeywordRank = m.score, i+1
	}
	for _, id := range a.seeds {
		definition(match{id: id}).Named = true
	}
	var files []graph.Site
	if len(a.seeds)+len(a.unknown)+len(types) == 0 {
		var programs []locate.Definition
		if files, programs, err = a.programsFor(); err != nil {
			return nil, err
		}
		for i := range programs {
			programs[i].Identifiers = identifiers[files[i]]
		}
		definitions = append(definitions, programs...)
	}
	if len(definitions) == 0 {
		return nil, nil
	}
	scores := locate.Scores(a.task.Query, definitions)
	for i := range all {
		all[i].score = scores[i]
	}
	a.keepPrograms(files, scores[len(all):], slices.Max(scores))
	slices.SortStableFunc(all, func(x, y match) int { return cmp.Compare(y.score, x.score) })
	a.located, a.weak = true, len(first) == 0
	return a.likeliest(all, slices.Max(scores)), nil
}

func (a *assembly) inRepository(id graph.ID) bool {
	sites := a.Sites(id)
	return len(sites) > 0 && a.sources.Repository(sites[0].Repository) != nil
}

// noRepository stands for that of an entity which is in none.
var noRepository = locate.NewRepository(nil, nil)

func (a *assembly) definition(id graph.ID, identifiers map[graph.Site][]int) locate.Definition {
	e := a.Entity(id)
	d := locate.Definition{Name: e.Name, Repository: noRepository}
	if sites := a.Sites(id); len(sites) > 0 {
		file := graph.Site{Repository: sites[0].Repository, Path: sites[0].Path}
		d.Path, d.Repository, d.Identifiers = file.Path, cmp.Or(a.sources.Repository(file.Repository), noRepository), identifiers[file]
		d.Prior = classPriors[impact.ClassOf(file.Path)]
	}
	if e.Type == graph.KindDocument && shared(keywords.Stems(e.Name+" "+d.Path), keywords.Stems(a.task.Query)) == 0 {
		d.Prior += offTopicPrior
	}
	if e.Properties.Get(graph.KeyDisabled) == "true" {
		d.Prior += disabledPrior
	}
	for _, column := range a.Columns(id) {
		d.Columns = append(d.Columns, a.Entity(column).Name)
	}
	return d
}

// identifiersByFile gives, for each file, the numbers of files that have each of the query's identifiers that it has.
func (a *assembly) identifiersByFile() (map[graph.Site][]int, error) {
	var identifiers []string
	for _, word := range resolve.Words(a.task.Query) {
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("`.:#/\\- ", r) }) {
			if resolve.IsCompound(part) && !slices.Contains(identifiers, part) {
				identifiers = append(identifiers, part)
			}
		}
	}
	byFile := map[graph.Site][]int{}
	for _, identifier := range span(identifiers, 0, mostIdentifiers) {
		sites, err := a.sources.Mentions(a.ctx, identifier)
		if err != nil {
			return nil, err
		}
		for _, site := range sites {
			site.Line = 0
			byFile[site] = append(byFile[site], len(sites))
		}
	}
	return byFile, nil
}

// likeliest keeps the few best of some matches that are scored in log odds, and scores them as a search does.
func (a *assembly) likeliest(all []match, best float64) (kept []match) {
	const seedOdds, step = 0.5, 0.03
	withSQL := 0
	for i, m := range all {
		hasSQL, behind := a.Entity(m.id).Properties.Get(graph.KeySQL) != "" && a.Type(m.id) == graph.KindTable, all[0].score-m.score
		if !hasSQL && best-m.score > 2*programOdds || behind > unlikely || i >= fewDefinitions && (!hasSQL || withSQL == fewDefinitions || a.isQuestion()) {
			continue
		}
		if hasSQL {
			withSQL++
		}
		if m.score = 1 - step*float64(len(kept)); behind > seedOdds {
			m.score -= 1 - seedShare
		}
		kept = append(kept, m)
	}
	return kept
}
