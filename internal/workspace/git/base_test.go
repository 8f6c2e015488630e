package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// forked makes a repository whose branches main, release and feature have parted, and leaves it on feature.
func forked(t *testing.T) (dir, first, fork, tip string) {
	for _, variable := range targetVariables {
		t.Setenv(variable, "")
	}
	dir = t.TempDir()
	first = testkit.Commit(t, dir, "First", map[string]string{"a": "1"})
	testkit.Git(t, dir, "branch", "release")
	fork = testkit.Commit(t, dir, "Second", map[string]string{"a": "2"})
	tip = testkit.Commit(t, dir, "Third", map[string]string{"a": "3"})
	testkit.Git(t, dir, "checkout", "-qb", "feature", fork)
	testkit.Commit(t, dir, "Feature", map[string]string{"b": "1"})
	return dir, first, fork, tip
}

func TestBaseOfABranch(t *testing.T) {
	dir, first, fork, tip := forked(t)
	for revision, want := range map[string]string{"": fork, "main": tip, "main...": fork, "HEAD~2": first, first[:10]: first} {
		if got, _, err := Base(t.Context(), dir, revision); got != want {
			t.Errorf("%q: got %s, %v; want %s", revision, got, err, want)
		}
	}
	t.Setenv("GITHUB_BASE_REF", "release")
	if got, name, err := Base(t.Context(), dir, ""); got != first || name != "the merge base with release" {
		t.Errorf("in a pull request to release: got %s, %s, %v", got, name, err)
	}
}

func TestBaseIsNeverAnOption(t *testing.T) {
	dir, _, _, _ := forked(t)
	written := filepath.Join(t.TempDir(), "written")
	for _, revision := range []string{"--output=" + written, "--all", "-h", "^main", "main\nHEAD", "main\x00", "HEAD:a", "main..feature", "...", "--all..."} {
		if got, _, err := Base(t.Context(), dir, revision); !errors.As(err, new(BaseError)) {
			t.Errorf("%q: got %s, %v", revision, got, err)
		}
	}
	if _, err := os.Stat(written); err == nil {
		t.Error("git wrote a file")
	}
}

func TestAShallowCloneIsToldHowToFetchItsBase(t *testing.T) {
	origin, _, fork, _ := forked(t)
	testkit.Git(t, origin, "checkout", "-q", "main")
	for _, branches := range []string{"--single-branch", "--no-single-branch"} {
		dir := t.TempDir()
		testkit.Git(t, dir, "clone", "-q", "--depth=1", branches, "--branch=feature", "file://"+filepath.ToSlash(origin), ".")
		_, _, err := Base(t.Context(), dir, "")
		if err == nil || !strings.Contains(err.Error(), "`git fetch") {
			t.Fatalf("%s: got %v", branches, err)
		}
		advice := strings.Split(strings.ReplaceAll(err.Error(), "'", ""), "`")[1]
		testkit.Git(t, dir, strings.Fields(advice)[1:]...)
		if got, _, err := Base(t.Context(), dir, ""); got != fork {
			t.Errorf("%s, after %s: got %s, %v", branches, advice, got, err)
		}
	}
}

func FuzzParseLog(f *testing.F) {
	f.Add("0123456789ab\x00\x001700000000\x00Ada\x00First\x00\n:000000 100644 00 12 A\x00a.sql\x00")
	f.Fuzz(func(t *testing.T, out string) {
		for _, c := range parseLog(out) {
			if !strings.HasPrefix(c.Hash, c.Short) {
				t.Errorf("%+v", c)
			}
		}
	})
}
