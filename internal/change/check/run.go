package check

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/git"
)

// Server is a team's server, whose graph takes the place of the stored one.
type Server interface {
	checkout.Source
	Judge(ctx context.Context, p *Proposal) (*Report, error)
}

// Run checks what was asked. It calls open only if it needs the stored graph.
func (r *Request) Run(ctx context.Context, open func() (*catalog.Catalog, error)) (*Report, error) {
	root, under, err := r.inGit(ctx)
	if err != nil {
		return nil, err
	} else if root != "" {
		return r.againstGit(ctx, open, root, under)
	}
	r.findLists()
	o := r.options(nil)
	switch {
	case len(r.Bases) > 0:
		o.Graph, err = r.readBase(ctx)
	default:
		o, err = r.storedOptions(ctx, open)
	}
	if err == nil {
		err = r.propose(ctx, o)
	}
	switch {
	case err != nil:
		return nil, err
	case r.Server != nil && len(r.Bases) == 0:
		return r.Server.Judge(ctx, &r.proposal)
	}
	return Judge(ctx, o.Graph, &r.proposal)
}

func (r *Request) source(open func() (*catalog.Catalog, error)) (checkout.Source, error) {
	if r.Server != nil {
		return r.Server, nil
	}
	return open()
}

// storedOptions returns those with which an import would read files. They hold the graph.
func (r *Request) storedOptions(ctx context.Context, open func() (*catalog.Catalog, error)) (ingest.Options, error) {
	source, err := r.source(open)
	if err != nil {
		return ingest.Options{}, err
	}
	s, err := source.Snapshot(ctx)
	if err != nil {
		return ingest.Options{}, err
	}
	return source.OptionsFor(s, ""), nil
}

// Revision returns the base, if that is a git revision. A file or folder of the same name comes first.
func (r *Request) Revision() string {
	if len(r.Bases) == 1 && len(r.Backends) == 0 {
		if _, err := os.Stat(r.Bases[0]); errors.Is(err, fs.ErrNotExist) {
			return r.Bases[0]
		}
	}
	return ""
}

// inGit returns the checkout to compare with a commit, and the paths in it, or "" if the base is not git's to give.
func (r *Request) inGit(ctx context.Context) (root string, under []string, err error) {
	revision := r.Revision() != ""
	switch {
	case len(r.Backends) > 0:
		return "", nil, nil
	case len(r.Paths) == 0 && (r.Stored || len(r.Bases) > 0 && !revision):
		r.Paths = []string{"."}
		return "", nil, nil
	case len(r.Paths) == 0:
		if root, _, err = locate(ctx, "."); errors.Is(err, git.ErrNotInstalled) {
			return "", nil, err
		} else if err != nil {
			return "", nil, usagef("the working folder is not in a git checkout, so name a file or folder to check, or a backend with --backend (%v)", err)
		}
		return root, nil, nil
	case !revision && (r.Stored || r.Server != nil || len(r.Bases) > 0):
		return "", nil, nil
	}
	for _, path := range r.Paths {
		top, rel, err := locate(ctx, path)
		if err != nil || root != "" && top != root || !revision && !versioned(ctx, top, rel) {
			return "", nil, nil //nolint:nilerr // it is compared with the stored graph, or its base is reported as missing
		}
		root, under = top, append(under, rel)
	}
	return root, under, nil
}

// locate finds the top of the checkout that holds a file or folder, and the path from there.
func locate(ctx context.Context, path string) (root, rel string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", "", err
	}
	dir, file := path, ""
	if !info.IsDir() {
		dir, file = filepath.Dir(path), filepath.Base(path)
	}
	out, err := git.Output(ctx, dir, "rev-parse", "--show-toplevel", "--show-prefix")
	root, prefix, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n")
	return filepath.FromSlash(root), filepath.ToSlash(filepath.Clean(prefix + file)), err
}

// versioned reports whether git has an earlier version of a path. It has none of dbt's
// target folder, and a saved list of tools that is named is compared with its backend's.
func versioned(ctx context.Context, root, rel string) bool {
	out, err := git.Output(ctx, root, "ls-tree", "HEAD", "--", rel)
	_, saved, _ := SavedTools(filepath.Join(root, rel), false)
	return err == nil && len(out) > 0 && !saved
}

func (r *Request) againstGit(ctx context.Context, open func() (*catalog.Catalog, error), root string, under []string) (_ *Report, err error) {
	w := WorkingTree{Base: r.Revision(), Under: under}
	if _, _, err := git.Base(ctx, root, w.Base); err != nil { // before the checkout is read, which takes far longer
		return nil, err
	}
	if w.Source, err = r.source(open); err != nil {
		return nil, err
	}
	if w.Current, err = checkout.Read(ctx, w.Source, root); err != nil {
		return nil, err
	}
	return w.Check(ctx)
}
