package graph

import (
	"cmp"
	"slices"
	"time"
)

// Entity is a table, job, team or anything else with a URN. Types are open.
type Entity struct {
	URN         string     `json:"urn"`
	Type        string     `json:"type"`
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Source      string     `json:"source,omitempty"`
	Aliases     []string   `json:"aliases,omitempty"`
	Properties  Properties `json:"properties,omitempty"`
}

// Edge relates two entities, each named by URN or alias. Its type decides
// which way change travels along it: see [Flow].
type Edge struct {
	Source     string     `json:"source_urn"`
	Target     string     `json:"target_urn"`
	Type       string     `json:"type"`
	Properties Properties `json:"properties,omitempty"`
}

// Document is a runbook, decision or note attached to an entity. A write
// replaces the documents of that entity that have the same Source and
// SourceID or, without a SourceID, the same Source and Title.
type Document struct {
	Entity     string     `json:"entity_urn"`
	Title      string     `json:"title"`
	Body       string     `json:"body"`
	Source     string     `json:"source,omitempty"`
	SourceID   string     `json:"source_id,omitempty"`
	Properties Properties `json:"properties,omitempty"`
}

// Records holds records of each kind.
type Records struct {
	Entities  []Entity
	Edges     []Edge
	Documents []Document
}

// Len returns the number of records.
func (r Records) Len() int { return len(r.Entities) + len(r.Edges) + len(r.Documents) }

// State is a value, such as a run time or a counter, that changes too often
// to deserve history. An empty Value removes it.
type State struct {
	URN, Key, Value string
}

// Direct is the origin of writes that name none.
const Direct = "direct"

// Batch is what one origin has to say.
type Batch struct {
	// Origin names who asserts the records. They replace all that it asserted
	// before, unless Partial is set. An empty Origin is a partial write by [Direct].
	Origin string
	// Partial adds and updates, and removes only what Remove names. An entity's
	// empty fields keep their values, and a null property is removed.
	Partial bool
	Records
	// Remove names records of this origin to take away before the others are
	// written. Only their identifying fields are read.
	Remove Records
	States []State
	// Sites and Gaps replace those that the origin gave before. A partial batch
	// that gives none leaves them as they are.
	Sites []Located
	Gaps  []Gap
}

// Stamp says who asserted a fact, and when.
type Stamp struct {
	Origin   string    `json:"origin"`
	Revision int64     `json:"revision"`
	Time     time.Time `json:"time"`
}

// Facts are records that share a stamp.
type Facts struct {
	Stamp
	Records
}

// Change is the difference between two graphs. An updated fact is in both
// lists, so swapping them gives the change that undoes this one.
type Change struct {
	Removed, Added []Facts
}

// Empty reports whether the change does nothing.
func (c Change) Empty() bool { return len(c.Removed) == 0 && len(c.Added) == 0 }

func (e Entity) equal(o *Entity) bool {
	return e.URN == o.URN && e.Type == o.Type && e.Name == o.Name &&
		e.Description == o.Description && e.Source == o.Source && e.Properties == o.Properties &&
		slices.Equal(e.Aliases, o.Aliases)
}

// over returns e with whatever it leaves unsaid taken from base.
func (e Entity) over(base *Entity) Entity {
	e.Type = cmp.Or(e.Type, base.Type)
	e.Name = cmp.Or(e.Name, base.Name)
	e.Description = cmp.Or(e.Description, base.Description)
	e.Source = cmp.Or(e.Source, base.Source)
	e.Aliases = slices.Concat(e.Aliases, base.Aliases)
	e.Properties = e.Properties.over(base.Properties)
	return e
}

// tidied returns e with its aliases sorted, distinct and other than its URN.
func (e Entity) tidied() Entity {
	if len(e.Aliases) > 0 {
		e.Aliases = slices.DeleteFunc(slices.Clone(e.Aliases), func(a string) bool { return a == "" || a == e.URN })
		slices.Sort(e.Aliases)
		e.Aliases = slices.Compact(e.Aliases)
	}
	return e
}

func (e Entity) stored() Entity {
	e.Properties = e.Properties.withoutNulls()
	return e.tidied()
}

func (e Edge) equal(o *Edge) bool { return e == *o }

func (e Edge) over(base *Edge) Edge {
	e.Properties = e.Properties.over(base.Properties)
	return e
}

func (e Edge) stored() Edge {
	e.Properties = e.Properties.withoutNulls()
	return e
}

type documentKey struct{ entity, source, id, title string }

func (d Document) key() documentKey {
	if d.SourceID != "" {
		return documentKey{entity: d.Entity, source: d.Source, id: d.SourceID}
	}
	return documentKey{entity: d.Entity, source: d.Source, title: d.Title}
}
