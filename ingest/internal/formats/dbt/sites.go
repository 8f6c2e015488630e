package dbt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

var jinjaComment = regexp.MustCompile(`(?s)\{#.*?#\}`)

// lineOf returns the line of a node's file that a line of its rendering stands for. Jinja in YAML has no lines of its own.
func (c *code) lineOf(rendered int) int {
	if c.file.isYAML() {
		return c.line
	}
	return max(c.line, rendered)
}

// wordLines says where a file of SQL names things.
func (c *content) wordLines(d sqlparse.Dialect) sqlparse.Lines {
	c.once.Do(func() {
		text := c.text
		if strings.Contains(text, "{#") {
			text = jinjaComment.ReplaceAllStringFunc(text, func(comment string) string { return strings.Repeat("\n", strings.Count(comment, "\n")) })
		}
		c.lines = sqlparse.LinesOf(text, d)
	})
	return c.lines
}

// noteGap says what is not known of a table's lineage.
func (p *project) noteGap(r *resource) {
	l := r.lineage
	if l == nil || l.Unknown == "" || r.entityType() != graph.KindTable {
		return
	}
	if slices.Contains(r.sqlDoubts, l.Unknown) { // a line that it names is not a line of the model's file
		l = &sqlparse.Lineage{Unknown: "in its compiled SQL, " + l.Unknown}
	}
	gap := lineage.Gap(r.urn, r.name, l)
	if r.code != nil {
		var d doubt
		if r.compiled != nil {
			d = r.compiled.doubt
		}
		gap.Name, gap.Sites = d.name, []graph.Site{{Path: r.code.file.name, Line: r.code.lineOf(d.line)}}
	}
	p.batch.Gaps = append(p.batch.Gaps, gap)
}

// locate gives a resource, its columns and its edges their sites in the project's own files.
func (p *project) locate(r *resource) {
	if r.code == nil {
		return
	}
	f := r.code.file
	p.batch.Define(r.urn, f.name, r.code.line)
	var lines sqlparse.Lines
	if f.template != nil && r.Kind != "macro" {
		lines = f.wordLines(p.dialect)
	}
	for _, c := range r.columns {
		if line := lines.Column(c.name); line > 0 {
			p.batch.Define(c.urn, f.name, line)
		} else if c.site.Path != "" && (r.Kind == "source" || c.order == 0) {
			p.batch.Define(c.urn, c.site.Path, c.site.Line)
		}
	}
	for _, e := range r.feeds {
		if line := lineage.Line(e, lines); line > 0 {
			p.batch.Locate(e.Source, e.Target, f.name, line)
		}
	}
	for _, id := range r.DependsOn.Nodes {
		urn := id
		if parent := p.byID[id]; parent != nil {
			urn = parent.urn
		}
		if r.Test.Name == "" {
			p.batch.Locate(r.urn, urn, f.name, r.code.parents[id])
		}
	}
	for _, name := range r.named {
		p.batch.Locate(r.urn, p.urnOf(name), f.name, cmp.Or(lines.Table(name.Table), r.code.line))
	}
}
