package jsonc

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// Get returns, as standard JSON, the member at the end of a path of keys, or nil if there is none.
func (f *File) Get(path ...string) (json.RawMessage, error) {
	object, err := f.object(path[:len(path)-1])
	if object == nil {
		return nil, err
	}
	i := index(object, path[len(path)-1])
	if i < 0 {
		return nil, nil
	}
	value := object.Members[i].Value.Clone()
	value.Minimize()
	return value.Pack(), nil
}

// Write replaces a file's text in one step. A link stays a link, a file keeps
// its permissions, and a new one is its owner's alone.
func Write(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, text, 0o600)
}
