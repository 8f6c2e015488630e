package ingest

import (
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/ingest/internal/unread"
)

// IsGenerated reports whether the start of a file says that a program wrote it.
func IsGenerated(text []byte) bool { return sourcefile.SaysGenerated(text) }

// IsProgram reports whether a file's name says that it is source in some programming language.
func IsProgram(name string) bool {
	kind := unread.Of(name, nil)
	return sourcefile.IsApplication(name) || kind != nil && !kind.Contract
}
