package catalog

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/search"
)

func TestSearchGoesOnWhileTheOwnerIsStopped(t *testing.T) {
	t.Parallel()
	// As a stopped process does, this holds the lock and a socket, and accepts nothing.
	dir := t.TempDir()
	lock, address := flock.New(filepath.Join(dir, "owner.lock")), filepath.Join(dir, "s")
	listener, err := net.Listen("unix", address)
	if err = errors.Join(err, lock.Lock(), os.WriteFile(filepath.Join(dir, addressFile), []byte(address), 0o600)); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	defer lock.Close()

	c := open(t, Options{Dir: dir})
	commit(t, c, tables("a", "orders"))
	expect(t, c, "orders", true)
	commit(t, c, tables("a", "users"))
	expect(t, c, "orders", false)
	if err := c.CheckIndex(t.Context(), nil); !errors.Is(err, errOwnerStopped) {
		t.Errorf("a check of the index gave %v", err)
	}
}

func TestAPanicInAWriteIsAnError(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		c := open(t, o)
		_, err := c.Update(t.Context(), func(*Snapshot) ([]ingest.Import, error) { panic("index out of range") })
		if err == nil || !strings.Contains(err.Error(), "nothing was written") {
			t.Errorf("got %v", err)
		}
		commit(t, c, tables("a", "orders"))
		expect(t, c, "orders", true)
	})
}

// lengths embeds a text as its length, and counts its calls.
type lengths struct{ prepared int }

func (*lengths) ID() string                      { return "lengths" }
func (l *lengths) Prepare(context.Context) error { l.prepared++; return nil }
func (l *lengths) Ready() bool                   { return l.prepared > 0 }

func (*lengths) Query(_ context.Context, text string) ([]float32, error) {
	return []float32{1, float32(len(text))}, nil
}

func (l *lengths) Documents(ctx context.Context, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vector, _ := l.Query(ctx, text)
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

func TestOnlyVectorsThatNoNamespaceUsesAreCollected(t *testing.T) {
	onEachEngine(t, func(t *testing.T, o Options) {
		ctx, embedder := t.Context(), new(lengths)
		o.Search.Embedder = embedder
		c := open(t, o)
		other, err := c.Beside(ctx, "growth")
		if err != nil {
			t.Fatal(err)
		}
		defer other.Close()
		commit(t, c, tables("a", "orders", "users", "carts"))
		commit(t, other, tables("a", "users"))
		before, _ := c.Graph(ctx)
		if err := errors.Join(c.Embed(ctx, nil), c.Embed(ctx, nil)); err != nil || embedder.prepared != 1 {
			t.Fatalf("the embedder was prepared %d times: %v", embedder.prepared, err)
		}
		commit(t, c, tables("a", "orders"))
		deleted, err := c.CollectVectors(ctx)
		hashes := slices.Compact(slices.Sorted(search.TextHashes(before)))
		if kept, _ := c.store.Vectors(ctx, embedder.ID(), hashes); err != nil || 3*deleted != len(hashes) || len(kept) != 2*deleted {
			t.Errorf("of %d vectors, %d were deleted and %d kept: %v", len(hashes), deleted, len(kept), err)
		}
	})
}
