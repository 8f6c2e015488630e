package jinja

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

type tokenKind uint8

const (
	tokenEOF      tokenKind = iota
	tokenText               // outside any tag
	tokenOutput             // {{
	tokenTag                // {%
	tokenClose              // }} or %}
	tokenName               // also a keyword
	tokenString             // without its quotes and escapes
	tokenNumber             // as it was written
	tokenOperator           // also a bracket or a comma
)

type token struct {
	kind       tokenKind
	text       string
	line       int
	start, end int // the offsets of an opening or closing mark
}

// lexer splits a template into tokens. It panics with an [*Error].
type lexer struct {
	src      string
	at, line int
	tokens   []token
}

var (
	rawStart = regexp.MustCompile(`^\{%[-+]?\s*raw\s*[-+]?%\}`)
	rawEnd   = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
)

func lex(src string) []token {
	l := &lexer{src: src, line: 1}
	for l.at < len(src) {
		open := l.nextTag()
		l.text(open)
		switch rest := src[open:]; {
		case rest == "":
		case rest[1] == '#':
			end := strings.Index(rest[2:], "#}")
			if end < 0 {
				l.fail("a comment is not closed with #}")
			}
			l.close(open + end + 4)
		case rest[1] == '{':
			l.tag(tokenOutput, "}}")
		case !l.raw():
			l.tag(tokenTag, "%}")
		}
	}
	return append(l.tokens, token{kind: tokenEOF, text: "the end of the file", line: l.line})
}

func (l *lexer) fail(format string, args ...any) {
	panic(&Error{Line: l.line, Message: fmt.Sprintf(format, args...)})
}

func (l *lexer) nextTag() int {
	for at := l.at; ; at++ {
		i := strings.IndexByte(l.src[at:], '{')
		if at += i; i < 0 || at+1 == len(l.src) {
			return len(l.src)
		} else if c := l.src[at+1]; c == '{' || c == '%' || c == '#' {
			return at
		}
	}
}

func (l *lexer) moveTo(at int) {
	l.line, l.at = l.line+strings.Count(l.src[l.at:at], "\n"), at
}

func (l *lexer) emit(kind tokenKind, text string, end int) {
	l.tokens = append(l.tokens, token{kind, text, l.line, l.at, end})
	l.moveTo(end)
}

// text emits what lies before a tag, without the space that the tag asks to have removed.
func (l *lexer) text(end int) {
	text := l.src[l.at:end]
	if end+2 < len(l.src) && l.src[end+2] == '-' {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	if text != "" {
		l.emit(tokenText, text, end)
	}
	l.moveTo(end)
}

// close moves past the end of a tag, and past the space that it asks to have removed.
func (l *lexer) close(end int) {
	if l.src[end-3] == '-' {
		end = len(l.src) - len(strings.TrimLeftFunc(l.src[end:], unicode.IsSpace))
	}
	l.moveTo(end)
}

func (l *lexer) raw() bool {
	rest := l.src[l.at:]
	if !strings.HasPrefix(strings.TrimLeft(rest[2:], "-+ \t\n"), "raw") || !rawStart.MatchString(rest) {
		return false
	}
	l.close(l.at + len(rawStart.FindString(rest)))
	from, span := l.at, rawEnd.FindStringIndex(l.src[l.at:])
	if span == nil {
		l.fail("raw is not closed with endraw")
	}
	l.text(from + span[0])
	l.close(from + span[1])
	return true
}

func (l *lexer) tag(kind tokenKind, closer string) {
	opened, end := l.line, l.at+2
	if end < len(l.src) && (l.src[end] == '-' || l.src[end] == '+') {
		end++
	}
	l.emit(kind, l.src[l.at:end], end)
	for braces := 0; ; {
		rest := strings.TrimLeftFunc(l.src[l.at:], unicode.IsSpace)
		if l.moveTo(len(l.src) - len(rest)); rest == "" {
			l.line = opened
			l.fail("a tag is not closed with %s", closer)
		}
		sign := 0
		if rest[0] == '-' || rest[0] == '+' {
			sign = 1
		}
		switch c := rest[0]; {
		case braces <= 0 && strings.HasPrefix(rest[sign:], closer):
			l.tokens = append(l.tokens, token{tokenClose, closer, l.line, l.at, l.at + sign + 2})
			l.close(l.at + sign + 2)
			return
		case c == '\'' || c == '"':
			l.quoted(rest)
		case isDigit(c):
			l.number(rest)
		case inName(c):
			n := span(rest, 0, inName)
			l.emit(tokenName, rest[:n], l.at+n)
		default:
			n := 1
			if len(rest) > 1 && (rest[1] == '=' && strings.IndexByte("=!<>", c) >= 0 || rest[1] == c && (c == '*' || c == '/')) {
				n = 2
			} else if c == '{' {
				braces++
			} else if c == '}' {
				braces--
			}
			l.emit(tokenOperator, rest[:n], l.at+n)
		}
	}
}

func (l *lexer) number(rest string) {
	digit := func(c byte) bool { return isDigit(c) || c == '_' }
	n := span(rest, 0, digit)
	if n+1 < len(rest) && rest[n] == '.' && isDigit(rest[n+1]) && l.src[l.at-1] != '.' {
		n = span(rest, n+1, digit)
	}
	if n+1 < len(rest) && rest[n]|0x20 == 'e' && (isDigit(rest[n+1]) || rest[n+1] == '-' || rest[n+1] == '+') {
		n = span(rest, n+2, digit)
	}
	l.emit(tokenNumber, rest[:n], l.at+n)
}

// quoted reads a string with Python's escapes, of which an unknown one stays as it is.
func (l *lexer) quoted(rest string) {
	var text strings.Builder
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == rest[0]:
			l.emit(tokenString, text.String(), l.at+i+1)
			return
		case c != '\\' || i+1 == len(rest):
			text.WriteByte(c)
		case rest[i+1] == '\n':
			i++
		case rest[i+1] == '\'' || rest[i+1] == '"':
			i++
			text.WriteByte(rest[i])
		default:
			r, _, tail, err := strconv.UnquoteChar(rest[i:], 0)
			if err != nil {
				r, tail = '\\', rest[i+1:]
			}
			text.WriteRune(r)
			i = len(rest) - len(tail) - 1
		}
	}
	l.fail("a string is not closed")
}

func span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func inName(c byte) bool {
	return c == '_' || c >= 0x80 || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z'
}
