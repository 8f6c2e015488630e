package ingesttest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// RunEvent writes an event at a minute of one day. More is further members of the event.
func RunEvent(minute int, kind, job, run string, more ...string) string {
	at := time.Date(2026, 1, 5, 0, minute, 0, 0, time.UTC).Format(time.RFC3339)
	return fmt.Sprintf(`{"eventTime":%q,"eventType":%q,"job":{"namespace":"air","name":%q},%s}`+"\n", at, kind, job,
		strings.Join(append(more, fmt.Sprintf(`"run":{"runId":%q,"facets":{"errorMessage":{"message":"disk full; password=hunter2"}}}`, run)), ","))
}

// PG writes a dataset of the database shop.
func PG(name string, facets ...string) string {
	return fmt.Sprintf(`{"namespace":"postgres://app:hunter2@db:5432","name":"shop.public.%s","facets":{%s}}`, name, strings.Join(facets, ","))
}

// Writing writes the outputs of an event.
func Writing(datasets ...string) string { return `"outputs":[` + strings.Join(datasets, ",") + `]` }

// Send stores OpenLineage events.
func (w *World) Send(events ...string) {
	w.T.Helper()
	w.Graph = Stored(w.Graph, BatchOf(w.T, "", w.Options, events...))
}

// BatchOf reads events as those of an origin, or of none.
func BatchOf(t rapid.TB, origin string, o ingest.Options, events ...string) graph.Batch {
	o.Origin = origin
	imp, err := ingest.Stream(context.Background(), strings.NewReader(strings.Join(events, "")), "body", o)
	if err != nil {
		t.Fatal(err)
	}
	return imp.Batch
}
