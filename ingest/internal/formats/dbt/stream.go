package dbt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sextant/sextant/ingest/internal/reader"
)

const maxArtifact = 1 << 30

var errTooLarge = fmt.Errorf("the file is larger than %d MB, the most that is read", maxArtifact>>20)

// stream decodes a JSON file one member at a time, so that the file is never in
// memory whole. Unlike that of encoding/json, its decoder goes over the text once.
type stream struct {
	src     io.Reader
	decoder *jsontext.Decoder
	size    int64
	breaks  []int32 // the offset of each line's end
	err     error   // of reading
}

// decode calls field for each key of the object in a file. Its errors have the file's name and line.
func decode(in *reader.Input, r io.Reader, name string, field func(s *stream, key string) error) error {
	if info, err := fs.Stat(in.FS, cmp.Or(name, in.Name)); err == nil && info.Size() > maxArtifact {
		return &reader.Error{File: name, Err: errTooLarge}
	}
	s := &stream{src: r}
	s.decoder = jsontext.NewDecoder(s, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := s.object(func(key string) error { return field(s, key) })
	if err == nil {
		if _, err = s.decoder.ReadToken(); errors.Is(err, io.EOF) {
			return nil
		}
		err = errors.New("more follows the end of the JSON; run dbt again to rewrite the file")
	}
	at := s.decoder.InputOffset()
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		err = s.err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		at = s.size - 1
		err = fmt.Errorf("the file is truncated after %d bytes; let dbt finish, or run it again", s.size)
	} else if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at = e.ByteOffset
		err = fmt.Errorf("invalid JSON: %w; run dbt again to rewrite the file", e.Err)
	} else if e, ok := errors.AsType[*json.SemanticError](err); ok {
		at = e.ByteOffset
		err = fmt.Errorf("%q is a JSON %s, which dbt does not write there; run dbt again to rewrite the file", e.JSONPointer.LastToken(), kinds[e.JSONKind])
	}
	line, _ := slices.BinarySearch(s.breaks, int32(at))
	return &reader.Error{File: name, Line: line + 1, Err: err}
}

var kinds = map[jsontext.Kind]string{'n': "null", 'f': "bool", 't': "bool", '"': "string", '0': "number", '{': "object", '[': "array"}

// Read notes where lines end, which a decoder does not.
func (s *stream) Read(p []byte) (n int, _ error) {
	if s.size > maxArtifact {
		s.err = errTooLarge
		return 0, s.err
	}
	n, s.err = s.src.Read(p)
	for line := range bytes.Lines(p[:n]) {
		s.size += int64(len(line))
		if line[len(line)-1] == '\n' {
			s.breaks = append(s.breaks, int32(s.size-1))
		}
	}
	return n, s.err
}

// object calls member for each key of the object, or null, that comes next. It must consume the key's value.
func (s *stream) object(member func(key string) error) error {
	open, err := s.decoder.ReadToken()
	if err != nil || open.Kind() == 'n' {
		return err
	} else if open.Kind() != '{' {
		return fmt.Errorf("found %.40q where dbt writes a JSON object; run dbt again to rewrite the file", open.String())
	}
	for {
		key, err := s.decoder.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		if err := member(key.String()); err != nil {
			return err
		}
	}
}

// value decodes the value that comes next.
func (s *stream) value(into any) error { return json.UnmarshalDecode(s.decoder, into) }

// skip checks the value that comes next, and builds nothing.
func (s *stream) skip() error { return s.decoder.SkipValue() }

// members decodes the object that comes next into a map.
func members[T any](s *stream, into *map[string]T) error {
	*into = map[string]T{}
	return s.object(func(key string) error {
		var member T
		err := s.value(&member)
		(*into)[key] = member
		return err
	})
}
