package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

// namespaceParam names a request's namespace in its query, and under /mcp in its path.
const namespaceParam = "namespace"

// guards returns the checks that come before a route's handler. A route with no rule is a bug.
func (s server) guards(r Route) (guards []gin.HandlerFunc) {
	if r.Foreign {
		guards = append(guards, markForeign)
	}
	if !r.Probe {
		guards = append(guards, s.Access.checkHost, s.Access.checkOrigin)
	}
	if r.Refuse != nil {
		guards = append(guards, refusingBy(r.Refuse))
	}
	switch {
	case r.Scope == access.Public:
		return append(guards, s.checkSize)
	case r.Scope != access.Any && !slices.Contains(access.Scopes, r.Scope):
		panic(fmt.Sprintf("the route %s %s has no rule: give it a Scope", r.Method, r.Path))
	case r.Identify == nil:
		r.Identify = s.bearer
	}
	return append(guards, s.identify(r), s.checkRate, s.checkSize, s.admit(r))
}

// identify puts who is asking in the request's context, which ends if their token is revoked.
func (s server) identify(r Route) gin.HandlerFunc {
	return func(c *gin.Context) {
		who := r.Identify(c)
		if who == nil {
			c.Abort()
			return
		}
		ctx, cancel := context.WithCancelCause(c.Request.Context()) // it ends with the request at the latest
		defer s.Access.Tokens.OnEnd(who, func() { cancel(access.ErrUnauthenticated) })()
		c.Request = c.Request.WithContext(access.With(ctx, who))
		c.Next()
	}
}

// bearer identifies a request by its Authorization header, or refuses it.
func (s server) bearer(c *gin.Context) *access.Identity {
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	who, err := s.Access.Tokens.Authenticate(c.Request.Context(), strings.TrimSpace(token))
	if errors.Is(err, access.ErrUnauthenticated) || errors.Is(err, context.Canceled) {
		cutShort(c, err)
	} else if err != nil {
		refuse(c, http.StatusServiceUnavailable, "unavailable", "%v", err)
	}
	return who
}

// statusClientGone is nginx's status for a client that hung up. It keeps those out of the count of faults.
const statusClientGone = 499

// cutShort ends a request whose token does not hold, or whose client has gone.
func cutShort(c *gin.Context, cause error) {
	if !errors.Is(cause, access.ErrUnauthenticated) {
		c.AbortWithStatus(statusClientGone)
		return
	}
	c.Header("WWW-Authenticate", `Bearer realm="sextant"`)
	refuse(c, http.StatusUnauthorized, "unauthenticated", "%v; %s", cause, tokenAdvice)
}

const tokenAdvice = "send one from `sextant token create`, or the server's gateway_auth_token, as \"Authorization: Bearer TOKEN\""

// oauthPaths are where an MCP client goes after a 401 that names no authorisation server.
var oauthPaths = []string{"/register", "/authorize", "/token"}

// refuseOAuth answers in OAuth's own form, since a client shows its user this answer and not the 401.
func refuseOAuth(c *gin.Context) {
	c.AbortWithStatusJSON(http.StatusBadRequest, gin.H{"error": "invalid_request", "error_description": "Sextant has no OAuth login, and takes a token: " + strings.ReplaceAll(tokenAdvice, `"`, "'")})
}

func (s server) checkRate(c *gin.Context) {
	who := access.From(c.Request.Context())
	if limit, wait := s.Access.Limiter.Admit(who); wait > 0 {
		seconds := int(math.Ceil(wait.Seconds()))
		c.Header("Retry-After", strconv.Itoa(seconds))
		refuse(c, http.StatusTooManyRequests, "rate_limited", "%s is over its limit of %d requests a second, and nothing was done; try again in %d s", who.Name, limit, seconds)
	}
}

func (s server) checkSize(c *gin.Context) {
	if c.Request.ContentLength > s.MaxBatch {
		s.refuseSize(c)
	} else if c.Request.ContentLength < 0 {
		c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, s.MaxBatch)
	}
}

// admit applies a route's rule, and puts the namespace in the request's context.
func (s server) admit(r Route) gin.HandlerFunc {
	return func(c *gin.Context) {
		ctx := c.Request.Context()
		who := access.From(ctx)
		name, err := namespaceNamed(c)
		if err != nil {
			refuse(c, http.StatusBadRequest, "invalid_argument", "%v", err)
			return
		}
		name, what := cmp.Or(name, who.Home(s.Spaces.Home())), r.Method+" "+r.Path
		switch {
		case !who.Can(r.Scope):
			refuse(c, http.StatusForbidden, "forbidden_scope", "%s", who.Lacks(what, r.Scope))
		case !who.Enters(name):
			refuse(c, http.StatusForbidden, "forbidden_namespace", "the token %s may not use the namespace %s; name one of its own (%s) in the header %s",
				who.Name, name, strings.Join(who.Namespaces, ", "), access.NamespaceHeader)
		default:
			s.enter(c, name, r.Scope == access.Write || r.BeforeWrite && who.Can(access.Write))
			return
		}
		s.Access.Audit.Record(name, who.Refused(time.Now(), r.Scope, what))
	}
}

func (s server) enter(c *gin.Context, name string, writing bool) {
	ctx := c.Request.Context()
	switch entered, err := s.Spaces.Enter(ctx, name, access.From(ctx), writing); {
	case errors.Is(err, namespace.ErrUnknown):
		refuse(c, http.StatusNotFound, "not_found", "%v; check its spelling, or import into it first", err)
	case err != nil:
		refuse(c, http.StatusServiceUnavailable, "unavailable", "%v", err)
	default:
		c.Request = c.Request.WithContext(namespace.With(ctx, entered))
	}
}

// namespaceNamed returns the namespace that a request names, if any.
func namespaceNamed(c *gin.Context) (string, error) {
	names := slices.Concat([]string{c.Param(namespaceParam)}, c.Request.Header.Values(access.NamespaceHeader), c.Request.URL.Query()[namespaceParam])
	switch names = slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" })); len(names) {
	case 0:
		return "", nil
	case 1:
		return names[0], access.CheckNamespace(names[0])
	}
	return "", fmt.Errorf("the request names both the namespaces %.80q and %.80q; name one", names[0], names[1])
}
