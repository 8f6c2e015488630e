package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/assemble/gather"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/query"
)

// Inspection is an answer of assemble_context, with how it came to be.
type Inspection struct {
	query.Assembled
	// Parts are the text divided at its headings. Their tokens add up to the whole's.
	Parts  []Part
	Ranked []Ranked // the best first
	// Omitted are the texts that did not fit, the most worthy first. LeftOut counts
	// them by kind, together with what was never written out.
	Omitted []Omission
	LeftOut map[string]int
}

// Part is a stretch of an answer.
type Part struct {
	Title, Text string
	Tokens      int
}

// Ranked is an entity that was considered for an answer.
type Ranked struct {
	describe.Card
	gather.Ranked
}

// Omission is a text that did not fit, or not whole.
type Omission struct {
	Kind, Text string
	Tokens     int
	Cut        bool
}

// inspection asks assemble_context, and takes its answer apart.
func inspection(ctx context.Context, e *query.Engine, args map[string]any) (*Inspection, error) {
	a, v, err := query.Read[query.Assembled](ctx, e, args)
	if err != nil {
		return nil, err
	}
	in := &Inspection{Assembled: a, Parts: parts(a.Text, e.Tokenizer())}
	for _, r := range a.Layout.Ranked() {
		in.Ranked = append(in.Ranked, Ranked{v.Card(r.ID), r})
	}
	var items []*assemble.Item
	items, in.LeftOut = a.Layout.Page.LeftOut()
	for _, it := range items {
		in.Omitted = append(in.Omitted, Omission{it.Kind, it.Text, e.Tokenizer().Count(it.Text), it.Shown()})
	}
	return in, nil
}

// parts divides an answer at its headings and its foot, which ingested text cannot forge.
// A token never spans a line break and the start of a word after it, so the counts add up.
func parts(text string, tokenizer *assemble.Tokenizer) []Part {
	parts := []Part{{Title: "Summary"}}
	start, end := 0, 0
	for line := range strings.Lines(text) {
		title, opens := strings.CutPrefix(strings.TrimSpace(line), "## ")
		if opens = opens && line[0] == '#'; strings.HasPrefix(line, "Truncated: ") {
			title, opens = "Closing note", true
		}
		if opens {
			parts, start = append(parts, Part{Title: title}), end
		}
		end += len(line)
		parts[len(parts)-1].Text = text[start:end]
	}
	for i := range parts {
		parts[i].Tokens = tokenizer.Count(parts[i].Text)
	}
	return parts
}

type inspectView struct {
	*Inspection // nil until a task is typed
	Intent      string
	Shares      []share
	Shown       int
	Examples    []string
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
