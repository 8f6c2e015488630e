package lex

import (
	"iter"
	"slices"
	"strings"
)

// Span is a run of tokens. Indexes count from its start, and one outside it
// gives an empty token, so that a reader may look ahead or back without a check.
// The zero Span is empty, and stands for something that is absent.
type Span struct {
	file     *file
	from, to int
}

// Len returns the number of tokens.
func (s Span) Len() int { return s.to - s.from }

// At returns a token.
func (s Span) At(i int) Token {
	if i < 0 || i >= s.Len() {
		return Token{}
	}
	return s.file.tokens[s.from+i]
}

// Text returns a token as it was written.
func (s Span) Text(i int) string {
	if t := s.At(i); t.Kind != None {
		return s.file.text[t.Start:t.End]
	}
	return ""
}

// Is reports whether the tokens from i on were written as the texts are.
func (s Span) Is(i int, texts ...string) bool {
	for n, text := range texts {
		if s.Text(i+n) != text {
			return false
		}
	}
	return true
}

// Line returns the line of the first token, or 0.
func (s Span) Line() int { return int(s.At(0).Line) }

// Source returns the text from the first token to the last.
func (s Span) Source() string {
	if s.Len() == 0 {
		return ""
	}
	return s.file.text[s.At(0).Start:s.At(s.Len()-1).End]
}

// Comments returns those of the whole file, in order.
func (s Span) Comments() []Comment {
	if s.file == nil {
		return nil
	}
	return s.file.comments
}

// Slice returns the tokens from i up to j, as far as there are any.
func (s Span) Slice(i, j int) Span {
	i = min(max(i, 0), s.Len())
	return Span{s.file, s.from + i, s.from + min(max(i, j), s.Len())}
}

// From returns the tokens from i on.
func (s Span) From(i int) Span { return s.Slice(i, s.Len()) }

// Next returns the index after token i or, if that opens a bracket, after all that the bracket holds.
func (s Span) Next(i int) int {
	if t := s.At(i); t.Kind == Open {
		return min(int(t.partner)-s.from+1, s.Len())
	}
	return i + 1
}

// Inside returns what the bracket at i holds.
func (s Span) Inside(i int) Span {
	if s.At(i).Kind != Open {
		return Span{}
	}
	end := s.Next(i)
	if s.At(end-1).Kind == Close {
		end--
	}
	return s.Slice(i+1, end)
}

// Enclosed returns the inside of a span that is one pair of brackets, which opens with one of some characters.
func (s Span) Enclosed(openings string) (Span, bool) {
	if s.At(0).Kind != Open || s.Next(0) != s.Len() || !strings.Contains(openings, s.Text(0)) {
		return Span{}, false
	}
	return s.Inside(0), true
}

// Outer yields the indexes of the tokens that no bracket of the span holds, without the closing brackets.
func (s Span) Outer() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < s.Len() && yield(i); {
			i = s.Next(i)
		}
	}
}

// Index returns the first of the [Span.Outer] tokens that is one of the texts, or -1.
func (s Span) Index(texts ...string) int {
	for i := range s.Outer() {
		if slices.Contains(texts, s.Text(i)) {
			return i
		}
	}
	return -1
}

// Cut splits a span at [Span.Index].
func (s Span) Cut(texts ...string) (before, after Span, found bool) {
	if i := s.Index(texts...); i >= 0 {
		return s.Slice(0, i), s.From(i + 1), true
	}
	return s, Span{}, false
}

// Split returns the pieces between the outer separators, without the empty ones.
func (s Span) Split(separators ...string) (pieces []Span) {
	for s.Len() > 0 {
		var piece Span
		if piece, s, _ = s.Cut(separators...); piece.Len() > 0 {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// Dotted returns the name at i with those that dots join to it, such as "models.CharField", and the index after it.
func (s Span) Dotted(i int) (name string, end int) {
	if s.At(i).Kind != Name {
		return "", i
	}
	for end = i + 1; s.joins(end) && s.At(end+1).Kind == Name; {
		end += 2
	}
	if name = s.Slice(i, end).Source(); !strings.ContainsAny(name, " \t\r\n") {
		return name, end
	}
	var b strings.Builder
	for ; i < end; i++ {
		b.WriteString(s.Text(i))
	}
	return b.String(), end
}

func (s Span) joins(i int) bool {
	text := s.Text(i)
	return text == "." || text == "?." || text == "&." || text == "::" && s.file.language.ruby
}
