package web

import (
	"net/http"
	"strings"

	"github.com/sextant/sextant/internal/query"
)

const (
	hitsOnPage  = 25
	suggestions = 8
)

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
