package query

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

var update = flag.Bool("update", false, "rewrite the golden answers")

var tokenizer = sync.OnceValue(func() *assemble.Tokenizer {
	t, _ := assemble.NewTokenizer("")
	return t
})

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// engine holds the batches, each written an hour after the one before.
func engine(t testing.TB, batches ...graph.Batch) *Engine {
	t.Helper()
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	for i, b := range batches {
		if _, err := c.CommitAt(t.Context(), noon.Add(time.Duration(i)*time.Hour), ingest.Import{Batch: b}); err != nil {
			t.Fatal(err)
		}
	}
	return New(c, tokenizer())
}

func shop(t testing.TB) graph.Batch {
	t.Helper()
	f, err := os.Open("testdata/shop.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	im, err := ingest.Stream(t.Context(), f, "shop.jsonl", ingest.Options{Origin: "shop"})
	if err = errors.Join(err, im.Err); err != nil {
		t.Fatal(err)
	}
	return im.Batch
}

func question(tool string) Question {
	return Questions[slices.IndexFunc(Questions, func(q Question) bool { return q.Tool == tool })]
}

func ask(t *testing.T, e *Engine, tool string, args map[string]any) Answer {
	t.Helper()
	a, err := e.Ask(t.Context(), question(tool), args)
	if err != nil {
		t.Fatalf("%s %v: %v", tool, args, err)
	}
	return a
}

func decode[T any](t *testing.T, a Answer) (body T) {
	t.Helper()
	data, err := json.Marshal(a)
	if err = errors.Join(err, json.Unmarshal(data, &body)); err != nil {
		t.Fatal(err)
	}
	return body
}

// golden holds the calls of a file to their answers, on each of some engines.
func golden(t *testing.T, file string, engines ...*Engine) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, e := range engines {
		for n := range archive.Files {
			call := &archive.Files[n]
			tool, arguments, _ := strings.Cut(call.Name, " ")
			var args map[string]any
			if err := json.Unmarshal([]byte(arguments), &args); err != nil {
				t.Fatal(err)
			}
			var got string
			a, err := e.Ask(t.Context(), question(tool), args)
			if failure, ok := errors.AsType[*Error](err); ok {
				got = failure.Code + ": " + failure.Message + "\n"
			} else if err != nil {
				t.Fatal(err)
			} else {
				got = a.Markdown()
				decode[map[string]any](t, a)
			}
			if *update && i == 0 {
				call.Data = []byte(got)
			} else if diff := cmp.Diff(string(call.Data), got); diff != "" {
				t.Errorf("engine %d, %s (-want +got):\n%s", i, call.Name, diff)
			}
		}
	}
	if *update {
		if err := os.WriteFile(file, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnswersInAnyOrderOfRecords(t *testing.T) {
	reversed := shop(t)
	slices.Reverse(reversed.Entities)
	slices.Reverse(reversed.Edges)
	golden(t, "testdata/answers.txtar", engine(t, shop(t)), engine(t, reversed))
}

func TestEmptyGraphSaysHowToFillIt(t *testing.T) {
	e := engine(t)
	_, err := e.Ask(t.Context(), question("impact"), map[string]any{"urn": "orders"})
	for _, text := range []string{
		err.Error(),
		ask(t, e, "search_entities", map[string]any{"text": "orders"}).Markdown(),
		ask(t, e, "assemble_context", map[string]any{"query": "orders"}).Markdown(),
	} {
		if !strings.Contains(text, "sextant ingest") {
			t.Errorf("got %s", text)
		}
	}
}
