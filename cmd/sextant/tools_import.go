package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/editor/adopt"
	"github.com/sextant/sextant/internal/workspace/config"
)

const approvalWarning = `In your editor, "always allow" on call_tool approves every tool behind it. Give that to
call_readonly_tool instead, which runs only tools that their servers mark read-only. Approvals of single
tools no longer apply. To be asked before a tool that changes things runs, put "write_tools": "ask" in
Sextant's config. Every editor that is connected sees all its servers.`

type importing struct {
	adopt.Options
	yes, dryRun, undo, noSync bool
}

func (a *app) importCommand() *cobra.Command {
	var o importing
	cmd := &cobra.Command{
		Use:   "import [EDITOR...]",
		Short: "Move your editors' MCP servers behind Sextant",
		Long: `Move your editors' MCP servers into Sextant's config, and leave one entry in their place.
It shows what it will do, asks, and backs every file up. The editors are ` + strings.Join(editor.Names(), ", ") + ".",
		Example:   "  sextant tools import\n  sextant tools import cursor --skip figma\n  sextant tools import --undo",
		ValidArgs: editor.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			for _, name := range names {
				e, ok := editor.Lookup(name)
				if !ok {
					return usagef("there is no editor %q; choose from %s", name, strings.Join(editor.Names(), ", "))
				}
				o.Editors = append(o.Editors, e)
			}
			o.Dir = filepath.Dir(config.UserFile())
			switch {
			case o.undo && len(names) > 0:
				return usagef("--undo takes back the whole of the last import; name no editor")
			case o.undo:
				return a.undoImport(cmd.Context(), o)
			case len(names) == 0:
				o.Editors = editor.All
			}
			return a.importServers(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.dryRun, "dry-run", false, "only show what would be done")
	flags.BoolVar(&o.undo, "undo", false, "take back the last import, keeping edits made since")
	flags.BoolVar(&o.Project, "project", false, "also move the servers in this repository's own files, which trusts them")
	flags.StringSliceVar(&o.Skip, "skip", nil, "leave the `servers` of these names")
	flags.BoolVar(&o.noSync, "no-sync", false, "do not start the servers to list their tools")
	return cmd
}

func (a *app) planImport(o adopt.Options) (*adopt.Plan, error) {
	// A config that is named may be one that this import makes.
	if _, err := os.Stat(a.configFile); a.configFile != "" && err != nil {
		o.Config, _ = filepath.Abs(a.configFile) // without a working folder, the next step fails
		a.configFile = ""
	}
	c, err := a.config()
	if err = cmp.Or(err, a.databaseTravels()); err != nil {
		return nil, err
	}
	o.Implicit = o.Config == "" && !c.Named
	o.Config, o.Root, o.Port, o.Args = cmp.Or(o.Config, c.OwnFile()), projectRoot(), c.Port, []string{"stdio"}
	o.Args = append(o.Args, a.travelling(c, false)...) // the plan says which config
	if o.Program, err = executable(); err != nil {
		return nil, err
	}
	return adopt.Prepare(o)
}

func (a *app) importServers(ctx context.Context, o importing) (err error) {
	var result struct {
		*adopt.Plan
		Applied bool     `json:"applied"`
		Backup  string   `json:"backup,omitempty"`
		Warning string   `json:"warning"`
		Configs []listed `json:"configs,omitempty"`
	}
	if result.Plan, err = a.planImport(o.Options); err != nil {
		return err
	}
	result.Warning = strings.ReplaceAll(approvalWarning, "\n", " ")
	a.showPlan(result.Plan)
	if result.Moves() > 0 && !o.dryRun {
		if err := a.confirm(ctx, o.yes, "Move "+count(result.Moves(), "server", "servers")+"?"); err != nil {
			return err
		}
		if result.Backup, err = result.Apply(); err != nil {
			return err
		}
		result.Applied = true
		a.sayf("Moved %s. The earlier files are in %s.", count(result.Moves(), "server", "servers"), result.Backup)
		for _, path := range result.Plan.Configs() {
			if !o.noSync {
				result.Configs = append(result.Configs, a.listImported(ctx, path))
			}
		}
		a.sayf("\nRestart your editors. To take this back: sextant tools import --undo")
	}
	if a.json {
		err = a.printJSON(result)
	}
	if err == nil && slices.ContainsFunc(result.Sources, func(s *adopt.Source) bool { return s.Error != "" }) {
		return errReported
	}
	return err
}

func (a *app) showPlan(p *adopt.Plan) {
	for _, s := range p.Sources {
		a.sayf("%s, %s: %s", s.Editor, s.Scope, s.File)
		if s.Error != "" {
			a.sayf("  left alone: %s", s.Error)
		}
		for _, server := range s.Servers {
			name := server.Name
			if server.Runs != "" {
				name += " (" + server.Runs + ")"
			}
			switch {
			case server.Stays != "":
				a.sayf("  keep  %s: %s", name, server.Stays)
			case server.Shared:
				a.sayf("  move  %s, which is the same as the backend %s", name, server.Backend)
			case server.Backend != server.Name:
				a.sayf("  move  %s as %s", name, server.Backend)
			default:
				a.sayf("  move  %s", name)
			}
			a.showUses(server)
		}
		if s.Entry != "" {
			a.sayf("  They go to %s, behind the entry %q.", s.Config, s.Entry)
		}
		if s.Entry != "" && s.Scope == "project" {
			a.sayf("  That entry works only for you: do not commit this change if others use the file.")
		}
		a.sayf("")
	}
	for _, note := range p.Notes {
		a.sayf("%s\n", note)
	}
	if p.Moves() == 0 {
		a.sayf("There are no servers to move. To add one by hand: %s", a.suggest("tools add"))
	} else {
		a.sayf("%s\n", approvalWarning)
	}
}

func (a *app) showUses(server adopt.Server) {
	for _, use := range server.Uses {
		effect := "Sextant takes that name in its calls"
		if use.Allows {
			effect = "it still runs, but your editor will ask unless it allows the tool of Sextant's that runs it"
		} else if server.Backend != server.Name {
			effect = "change its server to " + server.Backend
		}
		a.sayf("        %s:%d names %s: %s", use.File, use.Line, use.Name, effect)
	}
}

// sayf prints a line of a result that --json replaces.
func (a *app) sayf(format string, args ...any) {
	if !a.json {
		a.printf(format, args...)
	}
}

// confirm fails unless the user agrees.
func (a *app) confirm(ctx context.Context, agreed bool, question string) error {
	if agreed {
		return nil
	}
	if a.json {
		return usagef("with --json there is no question; add --yes or --dry-run")
	}
	_, _ = a.stderr.WriteString(question + " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n') // no answer is no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if !isTerminal(a.stdin) {
			a.notef("")
		}
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed; to go ahead, answer y or add --yes")
}
