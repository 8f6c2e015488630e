package groups

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// memoryKey is ours in the file, which may also hold tool-guardian's state.
const memoryKey = "activated_groups"

// Memory is the path of the file that remembers activated groups. The empty one remembers nothing.
type Memory string

// Recall returns the groups that were last remembered.
func (m Memory) Recall() (names []string, err error) {
	state, err := m.read()
	if err != nil {
		return nil, err
	}
	if state[memoryKey] != nil {
		err := json.Unmarshal(state[memoryKey], &names)
		return names, err
	}
	var sessions []struct {
		Groups []string `json:"active_groups"`
	}
	if json.Unmarshal(state["sessions"], &sessions) == nil && len(sessions) > 0 {
		names = sessions[len(sessions)-1].Groups
	}
	return names, nil
}

// Remember replaces them.
func (m Memory) Remember(names []string) error {
	if m == "" {
		return nil
	}
	path := string(m)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	state, err := m.read()
	if err != nil {
		return err
	}
	state[memoryKey], _ = json.Marshal(names)
	text, _ := json.Marshal(state) // it came from JSON
	if err := os.WriteFile(path+".new", append(text, '\n'), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func (m Memory) read() (map[string]json.RawMessage, error) {
	state := map[string]json.RawMessage{}
	text, err := os.ReadFile(string(m))
	switch {
	case m == "" || errors.Is(err, fs.ErrNotExist) || err == nil && len(text) == 0:
		return state, nil
	case err == nil && (json.Unmarshal(text, &state) != nil || state == nil):
		err = fmt.Errorf("%s is not a JSON object; delete it, or name another state_file", m)
	}
	return state, err
}
