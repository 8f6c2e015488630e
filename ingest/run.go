package ingest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/jsonl"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// run is one call of Path, FS or Stream.
type run struct {
	ctx     context.Context
	options Options
	fsys    fs.FS
	onDisk  bool
	// locate returns a name of fsys as the user knows it, and in full.
	locate func(name string) (shown, full string)

	done, total int64
	queue       []entry
	queued      map[string]bool
	claims      map[string]string
	companions  map[string]bool // files that were read as part of another
	result      Result
}

// entry is a file that is to be read.
type entry struct {
	name   string
	format *reader.Format
	named  bool // it is what the user named, not just something found there
}

// file reads the one file that the user named.
func (r *run) file(name string) (Result, error) {
	head, err := r.head(name)
	if err != nil {
		return Result{}, r.placed(name, err)
	}
	f := cmp.Or(r.recognize(name, head), byExtension(name))
	if f == nil {
		found := "its format is not recognised"
		if len(head) == 0 {
			found = "it is empty"
		}
		return Result{}, r.placed(name, fmt.Errorf("%s. %s", found, supported()))
	}
	r.enqueue(entry{name, f, true})
	err = r.readQueue(func(_ entry, imp Import) { r.result.Imports = append(r.result.Imports, imp) })
	return r.result, err
}

func (r *run) stream(src io.Reader) Import {
	text := bufio.NewReaderSize(decoded(&meter{src, r}), reader.HeadSize)
	head, err := text.Peek(reader.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		shown, _ := r.locate("")
		return Import{Path: shown, Err: r.placed("", err)}
	}
	imp := r.read(entry{"", cmp.Or(r.recognize("", head), &jsonl.Format), true}, text, r.stored)
	imp.Batch.Partial = imp.Err == nil && (imp.Batch.Partial || r.options.Origin == "")
	return imp
}

func (r *run) readFile(e entry, known func() *graph.Graph) Import {
	shown, full := r.locate(e.name)
	imp := Import{Format: e.format.Name, Path: shown}
	if text, err := r.open(e.name); err != nil {
		imp.Err = r.placed(e.name, err)
	} else {
		defer text.Close()
		imp = r.read(e, text, known)
	}
	if r.onDisk {
		imp.Files = slices.Insert(imp.Files, 0, full)
	}
	return imp
}

func (r *run) read(e entry, text io.Reader, known func() *graph.Graph) Import {
	shown, _ := r.locate(e.name)
	imp := Import{Format: e.format.Name, Path: shown}
	var memo string
	batch, err := e.format.Read(&reader.Input{
		Reader: text, Name: e.name, FS: r.fsys, Schemas: r.options.Schemas, Previous: r.previous, Known: known,
		Named: e.named, DocumentPaths: r.options.DocumentPaths, Include: r.include, Claim: r.claim, FullPath: r.fullPath,
		Namespaces: r.options.Namespaces,
		Keep:       func(text string) { memo = text },
		Origin:     func(suggested string) string { return r.origin(e, suggested) },
		Warnf:      func(format string, args ...any) { imp.Warnings = append(imp.Warnings, fmt.Sprintf(format, args...)) },
		Open: func(name string) (io.ReadCloser, error) {
			other, err := r.open(name)
			if err != nil {
				return nil, &reader.Error{File: name, Err: cause(err)}
			}
			if r.companions == nil {
				r.companions = map[string]bool{}
			}
			r.companions[name] = true
			r.expect(name)
			if _, full := r.locate(name); r.onDisk && !slices.Contains(imp.Files, full) {
				imp.Files = append(imp.Files, full)
			}
			return other, nil
		},
	})
	if err != nil {
		imp.Err = r.placed(e.name, err)
		return imp
	}
	batch.Origin = cmp.Or(batch.Origin, r.origin(e, ""))
	if e.format.Relink != nil && batch.Origin != "" {
		batch.States = append(batch.States, linksOf(e.format, batch, memo))
	}
	imp.Batch = batch
	return imp
}

func (r *run) origin(e entry, suggested string) string {
	switch {
	case r.options.Origin == "":
		_, full := r.locate(e.name)
		return cmp.Or(suggested, full)
	case e.named:
		return r.options.Origin
	default:
		return r.options.Origin + ":" + e.name
	}
}

func (r *run) previous(origin string) graph.Records {
	var all graph.Records
	for _, facts := range r.stored().Asserted(origin) {
		all.Entities = append(all.Entities, facts.Entities...)
		all.Edges = append(all.Edges, facts.Edges...)
		all.Documents = append(all.Documents, facts.Documents...)
	}
	return all
}

func (r *run) stored() *graph.Graph {
	if r.options.Graph == nil {
		r.options.Graph = graph.New(graph.Rules{})
	}
	return r.options.Graph
}

func (r *run) fullPath(name string) string {
	_, full := r.locate(name)
	return filepath.ToSlash(full)
}

// placed makes an error name its file as the user knows it.
func (r *run) placed(name string, err error) error {
	at := reader.Error{Err: cause(err)}
	if e, ok := errors.AsType[*reader.Error](err); ok {
		at = *e
	}
	at.File, _ = r.locate(cmp.Or(at.File, name))
	return &at
}
