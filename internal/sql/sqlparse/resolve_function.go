package sqlparse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// functionColumns are the columns of well-known table functions. An empty list
// is one column, named for the alias or the function.
var functionColumns = func() map[string][]string {
	columns := map[string][]string{}
	for functions, names := range map[string]string{
		"unnest generate_series range generate_subscripts regexp_split_to_table regexp_matches string_to_table json_object_keys jsonb_object_keys": "",
		"json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text string_split":                                 "value",
		"jsonb_each json_each_text jsonb_each_text each": "key value",
		"flatten":                              "seq key path index value this",
		"split_to_table strtok_split_to_table": "seq index value",
		"openjson":                             "key value type",
		"numbers":                              "number",
	} {
		for function := range words(functions) {
			columns[function] = strings.Fields(names)
		}
	}
	return columns
}()

var pureFunctions = words(`generator explode explode_outer posexplode posexplode_outer inline inline_outer stack nodes unpivot sequence values
	variant_explode parse_url_tuple xmltable glob file url s3 gcs aclexplode ts_debug`)

// readsNoTable reports whether a table function is known to make its rows from its arguments or from files.
func readsNoTable(function string) bool {
	_, known := functionColumns[function]
	return known || pureFunctions[function] || strings.HasPrefix(function, "json") || strings.HasPrefix(function, "read_") ||
		strings.HasPrefix(function, "pg_") || strings.HasSuffix(function, "_scan") && function != "result_scan"
}

// function resolves a table function.
func (r *resolver) function(s *source, sc *scope) *relation {
	args := r.values(s.args, sc)
	all := &node{kind: computed, inputs: args}
	if len(args) > 0 {
		all.text = s.args[0].text
	}
	takesTable := slices.ContainsFunc(s.args, func(e *expr) bool { return len(e.queries) > 0 })
	switch {
	case s.quoted != nil:
		rel := r.quoted(s)
		if s.function != "crosstab" {
			return rel.renamed(s.columns)
		}
		all.inputs = append(append(slices.Clip(args), rel.rows), rel.whole()...)
	case !takesTable && !readsNoTable(s.function):
		all = doubt(fmt.Sprintf("which tables %s(…) on line %d reads is not known", s.function, r.line(s.pos)), all)
	case s.function == "unnest" && len(args) == 1 && s.columns == nil:
		return r.unnest(s, args[0], all)
	}
	rel := &relation{rows: decide(Join, all)}
	names, known := functionColumns[s.function]
	if known && len(names) == 0 {
		if names = []string{cmp.Or(s.alias, s.function)}; r.dialect == DuckDB {
			names[0] = s.function
		}
		known = len(args) == 1 || s.function != "unnest"
	}
	if s.function == "openjson" && s.columns != nil {
		names = nil
	}
	// A map gives two columns and an array of rows several, so only equal numbers pair names with arguments.
	given := len(s.columns)
	if s.ordinal == "ordinality" && r.dialect == Trino || s.ordinal == "ordinality" && given == len(args)+1 {
		given--
	}
	paired := s.function == "unnest" && given == len(args) && r.dialect != DuckDB
	numbered := s.ordinal != "" && (len(s.columns) <= max(len(names), len(args)) || s.ordinal != "ordinality")
	names = append(slices.Clone(s.columns), names[min(len(names), len(s.columns)):]...)
	if numbered {
		names = append(names, s.ordinal)
	}
	for i, name := range names {
		n := all
		if paired && i < len(args) {
			n = r.elementOf(args[i], all.text)
		}
		rel.columns = append(rel.columns, newColumn(r.dialect.fold(name), n))
	}
	if !known && s.columns == nil && s.function != "generator" {
		reason := fmt.Sprintf("the columns of %s(…) on line %d are not known", s.function, r.line(s.pos))
		rel.rest = newRest(reason, func(string) *node { return all })
	}
	return rel
}

// quoted resolves the query or the table that a function is given as a string.
func (r *resolver) quoted(s *source) *relation {
	defer func(line func(int) int, ctes map[string][]*binding) { r.line, r.ctes = line, ctes }(r.line, r.ctes)
	line := r.line(s.pos)
	if r.line = func(int) int { return line }; !r.dialect.in(DuckDB, Snowflake, Databricks) {
		r.ctes = map[string][]*binding{}
	}
	return r.query(s.quoted, nil, nil)
}

// elementOf returns the node of any element of an array.
func (r *resolver) elementOf(array *node, text string) *node {
	step := func(n *node) *node {
		return &node{kind: computed, text: text, inputs: []*node{n}, fields: n.fields, dataType: n.dataType}
	}
	element := step(array)
	if array.fields != nil {
		element.fields = r.mapFields(array.fields, step)
	}
	return element
}

// unnest resolves the UNNEST of one array. Its alias stands for the element, and the fields of a struct are columns.
func (r *resolver) unnest(s *source, array, all *node) *relation {
	element := r.elementOf(array, all.text)
	rel := &relation{rows: decide(Join, all), element: element}
	spreads := r.dialect.in(BigQuery, Redshift, Trino)
	if spreads && element.fields != nil {
		rel.columns, rel.rest = slices.Clone(element.fields.columns), element.fields.rest
	} else if r.dialect == DuckDB {
		rel.columns = []column{newColumn(s.function, element)}
	} else {
		rel.columns = []column{newColumn(r.dialect.fold(cmp.Or(s.alias, s.function)), element)}
	}
	if spreads && element.fields == nil && !s.args[0].scalar && mayHaveFields(array.dataType) {
		rel.rest = newRest(fmt.Sprintf("the columns of unnest(…) on line %d are not known", r.line(s.pos)), func(string) *node { return element })
	}
	if s.ordinal != "" {
		rel.columns = append(rel.columns, newColumn(r.dialect.fold(s.ordinal), all))
	}
	return rel
}

// arrayJoin resolves ClickHouse's ARRAY JOIN. An array with no alias gives its name to its elements.
func (r *resolver) arrayJoin(s *source, sc *scope, rows *node) {
	added := &relation{}
	for _, it := range s.arrays {
		element := r.elementOf(r.value(it.expr, sc), "ARRAY JOIN "+it.expr.text)
		rows.inputs = append(rows.inputs, decide(Join, element))
		if c := newColumn(it.name, element); sc.all.known(c.key) == nil {
			added.columns = append(added.columns, c)
		}
		sc.keep(map[string]*node{lower(it.name): element})
	}
	sc.tables = append(sc.tables, table{relation: added}) // * does not give them
}

// generated returns the columns of a function in a select list that names its own, or nil if it is no such function.
func (r *resolver) generated(e *expr, n *node) *relation {
	var names string
	switch generator := strings.TrimSuffix(e.function, "_outer"); {
	case r.dialect == DuckDB && generator == "unnest", r.dialect == ClickHouse && generator == "untuple":
	case r.dialect != Databricks:
		return nil
	case generator == "explode" || generator == "posexplode":
		if names = "col"; len(n.inputs) != 1 || n.inputs[0].dataType == "" {
			names = ""
		} else if strings.HasPrefix(lower(n.inputs[0].dataType), "map") {
			names = "key value"
		}
		if names != "" && generator == "posexplode" {
			names = "pos " + names
		}
	case generator != "inline" && generator != "stack" && generator != "json_tuple":
		return nil
	}
	rel := &relation{}
	for name := range strings.FieldsSeq(names) {
		rel.columns = append(rel.columns, newColumn(name, n))
	}
	if names == "" {
		rel.rest = newRest("the columns that "+e.function+"(…) gives are not known", func(string) *node { return n })
	}
	return rel
}
