package history

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/workspace/git"
)

const (
	// MaxCommits is the most commits that are listed for one repository.
	MaxCommits = 100
	// maxDiffs is how many changes to files get a diff, the newest first.
	maxDiffs = 40
	// maxDiffed is the size of the largest file that is compared, in bytes.
	maxDiffed = 1 << 20
)

// Commit is a git commit, or the edits that are not committed yet. It holds no secret.
type Commit struct {
	Repository  string     `json:"repository"`
	Uncommitted bool       `json:"uncommitted,omitempty"`
	Hash        string     `json:"hash,omitempty"` // the short form
	Time        time.Time  `json:"time,omitzero"`
	Author      string     `json:"author,omitempty"`
	Subject     string     `json:"subject,omitempty"`
	Files       []FileEdit `json:"files"`
	Root        bool       `json:"-"` // it has no parent, and so added everything
}

// FileEdit is what a commit did to one file.
type FileEdit struct {
	Path   string   `json:"path"`
	Action Action   `json:"action"`
	Diff   string   `json:"diff,omitempty"`
	Texts  *Rewrite `json:"-"` // of which Diff is a part
}

// Action is what happened to a file.
type Action string

// The actions.
const (
	Added   Action = "added"
	Edited  Action = "edited"
	Deleted Action = "deleted"
)

// Files are some files of a checkout, whose history is wanted.
type Files struct {
	Repository string
	Root       string   // the checkout's top; "" if it is not on this machine
	Paths      []string // the most relevant first
	// Unquoted holds the paths that get no diff, because they may hold secrets in any form.
	Unquoted map[string]bool
	// Read returns a file as it is on disk.
	Read func(path string) ([]byte, error)
}

// Commits lists the uncommitted edits to the files, and then the commits since
// a time that touched them, the newest first. What git cannot tell is a gap.
func (f Files) Commits(ctx context.Context, since time.Time) (commits []Commit, gaps []graph.Gap) {
	gap := func(text string) {
		gaps = append(gaps, graph.Gap{Code: graph.GapNoHistory, Name: f.Repository, Message: md.Code(f.Repository) + ": " + text})
	}
	if f.Root == "" {
		gap("its commits were not read, because it is not checked out on this machine")
		return nil, gaps
	}
	log, err := git.Log(ctx, f.Root, f.Paths, since, MaxCommits+1)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		gap("its commits were not read, because " + git.ErrNotInstalled.Error())
		return nil, gaps
	case err != nil:
		gap("not all its commits could be read (" + md.Brief(redact.Message(err.Error()), 200) + ")")
	case len(log) > MaxCommits:
		log = log[:MaxCommits]
		gap("only its newest " + md.Count(MaxCommits, "commit") + " to these files are listed; `git log` has the rest")
	case git.Shallow(ctx, f.Root):
		// The oldest commit of a shallow clone seems to add every file.
		log = slices.DeleteFunc(log, func(c git.Commit) bool { return c.Root })
		gap("the clone is shallow, so older commits are missing; run `git fetch --unshallow`")
	}
	edits, editsErr := f.uncommitted(ctx)
	if editsErr != nil && err == nil {
		gap("its uncommitted edits could not be read (" + md.Brief(editsErr.Error(), 200) + ")")
	} else if len(edits) > 0 {
		commits = append(commits, Commit{Repository: f.Repository, Uncommitted: true, Files: edits})
	}
	committed, undiffed := f.described(ctx, log)
	if undiffed > 0 {
		gap("there is no diff for " + md.Count(undiffed, "edit") + " of files that are over 1 MB, or that this partial clone lacks")
	}
	return append(commits, committed...), gaps
}

// described puts commits into words, and counts the edits whose texts git does not have.
func (f Files) described(ctx context.Context, log []git.Commit) (commits []Commit, undiffed int) {
	rank := map[string]int{}
	for i, path := range f.Paths {
		rank[path] = i
	}
	var ids []string
	diffed := map[git.FileChange]bool{}
	for _, c := range log {
		slices.SortStableFunc(c.Files, func(a, b git.FileChange) int { return rank[a.Path] - rank[b.Path] })
		for _, file := range c.Files {
			if file.Was != "" && file.Now != "" && !f.Unquoted[file.Path] && len(diffed) < maxDiffs {
				ids, diffed[file] = append(ids, file.Was, file.Now), true
			}
		}
	}
	blobs, _ := git.Blobs(ctx, f.Root, ids, maxDiffed) // what it did not read is counted below
	for _, c := range log {
		commit := Commit{Repository: f.Repository, Hash: c.Short, Time: c.Time, Author: c.Author, Subject: withoutSecrets(c.Subject), Root: c.Root}
		for _, file := range c.Files {
			edit := FileEdit{Path: file.Path, Action: Edited}
			switch was, now := blobs[file.Was], blobs[file.Now]; {
			case file.Was == "":
				edit.Action = Added
			case file.Now == "":
				edit.Action = Deleted
			case !diffed[file]:
			case was == nil || now == nil:
				undiffed++
			default:
				edit = edited(file.Path, was, now)
			}
			commit.Files = append(commit.Files, edit)
		}
		if len(commit.Files) > 0 {
			commits = append(commits, commit)
		}
	}
	return commits, undiffed
}

// uncommitted compares the files on disk with HEAD's.
func (f Files) uncommitted(ctx context.Context) (edits []FileEdit, err error) {
	ids, err := git.HeadBlobs(ctx, f.Root, f.Paths)
	if err != nil {
		return nil, err
	}
	const maxCompared = 64 << 20
	blobs, err := git.Blobs(ctx, f.Root, slices.DeleteFunc(slices.Collect(maps.Values(ids)), func(id string) bool { return id == "" }), maxCompared)
	if err != nil {
		return nil, err
	}
	for _, path := range f.Paths {
		id, known := ids[path]
		if !known {
			continue
		}
		now, err := f.Read(path)
		switch was := blobs[id]; {
		case errors.Is(err, fs.ErrNotExist) && id != "":
			edits = append(edits, FileEdit{Path: path, Action: Deleted})
		case err != nil: // it is secret or unreadable, which its import has reported
		case id == "":
			edits = append(edits, FileEdit{Path: path, Action: Added})
		case was == nil || !isText(was) || bytes.Equal(plain(was), plain(now)):
		case f.Unquoted[path] || len(edits) >= maxDiffs || max(len(was), len(now)) > maxDiffed:
			edits = append(edits, FileEdit{Path: path, Action: Edited})
		default:
			edits = append(edits, edited(path, was, now))
		}
	}
	return edits, nil
}

// isText is false for what git keeps in another form than the file's: encrypted, in UTF-16, or as a pointer.
func isText(blob []byte) bool {
	return utf8.Valid(blob) && bytes.IndexByte(blob, 0) < 0 && !bytes.HasPrefix(blob, []byte("version https://git-lfs"))
}

// plain takes out what a checkout or an editor may add: carriage returns and a byte order mark.
func plain(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}

// edited redacts both texts whole before it compares them, since a secret can span lines.
func edited(path string, was, now []byte) FileEdit {
	e := FileEdit{Path: path, Action: Edited}
	if isText(was) && isText(now) {
		e.Texts = &Rewrite{withoutSecrets(string(plain(was))), withoutSecrets(string(plain(now)))}
		e.Diff = ShortDiff(e.Texts.Was, e.Texts.Now)
	}
	return e
}

func withoutSecrets(text string) string {
	return redact.Message(redact.Text(strings.ToValidUTF8(text, "?")))
}
