package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Deleted is the Format of an import that removes what a deleted file said.
const Deleted = "deleted"

// Tree is the files of a repository. Its paths are slash-separated, and start at its top.
type Tree struct {
	// Repository is a name such as "git:example.com/team/shop", or the path of
	// a folder outside git. A file's origin is this, a slash and the file's path.
	Repository string
	// FS is the working tree, or a commit.
	FS fs.FS
	// Files are, in order, all that may be found by looking: the caller has
	// left out what git ignores, and nested repositories.
	Files []string
	// Under are the files and folders to import; "." or none is the whole tree.
	// A file outside them is read only as a part of one inside.
	Under []string
	// Changed, unless it is nil, lists the paths that were added, edited or removed since
	// [Options.Graph] was read from this repository. Only what depends on them is read.
	Changed []string
	// Dir is the top as the user would name it, for messages. It may be empty.
	Dir string
}

// ReadTree reads a repository. The result has an empty batch for each of its
// origins whose file is gone. A file that cannot be read keeps its earlier
// facts and becomes a gap, so no import has an Err, unless t.Under names
// that very file and t.Changed is nil. The gaps of the repository as a whole
// belong to the origin t.Repository.
func ReadTree(ctx context.Context, t Tree, o Options) (Result, error) {
	if len(t.Under) == 0 {
		t.Under = []string{"."}
	}
	r := newRun(ctx, o, listedFS{t.FS, t.Files}, t.Repository)
	r.tracked = true
	r.locate = func(name string) (shown, full string) {
		return filepath.Join(t.Dir, filepath.FromSlash(name)), t.Repository + "/" + name
	}
	u := &update{finder: newFinder(r), Tree: t, ledger: loadLedger(r.stored(), t.Repository), stale: map[string]inputs{}}
	u.listed = func(name string) bool {
		_, found := slices.BinarySearch(t.Files, name)
		return found
	}
	if t.Changed == nil {
		u.findAll()
	} else {
		u.findChanged()
	}
	if err := u.read(); err != nil {
		return Result{}, err
	}
	u.settle()
	return r.result, nil
}

// update brings a graph up to date with a tree.
type update struct {
	*finder
	Tree
	ledger *ledger
	// stale are the stored origins that must be read again, or else removed.
	stale map[string]inputs
}

func (u *update) findAll() {
	for _, origin := range u.stored().OriginsWith(inputsKey) {
		if in := inputsOf(u.stored(), origin); in.repository == u.Repository && within(in.main, u.Under...) {
			u.stale[origin] = in
		}
	}
	u.ledger.forget(u.Under...)
	for _, top := range u.Under {
		if info, err := fs.Stat(u.fsys, top); err == nil && info.IsDir() {
			u.enter(top)
		} else if err == nil {
			u.visit(top)
		}
	}
	for _, name := range u.Files {
		u.visit(name)
	}
}

func (u *update) findChanged() {
	g, due := u.stored(), map[string]bool{}
	for _, name := range u.Changed {
		due[name] = true
		for dir := name; dir != "."; {
			// A folder whose layout means something else now is read again as a whole.
			if dir = path.Dir(dir); within(dir, u.Under...) && !u.entered[dir] {
				u.enter(dir)
				if u.layouts[dir] != u.ledger.layout(dir) {
					for _, file := range filesIn(u.Files, dir) {
						due[file] = true
					}
				}
			}
		}
	}
	changed := slices.Sorted(maps.Keys(due))
	var others []inputs
	for _, origin := range g.OriginsWith(watchedKey) {
		if in := inputsOf(g, origin); in.repository == u.Repository && within(in.main, u.Under...) {
			if others = append(others, in); in.dependsOn(changed) {
				due[in.main] = true
				for _, name := range in.included {
					due[name] = true
				}
			}
		}
	}
	for _, in := range others {
		if due[in.main] {
			u.stale[in.origin] = in
		} else {
			u.holders[in.origin] = in.main
		}
	}
	for _, name := range slices.Sorted(maps.Keys(due)) {
		if !within(name, u.Under...) {
			continue
		}
		own := u.ownInputs(name)
		if len(own) > 0 && u.reaches(name) && !slices.ContainsFunc(own, func(in inputs) bool { return len(in.watched) > 0 || in.digest != u.digestOf(name) }) {
			continue // it was written to, and says the same
		}
		for _, in := range own {
			u.stale[in.origin] = in
		}
		u.examined = append(u.examined, name)
		u.visit(name)
	}
	u.queue = slices.DeleteFunc(u.queue, func(e entry) bool { // the surveys find folders that need not be read again
		return e.surveyed && !due[e.name] && slices.ContainsFunc(others, func(in inputs) bool { return in.main == e.name })
	})
}

// ownInputs returns what is stored of the origins that are named after a file.
func (u *update) ownInputs(name string) (all []inputs) {
	for _, origin := range u.originsOf(name) {
		if in := inputsOf(u.stored(), origin); in.repository == u.Repository {
			all = append(all, in)
		}
	}
	return all
}

// reaches surveys the folders that hold a file, and reports whether the file is then left to be read by itself.
func (u *update) reaches(name string) bool {
	if !within(name, u.Under...) {
		return false
	}
	dir := path.Dir(name)
	open := !within(dir, u.Under...) || u.enter(dir)
	_, settled := u.skipped[name]
	return !settled && (slices.Contains(u.Under, name) || open && u.listed(name) && path.Base(name) != ".gitignore")
}

// visit considers a file.
func (u *update) visit(name string) {
	if u.ctx.Err() != nil || !u.reaches(name) || u.queued[name] {
		return
	}
	if _, err := fs.Stat(u.fsys, name); !errors.Is(err, fs.ErrNotExist) { // git lists a file until its removal is staged
		u.consider(name, slices.Contains(u.Under, name))
	}
}

// enter surveys a folder and those above it, and reports whether its files are to be considered.
func (u *update) enter(dir string) bool {
	open, seen := u.entered[dir]
	if seen {
		return open
	}
	above := path.Dir(dir)
	open = dir == "." || !within(above, u.Under...) || u.enter(above) && u.admits(dir)
	if u.entered[dir] = open; open {
		u.survey(dir)
	}
	return open
}

// settle turns faults into gaps, removes the origins that were not read again, and writes the ledger.
func (u *update) settle() {
	earlier := map[[2]string]inputs{} // by main file and format
	for _, origin := range slices.Sorted(maps.Keys(u.stale)) {
		in := u.stale[origin]
		earlier[[2]string{in.main, in.format}] = in
	}
	var outside []string
	for i := range u.result.Imports {
		imp := &u.result.Imports[i]
		if fault := imp.Err; fault != nil {
			if u.toGap(imp, earlier); u.Changed == nil && slices.Contains(u.Under, imp.inputs.main) {
				delete(u.stale, imp.Batch.Origin)
				imp.Batch, imp.Err = graph.Batch{}, fault
				continue
			}
		}
		if in := imp.inputs; in.main != "" {
			in.origin, in.repository = imp.Batch.Origin, u.Repository
			imp.Batch.States = append(imp.Batch.States, in.states(slices.Contains(u.originsOf(in.main), in.origin))...)
			outside = append(append(outside, in.main), in.watched...)
		}
		delete(u.stale, imp.Batch.Origin)
	}
	var removals []Import
	for _, origin := range slices.Sorted(maps.Keys(u.stale)) {
		shown, _ := u.locate(u.stale[origin].main)
		removals = append(removals, Import{Batch: graph.Batch{Origin: origin}, Format: Deleted, Path: shown})
	}
	u.link(removals)
	u.result.Imports = append(u.result.Imports, removals...)

	outside = slices.DeleteFunc(append(outside, u.awaited...), func(name string) bool { return u.listed(name) || len(filesIn(u.Files, name)) > 0 })
	u.ledger.note(u.finder, outside)
	if u.result.Outside = u.ledger.outside(); u.ledger.changed() {
		u.result.Imports = append(u.result.Imports, Import{Batch: u.ledger.batch(), Format: Coverage, Path: cmp.Or(u.Dir, ".")})
	}
}

// toGap makes a failed import one that leaves its origin's facts, and says why they may be old.
func (u *update) toGap(imp *Import, earlier map[[2]string]inputs) {
	was, known := earlier[[2]string{imp.inputs.main, imp.Format}]
	for _, in := range u.stale { // a series of migrations may start at another now
		if !known && in.format == imp.Format && in.dependsOn([]string{imp.inputs.main}) && !slices.Contains(in.included, imp.inputs.main) && !u.queued[in.main] {
			was, known = in, true
		}
	}
	origin := cmp.Or(was.origin, imp.ownOrigin)
	gaps := slices.DeleteFunc(u.stored().GapsOf(origin), func(g graph.Gap) bool { return g.Code == graph.GapUnreadFile })
	imp.Batch = graph.Batch{Origin: origin, Partial: true, Gaps: append(gaps, imp.gap)}
	imp.inputs.watched, imp.inputs.digest = append(imp.inputs.watched, was.watched...), ""
	imp.Unread, imp.Err = imp.Err, nil
	imp.Strict = slices.ContainsFunc(formats, func(f *reader.Format) bool { return f.Strict && f.Name == imp.Format })
}

// within reports whether a path is one of some others, or lies in one.
func within(name string, tops ...string) bool {
	return slices.ContainsFunc(tops, func(top string) bool {
		rest, ok := strings.CutPrefix(name, top)
		return top == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// filesIn returns those of some sorted paths that lie in a folder, at any depth.
func filesIn(files []string, dir string) []string {
	if dir == "." {
		return files
	}
	from, _ := slices.BinarySearch(files, dir+"/")
	to, _ := slices.BinarySearch(files, dir+"0") // the byte after the slash
	return files[from:to]
}

// listedFS lists only some sorted files, so that no reader finds one that git ignores. Any can be opened by name.
type listedFS struct {
	fs.FS
	files []string
}

func (l listedFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.FS, name) }

func (l listedFS) ReadDir(dir string) (entries []fs.DirEntry, _ error) {
	prefix := strings.TrimPrefix(dir+"/", "./")
	for rest := filesIn(l.files, dir); len(rest) > 0; {
		child, _, isDir := strings.Cut(rest[0][len(prefix):], "/")
		entries = append(entries, listedEntry{l.FS, prefix + child, isDir})
		if rest = rest[1:]; isDir {
			rest = rest[len(filesIn(rest, prefix+child)):]
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
	return entries, nil
}

type listedEntry struct {
	fsys  fs.FS
	path  string
	isDir bool
}

func (e listedEntry) Name() string               { return path.Base(e.path) }
func (e listedEntry) IsDir() bool                { return e.isDir }
func (e listedEntry) Info() (fs.FileInfo, error) { return fs.Stat(e.fsys, e.path) }

func (e listedEntry) Type() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}
