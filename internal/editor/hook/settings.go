package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// patience is the seconds after which Claude Code stops waiting, and runs the command.
const patience = 10

type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func groupOf(command string) group {
	return group{"Bash|PowerShell", []handler{{"command", command, patience}}}
}

// Settings returns a settings file that holds only the hook, run by a shell command.
func Settings(command string) any {
	return map[string]any{"hooks": map[string]any{event: []group{groupOf(command)}}}
}

// Install makes a command the one Sextant hook of a settings file or, if it is
// "", leaves none. Other hooks stay. It reports whether the file changed.
func Install(path, command string) (bool, error) {
	file, err := jsonc.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		file, err = jsonc.Parse(path, nil)
	}
	if err != nil {
		return false, err
	}
	list, err := file.Get("hooks", event)
	if err != nil {
		return false, err
	}
	var groups []json.RawMessage
	if list != nil && json.Unmarshal(list, &groups) != nil {
		return false, fmt.Errorf("%s: hooks.%s must be a list; correct it, or add the hook yourself", path, event)
	}
	var found []string
	kept := []any{}
	for _, g := range groups {
		handlers := gjson.GetBytes(g, "hooks").Array()
		others := slices.DeleteFunc(slices.Clone(handlers), func(h gjson.Result) bool {
			text := h.Get("command").Str
			ours := strings.Contains(text, "sextant") && strings.Contains(text, " tools hook")
			if ours {
				found = append(found, text)
			}
			return ours
		})
		if len(others) == len(handlers) {
			kept = append(kept, g)
		} else if len(others) > 0 {
			rest := make([]json.RawMessage, len(others))
			for i, h := range others {
				rest[i] = json.RawMessage(h.Raw)
			}
			kept = append(kept, map[string]any{"matcher": gjson.GetBytes(g, "matcher").Str, "hooks": rest})
		}
	}
	if strings.Join(found, "\n") == command {
		return false, nil
	}
	if command != "" {
		kept = append(kept, groupOf(command))
	}
	if err := file.Set(kept, "hooks", event); err != nil {
		return false, err
	}
	return true, jsonc.Write(path, file.Bytes())
}
