// Package ingest turns the files that a team already has into batches of
// records. It recognises each file by its content, writes nothing, fetches no
// URL that a file names and reads nothing outside the folder that it was given.
//
// Each format is a package under internal/ and a line in the table of formats.
//
// Other programs may import files into a graph of their own, but cannot add a
// format: they write JSON Lines instead. A later release may find more in a file.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// Options adjust an import. The zero value is ready to use.
type Options struct {
	// Origin replaces the origin of what was named: a file, a stream, or the
	// dbt project that a folder is. Anything else found in a folder gets
	// "Origin:path/in/folder", so that no import replaces another.
	Origin string
	// Graph is the stored graph, which says what each origin asserts now and
	// whether a file of results is older than that. Nil is an empty graph.
	Graph *graph.Graph
	// Schemas maps a development "schema" or "database.schema" to production's.
	Schemas map[string]string
	// DocumentPaths attaches the Markdown files that match a pattern, such as
	// "runbooks/orders/**", to entities.
	DocumentPaths map[string][]string
	// QueryTables says which table the SQL queries that match a pattern build, such as "analytics.{name}" for "marts/*.sql".
	QueryTables map[string]string
	// Namespaces maps an OpenLineage namespace, or a prefix and "*", to the one to read in its place.
	Namespaces map[string]string
	// Progress, if set, is told of the bytes read. The total may grow, and is
	// -1 for a stream.
	Progress func(done, total int64)
}

// Import is what one file, or one dbt project, has to say.
type Import struct {
	// Batch is plain data, which [Expand] makes ready to store.
	Batch  graph.Batch
	Format string
	// Path names the file as the user would.
	Path string
	// Files are the absolute paths that were read, for noticing later changes.
	Files []string
	// Elsewhere says that Files are another machine's, so they are not looked for on this one.
	Elsewhere bool
	Warnings  []string
	// Err names the file, line and cause of a fault. Batch is then empty.
	Err error
	// Unread is such a fault in a file that [ReadTree] found. Batch then records it as a gap.
	Unread error
	// Strict says that the file was written to be imported, so that Unread is a failure of the import.
	Strict bool

	ownOrigin string // the one that is named after the file
	inputs    inputs
	gap       graph.Gap // what Err comes to in a tree
	unlinked  *reader.Extract
}

// Skip is a file or folder that was not imported.
type Skip struct {
	Path, Reason string
}

// Result is the outcome for a file or folder. A bad file is an [Import] with
// an Err, and does not stop the others.
type Result struct {
	Imports []Import
	Skipped []Skip
	// Folders are those that were looked in, in full, for noticing new files.
	Folders []string
	// Gaps are the kinds of file that [Path] or [FS] found and cannot read. [ReadTree] has them in an import.
	Gaps []graph.Gap
	// Outside are the paths of a [Tree] that are not among its Files and were read
	// or looked for, as dbt's artifacts are. Their changes belong in Changed.
	Outside []string
}

// Path reads a file, or all that it recognises in a folder. It fails if there
// is nothing that it recognises. A file's origin is its absolute path, and a
// dbt project's is "dbt:" and its name. A postgres:// URL is read as a database.
func Path(ctx context.Context, name string, o Options) (Result, error) {
	if isURL(name) {
		return Result{Imports: []Import{newRun(ctx, o, noFiles{}, "").database(name)}}, ctx.Err()
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return Result{}, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", name, cause(err))
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return pipe(ctx, name, o)
	}
	dir, file := abs, "."
	if !info.IsDir() {
		// A link that the user names is followed, wherever it leads.
		target, err := filepath.EvalSymlinks(abs)
		if err != nil {
			return Result{}, err
		}
		dir, file = filepath.Split(target)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", name, cause(err))
	}
	defer root.Close()

	r := newRun(ctx, o, root.FS(), filepath.Clean(dir))
	r.onDisk = true
	r.locate = func(rel string) (shown, full string) {
		switch {
		case rel == file:
			return name, abs
		case info.IsDir():
			return filepath.Join(name, rel), filepath.Join(dir, rel)
		default:
			return filepath.Join(filepath.Dir(name), rel), filepath.Join(dir, rel)
		}
	}
	if info.IsDir() {
		return r.folder()
	}
	return r.file(file)
}

// FS reads all that it recognises in fsys, as [Path] reads a folder. The name
// stands for the folder in paths and origins.
func FS(ctx context.Context, fsys fs.FS, name string, o Options) (Result, error) {
	r := newRun(ctx, o, fsys, name)
	r.locate = func(rel string) (shown, full string) { return path.Join(name, rel), path.Join(name, rel) }
	return r.folder()
}

// Stream reads standard input or a request's body, which errors call name. It
// is a partial write unless o.Origin is set. The error is also the import's Err.
func Stream(ctx context.Context, src io.Reader, name string, o Options) (Import, error) {
	r := newRun(ctx, o, noFiles{}, "")
	r.total = -1
	r.locate = func(string) (shown, full string) { return name, "" }
	imp := r.stream(src)
	return imp, imp.Err
}

// pipe reads a path such as /dev/stdin, which can be read only once and says
// nothing of where its facts came from.
func pipe(ctx context.Context, name string, o Options) (Result, error) {
	f, err := os.Open(name)
	if err != nil {
		return Result{}, err
	}
	defer f.Close()
	imp, _ := Stream(ctx, f, name, o)
	return Result{Imports: []Import{imp}}, ctx.Err()
}

type noFiles struct{}

func (noFiles) Open(name string) (fs.File, error) {
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// cause strips the system call and path from an error, for a message that names the path itself.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
