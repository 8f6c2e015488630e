package record

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/text/md"
)

// mostText ends a page of large records early.
const mostText = 8 << 20

// Page asks for part of a list. A cursor is a place in the order, not a count,
// so a record that stays through a listing is in it once, whatever else is
// written meanwhile and whichever replica answers.
type Page struct {
	Limit  int
	Cursor string // the next of the page before; empty for the first
}

// key is a record's place in its list. It starts with an entity's URN.
type key [3]string

type row[T any] struct {
	key    key
	size   int
	record T
}

// list gathers a page from the rows of each entity that among gives from a URN on.
func list[T any](p Page, among func(from string) []graph.ID, rows func(graph.ID) []row[T]) (records []T, next string, err error) {
	var last key
	if p.Cursor != "" {
		text, err := base64.RawURLEncoding.DecodeString(p.Cursor)
		if err != nil || json.Unmarshal(text, &last) != nil {
			return nil, "", refusal(query.InvalidArgument, "cursor is not one that this server gave; pass the next of the last page as it is")
		}
	}
	records, size := []T{}, 0
	for _, id := range among(last[0]) {
		fresh := slices.DeleteFunc(rows(id), func(r row[T]) bool { return slices.Compare(r.key[:], last[:]) <= 0 })
		slices.SortFunc(fresh, func(a, b row[T]) int { return slices.Compare(a.key[:], b.key[:]) })
		for _, r := range fresh {
			if len(records) == p.Limit || size > mostText {
				text, err := json.Marshal(last)
				return records, base64.RawURLEncoding.EncodeToString(text), err
			}
			records, size, last = append(records, r.record), size+r.size, r.key
		}
	}
	return records, "", nil
}

// Entities lists entities by URN, without placeholders. A type and a prefix of the URN narrow it, if given.
func (o *Order) Entities(g *graph.Graph, p Page, typ, prefix string) ([]graph.Entity, string, error) {
	among := func(from string) []graph.ID {
		ids := o.from(g, max(from, prefix))
		return ids[:position(g, ids, prefix+"\xff")] // no UTF-8 text has that byte
	}
	return list(p, among, func(id graph.ID) []row[graph.Entity] {
		if !keeps(typ, g.Type(id)) || g.Placeholder(id) {
			return nil
		}
		e := g.Entity(id)
		return []row[graph.Entity]{{key{e.URN}, len(e.Description) + len(e.Properties), *e}}
	})
}

// Edges lists edges by source, target and type. Those of like's ends and type that are given narrow it.
func (o *Order) Edges(g *graph.Graph, p Page, like graph.Edge) ([]graph.Edge, string, error) {
	source, target, err := ends(g, like)
	if err != nil {
		return nil, "", err
	}
	outgoing, only := source != graph.None || target == graph.None, source
	if !outgoing {
		only = target
	}
	return list(p, o.among(g, only), func(id graph.ID) (rows []row[graph.Edge]) {
		for _, l := range g.Links(id) {
			if l.Outgoing == outgoing && keeps(like.Type, l.Type) && (!outgoing || target == graph.None || l.Other == target) {
				e := g.Edge(id, l)
				rows = append(rows, row[graph.Edge]{key{e.Source, e.Target, e.Type}, len(e.Properties), e})
			}
		}
		return rows
	})
}

// Documents lists documents by entity and title. An entity and a source narrow it, if given.
func (o *Order) Documents(g *graph.Graph, p Page, entity, source string) ([]graph.Document, string, error) {
	only, err := find(g, entity)
	if err != nil {
		return nil, "", err
	}
	return list(p, o.among(g, only), func(id graph.ID) (rows []row[graph.Document]) {
		seen := map[[3]string]int{} // two documents may differ only in their bodies
		for _, a := range g.Documents(id) {
			d, name := *a.Document, [3]string{a.Title, a.Source, a.SourceID}
			if d.Entity = g.Entity(id).URN; keeps(source, d.Source) {
				seen[name]++
				digest := sha256.Sum256(fmt.Appendf(nil, "%q", name))
				rows = append(rows, row[graph.Document]{key{d.Entity, md.Clip(d.Title, 100), fmt.Sprintf("%x%06d", digest[:8], seen[name])}, len(d.Body), d})
			}
		}
		return rows
	})
}

// among gives one entity or, for None, all.
func (o *Order) among(g *graph.Graph, only graph.ID) func(string) []graph.ID {
	if only != graph.None {
		return func(string) []graph.ID { return []graph.ID{only} }
	}
	return func(from string) []graph.ID { return o.from(g, from) }
}

func keeps(filter, value string) bool { return filter == "" || strings.EqualFold(filter, value) }
