package search

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// Lesson says that whoever searched for Query wanted the entity URN.
type Lesson struct{ URN, Query string }

// Hash returns what a [VectorStore] keeps the query's vector by. Its model is
// "query:" and the embedder's ID.
func (l Lesson) Hash() uint64 { return hash(l.Query) }

// lessons are what an index has been taught.
type lessons struct {
	current atomic.Pointer[syllabus]

	mu      sync.Mutex // held while making the next syllabus
	all     []Lesson
	queries map[uint64]pastQuery // by hash
}

// pastQuery is the query of a lesson.
type pastQuery struct {
	stems  []string
	vector []float32 // of length 1; nil until it has been embedded
}

// syllabus is the lessons, arranged for searching. It never changes.
type syllabus struct {
	pupils  []pupil
	lessons []taughtQuery
	having  map[string][]int32 // the lessons that have each stem
}

// pupil is an entity that has lessons.
type pupil struct {
	urn     string
	vectors [][]float32
	mean    []float32 // of length 1
}

type taughtQuery struct{ pupil, stems int }

// Teach replaces the index's lessons. A query that resembles a lesson's then
// ranks its entity higher. Their words count at once, as do vectors that are
// stored; the others follow, like those of entities.
func (x *Index) Teach(ctx context.Context, all []Lesson) error {
	l := &x.lessons
	l.mu.Lock()
	defer l.mu.Unlock()
	queries := make(map[uint64]pastQuery, len(all))
	var fresh []uint64
	for _, lesson := range all {
		key := lesson.Hash()
		q, known := l.queries[key]
		if !known {
			for _, w := range queryWords(lesson.Query) {
				q.stems = append(q.stems, w.stem)
			}
			fresh = append(fresh, key)
		}
		queries[key] = q
	}
	var stored map[uint64][]float32
	if x.vectors != nil && x.opts.Vectors != nil && len(fresh) > 0 {
		var err error
		if stored, err = x.opts.Vectors.Vectors(ctx, x.queryModel(), fresh); err != nil {
			return fmt.Errorf("reading stored vectors: %w", err)
		}
	}
	l.all, l.queries = slices.Clone(all), queries
	l.arrange(stored)
	if x.vectors != nil {
		select {
		case x.vectors.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

// queryModel keeps queries' vectors apart, since some models embed a query and a document differently.
func (x *Index) queryModel() string { return "query:" + x.opts.Embedder.ID() }

// embedLessons embeds a batch of the queries that have no vector, and returns how many.
func (x *Index) embedLessons(ctx context.Context) (int, error) {
	l, texts := &x.lessons, map[uint64]string{}
	l.mu.Lock()
	for _, lesson := range l.all {
		if key := lesson.Hash(); l.queries[key].vector == nil && len(texts) < embedBatch {
			texts[key] = lesson.Query
		}
	}
	l.mu.Unlock()
	if len(texts) == 0 {
		return 0, nil
	}
	found := map[uint64][]float32{}
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		vector, err := x.opts.Embedder.Query(ctx, texts[key])
		if err != nil {
			return 0, err
		}
		found[key] = vector
	}
	if x.opts.Vectors != nil {
		if err := x.opts.Vectors.PutVectors(ctx, x.queryModel(), found); err != nil {
			return 0, fmt.Errorf("storing vectors: %w", err)
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.arrange(found)
	return len(found), nil
}

// arrange takes in some vectors, and publishes a new syllabus.
func (l *lessons) arrange(vectors map[uint64][]float32) {
	for key, vector := range vectors {
		if q, ok := l.queries[key]; ok {
			l.queries[key] = pastQuery{q.stems, unit(vector)}
		}
	}
	s, places := &syllabus{having: map[string][]int32{}}, map[string]int{}
	for i, lesson := range l.all {
		place, ok := places[lesson.URN]
		if !ok {
			place, places[lesson.URN] = len(s.pupils), len(s.pupils)
			s.pupils = append(s.pupils, pupil{urn: lesson.URN})
		}
		q, p := l.queries[lesson.Hash()], &s.pupils[place]
		s.lessons = append(s.lessons, taughtQuery{place, len(q.stems)})
		for _, stem := range q.stems {
			s.having[stem] = append(s.having[stem], int32(i))
		}
		if p.mean == nil && q.vector != nil {
			p.mean = make([]float32, len(q.vector))
		}
		if q.vector != nil && len(q.vector) == len(p.mean) {
			p.vectors = append(p.vectors, q.vector)
			for d, component := range q.vector {
				p.mean[d] += component
			}
		}
	}
	for i := range s.pupils {
		s.pupils[i].mean = unit(s.pupils[i].mean)
	}
	l.current.Store(s)
}

// unit returns a copy of a vector, scaled to length 1 unless it has none.
func unit(vector []float32) []float32 {
	scaled := make([]float32, len(vector))
	if length := math.Sqrt(dot(vector, vector)); length > 0 {
		for i, component := range vector {
			scaled[i] = component / float32(length)
		}
	}
	return scaled
}

// dot is 0 for vectors of different sizes.
func dot(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var sum float32
	for i, component := range a {
		sum += component * b[i]
	}
	return float64(sum)
}
