package datause

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// catalog is the tables of a graph, each looked at once however many files use it.
type catalog struct {
	g      *graph.Graph
	tables map[graph.ID]*table
}

type table struct {
	id        graph.ID
	platform  string
	qualifier string // its database and schema, as far as they are known
	sites     []graph.Site
	columns   map[string]graph.ID // by their names in lower case
	fields    map[string]graph.ID // by their names in code
	relations map[string]string
}

// match is a table that a name may mean.
type match struct {
	*table
	doubt string
}

func newCatalog(g *graph.Graph) *catalog { return &catalog{g, map[graph.ID]*table{}} }

func (t *table) column(name string) graph.ID { return t.columns[strings.ToLower(name)] }

func (t *table) field(name string) graph.ID { return t.fields[name] }

func (c *catalog) table(id graph.ID) *table {
	if t := c.tables[id]; t != nil {
		return t
	}
	t := &table{id: id, sites: c.g.Sites(id), columns: map[string]graph.ID{}, fields: map[string]graph.ID{}, relations: map[string]string{}}
	c.tables[id] = t
	name := strings.TrimPrefix(graph.PlainName(c.g.Entity(id).URN), "table:")
	if platform, rest, ok := strings.Cut(name, "/"); ok {
		t.platform, name = platform, rest
	}
	t.qualifier = strings.ToLower(name[:max(0, strings.LastIndexByte(name, '.'))])
	for _, a := range c.g.Assertions(id) {
		for field, model := range gjson.Parse(a.Properties.Get(graph.KeyRelations)).ForEach {
			t.relations[field.Str] = cmp.Or(t.relations[field.Str], model.Str)
		}
	}
	for _, column := range c.g.Columns(id) {
		if c.g.Placeholder(column) { // an edge that outlived it must not keep it in use
			continue
		}
		name := c.g.Entity(column).Name
		if t.columns[strings.ToLower(name)] = column; t.fields[name] == graph.None {
			t.fields[name] = column
		}
		for _, a := range c.g.Assertions(column) {
			for _, field := range a.Properties.List(graph.KeyFields) {
				t.fields[field] = column
			}
		}
	}
	return t
}

func (c *catalog) described(ids []graph.ID) (tables []*table) {
	for _, id := range ids {
		if c.g.Type(id) == graph.KindTable && !c.g.Placeholder(id) {
			tables = append(tables, c.table(id))
		}
	}
	return tables
}

// tablesNamed returns the tables that SQL may mean by a name.
func (l *linker) tablesNamed(n tableName, dialect sqlparse.Dialect) []match {
	schema := strings.ToLower(n.Schema)
	inSchema := func(t *table) bool { return strings.HasSuffix("."+t.qualifier, "."+schema) }
	tables := slices.DeleteFunc(l.described(l.g.Named(n.Name)), func(t *table) bool {
		return schema != "" && !strings.Contains(schema, hole) && t.qualifier != "" && !inSchema(t)
	})
	if own := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return !l.owns(t) }); len(own) > 0 {
		return l.nearest(prefer(own, func(t *table) bool { return dialect != sqlparse.Generic && t.platform == string(dialect) }))
	}
	// Another repository's table is meant only if nothing else could be.
	switch {
	case len(tables) != 1:
		return nil
	case schema == "" || !inSchema(tables[0]):
		return []match{{tables[0], doubtForeign}}
	}
	return []match{{table: tables[0]}}
}

// model returns the tables that a class or constant of the file's own repository may stand for.
func (l *linker) model(name string) []match {
	found, done := l.models[name]
	if !done {
		tables := slices.DeleteFunc(l.described(l.g.Claimants(naming.Model(name))), func(t *table) bool { return !l.owns(t) })
		found = l.nearest(prefer(tables, func(t *table) bool {
			return l.Modules[name] != "" && slices.ContainsFunc(t.sites, func(s graph.Site) bool { return strings.Contains("/"+s.Path, "/"+l.Modules[name]) })
		}))
		l.models[name] = found
	}
	return found
}

// owns reports whether the file's repository defines a table. One with no site, such as a running database's, is everybody's.
func (l *linker) owns(t *table) bool {
	return len(t.sites) == 0 || slices.ContainsFunc(t.sites, func(s graph.Site) bool { return s.Repository == l.repository })
}

// prefer keeps the tables that pass a test, if any does.
func prefer(tables []*table, test func(*table) bool) []*table {
	if !slices.ContainsFunc(tables, test) {
		return tables
	}
	return slices.DeleteFunc(tables, func(t *table) bool { return !test(t) })
}

// nearest keeps the tables that are defined in the innermost of the file's folders that has any.
func (l *linker) nearest(tables []*table) (found []match) {
	for dir := path.Dir(l.File); dir != path.Dir(dir) && len(tables) > 1; dir = path.Dir(dir) {
		isNear := func(t *table) bool {
			return slices.ContainsFunc(t.sites, func(s graph.Site) bool { return strings.HasPrefix(s.Path, dir+"/") })
		}
		if slices.ContainsFunc(tables, isNear) {
			tables = prefer(tables, isNear)
			break
		}
	}
	for _, t := range tables {
		m := match{table: t}
		// A project may keep one table on several platforms, and its code then serves them all.
		if slices.ContainsFunc(tables, func(other *table) bool { return other != t && other.platform == t.platform }) {
			m.doubt = doubtNamesake
		}
		found = append(found, m)
	}
	return found
}
