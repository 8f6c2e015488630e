package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/text/md"
)

type changesResult struct {
	*call
	subject string // the URN asked about, if any
	gone    bool   // the subject is no longer in the graph
	since   int64
	changes []change
	commits []history.Commit
	gaps    []graph.Gap
}

func askChanges(c *call) (result, error) {
	r := changesResult{call: c}
	var lineage *graph.Reach
	ref := c.args.text("urn")
	var unresolved error
	if ref != "" {
		var id graph.ID
		if id, unresolved = c.resolveOrStored(ref); unresolved == nil {
			from := []graph.ID{id}
			if c.Type(id) == graph.KindBackend { // its tools lie downstream, but are what changes when it does
				from = append(from, c.KeepType(c.Dependents(id), graph.KindTool)...)
			}
			r.subject, lineage = c.Entity(id).URN, c.AllUpstream(from...)
		}
	}
	var since time.Time
	err := c.history(func(tx *store.Tx) (err error) {
		if c.args.text("since") != "" {
			if r.since, err = c.moment(tx, "since"); err != nil {
				return err
			}
		}
		if r.since < tx.Oldest() {
			r.since = tx.Oldest()
			c.note("history is kept only back to revision %d.", r.since)
		}
		revisions, err := tx.Revisions(r.since+1, c.Revision())
		if err == nil {
			r.changes, err = c.changesIn(tx, revisions, lineage)
		}
		if err == nil {
			since, err = r.sinceTime(tx)
		}
		if err == nil {
			err = r.foldFirstImports(tx)
		}
		return err
	})
	switch {
	case err != nil:
	case unresolved != nil:
		err = r.keepRemoved(ref, unresolved)
	default:
		r.commits, r.gaps = c.commitsTo(c.sitesReached(lineage), since)
	}
	return r, cmp.Or(err, c.ctx.Err())
}

// resolveOrStored also finds what the working tree has lost, and then turns the call to the stored graph.
func (c *call) resolveOrStored(ref string) (graph.ID, error) {
	id, err := c.resolve(ref)
	if current, stored := c.view, c.snapshot.Stored(); err != nil && stored.Graph != c.Graph {
		c.view = viewOf(stored.Graph)
		if id, storedErr := c.resolve(ref); storedErr == nil {
			c.note("it is gone from the checkout, and is shown as it was last imported.")
			return id, nil
		}
		c.view = current
	}
	return id, err
}

// sinceTime gives the argument since as a time, which is how commits are chosen. It is zero if there is none.
func (r *changesResult) sinceTime(tx *store.Tx) (time.Time, error) {
	text := r.args.text("since")
	if t, isTime := ParseTime(text, time.Now()); text == "" || isTime && !revisionForm.MatchString(text) {
		return t, nil
	}
	revisions, err := tx.Revisions(r.since, r.since)
	if len(revisions) == 0 {
		return time.Time{}, err
	}
	return revisions[0].Time, err
}

// foldFirstImports makes one change of each repository's first import, which added everything and changed nothing.
func (r *changesResult) foldFirstImports(tx *store.Tx) error {
	if len(r.changes) == 0 || len(r.snapshot.Repositories()) == 0 {
		return nil
	}
	revisions, err := tx.Revisions(tx.Oldest()+1, r.Revision())
	repositoryOf, first := map[string]string{}, map[string]store.Revision{}
	for _, revision := range revisions {
		if _, seen := repositoryOf[revision.Origin]; !seen {
			repository, _ := r.snapshot.RepositoryOf(revision.Origin)
			repositoryOf[revision.Origin] = repository.Name
			if _, seen := first[repository.Name]; !seen && repository.Name != "" {
				first[repository.Name] = revision
			}
		}
	}
	var kept []change
	folded := map[string]bool{}
	for _, c := range r.changes {
		name := repositoryOf[c.Origin]
		switch revision, ok := first[name]; {
		case !ok || tx.Oldest() > 0 || !c.Time.Equal(revision.Time) || c.Kind == history.Removal:
			kept = append(kept, c)
		case !folded[name]:
			stamp := *c.Stamp
			folded[name], stamp.Origin = true, name
			kept = append(kept, change{&history.Entry{URN: name, Kind: history.Arrival, Text: "first imported"}, &stamp})
		}
	}
	r.changes = kept
	return err
}

// event is a change that an import made, or else a commit.
type event struct {
	change
	commit *history.Commit
}

// events lists uncommitted edits, and then commits and changes together, the newest first.
func (r changesResult) events() []event {
	events, commits := make([]event, 0, len(r.changes)+len(r.commits)), r.commits
	for _, c := range r.changes {
		// A first import only took in what the commits had made, so it waits for them.
		for len(commits) > 0 && (commits[0].Uncommitted || commits[0].Time.After(c.Time) || c.URN == c.Origin) {
			events, commits = append(events, event{commit: &commits[0]}), commits[1:]
		}
		events = append(events, event{change: c})
	}
	for i := range commits {
		events = append(events, event{commit: &commits[i]})
	}
	return events
}

// keepRemoved narrows the changes to an entity that is no longer there, which
// only its URN can name. If they never mention it, it stays unresolved.
func (r *changesResult) keepRemoved(urn string, unresolved error) error {
	if table, column, ok := strings.Cut(urn, "#"); ok {
		if id, err := r.resolve(table); err == nil {
			urn = graph.ColumnURN(r.Entity(id).URN, column)
		}
	}
	var kept []change
	for _, c := range r.changes {
		if changed := r.changedURN(c); changed == urn || strings.HasPrefix(changed, urn+"#") {
			kept = append(kept, c)
		}
	}
	if kept == nil {
		return unresolved
	}
	r.subject, r.changes, r.gone = urn, kept, true
	r.notes = slices.Compact(r.notes)
	r.note("it is no longer in the graph, so what was upstream of it is not followed.")
	return nil
}

var changeKinds = [...]string{history.Removal: "removal", history.Shape: "schema change", history.Logic: "SQL change", history.Relation: "edge change",
	history.Addition: "new column", history.Condition: "status change", history.Detail: "other change", history.Arrival: "addition"}

func (r changesResult) markdown() string {
	events := r.events()
	title := "# " + md.Count(len(events), "change")
	if len(events) == 0 && len(r.gaps) > 0 {
		title += " found"
	}
	if r.subject != "" {
		title += " to " + md.Code(r.subject)
	}
	if r.subject != "" && !r.gone {
		title += " and all upstream of it"
	}
	if r.args.text("since") != "" {
		title += " since " + quoted(r.args.text("since"))
	}
	offset := r.args.integer("offset")
	p := &assemble.Page{Head: []string{title, fmt.Sprintf("After revision %d, up to %d; the newest first.", r.since, r.Revision())}, Beyond: map[string]int{}}
	if len(r.commits) > 0 {
		p.Head[1] = "From git and from imports; the newest first."
	}
	p.Head = append(p.Head, pageNote(offset, len(events))...)
	for _, gap := range r.gaps[:min(len(r.gaps), fewHistoryGaps)] {
		p.Head = append(p.Head, "Not known: "+gap.Message+".")
	}
	var items []*assemble.Item
	var beyond [len(changeKinds)]int
	for _, e := range events[min(offset, len(events)):] {
		if e.commit != nil {
			items = append(items, r.addCommit(p, e.commit, items))
			continue
		}
		c := e.change
		if len(items) >= r.mostLines() {
			beyond[c.Kind]++
			continue
		}
		item := p.Add(assemble.Item{Section: fmt.Sprintf("Revision %d at %s, from %s", c.Revision, md.Time(c.Time), md.Code(c.Origin)),
			Text: "- " + r.changeLine(c), Kind: changeKinds[c.Kind], Needs: items[max(0, len(items)-1):]})
		p.Add(assemble.Item{Extends: item, Text: diffText(c), Kind: "diff"})
		items = append(items, item)
	}
	for kind, n := range beyond {
		p.Beyond[changeKinds[kind]] = n
	}
	p.Fetch = func() string { return nextPage(offset, items, offset+len(items) < len(events)) }
	return r.pack(p).Text
}

// changedURN returns the present URN of what a change is about, if it still has one.
func (v view) changedURN(c change) string {
	if id := v.Lookup(c.URN); id != graph.None {
		return v.Entity(id).URN
	}
	if table, column, ok := strings.Cut(c.URN, "#"); ok && v.Lookup(table) != graph.None {
		return v.Entity(v.Lookup(table)).URN + "#" + column
	}
	return c.URN
}

func (v view) changeLine(c change) string { return md.Code(v.changedURN(c)) + ": " + c.Text }

func diffText(c change) string {
	if c.Diff == "" {
		return ""
	}
	return "\n" + md.Quote(c.Diff)
}

func (r changesResult) body() any {
	type changeJSON struct {
		*graph.Stamp
		URN    string          `json:"urn"`
		Change string          `json:"change"`
		Kind   string          `json:"kind"`
		Diff   string          `json:"diff,omitempty"`
		Commit *history.Commit `json:"commit,omitempty"`
	}
	changes, events := []changeJSON{}, r.events()
	for _, e := range events[min(r.args.integer("offset"), len(events)):] {
		if c := e.commit; c != nil {
			changes = append(changes, changeJSON{&graph.Stamp{Origin: c.Repository, Time: c.Time}, r.subject, cmp.Or(c.Subject, "not committed yet"), commitKind, c.Files[0].Diff, c})
		} else {
			changes = append(changes, changeJSON{e.Stamp, r.changedURN(e.change), e.Text, changeKinds[e.Kind], e.Diff, nil})
		}
	}
	type gapJSON struct {
		graph.Gap
		Count int `json:"count"`
	}
	var gaps []gapJSON
	for _, gap := range r.gaps {
		gaps = append(gaps, gapJSON{gap, gap.Count()})
	}
	return struct {
		Total   int          `json:"total"`
		Changes []changeJSON `json:"changes"`
		Gaps    []gapJSON    `json:"gaps,omitempty"`
		Notes   []string     `json:"notes,omitempty"`
	}{len(events), changes, gaps, r.notes}
}
