package openlineage

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
)

// Fold returns the batch that adds events to what an origin says in g. It must
// be written to g itself, with no other write in between.
func Fold(g *graph.Graph, origin string, events []Event) graph.Batch {
	f := fold{g: g, batch: graph.Batch{Origin: origin, Partial: true}, before: map[string]*memory{}, after: map[string]*memory{}}
	// Memories are filed under an era, which ends when the origin's facts are removed.
	subject := "events:" + naming.Safe(origin)
	if f.era = g.StateOf(subject, "era"); f.era == "" || !g.Asserts(origin) {
		f.era += "i"
	}
	f.prefix = subject + ":" + f.era + ":"

	owners := map[string]graph.Entity{}
	for _, e := range events {
		for _, n := range e.notes {
			f.memory(n.urn).note(n.key, e.at, n.value)
		}
		if e.job != "" {
			m := f.memory(e.job)
			m.mention(&m.Inputs, e.at, e.run, e.inputs)
			m.mention(&m.Outputs, e.at, e.run, e.outputs)
		}
		for _, owner := range e.owners {
			owners[owner.URN] = owner
		}
	}
	for _, urn := range slices.Sorted(maps.Keys(owners)) {
		f.batch.Entities = append(f.batch.Entities, owners[urn])
	}
	// Jobs and renamed datasets leave word with other datasets, so they go first.
	for _, urn := range slices.Sorted(maps.Keys(f.after)) {
		if isJob(urn) {
			f.job(urn)
		} else {
			f.succession(urn)
		}
	}
	for _, urn := range slices.Sorted(maps.Keys(f.after)) {
		if !isJob(urn) {
			f.dataset(urn)
		}
		f.save(urn)
	}
	if len(f.batch.Entities) > 0 {
		f.state(subject, "era", f.era)
	}
	return f.batch
}

func isJob(urn string) bool { return strings.HasPrefix(urn, "job:") }

type fold struct {
	g             *graph.Graph
	batch         graph.Batch
	era, prefix   string
	before, after map[string]*memory
}

// memory returns the memory of a job or dataset, to be changed.
func (f *fold) memory(urn string) *memory {
	if m := f.after[urn]; m != nil {
		return m
	}
	m := &memory{Notes: map[string]entry{}, long: &longValues{stored: f.g.StateOf(f.prefix+urn, "values"), added: map[string]string{}}}
	m.load(f.g.StateOf(f.prefix+urn, "memory"))
	f.before[urn], f.after[urn] = m.clone(), m
	return m
}

func (f *fold) save(urn string) {
	m := f.after[urn]
	text, _ := json.Marshal(m) // strings and numbers always marshal
	f.state(f.prefix+urn, "memory", string(text))
	if refs := m.longRefs(); !slices.Equal(refs, f.before[urn].longRefs()) {
		values := make(map[string]json.RawMessage, len(refs))
		for _, ref := range refs {
			values[ref] = m.long.get(ref)
		}
		text, _ = json.Marshal(values) // each is what Marshal gave
		f.state(f.prefix+urn, "values", string(text))
	}
}

func (f *fold) state(urn, key, value string) {
	f.batch.States = append(f.batch.States, graph.State{URN: urn, Key: key, Value: value})
}

// advance moves forward a time that dbt's artifacts also set.
func (f *fold) advance(urn, key string, at moment) {
	if text := at.String(); text > f.g.StateOf(urn, key) {
		f.state(urn, key, text)
	}
}

// ran records the times of a table or test. The answers go by openlineage_run
// to tell whether its status here is newer than that in dbt's artifacts.
func (f *fold) ran(urn string, last, success moment) {
	f.advance(urn, "openlineage_run", last)
	f.advance(urn, "last_run", last)
	f.advance(urn, "last_success", success)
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
	values["tags"] = tagsOf(noted[[]tag](m, keyTags), "")
	e.Description, e.Source, e.Properties = cmp.Or(noted[string](m, keyDescription), e.Description), Source, graph.NewProperties(values)
	r.Entities = append(r.Entities, e)
	for _, owner := range noted[[]string](m, keyOwners) {
		r.link(e.URN, "owned_by", owner, nil)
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
