package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/sextant/sextant/ingest/internal/reader"
)

// neverWalked are folders that hold other people's files, ignored or not.
var neverWalked = []string{".git", ".hg", ".svn", "node_modules", ".venv", "site-packages"}

// walker finds the files to read in a folder.
type walker struct {
	*run
	skipped map[string]string // reasons by name; one without a reason is not reported
}

// folder reads all that is recognised in the run's file system.
func (r *run) folder() (Result, error) {
	w := &walker{run: r, skipped: map[string]string{}}
	if err := w.walk(".", nil); err != nil {
		return Result{}, err
	}
	origins := map[string]string{}
	if err := r.readQueue(func(e entry, imp Import) { w.keep(e, imp, origins) }); err != nil {
		return Result{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(w.skipped)) {
		if shown, _ := r.locate(name); w.skipped[name] != "" && !r.companions[name] {
			r.result.Skipped = append(r.result.Skipped, Skip{shown, w.skipped[name]})
		}
	}
	if len(r.result.Imports) == 0 {
		return r.result, r.placed(".", fmt.Errorf("nothing to import: %s", cmp.Or(w.skipped["."], supported())))
	}
	return r.result, nil
}

// keep adds an import to the result, unless it has nothing to say or would
// replace an earlier one.
func (w *walker) keep(e entry, imp Import, origins map[string]string) {
	unusable, isUnusable := errors.AsType[reader.Unusable](imp.Err)
	first, taken := origins[imp.Batch.Origin]
	switch {
	case isUnusable && !w.gave(w.origin(e, "")):
		w.skipped[e.name] = string(unusable)
	case imp.Err == nil && taken && !imp.Batch.Partial:
		w.skipped[e.name] = fmt.Sprintf("it would replace %s, which is also %s; import it by itself with --origin", first, imp.Batch.Origin)
	default:
		delete(w.skipped, e.name) // it may be git-ignored, and included by another
		origins[imp.Batch.Origin] = imp.Path
		w.result.Imports = append(w.result.Imports, imp)
	}
}

func (w *walker) walk(dir string, ignore ignoreRules) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	children, err := fs.ReadDir(w.fsys, dir)
	if err != nil {
		if dir == "." {
			return w.placed(dir, err)
		}
		w.skipped[dir] = cause(err).Error()
		return nil
	}
	_, full := w.locate(dir)
	w.result.Folders = append(w.result.Folders, full)
	w.survey(dir)
	own, usable := readIgnoreRules(w.fsys, dir)
	if ignore = slices.Concat(ignore, own); !usable {
		w.skipped[path.Join(dir, ".gitignore")] = fmt.Sprintf("it is larger than %d MB, which is the limit, so its patterns are not applied", maxIgnoreFile>>20)
	}
	for _, child := range children {
		name := path.Join(dir, child.Name())
		switch _, settled := w.skipped[name]; {
		case settled || child.Name() == ".git" || child.Name() == ".gitignore":
		case ignore.match(name, child.IsDir()):
			w.skipped[name] = "ignored by .gitignore"
		case !child.IsDir():
			w.consider(name)
		case slices.Contains(neverWalked, child.Name()):
			w.skipped[name] = "holds installed or generated files"
		default:
			if err := w.walk(name, ignore); err != nil {
				return err
			}
		}
	}
	return nil
}

// survey lets the formats that know a folder by its layout speak first.
func (w *walker) survey(dir string) {
	for _, f := range formats {
		if f.Survey == nil {
			continue
		}
		s := f.Survey(reader.Folder{FS: w.fsys, Dir: dir, Head: w.head})
		if _, settled := w.skipped[s.Main]; s.Main != "" && !settled {
			w.skipped[s.Main] = ""
			w.enqueue(entry{s.Main, f, dir == "."})
		}
		maps.Copy(w.skipped, s.Skip)
		if s.Advice != "" {
			w.skipped[dir] = s.Advice
		}
	}
}

// consider notes a file as one to read or to skip.
func (w *walker) consider(name string) {
	info, err := fs.Stat(w.fsys, name)
	switch {
	case err != nil:
		w.skipped[name] = "a link that is broken or leads out of the folder"
		return
	case !info.Mode().IsRegular():
		w.skipped[name] = "not a regular file"
		return
	}
	head, err := w.head(name)
	f := w.recognize(name, head)
	// A file that gave facts before is damaged rather than foreign.
	damaged := f == nil && w.gave(w.origin(entry{name: name}, ""))
	if damaged {
		f = byExtension(name)
	}
	switch {
	case f != nil:
		w.enqueue(entry{name: name, format: f})
	case damaged:
		w.refuse(name, cmp.Or(err, errUnrecognised))
	case err != nil:
		w.skipped[name] = cause(err).Error()
	default:
		w.skipped[name] = "format not recognised"
	}
}

var errUnrecognised = errors.New("its format is no longer recognised, so its earlier facts stand; mend it, or drop them with `sextant origins remove`")

// refuse reports a file that no format will read as a failed import.
func (w *walker) refuse(name string, err error) {
	shown, full := w.locate(name)
	imp := Import{Path: shown, Err: w.placed(name, err)}
	if w.onDisk {
		imp.Files = []string{full}
	}
	w.firstSight(name)
	w.result.Imports = append(w.result.Imports, imp)
}
