// Package reader is the contract between package ingest, which finds files,
// and the packages that each turn one kind of file into records.
//
// A format never touches the operating system. It reads its [Input], and other
// files through [Input.Open], which reaches nothing outside the imported folder.
package reader

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"github.com/sextant/sextant/graph"
)

// HeadSize is the most of a file that [Format.Recognize] is shown.
const HeadSize = 8 << 10

// Format describes one kind of file.
type Format struct {
	// Name is the short name under which imports are reported.
	Name string
	// Title completes the sentence "Sextant reads ...".
	Title string
	// Recognize reports whether a file, of which it sees the slash-separated
	// name and the first text, is of this format.
	Recognize func(name string, head []byte) bool
	// Placed, if set, claims a file by its whole slash-separated path, before any format is asked to recognise it.
	Placed func(path string) bool
	// Extensions claim a file that the user named and no format recognised, so
	// that a damaged one gets this format's error.
	Extensions []string
	// Survey, if set, is shown each folder before it is walked.
	Survey func(Folder) Survey
	// Late formats are read after the others, and in the order of the table of
	// formats. [Input.Known] then holds the records of those before.
	Late bool
	// Mutual, for a Late format, makes Known hold those of its own files too,
	// at the price of reading each twice.
	Mutual bool
	// Read returns a file's records. A batch without an Origin gets the file's.
	Read func(in *Input) (graph.Batch, error)
	// Relink is set if the records depend on [Input.Known]. When entities have
	// come or gone, it returns the write, if any, that makes a stored origin say
	// what reading its file again would. It is called often, so it should be quick.
	Relink func(s *Stored) (graph.Batch, bool)
	// Awaits returns the clues, as package naming makes them, to the entities for whose
	// sake Relink need be called. Without it, Relink is called whenever any has moved.
	Awaits func(memo string, documents []graph.Document) []string
}

// Folder is a folder that is about to be walked.
type Folder struct {
	FS  fs.FS
	Dir string
	// Head returns the first text of a file of FS.
	Head func(name string) ([]byte, error)
}

// Survey is what a format knows of a folder from its layout. Names are those of [Folder.FS].
type Survey struct {
	// Main is a file of this format, read even if it is git-ignored, that
	// stands for the whole folder.
	Main string
	// Skip gives the reason for each file or folder that must not be walked.
	// One with no reason is not reported.
	Skip map[string]string
	// Advice says what the folder lacks before it can be imported.
	Advice string
}

// Input is a file to read, and what a format may know of its surroundings.
type Input struct {
	// Reader yields the file as UTF-8. It fails once the import is cancelled.
	io.Reader
	// Name is the file's slash-separated path in FS.
	Name string
	// Named is whether the user named this file, rather than a folder that holds it.
	Named bool
	// FullPath returns the slash-separated path of a file of FS, from the root of the disk if it is on one.
	FullPath func(name string) string
	// FS is the imported folder, for listing. It is empty for a stream.
	FS fs.FS
	// Open opens another file of FS as UTF-8, and counts it as part of this import.
	Open func(name string) (io.ReadCloser, error)
	// Include has another file of FS imported under its own origin, once in a
	// run. If no format recognises it, the one named as reads it. If it is gone,
	// so are its facts.
	Include func(name, as string)
	// Claim gives a name to a file, unless another has it in this run, and returns the one that has it.
	Claim func(name, file string) string
	// Origin returns the origin to use, given the one that the content suggests
	// or "" for the file's own. The user's choice overrides both.
	Origin func(suggested string) string
	// Previous returns what an origin asserts now.
	Previous func(origin string) graph.Records
	// Known returns the stored graph. For a Late format it includes this run's other imports.
	Known func() *graph.Graph
	// Schemas maps a development "schema" or "database.schema" to production's.
	Schemas map[string]string
	// DocumentPaths maps patterns of paths to the entities that such documents are about.
	DocumentPaths map[string][]string
	// Namespaces maps OpenLineage namespaces to others.
	Namespaces map[string]string
	// Keep stores a memo with the import, for [Format.Relink]. It must hold no secret.
	Keep func(memo string)
	// Warnf tells the user of something that does not stop the import.
	Warnf func(format string, args ...any)
}

// Error places a fault in a file.
type Error struct {
	File string // a name in Input.FS; "" is the input itself
	Line int    // 0 if the fault has no line
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an [Error] at a line of the input.
func Errorf(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// Unusable is the error for a file that holds nothing to import. In a folder
// such a file is skipped, unless it gave facts before.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// OpensObject reports whether text begins with a JSON object.
func OpensObject(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }
