package ingest

import (
	"io"

	"github.com/sextant/sextant/ingest/internal/formats/openlineage"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Events is what a request of OpenLineage events has to say.
type Events struct {
	Import   Import
	Accepted int
	// Refused says what is wrong with each of the others, by its index.
	Refused map[int]string
}

// ReadEvents reads OpenLineage events: one, an array, or one after another. Of
// the options it uses only Namespaces. Errors call src name.
func ReadEvents(src io.Reader, name string, o Options) (Events, error) {
	events, problems, err := openlineage.Read(reader.Decoded(src), o.Namespaces, reader.NewClock(), true)
	if err != nil {
		return Events{}, reader.In(name, err)
	}
	read := Events{Import{Batch: openlineage.Carry(events), Format: openlineage.Source, Path: name}, len(events), map[int]string{}}
	for _, p := range problems {
		read.Refused[p.Index] = p.Reason
	}
	return read, nil
}
