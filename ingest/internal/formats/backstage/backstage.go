// Package backstage reads Backstage catalog files: entities of every kind with
// their relations, and the local files that locations and placeholders name.
//
// A file that a location or an API's definition names is imported under its own
// origin, so its facts are held once however it was reached.
package backstage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const source = "backstage"

// Format is a Backstage catalog file.
var Format = reader.Format{
	Name:      source,
	Version:   1,
	Rank:      graph.RankCatalog,
	Contract:  true,
	Defines:   isCatalogFile,
	Title:     "Backstage catalog files",
	Recognize: recognize,
	Read:      read,
}

var (
	apiVersion = lazyregexp.New(`(?im)(^[ -]{0,4}|[{,]\s*)["']?apiVersion["']?\s*:\s*["']?([\w-]+\.)*backstage\.io/`)
	templated  = lazyregexp.New(`(?m)^ {0,4}name:\s*["']?\$?\{\{|^\s*\{%`)
)

func recognize(name string, head []byte) bool {
	return tree.MayHold(name) && (bytes.Contains(bytes.ToLower(head), []byte("backstage.io/")) && apiVersion.Match(head) || isCatalogFile(name))
}

func isCatalogFile(name string) bool { return strings.HasPrefix(path.Base(name), "catalog-info.") }

// catalogFile gathers the records of one file.
type catalogFile struct {
	in      *reader.Input
	records reader.Extract
	err     error          // the first fault
	lines   map[string]int // where each full reference was declared
	linked  map[graph.Edge]bool
}

func read(in *reader.Input) (reader.Extract, error) {
	text, err := reader.ReadText(in, tree.MaxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	docs, err := tree.Parse(text)
	r := &catalogFile{in: in, err: err, lines: map[string]int{}, linked: map[graph.Edge]bool{}}
	for _, doc := range docs {
		for _, item := range doc.Items() { // the catalog's own API gives a list
			r.add(item)
		}
	}
	switch {
	case r.err != nil && templated.Match(text):
		return reader.Extract{}, reader.Unusable("it is a template whose names are not filled in")
	case r.err == nil && len(r.lines) == 0:
		return reader.Extract{}, reader.Unusable("it holds no entities, so nothing was changed")
	}
	return r.records, r.err
}

func (r *catalogFile) fail(at *tree.Node, message string, args ...any) {
	r.err = cmp.Or(r.err, reader.Errorf(at.Line, message, args...))
}

// leaveOut warns of something that the file refers to and that cannot be followed, which is a gap.
func (r *catalogFile) leaveOut(at *tree.Node, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	r.in.Warnf("line %d: %s", at.Line, message)
	r.records.Gap(graph.Gap{Code: graph.GapUnresolved, Message: message}, "", at.Line)
}

func (r *catalogFile) add(doc *tree.Node) {
	metadata := doc.Field("metadata")
	self := ref{doc.Field("kind").Text(), cmp.Or(metadata.Field("namespace").Text(), "default"), metadata.Field("name").Text()}.folded()
	switch first, repeated := r.lines[self.String()]; {
	case self.kind == "" || self.name == "":
		r.fail(doc, `the entity has no "kind" or no "metadata.name"; every Backstage entity needs both`)
	case !self.valid():
		r.fail(doc, "%.80q is not a valid kind and name; use letters, digits, and - _ . between them", self)
	case self.kind == "location":
		r.lines[self.String()] = doc.Line
		spec := r.filled(doc.Field("spec"))
		for _, target := range append(spec.Field("target").Items(), spec.Field("targets").Items()...) {
			r.include(target, spec.Field("presence").Text() == "optional")
		}
	case repeated:
		r.in.Warnf("line %d: %s is declared again; the one at line %d is kept", doc.Line, self, first)
	default:
		r.lines[self.String()] = doc.Line
		r.addEntity(self, doc.Line, r.filled(metadata), r.filled(doc.Field("spec")))
	}
}

// include imports the files that a location's target names.
func (r *catalogFile) include(target *tree.Node, optional bool) {
	name, err := tree.Locate(r.in, r.in.Name, target.Text())
	if name != "" && strings.ContainsAny(target.Text(), "*{[") {
		folder, _ := doublestar.SplitPattern(name)
		r.in.Watch(folder)
		if matches, _ := doublestar.Glob(r.in.FS, name, doublestar.WithFilesOnly(), doublestar.WithNoFollow()); len(matches) > 0 {
			for _, match := range matches {
				if !strings.Contains(match, "node_modules/") {
					r.in.Include(match, "")
				}
			}
			return
		}
	}
	if name != "" {
		r.in.Include(name, source)
	}
	if err != nil && (!optional || !errors.Is(err, fs.ErrNotExist)) {
		r.leaveOut(target, "the target %v", err)
	}
}
