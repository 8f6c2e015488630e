package jobs

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/pyeval"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const maxSQLFile = 4 << 20

// Setting is what a job's declaration says of the SQL that it runs.
type Setting struct {
	Dialect sqlparse.Dialect
	// Values fill the placeholders of a template.
	Values map[string]string
	// Folders are where its files are looked for, besides the usual places.
	Folders []string
}

// DialectIn returns the dialect that the name of a class or a module holds, such as SnowflakeOperator's.
func DialectIn(name string) sqlparse.Dialect {
	for _, platform := range []string{"bigquery", "snowflake", "redshift", "databricks", "spark", "hive", "duckdb", "postgres", "mysql", "mssql", "sqlite", "clickhouse", "trino"} {
		if strings.Contains(strings.ToLower(name), platform) {
			return sqlparse.DialectOf(platform)
		}
	}
	return sqlparse.Generic
}

// Runs reads the SQL, the SQL files and the dbt commands that a value holds at any depth, and reports whether there were any.
func (s *Set) Runs(j *Job, v *pyeval.Value, setting Setting) (found bool) {
	var folders []string // the strings before a file's name, as in os.path.join("sql", "load.sql")
	for part := range v.Walk() {
		if !part.Is(pyeval.String) {
			continue
		}
		switch text := strings.ReplaceAll(part.Text, pyeval.Hole, sqlflow.Unknown); {
		case sqlflow.IsSQL(text):
			s.RunsSQL(j, sqlflow.Script{Text: text, File: part.File, Line: part.Line}, setting)
		case s.runsCommand(j, text, part):
		case strings.HasSuffix(strings.ToLower(text), ".sql"):
			words := strings.Fields(text) // as in "psql -f load.sql"
			s.runsFile(j, append(folders, words[len(words)-1]), part, setting)
			folders = nil
		default:
			folders = append(folders[max(0, len(folders)-4):], text)
			continue
		}
		found = true
	}
	return found
}

// RunsCalls reads what the calls in a job's function are given.
func (s *Set) RunsCalls(j *Job, calls []*pyeval.Value, setting Setting) {
	all := &pyeval.Value{Kind: pyeval.List}
	for _, c := range calls {
		setting.Dialect = cmp.Or(setting.Dialect, DialectIn(c.Path()))
		if !slices.Contains([]string{"print", "info", "debug", "warning", "error", "exception"}, c.Name()) {
			all.Items = append(all.Items, &pyeval.Value{Kind: pyeval.List, Items: slices.Concat(c.Items, c.Values)})
		}
	}
	s.Runs(j, all, setting)
}

// RunsSQL links a job to the tables and columns of a script.
func (s *Set) RunsSQL(j *Job, script sqlflow.Script, setting Setting) {
	script.Dialect, script.Values = cmp.Or(setting.Dialect, sqlparse.Guess(script.Text)), setting.Values
	flow := sqlflow.Read(script)
	j.ranSQL, j.unknown = true, cmp.Or(j.unknown, flow.Run(&s.Extract, j.URN, flow.Steps))
	if flow.Gaps(&s.Extract, j.URN); script.Line > 0 { // a file has an entity of its own
		before, _ := j.Values[graph.KeySQL].(string)
		j.Values[graph.KeySQL] = strings.TrimPrefix(before[:min(len(before), maxSQLFile>>6)]+"\n", "\n") + sqlflow.Text(script.Text)
	}
}

func (s *Set) runsFile(j *Job, pieces []string, at *pyeval.Value, setting Setting) {
	name := pieces[len(pieces)-1]
	if base := path.Base(name); strings.Contains(base, sqlflow.Unknown) || strings.ContainsAny(base, "{}*") {
		s.Dynamic(j, "the name of a SQL file", at.File, at.Line)
		return
	}
	file := s.find(path.Join(pieces...), setting.Folders)
	var text []byte
	err := fs.ErrNotExist
	if file != "" {
		text, err = s.in.ReadFile(file, maxSQLFile)
	}
	if err != nil {
		s.in.Watch(path.Join(path.Dir(s.in.Name), name))
		name = sqlflow.Plain(name)
		s.Gap(graph.Gap{Code: graph.GapUnresolved, Name: name, Subject: j.URN, Message: j.Name + " runs " + name + ", which was not found or could not be read"}, at.File, at.Line)
		return
	}
	j.Append("sql_files", file)
	s.RunsSQL(j, sqlflow.Script{Text: string(text), File: file}, setting)
}

// find looks for a file from the input's folder up. The folders that are named are those of the
// machine that runs the job, so ever less of their paths, and of the file's own, must match.
func (s *Set) find(name string, folders []string) string {
	tails := func(name string) (all []string) {
		for found := true; found; _, name, found = strings.Cut(name, "/") {
			all = append(all, name)
		}
		return all
	}
	places := []string{"."}
	for _, folder := range folders {
		places = append(places, tails(folder)...)
	}
	for _, tail := range tails(name) {
		for dir, more := path.Dir(s.in.Name), true; more; dir, more = path.Dir(dir), dir != "." && dir != "/" {
			for _, place := range append(slices.Clip(places), "sql", "include", "include/sql") {
				if info, err := fs.Stat(s.in.FS, path.Join(dir, place, tail)); err == nil && !info.IsDir() {
					return path.Join(dir, place, tail)
				}
			}
		}
	}
	return ""
}

// Touches links a job to the tables that a setting names, as one that it reads or writes.
func (s *Set) Touches(j *Job, edge string, tables *pyeval.Value, setting Setting) {
	for _, v := range tables.Elements() {
		name := sqlflow.NameOf(strings.ReplaceAll(v.Text, pyeval.Hole, sqlflow.Unknown), setting.Values)
		if urn := (sqlflow.Script{Dialect: setting.Dialect}).URN(name); v.Is(pyeval.String) && urn != "" {
			s.Link(j.URN, edge, urn, v.File, v.Line)
			if edge == graph.EdgeReads {
				j.unknown = "it reads the whole table"
			}
		} else {
			s.Dynamic(j, "the name of a table", cmp.Or(v.File, tables.File), v.Line)
		}
	}
}
