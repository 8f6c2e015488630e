// Package hub finds a model's files: in a folder that the user named, in the
// cache, in Hugging Face's own cache, or by downloading them. A file is handed
// out only after it has matched its pinned checksum.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File pins one file of a model. A download must match SHA256. A file on disk is
// checked for damage at every start, against CRC32C, which is many times faster.
type File struct {
	Name   string
	Size   int64
	SHA256 string
	CRC32C uint32
}

// Model pins a revision of a Hugging Face repository.
type Model struct {
	Repository, Revision string
	Files                []File
}

// Options says where to look.
type Options struct {
	// ModelDir, if set, is the only place to look, and is never written to.
	ModelDir string
	// CacheDir receives downloads; the default is in the user's cache folder.
	CacheDir string
	// Progress, if set, is told how many bytes of a download have arrived.
	Progress func(done, total int64)
}

// Find returns a folder that holds all the model's files, intact.
func (m Model) Find(ctx context.Context, o Options) (string, error) {
	dir, err := m.find(ctx, o)
	if err == nil || ctx.Err() != nil {
		return dir, err
	}
	var names []string
	for _, f := range m.Files {
		names = append(names, f.Name)
	}
	return "", fmt.Errorf("%w. To supply the model by hand, download %s from %s/%s/tree/%s into a folder, and set model_dir in the config to that folder",
		err, strings.Join(names, " and "), publicEndpoint, m.Repository, m.Revision)
}

func (m Model) find(ctx context.Context, o Options) (string, error) {
	if o.ModelDir != "" {
		_, err := m.lacking(o.ModelDir)
		return o.ModelDir, err
	}
	dir, err := m.Cache(o)
	if err != nil {
		return "", err
	}
	_, absent := m.lacking(dir)
	if absent == nil {
		return dir, nil
	}
	if _, err := m.lacking(m.theirCache()); err == nil {
		return m.theirCache(), nil
	}
	offline := "HF_HUB_OFFLINE"
	if os.Getenv(offline) == "" {
		offline = "TRANSFORMERS_OFFLINE"
	}
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv(offline))) {
		return "", fmt.Errorf("%s forbids downloading the embedding model, and %w", offline, absent)
	}
	return dir, m.download(ctx, dir, o.Progress)
}

// Cache returns the model's folder in the cache, which may not exist yet.
func (m Model) Cache(o Options) (string, error) {
	if o.CacheDir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder to keep the embedding model in: %w", err)
		}
		o.CacheDir = filepath.Join(cache, "sextant")
	}
	return filepath.Join(o.CacheDir, "models", filepath.Base(m.Repository), m.Revision), nil
}

// theirCache returns the folder in which huggingface_hub would keep this revision.
func (m Model) theirCache() string {
	user, _ := os.UserHomeDir() // without one, the files are simply not found
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache"))
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	hub := cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub"))
	// It expands these itself, since an editor's or a container's settings pass through no shell.
	if rest, ok := strings.CutPrefix(hub, "~"); ok {
		hub = user + rest
	}
	return filepath.Join(os.ExpandEnv(hub), "models--"+strings.ReplaceAll(m.Repository, "/", "--"), "snapshots", m.Revision)
}

// lacking returns the files that are absent or damaged in dir, and what is wrong
// with the first.
func (m Model) lacking(dir string) (files []File, first error) {
	for _, f := range m.Files {
		if err := f.check(filepath.Join(dir, f.Name)); err != nil {
			files, first = append(files, f), cmp.Or(first, err)
		}
	}
	return files, first
}

func (f File) check(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing", path)
	} else if err != nil {
		return err
	}
	defer file.Close()
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, file)
	switch {
	case err != nil:
		return err
	case size != f.Size:
		return fmt.Errorf("%s has %d bytes, not %d: it is cut short or another file", path, size, f.Size)
	case sum.Sum32() != f.CRC32C:
		return fmt.Errorf("%s has the wrong checksum: it is damaged or another file (the right one has SHA-256 %s)", path, f.SHA256)
	}
	return nil
}
