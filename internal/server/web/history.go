package web

import (
	"net/http"

	"github.com/sextant/sextant/internal/query"
)

const changesOnPage = 50

type historyView struct {
	*query.History
	Since string
	// Groups are the changes of one revision, or one commit.
	Groups [][]query.Change
	Pager  pager
}

// history lists the changes to an entity and all upstream of it or, with no URN, to the whole graph.
func (p *page) history(urn string) (*historyView, error) {
	h, err := p.space.Engine.History(p.ctx, map[string]any{"urn": urn, "since": p.Query.Get("since"), "offset": p.offset()}, changesOnPage)
	if err != nil {
		return nil, err
	}
	v := &historyView{History: h, Since: p.Query.Get("since"), Pager: p.pager(h.Total, changesOnPage)}
	for i, c := range h.Changes {
		if i == 0 || c.Commit != nil || c.Revision != h.Changes[i-1].Revision {
			v.Groups = append(v.Groups, nil)
		}
		last := &v.Groups[len(v.Groups)-1]
		*last = append(*last, c)
	}
	return v, nil
}

func changes(p *page) error {
	p.Title, p.Section = "Changes", "changes"
	v, err := p.history("")
	if err != nil {
		return err
	}
	return p.render(http.StatusOK, "changes", v)
}
