package monitoring

import (
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// want is a link that an alert or a dashboard has if the graph holds its other end:
// what some labels name, or else the runbook of an alert.
type want struct {
	From    string `json:"from"`
	Line    int    `json:"line,omitempty"`
	Labels  labels `json:"labels,omitempty"`
	Alert   string `json:"alert,omitempty"`
	Runbook string `json:"runbook,omitempty"`
}

func (f *file) want(w want) {
	anywhere := w
	anywhere.Line = 0
	if key := reader.JSON(anywhere); !f.wanted[key] {
		f.wanted[key], f.wants = true, append(f.wants, w)
	}
}

func prepare(g *graph.Graph) func(*reader.Extract) {
	m, documents := newMatcher(g), sync.OnceValue(func() map[string][]graph.ID { return documentsByName(g) })
	return func(x *reader.Extract) {
		var wants []want
		if json.Unmarshal([]byte(x.Rules), &wants) != nil || len(x.Entities) == 0 { // it has none
			return
		}
		forget(x)
		linked := map[[2]string]bool{}
		link := func(source, typ, target string, line int) bool {
			if linked[[2]string{source, target}] {
				return false
			}
			linked[[2]string{source, target}] = true
			x.Edges = append(x.Edges, graph.Edge{Source: source, Target: target, Type: typ})
			if len(x.Sites) > 0 {
				x.Sites = append(x.Sites, graph.Located{Subject: source, Target: target, Site: graph.Site{Path: x.Sites[0].Path, Line: line, Repository: x.Repository}})
			}
			return true
		}
		for _, w := range wants {
			for _, id := range m.match(w.Labels, x.Repository) {
				link(w.From, graph.EdgeMonitors, g.LastingName(id), w.Line)
			}
			if w.Alert == "" {
				continue
			}
			for _, id := range runbooks(g, documents(), w, x.Repository) {
				if link(g.LastingName(id), graph.EdgeDocuments, w.From, w.Line) {
					x.Documents = append(x.Documents, copies(g, id, w.From)...)
				}
			}
		}
	}
}

// forget takes out of an extract what was inferred before.
func forget(x *reader.Extract) {
	gone := map[[2]string]bool{}
	x.Edges = slices.DeleteFunc(x.Edges, func(e graph.Edge) bool {
		inferred := e.Type == graph.EdgeMonitors || e.Type == graph.EdgeDocuments
		gone[[2]string{e.Source, e.Target}] = inferred
		return inferred
	})
	x.Sites = slices.DeleteFunc(x.Sites, func(l graph.Located) bool { return gone[[2]string{l.Subject, l.Target}] })
	x.Documents = nil
}

// copies returns a document's text as the Markdown reader would attach it to an alert that it mentions, so that the two are one.
func copies(g *graph.Graph, document graph.ID, alert string) (all []graph.Document) {
	for _, a := range g.Documents(document) {
		if d := *a.Document; d.SourceID == pathOf(g, document) {
			d.Entity, d.Properties = alert, graph.NewProperties(map[string]any{graph.KeyInferred: true, graph.KeyAuthor: d.Properties.Get(graph.KeyAuthor)})
			all = append(all, d)
		}
	}
	return all
}

func pathOf(g *graph.Graph, document graph.ID) string {
	return g.Entity(document).Properties.Get(graph.KeyPath)
}

// steps returns the parts of a path from the last, spelt so that a site's address and its source file agree.
func steps(file string) (parts []string) {
	for _, ending := range []string{"/", ".md", ".mdx", ".markdown", ".html", "/index", "/_index", "/readme"} {
		file = strings.TrimSuffix(strings.ToLower(file), ending)
	}
	for _, part := range slices.Backward(strings.Split(file, "/")) {
		parts = append(parts, strings.ReplaceAll(naming.Slug(part), "-", ""))
	}
	return parts
}

func documentsByName(g *graph.Graph) map[string][]graph.ID {
	all := map[string][]graph.ID{}
	for id := range g.OfType(graph.KindDocument) {
		if name := steps(pathOf(g, id))[0]; name != "" {
			all[name] = append(all[name], id)
		}
	}
	return all
}

// runbooks finds the document whose path ends most as an alert's link does, or else the one that is named after the alert.
// A name alone is too weak for a link, unless it is the alert's or the link is a path in the repository.
func runbooks(g *graph.Graph, documents map[string][]graph.ID, w want, repository string) (best []graph.ID) {
	own, most := steps(w.Alert)[0], 0
	if u, err := url.Parse(w.Runbook); err == nil && u.Path != "" {
		wanted := steps(path.Clean(u.Path))
		for _, id := range documents[wanted[0]] {
			have, n := steps(pathOf(g, id)), 0
			for n < min(len(have), len(wanted)) && have[n] == wanted[n] {
				n++
			}
			switch {
			case n == 1 && len(have) > 1 && len(wanted) > 1 && wanted[0] != own && !strings.Contains(strings.ToLower(pathOf(g, id)), "book"):
			case n > most:
				most, best = n, []graph.ID{id}
			case n == most:
				best = append(best, id)
			}
		}
	}
	if len(best) == 0 {
		best = documents[own]
	}
	if best = naming.Nearest(g, repository, best); len(best) > 1 {
		return nil
	}
	return best
}

// concerned reports the files whose links a change may alter.
func concerned(c reader.Change) func(origin, rules string) bool {
	documents := map[string]bool{}
	for _, id := range c.Changed {
		for _, g := range []*graph.Graph{c.Before, c.Graph} {
			if g.Entity(id) != nil && g.Type(id) == graph.KindDocument {
				documents[steps(pathOf(g, id))[0]] = true
			}
		}
	}
	names := matchable(c)
	if !names && len(documents) == 0 {
		return nil
	}
	return func(_, rules string) bool {
		var wants []want
		_ = json.Unmarshal([]byte(rules), &wants) // a file may have none
		return slices.ContainsFunc(wants, func(w want) bool {
			link, _, _ := strings.Cut(w.Runbook, "#")
			link, _, _ = strings.Cut(link, "?")
			return names && len(w.Labels) > 0 || w.Alert != "" && (documents[steps(w.Alert)[0]] || documents[steps(link)[0]])
		})
	}
}

// matchable reports whether a change may alter what labels name.
func matchable(c reader.Change) bool {
	return slices.ContainsFunc(c.Changed, func(id graph.ID) bool {
		kind := c.Graph.Type(id)
		if c.Graph.Entity(id) == nil {
			kind = c.Before.Type(id)
		}
		return kind != graph.KindColumn && kind != graph.KindDocument && c.Renamed(id) ||
			kind == graph.KindService && c.Before.Entity(id).Properties.Get(graph.KeyHosts) != c.Graph.Entity(id).Properties.Get(graph.KeyHosts)
	})
}
