package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/editor/adopt"
	"github.com/sextant/sextant/internal/workspace/config"
)

// listed is what a config's backends offered after an import.
type listed struct {
	File     string           `json:"file"`
	Backends []backend.Synced `json:"backends"`
	Tokens   *tokenCost       `json:"tokens,omitempty"`
	Error    string           `json:"error,omitempty"`
}

// listImported starts a config's backends. The import stands even if they fail,
// since a server may need a login, or a variable that only the editor has.
func (a *app) listImported(ctx context.Context, path string) listed {
	l, with := listed{File: path}, *a
	with.configFile = path
	a.sayf("\nListing the tools of the servers in %s:", path)
	err := with.quietly(ctx, func(w *workspace) (err error) {
		if l.Backends, err = w.backends.Sync(ctx); err != nil {
			return err
		}
		if l.Tokens, err = w.tokenCost(ctx); err != nil {
			return err
		}
		return w.Index(ctx, nil)
	})
	for _, b := range l.Backends {
		if b.Error != "" {
			a.sayf("  %s: failed: %s", b.Name, strings.TrimPrefix(b.Error, "backend "+b.Name+": "))
		} else {
			a.sayf("  %s: %s", b.Name, count(b.Tools, "tool", "tools"))
		}
	}
	if err != nil {
		l.Error = err.Error()
		a.sayf("  %v. Try again with: %s", err, with.suggest("sync"))
	} else if l.Tokens.Tools > 0 {
		a.sayf("%s", l.Tokens)
	}
	return l
}

// quietly is [app.with] for a config whose warnings have been or will be shown otherwise.
func (a *app) quietly(ctx context.Context, work func(*workspace) error) error {
	c, err := a.readConfig()
	if err != nil {
		return err
	}
	w, err := a.open(ctx, c, a.logger(c, slog.LevelError))
	if err != nil {
		return err
	}
	return errors.Join(work(w), w.close())
}

// dropRemoved takes the backends that a config no longer names out of the graph, with their chains.
func (w *workspace) dropRemoved(ctx context.Context) error {
	if _, err := w.backends.Statuses(ctx); err != nil {
		return err
	}
	return w.usage.Tidy(ctx)
}

func (a *app) undoImport(ctx context.Context, o importing) error {
	u, err := adopt.Undo(o.Dir)
	if err != nil {
		return err
	}
	for _, r := range u.Files {
		if r.Edited {
			a.sayf("%s: take back the import's changes, and keep those made since", r.File)
		} else {
			a.sayf("%s: restore", r.File)
		}
		for _, kept := range r.Kept {
			a.sayf("  keep  %s", kept)
		}
	}
	if !o.dryRun {
		if err := a.confirm(ctx, o.yes, "Undo the import?"); err != nil {
			return err
		}
		if err := u.Apply(); err != nil {
			return err
		}
		for _, r := range u.Files {
			if r.Config {
				err = errors.Join(err, a.dropUndone(ctx, r.File))
			}
		}
		a.sayf("Undone. Restart your editors.")
	}
	if a.json && err == nil {
		return a.printJSON(map[string]any{"files": u.Files, "applied": !o.dryRun})
	}
	return err
}

func (a *app) dropUndone(ctx context.Context, path string) error {
	with := *a
	_, gone := os.Stat(path)
	if with.configFile = path; gone != nil {
		with.configFile = ""
	}
	return with.quietly(ctx, func(w *workspace) error {
		if gone != nil {
			c := *w.config
			c.File, c.Backends = path, []config.Backend{}
			w.backends.Configure(&c)
		}
		return w.dropRemoved(ctx)
	})
}
