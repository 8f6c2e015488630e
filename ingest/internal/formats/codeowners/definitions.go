package codeowners

import (
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

var (
	// unowned types are owners themselves, or belong to a table.
	unowned = []string{"team", "person", "column", "test"}
	// defining sources are those whose file is the thing itself. Any other file
	// only describes it, and has a say only if nothing else names an owner.
	defining = []string{"dbt", "sql", "openapi", "markdown", "orm", sourcefile.Source}

	projectName = regexp.MustCompile(`(?m)^name:\s*["']?(\w+)`)
)

// definitions lists, by path from the repository's root, the entities that each file defines.
func (r repository) definitions(g *graph.Graph, own string) map[string][]string {
	if g.Asserts(own) { // its last import's edges would hide other origins' copies of them
		g = g.With(time.Time{}, graph.Batch{Origin: own})
	}
	files := map[string][]string{}
	for id := range g.All() {
		if slices.Contains(unowned, g.Type(id)) {
			continue
		}
		for _, a := range g.Assertions(id) {
			if file, inside := r.locate(g, id, a); inside && (slices.Contains(defining, a.Source) || !hasOwner(g, id)) {
				files[file] = append(files[file], a.URN)
			}
		}
	}
	for _, urns := range files {
		slices.Sort(urns)
	}
	return files
}

// locate returns the file that an assertion comes from, and whether that is in the repository.
func (r repository) locate(g *graph.Graph, id graph.ID, a graph.Assertion) (string, bool) {
	if a.Source == graph.SourceDBT || a.Source == graph.SourceSQL || a.Source == graph.SourceORM || a.Source == sourcefile.Source { // whose origin may be a project, a folder or a part of a file
		for _, site := range g.Sites(id) {
			if site.Repository+"/" == strings.TrimPrefix(r.Prefix, "git:") {
				return site.Path, true
			}
		}
	}
	if a.Source == graph.SourceDBT && a.Properties.Get(graph.KeyPath) != "" { // which starts at the project's folder
		folder, found := r.Projects[a.Properties.Get(graph.KeyProject)]
		return path.Join(folder, a.Properties.Get(graph.KeyPath)), found || r.AtRoot
	}
	file, inside := strings.CutPrefix(filepath.ToSlash(a.Stamp.Origin), r.Prefix)
	if at := strings.LastIndexByte(file, '#'); at > 0 && !strings.ContainsAny(file[at:], "./") { // the name of a format that shares the file
		file = file[:at]
	}
	// A service is whose its code is, and not whose the manifest that lists it among others.
	if folders := g.Entity(id).Properties.List(graph.KeyFolders); g.Type(id) == graph.KindService && len(folders) > 0 && folders[0] != "." {
		file = path.Join(folders[0], "Dockerfile")
	}
	return file, inside && r.IsPath && a.Source != "openlineage" // a log of runs defines nothing
}

func hasOwner(g *graph.Graph, id graph.ID) bool {
	return slices.ContainsFunc(g.Links(id), func(l graph.Link) bool {
		return l.Type == graph.EdgeOwnedBy && l.Outgoing || l.Type == graph.EdgeOwns && !l.Outgoing
	})
}

// findProjects looks for dbt projects under the root, which is a folder of in.FS.
func (r *repository) findProjects(in *reader.Input, root string) {
	const deepest = 4
	r.Projects = map[string]string{}
	// A folder that cannot be listed is reported by the import's own walk.
	_ = fs.WalkDir(in.FS, root, func(name string, d fs.DirEntry, _ error) error {
		rel := strings.TrimPrefix(name, root+"/")
		switch {
		case d == nil || name == root:
		case d.IsDir() && (strings.Count(rel, "/") >= deepest || d.Name()[0] == '.' || slices.Contains([]string{"node_modules", "dbt_packages", "target"}, d.Name())):
			return fs.SkipDir
		case d.Name() == "dbt_project.yml":
			text, _ := in.ReadFile(name, maxBytes)
			if m := projectName.FindSubmatch(text); m != nil && r.Projects[string(m[1])] == "" {
				r.Projects[string(m[1])] = path.Dir(rel)
			}
		}
		return nil
	})
	// With no dbt_project.yml to go by, a project is taken to be at the root if
	// there is a sign of it, or if the user asked for these rules to be applied.
	exists := func(name string) bool {
		_, err := fs.Stat(in.FS, path.Join(root, name))
		return err == nil
	}
	if len(r.Projects) > 0 {
		return
	}
	if r.AtRoot = in.Named || exists("target/manifest.json") || exists("manifest.json"); r.AtRoot {
		return
	}
	g := in.Stored
	for id := range g.All() {
		if g.Type(id) != graph.KindTable {
			continue
		}
		if p := g.Entity(id).Properties; p.Get(graph.KeyPath) != "" && r.Projects[p.Get(graph.KeyProject)] == "" && exists(p.Get(graph.KeyPath)) {
			r.Projects[p.Get(graph.KeyProject)] = "."
		}
	}
}
