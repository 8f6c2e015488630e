package server

import (
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

// Route is something served, and the rule for who gets it. Unless the rule is
// [access.Public], the handler runs only for an identity that has the scope and
// may enter the namespace, which [access.From] and [namespace.From] give it
// from the request's context.
type Route struct {
	Method, Path string
	Scope        access.Scope
	Handle       gin.HandlerFunc
	// Identify, if set, takes the place of the bearer token. If it returns nil,
	// it has answered the request itself, as with a page to log in on.
	Identify func(*gin.Context) *access.Identity
	// Refuse, if set, answers in place of the usual JSON when a request is not let in.
	Refuse func(c *gin.Context, status int, code, message string)
	// Probe leaves out the checks of Host and Origin, because probes come from
	// addresses and under names that nobody configured.
	Probe bool
	// BeforeWrite lets whoever may write read a namespace that nothing has been written to yet.
	BeforeWrite bool
	// Foreign is set if the route is another product's, whose clients have their own header for the namespace and form of error.
	Foreign bool
}

// routes is the table from which the router is built. Nothing else is served.
func (s server) routes() []Route {
	ready := s.ready()
	routes := []Route{
		{Method: http.MethodGet, Path: "/healthz", Scope: access.Public, Handle: healthy, Probe: true},
		{Method: http.MethodHead, Path: "/healthz", Scope: access.Public, Handle: healthy, Probe: true},
		{Method: http.MethodGet, Path: "/readyz", Scope: access.Public, Handle: ready, Probe: true},
		{Method: http.MethodHead, Path: "/readyz", Scope: access.Public, Handle: ready, Probe: true},
		{Method: http.MethodGet, Path: "/metrics", Scope: access.Admin, Handle: s.metrics},
		{Method: http.MethodGet, Path: "/v1/openapi.json", Scope: access.Any, Handle: s.openAPI()},
		{Method: http.MethodGet, Path: "/v1/entities", Scope: access.Read, Handle: s.reading(s.listEntities)},
		{Method: http.MethodGet, Path: "/v1/edges", Scope: access.Read, Handle: s.reading(s.listEdges)},
		{Method: http.MethodGet, Path: "/v1/documents/all", Scope: access.Read, Handle: s.reading(s.listDocuments)},
		{Method: http.MethodGet, Path: "/v1/export", Scope: access.Read, Handle: s.reading(exportGraph)},
		{Method: http.MethodGet, Path: "/v1/origins", Scope: access.Read, Handle: s.answering(listOrigins)},
		{Method: http.MethodDelete, Path: "/v1/origin", Scope: access.Write, Handle: s.answering(removeOrigin)},
		{Method: http.MethodPost, Path: "/v1/origin/revert", Scope: access.Write, Handle: s.answering(revertOrigin)},
		{Method: http.MethodGet, Path: "/v1/facts", Scope: access.Read, Handle: s.answering(facts), BeforeWrite: true},
		{Method: http.MethodPost, Path: "/v1/imports", Scope: access.Write, Handle: s.answering(s.imports)},
		{Method: http.MethodGet, Path: "/v1/picture", Scope: access.Read, Handle: s.answering(draw)},
		{Method: http.MethodGet, Path: "/v1/status", Scope: access.Read, Handle: s.status},
		{Method: http.MethodGet, Path: "/v1/audit", Scope: access.Admin, Handle: s.audit},
		{Method: http.MethodPost, Path: "/v1/check", Scope: access.Read, Handle: s.answering(s.check)},
		{Method: http.MethodPost, Path: "/v1/batch", Scope: access.Write, Handle: s.answering(s.batch)},
		{Method: http.MethodPost, Path: "/api/v1/lineage", Scope: access.Write, Handle: s.lineage},
		{Method: http.MethodPost, Path: "/api/v1/lineage/batch", Scope: access.Write, Handle: s.lineageBatch},
		{Method: http.MethodPost, Path: "/v1/alerts", Scope: access.Write, Handle: s.alerts},
	}
	for _, kind := range []string{"entity", "edge", "document"} {
		routes = append(routes,
			Route{Method: http.MethodGet, Path: "/v1/" + kind, Scope: access.Read, Handle: s.reading(getRecord(kind))},
			Route{Method: http.MethodPut, Path: "/v1/" + kind, Scope: access.Write, Handle: s.putRecord(kind)},
			Route{Method: http.MethodDelete, Path: "/v1/" + kind, Scope: access.Write, Handle: s.deleteRecord(kind)})
	}
	for _, q := range query.Questions {
		route := Route{Method: http.MethodGet, Path: q.Route, Scope: access.Read, Handle: s.ask(q)}
		if q.Writes {
			route.Method, route.Scope = http.MethodPost, access.Write
		}
		routes = append(routes, route)
	}
	for _, path := range []string{"/mcp", "/mcp/", "/mcp/:" + namespaceParam} { // not every client follows a redirect
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			routes = append(routes, Route{Method: method, Path: path, Scope: access.Any, Handle: serveMCP})
		}
	}
	return slices.Concat(routes, s.connectorRoutes(), s.Routes)
}

// space returns the request's namespace.
func space(c *gin.Context) *namespace.Space { return namespace.From(c.Request.Context()) }

func healthy(c *gin.Context) { reply(c, http.StatusOK, gin.H{"status": "ok"}) }

func serveMCP(c *gin.Context) {
	r := c.Request
	if r.URL.Query().Get(namespaceParam) != "" { // an SSE client is told to post to the path, without its query
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/mcp/"+space(c).Name, ""
	}
	space(c).MCP.ServeHTTP(c.Writer, r)
}
