// Sextant is a knowledge-graph context server for AI agents. It reads the files
// that a team already has into one graph, and answers questions about it over
// MCP, over REST and on the command line. Run `sextant help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	go paceCollector(ctx)
	cmd, err := a.root().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return a.report(cmd, err)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "sextant",
		Short: "A knowledge graph of your tables, jobs, dashboards and runbooks, for AI agents",
		Example: `  sextant assemble --demo "debug the user sessions pipeline" --intent debug
  sextant ingest .
  sextant connect cursor --write`,
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		// Cobra has checked the command line by now, so later errors are failures.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			a.started = true
			if err := access.CheckNamespace(a.namespace); err != nil && a.namespace != "" {
				return usageError{err}
			}
			return a.chooseServer(cmd)
		},
		RunE: a.asGateway,
	}
	// A flag may be spelt as its tool's parameter is.
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(name, "_", "-"))
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDir, "data", "", "the data `folder` (default: sextant in your data folder)")
	flags.StringVar(&a.database, "database", "", "keep the graph in the PostgreSQL database at this `URL` (or set SEXTANT_DATABASE)")
	flags.StringVar(&a.configFile, "config", "", "the config `file` (default: sextant/config.json in your config folder)")
	flags.StringVar(&a.server, "server", "", "work on the graph of the Sextant at this `URL`, with the token in SEXTANT_TOKEN (default: SEXTANT_SERVER)")
	flags.StringVar(&a.namespace, "namespace", "", "the `name` of a team's own graph (default: default or, on a server, the token's)")
	flags.StringVar(&a.checkout, "checkout", "", "answer from the checkout that holds this `folder` (default: the working folder's, or else the last imported)")
	flags.BoolVar(&a.json, "json", false, "print JSON")
	flags.BoolVar(&a.verbose, "verbose", false, "log more, on standard error")
	must(root.MarkPersistentFlagDirname("data"))
	must(root.MarkPersistentFlagFilename("config", "json", "jsonc"))

	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Serve", locally(a.serveCommand()), locally(a.uiCommand()), locally(a.stdioCommand()), locally(a.connectCommand()))
	group("Fill and copy the graph", a.ingestCommand(), a.originsCommand(), a.exportCommand(), a.backupCommand(), a.restoreCommand())
	group("Ask", a.questionCommands()...)
	group("Before a change ships", remotely(a.checkCommand()))
	group("Front other MCP servers", a.toolsCommand(), a.syncCommand())
	group("Share it", a.tokenCommand(), a.auditCommand())
	group("Look after it", a.statusCommand(), a.doctorCommand(), locally(a.configCommand()), locally(a.versionCommand()))
	root.AddCommand(a.demoBackendCommand())
	return root
}

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported is the failure of a command that has already said what went wrong.
var errReported = errors.New("failed")

// report prints an error and returns the exit status.
func (a *app) report(cmd *cobra.Command, err error) int {
	if errors.Is(err, errReported) {
		return exitFailed
	}
	code, message := "failed", err.Error()
	if e, ok := errors.AsType[*query.Error](err); ok {
		code, message = e.Code, e.Message
	} else if _, ok := errors.AsType[usageError](err); ok || !a.started {
		code = query.InvalidArgument
	}
	if a.json && cmd.Name() != "stdio" {
		_ = a.printJSON(server.ErrorBody(code, message)) // standard error has it too
	}
	a.notef("sextant: %s", strings.TrimSpace(message))
	if code != query.InvalidArgument {
		return exitFailed
	}
	a.notef("See `%s --help`.", cmd.CommandPath())
	return exitUsage
}

// must is for errors that only a mistake in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
