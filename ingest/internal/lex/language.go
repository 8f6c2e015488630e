package lex

import (
	"path"
	"strings"
)

// Language is a row of the table that drives the scanner.
type Language struct {
	Name string

	lineComment   string
	blockComments bool    // between /* and */
	quotes        []quote // the longer of two like openings comes first
	nameMarks     string  // what a name may hold besides letters, digits and "_"
	keyword       string  // what lies between an argument's name and its value

	prefixes bool // letters before a quote change it, as in Python's f"" and r""
	indented bool // indentation makes blocks
	regexps  bool
	jsx      bool
	ruby     bool // symbols, heredocs, percent literals and =begin
}

// quote is a way to write a string.
type quote struct {
	open, close string
	escapes     escapes
	multiline   bool
	hole        string // what opens an interpolation, which "}" closes
	nests       byte   // an opening bracket that the text may hold in pairs
	dedent      bool   // the indentation that its lines share is no part of it
}

type escapes uint8

const (
	allEscapes   escapes = iota
	quoteEscapes         // a backslash escapes only itself and the closing quote
	keptEscapes          // it keeps a quote from closing the string, and stays in the value
	noEscapes
)

var scriptQuotes = []quote{{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", multiline: true, hole: "${"}}

// The languages.
var (
	Python = &Language{Name: "Python", lineComment: "#", keyword: "=", prefixes: true, indented: true, quotes: []quote{
		{open: `"""`, close: `"""`, multiline: true}, {open: `'''`, close: `'''`, multiline: true}, {open: `"`, close: `"`}, {open: `'`, close: `'`},
	}}
	// TypeScript has no JSX, since there "<T>x" is a cast.
	TypeScript = &Language{Name: "TypeScript", lineComment: "//", blockComments: true, nameMarks: "$", regexps: true, quotes: scriptQuotes}
	// JavaScript reads TSX too.
	JavaScript = &Language{Name: "JavaScript", lineComment: "//", blockComments: true, nameMarks: "$", regexps: true, jsx: true, quotes: scriptQuotes}
	Go         = &Language{Name: "Go", lineComment: "//", blockComments: true, quotes: []quote{
		{open: `"`, close: `"`}, {open: `'`, close: `'`}, {open: "`", close: "`", multiline: true, escapes: noEscapes},
	}}
	Java = &Language{Name: "Java", lineComment: "//", blockComments: true, nameMarks: "$", keyword: "=", quotes: []quote{
		{open: `"""`, close: `"""`, multiline: true, dedent: true}, {open: `"`, close: `"`}, {open: `'`, close: `'`},
	}}
	Ruby = &Language{Name: "Ruby", lineComment: "#", nameMarks: "@$", keyword: ":", regexps: true, ruby: true, quotes: []quote{
		{open: `"`, close: `"`, multiline: true, hole: "#{"}, {open: `'`, close: `'`, multiline: true, escapes: quoteEscapes},
		{open: "`", close: "`", multiline: true, hole: "#{"},
	}}
)

// For returns the language that a file's name suggests, or nil.
func For(name string) *Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".py", ".pyi":
		return Python
	case ".ts", ".mts", ".cts":
		return TypeScript
	case ".js", ".jsx", ".mjs", ".cjs", ".tsx":
		return JavaScript
	case ".go":
		return Go
	case ".java":
		return Java
	case ".rb", ".rake":
		return Ruby
	}
	return nil
}

// quoteAt returns the kind of string that opens a text, with any prefix as part of its opening.
func (l *Language) quoteAt(text string) (quote, bool) {
	if l.ruby && text[0] == '%' {
		return percentQuote(text)
	}
	n := 0
	for l.prefixes && n < 2 && n < len(text) && strings.IndexByte("rRbBfFuUtT", text[n]) >= 0 {
		n++
	}
	for _, q := range l.quotes {
		if !strings.HasPrefix(text[n:], q.open) {
			continue
		}
		if strings.ContainsAny(text[:n], "rR") {
			q.escapes = keptEscapes
		}
		if strings.ContainsAny(text[:n], "fFtT") {
			q.hole = "{"
		}
		q.open = text[:n+len(q.open)]
		return q, true
	}
	return quote{}, false
}
