package git

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

func TestRemoteName(t *testing.T) {
	dir := t.TempDir()
	testkit.Commit(t, dir, "Start", map[string]string{"a": "a"})
	if name := RemoteName(dir); name != "" {
		t.Errorf("without a remote it is %q", name)
	}
	testkit.Git(t, dir, "remote", "add", "upstream", "x")
	const want = "example.com/team/shop"
	for _, address := range []string{"https://ci:hunter2@Example.com/team/shop.git", "git@example.com:team/shop.git", "ssh://git@example.com:22/team/shop/"} {
		if testkit.Git(t, dir, "remote", "set-url", "upstream", address); RemoteName(dir) != want {
			t.Errorf("%s is named %q", address, RemoteName(dir))
		}
	}
	worktree, clone := filepath.Join(t.TempDir(), "w"), filepath.Join(t.TempDir(), "c")
	testkit.Git(t, dir, "worktree", "add", "--quiet", worktree)
	testkit.Git(t, dir, "clone", "--quiet", dir, clone)
	if RemoteName(worktree) != want || RemoteName(clone) != want {
		t.Errorf("its worktree is %q and its clone %q", RemoteName(worktree), RemoteName(clone))
	}
}

func TestListIsTheSameWithoutGit(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	testkit.Commit(t, dir, "Start", map[string]string{".gitignore": "private.md\n/docs/build/\n*.log\n!keep.log\n", "docs/a.md": "a"})
	testkit.WriteFiles(t, home, map[string]string{".config/git/ignore": "global.md\n"})
	testkit.WriteFiles(t, dir, map[string]string{
		".git/info/exclude": "excluded.md\n", "top.md": "x", "docs/private.md": "x", "docs/build/b.md": "x", "docs/x.log": "x", "docs/keep.log": "x",
		"docs/global.md": "x", "docs/excluded.md": "x", "docs/new/c.md": "x", "docs/node_modules/p/d.md": "x",
	})
	testkit.Commit(t, filepath.Join(dir, "docs", "inner"), "Start", map[string]string{"e.md": "x"})
	for _, path := range []string{os.Getenv("PATH"), ""} {
		t.Setenv("PATH", path)
		got, err := List(t.Context(), filepath.Join(dir, "docs"))
		if err != nil || !slices.Equal(got.Files, []string{"a.md", "keep.log", "new/c.md"}) || !slices.Equal(got.Nested, []string{"inner"}) {
			t.Errorf("with PATH %.10q: %+v, %v", path, got, err)
		}
	}
}
