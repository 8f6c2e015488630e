// Package reader is the contract between package ingest, which finds files,
// and the packages that each turn one kind of file into an [Extract].
//
// A reader never touches the operating system, and resolves no name that
// another file may define: it refers to it, and leaves that to the linker. It
// reads its [Input], and other files through [Input.Open].
package reader

import (
	"bytes"
	"context"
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
	// Version is raised whenever the same files would give another extract, which has them read again.
	Version int
	// Rank decides conflicts with other sources. Zero leaves that to each entity's Source.
	Rank graph.Rank
	// Contract is set if its files define what others rely on, such as tables or APIs.
	Contract bool
	// Defines, if set, reports whether a file's name alone says that it may be such a file.
	Defines func(name string) bool
	// Local is set if the names in its files mean something only in their repository,
	// so that another repository's table, service or document of the same name stays apart.
	Local bool
	// Strict is set if its files are written to be imported, so that a damaged one fails the import of its folder.
	Strict bool
	// Shares is set if it takes only some of what a file says, so that other formats
	// read the file too. Its origin is then the file's, "#" and its name.
	Shares bool
	// Recognize reports whether a file, of which it sees the slash-separated
	// name and the first text, is of this format.
	Recognize func(name string, head []byte) bool
	// Placed, if set, claims a file by its [Input.Place], before any format is asked to recognise it.
	Placed func(path string) bool
	// Extensions claim a file that the user named and no format recognised, so
	// that a damaged one gets this format's error.
	Extensions []string
	// Survey, if set, is shown each folder before it is walked.
	Survey func(Folder) Survey
	// Read returns all that a file, or the folder that it stands for, says.
	Read func(in *Input) (Extract, error)
	// Database is set, in place of Recognize and Read, for a running database.
	Database *Database
	// Inference is set if some facts follow from a file and the graph together.
	Inference *Inference
	// Derive is set if some follow from the graph alone. It is called after every
	// write, with no [Change.Moved], and returns false if the change cannot alter them.
	Derive func(c Change) (graph.Batch, bool)
}

// Database reads a catalogue at a URL.
type Database struct {
	Wants func(url string) bool
	// Read sets the extract's origin even with an error. Neither holds the password.
	Read func(ctx context.Context, url string) (Extract, error)
}

// Folder is a folder that is about to be walked.
type Folder struct {
	FS  fs.FS
	Dir string
	// Listed reports whether walking may find a file. One that it may not is read only as a part of one that it may.
	Listed func(name string) bool
	// Head returns the first text of a file of FS.
	Head func(name string) ([]byte, error)
	// Getenv is [Input.Getenv].
	Getenv func(name string) string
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
	// Awaits are the files that would change the survey by appearing, and that git may ignore.
	Awaits []string
	// Sources are the folders whose files, if they have these Extensions, are read with Main and by no other format.
	Sources, Extensions []string
}

// Input is a file to read, and what a format may know of its surroundings.
type Input struct {
	// Reader yields the file as UTF-8. It fails once the import is cancelled.
	io.Reader
	// Name is the file's slash-separated path in FS.
	Name string
	// Named is whether the user named this file, rather than a folder that holds it.
	Named bool
	// Place returns a file's path with the name of its repository in front or,
	// outside git, with the few folders above. It is the same in every checkout.
	Place func(name string) string
	// FS is the imported folder, for listing. It is empty for a stream.
	FS fs.FS
	// Unlisted is FS with what git ignores too, for listing installed packages.
	Unlisted fs.FS
	// Getenv reads the environment. It is only for finding where a tool was told to write.
	Getenv func(name string) string
	// Open opens another file of FS as UTF-8, and counts it as part of this import.
	Open func(name string) (io.ReadCloser, error)
	// Watch has the input read again when a file, or any in a folder, comes, goes
	// or changes. Open and Include do so by themselves.
	Watch func(name string)
	// Include has another file of FS imported under its own origin, once in a
	// run. If no format recognises it, the one named as reads it. If it is gone,
	// so are its facts.
	Include func(name, as string)
	// Claim gives a name to a file, unless another has it in this run, and returns the one that has it.
	Claim func(name, file string) string
	// Origin returns the origin to use, given the one that the content suggests
	// or "" for the file's own. The user's choice overrides both.
	Origin func(suggested string) string
	// OriginOf returns the origin that is named after a file of FS.
	OriginOf func(name string) string
	// Stored is the graph before this import. It is for keeping the URNs and the results that an earlier import gave.
	Stored *graph.Graph
	// Schemas maps a development "schema" or "database.schema" to production's.
	Schemas map[string]string
	// DocumentPaths maps patterns of paths to the entities that such documents are about.
	DocumentPaths map[string][]string
	// QueryTables maps patterns of paths to the tables that such queries build.
	QueryTables map[string]string
	// Namespaces maps OpenLineage namespaces to others.
	Namespaces map[string]string
	// Warnf tells the user of something that does not stop the import.
	Warnf func(format string, args ...any)
}

// Previous returns what an origin asserts now.
func (in *Input) Previous(origin string) graph.Records { return Asserted(in.Stored, origin) }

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
