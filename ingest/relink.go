package ingest

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/format"
)

// linkSubject is the subject of the states, by origin, that hold [links].
const linkSubject = "links:"

// links is what is kept of an origin whose facts depend on those of others.
type links struct {
	format string
	digest string // of the facts that the memo last gave
	memo   string
}

func parseLinks(text string) (l links) {
	l.format, text, _ = strings.Cut(text, " ")
	l.digest, l.memo, _ = strings.Cut(text, " ")
	return l
}

func (l links) state(origin string) graph.State {
	return graph.State{URN: linkSubject, Key: origin, Value: l.format + " " + l.digest + " " + l.memo}
}

// linksOf returns the state that lets [Relink] find a batch's origin.
func linksOf(f *format.Format, b graph.Batch, memo string) graph.State {
	l := links{format: f.Name, memo: memo}
	if memo != "" {
		change, _ := graph.New(graph.Rules{}).Plan(b, time.Time{})
		l.digest = digest(change.Added)
	}
	return l.state(b.Origin)
}

// digest stands for some records, in any order.
func digest(all []graph.Facts) string {
	var sum uint64
	for _, f := range all {
		sum += hashes(f.Entities) + hashes(f.Edges) + hashes(f.Documents)
	}
	return strconv.FormatUint(sum, 36)
}

func hashes[T any](records []T) (sum uint64) {
	for _, r := range records {
		h := fnv.New64a()
		fmt.Fprint(h, r)
		sum += h.Sum64()
	}
	return sum
}

// Relink returns the writes that bring up to date the facts which were made by
// looking at a graph, now that it has gone from before to g: what documents are
// about, what names mean, and who owns what. So it does not matter what was
// imported first. It reads no file, and costs little unless entities came or went.
func Relink(before, g *graph.Graph) []graph.Batch {
	batches := relinkOrigins(before, g)
	return append(batches, relinkTools(before, g.With(time.Time{}, batches...))...)
}

func relinkOrigins(before, g *graph.Graph) (batches []graph.Batch) {
	var moved []graph.ID
	for range g.StatesOf(linkSubject) { // only if there is any
		moved = movedSince(before, g)
		break
	}
	if len(moved) == 0 {
		return nil
	}
	kept := maps.Collect(g.StatesOf(linkSubject))
	origins := slices.Sorted(maps.Keys(kept))
	for _, f := range formats {
		turns := origins
		if f.Mutual { // an earlier one may have gone by what a later one said before its turn
			turns = slices.Concat(origins, origins)
		}
		for _, origin := range turns {
			l := parseLinks(kept[origin])
			if l.format != f.Name || f.Relink == nil {
				continue
			}
			intact := sync.OnceValue(func() bool { return l.memo != "" && digest(g.Asserted(origin)) == l.digest })
			s := &format.Stored{Origin: origin, Graph: g, Before: before, Moved: moved, Memo: l.memo, Intact: intact}
			b, ok := f.Relink(s)
			if !ok {
				continue
			}
			b.Origin = origin
			next := g.With(time.Time{}, b)
			if next.Revision() == g.Revision() && s.Memo == l.memo {
				continue
			}
			if intact() {
				state := links{f.Name, digest(next.Asserted(origin)), s.Memo}.state(origin)
				b.States, kept[origin] = append(b.States, state), state.Value
			}
			batches, g, moved = append(batches, b), next, append(moved, movedSince(g, next)...)
		}
	}
	return batches
}

// movedSince lists the entities that have come, gone, or changed in what they
// are called or in where they are defined, and those whose documents have changed.
func movedSince(before, g *graph.Graph) (moved []graph.ID) {
	same := func(a, b graph.Assertion) bool {
		return a.Stamp.Origin == b.Stamp.Origin && (a.Entity == b.Entity || a.URN == b.URN && a.Type == b.Type && a.Name == b.Name &&
			slices.Equal(a.Aliases, b.Aliases) && a.Properties.Get("path") == b.Properties.Get("path"))
	}
	for id := range g.Changed(before) {
		was, is := before.Entity(id), g.Entity(id)
		if was == nil || is == nil || is.Type == "document" || !slices.EqualFunc(before.Assertions(id), g.Assertions(id), same) {
			moved = append(moved, id)
		}
	}
	return moved
}
