package lookml

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	reference    = lazy(`\$\{\s*([\w.]+)(?:::\w+)?\s*\}`)
	otherTable   = lazy(`\$\{\s*(\w+)\.SQL_TABLE_NAME\s*\}`)
	tableColumn  = lazy("\\$\\{TABLE\\}\\s*\\.\\s*(?:\"([^\"]+)\"|`([^`]+)`|\\[([^\\]]+)\\]|(\\w+))")
	onlyOfTable  = lazy(`^\s*\$\{TABLE\}\.\S+\s*$`)
	liquidFields = lazy(`\b([a-zA-Z_][\w.]*?)\._(?:value|rendered_value|parameter_value|in_query|is_selected|is_filtered)\b|\{%-?\s*(?:parameter|condition|date_start|date_end)\s+([\w.]+)`)
)

// derivedSchema stands for the schema in which Looker keeps a project's derived tables.
const derivedSchema = "looker_derived"

// derivedName names a view's derived table in a way that SQL can hold.
func (p *project) derivedName(o *object) sqlparse.Name {
	plain := func(text string) string {
		return strings.Map(func(r rune) rune {
			if r == '_' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
				return r
			}
			return '_'
		}, strings.ToLower(text))
	}
	return sqlparse.Name{Database: "project_" + plain(p.name), Schema: derivedSchema, Table: plain(strings.TrimPrefix(o.urn, p.urn(graph.KindSemanticModel, ""))) + "_derived"}
}

// withTables puts the names of other views' tables in some SQL.
func (p *project) withTables(sql *pair, depth int) string {
	return otherTable().ReplaceAllStringFunc(p.expand(sql.text), func(ref string) string {
		other := p.find("view", otherTable().FindStringSubmatch(ref)[1], sql.file)
		switch {
		case other == nil || depth > 2:
		case other.merged.get("derived_table") != nil:
			return p.derivedName(other).String()
		case other.merged.get("sql_table_name") != nil:
			if name := strings.Join(strings.Fields(p.withTables(other.merged.get("sql_table_name"), depth+1)), " "); len(name) < 1000 {
				return name
			}
		case !other.foreign:
			return other.name
		}
		return sqlflow.Unknown
	})
}

// tablesOf links a view to the tables that it may read, which Liquid can make several, and returns them.
func (p *project) tablesOf(o *object) (urns []string, unknown string) {
	script := sqlflow.Script{Dialect: p.dialect}
	at := cmp.Or(o.merged.get("derived_table"), o.merged.get("sql_table_name"), o.merged)
	switch text := p.withTables(at, 0); {
	case at.key == "derived_table" || strings.HasPrefix(strings.TrimSpace(text), "("):
		urns = []string{p.derivedTable(o, at)}
	case at.key != "":
		script.Text = "select 1 from " + text
		flow := sqlflow.Read(script)
		for _, s := range flow.Steps {
			for _, use := range s.Reads {
				if urn := flow.URN(use.Name); urn != "" && !slices.Contains(urns, urn) {
					urns = append(urns, urn)
				}
			}
		}
		if len(flow.Faults)+len(flow.Unnamed) > 0 {
			unknown = "the name of its table could not be worked out"
			p.Gap(graph.Gap{Code: graph.GapStatement, Subject: o.urn, Message: "the name of a view's table could not be worked out"}, at.file, at.line)
		}
	case o.foreign:
		unknown = "another project defines its table and some of its fields"
	case o.queried:
		urns = []string{script.URN(sqlparse.Name{Table: o.name})}
	}
	for _, urn := range urns {
		p.link(o.urn, graph.EdgeDependsOn, urn, at)
	}
	return urns, unknown
}

// derivedTable defines the table that a view's own SQL makes, or its query of an explore.
func (p *project) derivedTable(o *object, at *pair) string {
	name := p.derivedName(o)
	table := graph.Entity{URN: sqlflow.Script{Dialect: p.dialect}.URN(name), Name: name.Table, Source: source}
	values := map[string]any{graph.KeyMaterialized: "derived_table"}
	if query := at.get("explore_source"); query != nil {
		p.nativeTable(table, values, query)
		return table.URN
	}
	sql := cmp.Or(at.get("sql"), at.get("sql_create"), at.get("create_process").get("sql_step"), at)
	text := strings.ReplaceAll(p.withTables(sql, 0), "${SQL_TABLE_NAME}", name.String())
	flow := sqlflow.Read(sqlflow.Script{Text: text, Dialect: p.dialect, File: sql.file, Line: sql.line})
	steps := flow.Steps
	if len(steps) == 0 {
		steps = []sqlflow.Step{{Line: 1, Lineage: &sqlparse.Lineage{Open: true, Unknown: "its SQL could not be read"}}}
	}
	// What its fields name is what it has by a "*".
	var named []sqlflow.Column
	for _, f := range o.merged.all(namedBlocks...) {
		for _, column := range p.columnsOf(f) {
			named = append(named, sqlflow.Column{Name: column})
		}
	}
	values[graph.KeySQL] = sqlflow.Text(text)
	flow.Build(&p.Extract, table, values, steps, named)
	flow.Gaps(&p.Extract, table.URN)
	return table.URN
}

// nativeTable defines a derived table whose columns are an explore's fields.
func (p *project) nativeTable(table graph.Entity, values map[string]any, query *pair) {
	u := user{project: p, urn: table.URN, name: table.Name, explore: p.find("explore", query.text, query.file)}
	u.usesExplore(query.text, query)
	for _, c := range query.all("column", "derived_column") {
		urn := graph.ColumnURN(table.URN, c.text)
		p.Entities = append(p.Entities, graph.Entity{URN: urn, Type: graph.KindColumn, Name: c.text, Source: source})
		p.Edges = append(p.Edges, graph.Edge{Source: table.URN, Target: urn, Type: graph.EdgeContains})
		if p.Define(urn, c.file, c.line); c.key == "column" {
			field := cmp.Or(c.value("field"), c.text)
			if !strings.Contains(field, ".") && u.explore != nil {
				field = u.explore.baseAlias() + "." + field
			}
			u.feeds(field, urn, c)
		}
		for _, other := range query.all("column") {
			if strings.Contains(c.value("sql"), other.text) {
				p.link(graph.ColumnURN(table.URN, other.text), graph.EdgeFeeds, urn, c)
			}
		}
	}
	for _, filters := range query.all("filters", "bind_filters") {
		u.usesFilters(filters)
	}
	sqlflow.Describe(values, u.unknown)
	table.Type, table.Properties = graph.KindTable, graph.NewProperties(values)
	p.Entities = append(p.Entities, table)
	p.Define(table.URN, query.file, query.line)
}

// sqlOf lists the parameters of a field that hold SQL, those of its cases too.
func sqlOf(field *pair) (all []*pair) {
	for _, child := range field.pairs {
		if strings.HasPrefix(child.key, "sql") || child.key == "html" {
			all = append(all, child)
		} else if child.key == "case" || child.key == "when" {
			all = append(all, sqlOf(child)...)
		}
	}
	return all
}

// columnsOf lists the columns of its view's table that a field names. A dimension with no SQL has the column of its own name.
func (p *project) columnsOf(field *pair) (columns []string) {
	const table = "the_table"
	all := slices.DeleteFunc(sqlOf(field), func(sql *pair) bool { return sql.key == "html" })
	if len(all) == 0 && strings.HasPrefix(field.key, "dimension") && field.get("start_location_field") == nil {
		return []string{field.text}
	}
	for _, sql := range all {
		text := p.expand(sql.text)
		for _, m := range tableColumn().FindAllStringSubmatch(text, -1) {
			columns = append(columns, m[1]+m[2]+m[3]+m[4])
		}
		if onlyOfTable().MatchString(text) {
			continue
		}
		// A column may also be named without ${TABLE}.
		text = reference().ReplaceAllString(tableColumn().ReplaceAllString(text, sqlflow.Unknown), sqlflow.Unknown)
		for _, s := range sqlflow.Read(sqlflow.Script{Text: "select " + text + "\nfrom " + table, Dialect: p.dialect}).Steps {
			for _, c := range s.Columns {
				if strings.EqualFold(c.Table.Table, table) && sqlflow.Plain(c.Column) == c.Column {
					columns = append(columns, c.Column)
				}
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (p *project) view(o *object) {
	tables, unknown := p.tablesOf(o)
	for _, parent := range o.parents {
		p.link(o.urn, graph.EdgeReferences, parent.urn, o.merged)
	}
	for i, f := range o.merged.all(namedBlocks[:5]...) {
		urn, sql := graph.ColumnURN(o.urn, f.text), cmp.Or(f.get("sql"), f)
		values := map[string]any{"field_type": f.key, graph.KeyDataType: f.value("type"), "label": f.value("label"), graph.KeySQL: sqlflow.Text(f.value("sql"))}
		if !o.foreign {
			values[graph.KeyPosition] = i + 1
		}
		p.Entities = append(p.Entities, graph.Entity{URN: urn, Type: graph.KindColumn, Name: f.text, Description: f.value("description"), Source: source, Properties: graph.NewProperties(values)})
		p.Edges = append(p.Edges, graph.Edge{Source: o.urn, Target: urn, Type: graph.EdgeContains})
		p.Define(urn, f.file, f.line)
		for i := 0; i < len(tables) && (!o.foreign || len(sqlOf(f)) > 0); i++ {
			for _, column := range p.columnsOf(f) {
				p.link(graph.ColumnURN(tables[i], column), graph.EdgeFeeds, urn, sql)
			}
		}
		p.fieldReferences(o, f, urn)
	}
	values := map[string]any{graph.KeyProject: p.name, "label": o.merged.value("label")}
	sqlflow.Describe(values, unknown)
	p.Entities = append(p.Entities, graph.Entity{URN: o.urn, Type: graph.KindSemanticModel, Name: o.name + " view", Source: source, Properties: graph.NewProperties(values)})
}

// namesIn lists the fields that some SQL or HTML names, in LookML's way or in Liquid's.
func namesIn(text string) (names []string) {
	for _, m := range reference().FindAllStringSubmatch(text, -1) {
		if m[1] != "TABLE" && m[1] != "EXTENDED" && !strings.HasSuffix(m[1], "SQL_TABLE_NAME") {
			names = append(names, m[1])
		}
	}
	for _, m := range liquidFields().FindAllStringSubmatch(text, -1) {
		names = append(names, m[1]+m[2])
	}
	return names
}

// filtered lists the fields of a filters parameter, in either of its forms.
func filtered(filters *pair) (names []string) {
	if name := cmp.Or(filters.value("field"), filters.value("to_field")); name != "" {
		return []string{name}
	}
	for _, item := range filters.pairs {
		names = append(names, cmp.Or(item.key, item.text))
	}
	return names
}

// fieldReferences links a field to the others that it is made of.
func (p *project) fieldReferences(o *object, f *pair, urn string) {
	for _, at := range slices.Concat(sqlOf(f), f.all("filters", "list_field", "start_location_field", "end_location_field")) {
		names := namesIn(p.expand(at.text))
		if at.key == "filters" {
			names = filtered(at)
		} else if !holdsCode(at.key) {
			names = []string{at.text}
		}
		for _, name := range names {
			view := o
			if alias, field, qualified := strings.Cut(name, "."); qualified {
				if name = field; alias != o.name {
					view = p.viewCalled(alias, at.file)
				}
			}
			if view == nil { // it is another project's
				continue
			}
			field, exists := view.field(name)
			if !exists && at.key == "html" { // Liquid has other variables too
				continue
			}
			if p.link(graph.ColumnURN(view.urn, field), graph.EdgeFeeds, urn, at); !exists && !view.foreign && o.merged.get("extension") == nil {
				p.missing(o.urn, o.name+"."+f.text, "field "+view.name+"."+name, at.file, at.line)
			}
		}
	}
}

// viewCalled returns the view that has a name, or that some explore joins under it.
func (p *project) viewCalled(alias, file string) *object {
	return cmp.Or(p.find("view", alias, file), p.joinedAs[alias])
}

// field returns the name of the field that a name means, and whether the view has it.
// A dimension group stands for all its timeframes and intervals.
func (o *object) field(name string) (string, bool) {
	if name = strings.ToLower(name); o.fields[name] != nil {
		return name, true
	}
	for i, c := range name {
		if c != '_' {
			continue
		}
		if g := o.fields[name[:i]]; g != nil && g.key == "dimension_group" && g.value("type") != "duration" && offers(g.get("timeframes"), name[i+1:]) {
			return name[:i], true
		}
		if g := o.fields[name[i+1:]]; g != nil && g.value("type") == "duration" && offers(g.get("intervals"), strings.TrimSuffix(name[:i], "s")) {
			return name[i+1:], true
		}
	}
	if f := o.formerNames[name]; f != "" {
		return f, true
	}
	return name, false
}

// offers reports whether a list has an item. One that is absent offers all.
func offers(list *pair, item string) bool {
	return list == nil || slices.ContainsFunc(list.pairs, func(p *pair) bool { return p.text == item })
}
