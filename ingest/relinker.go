package ingest

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// relinker gives a turn to each origin that a write concerns.
type relinker struct {
	before, g *graph.Graph
	moved     []graph.ID
	due       map[string]bool // origins
	reverted  map[string]bool // those whose text may have changed without an import
	batches   []graph.Batch
}

func relinkOrigins(before, g *graph.Graph) []graph.Batch {
	r := relinker{before: before, g: before, due: map[string]bool{}, reverted: map[string]bool{}}
	for range g.StatesOf(linkSubject) { // only if there is any
		r.advance(g)
		break
	}
	if len(r.moved) == 0 {
		return nil
	}
	for _, id := range r.moved {
		if rewritten(before, g, id) {
			for _, a := range g.Assertions(id) {
				r.due[a.Stamp.Origin], r.reverted[a.Stamp.Origin] = true, true
			}
		}
	}
	for _, origin := range g.NewStates(before, linkSubject) { // it may have been read against an older graph
		r.due[origin], r.reverted[origin] = true, false
	}
	for _, f := range formats {
		for n := 0; f.Relink != nil && n < len(r.due); { // a turn may make more origins due
			n = len(r.due)
			r.round(f)
		}
		if f.Mutual { // an earlier one may have gone by what a later one said before its turn
			r.round(f)
		}
	}
	return r.batches
}

// advance goes on to the next graph, and notes the origins that await what has moved.
func (r *relinker) advance(next *graph.Graph) {
	moved, words := movedSince(r.g, next), map[string]bool{}
	for _, id := range moved {
		for _, word := range slices.Concat(naming.Endings(r.g, id), naming.Endings(next, id), []string{anything}) {
			words[word] = true
		}
	}
	for _, origin := range next.Awaiting(slices.Collect(maps.Keys(words))...) {
		r.due[origin] = true
	}
	r.g, r.moved = next, append(r.moved, moved...)
}

func (r *relinker) round(f *reader.Format) {
	for _, origin := range slices.Sorted(maps.Keys(r.due)) {
		if l := parseLinks(r.g.StateOf(linkSubject, origin)); l.format == f.Name {
			r.turn(f, origin, l)
		}
	}
}

func (r *relinker) turn(f *reader.Format, origin string, was links) {
	g, now := r.g, was
	intact := sync.OnceValue(func() bool { return was.memo != "" && digest(g.Asserted(origin)) == was.digest })
	s := &reader.Stored{Origin: origin, Graph: g, Before: r.before, Moved: r.moved, Memo: was.memo, Intact: intact}
	b, ok := f.Relink(s)
	if !ok {
		b = graph.Batch{Partial: true}
	}
	if r.reverted[origin] {
		var documents []graph.Document
		for _, facts := range g.Asserted(origin) {
			documents = append(documents, facts.Documents...)
		}
		now.awaits = awaited(f, was.memo, documents)
	}
	if !ok && now == was {
		return
	}
	b.Origin = origin
	next := g.With(time.Time{}, b)
	if ok && intact() {
		now.digest, now.memo = digest(next.Asserted(origin)), s.Memo
	}
	if now != was {
		b.States = append(b.States, now.state(origin))
		next = next.With(time.Time{}, graph.Batch{States: b.States})
	} else if next.Revision() == g.Revision() {
		return
	}
	r.batches = append(r.batches, b)
	r.advance(next)
}

// movedSince lists the entities that have come, gone, or changed in what they
// are called or in where they are defined, and those whose documents have changed.
func movedSince(before, g *graph.Graph) (moved []graph.ID) {
	same := func(a, b graph.Assertion) bool {
		return a.Stamp.Origin == b.Stamp.Origin && (a.Entity == b.Entity || a.URN == b.URN && a.Type == b.Type && a.Name == b.Name &&
			slices.Equal(a.Aliases, b.Aliases) && a.Properties.Get(graph.KeyPath) == b.Properties.Get(graph.KeyPath))
	}
	for id := range g.Changed(before) {
		was, is := before.Entity(id), g.Entity(id)
		if was == nil || is == nil || rewritten(before, g, id) || !slices.EqualFunc(before.Assertions(id), g.Assertions(id), same) {
			moved = append(moved, id)
		}
	}
	return moved
}

// rewritten reports whether an entity is a document whose text has come or changed.
func rewritten(before, g *graph.Graph, id graph.ID) bool {
	return g.Type(id) == graph.KindDocument && !slices.Equal(before.Documents(id), g.Documents(id))
}
