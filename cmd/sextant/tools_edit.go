package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/editor/adopt"
	"github.com/sextant/sextant/internal/workspace/config"
)

// newBackend is an entry of the config.
type newBackend struct {
	Type        string            `json:"type,omitempty"`
	Description string            `json:"description,omitempty"`
	Command     string            `json:"command,omitempty"`
	Args        []string          `json:"args,omitempty"`
	Env         map[string]string `json:"env,omitempty"`
	Dir         string            `json:"cwd,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	Timeout     float64           `json:"default_timeout,omitempty"`
	Allow       []string          `json:"allow_tools,omitempty"`
	Deny        []string          `json:"deny_tools,omitempty"`
}

func (a *app) addCommand() *cobra.Command {
	var (
		b            newBackend
		env, headers []string
		noSync       bool
	)
	cmd := &cobra.Command{
		Use:   "add NAME (URL | -- COMMAND [ARG...])",
		Short: "Add an MCP server to the config, and list its tools",
		Example: `  sextant tools add files -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  sextant tools add tracker https://mcp.example.com/mcp --header 'Authorization: Bearer ${TRACKER_TOKEN}'`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(args) < 2 {
				return usagef("give a name, then a URL, or -- and a command")
			}
			if err := b.complete(args[1:], env, headers); err != nil {
				return err
			}
			path, err := a.editConfig(func(path string) error { return adopt.Add(path, args[0], b) })
			if err != nil {
				return err
			}
			a.sayf("Added %s to %s.", args[0], path)
			if !noSync {
				return a.quietly(cmd.Context(), func(w *workspace) error { return a.sync(cmd.Context(), w, args[0]) })
			} else if a.json {
				return a.printJSON(map[string]any{"backends": []any{map[string]string{"name": args[0]}}})
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&env, "env", "e", nil, "a `NAME=value` for the command; the value may be ${VARIABLE}")
	flags.StringArrayVarP(&headers, "header", "H", nil, "a `'Name: value'` to send to the URL")
	flags.StringVar(&b.Dir, "cwd", "", "the `folder` to run the command in")
	flags.StringVar(&b.Type, "type", "", "http or sse (default: try both)")
	flags.StringVar(&b.Description, "description", "", "what the server is for")
	flags.Float64Var(&b.Timeout, "timeout", 0, "the `seconds` that a call may take")
	flags.StringSliceVar(&b.Allow, "allow", nil, "offer only the tools that match these `globs`")
	flags.StringSliceVar(&b.Deny, "deny", nil, "never offer the tools that match these `globs`")
	flags.BoolVar(&noSync, "no-sync", false, "do not start it now")
	return cmd
}

// complete never quotes what it is given, which may be a secret.
func (b *newBackend) complete(target, env, headers []string) (err error) {
	split := func(pairs []string, separator, usage string) map[string]string {
		values := map[string]string{}
		for _, pair := range pairs {
			name, value, ok := strings.Cut(pair, separator)
			if values[strings.TrimSpace(name)] = strings.TrimSpace(value); !ok || name == "" {
				err = usagef("%s", usage)
			}
		}
		return values
	}
	b.Env, b.Headers = split(env, "=", "--env takes NAME=value"), split(headers, ":", "--header takes 'Name: value'")
	remote := strings.HasPrefix(target[0], "http://") || strings.HasPrefix(target[0], "https://")
	switch {
	case err != nil:
		return err
	case remote && (len(target) > 1 || len(env) > 0 || b.Dir != ""):
		return usagef("a URL takes no arguments, --env or --cwd")
	case remote && !slices.Contains([]string{"", config.HTTP, config.SSE}, b.Type):
		return usagef("--type is %q, but must be http or sse", b.Type)
	case remote:
		b.URL = target[0]
		return nil
	case strings.Contains(target[0], "://") || len(headers) > 0 || b.Type != "" && b.Type != config.Stdio:
		return usagef("--header and --type are for a URL, which must start with http:// or https://")
	}
	// The server will be started from some other folder.
	if b.Command, b.Args = target[0], target[1:]; strings.ContainsAny(b.Command, `/\`) && !strings.ContainsAny(b.Command[:1], "~$") {
		b.Command, err = filepath.Abs(b.Command)
	}
	if b.Dir == "" && slices.ContainsFunc(b.Args, isLocalPath) {
		b.Dir = "."
	}
	if b.Dir != "" && err == nil && !strings.ContainsAny(b.Dir[:1], "~$") {
		b.Dir, err = filepath.Abs(b.Dir)
	}
	return err
}

func isLocalPath(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil && !filepath.IsAbs(arg)
}

// editConfig changes the config in use, or makes the user's or the one that is named.
func (a *app) editConfig(edit func(path string) error) (string, error) {
	if _, err := os.Stat(a.configFile); a.configFile != "" && errors.Is(err, fs.ErrNotExist) {
		return a.configFile, edit(a.configFile)
	}
	c, err := a.readConfig()
	if err != nil {
		return "", err
	}
	path := cmp.Or(c.File, c.OwnFile())
	if err := edit(path); err != nil || path == c.OwnFile() {
		return path, err
	}
	a.notef("%s was trusted, and stays so with this change.", path)
	return config.Trust()
}

func (a *app) removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove BACKEND...",
		Short: "Remove MCP servers from the config, and their tools from the graph",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(cmd *cobra.Command, names []string) error { return a.remove(cmd.Context(), names) },
	}
}

func (a *app) remove(ctx context.Context, names []string) error {
	path, err := a.editConfig(func(path string) error { return adopt.Remove(path, names...) })
	if err == nil {
		err = a.quietly(ctx, func(w *workspace) error { return w.dropRemoved(ctx) })
	}
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"file": path, "removed": names})
	}
	a.printf("Removed %s from %s.", strings.Join(names, ", "), path)
	return nil
}
