package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/graph/store"
)

func (a *app) backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Save the whole store, history included, while it is in use",
		Long: `Save the whole store, history included, while it is in use.

The file holds every namespace as it was at one moment, and can be restored into
SQLite or PostgreSQL. It must not exist yet; - is standard output.`,
		Example: `  sextant backup sextant-2026-03-01.backup
  sextant backup - | sextant restore - --database postgres://sextant@db.example.com/sextant`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := args[0]
			if path == "-" && isTerminal(a.stdout) {
				return usagef("a backup is not text; name a file, or redirect standard output")
			} else if _, err := os.Lstat(path); path != "-" && err == nil {
				return fmt.Errorf("%s exists, and is left as it is; name a new file", path)
			}
			return a.with(cmd.Context(), func(w *workspace) (err error) {
				var contents store.Contents
				save := func(to io.Writer) error {
					if contents, err = w.Store().Backup(cmd.Context(), to); err == nil && len(contents.Rows) == 0 {
						return fmt.Errorf("%s is empty, so there is nothing to back up; check --data or --database", w.Location())
					}
					return err
				}
				if path == "-" {
					return save(a.stdout)
				}
				if err := writeWhole(path, save); err != nil {
					return err
				}
				return a.printContents(fmt.Sprintf("Saved %s to %s", w.Location(), path), contents)
			})
		},
	}
}

// writeWhole makes a file that only the user can read. It has its name only once all of it is on disk.
func writeWhole(path string, write func(io.Writer) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return err
	}
	if err = write(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

func (a *app) restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty data folder or database from a backup",
		Long: `Fill an empty data folder or database from a backup; - is standard input.

Nothing is changed if the store already holds anything, or if the file is cut
short or damaged. The search index is rebuilt when it is next needed.`,
		Example: `  sextant restore sextant-2026-03-01.backup --data ./restored`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.restore(cmd.Context(), args[0]) },
	}
}

func (a *app) restore(ctx context.Context, path string) (err error) {
	from, name := a.stdin, "standard input"
	if path != "-" {
		if from, err = os.Open(path); err != nil {
			return err
		}
		defer from.Close()
		name = path
	}
	return a.with(ctx, func(w *workspace) error {
		contents, err := w.Store().Restore(ctx, from)
		if err != nil {
			return fmt.Errorf("restoring %s: %w", name, err)
		}
		return a.printContents(fmt.Sprintf("Restored %s into %s", name, w.Location()), contents)
	})
}

func (a *app) printContents(done string, c store.Contents) error {
	if a.json {
		return a.printJSON(c)
	}
	var parts []string
	for _, namespace := range slices.Sorted(maps.Keys(c.Revisions)) {
		parts = append(parts, fmt.Sprintf("%s at revision %d", namespace, c.Revisions[namespace]))
	}
	a.printf("%s: %s.", done, strings.Join(append(parts, count(c.Rows["vectors"], "vector", "vectors")), ", "))
	return nil
}
