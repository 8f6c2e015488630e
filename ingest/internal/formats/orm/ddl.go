package orm

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// DDL is source whose strings create tables. The files of a folder of migrations are applied in order, as one.
var DDL = reader.Format{
	Name: "ddl", Title: "DDL in the strings of source files", Version: 2, Rank: graph.RankSchema, Contract: true, Local: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		return sourcefile.IsApplication(name) && (len(head) == reader.HeadSize || mayCreate(head))
	},
	Read: readDDL,
}

func mayCreate(text []byte) bool {
	return containsAny(text, "CREATE TABLE", "create table") && !followsModels(text)
}

// followsModels reports whether a file is a migration of a framework whose models are read instead.
func followsModels(text []byte) bool {
	return containsAny(text, "ActiveRecord::Migration", "migrations.Migration", "from alembic")
}

var ddlPatterns = sync.OnceValue(func() (p struct{ statement, create, unnamed *regexp.Regexp }) {
	p.statement = regexp.MustCompile(`(?i)\A(\s|--.*\n)*(begin|pragma|(create|alter|drop)\s+(\w+\s+){0,3}(table|view|type|index|schema|extension))\b`)
	p.create = regexp.MustCompile(`(?i)\bcreate\s+table\s+(if\s+not\s+exists\s+)?[\w."\x60\[\]]+\s*\(\s*\S+\s`)
	p.unnamed = regexp.MustCompile(`(?i)\b(table|view|type|index|schema)\s+(if\s+(not\s+)?exists\s+)?[^\s(]*[%{$?]`)
	return p
})

func creates(fragments []sqlschema.Fragment) bool {
	return slices.ContainsFunc(fragments, func(f sqlschema.Fragment) bool { return ddlPatterns().create.MatchString(f.Text) })
}

func readDDL(in *reader.Input) (reader.Extract, error) {
	text, err := sourcefile.Text(in)
	if err != nil {
		return reader.Extract{}, err
	} else if !mayCreate(text) {
		return sourcefile.Nothing(in)
	}
	fragments, err := fragmentsOf(in.Name, text, ddlPatterns().statement.MatchString)
	if err != nil {
		return reader.Extract{}, err
	} else if !creates(fragments) {
		return sourcefile.Nothing(in)
	}
	series := seriesOf(in)
	for _, name := range series {
		if name == in.Name {
			continue
		}
		text, err := in.ReadFile(name, lex.MaxBytes)
		if err != nil {
			return reader.Extract{}, err
		}
		more, err := fragmentsOf(name, text, ddlPatterns().statement.MatchString)
		switch {
		case err != nil:
			return reader.Extract{}, reader.In(name, err)
		case compareNumbered(name, in.Name) > 0:
			fragments = append(fragments, more...)
		case mayCreate(text) && creates(more): // the first to create a table speaks for all
			return sourcefile.Nothing(in)
		}
	}
	return sqlschema.FromFragments(sqlparse.Generic, "sql", withoutTeardown(in.Name, fragments)), nil
}

// withoutTeardown leaves out what a file drops last, unless it is a migration.
func withoutTeardown(name string, fragments []sqlschema.Fragment) []sqlschema.Fragment {
	if !sourcefile.IsMigration(name) {
		for len(fragments) > 0 && strings.HasPrefix(strings.ToLower(strings.TrimSpace(fragments[len(fragments)-1].Text)), "drop") {
			fragments = fragments[:len(fragments)-1]
		}
	}
	return fragments
}

// seriesOf lists, in order, the numbered migrations of which the input is one.
func seriesOf(in *reader.Input) (names []string) {
	dir := path.Dir(in.Name)
	if !sourcefile.IsMigration(in.Name) || number(in.Name) == "" {
		return nil
	}
	in.Watch(dir)
	entries, _ := fs.ReadDir(in.FS, dir) // the import's own walk reports a folder that cannot be read
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); number(name) != "" && sourcefile.IsApplication(name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, compareNumbered)
	return names
}

// number returns the digits that start a file's name, perhaps after a word such as "v" or "Migration".
func number(name string) string {
	rest := strings.TrimLeftFunc(path.Base(name), func(r rune) bool { return r < '0' || r > '9' })
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
}

func compareNumbered(a, b string) int {
	x, y := strings.TrimLeft(number(a), "0"), strings.TrimLeft(number(b), "0")
	return cmp.Or(len(x)-len(y), cmp.Compare(x, y), cmp.Compare(a, b))
}

// fragmentsOf lists the strings of a file that define something, other than those that undo a migration.
func fragmentsOf(name string, text []byte, isDDL func(string) bool) (fragments []sqlschema.Fragment, _ error) {
	s, fault := lex.Scan(lex.For(name), string(text))
	if fault != nil {
		return nil, reader.Errorf(fault.Line, "%s", fault.Message)
	}
	for i := 0; i < s.Len(); i++ {
		if s.At(i).Kind == lex.Name && undoes(s, i) {
			// Its body ends at the next line that is indented no further.
			start := i
			for start > 0 && !s.At(start).First {
				start--
			}
			for i+1 < s.Len() && (!s.At(i+1).First || s.At(i+1).Indent > s.At(start).Indent) {
				i = s.Next(i+1) - 1
			}
		} else if s.At(i).Kind == lex.String {
			str := sourcefile.StringAt(s, i)
			if i = str.End - 1; len(str.Parts) > 0 && !str.IsDoc {
				if sql := str.Fill(func(lex.Part) string { return "?" }); isDDL(sql.Text) && !ddlPatterns().unnamed.MatchString(sql.Text) {
					fragments = append(fragments, sqlschema.Fragment{File: name, Line: sql.Line(1), Text: sql.Text})
				}
			}
		}
	}
	return fragments, nil
}

// undoes reports whether a name starts the function or member that takes a migration back.
func undoes(s lex.Span, i int) bool {
	first, _, _ := strings.Cut(snake(s.Text(i)), "_")
	isDefined := s.At(i).First || slices.Contains([]string{"def", "func", "function", "async", "const", "void"}, s.Text(i-1)) || s.Is(i-2, "exports", ".")
	return isDefined && (strings.TrimRight(first, "0123456789") == "down" || first == "downgrade" || first == "rollback" && s.Is(i+1, ":"))
}
