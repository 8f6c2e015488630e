// Package sqlschema reads the tables and views that SQL files define: a schema
// script, a dump of any size, or a folder of numbered migrations, which gives
// the schema that the last of them leaves.
package sqlschema

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

const source = "sql"

var extensions = []string{".sql", ".ddl", ".psql", ".pgsql"}

// Format is SQL that defines tables.
var Format = reader.Format{
	Name:       source,
	Local:      true,
	Version:    1,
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
	definition = regexp.MustCompile(`(?im)(^|;)\s*(create\s+((or\s+(replace|alter)|unlogged|foreign|external|virtual|transient|secure|materialized|recursive|iceberg)\s+)*` +
		`(view\s|dynamic\s+table\s|table\s+(if\s+not\s+exists\s+)?("[^"]*"|\[[^\]]*\]|[^\s("\[])+\s*(\(|partition\s+of\s))|alter\s+table\s)`)
	banner      = regexp.MustCompile(`(?im)\A\s*(?:(?:--|/\*).*\n\s*){0,3}-- (postgresql database (cluster )?|mysql |mariadb )dump`)
	opening     = regexp.MustCompile(`(?i)\A\s*(--|/\*|\\|(create|alter|drop|set|use|begin|pragma|if)\s)`)
	creation    = regexp.MustCompile(`(?im)^(create|drop|set)\s`)
	template    = regexp.MustCompile(`\{\{-?\s*(config|ref|source|this|var|params|ds)\b|\{%-?\s*[a-z]|(?i:\b(table|view|exists|from|join)\s+[^\s'(]*\{\{)`)
	placeholder = regexp.MustCompile(`\{\{|\{%`)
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
	if dir, names := seriesFrom(in); len(names) > 0 {
		origin = in.Origin(folderOrigin(in, dir))
		in.Watch(dir)
		for _, name := range names[1:] {
			next, err := openScript(in, name)
			if err != nil {
				return reader.Extract{}, err
			}
			scripts = append(scripts, next)
		}
	}
	dialect := dialectOf(scripts)
	schema := sqlparse.NewSchema(dialect)
	var firstProblem error
	var unread reader.Extract
	for _, s := range scripts {
		for _, p := range schema.Read(upwards(s.text)) {
			line, message := s.line(p.Line), redact.Message(p.Message)
			if p.Unclosed {
				return reader.Extract{}, placed(s.name, reader.Errorf(line, "the file ends in the middle of a statement (%s); is it cut short?", message))
			}
			firstProblem = cmp.Or(firstProblem, placed(s.name, reader.Errorf(line, "%s", message)))
			unread.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a statement was not understood: " + message}, s.name, line)
			in.Warnf("%s:%d: statement not understood: %s", cmp.Or(s.name, in.Name, "input"), line, message)
		}
	}
	w := write(dialect, source, schema.Tables(), scripts)
	if w.Len() == 0 && placeholder.MatchString(first.text) {
		return reader.Extract{}, reader.Unusable("it is a template whose placeholders are not filled in")
	} else if w.Len() == 0 {
		return reader.Extract{}, cmp.Or(firstProblem, error(reader.Unusable("it defines no table or view")))
	}
	w.noteRoutines(schema.Routines(), origin != "")
	w.Origin, w.Gaps = origin, append(w.Gaps, unread.Gaps...)
	return w.Extract, nil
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
	return script{name, text, gaps}, placed(name, err)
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
