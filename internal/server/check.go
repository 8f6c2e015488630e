package server

import (
	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/change/check"
)

// check judges a proposal against the stored graph, and stores nothing.
func (s server) check(c *gin.Context, _ arguments) (any, error) {
	var proposal check.Proposal
	if !s.decode(c, &proposal) {
		return nil, nil
	}
	if err := proposal.Valid(); err != nil {
		return nil, invalid("the body must be a proposal, as `sextant check --server` sends it: %v", err)
	}
	g, err := space(c).Catalog.Graph(c.Request.Context())
	if err != nil {
		return nil, err
	}
	return check.Judge(c.Request.Context(), g, &proposal)
}
