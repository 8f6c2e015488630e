package main

import (
	"context"
	"errors"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
)

// loginWait is how long the user has to finish in the browser.
const loginWait = 10 * time.Minute

func (a *app) loginCommand() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login BACKEND",
		Short: "Log in to a remote MCP server that uses OAuth",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.with(cmd.Context(), func(w *workspace) error {
				ctx, cancel := context.WithTimeoutCause(cmd.Context(), loginWait, errors.New("ten minutes have passed"))
				defer cancel()
				err := w.backends.Login(ctx, args[0], func(page string) error {
					a.notef("To log in, open this page in a browser on this machine:\n\n  %s\n", page)
					if !noBrowser {
						browser.Stdout, browser.Stderr = nil, nil
						go browser.OpenURL(page) //nolint:errcheck // the address is on the screen, and some openers wait for the browser to exit
					}
					return nil
				})
				if err != nil {
					return err
				}
				a.notef("Logged in. The token is refreshed as needed.")
				return a.sync(cmd.Context(), w, args[0])
			})
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the page's address")
	return cmd
}
