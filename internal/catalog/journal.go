package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
)

// relinkedSubject files, by origin, the revision of its latest import if
// relinking has changed its facts since.
const relinkedSubject = "relinked:"

// journal takes changes: it is a transaction, or a trial.
type journal interface {
	Append(graph.Stamp, graph.Change) error
	PutStates([]graph.State) error
	PutBlobs(name string, pieces [][]byte) error
	Head() store.Position
	LatestOf(origin string) (int64, error)
}

// trial is a journal that keeps nothing.
type trial struct{ head store.Position }

func (t *trial) Append(graph.Stamp, graph.Change) error { t.head.Revision++; return nil }
func (t *trial) PutStates([]graph.State) error          { return nil }
func (t *trial) PutBlobs(string, [][]byte) error        { return nil }
func (t *trial) Head() store.Position                   { return t.head }
func (t *trial) LatestOf(string) (int64, error)         { return 0, nil }

// store writes imports, and returns the snapshot that comes of them.
func (s *Snapshot) store(j journal, at time.Time, imports []ingest.Import) (_ *Snapshot, outcomes []Outcome, err error) {
	for _, im := range imports {
		origin, states := cmp.Or(im.Batch.Origin, graph.Direct), s.originState(im)
		var all graph.Change
		for _, b := range ingest.Expand(s.Graph, im.Batch) {
			change, news := s.Plan(b, at)
			if !change.Empty() && s.StateOf(relinkedSubject, b.Origin) != "" {
				news = append(news, graph.State{URN: relinkedSubject, Key: b.Origin})
			}
			if s, err = s.record(j, graph.Stamp{Origin: cmp.Or(b.Origin, graph.Direct), Time: at}, change, append(news, states...)); err != nil {
				return nil, nil, err
			}
			all.Removed, all.Added, states = append(all.Removed, change.Removed...), append(all.Added, change.Added...), nil
		}
		outcomes = append(outcomes, outcomeOf(origin, s.Revision(), all))
	}
	return s, outcomes, nil
}

// relink writes what follows from the changes since an earlier snapshot.
func (s *Snapshot) relink(j journal, at time.Time, before *Snapshot) (*Snapshot, error) {
	if s.Revision() == before.Revision() {
		return s, nil
	}
	for _, b := range ingest.Relink(before.Graph, s.Graph) {
		imported, err := s.imported(j, b.Origin)
		if err != nil {
			return nil, err
		}
		b.States = append(b.States, graph.State{URN: relinkedSubject, Key: b.Origin, Value: strconv.FormatInt(imported, 10)})
		change, states := s.Plan(b, at)
		if s, err = s.record(j, graph.Stamp{Origin: b.Origin, Time: at}, change, states); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// imported returns the revision of an origin's latest import or removal, or 0.
func (s *Snapshot) imported(j journal, origin string) (int64, error) {
	if text := s.StateOf(relinkedSubject, origin); text != "" {
		return strconv.ParseInt(text, 10, 64)
	}
	return j.LatestOf(origin)
}

func (s *Snapshot) record(j journal, stamp graph.Stamp, change graph.Change, states []graph.State) (*Snapshot, error) {
	if change.Empty() && len(states) == 0 {
		return s, nil
	}
	stamp.Revision = s.Revision()
	if !change.Empty() {
		stamp.Revision++
	}
	var next *Snapshot
	var editing sync.WaitGroup
	edit := func() { next = s.next(change, states, stamp.Revision) }
	if large(change) {
		editing.Go(edit)
	} else {
		edit()
	}
	err := put(j, stamp, change, states)
	if editing.Wait(); err != nil {
		return nil, err
	}
	next.position = j.Head()
	return next, nil
}

// large reports whether a change is worth applying to the graph while it is being stored.
func large(c graph.Change) bool {
	return slices.ContainsFunc(slices.Concat(c.Removed, c.Added), func(f graph.Facts) bool { return f.Len() >= 10_000 })
}

func (s *Snapshot) next(change graph.Change, states []graph.State, revision int64) *Snapshot {
	d := s.edit()
	d.Apply(change)
	for _, state := range states {
		d.SetState(state)
	}
	return d.done(store.Position{Revision: revision})
}

func put(j journal, stamp graph.Stamp, change graph.Change, states []graph.State) error {
	if !change.Empty() {
		if err := j.Append(stamp, change); err != nil {
			return err
		}
	}
	return j.PutStates(states)
}
