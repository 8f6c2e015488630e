// Package sqlpipeline reads the SQL files that move data: a query, a query that
// builds the table which its folder names, and a script of CREATE TABLE … AS,
// INSERT, MERGE, UPDATE and DELETE. Package sqlschema reads those that only define tables.
package sqlpipeline

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/jobs"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const (
	source   = "sql"
	maxBytes = 4 << 20 // a larger file is a dump
)

// Format is a query or a script.
var Format = reader.Format{
	Name: "sql-pipeline", Title: "SQL queries and scripts", Version: 2, Rank: graph.RankSchema - 1, Contract: true, Local: true,
	Recognize: recognize, Read: read,
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	comments = lazy(`(?s)--[^\r\n]*|/\*.*?(\*/|\z)`)
	// foreign is the SQL of a tool that gives it a meaning of its own, or a routine, which runs only when it is called.
	foreign = lazy(`\{\{-?\s*(ref|source|config)\s*\(|\{%-?\s*(macro|snapshot|test|materialization)\s|(?m)^\s*model\s*\(|` +
		`\bcreate\s+(or\s+(replace|alter)\s+)?(definer\S*\s+)?((table|aggregate)\s+)?(function|procedure|proc|trigger)\s`)
	query    = lazy(`\b(select|delete)\b(?s:.*)\bfrom\b|\bmerge\s|\bupdate\s+\S+(\s+\w+){0,2}\s+set\s`)
	movement = lazy(`\binsert\s+(into|overwrite)\s[^;']*\bselect\b[^;]*\bfrom\b|\bmerge\s+into\s|\bupdate\s[^;']*\sset\s[^;]*\bfrom\b`)
)

func recognize(name string, head []byte) bool {
	ext := strings.ToLower(path.Ext(name))
	if !slices.Contains([]string{".sql", ".psql", ".pgsql", ".hql", ".bq", ".py"}, ext) || jobs.IsTest(name) || isTemplateFolder(name) {
		return false
	}
	laidOut := tableOfFolder(name).Table != ""
	if ext == ".py" {
		return laidOut && (tableOfFolder(name).Database != "" || bytes.Contains(head, []byte("bigquery")))
	}
	if laidOut && !bytes.Contains(head, []byte("{")) && strings.EqualFold(path.Base(name), "query.sql") && !sqlschema.Defines(head) {
		return true
	}
	code := comments().ReplaceAll(bytes.ToLower(head), []byte(" "))
	switch {
	case foreign().Match(code):
		return false
	case laidOut && isView(name):
		return !bytes.Contains(code, []byte("create table"))
	case sqlschema.Defines(head):
		return movement().Match(code)
	}
	return query().Match(code) || bytes.Contains(code, []byte("select")) && (laidOut || len(head) == reader.HeadSize) || laidOut && len(head) == reader.HeadSize
}

// isTemplateFolder reports whether a file's folders say that other SQL is made from it.
func isTemplateFolder(name string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(path.Dir(name)), func(r rune) bool { return r == '/' }), func(folder string) bool {
		return folder == "templates" || folder == "template" || folder == "macros" || strings.HasSuffix(folder, "generators")
	})
}

// file is the input, and what has been made of it.
type file struct {
	reader.Extract
	in   *reader.Input
	flow *sqlflow.Flow
	side sidecar
}

func read(in *reader.Input) (reader.Extract, error) {
	f := &file{in: in}
	if strings.EqualFold(path.Ext(in.Name), ".py") {
		return f.program()
	}
	start, err := io.ReadAll(io.LimitReader(in, maxBytes+1))
	if err != nil {
		return reader.Extract{}, err
	}
	definesToo := len(start) > maxBytes || !isView(in.Name) && sqlschema.Defines(start)
	if definesToo {
		whole := *in
		whole.Reader = io.MultiReader(bytes.NewReader(start), in.Reader)
		if f.Extract, err = sqlschema.Format.Read(&whole); err != nil || f.Origin != "" || len(start) > maxBytes {
			return f.Extract, err
		}
		f.Gaps = slices.DeleteFunc(f.Gaps, func(gap graph.Gap) bool {
			return slices.Contains([]string{"insert", "merge", "update", "delete", "select"}, gap.Name)
		})
	}
	text := strings.ToValidUTF8(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(start)), "\uFFFD")
	target, err := f.target()
	if err != nil {
		return reader.Extract{}, err
	}
	f.side = f.sidecar()
	f.follow(text, target)
	steps := f.flow.Steps
	if definesToo { // its definitions have been read, and its rows of values tell nothing
		steps = slices.DeleteFunc(steps, func(s sqlflow.Step) bool { return s.Verb == sqlparse.Create || len(s.Reads) == 0 })
		f.flow.Faults = nil
	}
	steps = f.tables(text, steps, target)
	if subject := f.runner(text, steps); f.Len() > 0 {
		f.flow.Gaps(&f.Extract, subject)
		return f.Extract, nil
	}
	if len(f.flow.Faults) > 0 && in.Named {
		return reader.Extract{}, reader.Errorf(f.flow.Faults[0].Line, "%s", sqlflow.Plain(f.flow.Faults[0].Message))
	} else if in.Previous(in.Origin("")).Len() > 0 && len(f.flow.Faults) == 0 {
		return f.Extract, nil
	} else if strings.Contains(text, "{{") {
		return reader.Extract{}, reader.Unusable("it is a template whose placeholders are not filled in")
	}
	return reader.Extract{}, reader.Unusable("it names no table that could be made out")
}

// follow reads the SQL. Where that leaves columns in doubt, it tries again with the schemas that lie beside the tables' own queries.
func (f *file) follow(text string, target sqlparse.Name) {
	script := sqlflow.Script{Text: text, Dialect: f.dialect(text), Database: target.Database}
	f.flow = sqlflow.Read(script)
	if tableOfFolder(f.in.Name).Table == "" || !slices.ContainsFunc(f.flow.Steps, func(s sqlflow.Step) bool { return s.Lineage.Unknown != "" }) {
		return
	}
	script.Lookup = f.neighbours()
	// A schema that lacks a column which the query names is out of date, and tells nothing.
	if better := sqlflow.Read(script); !slices.ContainsFunc(better.Steps, func(s sqlflow.Step) bool { return s.Lineage.Fails || len(s.Lineage.Missing) > 0 }) {
		f.flow = better
	}
}

// tables defines the tables that the steps build, and returns the other steps.
func (f *file) tables(text string, steps []sqlflow.Step, target sqlparse.Name) (rest []sqlflow.Step) {
	if isView(f.in.Name) || strings.Contains(text, "-- name: ") { // sqlc's file of queries is called query.sql too
		target = sqlparse.Name{}
	}
	builds := map[string][]sqlflow.Step{}
	var order []string
	for _, s := range steps {
		isResult := s.Verb == "" && target.Table != "" && (len(s.Lineage.Columns) > 0 || s.Lineage.Open)
		if isResult {
			s.Target, s.Kind = target, sqlparse.BaseTable
		}
		switch urn := f.flow.URN(s.Target); {
		case s.Verb == sqlparse.Create && !sqlflow.IsWrittenOut(s.Target) && s.Kind != sqlparse.BaseTable:
			f.flow.Unnamed = append(f.flow.Unnamed, s.Line)
		case urn != "" && (isResult || s.Verb == sqlparse.Create && sqlflow.IsWrittenOut(s.Target)):
			if builds[urn] == nil {
				order = append(order, urn)
			}
			builds[urn] = append(builds[urn], s)
		default:
			rest = append(rest, s)
		}
	}
	if len(order) == 0 && target.Table != "" && (len(rest) == 0 || len(f.flow.Faults) > 0) {
		order = []string{f.flow.URN(target)}
		builds[order[0]] = []sqlflow.Step{unread(target, "its SQL could not be read")}
	}
	for _, urn := range order {
		first, side := builds[urn][0], sidecar{}
		sql := first.Text
		if len(order) == 1 {
			sql, side = text, f.side
		}
		if len(order) == 1 && len(steps) == 1 && first.Verb == sqlparse.Create && !strings.Contains(text, "{") {
			sql = cmp.Or(selectOf(first.Text), text)
		}
		f.build(urn, sql, builds[urn], side)
	}
	return rest
}

var definedAs = lazy(`(?is)\bas\s+(\(*\s*(select|with)\b.*)`)

// selectOf returns the query of a CREATE … AS statement.
func selectOf(statement string) string {
	if m := definedAs().FindStringSubmatch(statement); m != nil {
		return m[1]
	}
	return ""
}

// unread is the step of a table of which only the name is known.
func unread(table sqlparse.Name, reason string) sqlflow.Step {
	return sqlflow.Step{Line: 1, Target: table, Kind: sqlparse.BaseTable, Lineage: &sqlparse.Lineage{Open: true, Unknown: reason}}
}

func (f *file) build(urn, sql string, steps []sqlflow.Step, side sidecar) {
	values := map[string]any{graph.KeySQL: sqlflow.Text(sql), graph.KeyMaterialized: strings.ReplaceAll(string(steps[0].Kind), " ", "_")}
	table := graph.Entity{URN: urn, Name: steps[0].Target.Table, Source: source}
	f.attach(side, &table, values)
	f.flow.Build(&f.Extract, table, values, steps, side.columns)
	if side.dag != nil {
		dag := jobs.URN("airflow", side.dag.Text())
		f.Edges = append(f.Edges, graph.Edge{Source: dag, Target: urn, Type: graph.EdgeWrites})
		f.Locate(dag, urn, side.file, side.dag.Line)
	}
}

// runner makes an entity of the file itself for the steps that define no table: a job if any
// writes, and else a query. It returns the URN of what the file stands for.
func (f *file) runner(text string, steps []sqlflow.Step) string {
	steps = slices.DeleteFunc(steps, func(s sqlflow.Step) bool {
		return f.flow.URN(s.Target) == "" && !slices.ContainsFunc(s.Reads, func(use sqlparse.TableUse) bool { return f.flow.URN(use.Name) != "" })
	})
	if len(steps) == 0 {
		if i := slices.IndexFunc(f.Entities, func(e graph.Entity) bool { return e.Type == graph.KindTable }); i >= 0 {
			return f.Entities[i].URN
		}
		return ""
	}
	e := graph.Entity{URN: graph.KindQuery + ":" + naming.Safe(f.in.Name), Type: graph.KindQuery, Name: f.in.Name, Source: source}
	if slices.ContainsFunc(steps, func(s sqlflow.Step) bool { return s.Verb != "" }) {
		e.Type = graph.KindJob
	}
	values := map[string]any{graph.KeySQL: sqlflow.Text(text)}
	sqlflow.Describe(values, f.flow.Run(&f.Extract, e.URN, steps))
	f.attach(f.side, &e, values)
	if f.side.dag != nil {
		f.Edges = append(f.Edges, graph.Edge{Source: e.URN, Target: jobs.URN("airflow", f.side.dag.Text()), Type: graph.EdgePartOf})
	}
	e.Properties = graph.NewProperties(values)
	f.Entities = append(f.Entities, e)
	f.Define(e.URN, "", steps[0].Line)
	return e.URN
}

// program reads DATASET/TABLE/query.py, which builds a table in a way that is not followed.
func (f *file) program() (reader.Extract, error) {
	target := tableOfFolder(f.in.Name)
	if f.side = f.sidecar(); f.side.file == "" && target.Database == "" || f.exists("query.sql") != "" {
		return reader.Extract{}, reader.Unusable("nothing says that it builds a table")
	}
	text, err := reader.ReadText(f.in, maxBytes)
	if err != nil {
		return reader.Extract{}, err
	}
	f.flow = &sqlflow.Flow{Script: sqlflow.Script{Dialect: f.dialect("")}}
	if bytes.Contains(text, []byte("bigquery")) {
		f.flow.Dialect = sqlparse.BigQuery
	}
	urn := f.flow.URN(target)
	f.build(urn, "", []sqlflow.Step{unread(target, "a Python program builds it")}, f.side)
	f.Gap(graph.Gap{Code: graph.GapStatement, Subject: urn, Contract: true, Message: "what a Python program reads to build its table is not known"}, "", 1)
	return f.Extract, nil
}
