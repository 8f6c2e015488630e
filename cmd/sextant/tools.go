package main

import "github.com/spf13/cobra"

func (a *app) toolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tools",
		Short: "Look after the MCP servers behind the gateway",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.importCommand(), a.addCommand(), a.removeCommand(), a.loginCommand(),
		a.listCommand(), a.callCommand(), a.approveCommand(), a.statsCommand(), a.hookCommand(), a.proveCommand())
	return cmd
}
