package sqlschema

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/redact"
)

// Some applications keep the migrations of each release in a folder, and beside those the whole schema for a new database.

var (
	releaseName = lazyregexp.New(`^[Vv]?\d+(\.\d+)+$`)
	wholeSchema = lazyregexp.New(`(?i)^(latest|current|full)([_.-]+schema)?\.sql$`)
)

// releases finds numbered migrations in folders such as 0.9 and 0.10. A whole schema beside them stands in for them all.
func (f folder) releases() (s series) {
	var dirs, whole []string
	for _, child := range f.children {
		if name := path.Join(f.dir, child.Name()); child.IsDir() && releaseName.MatchString(child.Name()) {
			dirs = append(dirs, name)
		} else if !child.IsDir() && wholeSchema.MatchString(child.Name()) {
			whole = append(whole, name)
		}
	}
	var releases [][]string
	slices.SortStableFunc(dirs, compareVersions)
	for _, dir := range dirs {
		children, _ := fs.ReadDir(f.fsys, dir) // the walk reports a folder that cannot be read
		if own := (folder{f.fsys, dir, children, f.head}).numbered(); len(own.run) > 0 {
			s.run, s.left, s.foreign = append(s.run, own.run...), append(s.left, own.left...), append(s.foreign, own.foreign...)
			releases = append(releases, own.run)
		}
	}
	if len(s.run) > 0 && len(whole) == 1 {
		return series{run: whole, left: slices.Concat(s.run, s.left), contained: releases}
	}
	return s
}

// pending returns the migrations of the last releases, as far back as each would still change the columns or keys of the whole schema.
func pending(in *reader.Input, whole script, releases [][]string) (all []script, _ error) {
	for _, release := range slices.Backward(releases) {
		migrations, err := openMigrations(in, release)
		if err != nil {
			return nil, err
		}
		migrations = slices.DeleteFunc(migrations, func(s script) bool { return isApplied(whole, s) })
		if was, now := replay(whole), replay(whole, migrations...); slices.Equal(columnsOf(was, true), columnsOf(now, true)) && !losesKey(was, now) {
			break
		}
		all = append(migrations, all...)
	}
	return all, nil
}

// noteUnparsed makes a gap of each statement that cannot be parsed in the migrations that were not applied,
// since whether the whole schema has what it does is not known.
func (w *writer) noteUnparsed(in *reader.Input, applied []script, releases [][]string) error {
	migrations, err := openMigrations(in, slices.DeleteFunc(slices.Concat(releases...), func(name string) bool {
		return slices.ContainsFunc(applied, func(s script) bool { return s.name == name })
	}))
	for _, s := range migrations {
		for _, p := range sqlparse.NewSchema(w.dialect).Read(s.text) {
			if p.Unparsed {
				w.Gap(graph.Gap{Code: graph.GapStatement, Contract: true, Message: "a statement was not understood: " + redact.Message(p.Message)}, s.name, s.line(p.Line))
			}
		}
	}
	return err
}

// isApplied reports whether a migration fails on the whole schema, as by dropping what is gone, and leaves it the same columns.
func isApplied(whole, migration script) bool {
	schema := replay(whole)
	before := columnsOf(schema, false)
	return len(schema.Read(migration.text)) > 0 && slices.Equal(before, columnsOf(schema, false))
}

func replay(whole script, migrations ...script) *sqlparse.Schema {
	schema := sqlparse.NewSchema(sqlparse.Guess(whole.text))
	schema.Read(whole.text)
	for _, s := range migrations {
		schema.Read(s.text) // the problems of those that are kept are reported when the schema is built
	}
	return schema
}

// losesKey reports whether a table has fewer unique keys in the later of two schemas.
func losesKey(was, now *sqlparse.Schema) bool {
	return slices.ContainsFunc(was.Tables(), func(old *sqlparse.Table) bool {
		return slices.ContainsFunc(now.Tables(), func(t *sqlparse.Table) bool { return t.Name == old.Name && len(t.UniqueKeys) < len(old.UniqueKeys) })
	})
}

func columnsOf(schema *sqlparse.Schema, withTypes bool) (all []string) {
	for _, t := range schema.Tables() {
		for _, c := range t.Columns {
			text := t.Name.Table + " " + c.Name
			if withTypes {
				text += fmt.Sprint(" ", c.Type, " ", c.NotNull)
			}
			all = append(all, strings.ToLower(text))
		}
	}
	slices.Sort(all)
	return all
}
