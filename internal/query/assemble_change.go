package query

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

const changeSection = "What the change reaches"

var (
	// taskVerbs are the words of a task that give a column's name up, as [parseChange] would return them.
	taskVerbs = map[string]string{
		"rename": "renaming", "renames": "renaming", "renaming": "renaming", "renamed": "renaming",
		"remove": "removing", "removes": "removing", "removing": "removing", "removed": "removing",
		"drop": "removing", "drops": "removing", "dropping": "removing", "dropped": "removing",
		"delete": "removing", "deletes": "removing", "deleting": "removing", "deleted": "removing",
	}
	serverVerbs = []string{"upgrade", "upgrading", "upgraded", "bump", "bumping", "replace", "replacing", "remove", "removing"}
	// taskFiller may stand between such a verb and the column.
	taskFiller = []string{"the", "a", "of", "its", "s", "column", "field"}
)

// findChange recognises a task that is one change whose reach can be worked
// out: to rename or drop a column, or to upgrade an MCP server. What it reaches
// then takes the place of the neighbourhood and of other matches.
func (a *assembly) findChange() (err error) {
	if intent := a.args.text("intent"); intent != "build" && intent != "general" || a.tellsOfTrouble() {
		return nil
	}
	words := queryWord.FindAllString(strings.ToLower(strings.ReplaceAll(a.args.text("query"), "`", "")), wordsRead)
	var r impactResult
	if column, verb := a.changedColumn(words); column != graph.None {
		if r, err = a.impactOfChange(column, verb, "", impact.MaxDepth); err != nil {
			return err
		}
	} else if backend := a.changedBackend(words); backend != graph.None {
		r = a.impactOf(backend, a.AnyChange(backend, graph.Downstream, impact.MaxDepth, false))
		r.affected = slices.DeleteFunc(slices.Clone(r.reach.Reached), func(id graph.ID) bool { return a.Type(id) == graph.KindTool })
		if err := r.investigate(); err != nil {
			return err
		}
	} else {
		if slices.Contains(words, "column") && slices.ContainsFunc(words, isTaskVerb) {
			a.note("no one column was recognised as the one that changes, so what that would break is not worked out; ask impact about table#column.")
		}
		return nil
	}
	a.change, a.seeds, a.candidates = &r, nil, nil
	if a.Type(r.id) == graph.KindColumn && a.Parent(r.id) != graph.None {
		a.addSeed(a.Parent(r.id))
	}
	a.addSeed(r.id)
	a.addReached()
	return nil
}

func isTaskVerb(word string) bool { return taskVerbs[word] != "" }

// changedColumn finds the one column that a task renames or drops: a seed, or
// the word after the verb if that is a column of a table that the task names.
func (a *assembly) changedColumn(words []string) (column graph.ID, verb string) {
	at := slices.IndexFunc(words, isTaskVerb)
	if at < 0 {
		return graph.None, ""
	}
	var found []graph.ID
	for _, c := range a.candidates {
		name := strings.ToLower(a.Entity(c.id).Name)
		if !c.seed || c.basis != byName && !slices.Contains(words, name) {
			continue
		}
		for _, word := range words[at+1:] {
			id := a.Column(c.id, word[strings.LastIndexAny(word, ".#")+1:])
			if id != graph.None {
				found = append(found, id)
			} else if word != name && word != "and" && !slices.Contains(taskFiller, word) {
				break
			}
		}
	}
	if passive := strings.HasSuffix(words[at], "ed"); len(found) == 0 && (passive || len(a.args.list("seed_urns")) > 0) {
		found = a.KeepType(a.seeds, "column")
	}
	if found = a.Sorted(found); len(found) != 1 {
		return graph.None, ""
	}
	return found[0], taskVerbs[words[at]]
}

// changedBackend finds the one MCP server that a task upgrades or removes.
func (a *assembly) changedBackend(words []string) graph.ID {
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(serverVerbs, word) })
	if at < 0 {
		return graph.None
	}
	var found []graph.ID
	// A server's name is often an ordinary word, as in "remove the files".
	if strings.HasPrefix(words[at], "upgrad") || slices.Contains(words, "mcp") || slices.Contains(words, "server") {
		for _, word := range words[at+1 : min(len(words), at+1+longestName)] {
			found = append(found, a.KeepType(a.Named(strings.TrimPrefix(word, "backend:")), "backend")...)
		}
	}
	if len(a.args.list("seed_urns")) > 0 {
		found = a.seeds
	}
	if len(found) != 1 || a.Type(found[0]) != graph.KindBackend {
		return graph.None
	}
	return found[0]
}

// addReached makes candidates of what the change reaches, and of the policies on what it touches first.
func (a *assembly) addReached() {
	r, known := a.change, a.byID()
	add := func(c *candidate) {
		if known[c.id] == nil {
			known[c.id], a.candidates = c, append(a.candidates, c)
		}
	}
	listed, _ := r.apartFromTests()
	shown := a.first(listed, a.mostLines(), r.rank)
	touched := slices.Clone(a.seeds)
	for i, id := range shown {
		add(&candidate{id: id, basis: byChange, score: 0.85 - 0.2*float64(i)/float64(len(shown)), direction: graph.Downstream, distance: r.reach.Distance(id)})
		if r.reach.Distance(id) == 1 {
			touched = append(touched, id)
		}
	}
	for _, id := range listed {
		if known[id] == nil {
			a.crowded[a.Type(id)]++
		}
	}
	for _, id := range touched {
		for other := range a.Neighbors(id, graph.Sideways) {
			if a.Type(other) == graph.KindPolicy || slices.Contains(a.seeds, id) && impact.IsParty(a.Type(other)) {
				add(&candidate{id: other, basis: byPlace, score: essential, direction: graph.Sideways, distance: 1, via: id})
			}
		}
	}
}

// addChange offers the verdict, whom to tell, and a line for each entity that is reached.
func (l *layout) addChange() {
	r := l.change
	if r == nil {
		return
	}
	add := func(text, kind string) *assemble.Item {
		l.lastLine = l.page.Add(assemble.Item{Section: changeSection, Text: text, Kind: kind, Needs: []*assemble.Item{l.lastLine}})
		return l.lastLine
	}
	if r.change != nil {
		add("By "+r.change.title+" "+l.label(r.id)+". "+r.verdict(), "summary line")
	} else {
		add(r.upgradeHint(), "summary line")
	}
	if len(r.files) > 0 {
		add(r.filesLine(), "summary line")
	}
	if len(r.affected) == 0 {
		add(r.nothingDepends(), "summary line")
		r.addFiles(l.page, r.listedFiles(), nil)
		return
	}
	add(r.ownersLine(r.reach.OwnersToTell(r.affected)), "summary line")
	if _, tests := r.apartFromTests(); len(tests) > 0 {
		add("Not listed: "+l.testSummary(tests)+".", "summary line")
	}
	for _, c := range l.candidates {
		if c.basis != byChange {
			continue
		}
		line := r.line(c.id, l.label, fewSteps)
		if r.change != nil {
			line = "- " + relianceTitles[r.reach.Use(c.id).Reliance] + ": " + strings.TrimPrefix(line, "- ")
		}
		l.lines[c.id] = add(line, l.Type(c.id))
	}
	r.addFiles(l.page, r.listedFiles(), nil)
}
