package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
)

// piece is a line of what a mirror is sent: a start, any number of facts and
// states, and an end.
type piece struct {
	Start   *start        `json:"start,omitempty"`
	Removed []graph.Facts `json:"removed,omitempty"`
	Added   []graph.Facts `json:"added,omitempty"`
	State   *graph.State  `json:"state,omitempty"`
	End     bool          `json:"end,omitempty"`
}

type start struct {
	Head store.Position `json:"head"`
	// Afresh says that what follows is the whole graph, not a difference.
	Afresh        bool                `json:"afresh"`
	Rules         graph.Rules         `json:"rules"`
	Schemas       map[string]string   `json:"dbt_schemas"`
	DocumentPaths map[string][]string `json:"document_paths"`
	QueryTables   map[string]string   `json:"query_tables"`
	Namespaces    map[string]string   `json:"openlineage_namespaces"`
}

// Send writes, as JSON Lines, what brings a [Mirror] from a position to the head.
func (c *Catalog) Send(ctx context.Context, w io.Writer, from store.Position) error {
	s := &sender{encoder: json.NewEncoder(w)}
	s.encoder.SetEscapeHTML(false) // properties are compared as text
	err := c.History(ctx, func(tx *store.Tx) error {
		head, o := tx.Head(), c.options.Import
		if from.Revision < tx.Oldest() || from.Revision > head.Revision || from.State > head.State || from.Revision == 0 {
			from = store.Position{}
		}
		s.send(piece{Start: &start{head, from.Revision == 0, c.options.Rules, o.Schemas, o.DocumentPaths, o.QueryTables, o.Namespaces}})
		return tx.Replay(from, s)
	})
	if err != nil {
		return err
	}
	s.send(piece{End: true})
	return s.err
}

type sender struct {
	encoder *json.Encoder
	err     error
}

func (s *sender) Apply(c graph.Change)       { s.send(piece{Removed: c.Removed, Added: c.Added}) }
func (s *sender) SetState(state graph.State) { s.send(piece{State: &state}) }

func (s *sender) send(p piece) {
	if s.err == nil {
		s.err = s.encoder.Encode(p)
	}
}

// Mirror is a copy in memory of a catalog that is elsewhere, with the settings
// by which that one reads files. Importers need it, since what a file says
// depends on what is known.
type Mirror struct {
	*Snapshot
	options ingest.Options
}

// Position says how far the mirror has come.
func (m *Mirror) Position() store.Position {
	if m.Snapshot == nil {
		return store.Position{}
	}
	return m.position
}

// OptionsFor is [Catalog.OptionsFor].
func (m *Mirror) OptionsFor(s *Snapshot, origin string) ingest.Options {
	o := m.options
	o.Origin, o.Graph = origin, s.Graph
	return o
}

// Receive takes in what [Catalog.Send] wrote, whole or not at all.
func (m *Mirror) Receive(r io.Reader) error {
	decoder, base := json.NewDecoder(r), m.Snapshot
	var first piece
	if err := decoder.Decode(&first); err != nil {
		return fmt.Errorf("reading the graph: %w", err)
	} else if first.Start == nil || base == nil && !first.Start.Afresh {
		return errors.New("the graph does not begin as this version of Sextant expects; use the server's version")
	}
	if first.Start.Afresh {
		base = &Snapshot{Graph: graph.New(first.Start.Rules)}
	}
	d := base.edit()
	for p := (piece{}); !p.End; {
		p = piece{}
		if err := decoder.Decode(&p); err != nil {
			return fmt.Errorf("the graph was cut short: %w", err)
		}
		d.Apply(graph.Change{Removed: p.Removed, Added: p.Added})
		if p.State != nil {
			d.SetState(*p.State)
		}
	}
	m.Snapshot = d.done(first.Start.Head)
	m.options = ingest.Options{Schemas: first.Start.Schemas, DocumentPaths: first.Start.DocumentPaths, QueryTables: first.Start.QueryTables, Namespaces: first.Start.Namespaces}
	return nil
}
