// Package words finds the files and lines that name something, as grep -w
// would, but counting snake_case and camelCase spellings alike. Its index holds
// hashes of words and no text, so application source stays in the checkout.
package words

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"
)

// Hash stands for a word in all its spellings.
type Hash uint64

// token is a run of letters, digits and underscores.
type token struct {
	hash       Hash
	start, end int
	line       int
}

const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
	hashBytes = 6
)

// folded maps the ASCII characters of words to lower case, and the others to 0.
var folded = func() (table [utf8.RuneSelf]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' {
			table[c] = byte(unicode.ToLower(c))
		}
	}
	return table
}()

// letterAt returns the lower-case character at an offset, or 0 if it is no part of a word.
func letterAt(text []byte, i int) (r rune, size int) {
	if i >= len(text) {
		return 0, 0
	}
	if c := text[i]; c < utf8.RuneSelf {
		return rune(folded[c]), 1
	}
	if r, size = utf8.DecodeRune(text[i:]); !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return 0, size
	}
	return unicode.ToLower(r), size
}

// tokens yields the words of a text. A single underscore inside a word does not
// count, so order_id is orderId, while _id and core__orders keep theirs.
func tokens(text []byte) iter.Seq[token] {
	return func(yield func(token) bool) {
		for i, line := 0, 1; i < len(text); {
			r, size := letterAt(text, i)
			if r == 0 {
				if text[i] == '\n' {
					line++
				}
				i += size
				continue
			}
			start, sum, previous := i, uint64(fnvOffset), '_'
			for r != 0 {
				i += size
				next, nextSize := letterAt(text, i)
				if r != '_' || previous == '_' || next == '_' || next == 0 {
					sum = (sum ^ uint64(r)) * fnvPrime
				}
				previous, r, size = r, next, nextSize
			}
			if !yield(token{Hash((sum ^ sum>>32) & (1<<(8*hashBytes) - 1)), start, i, line}) {
				return
			}
		}
	}
}

// Of returns the words of a name. Most have one, and "order-events" has two.
func Of(name string) (hashes []Hash) {
	for t := range tokens([]byte(name)) {
		hashes = append(hashes, t.hash)
	}
	return hashes
}

// Lines lists the lines of a text that have a name whole. A name of several
// words must have the same characters between them.
func Lines(text []byte, name string) (lines []int) {
	var want, recent []token
	for t := range tokens([]byte(name)) {
		want = append(want, t)
	}
	if len(want) == 0 {
		return nil
	}
	matches := func() bool {
		for i, t := range recent {
			if t.hash != want[i].hash || i > 0 && !bytes.Equal(text[recent[i-1].end:t.start], []byte(name[want[i-1].end:want[i].start])) {
				return false
			}
		}
		return true
	}
	for t := range tokens(text) {
		if len(recent) == len(want) {
			recent = recent[:copy(recent, recent[1:])]
		}
		recent = append(recent, t)
		if len(recent) == len(want) && matches() && (len(lines) == 0 || lines[len(lines)-1] != t.line) {
			lines = append(lines, t.line)
		}
	}
	return lines
}
