package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit/eval"
)

// letters is an embedder that counts runs of three letters, and can be taken down.
type letters struct {
	id   string
	down atomic.Bool
	mu   sync.Mutex
	seen []string
}

func (l *letters) ID() string  { return "letters" + l.id }
func (l *letters) Ready() bool { return !l.down.Load() }

func (l *letters) Prepare(context.Context) error {
	if l.down.Load() {
		return errors.New("connection refused")
	}
	return nil
}

func (l *letters) Query(ctx context.Context, text string) ([]float32, error) {
	v := make([]float32, 256)
	for i := range len(text) {
		v[hash(l.id+text[i:min(i+3, len(text))])%256]++
	}
	return v, l.Prepare(ctx)
}

func (l *letters) Documents(ctx context.Context, texts []string) (all [][]float32, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, text := range texts {
		v, err := l.Query(ctx, text)
		if err != nil {
			return nil, err
		}
		all, l.seen = append(all, v), append(l.seen, text)
	}
	return all, nil
}

type shelf map[string]map[uint64][]float32

func (s shelf) Vectors(_ context.Context, model string, hashes []uint64) (map[uint64][]float32, error) {
	found := maps.Clone(s[model])
	maps.DeleteFunc(found, func(key uint64, _ []float32) bool { return !slices.Contains(hashes, key) })
	return found, nil
}

func (s shelf) PutVectors(_ context.Context, model string, vectors map[uint64][]float32) error {
	if s[model] == nil {
		s[model] = map[uint64][]float32{}
	}
	maps.Copy(s[model], vectors)
	return nil
}

func TestNoTextIsEmbeddedTwice(t *testing.T) {
	dir, e, store, g := t.TempDir(), &letters{}, shelf{}, shop()
	x := open(t, dir, Options{Embedder: e, Vectors: store}, g, "1")
	texts := x.Pending()
	must(t, x.Embed(t.Context(), nil))
	must(t, x.Close())
	if len(e.seen) != texts || texts == 0 {
		t.Fatalf("embedded %d texts of %d pending", len(e.seen), texts)
	}

	x = open(t, dir, Options{Embedder: e, Vectors: store}, g, "1")
	if x.Pending() != 0 {
		t.Errorf("%d texts are pending after a restart", x.Pending())
	}
	g = with(g, graph.Batch{Records: graph.Records{Entities: table("products", "Things to buy.")}})
	must(t, x.Sync(t.Context(), g, "2", nil))
	must(t, x.Embed(t.Context(), nil))
	must(t, open(t, "", Options{Embedder: e, Vectors: store}, g, "").Embed(t.Context(), nil))
	if fresh := e.seen[texts:]; len(fresh) != 1 || x.vectors.index.Load().Len() != texts {
		t.Errorf("embedded %q and holds %d vectors, want one text replaced among %d", fresh, x.vectors.index.Load().Len(), texts)
	}
	must(t, x.Close())

	x = open(t, dir, Options{Embedder: &letters{id: "2"}, Vectors: store}, g, "2")
	if got := find(t, x, Query{Text: "orders"}); x.Pending() != texts || !strings.Contains(got.Degraded, "keywords only") {
		t.Errorf("a new model has %d of %d texts pending, and says %q", x.Pending(), texts, got.Degraded)
	}
}

func TestToolsAndTablesAreEmbeddedBeforeColumns(t *testing.T) {
	var wide []string
	for _, letter := range strings.Split("abcdefghij", "") {
		for _, other := range strings.Split("abcdefghij", "") {
			wide = append(wide, "c"+letter+other)
		}
	}
	e := &letters{}
	g := with(shop(), graph.Batch{Records: graph.Records{Entities: append(table("wide", "", wide...), table("last", "")...)}})
	must(t, open(t, "", Options{Embedder: e}, g, "").Embed(t.Context(), nil))
	if first := e.seen[:embedBatch]; !slices.Contains(first, "last") || !slices.Contains(first, "Opens a ticket.") {
		t.Errorf("the first batch was %q", first)
	}
}

func TestTheBacklogDrainsWhenTheEmbedderReturns(t *testing.T) {
	e := &letters{}
	e.down.Store(true)
	x := open(t, "", Options{Embedder: e}, shop(), "")
	var running sync.WaitGroup
	running.Go(func() { x.Run(context.Background()) })
	await := func(what string, done func(Results) bool) {
		for deadline := time.Now().Add(30 * time.Second); !done(find(t, x, Query{Text: "purchase", Mode: "semantic"})); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("never saw", what)
			}
		}
	}
	await("an answer from keywords", func(r Results) bool { return r.Total == 1 && strings.Contains(r.Degraded, "connection refused") })
	if x.Pending() == 0 {
		t.Error("nothing is pending while the embedder is down")
	}
	e.down.Store(false)
	await("a full answer", func(r Results) bool { return r.Degraded == "" && x.Pending() == 0 })
	must(t, x.Close())
	running.Wait()
}

func TestMeaningWithTheRealModel(t *testing.T) {
	e := eval.NewEmbedder(t, "shop")
	for _, o := range []Options{{Embedder: e}, {Embedder: e, Fusion: "rrf"}, {Embedder: e, NoHybrid: true}} {
		x := open(t, "", o, shop(), "")
		must(t, x.Embed(t.Context(), nil))
		for text, want := range map[string]string{
			"clients and buyers": "table:customers", "file a bug report ticket": "tool:GitHub:create_issue", "stg_orders": "table:stg_orders",
			"restarting flink": "table:user_sessions", "emperor penguins": "", "zzqxv": "",
		} {
			if got := append(urns(find(t, x, Query{Text: text})), ""); got[0] != want {
				t.Errorf("fusion %q, NoHybrid %v: %q found %v, want %q first", o.Fusion, o.NoHybrid, text, got, want)
			}
		}
	}
}
