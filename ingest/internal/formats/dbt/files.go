package dbt

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
)

const (
	settingsFile = "dbt_project.yml"
	maxSource    = 16 << 20
	compileAgain = "; run `dbt compile`"
)

// settings is what dbt_project.yml says of a project's folders, which start at the top of the file system.
type settings struct {
	name, target string
	models       []string // those whose every SQL file is a node
	all          []string
}

func settingsOf(dir string, text []byte) settings {
	docs, _ := tree.Parse(text) // dbt itself reports a bad file, and its defaults serve until then
	doc := append(docs, nil)[0]
	folders := func(key, usual string) (names []string) {
		given := doc.Get(key + "-paths").Texts()
		if len(given) == 0 {
			given = []string{usual}
		}
		for _, name := range given {
			if name = path.Join(dir, name); fs.ValidPath(name) {
				names = append(names, name)
			}
		}
		return names
	}
	s := settings{name: doc.Get("name").Text(), target: "target", models: append(folders("model", "models"), folders("snapshot", "snapshots")...)}
	s.all = slices.Concat(s.models, folders("seed", "seeds"), folders("test", "tests"), folders("analysis", "analyses"), folders("macro", "macros"))
	if m := targetPath.FindSubmatch(text); m != nil {
		s.target = string(m[1])
	}
	return s
}

// sourceFiles are the files that a manifest was built from, as they are now.
type sourceFiles struct {
	settings
	dir  string
	read map[string]*sourceFile
}

// findSources returns nil if the project's own files are not at hand, as when only its artifacts are imported.
func (p *project) findSources() *sourceFiles {
	for dir, above := path.Dir(p.in.Name), 0; above < 3; dir, above = path.Dir(dir), above+1 {
		text, err := readSource(p.in.FS, path.Join(dir, settingsFile))
		if err != nil {
			continue
		}
		p.in.Watch(path.Join(dir, settingsFile))
		s := settingsOf(dir, []byte(text))
		for _, folder := range s.all {
			p.in.Watch(folder)
		}
		if (s.name == p.name || s.name == "") && slices.ContainsFunc(s.all, func(folder string) bool { _, err := fs.Stat(p.in.FS, folder); return err == nil }) {
			return &sourceFiles{s, dir, map[string]*sourceFile{}}
		}
		break
	}
	return nil
}

// readSource reads a file of the project without counting it as an artifact.
func readSource(fsys fs.FS, name string) (string, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := reader.ReadText(reader.Decoded(f), maxSource)
	return string(text), err
}

// fileOf returns the file that defines a node of this project, or nil if there is none to look for.
func (p *project) fileOf(n *node) *sourceFile {
	if p.sources == nil || n.Package != p.name || n.Path == "" {
		return nil
	}
	name := path.Join(p.sources.dir, n.file())
	f := p.sources.read[name]
	if f == nil {
		f = &sourceFile{name: name}
		if n.Kind == "seed" { // which may be large, and whose header is read anew in any case
			_, f.err = fs.Stat(p.in.FS, name)
		} else {
			f.text, f.err = readSource(p.in.FS, name)
		}
		p.sources.read[name] = f
	}
	return f
}

// noteStale makes a gap of each file that is not as it was when the manifest was written.
func (p *project) noteStale() {
	if p.sources == nil {
		return
	}
	stale, deleted := 0, map[*resource]string{}
	note := func(file, subject, what string) {
		stale++
		p.batch.Gap(graph.Gap{Code: graph.GapStaleArtifact, Subject: subject, Contract: true, Message: file + " " + what + " since dbt wrote its manifest" + compileAgain}, file, 1)
	}
	for _, r := range p.resources {
		for _, n := range r.nodes {
			switch f := p.fileOf(n); {
			case f == nil || n.Test.Name != "": // a generic test goes with its table
			case errors.Is(f.err, fs.ErrNotExist):
				note(f.name, r.urn, "has been deleted")
				if n == r.node && n.Kind == "model" {
					deleted[r] = f.name
				}
			case n.Kind != "seed" && !f.isYAML() && !n.wasBuiltFrom(f.text):
				note(f.name, r.urn, "has changed")
				if n == r.node && n.Kind == "model" && f.err == nil {
					p.rewrite(r, f.text)
				}
			}
		}
	}
	added := p.newModels()
	for _, name := range added {
		note(name, "", "has been added")
	}
	for r, file := range deleted { // dbt builds it no more, though its table may still be there
		r.disabled = r.disabled || !hasMoved(file, added)
	}
	if stale > 0 {
		p.in.Warnf("the manifest is out of date for %d of the project's files%s and import again", stale, compileAgain)
	}
}

// wasBuiltFrom reports whether a node's file had this text, as far as the manifest tells.
func (n *node) wasBuiltFrom(text string) bool {
	unix := strings.ReplaceAll(text, "\r\n", "\n")
	trimmed, sum := strings.TrimSpace(unix), n.Checksum.get("checksum").Str
	if trimmed == strings.TrimSpace(strings.ReplaceAll(n.RawCode, "\r\n", "\n")) || n.RawCode == "" && n.Checksum.get("name").Str != "sha256" {
		return true
	}
	// dbt's versions differ in whether they trim a file, and a checkout may have other line endings.
	return slices.ContainsFunc([]string{text, unix, trimmed, strings.TrimSpace(text), strings.ReplaceAll(trimmed, "\n", "\r\n")}, func(form string) bool {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(form))) == sum
	})
}

// newModels lists the files of models and snapshots that the manifest knows nothing of.
func (p *project) newModels() []string {
	known, added := map[string]bool{}, map[string]bool{}
	for name := range p.sources.read {
		known[name] = true
	}
	for _, versions := range p.manifest.Disabled {
		for _, n := range versions {
			known[path.Join(p.sources.dir, n.file())] = true
		}
	}
	for _, folder := range p.sources.models {
		_ = fs.WalkDir(p.in.FS, folder, func(name string, d fs.DirEntry, _ error) error { // most projects lack some of the folders
			if ext := path.Ext(name); d == nil || d.IsDir() || known[name] || ext != ".sql" && ext != ".py" || strings.HasPrefix(d.Name(), ".") {
				return nil
			}
			if text, err := readSource(p.in.FS, name); err != nil || strings.TrimSpace(text) != "" && (path.Ext(name) == ".sql" || strings.Contains(text, "def model(")) {
				added[name] = true
			}
			return nil
		})
	}
	return slices.Sorted(maps.Keys(added))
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
