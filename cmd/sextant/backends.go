package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/workspace/config"
)

// newPool returns the config's backends, none of which is started yet.
func (a *app) newPool(w *workspace) *backend.Pool {
	o := backend.Options{Catalog: w.Catalog, Version: version(), Log: w.log}
	if !a.demo {
		o.Reload = a.readConfig
	} else if !w.config.Named || len(w.config.Backends) == 0 { // the user's own servers are no part of the demo
		w.config.Backends = demoBackends()
	}
	pool := backend.New(o)
	pool.Configure(w.config)
	return pool
}

func (a *app) syncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync [BACKEND...]",
		Short: "Ask the MCP servers in the config for their tools, and store them",
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.with(cmd.Context(), func(w *workspace) error { return a.sync(cmd.Context(), w, names...) })
		},
	}
}

// sync lists backends and prints the outcomes. It fails if any backend does.
func (a *app) sync(ctx context.Context, w *workspace, names ...string) error {
	outcomes, err := w.backends.Sync(ctx, names...)
	if err == nil {
		err = w.Index(ctx, w.progress.items("Indexing"))
	}
	if err != nil {
		return err
	}
	w.progress.stop()
	for _, o := range outcomes {
		if o.Error != "" {
			err = errReported
		}
	}
	if a.json {
		return cmp.Or(a.printJSON(map[string]any{"backends": outcomes}), err)
	}
	if len(outcomes) == 0 {
		a.printf("The config names no backends. Take over your editor's with: %s", a.suggest("tools import"))
	}
	for _, o := range outcomes {
		switch tools := count(o.Tools, "tool", "tools"); {
		case o.Error == "":
			a.printf("%s: %s%s", o.Name, tools, differences(o))
		case o.Tools > 0:
			a.printf("%s: failed, and keeps the %s it had\n  %s", o.Name, tools, o.Error)
		default:
			a.printf("%s: failed\n  %s", o.Name, o.Error)
		}
	}
	return err
}

func differences(o backend.Synced) string {
	if len(o.Added) == o.Tools && len(o.Removed) == 0 {
		return ""
	}
	var text string
	for i, names := range [][]string{o.Added, o.Changed, o.Removed} {
		if more := len(names) - 5; more > 0 {
			names = append(names[:5:5], fmt.Sprintf("and %d more", more))
		}
		if len(names) > 0 {
			text += fmt.Sprintf("; %s %s", []string{"added", "changed", "removed"}[i], strings.Join(names, ", "))
		}
	}
	return cmp.Or(text, ", unchanged")
}

// examineBackends starts each backend, lists it and stops it.
func (a *app) examineBackends(ctx context.Context, w *workspace, c *config.Config) []finding {
	g, err := w.Graph(ctx)
	if err != nil {
		return []finding{{"store", broken, err.Error(), ""}}
	}
	found, drift := make([]finding, len(c.Backends)), make([][]finding, len(c.Backends))
	var trials errgroup.Group
	trials.SetLimit(16)
	for i, b := range c.Backends {
		trials.Go(func() error {
			listing, err := backend.Try(ctx, b, backend.Options{Version: version()})
			found[i] = finding{"backend", healthy, fmt.Sprintf("%s (%s): %s", b.Name, b.Type, count(len(listing.Tools), "tool", "tools")), ""}
			if err != nil {
				found[i].Status, found[i].Message = broken, strings.TrimPrefix(err.Error(), "backend ")
			}
			drift[i] = a.examineDrift(g, b.Name, listing, c.PinTools)
			return nil
		})
	}
	_ = trials.Wait() // each failure is a finding
	return append(found, slices.Concat(drift...)...)
}

// shownBackends returns the config's backends, without their secrets.
func shownBackends(c *config.Config) map[string]backend.Shown {
	shown := map[string]backend.Shown{}
	for _, b := range c.Backends {
		shown[b.Name] = backend.Show(&b)
	}
	return shown
}
