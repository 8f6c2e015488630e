package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// readReviews gives the nodes of a dbt project what its reader saw in their source.
func (t *tables) readReviews() {
	for _, was := range t.was.order {
		was.review = graph.ParseReview(t.before.State(t.before.Lookup(was.URN), graph.ReviewKey))
	}
	for _, now := range t.now.order {
		now.review = graph.ParseReview(t.states[[2]string{now.URN, graph.ReviewKey}])
	}
}

// judgeReview reports the new reasons for dbt or the warehouse to refuse a node.
func (t *tables) judgeReview(j *judge, now *node) {
	var before graph.Review
	if was := t.was.nodes[now.URN]; was != nil {
		if before = was.review; was.disabled() && !now.disabled() { // its faults did no harm till now
			before.Faults = nil
		} else if len(now.review.Risks) > 0 && t.isManifestOnly(j) && t.sameCode(was, now) {
			before.Risks = now.review.Risks
		}
	}
	report := func(f Finding, reasons, old []string) {
		reasons = slices.DeleteFunc(slices.Clone(reasons), func(reason string) bool { return slices.Contains(old, reason) })
		if id := j.after.Lookup(now.URN); len(reasons) > 0 {
			f.Change += md.Brief(strings.Join(reasons, "; "), 500)
			j.add(f, id, relying(impact.Users(j.after, id)))
		}
	}
	report(Finding{Kind: "build-fails", Change: "it would fail: ", Verdict: Breaking}, now.review.Faults, before.Faults)
	report(Finding{Kind: "build-may-fail", Change: "it may fail: ", Verdict: Risky}, now.review.Risks, slices.Concat(before.Risks, before.Faults))
}

// possibleNamers lists the nodes that have a lost column's name where their lineage does not show it.
func (t *tables) possibleNamers(j *judge, column string) (users []impact.Use) {
	table, name := tableOf(column), lastPart(column)
	aliases := uniqueIDs(t.now.nodes[table].Entity)
	for _, n := range t.now.order {
		use, left := impact.Use{Reliance: impact.Possible}, n.review.Unrendered
		switch {
		case n.URN == table && slices.Contains(n.review.Configured, name):
			use.Reason = "its hooks or its config have " + md.Code(name)
		case slices.Contains(left.Names, name) &&
			(slices.Contains(t.now.parents[n.URN], table) || slices.ContainsFunc(left.Tables, func(id string) bool { return slices.Contains(aliases, id) })):
			use.Reason = "has " + md.Code(name) + " in code that a variable or the target leaves out"
		default:
			continue
		}
		use.ID = j.after.Lookup(n.URN)
		users = append(users, use)
	}
	return users
}

// missesOnlyInConfig reports whether the columns that a model newly lacks are its own, and its SQL does not name them.
func (t *tables) missesOnlyInConfig(n *node) bool {
	return t.isDBT && !slices.ContainsFunc(t.newlyMissing(n), func(urn string) bool {
		return tableOf(urn) != n.URN || !slices.Contains(n.review.Configured, lastPart(urn))
	})
}

// unrenderedDiffers reports whether an edit has touched a part of a model that was not rendered.
func (t *tables) unrenderedDiffers(was, now *node) bool {
	return was.review.Unrendered.Digest != now.review.Unrendered.Digest && !t.sameCode(was, now)
}

// keepsOutline reports whether a node whose columns are not all known can be seen to have lost none.
// It must need no new unknown, which may be a macro that does not exist.
func keepsOutline(was, now *node) bool {
	return was != nil && len(was.review.Outline) > 0 && holdsAll(now.review.Outline, was.review.Outline) && holdsAll(was.review.Unknowns, now.review.Unknowns)
}

func holdsAll(sorted, some []string) bool {
	return !slices.ContainsFunc(some, func(entry string) bool {
		_, found := slices.BinarySearch(sorted, entry)
		return !found
	})
}

// keepsColumns reports whether a model's lineage was all known, and its SQL is seen to give each column still.
// A column that only a catalog lists does not count, since the catalog is older than the edit.
func keepsColumns(was, now *node) bool {
	for urn := range was.columns {
		if was.has(urn) && (!now.has(urn) || now.columns[urn].Properties.Get(graph.KeyInferred) == "") {
			return false
		}
	}
	return was.closed() && was.is[graph.KeyColumnLineage] != "" && len(now.review.Outline) > 0 && len(now.review.Unknowns) == 0
}
