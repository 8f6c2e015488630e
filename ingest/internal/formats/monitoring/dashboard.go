package monitoring

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

func (f *file) dashboard(n *tree.Node) {
	title := n.Get("title").Prose()
	if title == "" || n.Get("panels") == nil && n.Get("rows") == nil {
		return
	}
	urn := graph.KindDashboard + ":grafana/" + naming.Safe(cmp.Or(n.Get("uid").Text(), naming.Slug(title)))
	var titles []string
	var unknown string
	var visit func(panel *tree.Node)
	visit = func(panel *tree.Node) {
		for _, target := range panel.Get("targets").Items() {
			if reason := f.sql(urn, target, panel.Get("datasource")); unknown == "" {
				unknown = reason
			}
			for _, selected := range selectors(target.Get("expr").Text()) {
				f.want(want{From: urn, Line: f.line(target.Get("expr")), Labels: selected})
			}
			if service := target.Get("service"); service.Text() != "" { // a search of traces
				f.want(want{From: urn, Line: f.line(service), Labels: labels{"service": service.Prose()}})
			}
		}
		for _, key := range []string{"rows", "panels"} {
			for _, inner := range panel.Get(key).Items() {
				titles = appendNew(titles, inner.Get("title").Prose())
				visit(inner)
			}
		}
	}
	visit(n)
	for _, variable := range n.Get("templating", "list").Items() {
		if variable.Get("type").Text() == "query" {
			unknown = cmp.Or(f.sql(urn, variable, nil), unknown)
		}
	}
	values := map[string]any{graph.KeyTags: n.Get("tags").Texts(), "panels": titles}
	if f.queried[urn] {
		sqlflow.Describe(values, unknown)
	}
	f.Entities = append(f.Entities, graph.Entity{
		URN: urn, Type: graph.KindDashboard, Name: title, Description: n.Get("description").Prose(), Source: "grafana", Properties: graph.NewProperties(values),
	})
	f.Define(urn, "", f.line(n.Get("title")))
}

var (
	// A macro's first argument is a column, and the others are intervals or fillers.
	macro    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$__\w+\(((?:[^,()]|\([^()]*\))*)(?:,[^()]*)?\)`) })
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^{}]+\}|\$[A-Za-z_]\w*|\[\[[\w:]+\]\]`) })
)

// sql adds what a query reads, if it is SQL, and returns the reason why its columns are not all known.
func (f *file) sql(reader string, target, panelSource *tree.Node) (unknown string) {
	source := cmp.Or(target.Get("datasource", "type").Text(), panelSource.Get("type").Text())
	source = strings.TrimSuffix(source[strings.IndexByte(source, '-')+1:], "-datasource")
	if source == "influxdb" || source == "cloudwatch" || strings.HasSuffix(source, "search") { // their languages only look like SQL
		return ""
	}
	for _, key := range []string{"rawSql", "rawSQL", "queryText", "query"} {
		query := target.Get(key)
		if !sqlflow.IsSQL(query.Text()) || key == "query" && sqlparse.DialectOf(source) == sqlparse.Generic {
			continue
		}
		text := variable().ReplaceAllLiteralString(macro().ReplaceAllString(query.Text(), "macro($1)"), sqlflow.Unknown)
		flow := sqlflow.Read(sqlflow.Script{Text: text, Dialect: sqlparse.DialectOf(source)})
		sites, gaps := len(f.Sites), len(f.Gaps)
		unknown = flow.Run(&f.Extract, reader, flow.Steps)
		flow.Gaps(&f.Extract, reader)
		// JSON holds a query on one line, however many it has.
		for i := range f.Sites[sites:] {
			f.Sites[sites+i].Line = f.line(query)
		}
		for i := range f.Gaps[gaps:] {
			f.Gaps[gaps+i].Sites = []graph.Site{{Line: f.line(query)}}
		}
		f.queried[reader] = true
		break
	}
	return unknown
}
