package spill

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Folder is a [Store] of one file to a spill, which only the user can read. It
// leaves alone whatever else is there.
type Folder string

// Spill implements [Store].
func (f Folder) Spill(_ context.Context, id string) (string, error) {
	text, err := os.ReadFile(filepath.Join(string(f), id+".txt"))
	return string(text), err
}

// PutSpill implements [Store].
func (f Folder) PutSpill(_ context.Context, id, text string, keep int, maxBytes int64) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	// Written aside and renamed, so that another process never reads half of it.
	file, err := os.CreateTemp(string(f), ".saving-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(text)
	// The kernel's own stamp is too coarse to order saves.
	if err := errors.Join(err, file.Close(), os.Chtimes(file.Name(), time.Time{}, time.Now())); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(string(f), id+".txt")); err != nil {
		return err
	}
	return f.prune(id, keep-1, maxBytes-int64(len(text)))
}

// prune keeps the newest spills, besides one, that fit the limits.
func (f Folder) prune(besides string, keep int, maxBytes int64) error {
	entries, err := os.ReadDir(string(f))
	var files []fs.FileInfo
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".txt"); ok && id != besides && validID.MatchString(id) {
			if info, err := entry.Info(); err == nil { // or another process has just pruned it
				files = append(files, info)
			}
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range files {
		if maxBytes -= info.Size(); i >= keep || maxBytes < 0 {
			if failed := os.Remove(filepath.Join(string(f), info.Name())); !errors.Is(failed, fs.ErrNotExist) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}
