package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/workspace/config"
)

// checking is one run of check.
type checking struct {
	check.Request
	format, failOn string
}

var (
	checkFormats = []string{"text", "markdown", "github", "json"}
	checkLevels  = []string{"breaking", "risky", "any", "never"}
)

func (a *app) checkCommand() *cobra.Command {
	var run checking
	cmd := &cobra.Command{
		Use:   "check [PATH...] [--backend NAME [-- COMMAND...]]",
		Short: "Say what a change to a dbt project, SQL schema, API or MCP server would break",
		Long: `Compare the working tree with its merge base on the default branch, and say what
would break, where, and who owns that. Nothing is written.

A PATH narrows the check. One that git does not have, such as dbt's target/ or a
saved answer to tools/list, is compared with the stored graph. The exit status
is 1 if something breaks or could not be judged.`,
		Example: `  sextant check
  sextant check --base HEAD~3 --format markdown
  sextant check . --base ../main
  sextant check --backend files -- npx -y @modelcontextprotocol/server-filesystem@latest .`,
		Args: func(cmd *cobra.Command, words []string) error {
			run.Paths = words
			if at := cmd.ArgsLenAtDash(); at >= 0 {
				run.Paths, run.Command = words[:at], words[at:]
				if len(run.Command) == 0 || len(run.Backends) != 1 {
					return usagef("-- is followed by the command of a candidate for one backend, as in --backend NAME -- COMMAND")
				}
			}
			switch {
			case !slices.Contains(checkFormats, run.format):
				return usagef("--format is %q, and must be text, markdown, github or json", run.format)
			case a.json && run.format != "text" && run.format != "json":
				return usagef("--json and --format %s are two formats; give one", run.format)
			case run.failOn != "" && !slices.Contains(checkLevels, run.failOn):
				return usagef("--fail-on is %q, and must be breaking, risky, any or never", run.failOn)
			case len(run.Bases) > 0 && (cmd.Flags().Changed("server") && run.Revision() == "" || a.demo || run.Stored):
				return usagef("--base takes the place of a stored graph, so it does not go with --stored or --demo, nor, if it is a path, with --server")
			}
			a.json = a.json || run.format == "json"
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.check(cmd.Context(), &run) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&run.Bases, "base", nil, "compare with this git `revision`; or with files and folders, each given with --base, and use no store")
	flags.BoolVar(&run.Stored, "stored", false, "compare with the stored graph, and not with git")
	flags.StringArrayVar(&run.Backends, "backend", nil, "check the tools of the backend with this `name`; may be repeated")
	flags.StringVar(&run.format, "format", "text", "`text`, markdown for a pull request's comment, github for annotations, or json")
	flags.StringVar(&run.failOn, "fail-on", "", "the mildest `verdict` that fails: breaking (default), risky, any or never")
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(checkFormats, cobra.ShellCompDirectiveNoFileComp)))
	must(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(checkLevels, cobra.ShellCompDirectiveNoFileComp)))
	a.demoFlag(cmd)
	return cmd
}

func checkPolicy(c *config.Config) check.Policy {
	return check.Policy{FailOn: c.CheckFailOn, Allow: c.CheckAllow}
}

func (a *app) check(ctx context.Context, run *checking) (err error) {
	if run.Config, err = a.config(); err != nil {
		return err
	}
	run.Options, run.Version, run.Stored = catalogOptions(run.Config, nil, nil), version(), run.Stored || a.demo
	if a.remote != nil {
		run.Server = a.remote.Graph()
	}
	var w *workspace
	report, err := run.Run(ctx, func() (_ *catalog.Catalog, err error) {
		if w, err = a.openToRead(ctx, *run.Config); err != nil {
			return nil, err
		}
		return w.Catalog, nil
	})
	if w != nil {
		err = errors.Join(err, w.close())
	}
	if mistake, ok := errors.AsType[check.UsageError](err); ok {
		return usageError{mistake}
	} else if err != nil {
		return err
	}
	policy := checkPolicy(run.Config)
	policy.FailOn = cmp.Or(run.failOn, policy.FailOn)
	report.Decide(policy)
	if a.json {
		err = a.printJSON(report)
	} else {
		render := map[string]func() string{"text": report.Text, "markdown": report.Markdown, "github": report.GitHub}
		_, err = fmt.Fprint(a.stdout, render[run.format]())
	}
	if err == nil && !report.Passed {
		err = errReported
	}
	return err
}

// openToRead opens the store. Where there is none, which opening would create,
// it opens an empty one that is thrown away afterwards.
func (a *app) openToRead(ctx context.Context, c config.Config) (w *workspace, err error) {
	_, err = os.Stat(filepath.Join(c.DataDir, "sextant.db"))
	temporary := !a.demo && os.IsNotExist(err) && c.Database == ""
	if c.Provider = "none"; temporary {
		c.Sources, c.Database = nil, ""
		if c.DataDir, err = os.MkdirTemp("", "sextant-check-"); err != nil {
			return nil, err
		}
	}
	if w, err = a.open(ctx, &c, a.logger(&c, slog.LevelError)); err == nil {
		w.temporary = w.temporary || temporary
	} else if temporary {
		err = errors.Join(err, os.RemoveAll(c.DataDir))
	}
	return w, err
}
