package dbt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const (
	// inlined begins the name under which dbt puts an ephemeral model into another's SQL.
	inlined = "__dbt__cte__"
	// elsewhere is the schema in which rendered SQL names, by its unique_id, a node that the project lacks.
	elsewhere = "dbt_node"
)

// relation is what ref, source and this give.
type relation struct {
	c     *codebase
	parts [3]string // database, schema and identifier
	node  *node     // nil if it is none of the project's
}

var relationParts = []string{"database", "schema", "identifier"}

func (t relation) String() string {
	if t.isInlined() {
		return inlined + t.node.Name
	}
	var quoted []string
	for _, part := range t.parts {
		if part != "" {
			quoted = append(quoted, t.c.quoted(part))
		}
	}
	return strings.Join(quoted, ".")
}

func (t relation) isInlined() bool { return t.node != nil && t.node.Config.Materialized == "ephemeral" }

func (t relation) Attr(name string) (jinja.Value, bool) {
	switch name {
	case "database", "project":
		return t.parts[0], true
	case "schema", "dataset":
		return t.parts[1], true
	case "identifier", "name", "table":
		return t.parts[2], true
	case "is_cte":
		return t.isInlined(), true
	case "is_table", "is_view":
		return (t.node != nil && t.node.Config.Materialized == "view") == (name == "is_view"), true
	case "type":
		return "table", true
	case "metadata":
		return jinja.NewDict("type", "Relation"), true
	case "get":
		return jinja.Func(func(a jinja.Args) jinja.Value { v, _ := t.Attr(a.Text(0, "key")); return v }), true
	case "render":
		return constant(t.String()), true
	case "quote":
		return constant(t), true
	case "include", "replace_path":
		return jinja.Func(func(a jinja.Args) jinja.Value {
			changed := t
			for i, part := range relationParts {
				if v, given := a.Named.Lookup(part); given && name == "replace_path" {
					changed.parts[i], changed.node = jinja.Text(v), nil
				} else if given && !jinja.Truth(v) {
					changed.parts[i] = ""
				}
			}
			return changed
		}), true
	}
	return nil, false
}

func (c *codebase) quoted(name string) string {
	mark := `"`
	if slices.Contains([]sqlparse.Dialect{sqlparse.BigQuery, sqlparse.Databricks, sqlparse.MySQL}, c.target.dialect) {
		mark = "`"
	}
	return mark + strings.ReplaceAll(unquoted(name), mark, "") + mark
}

func (c *codebase) relationOf(n *node) relation {
	return relation{c, [3]string{n.Database, cmp.Or(n.Schema, c.target.schema), cmp.Or(n.Identifier, n.Alias, n.Name)}, n}
}

// relationFor is ref and source.
func (r *rendering) relationFor(ref reference) jinja.Value {
	if !ref.isKnown() {
		return r.Unknown("the name of a table")
	}
	if r.references = append(r.references, ref); r.project == nil {
		return relation{c: r.codebase, parts: [3]string{r.target.database, r.target.schema, ref.name}}
	} else if n := r.resolve(ref, r.pkg.name); n != nil {
		return r.relationOf(n)
	}
	// Some dialects would take a dot in a quoted name for the end of a part.
	return relation{c: r.codebase, parts: [3]string{"", elsewhere, strings.ReplaceAll(r.idOf(ref, r.pkg.name), ".", "/")}}
}

func (r *rendering) newRelation(a jinja.Args) jinja.Value {
	t := relation{c: r.codebase}
	for i, part := range relationParts {
		t.parts[i] = a.Text(i, part)
	}
	if r.project != nil {
		if table := r.project.compiledAs[folded(sqlparse.Name{Database: t.parts[0], Schema: t.parts[1], Table: t.parts[2]})]; table != nil {
			t.node = table.node
		}
	}
	return t
}

// adapter returns a member of dbt's adapter. The project's own tables are taken to exist, with the columns that their SQL gives.
func (r *rendering) adapter(name string, in *macro) jinja.Func {
	return func(a jinja.Args) jinja.Value {
		switch name {
		case "dispatch":
			if m := r.dispatch(a.Text(0, "macro_name"), a.Text(1, "macro_namespace"), r.pkg, in); m != nil {
				return r.use(m, in)
			}
			return r.Unknown(strings.TrimPrefix(a.Text(1, "macro_namespace")+"."+a.Text(0, "macro_name"), "."))
		case "type":
			return r.target.kind
		case "quote":
			return r.quoted(a.Text(0, "identifier"))
		case "get_relation":
			t := r.newRelation(a).(relation)
			if t.node == r.node && r.node != nil { // which is how a macro asks whether this run is incremental
				if r.askedIfIncremental = true; !r.incremental {
					return nil
				}
			} else if t.node == nil && r.project != nil {
				r.Guess(r.Unknown("adapter.get_relation"))
			}
			return t
		case "get_columns_in_relation":
			return r.columnsOf(a.Get(0, "relation", nil), in)
		case "knows_columns": // only the built-in macros ask this
			table := r.tableOf(a.Get(0, "relation", nil))
			return table != nil && table.closed()
		}
		return r.Unknown("adapter." + name)
	}
}

func (r *rendering) tableOf(v jinja.Value) *resource {
	if t, ok := v.(relation); ok && t.node != nil && r.project != nil {
		return r.project.byID[t.node.id]
	}
	return nil
}

func (r *rendering) columnsOf(v jinja.Value, in *macro) jinja.Value {
	columns, table := &jinja.List{}, r.tableOf(v)
	if r.variable = true; r.project == nil {
		return columns
	}
	if table != nil {
		for _, name := range table.columnNames() {
			if !strings.Contains(name, ".") { // a struct's field
				columns.Items = append(columns.Items, r.column(name, table.columns[strings.ToLower(name)].dataType))
			}
		}
	}
	if r.Spend(8 * len(columns.Items)); table != nil && table.closed() {
		return columns
	}
	asker := "adapter.get_columns_in_relation"
	if in != nil {
		asker = in.pkg.name + "." + strings.TrimPrefix(in.Name, "default__")
	}
	if len(columns.Items) == 0 {
		return r.Unknown(asker)
	}
	r.Guess(r.Unknown(asker))
	return columns
}

// column is dbt's Column. A type that only the warehouse knows is written as text, and is unknown if a macro tests it.
func (r *rendering) column(name, dataType string) object {
	kinds := map[string][]string{
		"is_string": {"char", "text", "string"}, "is_integer": {"int"}, "is_float": {"float", "double", "real"},
		"is_numeric": {"numeric", "decimal"}, "is_number": {"int", "float", "double", "real", "num", "decimal"},
	}
	return func(member string) jinja.Value {
		switch member {
		case "name", "column":
			return name
		case "quoted":
			return r.quoted(name)
		case "dtype", "data_type":
			if dataType == "" {
				return r.Unknown(columnType)
			}
			return dataType
		case "string_size":
			return constant(256)
		}
		if kinds[member] == nil || dataType == "" {
			return r.Unknown(columnType)
		}
		return constant(slices.ContainsFunc(kinds[member], func(word string) bool { return strings.Contains(strings.ToLower(dataType), word) }))
	}
}

// columnType names the unknown type of a column, which hides no lineage where it is only printed.
const columnType = "a column's type"

func (r *rendering) api() jinja.Value {
	create := jinja.Func(func(a jinja.Args) jinja.Value { return r.column(a.Text(0, "column"), a.Text(1, "dtype")) })
	members := jinja.NewDict(
		"create", create, "string_type", constant("varchar"), "numeric_type", constant("numeric"),
		"translate_type", jinja.Func(func(a jinja.Args) jinja.Value { return a.Text(0, "dtype") }),
	)
	return jinja.NewDict(
		"Relation", jinja.NewDict("create", jinja.Func(r.newRelation)),
		"Column", callable{func(name string) jinja.Value { return members.Get(name) }, create},
	)
}
