package dbt

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/workspace/git"
)

const maxSource = 16 << 20

// sourceFile is a file of a project or a package.
type sourceFile struct {
	name  string
	pkg   *settings
	role  string // of its folder
	below string // its path in that folder
	*content
}

// content is what a file's text comes to, wherever it lies. It never changes.
type content struct {
	text     string
	template *jinja.Template // of SQL
	doc      *tree.Node      // of YAML
	err      error

	once  sync.Once
	lines sqlparse.Lines
}

func (f *sourceFile) ext() string { return strings.ToLower(path.Ext(f.name)) }

func (f *sourceFile) isYAML() bool { return f.ext() == ".yml" || f.ext() == ".yaml" }

func (f *sourceFile) stem() string { return strings.TrimSuffix(path.Base(f.name), path.Ext(f.name)) }

// inPackage returns the file's path as dbt's manifest has it.
func (f *sourceFile) inPackage() string { return strings.TrimPrefix(f.name, f.pkg.dir+"/") }

// fqn returns the path by which dbt_project.yml configures what the file defines.
func (f *sourceFile) fqn(names ...string) []string {
	folders := strings.Split(f.below, "/")
	return slices.Concat([]string{f.pkg.name}, folders[:len(folders)-1], names)
}

// readSource reads a file of the project without counting it as an artifact.
func readSource(fsys fs.FS, name string) (string, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := reader.ReadText(reader.Decoded(f), maxSource)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

// findPackages adds a project, the local packages that it names, and theirs.
func (c *codebase) findPackages(s *settings) {
	c.packages, c.byName[s.name] = append(c.packages, s), s
	c.in.Watch(s.file())
	if s.installed {
		return
	}
	for _, file := range append([]string{"package-lock.yml", ".dbtignore"}, packageFiles...) {
		c.in.Watch(path.Join(s.dir, file))
	}
	declared := declaredPackages(c.in.FS, s.dir)
	c.fetched = append(c.fetched, declared.fetched...)
	for _, dir := range declared.local {
		c.addPackage(dir, false)
	}
	for _, folder := range s.packageFolders() {
		for _, name := range declared.fetched {
			c.in.Watch(path.Join(folder, name, settingsFile))
		}
		children, _ := fs.ReadDir(c.in.Unlisted, folder) // it is absent until `dbt deps` is run
		for _, child := range children {
			if dir := path.Join(folder, child.Name()); s == c.root && exists(c.in.FS, dir, settingsFile) {
				c.addPackage(dir, true)
			}
		}
	}
}

func (c *codebase) addPackage(dir string, installed bool) {
	s, err := openSettings(c.in.FS, dir)
	if s.installed = installed; err != nil {
		c.in.Watch(s.file())
		c.unread(s.file(), err)
	} else if c.byName[s.name] == nil {
		c.findPackages(s)
	}
}

// listFiles adds the files of a package, other than those that its .dbtignore names.
func (c *codebase) listFiles(s *settings) {
	fsys, seen := c.in.FS, map[string]bool{}
	if s.installed {
		fsys = c.in.Unlisted
	}
	ignore, _ := git.ReadRules(c.in.FS, path.Join(s.dir, ".dbtignore"), s.dir) // one that is too large ignores nothing
	for _, role := range append(slices.Clone(roles), [2]string{"docs", "docs"}) {
		for _, folder := range s.folders(role) {
			if role[0] == "docs" && s.doc.Get("docs-paths") == nil {
				break
			} else if !s.installed {
				c.in.Watch(folder)
			}
			_ = fs.WalkDir(fsys, folder, func(name string, d fs.DirEntry, _ error) error { // most projects lack some of the folders
				f := &sourceFile{name: name, pkg: s, role: role[0], below: strings.TrimPrefix(name, folder+"/")}
				switch {
				case d == nil || name == folder:
				case d.IsDir() && (ignore.Match(name, true) || slices.Contains(s.packageFolders(), name)):
					return fs.SkipDir
				case !d.IsDir() && !seen[name] && f.isRead() && !ignore.Match(name, false):
					seen[name], c.files = true, append(c.files, f)
				}
				return nil
			})
		}
	}
}

// isRead reports whether dbt reads a file of this name in this kind of folder.
func (f *sourceFile) isRead() bool {
	switch ext := f.ext(); {
	case strings.ContainsAny(path.Base(f.name)[:1], ".#~"):
		return false
	case f.role == "docs" || ext == ".md":
		return ext == ".md"
	case f.role == "seed":
		return ext == ".csv" || f.isYAML()
	default:
		return ext == ".sql" || f.isYAML() || ext == ".py" && f.role == "model"
	}
}

// readFiles reads and parses the files. One that cannot be read becomes a gap, and so may YAML and macros that cannot be parsed.
func (c *codebase) readFiles() {
	inParallel(len(c.files), func(i int) {
		f := c.files[i]
		if f.ext() == ".csv" { // which may be large
			_, err := fs.Stat(c.in.FS, f.name)
			f.content = &content{err: err}
		} else if text, err := readSource(c.in.FS, f.name); err != nil {
			f.content = &content{err: err}
		} else {
			f.content = c.kept.contents.get(f.ext()+text, nil, func() *content { return f.parse(text) })
		}
	})
	// git lists a file until its removal is staged.
	c.files = slices.DeleteFunc(c.files, func(f *sourceFile) bool { return errors.Is(f.err, fs.ErrNotExist) })
	for _, f := range c.files {
		if f.err != nil && (f.isYAML() || f.holdsMacros() || f.role == "snapshot") {
			c.unread(f.name, f.err)
		}
	}
}

func (f *sourceFile) parse(text string) *content {
	c := &content{text: text}
	if f.isYAML() {
		c.doc, c.err = tree.ParseAsPython([]byte(text))
	} else if f.ext() == ".sql" {
		c.template, c.err = jinja.Parse(text)
	}
	return c
}

func (f *sourceFile) holdsMacros() bool {
	return f.ext() == ".sql" && (f.role == "macro" || f.role == "test" && strings.HasPrefix(f.below, "generic/"))
}

// unread makes a gap of a file whose definitions are all left out.
func (c *codebase) unread(name string, err error) {
	line, message := faultOf(err)
	c.in.Warnf("%s:%d: %s", name, line, message)
	c.out.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "what this dbt file defines is left out: " + message}, name, line)
}

// faultOf parts an error's line from its words.
func faultOf(err error) (line int, message string) {
	if e, ok := errors.AsType[*jinja.Error](err); ok {
		return e.Line, e.Message
	} else if e, ok := errors.AsType[*reader.Error](err); ok {
		return max(1, e.Line), e.Err.Error()
	}
	return 1, err.Error()
}
