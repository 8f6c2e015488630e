package main

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// fails returns all that a command printed, which must have failed.
func (u *user) fails(args ...string) string {
	u.t.Helper()
	cmd := u.command("sextant", args...)
	cmd.Stderr = nil
	out, err := cmd.CombinedOutput()
	if err == nil {
		u.t.Fatalf("sextant %s did not fail:\n%s", strings.Join(args, " "), out)
	}
	return string(out)
}

func TestBackupMovesAGraphToPostgresAndBack(t *testing.T) {
	t.Parallel()
	u, dir, database := newUser(t), t.TempDir(), "--database="+testkit.Postgres(t)
	file, cut, back := filepath.Join(dir, "whole"), filepath.Join(dir, "cut"), "--data="+filepath.Join(dir, "back")
	refused := func(want string, args ...string) {
		t.Helper()
		if got := u.fails(args...); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", args[0], got, want)
		}
	}
	refused("nothing to back up", "backup", file)
	u.run(chain("first", 20), "ingest", "-", "--origin=a")
	u.run(chain("second", 20), "ingest", "-", "--origin=a")
	u.serve() // it holds the folder's own index, which is not the database's
	u.run("", "backup", file)
	refused("exists", "backup", file)
	whole, err := os.ReadFile(file)
	u.check(err)
	u.check(os.WriteFile(cut, whole[:len(whole)-3], 0o600))
	refused("cut short", "restore", cut, database)
	if got := u.run("", "search", "durable", "--json", database); !strings.Contains(got, `"total":0`) {
		t.Errorf("the empty database finds %s", got)
	}
	u.run("", "restore", file, database)
	refused("not empty", "restore", file, database)
	u.run(u.run("", "backup", "-", database), "restore", "-", back)

	for _, question := range [][]string{{"export"}, {"changes", "--since=0"}, {"search", "second"}, {"impact", "table:first/0", "--as-of=1"}} {
		want := u.run("", question...)
		for _, store := range []string{database, back} {
			if got := u.run("", append(question, store)...); got != want {
				t.Errorf("%s after a restore:\n%s\nwant:\n%s", question[0], got, want)
			}
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*partial*")); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestDatabasePasswordIsNeverShown(t *testing.T) {
	t.Parallel()
	u, database := newUser(t), testkit.Postgres(t)
	parsed, err := url.Parse(database)
	u.check(err)
	password, has := parsed.User.Password()
	if !has {
		t.Skip("needs a password in SEXTANT_TEST_POSTGRES")
	}
	shown := u.run("", "config", "show", "--database", database) + u.run("", "doctor", "--database", database) + u.run("", "status", "--database", database) +
		u.fails("connect", "cursor", "--database", database) + u.fails("status", "--database", strings.Replace(database, "/test_", "/no_", 1))
	if strings.Contains(shown, password) || !strings.Contains(shown, parsed.Host+parsed.Path+" at revision 0") {
		t.Errorf("the commands printed:\n%s", shown)
	}
	u.run("", "status", "--demo", "--database", database)
	if got := u.run("", "export", "--database", database); got != "" {
		t.Error("the demo was written to the database")
	}
}
