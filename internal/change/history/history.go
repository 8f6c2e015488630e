// Package history puts what a revision did into words: a renamed column, a
// changed type, a few lines of SQL, a run that began to fail. It leaves out
// what follows from another entry, such as the columns of a new table.
package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// Kind sorts entries, the likeliest to break something first.
type Kind uint8

// The kinds of entry.
const (
	Removal   Kind = iota // of an entity or column, or a column's rename
	Shape                 // a type, or what the callers of a tool or an API rely on
	Logic                 // SQL
	Relation              // an edge
	Addition              // of a column, or of what callers may do
	Condition             // a run's status, or freshness
	Detail                // a description, another property, a document
	Arrival               // of an entity, or of its edge to one that was there
)

// Entry is one change to one entity.
type Entry struct {
	URN  string // as its origin named it
	Kind Kind
	Text string // one line of Markdown, which goes on from the URN
	Diff string // plain text; changed lines, if there are any to show
	// Texts is set if Text or Diff may show only a part of what changed.
	Texts *Rewrite
	// Edge is set if the change is to an edge, whose source URN is.
	Edge *graph.Edge
	// Former is set if the entity moved, to the URN that it had.
	Former string
	// Whole is set if the origin began or ceased to describe an entity that is no column.
	Whole bool
}

// Describe lists what a change did, by kind and then by URN.
func Describe(c graph.Change) []Entry {
	d := describer{renamed: map[string]string{}, whole: map[string]bool{}, rewritten: map[string]bool{}, documented: map[string]bool{}}
	before, after := records(c.Removed), records(c.Added)
	removed, added := d.entities(before.Entities, after.Entities)
	d.arrivals(removed, added, d.inputs(before.Edges), d.inputs(after.Edges))
	d.edges(before.Edges, after.Edges)
	d.documents(before.Documents, after.Documents)
	slices.SortFunc(d.entries, func(a, b Entry) int {
		if a.Kind != b.Kind {
			return int(a.Kind) - int(b.Kind)
		}
		return cmp.Or(strings.Compare(a.URN, b.URN), strings.Compare(a.Text, b.Text))
	})
	return slices.Clip(d.entries)
}

func records(groups []graph.Facts) (all graph.Records) {
	for _, f := range groups {
		all.Entities, all.Edges, all.Documents = append(all.Entities, f.Entities...), append(all.Edges, f.Edges...), append(all.Documents, f.Documents...)
	}
	return all
}

type describer struct {
	entries    []Entry
	renamed    map[string]string // former URN to new
	whole      map[string]bool   // entities added or removed, whose parts need no entries
	rewritten  map[string]bool   // entities whose SQL changed
	documented map[string]bool   // columns that are no longer made, and stay only because they are documented
}

func (d *describer) add(urn string, kind Kind, text string) {
	d.entries = append(d.entries, Entry{URN: urn, Kind: kind, Text: text})
}

// now returns what a name from before the change is called after it.
func (d *describer) now(name string) string {
	table, column, isColumn := strings.Cut(name, "#")
	if to, ok := d.renamed[table]; ok && isColumn {
		return to + "#" + column
	} else if ok {
		return to
	}
	return name
}

func tableOf(name string) string {
	table, _, _ := strings.Cut(name, "#")
	return table
}

// entities words what changed in those that stayed, and returns the others.
func (d *describer) entities(before, after []graph.Entity) (removed, added []*graph.Entity) {
	d.findRenames(before, after)
	was := make(map[string]*graph.Entity, len(before))
	for i := range before {
		was[d.now(before[i].URN)] = &before[i]
	}
	for i := range after {
		if e := &after[i]; was[e.URN] != nil {
			if wentFromSQL(was[e.URN], e) {
				removed = append(removed, was[e.URN])
				was[e.URN].URN, d.documented[e.URN] = e.URN, true
			} else {
				d.compare(was[e.URN], e)
			}
			delete(was, e.URN)
		} else {
			added = append(added, e)
			d.markWhole(e)
		}
	}
	for i := range before {
		if urn := d.now(before[i].URN); was[urn] != nil {
			before[i].URN = urn
			removed = append(removed, &before[i])
			d.markWhole(&before[i])
		}
	}
	return removed, added
}

func (d *describer) markWhole(e *graph.Entity) {
	d.whole[e.URN] = true
	for _, alias := range e.Aliases {
		d.whole[alias] = true
	}
}

// findRenames pairs an entity that went with one that came, if either has the
// other's URN as an alias: an import remembers the old name, and its revert the new.
func (d *describer) findRenames(before, after []graph.Entity) {
	gone, came := make(map[string]bool, len(before)), map[string]bool{}
	for _, e := range before {
		gone[e.URN] = true
	}
	for _, e := range after {
		if gone[e.URN] {
			gone[e.URN] = false
		} else {
			came[e.URN] = true
		}
	}
	pair := func(was, now string) {
		if gone[was] && came[now] {
			d.renamed[was], gone[was], came[now] = now, false, false
			d.entries = append(d.entries, Entry{URN: now, Kind: Detail, Text: "moved from " + md.Code(was), Former: was})
		}
	}
	for _, e := range after {
		for _, alias := range e.Aliases {
			pair(alias, e.URN)
		}
	}
	for _, e := range before {
		for _, alias := range e.Aliases {
			pair(e.URN, alias)
		}
	}
}
