package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Commit is a commit, with what it did to the files that were asked about.
type Commit struct {
	Hash, Short, Author, Subject string
	Time                         time.Time // when it was committed
	// Root is set if it has no parent here: it is the first commit, or a shallow clone's oldest.
	Root  bool
	Files []FileChange
}

// FileChange gives a file's blob before and after a commit. An ID is "" where there is no file.
type FileChange struct{ Path, Was, Now string }

// Log lists at most limit commits that HEAD reaches and that touched some files, the newest first. dir is the
// repository's top. It compares trees only, so it needs no blob. With an error come the commits that could be read.
func Log(ctx context.Context, dir string, paths []string, since time.Time, limit int) ([]Commit, error) {
	args := []string{"log", "--stdin", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-follow", "--no-merges", "--no-ext-diff", "--no-textconv",
		"--no-color", "--no-notes", "--encoding=UTF-8", "--format=%H%x00%P%x00%ct%x00%an%x00%s", "--max-count=" + strconv.Itoa(limit)}
	if since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(since.Unix(), 10))
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "" || strings.Contains(path, "\n") })
	if len(paths) == 0 {
		return nil, nil
	}
	var stderr bytes.Buffer
	cmd := Command(ctx, dir, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader("HEAD\n--\n"+strings.Join(paths, "\n")+"\n"), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("git log: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return parseLog(string(out)), err
}

// parseLog reads fields that end in NUL: five for a commit, then two for each of its files.
func parseLog(out string) (commits []Commit) {
	const shortHash = 9
	for fields := strings.Split(out, "\x00"); len(fields) > 1; {
		raw := strings.Fields(fields[0]) // ":MODE MODE WAS NOW STATUS"
		switch {
		case len(raw) == 5 && raw[0][0] == ':' && len(commits) > 0:
			last := &commits[len(commits)-1]
			last.Files, fields = append(last.Files, FileChange{fields[1], blobID(raw[2]), blobID(raw[3])}), fields[2:]
		case len(raw) == 1 && len(raw[0]) > shortHash && len(fields) > 5:
			seconds, _ := strconv.ParseInt(fields[2], 10, 64)
			commits = append(commits, Commit{Hash: raw[0], Short: raw[0][:shortHash], Root: fields[1] == "", Time: time.Unix(seconds, 0).UTC(), Author: fields[3], Subject: fields[4]})
			fields = fields[5:]
		default:
			return commits
		}
	}
	return commits
}

func blobID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// pathsPerCall keeps a command line within what every system allows.
const pathsPerCall = 100

// HeadBlobs gives the ID of each of some files in HEAD, and "" for a new file that git does not ignore.
// Comparing a blob with the file on disk finds uncommitted edits without git status, which runs filters.
func HeadBlobs(ctx context.Context, dir string, paths []string) (map[string]string, error) {
	ids := map[string]string{}
	for some := range slices.Chunk(paths, pathsPerCall) {
		out, err := Output(ctx, dir, append([]string{"ls-tree", "-z", "HEAD", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for entry := range strings.SplitSeq(string(out), "\x00") {
			about, path, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(about); len(fields) == 3 && strings.HasPrefix(fields[0], "100") { // a regular file
				ids[path] = fields[2]
			}
		}
		absent := slices.DeleteFunc(slices.Clone(some), func(path string) bool { return bytes.Contains(out, []byte("\t"+path+"\x00")) })
		if len(absent) == 0 {
			continue
		}
		if out, err = Output(ctx, dir, append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}, absent...)...); err != nil {
			return nil, err
		}
		for path := range strings.SplitSeq(string(out), "\x00") {
			if path != "" {
				ids[path] = ""
			}
		}
	}
	return ids, nil
}

// Change is a commit's whole message, with the paths that it touched.
type Change struct {
	Message string
	Paths   []string
}

// Changes lists the newest commits that HEAD reaches, merges aside. With an error come those that could be read.
func Changes(ctx context.Context, dir string, limit int) (changes []Change, err error) {
	out, err := Output(ctx, dir, "log", "-z", "--name-only", "--no-renames", "--no-follow", "--no-merges", "--no-ext-diff", "--no-textconv",
		"--no-color", "--no-notes", "--encoding=UTF-8", "--format=%x00%B", "--max-count="+strconv.Itoa(limit), "HEAD", "--")
	// An empty field comes before each message, and no path is empty.
	fields := strings.Split(string(out), "\x00")
	for i := 0; i < len(fields)-1; i++ {
		if fields[i] == "" {
			i++
			changes = append(changes, Change{Message: fields[i]})
		} else if last := len(changes) - 1; last >= 0 {
			changes[last].Paths = append(changes[last].Paths, strings.TrimPrefix(fields[i], "\n"))
		}
	}
	return changes, err
}

// HeadTime returns when HEAD was committed.
func HeadTime(ctx context.Context, dir string) (time.Time, error) {
	out, err := Output(ctx, dir, "log", "--max-count=1", "--format=%ct", "HEAD", "--")
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(string(bytes.TrimSpace(out)), 10, 64)
	return time.Unix(seconds, 0).UTC(), err
}
