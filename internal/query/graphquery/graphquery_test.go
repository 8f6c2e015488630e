package graphquery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// small has a cycle, an owner declared from each end, and a tag.
func small() *graph.Graph {
	var f graph.Facts
	for _, urn := range []string{"table:a", "table:b", "table:c", "dashboard:d", "team:t"} {
		e := graph.Entity{URN: urn}
		if e.Type, e.Name, _ = strings.Cut(urn, ":"); e.Name == "a" || e.Name == "c" {
			e.Properties = `{"tags":["pii"]}`
		}
		f.Entities = append(f.Entities, e)
	}
	for _, e := range [][3]string{
		{"table:a", "feeds", "table:b"}, {"table:b", "feeds", "table:c"}, {"table:c", "feeds", "table:b"},
		{"dashboard:d", "depends_on", "table:a"}, {"table:a", "owned_by", "team:t"}, {"team:t", "owns", "table:b"},
	} {
		f.Edges = append(f.Edges, graph.Edge{Source: e[0], Type: e[1], Target: e[2]})
	}
	edit := graph.New(graph.Rules{}).Edit()
	edit.Apply(graph.Change{Added: []graph.Facts{f}})
	return edit.Done(1)
}

func answer(ctx context.Context, g *graph.Graph, text string) (Result, error) {
	q, err := Parse(text)
	if err != nil {
		return Result{}, err
	}
	return q.Run(ctx, g, func(name string) (graph.ID, error) {
		if ids := g.Named(name); len(ids) == 1 {
			return ids[0], nil
		}
		return graph.None, errors.New("no such entity")
	}, func([]graph.ID, graph.Direction, int) []graph.ID { return nil })
}

var answers = map[string]string{
	`[{"type":"table"},{"has":{"tags":"pii"}},{"lacks":"owner"}]`:                                  "c",
	`[{"start":"t"},{"in":"owned_by"},{"intersect":[{"type":"dashboard"},{"follow":"upstream"}]}]`: "a",
	`{"has":{"owner":"t"}}`:                                         "a b",
	`[{"start":"a"},{"follow":{"out":"feeds"}}]`:                    "b c",
	`[{"start":"a"},{"follow":"downstream","depth":1}]`:             "b d",
	`[{"start":"b"},{"follow":"downstream"}]`:                       "b c",
	`[{"start":"a"},{"union":{"start":["a","d"]}}]`:                 "a d",
	`[{"type":"tabel"},{"out":"*"}]`:                                "emptied by step 1 (type)",
	`[{"type":"table","has":"tags"},{"type":"team"}]`:               "emptied by step 2 (type)",
	`[{"start":"a"},{"intersect":{"type":"tabel"}}]`:                "emptied by step 1 (type) inside step 2 (intersect)",
	`[{"start":"a"},{"except":{"type":"tabel"}},{"out":"calls"}]`:   "emptied by step 3 (out) idle [step 2 (except)]",
	`[{"type":"table"},{"lacks":"ownr"}]`:                           "a b c idle [step 2 (lacks)]",
	`[{"start":"c"},{"lacks":"owner"}]`:                             "c",
	`[{"start":"x"}]`:                                               "no such entity",
	`[{"has":"tags","has":"owner"}]`:                                "step 1: it has one key twice; give each a step of its own",
	`["count",{"type":"table"}]`:                                    "step 1: count can only be the very last step",
	`[{"follow":"upstream","depth":0}]`:                             "step 1: follow: depth must be a number from 1",
	"[" + strings.Repeat(`{"out":"*"},`, maxSteps) + `{"out":"*"}]`: "step 101: a query may have 100 steps at most",
}

func TestAnswers(t *testing.T) {
	g := small()
	for text, want := range answers {
		found, err := answer(t.Context(), g, text)
		var got []string
		for _, id := range found.Entities {
			got = append(got, g.Entity(id).Name)
		}
		slices.Sort(got)
		if found.Emptied != "" {
			got = append(got, "emptied by "+found.Emptied)
		}
		if found.Idle != nil {
			got = append(got, fmt.Sprint("idle ", found.Idle))
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %v\nwant %s", text, got, want)
		}
	}
}

func TestAStoppedQueryIsAnErrorAndNoEmptyResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{`{"type":"table"}`, `{"start":"a"}`, `{"follow":"upstream"}`} {
		if _, err := answer(ctx, small(), text); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzRun(f *testing.F) {
	for text := range answers {
		f.Add(text)
	}
	g := small()
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := answer(t.Context(), g, text)
		seen := map[graph.ID]bool{}
		for _, id := range found.Entities {
			if seen[id] || g.Entity(id) == nil {
				t.Fatalf("%v is repeated or no entity, in %v", id, found.Entities)
			}
			seen[id] = true
		}
		if found.Emptied != "" && len(seen) > 0 {
			t.Fatalf("%s left nothing, yet there is %v", found.Emptied, found.Entities)
		}
	})
}
