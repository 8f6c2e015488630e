package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sextant/sextant/graph"
)

// maxBuilders is how many batches the engine may build at once, each in some 50 MB.
const maxBuilders = 3

// Sync makes the keyword index reflect g, and queues the texts that need a
// vector. Searches see the earlier graph until it returns.
//
// The stamp identifies g between runs: if it is not empty and the index was
// saved with the same one, nothing is compared. Otherwise only what differs is
// indexed again. progress, which may be nil, is told of long work in entities.
func (x *Index) Sync(ctx context.Context, g *graph.Graph, stamp string, progress func(done, total int)) error {
	ctx, release := x.untilClosed(ctx)
	defer release()
	x.writing.Lock()
	defer x.writing.Unlock()
	if x.store == nil {
		return errClosed
	}
	if x.inStep && g == x.view.graph && stamp == x.stamp {
		return nil
	}
	job := syncJob{Index: x, graph: g, stamp: stamp, progress: progress}
	var err error
	if x.inStep && job.planChanges() {
		err = job.advance(ctx)
	} else {
		err = job.reconcile(ctx)
	}
	if x.inStep, x.stamp = err == nil, stamp; err != nil {
		return fmt.Errorf("updating the search index: %w", err)
	}
	return nil
}

// syncJob is one call of Sync.
type syncJob struct {
	*Index
	graph    *graph.Graph
	stamp    string
	progress func(done, total int)

	check   []graph.ID            // entities whose entries may differ
	indexed func(graph.ID) uint64 // the content that the store has for one
	gone    []string              // URNs to delete
	goneIDs []graph.ID
}

// advance writes the planned changes and shows them.
func (j *syncJob) advance(ctx context.Context) error {
	if err := j.write(ctx); err != nil {
		return err
	}
	u, err := j.read(j.view)
	if err != nil {
		return err
	}
	u.gone = j.goneIDs
	j.mu.Lock()
	defer j.mu.Unlock()
	earlier := j.view.snapshot
	if texts := j.view.apply(u); j.vectors != nil {
		j.vectors.follow(j.view, texts)
	}
	return earlier.Close()
}

// reconcile trusts nothing but what the store says that it holds.
func (j *syncJob) reconcile(ctx context.Context) error {
	next, counts := newView(j.graph), j.graph.Counts()
	entities := counts.Entities + counts.Placeholders
	if j.vectors != nil {
		next.owners = make(map[uint64][]graph.ID, entities)
	}
	u, err := j.read(next)
	if err != nil {
		return err
	}
	if rows, strays := u.found(); j.stamp == "" || u.snapshot.Stamp() != j.stamp || rows != entities || len(strays) > 0 || u.repeats() {
		indexed := u.contents()
		j.check, j.gone, j.indexed = slices.Collect(j.graph.All()), strays, func(id graph.ID) uint64 { return indexed[id] }
		if err := errors.Join(u.snapshot.Close(), j.write(ctx)); err != nil {
			return err
		}
		if u, err = j.read(next); err != nil {
			return err
		}
	}
	texts := next.apply(u)
	j.mu.Lock()
	defer j.mu.Unlock()
	earlier := j.view
	if j.view = next; j.vectors != nil {
		j.vectors.restart(next, texts)
	}
	return earlier.close()
}

func (j *syncJob) read(v *view) (*update, error) {
	snapshot, err := j.store.Snapshot()
	if err != nil {
		return nil, err
	}
	u, err := v.read(j.graph, snapshot)
	if err != nil {
		return nil, errors.Join(err, snapshot.Close())
	}
	return u, nil
}

// write indexes in batches, reading the entities of one while the engine builds
// those before. Only the last carries the stamp, so that an index cut off part
// of the way is never taken for a whole one.
func (j *syncJob) write(ctx context.Context) error {
	batch := newDraft()
	for _, urn := range j.gone {
		batch.Delete(urn)
	}
	building, failing := errgroup.WithContext(ctx)
	building.SetLimit(min(runtime.GOMAXPROCS(0), maxBuilders))
	long := false
	for done, id := range j.inOrder() {
		e := newEntry(j.graph, id)
		if content := e.hash(); content != j.indexed(id) {
			batch.put(e, content)
		}
		if !batch.Full() {
			continue
		}
		if failing.Err() != nil {
			return cmp.Or(building.Wait(), ctx.Err())
		}
		full := batch.Batch
		building.Go(func() error { return j.store.WritePart(failing, &full) })
		if batch, long = newDraft(), true; j.progress != nil {
			j.progress(done+1, len(j.check))
		}
	}
	if err := building.Wait(); err != nil {
		return err
	}
	if err := j.store.Write(&batch.Batch, j.stamp); err != nil || !long {
		return err
	}
	if j.progress != nil {
		j.progress(len(j.check), len(j.check))
	}
	return j.store.Flush(ctx)
}

// inOrder sorts the entities to check by URN. The engine looks for each new key
// in every segment that has a greater one, which in another order is quadratic.
func (j *syncJob) inOrder() []graph.ID {
	type keyed struct {
		urn string
		id  graph.ID
	}
	all := make([]keyed, len(j.check))
	for i, id := range j.check {
		all[i] = keyed{j.graph.Entity(id).URN, id}
	}
	slices.SortFunc(all, func(a, b keyed) int { return strings.Compare(a.urn, b.urn) })
	for i, k := range all {
		j.check[i] = k.id
	}
	return j.check
}
