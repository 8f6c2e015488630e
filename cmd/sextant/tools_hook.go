package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/editor/adopt"
	"github.com/sextant/sextant/internal/editor/hook"
	"github.com/sextant/sextant/internal/workspace/config"
)

func (a *app) hookCommand() *cobra.Command {
	var (
		mode                     string
		show, install, uninstall bool
	)
	// To Claude Code, exit status 2 blocks the command, so no failure may end in it.
	allow := func(err any) error {
		a.notef("sextant: the hook failed, and lets the command run: %v", err)
		return nil
	}
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Notice shell commands that do a tool's job, as Claude Code's PreToolUse hook",
		Long: `Claude Code runs this before each shell command. If the command has the name of a tool
behind the gateway, that is logged or, in deny mode, blocked in favour of call_tool.`,
		Example: "  sextant tools hook --install --mode deny",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if show || install || uninstall || isTerminal(a.stdin) {
				return a.setUpHook(mode, install, uninstall)
			}
			defer func() {
				if p := recover(); p != nil {
					_ = allow(p)
				}
			}()
			if err := a.runHook(cmd.Context(), mode); err != nil {
				return allow(err)
			}
			return nil
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return allow(err) })
	cmd.Flags().StringVar(&mode, "mode", "", "log or deny (default: hook_mode in the config)")
	cmd.Flags().BoolVar(&show, "print", false, "print the entry for Claude Code's settings")
	cmd.Flags().BoolVar(&install, "install", false, "add that entry to your settings")
	cmd.Flags().BoolVar(&uninstall, "uninstall", false, "remove it")
	return cmd
}

func (a *app) hookConfig(mode string) (*config.Config, error) {
	c, err := a.readConfig()
	if err == nil && mode != "" {
		if err := c.Override("hook_mode", mode, "--mode"); err != nil {
			return nil, usagef("--mode %w", err)
		}
	}
	return c, err
}

func (a *app) runHook(ctx context.Context, mode string) error {
	command, err := hook.Command(a.stdin)
	if err != nil || command == "" {
		return err
	}
	c, err := a.hookConfig(mode)
	if err != nil || len(c.Backends) == 0 {
		return err
	}
	store, err := catalog.Open(ctx, catalog.Options{Dir: c.DataDir, Database: c.Database, Namespace: c.Namespace})
	if err != nil {
		return err
	}
	defer store.Close()
	server, tool, err := hook.Match(ctx, store, c, command)
	if err != nil || tool == "" {
		return err
	}
	recorder := usage.New(store, func() *config.Config { return c }, a.logger(c, slog.LevelError))
	recorder.Bypassed("claude-code", server, tool, c.HookMode)
	if err := recorder.Flush(ctx); err != nil || c.HookMode != "deny" {
		return err
	}
	return a.printJSON(hook.Denial(server, tool))
}

func (a *app) setUpHook(mode string, install, uninstall bool) error {
	path, err := adopt.ClaudeSettings()
	if err != nil {
		return err
	}
	var command string
	if !uninstall {
		if command, err = a.hookLine(mode); err != nil {
			return err
		}
	}
	if !install && !uninstall {
		a.notef("Add this to %s, or run again with --install:", path)
		encoder := json.NewEncoder(a.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(hook.Settings(command))
	}
	changed, err := hook.Install(path, command)
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string]any{"file": path, "changed": changed})
	case changed:
		a.printf("Changed the hooks in %s. Restart Claude Code.", path)
	default:
		a.printf("%s needs no change.", path)
	}
	return nil
}

// hookLine spells the hook for a shell that starts in any folder.
func (a *app) hookLine(mode string) (string, error) {
	c, err := a.hookConfig(mode)
	if err != nil {
		return "", err
	}
	program, err := executable()
	words := []string{shellWord(filepath.ToSlash(program)), "tools", "hook"}
	if mode != "" {
		words = append(words, "--mode", c.HookMode)
	}
	for _, word := range a.travelling(c, c.Named) {
		words = append(words, shellWord(filepath.ToSlash(word)))
	}
	return strings.Join(words, " "), err
}
