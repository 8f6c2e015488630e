package server

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
)

// Access says who is answered.
type Access struct {
	// Tokens tells whose a bearer token is. If nil, none is asked for.
	Tokens *access.Authenticator
	// Limiter limits each identity's rate. If nil, only named tokens are limited.
	Limiter *access.Limiter
	// Audit, if set, records refusals.
	Audit *access.Audit
	// Hosts are the names, besides localhost, by which the server may be
	// reached. "*" is any, and "*.example.com" any under that domain.
	Hosts []string
	// Origins are the web pages, besides local ones, that may call it; "*" is any.
	Origins []string
}

// checkHost stops a web page from reaching a local server by pointing its own
// domain at it. Beyond loopback the names in use cannot be guessed, so they are
// checked only if some are listed.
func (a Access) checkHost(c *gin.Context) {
	host := hostname(c.Request.Host)
	local, _ := c.Request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if local != nil && !local.IP.IsLoopback() && len(a.Hosts) == 0 {
		return
	}
	// An address, unlike a name, cannot be pointed somewhere else.
	if isLocalName(host) || net.ParseIP(host) != nil || slices.ContainsFunc(a.Hosts, func(allowed string) bool {
		allowed = hostname(allowed)
		return allowed == host || strings.HasPrefix(allowed, "*") && strings.HasSuffix(host, allowed[1:])
	}) {
		return
	}
	refuse(c, http.StatusForbidden, "forbidden_host", "the Host %q is not allowed; if it is this server's name, add it to allowed_hosts in the config", host)
}

// checkOrigin refuses foreign web pages, whatever the method, and gives the
// listed ones what a browser needs to let them read answers.
func (a Access) checkOrigin(c *gin.Context) {
	origin := c.GetHeader("Origin")
	if origin == "" {
		return
	}
	if slices.ContainsFunc(a.Origins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(strings.TrimSuffix(allowed, "/"), origin)
	}) {
		allowCrossOrigin(c, origin)
		return
	}
	if u, err := url.Parse(origin); err == nil && u.Host != "" {
		host := hostname(u.Host)
		if strings.EqualFold(u.Host, c.Request.Host) || isLocalName(host) || net.ParseIP(host).IsLoopback() {
			return
		}
	}
	refuse(c, http.StatusForbidden, "forbidden_origin", "pages from %q may not call this server; to let them, add it to allowed_origins in the config", origin)
}

func allowCrossOrigin(c *gin.Context, origin string) {
	c.Header("Access-Control-Allow-Origin", origin)
	c.Header("Access-Control-Expose-Headers", "Mcp-Session-Id, Retry-After, X-Request-Id, WWW-Authenticate, "+staleHeader)
	c.Header("Vary", "Origin")
	if c.Request.Method == http.MethodOptions { // a preflight, which never has the token
		c.Header("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
		c.Header("Access-Control-Allow-Headers", c.GetHeader("Access-Control-Request-Headers"))
		c.AbortWithStatus(http.StatusNoContent)
	}
}

// hostname reduces "Name:port", or a URL, to "name".
func hostname(host string) string {
	if _, rest, ok := strings.Cut(host, "://"); ok {
		host, _, _ = strings.Cut(rest, "/")
	}
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

func isLocalName(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}
