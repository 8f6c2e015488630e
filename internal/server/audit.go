package server

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
)

// audit answers with a page of the namespace's events or, for who may enter them all, of every namespace's.
func (s server) audit(c *gin.Context) {
	values, ok := parameters(c)
	if !ok {
		return
	}
	ctx, limit := c.Request.Context(), access.UsualPage
	f := ledger.EventFilter{Namespace: space(c).Name}
	for name := range values {
		switch value := values.Get(name); name {
		case "identity":
			f.Identity = value
		case "action":
			f.Action = value
		case "cursor":
			f.Before = value
		case "since":
			f.Since, ok = query.ParseTime(value, time.Now())
		case "limit":
			limit, _ = strconv.Atoi(value)
			ok = limit > 0
		case "all":
			all, err := strconv.ParseBool(value)
			if ok = err == nil; all {
				f.Namespace = ""
			}
		default:
			ok = false
		}
		if !ok {
			refuse(c, http.StatusBadRequest, query.InvalidArgument, "%.40q cannot be %.80q; the audit takes identity, action, "+
				"since (such as 2h or 2026-03-01), limit (from 1), cursor (the next of the page before) and all (true or false)", name, values.Get(name))
			return
		}
	}
	if who := access.From(ctx); f.Namespace == "" && !slices.Contains(who.Namespaces, "*") {
		refuse(c, http.StatusForbidden, "forbidden_namespace", "the token %s may not use every namespace; leave out all", who.Name)
		return
	}
	if err := s.Access.Audit.Flush(ctx); err != nil {
		s.respond(c, nil, err)
		return
	}
	page, err := access.Events(ctx, space(c).Catalog.Store(), f, limit)
	s.respond(c, page, err)
}
