package history

import (
	"cmp"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

func (d *describer) edges(before, after []graph.Edge) {
	was := make(map[graph.Edge]graph.Properties, len(before))
	for _, e := range before {
		was[graph.Edge{Source: d.now(e.Source), Target: d.now(e.Target), Type: e.Type}] = e.Properties
	}
	lineage := map[string]int{} // changed edges between columns, by the table that reads
	tell := func(e graph.Edge, verb string) {
		ofColumns := strings.Contains(e.Source, "#") || strings.Contains(e.Target, "#")
		switch {
		case d.whole[e.Source] && (d.whole[e.Target] || e.Type != graph.EdgeFeeds && e.Type != "writes"), ofColumns && (d.whole[e.Source] || d.whole[e.Target]):
			// It came or went with its entity. But a new feeder is news to what it feeds.
		case d.whole[e.Target] && e.Type == graph.EdgeFeeds:
		case ofColumns && e.Type == graph.EdgeFeeds:
			lineage[tableOf(e.Target)]++
		case e.Type == "owned_by":
			d.entries = append(d.entries, Entry{URN: e.Source, Kind: Relation, Text: "owner " + md.Code(e.Target) + " " + verb, Edge: new(e)})
		default:
			kind := Relation
			if verb == "added" && (d.whole[e.Source] || d.whole[e.Target]) {
				kind = Arrival
			}
			d.entries = append(d.entries, Entry{URN: e.Source, Kind: kind, Edge: new(e),
				Text: "edge " + verb + ": " + md.Brief(e.Type, 40) + " " + md.Code(e.Target)})
		}
	}
	for _, e := range after {
		key := graph.Edge{Source: e.Source, Target: e.Target, Type: e.Type}
		if properties, ok := was[key]; !ok {
			tell(key, "added")
		} else if delete(was, key); properties != e.Properties {
			tell(key, "changed")
		}
	}
	for e, properties := range was {
		// A skill's guess at which server has a tool goes when the server itself says so.
		if e.Type != graph.EdgeContains || !(graph.Link{Properties: properties}).Inferred() {
			tell(e, "removed")
		}
	}
	for table, n := range lineage {
		if !d.rewritten[table] && !d.whole[table] {
			d.add(table, Relation, "column lineage changed in "+md.Count(n, "edge"))
		}
	}
}

func (d *describer) documents(before, after []graph.Document) {
	type key struct{ entity, source, id string }
	keyOf := func(entity string, doc graph.Document) key {
		return key{entity, doc.Source, cmp.Or(doc.SourceID, doc.Title)}
	}
	was := map[key]graph.Document{}
	for _, doc := range before {
		was[keyOf(d.now(doc.Entity), doc)] = doc
	}
	tell := func(entity string, doc graph.Document, verb string, texts *Rewrite) {
		e := Entry{URN: entity, Kind: Detail, Text: `document "` + md.Brief(doc.Title, 120) + `" ` + verb, Texts: texts}
		if texts != nil {
			e.Diff = ShortDiff(texts.Was, texts.Now)
		}
		if !d.whole[entity] {
			d.entries = append(d.entries, e)
		}
	}
	for _, doc := range after {
		k := keyOf(doc.Entity, doc)
		if old, ok := was[k]; !ok {
			tell(doc.Entity, doc, "added", nil)
		} else if delete(was, k); old.Body != doc.Body || old.Title != doc.Title {
			tell(doc.Entity, doc, "changed", &Rewrite{old.Body, doc.Body})
		}
	}
	for k, doc := range was {
		tell(k.entity, doc, "removed", nil)
	}
}
