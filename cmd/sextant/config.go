package main

import (
	"cmp"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/workspace/config"
)

func (a *app) configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show the settings, or trust this folder's config file",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "show",
		Short: "Print every setting and where it came from, with secrets redacted",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.showConfig() },
	}, &cobra.Command{
		Use:   "trust",
		Short: "Use this folder's sextant.json, until it changes",
		Long: `Use this folder's sextant.json, until it changes.

A config starts programs and decides where your secrets are sent, so one that
came with a repository is ignored until you have read it and run this.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			path, err := config.Trust()
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(map[string]string{"trusted": path})
			}
			a.printf("Trusted %s. Commands run in this folder use it until it changes.", path)
			return nil
		},
	})
	return cmd
}

func (a *app) showConfig() error {
	c, err := a.config()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"file": c.File, "settings": c.Settings(), "backends": shownBackends(c)})
	}
	a.printf("// %s\n{", cmp.Or(c.File, "No config file; yours would be "+config.UserFile()))
	for _, s := range c.Settings() {
		value, err := json.Marshal(s.Value)
		if err != nil {
			return err
		}
		if s.Source == "default" {
			a.printf("  %q: %s,", s.Key, value)
		} else {
			a.printf("  %q: %s, // %s", s.Key, value, s.Source)
		}
	}
	backends, err := json.MarshalIndent(shownBackends(c), "  ", "  ")
	if err != nil {
		return err
	}
	a.printf("  \"backends\": %s,\n}", backends)
	return nil
}
