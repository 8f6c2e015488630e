package server

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/catalog/export"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/workspace/sources"
)

func listOrigins(c *gin.Context, _ arguments) (any, error) {
	s, err := space(c).Catalog.Snapshot(c.Request.Context())
	if err != nil {
		return nil, err
	}
	return sources.List(s), nil
}

func removeOrigin(c *gin.Context, a arguments) (any, error) {
	return orNotFound(sources.Remove(c.Request.Context(), space(c).Catalog, a["name"]))
}

func revertOrigin(c *gin.Context, a arguments) (any, error) {
	return orNotFound(space(c).Catalog.Revert(c.Request.Context(), a["name"], a.integer("to")))
}

func orNotFound(o catalog.Outcome, err error) (any, error) {
	if unknown, ok := errors.AsType[catalog.Unknown](err); ok {
		err = &query.Error{Code: query.NotFound, Message: unknown.Error()}
	}
	return o, err
}

// imports stores what a client has read from its own files, all or none.
func (s server) imports(c *gin.Context, _ arguments) (any, error) {
	var body catalog.Imports
	if !s.decode(c, &body) {
		return nil, nil
	}
	if len(body.Imports)+len(body.Repositories) == 0 {
		return nil, invalid("imports is empty; send at least one")
	}
	imports := make([]ingest.Import, len(body.Imports))
	for i, sent := range body.Imports {
		if imports[i] = sent.Import(); imports[i].Err != nil {
			return nil, invalid("import %d (%.200s): %v; nothing was written", i, sent.Path, imports[i].Err)
		}
	}
	updates, err := body.Updates()
	if err != nil {
		return nil, invalid("%v; nothing was written", err)
	}
	outcomes, err := space(c).Catalog.CommitRepositories(c.Request.Context(), updates, imports...)
	if err != nil {
		return nil, err
	}
	stored, err := space(c).Catalog.Snapshot(c.Request.Context())
	if err != nil {
		return nil, err
	}
	return catalog.Imported{Revision: stored.Revision(), Outcomes: outcomes}, nil
}

// facts fills a client's mirror. They are gathered first, so that a slow client holds no transaction open.
func facts(c *gin.Context, a arguments) (any, error) {
	var gathered bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&gathered, gzip.BestSpeed) // the level is a valid one
	from := store.Position{Revision: a.integer("revision"), State: a.integer("state")}
	if err := errors.Join(space(c).Catalog.Send(c.Request.Context(), zipped, from), zipped.Close()); err != nil {
		return nil, err
	}
	begin(c, catalog.JSONLines)
	var body io.Reader = &gathered
	if c.Writer.Header().Add("Vary", "Accept-Encoding"); strings.Contains(c.GetHeader("Accept-Encoding"), "gzip") {
		c.Header("Content-Encoding", "gzip")
	} else {
		body, _ = gzip.NewReader(body) // it was written just above
	}
	_, err := io.Copy(c.Writer, body)
	return nil, err
}

func exportGraph(c *gin.Context, g *graph.Graph, a arguments) (any, error) {
	format := export.Formats[a["format"]]
	begin(c, format.MediaType)
	c.Writer.WriteHeaderNow() // an empty graph has no lines
	return nil, format.Write(c.Writer, g)
}

// begin starts an answer that is not JSON.
func begin(c *gin.Context, mediaType string) {
	c.Header("Content-Type", mediaType)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Status(http.StatusOK)
}
