package main

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/text/md"
)

// auditing is what `sextant audit` is asked.
type auditing struct {
	ledger.EventFilter
	since string
	limit int
	all   bool
}

func (a *app) auditCommand() *cobra.Command {
	var ask auditing
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Show who wrote, who called which tool, and who was refused",
		Example: "  sextant audit --namespace growth --identity growth-ci --since 7d\n  sextant audit --all --action token",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if ask.limit < 1 {
				return usagef("--limit must be at least 1, not %d", ask.limit)
			}
			if ask.since != "" {
				var ok bool
				if ask.Since, ok = query.ParseTime(ask.since, time.Now()); !ok {
					return usagef("--since must be a time or a duration, such as 2026-03-01 or 7d, not %q", ask.since)
				}
			}
			page, err := a.events(cmd.Context(), ask)
			switch {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(page)
			case len(page.Events) == 0 && !ask.all:
				a.printf("No event matches in this namespace. --all has every namespace's, and the changes to tokens.")
			case len(page.Events) == 0:
				a.printf("No event matches.")
			default:
				a.printEvents(page)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&ask.Identity, "identity", "", "only the events of the token with this `name`")
	flags.StringVar(&ask.Action, "action", "", "only this `kind` of event, such as write, call or token")
	flags.StringVar(&ask.since, "since", "", "only events from this `time` on, such as 2026-03-01 or 7d")
	flags.StringVar(&ask.Before, "cursor", "", "go on where an earlier answer ended, with the `cursor` that it gave")
	flags.IntVar(&ask.limit, "limit", access.UsualPage, "the most events to show")
	flags.BoolVar(&ask.all, "all", false, "show every namespace's events, and the changes to tokens")
	return remotely(cmd)
}

func (a *app) events(ctx context.Context, ask auditing) (page access.Page, err error) {
	if a.remote != nil {
		values := url.Values{
			"identity": {ask.Identity}, "action": {ask.Action}, "cursor": {ask.Before},
			"limit": {strconv.Itoa(ask.limit)}, "all": {strconv.FormatBool(ask.all)},
		}
		if ask.since != "" {
			values.Set("since", ask.since)
		}
		err = a.remote.JSON(ctx, client.Request{Path: "/v1/audit", Query: values}, &page)
		return page, err
	}
	err = a.with(ctx, func(w *workspace) (err error) {
		if !ask.all {
			ask.Namespace = w.Namespace()
		}
		page, err = access.Events(ctx, w.Store(), ask.EventFilter, ask.limit)
		return err
	})
	return page, err
}

func (a *app) printEvents(page access.Page) {
	rows := [][]string{{"TIME", "IDENTITY", "NAMESPACE", "ACTION", "TARGET", "OUTCOME", "DETAIL"}}
	for _, e := range page.Events {
		rows = append(rows, []string{md.Time(e.Time), e.Identity, cmp.Or(e.Namespace, "-"), e.Action, e.Target, e.Outcome, e.Detail})
	}
	if a.printRows(rows); page.Next != "" {
		a.printf("There are older events: go on with --cursor %s", page.Next)
	}
}
