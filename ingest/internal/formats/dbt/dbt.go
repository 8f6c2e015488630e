// Package dbt reads what dbt writes to its target folder: manifest.json (v7 to
// v12, and Fusion's), with catalog.json, run_results.json and sources.json when
// they lie beside it.
//
// Each dbt command overwrites some of these files with less than they held
// before, so an import also draws on what the previous one asserted.
package dbt

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/unread"
)

const source = "dbt"

// Format is a dbt project's artifacts.
var Format = reader.Format{
	Name:      source,
	Strict:    true,
	Version:   1,
	Rank:      graph.RankModel,
	Contract:  true,
	Title:     "a dbt project, its target folder or its manifest.json",
	Recognize: recognize,
	Survey:    survey,
	Read:      read,
}

func read(in *reader.Input) (reader.Extract, error) {
	files, err := readArtifacts(in)
	if err != nil {
		return reader.Extract{}, err
	}
	p := newProject(in, files)
	p.batch.Origin = in.Origin("dbt:" + p.name)
	last := in.Previous(p.batch.Origin)
	p.recall(last)
	p.sources = p.findSources()
	p.noteStale()
	p.warnIfOlder()
	p.warnOfGaps(last.Len() == 0)
	for _, r := range p.resources {
		p.gatherColumns(r)
		if r.Kind == "seed" && !r.disabled {
			p.readSeed(r)
		}
	}
	order := p.traceModels()
	p.linkParents()
	p.linkSemanticLayer()
	p.linkOwners()
	p.traceTests()
	p.linkLineage(order)
	p.write()
	return p.batch, nil
}

// warnOfGaps says which of the files that were read could not be used.
func (p *project) warnOfGaps(first bool) {
	if first && p.ran == nil && len(p.run.Results) > 0 {
		p.in.Warnf("run_results.json is from a command that runs nothing, such as `dbt docs generate`; import again after `dbt build` to see what fails")
	}
	listed := slices.ContainsFunc(p.resources, func(r *resource) bool { return len(p.catalog.table(r).Columns) > 0 })
	if !listed && len(p.catalog.Nodes)+len(p.catalog.Sources) > 0 {
		p.in.Warnf("catalog.json lists none of the manifest's tables; is it another project's?")
	}
}

var (
	artifactStart = regexp.MustCompile(`(?s)^\s*\{\s*"(metadata"\s*:.*"dbt_schema_version|child_map)"`)
	// A manifest that some tool has rewritten can have its metadata far from the start.
	sectionStart = regexp.MustCompile(`^\s*\{\s*"(nodes|sources|macros|docs|exposures|metrics|groups|selectors|disabled|` +
		`parent_map|group_map|saved_queries|semantic_models|unit_tests|functions)"\s*:\s*\{`)
	targetPath = regexp.MustCompile(`(?m)^target-path:\s*["']?([\w./-]+)`)
)

func recognize(name string, head []byte) bool {
	return artifactStart.Match(head) || path.Base(name) == "manifest.json" && sectionStart.Match(head)
}

// survey finds the manifest of a project folder or a target folder, and keeps
// the walk out of what dbt generated or installed.
func survey(f reader.Folder) reader.Survey {
	in := func(elem ...string) string { return path.Join(f.Dir, path.Join(elem...)) }
	exists := func(name string) bool {
		_, err := fs.Stat(f.FS, name)
		return err == nil
	}
	isManifest := func(name string) bool {
		if !f.Listed(name) {
			return false
		}
		head, err := f.Head(name)
		// A half-written manifest has no header yet, so recognise it by the dbt files in the same folder.
		beside := func(file string) bool { return exists(path.Join(path.Dir(name), file)) }
		return err == nil && (recognize(name, head) || beside("run_results.json") || len(head) == 0 && beside("catalog.json"))
	}
	s := reader.Survey{Skip: map[string]string{}}
	isProject, target := f.Listed(in(settingsFile)) && exists(in(settingsFile)), "target"
	if isProject {
		text, _ := readSource(f.FS, in(settingsFile)) // dbt's defaults serve for one that cannot be read
		project := settingsOf(f.Dir, []byte(text))
		target, s.Sources, s.Extensions = project.target, project.all, []string{".sql", ".py", ".yml", ".yaml"}
		if manifest := in(target, "manifest.json"); fs.ValidPath(manifest) {
			s.Awaits = []string{manifest}
		}
	}
	switch manifest := in(target, "manifest.json"); {
	case isProject && exists(manifest) || isManifest(manifest):
		s.Main, s.Skip[in(target)] = manifest, ""
	case isManifest(in("manifest.json")):
		s.Main = in("manifest.json")
		for _, name := range []string{
			"compiled", "run", "index.html", "graph.gpickle", "graph_summary.json", "partial_parse.msgpack", "semantic_manifest.json", "perf_info.json",
		} {
			s.Skip[in(name)] = ""
		}
	case isProject:
		s.Unread = unread.DBT
		s.Advice = "this dbt project has no " + target + "/manifest.json; run `dbt docs generate` or `dbt parse` in it first"
	}
	if isProject {
		s.Skip[in(settingsFile)] = ""
		for _, name := range []string{"dbt_packages", "dbt_internal_packages", "dbt_modules"} {
			if exists(in(name)) {
				s.Skip[in(name)] = "holds installed dbt packages, which the manifest covers"
			}
		}
	}
	return s
}
