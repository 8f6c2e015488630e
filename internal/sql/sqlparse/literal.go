package sqlparse

import (
	"strings"
	"unicode/utf8"
)

var (
	stringPrefixes = words("e n x b r rb br _utf8 _utf8mb3 _utf8mb4 _latin1 _binary")
	numberSuffixes = words("l s y d f bd")
)

func (l *lexer) word() token {
	end := l.wordEnd(l.pos + 1)
	if q := l.at(end); q == '\'' || q == '"' && l.dialect.in(BigQuery, Databricks) {
		if prefix := strings.ToLower(l.src[l.pos:end]); stringPrefixes[prefix] {
			return l.text(end, prefix)
		}
	}
	return l.emit(tokWord, end)
}

func (l *lexer) wordEnd(i int) int {
	for i < len(l.src) {
		switch c := l.src[i]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.src[i:])
			if isSpace(r) {
				return i
			}
			i += size
		case c == '$' && l.placeholderEnd(i) > 0:
			i = l.placeholderEnd(i)
		case isLetter(c), isDigit(c), c == '$', c == '#' && l.dialect == SQLServer:
			i++
		default:
			return i
		}
	}
	return i
}

// placeholderEnd returns the end of the ${name} at i, which a tool fills in before the script runs, or else 0.
func (l *lexer) placeholderEnd(i int) int {
	if l.at(i+1) != '{' {
		return 0
	}
	for i += 2; isLetter(l.at(i)) || isDigit(l.at(i)) || strings.IndexByte(".:-", l.at(i)) >= 0; {
		i++
	}
	if l.at(i) != '}' {
		return 0
	}
	return i + 1
}

// parameterEnd returns the end of the %s, %(name)s or #{name} that comes next, or else 0.
func (l *lexer) parameterEnd() int {
	i := l.pos + 1
	if l.at(l.pos) == '#' {
		return l.placeholderEnd(l.pos)
	}
	if l.at(i) == '(' {
		if i = l.wordEnd(i + 1); l.at(i) != ')' {
			return 0
		}
		i++
	} else if l.followsOperand() {
		return 0
	}
	if c := l.at(i); c != 's' && c != 'd' || l.wordEnd(i) > i+1 {
		return 0
	}
	return i + 1
}

func (l *lexer) digitsEnd(i int) int {
	for isDigit(l.at(i)) || l.at(i) == '_' && isDigit(l.at(i+1)) {
		i++
	}
	return i
}

// followsOperand tells the dot in t.1 from that in .1.
func (l *lexer) followsOperand() bool {
	c := l.at(l.pos - 1)
	return isLetter(c) || isDigit(c) || strings.IndexByte(")]`\"", c) >= 0
}

func (l *lexer) number() token {
	if l.at(l.pos) == '0' && l.at(l.pos+1)|0x20 == 'x' {
		return l.emit(tokNumber, l.wordEnd(l.pos))
	}
	whole := l.digitsEnd(l.pos)
	end := whole
	if l.at(end) == '.' && !isLetter(l.at(end+1)) {
		end = l.digitsEnd(end + 1)
	}
	if l.at(end)|0x20 == 'e' {
		if c := l.at(end + 1); isDigit(c) || (c == '+' || c == '-') && isDigit(l.at(end+2)) {
			end = l.digitsEnd(end + 2)
		}
	}
	if l.dialect.in(MySQL, Databricks) && isLetter(l.at(end)) {
		// These two allow names such as 30_day_total.
		tail := l.wordEnd(end)
		if l.dialect == Databricks && numberSuffixes[strings.ToLower(l.src[end:tail])] {
			return l.emit(tokNumber, tail)
		}
		if end == whole {
			return l.emit(tokWord, tail)
		}
	}
	return l.emit(tokNumber, end)
}

func (d Dialect) backslashEscapes(prefix string) bool {
	if prefix == "r" && d == Databricks {
		return false
	}
	return prefix == "e" || d.in(MySQL, BigQuery, Databricks, Snowflake, Redshift, ClickHouse)
}

// text reads the string whose opening quote is at open.
func (l *lexer) text(open int, prefix string) token {
	quote := l.src[open : open+1]
	if l.dialect == BigQuery && l.at(open+1) == quote[0] && l.at(open+2) == quote[0] {
		quote = l.src[open : open+3]
	}
	return l.quoted(tokString, open+len(quote), quote, l.dialect.backslashEscapes(prefix))
}

// quoted reads from i to the closing quote. A doubled quote does not close.
func (l *lexer) quoted(kind tokenKind, i int, quote string, escapes bool) token {
	for ; i < len(l.src); i++ {
		switch c := l.src[i]; {
		case c == '\\' && escapes:
			i++
		case c != quote[0]:
		case len(quote) == 1 && l.at(i+1) == c:
			i++
		case strings.HasPrefix(l.src[i:], quote):
			return l.emit(kind, i+len(quote))
		}
	}
	return l.emit(tokUnclosed, len(l.src))
}

// dollar reads $tag$text$tag$, or a variable such as $1.
func (l *lexer) dollar() token {
	end := l.pos + 1
	for isLetter(l.at(end)) || isDigit(l.at(end)) {
		end++
	}
	if l.at(end) != '$' || l.dialect.in(MySQL, SQLServer, SQLite, BigQuery) {
		return l.emit(tokVariable, end)
	}
	tag := l.src[l.pos : end+1]
	i := strings.Index(l.src[end+1:], tag)
	if i < 0 {
		return l.emit(tokUnclosed, len(l.src))
	}
	return l.emit(tokString, end+1+i+len(tag))
}

// unquote returns the value of a string or of a quoted name.
func unquote(raw string, kind tokenKind, d Dialect) string {
	if raw[0] == '$' {
		tag := strings.IndexByte(raw[1:], '$') + 2
		return raw[tag : len(raw)-tag]
	}
	open := strings.IndexAny(raw, "'\"`[")
	prefix, raw := strings.ToLower(raw[:open]), raw[open:]
	quote, width := raw[len(raw)-1], 1
	if d == BigQuery && kind == tokString && len(raw) >= 6 && raw[1] == quote && raw[2] == quote {
		width = 3
	}
	body := raw[width : len(raw)-width]
	escapes := kind == tokString && d.backslashEscapes(prefix) && !strings.Contains(prefix, "r")
	if strings.IndexByte(body, quote) < 0 && !strings.Contains(body, `\`) {
		return body
	}
	var b strings.Builder
	for i := 0; i < len(body); i++ {
		c := body[i]
		if i+1 < len(body) && c == '\\' && escapes {
			i++
			c = body[i]
			if j := strings.IndexByte("nrt", c); j >= 0 {
				c = "\n\r\t"[j]
			}
		} else if c == quote && width == 1 {
			i++
		}
		b.WriteByte(c)
	}
	return b.String()
}
