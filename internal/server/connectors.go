package server

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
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
