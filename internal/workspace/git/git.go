// Package git asks the git program about a checkout. A repository's own config
// can name programs, so every call turns off its hooks, fsmonitor and pager, and
// callers use only commands that run no filter, textconv or external diff.
// Nothing is written, and nothing is fetched, even in a partial clone.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// ErrNotInstalled says that there is no git program to ask.
var ErrNotInstalled = errors.New("git is not installed, or is not on PATH")

var safeSettings = []string{
	"--no-pager", "--no-optional-locks", "--literal-pathspecs",
	"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false",
	"-c", "protocol.allow=never", "-c", "log.showSignature=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// redirecting are the variables by which a hook that started Sextant would point git at another checkout.
var redirecting = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_ALLOW_PROTOCOL"}

// Command returns git with some arguments, ready to run in a folder.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(safeSettings, args)...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirecting, name)
	}), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	return cmd
}

// Output runs [Command] and returns what it printed. Its error holds git's own message.
func Output(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := Command(ctx, dir, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, ErrNotInstalled
	case err != nil:
		return out, fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
