package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Git runs git in a folder, as a made-up author and with none of the user's settings, and returns what it printed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "git"), append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "init.defaultBranch=main"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// WriteFiles writes files into a folder, by their paths in it. An empty text deletes its file.
func WriteFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if err == nil && text == "" {
			err = os.Remove(path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// Commit writes files and commits all that has changed, in a repository that it makes if need be. It returns the hash.
func Commit(t testing.TB, dir, subject string, files map[string]string) string {
	t.Helper()
	WriteFiles(t, dir, files)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		Git(t, dir, "init", "--quiet")
	}
	Git(t, dir, "add", "--all")
	Git(t, dir, "commit", "--quiet", "--allow-empty", "--message", subject)
	return Git(t, dir, "rev-parse", "HEAD")
}

// Tripwire makes a script the hooks, filters, diff drivers, fsmonitor and pager
// of a repository. The function that it returns reports whether the script has run.
func Tripwire(t testing.TB, dir string) (ran func() bool) {
	t.Helper()
	Program(t, "sh")
	hooks := filepath.ToSlash(t.TempDir())
	for _, name := range []string{"script", "post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc"} {
		if err := os.WriteFile(hooks+"/"+name, []byte("#!/bin/sh\n: > '"+hooks+"/ran'\n"), 0o700); err != nil { //nolint:gosec // git must be able to run it
			t.Fatal(err)
		}
	}
	WriteFiles(t, dir, map[string]string{".git/info/attributes": "* filter=trip diff=trip\n"})
	for _, key := range []string{"filter.trip.clean", "filter.trip.smudge", "diff.trip.textconv", "diff.trip.command", "diff.external", "core.pager", "gpg.program", "core.fsmonitor"} {
		Git(t, dir, "config", key, hooks+"/script")
	}
	Git(t, dir, "config", "core.hooksPath", hooks)
	return func() bool {
		_, err := os.Stat(hooks + "/ran")
		return err == nil
	}
}
