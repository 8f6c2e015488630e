package query

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/change/history"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	// maxDigested bounds the entries that are remembered, at about 100 bytes each.
	maxDigested = 250_000
	// digestLife is how long they are remembered without being asked for.
	digestLife = 3 * time.Minute
	// readTogether bounds the facts that are read from the store at once.
	readTogether = 50_000
)

// digests remembers revisions as they were put into words, since they never change.
type digests struct {
	mu      sync.Mutex
	kept    map[store.Revision]*digest // not by number, which a database that is set back gives out again
	size    int
	sweptAt time.Time
}

type digest struct {
	entries []history.Entry
	askedAt time.Time
}

// of returns the entries of each revision, and reads none that is to be skipped.
func (d *digests) of(tx *store.Tx, revisions []store.Revision, skip func(store.Revision) bool) ([][]history.Entry, error) {
	all, known := make([][]history.Entry, len(revisions)), make([]bool, len(revisions))
	now := time.Now()
	d.mu.Lock()
	for i, r := range revisions {
		if kept := d.kept[r]; kept != nil {
			all[i], known[i], kept.askedAt = kept.entries, true, now
		} else {
			known[i] = skip(r)
		}
	}
	d.sweep(now)
	d.mu.Unlock()
	for i := 0; i < len(revisions); {
		end, facts := i, 0
		for end < len(revisions) && !known[end] && revisions[end].Revision == revisions[i].Revision+int64(end-i) && facts < readTogether {
			end, facts = end+1, facts+revisions[end].Added+revisions[end].Removed
		}
		if end == i {
			i++
			continue
		}
		changes, err := tx.Changes(revisions[i].Revision, revisions[end-1].Revision)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			all[i] = history.Describe(change)
			d.remember(revisions[i], all[i])
			i++
		}
	}
	return all, nil
}

func (d *digests) remember(revision store.Revision, entries []history.Entry) {
	if len(entries) >= maxDigested {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.size += len(entries) + 1; d.kept == nil || d.size > maxDigested {
		d.kept, d.size = map[store.Revision]*digest{}, len(entries)+1
	}
	d.kept[revision] = &digest{entries, time.Now()}
}

// sweep forgets, every so often, the revisions that nobody asks about any more.
func (d *digests) sweep(now time.Time) {
	if now.Sub(d.sweptAt) < digestLife/10 {
		return
	}
	d.sweptAt = now
	for revision, kept := range d.kept {
		if now.Sub(kept.askedAt) > digestLife {
			delete(d.kept, revision)
			d.size -= len(kept.entries) + 1
		}
	}
}

// change is an entry of history with the revision that made it.
type change struct {
	*history.Entry
	*graph.Stamp
}

// changesIn lists what revisions did, the newest first: all of it, or what
// concerns the entities that lineage reached, their columns and their tests.
func (c *call) changesIn(tx *store.Tx, revisions []store.Revision, lineage *graph.Reach) ([]change, error) {
	skimmed := func(r store.Revision) bool { return c.skimPast > 0 && r.Added > c.skimPast && r.Removed == 0 }
	entries, err := c.digests.of(tx, revisions, skimmed)
	if err != nil {
		return nil, err
	}
	s := scope{view: c.view, lineage: lineage, former: map[string]bool{}}
	var found []change
	for i := range slices.Backward(revisions) {
		if skimmed(revisions[i]) {
			text := "imported " + md.Count(revisions[i].Added, "fact") + " into the graph, too many to list"
			found = append(found, change{&history.Entry{Kind: history.Arrival, Text: text}, &revisions[i].Stamp})
			continue
		}
		if lineage != nil {
			s.widen(entries[i])
		}
		stamp := &revisions[i].Stamp
		for j := range entries[i] {
			if e := &entries[i][j]; lineage == nil || s.concerns(e) {
				found = append(found, change{c.amongOrigins(e, stamp), stamp})
			}
		}
	}
	return found, nil
}

// amongOrigins rewords the coming or going of an entity that another origin describes too. A
// database that drops a table which dbt still declares is a removal; deleting one of two files is not.
func (v view) amongOrigins(e *history.Entry, by *graph.Stamp) *history.Entry {
	if !e.Whole {
		return e
	}
	for _, a := range v.Assertions(v.Lookup(e.URN)) {
		switch {
		case a.Stamp.Origin == by.Origin:
		case e.Kind == history.Removal:
			told := &history.Entry{URN: e.URN, Kind: history.Detail,
				Text: "no longer described by " + md.Code(by.Origin) + ", though " + md.Code(a.Stamp.Origin) + " describes it"}
			if v.Asserts(by.Origin) {
				told.Kind = history.Removal
			}
			return told
		case a.Stamp.Revision < by.Revision:
			return &history.Entry{URN: e.URN, Kind: e.Kind, Text: "now described by " + md.Code(by.Origin) + " too"}
		}
	}
	return e
}

// scope is some entities and all that is, or was, upstream of them.
type scope struct {
	view
	lineage *graph.Reach
	former  map[string]bool // upstream until a change that has been passed, going back in time
}

func (s scope) has(name string) bool {
	if s.former[name] {
		return true
	}
	id := s.Lookup(name)
	if id != graph.None && (s.lineage.Distance(id) >= 0 || impact.IsPart(s.Type(id)) && s.Parent(id) != graph.None && s.lineage.Distance(s.Parent(id)) >= 0) {
		return true
	}
	table, _, isColumn := strings.Cut(name, "#")
	return isColumn && s.has(table)
}

// ends orders an edge's ends the way that change travels.
func (s scope) ends(e *graph.Edge) (from, to string, carries bool) {
	if s.Leads(e.Type) == graph.Upstream {
		return e.Target, e.Source, true
	}
	return e.Source, e.Target, s.Leads(e.Type) == graph.Downstream
}

func (s scope) widen(entries []history.Entry) {
	for _, e := range entries {
		if e.Former != "" && s.has(e.URN) {
			s.former[e.Former] = true
		}
		if e.Edge == nil {
			continue
		}
		if from, to, carries := s.ends(e.Edge); carries && s.has(to) {
			s.former[from] = true
		}
	}
}

func (s scope) concerns(e *history.Entry) bool {
	if e.Edge == nil {
		return s.has(e.URN)
	}
	// A new reader of something upstream changes nothing here.
	from, to, carries := s.ends(e.Edge)
	return s.has(to) || s.has(from) && (!carries || s.lineage.Distance(s.Lookup(from)) == 0)
}
