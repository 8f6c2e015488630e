package dbt

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

var (
	yamlName     = regexp.MustCompile(`(?:^[\s-]*|[{,]\s*)name:\s*["']?([^"'#,}\s]+)`)
	jinjaComment = regexp.MustCompile(`(?s)\{#.*?#\}`)
)

// sourceFile is a file of a project.
type sourceFile struct {
	name, text string
	err        error
	// The lines, in order, of each YAML name and of each name in a ref() or source(), in lower case.
	names, references map[string][]int
}

func (f *sourceFile) isYAML() bool { return path.Ext(f.name) == ".yml" || path.Ext(f.name) == ".yaml" }

func (f *sourceFile) index() {
	if f.names != nil {
		return
	}
	f.names, f.references = map[string][]int{}, map[string][]int{}
	if strings.Contains(f.text, "{#") {
		f.text = jinjaComment.ReplaceAllStringFunc(f.text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
	}
	number := 0
	add := func(to map[string][]int, name string) {
		to[strings.ToLower(name)] = append(to[strings.ToLower(name)], number)
	}
	for line := range strings.Lines(f.text) {
		number++
		if f.isYAML() && strings.Contains(line, "name:") {
			if m := yamlName.FindStringSubmatch(line); m != nil {
				add(f.names, m[1])
			}
		}
		if strings.Contains(line, "ref(") || strings.Contains(line, "source(") {
			for _, m := range reference.FindAllStringSubmatch(line, -1) {
				add(f.references, m[3])
			}
		}
	}
}

// after returns the first line of a name that comes after another line, or 0.
func after(lines map[string][]int, name string, line int) int {
	all := lines[strings.ToLower(name)]
	if i, _ := slices.BinarySearch(all, line+1); i < len(all) {
		return all[i]
	}
	return 0
}

// lineOf returns where a node is declared in a YAML file.
func (p *project) lineOf(n *node, f *sourceFile) (line int) {
	way := []string{n.SourceName, n.Name}
	if n.Test.Name != "" && len(p.subjects(n)) == 1 {
		way = []string{p.subjects(n)[0].SourceName, p.subjects(n)[0].Name, n.testedColumn()}
	}
	for _, name := range way {
		line = cmp.Or(after(f.names, name, line), line)
	}
	return max(1, line)
}

// locate gives a resource, its columns and its edges their sites in the project's own files, and notes what is not known of its lineage.
func (p *project) locate(r *resource) {
	f := p.fileOf(r.node)
	if l := r.lineage; l != nil && l.Unknown != "" && r.entityType() == graph.KindTable {
		gap := lineage.Gap(r.urn, r.name, l)
		if f != nil {
			gap.Sites = []graph.Site{{Path: f.name}}
		}
		p.batch.Gaps = append(p.batch.Gaps, gap)
	}
	if f == nil || f.err != nil {
		return
	}
	f.index()
	locate := func(subject, target string, line int) {
		if line > 0 {
			p.batch.Locate(subject, target, f.name, line)
		}
	}
	start := 1
	if f.isYAML() {
		start = p.lineOf(r.node, f)
		for _, c := range r.columns {
			if c.documented {
				locate(c.urn, "", after(f.names, c.name, start))
			}
		}
	} else if r.Language != "python" {
		lines := sqlparse.LinesOf(f.text, sqlparse.DialectOf(p.manifest.Metadata.Adapter))
		for _, c := range r.columns {
			locate(c.urn, "", lines.Column(c.name))
		}
		for _, e := range r.feeds {
			locate(e.Source, e.Target, lineage.Line(e, lines))
		}
	}
	locate(r.urn, "", start)
	for _, parent := range p.parents(r.node) {
		if r.Test.Name == "" {
			locate(r.urn, p.byID[parent.id].urn, after(f.references, parent.Name, start-1))
		}
	}
}
