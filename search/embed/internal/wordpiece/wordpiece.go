// Package wordpiece turns text into the token ids of an uncased BERT model. It
// gives the same ids as Hugging Face's tokenizers library: control characters
// and accents are dropped, letters are lower-cased, punctuation and Chinese
// characters stand alone, and each word is cut into its longest known pieces.
package wordpiece

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// longestWord is the number of characters past which a word is unknown.
const longestWord = 100

// specials are recognised in text, in this letter case only.
var specials = []string{"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	starts, continuations map[string]int32
	longestPiece          int // in bytes
	unknown, first, last  int32
}

// New reads a vocab.txt, which has one token a line.
func New(vocabulary string) (*Tokenizer, error) {
	t := &Tokenizer{starts: make(map[string]int32, strings.Count(vocabulary, "\n")), continuations: map[string]int32{}}
	var id int32
	for line := range strings.Lines(vocabulary) {
		piece := strings.TrimRight(line, "\r\n")
		if rest, ok := strings.CutPrefix(piece, "##"); ok {
			t.continuations[rest] = id
		} else {
			t.starts[piece] = id
		}
		t.longestPiece = max(t.longestPiece, len(piece))
		id++
	}
	for _, s := range specials {
		if _, ok := t.starts[s]; !ok {
			return nil, fmt.Errorf("the vocabulary has no %s token", s)
		}
	}
	t.unknown, t.first, t.last = t.starts["[UNK]"], t.starts["[CLS]"], t.starts["[SEP]"]
	return t, nil
}

// Encode returns at most limit ids: [CLS], the start of text, and [SEP].
// It reads no further into text than that takes.
func (t *Tokenizer) Encode(text string, limit int) []int32 {
	e := encoding{Tokenizer: t, ids: make([]int32, 1, min(limit, len(text)/3+4))}
	e.ids[0] = t.first
	for text != "" && len(e.ids) < limit-1 {
		text = text[e.next(text):]
	}
	e.endWord()
	return append(e.ids[:min(len(e.ids), limit-1)], t.last)
}

type encoding struct {
	*Tokenizer
	ids    []int32
	word   []byte
	length int // of the word, in characters
}

// next consumes one character or special token, and returns its size.
func (e *encoding) next(text string) int {
	if text[0] == '[' {
		for _, s := range specials {
			if strings.HasPrefix(text, s) {
				e.endWord()
				e.ids = append(e.ids, e.starts[s])
				return len(s)
			}
		}
	}
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case isDropped(r):
	case r < utf8.RuneSelf:
		e.add(r)
	default:
		for _, part := range norm.NFD.String(text[:size]) {
			if !isAccent(part) {
				e.add(part)
			}
		}
	}
	return size
}

func (e *encoding) add(r rune) {
	switch {
	case unicode.IsSpace(r):
		e.endWord()
	case standsAlone(r):
		e.endWord()
		e.word, e.length = utf8.AppendRune(e.word, r), 1
		e.endWord()
	default:
		if e.length++; e.length <= longestWord {
			e.word = utf8.AppendRune(e.word, unicode.ToLower(r))
		}
	}
}

func (e *encoding) endWord() {
	if before := len(e.ids); e.length > longestWord || !e.cut(e.word) {
		e.ids = append(e.ids[:before], e.unknown)
	}
	e.word, e.length = e.word[:0], 0
}

// cut appends the pieces of word, and reports whether they cover it.
func (e *encoding) cut(word []byte) bool {
	for pieces := e.starts; len(word) > 0; pieces = e.continuations {
		end := min(len(word), e.longestPiece)
		for ; end > 0; end-- {
			if id, ok := pieces[string(word[:end])]; ok {
				e.ids = append(e.ids, id)
				break
			}
		}
		if end == 0 {
			return false
		}
		word = word[end:]
	}
	return true
}
