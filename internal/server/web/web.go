// Package web is the page on which people see what their agents see: search,
// entities, lineage, services, changes, the context inspector and tools.
// Whatever a view shortens can be opened in full. Views are rendered here
// from the answers of [query.Engine], and all that a view shows is in its URL.
// The scripts only save reloads and move the picture. Nothing on the page
// changes the graph, and nothing is loaded from elsewhere.
package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

// Options configure the page.
type Options struct {
	// Home is the server's own namespace, and the only one that Login opens.
	Home string
	// Tokens says whose a token is. The page asks for one if it does.
	Tokens *access.Authenticator
	// Login, if set, is a user and password that open the page, and nothing else.
	Login *Login
	// Savings, if set, measures what the gateway saves.
	Savings func(context.Context) (Savings, error)
	// Namespaces, if set, lists those that hold something.
	Namespaces func(context.Context) ([]string, error)
	// Flags, each after a space, lead a command on this machine to the server's store.
	Flags string
	Log   *slog.Logger
}

// Savings compares the tokens of the tool definitions that a model reads with each request.
type Savings struct{ Tools, Direct, Sextant int }

type site struct {
	Options
	attempts *attempts
	guest    *access.Identity // whoever has the login
}

// Routes returns the page's routes, for the server's table.
func Routes(o Options) []server.Route {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Home = cmp.Or(o.Home, access.DefaultNamespace)
	o.Tokens = cmp.Or(o.Tokens, access.NewAuthenticator(access.Options{}))
	s := &site{Options: o, attempts: newAttempts()}
	if o.Login != nil { // no view runs a tool: that scope only shows the backends
		s.guest = &access.Identity{ID: "(login)", Name: o.Login.user, Scopes: []access.Scope{access.Read, access.Call},
			Backends: []string{"*"}, Namespaces: []string{o.Home}}
	}
	view := func(path string, show func(*page) error) server.Route {
		return server.Route{Method: http.MethodGet, Path: path, Scope: access.Read, Identify: s.identify, Refuse: s.refuse, Handle: s.handler(show)}
	}
	return []server.Route{
		view("/", s.home),
		view("/problems", problems),
		view("/coverage", coverage),
		view("/services", services),
		view("/check", workingTree),
		view("/namespaces", s.namespaces),
		view("/search", search),
		view("/suggest", suggest),
		view("/changes", changes),
		view("/entity/*urn", entity),
		view("/inspect", inspect),
		view("/tools", s.tools),
		{Method: http.MethodGet, Path: "/login", Scope: access.Public, Handle: s.askLogin},
		{Method: http.MethodPost, Path: "/login", Scope: access.Public, Handle: s.logIn},
		{Method: http.MethodPost, Path: "/logout", Scope: access.Public, Handle: logOut},
		{Method: http.MethodGet, Path: "/static/:name", Scope: access.Public, Handle: serveStatic},
	}
}

// page is one request for a view, and what its template is given.
type page struct {
	c     *gin.Context
	ctx   context.Context
	space *namespace.Space

	Title   string
	Section string // of the navigation
	Query   url.Values
	// Namespace is set unless the page is of the one graph of a server that asks for no login.
	Namespace string
	Who       *access.Identity // nil unless somebody logged in
	View      any
}

func newPage(c *gin.Context) *page {
	ctx := c.Request.Context()
	p := &page{c: c, ctx: ctx, space: namespace.From(ctx), Query: c.Request.URL.Query()}
	if who := access.From(ctx); who != access.Local {
		p.Who = who
	}
	return p
}

var failures = map[string]struct {
	status int
	title  string
}{
	query.InvalidArgument: {http.StatusBadRequest, "That cannot be asked"},
	query.NotFound:        {http.StatusNotFound, "Not in the graph"},
	query.Ambiguous:       {http.StatusConflict, "Several entities have that name"},
}

// failure is the view of an error.
type failure struct {
	Message string // Markdown
	Search  string // words worth searching for instead
}

func (s *site) handler(show func(*page) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		p := newPage(c)
		if p.nameNamespace() {
			return
		}
		err := show(p)
		if err == nil {
			return
		}
		status, view := http.StatusInternalServerError, failure{Message: err.Error()}
		p.Title = "Something went wrong"
		if e, ok := errors.AsType[*query.Error](err); ok && failures[e.Code].status != 0 {
			if status, p.Title = failures[e.Code].status, failures[e.Code].title; e.Code != query.InvalidArgument {
				view.Search = p.urn()
			}
		} else if p.ctx.Err() == nil {
			s.Log.Error("the page failed", "path", c.Request.URL.Path, "error", err)
		}
		s.logged(p.render(status, "failure", view))
	}
}

func (s *site) logged(err error) {
	if err != nil {
		s.Log.Error("rendering the page", "error", err)
	}
}

// args takes some of the query's parameters as a question's arguments.
func (p *page) args(names ...string) map[string]any {
	args := map[string]any{}
	for _, name := range names {
		args[name] = p.Query.Get(name)
	}
	return args
}
