package check

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/workspace/words"
)

// reading is a folder on this machine as it was read.
type reading struct {
	root    string   // what its sites call their repository
	files   []string // those that were not ignored, by their paths in it
	gaps    []graph.Gap
	located []graph.Located
}

func newReading(dir string, result ingest.Result) *reading {
	root := filepath.Clean(dir)
	r := &reading{root: root, gaps: slices.Clone(result.Gaps)}
	for _, im := range result.Imports {
		r.gaps, r.located = append(r.gaps, im.Batch.Gaps...), append(r.located, im.Batch.Sites...)
	}
	for _, folder := range result.Folders {
		entries, _ := os.ReadDir(folder) // it was listed a moment ago
		for _, entry := range entries {
			if rel, err := filepath.Rel(root, filepath.Join(folder, entry.Name())); err == nil && entry.Type().IsRegular() {
				r.files = append(r.files, filepath.ToSlash(rel))
			}
		}
	}
	return r
}

// side presents the folder as a version of the one whose sites have some repository.
func (r *reading) side(repository string) side {
	gaps := slices.Clone(r.gaps)
	for i := range gaps {
		gaps[i].Sites = slices.Clone(gaps[i].Sites)
		for k := range gaps[i].Sites {
			gaps[i].Sites[k].Repository = repository
		}
	}
	return side{
		gaps: gaps,
		read: func(file string) ([]byte, error) { return words.ReadText(os.DirFS(r.root), file) },
		lines: func(file string) (lines []int) {
			for _, l := range r.located {
				if l.Path == file {
					lines = append(lines, l.Line)
				}
			}
			return lines
		},
	}
}

// changedSince compares, with an earlier folder's, the files of which some part was not read, and source files, whose strings may hold DDL.
func (r *reading) changedSince(base *reading) changedFiles {
	c, suspects := changedFiles{repository: r.root, was: base.side(r.root), now: r.side(r.root)}, map[string]bool{}
	for _, gap := range slices.Concat(r.gaps, base.gaps) {
		for _, site := range gap.Sites {
			suspects[site.Path] = suspects[site.Path] || hidesContract(gap)
		}
	}
	for _, file := range slices.Concat(r.files, base.files) {
		suspects[file] = suspects[file] || ingest.IsApplication(file)
	}
	for _, file := range sortedKeys(suspects) {
		was, wasErr := c.was.read(file)
		if now, err := c.now.read(file); suspects[file] && (!bytes.Equal(was, now) || (err == nil) != (wasErr == nil)) {
			c.paths = append(c.paths, file)
		}
	}
	return c
}

// readings are the proposal's folders, as text to search.
type readings []*reading

func (all readings) Mentions(ctx context.Context, word string) (sites []graph.Site, _ error) {
	for _, r := range all {
		for _, file := range r.files {
			text, _ := words.ReadText(os.DirFS(r.root), file) // what is not text names nothing
			if lines := words.Lines(text, word); len(lines) > 0 {
				sites = append(sites, graph.Site{Repository: r.root, Path: file, Line: lines[0]})
			}
		}
	}
	return sites, ctx.Err()
}

func (all readings) ReadFile(site graph.Site) ([]byte, error) {
	if !all.has(site.Repository) {
		return nil, fs.ErrNotExist
	}
	return words.ReadText(os.DirFS(site.Repository), site.Path)
}

func (all readings) has(repository string) bool {
	return slices.ContainsFunc(all, func(r *reading) bool { return r.root == repository })
}

// ownFiles returns the files of the proposal's parts, as its folders name them. A saved list of tools has no other site.
func (p *Proposal) ownFiles() (sites []graph.Site) {
	for _, part := range p.Parts {
		path, _ := filepath.Abs(part.Path) // with no working folder, no folder holds it
		for _, r := range p.read {
			if rel, err := filepath.Rel(r.root, path); err == nil && kindOf(part.Entities) == toolsKind {
				sites = append(sites, graph.Site{Repository: r.root, Path: filepath.ToSlash(rel), Line: 1})
			}
		}
	}
	return sites
}

// unread lists what the proposal's files hide. Where there is an earlier folder,
// that is what has changed and was not understood.
// With no earlier text, so is any statement that failed to parse; a routine, which has a Name, is only a gap.
func (p *Proposal) unread() (gaps []Gap) {
	compared := len(p.read) == 1 && len(p.base) > 0
	if compared { // any further folders of the base only say who uses what
		gaps = p.read[0].changedSince(p.base[0]).unread()
	}
	for _, part := range p.Parts {
		for _, gap := range part.Gaps {
			if gap.Code == graph.GapStatement && gap.Name == "" && !compared {
				gaps = append(gaps, Gap{Subject: part.Path, Reason: gap.Message, Sites: gap.Sites})
			}
		}
	}
	return gaps
}
