package server

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/server/access"
)

// maxPushed bounds the bytes of a request of a connector or a webhook, once uncompressed.
const maxPushed = 32 << 20

// pushed stores what read makes of a request's body, all or none. If it returns false, it has answered.
func (s server) pushed(c *gin.Context, read func(io.Reader) (ingest.Push, error)) (catalog.Outcome, bool) {
	s.MaxBatch = min(s.MaxBatch, maxPushed)
	body, ok := s.body(c)
	if !ok {
		return catalog.Outcome{}, false
	}
	push, err := read(&recordCounter{Reader: body})
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		s.refuseSize(c)
		return catalog.Outcome{}, false
	} else if err != nil {
		s.respond(c, nil, invalid("%v; nothing was written", err))
		return catalog.Outcome{}, false
	}
	outcomes, err := space(c).Catalog.Update(c.Request.Context(), func(now *catalog.Snapshot) ([]ingest.Import, error) {
		im, err := push(now.Graph)
		if err != nil {
			return nil, invalid("%v; nothing was written", err)
		}
		return []ingest.Import{im}, nil
	})
	if err != nil {
		s.respond(c, nil, err)
		return catalog.Outcome{}, false
	}
	return outcomes[0], true
}

type alertsReply struct {
	ingest.Alerts
	Revision int64 `json:"revision"`
}

// alerts takes a webhook of Alertmanager or Grafana.
func (s server) alerts(c *gin.Context) {
	var counts ingest.Alerts
	outcome, ok := s.pushed(c, func(body io.Reader) (push ingest.Push, err error) {
		push, counts, err = ingest.ReadAlerts(body, time.Now())
		return push, err
	})
	if ok {
		reply(c, http.StatusOK, alertsReply{counts, outcome.Revision})
	}
}

// compassService starts the path of each method of Raystack Compass.
const compassService = "/raystack.compass.v1beta1.CompassService/"

// compassNamespace is the header in which Compass's clients name a namespace.
const compassNamespace = "X-Namespace"

// connectorRoutes are the routes of Compass and of DataHub's server that their collectors write to.
func (s server) connectorRoutes() []Route {
	routes := []Route{
		{Method: http.MethodPost, Path: "/v1/documents", Scope: access.Write, Handle: s.compass("UpsertDocument"), Foreign: true},
		{Method: http.MethodGet, Path: "/config", Scope: access.Write, Handle: dataHubConfig, Foreign: true},
	}
	for _, method := range []string{"UpsertEntity", "UpsertEdge", "DeleteEntity", "DeleteEdge"} {
		routes = append(routes, Route{Method: http.MethodPost, Path: compassService + method, Scope: access.Write, Handle: s.compass(method), Foreign: true})
	}
	for _, path := range []string{"/aspects", "/entities", "/usageStats"} {
		routes = append(routes, Route{Method: http.MethodPost, Path: path, Scope: access.Write, Handle: s.dataHub, Foreign: true})
	}
	return routes
}

func markForeign(c *gin.Context) {
	refusingBy(func(c *gin.Context, status int, code, message string) {
		reply(c, status, foreignError(status, code, message))
	})(c)
	for _, name := range c.Request.Header.Values(compassNamespace) {
		c.Request.Header.Add(access.NamespaceHeader, strings.TrimSpace(name))
	}
}

// connectCodes are the Connect protocol's words for statuses.
var connectCodes = map[int]string{
	http.StatusBadRequest: "invalid_argument", http.StatusUnauthorized: "unauthenticated", http.StatusForbidden: "permission_denied",
	http.StatusNotFound: "not_found", http.StatusRequestEntityTooLarge: "resource_exhausted", http.StatusTooManyRequests: "resource_exhausted",
	http.StatusUnsupportedMediaType: "unimplemented", http.StatusServiceUnavailable: "unavailable",
}

// foreignError is an error with its message also where Connect's and DataHub's clients look for it.
func foreignError(status int, code, message string) gin.H {
	return gin.H{"error": gin.H{"code": code, "message": message}, "code": cmp.Or(connectCodes[status], "internal"), "message": message}
}

type compassReply struct {
	ID string `json:"id,omitempty"`
}

func (s server) compass(method string) gin.HandlerFunc {
	return func(c *gin.Context) {
		if kind := c.ContentType(); strings.Contains(kind, "proto") || strings.Contains(kind, "grpc") {
			refuse(c, http.StatusUnsupportedMediaType, "unsupported_encoding", "Content-Type is %.80q; send application/json", kind)
			return
		}
		var id string
		if _, ok := s.pushed(c, func(body io.Reader) (push ingest.Push, err error) {
			push, id, err = ingest.ReadCompass(body, method)
			return push, err
		}); ok {
			reply(c, http.StatusOK, compassReply{id})
		}
	}
}

// dataHubConfig answers the request by which DataHub's REST sink tests its connection.
// It names no version, so that the sink keeps to its oldest API.
func dataHubConfig(c *gin.Context) {
	reply(c, http.StatusOK, gin.H{"noCode": "true", "statefulIngestionCapable": true, "patchCapable": true})
}

func (s server) dataHub(c *gin.Context) {
	if outcome, ok := s.pushed(c, func(body io.Reader) (ingest.Push, error) { return ingest.ReadDataHub(body, c.Query("action")) }); ok {
		reply(c, http.StatusOK, outcome)
	}
}
