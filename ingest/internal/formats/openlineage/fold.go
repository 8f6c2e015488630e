package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
)

// Fold returns the writes that store any batch in g. The events that it
// carries replace its origin's or, if it is partial, add to those of no origin.
// The records that come of all events are asserted by [Source].
func Fold(g *graph.Graph, b graph.Batch) []graph.Batch {
	log, rest := carried(b)
	whole := !b.Partial && b.Origin != ""
	if log == "" && whole && b.Origin == Source && b.Len() == 0 {
		b.States = append(b.States, graph.State{URN: eraSubject, Key: "removed", Value: "true"})
	}
	if log == "" && (!whole || !HasLog(g, b.Origin)) {
		return []graph.Batch{b}
	}
	now := era(g)
	f := fold{g: g, batch: graph.Batch{Origin: Source, Partial: true}, prefix: prefixOf(now), before: map[string]*memory{}, after: map[string]*memory{}}
	f.state(eraSubject, "era", now)
	f.state(eraSubject, "removed", "")
	if !whole || b.Origin == Source {
		f.add(log)
		return []graph.Batch{f.records()}
	}
	f.swap(b.Origin, log)
	if log != "" {
		b.States = rest // what is left empties the origin, whose file may have held something else
	}
	return []graph.Batch{b, f.records()}
}

const eraSubject = "events:" + Source

// era names the time since the events' facts were last removed, if that has not
// been undone. Logs and memories are filed under it, and so forgotten with them.
func era(g *graph.Graph) string {
	if g.StateOf(eraSubject, "removed") != "" && !g.Asserts(Source) {
		return g.StateOf(eraSubject, "era") + "i"
	}
	return g.StateOf(eraSubject, "era")
}

// prefixOf returns the subject of an era's logs, which begins that of each memory.
func prefixOf(era string) string { return eraSubject + ":" + era + ":" }

type fold struct {
	g             *graph.Graph
	batch         graph.Batch
	prefix        string
	before, after map[string]*memory
}

// records returns the batch that the changes to memories come to.
func (f *fold) records() graph.Batch {
	// Jobs and renamed datasets leave word with other datasets, so they go first.
	for _, urn := range slices.Sorted(maps.Keys(f.after)) {
		if strings.HasPrefix(urn, "job:") {
			f.job(urn)
		} else {
			f.succession(urn)
		}
	}
	for _, urn := range slices.Sorted(maps.Keys(f.after)) {
		switch typ, _, _ := strings.Cut(urn, ":"); typ {
		case "job":
		case "team", "person", "service":
			f.owner(graph.Entity{URN: urn, Type: typ, Source: Source})
		default:
			f.dataset(urn)
		}
		f.save(urn)
	}
	return f.batch
}

// owner describes an owner for as long as any event names it.
func (f *fold) owner(e graph.Entity) {
	if f.after[e.URN].empty() {
		f.batch.Remove.Entities = append(f.batch.Remove.Entities, e)
	} else if f.before[e.URN].empty() {
		f.batch.Entities = append(f.batch.Entities, e)
	}
}

// memory returns the memory of a job, dataset or owner, to be changed.
func (f *fold) memory(urn string) *memory {
	if f.after[urn] == nil {
		m := loadMemory(f.g.StateOf(f.prefix+urn, "memory"), f.g.StateOf(f.prefix+urn, "values"))
		f.before[urn], f.after[urn] = m.clone(), m
	}
	return f.after[urn]
}

func (f *fold) save(urn string) {
	m := f.after[urn]
	if m.empty() {
		for _, key := range []string{"memory", "values", "sent"} {
			f.state(f.prefix+urn, key, "")
		}
		return
	}
	f.state(f.prefix+urn, "memory", encode(m, appendMemory))
	if !slices.Equal(m.longRefs(), f.before[urn].longRefs()) {
		f.state(f.prefix+urn, "values", encode(m, appendValues))
	}
}

func (f *fold) state(urn, key, value string) {
	f.batch.States = append(f.batch.States, graph.State{URN: urn, Key: key, Value: value})
}

// move changes a time of a table or test that dbt's artifacts also set. The
// later of the two is "last_" and the event; the other is kept beside it, so
// that it shows again if the events are taken back. The answers go by
// openlineage_run to tell whether a status here is newer than dbt's.
func (f *fold) move(urn, event string, from, to moment) {
	shown, own, other := f.g.StateOf(urn, "last_"+event), f.g.StateOf(urn, "openlineage_"+event), f.g.StateOf(urn, "other_"+event)
	now := to.String()
	if now == own || now < own && from.String() != own { // a test may be of several datasets
		return
	}
	if shown != own {
		other = shown
	}
	f.state(urn, "openlineage_"+event, now)
	f.state(urn, "other_"+event, other)
	f.state(urn, "last_"+event, max(now, other))
}

func (f *fold) rows(urn string) {
	if now := f.after[urn].Notes[keyRows]; now != f.before[urn].Notes[keyRows] {
		f.state(urn, "rows", now.Ref)
	}
}

// replace writes records in place of earlier ones.
func (f *fold) replace(was, now graph.Records) {
	b := &f.batch
	b.Remove.Entities, b.Remove.Edges = append(b.Remove.Entities, was.Entities...), append(b.Remove.Edges, was.Edges...)
	b.Entities, b.Edges = append(b.Entities, now.Entities...), append(b.Edges, now.Edges...)
}

// sameNotes reports whether two memories agree on all the notes that records show.
func sameNotes(a, b *memory) bool {
	covers := func(a, b *memory) bool {
		for key, e := range a.Notes {
			if other, ok := b.Notes[key]; key[0] != '~' && (!ok || other.Ref != e.Ref) {
				return false
			}
		}
		return true
	}
	return covers(a, b) && covers(b, a)
}

// records collects what is said of one entity.
type records struct{ graph.Records }

func (r *records) link(source, typ, target string, values map[string]any) {
	r.Edges = append(r.Edges, graph.Edge{Source: source, Target: target, Type: typ, Properties: graph.NewProperties(values)})
}

// describe adds an entity with the description, tags and owners in its memory.
func (r *records) describe(e graph.Entity, m *memory, values map[string]any) {
	values[graph.KeyTags] = tagsOf(noted[[]tag](m, keyTags), "")
	e.Description, e.Source, e.Properties = cmp.Or(noted[string](m, keyDescription), e.Description), Source, graph.NewProperties(values)
	r.Entities = append(r.Entities, e)
	for _, owner := range noted[[]string](m, keyOwners) {
		r.link(e.URN, graph.EdgeOwnedBy, owner, nil)
	}
}

func tagsOf(tags []tag, field string) (texts []string) {
	for _, t := range tags {
		if strings.EqualFold(t.Field, field) {
			texts = append(texts, t.Text)
		}
	}
	return texts
}
