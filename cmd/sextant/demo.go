package main

import (
	"context"
	"fmt"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sextant/sextant/fixtures"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/orderdesk"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/workspace/config"
)

// loadDemo imports each day of the demo at its own date, so that it has a history.
func loadDemo(ctx context.Context, c *catalog.Catalog) error {
	steps, entry := fixtures.Steps(), orderdesk.Entry("")
	if _, err := c.CommitAt(ctx, steps[0].Time, ingest.Import{Batch: backend.Batch(&entry, orderdesk.Listing())}); err != nil {
		return fmt.Errorf("loading the demo: %w", err)
	}
	for _, step := range steps {
		options, err := c.ImportOptions(ctx, "")
		if err != nil {
			return err
		}
		result, err := ingest.FS(ctx, step.FS, "demo", options)
		if err == nil {
			_, err = c.CommitAt(ctx, step.Time, result.Imports...)
		}
		if err != nil {
			return fmt.Errorf("loading the demo: %w", err)
		}
	}
	return nil
}

// demoBackends returns the demo's one backend, which is this program.
func demoBackends() []config.Backend {
	program, err := os.Executable()
	entry := orderdesk.Entry(program)
	if err != nil {
		entry.Problem = err.Error()
	}
	return []config.Backend{entry}
}

func (a *app) demoBackendCommand() *cobra.Command {
	return &cobra.Command{
		Use: orderdesk.Command, Short: "Serve the demo's MCP server over standard input and output", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return orderdesk.Serve(cmd.Context(), &sdk.IOTransport{Reader: a.stdin, Writer: a.stdout})
		},
	}
}
