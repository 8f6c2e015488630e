package usage

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// maxLog is the size at which the call log becomes the one older file that is kept.
const maxLog = 10 << 20

// entry is a line of the call log.
type entry struct {
	Time       time.Time `json:"time"`
	Namespace  string    `json:"namespace,omitempty"` // unless it is the default
	Event      string    `json:"event"`
	Client     string    `json:"client,omitempty"`
	Server     string    `json:"server,omitempty"`
	Tool       string    `json:"tool,omitempty"`
	Arguments  []string  `json:"arguments,omitempty"`
	Outcome    string    `json:"outcome,omitempty"`
	Hits       *int      `json:"hits,omitempty"`
	Millis     float64   `json:"ms,omitempty"`
	Bytes      int       `json:"bytes,omitempty"`
	BytesSaved int       `json:"bytes_saved,omitempty"`
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// appendLog adds entries in one write, so that processes' lines never mix.
func appendLog(path string, entries []entry) error {
	if path == "" {
		return nil
	}
	var lines bytes.Buffer
	for _, e := range entries {
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			return err
		}
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), rotate(path)); err != nil {
		return fmt.Errorf("the call log: %w", err)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return fmt.Errorf("the call log: %w", err)
	}
	_, err = f.Write(lines.Bytes())
	return errors.Join(err, f.Close())
}

func rotate(path string) error {
	full := func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular() && info.Size() >= maxLog
	}
	if !full() {
		return nil
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if !full() { // another process was first
		return nil
	}
	return os.Rename(path, path+".1")
}
