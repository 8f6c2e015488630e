package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/checkout"
	"github.com/sextant/sextant/internal/workspace/sources"
)

func (a *app) originsCommand() *cobra.Command {
	list := &cobra.Command{
		Use: "list", Short: "List who asserts what is in the graph, and whether their files have changed", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			listing, err := a.origins(cmd.Context())
			if err != nil {
				return err
			}
			return a.printOrigins(listing)
		},
	}
	a.demoFlag(list)
	remove := a.originCommand("remove", "Remove all that an origin asserts", sources.Remove, func(name string) client.Request {
		return client.Request{Method: http.MethodDelete, Path: "/v1/origin", Query: url.Values{"name": {name}}}
	})
	purge := a.originCommand("purge", "Remove an origin, and erase all that it ever said from history, the index and the disk", sources.Purge, nil)
	purge.PostRun = func(*cobra.Command, []string) {
		a.notef("Its facts are erased. Earlier backups still hold them, and importing its file again brings them back.")
	}
	var to int64
	revert := a.originCommand("revert", "Undo an origin's latest import or removal",
		func(ctx context.Context, c *catalog.Catalog, name string) (catalog.Outcome, error) {
			return c.Revert(ctx, name, to)
		},
		func(name string) client.Request {
			return client.Request{Method: http.MethodPost, Path: "/v1/origin/revert", Query: url.Values{"name": {name}, "to": {fmt.Sprint(to)}}}
		})
	revert.Flags().Int64Var(&to, "to", -1, "go back to what it said at this `revision`")
	revert.Flag("to").DefValue = "0" // so that help shows no default

	cmd := &cobra.Command{Use: "origins", Short: "List, remove or revert the files and projects that facts came from", Args: cobra.NoArgs, RunE: list.RunE}
	cmd.AddCommand(remotely(list), remotely(remove), remotely(revert), purge)
	return remotely(cmd)
}

// originCommand makes a command that changes one origin, named as listed or by its file's path.
func (a *app) originCommand(use, short string, change func(context.Context, *catalog.Catalog, string) (catalog.Outcome, error), request func(string) client.Request) *cobra.Command {
	return &cobra.Command{Use: use + " ORIGIN", Short: short, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		var outcome catalog.Outcome
		if a.remote != nil {
			outcome, err = a.changeOnServer(ctx, args[0], request)
		} else {
			err = a.with(ctx, func(w *workspace) error {
				ofPath, err := checkout.OriginOf(ctx, args[0])
				if err != nil {
					return err
				}
				name, err := w.OriginNamed(ctx, args[0], ofPath)
				if err == nil {
					outcome, err = change(ctx, w.Catalog, name)
				}
				return err
			})
		}
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(outcome)
		}
		a.printOutcome(outcome.Origin, outcome, false)
		return nil
	}}
}

// changeOnServer tries a name as it is, and then as the path of a file that was imported from here.
func (a *app) changeOnServer(ctx context.Context, name string, request func(string) client.Request) (outcome catalog.Outcome, err error) {
	err = a.remote.JSON(ctx, request(name), &outcome)
	if e, ok := errors.AsType[*query.Error](err); ok && e.Code == query.NotFound {
		if origin, pathErr := checkout.OriginOf(ctx, name); pathErr == nil {
			again := a.remote.JSON(ctx, request(origin), &outcome)
			if e, ok := errors.AsType[*query.Error](again); !ok || e.Code != query.NotFound {
				err = again
			}
		}
	}
	return outcome, err
}

func (a *app) origins(ctx context.Context) (listing sources.Listing, err error) {
	if a.remote != nil {
		err = a.remote.JSON(ctx, client.Request{Path: "/v1/origins"}, &listing)
		return listing, err
	}
	err = a.with(ctx, func(w *workspace) error {
		s, err := w.Snapshot(ctx)
		if err == nil {
			listing = sources.List(s)
		}
		return err
	})
	return listing, err
}

func (a *app) printOrigins(listing sources.Listing) error {
	if a.json {
		return a.printJSON(listing)
	}
	rows := listing.Origins
	if len(rows) == 0 {
		a.printf("The graph is empty. Fill it with: %s", a.suggest("ingest PATH"))
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ORIGIN\tFORMAT\tENTITIES\tEDGES\tDOCUMENTS\tREVISION\tTIME\tFILES")
	for _, r := range rows {
		files := ""
		if len(r.Missing) > 0 {
			files = filepath.Base(r.Missing[0]) + " is gone"
		} else if len(r.Modified) > 0 {
			files = filepath.Base(r.Modified[0]) + " has changed"
		}
		if r.Revision == 0 {
			fmt.Fprintf(table, "%s\t%s\t-\t-\t-\t-\t-\t%s\n", md.Line(r.Name), r.Format, md.Line(files))
			continue
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s\n", md.Line(r.Name), r.Format, r.Entities, r.Edges, r.Documents, r.Revision, md.Time(r.Time), md.Line(files))
	}
	return table.Flush()
}
