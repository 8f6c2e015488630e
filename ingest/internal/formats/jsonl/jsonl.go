// Package jsonl reads Sextant's interchange format: one entity, edge or
// document on each line, as a JSON object. One bad line refuses the whole file.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/intern"
)

// maxLine is the size of the largest record.
const maxLine = 16 << 20

// maxLocated is the most lines of a file whose records get sites. A longer one is an export, which nobody edits.
const maxLocated = 20_000

// Format is JSON Lines of records.
var Format = reader.Format{
	Name:       "jsonl",
	Strict:     true,
	Version:    1,
	Contract:   true,
	Title:      `JSON Lines of entities, edges and documents, such as {"kind":"entity","urn":"table:orders"}`,
	Extensions: []string{".jsonl", ".ndjson"},
	Recognize:  recognize,
	Read:       read,
}

var (
	recordStart = regexp.MustCompile(`(?im)^\s*\{.*"kind"\s*:\s*"(entity|edge|document)"`)
	urnField    = regexp.MustCompile(`(?i)"(source_|entity_)?urn"\s*:`)
)

func recognize(_ string, head []byte) bool {
	return reader.OpensObject(head) && urnField.Match(head) && recordStart.Match(head)
}

func read(in *reader.Input) (reader.Extract, error) {
	d := decoder{texts: intern.New(), properties: map[string]graph.Properties{}}
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	searched := 0 // by itself, the scanner searches a long line from its start after each read
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	n := 0
	for lines.Scan() {
		n++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		err := checkSyntax(line)
		if err == nil {
			d.line = n
			err = d.add(string(line))
		}
		if err != nil && lines.Err() == nil { // a failed read cuts a line short, and is the real cause
			return reader.Extract{}, &reader.Error{Line: n, Err: err}
		}
	}
	batch := d.result()
	if n <= maxLocated {
		batch.Sites = d.sites
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return reader.Extract{}, reader.Errorf(n+1, "the line is longer than %d MB; write one record on each line", maxLine>>20)
	case err != nil:
		return reader.Extract{}, err
	case batch.Len()+batch.Remove.Len() == 0:
		return reader.Extract{}, reader.Unusable("it holds no records, so nothing was changed")
	}
	// Replacing an origin with a list of removals would remove the rest too.
	batch.Partial = batch.Len() == 0
	return reader.Extract{Batch: batch}, nil
}

func checkSyntax(line []byte) error {
	switch {
	case line[0] == '[':
		return errors.New("found a JSON array, want one object on each line; jq -c '.[]' converts it")
	case line[0] != '{':
		return fmt.Errorf(`found %.40q, want a JSON object such as {"kind":"entity","urn":"table:orders"}`, line)
	case !validJSON(line):
		// A decoder, unlike Unmarshal, tells a value that is cut short from one that is wrong.
		if errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
			return errors.New("the record is incomplete: the file is truncated, or the record spans several lines, which jq -c mends")
		}
		err := json.Unmarshal(line, new(json.RawMessage))
		if e, ok := errors.AsType[*json.SyntaxError](err); ok {
			err = fmt.Errorf("invalid JSON at column %d: %w", e.Offset, err)
		}
		return err
	case !utf8.Valid(line):
		return errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	return nil
}

// validJSON uses the faster check on a line too short to nest deeply, because that one has no limit.
func validJSON(line []byte) bool {
	if len(line) < 10_000 {
		return gjson.ValidBytes(line)
	}
	return json.Valid(line)
}
