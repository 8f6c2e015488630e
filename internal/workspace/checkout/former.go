package checkout

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/git"
)

// formerNames lists the stored repositories that r's folder was known as: before
// it had a remote or a commit, or as a plain folder inside it.
func formerNames(ctx context.Context, s *catalog.Snapshot, r catalog.Repository) (former []catalog.Repository) {
	for _, known := range s.Repositories() {
		if known.Name == r.Name || known.Reading.Renamed || r.Reading.Renamed || !inside(r.Root, known.Root) {
			continue
		}
		// Another repository that was cloned to the same folder is not this one renamed.
		renamed := known.Root == r.Root && (!isGit(known) || git.Has(ctx, r.Root, known.Commit))
		if renamed || !isGit(known) && git.Top(known.Root) == git.Top(r.Root) && within(relative(r.Root, known.Root), r.Under...) {
			former = append(former, known)
		}
	}
	return former
}

// formerOrigins returns an empty import for each origin that holds the facts
// of r's files under another name, such as the absolute paths of store format 1.
func formerOrigins(ctx context.Context, s *catalog.Snapshot, r catalog.Repository, named ...string) (gone []ingest.Import) {
	var origins []string
	checkouts := map[string]string{}
	for _, origin := range s.Origins() {
		from, _ := ingest.Inputs(s.Graph, origin)
		rel, ours := "", false
		switch {
		case from != "" || origin == r.Origin:
		case r.Holds(origin) && !r.Reading.Renamed:
			rel, ours = filepath.ToSlash(origin[len(r.Origin)+1:]), true
		case filepath.IsAbs(origin) && !r.Reading.Renamed && !s.Origin(origin).Elsewhere:
			rel, ours = inCheckout(ctx, r, origin, checkouts)
		}
		if ours && within(rel, named...) {
			origins = append(origins, origin)
		}
	}
	for _, former := range formerNames(ctx, s, r) {
		origins = append(append(origins, s.OriginsOf(former)...), former.Origin)
	}
	for _, origin := range origins {
		gone = append(gone, ingest.Import{Batch: graph.Batch{Origin: origin}, Format: ingest.Deleted, Path: origin})
	}
	return gone
}

// inCheckout returns the name in r of an absolute path, if that lies in any
// checkout of r. origins remembers the repository of each checkout.
func inCheckout(ctx context.Context, r catalog.Repository, path string, origins map[string]string) (rel string, ok bool) {
	path, err := RealPath(path)
	if err != nil {
		return "", false
	}
	top := git.Top(path)
	switch {
	case top == git.Top(r.Root) && inside(r.Root, path):
		return relative(r.Root, path), true
	case top == "" && isGit(r):
		return movedFile(r, path)
	case top == "":
		return "", false
	}
	if _, known := origins[top]; !known {
		origins[top] = nameOf(ctx, top, nil).Origin
	}
	return relative(top, path), origins[top] == r.Origin
}

// movedFile returns the name in r of a file whose folder is gone, if that
// folder had the name of r's and r has such a file: the checkout was moved.
func movedFile(r catalog.Repository, path string) (rel string, ok bool) {
	folder := string(os.PathSeparator) + filepath.Base(r.Root) + string(os.PathSeparator)
	at := strings.LastIndex(path, folder)
	if at < 0 || exists(path[:at+len(folder)]) {
		return "", false
	}
	rel = path[at+len(folder):]
	return filepath.ToSlash(rel), exists(filepath.Join(r.Root, rel))
}
