package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway"
)

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [BACKEND...]",
		Short: "List the MCP servers and their tools; naming servers adds signatures",
		RunE: func(cmd *cobra.Command, names []string) error {
			return a.with(cmd.Context(), func(w *workspace) error { return a.listTools(cmd.Context(), w, names) })
		},
	}
}

type listedBackend struct {
	backend.Status
	Definitions []backend.Tool `json:"definitions"`
}

func (a *app) listTools(ctx context.Context, w *workspace, names []string) error {
	for _, name := range names {
		if _, err := w.backends.Tools(ctx, name); err != nil {
			return err
		}
	}
	if err := w.backends.Ready(ctx); err != nil {
		return err
	}
	statuses, err := w.backends.Statuses(ctx)
	if err != nil {
		return err
	}
	all := []listedBackend{}
	for _, s := range statuses {
		if len(names) == 0 || slices.Contains(names, s.Name) {
			tools, err := w.backends.Tools(ctx, s.Name)
			if err != nil {
				return err
			}
			all = append(all, listedBackend{s, append([]backend.Tool{}, tools...)})
		}
	}
	if a.json {
		return a.printJSON(map[string]any{"backends": all})
	}
	if len(all) == 0 {
		a.printf("The config names no backends. Take over your editor's with: %s", a.suggest("tools import"))
	}
	for _, b := range all {
		a.printBackend(b, len(names) > 0)
	}
	return nil
}

func (a *app) printBackend(b listedBackend, signatures bool) {
	switch {
	case b.Listed:
		a.printf("%s (%s): %s", b.Name, b.Type, count(b.Tools, "tool", "tools"))
	case b.Error == "":
		a.printf("%s (%s): not listed yet; run %s", b.Name, b.Type, a.suggest("sync"))
	default:
		a.printf("%s (%s): its tools are unknown", b.Name, b.Type)
	}
	if b.Error != "" {
		a.printf("  failed: %s", strings.TrimPrefix(b.Error, "backend "+b.Name+": "))
	}
	for _, t := range b.Definitions {
		line := "  " + b.Name + ":" + t.Name
		if signatures {
			line += toolschema.Parse(string(t.InputSchema)).Signature()
		}
		a.printf("%s", strings.TrimRight(line+"  "+md.Clip(strings.Join(strings.Fields(cmp.Or(t.Description, t.Title)), " "), 80), " "))
	}
}

func (a *app) callCommand() *cobra.Command {
	r := gateway.Request{Approved: true}
	cmd := &cobra.Command{
		Use:   "call [BACKEND:]TOOL [JSON | NAME=VALUE... | -]",
		Short: "Call a tool, as call_tool does",
		Example: `  sextant tools call files:list_directory path=.
  sextant tools call git:git_log '{"repo_path": ".", "max_count": 3}'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if r.Tool, args = args[0], args[1:]; len(args) > 0 && args[0] != "-" && !strings.ContainsAny(args[0], "={") && !strings.Contains(r.Tool, ":") {
				r.Server, r.Tool, args = r.Tool, args[0], args[1:]
			}
			if r.Args, err = a.toolArguments(args); err != nil {
				return err
			}
			return a.with(cmd.Context(), func(w *workspace) error { return a.callTool(cmd.Context(), w, r) })
		},
	}
	cmd.Flags().BoolVar(&r.Raw, "raw", false, "never shorten the result")
	return cmd
}

// maxToolArguments is as much as an MCP client can send.
const maxToolArguments = 16 << 20

// toolArguments leaves each value a string, which the gateway converts to what the tool's schema wants.
func (a *app) toolArguments(args []string) (json.RawMessage, error) {
	if len(args) == 1 && args[0] == "-" {
		text, err := io.ReadAll(io.LimitReader(a.stdin, maxToolArguments+1))
		if len(text) > maxToolArguments {
			return nil, fmt.Errorf("standard input is over %d MB, the limit for a tool's arguments", maxToolArguments>>20)
		}
		return text, err
	}
	if len(args) == 1 && strings.HasPrefix(strings.TrimSpace(args[0]), "{") {
		return json.RawMessage(args[0]), nil
	}
	values := map[string]string{}
	for _, arg := range args {
		name, value, ok := strings.Cut(arg, "=")
		if values[name] = value; !ok {
			return nil, usagef("give the arguments as NAME=VALUE, or as one JSON object in quotes")
		}
	}
	return json.Marshal(values)
}

func (a *app) callTool(ctx context.Context, w *workspace, r gateway.Request) error {
	tokenizer, err := assemble.NewTokenizer(w.config.Tokenizer)
	if err != nil {
		return err
	}
	g := w.gateway(tokenizer)
	result, outcome := g.Call(ctx, "sextant-cli", r)
	g.Close()
	say := a.printf
	if outcome != activity.Succeeded {
		say, err = a.notef, errReported
	}
	if a.json {
		return cmp.Or(a.printJSON(result), err)
	}
	parts := gjson.GetBytes(result, "content").Array()
	for _, part := range parts {
		text := cmp.Or(part.Get("text").Str, part.Get("resource.text").Str)
		switch {
		case text == "" && part.Get("type").Str != "text":
			say("[%s; --json prints it]", strings.TrimSpace(part.Get("type").Str+" "+part.Get("mimeType").Str))
		case err == nil && !isTerminal(a.stdout): // a file or a pipe gets the very bytes
			_, err = io.WriteString(a.stdout, strings.TrimSuffix(text, "\n")+"\n")
		default:
			say("%s", strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\r\n", "\n"))
		}
	}
	if structured := gjson.GetBytes(result, "structuredContent"); len(parts) == 0 && structured.Exists() {
		say("%s", structured.Raw)
	}
	return err
}
