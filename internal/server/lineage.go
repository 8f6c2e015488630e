package server

import (
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/query"
)

// maxEvents bounds the bytes of a request of events, once uncompressed.
const maxEvents = 64 << 20

// lineageReply is the body that OpenLineage's API gives its batch route.
type lineageReply struct {
	Status  string `json:"status"`
	Summary struct {
		Received     int `json:"received"`
		Successful   int `json:"successful"`
		Failed       int `json:"failed"`
		Retriable    int `json:"retriable"`
		NonRetriable int `json:"non_retriable"`
	} `json:"summary"`
	Failed   []failedEvent `json:"failed_events"`
	Revision int64         `json:"revision"`
}

type failedEvent struct {
	Index     int    `json:"index"`
	Reason    string `json:"reason"`
	Retriable bool   `json:"retriable"`
}

// lineage stores an OpenLineage event or, all or none, several.
func (s server) lineage(c *gin.Context) {
	events, ok := s.events(c)
	switch {
	case !ok:
	case len(events.Refused) > 0:
		refuse(c, http.StatusBadRequest, query.InvalidArgument, "%s; nothing was written", failures(events)[0].Reason)
	case events.Accepted == 0:
		refuse(c, http.StatusBadRequest, query.InvalidArgument, "the body is empty; send an OpenLineage event as JSON")
	default:
		s.storeEvents(c, events)
	}
}

// lineageBatch stores the good events of an array, and lists the others.
func (s server) lineageBatch(c *gin.Context) {
	if events, ok := s.events(c); ok {
		s.storeEvents(c, events)
	}
}

func (s server) events(c *gin.Context) (ingest.Events, bool) {
	s.MaxBatch = min(s.MaxBatch, maxEvents)
	body, ok := s.body(c)
	if !ok {
		return ingest.Events{}, false
	}
	events, err := space(c).Catalog.ReadEvents(body, "body")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		s.refuseSize(c)
	} else if err != nil {
		refuse(c, http.StatusBadRequest, query.InvalidArgument, "%v; nothing was written", err)
	}
	return events, err == nil
}

func (s server) storeEvents(c *gin.Context, events ingest.Events) {
	r := lineageReply{Status: "success", Failed: failures(events)}
	failed := len(r.Failed)
	r.Summary.Received, r.Summary.Successful, r.Summary.Failed, r.Summary.NonRetriable = events.Accepted+failed, events.Accepted, failed, failed
	if failed > 0 {
		r.Status = "partial_success"
	}
	outcomes, err := space(c).Catalog.Commit(c.Request.Context(), events.Import)
	if err == nil {
		r.Revision = outcomes[0].Revision
	}
	s.respond(c, r, err)
}

func failures(events ingest.Events) []failedEvent {
	failed := []failedEvent{}
	for _, index := range slices.Sorted(maps.Keys(events.Refused)) {
		failed = append(failed, failedEvent{Index: index, Reason: events.Refused[index]})
	}
	return failed
}
