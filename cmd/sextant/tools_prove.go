package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/editor/prove"
	"github.com/sextant/sextant/internal/workspace/config"
)

func (a *app) proveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prove",
		Short: "Test whether a chat model can drive the gateway",
		Long: `Give a chat model three tasks that need the gateway, with a stand-in backend behind it.
None of your own servers or data is involved. The exit status is 0 if it passes all three.`,
		Example: "  sextant tools prove --url http://127.0.0.1:11434/v1 --model qwen3:8b",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := a.config()
			if err != nil {
				return err
			}
			for _, name := range []string{"url", "model"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed {
					if err := c.Override("prove_"+name, flag.Value.String(), "--"+name); err != nil {
						return usagef("--%s %w", name, err)
					}
				}
			}
			if c.ProveURL == "" {
				return usageError{errors.New("name an OpenAI-compatible endpoint with --url, prove_url or TOOL_GUARDIAN_PROVE_URL")}
			}
			return a.prove(cmd.Context(), c)
		},
	}
	cmd.Flags().String("url", "", "the endpoint's `address` (default: prove_url in the config)")
	cmd.Flags().String("model", "", "the model's `name` (default: prove_model, or the endpoint's first)")
	return cmd
}

func (a *app) prove(ctx context.Context, c *config.Config) error {
	passed := 0
	report, err := prove.Run(ctx, c, func(r prove.Result) {
		steps := count(r.Requests, "request", "requests")
		if len(r.Calls) > 0 {
			steps += ": " + strings.Join(r.Calls, ", ")
		}
		if r.Passed {
			passed++
			a.sayf("pass  %s (%s)", r.Task, steps)
		} else {
			a.sayf("FAIL  %s (%s)\n      %s", r.Task, steps, r.Why)
		}
	})
	if err != nil {
		return fmt.Errorf("the model could not be tested: %w", err)
	}
	if a.sayf("%s passed %d of %d tasks.", report.Model, passed, len(report.Tasks)); a.json {
		err = a.printJSON(report)
	}
	if err == nil && !report.Passed {
		return errReported
	}
	return err
}
