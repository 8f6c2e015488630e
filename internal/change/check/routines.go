package check

import (
	"github.com/sextant/sextant/graph"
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
		var callers []impact.Use
		for other, edge := range j.after.Neighbors(id, graph.Downstream) {
			if own := t.own(j, other); edge == graph.EdgeCalls && own != nil && t.was.nodes[own.URN] != nil && t.sameCode(t.was.nodes[own.URN], own) && own.Type != graph.KindTrigger {
				f.Verdict, callers = Breaking, append(callers, impact.Use{ID: other, Reliance: impact.Direct, Reason: "calls it"})
			}
		}
		j.addMentioned(f, id, callers, j.mentions(id))
	}
	for _, now := range t.now.order {
		was, id := t.was.nodes[now.URN], j.after.Lookup(now.URN)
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
