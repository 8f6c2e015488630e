package main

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
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
)

func (run *checking) options(g *graph.Graph) ingest.Options {
	o := catalogOptions(run.config, nil, nil).Import
	o.Graph = g
	return o
}

// findLists adds the saved lists of tools that lie in a folder and its base, which no import reads.
// Without a base, nothing says which backend such a list is of.
func (run *checking) findLists() {
	p := &run.proposal
	paths, bases := folders(run.paths), folders(run.bases)
	if len(paths) != 1 || len(bases) != 1 || len(run.backends) > 0 {
		for _, folder := range paths {
			for _, name := range check.SavedIn(folder) {
				if path := filepath.Join(folder, name); !slices.Contains(run.paths, path) {
					p.Notes = append(p.Notes, md.Code(path)+" is a saved list of tools, and was not compared; name it to have that done")
				}
			}
		}
		return
	}
	named := map[string]bool{}
	for _, name := range check.SavedIn(bases[0]) {
		was, now := filepath.Join(bases[0], name), filepath.Join(paths[0], name)
		before, _ := os.ReadFile(was) // it was read a moment ago
		switch after, err := os.ReadFile(now); {
		case slices.Contains(run.paths, now), slices.Contains(run.bases, was), bytes.Equal(before, after) && named[check.Unnamed(name).Name]:
		case err != nil:
			p.Gap(now, "the base has a saved list of tools here, and now it cannot be read; if its server is gone, so are all its tools")
		case named[check.Unnamed(name).Name]:
			p.Gap(now, "another saved list of tools has the same name; name each file after its backend")
		default:
			named[check.Unnamed(name).Name] = true
			run.paths, run.bases = append(slices.Clip(run.paths), now), append(run.bases, was)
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
func (run *checking) readBase(ctx context.Context) (*graph.Graph, error) {
	g := graph.New(rules(run.config.Graph))
	var others []string
	for _, path := range run.bases {
		b, listing, err := run.savedTools(path)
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
		next, faults, err := check.Base(ctx, path, run.options(g))
		if err != nil {
			return nil, err
		}
		g, run.proposal.Gaps = next, append(run.proposal.Gaps, faults...)
	}
	return g, nil
}

// savedTools returns no backend for a path that is not a saved list of tools.
func (run *checking) savedTools(path string) (*config.Backend, backend.Listing, error) {
	items, ok, err := check.SavedTools(path, len(run.backends) == 1)
	if !ok || err != nil {
		return nil, backend.Listing{}, err
	}
	b := check.Unnamed(path)
	if len(run.backends) == 1 {
		b, _ = run.backend(run.backends[0])
	}
	return b, backend.Saved(b, items), nil
}

// backend returns a backend's entry in the config or, if it has none, an empty one.
func (run *checking) backend(name string) (b *config.Backend, configured bool) {
	if i := slices.IndexFunc(run.config.Backends, func(b config.Backend) bool { return b.Name == name }); i >= 0 {
		return new(run.config.Backends[i]), true
	}
	return &config.Backend{Name: name, CallTimeout: seconds(run.config.CallTimeout), StartTimeout: seconds(run.config.StartTimeout)}, false
}

// propose reads the paths, and lists the backends that no file stands for.
func (run *checking) propose(ctx context.Context, o ingest.Options) error {
	p, unlisted := &run.proposal, run.backends
	for _, path := range run.paths {
		b, listing, err := run.savedTools(path)
		switch {
		case err != nil:
			p.Gap(path, err.Error())
		case b == nil:
			if err := p.Read(ctx, path, o); err != nil {
				return err
			}
			continue
		default:
			p.AddTools(path, b, listing, len(run.backends) != 1)
		}
		if len(run.backends) == 1 {
			if len(unlisted) == 0 || len(run.command) > 0 {
				return usagef("%s is a second version of the backend %s; give one, and the earlier with --base", path, run.backends[0])
			}
			unlisted = nil
		}
	}
	p.Replaces(run.bases)
	for _, name := range unlisted {
		if err := run.list(ctx, name); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// list starts a backend, or a candidate for it with the same environment and filters, and stops it again.
func (run *checking) list(ctx context.Context, name string) error {
	b, configured := run.backend(name)
	if len(run.command) > 0 {
		// The candidate is named from the working folder.
		b.Type, b.Command, b.Args, b.Dir, b.Problem = config.Stdio, run.command[0], run.command[1:], "", ""
	} else if !configured {
		var names []string
		for _, b := range run.config.Backends {
			names = append(names, b.Name)
		}
		return usagef("the config has no backend %q (it has: %s); give its command after --, or a saved list of its tools", name, cmp.Or(strings.Join(names, ", "), "none"))
	}
	if listing, err := backend.Try(ctx, *b, backend.Options{Version: version()}); err != nil {
		run.proposal.Gap(backend.URN(name), err.Error())
	} else {
		run.proposal.AddTools(backend.URN(name), b, listing, false)
	}
	return nil
}
