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
	} {
		for function := range words(functions) {
			columns[function] = strings.Fields(names)
		}
	}
	return columns
}()

// function resolves a table function, all of whose columns come from its arguments.
func (r *resolver) function(s *source, sc *scope) *relation {
	args := r.values(s.args, sc)
	all := &node{kind: computed, inputs: args}
	if len(args) > 0 {
		all.text = s.args[0].text
	}
	rel := &relation{rows: decide(Join, all)}
	names, known := functionColumns[s.function]
	if known && len(names) == 0 {
		if names = []string{cmp.Or(s.alias, s.function)}; r.dialect == DuckDB {
			names[0] = s.function
		}
		// The elements may be structs, whose fields then are columns too.
		known = s.function != "unnest" || !r.dialect.in(BigQuery, Redshift)
	}
	if s.function == "openjson" && s.columns != nil {
		names = nil
	}
	if s.ordinal != "" && (len(s.columns) <= max(len(names), len(args)) || s.ordinal != "ordinality") {
		names = append(slices.Clone(names), s.ordinal)
	}
	names = append(slices.Clone(s.columns), names[min(len(names), len(s.columns)):]...)
	for i, name := range names {
		n := all
		if s.function == "unnest" && len(args) > 1 && i < len(args) && r.dialect != DuckDB {
			n = &node{kind: computed, text: all.text, inputs: args[i : i+1]}
		}
		rel.columns = append(rel.columns, newColumn(r.dialect.fold(name), n))
	}
	if !known && s.columns == nil && s.function != "generator" {
		reason := fmt.Sprintf("the columns of %s(…) on line %d are not known", s.function, r.line(s.pos))
		rel.rest = newRest(reason, func(string) *node { return all })
	}
	return rel
}
