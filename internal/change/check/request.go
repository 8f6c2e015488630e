package check

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Request is what a user asks to have checked.
type Request struct {
	Paths    []string // files and folders; none is the checkout of the working folder, unless there are Backends
	Bases    []string // files and folders, or one git revision
	Backends []string
	Command  []string // starts a candidate for the one backend
	Stored   bool     // compare with the stored graph, even in a git checkout

	Config  *config.Config
	Options catalog.Options // how the stored graph is opened, and how files are read
	Server  Server          // nil for none
	Version string          // Sextant's, for the backends that are started

	proposal Proposal
}

// UsageError says that the parts of a request do not go together.
type UsageError string

func (e UsageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

func (r *Request) options(g *graph.Graph) ingest.Options {
	o := r.Options.Import
	o.Graph = g
	return o
}

// findLists adds the saved lists of tools that lie in a folder and its base, which no import reads.
// Without a base, nothing says which backend such a list is of.
func (r *Request) findLists() {
	p := &r.proposal
	paths, bases := folders(r.Paths), folders(r.Bases)
	if len(paths) != 1 || len(bases) != 1 || len(r.Backends) > 0 {
		for _, folder := range paths {
			for _, name := range SavedIn(folder) {
				if path := filepath.Join(folder, name); !slices.Contains(r.Paths, path) {
					p.Notes = append(p.Notes, md.Code(path)+" is a saved list of tools, and was not compared; name it to have that done")
				}
			}
		}
		return
	}
	named := map[string]bool{}
	for _, name := range SavedIn(bases[0]) {
		was, now := filepath.Join(bases[0], name), filepath.Join(paths[0], name)
		before, _ := os.ReadFile(was) // it was read a moment ago
		switch after, err := os.ReadFile(now); {
		case slices.Contains(r.Paths, now), slices.Contains(r.Bases, was), bytes.Equal(before, after) && named[Unnamed(name).Name]:
		case err != nil:
			p.Gap(now, "the base has a saved list of tools here, and now it cannot be read; if its server is gone, so are all its tools")
		case named[Unnamed(name).Name]:
			p.Gap(now, "another saved list of tools has the same name; name each file after its backend")
		default:
			named[Unnamed(name).Name] = true
			r.Paths, r.Bases = append(slices.Clip(r.Paths), now), append(r.Bases, was)
		}
	}
}

func folders(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.IsDir()
	})
}

// readBase builds a graph of the base alone. Tools come first, so that skills and rules find them.
func (r *Request) readBase(ctx context.Context) (*graph.Graph, error) {
	g := graph.New(r.Options.Rules)
	var others []string
	for _, path := range r.Bases {
		b, listing, err := r.savedTools(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("the base: %w", err)
		case b == nil:
			others = append(others, path)
		default:
			g = g.With(time.Time{}, backend.Batch(b, listing))
		}
	}
	for _, path := range others {
		var err error
		if g, err = r.proposal.ReadBase(ctx, path, r.options(g)); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// savedTools returns no backend for a path that is not a saved list of tools.
func (r *Request) savedTools(path string) (*config.Backend, backend.Listing, error) {
	items, ok, err := SavedTools(path, len(r.Backends) == 1)
	if !ok || err != nil {
		return nil, backend.Listing{}, err
	}
	b := Unnamed(path)
	if len(r.Backends) == 1 {
		b, _ = r.backend(r.Backends[0])
	}
	return b, backend.Saved(b, items), nil
}

// backend returns a backend's entry in the config or, if it has none, an empty one.
func (r *Request) backend(name string) (b *config.Backend, configured bool) {
	if i := slices.IndexFunc(r.Config.Backends, func(b config.Backend) bool { return b.Name == name }); i >= 0 {
		return new(r.Config.Backends[i]), true
	}
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	return &config.Backend{Name: name, CallTimeout: seconds(r.Config.CallTimeout), StartTimeout: seconds(r.Config.StartTimeout)}, false
}

// propose reads the paths, and lists the backends that no file stands for.
func (r *Request) propose(ctx context.Context, o ingest.Options) error {
	p, unlisted := &r.proposal, r.Backends
	for _, path := range r.Paths {
		b, listing, err := r.savedTools(path)
		switch {
		case err != nil:
			p.Gap(path, err.Error())
		case b == nil:
			if err := p.Read(ctx, path, o); err != nil {
				return err
			}
			continue
		default:
			p.AddTools(path, b, listing, len(r.Backends) != 1)
		}
		if len(r.Backends) == 1 {
			if len(unlisted) == 0 || len(r.Command) > 0 {
				return usagef("%s is a second version of the backend %s; give one, and the earlier with --base", path, r.Backends[0])
			}
			unlisted = nil
		}
	}
	p.Replaces(r.Bases)
	for _, name := range unlisted {
		if err := r.list(ctx, name); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// list starts a backend, or a candidate for it with the same environment and filters, and stops it again.
func (r *Request) list(ctx context.Context, name string) error {
	b, configured := r.backend(name)
	if len(r.Command) > 0 {
		// The candidate is named from the working folder.
		b.Type, b.Command, b.Args, b.Dir, b.Problem = config.Stdio, r.Command[0], r.Command[1:], "", ""
	} else if !configured {
		var names []string
		for _, b := range r.Config.Backends {
			names = append(names, b.Name)
		}
		return usagef("the config has no backend %q (it has: %s); give its command after --, or a saved list of its tools", name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if listing, err := backend.Try(ctx, *b, backend.Options{Version: r.Version}); err != nil {
		r.proposal.Gap(backend.URN(name), err.Error())
	} else {
		r.proposal.AddTools(backend.URN(name), b, listing, false)
	}
	return nil
}
