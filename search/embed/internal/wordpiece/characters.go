package wordpiece

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// The reference tokenizer takes its categories from Unicode 8, so to it a later
// accent or punctuation mark is an ordinary, unknown letter.
var categorised = rangetable.Assigned("8.0.0")

func isDropped(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(categorised, r)
}

func isSpace(r rune) bool { return unicode.IsSpace(r) }

func isAccent(r rune) bool { return unicode.Is(unicode.Mn, r) && unicode.Is(categorised, r) }

func decompose(character string) string { return norm.NFD.String(character) }

func lower(r rune) rune { return unicode.ToLower(r) }

func standsAlone(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	}
	return unicode.Is(ideographs, r) || unicode.IsPunct(r) && unicode.Is(categorised, r)
}

// ideographs are the blocks that BERT treats as Chinese.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
