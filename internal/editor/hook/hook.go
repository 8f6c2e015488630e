// Package hook is Claude Code's PreToolUse hook. It notices a shell command that
// does the job of a tool behind the gateway, and can turn the model to that tool.
//
// It runs before every shell command, so it starts no backend and seldom reads the graph.
package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/text/jsonc"
	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	event = "PreToolUse"
	// shortestName keeps tools with names such as "search" from matching everyday commands.
	shortestName = 8
	maxInput     = 16 << 20
)

var (
	word       = regexp.MustCompile(`[\w-]+`)
	ownCommand = regexp.MustCompile(`\bsextant(\.exe)?['"]? `)
)

// Command returns the shell command in a hook's input, or "" if it is about something else.
func Command(input io.Reader) (string, error) {
	var in struct {
		Event string `json:"hook_event_name"`
		Tool  string `json:"tool_name"`
		Input struct {
			Command any `json:"command"`
		} `json:"tool_input"`
	}
	if err := json.NewDecoder(io.LimitReader(input, maxInput)).Decode(&in); err != nil {
		// Its own words could quote the command.
		return "", fmt.Errorf("standard input is not the JSON of a %s hook", event)
	}
	if in.Event != "" && in.Event != event || in.Tool != "Bash" && in.Tool != "PowerShell" {
		return "", nil
	}
	command, _ := in.Input.Command.(string)
	return command, nil
}

// Match returns the first tool whose name a command holds as a word, or "" for both.
func Match(ctx context.Context, store *catalog.Catalog, c *config.Config, command string) (server, tool string, err error) {
	if ownCommand.MatchString(command) { // it may be `sextant tools call`
		return "", "", nil
	}
	names, err := toolNames(ctx, store, store.Folder())
	if err != nil {
		return "", "", err
	}
	text := spaced(command)
	for _, b := range c.Backends {
		for _, name := range names[b.Name] {
			if len(name) >= shortestName && word.MatchString(name) && strings.Contains(text, spaced(name)) && b.Allows(name) {
				return b.Name, name, nil
			}
		}
	}
	return "", "", nil
}

func spaced(text string) string { return " " + strings.Join(word.FindAllString(text, -1), " ") + " " }

// toolNames returns the graph's tools by backend. A file keeps them for as long
// as the graph is unchanged, since loading a large one would delay every command.
func toolNames(ctx context.Context, store *catalog.Catalog, dir string) (map[string][]string, error) {
	var cache struct {
		Revision int64
		Tools    map[string][]string
	}
	revision, err := store.Revision(ctx)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "index", "tool-names.json")
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &cache) == nil && cache.Revision == revision {
		return cache.Tools, nil
	}
	g, err := store.Graph(ctx)
	if err != nil {
		return nil, err
	}
	cache.Revision, cache.Tools = g.Revision(), map[string][]string{}
	for _, origin := range g.Origins() {
		if name, ok := strings.CutPrefix(origin, backend.URN("")); ok {
			for _, t := range backend.Stored(g, name).Tools {
				cache.Tools[name] = append(cache.Tools[name], t.Name)
			}
		}
	}
	data, err := json.Marshal(cache)
	if err != nil {
		return nil, err
	}
	return cache.Tools, jsonc.Write(path, data)
}

// Denial returns the output that blocks a command. There is none that allows
// one: saying "allow" would also skip the user's own permission prompt.
func Denial(server, tool string) any {
	return map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName":      event,
		"permissionDecision": "deny",
		"permissionDecisionReason": fmt.Sprintf("This command does the job of a tool behind Sextant. "+
			"Use call_tool(server=%q, tool=%q, args={...}) instead; describe_tool gives its arguments.", server, tool),
	}}
}
