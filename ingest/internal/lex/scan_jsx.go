package lex

// jsx scans an element, if one starts here. Its names, strings and the code
// in its braces become tokens, and its text does not.
func (s *scanner) jsx() bool {
	if s.retries <= 0 || !isLetter(s.peek(1)) && s.peek(1) != '>' {
		return false
	}
	before, tokens, comments := *s, len(s.tokens), len(s.comments)
	if s.element() {
		return true
	}
	// It was a list of type parameters, as in <T,>(x: T) => x.
	before.retries = s.retries - (s.at - before.at)
	*s = before
	s.tokens, s.comments = s.tokens[:tokens], s.comments[:comments]
	return false
}

func (s *scanner) element() bool {
	defer func() { s.depth-- }()
	if !s.enter() {
		return false
	}
	s.take(Punct, 1)
	for arguments := 0; !s.has(">") || arguments > 0; {
		switch c := s.peek(0); {
		case s.has("/>"):
			s.take(Punct, 2)
			return true
		case s.has("//"):
			s.comment(s.lineEnd())
		case s.has("/*"):
			s.blockComment("*/")
		case c == '{':
			s.braces()
		case c == '"' || c == '\'':
			mark := s.text[s.at : s.at+1]
			s.literal(String, quote{open: mark, close: mark, multiline: true, escapes: noEscapes})
			s.verbatim[s.tokens[len(s.tokens)-1].Start] = true
		case s.isNameByte(c):
			s.take(Name, s.nameLength(0))
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			s.step()
		case c == '<': // <List<Item> />
			s.at, arguments = s.at+1, arguments+1
		case c == '>':
			s.at, arguments = s.at+1, arguments-1
		case c == '=' || c == '-' || c == '.' || c == ':' || arguments > 0 && c != 0 && c != ';':
			s.take(Punct, 1)
		default:
			return false
		}
	}
	s.take(Punct, 1)
	return s.children()
}

func (s *scanner) children() bool {
	for s.at < len(s.text) {
		switch c := s.peek(0); {
		case s.has("</"):
			for s.at < len(s.text) && s.peek(0) != '>' {
				s.step()
			}
			if s.at == len(s.text) {
				return false
			}
			s.take(Punct, 1)
			return true
		case c == '<':
			if !s.element() {
				return false
			}
		case c == '{':
			s.braces()
		case c == '>' || c == '}': // which JSX's text may not hold
			return false
		default:
			s.step()
		}
	}
	return false
}

func (s *scanner) braces() {
	s.take(Open, 1)
	if s.code(true); s.at < len(s.text) {
		s.take(Close, 1)
	}
}
