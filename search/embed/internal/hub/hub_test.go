package hub

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	content = strings.Repeat("weights ", 20000)
	model   = Model{Repository: "team/model", Revision: "abc", Files: []File{{
		Name: "w.bin", Size: int64(len(content)),
		SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(content))),
		CRC32C: crc32.Checksum([]byte(content), crc32.MakeTable(crc32.Castagnoli)),
	}}}
)

func whole(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content) }

// mirror serves the model's file with handler, and counts the requests.
func mirror(t *testing.T, handler http.HandlerFunc) *atomic.Int32 {
	var requests atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("GET /hf/team/model/resolve/abc/w.bin", func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		handler(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", strings.Replace(server.URL, "//", "//user:hunter2@", 1)+"/hf/")
	t.Setenv("HF_HUB_CACHE", t.TempDir())
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("TRANSFORMERS_OFFLINE", "")
	return &requests
}

func write(t *testing.T, dir, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "w.bin"), []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func finds(t *testing.T, o Options) string {
	t.Helper()
	dir, err := model.Find(t.Context(), o)
	if got, _ := os.ReadFile(filepath.Join(dir, "w.bin")); err != nil || string(got) != content {
		t.Errorf("got %d bytes in %q, and %v", len(got), dir, err)
	}
	return dir
}

func refuses(t *testing.T, o Options, cause string) {
	t.Helper()
	_, err := model.Find(t.Context(), o)
	message := fmt.Sprint(err)
	for _, want := range []string{cause, "w.bin from https://huggingface.co/team/model/tree/abc", "model_dir"} {
		if !strings.Contains(message, want) || strings.Contains(message, "hunter2") {
			t.Errorf("got %q, want %q and no password", message, want)
		}
	}
}

func TestDownloadsOnceForManyCallers(t *testing.T) {
	requests := mirror(t, whole)
	var done, total atomic.Int64
	o := Options{CacheDir: t.TempDir(), Progress: func(d, n int64) { done.Store(d); total.Store(n) }}
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() { finds(t, o) })
	}
	callers.Wait()
	if requests.Load() != 1 || done.Load() != total.Load() || total.Load() != int64(len(content)) {
		t.Errorf("%d requests, progress %d of %d", requests.Load(), done.Load(), total.Load())
	}
}

func TestBadDownloadIsNeverUsed(t *testing.T) {
	defer func(d time.Duration) { patience = d }(patience)
	for cause, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"stopped after 7 of": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(content)))
			_, _ = io.WriteString(w, content[:7])
		},
		"got 160000 bytes with SHA-256": func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "W"+content[1:]) },
		"got 160001 bytes":              func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content+content) },
		"nothing arrived":               func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(cause, func(t *testing.T) {
			o := Options{CacheDir: t.TempDir()}
			mirror(t, handler)
			if cause == "nothing arrived" {
				patience = 50 * time.Millisecond
			}
			refuses(t, o, cause)
			patience = time.Minute
			if left, _ := filepath.Glob(filepath.Join(o.CacheDir, "models/*/*/w.bin*")); left != nil {
				t.Errorf("left %v", left)
			}
			mirror(t, whole)
			finds(t, o)
		})
	}
}

func TestDamagedCacheIsReplaced(t *testing.T) {
	mirror(t, whole)
	o := Options{CacheDir: t.TempDir()}
	write(t, finds(t, o), "W"+content[1:])
	t.Setenv("HF_HUB_OFFLINE", "true")
	refuses(t, o, "wrong checksum")
	t.Setenv("HF_HUB_OFFLINE", "0")
	finds(t, o)
}

func TestFilesAtHandAreNotDownloaded(t *testing.T) {
	requests := mirror(t, whole)
	o := Options{CacheDir: t.TempDir(), ModelDir: t.TempDir()}
	refuses(t, o, "is missing")
	write(t, o.ModelDir, "version https://git-lfs.github.com/spec/v1")
	refuses(t, o, "has 42 bytes, not 160000")
	write(t, o.ModelDir, content)
	finds(t, o)

	o.ModelDir = ""
	t.Setenv("HF_HUB_OFFLINE", "1")
	refuses(t, o, "HF_HUB_OFFLINE")
	write(t, filepath.Join(os.Getenv("HF_HUB_CACHE"), "models--team--model", "snapshots", "abc"), content)
	finds(t, o)
	if requests.Load() != 0 {
		t.Errorf("made %d requests", requests.Load())
	}
}

func TestHuggingFacesOtherSettings(t *testing.T) {
	for name, value := range map[string]string{"HUGGINGFACE_HUB_CACHE": "$HOME/hf/hub", "HF_HOME": "~/hf"} {
		t.Run(name, func(t *testing.T) {
			mirror(t, whole)
			home, o := t.TempDir(), Options{CacheDir: t.TempDir()}
			for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "HF_HUB_CACHE": "", "HUGGINGFACE_HUB_CACHE": "", "TRANSFORMERS_OFFLINE": "1"} {
				t.Setenv(name, value)
			}
			t.Setenv(name, value)
			refuses(t, o, "TRANSFORMERS_OFFLINE")
			write(t, filepath.Join(home, "hf", "hub", "models--team--model", "snapshots", "abc"), content)
			finds(t, o)
		})
	}
}

func TestDownloadCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	mirror(t, func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() })
	if _, err := model.Find(ctx, Options{CacheDir: t.TempDir()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
