package adopt

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// edit changes one member of a file. No value means no member.
type edit struct {
	File   string          `json:"file"`
	Path   []string        `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Config marks an edit of Sextant's config, and Ours one of an editor's entry for Sextant.
	Config bool `json:"config,omitempty"`
	Ours   bool `json:"ours,omitempty"`
}

func (e edit) name() string { return e.Path[len(e.Path)-1] }

func (e edit) reversed() edit {
	e.Before, e.After = e.After, e.Before
	return e
}

// apply reports false, and does nothing, if the member is as neither side of the edit has it.
func (e edit) apply(file *jsonc.File) (bool, error) {
	switch now, err := file.Get(e.Path...); {
	case err != nil || same(now, e.After):
		return true, err
	case !same(now, e.Before):
		return false, nil
	case e.After == nil:
		return true, file.Remove(e.Path...)
	}
	return true, file.Set(e.After, e.Path...)
}

// read returns a file's text, which is nil if there is none, and parses it.
func read(path string) ([]byte, *jsonc.File, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	file, err := jsonc.Parse(path, text)
	return text, file, err
}

// edited returns a file's text as it is now, and as those of some edits that are its own make it.
func edited(path string, edits []edit) (before, after []byte, err error) {
	before, file, err := read(path)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range edits {
		if e.File != path {
			continue
		}
		if ok, err := e.apply(file); err != nil {
			return nil, nil, err
		} else if !ok {
			return nil, nil, fmt.Errorf("%s in %s has just changed; run the command again", strings.Join(e.Path, "."), path)
		}
	}
	return before, file.Bytes(), nil
}

// change makes a file's edits. A config that gains a server becomes private first, since that may hold secrets.
func change(path string, edits []edit) error {
	before, after, err := edited(path, edits)
	if err == nil && before != nil && slices.ContainsFunc(edits, func(e edit) bool { return e.File == path && e.Config }) {
		err = os.Chmod(path, 0o600)
	}
	if err != nil {
		return err
	}
	return jsonc.Write(path, after)
}

// same compares values, so that an editor's rewriting its file changes nothing.
func same(a, b json.RawMessage) bool {
	var x, y any
	return a == nil && b == nil || json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

// compact makes standard JSON of text that has been parsed before.
func compact(text []byte) json.RawMessage {
	minimal, _ := hujson.Minimize(bytes.Clone(text))
	return minimal
}

func encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, and JSON that has been checked
	return bytes.TrimSpace(text.Bytes())
}
