package sqlparse

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokEnd      tokenKind = iota
	tokWord               // a keyword or an unquoted name
	tokQuoted             // a quoted name
	tokString             // with its prefix and quotes
	tokNumber             // with its suffix
	tokVariable           // @name, $1, ?
	tokSymbol             // an operator or punctuation
	tokUnclosed           // a quote or comment that runs to the end of the text
)

// A token is src[pos:end]. Its key is a word in lower case, or a symbol, and
// is otherwise empty, so that quoted text never compares equal to a keyword.
type token struct {
	kind     tokenKind
	pos, end int
	key      string
}

// A lexer cuts text into tokens. A copy of it is a way to look ahead.
type lexer struct {
	src     string
	pos     int
	dialect Dialect
}

func newLexer(src string, d Dialect) lexer { return lexer{src: src, dialect: d} }

// symbols are the operators of several characters, the longest first.
var symbols = strings.Fields(`!~~* ->> #>> <=> <-> <#> !~* ~~* !~~ -|- <<= >>= ||/ :: := => -> #> #- <= >= <> != == || && << >> @> <@ @@ @? ?| ?& ~* !~ ~~ ** // ^@ |/ |> !< !>`)

func (l *lexer) next() token {
	if !l.skipSpace() {
		return l.emit(tokUnclosed, len(l.src))
	}
	if l.pos == len(l.src) {
		return l.emit(tokEnd, l.pos)
	}
	rest := l.src[l.pos:]
	switch c := rest[0]; {
	case isLetter(c), c == '#' && l.dialect == SQLServer && l.at(l.pos+1) != '{':
		return l.word()
	case isDigit(c), c == '.' && isDigit(l.at(l.pos+1)) && !l.followsOperand():
		return l.number()
	case c == '\'', c == '"' && l.dialect.in(BigQuery, Databricks, MySQL):
		return l.text(l.pos, "")
	case c == '"', c == '`':
		return l.quoted(tokQuoted, l.pos+1, rest[:1], false)
	case c == '[' && l.dialect.in(SQLServer, SQLite):
		return l.quoted(tokQuoted, l.pos+1, "]", false)
	case c == '$' && l.placeholderEnd(l.pos) > 0:
		return l.emit(tokWord, l.wordEnd(l.pos))
	case (c == '%' || c == '#') && l.parameterEnd() > 0:
		return l.emit(tokVariable, l.parameterEnd())
	case c == '$':
		return l.dollar()
	case c == '@' && (!l.dialect.in(Postgres, Redshift, DuckDB) || isLetter(l.at(l.pos+1))):
		return l.emit(tokVariable, l.wordEnd(l.pos+len(rest)-len(strings.TrimLeft(rest, "@"))))
	case c != ',' && c != '(' && c != ')' && c != '.':
		for _, s := range symbols {
			if s[0] == c && strings.HasPrefix(rest, s) {
				return l.emit(tokSymbol, l.pos+len(s))
			}
		}
	}
	return l.emit(tokSymbol, l.pos+1)
}

func (l *lexer) emit(kind tokenKind, end int) token {
	t := token{kind: kind, pos: l.pos, end: end}
	switch kind {
	case tokWord:
		t.key = strings.ToLower(l.src[l.pos:end])
	case tokSymbol:
		t.key = l.src[l.pos:end]
	}
	l.pos = end
	return t
}

// at returns the byte at i, or zero outside the text.
func (l *lexer) at(i int) byte {
	if i < 0 || i >= len(l.src) {
		return 0
	}
	return l.src[i]
}

func (l *lexer) lineEnd(from int) int {
	if i := strings.IndexAny(l.src[from:], "\r\n"); i >= 0 {
		return from + i
	}
	return len(l.src)
}

// skipSpace passes over space and comments, and reports whether they close.
func (l *lexer) skipSpace() bool {
	for l.pos < len(l.src) {
		switch c, after := l.src[l.pos], l.at(l.pos+1); {
		case c <= ' ':
			l.pos++
		case c == '-' && after == '-', c == '#' && after != '{' && l.dialect.in(MySQL, BigQuery), c == '/' && after == '/' && l.dialect == Snowflake:
			l.pos = l.lineEnd(l.pos)
		case c == '/' && after == '*':
			if !l.skipComment() {
				return false
			}
		case c == '*' && after == '/' && l.dialect == MySQL && l.at(l.pos+2) != '*':
			l.pos += 2 // the end of a conditional comment
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.src[l.pos:])
			if !isSpace(r) {
				return true
			}
			l.pos += size
		default:
			return true
		}
	}
	return true
}

func (l *lexer) skipComment() bool {
	if l.dialect == MySQL && l.at(l.pos+2) == '!' {
		// MySQL runs what is inside /*!50001 … */.
		l.pos = l.digitsEnd(l.pos + 3)
		return true
	}
	nests := l.dialect.in(Postgres, Redshift, DuckDB, Databricks, SQLServer)
	for i, depth := l.pos+2, 1; i+1 < len(l.src); i++ {
		switch pair := l.src[i : i+2]; {
		case pair == "*/":
			if depth--; depth == 0 {
				l.pos = i + 2
				return true
			}
			i++
		case pair == "/*" && nests:
			depth++
			i++
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}
