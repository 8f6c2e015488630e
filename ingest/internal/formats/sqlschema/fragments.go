package sqlschema

import (
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// Fragment is SQL that another reader has found, as in a string of a program.
type Fragment struct {
	// File is named as for [reader.Extract.Locate]: "" is the input itself.
	File string
	// Line is the line of that file on which Text begins.
	Line int
	Text string
}

// FromFragments applies the fragments in order, and returns the records of the
// schema that they leave, under the given source. A statement that is not
// understood is a gap. If the dialect is Generic, the fragments may show another.
func FromFragments(dialect sqlparse.Dialect, source string, fragments []Fragment) reader.Extract {
	scripts := make([]script, len(fragments))
	for i, f := range fragments {
		scripts[i] = script{name: f.File, text: f.Text, gaps: []gap{{line: 1, skipped: f.Line - 1}}}
	}
	if dialect == sqlparse.Generic {
		dialect = dialectOf(scripts)
	}
	schema := sqlparse.NewSchema(dialect)
	var unread reader.Extract
	for _, s := range scripts {
		for _, p := range schema.Read(s.text) {
			unread.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a statement was not understood: " + redact.Message(p.Message)}, s.name, s.line(p.Line))
		}
	}
	w := write(dialect, source, schema.Tables(), scripts)
	w.Gaps = append(w.Gaps, unread.Gaps...)
	return w.Extract
}
