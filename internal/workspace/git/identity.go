package git

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"
)

// Top returns the top of the checkout that holds a real, absolute path, or "".
// A repository of dotfiles in the home folder holds nothing but itself.
func Top(path string) string {
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	for dir := path; dir != filepath.Dir(dir) && (dir != home || dir == path); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// Folders returns where git keeps a checkout's own files, and those that it shares with other worktrees.
func Folders(top string) (own, common string) {
	// In a worktree or a submodule, files lead to the real folders.
	follow := func(file, prefix, base, otherwise string) string {
		text, err := os.ReadFile(file)
		if err != nil {
			return otherwise
		}
		dir := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(base, dir)
		}
		return dir
	}
	dotGit := filepath.Join(top, ".git")
	own = follow(dotGit, "gitdir:", top, dotGit)
	return own, follow(filepath.Join(own, "commondir"), "", own, own)
}

// RemoteName returns one name, such as "example.com/team/shop", for the HTTPS and
// SSH addresses of a checkout's remote: "origin", or else its first. It holds
// no login. A clone of a folder has that folder's name. Without a remote it is "".
func RemoteName(top string) string {
	const mostClones = 4 // of clones of folders, which may form a ring
	for range mostClones {
		address := remoteAddress(top)
		folder := strings.TrimPrefix(address, "file://")
		host, path, isSSH := strings.Cut(address, ":") // git@host:path
		switch u, err := url.Parse(address); {
		case address == "":
			return ""
		case filepath.IsAbs(folder):
			top = strings.TrimSuffix(filepath.Clean(folder), string(filepath.Separator)+".git")
			continue
		case strings.Contains(address, "://") && err == nil:
			address = u.Hostname() + u.Path
		case isSSH && !strings.Contains(address, "://"):
			address = host[strings.LastIndex(host, "@")+1:] + "/" + strings.TrimPrefix(path, "/")
		default:
			return ""
		}
		return strings.ToLower(strings.TrimSuffix(strings.TrimRight(address, "/"), ".git"))
	}
	return ""
}

func remoteAddress(top string) string {
	_, common := Folders(top)
	file, err := os.Open(filepath.Join(common, "config"))
	if err != nil {
		return ""
	}
	defer file.Close()
	settings := config.New()
	if config.NewDecoder(file).Decode(settings) != nil {
		return ""
	}
	remotes := settings.Section("remote")
	if !remotes.HasSubsection("origin") && len(remotes.Subsections) > 0 {
		return remotes.Subsections[0].Option("url")
	}
	return remotes.Subsection("origin").Option("url")
}

// FirstCommit returns the commit that HEAD's history starts from, or "" if there is none or git cannot tell.
func FirstCommit(ctx context.Context, top string) string {
	out, err := Output(ctx, top, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
	if roots := strings.Fields(string(out)); err == nil && len(roots) > 0 {
		return slices.Min(roots)
	}
	return ""
}

// Head returns the branch and commit that are checked out. The branch is "" if
// HEAD is detached, and both are if nothing is committed or git cannot tell.
func Head(ctx context.Context, dir string) (branch, commit string) {
	out, err := Output(ctx, dir, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil {
		return "", ""
	}
	commit, ref, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	if branch, onBranch := strings.CutPrefix(ref, "refs/heads/"); onBranch {
		return branch, commit
	}
	return "", commit
}

// Has reports whether a checkout has a commit.
func Has(ctx context.Context, dir, commit string) bool {
	return commit != "" && commitOf(ctx, dir, commit) != ""
}
