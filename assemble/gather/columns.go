package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/md"
)

// namedColumns lists the columns that a question names without a table: the first of their
// name in each chain of copies, if those are few, or else those of a table that it spells out.
func (a *assembly) namedColumns() (ids []graph.ID) {
	words := resolve.Words(a.task.Query)
	if !a.isQuestion() && len(words) > aboutWhole || a.aim == aimTrouble {
		return nil
	}
	for _, word := range words {
		if word[0] != '`' && !resolve.IsCompound(word) {
			continue
		}
		all := a.KeepType(a.names().InAnyStyle(strings.Trim(word, "`")), graph.KindColumn)
		found := slices.DeleteFunc(slices.Clone(all), func(id graph.ID) bool { return !a.spells(a.Whole(id)) })
		if len(found) == 0 {
			found = slices.DeleteFunc(slices.Clone(all), func(id graph.ID) bool {
				toward := graph.Upstream
				if a.aim == aimSources { // then the last copy tells the whole story
					toward = graph.Downstream
				}
				for other := range a.Neighbors(id, toward) {
					if slices.Contains(all, other) {
						return true
					}
				}
				return false
			})
		}
		if !a.isQuestion() && (len(found) > fewSubjects || len(a.namesInQuery()) > 1) {
			continue
		} else if len(found) > namedSeeds {
			a.note("%s have a column %s; name one as table#column.", md.Count(len(all), "table"), describe.Quoted(strings.Trim(word, "`")))
			continue
		}
		ids = append(ids, found...)
	}
	return ids
}

// columnsMeant lists the columns that a task is about: seeds, or else those of its tables whose names are among some words.
func (a *assembly) columnsMeant(words []string) []graph.ID {
	if ids := a.KeepType(a.seeds, graph.KindColumn); len(ids) > 0 {
		return ids
	}
	var marked, plain []graph.ID
	for _, c := range a.candidates {
		if a.Type(c.id) != graph.KindTable || (!c.seed || c.basis != byName) && (!a.spells(c.id) || !c.seed && a.located && !a.isQuestion()) {
			continue
		}
		for i, word := range words {
			name := impact.LastName(strings.Trim(word, "`"))
			beside := strings.ToLower(strings.Join(span(words, max(0, i-1), i+2), " "))
			id := cmp.Or(a.Column(c.id, name), a.Column(c.id, strings.ReplaceAll(keywords.Spaced(name), " ", "_")))
			if pair := a.Column(c.id, strings.Join(span(words, i, i+2), "_")); pair != graph.None && pair != id {
				marked = append(marked, pair)
			} else if id == graph.None || strings.EqualFold(name, a.Entity(c.id).Name) {
				continue
			} else if word[0] == '`' || resolve.IsCompound(word) || strings.Contains(beside, "column") || strings.Contains(beside, "field") {
				marked = append(marked, id)
			} else if i > 0 && !keywords.Stop(strings.ToLower(name)) && (len(plain) == 0 || words[i-1] == "and") { // the first word is the verb
				plain = append(plain, id)
			}
		}
	}
	if len(marked) == 0 {
		marked = plain
	}
	return span(slices.Compact(marked), 0, fewSubjects)
}

// findValues traces where the values of a column come from, if that is what the task needs.
func (a *assembly) findValues() {
	if a.change != nil || a.aim == aimOwner || a.task.Intent == "govern" {
		return
	}
	columns := a.KeepType(a.seeds, graph.KindColumn)
	if a.aim == aimSources || a.isQuestion() && a.aim != aimFacts { // a question about the data itself has the names of many columns
		columns = a.columnsMeant(resolve.Words(a.task.Query))
	}
	if len(columns) == 0 {
		return
	}
	if a.values = a.ValueFlow(span(columns, 0, fewSubjects), graph.Upstream, false); a.aim != aimTrouble {
		a.narrowTo(a.values.Levels[0])
	}
}

// addValues offers the chain of a column's values, each with the expression that makes it, and then the keys that only choose rows.
func (l *layout) addValues() {
	if l.values == nil {
		return
	}
	var last *assemble.Item
	var chain []graph.ID
	for _, level := range l.values.Levels {
		chain = append(chain, l.Sorted(slices.Clone(level))...)
	}
	most := min(len(chain), assemble.MostLines(l.task.Budget))
	l.page.Beyond[graph.KindColumn] += len(chain) - most
	for i, id := range chain[:most] {
		var inputs []string
		var how impact.Derivation
		for _, input := range l.Sorted(slices.DeleteFunc(slices.Clone(chain), func(other graph.ID) bool { return !l.feeds(other, id) })) {
			inputs, how = append(inputs, l.Label(input)), l.Derivation(id, input)
		}
		text := "- " + l.Label(id) + l.citer.Where(span(l.Sites(id), 0, 1))
		if reason := l.Entity(l.Whole(id)).Properties.Get(graph.KeyLineageUnknown); len(inputs) > 0 {
			text += ": " + cmp.Or(how.String(), "made") + " from " + md.List(inputs, describe.FewOwners)
		} else if reason != "" {
			text += ": its lineage is unknown, since " + md.Brief(reason, describe.BriefBytes)
		}
		last = l.page.Add(assemble.Item{Section: valuesSection, Text: text, Kind: graph.KindColumn, Needs: []*assemble.Item{last}})
		if sites := l.Sites(id); i < fewQuotes && len(sites) > 0 && (i == 0 || graph.Transform(how.Transform) == graph.TransformComputed) {
			l.addQuote(last, l.Whole(id), l.lineWith(l.Whole(id), sites[0], []string{l.Entity(id).Name}), 1)
		}
		l.lines[id] = cmp.Or(l.lines[id], last)
	}
	var keys []string
	for other := range l.Neighbors(l.Whole(chain[0]), graph.Upstream) {
		if l.Type(other) == graph.KindColumn && l.values.Distance(other) < 0 {
			keys = append(keys, l.Label(other))
		}
	}
	if slices.Sort(keys); len(keys) > 0 {
		l.page.Add(assemble.Item{Section: valuesSection, Text: "Its rows are joined, filtered or grouped by " + md.List(slices.Compact(keys), describe.FewOwners) + ".", Needs: []*assemble.Item{last}})
	}
}

// feeds reports whether one column's values go straight into another.
func (a *assembly) feeds(from, to graph.ID) bool {
	for other := range a.Neighbors(to, graph.Upstream) {
		if other == from {
			return true
		}
	}
	return false
}

// route is the way by which a column that a table lacks can reach it.
type route struct {
	column graph.ID
	tables []graph.ID // from the column's own to the one that lacks it
}

// findRoute serves a task such as "add the owning team to the account summary": it finds the nearest
// column upstream whose name the task has, and the tables that must pass it on.
func (a *assembly) findRoute() {
	const depth = 8
	asked := keywords.Stems(a.task.Query)
	if a.change != nil || a.aim != aimWork && !strings.Contains(strings.ToLower(a.task.Query), " add ") || len(asked) > aboutColumn {
		return
	}
	best := 0.0
	for _, c := range span(a.candidates, 0, shownHits) {
		// People leave out a prefix such as fct_ or dim_.
		name := keywords.Stems(a.Entity(c.id).Name)
		if a.Type(c.id) != graph.KindTable || len(name) == 0 || c.basis != byName && shared(name[min(1, len(name)-1):], asked) < len(name)-min(1, len(name)-1) {
			continue
		}
		wanted := slices.DeleteFunc(slices.Clone(asked[1:]), func(stem string) bool { return slices.Contains(name, stem) })
		upstream := a.Walk(graph.Walk{From: []graph.ID{c.id}, Direction: graph.Upstream, Depth: depth, Step: func(_, to graph.ID) bool { return a.Type(to) == graph.KindTable }})
		for distance, level := range upstream.Levels {
			for _, table := range a.Sorted(slices.Clone(level)) {
				for _, column := range a.Columns(table) {
					stems := keywords.Stems(a.Entity(column).Name)
					n := shared(stems, wanted)
					fit := float64(n) - 0.6*float64(len(stems)-n) + 0.05*float64(len(name)) - 0.01*float64(distance)
					if n == 0 || 2*n < len(wanted) && (n < 2 || n < len(stems)) || fit <= best {
						continue
					}
					path := append(upstream.Path(table), table)
					slices.Reverse(path)
					a.route, best = &route{column, slices.Compact(append(path, c.id))}, fit
				}
			}
		}
	}
	if a.route == nil || len(a.route.tables) == 1 { // then the table has it already
		a.route = nil
		return
	}
	a.addSeed(a.route.tables[len(a.route.tables)-1])
	for _, id := range a.route.tables {
		a.candidate(id).raise(0.98, byRoute)
	}
}

// shared counts the stems of a name that are among some others, or are the start of one: "own" and "owner".
func shared(name, others []string) (n int) {
	for _, stem := range name {
		if slices.ContainsFunc(others, func(other string) bool {
			return stem == other || min(len(stem), len(other)) >= 3 && max(len(stem), len(other))-min(len(stem), len(other)) <= 2 && (strings.HasPrefix(stem, other) || strings.HasPrefix(other, stem))
		}) {
			n++
		}
	}
	return n
}

// addRoute offers the column, and each table that must pass it on.
func (l *layout) addRoute() {
	if l.route == nil {
		return
	}
	var last *assemble.Item
	for i, id := range l.route.tables {
		text := "- " + l.Mention(id) + l.citer.Where(span(l.Sites(id), 0, 1)) + " lacks it"
		if i == 0 {
			text = "- " + l.Mention(id) + l.citer.Where(span(l.Sites(l.route.column), 0, 1)) + " has " + md.Code(l.Entity(l.route.column).Name)
		}
		last = l.page.Add(assemble.Item{Section: routeSection, Text: text, Kind: graph.KindTable, Needs: []*assemble.Item{last}})
		l.lines[id] = cmp.Or(l.lines[id], last)
	}
}
