package dbt

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

const settingsFile = "dbt_project.yml"

// roles are the kinds of folder that a project has, with the usual name of each.
var roles = [][2]string{{"macro", "macros"}, {"model", "models"}, {"snapshot", "snapshots"}, {"seed", "seeds"}, {"test", "tests"}, {"analysis", "analyses"}}

// settings is the dbt_project.yml of a project or a package. Its folders start at the top of the file system.
type settings struct {
	name, dir string
	doc       *tree.Node
	// installed is set for a package that `dbt deps` has fetched, whose files are not the user's own.
	installed bool
	macros    map[string]*macro
}

// parseSettings returns dbt's defaults along with any error.
func parseSettings(dir string, text []byte) (*settings, error) {
	doc, err := tree.ParseAsPython(text)
	s := &settings{name: doc.Get("name").Text(), dir: dir, doc: doc, macros: map[string]*macro{}}
	if err == nil && s.name == "" {
		err = reader.Errorf(1, "it has no name, which dbt requires of a project")
	}
	return s, err
}

func openSettings(fsys fs.FS, dir string) (*settings, error) {
	text, err := readSource(fsys, path.Join(dir, settingsFile))
	s, invalid := parseSettings(dir, []byte(text))
	return s, cmp.Or(err, invalid)
}

// settingsAbove finds the source that a manifest was built from, or returns nil.
func settingsAbove(in *reader.Input, name string) *settings {
	for dir, above := path.Dir(in.Name), 0; above < 3; dir, above = path.Dir(dir), above+1 {
		if s, err := openSettings(in.FS, dir); err == nil {
			in.Watch(s.file())
			for _, folder := range s.allFolders() {
				in.Watch(folder)
			}
			if s.name == name && s.hasSource(in.FS) {
				return s
			}
			break
		}
	}
	return nil
}

func (s *settings) file() string { return path.Join(s.dir, settingsFile) }

// paths returns the folders that a key names, or else the usual ones.
func (s *settings) paths(key string, usual ...string) (folders []string) {
	var given []string
	for _, item := range s.doc.Get(key).Items() {
		given = append(given, plainText(item.Text()))
	}
	if given == nil {
		given = usual
	}
	for _, name := range given {
		if name = path.Join(s.dir, strings.ReplaceAll(name, `\`, "/")); fs.ValidPath(name) {
			folders = append(folders, name)
		}
	}
	return folders
}

// plainText renders a setting that is needed before anything else of a project is known.
func plainText(text string) string {
	t, err := jinja.Parse(text)
	if err != nil {
		return text
	}
	r := &rendering{}
	r.Global = func(name string, _ *jinja.Macro) (jinja.Value, bool) {
		return jinja.Func(r.environment), name == "env_var"
	}
	text, _ = r.Render(t) // a limit leaves it empty
	return text
}

func (s *settings) folders(role [2]string) []string {
	formerly := map[string]string{"model": "source-paths", "seed": "data-paths"}[role[0]]
	if s.doc.Get(role[0]+"-paths") == nil && formerly != "" {
		return s.paths(formerly, role[1])
	}
	return s.paths(role[0]+"-paths", role[1])
}

func (s *settings) allFolders() (all []string) {
	for _, role := range roles {
		all = append(all, s.folders(role)...)
	}
	return all
}

func (s *settings) packageFolders() []string {
	return s.paths("packages-install-path", "dbt_packages", "dbt_modules")
}

func (s *settings) hasSource(fsys fs.FS) bool {
	return slices.ContainsFunc(s.allFolders(), func(folder string) bool { return exists(fsys, folder) })
}

// targetFolder returns where dbt writes its artifacts.
func (s *settings) targetFolder(fsys fs.FS, getenv func(string) string) string {
	given := strings.ReplaceAll(cmp.Or(getenv("DBT_ENGINE_TARGET_PATH"), getenv("DBT_TARGET_PATH")), `\`, "/")
	if given != "" && !path.IsAbs(given) && !strings.Contains(given, ":") {
		return path.Join(s.dir, given)
	}
	// A reader does not know where its files lie on disk, so an absolute path is found by its end.
	for given != "" {
		if _, given, _ = strings.Cut(given, "/"); given != "" && exists(fsys, s.dir, given, "manifest.json") {
			return path.Join(s.dir, given)
		}
	}
	return append(s.paths("target-path", "target"), path.Join(s.dir, "target"))[0]
}

var packageFiles = []string{"packages.yml", "dependencies.yml"}

// packages are those that a project asks for.
type packages struct {
	local   []string // their folders
	fetched []string // their names, as far as their addresses tell
}

func declaredPackages(fsys fs.FS, dir string) (all packages) {
	for _, file := range packageFiles {
		text, _ := readSource(fsys, path.Join(dir, file)) // most projects lack one of them
		doc, _ := tree.ParseAsPython([]byte(text))        // a package that is missed becomes a gap where it is used
		for _, p := range doc.Get("packages").Items() {
			if local := path.Join(dir, plainText(p.Get("local").Text())); p.Get("local") != nil && exists(fsys, local, settingsFile) {
				all.local = append(all.local, local)
				continue
			}
			address := cmp.Or(p.Get("package"), p.Get("name"), p.Get("git"), p.Get("private"), p.Get("local")).Text()
			all.fetched = append(all.fetched, strings.ReplaceAll(strings.TrimSuffix(path.Base(address), ".git"), "-", "_"))
		}
	}
	return all
}
