package ingest

import (
	"io"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/compass"
	"github.com/sextant/sextant/ingest/internal/formats/datahub"
	"github.com/sextant/sextant/ingest/internal/formats/monitoring"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/scrub"
)

// Push is a request of another tool that has been read. It returns the write that the request
// comes to in a graph, which must be stored with no other write in between.
type Push func(g *graph.Graph) (Import, error)

func push(format string, plan func(*graph.Graph) (graph.Batch, error)) Push {
	return func(g *graph.Graph) (Import, error) {
		b, err := plan(g)
		scrub.Batch(b)
		return Import{Batch: b, Format: format}, err
	}
}

// Alerts counts the alerts of a webhook.
type Alerts struct {
	Firing   int `json:"firing"`
	Resolved int `json:"resolved"`
	// Truncated are those that the sender left out.
	Truncated int `json:"truncated,omitempty"`
}

// ReadAlerts reads a webhook of Alertmanager or Grafana that came at some time.
func ReadAlerts(src io.Reader, at time.Time) (Push, Alerts, error) {
	w, err := monitoring.ReadWebhook(reader.Decoded(src))
	return push(monitoring.Origin, func(g *graph.Graph) (graph.Batch, error) { return w.Batch(g, at) }), Alerts{w.Firing, w.Resolved, w.Truncated}, err
}

// ReadCompass reads a call of Raystack Compass's: UpsertEntity, UpsertEdge, DeleteEntity,
// DeleteEdge or UpsertDocument. For an upsert it also returns the id to answer with.
func ReadCompass(src io.Reader, method string) (_ Push, id string, _ error) {
	r, err := compass.ReadRequest(reader.Decoded(src), method)
	return push(compass.Origin, r.Batch), r.ID, err
}

// ReadDataHub reads a request of DataHub's REST sink, given the action in its query.
func ReadDataHub(src io.Reader, action string) (Push, error) {
	r, err := datahub.ReadRequest(reader.Decoded(src), action)
	return push(datahub.Source, r.Batch), err
}
