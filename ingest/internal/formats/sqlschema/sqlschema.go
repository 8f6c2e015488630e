// Package sqlschema reads the tables and views that SQL files define: a schema
// script, a dump of any size, or a folder of numbered migrations, which gives
// the schema that the last of them leaves.
package sqlschema

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

const source = "sql"

// otherToolsSigns fits the templates of dbt and Airflow.
const otherToolsSigns = `\{\{-?\s*(config|ref|source|this|var|params|ds)\b|\{%-?\s*[a-z]`

var extensions = []string{".sql", ".ddl", ".psql", ".pgsql"}

// Format is SQL that defines tables.
var Format = reader.Format{
	Name:       source,
	Local:      true,
	Version:    7,
	Rank:       graph.RankSchema,
	Contract:   true,
	Defines:    isSQL,
	Title:      "SQL schema files, dumps and folders of migrations",
	Extensions: extensions,
	Recognize:  recognize,
	Survey:     survey,
	Read:       read,
}

var (
	// definition leaves out temporary tables and CREATE TABLE … AS, which ad-hoc queries use.
	definition = lazyregexp.New(`(?im)(^|;)\s*(create\s+((or\s+(replace|alter)|unlogged|foreign|external|virtual|transient|secure|materialized|recursive|iceberg)\s+)*` +
		`(view\s|dynamic\s+table\s|table\s+(if\s+not\s+exists\s+)?("[^"]*"|\[[^\]]*\]|[^\s("\[])+\s*(\(|partition\s+of\s))|alter\s+table\s)`)
	banner      = lazyregexp.New(`(?im)\A\s*(?:(?:--|/\*).*\n\s*){0,3}-- (postgresql database (cluster )?|mysql |mariadb )dump`)
	opening     = lazyregexp.New(`(?i)\A\s*(--|/\*|\\|(create|alter|drop|set|use|begin|pragma|if)\s)`)
	creation    = lazyregexp.New(`(?im)^(create|drop|set)\s`)
	otherTools  = lazyregexp.New(otherToolsSigns)
	template    = lazyregexp.New(otherToolsSigns + `|(?i:\b(table|view|exists|from|join)\s+[^\s'(]*\{\{)`)
	placeholder = lazyregexp.New(`\{\{|\{%`)
	archive     = []byte("PGDMP")
)

func isSQL(name string) bool { return slices.Contains(extensions, strings.ToLower(path.Ext(name))) }

// Defines reports whether some SQL defines a table or a view, other than from a query's rows, or is a dump.
func Defines(text []byte) bool {
	head := text[:min(len(text), reader.HeadSize)]
	return bytes.HasPrefix(head, archive) || banner.Match(head) || !template.Match(head) && mayDefine(text) && definition.Match(bytes.ReplaceAll(text, []byte("\r"), []byte("\n")))
}

// mayDefine spares most queries the pattern.
func mayDefine(text []byte) bool {
	text = bytes.ToLower(text)
	return bytes.Contains(text, []byte("create")) || bytes.Contains(text, []byte("alter"))
}

func recognize(name string, head []byte) bool {
	head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	switch {
	case bytes.HasPrefix(head, archive):
		return true
	case !isSQL(name) && name != "":
		return opening.Match(head) && banner.Match(head)
	case template.Match(head) && !banner.Match(head):
		return false
	case name == "" && !opening.Match(head):
		return false
	}
	// Types and functions may fill the head, and leave the tables for later.
	return definition.Match(head) || banner.Match(head) || len(head) == reader.HeadSize && creation.Match(head)
}

// script is a file without its rows of data.
type script struct {
	name string // "" for the input itself
	text string
	gaps []gap
}

func read(in *reader.Input) (reader.Extract, error) {
	first, err := readScript(in, "")
	if err != nil {
		return reader.Extract{}, err
	}
	scripts, origin := []script{first}, ""
	dir, migrations := seriesFrom(in)
	if dir != "" {
		origin = in.Origin(folderOrigin(in, dir))
		in.Watch(dir)
		rest, err := openMigrations(in, migrations.run[1:])
		if err != nil {
			return reader.Extract{}, err
		}
		scripts[0].text = withoutTemplatedSchemas(first.text)
		scripts = append(scripts, rest...)
	}
	unapplied, err := pending(in, scripts[0], migrations.contained)
	if err != nil {
		return reader.Extract{}, err
	}
	scripts = append(scripts, unapplied...)
	w, problems := build(cmp.Or(declaredDialect(in, dir), dialectOf(scripts)), source, scripts)
	for _, p := range problems {
		if p.Unclosed {
			return reader.Extract{}, placed(p.file, reader.Errorf(p.Line, "the file ends in the middle of a statement (%s); is it cut short?", p.Message))
		}
		in.Warnf("%s:%d: statement not understood: %s", cmp.Or(p.file, in.Name, "input"), p.Line, p.Message)
	}
	switch {
	case w.Len() > 0, dir != "" && len(problems) == 0: // migrations may end by dropping all that they made
	case placeholder.MatchString(first.text):
		return reader.Extract{}, reader.Unusable("it is a template whose placeholders are not filled in")
	case len(problems) > 0:
		return reader.Extract{}, placed(problems[0].file, reader.Errorf(problems[0].Line, "%s", problems[0].Message))
	default:
		return reader.Extract{}, reader.Unusable("it defines no table or view")
	}
	for _, name := range migrations.foreign {
		w.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a migration that is not SQL is not applied"}, name, 1)
	}
	if err := w.noteUnparsed(in, scripts, migrations.contained); err != nil {
		return reader.Extract{}, err
	}
	if len(unapplied) > 0 {
		w.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "the whole schema lacks what " + unapplied[0].name + " or a later migration does"}, "", 1)
	}
	if dir == "" { // what a migration ran once is no reader
		w.noteQueries()
	}
	w.Origin = origin
	return w.Extract, nil
}

// A problem is a statement that was not understood, at a line of its file.
type problem struct {
	sqlparse.Problem
	file string
}

// build applies scripts in order, and writes the schema that they leave, with a gap for each problem.
func build(dialect sqlparse.Dialect, source string, scripts []script) (w *writer, problems []problem) {
	schema := sqlparse.NewSchema(dialect)
	for _, s := range scripts {
		for _, p := range schema.Read(s.text) {
			p.Line, p.Message = s.line(p.Line), redact.Message(p.Message)
			problems = append(problems, problem{p, s.name})
		}
	}
	w = write(dialect, source, schema.Tables(), scripts)
	w.routines(schema.Routines())
	w.queries = schema.Queries()
	for _, p := range problems {
		w.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a statement was not understood: " + p.Message}, p.file, p.Line)
	}
	return w, problems
}

func openMigrations(in *reader.Input, names []string) (scripts []script, _ error) {
	for _, name := range names {
		s, err := openScript(in, name)
		if err != nil {
			return nil, err
		}
		s.text = withoutTemplatedSchemas(s.text)
		scripts = append(scripts, s)
	}
	return scripts, nil
}

func openScript(in *reader.Input, name string) (script, error) {
	f, err := in.Open(name)
	if err != nil {
		return script{}, err
	}
	defer f.Close()
	return readScript(f, name)
}

func readScript(src io.Reader, name string) (script, error) {
	text, gaps, err := withoutRows(src)
	if !strings.Contains(text, "\n") { // its lines, if it has any, end in a bare CR
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	s := script{name, upwards(text), gaps}
	if err == nil && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
		err = s.decode()
	}
	return s, placed(name, err)
}

// decode makes text of a script's bytes, as for any other format. The rows of a dump may be binary, and are never read.
func (s *script) decode() error {
	var kept strings.Builder
	for line := range strings.Lines(s.text) {
		if strings.HasPrefix(line, "INSERT INTO ") || strings.HasPrefix(line, "(") {
			line = strings.ReplaceAll(strings.ToValidUTF8(line, "?"), "\x00", "?")
		}
		kept.WriteString(line)
	}
	text, err := reader.ReadText(strings.NewReader(kept.String()), 2*maxScript)
	if at, ok := errors.AsType[*reader.Error](err); ok {
		at.Line = s.line(at.Line)
	}
	s.text = string(text)
	return err
}

// placed says which file of a series an error is in.
func placed(name string, err error) error {
	if at, ok := err.(*reader.Error); ok { //nolint:errorlint // made in this package, and never wrapped
		at.File = name
	}
	return err
}

// dialectOf returns the dialect that most of the scripts show signs of.
func dialectOf(scripts []script) sqlparse.Dialect {
	votes, best := map[sqlparse.Dialect]int{}, sqlparse.Generic
	for _, s := range scripts {
		if d := sqlparse.Guess(s.text); d != sqlparse.Generic {
			if votes[d]++; votes[d] > votes[best] {
				best = d
			}
		}
	}
	return best
}
