package sqlparse

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// A parser walks the tokens of one statement. Its methods give up by
// panicking with an *Error, which [parse] turns back into a value.
type parser struct {
	src     string
	dialect Dialect
	tokens  []token // the last is tokEnd
	closer  []int   // for each opening bracket, the index of its partner
	i       int
	depth   int
	bound   map[string]int // variables of the lambdas around the current token

	firstLine int    // the line on which src begins
	newlines  []int  // the offsets of its line breaks, once a line is asked for
	defined   []item // the aliases inside the expressions of the current SELECT
	inRoutine bool   // so INTO names variables
}

// parse runs read over the tokens of src.
func parse(src string, d Dialect, read func(*parser)) *Error {
	p := &parser{src: src, dialect: d, firstLine: 1}
	return p.try(func() {
		p.scan()
		read(p)
	})
}

// try runs read, and returns the reason if it gives up.
func (p *parser) try(read func()) (err *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if err, ours = r.(*Error); !ours {
				panic(r)
			}
		}
	}()
	read()
	return nil
}

// line returns the line of an offset.
func (p *parser) line(pos int) int {
	return p.firstLine - 1 + p.lineIndex(pos)
}

// lineIndex returns the line of an offset within src, from 1.
func (p *parser) lineIndex(pos int) int {
	if p.newlines == nil {
		p.newlines = []int{-1}
		for i := range len(p.src) {
			if p.src[i] == '\n' {
				p.newlines = append(p.newlines, i)
			}
		}
	}
	return sort.SearchInts(p.newlines, pos)
}

func (p *parser) scan() {
	l := newLexer(p.src, p.dialect)
	p.tokens = make([]token, 0, len(p.src)/8+1)
	for t := (token{kind: tokWord}); t.kind != tokEnd; {
		t = l.next()
		p.tokens = append(p.tokens, t)
	}
	p.closer = make([]int, len(p.tokens))
	var open []int
	for i, t := range p.tokens {
		switch {
		case t.kind == tokUnclosed:
			p.failAt(t.pos, "a quote or comment opens here and never closes")
		case t.kind != tokSymbol:
		case t.key == "(" || t.key == "[" || t.key == "{":
			if open = append(open, i); len(open) > MaxDepth {
				p.failAt(t.pos, "the SQL nests more than %d levels deep", MaxDepth)
			}
		case t.key == ")" || t.key == "]" || t.key == "}":
			if len(open) == 0 {
				p.failAt(t.pos, "found %q, which closes nothing", t.key)
			}
			p.closer[open[len(open)-1]], open = i, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		t := p.tokens[open[len(open)-1]]
		p.failAt(t.pos, "%q opens here and never closes", t.key)
	}
}

func (p *parser) failAt(pos int, format string, args ...any) {
	line := p.lineIndex(pos)
	panic(&Error{
		Line:    line,
		Column:  1 + utf8.RuneCountInString(p.src[p.newlines[line-1]+1:pos]),
		Message: fmt.Sprintf(format, args...),
	})
}

// absent gives up on a statement that changes something which is not there.
func (p *parser) absent(format string, args ...any) {
	panic(&Error{Line: 1, Column: 1, Message: fmt.Sprintf(format, args...), absent: true})
}

// enter counts a level of nesting, which the caller ends with leave.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxDepth {
		p.failAt(p.peek(0).pos, "the SQL nests more than %d levels deep", MaxDepth)
	}
}

func (p *parser) leave() { p.depth-- }

// want gives up at the current token.
func (p *parser) want(what string) {
	t := p.peek(0)
	found := fmt.Sprintf("%q", abridge(p.src[t.pos:t.end], 40))
	switch t.kind {
	case tokEnd:
		found = "the end of the statement"
	case tokString:
		found = "a string" // which may hold a password
	}
	p.failAt(t.pos, "found %s, wanted %s", found, what)
}

func (p *parser) token(i int) token { return p.tokens[max(0, min(i, len(p.tokens)-1))] }
func (p *parser) peek(n int) token  { return p.token(p.i + n) }
func (p *parser) key() string       { return p.tokens[p.i].key }
func (p *parser) done() bool        { return p.tokens[p.i].kind == tokEnd }

// is reports whether the next tokens are the given keywords or symbols.
func (p *parser) is(keys ...string) bool {
	for n, key := range keys {
		if p.peek(n).key != key {
			return false
		}
	}
	return true
}

// take moves past the given tokens if they all come next.
func (p *parser) take(keys ...string) bool {
	if !p.is(keys...) {
		return false
	}
	p.i += len(keys)
	return true
}

// takeAny moves past one token if it is among those given.
func (p *parser) takeAny(keys ...string) bool {
	for _, key := range keys {
		if p.key() == key {
			p.i++
			return true
		}
	}
	return false
}

func (p *parser) expect(key string) {
	if !p.take(key) {
		p.want(fmt.Sprintf("%q", strings.ToUpper(key)))
	}
}

// skip moves past one token, or one pair of brackets with what they hold.
func (p *parser) skip() {
	if !p.done() {
		p.i = max(p.i, p.closer[p.i]) + 1
	}
}

// skipParens moves past a parenthesis if one comes next.
func (p *parser) skipParens() {
	if p.is("(") {
		p.skip()
	}
}

// itemEnds reports whether an item of a list has ended.
func (p *parser) itemEnds() bool { return p.done() || p.key() == "," || p.key() == ")" }

func (p *parser) skipItem() {
	for !p.itemEnds() {
		p.skip()
	}
}

// since returns the text from token i to the last token taken.
func (p *parser) since(i int) string {
	if i >= p.i {
		return ""
	}
	return p.src[p.tokens[i].pos:p.tokens[p.i-1].end]
}

func (t token) isName() bool { return t.kind == tokWord || t.kind == tokQuoted }

// value returns the name or string that a token stands for.
func (p *parser) value(t token) string {
	if t.kind == tokQuoted || t.kind == tokString {
		name := unquote(p.src[t.pos:t.end], t.kind, p.dialect)
		if t.kind == tokQuoted && p.dialect == Postgres && len(name) > longestPostgresName {
			return clip(name, longestPostgresName)
		}
		return name
	}
	if p.dialect == Postgres && t.end-t.pos > longestPostgresName {
		return p.dialect.fold(clip(p.src[t.pos:t.end], longestPostgresName))
	}
	return p.dialect.fold(p.src[t.pos:t.end])
}

// name takes one name. Where only a name can stand, so can a string: MySQL
// and SQLite allow it.
func (p *parser) name() string {
	t := p.peek(0)
	if !t.isName() && t.kind != tokString {
		p.want("a name")
	}
	p.i++
	return p.value(t)
}

// names takes a list of names in parentheses, and ignores what follows each,
// such as a type or DESC.
func (p *parser) names() (list []string) {
	p.expect("(")
	for !p.take(")") {
		if !p.is("(") {
			list = append(list, p.name())
		}
		p.skipItem()
		p.take(",")
	}
	return list
}

// isPlaceholder reports whether a name is one that a tool fills in before the script runs.
func isPlaceholder(name string) bool {
	return strings.HasPrefix(name, "${") && strings.HasSuffix(name, "}")
}

// path takes the dotted name of a relation.
func (p *parser) path() (parts []string) {
	for {
		start := p.i
		part := p.name()
		if p.dialect == BigQuery {
			// A project's name may hold dashes, and one quote the whole path.
			for p.tokens[start].kind == tokWord && p.peek(0).pos == p.peek(-1).end && (p.is("-") || p.peek(-1).key == "-" && !p.done() || p.peek(0).kind == tokWord) {
				p.i++
				part = p.since(start)
			}
			parts = append(parts, strings.Split(part, ".")...)
		} else {
			parts = append(parts, part)
		}
		if !p.take(".") {
			return parts
		}
		if isPlaceholder(part) { // whichever schema it is, it is taken for the default
			parts = nil
		}
		if p.take(".") {
			parts = append(parts, p.dialect.defaultSchema())
		}
	}
}
