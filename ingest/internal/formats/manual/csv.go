package manual

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

const (
	maxAboveHeader = 20 // rows of titles and notes
	maxColumns     = 200
)

// sheet is a CSV file that has been read as far as its header.
type sheet struct {
	*csv.Reader
	keys []string
	line int
}

// findHeader returns the file as read with the separator that gives it the earliest header.
func findHeader(text []byte) (best *sheet) {
	if !bytes.Contains(text, []byte("\n")) { // Excel's "CSV (Macintosh)"
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t|" {
		s := &sheet{Reader: csv.NewReader(bytes.NewReader(text))}
		s.Comma, s.FieldsPerRecord, s.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxAboveHeader {
			cells, err := s.Read()
			if err != nil || len(cells) > maxColumns { // the rows above the header may hold anything
				continue
			}
			if s.line, _ = s.FieldPos(0); s.takeHeader(cells) {
				if best == nil || s.line < best.line {
					best = s
				}
				break
			}
		}
	}
	return best
}

func (s *sheet) takeHeader(cells []string) bool {
	r := row{Node: &tree.Node{Kind: tree.Map}}
	s.keys = s.keys[:0]
	for _, cell := range cells {
		s.keys = append(s.keys, naming.Key(cell))
		r.Add(naming.Key(cell), &tree.Node{Value: "x"})
	}
	kind := kindOf(r.Node)
	return kind != "" && (kind != entityKind || r.Get("urn") != nil || r.text(typeKeys) != "" || r.Get("entity") != nil && len(cells) > 1)
}

// rows returns the rows below the header, as far as the first fault.
func (s *sheet) rows() (rows []row, err error) {
	for i, key := range s.keys {
		if key != "" && slices.Contains(s.keys[:i], key) {
			return nil, reader.Errorf(s.line, "two columns are headed %q; rename one", key)
		}
	}
	for {
		cells, err := s.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if e, ok := errors.AsType[*csv.ParseError](err); ok {
			return rows, reader.Errorf(e.StartLine, `%w; put a cell that has quotes in quotes, and double those inside it`, e.Err)
		}
		line, _ := s.FieldPos(0)
		if strings.HasPrefix(cells[0], "#") || slices.EqualFunc(cells, s.keys, func(cell, key string) bool { return naming.Key(cell) == key }) {
			continue // a comment, or the header again
		}
		r := row{Node: &tree.Node{Kind: tree.Map, Line: line}}
		for i, cell := range cells {
			switch {
			case strings.TrimSpace(cell) == "":
			case i >= len(s.keys):
				return rows, reader.Errorf(line, "the row has %d cells and the header %d; put a cell that holds %q in quotes", len(cells), len(s.keys), s.Comma)
			case s.keys[i] != "":
				r.Add(s.keys[i], &tree.Node{Kind: tree.String, Line: line, Value: cell})
			}
		}
		if r.kind = kindOf(r.Node); r.kind == "" || r.kind == entityKind && !s.heads(urnKeys, nameKeys) {
			r.kind = s.kind()
		}
		if len(r.Keys) > 0 {
			rows = append(rows, r)
		}
	}
}

func (s *sheet) heads(fields ...[]string) bool {
	return slices.ContainsFunc(slices.Concat(fields...), func(key string) bool { return slices.Contains(s.keys, key) })
}

// kind returns the kind of a row that is too incomplete to say.
func (s *sheet) kind() string {
	if s.heads(fromKeys) && s.heads(toKeys) {
		return edgeKind
	}
	return entityKind
}

func recognizeCSV(head []byte) bool {
	s := findHeader(head)
	if s == nil {
		return false
	}
	rows, _ := s.rows() // the head may end in the middle of one
	return mostlyFamiliar(rows)
}

func csvRows(text []byte) ([]row, error) {
	s := findHeader(text)
	if s == nil {
		return nil, reader.Unusable(fmt.Sprintf(`no header in its first %d rows; want the columns "name" and "type", or "urn", `+
			`for entities, or "from", "type" and "to" for edges`, maxAboveHeader))
	}
	return s.rows()
}
