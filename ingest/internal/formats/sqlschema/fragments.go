package sqlschema

import (
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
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
	w, _ := build(dialect, source, scripts)
	return w.Extract
}
