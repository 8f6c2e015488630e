// Package compass reads what Raystack's Meteor sends: the requests of its
// Compass sink, and the files of its file sink. A table gets the URN that other
// readers give it, and Meteor's as an alias; anything else keeps Meteor's.
package compass

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// Origin asserts what was sent by Compass's protocol.
const Origin = "compass"

// maxLine bounds the bytes of a record in a file of JSON Lines.
const maxLine = 16 << 20

// Format is a file of Meteor's file sink, as ndjson or as YAML.
var Format = reader.Format{
	Name:      "meteor",
	Title:     "Meteor's files",
	Version:   1,
	Rank:      graph.RankCatalog,
	Recognize: recognize,
	Read:      read,
}

var opening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A\s*\{\s*("entity"\s*:\s*\{\s*"urn"|"edges"\s*:\s*\[\s*\{\s*"source_urn"\s*:\s*"urn:)|` +
		`\A(\s|---)*- (entity:\s+(create_time|description|name|properties|source|type|urn):|edges:\s+- (properties|source|source_urn):)`)
})

func recognize(_ string, head []byte) bool {
	start := head[:min(len(head), 40)]
	return (bytes.Contains(start, []byte("entity")) || bytes.Contains(start, []byte("edges"))) && opening().Match(head)
}

// record is an entity with its edges.
type record struct {
	Entity Entity `json:"entity"`
	Edges  []Edge `json:"edges"`
	line   int
}

func read(in *reader.Input) (x reader.Extract, err error) {
	var all []record
	latest := map[string]int{} // the sink can append to an earlier run's file
	add := func(text []byte, line int) error {
		r := record{line: line}
		if err := json.Unmarshal(text, &r); err != nil {
			return reader.Errorf(line, "this is no record of Meteor's: %w", err)
		}
		err := r.Entity.check()
		for i := range r.Edges {
			err = errors.Join(err, r.Edges[i].check())
		}
		if err != nil {
			return &reader.Error{Line: line, Err: err}
		}
		if !r.Entity.isBare() {
			latest[r.Entity.URN] = len(all)
		}
		all = append(all, r)
		return nil
	}
	if err := eachRecord(bufio.NewReader(in), add); err != nil {
		return x, err
	}
	for i, r := range all {
		if !r.Entity.isBare() {
			if latest[r.Entity.URN] != i {
				continue
			}
			own := r.Entity.records()
			x.Entities, x.Edges = append(x.Entities, own.Entities...), append(x.Edges, own.Edges...)
			x.Define(own.Entities[0].URN, "", r.line)
		}
		for _, e := range r.Edges {
			edge := e.record()
			x.Edges = append(x.Edges, edge)
			x.Locate(edge.Source, edge.Target, "", r.line)
		}
	}
	return x, nil
}

// eachRecord calls add with each record of a file, as JSON.
func eachRecord(src *bufio.Reader, add func(text []byte, line int) error) error {
	if start, _ := src.Peek(64); reader.OpensObject(start) { // reading meets the same error
		lines, n := bufio.NewScanner(src), 0
		for lines.Buffer(nil, maxLine); lines.Scan(); {
			if n++; len(bytes.TrimSpace(lines.Bytes())) == 0 {
				continue
			}
			if err := add(lines.Bytes(), n); err != nil {
				return err
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return reader.Errorf(n+1, "the record is over %d MB, which is the limit", maxLine>>20)
		}
		return lines.Err()
	}
	text, err := reader.ReadText(src, tree.MaxBytes)
	if err != nil {
		return fmt.Errorf("%w, or have Meteor write ndjson", err)
	}
	docs, err := tree.Parse(text)
	for _, doc := range docs {
		for _, item := range doc.Items() {
			if err := add([]byte(reader.JSON(item.Property(""))), item.Line); err != nil {
				return err
			}
		}
	}
	return err
}
