package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/access"
	"github.com/sextant/sextant/internal/namespace"
)

// guards returns the checks that come before a route's handler. A route with no rule is a bug.
func (s server) guards(r Route) (guards []gin.HandlerFunc) {
	if !r.Probe {
		guards = append(guards, s.Access.checkHost, s.Access.checkOrigin)
	}
	switch {
	case r.Scope == access.Public:
		return guards
	case r.Scope != access.Any && !slices.Contains(access.Scopes, r.Scope):
		panic(fmt.Sprintf("the route %s %s has no rule: give it a Scope", r.Method, r.Path))
	case r.Identify == nil:
		r.Identify = s.bearer
	}
	return append(guards, func(c *gin.Context) {
		who := r.Identify(c)
		if who == nil {
			c.Abort()
			return
		}
		if !who.Can(r.Scope) {
			refuse(c, http.StatusForbidden, "forbidden_scope", "this needs the scope %s, which the token %s lacks", r.Scope, who.Name)
			return
		}
		c.Request = c.Request.WithContext(namespace.With(access.With(c.Request.Context(), who), s.Home))
	})
}

// bearer identifies a request by its Authorization header, or refuses it.
func (s server) bearer(c *gin.Context) *access.Identity {
	if s.Access.Tokens == nil {
		return access.Local
	}
	scheme, token, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = ""
	}
	who, err := s.Access.Tokens.Authenticate(c.Request.Context(), strings.TrimSpace(token))
	if errors.Is(err, access.ErrUnauthenticated) {
		c.Header("WWW-Authenticate", `Bearer realm="sextant"`)
		refuse(c, http.StatusUnauthorized, "unauthenticated", `%v; send a named token or the server's gateway_auth_token as "Authorization: Bearer TOKEN"`, err)
	} else if err != nil {
		refuse(c, http.StatusServiceUnavailable, "unavailable", "%v", err)
	}
	return who
}
