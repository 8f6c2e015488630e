package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/client"
)

const (
	serverVariable = "SEXTANT_SERVER"
	remoteMark     = "remote" // the annotation of a command that can work on a server
	localMark      = "local"  // and of one that never opens a graph, or is itself a server
)

// remotely marks a command as able to work on a server. It must then use a.remote, if that is set.
func remotely(cmd *cobra.Command) *cobra.Command { return marked(cmd, remoteMark) }

// locally marks a command, with those under it, as having nothing to do with SEXTANT_SERVER.
func locally(cmd *cobra.Command) *cobra.Command { return marked(cmd, localMark) }

func marked(cmd *cobra.Command, mark string) *cobra.Command {
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[mark] = "true"
	return cmd
}

// chooseServer sets a.remote if the command is to work on a server. A flag that
// names a local graph outranks the variable, as flags do.
func (a *app) chooseServer(cmd *cobra.Command) (err error) {
	given := cmd.Root().PersistentFlags().Changed("server")
	for _, local := range []string{"data", "database", "demo"} {
		if !cmd.Flags().Changed(local) {
			continue
		} else if given {
			return usagef("--server and --%s name two graphs; give one", local)
		}
		return nil
	}
	address := a.server
	if !given {
		if address = os.Getenv(serverVariable); address == "" {
			return nil
		}
	}
	switch {
	case cmd.Annotations[remoteMark] != "":
		if a.remote, err = client.New(address, os.Getenv(client.TokenVariable)); err != nil {
			return usageError{err}
		}
		if name := cmp.Or(a.namespace, os.Getenv("SEXTANT_NAMESPACE")); name != "" {
			a.remote.Header.Set(access.NamespaceHeader, name)
		}
	case given:
		return usagef("`%s` works only on this machine, and takes no --server; run it where the server runs", cmd.CommandPath())
	case !ignoresServer(cmd):
		a.notef("note: `%s` works only on this machine, so %s is not used", cmd.CommandPath(), serverVariable)
	}
	return nil
}

func ignoresServer(cmd *cobra.Command) bool {
	for ; cmd != nil; cmd = cmd.Parent() {
		if name := cmd.Name(); cmd.Annotations[localMark] != "" || name == "help" || name == "completion" || name == cobra.ShellCompRequestCmd {
			return true
		}
	}
	return false
}

func (a *app) askServer(ctx context.Context, q query.Question, args map[string]any) error {
	r := client.Request{Path: q.Route, Query: url.Values{}}
	if q.Writes {
		r.Method, r.Body = http.MethodPost, args
	} else {
		for name, value := range args {
			r.Query.Set(name, fmt.Sprint(value))
		}
	}
	if !a.json {
		r.Accept = "text/markdown"
	}
	return a.relay(ctx, r)
}

// relay prints a server's answer as it comes.
func (a *app) relay(ctx context.Context, r client.Request) error {
	body, err := a.remote.Open(ctx, r)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err := io.Copy(a.stdout, body); err != nil {
		return fmt.Errorf("the answer of %s was cut short: %w", a.remote, err)
	}
	if r.Accept == "" { // JSON has no newline of its own
		_, err = fmt.Fprintln(a.stdout)
	}
	return err
}
