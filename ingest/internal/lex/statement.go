package lex

import "slices"

// Statement is a logical line. In Python it has the block that is indented below it.
// In a language with braces, a block is a part of the span: see [Span.Inside].
type Statement struct {
	Span
	// Decorators are Python's, each without its "@". For other languages, see [Span.Decorators].
	Decorators []Span
	Body       []Statement
}

// Lines cuts a span at semicolons and at the ends of lines, other than inside
// brackets, after an operator or a comma, and before a dot.
func (s Span) Lines() (lines []Span) {
	start := 0
	add := func(end, next int) {
		if end > start {
			lines = append(lines, s.Slice(start, end))
		}
		start = next
	}
	for i := range s.Outer() {
		if s.At(i).First && !s.continues(i) {
			add(i, i)
		}
		if s.Is(i, ";") {
			add(i, i+1)
		}
	}
	add(s.Len(), 0)
	return lines
}

func (s Span) continues(i int) bool {
	if s.file.language.indented {
		return false
	}
	return s.joins(i) || s.At(i-1).Kind == Punct && !slices.Contains([]string{"++", "--", ">", ">>", "/>", "|", "!", "*"}, s.Text(i-1))
}

// Statements returns the [Span.Lines], nested by their indentation. That gives
// Python's blocks exactly, and Ruby's as far as they are laid out as usual.
// A Python statement that opens a block loses its colon.
func (s Span) Statements() []Statement {
	lines := s.Lines()
	var all []Statement
	for len(lines) > 0 {
		all = append(all, block(&lines, 0)...)
	}
	return all
}

// block takes the lines that are indented at least as far as the first.
func block(lines *[]Span, depth int) (statements []Statement) {
	indent := (*lines)[0].At(0).Indent
	var decorators []Span
	for len(*lines) > 0 {
		line := (*lines)[0]
		if t := line.At(0); t.First && t.Indent < indent {
			break
		}
		*lines = (*lines)[1:]
		python := line.file.language.indented
		if python && line.Is(0, "@") {
			decorators = append(decorators, line.From(1))
			continue
		}
		st := Statement{Span: line, Decorators: decorators}
		decorators = nil
		if head, rest, found := line.Cut(":"); python && found && opensBlock(line, rest) {
			if st.Span = head; rest.Len() > 0 {
				st.Body = []Statement{{Span: rest}}
				for ; len(*lines) > 0 && !(*lines)[0].At(0).First; *lines = (*lines)[1:] {
					st.Body = append(st.Body, Statement{Span: (*lines)[0]})
				}
			}
		}
		for len(*lines) > 0 && (*lines)[0].At(0).Indent > indent && depth < MaxDepth {
			st.Body = append(st.Body, block(lines, depth+1)...)
		}
		statements = append(statements, st)
	}
	return statements
}

func opensBlock(line, afterColon Span) bool {
	switch line.Text(0) {
	case "if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async":
		return true
	}
	return afterColon.Len() == 0 // match and case, which may also be variables
}
