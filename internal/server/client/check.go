package client

import (
	"context"
	"net/http"

	"github.com/sextant/sextant/internal/change/check"
)

// Judge has the server compare a proposal with its graph.
func (g *Graph) Judge(ctx context.Context, p *check.Proposal) (*check.Report, error) {
	report := new(check.Report)
	return report, g.client.JSON(ctx, Request{Method: http.MethodPost, Path: "/v1/check", Body: p}, report)
}
