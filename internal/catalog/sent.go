package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// JSONLines is the media type of an export, and of the facts that fill a mirror.
const JSONLines = "application/x-ndjson"

// Imports is the body of POST /v1/imports.
type Imports struct {
	Imports []Sent `json:"imports"`
}

// Imported is its answer.
type Imported struct {
	Revision int64     `json:"revision"`
	Outcomes []Outcome `json:"outcomes"`
}

// Sent is an import that was read on another machine, against a [Mirror].
type Sent struct {
	Origin  string        `json:"origin,omitempty"`
	Partial bool          `json:"partial,omitempty"`
	Format  string        `json:"format,omitempty"`
	Path    string        `json:"path,omitempty"`
	Files   []string      `json:"files,omitempty"`
	Write   SentRecords   `json:"write,omitzero"`
	Remove  SentRecords   `json:"remove,omitzero"`
	States  []graph.State `json:"states,omitempty"`
}

// SentRecords is [graph.Records] as JSON.
type SentRecords struct {
	Entities  []graph.Entity   `json:"entities,omitempty"`
	Edges     []graph.Edge     `json:"edges,omitempty"`
	Documents []graph.Document `json:"documents,omitempty"`
}

// Sending returns an import as it is sent. Shared gives the receiver's name for an origin or a file.
func Sending(im ingest.Import, shared func(string) string) Sent {
	b := im.Batch
	sent := Sent{shared(b.Origin), b.Partial, im.Format, im.Path, nil, SentRecords(b.Records), SentRecords(b.Remove), slices.Clone(b.States)}
	for _, file := range im.Files {
		sent.Files = append(sent.Files, shared(file))
	}
	for i, s := range sent.States {
		sent.States[i].Key = shared(s.Key) // what is kept about an origin has its name for a key
	}
	return sent
}

// Import returns what was sent, with an error if no importer would have written it.
func (im Sent) Import() ingest.Import {
	b := graph.Batch{Origin: im.Origin, Partial: im.Partial, Records: graph.Records(im.Write), Remove: graph.Records(im.Remove), States: im.States}
	return ingest.Import{Batch: b, Format: im.Format, Path: im.Path, Files: im.Files, Elsewhere: true, Err: im.check()}
}

func (im Sent) check() error {
	names := []string{cmp.Or(im.Origin, graph.Direct)}
	for _, r := range []SentRecords{im.Write, im.Remove} {
		for _, e := range r.Entities {
			names = append(names, e.URN)
		}
		for _, e := range r.Edges {
			names = append(names, e.Source, e.Target, e.Type)
		}
		for _, d := range r.Documents {
			names = append(names, d.Entity)
		}
	}
	for _, s := range im.States {
		if names = append(names, s.URN, s.Key); strings.ContainsRune(s.Value, 0) {
			return fmt.Errorf("the state %.80q of %.80q holds a NUL", s.Key, s.URN)
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name == "" || strings.ContainsFunc(name, unicode.IsControl) }); i >= 0 {
		return fmt.Errorf("found the name %.80q; an origin, URN, edge type or key must be text without control characters", names[i])
	}
	return nil
}
