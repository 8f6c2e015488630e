package git

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Entry is a file of a commit.
type Entry struct {
	Path, Object string
	Link         bool
}

// Holds reports whether the entry has the content that [HashContent] gave.
func (e Entry) Holds(content [20]byte) bool { return e.Object == hex.EncodeToString(content[:]) }

// Tree lists, by path, the files that a commit has under a folder, relative to that folder.
func Tree(ctx context.Context, dir, commit string) (entries []Entry, err error) {
	out, err := Output(ctx, dir, "ls-tree", "-r", "-z", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	for row := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(row, "\t")
		if mode, object, isFile := strings.Cut(about, " blob "); isFile && !Installed(name) {
			entries = append(entries, Entry{name, object, mode == "120000"})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

// HashContent returns the name that git gives to a file's content.
func HashContent(content io.Reader, size int64) ([20]byte, error) {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	_, err := io.Copy(h, content)
	return [20]byte(h.Sum(nil)), err
}

// Skipped lists, by path, the files of the index that git does not expect on disk, as are those outside a sparse checkout.
func Skipped(ctx context.Context, dir string) (entries []Entry, err error) {
	out, err := Output(ctx, dir, "ls-files", "-z", "-t", "--stage")
	if err != nil {
		return nil, err
	}
	for row := range strings.SplitSeq(string(out), "\x00") {
		if about, name, _ := strings.Cut(row, "\t"); strings.HasPrefix(about, "S 100") && !Installed(name) { // neither a link nor a submodule
			entries = append(entries, Entry{Path: name, Object: strings.Fields(about)[2]})
		}
	}
	return entries, nil
}
