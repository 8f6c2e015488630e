package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/workspace/config"
)

// modelWait bounds doctor's try of the model, its download included.
const modelWait = 2 * time.Minute

const (
	healthy = "ok"
	warning = "warning" // Sextant works, but not as well as it could
	broken  = "error"
)

// finding is one line of doctor's report.
type finding struct {
	Check   string `json:"check"`
	Status  string `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, data folder, store, index, model, backends and editors, and say what to do",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := slices.Concat(a.examine(cmd.Context()), examineEditors())
			ok := !slices.ContainsFunc(findings, func(f finding) bool { return f.Status == broken })
			if a.json {
				if err := a.printJSON(map[string]any{"ok": ok, "checks": findings}); err != nil {
					return err
				}
			} else {
				for _, f := range findings {
					a.printf("%-8s %-8s %s", f.Status, f.Check, f.Message)
					if f.Fix != "" {
						a.printf("%17s %s", "", f.Fix)
					}
				}
			}
			if !ok {
				return errReported
			}
			return nil
		},
	}
}

// examine checks each thing that the next depends on, and stops at the first that is broken.
func (a *app) examine(ctx context.Context) []finding {
	c, err := a.readConfig()
	if err != nil {
		return []finding{{"config", broken, err.Error(), ""}}
	}
	found := []finding{{"config", healthy, cmp.Or(c.File, "no file, so the defaults apply; yours would be "+config.UserFile()), ""}}
	for _, w := range c.Warnings {
		found = append(found, finding{"config", warning, w, ""})
	}
	if err := tryFolder(c.DataDir); err != nil {
		return append(found, finding{"data", broken, err.Error(), "Make it a folder that you can write to, on a disk with room, or name another with --data."})
	}
	found = append(found, finding{"data", healthy, c.DataDir, ""})
	if _, err := newEmbedder(c, nil); err != nil {
		found = append(found, finding{"model", broken, err.Error(), ""})
		c.Provider = "none"
	}
	w, err := a.open(ctx, c, a.logger(c, slog.LevelError))
	if err != nil {
		return append(found, finding{"store", broken, err.Error(), ""})
	}
	defer w.close() //nolint:errcheck // it has stored nothing
	w.progress.enable()
	if err := w.Check(ctx); err != nil {
		return append(found, finding{"store", broken, err.Error(), ""})
	}
	return slices.Concat(found, a.examineGraph(ctx, w), examineModel(ctx, w), a.examineBackends(ctx, w, c))
}

func tryFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

func (a *app) examineGraph(ctx context.Context, w *workspace) []finding {
	g, err := w.Snapshot(ctx)
	if err != nil {
		return []finding{{"store", broken, err.Error(), ""}}
	}
	n := g.Counts()
	found := []finding{{"store", healthy, fmt.Sprintf("revision %d: %s", g.Revision(), sizeOf(n.Entities, n.Edges, n.Documents)), ""}}
	if n.Entities == 0 {
		found = append(found, finding{"graph", warning, "it is empty", "Fill it with: " + a.suggest("ingest PATH")})
	}
	found = slices.Concat(found, a.examineCoverage(ctx, w), a.examineFacts(g))
	if err := w.CheckIndex(ctx, w.progress.items("Indexing")); err != nil {
		return append(found, finding{
			"index", broken, err.Error(),
			fmt.Sprintf("If its disk has room, stop other Sextant processes and delete %s; it is rebuilt from the store.", filepath.Join(w.Folder(), "index")),
		})
	}
	return append(found, finding{"index", healthy, "it agrees with the store", ""})
}

func examineModel(ctx context.Context, w *workspace) []finding {
	if w.embedder == nil {
		return []finding{{"model", healthy, "vectors are off, so search uses keywords alone", ""}}
	}
	trying, cancel := context.WithTimeout(ctx, modelWait)
	defer cancel()
	if err := w.embedder.Prepare(trying); err != nil {
		return []finding{{"model", warning, err.Error(), `Until that is mended, search uses keywords alone. "embedding_provider": "none" makes that the choice.`}}
	}
	found := finding{"model", healthy, w.embedder.ID(), ""}
	if s, err := w.Status(ctx); err == nil && s.PendingEmbeddings > 0 {
		found.Message += "; " + count(s.PendingEmbeddings, "text is", "texts are") + " yet to be embedded, which a running server does"
	}
	return []finding{found}
}
