package web

import (
	"cmp"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
)

const namespaceParam = "namespace"

// nameNamespace makes the page's namespace part of its addresses, unless there is only one that could be
// meant. It reports whether it sent the browser on, so that what is in the address bar can be shared.
func (p *page) nameNamespace() (redirected bool) {
	if p.Who == nil && p.space.Name == access.DefaultNamespace && p.Query.Get(namespaceParam) == "" {
		return false
	}
	if p.Namespace = p.space.Name; p.Query.Get(namespaceParam) == p.Namespace {
		return false
	}
	p.Query.Set(namespaceParam, p.Namespace)
	p.c.Redirect(http.StatusFound, p.at(p.Query))
	return true
}

// Text has its quotation marks and angle brackets escaped, so these match only the page's own links and forms.
var (
	ownLink = regexp.MustCompile(`<a [^<>]*?href="/[^"#]*`)
	ownForm = regexp.MustCompile(`<form class="[^<>]*>`)
)

// inNamespace adds a namespace to every link and every form of a view that names none, so that no template can forget it.
func inNamespace(view []byte, name string) []byte {
	view = ownLink.ReplaceAllFunc(view, func(link []byte) []byte {
		address := string(link[strings.LastIndex(string(link), `href="`):])
		separator := "?"
		if _, query, ok := strings.Cut(address, "?"); ok {
			if named, _ := url.ParseQuery(html.UnescapeString(query)); named.Has(namespaceParam) { // what cannot be parsed names none
				return link
			}
			separator = "&amp;"
		}
		return append(slices.Clip(link), separator+namespaceParam+"="+url.QueryEscape(name)...)
	})
	return ownForm.ReplaceAllFunc(view, func(form []byte) []byte {
		return append(slices.Clip(form), `<input type="hidden" name="`+namespaceParam+`" value="`+html.EscapeString(name)+`">`...)
	})
}

type namespacesView struct {
	Problem string
	Names   []string
}

// enterable lists the namespaces that hold something and that the identity may enter, and those that it has by name.
func (s *site) enterable(p *page) (names []string, err error) {
	who := access.From(p.ctx)
	if s.Namespaces != nil {
		names, err = s.Namespaces(p.ctx)
	}
	names = slices.DeleteFunc(slices.Concat(names, who.Namespaces), func(name string) bool { return strings.Contains(name, "*") || !who.Enters(name) })
	slices.Sort(names)
	return slices.Compact(names), err
}

func (s *site) namespaces(p *page) error {
	names, err := s.enterable(p)
	if err != nil {
		return err
	}
	p.Title = "Namespaces"
	return p.render(http.StatusOK, "namespaces", namespacesView{Names: names})
}

// refuse shows why the server would not let a request in. One that names no namespace, from a
// token that has only a pattern of them, has done nothing wrong and gets a choice.
func (s *site) refuse(c *gin.Context, status int, _, message string) {
	p := newPage(c)
	p.Title = http.StatusText(status)
	v := namespacesView{Problem: message}
	if who := access.From(p.ctx); who != nil && who.Can(access.Read) && (status == http.StatusForbidden || status == http.StatusNotFound) {
		names, err := s.enterable(p)
		s.logged(err)
		if v.Names, p.Title = names, "Choose a namespace"; cmp.Or(p.Query.Get(namespaceParam), c.GetHeader(access.NamespaceHeader)) == "" {
			if status, v.Problem = http.StatusOK, ""; len(names) == 1 {
				p.Query.Set(namespaceParam, names[0])
				c.Redirect(http.StatusFound, p.at(p.Query))
				return
			}
		}
	}
	s.logged(p.render(status, "namespaces", v))
}
