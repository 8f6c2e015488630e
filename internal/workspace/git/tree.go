package git

import (
	"bytes"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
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

// Contents returns the content of entries, by path. It leaves out those that a partial clone lacks.
func Contents(ctx context.Context, dir string, entries []Entry) (map[string][]byte, error) {
	contents := map[string][]byte{}
	for len(entries) > 0 {
		var objects strings.Builder
		for _, e := range entries {
			objects.WriteString(e.Object + "\n")
		}
		cmd := Command(ctx, dir, "cat-file", "--batch")
		cmd.Stdin = strings.NewReader(objects.String())
		out, err := cmd.Output()
		for ; len(out) > 0 && len(entries) > 0; entries = entries[1:] {
			header, rest, _ := bytes.Cut(out, []byte("\n"))
			size, sizeErr := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
			switch {
			case sizeErr != nil: // "missing"
				out = rest
			case size >= len(rest):
				return nil, fmt.Errorf("git's copy of %s is cut short", entries[0].Path)
			default:
				contents[entries[0].Path], out = rest[:size:size], rest[size+1:]
			}
		}
		if err != nil && (ctx.Err() != nil || cmd.ProcessState == nil) {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
		// Git stops at an object that it would have to fetch, so go on after that one.
		entries = entries[min(1, len(entries)):]
	}
	return contents, nil
}

// HashContent returns the name that git gives to a file's content.
func HashContent(content io.Reader, size int64) ([20]byte, error) {
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", size)
	_, err := io.Copy(h, content)
	return [20]byte(h.Sum(nil)), err
}
