package gather

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Verb says what is done to an entity.
type Verb string

// Any change reaches at least what a removal or a rename does, so a task that is worded some other way loses nothing.
const (
	Changing Verb = "changing"
	Removing Verb = "removing"
	Renaming Verb = "renaming"
	// Reading is no change: it asks only for direct users.
	Reading Verb = "reading"
)

// Plan is a change to follow.
type Plan struct {
	Subjects []graph.ID
	Verb     Verb
	// Parameter, if set, narrows it to that parameter of one tool or operation, or that field of some messages.
	Parameter string
	// Most is how many entities, and how many files, to list.
	Most int
}

// Change is what a plan reaches. Its texts are lines of Markdown.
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
	Direct   bool // it names the very thing that changes
	Line     string
	Sites    []graph.Site
}

const (
	// A statement of at most so many words is about the one thing that it names: a column, or anything else.
	aboutColumn, aboutWhole = 25, 8
	fewSubjects             = 3
)

var (
	removal  = lazyregexp.New(`(?i)\b(remov|drop|delet|deprecat|retir|sunset|decommission|eliminat|kill)\w*|\brid of\b|\b(take|took|rip|phase)\b.{0,30}\bout\b`)
	renaming = lazyregexp.New(`(?i)\brenam\w+`)
	// harmless matches the start of a task that adds something or asks for data, and so takes nothing away.
	harmless = lazyregexp.New(`(?i)^\W*(add|include|expose|surface|show|bring|put|pass|give|return|count|compute|calculate|report|fetch|look up|sort)\b`)
)

// findChange recognises a task that plans a change, or asks for readers, and works out its reach. No verb is needed:
// a short statement about a thing is taken to change it. The reach then takes the place of the seeds' surroundings.
func (a *assembly) findChange() (err error) {
	text := a.task.Change + " " + a.task.Query
	plan := Plan{Verb: Changing, Most: assemble.MostLines(a.task.Budget)}
	said := cmp.Or(a.task.Change, a.task.Query)
	switch {
	case a.aim == aimReaders:
		plan.Verb = Reading
	case renaming.MatchString(said):
		plan.Verb = Renaming
	case removal.MatchString(said):
		plan.Verb = Removing
	}
	isDiff := len(a.clues.Removed) > 0 && a.aim != aimTrouble
	asked := a.aim == aimChange || a.aim == aimReaders
	stated := a.aim == aimWork && (a.task.Intent == "build" || a.task.Intent == "general") && !harmless.MatchString(text) &&
		(plan.Verb != Changing || !strings.Contains(text, "?"))
	if a.aim == aimSources { // no SQL computes an application's column, so the code that uses it must tell
		if columns := a.columnsMeant(resolve.Words(text)); len(columns) > 0 && a.ValueFlow(columns, graph.Upstream, false).Len() == 0 &&
			a.Entity(a.Whole(columns[0])).Properties.Get(graph.KeySQL) == "" {
			asked, plan.Verb = true, Reading
		}
	}
	if !asked && !stated && !isDiff {
		return nil
	}
	words := resolve.Words(text)
	if isDiff {
		words = a.clues.Removed
	}
	if asked || isDiff || len(words) <= aboutColumn || plan.Verb != Changing {
		plan.Subjects = a.columnsMeant(words)
	}
	if len(plan.Subjects) == 0 && !a.noSuchColumn && (asked || isDiff || plan.Verb != Changing && len(words) <= aboutColumn || len(words) <= aboutWhole && len(words) > 1 && len(a.task.Seeds) == 0) {
		plan.Subjects = a.wholesMeant(words, asked)
	}
	if stated && !isDiff && plan.Verb == Changing && !a.saysToChange(words, plan.Subjects) {
		return nil
	}
	if len(plan.Subjects) == 0 {
		if asked && len(a.seeds) > 0 && len(a.unknown) == 0 {
			a.note("the task names nothing beyond doubt, so no reach is worked out; name a table, table#column, operation or tool.")
		}
		return nil
	}
	if messages := a.KeepType(plan.Subjects, graph.KindSchema); a.field != "" && len(messages) > 0 {
		plan.Subjects, plan.Parameter = messages, a.field
	} else if len(plan.Subjects) == 1 {
		plan.Parameter = a.parameterMeant(plan.Subjects[0], words)
	}
	if (plan.Verb == Removing || plan.Verb == Renaming) && !isDiff && !a.actsOn(said, plan) {
		if plan.Verb = Changing; !asked { // as in "remove duplicates from orders"
			return nil
		}
	}
	if a.change, err = a.sources.Follow(plan); err != nil {
		return err
	}
	a.narrowTo(plan.Subjects)
	a.addReached()
	return nil
}

// saysToChange reports whether a statement does more than name some entities, as "the orders
// pipeline" does. One that only matches a tool, as "create an issue" does, is a wish to run it.
func (a *assembly) saysToChange(words []string, subjects []graph.ID) bool {
	names := slices.Clone(fillers)
	for _, id := range subjects {
		names = append(names, keywords.Stems(a.Entity(id).Name+" "+a.Entity(a.Whole(id)).Name)...)
		if a.Type(id) == graph.KindTool && a.known[id].basis != byName && a.task.Intent != "build" {
			return false
		}
	}
	return slices.ContainsFunc(keywords.Stems(strings.Join(words, " ")), func(stem string) bool { return !slices.Contains(names, stem) })
}

// fillers may stand between a verb and the name of what it acts on.
var fillers = keywords.Stems("old unused legacy whole out column field table model view parameter argument rpc endpoint route tool topic service mcp server job pipeline dashboard get post put patch delete")

// actsOn reports whether what follows a removal's or a rename's verb is a name of its subject, or nothing much.
func (a *assembly) actsOn(said string, plan Plan) bool {
	verb := removal
	if plan.Verb == Renaming {
		verb = renaming
	}
	at := verb.FindStringIndex(said)
	object, _, _ := strings.Cut(said[at[1]:], "?")
	object, _, _ = strings.Cut(object, ", ")
	names := keywords.Stems(plan.Parameter)
	for _, id := range plan.Subjects {
		names = append(names, keywords.Stems(a.Entity(id).URN+" "+a.Entity(id).Name+" "+a.Entity(a.Whole(id)).Name)...)
	}
	for _, stem := range keywords.Stems(object) {
		if slices.Contains(names, stem) {
			return true
		} else if !slices.Contains(fillers, stem) {
			return strings.HasSuffix(said[:at[1]], "ed") || strings.HasSuffix(said[:at[1]], "out") || strings.HasPrefix(object, " it")
		}
	}
	return true
}

// wholesMeant lists the seeds that a change is to: those that the task names or, if it asks what a change would reach, the best.
func (a *assembly) wholesMeant(words []string, asked bool) []graph.ID {
	if servers := a.serversMeant(words); len(servers) > 0 {
		return servers
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, "column") }) && len(a.KeepType(a.seeds, graph.KindTable)) > 0 {
		a.note("none of its columns is named in the task, so this is for the whole table; name one as table#column.")
	}
	ids := slices.DeleteFunc(slices.Clone(a.seeds), func(id graph.ID) bool {
		typ := a.Type(id)
		name := keywords.Stems(a.Entity(id).Name) // a verdict on what merely matches would mislead
		meant := a.known[id].basis == byName || a.spells(id) || asked && 2*shared(name, keywords.Stems(a.task.Query)) > len(name)
		return typ == graph.KindDocument || impact.IsParty(typ) || !meant
	})
	if len(ids) > 0 && a.known[ids[0]].basis != byName && !a.spelled {
		return ids[:1]
	}
	// "The RPC Charge of the payment service" names the service only to say which RPC.
	if operations := slices.Concat(a.KeepType(ids, graph.KindOperation), a.KeepType(ids, graph.KindTool), a.KeepType(ids, graph.KindTopic)); len(operations) > 0 {
		ids = operations
	}
	return span(ids, 0, fewSubjects)
}

// spells reports whether the query has an entity's whole name, in any letter style.
func (a *assembly) spells(id graph.ID) bool {
	return len(a.spelledOut([]match{{id: id}})) > 0
}

// serversMeant finds an MCP server by its name. That is often an ordinary word, as in "remove the files", so the task must say what it is.
func (a *assembly) serversMeant(words []string) (ids []graph.ID) {
	if !slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"mcp", "server", "upgrad", "bump"}, keywords.Stem(strings.ToLower(word)))
	}) || len(a.task.Seeds) > 0 || len(a.KeepType(a.seeds, graph.KindTool)) > 0 && a.known[a.seeds[0]].basis == byName {
		return nil
	}
	for _, word := range words {
		ids = append(ids, a.KeepType(a.Named(strings.TrimPrefix(strings.Trim(word, "`"), "backend:")), graph.KindBackend)...)
	}
	return a.Sorted(ids)
}

// parameterMeant returns the parameter of a tool or an operation, or the field of a message, that a task has the name of, if there is just one.
func (a *assembly) parameterMeant(id graph.ID, words []string) string {
	p := a.Entity(id).Properties
	names := slices.Concat(p.List(graph.KeyParameters), p.List(graph.KeyBody))
	if a.Type(id) == graph.KindSchema {
		names = p.List(graph.KeyFields)
	}
	for _, property := range a.Schema(id).Properties {
		names = append(names, property.Name)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "`") == name })
	})
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// narrowTo makes some entities, and their tables, the first seeds. Other seeds stay only if the task names them.
func (a *assembly) narrowTo(subjects []graph.ID) {
	before := a.seeds
	a.seeds = nil
	for _, id := range subjects {
		a.addSeed(a.Whole(id))
		a.addSeed(id)
	}
	for _, id := range before {
		if c := a.known[id]; c.basis == byName {
			a.addSeed(id)
		} else if !slices.Contains(a.seeds, id) {
			c.seed, c.score = false, c.score*seedShare
		}
	}
	for _, c := range a.candidates {
		if !c.seed && (a.isQuestion() || !a.located) {
			c.score = 0
		}
	}
}

// addReached makes candidates of what the change reaches, and of the policies on what it touches first.
func (a *assembly) addReached() {
	touched := slices.Clone(a.seeds)
	for i := range a.change.Reached {
		r := &a.change.Reached[i]
		c := a.candidate(r.ID)
		c.reached, c.direction, c.distance = r, graph.Downstream, r.Distance
		c.raise(essential-0.2*float64(i)/float64(len(a.change.Reached)), byChange)
		if r.Distance == 1 {
			touched = append(touched, r.ID)
		}
	}
	for typ, n := range a.change.Beyond {
		a.crowded[typ] += n
	}
	for _, id := range touched {
		for other := range a.Neighbors(id, graph.Sideways) {
			if a.Type(other) == graph.KindPolicy || slices.Contains(a.seeds, id) && impact.IsParty(a.Type(other)) {
				if c := a.candidate(other); c.score < essential {
					c.direction, c.distance, c.via = graph.Sideways, 1, id
					c.raise(essential, byPlace)
				}
			}
		}
	}
}

// addChange offers the verdict, whom to tell, and a line for each entity and file that is reached.
func (l *layout) addChange() {
	if l.change == nil {
		return
	}
	last := l.lastLine
	add := func(section, text, kind string) *assemble.Item {
		last = l.page.Add(assemble.Item{Section: section, Text: text, Kind: kind, Needs: []*assemble.Item{last}})
		return last
	}
	for _, line := range l.change.Summary {
		add(changeSection, line, "summary line")
	}
	// The first files get their room before a hub's many entities do.
	summary, early := last, span(l.change.Files, 0, minCrowd)
	reached := func(all []Reached) {
		for _, r := range all {
			l.lines[r.ID] = add(changeSection, r.Line, l.Type(r.ID))
		}
	}
	reached(span(l.change.Reached, 0, 2*minCrowd))
	entities := last
	last = summary
	for _, line := range early {
		add(filesSection, line, "file")
	}
	files := last
	last = entities
	reached(span(l.change.Reached, 2*minCrowd, len(l.change.Reached)))
	last = files
	for _, line := range l.change.Files[len(early):] {
		add(filesSection, line, "file")
	}
}

// addUses offers the lines of code that a change would break first.
func (l *layout) addUses() {
	if l.change == nil || l.aim == aimReaders && l.Type(l.seeds[len(l.seeds)-1]) != graph.KindColumn {
		return
	}
	for _, r := range span(l.change.Reached, 0, fewQuotes) {
		if r.Direct && len(r.Sites) > 0 && r.Sites[0].Line > 1 {
			l.addQuote(l.lines[r.ID], r.ID, r.Sites[0], 0)
		}
	}
}
