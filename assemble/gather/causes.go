package gather

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/assemble/gather/internal/pasted"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/words"
)

// Event is a recent change to an entity or a file: a commit, an uncommitted edit, or a difference between two imports.
type Event struct {
	URN string // "" for a file that defines nothing
	// Breaking is set if something was removed or redefined, and not only added or linked.
	Breaking, Uncommitted bool
	// Age is how long before the newest commit or import it came.
	Age time.Duration
	// Line and Diff are Markdown.
	Line, Diff string
	// Commit is the hash of the commit that it is part of, if any.
	Commit string
	// Removed and Added are the lines that it took out and put in.
	Removed, Added string
}

// cause is something at or upstream of a seed that may be why it is wrong. It has a problem, missing columns or both; or else an event.
type cause struct {
	likelihood float64
	path       []graph.ID // from the entity that it lies in down to the seed; nil for a file
	problem    *impact.Problem
	missing    []string // the columns that its SQL names, and that do not exist
	event      *Event
}

// How likely each kind of evidence makes a cause, and what is added if it involves a name that an error has.
var severityLikelihoods = map[impact.Severity]float64{impact.Failed: 0.9, impact.TestFailed: 0.7, impact.Stale: 0.65, impact.Warned: 0.4, impact.Skipped: 0.3}

const (
	missingLikelihood     = 0.8
	uncommittedLikelihood = 0.6
	eventLikelihood       = 0.4 // of a change just now; it halves in eventHalfLife
	eventHalfLife         = 7 * 24 * time.Hour
	namedInError          = 0.45
	// A change that is less likely than this is no suspect, and only so many are shown.
	leastLikelihood, fewEvents = 0.1, 3
	// fewJobs upstream are shown, however far, when no run is recorded.
	fewJobs = 5
)

// debugs reports whether to look for what is wrong. A model often leaves the
// intent at its default, even for "why is this stale?", and no list of words
// has every way to complain, so a best seed that is itself in trouble counts too.
func (a *assembly) debugs() bool {
	general := a.task.Intent == "general" && a.change == nil
	return a.task.Intent == "debug" || general && (a.aim == aimTrouble || a.aim <= aimFacts && len(a.seeds) > 0 && len(a.Problems(a.seeds[0])) > 0)
}

// findCauses looks all the way upstream, whatever the depth, since the cause of a stale dashboard is seldom next to it.
func (a *assembly) findCauses() error {
	a.seedOutputs()
	reach := a.AllUpstream(a.seeds...)
	a.context.Upstream = slices.Concat(reach.Levels...)
	a.findProblems(reach)
	a.findSuspectNames()
	for i := range a.causes {
		if c := &a.causes[i]; slices.ContainsFunc(c.missing, a.isSuspect) {
			c.likelihood += namedInError
		}
	}
	if err := a.findEvents(reach); err != nil {
		return err
	}
	slices.SortStableFunc(a.causes, func(x, y cause) int { return cmp.Compare(y.likelihood, x.likelihood) })
	if a.isQuestion() && a.context.Troubled {
		a.narrowToCauses()
	} else if a.isQuestion() {
		a.addNearest(reach, graph.Upstream, graph.KindJob, fewJobs)
	}
	return nil
}

// seedOutputs adds the tables that a failing job was to build and did not. They lie downstream of it, but their errors are why it failed.
func (a *assembly) seedOutputs() {
	for _, job := range a.KeepType(slices.Clone(a.seeds), graph.KindJob) {
		if len(a.Problems(job)) == 0 {
			continue
		}
		troubled := slices.DeleteFunc(a.KeepType(a.Dependents(job), graph.KindTable), func(id graph.ID) bool { return len(a.Problems(id)) == 0 })
		for _, id := range a.First(troubled, searchedSeeds, func(id graph.ID) int { return int(a.Problems(id)[0].Severity) }) {
			a.addSeed(id)
		}
	}
}

// findProblems finds failures, firing alerts and SQL that cannot run.
func (a *assembly) findProblems(reach *graph.Reach) {
	for _, id := range a.context.Upstream {
		// Of two alike, the one further upstream is more likely the cause.
		further := 0.04 * (1 - 1/float64(1+reach.Distance(id)))
		first := len(a.causes)
		for _, p := range a.Problems(id) {
			if a.Type(id) != graph.KindAlert || len(a.context.Upstream) == 1 { // what it monitors tells of it
				a.causes = append(a.causes, cause{likelihood: severityLikelihoods[p.Severity] + further, path: []graph.ID{id}, problem: &p})
			}
		}
		p := a.Entity(id).Properties
		if !strings.Contains(string(p), graph.KeyMissingColumns) || len(p.List(graph.KeyMissingColumns)) == 0 { // the first test is quicker
			continue
		}
		if len(a.causes) == first || a.causes[first].problem.Severity != impact.Failed {
			first, a.causes = len(a.causes), append(a.causes, cause{likelihood: further, path: []graph.ID{id}})
		}
		c := &a.causes[first]
		c.missing, c.likelihood = p.List(graph.KeyMissingColumns), max(missingLikelihood+further, c.likelihood+0.05)
	}
	slices.SortStableFunc(a.causes, func(x, y cause) int {
		return cmp.Or(cmp.Compare(y.likelihood, x.likelihood), a.Compare(x.path[0], y.path[0]))
	})
	a.context.Troubled = slices.ContainsFunc(a.causes, func(c cause) bool { return c.problem != nil })
	// What was skipped only follows from a failure, and its line among the entities says so.
	if len(a.causes) > 0 && a.causes[0].likelihood > missingLikelihood {
		a.causes = slices.DeleteFunc(a.causes, func(c cause) bool { return c.problem != nil && c.problem.Severity == impact.Skipped })
	}
	if most := max(minCrowd, a.task.Budget/200); len(a.causes) > most {
		a.crowded["problem"], a.causes = a.crowded["problem"]+len(a.causes)-most, a.causes[:most]
	}
	for i := range a.causes {
		c := &a.causes[i]
		if c.path = a.addPath(reach, graph.Upstream, c.path[0], byPath); !a.known[c.path[0]].seed && (a.isQuestion() || c.problem != nil) {
			a.known[c.path[0]].raise(0.9+c.likelihood/11, byTrouble)
		}
		if c.problem != nil && a.Type(c.problem.Test) == graph.KindAlert { // which has the runbook
			a.candidate(c.problem.Test).raise(essential, byTrouble)
		}
	}
}

// addPath makes candidates of an entity that a walk reached, and of those on the way to it. It returns them, with the seed last.
func (a *assembly) addPath(reach *graph.Reach, direction graph.Direction, id graph.ID, b basis) []graph.ID {
	path := reach.Path(id)
	slices.Reverse(path)
	for i, step := range path[:len(path)-1] {
		if a.known[step] == nil && a.crowdedOut[step] {
			a.crowded[a.Type(step)]--
		}
		c := a.candidate(step)
		c.direction, c.distance, c.via = direction, len(path)-1-i, path[i+1]
		c.raise(essential, b)
	}
	return path
}

// addNearest adds the nearest few entities of a kind that a walk reached, with the paths to them.
func (a *assembly) addNearest(reach *graph.Reach, direction graph.Direction, kind string, few int) {
	var nearest []graph.ID
	for _, level := range reach.Levels[min(1, len(reach.Levels)):] {
		if len(nearest) < few {
			nearest = append(nearest, a.FirstByURN(a.KeepType(level, kind), few-len(nearest))...)
		}
	}
	for _, id := range nearest {
		a.addPath(reach, direction, id, byPath)
		a.known[id].raise(0.8, byKind)
	}
}

// narrowToCauses serves a question that has found a failure. It drops what only shares words
// with the question and, unless the intent asks for them, the healthy branches further upstream.
func (a *assembly) narrowToCauses() {
	onPath := map[graph.ID]bool{}
	for _, c := range a.causes {
		for _, id := range c.path {
			onPath[id] = true
		}
	}
	for _, c := range a.candidates {
		aside := c.basis == bySearch && c.distance == 0 || c.basis == byPlace && c.distance > 1 && a.task.Intent != "debug"
		if aside && !c.seed && !onPath[c.id] {
			c.score = 0
		}
	}
}

// findSuspectNames collects the names that the pasted error, or the worst problem's message, complains of.
func (a *assembly) findSuspectNames() {
	names, message := slices.Clone(a.clues.Missing), a.worstMessage()
	names = append(names, pasted.Read(message).Missing...)
	for _, word := range resolve.Words(message + " " + a.task.Query) {
		if word = strings.Trim(word, "`"); resolve.IsCompound(word) && len(a.KeepType(a.Named(word), graph.KindTable)) == 0 && !strings.Contains(word, "/") {
			names = append(names, word)
		}
	}
	for _, name := range names {
		if name = strings.ToLower(impact.LastName(name)); len(name) > 1 && !slices.Contains(a.suspectNames, name) && len(a.suspectNames) < mostIdentifiers {
			a.suspectNames = append(a.suspectNames, name)
		}
	}
}

func (a *assembly) isSuspect(name string) bool {
	return slices.Contains(a.suspectNames, strings.ToLower(impact.LastName(name)))
}

// worstMessage returns the start of what a tool said of the likeliest problem.
func (a *assembly) worstMessage() string {
	for _, c := range a.causes {
		if p := c.problem; p != nil {
			teller := cmp.Or(p.Test, p.Entity)
			return md.Clip(cmp.Or(a.Firing(teller, p.Entity), a.Reported(teller, p.Check)).Get(p.Check+"_message"), 3*describe.BriefBytes)
		}
	}
	return ""
}

// findEvents adds the likeliest of the recent changes upstream, and in the files that the query points at.
func (a *assembly) findEvents(reach *graph.Reach) error {
	var files []graph.Site
	for _, p := range a.places {
		files = append(files, p.Site)
	}
	events, err := a.sources.Recent(reach, files)
	var found []cause
	for i := range events {
		e := &events[i]
		c := cause{likelihood: eventLikelihood * math.Exp2(-float64(e.Age)/float64(eventHalfLife)), event: e}
		if e.Uncommitted {
			c.likelihood = uncommittedLikelihood
		} else if !e.Breaking {
			c.likelihood *= 0.7
		}
		c.likelihood *= math.Pow(0.95, float64(max(0, reach.Distance(a.Whole(a.Lookup(e.URN))))))
		if strings.Contains(e.URN, "#") && a.isSuspect(e.URN) || slices.ContainsFunc(a.suspectNames, func(name string) bool {
			return len(words.Lines([]byte(e.Removed), name)) != len(words.Lines([]byte(e.Added), name))
		}) {
			c.likelihood += namedInError
		}
		if c.likelihood >= leastLikelihood {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(x, y cause) int { return cmp.Compare(y.likelihood, x.likelihood) })
	told := map[string]bool{} // a commit is told of by its likeliest file
	found = slices.DeleteFunc(found, func(c cause) bool {
		again := told[c.event.Commit]
		told[c.event.Commit] = c.event.Commit != ""
		return again
	})
	a.causes = append(a.causes, span(found, 0, fewEvents)...)
	return err
}

// addCauses offers some of the likely causes, each with its evidence, the lines at fault and its owner.
func (l *layout) addCauses(from, to int) {
	for i, c := range span(l.causes, from, to) {
		item := assemble.Item{Section: causesSection, Text: fmt.Sprintf("%d. ", from+i+1), Kind: "problem", Elastic: true}
		if c.event != nil {
			item.Text, item.Kind = item.Text+c.event.Line, "recent change"
			l.page.Add(assemble.Item{Extends: l.page.Add(item), Text: md.Clip(c.event.Diff, l.task.Budget/3), Kind: "diff"})
			continue
		}
		id, where, names := c.path[0], "seed", l.suspectNames
		if len(c.path) > 1 {
			where = fmt.Sprintf("%d upstream of %s", len(c.path)-1, l.Label(c.path[len(c.path)-1]))
		}
		title, evidence := "BROKEN SQL", ""
		if c.missing != nil {
			quoted := make([]string, len(c.missing))
			names = nil
			for i, urn := range c.missing {
				names, quoted[i] = append(names, impact.LastName(urn)), md.Code(urn)
			}
			evidence = "its SQL names " + md.List(quoted, fewQuotes) + ", and there is no such column"
		}
		if c.problem != nil {
			title, evidence = c.problem.Severity.String(), strings.TrimPrefix(evidence+"; ", "; ")+l.Explain(*c.problem)
		}
		sites := span(l.Sites(id), 0, 1)
		var fault graph.Site
		if len(sites) > 0 {
			if fault = l.lineWith(id, sites[0], names); fault.Line > 0 {
				sites = []graph.Site{fault}
			}
		}
		item.Text += fmt.Sprintf("%s: %s (%s)%s, %s", title, l.Code(id), where, l.citer.Where(sites), strings.TrimSuffix(evidence, "."))
		added := l.page.Add(item)
		l.nameOwners(l.Owners(id), l.page.Add(assemble.Item{Extends: added, Text: l.ownersOnce(l.Owners(id)), Kind: "owner"}))
		if l.addQuote(added, id, fault, 1); l.lines[id] == nil && !slices.Contains(l.seeds, id) {
			l.lines[id] = added
		}
	}
}
