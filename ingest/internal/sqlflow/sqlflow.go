// Package sqlflow says how a script of SQL moves data, for the readers that find
// SQL in a file, a task or a derived table. It bears placeholders and light
// templating, sees through temporary tables, and makes the records.
package sqlflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// Script is some SQL, and where it is written.
type Script struct {
	Text    string
	Dialect sqlparse.Dialect
	File    string // "" for the reader's input
	Line    int    // of the start of Text; 0 is 1
	// Values fill placeholders, by what the braces hold, such as "params.table".
	Values map[string]string
	// Database, if set, completes the names that have only a schema.
	Database string
	// Lookup, if set, describes the tables that the script reads.
	Lookup func(sqlparse.Name) sqlparse.Relation
}

// Step is a statement that writes a lasting table, or returns rows.
type Step struct {
	Line    int
	Target  sqlparse.Name // zero for a query
	Verb    sqlparse.Verb
	Kind    sqlparse.Kind
	Text    string
	Reads   []sqlparse.TableUse
	Columns []sqlparse.ColumnUse
	// Lineage is never nil.
	Lineage *sqlparse.Lineage
}

// Flow is what a script does. Its lines count from the start of the script.
type Flow struct {
	Script
	Steps []Step
	// Faults are the statements that were not understood.
	Faults []*sqlparse.Error
	// Unnamed are the lines at which a table's name is filled in when the script runs.
	Unnamed []int
}

var opening = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\A(\s|\(|--[^\n]*\n|/\*.*?\*/)*((begin|use|set|drop|alter)\b[^;]*;\s*)*(select\s.*\bfrom\s+\S|with\s+(recursive\s+)?\S+\s+as\s*\(|insert\s+(into|overwrite)\s|` +
		`merge\s+into\s|update\s+\S+(\s+\w+){0,2}\s+set\s|delete\s+from\s|truncate\s+table\s|copy\s+(into\s+\S+|\S+)\s*(\(|from\s)|create\s+(\w+\s+){0,4}(table|view)\s)`)
})

// IsSQL reports whether a string of a program looks like a statement that touches rows.
func IsSQL(text string) bool { return len(text) > 12 && opening().MatchString(text) }

// Read follows a script. Each branch of a template adds its steps.
func Read(s Script) *Flow {
	f := &Flow{Script: s}
	for _, text := range variants(s.Text, s.Values) {
		temporary := map[string]Step{}
		for _, a := range accesses(text, s) {
			f.add(a, temporary)
		}
	}
	slices.Sort(f.Unnamed)
	f.Unnamed = slices.Compact(f.Unnamed)
	return f
}

// accesses reads SQL in its dialect or, where that was a poor guess, in one that understands all of it.
func accesses(text string, s Script) []sqlparse.Access {
	faulty := func(a sqlparse.Access) bool { return a.Err != nil }
	first := sqlparse.Accesses(text, s.Dialect, s.Lookup)
	if slices.ContainsFunc(first, faulty) && !IsDistinct(s.Dialect) {
		for _, d := range []sqlparse.Dialect{sqlparse.BigQuery, sqlparse.Generic, sqlparse.Databricks, sqlparse.Snowflake} {
			if other := sqlparse.Accesses(text, d, s.Lookup); len(other) > 0 && !slices.ContainsFunc(other, faulty) {
				return other
			}
		}
	}
	return first
}

func (f *Flow) add(a sqlparse.Access, temporary map[string]Step) {
	step := Step{Line: a.Line, Text: a.Text, Columns: a.Columns}
	for _, use := range a.Reads {
		if made, ok := temporary[key(use.Name)]; ok {
			step.Reads, step.Columns = appendNew(step.Reads, made.Reads), appendNew(step.Columns, made.Columns)
		} else {
			step.Reads = append(step.Reads, use)
			f.noteUnnamed(use)
		}
	}
	traced := func(l *sqlparse.Lineage) *sqlparse.Lineage {
		if a.Err != nil {
			return &sqlparse.Lineage{Open: true, Unknown: "its SQL could not be read: " + Plain(a.Err.Message)}
		}
		return through(cmp.Or(l, &sqlparse.Lineage{}), a, temporary)
	}
	if a.Err != nil && !slices.ContainsFunc(f.Faults[max(0, len(f.Faults)-mostVariants):], func(e *sqlparse.Error) bool { return e.Line == a.Err.Line }) {
		f.Faults = append(f.Faults, a.Err)
	}
	if len(a.Writes) == 0 {
		step.Lineage = traced(a.Result)
		f.Steps = append(f.Steps, step)
	}
	for _, w := range a.Writes {
		step.Target, step.Verb, step.Kind, step.Lineage = w.Name, w.Verb, w.Kind, traced(w.Lineage)
		if made, again := temporary[key(w.Name)]; again && w.Verb != sqlparse.Create {
			made.Reads, made.Columns = appendNew(made.Reads, step.Reads), appendNew(made.Columns, step.Columns)
			both := *made.Lineage
			both.Columns, both.Conditions = slices.Concat(both.Columns, step.Lineage.Columns), appendNew(both.Conditions, step.Lineage.Conditions)
			both.Unknown, made.Lineage = cmp.Or(both.Unknown, step.Lineage.Unknown), &both
			temporary[key(w.Name)] = made
		} else if w.Temporary || strings.HasPrefix(w.Name.Table, "#") {
			temporary[key(w.Name)] = step
		} else {
			f.Steps = append(f.Steps, step)
			f.noteUnnamed(w.TableUse)
		}
	}
}

func (f *Flow) noteUnnamed(use sqlparse.TableUse) {
	if isUnknown(use.Name.Table) {
		f.Unnamed = append(f.Unnamed, use.Line)
	}
}

// appendNew adds to a copy of a list the items that it lacks.
func appendNew[T comparable](list, more []T) []T {
	list, seen := slices.Clip(list), make(map[T]bool, len(list))
	for _, item := range list {
		seen[item] = true
	}
	for _, item := range more {
		if !seen[item] {
			list, seen[item] = append(list, item), true
		}
	}
	return list
}

func key(n sqlparse.Name) string { return strings.ToLower(n.String()) }

func isUnknown(name string) bool { return strings.Contains(strings.ToLower(name), Unknown) }

// Plain returns text with an ellipsis for each [Unknown].
func Plain(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, Unknown, "…"), strings.ToUpper(Unknown), "…")
}

// manyColumns is the width past which a column that nearly all columns feed is taken to come of a whole row.
const manyColumns = 25

// through returns a lineage whose inputs are lasting tables' columns, with names that are written out.
func through(l *sqlparse.Lineage, a sqlparse.Access, temporary map[string]Step) *sqlparse.Lineage {
	out := *l
	out.Unknown = Plain(out.Unknown)
	doubt := func(reason string) { out.Unknown = cmp.Or(out.Unknown, reason) }
	lasting := func(inputs []sqlparse.Input, isCondition bool) (all []sqlparse.Input) {
		for _, in := range inputs {
			in.Expression = Plain(in.Expression)
			made, isTemporary := temporary[key(in.Table)]
			switch {
			case strings.EqualFold(in.Column, Unknown) && isCondition: // a value, such as a date
			case isUnknown(in.Column) || isUnknown(in.Table.Table):
				doubt("a name in it is filled in when it runs")
			case isTemporary:
				all = appendNew(all, inputsOf(made.Lineage, in))
			default:
				all = append(all, in)
			}
		}
		return all
	}
	out.Columns, out.Conditions = nil, lasting(l.Conditions, true)
	for _, c := range l.Columns {
		if len(c.Inputs) > manyColumns && len(l.Columns) > manyColumns && 2*len(c.Inputs) > len(l.Columns) { // as from IF(a, row1, row2).*, where all would seem to feed all
			c.Inputs = slices.DeleteFunc(slices.Clone(c.Inputs), func(in sqlparse.Input) bool { return !strings.EqualFold(in.Column, c.Name) })
			doubt("its columns are taken from whole rows")
		}
		if c.Inputs = lasting(c.Inputs, false); isUnknown(c.Name) {
			out.Open, out.Conditions = true, append(out.Conditions, c.Inputs...)
			doubt("a name in it is filled in when it runs")
		} else {
			out.Columns = append(out.Columns, c)
		}
	}
	for _, use := range a.Reads {
		if made, ok := temporary[key(use.Name)]; ok {
			out.Conditions = appendNew(out.Conditions, made.Lineage.Conditions)
			doubt(made.Lineage.Unknown)
		}
	}
	out.Missing = slices.DeleteFunc(slices.Clone(l.Missing), func(m sqlparse.Missing) bool { return isUnknown(m.Column) })
	return &out
}

// inputsOf returns what a use of a temporary table's column comes to.
func inputsOf(made *sqlparse.Lineage, use sqlparse.Input) (inputs []sqlparse.Input) {
	for _, c := range made.Columns {
		if strings.EqualFold(c.Name, use.Column) {
			inputs = append(inputs, c.Inputs...)
		}
	}
	if len(inputs) == 0 && made.Open {
		inputs = slices.Clone(made.Beyond(use.Column).Inputs)
	}
	for i, in := range inputs {
		if use.Transform != sqlparse.Copied && (use.Transform != sqlparse.Renamed || in.Transform == sqlparse.Copied) {
			inputs[i].Transform, inputs[i].Expression = use.Transform, use.Expression
		}
	}
	return inputs
}

// IsDistinct reports whether the signs of a dialect are its own. Those of PostgreSQL, MySQL,
// SQL Server and SQLite, such as "::" and backticks, are also found in warehouses' SQL.
func IsDistinct(d sqlparse.Dialect) bool {
	return !slices.Contains([]sqlparse.Dialect{sqlparse.Generic, sqlparse.Postgres, sqlparse.MySQL, sqlparse.SQLServer, sqlparse.SQLite}, d)
}

// URN names a table by the parts that are written out, or returns "" if its own name is not, or if it is the system's.
// It leaves out a platform that is only a guess, so that the name can join the table's definition on any.
func (s Script) URN(n sqlparse.Name) string {
	if n.Table == "" || isUnknown(n.Table) || slices.Contains([]string{"information_schema", "pg_catalog", "sys"}, strings.ToLower(n.Schema)) {
		return ""
	}
	if isUnknown(n.Schema) {
		n.Schema = ""
	}
	if isUnknown(n.Database) || n.Database == "" {
		n.Database = s.Database
	}
	if n.Schema == "" {
		n.Database = ""
	}
	if !IsDistinct(s.Dialect) {
		return strings.ToLower(graph.TableURN("", n.Database, n.Schema, n.Table))
	}
	return graph.TableURN(string(s.Dialect), n.Database, n.Schema, n.Table)
}

// IsWrittenOut reports whether a table's schema, if it has one, and name hold no placeholder.
func IsWrittenOut(n sqlparse.Name) bool { return !isUnknown(n.Schema) && !isUnknown(n.Table) }

var dotted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\d_$*-]+([.:][\pL\d_$*-]+){0,2}$`) })

// NameOf reads a table's name as a setting gives it, such as "project:dataset.table$20260101". Anything else gives the zero name.
func NameOf(text string, values map[string]string) sqlparse.Name {
	text = strings.NewReplacer("`", "", `"`, "", "[", "", "]", "").Replace(strings.TrimSpace(variants(text, values)[0]))
	if !dotted().MatchString(text) {
		return sqlparse.Name{}
	}
	text, _, _ = strings.Cut(text, "$")
	parts := append([]string{"", ""}, strings.Split(strings.ReplaceAll(text, ":", "."), ".")...)
	parts = parts[len(parts)-3:]
	return sqlparse.Name{Database: parts[0], Schema: parts[1], Table: parts[2]}
}
