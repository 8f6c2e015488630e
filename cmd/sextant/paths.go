package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/git"
)

// executable returns an absolute path by which an editor can start this program.
func executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(filepath.ToSlash(self), "/go-build") {
		return "", errors.New("`go run` leaves no program for an editor to start; run `go install ./cmd/sextant` and use that, or pass --url")
	}
	// A package manager's link on PATH outlives the versioned file behind it.
	if link, err := exec.LookPath("sextant"); err == nil && filepath.IsAbs(link) && sameFile(link, self) {
		return link, nil
	}
	return self, nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// repositoryRoot returns the top of the git repository that holds the working
// folder, or else that folder.
func repositoryRoot() (root string, inRepository bool) {
	dir, err := checkout.RealPath(".")
	if err != nil {
		return ".", false
	}
	home, _ := os.UserHomeDir() // a repository of dotfiles is nobody's project
	if top := git.Top(dir); top != "" && !sameFile(top, home) {
		return top, true
	}
	return dir, false
}

func projectRoot() string {
	root, _ := repositoryRoot()
	return root
}

// makeIgnoredFolder makes a folder that git will not offer to commit.
func makeIgnoredFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
