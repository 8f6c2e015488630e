// Package lookml reads a Looker project. A view is a semantic model whose
// columns are its fields, a derived table is a table, and explores and
// dashboards use the fields, so that a column's lineage runs on to the
// dashboards that show it. A project is one import, since its files refine and
// extend each other.
package lookml

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const (
	source   = "lookml"
	manifest = "manifest.lkml"
	maxBytes = 16 << 20
)

// Format is a project, or a file that lies in none.
var Format = reader.Format{
	Name: source, Title: "LookML projects", Version: 2, Rank: graph.RankCatalog, Contract: true, Local: true,
	Defines: isLookML, Extensions: []string{".lkml", ".lookml"},
	Recognize: func(name string, _ []byte) bool { return isLookML(name) },
	Survey:    survey, Read: read,
}

func isLookML(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".lkml" || ext == ".lookml"
}

func has(fsys fs.FS, dir string, test func(name string) bool) bool {
	children, _ := fs.ReadDir(fsys, dir) // the walk reports a folder that cannot be read
	return slices.ContainsFunc(children, func(e fs.DirEntry) bool { return !e.IsDir() && test(e.Name()) })
}

func hasManifest(fsys fs.FS, dir string) bool {
	return has(fsys, dir, func(name string) bool { return name == manifest })
}

// mayBeTop reports whether a folder holds LookML itself, or in the usual folders of a project.
func mayBeTop(fsys fs.FS, dir string) bool {
	children, _ := fs.ReadDir(fsys, dir)
	return slices.ContainsFunc(children, func(e fs.DirEntry) bool {
		usual := slices.Contains([]string{"views", "models", "explores", "dashboards"}, strings.ToLower(e.Name()))
		return isLookML(e.Name()) || usual && has(fsys, path.Join(dir, e.Name()), isLookML)
	})
}

// topOf returns the folder of the project that another lies in: the nearest with a manifest, or else the highest that may be one.
func topOf(fsys fs.FS, dir string) (top string) {
	for ; ; dir = path.Dir(dir) {
		if hasManifest(fsys, dir) {
			return dir
		} else if mayBeTop(fsys, dir) {
			top = dir
		}
		if dir == "." || dir == "/" {
			return top
		}
	}
}

// filesOf lists a project's files, the manifest first.
func filesOf(fsys fs.FS, top string) (names []string) {
	_ = fs.WalkDir(fsys, top, func(name string, e fs.DirEntry, _ error) error {
		switch {
		case e == nil: // the walk of the whole folder reports why
		case e.IsDir() && name != top && (strings.HasPrefix(e.Name(), ".") || e.Name() == "node_modules" || hasManifest(fsys, name)):
			return fs.SkipDir
		case !e.IsDir() && e.Name() == manifest:
			names = slices.Insert(names, 0, name)
		case !e.IsDir() && isLookML(name):
			names = append(names, name)
		}
		return nil
	})
	return names
}

func survey(f reader.Folder) reader.Survey {
	if !mayBeTop(f.FS, f.Dir) || topOf(f.FS, f.Dir) != f.Dir {
		return reader.Survey{}
	}
	s := reader.Survey{Skip: map[string]string{}}
	for _, name := range filesOf(f.FS, f.Dir) {
		s.Main, s.Skip[name] = cmp.Or(s.Main, name), ""
	}
	return s
}

func read(in *reader.Input) (reader.Extract, error) {
	p := newProject(path.Dir(in.Name))
	names := []string{in.Name}
	if top := topOf(in.FS, p.top); top != "" {
		if all := filesOf(in.FS, top); len(all) > 0 && all[0] == in.Name {
			// The folder names the origin, since it outlasts any one file.
			rest := "/" + strings.TrimPrefix(in.Name, top+"/")
			p.top, names = top, all
			p.Origin = in.Origin(strings.TrimSuffix(strings.TrimSuffix(in.Origin(""), rest), filepath.FromSlash(rest)) + "/*.lkml")
		}
	}
	p.name = cmp.Or(strings.Trim(path.Base(p.top), "./"), "looker") // unless the manifest gives one
	for i, name := range names {
		var text []byte
		var err error
		if i == 0 {
			text, err = reader.ReadText(in, maxBytes)
		} else {
			text, err = in.ReadFile(name, maxBytes)
		}
		if err == nil {
			err = p.add(name, text)
		}
		if err != nil && len(names) == 1 {
			return reader.Extract{}, err
		} else if err != nil {
			at, _ := errors.AsType[*reader.Error](reader.In(name, err))
			p.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a LookML file could not be read: " + at.Err.Error()}, name, at.Line)
			in.Warnf("%s", at)
		}
	}
	p.write()
	return p.Extract, nil
}
