package dbt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

var (
	mark  = regexp.MustCompile(`(?i)\b` + jinja.Mark + `\w*`)
	clock = regexp.MustCompile(`\b` + jinja.Mark + `(?:run_started_at|modules_datetime|invocation_id)\b`)
	// A mark that stands for a whole query.
	markedQuery = regexp.MustCompile(`(?i)(\A\s*|\b(?:as|from|join|in)\s*\(\s*|\bunion(?:\s+all|\s+distinct)?\s+)(` + jinja.Mark + `\w*)(\s*(?:\)|\z|union\b))`)
	// BigQuery and Databricks write strings in double quotes too.
	eitherString = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

// hasMark reports whether a text holds an unknown value.
func hasMark(text string) bool {
	return strings.Contains(text, jinja.Mark) || strings.Contains(text, strings.ToUpper(jinja.Mark))
}

// withoutClock writes a constant for what differs only from run to run, unless it is part of a name.
func withoutClock(sql string) string {
	if !hasMark(sql) {
		return sql
	}
	return clock.ReplaceAllString(sql, "0")
}

// printedUnknown returns the first unknown value that is part of the SQL's code.
// One inside a string or a comment, such as the result of a query, names no column.
func (c *compiled) printedUnknown(d sqlparse.Dialect) (jinja.Doubt, bool) {
	all := strings.Join(c.whole, "\n")
	if !hasMark(all) {
		return jinja.Doubt{}, false
	}
	literal := stringLiteral
	if d == sqlparse.BigQuery || d == sqlparse.Databricks {
		literal = eitherString
	}
	code := strings.ToLower(literal.ReplaceAllString(sqlparse.Normalize(all, d), ""))
	i := slices.IndexFunc(c.unknowns, func(u jinja.Doubt) bool {
		return u.Name != columnType && strings.Contains(code, strings.ToLower(u.String()))
	})
	if i < 0 {
		return jinja.Doubt{}, false
	}
	return c.unknowns[i], true
}

// readable returns the ways to read SQL that has unknown parts: each as a
// value or a query, and then as nothing, which is what a clause may come to.
func readable(sql string) []string {
	if !hasMark(sql) {
		return []string{sql}
	}
	sql = markedQuery.ReplaceAllString(sql, "${1}select * from $2$3")
	return []string{sql, mark.ReplaceAllString(sql, "")}
}

// weaken takes the unknown parts out of a lineage, and says why it may be incomplete.
func (d doubt) weaken(l *sqlparse.Lineage) {
	if d.reason == "" {
		return
	}
	unknown := func(s sqlparse.Source) bool { return hasMark(s.Column + s.Table.String()) }
	known := func(inputs []sqlparse.Input) []sqlparse.Input {
		return slices.DeleteFunc(slices.Clone(inputs), func(in sqlparse.Input) bool { return unknown(in.Source) })
	}
	count := len(l.Columns)
	l.Columns = slices.DeleteFunc(l.Columns, func(out sqlparse.Output) bool { return hasMark(out.Name) })
	for i := range l.Columns {
		l.Columns[i].Inputs = known(l.Columns[i].Inputs)
	}
	l.Conditions, l.Named = known(l.Conditions), slices.DeleteFunc(slices.Clone(l.Named), unknown)
	l.Open, l.Unknown, l.Fails, l.Missing = l.Open || d.open || len(l.Columns) < count, d.reason, false, nil
}

// mergeRuns adds to the lineage of a model's full run that of its incremental one.
func mergeRuns(full, later *sqlparse.Lineage) {
	more := map[string][]sqlparse.Input{}
	for _, out := range later.Columns {
		more[strings.ToLower(out.Name)] = out.Inputs
	}
	for i, out := range full.Columns {
		full.Columns[i].Inputs = slices.Concat(out.Inputs, more[strings.ToLower(out.Name)])
	}
	full.Conditions, full.Named = slices.Concat(full.Conditions, later.Conditions), slices.Concat(full.Named, later.Named)
	full.Reads, full.Missing = slices.Concat(full.Reads, later.Reads), slices.Concat(full.Missing, later.Missing)
	full.Unknown, full.Fails = cmp.Or(full.Unknown, later.Unknown), full.Fails || later.Fails
}
