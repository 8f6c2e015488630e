package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/ingest/internal/unread"
)

// neverWalked are folders that hold other people's files, ignored or not.
var neverWalked = []string{".git", ".hg", ".svn", "node_modules", ".venv", "site-packages"}

// finder decides which reader, if any, each file of a folder is for.
type finder struct {
	*run
	skipped  map[string]string // reasons by name; one without a reason is not reported
	unread   map[string]string // the kinds of the files that have no reader
	examined []string          // the files that were looked at again because they changed
	kept     map[string]bool   // the files that gave an import
	holders  map[string]string // the file that gave each origin

	listed   func(name string) bool
	entered  map[string]bool   // the folders that were met, and whether their files count
	layouts  map[string]string // a digest of each folder's surveys, if they found anything
	projects []reader.Survey   // those that hold source files
	awaited  []string          // the files that surveys looked for
}

func newFinder(r *run) *finder {
	return &finder{
		run: r, skipped: map[string]string{}, unread: map[string]string{}, holders: map[string]string{}, kept: map[string]bool{},
		listed:  func(string) bool { return true },
		entered: map[string]bool{}, layouts: map[string]string{},
	}
}

// admits reports whether a folder may hold files to read.
func (f *finder) admits(dir string) bool {
	_, settled := f.skipped[dir]
	if !settled && slices.Contains(neverWalked, path.Base(dir)) {
		f.skipped[dir], settled = "holds installed or generated files", true
	}
	return !settled
}

// survey lets the formats that know a folder by its layout speak first.
func (f *finder) survey(dir string) {
	for _, format := range formats {
		if format.Survey == nil {
			continue
		}
		s := format.Survey(reader.Folder{FS: f.fsys, Dir: dir, Listed: f.listed, Head: f.head, Getenv: os.Getenv})
		if s.Main == "" && s.Advice == "" {
			continue
		}
		layout := fnv.New64a()
		fmt.Fprint(layout, f.layouts[dir], s.Main, s.Skip, s.Sources)
		f.layouts[dir] = fmt.Sprintf("%x", layout.Sum64())
		if _, settled := f.skipped[s.Main]; s.Main != "" && !settled {
			f.skipped[s.Main] = ""
			f.enqueue(entry{name: s.Main, format: format, named: dir == ".", surveyed: true})
		}
		maps.Copy(f.skipped, s.Skip)
		if s.Advice != "" {
			f.skipped[dir] = s.Advice
		}
		if f.awaited = append(f.awaited, s.Awaits...); len(s.Sources) > 0 {
			f.projects = append(f.projects, s)
		}
	}
}

// consider notes a file as one to read or to skip.
func (f *finder) consider(name string, named bool) {
	if slices.ContainsFunc(f.projects, func(s reader.Survey) bool {
		return slices.Contains(s.Extensions, strings.ToLower(path.Ext(name))) && within(name, s.Sources...)
	}) {
		return // the project's main file speaks for it
	}
	info, err := fs.Stat(f.fsys, name)
	switch {
	case err != nil:
		f.skipped[name] = "a link that is broken or leads out of the folder"
		return
	case !info.Mode().IsRegular():
		f.skipped[name] = "not a regular file"
		return
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		f.skipped[name] = "its name is not text"
		return
	}
	head, err := f.head(name)
	wanting := f.recognize(name, head)
	// A file that gave facts before is damaged rather than foreign.
	damaged := len(wanting) == 0 && (named || f.gave(f.origin(entry{name: name}, "")))
	if format := byExtension(name); damaged && format != nil {
		wanting = append(wanting, format)
	}
	for _, format := range wanting {
		f.enqueue(entry{name: name, format: format, named: named})
	}
	switch {
	case slices.ContainsFunc(wanting, func(format *reader.Format) bool { return !format.Shares }):
	case damaged:
		f.refuse(name, cmp.Or(err, errUnrecognised))
	case err != nil && f.tracked && Defines(name):
		f.refuse(name, err)
	case err != nil:
		f.skipped[name] = cause(err).Error()
	default:
		f.skip(name, head, "")
	}
}

// skip notes a file that gave nothing, and its kind if that is known.
func (f *finder) skip(name string, head []byte, reason string) {
	kind := ""
	if k := unread.Of(name, head); k != nil {
		kind = k.Name
	}
	if kind != "" {
		f.unread[name], reason = kind, cmp.Or(reason, kind+" files are not read")
	} else if lex.For(name) != nil {
		reason = cmp.Or(reason, sourcefile.Silent)
	}
	f.skipped[name] = cmp.Or(reason, "format not recognised")
}

var errUnrecognised = errors.New("its format is no longer recognised, so its earlier facts stand; mend it, or drop them with `sextant origins remove`")

// refuse reports a file that no format will read as a failed import.
func (f *finder) refuse(name string, err error) {
	e := entry{name: name, format: &reader.Format{}}
	imp := f.begin(e)
	f.fail(&imp, e, err)
	f.queued[name] = true
	f.result.Imports = append(f.result.Imports, imp)
}

// read reads the files that were found, and lists those that were not.
func (f *finder) read() error {
	if err := f.readQueue(f.keep); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(f.skipped)) {
		if shown, _ := f.locate(name); f.skipped[name] != "" && !f.companions[name] {
			f.result.Skipped = append(f.result.Skipped, Skip{shown, f.skipped[name]})
		}
	}
	return nil
}

// keep adds an import to the result, unless it has nothing to say or would
// replace an earlier one.
func (f *finder) keep(e entry, imp Import) {
	unusable, isUnusable := errors.AsType[reader.Unusable](imp.Err)
	first, taken := f.holders[imp.Batch.Origin]
	switch {
	case isUnusable && !f.gave(f.origin(e, "")) && (!e.named || e.surveyed):
		if _, skipped := f.skipped[e.name]; !f.kept[e.name] && (!skipped || !e.format.Shares) { // else another format has spoken for it
			head, _ := f.head(e.name) // it has just been read
			f.skip(e.name, head, string(unusable))
		}
	case imp.Err == nil && taken && first != e.name && !imp.Batch.Partial:
		shown, _ := f.locate(first)
		f.skipped[e.name] = fmt.Sprintf("it would replace %s, which is also %s; import it by itself with --origin", shown, imp.Batch.Origin)
	default:
		delete(f.skipped, e.name)                  // it may be git-ignored, and included by another
		if !e.format.Shares || e.format.Contract { // its queries say nothing of what else it defines
			delete(f.unread, e.name)
		}
		f.holders[imp.Batch.Origin], f.kept[e.name] = e.name, true
		f.result.Imports = append(f.result.Imports, imp)
	}
}
