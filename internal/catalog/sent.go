package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/text/scrub"
	"github.com/sextant/sextant/internal/workspace/words"
)

// JSONLines is the media type of an export, and of the facts that fill a mirror.
const JSONLines = "application/x-ndjson"

// Imports is the body of POST /v1/imports.
type Imports struct {
	Imports []Sent `json:"imports"`
	// Repositories are those that the imports were read from.
	Repositories []RepositoryUpdate `json:"repositories,omitempty"`
}

// Imported is its answer.
type Imported struct {
	Revision int64     `json:"revision"`
	Outcomes []Outcome `json:"outcomes"`
}

// Sent is an import that was read on another machine, against a [Mirror].
type Sent struct {
	Origin  string          `json:"origin,omitempty"`
	Partial bool            `json:"partial,omitempty"`
	Format  string          `json:"format,omitempty"`
	Path    string          `json:"path,omitempty"`
	Files   []string        `json:"files,omitempty"`
	Write   SentRecords     `json:"write,omitzero"`
	Remove  SentRecords     `json:"remove,omitzero"`
	States  []graph.State   `json:"states,omitempty"`
	Sites   []graph.Located `json:"sites,omitempty"`
	Gaps    []graph.Gap     `json:"gaps,omitempty"`
}

// SentRecords is [graph.Records] as JSON.
type SentRecords struct {
	Entities  []graph.Entity   `json:"entities,omitempty"`
	Edges     []graph.Edge     `json:"edges,omitempty"`
	Documents []graph.Document `json:"documents,omitempty"`
}

// Sending returns an import as it is sent.
func Sending(im ingest.Import) Sent {
	b := im.Batch
	return Sent{b.Origin, b.Partial, im.Format, im.Path, im.Files, SentRecords(b.Records), SentRecords(b.Remove), b.States, b.Sites, b.Gaps}
}

// Updates returns the repositories that were sent. None has a Root, so that no client makes a server read its disk.
func (b Imports) Updates() ([]RepositoryUpdate, error) {
	updates := slices.Clone(b.Repositories)
	for i, u := range updates {
		if _, err := words.DecodeFiles(u.Index.Files); err != nil || u.Name == "" || u.Origin == "" || strings.ContainsFunc(u.Name+u.Origin, unicode.IsControl) {
			return nil, fmt.Errorf("repository %d (%.200q) lacks a name or an origin, or its list of files is damaged", i, u.Name)
		}
		updates[i].Root = ""
	}
	return updates, nil
}

// Import returns what was sent, with an error if no importer would have written it.
func (im Sent) Import() ingest.Import {
	b := graph.Batch{Origin: im.Origin, Partial: im.Partial, Records: graph.Records(im.Write), Remove: graph.Records(im.Remove), States: im.States, Sites: im.Sites, Gaps: im.Gaps}
	scrub.Batch(b) // a client may be of an earlier release, or not be Sextant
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
		if s.URN == repositorySubject || s.Key == originKey { // these name files on the server's disk
			return fmt.Errorf("the state %.80q of %.80q is the server's own", s.Key, s.URN)
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return name == "" || strings.ContainsFunc(name, unicode.IsControl) }); i >= 0 {
		return fmt.Errorf("found the name %.80q; an origin, URN, edge type or key must be text without control characters", names[i])
	}
	return nil
}
