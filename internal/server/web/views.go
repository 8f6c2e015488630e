package web

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/sextant/sextant/internal/query"
)

const (
	hitsOnPage    = 25
	suggestions   = 8
	changesOnPage = 50
	fewOmissions  = 40
	fewRanked     = 200
)

func home(p *page) error {
	p.Title, p.Section = "Overview", "home"
	overview, err := p.space.Engine.Overview(p.ctx)
	if err != nil {
		return err
	}
	if overview.Entities+overview.Placeholders == 0 {
		return p.render(http.StatusOK, "welcome", nil)
	}
	return p.render(http.StatusOK, "home", overview)
}

type searchView struct {
	*query.Found
	Census query.Census
	Pager  pager
}

func search(p *page) (err error) {
	p.Title, p.Section = "Search", "search"
	args := p.args("text", "types", "source", "mode")
	args["size"], args["offset"] = hitsOnPage, p.offset()
	var v searchView
	if v.Found, err = p.space.Engine.Search(p.ctx, args); err != nil {
		return err
	}
	if v.Census, err = p.space.Engine.Census(p.ctx); err != nil {
		return err
	}
	v.Pager = p.pager(v.Total, hitsOnPage)
	return p.render(http.StatusOK, "search", v)
}

// suggest gives the options of the search box at the top of every view.
func suggest(p *page) error {
	found, err := p.space.Engine.Search(p.ctx, map[string]any{"text": p.Query.Get("text"), "size": hitsOnPage})
	if err != nil {
		return err
	}
	// Half a name is being completed, more likely than searched for.
	typed := strings.ToLower(strings.TrimSpace(p.Query.Get("text")))
	var completions, others []query.Match
	for _, hit := range found.Hits {
		if strings.HasPrefix(strings.ToLower(hit.Name), typed) {
			completions = append(completions, hit)
		} else {
			others = append(others, hit)
		}
	}
	found.Hits = append(completions, others...)[:min(len(found.Hits), suggestions)]
	return p.render(http.StatusOK, "suggestions", found)
}

type historyView struct {
	Revisions [][]query.Change
	Notes     []string
	Pager     pager
}

// history lists the changes to an entity and all upstream of it or, with no URN, to the whole graph.
func (p *page) history(urn string) (*historyView, error) {
	h, err := p.space.Engine.History(p.ctx, map[string]any{"urn": urn, "since": p.Query.Get("since"), "offset": p.offset()}, changesOnPage)
	if err != nil {
		return nil, err
	}
	v := &historyView{Notes: h.Notes, Pager: p.pager(h.Total, changesOnPage)}
	for i, c := range h.Changes {
		if i == 0 || c.Revision != h.Changes[i-1].Revision {
			v.Revisions = append(v.Revisions, nil)
		}
		last := &v.Revisions[len(v.Revisions)-1]
		*last = append(*last, c)
	}
	return v, nil
}

func changes(p *page) error {
	p.Title, p.Section = "Changes", "home"
	v, err := p.history("")
	if err != nil {
		return err
	}
	return p.render(http.StatusOK, "changes", v)
}

type inspectView struct {
	*Inspection       // nil until a task is typed
	Intent            string
	Shares            []share
	Shown, Considered int
	Omissions         int
	Examples          []string
}

// share is a part of an answer, with the tokens that come before it.
type share struct {
	Part
	Start int
}

func inspect(p *page) (err error) {
	p.Title, p.Section = "Context inspector", "inspect"
	v := inspectView{Intent: cmp.Or(p.Query.Get("intent"), "general")}
	if strings.TrimSpace(p.Query.Get("query")) == "" {
		if v.Examples, err = p.examples(); err != nil {
			return err
		}
		return p.render(http.StatusOK, "inspect", v)
	}
	if v.Inspection, err = inspection(p.ctx, p.space.Engine, p.args("query", "intent", "token_budget", "seed_urns", "depth")); err != nil {
		return err
	}
	start := 0
	for _, part := range v.Parts {
		v.Shares, start = append(v.Shares, share{part, start}), start+part.Tokens
	}
	for _, r := range v.Ranked {
		if r.Shown {
			v.Shown++
		}
	}
	v.Considered, v.Ranked = len(v.Ranked), v.Ranked[:min(len(v.Ranked), fewRanked)]
	v.Omissions, v.Omitted = len(v.Omitted), v.Omitted[:min(len(v.Omitted), fewOmissions)]
	return p.render(http.StatusOK, "inspect", v)
}

// examples makes up tasks about this graph's best-connected entities.
func (p *page) examples() (tasks []string, err error) {
	found, err := p.space.Engine.Search(p.ctx, map[string]any{"types": "table,service,dashboard,api", "size": 3})
	if err != nil {
		return nil, err
	}
	for i, hit := range found.Hits {
		tasks = append(tasks, strings.Replace([]string{"Why is NAME stale?", "What breaks if I change NAME?", "Who owns NAME?"}[i], "NAME", hit.Name, 1))
	}
	return tasks, nil
}
