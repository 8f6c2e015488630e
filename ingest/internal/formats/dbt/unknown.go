package dbt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

var (
	// What stands before and after a mark that is a whole query.
	beforeQuery = regexp.MustCompile(`(?i)(?:\b(?:as|from|join|in)\s*\(|\bunion(?:\s+all|\s+distinct)?)\z`)
	afterQuery  = regexp.MustCompile(`(?i)\A(?:\)|\z|union\b)`)
	// BigQuery and Databricks write strings in double quotes too.
	eitherString = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

// replaceMarks replaces each unknown value that is a word by itself. The function sees the text on both sides of it.
func replaceMarks(sql string, replace func(before, mark, after string) string) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		i := strings.Index(sql[at:], jinja.Mark)
		if i < 0 && done == 0 {
			return sql
		} else if i < 0 {
			return out.String() + sql[done:]
		}
		start := at + i
		at = len(sql) - len(strings.TrimLeftFunc(sql[start:], inIdentifier))
		if start == 0 || !inIdentifier(rune(sql[start-1])) {
			out.WriteString(sql[done:start])
			out.WriteString(replace(sql[:start], sql[start:at], sql[at:]))
			done = at
		}
	}
}

// hasMark reports whether a text holds an unknown value.
func hasMark(text string) bool {
	return strings.Contains(text, jinja.Mark) || strings.Contains(text, strings.ToUpper(jinja.Mark))
}

// withoutClock writes a constant for what differs only from run to run, unless it is part of a name.
func withoutClock(sql string) string {
	return replaceMarks(sql, func(_, mark, _ string) string {
		switch strings.TrimPrefix(mark, jinja.Mark) {
		case "run_started_at", "modules_datetime", "invocation_id":
			return "0"
		}
		return mark
	})
}

// printedUnknown returns the first unknown value that is part of the SQL's code.
// One inside a string or a comment, such as the result of a query, names no column.
func (c *compiled) printedUnknown(d sqlparse.Dialect, k *kept) (jinja.Doubt, bool) {
	all := strings.Join(c.whole, "\n")
	if !hasMark(all) {
		return jinja.Doubt{}, false
	}
	literal := stringLiteral
	if d == sqlparse.BigQuery || d == sqlparse.Databricks {
		literal = eitherString
	}
	code := k.code.get(string(d)+" "+all, nil, func() string { return strings.ToLower(literal.ReplaceAllString(sqlparse.Normalize(all, d), "")) })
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
	const near = 60
	asQueries := replaceMarks(sql, func(before, mark, after string) string {
		before = strings.TrimRightFunc(before, unicode.IsSpace)
		if (before == "" || beforeQuery.MatchString(before[max(0, len(before)-near):])) && afterQuery.MatchString(strings.TrimLeftFunc(after, unicode.IsSpace)) {
			return "select * from " + mark
		}
		return mark
	})
	return []string{asQueries, replaceMarks(asQueries, func(_, _, _ string) string { return "" })}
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
