package lex

import "strings"

// heredoc is the text that a token such as <<~SQL stands for.
type heredoc struct {
	quote
	mark       string
	start, end int
	line       int
}

// rubyToken scans what only Ruby has, if that starts here.
func (s *scanner) rubyToken(c byte) bool {
	switch next := s.peek(1); {
	case c == '=' && s.at == s.lineStart && s.has("=begin"):
		s.blockComment("\n=end")
	case c == '_' && s.at == s.lineStart && s.has("__END__"):
		s.at = len(s.text)
	case c == '$' && next > ' ' && !s.isNameByte(next): // such as $' and $/
		s.take(Name, 2)
	case c == ':' && isLetter(next) && !s.isNameByte(s.peek(-1)) && s.peek(-1) != '"':
		s.take(Symbol, 1+s.nameLength(1))
	case c == ':' && (next == '/' || next == '%' || next == '`') && s.expectsValue():
		s.take(Symbol, 2)
	case c == '?' && next > ' ' && next < 0x80 && !s.isNameByte(s.peek(2)) && s.expectsValue(): // a character, such as ?"
		s.take(Number, 2)
	case c == '%' && s.expectsValue():
		switch next {
		case 'w', 'W', 'i', 'I':
			return s.quoted(Words)
		case 'r':
			return s.quoted(Regexp)
		}
		return s.quoted(String)
	case c == '<' && next == '<':
		return s.heredocMark()
	default:
		return false
	}
	return true
}

// percentQuote reads the opening of a literal such as %w[a b] or %(text).
func percentQuote(text string) (quote, bool) {
	q, n := quote{multiline: true, hole: "#{"}, 1
	if len(text) > 1 && strings.IndexByte("qwis", text[1]) >= 0 {
		q.hole, q.escapes, n = "", quoteEscapes, 2
	} else if len(text) > 1 && strings.IndexByte("QWIrx", text[1]) >= 0 {
		n = 2
	}
	if n >= len(text) || strings.IndexByte(`([{<|!/"'^~`, text[n]) < 0 {
		return quote{}, false
	}
	q.open, q.close = text[:n+1], text[n:n+1]
	if i := strings.IndexByte("([{<", text[n]); i >= 0 {
		q.nests, q.close = text[n], ")]}>"[i:i+1]
	}
	return q, true
}

func (s *scanner) heredocMark() bool {
	h, n := heredoc{quote: quote{multiline: true, hole: "#{", dedent: s.peek(2) == '~'}}, 2
	if h.dedent || s.peek(2) == '-' {
		n++
	}
	quoting := s.peek(n)
	quoted := quoting == '"' || quoting == '\''
	if quoted {
		n++
	}
	length := s.nameLength(n)
	// Without "~" or "-" it could be a shift, as in list <<item.
	if length == 0 || quoted && s.peek(n+length) != quoting || n == 2 && (s.peek(n) < 'A' || s.peek(n) > 'Z' || !s.expectsValue()) || isDigit(s.peek(n)) {
		return false
	}
	if h.mark = s.text[s.at+n : s.at+n+length]; quoted {
		length++
	}
	if quoting == '\'' {
		h.hole, h.escapes = "", noEscapes
	}
	s.take(String, n+length)
	start := s.tokens[len(s.tokens)-1].Start
	s.heredocs[start], s.pending = h, append(s.pending, start)
	return true
}

// heredocTexts passes the texts of the heredocs that the last line opened.
func (s *scanner) heredocTexts() {
	for _, token := range s.pending {
		h := s.heredocs[token]
		h.start, h.line = s.at, int(s.line)
		for closed := false; !closed; {
			if h.end = s.at; s.at == len(s.text) {
				s.fail(int32(h.line-1), "the heredoc %s is not closed", h.mark) //nolint:gosec // below MaxBytes
				break
			}
			end := s.lineEnd()
			closed, s.at = strings.TrimSpace(s.text[s.at:end]) == h.mark, end
			s.passLineEnd()
		}
		s.heredocs[token] = h
	}
	s.pending = nil
}
