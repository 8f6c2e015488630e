package dbt

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sextant/sextant/ingest/internal/format"
)

const maxArtifact = 1 << 30

// stream decodes a JSON file one member at a time, so that the file is never in memory whole.
type stream struct {
	src     io.Reader
	decoder *json.Decoder
	size    int64
	breaks  []int32 // the offset of each line's end
	origin  int64   // what the offset in the latest error counts from
}

// decode calls field for each key of the object in a file. Its errors have the file's name and line.
func decode(r io.Reader, name string, field func(s *stream, key string) error) error {
	s := &stream{src: r}
	s.decoder = json.NewDecoder(bufio.NewReaderSize(s, 64<<10))
	err := s.object(func(key string) error { return field(s, key) })
	if err == nil {
		if _, err = s.decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		}
		err = errors.New("more follows the end of the JSON; run dbt again to rewrite the file")
	}
	at := s.decoder.InputOffset()
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		at = s.origin + e.Offset
		err = fmt.Errorf("invalid JSON: %w; run dbt again to rewrite the file", err)
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		at = s.origin + e.Offset
		err = fmt.Errorf("%q is a JSON %s, which dbt does not write there; run dbt again to rewrite the file", e.Field, e.Value)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		at = s.size - 1
		err = fmt.Errorf("the file is truncated after %d bytes; let dbt finish, or run it again", s.size)
	}
	line, _ := slices.BinarySearch(s.breaks, int32(at))
	return &format.Error{File: name, Line: line + 1, Err: err}
}

// Read notes where lines end, which a decoder does not.
func (s *stream) Read(p []byte) (int, error) {
	if s.size > maxArtifact {
		return 0, fmt.Errorf("the file is larger than %d MB, the most that is read", maxArtifact>>20)
	}
	n, err := s.src.Read(p)
	for line := range bytes.Lines(p[:n]) {
		s.size += int64(len(line))
		if line[len(line)-1] == '\n' {
			s.breaks = append(s.breaks, int32(s.size-1))
		}
	}
	return n, err
}

// object calls member for each key of the object, or null, that comes next. It must consume the key's value.
func (s *stream) object(member func(key string) error) error {
	open, err := s.token()
	if err != nil || open == nil {
		return err
	} else if open != json.Delim('{') {
		return fmt.Errorf("found %.40q where dbt writes a JSON object; run dbt again to rewrite the file", fmt.Sprint(open))
	}
	for s.decoder.More() {
		token, err := s.token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if err := member(key); err != nil {
			return err
		}
	}
	_, err = s.token()
	return err
}

func (s *stream) token() (json.Token, error) {
	token, err := s.decoder.Token()
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		s.origin = s.decoder.InputOffset() - e.Offset
	}
	return token, err
}

// value decodes the value that comes next.
func (s *stream) value(into any) error {
	s.origin = s.decoder.InputOffset()
	err := s.decoder.Decode(into)
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		// Its offset leaves out the tokens before, so find the fault again from the value's start.
		if again := json.NewDecoder(s.decoder.Buffered()).Decode(&ignored{}); again != nil {
			return again
		}
	}
	return err
}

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

// ignored is a value that is checked but not built.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }
