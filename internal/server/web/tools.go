package web

import (
	"net/http"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/usage"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/server/access"
)

const (
	chartedDays = 14
	toolsOnPage = 25
	fewUsers    = 4
)

type toolsView struct {
	Backends []backendRow
	// Hidden is set if there are backends that the identity may not call. It does not see their state,
	// which is the gateway's. Their tools and use are facts of the graph, which whoever may read sees everywhere.
	Hidden bool
	// Pending are the tools that have changed since they were approved, and Held is set if they cannot be called.
	Pending []backend.Drift
	Held    bool
	Days    int
	Calls   usage.Calls
	Charts  []chart
	Stats   *usage.Stats
	Savings *Savings
	Tools   []toolRow
	Notes   []string
	Pager   pager
}

// Saved is the tokens saved with each request.
func (v toolsView) Saved() int { return v.Savings.Direct - v.Savings.Sextant }

type backendRow struct {
	backend.Status
	Calls, Failures int64
}

type toolRow struct {
	describe.Card
	Backend   string
	Barred    bool // the identity may not call it
	Use       usage.Calls
	Users     []ToolUser
	MoreUsers int
}

func (s *site) tools(p *page) (err error) {
	p.Title, p.Section = "Tools", "tools"
	who, v := access.From(p.ctx), toolsView{Days: chartedDays}
	all, err := p.space.Backends.Statuses(p.ctx)
	if err != nil {
		return err
	}
	if v.Stats, err = p.space.Usage.Stats(p.ctx, chartedDays); err != nil {
		return err
	}
	for _, b := range all {
		if !who.Calls(b.Name) {
			v.Hidden = true
			continue
		}
		drifts, err := p.space.Backends.Drift(p.ctx, b.Name)
		if err != nil {
			return err
		}
		row := backendRow{Status: b}
		for _, t := range v.Stats.Tools { // which also has the tools of a backend that never listed any
			if strings.HasPrefix(t.Name, b.Name+":") {
				row.Calls, row.Failures = row.Calls+t.Calls.Calls, row.Failures+t.Failures
			}
		}
		v.Backends, v.Pending = append(v.Backends, row), append(v.Pending, drifts...)
	}
	days, calls, err := p.space.Usage.Daily(p.ctx, chartedDays)
	if err != nil {
		return err
	}
	v.Calls, v.Charts, v.Held = calls, charts(days, calls), p.space.Backends.Config().PinTools
	// Measuring reads every tool, and a search as you type shows only the list.
	if s.Savings != nil && len(all) > 0 && !v.Hidden && p.c.GetHeader("Sextant-Part") == "" {
		savings, err := s.Savings(p.ctx)
		if err != nil {
			return err
		}
		v.Savings = &savings
	}
	if err := p.findTools(&v, who); err != nil {
		return err
	}
	return p.render(http.StatusOK, "tools", v)
}

func (p *page) findTools(v *toolsView, who *access.Identity) error {
	found, err := p.space.Engine.Search(p.ctx, map[string]any{
		"text": p.Query.Get("text"), "types": "tool", "mode": "hybrid", "size": toolsOnPage, "offset": p.offset(),
	})
	if err != nil {
		return err
	}
	v.Notes, v.Pager = found.Notes, p.pager(found.Total, toolsOnPage)
	for _, hit := range found.Hits {
		users, name := usersOf(found.View, found.View.Lookup(hit.URN)), strings.TrimPrefix(hit.URN, "tool:")
		row := toolRow{Card: hit.Card, Users: users[:min(len(users), fewUsers)], MoreUsers: max(0, len(users)-fewUsers)}
		if server, _, ok := strings.Cut(name, ":"); ok {
			row.Backend, row.Barred = server, !who.Calls(server)
		}
		if i := slices.IndexFunc(v.Stats.Tools, func(t *usage.Tool) bool { return t.Name == name }); i >= 0 {
			row.Use = v.Stats.Tools[i].Calls
		}
		v.Tools = append(v.Tools, row)
	}
	return nil
}
