// Package openlineage folds OpenLineage events into the graph.
//
// Events repeat, come late and overtake each other, so none is applied as a
// change. Each job and dataset has a small memory, kept as plain state, into
// which events merge with the same result in any order. Records are a function
// of that memory, and a batch is the difference between the old and the new.
//
// What the events of one file merge into is kept too, as its origin's log. When
// the file changes or goes, the memories that owe it anything are merged anew.
package openlineage

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Source is the records' source, the format's name, and the origin of the facts that all events come to.
const Source = "openlineage"

const (
	// maxEvent is the size of the largest event.
	maxEvent = 32 << 20
	// maxUnusable bounds the events that are passed over, since each is reported.
	maxUnusable = 10_000
)

// Format is a file of events: one, an array, or one after another.
var Format = reader.Format{
	Name:      Source,
	Version:   1,
	Rank:      graph.RankObserved,
	Title:     "OpenLineage events",
	Recognize: recognize,
	Read:      read,
}

var (
	eventField   = regexp.MustCompile(`"eventTime"\s*:\s*"|"eventType"\s*:\s*"(?i:START|RUNNING|COMPLETE|ABORT|FAIL|OTHER)"|"schemaURL"\s*:\s*"https:\\?/\\?/openlineage`)
	subjectField = regexp.MustCompile(`"(run|job|dataset)"\s*:\s*\{|"(inputs|outputs)"\s*:\s*\[`)
	// An event that begins with a long list of datasets shows little else.
	eventStart = regexp.MustCompile(`\A[\s\[]*\{\s*"(run"\s*:\s*\{\s*"runId|(job|dataset|inputs|outputs)"\s*:[\s\[]*\{\s*"namespace)"`)
	jsonStart  = regexp.MustCompile(`\A[\s\[]*\{`)
)

func recognize(_ string, head []byte) bool {
	return jsonStart.Match(head) && (eventField.Match(head) && subjectField.Match(head) || eventStart.Match(head))
}

func read(in *reader.Input) (reader.Extract, error) {
	events, problems, err := Read(in, in.Namespaces, in.Clock(in.Name), false)
	if err != nil {
		return reader.Extract{}, err
	}
	x := reader.Extract{Batch: Carry(events)}
	for _, p := range problems {
		x.Gap(graph.Gap{Code: graph.GapStatement, Message: "an event was not understood: " + p.Reason}, "", p.Line)
		in.Warnf("line %d: %s", p.Line, p.Reason)
	}
	switch {
	case len(events) > 0:
	case len(problems) > 0:
		return reader.Extract{}, reader.Unusable(fmt.Sprintf("line %d: %s", problems[0].Line, problems[0].Reason))
	default:
		return reader.Extract{}, reader.Unusable("it holds no events")
	}
	return x, nil
}

// Problem is something wrong with one event.
type Problem struct {
	Index, Line int
	Reason      string
}

// Read parses events. An event that cannot be used is a problem; text that is
// not JSON is an error. Namespaces maps those in the events to others. An event
// without a time is a problem too, but is kept unless strict is set.
func Read(src io.Reader, namespaces map[string]string, clock reader.Clock, strict bool) (events []Event, problems []Problem, err error) {
	text := &window{src: src, line: 1}
	buffered := bufio.NewReader(text)
	start, _ := buffered.Peek(512) // the decoder meets the same error
	inArray := bytes.HasPrefix(bytes.TrimSpace(start), []byte("["))
	d := json.NewDecoder(buffered)
	if inArray {
		_, _ = d.Token() // it has been peeked at
	}
	p := parser{namer: namer{namespaces}, clock: clock, values: map[string]value{}}
	index, unusable := 0, 0
	for ; d.More(); index++ {
		var raw json.RawMessage
		if err := d.Decode(&raw); err != nil {
			return nil, nil, text.explain(err, d.InputOffset())
		}
		line := text.advance(d.InputOffset() - int64(len(raw)))
		text.advance(d.InputOffset())
		event, warning, err := p.event(string(bytes.ToValidUTF8(raw, []byte("\uFFFD"))))
		if err != nil {
			if unusable++; unusable > maxUnusable {
				return nil, nil, reader.Errorf(line, "more than %d events cannot be used, which is the limit; of this one: %w", maxUnusable, err)
			}
			problems = append(problems, Problem{index, line, err.Error()})
			continue
		} else if warning != "" {
			problems = append(problems, Problem{index, line, warning})
		}
		if warning == "" || !strict {
			events = append(events, event)
		}
	}
	if inArray {
		if _, err := d.Token(); err != nil {
			return nil, nil, text.explain(err, d.InputOffset())
		}
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, nil, text.explain(cmp.Or(err, errTrailing), d.InputOffset())
	}
	return events, problems, nil
}

var (
	errTooLong  = fmt.Errorf("an event is over %d MB; turn off large facets, such as spark.logicalPlan", maxEvent>>20)
	errTrailing = errors.New("found more after the array of events; want one array, or one event after another")
)

// window keeps the text that has been read but not yet accepted, to bound it
// and to find lines in it.
type window struct {
	src    io.Reader
	text   []byte
	offset int64 // of text
	line   int   // at offset
	err    error
}

func (w *window) Read(p []byte) (n int, _ error) {
	if len(w.text) > maxEvent {
		w.err = errTooLong
	}
	// The decoder goes over a run of spaces again after each read, so reads must grow with its buffer.
	p = p[:min(len(p), max(1, maxEvent+1-len(w.text)))]
	for read := 0; w.err == nil && n < len(p); n += read {
		read, w.err = w.src.Read(p[n:])
	}
	w.text = append(w.text, p[:n]...)
	return n, w.err
}

// advance drops the text before an offset, and returns the line there.
func (w *window) advance(offset int64) int {
	n := min(int(offset-w.offset), len(w.text))
	w.line += bytes.Count(w.text[:n], []byte("\n"))
	w.text, w.offset = w.text[n:], offset
	return w.line
}

// explain places the error of a value that starts at an offset.
func (w *window) explain(err error, offset int64) error {
	w.advance(offset)
	w.advance(offset + int64(len(w.text)-len(bytes.TrimLeft(w.text, ", \t\r\n"))))
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		// A decoder's offsets leave out the text between values.
		if in, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(w.text, new(json.RawMessage))); ok && in.Error() == err.Error() {
			w.advance(w.offset + max(0, in.Offset-1))
		}
		return reader.Errorf(w.line, "invalid JSON: %w", err)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return reader.Errorf(w.line, "the JSON is incomplete; is it cut short?")
	}
	return &reader.Error{Line: w.line, Err: err}
}
