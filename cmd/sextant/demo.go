package main

import (
	"context"
	"fmt"

	"github.com/sextant/sextant/fixtures"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// loadDemo imports each day of the demo at its own date, so that it has a history.
func loadDemo(ctx context.Context, c *catalog.Catalog) error {
	for _, step := range fixtures.Steps() {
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
