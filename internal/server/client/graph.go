package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
)

// Graph is a server's graph, for reading this machine's files against and into.
// It is not safe for concurrent use.
type Graph struct {
	client *Client
	mirror catalog.Mirror
}

// Graph returns the server's graph. It makes no call.
func (c *Client) Graph() *Graph { return &Graph{client: c} }

// Snapshot returns the latest graph. It fetches all of it the first time, and then what has changed.
func (g *Graph) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	from := g.mirror.Position()
	body, err := g.client.Open(ctx, Request{Path: "/v1/facts", Accept: catalog.JSONLines,
		Query: url.Values{"revision": {strconv.FormatInt(from.Revision, 10)}, "state": {strconv.FormatInt(from.State, 10)}}})
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if err := g.mirror.Receive(body); err != nil {
		return nil, fmt.Errorf("%s: %w", g.client, err)
	}
	return g.mirror.Snapshot, nil
}

// OptionsFor returns the options with which the server would read files.
func (g *Graph) OptionsFor(s *catalog.Snapshot, origin string) ingest.Options {
	return g.mirror.OptionsFor(s, origin)
}

// CommitRepositories stores imports that were read against a [Graph.Snapshot], all or none.
func (g *Graph) CommitRepositories(ctx context.Context, updates []catalog.RepositoryUpdate, imports ...ingest.Import) ([]catalog.Outcome, error) {
	if len(imports)+len(updates) == 0 {
		return nil, nil
	}
	body := catalog.Imports{Repositories: updates}
	for _, im := range imports {
		body.Imports = append(body.Imports, catalog.Sending(im))
	}
	var answer catalog.Imported
	err := g.client.JSON(ctx, Request{Method: http.MethodPost, Path: "/v1/imports", Body: body}, &answer)
	return answer.Outcomes, err
}
