package window

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sextant/sextant/assemble"
)

func FuzzShowKeepsItsBudget(f *testing.F) {
	f.Add("é line ```\n", "", -3, 2, 0, uint8(0))
	f.Add("İ a(b ", "a(b", 1, 0, 5, uint8(200))
	tokenizer, err := assemble.NewTokenizer("")
	if err != nil {
		f.Fatal(err)
	}
	tokenizer.Count("a") // loads the vocabulary, which the time allowed for one input should not cover
	f.Fuzz(func(t *testing.T, piece, grep string, line, char, lines int, extra uint8) {
		text := strings.Repeat(strings.ToValidUTF8(piece, "?"), 60)
		r := Request{Grep: strings.ToValidUTF8(grep, "?"), StartLine: line, StartChar: char % 1e9, MaxLines: lines, Budget: assemble.MinBudget + int(extra)}
		got, err := Show(tokenizer, "spill", text, r)
		if err != nil && line <= 1 || tokenizer.Count(got) > r.Budget || !utf8.ValidString(got) {
			t.Errorf("%d tokens and %v for %+v:\n%s", tokenizer.Count(got), err, r, got)
		}
	})
}
