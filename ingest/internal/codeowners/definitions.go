package codeowners

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/format"
)

var (
	// unowned types are owners themselves, or belong to a table.
	unowned = []string{"team", "person", "column", "test"}
	// defining sources are those whose file is the thing itself. Any other file
	// only describes it, and has a say only if nothing else names an owner.
	defining = []string{"dbt", "sql", "openapi", "markdown"}

	projectName = regexp.MustCompile(`(?m)^name:\s*["']?(\w+)`)
)

// definitions lists, by path from the repository's root, the entities that each
// file defines. The root is a folder of in.FS, and self is the way from it to the input.
func definitions(in *format.Input, root, self string) map[string][]string {
	g, own := in.Known(), in.Origin("")
	if g.Asserts(own) { // its last import's edges would hide other origins' copies of them
		g = g.With(time.Time{}, graph.Batch{Origin: own})
	}
	// The origin of a file is its path, after a prefix that the repository's files share.
	prefix, isPath := strings.CutSuffix(filepath.ToSlash(own), self)
	projects := dbtProjects(in, root)
	files := map[string][]string{}
	for id := range g.All() {
		if slices.Contains(unowned, g.Type(id)) {
			continue
		}
		for _, a := range g.Assertions(id) {
			file, inside := strings.CutPrefix(filepath.ToSlash(a.Stamp.Origin), prefix)
			switch inside = inside && isPath; {
			case a.Source == "dbt" && a.Properties.Get("path") != "":
				file, inside = projects.locate(a.Properties)
			case a.Source == "openlineage": // a log of runs defines nothing
				inside = false
			case inside && deleted(in, path.Join(root, file)): // its facts are about to go
				inside = false
			case inside && !slices.Contains(defining, a.Source):
				inside = !hasOwner(g, id)
			}
			if inside {
				files[file] = append(files[file], a.URN)
			}
		}
	}
	for _, urns := range files {
		slices.Sort(urns)
	}
	return files
}

func deleted(in *format.Input, name string) bool {
	_, err := fs.Stat(in.FS, name)
	return fs.ValidPath(name) && errors.Is(err, fs.ErrNotExist)
}

func hasOwner(g *graph.Graph, id graph.ID) bool {
	return slices.ContainsFunc(g.Links(id), func(l graph.Link) bool {
		return l.Type == "owned_by" && l.Outgoing || l.Type == "owns" && !l.Outgoing
	})
}

// projects places dbt's paths, which start at a project's folder, in the repository.
type projects struct {
	in      *format.Input
	root    string
	folders map[string]string // by the project's name
}

func dbtProjects(in *format.Input, root string) projects {
	const deepest = 4
	p := projects{in, root, map[string]string{}}
	// A folder that cannot be listed is reported by the import's own walk.
	_ = fs.WalkDir(in.FS, root, func(name string, d fs.DirEntry, _ error) error {
		rel := strings.TrimPrefix(name, root+"/")
		switch {
		case d == nil || name == root:
		case d.IsDir() && (strings.Count(rel, "/") >= deepest || d.Name()[0] == '.' || slices.Contains([]string{"node_modules", "dbt_packages", "target"}, d.Name())):
			return fs.SkipDir
		case d.Name() == "dbt_project.yml":
			text, _ := in.ReadFile(name, maxBytes)
			if m := projectName.FindSubmatch(text); m != nil && p.folders[string(m[1])] == "" {
				p.folders[string(m[1])] = path.Dir(rel)
			}
		}
		return nil
	})
	return p
}

// locate returns where a node's file is, and whether that is in this repository.
func (p projects) locate(node graph.Properties) (string, bool) {
	file := node.Get("path")
	if folder, ok := p.folders[node.Get("project")]; ok {
		return path.Join(folder, file), true
	}
	if len(p.folders) > 0 {
		return "", false
	}
	// With no dbt_project.yml to go by, a project is taken to be at the root if
	// there is a sign of it, or if the user asked for these rules to be applied.
	return file, p.in.Named || slices.ContainsFunc([]string{file, "target/manifest.json", "manifest.json"}, func(sign string) bool {
		_, err := fs.Stat(p.in.FS, path.Join(p.root, sign))
		return err == nil
	})
}
