package server

import (
	"fmt"
	"io"
)

// A record takes far more memory than its least JSON, so a body's records are bounded as well as its bytes.
const (
	maxListed  = 200_000   // objects in the body's own lists, such as imports
	maxObjects = 5_000_000 // objects at any depth
)

var errTooManyRecords = fmt.Errorf("the body has over %d imports or %d records, and nothing was written; send it in parts", maxListed, maxObjects)

// recordCounter passes JSON on until it has seen too many objects.
type recordCounter struct {
	io.Reader
	depth, listed, objects int
	quoted, escaped        bool
}

func (r *recordCounter) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for _, c := range p[:n] {
		switch {
		case r.escaped:
			r.escaped = false
		case r.quoted:
			r.escaped, r.quoted = c == '\\', c != '"'
		case c == '"':
			r.quoted = true
		case c == '}':
			r.depth--
		case c == '{':
			if r.objects++; r.depth == 1 {
				r.listed++
			}
			r.depth++
		}
	}
	if r.listed > maxListed || r.objects > maxObjects {
		return 0, errTooManyRecords
	}
	return n, err
}
