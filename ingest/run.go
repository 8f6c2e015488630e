package ingest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/jsonl"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// run is one call of ReadTree, Path, FS or Stream.
type run struct {
	ctx        context.Context
	options    Options
	fsys       fs.FS
	repository string
	onDisk     bool // the full names of its files are paths
	tracked    bool // what each origin was read from is stored
	// locate returns a name of fsys as the user knows it, and in full.
	locate func(name string) (shown, full string)

	done, total int64
	queue       []entry
	queued      map[string]bool
	claims      map[string]string
	companions  map[string]bool // files that were read as part of another
	result      Result
}

func newRun(ctx context.Context, o Options, fsys fs.FS, repository string) *run {
	if o.Graph == nil {
		o.Graph = graph.New(graph.Rules{})
	}
	return &run{ctx: ctx, options: o, fsys: fsys, repository: repository, queued: map[string]bool{}, claims: map[string]string{}, companions: map[string]bool{}}
}

// entry is a file that is to be read.
type entry struct {
	name     string
	format   *reader.Format
	named    bool // it is what the user named, not just something found there
	surveyed bool // it stands for a folder
}

// file reads the one file that the user named.
func (r *run) file(name string) (Result, error) {
	head, err := r.head(name)
	if err != nil {
		return Result{}, r.placed(name, err)
	}
	wanting := r.recognize(name, head)
	if f := byExtension(name); len(wanting) == 0 && f != nil {
		wanting = append(wanting, f)
	}
	if len(wanting) == 0 {
		found := "its format is not recognised"
		if len(head) == 0 {
			found = "it is empty"
		}
		return Result{}, r.placed(name, fmt.Errorf("%s. %s", found, supported()))
	}
	for _, f := range wanting {
		r.enqueue(entry{name: name, format: f, named: true})
	}
	err = r.readQueue(func(_ entry, imp Import) { r.result.Imports = append(r.result.Imports, imp) })
	r.link(nil)
	return r.result, err
}

func (r *run) stream(src io.Reader) Import {
	text := bufio.NewReaderSize(reader.Decoded(&meter{src, r}), reader.HeadSize)
	head, err := text.Peek(reader.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		shown, _ := r.locate("")
		return Import{Path: shown, Err: r.placed("", err)}
	}
	e := entry{format: append(r.recognize("", head), &jsonl.Format)[0], named: true}
	r.result.Imports = []Import{r.begin(e)}
	imp := &r.result.Imports[0]
	r.extract(imp, e, text)
	r.link(nil)
	imp.Batch.Partial = imp.Err == nil && (imp.Batch.Partial || r.options.Origin == "")
	return *imp
}

// enqueue notes a file as one to read.
func (r *run) enqueue(e entry) {
	r.queued[e.name] = true
	r.queue = append(r.queue, e)
}

// readQueue reads the queued files, and those that they include.
func (r *run) readQueue(keep func(entry, Import)) error {
	for _, e := range r.queue {
		r.expect(e.name)
	}
	for i := 0; i < len(r.queue) && r.ctx.Err() == nil; i++ {
		keep(r.queue[i], r.readFile(r.queue[i]))
	}
	return r.ctx.Err()
}

// include is [reader.Input.Include].
func (r *run) include(name, as string) {
	if r.queued[name] {
		return
	}
	r.queued[name] = true
	head, err := r.head(name)
	if errors.Is(err, fs.ErrNotExist) {
		if origin := r.origin(entry{name: name}, ""); r.gave(origin) {
			shown, _ := r.locate(name)
			r.result.Imports = append(r.result.Imports, Import{Batch: graph.Batch{Origin: origin}, Format: as, Path: shown})
		}
		return
	}
	wanting := r.recognize(name, head)
	if f := formatNamed(as); len(wanting) == 0 && f != nil {
		wanting = append(wanting, f)
	}
	for _, f := range wanting {
		r.enqueue(entry{name: name, format: f})
		r.expect(name)
	}
}

func (r *run) begin(e entry) Import {
	shown, full := r.locate(e.name)
	imp := Import{Format: e.format.Name, Path: shown, ownOrigin: r.origin(e, ""), inputs: inputs{format: e.format.Name, main: e.name}}
	if r.onDisk {
		imp.Files = []string{full}
	}
	return imp
}

func (r *run) readFile(e entry) Import {
	imp := r.begin(e)
	f, err := r.fsys.Open(e.name)
	if err != nil {
		r.fail(&imp, e, err)
		return imp
	}
	defer f.Close()
	digest := newDigest()
	r.extract(&imp, e, reader.Decoded(io.TeeReader(&meter{f, r}, digest)))
	imp.inputs.digest = sum(digest)
	return imp
}

// extract has a reader read its input.
func (r *run) extract(imp *Import, e entry, text io.Reader) {
	defer func() {
		if cause := recover(); cause != nil { // one file must not end a server, nor the rest of an import
			r.fail(imp, e, fmt.Errorf("it met a fault in Sextant's reader (%v); please report that", cause))
		}
	}()
	x, err := e.format.Read(r.input(imp, e, text))
	if err != nil {
		r.fail(imp, e, err)
		return
	}
	x.Origin = cmp.Or(x.Origin, imp.ownOrigin)
	r.finish(imp, e, x)
}

func (r *run) input(imp *Import, e entry, text io.Reader) *reader.Input {
	watch := func(name string) {
		if name != e.name && fs.ValidPath(name) {
			imp.inputs.watched = append(imp.inputs.watched, name)
		}
	}
	unlisted := r.fsys
	if listed, ok := r.fsys.(listedFS); ok {
		unlisted = listed.FS
	}
	return &reader.Input{
		Unlisted: unlisted, Getenv: os.Getenv,
		Reader: text, Name: e.name, Named: e.named, FS: r.fsys, Stored: r.stored(), Place: r.place, Watch: watch,
		Schemas: r.options.Schemas, DocumentPaths: r.options.DocumentPaths, QueryTables: r.options.QueryTables, Namespaces: r.options.Namespaces,
		Origin:   func(suggested string) string { return r.origin(e, suggested) },
		OriginOf: func(name string) string { return r.origin(entry{name: name, named: e.named && name == e.name}, "") },
		Warnf:    func(format string, args ...any) { imp.Warnings = append(imp.Warnings, fmt.Sprintf(format, args...)) },
		Claim: func(name, file string) string {
			r.claims[name] = cmp.Or(r.claims[name], file)
			return r.claims[name]
		},
		Include: func(name, as string) {
			watch(name)
			imp.inputs.included = append(imp.inputs.included, name)
			r.include(name, as)
		},
		Open: func(name string) (io.ReadCloser, error) {
			watch(name)
			other, err := r.open(name)
			if err != nil {
				return nil, &reader.Error{File: name, Err: cause(err)}
			}
			r.companions[name] = true
			r.expect(name)
			if _, full := r.locate(name); r.onDisk && !slices.Contains(imp.Files, full) {
				imp.Files = append(imp.Files, full)
			}
			return other, nil
		},
	}
}

// fail records a fault, both as an error and as the gap that a tree makes of it.
func (r *run) fail(imp *Import, e entry, err error) {
	at := fault(e.name, err)
	imp.Err = r.placed(e.name, err)
	imp.gap = graph.Gap{
		Code: graph.GapUnreadFile, Message: at.Error(), Contract: e.format.Contract || e.format.Name == "",
		Sites: []graph.Site{{Path: at.File, Line: max(1, at.Line), Repository: siteName(r.repository)}},
	}
}

func (r *run) origin(e entry, suggested string) (origin string) {
	switch {
	case r.tracked && suggested != "" && suggested == r.repository: // that is the origin of the repository's own gaps
		return suggested + "/"
	case r.options.Origin == "" && suggested != "":
		return suggested
	case r.options.Origin == "":
		_, origin = r.locate(e.name)
	case e.named:
		origin = r.options.Origin
	default:
		origin = r.options.Origin + ":" + e.name
	}
	if e.format != nil && e.format.Shares && origin != "" {
		origin += "#" + e.format.Name
	}
	return origin
}

// originsOf lists the origins that may be named after a file.
func (r *run) originsOf(name string) []string {
	origins := []string{r.origin(entry{name: name}, "")}
	for _, f := range formats {
		if f.Shares {
			origins = append(origins, r.origin(entry{name: name, format: f}, ""))
		}
	}
	return origins
}

func (r *run) stored() *graph.Graph { return r.options.Graph }

// place is [reader.Input.Place].
func (r *run) place(name string) string {
	const most = 6 // folders above, which is more than any editor nests its files
	if repository, inGit := strings.CutPrefix(r.repository, "git:"); inGit {
		return path.Join(path.Base(repository), name)
	}
	above := strings.Split(strings.Trim(filepath.ToSlash(r.repository), "/"), "/")
	return path.Join(path.Join(above[max(0, len(above)-most):]...), name)
}

// fault returns an error with the file of the run that it is in.
func fault(name string, err error) *reader.Error {
	at := reader.Error{Err: cause(err)}
	if e, ok := errors.AsType[*reader.Error](err); ok {
		at = *e
	}
	at.File = cmp.Or(at.File, name)
	return &at
}

// placed makes an error name its file as the user knows it.
func (r *run) placed(name string, err error) error {
	at := fault(name, err)
	at.File, _ = r.locate(at.File)
	return at
}
