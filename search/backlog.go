package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/hnsw"
)

const (
	embedBatch = 64
	saveEvery  = time.Minute
	firstRetry = 250 * time.Millisecond
	lastRetry  = time.Minute
)

// Pending returns the number of texts that still need a vector.
func (x *Index) Pending() int {
	if x.vectors == nil {
		return 0
	}
	pending, _ := x.vectors.status()
	return pending
}

// Run embeds texts as they come, until ctx ends or the index is closed. While
// the embedder fails it keeps trying, at longer and longer intervals.
func (x *Index) Run(ctx context.Context) {
	if x.vectors == nil {
		return
	}
	ctx, release := x.untilClosed(ctx)
	defer release()
	for retry := firstRetry; ; {
		wake, pause := x.vectors.wake, saveEvery
		if err := x.Embed(ctx, nil); err == nil {
			retry = firstRetry
		} else if ctx.Err() == nil {
			if retry == firstRetry {
				x.opts.Log.Warn("embedding has stopped and will be retried", "error", err)
			}
			wake, pause, retry = nil, retry, min(2*retry, lastRetry)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// Embed prepares the embedder and embeds until no text is pending, ctx ends or
// something fails. What it has done is kept. progress may be nil.
func (x *Index) Embed(ctx context.Context, progress func(done, total int)) (err error) {
	s := x.vectors
	if s == nil {
		return nil
	}
	ctx, release := x.untilClosed(ctx)
	defer release()
	defer func() {
		if ctx.Err() == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.failure = err
		}
	}()
	if !x.opts.Embedder.Ready() { // a request with nothing to embed would keep a local model loaded
		if err := x.opts.Embedder.Prepare(ctx); err != nil {
			return err
		}
	}
	for done := 0; ; {
		n, err := x.embedBatch(ctx)
		if err == nil && n == 0 { // lessons wait for every entity
			if n, err = x.embedLessons(ctx); err == nil && n > 0 {
				continue
			}
		}
		if err != nil || n == 0 {
			return err
		}
		if done += n; progress != nil {
			progress(done, done+x.Pending())
		}
	}
}

// embedBatch embeds the most urgent texts, and returns how many there were.
func (x *Index) embedBatch(ctx context.Context) (int, error) {
	s := x.vectors
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	x.dropUnused()
	if time.Since(s.savedAt) >= saveEvery {
		if err := s.save(); err != nil {
			x.opts.Log.Warn("the vector index was not saved", "error", err)
		}
	}
	g, owners := x.nextTexts()
	if len(owners) == 0 {
		return 0, nil
	}
	found, err := s.fetch(ctx, g, owners)
	if err == nil {
		err = s.insert(found)
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range owners {
		switch now := x.view.owners[key]; {
		case now == nil:
			s.unused = append(s.unused, key)
		case err != nil: // to the back, so that a text that the embedder refuses holds up no other
			s.queues[urgencyPart] = append(s.queues[urgencyPart], key)
		default:
			delete(s.missing, key)
			s.failure = nil
		}
	}
	return len(owners), err
}

// nextTexts takes a batch off the queues, and names an owner of each text.
func (x *Index) nextTexts() (*graph.Graph, map[uint64]graph.ID) {
	s := x.vectors
	x.mu.RLock()
	defer x.mu.RUnlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	owners := map[uint64]graph.ID{}
	for i := range s.queues {
		for q := &s.queues[i]; len(*q) > 0 && len(owners) < embedBatch; *q = (*q)[1:] {
			if key := (*q)[0]; s.missing[key] {
				owners[key] = x.view.owners[key][0]
			}
		}
	}
	return x.view.graph, owners
}

// dropUnused deletes the vectors of texts that no entity has any more.
func (x *Index) dropUnused() {
	s := x.vectors
	s.mu.Lock()
	unused := s.unused
	s.unused = nil
	s.mu.Unlock()
	for _, key := range unused {
		x.mu.RLock()
		if index := s.index.Load(); index != nil && x.view.owners[key] == nil {
			index.Delete(key)
			s.unsaved++
		}
		x.mu.RUnlock()
	}
}

// fetch returns the vectors of texts, from the store or else from the embedder.
func (s *vectors) fetch(ctx context.Context, g *graph.Graph, owners map[uint64]graph.ID) (map[uint64][]float32, error) {
	model, store := s.opts.Embedder.ID(), s.opts.Vectors
	found := map[uint64][]float32{}
	if store != nil {
		stored, err := store.Vectors(ctx, model, slices.Sorted(maps.Keys(owners)))
		if err != nil {
			return nil, fmt.Errorf("reading stored vectors: %w", err)
		}
		if maps.Copy(found, stored); len(found) == len(owners) {
			return found, nil
		}
	}
	var texts []string
	for _, id := range slices.Compact(slices.Sorted(maps.Values(owners))) {
		for _, text := range newEntry(g, id).embedded() {
			if key := hash(text); owners[key] == id && found[key] == nil && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	embedded, err := s.opts.Embedder.Documents(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(embedded) != len(owners)-len(found) {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(embedded), len(owners)-len(found))
	}
	fresh := make(map[uint64][]float32, len(texts))
	for i, text := range texts {
		fresh[hash(text)] = embedded[i]
	}
	if store != nil {
		if err := store.PutVectors(ctx, model, fresh); err != nil {
			return nil, fmt.Errorf("storing vectors: %w", err)
		}
	}
	maps.Copy(found, fresh)
	return found, nil
}

func (s *vectors) insert(found map[uint64][]float32) error {
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if len(found[key]) == 0 {
			s.opts.Log.Warn("the embedder refuses a text, which is found by keyword only")
			continue
		}
		if s.index.Load() == nil {
			s.index.Store(hnsw.New(len(found[key]), s.opts.HNSW))
		}
		if err := s.index.Load().Put(key, found[key]); err != nil {
			return fmt.Errorf("adding a vector of the model %s: %w", s.opts.Embedder.ID(), err)
		}
		s.unsaved++
	}
	return nil
}
