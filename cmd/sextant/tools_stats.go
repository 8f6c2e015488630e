package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp"
)

// shownTools is how many tools stats prints without --json.
const shownTools = 25

func (a *app) statsCommand() *cobra.Command {
	var (
		days  uint16
		reset bool
	)
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show how the tools are used, and what the gateway saves",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.with(cmd.Context(), func(w *workspace) (err error) {
				ctx, tidy := cmd.Context(), w.usage.Tidy
				if reset {
					tidy = w.usage.Reset
				}
				var s stats
				if err := tidy(ctx); err != nil {
					return err
				}
				if s.Stats, err = w.usage.Stats(ctx, int(days)); err != nil {
					return err
				}
				if s.Tokens, err = w.tokenCost(ctx); err != nil {
					return err
				}
				if s.Enabled = w.config.Analytics; a.json {
					return a.printJSON(s)
				}
				a.printStats(s)
				return nil
			})
		},
	}
	cmd.Flags().Uint16Var(&days, "days", 0, "look back only this many `days`")
	cmd.Flags().BoolVar(&reset, "reset", false, "first forget all counts, chains and lessons")
	return cmd
}

type stats struct {
	Enabled bool `json:"enabled"`
	*usage.Stats
	Tokens *tokenCost `json:"tokens"`
}

func (a *app) printStats(s stats) {
	if !s.Enabled {
		a.printf("analytics_enabled is false, so nothing new is recorded.\n")
	}
	if !s.Since.IsZero() {
		a.printf("Since %s:", s.Since.Format("2 January 2006"))
	}
	calls := count(int(s.Calls.Calls), "call", "calls")
	var failures []string
	for _, outcome := range slices.Sorted(maps.Keys(s.Outcomes)) {
		if outcome != "ok" {
			failures = append(failures, fmt.Sprintf("%s %s", humanize.Comma(s.Outcomes[outcome]), strings.ReplaceAll(outcome, "_", " ")))
		}
	}
	if s.Failures > 0 {
		calls += fmt.Sprintf(", %s unsuccessful (%s)", humanize.Comma(s.Failures), strings.Join(failures, ", "))
	}
	if s.P50 > 0 {
		calls += fmt.Sprintf("; p50 %s, p95 %s", milliseconds(s.P50), milliseconds(s.P95))
	}
	a.printf("  %s", calls)
	a.printf("  %s, %s with no hit; %s learned", count(int(s.Searches), "search", "searches"), humanize.Comma(s.EmptySearches), count(s.Lessons, "query", "queries"))
	if s.Shortened > 0 {
		a.printf("  %s shortened, by %s in all", count(int(s.Shortened), "result", "results"), humanize.Bytes(uint64(s.BytesSaved)))
	}
	if s.Bypasses > 0 {
		a.printf("  %s that did a tool's job", count(int(s.Bypasses), "shell command", "shell commands"))
	}
	if s.Tokens.Tools > 0 {
		a.printf("\n%s", s.Tokens)
	}
	if len(s.Tools) > 0 {
		a.printf("\n%s", toolTable(s.Stats))
	}
	if len(s.Chains) > 0 {
		a.printf("\nChains:")
	}
	for _, c := range s.Chains {
		a.printf("  %s (%s)", strings.Join(c.Tools, " → "), count(int(c.Times), "time", "times"))
	}
}

func toolTable(s *usage.Stats) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tCALLS\tFAILED\tP50\tP95\tLAST USED\tCLIENTS")
	for _, t := range s.Tools[:min(len(s.Tools), shownTools)] {
		var clients []string
		for _, c := range t.Clients {
			clients = append(clients, c.Name)
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\t%s\n", t.Name, t.Calls.Calls, t.Failures, milliseconds(t.P50), milliseconds(t.P95), md.Time(t.LastUsed), md.List(clients, 3))
	}
	_ = table.Flush() // a Builder takes everything
	if more := len(s.Tools) - shownTools; more > 0 {
		fmt.Fprintf(&text, "and %d more, which --json prints", more)
	}
	return strings.TrimSpace(text.String())
}

func milliseconds(n float64) string {
	switch {
	case n == 0:
		return "-"
	case n < 10:
		return fmt.Sprintf("%.2g ms", n)
	}
	return fmt.Sprintf("%.0f ms", n)
}

// tokenCost compares the tool definitions that a model reads with each request.
type tokenCost struct {
	Tools int `json:"tools"`
	// Direct is the backends' tools, and Sextant its own whole list.
	Direct  int `json:"direct"`
	Sextant int `json:"sextant"`
	Saved   int `json:"saved_per_request"`
}

func (c *tokenCost) String() string {
	text := fmt.Sprintf("Listed directly, %s take %s in every request. Sextant's whole list takes %s",
		count(c.Tools, "tool", "tools"), count(c.Direct, "token", "tokens"), md.Number(c.Sextant))
	if c.Saved <= 0 {
		return text + ", and does not grow with more servers."
	}
	return text + ", which saves " + md.Number(c.Saved) + "."
}

// tokenCost counts what a model is shown of each tool: its name, description and input schema.
func (w *workspace) tokenCost(ctx context.Context) (*tokenCost, error) {
	engine, err := w.engine()
	if err != nil {
		return nil, err
	}
	tokens := func(name, description string, schema any) int {
		text, _ := json.Marshal(sdk.Tool{Name: name, Description: description, InputSchema: schema}) // it came as JSON
		return engine.Tokenizer().Count(string(text))
	}
	c := &tokenCost{}
	for _, name := range w.backends.Names() {
		tools, err := w.backends.Tools(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, t := range tools {
			c.Tools, c.Direct = c.Tools+1, c.Direct+tokens(t.Name, t.Description, t.InputSchema)
		}
	}

	g := w.gateway(engine.Tokenizer())
	defer g.Close()
	near, far := net.Pipe()
	defer near.Close()
	go mcp.New(engine, mcp.Options{Gateway: g}).ServeStdio(ctx, far, far) //nolint:errcheck // the client hears of any failure
	session, err := sdk.NewClient(&sdk.Implementation{Name: "sextant-cli"}, nil).Connect(ctx, &sdk.IOTransport{Reader: near, Writer: near}, nil)
	if err != nil {
		return nil, err
	}
	for t, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		c.Sextant += tokens(t.Name, t.Description, t.InputSchema)
	}
	c.Saved = c.Direct - c.Sextant
	return c, nil
}
