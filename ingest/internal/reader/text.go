package reader

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"golang.org/x/text/transform"
)

// ReadText reads all of a file that must be text of at most limit bytes.
func ReadText(r io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("it is larger than %d MB, which is the limit; split it", limit>>20)
	}
	n := 0
	for line := range bytes.Lines(text) {
		if n++; !utf8.Valid(line) {
			return nil, Errorf(n, "the text is not UTF-8; save the file as UTF-8")
		} else if bytes.IndexByte(line, 0) >= 0 {
			return nil, Errorf(n, "the text has a NUL character; remove it, or save the file as UTF-8")
		}
	}
	return text, nil
}

// ReadFile is [ReadText] for another file of FS.
func (in *Input) ReadFile(name string, limit int) ([]byte, error) {
	f, err := in.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := ReadText(f, limit)
	return text, In(name, err)
}

// In places an error, if there is one, in another file than the input.
func In(name string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &Error{name, e.Line, e.Err}
	} else if err != nil {
		return &Error{File: name, Err: err}
	}
	return nil
}

// Decoded returns src as UTF-8, following its byte-order mark if it has one.
func Decoded(src io.Reader) io.Reader {
	return transform.NewReader(src, unicode.BOMOverride(transform.Nop))
}
