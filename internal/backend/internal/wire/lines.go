package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"
)

// endBytes is how much is kept from each end of a line that is too long.
const endBytes = 256

// line is a message's text. One that passed [MaxMessage] has only its two ends.
type line struct {
	text  []byte
	whole bool
}

func ends(text []byte) []byte {
	if len(text) <= 2*endBytes {
		return text
	}
	return slices.Concat(text[:endBytes], text[len(text)-endBytes:])
}

// readLine returns the next line, which is valid until the next read. A last
// line without a newline comes with the error.
func readLine(r *bufio.Reader) (line, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := r.ReadSlice('\n')
		size += len(part)
		if more := errors.Is(err, bufio.ErrBufferFull); !more && parts == nil {
			return line{bytes.TrimRight(part, "\r\n"), true}, err
		} else if !more {
			return line{bytes.TrimRight(bytes.Join(append(parts, part), nil), "\r\n"), size <= MaxMessage}, err
		}
		if size > MaxMessage {
			parts = [][]byte{parts[0]}
		}
		parts = append(parts, bytes.Clone(part))
	}
}

// events reads server-sent events, over one connection or several.
type events struct {
	lastID string
	retry  time.Duration // how long the server wants us to wait before we reconnect
}

// read calls each for every event with data, until the stream ends. The data is valid during the call.
func (e *events) read(body io.Reader, each func(name string, data line)) error {
	r, name, id, data := bufio.NewReader(body), "", e.lastID, line{whole: true}
	for {
		l, err := readLine(r)
		if err != nil {
			return err
		}
		field, value, _ := bytes.Cut(l.text, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			name = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.Atoi(string(value)); err == nil {
				e.retry = time.Duration(ms) * time.Millisecond
			}
		case "data":
			data.text = append(append(data.text, value...), '\n')
			if data.whole = data.whole && l.whole && len(data.text) <= MaxMessage; !data.whole {
				data.text = ends(data.text)
			}
		}
		if len(l.text) == 0 {
			if data.text = bytes.TrimSpace(data.text); len(data.text) > 0 {
				each(name, data)
			}
			e.lastID, name, data = id, "", line{whole: true}
		}
	}
}
