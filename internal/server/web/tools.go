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
	Backends []backend.Status
	// Hidden is set if there are backends that the identity may not call, and so does not see.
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

type toolRow struct {
	describe.Card
	Backend   string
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
	v.Backends = slices.DeleteFunc(slices.Clone(all), func(b backend.Status) bool { return !who.Calls(b.Name) })
	v.Hidden = len(v.Backends) < len(all)
	v.Held = p.space.Backends.Config().PinTools
	for _, b := range v.Backends {
		drifts, err := p.space.Backends.Drift(p.ctx, b.Name)
		if err != nil {
			return err
		}
		v.Pending = append(v.Pending, drifts...)
	}
	sees := func(tool string) bool {
		name, _, _ := strings.Cut(tool, ":")
		return who.Calls(name)
	}
	days, calls, err := p.space.Usage.Daily(p.ctx, chartedDays, sees)
	if err != nil {
		return err
	}
	v.Calls, v.Charts = calls, charts(days, calls)
	if v.Stats, err = p.space.Usage.Stats(p.ctx, chartedDays); err != nil {
		return err
	}
	// Measuring reads every tool, and a search as you type shows only the list.
	if s.Savings != nil && len(all) > 0 && !v.Hidden && p.c.GetHeader("Sextant-Part") == "" {
		savings, err := s.Savings(p.ctx)
		if err != nil {
			return err
		}
		v.Savings = &savings
	}
	if err := p.findTools(&v, sees); err != nil {
		return err
	}
	return p.render(http.StatusOK, "tools", v)
}

func (p *page) findTools(v *toolsView, sees func(tool string) bool) error {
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
			row.Backend = server
		}
		if i := slices.IndexFunc(v.Stats.Tools, func(t *usage.Tool) bool { return t.Name == name }); i >= 0 && sees(name) {
			row.Use = v.Stats.Tools[i].Calls
		}
		v.Tools = append(v.Tools, row)
	}
	return nil
}
