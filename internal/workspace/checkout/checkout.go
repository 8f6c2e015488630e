// Package checkout reads repositories from disk. It knows which repository a
// path belongs to, imports it under names that do not depend on where it lies,
// and lays the asking checkout over the stored graph, so that answers follow
// the files as they are now.
package checkout

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	gitPrefix = "git:"
	// commitPrefix starts the name of a repository that has no remote.
	commitPrefix = "commit-"
)

// identify returns the repository that holds a real, absolute path, with the stored
// record of it if there is one. Outside git and every imported folder, its Name is "".
func identify(ctx context.Context, stored []catalog.Repository, path string) (r catalog.Repository, imported bool) {
	top := git.Top(path)
	for _, known := range stored { // the innermost folder that was imported under a name of its own
		ownName := known.Reading.Renamed || !isGit(known) && top == ""
		if ownName && inside(known.Root, path) && len(known.Root) >= max(len(top), len(r.Root)) {
			r, imported = known, true
		}
	}
	if imported || top == "" {
		return r, imported
	}
	r = nameOf(ctx, top, stored)
	if i := slices.IndexFunc(stored, func(known catalog.Repository) bool { return known.Name == r.Name }); i >= 0 {
		r, imported = stored[i], true
	}
	r.Root = top
	return r, imported
}

// nameOf names a git checkout by its remote, or else its first commit, or else its path.
func nameOf(ctx context.Context, top string, stored []catalog.Repository) catalog.Repository {
	name := git.RemoteName(top)
	if name == "" {
		// Finding the first commit reads all of history, so keep the name that this folder has.
		if i := slices.IndexFunc(stored, func(r catalog.Repository) bool { return r.Root == top && strings.HasPrefix(r.Name, commitPrefix) }); i >= 0 {
			return stored[i]
		}
		first := git.FirstCommit(ctx, top)
		if first == "" {
			return plainFolder(top)
		}
		name = commitPrefix + first[:12]
	}
	return catalog.Repository{Name: name, Origin: gitPrefix + name, Root: top}
}

func plainFolder(path string) catalog.Repository {
	return catalog.Repository{Name: path, Origin: path, Root: path}
}

// OriginOf returns the origin that a file or folder on this machine has, or would have.
func OriginOf(ctx context.Context, path string) (string, error) {
	path, err := RealPath(path)
	if err != nil {
		return "", err
	}
	top := git.Top(path)
	if top == "" {
		return path, nil
	}
	return strings.TrimSuffix(nameOf(ctx, top, nil).Origin+"/"+relative(top, path), "/."), nil
}

// RealPath makes a path absolute and follows its links, as far as it exists.
func RealPath(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if target, err := filepath.EvalSymlinks(abs); err == nil || abs == filepath.Dir(abs) {
		return target, err
	}
	dir, err := RealPath(filepath.Dir(abs))
	return filepath.Join(dir, filepath.Base(abs)), err
}

// inside reports whether a path is a folder, or lies in it.
func inside(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return dir != "" && err == nil && filepath.IsLocal(rel)
}

// relative returns the slash-separated name of a path that is [inside] a folder.
func relative(dir, path string) string {
	rel, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(rel)
}

// within reports whether a slash-separated name is one of some others, or lies in one.
func within(name string, tops ...string) bool {
	return slices.ContainsFunc(tops, func(top string) bool {
		rest, ok := strings.CutPrefix(name, top)
		return top == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// including adds a name to some others, of which none then lies in another.
func including(tops []string, name string) []string {
	if within(name, tops...) {
		return tops
	}
	tops = append(slices.DeleteFunc(slices.Clone(tops), func(top string) bool { return within(top, name) }), name)
	slices.Sort(tops)
	return tops
}
