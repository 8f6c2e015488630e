package dbt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
)

// compiled is a node's SQL as the source gives it.
type compiled struct {
	// own is the SQL of a full run and then, if it differs, that of an incremental one. Whole has the ephemeral models inside.
	own, whole []string
	inlines    []*resource // those models, each after those that it reads
	unknowns   []jinja.Doubt
	doubt      doubt
}

// doubt says why rendered SQL may not be what dbt would run. The zero value is none.
type doubt struct {
	name, reason string
	line         int
	// open is set if the real SQL may give other columns.
	open bool
}

func doubtOf(d jinja.Doubt, open bool) doubt {
	return doubt{d.Name, "its SQL depends on " + d.Name + ", which cannot be worked out from the source; run `dbt compile`", d.Line, open}
}

// compile renders a node once the columns of its parents are known. It changes only r.
func (p *project) compile(r *resource) {
	if r.code == nil || r.Language == "python" {
		return
	}
	c, run := &compiled{}, p.source.rendering(r.code.file.pkg, r.node)
	run.project = p
	sql, err := run.run()
	if c.own = []string{withoutClock(sql)}; err == nil && run.askedIfIncremental && r.Config.Materialized == "incremental" {
		run.incremental = true
		if sql, err = run.run(); withoutClock(sql) != c.own[0] {
			c.own = append(c.own, withoutClock(sql))
		}
	}
	run.noteRefusals()
	run.noteUnrendered(c.own)
	r.code.macros, c.unknowns = append(r.code.macros, run.used...), run.Unknowns
	if err != nil {
		line, message := faultOf(err)
		c.doubt = doubt{reason: fmt.Sprintf("it cannot be rendered at line %d: %s", line, message), line: line, open: true}
	} else if len(run.Guesses) > 0 {
		c.doubt = doubtOf(run.Guesses[0], true)
	}
	for _, ref := range run.references {
		if parent := p.source.resolve(ref, r.Package); parent != nil {
			c.inline(p.byID[parent.id])
			r.found = append(r.found, ref)
		}
	}
	for _, sql := range c.own {
		c.whole = append(c.whole, withInlined(sql, c.inlines))
	}
	if d, ok := c.printedUnknown(p.dialect, p.kept); ok && c.doubt.reason == "" {
		c.doubt = doubtOf(d, false)
	}
	// The manifest's SQL is exact, but it is one run's, with the variables and the tables of that time.
	if r.compiledSQL != "" && (c.doubt.reason != "" || !run.variable && !run.askedIfIncremental) {
		c.whole, c.doubt = []string{r.compiledSQL}, doubt{}
	} else if r.compiledSQL = ""; err == nil {
		r.compiledSQL = p.kept.prose(c.whole[len(c.whole)-1])
	}
	r.compiled = c
}

// inline adds a parent to the models inside some SQL, if it is ephemeral.
func (c *compiled) inline(parent *resource) {
	if parent.Config.Materialized != "ephemeral" || slices.Contains(c.inlines, parent) {
		return
	}
	if parent.inlinable == nil { // its source is not at hand, or it is part of a cycle
		c.doubt = doubt{parent.Name, "the SQL of " + parent.Name + ", which it inlines, is not known", 0, true}
		return
	}
	for _, inner := range append(slices.Clip(parent.inlinable.inlines), parent) {
		if !slices.Contains(c.inlines, inner) {
			c.inlines = append(c.inlines, inner)
		}
	}
	for _, d := range parent.inlinable.unknowns {
		if d.Line = 0; !slices.Contains(c.unknowns, d) {
			c.unknowns = append(c.unknowns, d)
		}
	}
	if d := parent.inlinable.doubt; d.open && c.doubt.reason == "" {
		c.doubt, c.doubt.line = d, 0
	}
}

var leadingWith = regexp.MustCompile(`(?is)^(?:\s+|--[^\n]*\n|//[^\n]*\n|#[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*with(?:\s+recursive)?\b`)

// withInlined puts ephemeral models at the head of a query.
func withInlined(sql string, models []*resource) string {
	if len(models) == 0 {
		return sql
	}
	var tables []string
	for _, m := range models {
		tables = append(tables, inlined+m.Name+" as (\n"+m.inlinable.own[0]+"\n)")
	}
	if head := leadingWith.FindString(sql); head != "" {
		return head + " " + strings.Join(tables, ", ") + "," + sql[len(head):]
	}
	return "with " + strings.Join(tables, ", ") + " " + sql
}
