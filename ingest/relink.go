package ingest

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// linkSubject is the subject of the states, by origin, that hold [links].
const linkSubject = graph.Linked

// anything is awaited by an origin that any entity may concern.
const anything = "*"

// links is what is kept of an origin whose facts depend on those of others.
type links struct {
	awaits string // words, with spaces between
	format string
	digest string // of the facts that the memo last gave
	memo   string
}

func parseLinks(text string) (l links) {
	l.awaits, text, _ = strings.Cut(text, "\n")
	l.format, text, _ = strings.Cut(text, " ")
	l.digest, l.memo, _ = strings.Cut(text, " ")
	return l
}

func (l links) state(origin string) graph.State {
	return graph.State{URN: linkSubject, Key: origin, Value: l.awaits + "\n" + l.format + " " + l.digest + " " + l.memo}
}

// linksOf returns the state that lets [Relink] find a batch's origin.
func linksOf(f *reader.Format, b graph.Batch, memo string) graph.State {
	l := links{awaits: awaited(f, memo, b.Documents), format: f.Name, memo: memo}
	if memo != "" {
		change, _ := graph.New(graph.Rules{}).Plan(b, time.Time{})
		l.digest = digest(change.Added)
	}
	return l.state(b.Origin)
}

func awaited(f *reader.Format, memo string, documents []graph.Document) string {
	if f.Awaits == nil {
		return anything
	}
	words := f.Awaits(memo, documents)
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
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
// imported first. It reads no file, and looks only at the origins that await an
// entity that came or went.
func Relink(before, g *graph.Graph) []graph.Batch {
	batches := relinkOrigins(before, g)
	return append(batches, relinkTools(before, g.With(time.Time{}, batches...))...)
}
