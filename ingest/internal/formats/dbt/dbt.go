// Package dbt reads a dbt project from its source, from its artifacts, or from both.
//
// The source becomes a [codebase], which renders the Jinja and makes the nodes
// that dbt's manifest would have. The artifacts are what dbt writes to its
// target folder: manifest.json (v7 to v12, and Fusion's), catalog.json,
// run_results.json and sources.json. A [project] turns the nodes into records.
//
// Each dbt command overwrites some artifacts with less than they held before,
// so an import also draws on what the previous one asserted.
package dbt

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

const source = "dbt"

// Format is a dbt project.
var Format = reader.Format{
	Name:      source,
	Strict:    true,
	Version:   4,
	Rank:      graph.RankModel,
	Contract:  true,
	Title:     "a dbt project, its target folder or its manifest.json",
	Recognize: recognize,
	Survey:    survey,
	Read:      read,
}

func read(in *reader.Input) (reader.Extract, error) {
	root, files, err := readInput(in)
	if err != nil {
		return reader.Extract{}, err
	}
	p := newProject(in, files, root)
	if err := p.halfWritten(); err != nil {
		return reader.Extract{}, err
	}
	if len(p.resources) == 0 && len(p.batch.Gaps) == 0 {
		return reader.Extract{}, reader.Unusable(emptyProject)
	}
	last := in.Previous(p.batch.Origin)
	p.recall(last)
	p.warnIfOlder()
	p.warnOfGaps(last.Len() == 0)
	for _, r := range p.resources {
		p.gatherColumns(r)
		if r.Kind == "seed" && (!r.disabled || r.code != nil) {
			p.readSeed(r)
		}
	}
	order := p.traceModels()
	p.linkParents()
	p.linkSemanticLayer()
	p.linkOwners()
	p.traceTests()
	p.linkMacros()
	p.linkLineage(order)
	p.write()
	return p.batch, nil
}

// readInput reads a project's settings and its artifacts, given either. The settings are nil if the source is not at hand.
func readInput(in *reader.Input) (*settings, *artifacts, error) {
	if path.Base(in.Name) != settingsFile {
		files, err := readArtifacts(in, in.Name, in)
		if err != nil {
			return nil, nil, err
		}
		return settingsAbove(in, files.manifest.projectName()), files, nil
	}
	text, err := reader.ReadText(in, maxSource)
	if err != nil {
		return nil, nil, err
	}
	root, err := parseSettings(path.Dir(in.Name), text)
	if err != nil {
		return nil, nil, err
	}
	name := path.Join(root.targetFolder(in.FS, in.Getenv), "manifest.json")
	f, err := in.Open(name)
	if errors.Is(err, fs.ErrNotExist) || !fs.ValidPath(name) {
		return root, &artifacts{}, nil
	} else if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	files, err := readArtifacts(in, name, f)
	if err == nil && files.manifest.projectName() != root.name {
		in.Warnf("%s is of the project %s, so it is left out", name, files.manifest.projectName())
		files = &artifacts{}
	}
	return root, files, err
}

// halfWritten returns the fault in a YAML file that the last import had facts from. Without the file, its sources
// and exposures would seem to be gone. dbt runs nothing until it is mended, so the project stays as it was till then.
func (p *project) halfWritten() error {
	if p.source == nil {
		return nil
	}
	for _, f := range p.source.files {
		if f.err == nil || !f.isYAML() {
			continue
		}
		for site := range p.in.Stored.SitesOf(p.batch.Origin) {
			if site.Path == f.name {
				line, message := faultOf(f.err)
				return &reader.Error{File: f.name, Line: line, Err: errors.New(message)}
			}
		}
	}
	return nil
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

// warnIfOlder tells of a manifest that takes the place of a later one, as an old checkout's does.
func (p *project) warnIfOlder() {
	const key = "dbt_generated"
	was, now := p.in.Stored.OriginState(p.batch.Origin, key), timestamp(p.manifest.Metadata.GeneratedAt)
	if now != "" && now < was && p.in.Stored.Asserts(p.batch.Origin) {
		p.in.Warnf("this manifest was written at %s, and replaces one of %s", now, was)
	}
	p.batch.States = append(p.batch.States, graph.StateFor("", key, now))
}
