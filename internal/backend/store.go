package backend

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

var errNotStored = errors.New("its tools could not be stored")

// follow brings the servers up to date with what any process has stored.
func (p *Pool) follow(ctx context.Context) (*roster, error) {
	r := p.current.Load()
	if !r.claimed.Load() && r.config.File != "" {
		if err := p.claim(ctx, false); err != nil {
			return nil, err
		}
		r.claimed.Store(true)
	}
	if len(r.servers) == 0 {
		return r, nil
	}
	g, err := p.options.Catalog.Graph(ctx)
	if err != nil || g == r.seen.Load() {
		return r, err
	}
	for _, s := range r.servers {
		s.adopt(g)
	}
	r.seen.Store(g)
	return r, nil
}

// adopt takes a stored listing that is newer than ours, unless it is of another
// config's backend of the same name and we have our own.
func (s *server) adopt(g *graph.Graph) {
	n := noteOf(g, s.name)
	s.mu.Lock()
	fresh := n.Checked.After(s.known.Checked) && (n.ListedAs == s.fingerprint || !s.currentLocked())
	differs := fresh && n.Digest != s.known.Digest
	if differs {
		s.listing = Stored(g, s.name).allowed(s.config())
	}
	if text := g.StateOf(URN(s.name), pinsState); text != s.pinsText {
		s.pins, s.pinsText, differs = parsePins(text), text, differs || s.pool.Config().PinTools
	}
	if fresh || s.known.Checked.IsZero() {
		s.known = n
	}
	s.mu.Unlock()
	if differs {
		s.pool.changed()
	}
}

// claim records which stored backends our config names, and removes those that
// no config names any more. With sweep, a config file that is gone names none.
func (p *Pool) claim(ctx context.Context, sweep bool) error {
	return upkeep(ctx, p.options.Catalog, func(g *catalog.Snapshot) (imports []ingest.Import) {
		r := p.current.Load()
		for _, origin := range g.Origins() {
			name, ok := strings.CutPrefix(origin, URN(""))
			if !ok {
				continue
			}
			n := noteOf(g.Graph, name)
			files := slices.DeleteFunc(slices.Clone(n.Files), func(file string) bool { return file == r.config.File || sweep && gone(file) })
			if r.byName[name] != nil {
				files = with(files, r.config.File)
			}
			if slices.Equal(files, n.Files) {
				continue
			}
			n.Files = files
			batch := graph.Batch{Origin: origin, Partial: true, States: []graph.State{n.state(name)}}
			if len(files) == 0 {
				batch = graph.Batch{Origin: origin, States: []graph.State{{URN: origin, Key: noteState}, {URN: origin, Key: offersState}, {URN: origin, Key: pinsState}}}
			}
			imports = append(imports, ingest.Import{Batch: batch})
		}
		return imports
	})
}

func gone(file string) bool {
	_, err := os.Stat(file)
	return errors.Is(err, fs.ErrNotExist)
}

func with(files []string, file string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(files, file))))
}

// refresh lists a backend's tools or all that it offers, and stores them. It
// reports whether they differ from what we had.
func (s *server) refresh(ctx context.Context, l *link, all bool) (differs bool, err error) {
	select {
	case l.listing <- struct{}{}:
		defer func() { <-l.listing }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	_, _ = s.pool.follow(ctx) // for the earlier resources; trouble with the store shows below
	began, announced := time.Now(), l.announced.Load()
	s.mu.Lock()
	b, earlier, known, fingerprint, approved := s.config(), s.listing, s.known, s.fingerprint, s.pins
	s.mu.Unlock()
	listing, err := lister{l, b, s.secrets, s.pool.options.Log}.list(ctx, earlier, all)
	if err != nil {
		return false, err
	}
	l.keep(listing, announced, approved)
	n := note{Checked: time.Now().UTC(), ListedAs: fingerprint, Digest: digest([]byte(encode(listing)))}
	err = s.store(func(g *graph.Graph, stored *note) graph.Batch {
		n.Files = stored.Files
		*stored = n
		batch := Batch(b, listing)
		batch.States = append(batch.States, firstPins(g, s.name, listing)...)
		return batch
	})
	// Only now, so that whoever sees these tools can also search for them.
	s.mu.Lock()
	if s.known, s.listing = n, listing.allowed(s.config()); all && err == nil {
		s.listedAll = began
	}
	s.mu.Unlock()
	if differs = n.Digest != known.Digest; differs {
		s.pool.changed()
	}
	if err != nil {
		return differs, fmt.Errorf("%w: %w", errNotStored, err)
	}
	return differs, nil
}

// storeFailure records why a backend did not start. It keeps its earlier tools, as far as they are still allowed.
func (s *server) storeFailure(failure error) {
	err := s.store(func(g *graph.Graph, n *note) graph.Batch {
		b := s.config()
		n.Error, n.Fingerprint = failure.Error(), fingerprintOf(b, s.secrets)
		if len(n.Files) > 1 && !n.Checked.IsZero() { // they may be another config's
			return graph.Batch{Origin: URN(s.name), Partial: true}
		}
		return Batch(b, Stored(g, s.name).allowed(b))
	})
	if err != nil && s.pool.ctx.Err() == nil {
		s.pool.options.Log.Error("storing a backend's failure", "backend", s.name, "error", err)
	}
}

// store commits the batch that plan returns, with the note as plan leaves it.
func (s *server) store(plan func(*graph.Graph, *note) graph.Batch) error {
	_, err := s.pool.options.Catalog.Update(s.pool.ctx, func(g *catalog.Snapshot) ([]ingest.Import, error) {
		if s.pool.current.Load().byName[s.name] != s {
			return nil, nil
		}
		n := noteOf(g.Graph, s.name)
		n.Files = with(n.Files, s.config().File)
		batch := plan(g.Graph, &n)
		batch.States = append(batch.States, n.state(s.name))
		return []ingest.Import{{Batch: batch}}, nil
	})
	return err
}
