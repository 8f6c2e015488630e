package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/client"
)

func (a *app) statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Count what the graph holds, and what was not read",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.remote != nil {
				var s query.Status
				if err := a.remote.JSON(cmd.Context(), client.Request{Path: "/v1/status"}, &s); err != nil {
					return err
				}
				return a.printStatus(a.remote.String(), s)
			}
			return a.with(cmd.Context(), func(w *workspace) error {
				s, err := w.coverage(cmd.Context())
				if err != nil {
					return err
				}
				return a.printStatus(w.Location(), s)
			})
		},
	}
	a.demoFlag(cmd)
	return remotely(cmd)
}

func (a *app) printStatus(where string, s query.Status) error {
	if a.json {
		return a.printJSON(s)
	}
	a.printf("%s at revision %d: %s", where, s.Revision, sizeOf(s.Entities, s.Edges, s.Documents))
	for _, name := range slices.SortedFunc(maps.Keys(s.Types), func(x, y string) int {
		return cmp.Or(cmp.Compare(s.Types[y], s.Types[x]), cmp.Compare(x, y))
	}) {
		a.printf("%9s  %s", humanize.Comma(int64(s.Types[name])), name)
	}
	if s.PendingEmbeddings > 0 {
		a.printf("%s yet to be embedded", count(s.PendingEmbeddings, "text is", "texts are"))
	}
	for _, r := range s.Repositories {
		a.printf("%s", r)
		for _, gap := range r.Gaps {
			a.printf("  %s", gap.Message)
		}
	}
	for _, gap := range s.Gaps {
		// The gaps of one code are counted for each repository above.
		if !slices.ContainsFunc(s.Repositories, func(r query.Coverage) bool {
			return slices.ContainsFunc(r.Gaps, func(g impact.Gap) bool { return g.Code == gap.Code })
		}) {
			a.printf("%s", gap.Message)
		}
	}
	return nil
}

func (w *workspace) coverage(ctx context.Context) (query.Status, error) {
	engine, err := w.engine()
	if err != nil {
		return query.Status{}, err
	}
	return engine.Status(ctx)
}

func sizeOf(entities, edges, documents int) string {
	return fmt.Sprintf("%s, %s and %s",
		count(entities, "entity", "entities"), count(edges, "edge", "edges"), count(documents, "document", "documents"))
}

// release is set by the linker in a release's build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return release
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			if a.json {
				return a.printJSON(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
			}
			a.printf("sextant %s %s %s", version(), runtime.Version(), platform)
			return nil
		},
	}
}
