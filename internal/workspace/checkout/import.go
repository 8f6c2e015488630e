package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
	"github.com/sextant/sextant/internal/workspace/words"
)

// mostRecent is how many files may differ from a repository's stored index of
// words before it is built again. Each import indexes those files afresh.
const mostRecent = 500

// ErrNoRepository is the error for a path that is no folder and lies in no repository.
var ErrNoRepository = errors.New("it is in no repository")

// Request says what to import, and how.
type Request struct {
	// Path is a file or folder, as the user named it.
	Path    string
	Options ingest.Options
	// DataDir, which may be "", keeps the hashes of files between processes.
	DataDir string
	// OnlyChanged leaves alone the files that are as they were imported.
	OnlyChanged bool
	// Sender names this machine, if the import is for a server.
	Sender string
	// Busy, if set, names changed files that are to be left for later.
	Busy func(path string) bool
}

// Imported is what a repository has to say, ready for [catalog.Catalog.CommitRepositories].
type Imported struct {
	ingest.Result
	Updates []catalog.RepositoryUpdate
	// Wanted are the absolute paths of the ignored files that were read or looked for.
	Wanted []string
	// Nested are the repositories that lie in a plain folder, each to be imported by itself.
	Nested []string
}

// Import reads a repository, or a file or folder of one. A folder outside git is a repository of its own.
func Import(ctx context.Context, s *catalog.Snapshot, req Request) (Imported, error) {
	if strings.Contains(req.Path, "://") {
		return Imported{}, ErrNoRepository
	}
	path, err := RealPath(req.Path)
	if err != nil {
		return Imported{}, err
	}
	info, statErr := os.Stat(req.Path)
	folder := statErr == nil && info.IsDir()
	// A folder that was given a name keeps it only if it is given again.
	r, _ := identify(ctx, slices.DeleteFunc(s.Repositories(), func(r catalog.Repository) bool { return r.Reading.Renamed }), path)
	switch name := req.Options.Origin; {
	case !folder && (name != "" || r.Name == "" || statErr == nil && !info.Mode().IsRegular() || !exists(r.Root)):
		return Imported{}, ErrNoRepository
	case name != "":
		r, _ = s.Repository(name)
		r.Name, r.Origin, r.Root, r.Reading.Renamed = name, name, path, true
	case r.Name == "":
		r, _ = s.Repository(path)
		r.Name, r.Origin, r.Root = path, path, path
	}
	named, unnamed := relative(r.Root, path), req.Sender != "" && !isGit(r) && !r.Reading.Renamed
	if unnamed {
		r.Reading.Sender = req.Sender
	}
	if !within(named, r.Under...) {
		req.OnlyChanged = false
	}
	r.Under = including(r.Under, named)
	if named != "." && statErr == nil && (git.Installed(named) || git.Top(r.Root) != "" && len(git.WhichIgnored(ctx, r.Root, named)) > 0) {
		r.Reading.Forced = including(r.Reading.Forced, named)
	}
	d, err := openDisk(r, req.DataDir)
	if err != nil {
		return Imported{}, err
	}
	defer d.root.Close()
	im := importing{disk: d, stored: s, options: req.Options, named: []string{named}, dir: shownTop(req.Path, named, r.Root), onlyChanged: req.OnlyChanged, busy: req.Busy}
	read, err := im.read(ctx)
	if req.Sender != "" { // a manifest is built, so a checkout that lacks it says nothing of the project
		read.Imports = slices.DeleteFunc(read.Imports, func(im ingest.Import) bool {
			return im.Format == ingest.Deleted && slices.Contains(r.Reading.Projects, im.Batch.Origin)
		})
	}
	if err == nil && unnamed {
		err = checkSameProject(s, r, req.Sender, read.Imports)
	}
	switch {
	case err != nil:
		return Imported{}, err
	case slices.ContainsFunc(read.Imports, func(im ingest.Import) bool { return im.Format == ingest.Deleted }):
	case statErr != nil:
		return Imported{}, fmt.Errorf("%s: %w", req.Path, errors.Unwrap(statErr))
	case im.found == 0 && len(read.Nested) == 0:
		return Imported{}, fmt.Errorf("%s: nothing to import: it has no files that git does not ignore", req.Path)
	}
	return read, nil
}

// shownTop names a repository's top in the way that the user named a path in it.
func shownTop(given, named, root string) string {
	top := filepath.Clean(given)
	for rest := named; rest != "."; rest = filepath.ToSlash(filepath.Dir(rest)) {
		top = filepath.Join(top, "..")
	}
	if reached, err := RealPath(top); err != nil || reached != root { // it was named through a link
		return root
	}
	return top
}

// importing is one import of some parts of a checkout.
type importing struct {
	*disk
	stored      *catalog.Snapshot
	options     ingest.Options
	named       []string
	dir         string
	onlyChanged bool
	busy        func(path string) bool

	found int // files in the named parts
}

func (im *importing) read(ctx context.Context) (read Imported, err error) {
	before, err := im.stored.StoredFiles(ctx, im.Name)
	if err != nil {
		return read, err
	}
	began := time.Now()
	onDisk, err := im.scan(ctx, wantedIn(before.Files))
	if err != nil {
		return read, err
	}
	incremental := im.onlyChanged && len(before.Files) > 0 && current(im.stored, im.Repository)
	changed := slices.DeleteFunc(words.Differences(before.Files, onDisk), func(f words.File) bool {
		return len(before.Files) > 0 && !f.Ignored && !within(f.Path, im.named...) || incremental && im.busy != nil && im.busy(filepath.Join(im.Root, f.Path))
	})
	files := words.Apply(before.Files, changed)
	tree := treeOf(im.Repository, im.root.FS(), files)
	tree.Under, tree.Dir = im.named, im.dir
	var gone []ingest.Import
	options := optionsFor(im.Repository, im.options)
	if incremental {
		tree.Changed = pathsOf(changed)
	} else if gone = formerOrigins(ctx, im.stored, im.Repository, im.named...); len(gone) > 0 {
		// What is read must not be matched against facts that are about to go, unless it replaces them.
		without, _ := im.stored.Try(slices.DeleteFunc(slices.Clone(gone), func(old ingest.Import) bool { return im.Holds(old.Batch.Origin) })...)
		options.Graph = without.Graph
	}
	if read.Result, err = ingest.ReadTree(ctx, tree, options); err != nil {
		return read, err
	}
	files = im.withWanted(files, read.Outside)
	im.note(&read, files)
	// The old names go last, so that no entity is ever absent from history.
	given := map[string]bool{}
	for _, imported := range read.Imports {
		given[imported.Batch.Origin] = true
	}
	for _, old := range gone {
		if !given[old.Batch.Origin] {
			given[old.Batch.Origin], read.Imports = true, append(read.Imports, old)
		}
	}
	if !incremental {
		for _, former := range formerNames(ctx, im.stored, im.Repository) {
			read.Updates = append(read.Updates, catalog.RepositoryUpdate{Repository: former, Forget: true})
		}
	}
	update, err := im.update(ctx, before, files, began)
	read.Updates = append(read.Updates, update)
	return read, err
}

// note adds what ingest cannot know: the projects that were taken over, the repositories inside, and the ignored files to watch.
func (im *importing) note(read *Imported, files []words.File) {
	projects := slices.Clone(im.Reading.Projects)
	for i, imported := range read.Imports {
		origin := imported.Batch.Origin
		if origin == "" || im.Holds(origin) {
			continue
		}
		if projects = slices.DeleteFunc(projects, func(p string) bool { return p == origin }); imported.Format != ingest.Deleted {
			projects = append(projects, origin)
		}
		if other, ok := im.stored.RepositoryOf(origin); ok && other.Name != im.Name && other.Root != im.Root {
			read.Imports[i].Warnings = append(read.Imports[i].Warnings, fmt.Sprintf(
				"this replaces %s as it was imported from %s. Questions asked there still use its own files; to keep both, import one with --origin", origin, other.Name))
		}
	}
	im.Reading.Projects = sortedSet(projects)
	for _, name := range im.nested {
		if shown := filepath.Join(im.dir, name); !within(name, im.named...) {
			continue
		} else if git.Top(im.Root) == "" {
			read.Nested = append(read.Nested, shown)
		} else {
			read.Skipped = append(read.Skipped, ingest.Skip{Path: shown, Reason: "a repository or worktree of its own"})
		}
	}
	for _, f := range files {
		if f.Exists() && (f.Ignored || within(f.Path, im.named...)) {
			im.found++
		}
		if f.Ignored {
			read.Wanted = append(read.Wanted, filepath.Join(im.Root, f.Path))
		}
	}
}

// update records the repository as it was read, and indexes its words.
func (im *importing) update(ctx context.Context, before catalog.StoredFiles, files []words.File, began time.Time) (catalog.RepositoryUpdate, error) {
	r := im.Repository
	r.Imported, r.Files, r.Dirty = began.UTC(), len(files)-len(wantedIn(files)), (&view{disk: im.disk}).isDirty(ctx, files)
	if !slices.ContainsFunc(r.Under, func(top string) bool { return !within(top, im.named...) }) {
		r.Reading.Readers = ingest.Version()
	}
	u := catalog.RepositoryUpdate{Repository: r, Reading: r.Reading, Over: before.Edition}
	indexed := words.Differences(before.Base, files)
	if u.Whole = len(before.Base) == 0 || len(indexed) > mostRecent; u.Whole {
		indexed = files
	}
	segment, err := words.Build(ctx, im.root.FS(), indexed)
	u.Index = catalog.EncodeSegment(segment)
	return u, err
}
