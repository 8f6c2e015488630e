package lex

import "strings"

// quoted scans a string, if one opens here.
func (s *scanner) quoted(kind Kind) bool {
	q, ok := s.language.quoteAt(s.text[s.at:])
	if ok {
		s.literal(kind, q)
	}
	return ok
}

func (s *scanner) literal(kind Kind, q quote) {
	t := s.begin(kind)
	s.at += len(q.open)
	if s.body(q, nil) {
		s.at += len(q.close)
	} else {
		s.fail(t.Line, "a string is not closed")
	}
	for kind == Regexp && isLetter(s.peek(0)) {
		s.at++
	}
	s.end(t)
}

// body scans up to a string's closing quote, and reports whether there is one.
// It tells hole, if that is set, where each interpolation's code lies.
func (s *scanner) body(q quote, hole func(start, end, line int)) bool {
	for nested := 0; s.at < len(s.text); {
		switch c := s.text[s.at]; {
		case c == '\\' && q.escapes != noEscapes:
			if s.at++; q.hole != "{" || s.peek(0) != '{' && s.peek(0) != '}' {
				s.passLineEnd() // or whatever else is escaped
			}
		case q.close != "" && c == q.close[0] && s.has(q.close):
			if nested == 0 {
				return true
			}
			s.at, nested = s.at+1, nested-1
		case c == q.nests && c != 0:
			s.at, nested = s.at+1, nested+1
		case c == '\n' || c == '\r':
			if !q.multiline {
				return false
			}
			s.step()
		case c == '{' && q.hole == "{" && s.peek(1) == '{':
			s.at += 2
		case q.hole != "" && c == q.hole[0] && s.has(q.hole):
			s.at += len(q.hole)
			start, line := s.at, int(s.line)
			if s.hole(); hole != nil {
				hole(start, s.at, line)
			}
			s.stepTo(s.at + 1)
		default:
			s.at++
		}
	}
	return false
}

// hole passes the code of an interpolation, and keeps none of its tokens.
func (s *scanner) hole() {
	tokens, comments, pending := len(s.tokens), len(s.comments), s.pending
	s.tokens, s.pending = append(s.tokens, Token{Kind: Open}), nil // so that a value is expected
	if s.enter() {
		s.code(true)
	}
	s.depth--
	s.tokens, s.comments, s.pending = s.tokens[:tokens], s.comments[:comments], pending
}

// regexp scans a regular expression between slashes. JavaScript's must end on its line.
func (s *scanner) regexp() bool {
	if s.language.ruby {
		s.literal(Regexp, quote{open: "/", close: "/", multiline: true, hole: "#{"})
		return true
	}
	inClass := false
	for n := 1; s.at+n < len(s.text) && s.retries > 0; n++ {
		switch c := s.peek(n); {
		case c == '\n' || c == '\r':
			return false
		case c == '\\' && strings.IndexByte("\r\n", s.peek(n+1)) < 0:
			n++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.take(Regexp, n+1+s.nameLength(n+1))
			return true
		}
		s.retries--
	}
	return false
}
