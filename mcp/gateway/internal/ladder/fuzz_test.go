package ladder

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Any text comes under its limit, and says how if it was changed.
func FuzzShorten(f *testing.F) {
	f.Add("[", `{"id":N,"tags":["é"],"error":null},`, "{}]", uint16(400))
	f.Add("id,name\n", "N,\"a b\"\n", "", uint16(900))
	f.Add("diff --git a b\n@@ -1 +1 @@\n", " same N\n", "+new\n", uint16(0))
	f.Add("", "\x1b[31mERROR N\x1b[0m \r\n", "done", uint16(50))
	f.Fuzz(func(t *testing.T, head, row, tail string, extra uint16) {
		text, limit := head, 100+int(extra)%2000 // half the least ladder_chars is the least that is asked for
		for i := range 120 {
			text += strings.ReplaceAll(row, "N", strings.Repeat("1", 1+i%5))
		}
		text = strings.ToValidUTF8(text+tail, "?")
		short, how := Shorten(text, limit)
		if utf8.RuneCountInString(short) >= limit || !utf8.ValidString(short) || (how == "") != (short == text) {
			t.Errorf("%d characters for a limit of %d, by %q:\n%s", utf8.RuneCountInString(short), limit, how, short)
		}
	})
}
