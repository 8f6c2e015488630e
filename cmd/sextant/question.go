package main

import (
	"context"
	"errors"
	"fmt"
	osuser "os/user"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/query"
)

func (a *app) questionCommands() (commands []*cobra.Command) {
	for _, q := range query.Questions {
		if q.Command != "" {
			commands = append(commands, remotely(a.questionCommand(q)))
		}
	}
	return commands
}

// questionCommand makes a flag of each parameter. The words after the command
// stand for its first ones.
func (a *app) questionCommand(q query.Question) *cobra.Command {
	args := map[string]any{}
	var wait time.Duration
	cmd := &cobra.Command{
		Use: q.Command, Short: summary(q.Description),
		Long:              fmt.Sprintf("%s\n\nThis is the MCP tool %s, and the route %s.", q.Description, q.Tool, q.Route),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.remote != nil {
				return a.askServer(cmd.Context(), q, args)
			}
			return a.with(cmd.Context(), func(w *workspace) error { return a.ask(cmd.Context(), w, q, args, wait) })
		},
	}
	for i, p := range q.Params {
		usage := p.Description
		if len(p.Enum) > 0 {
			usage += " [" + strings.Join(p.Enum, "|") + "]"
		}
		flag := cmd.Flags().VarPF(parameter{p, args}, strings.ReplaceAll(p.Name, "_", "-"), "", usage)
		flag.Hidden = i == 0
		if p.Kind == query.Bool {
			flag.NoOptDefVal = "true"
		}
		must(cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(p.Enum, cobra.ShellCompDirectiveNoFileComp)))
	}
	takeWords(cmd, q, args)
	if needsVectors(q, "hybrid") {
		cmd.Flags().DurationVar(&wait, "wait", 20*time.Second, "with no server running, how long to spend fetching the model and embedding")
	}
	a.drawable(cmd, q, args)
	a.demoFlag(cmd)
	return cmd
}

// takeWords lets the words after a command be its required parameters in turn,
// or its first if it requires none. The last takes all the words that are left.
func takeWords(cmd *cobra.Command, q query.Question, args map[string]any) {
	params := slices.DeleteFunc(slices.Clone(q.Params), func(p query.Param) bool { return !p.Required })
	for _, p := range params {
		cmd.Use += " " + strings.ToUpper(p.Name)
	}
	if len(params) == 0 {
		params = q.Params[:1]
		cmd.Use += " [" + strings.ToUpper(params[0].Name) + "]"
	}
	first := params[0]
	cmd.Args = func(_ *cobra.Command, words []string) error {
		open := slices.DeleteFunc(slices.Clone(params), func(p query.Param) bool { return args[p.Name] != nil })
		if len(words) > 0 && len(open) == 0 || len(words) == 0 && first.Required && args[first.Name] == nil {
			return usagef("%s takes one %s: %s", q.Command, strings.ToUpper(first.Name), first.Description)
		}
		for i, p := range open[:min(len(open), len(words))] {
			if args[p.Name] = words[i]; i == len(open)-1 {
				args[p.Name] = strings.Join(words[i:], " ")
			}
		}
		return nil
	}
}

// summary returns the first clause of a tool's description, without its advice to models.
func summary(description string) string {
	description = strings.TrimPrefix(description, "Start here. ")
	if end := strings.IndexAny(description, ":;."); end > 0 {
		return description[:end]
	}
	return description
}

// parameter is a flag that passes its text on, for the engine to check as it does any client's.
type parameter struct {
	query.Param
	args map[string]any
}

func (p parameter) Set(text string) error {
	if earlier, ok := p.args[p.Name].(string); ok && p.Kind == query.List {
		text = earlier + "," + text
	}
	p.args[p.Name] = text
	return nil
}

func (p parameter) String() string {
	if p.Default == nil {
		return ""
	}
	return fmt.Sprint(p.Default)
}

func (p parameter) Type() string {
	return map[query.Kind]string{
		query.Text: "string", query.List: "list", query.Integer: "int", query.Number: "number", query.Bool: "bool",
	}[p.Kind]
}

func needsVectors(q query.Question, mode any) bool {
	if !slices.ContainsFunc(q.Params, func(p query.Param) bool { return p.Name == "mode" }) {
		return q.Tool == "assemble_context"
	}
	word, _ := mode.(string)
	return strings.EqualFold(word, "semantic") || strings.EqualFold(word, "hybrid")
}

func (a *app) ask(ctx context.Context, w *workspace, q query.Question, args map[string]any, wait time.Duration) error {
	engine, err := w.engine()
	if err != nil {
		return err
	}
	if !a.json {
		go engine.Warm() // while the graph loads
	}
	if w.embedder != nil && wait > 0 && needsVectors(q, args["mode"]) {
		if err := a.embedFor(ctx, w, wait); err != nil {
			return err
		}
	}
	if me, err := osuser.Current(); err == nil {
		ctx = query.WithCaller(ctx, me.Username)
	}
	answer, err := engine.Ask(ctx, q, args)
	w.progress.stop()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(answer)
	}
	_, err = fmt.Fprintln(a.stdout, strings.TrimSuffix(answer.Markdown(), "\n"))
	return err
}

// embedFor does for a while what a server would do in the background. Falling
// short is no error, since the answer says that it is degraded.
func (a *app) embedFor(ctx context.Context, w *workspace, wait time.Duration) error {
	if err := w.Index(ctx, w.progress.items("Indexing")); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	err := w.Embed(bounded, w.progress.items("Embedding"))
	w.progress.stop()
	if errors.Is(err, context.DeadlineExceeded) {
		a.notef("note: stopped preparing vectors after %v; a longer --wait, or a running server, finishes them", wait)
	}
	return ctx.Err()
}
