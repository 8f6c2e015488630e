package client

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Checkouts translates between paths on this machine and the names that a
// server keeps. A file in a git repository is named by the repository's remote,
// as in git:example.com/team/shop/docs/a.md, so that an import from one
// checkout replaces an import from another. Any other name stays as it is.
type Checkouts []checkout

type checkout struct{ root, name string }

// FindCheckouts finds the repositories that hold paths.
func FindCheckouts(paths ...string) (found Checkouts) {
	for _, path := range paths {
		dir, err := filepath.Abs(path)
		for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
				continue
			}
			name := repositoryName(remoteOf(dir))
			if name != "" && !slices.ContainsFunc(found, func(c checkout) bool { return c.name == "git:"+name }) {
				found = append(found, checkout{dir, "git:" + name})
			}
			break
		}
	}
	slices.SortFunc(found, func(a, b checkout) int { return len(b.root) - len(a.root) }) // a submodule before its parent
	return found
}

// Shared returns the server's name for an origin or a file.
func (cs Checkouts) Shared(name string) string {
	for _, c := range cs {
		if rest, ok := under(name, c.root, filepath.Separator); ok {
			return c.name + filepath.ToSlash(rest)
		}
	}
	return name
}

// Local undoes [Checkouts.Shared].
func (cs Checkouts) Local(name string) string {
	for _, c := range cs {
		if rest, ok := under(name, c.name, '/'); ok {
			return c.root + filepath.FromSlash(rest)
		}
	}
	if cs.Shared(name) != name { // the server's own file at the same path, which is another origin
		return "server:" + name
	}
	return name
}

func under(name, root string, separator byte) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(name, root)
	return rest, ok && (rest == "" || rest[0] == separator)
}

// remoteOf returns the URL of a repository's remote "origin", or "".
func remoteOf(root string) string {
	dir := filepath.Join(root, ".git")
	// In a worktree or a submodule, files lead to the real folder.
	follow := func(file, prefix, base string) {
		if text, err := os.ReadFile(file); err == nil {
			if dir = strings.TrimSpace(strings.TrimPrefix(string(text), prefix)); !filepath.IsAbs(dir) {
				dir = filepath.Join(base, dir)
			}
		}
	}
	follow(dir, "gitdir:", root)
	follow(filepath.Join(dir, "commondir"), "", dir)
	file, err := os.Open(filepath.Join(dir, "config"))
	if err != nil {
		return ""
	}
	defer file.Close()
	settings := config.New()
	if config.NewDecoder(file).Decode(settings) != nil {
		return ""
	}
	return settings.Section("remote").Subsection("origin").Option("url")
}

// repositoryName gives one name, without any login, to a repository's HTTPS and SSH addresses.
func repositoryName(remote string) string {
	if strings.Contains(remote, "://") {
		u, err := url.Parse(remote)
		if err != nil {
			return ""
		}
		remote = u.Hostname() + u.Path
	} else if host, path, ok := strings.Cut(remote, ":"); ok { // git@host:path
		remote = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimPrefix(path, "/")
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git"))
}
