package sourcefile

import (
	"io"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Text reads a source file. Unlike [reader.ReadText] it bears comments in another encoding, which compilers do too.
// One byte more than [lex.MaxBytes] is read of a larger file, so that scanning it fails.
func Text(in *reader.Input) ([]byte, error) { return io.ReadAll(io.LimitReader(in, lex.MaxBytes+1)) }

// String is a string that source builds in one expression, from literals side by side or joined by "+".
type String struct {
	Parts []lex.Part
	// End is the index of the token after it.
	End int
	// IsDoc is set if it is a statement of its own, as a docstring is.
	IsDoc bool
}

// StringAt reads the string whose first literal is token i.
func StringAt(s lex.Span, i int) (str String) {
	start := i
	for {
		if s.At(i).Kind == lex.String {
			// An escaped newline is no line of the file.
			flat := !strings.HasPrefix(s.Text(i), "<<") && !strings.ContainsAny(s.Text(i), "\r\n")
			for _, p := range s.Parts(i) {
				if flat && !p.Hole {
					p.Text = strings.ReplaceAll(p.Text, "\n", " ")
				}
				str.Parts = append(str.Parts, p)
			}
			if i++; s.At(i).Kind == lex.String {
				continue
			}
		} else {
			operand := i
			for s.At(i).Kind == lex.Name || s.Is(i, ".") {
				for i++; s.At(i).Kind == lex.Open && !s.Is(i, "{"); {
					i = s.Next(i)
				}
				if !s.Is(i, ".") && !s.Is(i-1, ".") {
					break
				}
			}
			str.Parts = append(str.Parts, s.Slice(operand, i).Hole())
		}
		if !s.Is(i, "+") || s.At(i+1).Kind != lex.String && s.At(i+1).Kind != lex.Name {
			break
		}
		i++
	}
	str.End = i
	str.IsDoc = s.At(start).First && strings.HasSuffix(s.Text(start), `"""`) && (start == 0 || s.Is(start-1, ":") && s.At(i).First && s.At(i).Kind != lex.Close)
	return str
}

// Filled is the text of a [String], whose lines are still known.
type Filled struct {
	Text  string
	lines []int
}

// Fill returns a string's text, with what hole gives for each part that is not a literal.
func (str String) Fill(hole func(lex.Part) string) (f Filled) {
	var b strings.Builder
	for _, p := range str.Parts {
		if len(f.lines) == 0 {
			f.lines = []int{p.Line}
		} else if p.Line > f.lines[len(f.lines)-1] {
			b.WriteByte('\n')
			f.lines = append(f.lines, p.Line)
		}
		text := p.Text
		if p.Hole {
			text = strings.ReplaceAll(hole(p), "\n", " ")
		}
		b.WriteString(text)
		for n := range strings.Count(text, "\n") {
			f.lines = append(f.lines, p.Line+n+1)
		}
	}
	f.Text = b.String()
	return f
}

// Line returns the line of the file that holds a line of the text. Both count from 1.
func (f Filled) Line(n int) int { return f.lines[min(max(n, 1), len(f.lines))-1] }
