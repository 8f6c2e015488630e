package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// placesTables matches the macros that dbt itself calls to name every table.
var placesTables = lazyregexp.New(`(^|__)generate_(schema|database|alias)_name$`)

func (n *node) isMacro() bool { return n.is[graph.KeyResourceType] == "macro" }

// goneMacros lists the macros that the proposal lacks.
func (t *tables) goneMacros() (gone []*node) {
	for _, was := range t.was.order {
		if was.isMacro() && t.now.nodes[was.URN] == nil {
			gone = append(gone, was)
		}
	}
	return gone
}

// judgeMacros judges the macros that went, came or changed. What a change does to the columns of a model is that model's finding.
func (t *tables) judgeMacros(j *judge) {
	for _, was := range t.goneMacros() {
		f, users := Finding{Kind: "macro-removed", Change: "macro removed", Verdict: Safe}, t.stillCalling(j, was)
		if len(users) > 0 {
			f.Verdict = Breaking
		}
		j.add(weighPlacing(f, was), j.after.Lookup(was.URN), users)
	}
	for _, now := range t.now.order {
		was, id := t.was.nodes[now.URN], j.after.Lookup(now.URN)
		switch {
		case !now.isMacro():
		case was == nil && placesTables.MatchString(now.Name) && !t.isManifestOnly(j):
			j.add(weighPlacing(Finding{Kind: "macro-changed", Change: "macro added"}, now), id, nil)
		case was != nil && !t.sameCode(was, now):
			f := Finding{Kind: "macro-changed", Change: "macro changed", Verdict: Safe, Diff: history.ShortDiff(was.is[graph.KeySQL], now.is[graph.KeySQL])}
			callers := t.unknownCallers(j, id, map[graph.ID]bool{})
			if i := slices.IndexFunc(callers, func(n *node) bool {
				return !n.disabled() && (!keepsOutline(was, now) || !keepsOutline(t.was.nodes[n.URN], n))
			}); i >= 0 {
				f.Verdict, f.Change = Unjudged, f.Change+", and what that does to the columns of "+md.Code(callers[i].Name)+" is not known"
			} else if len(callers) > 0 {
				f.Verdict, f.Change = Risky, f.Change+", and what that does to "+md.Code(callers[0].Name)+" is not all known"
			}
			j.add(weighPlacing(f, now), id, relying(impact.Users(j.after, id)))
		}
	}
}

// isManifestOnly reports whether the earlier version may lack macros only because its source was not read.
func (t *tables) isManifestOnly(j *judge) bool {
	return !slices.ContainsFunc(t.was.order, func(n *node) bool { return len(j.before.Sites(j.before.Lookup(n.URN))) > 0 })
}

func weighPlacing(f Finding, macro *node) Finding {
	if placesTables.MatchString(macro.Name) {
		f.Verdict, f.Change = Risky, f.Change+"; dbt names tables by it, so they may move"
	}
	return f
}

// stillCalling finds the proposal's nodes that called a macro, and that still do.
func (t *tables) stillCalling(j *judge, macro *node) (users []impact.Use) {
	call := lazyregexp.New(`\b` + regexp.QuoteMeta(macro.Name) + `\s*\(`)
	named := func(n *node) bool { return call.MatchString(jinjaComment.ReplaceAllString(n.is[graph.KeySQL], "")) }
	// Another package may have a macro of this name.
	replaced := slices.ContainsFunc(t.now.order, func(n *node) bool { return n.isMacro() && n.Name == macro.Name })
	for caller := range t.before.Neighbors(t.before.Lookup(macro.URN), graph.Downstream) {
		now := t.now.nodes[t.before.Entity(caller).URN]
		if now != nil && !replaced && (named(now) || "test_"+now.is[graph.KeyTestType] == macro.Name) {
			users = append(users, impact.Use{ID: j.after.Lookup(now.URN), Reliance: impact.Direct, Reason: "calls " + md.Code(macro.Name)})
		}
	}
	return users
}

// unknownCallers lists the models that call a macro, perhaps through others, and whose lineage is not all known.
func (t *tables) unknownCallers(j *judge, macro graph.ID, seen map[graph.ID]bool) (found []*node) {
	var callers []graph.ID
	for caller := range j.after.Neighbors(macro, graph.Downstream) {
		callers = append(callers, caller)
	}
	slices.SortFunc(callers, func(a, b graph.ID) int { return strings.Compare(j.after.Entity(a).URN, j.after.Entity(b).URN) })
	for _, caller := range callers {
		n := t.own(j, caller)
		if n == nil || seen[caller] {
			continue
		}
		if seen[caller] = true; n.isMacro() {
			found = append(found, t.unknownCallers(j, caller, seen)...)
		} else if n.Type == graph.KindTable && n.is[graph.KeyLineageUnknown] != "" && !n.fails() {
			found = append(found, n)
		}
	}
	return found
}
