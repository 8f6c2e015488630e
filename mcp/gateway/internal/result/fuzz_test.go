package result

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Whatever JSON a backend answers with, the client gets typed content, and a shortened text was saved first.
func FuzzParse(f *testing.F) {
	long := strings.Repeat("é, ", 400)
	f.Add(`{"content":[{"type":"text","text":"` + long + `"},7,{"type":"image"}],"structuredContent":{"result":"` + long + `"},"_meta":{"a":1}}`)
	f.Add(`{"content":"a","isError":"true"}`)
	f.Add(`[]`)
	f.Fuzz(func(t *testing.T, raw string) {
		if !json.Valid([]byte(raw)) { // the wire has checked
			return
		}
		r, saved := Parse([]byte(raw)), false
		size := r.Size()
		r.Shorten(200, func(string) (string, error) { saved = true; return "id", nil })
		sent, err := json.Marshal(r.SDK())
		if err != nil || !utf8.Valid(sent) || r.Size() != size && !saved {
			t.Fatalf("got %s and %v", sent, err)
		}
		for _, block := range gjson.GetBytes(sent, "content").Array() {
			if block.Get("type").Str == "" {
				t.Errorf("%s has no type", block.Raw)
			}
		}
	})
}
