package dbt

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
)

// patch is the YAML that describes a node, with that of its version if it has one.
type patch struct {
	name           string
	entry, version entry
}

// addCode adds the nodes that have a file of their own: models, snapshots, seeds, analyses and singular tests.
func (c *codebase) addCode() {
	patches := c.patches()
	var all []*node
	for _, f := range c.files {
		for _, n := range c.nodesIn(f) {
			c.applyPatch(n, cmp.Or(patches[n.Kind+"."+n.Package+"."+n.Name], patches[n.Kind+".."+n.Name]))
			all = append(all, n)
		}
	}
	for name, e := range c.entries("snapshots") {
		if relation := e.Get("relation").Text(); relation != "" {
			n := newNode("snapshot", name, e.file, e.Line)
			n.RawCode, n.Language = "select * from {{ "+relation+" }}", "sql"
			c.applyPatch(n, patch{name: name, entry: e})
			all = append(all, n)
		}
	}
	inParallel(len(all), func(i int) { c.parse(all[i]) })
	for _, n := range all {
		c.endConfig(n)
	}
	inParallel(len(all), func(i int) {
		if all[i].entityType() == graph.KindTable {
			c.place(all[i])
		}
	})
	for _, n := range all {
		c.add(n)
	}
}

func (c *codebase) nodesIn(f *sourceFile) (all []*node) {
	switch ext := f.ext(); {
	case f.isYAML() || ext == ".md" || f.holdsMacros() || strings.HasPrefix(f.below, "fixtures/") && f.role == "test":
	case f.role == "snapshot" && f.err == nil:
		for _, block := range f.template.Snapshots {
			n := newNode(f.role, block.Name, f, block.Line)
			n.RawCode, n.Language, n.code.block, n.code.fqn = block.Inner, "sql", block, f.fqn(f.stem(), block.Name)
			all = append(all, n)
		}
	case f.role == "seed":
		n := newNode(f.role, f.stem(), f, 1)
		n.Checksum = looseOf(jinja.NewDict("checksum", c.seedChecksum(f)))
		return []*node{n}
	case f.role != "snapshot" && (f.err != nil || strings.TrimSpace(f.text) != "" && (ext == ".sql" || strings.Contains(f.text, "def model("))):
		n := newNode(f.role, f.stem(), f, 1)
		if n.RawCode, n.Language = f.text, "sql"; ext == ".py" {
			n.Language = "python"
		} else if n.Kind == "analysis" {
			n.code.fqn = slices.Insert(n.code.fqn, 1, "analysis")
		}
		return []*node{n}
	}
	return all
}

// seedChecksum is dbt's for a small file. A large one is told by its size.
func (c *codebase) seedChecksum(f *sourceFile) string {
	if info, err := fs.Stat(c.in.FS, f.name); err == nil && info.Size() > 1<<20 {
		return fmt.Sprint(info.Size())
	}
	text, _ := readSource(c.in.FS, f.name) // reading its header tells of a fault
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(text))))
}

// patches gives the YAML of each node by its kind, package and file name, and by those without the package.
func (c *codebase) patches() map[string]patch {
	all := map[string]patch{}
	for _, section := range [][2]string{{"model", "models"}, {"seed", "seeds"}, {"snapshot", "snapshots"}, {"analysis", "analyses"}, {"test", "data_tests"}} {
		for name, e := range c.entries(section[1]) {
			keep := func(stem string, version entry) {
				kinds := []string{section[0]}
				if section[0] == "model" { // dbt lets a seed or a snapshot be described as a model
					kinds = precedence[:3]
				}
				for _, kind := range kinds {
					all[kind+"."+e.file.pkg.name+"."+stem] = patch{name, e, version}
					if e.file.pkg == c.root {
						all[kind+".."+stem] = patch{name, e, version}
					}
				}
			}
			if e.Get("versions").Items() == nil {
				keep(name, entry{})
			}
			for _, version := range e.items("versions") {
				v, stem := version.Get("v").Text(), version.Get("defined_in").Text()
				if keep(cmp.Or(stem, name+"_v"+v), version); stem == "" && v == latestVersion(e) {
					keep(name, version)
				}
			}
		}
	}
	return all
}

func latestVersion(e entry) (latest string) {
	for _, version := range e.items("versions") {
		if v := version.Get("v").Text(); cmp.Or(len(v)-len(latest), cmp.Compare(v, latest)) > 0 {
			latest = v
		}
	}
	return cmp.Or(e.Get("latest_version").Text(), latest)
}

func (c *codebase) applyPatch(n *node, p patch) {
	n.code.patch = p
	if p.version.Node != nil {
		n.Name, n.Version, n.LatestVersion = p.name, text(p.version.Get("v").Text()), text(latestVersion(p.entry))
		n.id, n.code.fqn = "model."+n.Package+"."+n.Name+".v"+string(n.Version), n.code.file.fqn(n.Name, "v"+string(n.Version))
	}
	c.beginConfig(n, p.entry, p.version)
	n.Description = cmp.Or(c.description(p.version), c.description(p.entry))
	n.Deprecation = text(cmp.Or(p.version.Get("deprecation_date"), p.entry.Get("deprecation_date")).Text())
	c.describeColumns(n)
	c.findMissingDocs(n, p.entry, p.version)
}

// columns lists the columns that a node has in YAML. A version has the model's, unless it leaves them out.
func (p patch) columns() []entry {
	all := p.entry.items("columns")
	for _, e := range p.version.items("columns") {
		name, include := e.Get("name").Text(), e.Get("include").Texts()
		all = slices.DeleteFunc(all, func(column entry) bool {
			own := column.Get("name").Text()
			return own == name || slices.Contains(e.Get("exclude").Texts(), own) ||
				e.Get("include") != nil && !slices.ContainsFunc(include, func(s string) bool { return s == own || s == "*" || s == "all" })
		})
	}
	return append(all, p.version.items("columns")...)
}

func (c *codebase) describeColumns(n *node) {
	n.Columns = map[string]columnDocs{}
	for _, e := range n.code.patch.columns() {
		docs := columnDocs{Name: c.text(e.get("name")), Description: c.description(e), DataType: c.text(e.get("data_type"))}
		docs.Tags, docs.Meta = looseOf(c.value(e.get("tags"))), looseOf(c.value(e.get("meta")))
		docs.Config.Tags, docs.Config.Meta = looseOf(c.value(e.get("config", "tags"))), looseOf(c.value(e.get("config", "meta")))
		if docs.site = (graph.Site{Path: e.file.name, Line: e.Line}); docs.Name != "" {
			n.Columns[docs.Name] = docs
		}
	}
}

var pythonConfig = regexp.MustCompile(`(?s)\bdbt\.(config\(.*?\))`)

// parse renders a node as dbt does before it knows any other, to find its config and what it refers to.
func (c *codebase) parse(n *node) {
	r := c.rendering(n.code.file.pkg, n)
	if m := pythonConfig.FindStringSubmatch(n.RawCode); n.Language == "python" && m != nil {
		r.evaluate("{{ " + m[1] + " }}")
	}
	if n.Kind == "seed" {
		return
	}
	_, err := r.run()
	if r.askedIfIncremental && err == nil {
		r.incremental, r.configured = true, true
		_, err = r.run()
	}
	n.code.references, n.code.macros = append(n.code.references, r.references...), r.used
	r.noteRefusals()
	if n.code.guessed = err != nil || len(r.Guesses) > 0 || n.Language == "python"; n.code.guessed {
		n.code.references = append(n.code.references, writtenReferences(n.RawCode, n.code.line)...)
	}
}

var comments = regexp.MustCompile(`(?s)\{#.*?#\}|(?m)^\s*#[^\n]*`)

// writtenReferences finds the calls of ref and source in a text that cannot be rendered in full.
func writtenReferences(text string, line int) (all []reference) {
	text = comments.ReplaceAllStringFunc(text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
	at := 0
	for _, span := range referenceCall.FindAllStringIndex(text, -1) {
		line, at = line+strings.Count(text[at:span[0]], "\n"), span[0]
		m, after := referenceCall.FindStringSubmatch(text[span[0]:span[1]]), strings.TrimSpace(text[span[1]:])
		if m[1] == "source" && m[2] != "" && strings.HasPrefix(after, ")") {
			all = append(all, reference{source: m[2], name: m[3], line: line})
		} else if m[1] == "ref" && (strings.HasPrefix(after, ")") || strings.HasPrefix(after, ", v")) {
			all = append(all, reference{pkg: m[2], name: m[3], line: line})
		}
	}
	return all
}

// addHooks adds the on-run-start and on-run-end hooks of each package.
func (c *codebase) addHooks() {
	for _, pkg := range c.packages {
		f := &sourceFile{name: pkg.file(), pkg: pkg, content: &content{doc: pkg.doc}}
		for _, when := range []string{"on-run-start", "on-run-end"} {
			for i, hook := range pkg.doc.Get(when).Items() {
				n := newNode("operation", fmt.Sprintf("%s-%s-%d", pkg.name, when, i), f, hook.Line)
				n.RawCode, n.Tags, n.code.fqn = hook.Value, looseOf(jinja.NewList(when)), []string{pkg.name, "hooks"}
				c.beginConfig(n)
				c.parse(n)
				c.endConfig(n)
				c.add(n)
			}
		}
	}
}
