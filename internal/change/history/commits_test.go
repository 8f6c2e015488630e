package history

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/internal/testkit"
)

// told renders the history of some files, without what differs from run to run.
func told(t *testing.T, dir string, since time.Time, paths ...string) string {
	t.Helper()
	read := func(path string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, path)) }
	commits, gaps := Files{Repository: "shop", Root: dir, Paths: paths, Read: read}.Commits(t.Context(), since)
	var b strings.Builder
	for _, c := range commits {
		fmt.Fprintf(&b, "%s/%s:", c.Author, c.Subject)
		for _, f := range c.Files {
			fmt.Fprintf(&b, " %s %s %q", f.Action, f.Path, f.Diff)
		}
		b.WriteString("\n")
	}
	for _, gap := range gaps {
		b.WriteString(gap.Message + "\n")
	}
	return b.String()
}

func shop(t *testing.T) string {
	dir := t.TempDir()
	testkit.Commit(t, dir, "Start", map[string]string{"a.sql": "select 1\n", "é [b].sql": "select 2\n", "other.sql": "x", ".gitignore": "built.sql"})
	testkit.Commit(t, dir, "Count more", map[string]string{"a.sql": "select 10\n"})
	testkit.Commit(t, dir, "Unrelated", map[string]string{"other.sql": "y"})
	return dir
}

func TestCommitsFollowUncommittedEdits(t *testing.T) {
	dir := shop(t)
	testkit.Git(t, dir, "checkout", "-qb", "elsewhere")
	testkit.Commit(t, dir, "Not reached", map[string]string{"a.sql": "select 99\n"})
	testkit.Git(t, dir, "checkout", "-q", "main")
	testkit.WriteFiles(t, dir, map[string]string{"a.sql": "select 11\n", "é [b].sql": "\uFEFFselect 2\r\n", "new.sql": "z", "built.sql": "z"})
	edits := `/: edited a.sql "- select 10\n+ select 11" added new.sql ""` + "\n"
	want := edits + `Ada/Count more: edited a.sql "- select 1\n+ select 10"` + "\n" + `Ada/Start: added é [b].sql "" added a.sql ""` + "\n"
	if got := told(t, dir, time.Time{}, "é [b].sql", "a.sql", "new.sql", "built.sql"); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	if got := told(t, dir, time.Now().Add(time.Hour), "a.sql", "new.sql"); got != edits {
		t.Errorf("since a later time:\n%s", got)
	}
}

func TestDiffsHoldNoSecret(t *testing.T) {
	dir := shop(t)
	testkit.Commit(t, dir, "Use postgres://app:hunter2@db/x", map[string]string{"a.sql": "create user app password 'hunter2';\n" +
		"-- api_key: hunter2\n-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n"})
	testkit.WriteFiles(t, dir, map[string]string{"a.sql": "select 12\n"})
	if got := told(t, dir, time.Time{}, "a.sql"); strings.Contains(got, "hunter2") || !strings.Contains(got, "create user app") {
		t.Error(got)
	}
}

func TestWhatGitLacksIsAGap(t *testing.T) {
	origin := shop(t)
	testkit.Commit(t, origin, "Count again", map[string]string{"a.sql": "select 20\n"})
	testkit.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	for option, wants := range map[string][]string{
		"--depth=2":          {`Count again: edited a.sql "- select 10\n+ select 20"` + "\n`shop`: the clone is shallow"},
		"--filter=blob:none": {`Count more: edited a.sql ""`, "Start", "no diff for 2 edits"},
		"--filter=tree:0":    {"not all its commits could be read"},
	} {
		dir := t.TempDir()
		testkit.Git(t, dir, "clone", "-q", option, "file://"+filepath.ToSlash(origin), ".")
		testkit.WriteFiles(t, dir, map[string]string{"a.sql": "select 21\n"})
		got := told(t, dir, time.Time{}, "a.sql")
		for _, want := range append(wants, "+ select 21") {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in:\n%s", option, want, got)
			}
		}
	}
	t.Setenv("PATH", t.TempDir())
	if got := told(t, origin, time.Time{}, "a.sql"); !strings.Contains(got, "git is not installed") {
		t.Errorf("with no git: %s", got)
	}
}

func TestReadingRunsNothingOfTheRepositorys(t *testing.T) {
	dir := shop(t)
	ran := testkit.Tripwire(t, dir)
	testkit.WriteFiles(t, dir, map[string]string{"a.sql": "select 11\n", "new.sql": "z"})
	if got := told(t, dir, time.Time{}, "a.sql", "new.sql"); !strings.Contains(got, "+ select 11") || !strings.Contains(got, "+ select 10") {
		t.Error(got)
	}
	if ran() {
		t.Error("a program that the repository names was run")
	}
	if testkit.Git(t, dir, "diff"); !ran() {
		t.Error("git diff ran nothing either, so the test proves nothing")
	}
}
