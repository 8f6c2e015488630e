package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/workspace/config"
)

// checking is one run of check.
type checking struct {
	paths, bases, backends, command []string
	format, failOn                  string

	config   *config.Config
	proposal check.Proposal
}

var (
	checkFormats = []string{"text", "markdown", "json"}
	checkLevels  = []string{"breaking", "risky", "any", "never"}
)

func (a *app) checkCommand() *cobra.Command {
	var run checking
	cmd := &cobra.Command{
		Use:   "check [PATH...] [--backend NAME [-- COMMAND...]]",
		Short: "Say what a change to a dbt project, SQL schema, API or MCP server would break",
		Long: `Compare a proposed state with the stored one, or with --base, and say what would
break, for whom, and who owns that. Nothing is written.

A PATH is a dbt project, a SQL schema, an OpenAPI description, a saved answer to
tools/list, or a folder of such files. The exit status is 1 if something breaks
or could not be judged.`,
		Example: `  sextant check target/
  sextant check . --base ../main --format markdown
  sextant check --backend github
  sextant check --backend files -- npx -y @modelcontextprotocol/server-filesystem@latest .`,
		Args: func(cmd *cobra.Command, words []string) error {
			run.paths = words
			if at := cmd.ArgsLenAtDash(); at >= 0 {
				run.paths, run.command = words[:at], words[at:]
				if len(run.command) == 0 || len(run.backends) != 1 {
					return usagef("-- is followed by the command of a candidate for one backend, as in --backend NAME -- COMMAND")
				}
			}
			switch {
			case len(run.paths)+len(run.backends) == 0:
				return usagef("name a file or folder to check, such as dbt's target/, or a backend with --backend")
			case !slices.Contains(checkFormats, run.format):
				return usagef("--format is %q, and must be text, markdown or json", run.format)
			case a.json && run.format == "markdown":
				return usagef("--json and --format markdown are two formats; give one")
			case run.failOn != "" && !slices.Contains(checkLevels, run.failOn):
				return usagef("--fail-on is %q, and must be breaking, risky, any or never", run.failOn)
			case len(run.bases) > 0 && (cmd.Flags().Changed("server") || a.demo):
				return usagef("--base takes the place of a stored graph, so it goes with neither --server nor --demo")
			}
			a.json = a.json || run.format == "json"
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.check(cmd.Context(), &run) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&run.bases, "base", nil, "compare with this file or folder, and use no store; may be repeated (`path`)")
	flags.StringArrayVar(&run.backends, "backend", nil, "check the tools of the backend with this `name`; may be repeated")
	flags.StringVar(&run.format, "format", "text", "`text`, markdown for a pull request's comment, or json")
	flags.StringVar(&run.failOn, "fail-on", "", "the mildest `verdict` that fails: breaking (default), risky, any or never")
	must(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(checkFormats, cobra.ShellCompDirectiveNoFileComp)))
	must(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(checkLevels, cobra.ShellCompDirectiveNoFileComp)))
	a.demoFlag(cmd)
	return cmd
}

func (a *app) check(ctx context.Context, run *checking) (err error) {
	if run.config, err = a.config(); err != nil {
		return err
	}
	run.findLists()
	report, err := a.judge(ctx, run)
	if err != nil {
		return err
	}
	report.Decide(check.Policy{FailOn: cmp.Or(run.failOn, run.config.CheckFailOn), Allow: run.config.CheckAllow})
	switch {
	case a.json:
		err = a.printJSON(report)
	case run.format == "markdown":
		_, err = fmt.Fprint(a.stdout, report.Markdown())
	default:
		_, err = fmt.Fprint(a.stdout, report.Text())
	}
	if err == nil && !report.Passed {
		err = errReported
	}
	return err
}

// judge has the proposal compared with the base, the server's graph or the stored one.
func (a *app) judge(ctx context.Context, run *checking) (*check.Report, error) {
	var g *graph.Graph
	var err error
	switch {
	case len(run.bases) > 0:
		g, err = run.readBase(ctx)
	case a.remote != nil:
		return a.judgeRemotely(ctx, run)
	default:
		g, err = a.storedGraph(ctx, *run.config)
	}
	if err == nil {
		err = run.propose(ctx, run.options(g))
	}
	if err != nil {
		return nil, err
	}
	return check.Judge(g, &run.proposal), nil
}

// judgeRemotely reads the files as an import into the server would, and has the server judge them.
func (a *app) judgeRemotely(ctx context.Context, run *checking) (*check.Report, error) {
	remote := a.remote.Graph()
	s, err := remote.Snapshot(ctx)
	if err == nil {
		err = run.propose(ctx, remote.OptionsFor(s, ""))
	}
	if err != nil {
		return nil, err
	}
	p, report := &run.proposal, new(check.Report)
	return report, a.remote.JSON(ctx, client.Request{Method: http.MethodPost, Path: "/v1/check", Body: p}, report)
}

// storedGraph is the empty graph where there is no store, which opening would create.
func (a *app) storedGraph(ctx context.Context, c config.Config) (*graph.Graph, error) {
	if _, err := os.Stat(filepath.Join(c.DataDir, "sextant.db")); os.IsNotExist(err) && c.Database == "" && !a.demo {
		return graph.New(rules(c.Graph)), nil
	}
	w, err := a.open(ctx, &c, a.logger(&c, slog.LevelError))
	if err != nil {
		return nil, err
	}
	g, err := w.Graph(ctx)
	return g, errors.Join(err, w.close())
}
