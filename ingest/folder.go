package ingest

import (
	"cmp"
	"fmt"
	"github.com/sextant/sextant/internal/workspace/git"
	"io/fs"
	"path"
	"slices"
)

// folder reads all that is recognised in the run's file system.
func (r *run) folder() (Result, error) {
	f := newFinder(r)
	if err := f.walk(".", nil); err != nil {
		return Result{}, err
	}
	if err := f.read(); err != nil {
		return Result{}, err
	}
	r.result.Gaps = unreadGaps(r.repository, f.unread)
	if r.link(nil); len(r.result.Imports) == 0 {
		return r.result, r.placed(".", fmt.Errorf("nothing to import: %s", cmp.Or(f.skipped["."], supported())))
	}
	return r.result, nil
}

// walk considers the files of a folder that its .gitignore files leave.
func (f *finder) walk(dir string, ignore git.Rules) error {
	if err := f.ctx.Err(); err != nil {
		return err
	}
	children, err := fs.ReadDir(f.fsys, dir)
	if err != nil {
		if dir == "." {
			return f.placed(dir, err)
		}
		f.skipped[dir] = cause(err).Error()
		return nil
	}
	_, full := f.locate(dir)
	f.result.Folders = append(f.result.Folders, full)
	f.survey(dir)
	own, usable := git.ReadRules(f.fsys, path.Join(dir, ".gitignore"), dir)
	if ignore = slices.Concat(ignore, own); !usable {
		f.skipped[path.Join(dir, ".gitignore")] = fmt.Sprintf("it is larger than %d MB, which is the limit, so its patterns are not applied", git.MaxIgnoreFile>>20)
	}
	for _, child := range children {
		name := path.Join(dir, child.Name())
		switch _, settled := f.skipped[name]; {
		case settled || child.Name() == ".git" || child.Name() == ".gitignore":
		case ignore.Match(name, child.IsDir()):
			f.skipped[name] = "ignored by .gitignore"
		case !child.IsDir():
			f.consider(name, false)
		case f.admits(name):
			if err := f.walk(name, ignore); err != nil {
				return err
			}
		}
	}
	return nil
}
