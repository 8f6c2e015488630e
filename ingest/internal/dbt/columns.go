package dbt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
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
	name, description, dataType string
	position                    int // from 1; 0 if the warehouse did not list it
	order                       int // from 1; 0 if the model's SQL is not known to make it
	documented                  bool
	stale                       bool // the model's SQL is known not to make it
	tags, meta                  []loose
}

// column returns the column of this name in any letter case, which it adds if need be.
func (r *resource) column(name string) *column {
	key := strings.ToLower(name)
	if r.columns[key] == nil {
		if r.columns == nil {
			r.columns = map[string]*column{}
		}
		r.columns[key] = &column{name: name}
	}
	return r.columns[key]
}

// gatherColumns joins the columns that the manifest documents with those that
// the warehouse listed, now or at an earlier import.
func (p *project) gatherColumns(r *resource) {
	if r.entityType() != "table" {
		return
	}
	for _, n := range r.nodes {
		for _, key := range slices.Sorted(maps.Keys(n.Columns)) {
			docs := n.Columns[key]
			c := r.column(unquoted(cmp.Or(docs.Name, key)))
			c.description, c.dataType = cmp.Or(c.description, docs.Description), cmp.Or(c.dataType, docs.DataType)
			c.documented = true
			c.tags, c.meta = append(c.tags, docs.Tags, docs.Config.Tags), append(c.meta, docs.Meta, docs.Config.Meta)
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
		if position, err := strconv.Atoi(was.Properties.Get("position")); err == nil && was.Properties.Get("inferred") == "" {
			listed(was.Name, was.Properties.Get("data_type"), was.Description, position)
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
		names = strings.FieldsFunc(stringLiteral.ReplaceAllString(expression, " "), func(r rune) bool { return !inIdentifier(r) })
	}
	for _, name := range names {
		if table.columns[strings.ToLower(name)] != nil {
			p.link(from.urn, typ, graph.ColumnURN(table.urn, name))
		}
	}
}

func (p *project) writeColumns(r *resource) {
	for _, key := range slices.Sorted(maps.Keys(r.columns)) {
		c, urn := r.columns[key], graph.ColumnURN(r.urn, key)
		values := map[string]any{"data_type": c.dataType}
		if c.position > 0 {
			values["position"] = c.position
		} else if r.catalogued {
			values["in_warehouse"] = false
		} else if c.order > 0 && r.derived {
			values["position"], values["inferred"] = c.order, true
		}
		if c.stale {
			values["in_sql"] = false
		}
		if len(c.tags) > 0 {
			values["tags"], values["meta"] = mergeTags(c.tags), mergeMeta(c.meta)
		}
		p.batch.Entities = append(p.batch.Entities, graph.Entity{
			URN: urn, Type: "column", Name: c.name, Description: prose(c.description), Source: source, Properties: graph.NewProperties(values),
		})
		p.batch.Edges = append(p.batch.Edges, graph.Edge{Source: r.urn, Target: urn, Type: "contains"})
	}
}
