package dbt

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/sextant/sextant/ingest/internal/reader"
)

const emptyProject = "this dbt project has no models, seeds or macros, and no manifest.json"

var (
	artifactStart = regexp.MustCompile(`(?s)^\s*\{\s*"(metadata"\s*:.*"dbt_schema_version|child_map)"`)
	// A manifest that some tool has rewritten can have its metadata far from the start.
	sectionStart = regexp.MustCompile(`^\s*\{\s*"(nodes|sources|macros|docs|exposures|metrics|groups|selectors|disabled|` +
		`parent_map|group_map|saved_queries|semantic_models|unit_tests|functions)"\s*:\s*\{`)
)

func recognize(name string, head []byte) bool {
	return path.Base(name) == settingsFile || artifactStart.Match(head) || path.Base(name) == "manifest.json" && sectionStart.Match(head)
}

func exists(fsys fs.FS, elem ...string) bool {
	_, err := fs.Stat(fsys, path.Join(elem...))
	return err == nil
}

// survey finds a project or a target folder, and keeps the walk out of what dbt generated or installed.
func survey(f reader.Folder) reader.Survey {
	in := func(name string) string { return path.Join(f.Dir, name) }
	if f.Listed(in(settingsFile)) && exists(f.FS, in(settingsFile)) {
		return surveyProject(f)
	}
	s := reader.Survey{Skip: map[string]string{}}
	if isManifest(f, in("target/manifest.json")) {
		s.Main, s.Skip[in("target")] = in("target/manifest.json"), ""
	} else if isManifest(f, in("manifest.json")) {
		s.Main = in("manifest.json")
		for _, name := range []string{
			"compiled", "run", "index.html", "graph.gpickle", "graph_summary.json", "partial_parse.msgpack", "semantic_manifest.json", "perf_info.json",
		} {
			s.Skip[in(name)] = ""
		}
	}
	return s
}

func isManifest(f reader.Folder, name string) bool {
	if !f.Listed(name) {
		return false
	}
	head, err := f.Head(name)
	// A half-written manifest has no header yet, so recognise it by the dbt files in the same folder.
	beside := func(file string) bool { return exists(f.FS, path.Dir(name), file) }
	return err == nil && (recognize(name, head) || beside("run_results.json") || len(head) == 0 && beside("catalog.json"))
}

func surveyProject(f reader.Folder) reader.Survey {
	project, _ := openSettings(f.FS, f.Dir) // reading the project reports a bad file
	target := project.targetFolder(f.FS, f.Getenv)
	s := reader.Survey{
		Skip:    map[string]string{project.file(): "", target: "", path.Join(f.Dir, "target"): ""},
		Sources: project.allFolders(), Extensions: []string{".sql", ".py", ".yml", ".yaml", ".csv"},
	}
	for _, dir := range append(project.packageFolders(), path.Join(f.Dir, "dbt_internal_packages")) {
		s.Skip[dir] = ""
	}
	for _, name := range append([]string{profilesFile, "package-lock.yml", ".dbtignore"}, packageFiles...) {
		s.Skip[path.Join(f.Dir, name)] = ""
	}
	manifest := path.Join(target, "manifest.json")
	if fs.ValidPath(manifest) {
		s.Awaits = []string{manifest}
	}
	switch beside := path.Join(f.Dir, "manifest.json"); {
	case project.hasSource(f.FS):
		s.Main = project.file()
		// A package has no warehouse of its own, and its installer's variables decide what it builds.
		if host := installer(f, project); host != "" && !exists(f.FS, manifest) && !exists(f.FS, f.Dir, profilesFile) {
			s.Main = host
		}
	case exists(f.FS, manifest):
		s.Main = manifest
	case isManifest(f, beside):
		s.Main = beside
	default:
		s.Advice = emptyProject
	}
	return s
}

// installer returns the settings file of a project nearby that installs another as a local package, or "".
func installer(f reader.Folder, of *settings) string {
	const farthest = 3
	for dir, above := of.dir, 0; above <= farthest; dir, above = path.Dir(dir), above+1 {
		children, _ := fs.ReadDir(f.FS, dir) // a folder that cannot be listed offers no project
		candidates := []string{dir}
		for _, child := range children {
			if child.IsDir() {
				candidates = append(candidates, path.Join(dir, child.Name()))
			}
		}
		for _, other := range candidates {
			file := path.Join(other, settingsFile)
			if other != of.dir && f.Listed(file) && exists(f.FS, file) && slices.Contains(declaredPackages(f.FS, other).local, of.dir) {
				return file
			}
		}
	}
	return ""
}
