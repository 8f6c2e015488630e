package wire

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// Events do not depend on how the network cuts the stream, and junk spoils none that follows it.
func FuzzEvents(f *testing.F) {
	f.Add("event: endpoint\r\ndata: /a\r\n\r\n: comment\nid: 7\nretry: 5\ndata:a\ndata: b\n\ndata")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(r io.Reader) (all []string) {
			_ = new(events).read(r, func(name string, data line) { all = append(all, name+"="+string(data.text)) }) // it ends with io.EOF
			return all
		}
		text += "\n\nevent: last\ndata: {}\n\n"
		whole, cut := read(strings.NewReader(text)), read(iotest.OneByteReader(strings.NewReader(text)))
		if !slices.Equal(whole, cut) || len(whole) == 0 || whole[len(whole)-1] != "last={}" {
			t.Errorf("got %q at once, and %q byte by byte", whole, cut)
		}
	})
}
