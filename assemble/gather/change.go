package gather

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
)

const (
	changeSection = "What the change reaches"
	filesSection  = "Files that name it"
)

// Change is what one change reaches. Its texts are lines of Markdown.
type Change struct {
	Summary []string
	Reached []Reached // the most certain first
	// Files are those that only have the name of what changes.
	Files []string
	// Beyond counts, by type, what is reached and not listed.
	Beyond map[string]int
}

// Reached is an entity that a change reaches, with the lines where it uses what changes.
type Reached struct {
	ID       graph.ID
	Distance int
	Line     string
	Sites    []graph.Site
}

var (
	// taskVerbs are the words of a task that give a column's name up, with the verb for [Sources.Follow].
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
	if intent := a.task.Intent; intent != "build" && intent != "general" || a.tellsOfTrouble() {
		return nil
	}
	words := resolve.Words(strings.ToLower(strings.ReplaceAll(a.task.Query, "`", "")))
	id, verb := a.changedColumn(words)
	if id == graph.None {
		id = a.changedBackend(words)
	}
	if id == graph.None {
		if slices.Contains(words, "column") && slices.ContainsFunc(words, isTaskVerb) {
			a.note("no one column was recognised as the one that changes, so what that would break is not worked out; ask impact about table#column.")
		}
		return nil
	}
	if a.change, err = a.sources.Follow(id, verb, assemble.MostLines(a.task.Budget)); err != nil {
		return err
	}
	a.seeds, a.candidates = nil, nil
	a.addSeed(a.Whole(id))
	a.addSeed(id)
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
	if passive := strings.HasSuffix(words[at], "ed"); len(found) == 0 && (passive || len(a.task.Seeds) > 0) {
		found = a.KeepType(a.seeds, graph.KindColumn)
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
		for _, word := range words[at+1 : min(len(words), at+1+resolve.LongestName)] {
			found = append(found, a.KeepType(a.Named(strings.TrimPrefix(word, "backend:")), "backend")...)
		}
	}
	if len(a.task.Seeds) > 0 {
		found = a.seeds
	}
	if len(found) != 1 || a.Type(found[0]) != graph.KindBackend {
		return graph.None
	}
	return found[0]
}

// addReached makes candidates of what the change reaches, and of the policies on what it touches first.
func (a *assembly) addReached() {
	known := a.byID()
	add := func(c *candidate) {
		if known[c.id] == nil {
			known[c.id], a.candidates = c, append(a.candidates, c)
		}
	}
	touched := slices.Clone(a.seeds)
	for i := range a.change.Reached {
		r := &a.change.Reached[i]
		add(&candidate{id: r.ID, reached: r, basis: byChange, score: 0.85 - 0.2*float64(i)/float64(len(a.change.Reached)), direction: graph.Downstream, distance: r.Distance})
		if r.Distance == 1 {
			touched = append(touched, r.ID)
		}
	}
	maps.Copy(a.crowded, a.change.Beyond)
	for _, id := range touched {
		for other := range a.Neighbors(id, graph.Sideways) {
			if a.Type(other) == graph.KindPolicy || slices.Contains(a.seeds, id) && impact.IsParty(a.Type(other)) {
				add(&candidate{id: other, basis: byPlace, score: essential, direction: graph.Sideways, distance: 1, via: id})
			}
		}
	}
}

// addChange offers the verdict, whom to tell, and a line for each entity and file that is reached.
func (l *layout) addChange() {
	if l.change == nil {
		return
	}
	add := func(text, kind string) *assemble.Item {
		l.lastLine = l.page.Add(assemble.Item{Section: changeSection, Text: text, Kind: kind, Needs: []*assemble.Item{l.lastLine}})
		return l.lastLine
	}
	for _, line := range l.change.Summary {
		add(line, "summary line")
	}
	for _, c := range l.candidates {
		if c.reached != nil {
			l.lines[c.id] = add(c.reached.Line, l.Type(c.id))
		}
	}
	last := l.lastLine
	for _, line := range l.change.Files {
		last = l.page.Add(assemble.Item{Section: filesSection, Text: line, Kind: "file", Needs: []*assemble.Item{last}})
	}
}
