package lex

import (
	"fmt"
	"strings"
)

type scanner struct {
	*file
	at, lineStart int
	line          int32
	first         bool // no token has been met on this line
	depth         int
	pending       []int32 // the heredocs whose text begins on the next line
	retries       int     // how many bytes may yet be read a second time, which keeps the time linear
	err           *Error
}

func (s *scanner) fail(line int32, format string, args ...any) {
	if s.err == nil {
		s.err = &Error{int(line), fmt.Sprintf(format, args...)}
	}
}

func (s *scanner) skipByteOrderMark() {
	s.at = len(s.text) - len(strings.TrimPrefix(s.text, "\uFEFF"))
	s.lineStart = s.at
}

// peek returns the byte at an offset from the present one, or 0 outside the text.
func (s *scanner) peek(offset int) byte {
	if i := s.at + offset; i >= 0 && i < len(s.text) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) has(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

// step passes one byte, and counts a line that ends in LF, CRLF or CR.
func (s *scanner) step() {
	c := s.text[s.at]
	if s.at++; c == '\n' || c == '\r' && s.peek(0) != '\n' {
		s.line, s.lineStart = s.line+1, s.at
	}
}

func (s *scanner) stepTo(end int) {
	for s.at < min(end, len(s.text)) {
		s.step()
	}
}

// lineEnd returns where the present line's text ends.
func (s *scanner) lineEnd() int {
	if n := strings.IndexAny(s.text[s.at:], "\r\n"); n >= 0 {
		return s.at + n
	}
	return len(s.text)
}

// begin returns a token that starts here.
func (s *scanner) begin(kind Kind) Token {
	t := Token{Kind: kind, First: s.first, Line: s.line, Start: int32(s.at)} //nolint:gosec // below MaxBytes
	for i := s.lineStart; s.first && i < s.at && t.Indent < 1<<15; i++ {
		if t.Indent++; s.text[i] == '\t' {
			t.Indent = (t.Indent + 7) &^ 7
		}
	}
	s.first = false
	return t
}

func (s *scanner) end(t Token) {
	t.End, s.first = int32(s.at), false //nolint:gosec // below MaxBytes
	s.tokens = append(s.tokens, t)
}

// take makes a token of the next n bytes, which hold no line's end.
func (s *scanner) take(kind Kind, n int) {
	t := s.begin(kind)
	s.at += n
	s.end(t)
}

// enter counts a level of nesting. Past the limit it gives up on the rest of the text.
func (s *scanner) enter() bool {
	if s.depth++; s.depth > MaxDepth {
		s.fail(s.line, "code is nested more than %d deep, which is the limit", MaxDepth)
		s.at, s.retries = len(s.text), 0
	}
	return s.at < len(s.text)
}

// code scans to the end of the text or, in a hole, up to the brace that closes the hole.
func (s *scanner) code(inHole bool) {
	l, braces := s.language, 0
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c == ' ' || c == '\t' || c == '\f':
			s.at++
		case c == '\n' || c == '\r':
			s.step()
			if s.first = true; len(s.pending) > 0 && s.lineStart == s.at {
				s.heredocTexts()
			}
		case c == '\\' && (s.peek(1) == '\n' || s.peek(1) == '\r'):
			s.at++
			s.passLineEnd()
		case c == l.lineComment[0] && s.has(l.lineComment) && (!inHole || !l.prefixes): // in an f-string, "#" is a format's
			s.comment(s.lineEnd())
		case c == '/' && l.blockComments && s.peek(1) == '*':
			s.blockComment("*/")
		case l.ruby && s.rubyToken(c):
		case s.isNameByte(c) && !isDigit(c):
			s.name()
		case isDigit(c):
			s.number()
		case c == '(' || c == '[' || c == '{':
			if s.take(Open, 1); c == '{' {
				braces++
			}
		case c == '}' && inHole && braces == 0:
			return
		case c == ')' || c == ']' || c == '}':
			if s.take(Close, 1); c == '}' {
				braces--
			}
		case (c == '"' || c == '\'' || c == '`') && s.quoted(String):
		case c == '/' && l.regexps && s.expectsValue() && s.regexp():
		case c == '<' && l.jsx && s.expectsValue() && s.jsx():
		default:
			s.take(Punct, operatorLength(s.text[s.at:]))
		}
	}
}

func (s *scanner) passLineEnd() {
	if s.has("\r\n") {
		s.at++
	}
	s.stepTo(s.at + 1)
}

func (s *scanner) comment(end int) {
	s.comments = append(s.comments, Comment{s.text[s.at:end], int(s.line)})
	s.stepTo(end)
}

func (s *scanner) blockComment(closing string) {
	n := strings.Index(s.text[s.at+2:], closing)
	if n < 0 {
		s.fail(s.line, "a comment is not closed")
		s.comment(len(s.text))
		return
	}
	line := s.line
	s.comment(s.at + 2 + n + len(closing))
	s.first = s.first || s.line > line
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func (s *scanner) isNameByte(c byte) bool {
	return isLetter(c) || isDigit(c) || (c == '$' || c == '@') && strings.IndexByte(s.language.nameMarks, c) >= 0
}

// nameLength measures the name that starts at an offset.
func (s *scanner) nameLength(offset int) int {
	n := offset
	for s.isNameByte(s.peek(n)) {
		n++
	}
	if c := s.peek(n); s.language.ruby && n > offset && (c == '?' || c == '!') && s.peek(n+1) != '=' {
		n++
	}
	return n - offset
}

func (s *scanner) name() {
	n := s.nameLength(0)
	if c := s.peek(n); !s.language.prefixes || n > 2 || c != '"' && c != '\'' || !s.quoted(String) {
		s.take(Name, n)
	}
}

func (s *scanner) number() {
	n, hex := 1, s.peek(1)|0x20 == 'x'
	for {
		c := s.peek(n)
		signed := (c == '-' || c == '+') && !hex && s.peek(n-1)|0x20 == 'e'
		if !isLetter(c) && !isDigit(c) && (c != '.' && !signed || !isDigit(s.peek(n+1))) {
			s.take(Number, n)
			return
		}
		n++
	}
}

// operatorLength keeps together the operators that a reader would otherwise mistake for "=", "." or ":".
// So ">>" is one token even where it closes two lists of type arguments.
func operatorLength(text string) int {
	if len(text) < 2 || strings.IndexByte("=>.:<*&|+-/?", text[1]) < 0 {
		return 1
	}
	switch text[:min(3, len(text))] {
	case "===", "!==", "...", "**=", "||=", "&&=", "??=", "<<=", "<=>", "//=":
		return 3
	}
	switch text[:2] {
	case "==", "!=", "<=", ">=", "=>", "->", "<-", "::", ":=", "+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<", ">>", "**", "&&", "||", "??", "?.", "&.", "++", "--", "..", "//":
		return 2
	}
	return 1
}

// expectsValue reports whether a value may start here, where "/", "<" and "%" are no operators.
func (s *scanner) expectsValue() bool {
	if len(s.tokens) == 0 || s.language.ruby && s.first {
		return true
	}
	last := s.tokens[len(s.tokens)-1]
	switch text := s.text[last.Start:last.End]; last.Kind {
	case Open:
		return true
	case Punct:
		// TypeScript's x! ends a value, and Ruby's def and "." are followed by a method's name.
		return text != "++" && text != "--" && text != "." && (text != "!" || s.peek(-1) == '!' && s.peek(1) != ' ')
	case Name:
		switch text {
		case "return", "typeof", "case", "in", "of", "yield", "await", "else", "default", "void", "throw", "when", "if", "elsif", "unless", "and", "or", "not", "then":
			return true
		}
		// Ruby takes "puts /x/" for a call, and "a / b" or "a/b" for a division.
		return s.language.ruby && text != "def" && s.peek(-1) == ' ' && s.peek(1) > ' ' && s.peek(1) != '='
	default:
		return false
	}
}

// matchBrackets gives each Open its partner. A Close with no Open of its kind becomes a Punct.
func (s *scanner) matchBrackets() {
	var open []int
	abandon := func(keep, last int) {
		for _, i := range open[keep:] {
			s.fail(s.tokens[i].Line, "%q is not closed", s.text[s.tokens[i].Start:s.tokens[i].End])
			s.tokens[i].partner = int32(last) //nolint:gosec // below MaxBytes
		}
		open = open[:keep]
	}
	for i := 0; i < len(s.tokens); i++ {
		switch t := &s.tokens[i]; {
		case t.Kind == Open && len(open) == MaxDepth:
			s.fail(t.Line, "brackets are nested more than %d deep, which is the limit", MaxDepth)
			s.tokens = s.tokens[:i]
		case t.Kind == Open:
			open = append(open, i)
		case t.Kind == Close:
			opening, k := "([{"[strings.IndexByte(")]}", s.text[t.Start])], len(open)-1
			for k >= 0 && s.text[s.tokens[open[k]].Start] != opening {
				k--
			}
			if k < 0 {
				s.fail(t.Line, "%q closes nothing", s.text[t.Start:t.End])
				t.Kind = Punct
				continue
			}
			abandon(k+1, i-1)
			s.tokens[open[k]].partner, open = int32(i), open[:k] //nolint:gosec // below MaxBytes
		}
	}
	abandon(0, len(s.tokens)-1)
}
