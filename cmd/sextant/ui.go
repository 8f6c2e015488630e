package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/gofrs/flock"
	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/web"
	"github.com/sextant/sextant/internal/workspace/config"
)

// A server keeps its page's address in the data folder, and holds the lock for as long as that is true.
const (
	pageFile = "page.url"
	pageLock = "page.lock"
)

// ui is what `sextant ui` was asked for.
type ui struct {
	share, noBrowser bool
	auth, path       string
	login            *web.Login
}

func (a *app) uiCommand() *cobra.Command {
	u := &ui{path: "/"}
	cmd := &cobra.Command{
		Use:   "ui [ENTITY]",
		Short: "Open the web page, and start a server for it if none is running",
		Example: `  sextant ui --demo
  sextant ui orders
  GRADIO_AUTH=user:password sextant ui --share`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				u.path = web.EntityPath(args[0])
			}
			c, err := a.config()
			if err == nil {
				err = u.configure(cmd, c)
			}
			if err != nil {
				return err
			}
			a.ui = u
			if base := runningPage(c.DataDir); base != "" && u.login == nil && !a.demo && !cmd.Flags().Changed("port") {
				return a.openPage(base, "Sextant is already serving %s")
			}
			listener, err := a.listen(cmd.Context(), c, false)
			if err != nil && !cmd.Flags().Changed("port") { // any port does for a page that opens itself
				c.Port = 0
				listener, err = a.listen(cmd.Context(), c, false)
			}
			if err != nil {
				return err
			}
			defer listener.Close()
			return a.serve(cmd.Context(), c, listener)
		},
	}
	cmd.Flags().BoolVar(&u.share, "share", false, "listen on every interface; needs --auth or $GRADIO_AUTH")
	cmd.Flags().StringVar(&u.auth, "auth", "", "the `user:password` that opens the page, and nothing else")
	cmd.Flags().BoolVar(&u.noBrowser, "no-browser", false, "only print the page's address")
	cmd.Flags().Int("port", 8080, "the port to listen on; 0 picks a free one")
	a.demoFlag(cmd)
	return cmd
}

// configure says where to listen, and whom to let in.
func (u *ui) configure(cmd *cobra.Command, c *config.Config) (err error) {
	if flag := cmd.Flags().Lookup("port"); flag.Changed {
		if err := c.Override("port", flag.Value.String(), "--port"); err != nil {
			return usagef("--port %w", err)
		}
	}
	if c.Host = "127.0.0.1"; u.share {
		c.Host, u.auth = "0.0.0.0", cmp.Or(u.auth, os.Getenv("GRADIO_AUTH"))
		if u.auth == "" {
			return usagef("with --share, anyone who can reach this machine could read the graph; give --auth user:password, or set GRADIO_AUTH")
		}
	}
	if u.auth == "" && !cmd.Flags().Changed("auth") {
		return nil
	}
	if u.login, err = web.ParseLogin(u.auth); err != nil {
		return usagef("--auth or GRADIO_AUTH %w", err)
	}
	c.Token = cmp.Or(c.Token, rand.Text()) // which nobody is told, so that /mcp and /v1 are not left open
	return nil
}

// openPage prints a server's page in a sentence, and has the browser show it.
func (a *app) openPage(base, sentence string) error {
	address := base + a.ui.path
	if !a.ui.noBrowser {
		browser.Stdout, browser.Stderr = nil, nil
		opened := make(chan error, 1)
		go func() { opened <- browser.OpenURL(address) }()
		select {
		case err := <-opened:
			if err != nil {
				a.notef("note: no browser could be started, so open the page yourself")
			}
		case <-time.After(time.Second): // some openers wait for the browser to exit
		}
	}
	if a.json {
		return a.printJSON(map[string]string{"url": base, "page": address})
	}
	a.printf(sentence, address)
	return nil
}

// welcomeToPage is the welcome of a server that `sextant ui` started.
func (a *app) welcomeToPage(base string, port int) error {
	if err := a.openPage(base, "The page is at %s until you press Ctrl-C."); err != nil || !a.ui.share || a.json {
		return err
	}
	host, err := os.Hostname()
	scheme, _, _ := strings.Cut(base, ":")
	a.printf("Others reach it at %s://%s with the login, which does not open /mcp or /v1.", scheme, net.JoinHostPort(host, strconv.Itoa(port)))
	if scheme == "http" {
		a.printf("The password travels unencrypted: on a network that you do not trust, set tls_cert_file and tls_key_file.")
	}
	return err
}

// runningPage returns the address of a server on a data folder, if one is running.
func runningPage(dir string) string {
	lock := flock.New(filepath.Join(dir, pageLock))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return ""
	}
	address, _ := os.ReadFile(filepath.Join(dir, pageFile)) // without it, another server is started
	return string(address)
}

// announcePage lets `sextant ui` find this server until the context ends, unless it already finds another.
func (w *workspace) announcePage(ctx context.Context, base string) {
	lock := flock.New(filepath.Join(w.config.DataDir, pageLock))
	got, err := lock.TryLock()
	if got {
		context.AfterFunc(ctx, func() { _ = lock.Close() })
		err = os.WriteFile(filepath.Join(w.config.DataDir, pageFile), []byte(base), 0o600)
	}
	if err != nil {
		w.log.Warn("`sextant ui` will not find this server", "error", err)
	}
}

// pageRoutes returns the web page.
func (a *app) pageRoutes(w *workspace, home string, tokens *access.Authenticator) []server.Route {
	o := web.Options{Home: home, Tokens: tokens, Log: w.log, Savings: func(ctx context.Context) (web.Savings, error) {
		cost, err := w.tokenCost(ctx)
		if err != nil {
			return web.Savings{}, err
		}
		return web.Savings{Tools: cost.Tools, Direct: cost.Direct, Sextant: cost.Sextant}, nil
	}}
	o.Namespaces = w.Catalog.Store().Namespaces
	if a.configFile != "" {
		o.Flags += " --config " + shellescape.Quote(w.config.File)
	}
	if a.dataDir != "" {
		o.Flags += " --data " + shellescape.Quote(w.config.DataDir)
	}
	if a.database != "" { // whose address may hold a password
		o.Flags += " --database URL"
	}
	if a.ui != nil {
		o.Login = a.ui.login
	}
	return web.Routes(o)
}
