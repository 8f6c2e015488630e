package lex

import (
	"strconv"
	"strings"
	"unicode/utf16"
)

// Part is a piece of a string: text with its escapes worked out, or an interpolation.
type Part struct {
	Text string // of an interpolation, its code as it was written
	Hole bool
	Line int

	language *Language
}

// Code returns the tokens of an interpolation. In Python they end with its format, if it has one.
func (p Part) Code() Span {
	code, _ := scanFrom(p.language, p.Text, p.Line) // the file's own scan has reported any fault
	return code
}

// Hole returns a span, which must not be empty, as a part of a string that is not known.
func (s Span) Hole() Part {
	return Part{Text: s.Source(), Hole: true, Line: s.Line(), language: s.file.language}
}

// Parts returns the pieces of the String or Words at i. Lines end in "\n", however the file was saved.
func (s Span) Parts(i int) (parts []Part) {
	t := s.At(i)
	if t.Kind != String && t.Kind != Words {
		return nil
	}
	l := s.file.language
	q, _ := l.quoteAt(s.Text(i))
	text, line := strings.TrimSuffix(s.Text(i)[len(q.open):], q.close), int(t.Line)
	if h, ok := s.file.heredocs[t.Start]; ok {
		q, text, line = h.quote, s.file.text[h.start:h.end], h.line
	} else if s.file.verbatim[t.Start] {
		q.escapes = noEscapes
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if q.dedent && !l.ruby { // a text block begins on the line after its quotes
		_, text, _ = strings.Cut(text, "\n")
		line++
	}
	if q.dedent {
		text = Dedent(text)
	}
	done := 0
	addText := func(end int) {
		if end > done {
			parts = append(parts, Part{Text: unescape(text[done:end], q, l), Line: line})
		}
	}
	if q.hole != "" && strings.Contains(text, q.hole) {
		inner := scanner{file: newFile(l, text), line: int32(line), retries: 4 * len(text)} //nolint:gosec // below MaxBytes
		inner.body(quote{escapes: q.escapes, multiline: true, hole: q.hole}, func(start, end, at int) {
			addText(start - len(q.hole))
			parts = append(parts, Part{Text: text[start:end], Hole: true, Line: at, language: l})
			done, line = end+1, int(inner.line)
		})
	}
	addText(len(text))
	return parts
}

// Joined returns the pieces of a span that is only strings, side by side or
// joined by "+". Any other operand of "+" is a hole. It returns false if there is no string.
func (s Span) Joined() (parts []Part, ok bool) {
	if inside, enclosed := s.Enclosed("("); enclosed {
		return inside.Joined()
	}
	for _, operand := range s.Split("+") {
		n := 0
		for operand.At(n).Kind == String {
			n++
		}
		if n < operand.Len() {
			parts = append(parts, operand.Hole())
			continue
		}
		for i := range n {
			parts, ok = append(parts, operand.Parts(i)...), true
		}
	}
	return parts, ok
}

// Literal returns the value of a span that is a symbol, or is [Span.Joined] strings with no hole.
func (s Span) Literal() (string, bool) {
	if s.Len() == 1 && s.At(0).Kind == Symbol {
		return s.Text(0)[1:], true
	}
	parts, ok := s.Joined()
	var b strings.Builder
	for _, p := range parts {
		if p.Hole {
			return "", false
		}
		b.WriteString(p.Text)
	}
	return b.String(), ok
}

// Literals returns the values of a list's items that are [Span.Literal]. Any other span is a list of one.
func (s Span) Literals() (values []string) {
	if s.Len() == 1 && s.At(0).Kind == Words {
		for _, p := range s.Parts(0) {
			if !p.Hole {
				values = append(values, strings.Fields(p.Text)...)
			}
		}
		return values
	}
	if inside, ok := s.Enclosed("([{"); ok {
		s = inside
	}
	for _, item := range s.Split(",") {
		if value, ok := item.Literal(); ok {
			values = append(values, value)
		}
	}
	return values
}

// Dedent removes the indentation that all lines with text share.
func Dedent(text string) string {
	least := len(text)
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && rest != "\n" {
			least = min(least, len(line)-len(rest))
		}
	}
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(line[min(least, len(line)-len(strings.TrimLeft(line, " \t"))):])
	}
	return b.String()
}

func unescape(text string, q quote, l *Language) string {
	if q.hole == "{" {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "{{", "{"), "}}", "}")
	}
	if q.escapes == noEscapes || q.escapes == keptEscapes || !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, `\`)
		if b.WriteString(before); !found || rest == "" {
			return b.String()
		}
		value, n := escaped(rest)
		switch c := rest[0]; {
		case c == '\\' || q.close != "" && c == q.close[0]:
			value, n = rest[:1], 1
		case q.escapes == quoteEscapes, n == 0 && l.prefixes && c != '"' && c != '\'': // the backslash stays
			value, n = `\`, 0
		}
		b.WriteString(value)
		text = rest[n:]
	}
}

// escaped returns what the text after a backslash means, and how many bytes say so: none if it is no known escape.
func escaped(text string) (value string, n int) {
	if i := strings.IndexByte("ntrfvab", text[0]); i >= 0 {
		return "\n\t\r\f\v\a\b"[i : i+1], 1
	}
	number := func(from, to, base int) (rune, bool) {
		r, err := strconv.ParseUint(text[min(from, len(text)):min(to, len(text))], base, 21)
		return rune(r), err == nil && to <= len(text) //nolint:gosec // 21 bits
	}
	from, to, base := 1, 0, 16
	switch c := text[0]; {
	case c == '\n':
		return "", 1
	case strings.HasPrefix(text, "u{"):
		end := strings.IndexByte(text[:min(len(text), 10)], '}')
		if r, ok := number(2, max(2, end), 16); ok {
			return string(r), end + 1
		}
	case c == 'x':
		to = 3
	case c == 'u':
		to = 5
	case c == 'U':
		to = 9
	case '0' <= c && c <= '7':
		for from, base = 0, 8; to < min(3, len(text)) && '0' <= text[to] && text[to] <= '7'; {
			to++
		}
	}
	r, ok := number(from, max(from, to), base)
	if !ok {
		return "", 0
	}
	if low, ok := number(to+2, to+6, 16); ok && utf16.IsSurrogate(r) && strings.HasPrefix(text[to:], `\u`) {
		return string(utf16.DecodeRune(r, low)), to + 6
	}
	return string(r), to
}
