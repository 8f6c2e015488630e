package lookml

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
)

const maxDepth = 100

// pair is "key: value", "key: [items]" or "key: name { pairs }". An item is a pair, with a key or without.
type pair struct {
	key, text string
	pairs     []*pair
	file      string
	line      int
}

// get returns the last pair that has a key, as a later one replaces an earlier. It accepts nil.
func (p *pair) get(key string) *pair {
	if p != nil {
		for _, child := range slices.Backward(p.pairs) {
			if child.key == key {
				return child
			}
		}
	}
	return nil
}

func (p *pair) all(keys ...string) (found []*pair) {
	for i := 0; p != nil && i < len(p.pairs); i++ {
		if slices.Contains(keys, p.pairs[i].key) {
			found = append(found, p.pairs[i])
		}
	}
	return found
}

func (p *pair) value(key string) string {
	if child := p.get(key); child != nil {
		return strings.TrimSpace(child.text)
	}
	return ""
}

type parser struct {
	file, text string
	at, line   int
}

// parse reads a file of LookML into the pairs of one root.
func parse(file, text string) (*pair, error) {
	p := &parser{file: file, text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), line: 1}
	root := &pair{file: file, line: 1}
	return root, p.pairs(root, 0, 0)
}

func (p *parser) advance(n int) string {
	passed := p.text[p.at : p.at+n]
	p.at, p.line = p.at+n, p.line+strings.Count(passed, "\n")
	return passed
}

// next passes space and comments, and returns the byte after them, or 0 at the end.
func (p *parser) next() byte {
	for p.at < len(p.text) {
		switch c := p.text[p.at]; c {
		case ' ', '\t', '\n':
			p.advance(1)
		case '#':
			comment, _, _ := strings.Cut(p.text[p.at:], "\n")
			p.at += len(comment)
		default:
			return c
		}
	}
	return 0
}

// pairs reads up to a closing bracket, or to the end of the file if that is 0.
func (p *parser) pairs(into *pair, closing byte, depth int) error {
	if depth > maxDepth {
		return reader.Errorf(p.line, "blocks are nested more than %d deep, which is the limit", maxDepth)
	}
	for {
		switch c := p.next(); {
		case p.at == len(p.text) && closing != 0:
			return reader.Errorf(into.line, "%s is not closed with %q; is the file cut short?", into.key, string(closing))
		case p.at == len(p.text):
			return nil
		case c == closing:
			p.at++
			return nil
		case c == ',':
			p.at++
			continue
		}
		child := &pair{file: p.file, line: p.line}
		word, err := p.word()
		if err != nil {
			return err
		}
		if into.pairs = append(into.pairs, child); p.next() == ':' {
			p.at, child.key = p.at+1, word
			err = p.value(child, depth)
		} else if child.text = word; closing != ']' {
			err = reader.Errorf(child.line, "found %.40q, want a parameter and a colon", word)
		}
		if err != nil {
			return err
		}
	}
}

// holdsCode reports whether a parameter's value runs to ";;".
func holdsCode(key string) bool {
	return key == "sql" || key == "html" || strings.HasPrefix(key, "sql_") || strings.HasSuffix(key, "_sql") || strings.HasPrefix(key, "expression")
}

func (p *parser) value(into *pair, depth int) (err error) {
	if holdsCode(into.key) {
		n := strings.Index(p.text[p.at:], ";;")
		if n < 0 {
			return reader.Errorf(into.line, "%s does not end with ;;", into.key)
		}
		into.line, into.text = p.line, p.advance(n)
		p.at += 2
		return nil
	}
	if c := p.next(); c == '[' {
		p.at++
		return p.pairs(into, ']', depth+1)
	} else if c != '{' {
		if into.text, err = p.word(); err != nil || p.next() != '{' {
			return err
		}
	}
	p.at++
	return p.pairs(into, '}', depth+1)
}

// word reads a quoted string or a bare word.
func (p *parser) word() (string, error) {
	rest := p.text[p.at:]
	if !strings.HasPrefix(rest, `"`) {
		n := strings.IndexAny(rest, " \t\n:{}[],#\"")
		if n < 0 {
			n = len(rest)
		}
		if n == 0 {
			return "", reader.Errorf(p.line, "found %.1q, want a name or a value", rest)
		}
		return p.advance(n), nil
	}
	for n := 1; n < len(rest); n++ {
		switch rest[n] {
		case '\\':
			n++
		case '"':
			return strings.ReplaceAll(p.advance(n + 1)[1:n], `\"`, `"`), nil
		}
	}
	return "", reader.Errorf(p.line, "a string is not closed")
}
