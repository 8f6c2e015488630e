package link

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/awaited"
)

// maxRounds bounds the times that files which name each other's entities are linked for one write.
const maxRounds = 8

// Update returns the writes that bring linked facts up to date, now that a
// graph has gone from before to g. It looks only at the origins that the change concerns.
func Update(formats []*reader.Format, before, g *graph.Graph) []graph.Batch {
	u := &updater{formats: formats, g: before, due: map[string]map[string]bool{}}
	u.advance(g)
	u.wake(awaited.Written(before, g)) // they may have been linked to an older graph
	for range maxRounds {
		for _, f := range formats {
			u.round(f)
		}
	}
	for _, f := range formats {
		if f.Derive == nil {
			continue
		}
		if b, ok := f.Derive(reader.Change{Before: before, Graph: u.g, Changed: u.changed}); ok && u.isNews(b) {
			u.batches = append(u.batches, b)
		}
	}
	return u.batches
}

type updater struct {
	formats []*reader.Format
	g       *graph.Graph
	changed []graph.ID
	due     map[string]map[string]bool // origins, by format
	batches []graph.Batch
}

func (u *updater) wake(origins []string) {
	for _, origin := range origins {
		if format := memoOf(u.g, origin).Format; format != "" {
			if u.due[format] == nil {
				u.due[format] = map[string]bool{}
			}
			u.due[format][origin] = true
		}
	}
}

// advance goes on to the next graph, and wakes the origins that the step concerns.
func (u *updater) advance(next *graph.Graph) {
	c := reader.Change{Before: u.g, Graph: next, Changed: slices.Collect(next.Changed(u.g))}
	u.g, u.changed = next, append(u.changed, c.Changed...)
	if len(c.Changed) == 0 || len(awaited.Origins(next, anyOrigin)) == 0 {
		return
	}
	words, reverted := map[string]bool{}, map[string]bool{}
	for _, id := range c.Changed {
		if moved(c, id) {
			c.Moved = append(c.Moved, id)
			for _, word := range slices.Concat(naming.Endings(c.Before, id), naming.Endings(next, id)) {
				words[word] = true
			}
		}
		if rewritten(c, id) { // which a revert does without an import
			for _, a := range next.Assertions(id) {
				reverted[a.Stamp.Origin] = true
			}
		}
	}
	u.wake(slices.Collect(maps.Keys(reverted)))
	u.wake(awaited.Origins(next, slices.Collect(maps.Keys(words))...))
	for _, f := range u.formats {
		if f.Inference == nil || f.Inference.Concerned == nil {
			continue
		}
		if concerns := f.Inference.Concerned(c); concerns != nil {
			u.wake(slices.DeleteFunc(awaited.Origins(next, formatWord(f)), func(origin string) bool { return !concerns(origin, memoOf(next, origin).Rules) }))
		}
	}
}

// moved reports whether an entity has come, gone, or changed in what it is called or in where it is defined.
func moved(c reader.Change, id graph.ID) bool {
	return c.Before.Entity(id) == nil || c.Graph.Entity(id) == nil || !slices.EqualFunc(c.Before.Assertions(id), c.Graph.Assertions(id), func(a, b graph.Assertion) bool {
		return a.Stamp.Origin == b.Stamp.Origin && (a.Entity == b.Entity || a.URN == b.URN && a.Type == b.Type && a.Name == b.Name &&
			slices.Equal(a.Aliases, b.Aliases) && a.Properties.Get(graph.KeyPath) == b.Properties.Get(graph.KeyPath))
	})
}

// rewritten reports whether an entity is a file of text, and what the file says has changed.
func rewritten(c reader.Change, id graph.ID) bool {
	switch c.Graph.Type(id) {
	case graph.KindDocument, graph.KindSkill, graph.KindRule, graph.KindAgent:
		return !slices.Equal(c.Before.Documents(id), c.Graph.Documents(id)) || !slices.Equal(c.Before.Assertions(id), c.Graph.Assertions(id))
	}
	return false
}

// round links again the due origins of one format.
func (u *updater) round(f *reader.Format) {
	due := u.due[f.Name]
	if delete(u.due, f.Name); len(due) == 0 {
		return
	}
	infer, first := prepare(f, u.g), len(u.batches)
	for _, origin := range slices.Sorted(maps.Keys(due)) {
		if b, ok := u.relink(f, origin, infer); ok && u.isNews(b) {
			u.batches = append(u.batches, b)
		}
	}
	if len(u.batches) > first {
		u.advance(u.g.With(time.Time{}, u.batches[first:]...))
	}
}

func (u *updater) isNews(b graph.Batch) bool {
	change, states := u.g.Plan(b, time.Time{})
	return !change.Empty() || len(states) > 0
}

// relink returns all that an origin would say if its file were read again.
func (u *updater) relink(f *reader.Format, origin string, infer func(*reader.Extract)) (graph.Batch, bool) {
	g, m := u.g, memoOf(u.g, origin)
	x := &reader.Extract{Batch: graph.Batch{Origin: origin}, Repository: m.Repository, Rules: m.Rules}
	var d draft
	names := g
	if slices.ContainsFunc(m.References, func(b binding) bool { return b.Role == reader.Subject }) && json.Unmarshal([]byte(m.draft), &d) == nil {
		names = g.With(time.Time{}, certain(origin, d.Entities))
	}
	bindings := slices.Clone(m.References)
	rebound := bind(names, m.Repository, bindings)
	if !rebound && f.Inference == nil {
		return graph.Batch{}, false
	}
	intact := m.Digest == "" || m.Digest == digest(g.Asserted(origin))
	switch {
	case rebound && intact && json.Unmarshal([]byte(m.draft), &d) == nil:
		x.Records, x.Sites, x.Gaps, m.References = d.Records, d.Sites, d.Gaps, bindings
		fill(x, bindings)
		x.Gaps = append(x.Gaps, slices.DeleteFunc(g.GapsOf(origin), func(gap graph.Gap) bool { return gap.Code != graph.GapUnreadFile })...)
	case f.Inference == nil, !intact && m.Rules != "", m.Rules == "" && !g.Asserts(origin):
		return graph.Batch{}, false
	default:
		x.Records, x.Sites, x.Gaps = reader.Asserted(g, origin), slices.Collect(g.SitesOf(origin)), g.GapsOf(origin)
	}
	if infer(x); intact {
		x.States = append(x.States, m.after(f, x))
	} else {
		x.States = append(x.States, m.state(f, x))
	}
	return x.Batch, true
}
