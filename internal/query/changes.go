package query

import (
	"fmt"
	"slices"
	"strings"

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
}

func askChanges(c *call) (result, error) {
	r := changesResult{call: c}
	var lineage *graph.Reach
	ref := c.args.text("urn")
	var unresolved error
	if ref != "" {
		var id graph.ID
		if id, unresolved = c.resolve(ref); unresolved == nil {
			from := []graph.ID{id}
			if c.Type(id) == graph.KindBackend { // its tools lie downstream, but are what changes when it does
				from = append(from, c.KeepType(c.Dependents(id), "tool")...)
			}
			r.subject, lineage = c.Entity(id).URN, c.allUpstream(from...)
		}
	}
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
		return err
	})
	if err == nil && unresolved != nil {
		err = r.keepRemoved(ref, unresolved)
	}
	return r, err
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
	title := "# " + md.Count(len(r.changes), "change")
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
	p.Head = append(p.Head, pageNote(offset, len(r.changes))...)
	var items []*assemble.Item
	var beyond [len(changeKinds)]int
	for _, c := range r.changes[min(offset, len(r.changes)):] {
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
	p.Fetch = func() string { return nextPage(offset, items, offset+len(items) < len(r.changes)) }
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
		URN    string `json:"urn"`
		Change string `json:"change"`
		Kind   string `json:"kind"`
		Diff   string `json:"diff,omitempty"`
	}
	changes := []changeJSON{}
	for _, c := range r.changes[min(r.args.integer("offset"), len(r.changes)):] {
		changes = append(changes, changeJSON{c.Stamp, r.changedURN(c), c.Text, changeKinds[c.Kind], c.Diff})
	}
	return struct {
		Total   int          `json:"total"`
		Changes []changeJSON `json:"changes"`
		Notes   []string     `json:"notes,omitempty"`
	}{len(r.changes), changes, r.notes}
}
