package git

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// installed are the folders that hold other people's files, ignored or not.
var installed = []string{".git", ".hg", ".svn", "node_modules", ".venv", "site-packages"}

// Listing is what lies in a folder. Its paths are slash-separated, relative to the folder and sorted.
type Listing struct {
	// Files are those that git does not ignore. Some may be gone, or be links or submodules.
	Files []string
	// Nested are the repositories and worktrees inside it, which are no part of it.
	Nested []string
}

// List lists a folder as git sees it. Outside a checkout, or where git is
// missing or refuses, it applies git's rules itself.
func List(ctx context.Context, dir string) (Listing, error) {
	top := Top(dir)
	if top != "" {
		if out, err := Output(ctx, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard"); err == nil {
			return parseListing(string(out)), nil
		}
	}
	var w walker
	if top != "" {
		home, _ := os.UserHomeDir()
		_, common := Folders(top)
		global, _ := ReadRules(os.DirFS(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))), "git/ignore", ".")
		own, _ := ReadRules(os.DirFS(common), "info/exclude", ".")
		w.rules = append(global, own...)
	}
	if top == "" {
		top = dir
	}
	under, err := filepath.Rel(top, dir)
	if err != nil {
		return Listing{}, err
	}
	return w.list(ctx, os.DirFS(top), filepath.ToSlash(under))
}

// Walk lists a file system, honouring the .gitignore files in it.
func Walk(ctx context.Context, fsys fs.FS) (Listing, error) { return new(walker).list(ctx, fsys, ".") }

// Ignored lists the files and folders that git ignores in a checkout, without what is inside those folders.
func Ignored(ctx context.Context, dir string) ([]string, error) {
	out, err := Output(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil || len(out) == 0 {
		return nil, err
	}
	names := strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(out), "/\x00", "\x00"), "\x00"), "\x00")
	return WhichIgnored(ctx, dir, names...), nil // it also lists a folder that merely has nothing else yet
}

// WhichIgnored returns those of a checkout's paths that a rule of git ignores.
func WhichIgnored(ctx context.Context, dir string, names ...string) (ignored []string) {
	cmd := Command(ctx, dir, "--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
	cmd.Stdin = strings.NewReader("./" + strings.Join(names, "\x00./") + "\x00")
	out, _ := cmd.Output() // it fails if it ignores none
	for name := range strings.SplitSeq(string(out), "\x00") {
		if name = strings.TrimPrefix(name, "./"); name != "" {
			ignored = append(ignored, name)
		}
	}
	return ignored
}

// Installed reports whether a path lies in a folder of installed packages, or of a version control system.
func Installed(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.Contains(installed, part) {
			return true
		}
	}
	return false
}

func parseListing(out string) (l Listing) {
	for name := range strings.SplitSeq(out, "\x00") {
		if folder, nested := strings.CutSuffix(name, "/"); nested {
			l.Nested = append(l.Nested, folder)
		} else if name != "" && !Installed(name) {
			l.Files = append(l.Files, name)
		}
	}
	slices.Sort(l.Files)
	l.Files = slices.Compact(l.Files) // a file in conflict is listed for each side
	return l
}

type walker struct {
	rules Rules // those of every folder so far
	found Listing
}

func (w *walker) list(ctx context.Context, fsys fs.FS, under string) (Listing, error) {
	prefix := strings.TrimPrefix(under+"/", "./")
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		rel, inside := strings.CutPrefix(name, prefix)
		// The walk has left the folders whose rules do not hold here.
		for len(w.rules) > 0 && !strings.HasPrefix(name, w.rules[len(w.rules)-1].folder) {
			w.rules = w.rules[:len(w.rules)-1]
		}
		switch onTheWay := name == "." || strings.HasPrefix(prefix, name+"/"); {
		case err != nil && onTheWay:
			return err
		case err != nil:
			return fs.SkipDir
		case onTheWay:
		case !inside || Installed(entry.Name()) || w.rules.Match(name, entry.IsDir()):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case !entry.IsDir():
			w.found.Files = append(w.found.Files, rel)
			return nil
		default:
			if _, err := fs.Lstat(fsys, path.Join(name, ".git")); err == nil {
				w.found.Nested = append(w.found.Nested, rel)
				return fs.SkipDir
			}
		}
		own, usable := ReadRules(fsys, path.Join(name, ".gitignore"), name)
		if !usable {
			return fmt.Errorf("%s is larger than %d MB, which is the limit", path.Join(name, ".gitignore"), MaxIgnoreFile>>20)
		}
		w.rules = append(w.rules, own...)
		return ctx.Err()
	})
	slices.Sort(w.found.Files)
	return w.found, err
}
