package checkout

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// Options say where a process's questions come from.
type Options struct {
	// Folders are tried in turn, and the first that lies in a repository names the
	// checkout. If none does, it is the one that was last imported on this machine.
	Folders []string
	// Follow has the process listen for changes, which spares it a look at every file for each question.
	Follow bool
	// Advance stores the checkout when its imported branch has new commits and no edits,
	// so that other repositories see them, and the overlay stays small.
	Advance bool
	Log     *slog.Logger
}

// Workplace is the checkout that a process answers from. It is safe for concurrent use.
type Workplace struct {
	mu       sync.Mutex
	options  Options
	view     *view
	follower *follower // nil if changes are not heard
}

// NewWorkplace returns a workplace. It reads nothing until it is asked.
func NewWorkplace(o Options) *Workplace {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	return &Workplace{options: o}
}

// Suggest adds folders to try after those that it has, such as an editor's roots.
func (w *Workplace) Suggest(folders ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.options.Folders = slices.Concat(w.options.Folders, folders)
	w.leave()
}

// Close stops listening for changes.
func (w *Workplace) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.leave()
}

func (w *Workplace) leave() {
	if w.follower != nil {
		w.follower.close()
	}
	w.view, w.follower = nil, nil // overlays that are still in use keep its folder open
}

// Over implements [catalog.Workplace].
func (w *Workplace) Over(ctx context.Context, c *catalog.Catalog, stored *catalog.Snapshot) (*catalog.Snapshot, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var touched []string
	if w.follower != nil {
		if touched = w.follower.take(w.view.files); touched != nil && len(touched) == 0 && stored == w.view.stored {
			return w.view.overlay, nil
		}
	}
	r, imported := w.asking(ctx, stored.Repositories())
	if !imported {
		w.leave()
		return stored.Overlaid(catalog.WorkingTree{Repository: r}), nil
	}
	if err := w.enter(c, r, &touched); err != nil {
		return nil, err
	}
	if w.follower != nil && touched == nil {
		w.follower.listen(ctx, w.view.Repository) // before looking, so that no change falls between
	}
	s, err := w.view.refresh(ctx, c, stored, touched)
	if err != nil {
		w.leave() // the changes that were heard are lost, so start afresh
		return nil, err
	}
	if w.follower != nil {
		w.follower.listenFor(wantedIn(w.view.files))
	}
	if was, _ := stored.Repository(r.Name); w.options.Advance && behind(was, w.view.Repository) {
		w.advance(ctx, c, stored)
	}
	return s, nil
}

// asking returns the repository that questions come from.
func (w *Workplace) asking(ctx context.Context, stored []catalog.Repository) (r catalog.Repository, imported bool) {
	for _, dir := range w.options.Folders {
		if dir, err := RealPath(dir); err == nil && exists(dir) {
			if r, imported = identify(ctx, stored, dir); r.Name != "" {
				return r, imported
			}
		}
	}
	for _, known := range stored {
		if known.Root == "" || known.Imported.Before(r.Imported) || !exists(known.Root) {
			continue
		}
		if there, ok := identify(ctx, stored, known.Root); ok && there.Name == known.Name {
			r, imported = known, true
		}
	}
	return r, imported
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// enter makes the view one of r, and sets touched to nil if all its files must be looked at.
func (w *Workplace) enter(c *catalog.Catalog, r catalog.Repository, touched *[]string) error {
	if v := w.view; v != nil && v.Name == r.Name && v.Root == r.Root && slices.Equal(v.Under, r.Under) &&
		slices.Equal(v.Reading.Forced, r.Reading.Forced) && v.stillThere() {
		r.Branch, r.Commit = v.Branch, v.Commit
		v.Repository = r
		return nil
	}
	w.leave()
	d, err := openDisk(r, c.Folder())
	if err != nil {
		return err
	}
	if w.view, *touched = (&view{disk: d}), nil; w.options.Follow {
		if w.follower, err = newFollower(r.Root); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			w.options.Log.Warn("changes cannot be heard, so each question looks at every file", "checkout", r.Root, "error", err)
		}
	}
	return nil
}

// stillThere reports whether the folder that was opened has not been replaced, as by a new clone.
func (d *disk) stillThere() bool {
	opened, err := d.root.Stat(".")
	now, nowErr := os.Stat(d.Root)
	return err == nil && nowErr == nil && os.SameFile(opened, now)
}

// behind reports whether a checkout is just a later commit of what was imported from it.
func behind(imported, now catalog.Repository) bool {
	return imported.Root == now.Root && imported.Branch == now.Branch && now.Branch != "" && !now.Dirty &&
		(imported.Commit != now.Commit || imported.Reading.Readers != ingest.Version())
}

// advance stores the checkout. If that fails, the overlay still answers rightly.
func (w *Workplace) advance(ctx context.Context, c *catalog.Catalog, stored *catalog.Snapshot) {
	im := importing{disk: w.view.disk, stored: stored, options: c.OptionsFor(stored, ""), named: w.view.Under, onlyChanged: true}
	read, err := im.read(ctx)
	if err == nil {
		// The asker may have no right to write, and this is no write of theirs.
		_, err = c.CommitRepositories(context.Background(), read.Updates, read.Imports...)
	}
	if err != nil {
		w.options.Log.Warn("the new commits were not stored", "checkout", w.view.Root, "error", err)
	}
}
