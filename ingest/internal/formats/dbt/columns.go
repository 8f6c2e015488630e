package dbt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// catalog is catalog.json: what the warehouse said it holds.
type catalog struct {
	Metadata       metadata
	Nodes, Sources map[string]catalogTable
}

type catalogTable struct {
	Metadata struct {
		Comment string `json:"comment"`
	} `json:"metadata"`
	Columns map[string]struct {
		Type    string `json:"type"`
		Index   int    `json:"index"`
		Comment string `json:"comment"`
	} `json:"columns"`
	Stats loose `json:"stats"`
}

// table returns what the catalog lists for a resource under any of its nodes.
func (c *catalog) table(r *resource) catalogTable {
	for _, n := range r.nodes {
		if t, ok := c.Nodes[n.id]; ok {
			return t
		} else if t, ok := c.Sources[n.id]; ok {
			return t
		}
	}
	return catalogTable{}
}

type column struct {
	urn, name, description, dataType string
	position                         int // from 1; 0 if the warehouse did not list it
	order                            int // from 1; 0 if the model's SQL is not known to make it
	documented                       bool
	stale                            bool // the model's SQL is known not to make it
	tags, meta                       []loose
	site                             graph.Site // of its YAML
}

// column returns the column of this name in any letter case, which it adds if need be.
func (r *resource) column(name string) *column {
	key := strings.ToLower(name)
	if r.columns[key] == nil {
		if r.columns == nil {
			r.columns = map[string]*column{}
		}
		c := &column{urn: graph.ColumnURN(r.urn, key)}
		// The name may be a piece of a long query, which it should not keep in memory.
		if c.name = c.urn[len(r.urn)+1:]; c.name != name {
			c.name = strings.Clone(name)
		}
		r.columns[key] = c
	}
	return r.columns[key]
}

// gatherColumns joins the columns that the manifest documents with those that
// the warehouse listed, now or at an earlier import.
func (p *project) gatherColumns(r *resource) {
	if r.entityType() != graph.KindTable {
		return
	}
	for _, n := range r.nodes {
		for _, key := range slices.Sorted(maps.Keys(n.Columns)) {
			docs := n.Columns[key]
			c := r.column(unquoted(cmp.Or(docs.Name, key)))
			c.description, c.dataType = cmp.Or(c.description, docs.Description), cmp.Or(c.dataType, docs.DataType)
			c.documented, c.site = true, cmp.Or(c.site, docs.site)
			if cmp.Or(docs.Tags, docs.Config.Tags, docs.Meta, docs.Config.Meta) != "" {
				c.tags, c.meta = append(c.tags, docs.Tags, docs.Config.Tags), append(c.meta, docs.Meta, docs.Config.Meta)
			}
		}
		n.Columns = nil
	}
	listed := func(name, dataType, comment string, position int) {
		c := r.column(name)
		c.description, c.dataType, c.position = cmp.Or(c.description, comment), cmp.Or(dataType, c.dataType), position
		r.catalogued = true
	}
	columns := p.catalog.table(r).Columns
	names := slices.SortedFunc(maps.Keys(columns), func(a, b string) int {
		return cmp.Or(columns[a].Index-columns[b].Index, cmp.Compare(a, b))
	})
	for i, name := range names {
		listed(name, columns[name].Type, columns[name].Comment, i+1)
	}
	if len(columns) > 0 || !r.previous.sameSQL {
		return
	}
	for _, was := range r.previous.columns {
		if position, err := strconv.Atoi(was.Properties.Get(graph.KeyPosition)); err == nil && was.Properties.Get(graph.KeyInferred) == "" {
			listed(was.Name, was.Properties.Get(graph.KeyDataType), was.Description, position)
		}
	}
}

var stringLiteral = regexp.MustCompile(`'[^']*'`)

// linkColumns links a resource to the columns of a table that an SQL expression names.
func (p *project) linkColumns(from *resource, typ string, table *resource, expression string) {
	expression = unquoted(strings.TrimSpace(expression))
	names := []string{expression}
	switch word := strings.ToLower(expression); {
	case table.columns[word] != nil:
	case isIdentifier(word) && !table.closed() && !slices.Contains([]string{"true", "false", "null"}, word):
		table.column(expression) // undocumented, yet it must exist
	default:
		p.noteMissing(from, table, expression)
		names = strings.FieldsFunc(stringLiteral.ReplaceAllString(expression, " "), func(r rune) bool { return !inIdentifier(r) })
	}
	for _, name := range names {
		if table.columns[strings.ToLower(name)] != nil {
			p.link(from.urn, typ, graph.ColumnURN(table.urn, name))
		}
	}
}

// columnFacts are a column's properties, other than its tags and meta.
type columnFacts struct {
	dataType                  string
	position                  int
	unlisted, inferred, stale bool
}

func (f columnFacts) properties(tags, meta []loose) graph.Properties {
	values := map[string]any{graph.KeyDataType: f.dataType, graph.KeyTags: mergeTags(tags), graph.KeyMeta: mergeMeta(meta)}
	if f.position > 0 {
		values[graph.KeyPosition] = f.position
	}
	if f.unlisted {
		values[graph.KeyInWarehouse] = false
	}
	if f.inferred {
		values[graph.KeyInferred] = true
	}
	if f.stale {
		values[graph.KeyInSQL] = false
	}
	return graph.NewProperties(values)
}

// noteMissing records the columns that an expression names and a table does not
// have. A data test is judged by its SQL instead.
func (p *project) noteMissing(from, table *resource, expression string) {
	if from.Kind == "test" || !table.closed() || expression == "" {
		return
	}
	l, err := sqlparse.Trace("select "+expression+"\nfrom "+table.name, p.dialect,
		func(sqlparse.Name) sqlparse.Relation { return sqlparse.Relation{Columns: table.columnNames()} })
	if err != nil { // it may be Jinja
		return
	}
	for _, m := range l.Missing {
		from.missing = append(from.missing, graph.ColumnURN(table.urn, m.Column))
	}
}

func (p *project) writeColumns(r *resource) {
	for _, key := range slices.Sorted(maps.Keys(r.columns)) {
		c := r.columns[key]
		facts := columnFacts{dataType: c.dataType, position: c.position, unlisted: c.position == 0 && r.catalogued, stale: c.stale}
		if c.position == 0 && !r.catalogued && c.order > 0 && r.derived {
			facts.position, facts.inferred = c.order, true
		}
		properties, known := p.plain[facts]
		if len(c.tags) > 0 {
			properties = facts.properties(c.tags, c.meta)
		} else if !known {
			properties = facts.properties(nil, nil)
			p.plain[facts] = properties
		}
		p.batch.Entities = append(p.batch.Entities, graph.Entity{
			URN: c.urn, Type: graph.KindColumn, Name: c.name, Description: p.kept.prose(c.description), Source: source, Properties: properties,
		})
		p.batch.Edges = append(p.batch.Edges, graph.Edge{Source: r.urn, Target: c.urn, Type: graph.EdgeContains})
	}
}
