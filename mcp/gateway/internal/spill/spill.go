// Package spill keeps the originals of shortened results, so that shortening
// loses nothing. It keeps the newest, up to a number and a total size.
package spill

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/sextant/sextant/internal/text/md"
)

// Store is where originals lie.
type Store interface {
	// PutSpill saves a text, and drops the oldest others beyond the limits.
	PutSpill(ctx context.Context, id, text string, keep int, maxBytes int64) error
	// Spill returns a text, or [fs.ErrNotExist].
	Spill(ctx context.Context, id string) (string, error)
}

// Spills saves and loads originals.
type Spills struct {
	Store    Store
	Keep     int
	MaxBytes int64
}

var validID = regexp.MustCompile(`^sp_[0-9a-f]{12}$`)

// Save returns the id of a text, which is the same whenever it is saved.
func (s Spills) Save(ctx context.Context, text string) (id string, err error) {
	if int64(len(text)) > s.MaxBytes {
		return "", fmt.Errorf("its %s is more than spill_max_mb allows", humanize.Bytes(uint64(len(text))))
	}
	sum := sha256.Sum256([]byte(text))
	id = fmt.Sprintf("sp_%x", sum[:6])
	return id, s.Store.PutSpill(ctx, id, text, s.Keep, s.MaxBytes)
}

// Load returns the text that has an id.
func (s Spills) Load(ctx context.Context, id string) (string, error) {
	if id = strings.ToLower(strings.TrimSpace(id)); !validID.MatchString(id) {
		return "", fmt.Errorf("%s is an unknown spill id: use the one in a shortened result's notice, which is sp_ and 12 hex digits", md.Code(md.Clip(id, 60)))
	}
	text, err := s.Store.Spill(ctx, id)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the spill %s is unknown or has been pruned (the newest %d are kept); call the tool again", id, s.Keep)
	}
	return text, err
}
