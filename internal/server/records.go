package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/record"
)

// maxRecord bounds the bytes of one record, as a line of a batch is bounded.
const maxRecord = 16 << 20

// page is what every page of a list has.
type page struct {
	Revision int64  `json:"revision"`
	Next     string `json:"next,omitempty" jsonschema:"The cursor of the next page; absent on the last"`
}

type entityPage struct {
	page
	Entities []graph.Entity `json:"entities"`
}

type edgePage struct {
	page
	Edges []graph.Edge `json:"edges"`
}

type documentPage struct {
	page
	Documents []graph.Document `json:"documents"`
}

type foundReply struct {
	Revision int64 `json:"revision"`
	record.Found
}

func (s server) listEntities(c *gin.Context, g *graph.Graph, a arguments) (any, error) {
	entities, next, err := s.order(c).Entities(g, a.page(), a["type"], a["prefix"])
	return entityPage{page{g.Revision(), next}, entities}, err
}

func (s server) listEdges(c *gin.Context, g *graph.Graph, a arguments) (any, error) {
	edges, next, err := s.order(c).Edges(g, a.page(), *a.ref("edge").Edge)
	return edgePage{page{g.Revision(), next}, edges}, err
}

func (s server) listDocuments(c *gin.Context, g *graph.Graph, a arguments) (any, error) {
	documents, next, err := s.order(c).Documents(g, a.page(), a["entity_urn"], a["source"])
	return documentPage{page{g.Revision(), next}, documents}, err
}

// order returns the order of the request's namespace, which all who enter it share.
func (s server) order(c *gin.Context) *record.Order {
	order, _ := s.orders.LoadOrStore(space(c).Name, new(record.Order))
	return order.(*record.Order)
}

func getRecord(kind string) func(*gin.Context, *graph.Graph, arguments) (any, error) {
	return func(_ *gin.Context, g *graph.Graph, a arguments) (any, error) {
		found, err := record.Get(g, a.ref(kind))
		return foundReply{g.Revision(), found}, err
	}
}

// reading makes a handler of what answers from the latest graph.
func (s server) reading(answer func(*gin.Context, *graph.Graph, arguments) (any, error)) gin.HandlerFunc {
	return s.answering(func(c *gin.Context, a arguments) (any, error) {
		g, err := space(c).Catalog.Graph(c.Request.Context())
		if err != nil {
			return nil, err
		}
		return answer(c, g, a)
	})
}

func (s server) deleteRecord(kind string) gin.HandlerFunc {
	return s.answering(func(c *gin.Context, a arguments) (any, error) {
		return record.Delete(c.Request.Context(), space(c).Catalog, cmp.Or(a["origin"], graph.Direct), a.ref(kind))
	})
}

func (s server) putRecord(kind string) gin.HandlerFunc {
	s.MaxBatch = min(s.MaxBatch, maxRecord)
	return s.answering(func(c *gin.Context, a arguments) (any, error) {
		var fields map[string]json.RawMessage
		if !s.decode(c, &fields) {
			return nil, nil
		}
		r, err := readRecord(c, kind, fields)
		if err != nil {
			return nil, invalid("%v; nothing was written", err)
		}
		return record.Put(c.Request.Context(), space(c).Catalog, cmp.Or(a["origin"], graph.Direct), r)
	})
}

// readRecord reads a record as the line of a batch that it would be, so that
// the two are checked, respelled and rid of secrets alike.
func readRecord(c *gin.Context, kind string, fields map[string]json.RawMessage) (r record.Ref, err error) {
	line := bytes.NewBufferString(`{"kind":"` + kind + `"`)
	// URNs first, since a format is recognised by how it begins.
	late := map[bool]int{false: 1}
	for _, name := range slices.SortedFunc(maps.Keys(fields), func(a, b string) int {
		return cmp.Or(late[strings.HasSuffix(a, "urn")]-late[strings.HasSuffix(b, "urn")], strings.Compare(a, b))
	}) {
		if name != "kind" || string(fields[name]) != `"`+kind+`"` { // as a line of an export has it
			quoted, _ := json.Marshal(name) // a string always marshals
			fmt.Fprintf(line, ",%s:", quoted)
			err = errors.Join(err, json.Compact(line, fields[name]))
		}
	}
	if err != nil {
		return r, err
	}
	im, err := ingest.Stream(c.Request.Context(), io.MultiReader(line, strings.NewReader("}")), "body", ingest.Options{})
	switch b := im.Batch; {
	case err != nil:
		return r, err
	case b.Len() != 1 || im.Format != "jsonl":
		return r, fmt.Errorf("the body must be one %s to write; DELETE removes one", kind)
	case len(b.Entities) > 0:
		r.Entity = &b.Entities[0]
	case len(b.Edges) > 0:
		r.Edge = &b.Edges[0]
	default:
		r.Document = &b.Documents[0]
	}
	return r, nil
}

func (a arguments) page() record.Page {
	return record.Page{Limit: int(a.integer("limit")), Cursor: a["cursor"]}
}

func (a arguments) ref(kind string) record.Ref {
	switch kind {
	case "entity":
		return record.Ref{Entity: &graph.Entity{URN: a["urn"]}}
	case "edge":
		return record.Ref{Edge: &graph.Edge{Source: a["source_urn"], Target: a["target_urn"], Type: a["type"]}}
	}
	return record.Ref{Document: &graph.Document{Entity: a["entity_urn"], Title: a["title"], Source: a["source"], SourceID: a["source_id"]}}
}

func invalid(format string, args ...any) error {
	return &query.Error{Code: query.InvalidArgument, Message: fmt.Sprintf(format, args...)}
}
