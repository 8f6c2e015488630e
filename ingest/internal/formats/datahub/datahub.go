// Package datahub reads what DataHub's connectors send: the files of its file
// sink, and the requests of its REST sink.
//
// DataHub describes an entity by aspects, each of which arrives alone and replaces
// or patches the one before. So the aspects of each entity are collected in an
// asset, and its records are a function of that. A file's assets last as long
// as it is read; those of requests are kept as plain state.
package datahub

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Source is the records' source, the format's name, and the origin of what the REST sink sends.
const Source = "datahub"

// maxRecord bounds the bytes of one record of a file.
const maxRecord = 64 << 20

// Format is a file that the file sink wrote.
var Format = reader.Format{
	Name:      Source,
	Title:     "DataHub's metadata files",
	Version:   1,
	Rank:      graph.RankCatalog,
	Recognize: recognize,
	Read:      read,
}

var opening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\A\s*\[?\s*\{.{0,1000}?("entityUrn"\s*:\s*"urn:li:|"proposedSnapshot"\s*:\s*\{)|\A\s*\[\s*\{\s*"aspect"\s*:\s*\{\s*"(json|value|contentType)"`)
})

func recognize(_ string, head []byte) bool {
	return (bytes.Contains(head, []byte(`"aspect`)) || bytes.Contains(head, []byte(`"entityUrn"`))) && opening().Match(head)
}

// lenient takes the text that Python writes, which may hold half of a surrogate pair.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func read(in *reader.Input) (reader.Extract, error) {
	text := &lines{src: in, line: 1}
	d := jsontext.NewDecoder(text, lenient)
	if d.PeekKind() == '[' {
		_, _ = d.ReadToken() // it has been peeked at
	}
	assets, first, unused := map[string]*asset{}, map[string]int{}, map[string]int{}
	var order []string
	for d.PeekKind() != ']' || d.StackDepth() == 0 {
		line := text.startOf(d.InputOffset())
		var r record
		err := json.UnmarshalDecode(d, &r)
		if errors.Is(err, io.EOF) && d.StackDepth() == 0 {
			break
		}
		var changes []change
		if err == nil {
			changes, err = r.changes()
		} else {
			line, err = text.startOf(d.InputOffset()), plain(err)
		}
		if err != nil {
			return reader.Extract{}, &reader.Error{Line: line, Err: err}
		}
		for _, c := range changes {
			if c.unused {
				unused[c.name]++
				continue
			}
			if assets[c.urn] == nil {
				assets[c.urn], first[c.urn], order = &asset{}, line, append(order, c.urn)
			}
			assets[c.urn].apply(c)
		}
	}
	if d.StackDepth() > 0 {
		_, _ = d.ReadToken() // the bracket that ended the loop
		if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
			return reader.Extract{}, reader.Errorf(text.startOf(d.InputOffset()), "found more after the array of records; want one array")
		}
	}
	for urn, a := range assets {
		a.mendSchemas(urn, func(other string) bool { return assets[other] != nil && assets[other].hasSchema() })
	}
	var x reader.Extract
	for _, urn := range order {
		described, linked := len(x.Entities), len(x.Edges)
		if assets[urn].addTo(&x.Records, urn); len(x.Entities) > described {
			x.Define(x.Entities[described].URN, "", first[urn])
		}
		for _, e := range x.Edges[linked:] {
			if e.Type == graph.EdgeDependsOn || e.Type == graph.EdgeReads || e.Type == graph.EdgeWrites {
				x.Locate(e.Source, e.Target, "", first[urn])
			}
		}
		delete(assets, urn)
	}
	x.Gaps = gaps(unused)
	return x, nil
}

// gaps counts the aspects that were not used. Their subject is no entity, so they touch no answer but the status.
func gaps(unused map[string]int) (all []graph.Gap) {
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		all = append(all, graph.Gap{Code: graph.GapUnusedAspect, Name: name, Subject: Source + ":", Message: "DataHub's aspect " + name + " is not used", More: unused[name]})
	}
	return all
}

// plain words an error of the JSON decoder without the names of Go's types.
func plain(err error) error {
	if e, ok := errors.AsType[*json.SemanticError](err); ok && e.JSONPointer != "" {
		return fmt.Errorf("the value at %.200s is not of the type that DataHub gives it", e.JSONPointer)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON is incomplete; is it cut short?")
	} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("invalid JSON: %w", e.Err)
	} else if _, ok := errors.AsType[*json.SemanticError](err); ok {
		return errors.New("found a value of another type than DataHub sends; want an object")
	}
	return err
}

// lines keeps the text that has been read and not yet passed, to bound it and to count its lines.
type lines struct {
	src    io.Reader
	text   bytes.Buffer
	offset int64 // of text
	line   int   // at offset
}

func (l *lines) Read(p []byte) (int, error) {
	if l.text.Len() > maxRecord {
		return 0, fmt.Errorf("a record is over %d MB, which is the limit", maxRecord>>20)
	}
	n, err := l.src.Read(p)
	l.text.Write(p[:n])
	return n, err
}

// startOf passes the text before an offset, and returns the line of the value that comes next.
func (l *lines) startOf(offset int64) int {
	l.line += bytes.Count(l.text.Next(int(offset-l.offset)), []byte("\n"))
	l.offset = offset
	rest := l.text.Bytes()
	return l.line + bytes.Count(rest[:len(rest)-len(bytes.TrimLeft(rest, ", \t\r\n"))], []byte("\n"))
}
