package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/keywords"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/search"
)

const (
	maxHits = 100
	// signedHits is how many hits have a signature.
	signedHits = 3
	// spareHits stand in for those that the graph has but this process may not call.
	spareHits = 20
)

func (a *asking) search() (string, error) {
	event := activity.Search{Client: a.client.Client, Calls: a.pool.who.Calls, Time: time.Now(), Query: strings.TrimSpace(a.args.Query)}
	if event.Query == "" {
		return "", errors.New("query is empty: say what the tool should do, or use list_capabilities")
	}
	limit := cmp.Or(int(a.args.Limit), a.config.DefaultTopK)
	if clamped := min(max(limit, 1), maxHits); clamped != limit {
		a.note("limit %d is out of range and was clamped to %d.", limit, clamped)
		limit = clamped
	}
	var (
		statuses []backend.Status
		hits     []tool
		total    int
	)
	for notes, again := a.notes, true; again; again = total == 0 && a.awaitMore(a.ctx, statuses) {
		var err error
		if statuses, err = a.chosenServers(); err != nil {
			return "", err
		}
		a.notes = notes
		if hits, total, err = a.rank(event.Query, statuses, limit, nil); err != nil {
			return "", err
		}
	}
	sure := len(hits)
	if sure < min(limit, signedHits) && a.config.MinConfidence == nil {
		var err error
		if hits, err = a.withWeak(hits, event.Query, statuses, min(limit, signedHits)); err != nil {
			return "", err
		}
	}
	for _, line := range troubles(statuses) {
		a.note("%s", line)
	}
	if len(hits) > 0 {
		if err := a.mentionInstructions(hits[0].server); err != nil {
			return "", err
		}
	}

	p := &assemble.Page{Head: []string{"# " + md.Count(total, "tool") + " found"}, Beyond: map[string]int{"tool": total - sure}}
	if total == 0 && len(hits) > 0 {
		p.Head = append(p.Head, fmt.Sprintf("No tool matches %s well. These come nearest; list_capabilities has all.", md.Code(md.Clip(event.Query, 120))))
	} else if total == 0 {
		p.Head = append(p.Head, fmt.Sprintf("No tool matches %s. Try other words, or list_capabilities.", md.Code(md.Clip(event.Query, 120))))
	}
	var last *assemble.Item
	for i, t := range hits {
		event.Hits = append(event.Hits, t.String())
		last = p.Add(assemble.Item{Text: a.hitLine(t, i, i >= sure), Kind: "tool", Needs: []*assemble.Item{last}})
		if !a.config.ProgressiveDisclosure {
			p.Add(assemble.Item{Extends: last, Text: "\n  " + string(t.InputSchema), Kind: "schema"})
		}
	}
	p.Fetch = func() string {
		if last.Shown() && a.config.ProgressiveDisclosure {
			return "Raise limit."
		}
		return "Raise limit or token_budget."
	}
	event.Duration = time.Since(event.Time)
	if o := a.events.observer; o != nil {
		for _, line := range o.Suggest(event) {
			p.Add(assemble.Item{Text: line, Needs: []*assemble.Item{last}})
		}
	}
	a.events.add(func(o activity.Observer) { o.Searched(event) })
	return a.pack(p)
}

// chosenServers describes the server that was asked for, or else all.
func (a *asking) chosenServers() ([]backend.Status, error) {
	statuses, err := a.statuses(a.ctx)
	if err != nil || a.args.Server == "" {
		return statuses, err
	}
	name, err := a.serverNamed(a.args.Server)
	return slices.DeleteFunc(statuses, func(s backend.Status) bool { return s.Name != name }), err
}

// withWeak fills a list up with tools that are weak matches. Those of the server whose name and
// instructions fit the query best come first, whatever their own words: "remember" fits a server of memories.
func (a *asking) withWeak(hits []tool, query string, servers []backend.Status, limit int) ([]tool, error) {
	notes := a.notes
	weak, _, err := a.rank(query, servers, spareHits, new(0.0))
	if a.notes = notes; err != nil {
		return nil, err
	}
	var fittest []tool
	asked, best := keywords.Stems(query), 0
	for _, s := range servers {
		listing, err := a.pool.Listing(a.ctx, s.Name)
		if err != nil {
			return nil, err
		}
		name, about, fit := keywords.Stems(s.Name+" "+listing.Name), keywords.Stems(listing.Instructions), 0
		for _, stem := range asked {
			if slices.Contains(name, stem) {
				fit += 2
			} else if slices.Contains(about, stem) {
				fit++
			}
		}
		if fit > best || len(servers) == 1 {
			fittest, best = slices.DeleteFunc(slices.Clone(weak), func(t tool) bool { return t.server != s.Name }), fit
			for _, t := range listing.Tools {
				fittest = append(fittest, tool{s.Name, t})
			}
		}
	}
	for _, t := range append(fittest, weak...) {
		if len(hits) < limit && !slices.ContainsFunc(hits, func(h tool) bool { return h.String() == t.String() }) {
			hits = append(hits, t)
		}
	}
	return hits, nil
}

// rank returns the best of some servers' tools for a query, and how many match. A confidence, if given, replaces the configured one.
func (a *asking) rank(query string, servers []backend.Status, limit int, confidence *float64) (hits []tool, total int, err error) {
	q := search.Query{Text: query, Mode: "hybrid", Types: []string{"tool"}, Size: limit + spareHits, MinConfidence: confidence}
	for _, s := range servers {
		q.Prefixes = append(q.Prefixes, backend.ToolURN(s.Name, ""))
		if qualified(query, s.Name) && query[len(s.Name)] == '.' && !strings.Contains(query, " ") {
			q.Text = s.Name + ":" + query[len(s.Name)+1:]
		}
	}
	if len(servers) == 0 {
		return nil, 0, nil
	}
	if err := a.pool.Mirror(a.ctx, a.catalog); err != nil {
		a.note("the backends' latest tools may be missing: %s", md.Brief(err.Error(), 200))
	}
	results, err := a.catalog.Search(a.ctx, q)
	if err != nil {
		return nil, 0, err
	}
	if results.Degraded != "" {
		a.note("%s", md.Line(results.Degraded))
	}
	if results.Corrected != "" {
		a.note("searched for %s.", md.Code(md.Clip(results.Corrected, 120)))
	}
	listings := map[string]backend.Listing{}
	for _, h := range results.Hits {
		server, name, _ := strings.Cut(strings.TrimPrefix(h.URN, "tool:"), ":")
		listing, ok := listings[server]
		if !ok {
			if listing, err = a.pool.Listing(a.ctx, server); err != nil {
				return nil, 0, err
			}
			listings[server] = listing
		}
		if t, ok := listing.Tool(name); !ok {
			results.Total--
		} else if hits = append(hits, tool{server, t}); len(hits) == limit {
			break
		}
	}
	return hits, results.Total, nil
}

func (a *asking) hitLine(t tool, place int, weak bool) string {
	name := t.String()
	if (place < signedHits || slices.Contains(a.events.hot(), name)) && a.config.ProgressiveDisclosure {
		name += t.shape().Signature()
	}
	marks := a.heldMark(t)
	if weak {
		marks += " (weak match)"
	}
	return "- " + md.Code(name) + marks + a.brief(cmp.Or(t.Description, t.Title))
}

// brief returns the first words of a description, to go on from a name. It
// stops at the end of a paragraph, after which most list their arguments.
func (a *asking) brief(description string) string {
	const bytesPerWord = 8 // bounds text that has no spaces
	limit := a.config.DescWords
	paragraph, _, _ := strings.Cut(strings.TrimSpace(description), "\n\n")
	words := strings.Fields(md.Clip(paragraph, 32*limit))
	if len(words) == 0 {
		return ""
	}
	text := strings.Join(words[:min(limit, len(words))], " ")
	if len(words) > limit && !strings.HasSuffix(text, ".") {
		text += "…"
	}
	if len(words) < limit/2+1 || len(text) > 2*bytesPerWord*limit {
		text = md.Clip(text, bytesPerWord*limit)
	}
	return ": " + md.Line(text)
}
