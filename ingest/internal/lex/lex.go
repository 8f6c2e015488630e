// Package lex splits application source into tokens, from which a reader picks
// the few declarations that it wants. It knows names, numbers, strings,
// comments, brackets, lines and indentation, and no grammar. One scanner serves
// every [Language], in time and memory linear in the text.
//
// [Scan] gives a [Span] of all tokens. A span is cut into statements, calls,
// arguments and literals, each of which is a span again.
package lex

import "fmt"

// The limits on a file.
const (
	MaxBytes = 16 << 20
	MaxDepth = 200 // of brackets, blocks, interpolations and JSX elements
)

// Kind is what a token is.
type Kind uint8

// The kinds of token. None is the kind of whatever lies outside a span.
const (
	None   Kind = iota
	Name        // an identifier or a keyword
	Number      // as it was written
	String      // any quoted text, a template or a heredoc
	Symbol      // Ruby's :name
	Words       // Ruby's %w[a b] and %i[a b]
	Regexp      // a regular expression's literal
	Open        // ( [ {
	Close       // ) ] }
	Punct       // an operator or a separator
)

// Token is a piece of source. Comments are kept apart from the tokens.
type Token struct {
	Kind Kind
	// First is set if it opens a line that no backslash joins to the one before.
	First bool
	// Indent is, for a First token, the width of the space before it. A tab reaches the next multiple of 8.
	Indent     uint16
	Line       int32 // from 1
	Start, End int32 // in bytes
	partner    int32 // of an Open: the index of its Close, or of the last token that it holds if it has none
}

// Comment is a comment with its marks.
type Comment struct {
	Text string
	Line int
}

// Error is the first place at which a text is not well formed.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

type file struct {
	language *Language
	text     string
	tokens   []Token
	comments []Comment
	heredocs map[int32]heredoc // by the Start of the token
	verbatim map[int32]bool    // the strings of JSX attributes, in which a backslash escapes nothing
}

func newFile(l *Language, text string) *file {
	return &file{language: l, text: text, heredocs: map[int32]heredoc{}, verbatim: map[int32]bool{}}
}

// Scan returns the tokens of a text. If it returns an error too, they are its
// best reading, so that a half-made edit costs only the statement that it is in.
func Scan(l *Language, text string) (Span, *Error) { return scanFrom(l, text, 1) }

func scanFrom(l *Language, text string, line int) (Span, *Error) {
	if len(text) > MaxBytes {
		return Span{}, &Error{1, fmt.Sprintf("it is larger than %d MB, which is the limit", MaxBytes>>20)}
	}
	f := newFile(l, text)
	f.tokens = make([]Token, 0, len(text)/5+1)
	s := scanner{file: f, line: int32(line), first: true, retries: 4 * len(text)} //nolint:gosec // below MaxBytes
	s.skipByteOrderMark()
	s.code(false)
	s.matchBrackets()
	return Span{f, 0, len(f.tokens)}, s.err
}
