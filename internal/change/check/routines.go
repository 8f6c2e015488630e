package check

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

func (n *node) isRoutine() bool {
	return n.Source == graph.SourceSQL && (n.Type == graph.KindFunction || n.Type == graph.KindProcedure || n.Type == graph.KindTrigger)
}

// judgeRoutines judges the functions, procedures and triggers that went, came or changed.
func (t *tables) judgeRoutines(j *judge) {
	for _, was := range t.was.order {
		if !was.isRoutine() || t.now.nodes[was.URN] != nil {
			continue
		}
		// Applications may call it, or count on what a trigger does, and no file need say so.
		f, id := Finding{Kind: "routine-removed", Change: was.Type + " removed", Verdict: Risky}, j.after.Lookup(was.URN)
		callers := t.unchangedCallers(j, id)
		if len(callers) > 0 {
			f.Verdict = Breaking
		}
		j.addMentioned(f, id, callers, j.mentions(id))
	}
	for _, now := range t.now.order {
		was, id := t.was.nodes[now.URN], j.after.Lookup(now.URN)
		if was != nil && now.isRoutine() {
			t.judgeSignatures(j, was, now)
		}
		switch {
		case !now.isRoutine():
		case was == nil:
			j.add(Finding{Kind: "routine-added", Change: now.Type + " added", Verdict: Safe}, id, nil)
		case !t.sameCode(was, now):
			f := Finding{Kind: "logic-changed", Change: "its code changed", Verdict: Safe, Diff: history.ShortDiff(was.is[graph.KeySQL], now.is[graph.KeySQL])}
			if reason := now.is[graph.KeyLineageUnknown]; reason != "" {
				f.Verdict, f.Change = Unjudged, f.Change+", and what it uses is not all known: "+md.Brief(reason, 300)
			}
			j.add(f, id, relying(impact.Users(j.after, id)))
		}
	}
}

// unchangedCallers lists the routines that call another, and whose own code is as it was.
func (t *tables) unchangedCallers(j *judge, id graph.ID) (callers []impact.Use) {
	for other, edge := range j.after.Neighbors(id, graph.Downstream) {
		if own := t.own(j, other); edge == graph.EdgeCalls && own != nil && t.was.nodes[own.URN] != nil && t.sameCode(t.was.nodes[own.URN], own) && own.Type != graph.KindTrigger {
			callers = append(callers, impact.Use{ID: other, Reliance: impact.Direct, Reason: "calls it"})
		}
	}
	return callers
}

// judgeSignatures judges a routine's parameters. It is safe if each call that worked still does.
func (t *tables) judgeSignatures(j *judge, was, now *node) {
	var before, after apishape.Signatures
	if json.Unmarshal([]byte(was.is[graph.KeyShape]), &before) != nil || json.Unmarshal([]byte(now.is[graph.KeyShape]), &after) != nil || takesAll(after, before) && takesAll(before, after) {
		return
	}
	f := Finding{Kind: "routine-changed", Change: "its parameters changed from " + spelled(before) + " to " + spelled(after), Verdict: Safe}
	id := j.after.Lookup(now.URN)
	if takesAll(after, before) {
		j.add(f, id, nil)
		return
	}
	// A call's arguments are not known, so it surely fails only if no number of them fits both versions.
	callers := t.unchangedCallers(j, id)
	if f.Verdict = Breaking; len(callers) == 0 || shareCount(before, after) {
		f.Verdict, callers = Risky, relying(callers)
	}
	mentions, own := j.wordMentions(now.Name), j.after.Sites(id)
	for i := range mentions { // a file that is left with no line is not listed
		mentions[i].Sites = slices.DeleteFunc(mentions[i].Sites, func(s graph.Site) bool { return slices.Contains(own, s) })
	}
	j.addMentioned(f, id, callers, mentions)
}

// takesAll reports whether some overloads take every call that others do.
func takesAll(overloads, others apishape.Signatures) bool {
	return !slices.ContainsFunc(others, func(other []apishape.Parameter) bool {
		return !slices.ContainsFunc(overloads, func(own []apishape.Parameter) bool {
			return len(own) >= len(other) && fewest(own) <= fewest(other) && slices.EqualFunc(own[:len(other)], other, func(a, b apishape.Parameter) bool {
				return (a.Name == b.Name || b.Name == "") && parseType(a.Type).holds(parseType(b.Type))
			})
		})
	})
}

// fewest counts the arguments that a call must give.
func fewest(parameters []apishape.Parameter) int {
	n := len(parameters)
	for n > 0 && parameters[n-1].Optional {
		n--
	}
	return n
}

func shareCount(before, after apishape.Signatures) bool {
	return slices.ContainsFunc(before, func(a []apishape.Parameter) bool {
		return slices.ContainsFunc(after, func(b []apishape.Parameter) bool { return max(fewest(a), fewest(b)) <= min(len(a), len(b)) })
	})
}

func spelled(overloads apishape.Signatures) string {
	var all []string
	for _, parameters := range overloads {
		var words []string
		for _, p := range parameters {
			if words = append(words, strings.TrimSpace(p.Name+" "+p.Type)); p.Optional {
				words[len(words)-1] += " = …"
			}
		}
		all = append(all, "("+strings.Join(words, ", ")+")")
	}
	return codes(all, 3)
}
