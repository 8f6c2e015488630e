package server

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
)

const (
	// minRevisionHeader asks for an answer that reflects at least a revision, such as one that a write returned.
	minRevisionHeader = "Sextant-Min-Revision"
	// staleHeader gives the time after which writes may be missing from an answer.
	staleHeader = "Sextant-Stale-Since"
)

// freshen brings a replica as far as a request asks, and says if it may be
// behind. A catalog only moves on, so this serves MCP too, whose calls over SSE
// are answered apart from the requests that carry them.
func (s server) freshen(c *gin.Context) {
	in := space(c)
	if in == nil {
		return
	}
	if text := c.GetHeader(minRevisionHeader); text != "" {
		revision, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			refuse(c, http.StatusBadRequest, query.InvalidArgument, "%s is %q, and must be a revision, such as 12", minRevisionHeader, text)
			return
		}
		if err := in.Catalog.Reach(c.Request.Context(), int64(revision)); errors.Is(err, catalog.ErrNoSuchRevision) {
			refuse(c, http.StatusPreconditionFailed, "no_such_revision", "%v; send in %s one that a write to this namespace returned", err, minRevisionHeader)
			return
		} else if err != nil {
			s.respond(c, nil, err)
			return
		}
	}
	if since, stale := in.Catalog.Stale(); stale {
		c.Header(staleHeader, since.Format(time.RFC3339))
	}
}
