package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const publicEndpoint = "https://huggingface.co"

// patience is how long a download may go without receiving a byte.
var patience = time.Minute

// download fetches what dir lacks. One process downloads while others wait, and
// a file gets its name only when it is whole and verified.
func (m Model) download(ctx context.Context, dir string, report func(done, total int64)) error {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), publicEndpoint))
	if err != nil || endpoint.Host == "" {
		return errors.New("HF_ENDPOINT is not an address such as " + publicEndpoint)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return fmt.Errorf("cannot keep the embedding model: %w", err)
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", dir, err)
	}
	defer lock.Close()

	files, _ := m.lacking(dir)
	var done, total int64
	for _, f := range files {
		total += f.Size
	}
	for _, f := range files {
		address := endpoint.JoinPath(m.Repository, "resolve", m.Revision, f.Name)
		err := f.fetch(ctx, address.String(), filepath.Join(dir, f.Name), func(n int) {
			if done += int64(n); report != nil {
				report(min(done, total), total)
			}
		})
		if err != nil {
			// A url.Error would repeat the address, which may be signed or hold a password.
			if request, ok := errors.AsType[*url.Error](err); ok {
				err = request.Err
			}
			return fmt.Errorf("downloading the embedding model's %s from %s: %w", f.Name, endpoint.Host, err)
		}
	}
	return nil
}

func (f File) fetch(ctx context.Context, address, path string, received func(int)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing arrived for %s", patience)) })
	defer stalled.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %s", response.Status)
	}

	part, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	defer part.Close()
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(part, sum, counter(func(n int) {
		stalled.Reset(patience)
		received(n)
	})), io.LimitReader(response.Body, f.Size+1))
	if err != nil {
		return fmt.Errorf("stopped after %d of %d bytes: %w", size, f.Size, cmp.Or(context.Cause(ctx), err))
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != f.SHA256 {
		return fmt.Errorf("got %d bytes with SHA-256 %s, not %d bytes with %s", size, got, f.Size, f.SHA256)
	}
	if err := part.Close(); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}

type counter func(int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
