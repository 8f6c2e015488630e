package link

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/awaited"
)

// memo is what is kept of an origin whose facts depend on those of others. It
// is stored as three lines: the words that it waits for, itself, and its draft.
type memo struct {
	Format     string    `json:"format"`
	Repository string    `json:"repository,omitempty"`
	Rules      string    `json:"rules,omitempty"`
	References []binding `json:"references,omitempty"`
	// Digest stands for the facts that the rules and references last gave. They
	// no longer apply once the origin has been removed or reverted.
	Digest string `json:"digest,omitempty"`

	draft string
}

// draft is an extract before its references are resolved.
type draft struct {
	graph.Records
	Sites []graph.Located
	Gaps  []graph.Gap
}

// anyOrigin is a word that every memo has.
const anyOrigin = "*"

// formatWord is a word that every memo of a format has.
func formatWord(f *reader.Format) string { return anyOrigin + f.Name }

func memoOf(g *graph.Graph, origin string) (m memo) {
	_, rest, _ := strings.Cut(g.OriginState(origin, awaited.Key), "\n")
	own, draft, _ := strings.Cut(rest, "\n")
	if json.Unmarshal([]byte(own), &m) != nil { // it has none
		return memo{}
	}
	m.draft = draft
	return m
}

// after returns the state that keeps m beside the facts that it gave.
func (m memo) after(f *reader.Format, x *reader.Extract) graph.State {
	if m.Rules != "" || m.draft != "" {
		change, _ := graph.New(graph.Rules{}).Plan(graph.Batch{Origin: x.Origin, Records: x.Records}, time.Time{})
		m.Digest = digest(change.Added)
	}
	return m.state(f, x)
}

func (m memo) state(f *reader.Format, x *reader.Extract) graph.State {
	words := []string{anyOrigin, formatWord(f)}
	for _, r := range m.References {
		words = append(words, naming.Clues(r.Text)...)
	}
	for _, name := range x.LookedUp {
		words = append(words, naming.Clues(name)...)
	}
	slices.Sort(words)
	return graph.StateFor("", awaited.Key, strings.Join(slices.Compact(words), " ")+"\n"+reader.JSON(m)+"\n"+m.draft)
}

// Idle lists the origins that assert nothing only because their rules match nothing as yet.
func Idle(g *graph.Graph) []string {
	return slices.DeleteFunc(g.OriginsWith(awaited.Key), func(origin string) bool {
		return g.Asserts(origin) || memoOf(g, origin).Digest != digest(nil)
	})
}

// Forget returns the states that drop what is kept of an origin that a batch
// replaces. A removal leaves the memo for a revert, if there is anything to bring back.
func Forget(g *graph.Graph, b graph.Batch) (states []graph.State) {
	const formatOneSubject = "links:" // such a memo is not read; its facts stand until the file is imported again
	if g.StateOf(formatOneSubject, b.Origin) != "" {
		states = append(states, graph.State{URN: formatOneSubject, Key: b.Origin})
	}
	if g.OriginState(b.Origin, awaited.Key) != "" && (b.Len() > 0 || !g.Asserts(b.Origin)) {
		states = append(states, graph.StateFor("", awaited.Key, ""))
	}
	return states
}

// digest stands for some records, in any order, and whether or not their names have been given a repository.
func digest(all []graph.Facts) string {
	var sum uint64
	add := func(record any, names ...*string) {
		for _, name := range names {
			*name = graph.PlainName(*name)
		}
		h := fnv.New64a()
		fmt.Fprint(h, record)
		sum += h.Sum64()
	}
	for _, f := range all {
		for _, e := range f.Entities {
			add(&e, &e.URN)
		}
		for _, e := range f.Edges {
			add(&e, &e.Source, &e.Target)
		}
		for _, d := range f.Documents {
			add(&d, &d.Entity)
		}
	}
	return strconv.FormatUint(sum, 36)
}

// Rules yields the origins of a format with their rules, unless they have been removed or reverted.
func Rules(g *graph.Graph, f *reader.Format) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, origin := range awaited.Origins(g, formatWord(f)) {
			if m := memoOf(g, origin); m.Format == f.Name && m.Digest == digest(g.Asserted(origin)) && !yield(origin, m.Rules) {
				return
			}
		}
	}
}
