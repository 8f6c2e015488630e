package ingest

import (
	"github.com/sextant/sextant/ingest/internal/formats/orm"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// Fragment is SQL in a string of a source file.
type Fragment = sqlschema.Fragment

// IsApplication reports whether a file is source in a language that is read, and neither a test nor another project's.
func IsApplication(name string) bool { return sourcefile.IsApplication(name) }

// Alterations lists, in order, the strings of DDL in a source file that may drop or rename something.
func Alterations(name string, text []byte) []Fragment { return orm.Alterations(name, text) }
