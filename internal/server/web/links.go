package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// EntityPath returns the path of an entity's page.
func EntityPath(urn string) string {
	segments, separator := strings.Split(urn, "/"), "/"
	// Browsers and proxies would tidy these away.
	if slices.ContainsFunc(segments, func(s string) bool { return s == "" || s == "." || s == ".." }) {
		separator = "%2F"
	}
	for i := range segments {
		segments[i] = url.PathEscape(segments[i])
	}
	return "/entity/" + strings.Join(segments, separator)
}

func (p *page) urn() string { return strings.TrimPrefix(p.c.Param("urn"), "/") }

// With returns this view's URL with some parameters, given as name and value, set.
// An empty value removes one. Paging starts again, unless it is what is set.
func (p *page) With(pairs ...string) string {
	q := maps.Clone(p.Query)
	q.Del("offset")
	for pair := range slices.Chunk(pairs, 2) {
		if q.Set(pair[0], pair[1]); pair[1] == "" {
			q.Del(pair[0])
		}
	}
	return p.at(q)
}

func (p *page) at(q url.Values) string {
	return strings.TrimSuffix(p.c.Request.URL.EscapedPath()+"?"+q.Encode(), "?")
}

// Origin returns the address by which the browser reached the server.
func (p *page) Origin() string {
	if isSecure(p.c) {
		return "https://" + p.c.Request.Host
	}
	return "http://" + p.c.Request.Host
}

// pager is the part of a long list that is shown.
type pager struct {
	From, To, Total int // From counts from 1
	Previous, Next  string
}

func (p *page) offset() int {
	n, _ := strconv.Atoi(p.Query.Get("offset")) // anything else is the first page
	return min(max(n, 0), 1<<30)
}

func (p *page) pager(total, size int) pager {
	offset := min(p.offset(), total)
	g := pager{From: min(offset+1, total), To: min(offset+size, total), Total: total}
	if offset > 0 {
		g.Previous = p.With("offset", strconv.Itoa(max(0, offset-size)))
	}
	if g.To < total {
		g.Next = p.With("offset", strconv.Itoa(g.To))
	}
	return g
}

// window returns the items on a pager's page.
func window[T any](p *page, items []T, size int) ([]T, pager) {
	g := p.pager(len(items), size)
	return items[min(p.offset(), g.To):g.To], g
}
