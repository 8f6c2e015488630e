package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

func (a *app) serveCommand() *cobra.Command {
	var noAuth bool
	var watch []string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP at /mcp, REST at /v1 and the web page at /",
		Example: `  sextant serve --demo
  SEXTANT_GATEWAY_AUTH_TOKEN=... sextant serve --host 0.0.0.0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.config()
			if err != nil {
				return err
			}
			for _, name := range []string{"host", "port", "tls-cert-file", "tls-key-file"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed {
					if err := c.Override(strings.ReplaceAll(name, "-", "_"), flag.Value.String(), "--"+name); err != nil {
						return usagef("--%s %w", name, err)
					}
				}
			}
			for _, path := range watch {
				if _, err := os.Stat(path); err != nil {
					return usagef("--watch: %w", err)
				}
			}
			c.Sources, a.shared = append(c.Sources, watch...), true
			listener, err := a.listen(cmd.Context(), c, noAuth)
			if err != nil {
				return err
			}
			defer listener.Close()
			return a.serve(cmd.Context(), c, listener)
		},
	}
	cmd.Flags().String("host", "127.0.0.1", "the `address` to listen on; beyond loopback it needs a token or --no-auth")
	cmd.Flags().Int("port", 8080, "the port to listen on; 0 picks a free one")
	cmd.Flags().String("tls-cert-file", "", "serve HTTPS with the certificate, and its chain, in this PEM `file`")
	cmd.Flags().String("tls-key-file", "", "the PEM `file` of that certificate's key")
	cmd.Flags().BoolVar(&noAuth, "no-auth", false, "start beyond loopback though there is no token, behind your own proxy")
	cmd.Flags().StringArrayVar(&watch, "watch", nil, "import this file or folder, and again whenever it changes; may be repeated")
	a.demoFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("watch", "demo")
	return cmd
}

func (a *app) serve(ctx context.Context, c *config.Config, listener net.Listener) error {
	return a.serving(ctx, c, func(w *workspace, home *namespace.Space) (err error) {
		guard := server.Access{
			Tokens:  access.NewAuthenticator(access.Options{Token: c.Token, Store: w.Store(), Log: w.log}),
			Limiter: &access.Limiter{Rate: c.RateLimit},
			Audit:   access.NewAudit(w.Store(), time.Duration(c.AuditDays)*24*time.Hour, w.log),
			Hosts:   c.AllowedHosts, Origins: c.AllowedOrigins,
		}
		_, anonymous := guard.Tokens.Authenticate(ctx, "")
		if err := a.welcome(ctx, w, listener.Addr().(*net.TCPAddr), anonymous != nil); err != nil {
			return err
		}
		defer inBackground(ctx, guard.Tokens.Run, guard.Audit.Run)()
		spaces := namespace.NewSet(home, namespace.Options{
			Tokens: guard.Tokens, Audit: guard.Audit, Max: c.MaxNamespaces, MaxSessions: c.MaxSessions, Version: version(), Log: w.log,
		})
		defer func() { err = errors.Join(err, spaces.Close()) }()
		return server.Serve(ctx, listener, server.Options{
			Home:       home,
			Spaces:     spaces,
			Access:     guard,
			Routes:     a.pageRoutes(w, home.Name, guard.Tokens),
			DrainDelay: drainDelay(c, listener),
			MaxBatch:   int64(c.MaxRequestMB) << 20,
			Log:        w.log,
		})
	})
}

// drainDelay gives a load balancer time to notice, and does not keep someone at a terminal waiting.
func drainDelay(c *config.Config, listener net.Listener) time.Duration {
	switch {
	case c.DrainSeconds != nil:
		return seconds(*c.DrainSeconds)
	case listener.Addr().(*net.TCPAddr).IP.IsLoopback():
		return 0
	}
	return 5 * time.Second
}

// serving runs a long-lived command's work on the data folder. The graph loads
// in the background, so only what needs it waits for it.
func (a *app) serving(ctx context.Context, c *config.Config, work func(*workspace, *namespace.Space) error) (err error) {
	phase.Store(starting)
	a.longLived = true
	w, err := a.open(ctx, c, a.logger(c, slog.LevelInfo))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	defer w.keepUp(ctx)()
	engine, err := w.engine()
	if err != nil {
		return err
	}
	go engine.Warm()
	return work(w, &namespace.Space{Name: w.Namespace(), Catalog: w.Catalog, Engine: engine, Usage: w.usage, Backends: w.backends})
}

// welcome says where the server is, and what to do next.
func (a *app) welcome(ctx context.Context, w *workspace, address *net.TCPAddr, needsToken bool) error {
	g, err := w.Graph(ctx)
	if err != nil {
		return err
	}
	base := baseURL(w.config, address)
	w.announcePage(ctx, base)
	if a.ui != nil {
		return a.welcomeToPage(base, address.Port)
	}
	if a.json {
		return a.printJSON(map[string]string{"url": base, "mcp": base + "/mcp", "data": w.config.DataDir})
	}
	where, n := w.Location(), g.Counts()
	if a.demo {
		where = "the demo, which is thrown away on exit"
	}
	a.printf("Sextant is serving %s: %s.\n", where, sizeOf(n.Entities, n.Edges, n.Documents))
	a.printf("  Page  %s/\n  MCP   %s/mcp\n  REST  %s/v1/status\n", base, base, base)

	cursor, _ := editor.Lookup("cursor")
	entry, err := cursor.Snippet(remoteEntry(cursor, base+"/mcp", needsToken))
	if err != nil {
		return err
	}
	a.printf("Cursor's entry, for ~/.cursor/mcp.json:\n\n%s", entry)
	command := "sextant connect cursor --write --url " + shellWord(base+"/mcp")
	if needsToken {
		command += " --token"
	}
	a.printf("To have it added for you (or for windsurf, claude or vscode):\n\n  %s\n", command)
	switch {
	case a.demo:
		a.printf("Then ask your agent to \"debug the user sessions pipeline\".")
	case n.Entities == 0:
		a.printf("The graph is empty. Add a dbt project or JSON Lines while this runs:\n\n  %s\n", a.suggest("ingest PATH"))
		a.printf("Or look around first with `sextant serve --demo`.")
	}
	return nil
}

// asGateway is the bare command. With the config of a gateway that it replaces, it starts as that gateway does.
func (a *app) asGateway(cmd *cobra.Command, _ []string) error {
	if c, err := a.readConfig(); err != nil && cmp.Or(os.Getenv("TOOL_COMPASS_CONFIG"), os.Getenv("TOOL_GUARDIAN_CONFIG")) == "" || err == nil && !c.FromGateway() {
		return cmd.Help()
	}
	if os.Getenv("PORT") == "" {
		return a.stdio(cmd.Context())
	}
	serve := a.serveCommand()
	serve.SetContext(cmd.Context())
	return serve.RunE(serve, nil)
}

func (a *app) stdioCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stdio",
		Short: "Serve MCP on standard input and output, for an editor to start",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.stdio(cmd.Context()) },
	}
	a.demoFlag(cmd)
	return cmd
}

func (a *app) stdio(ctx context.Context) error {
	c, err := a.config()
	if err != nil {
		return err
	}
	if isTerminal(a.stdin) {
		a.notef("Waiting for MCP messages. An editor starts this command itself: see `sextant connect --help`.")
	}
	return a.serving(ctx, c, func(w *workspace, home *namespace.Space) error {
		spaces := namespace.NewSet(home, namespace.Options{Version: version(), Log: w.log})
		entered, err := spaces.Enter(ctx, home.Name, access.Local, false)
		if err == nil {
			if _, inRepository := repositoryRoot(); !inRepository {
				entered.MCP.UseRoots(w.place.Suggest)
			}
			err = entered.MCP.ServeStdio(ctx, a.stdin, a.stdout)
		}
		return errors.Join(err, spaces.Close())
	})
}
