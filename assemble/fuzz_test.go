package assemble

import (
	"strings"
	"testing"
)

// Budgets rest on the count, which splits and caches, being tiktoken's own.
func FuzzCount(f *testing.F) {
	f.Add("It's  a\r\n\n  `table:a.b#c` 12345 用户 <|endoftext|> \u00a0'LL")
	other, err := NewTokenizer("o200k_base")
	if err != nil {
		f.Fatal(err)
	}
	_, _ = standard().encoding(), other.encoding() // loading should not count as one input's time
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		for _, tokenizer := range []*Tokenizer{standard(), other} {
			got, want := tokenizer.Count(text), len(tokenizer.encoding().EncodeOrdinary(text))
			if got < want || got > want && len(text) < maxPiece {
				t.Errorf("counted %d tokens, want %d", got, want)
			}
		}
	})
}
