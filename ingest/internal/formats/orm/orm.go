// Package orm reads the tables that application code defines: the schemas of Prisma, Rails and
// Drizzle, the models of Django, SQLAlchemy and SQLModel, and DDL in strings. It names tables
// and columns by each framework's rules, and records which class and field stands for each.
package orm

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const source = graph.SourceORM

// The properties by which a check tells what a model leaves unsaid.
const (
	keyUnknownType  = "type_in_code"  // of a column whose type in the database is not known
	keyUnreadFields = "unread_fields" // of a table: the fields whose columns are not known
	keyRelation     = "relation"      // of a join table: the field that it stores, as "Model.field"
)

// format returns a reader of models. A model outranks its migrations, since it is what people edit.
func format(name, title string, recognize func(name string, head []byte) bool, read func(*schema, string) error) reader.Format {
	return reader.Format{
		Name: name, Title: title, Version: 3, Rank: graph.RankSchema + 1, Contract: true, Local: true, Shares: true, Recognize: recognize,
		Read: func(in *reader.Input) (reader.Extract, error) {
			text, err := reader.ReadText(in, lex.MaxBytes)
			if err != nil {
				return reader.Extract{}, err
			}
			s := &schema{in: in}
			if err := read(s, string(text)); err != nil {
				return reader.Extract{}, err
			}
			for _, t := range s.tables {
				s.write(t)
			}
			if s.Len()+len(s.Gaps) == 0 {
				return sourcefile.Nothing(in)
			}
			return s.Extract, nil
		},
	}
}

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// schema is what one file defines.
type schema struct {
	reader.Extract
	in      *reader.Input
	dialect sqlparse.Dialect
	tables  []*table
}

type tableName struct{ schema, name string }

type table struct {
	tableName
	at      place
	comment string
	isView  bool
	models  []string // the classes or constants that stand for it
	columns []*column
	// relations give the model to which each field leads that is no plain value.
	relations map[string]string
	// backrefs are the fields that its relations give to the models at their other ends, each as "Model.field".
	backrefs     []string
	unreadFields []string
	relation     string // that it stores, if it is a join table
}

type column struct {
	name, dataType, comment string
	unknownType             string // what code calls its type, if dataType is not known
	at                      place
	fields                  []string // what code calls it
	values                  []string // of an enum
	primary, notNull        bool
	hasDefault              bool
	target                  tableName // of a foreign key
	targetColumn            string
}

// place is a line of a file of the input's FS. The file "" is the input.
type place struct {
	file string
	line int
}

func placeOf(m *program.Module, s lex.Span) place { return place{m.File, s.Line()} }

func (s *schema) add(t *table) *table {
	s.tables = append(s.tables, t)
	return t
}

// add gives a table a column, in the place of any that has its name.
func (t *table) add(c *column) *column {
	if i := slices.IndexFunc(t.columns, func(other *column) bool { return other.name == c.name }); i >= 0 {
		t.columns[i] = c
	} else {
		t.columns = append(t.columns, c)
	}
	return c
}

// column returns the column that has a name, in the database or in code, or nil.
func (t *table) column(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return slices.Contains(c.fields, name) || c.name == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) relate(field, model string) {
	if t.relations == nil {
		t.relations = map[string]string{}
	}
	if model != "" {
		t.relations[field] = model
	}
}

func (t *table) relateBack(model, field string) {
	if model != "" && field != "" {
		t.backrefs = append(t.backrefs, model+"."+field)
	}
}

func (t *table) primaryKey() (names []string) {
	for _, c := range t.columns {
		if c.primary {
			names = append(names, c.name)
		}
	}
	return names
}

// unknown notes a part of a definition that could not be worked out.
func (s *schema) unknown(at place, name, message string) {
	s.Gap(graph.Gap{Code: graph.GapStatement, Name: name, Contract: true, Message: message}, at.file, at.line)
}

func (s *schema) urn(n tableName) string {
	switch s.dialect {
	case sqlparse.Generic:
		return strings.ToLower(graph.TableURN("", n.schema, n.name))
	case sqlparse.Postgres:
		n.schema = cmp.Or(n.schema, "public")
	}
	return graph.TableURN(string(s.dialect), n.schema, n.name)
}

func (s *schema) write(t *table) {
	urn := s.urn(t.tableName)
	values := map[string]any{"primary_key": t.primaryKey(), graph.KeyModels: t.models, graph.KeyRelations: t.relations, graph.KeyBackrefs: t.backrefs}
	values[keyUnreadFields], values[keyRelation] = t.unreadFields, t.relation
	if t.isView {
		values[graph.KeyMaterialized] = "view"
	}
	e := graph.Entity{URN: urn, Type: graph.KindTable, Name: t.name, Description: t.comment, Source: source, Properties: graph.NewProperties(values)}
	for _, model := range t.models {
		e.Aliases = append(e.Aliases, naming.Model(model))
	}
	s.Entities = append(s.Entities, e)
	s.Define(urn, t.at.file, t.at.line)
	keys := map[string][]string{}
	for i, c := range t.columns {
		own := s.writeColumn(urn, i+1, c)
		if c.target.name == "" {
			continue
		}
		target := s.urn(c.target)
		keys[target] = append(keys[target], c.name)
		// Of several keys to one table the last edge stands, and it names them all.
		s.Edges = append(s.Edges, graph.Edge{Source: urn, Target: target, Type: graph.EdgeReferences,
			Properties: graph.NewProperties(map[string]any{graph.KeyColumns: slices.Sorted(slices.Values(keys[target]))})})
		s.Locate(urn, target, c.at.file, c.at.line)
		if c.targetColumn != "" {
			s.Edges = append(s.Edges, graph.Edge{Source: own, Target: graph.ColumnURN(target, c.targetColumn), Type: graph.EdgeReferences})
		}
	}
}

func (s *schema) writeColumn(table string, position int, c *column) (urn string) {
	values := map[string]any{graph.KeyDataType: c.dataType, graph.KeyPosition: position, graph.KeyValues: c.values, graph.KeyFields: c.fields, keyUnknownType: c.unknownType}
	if c.notNull || c.primary {
		if values[graph.KeyNullable] = false; c.hasDefault {
			values[graph.KeyHasDefault] = true
		}
	}
	urn = graph.ColumnURN(table, c.name)
	s.Entities = append(s.Entities, graph.Entity{
		URN: urn, Type: graph.KindColumn, Name: c.name, Description: c.comment, Source: source, Properties: graph.NewProperties(values),
	})
	s.Edges = append(s.Edges, graph.Edge{Source: table, Target: urn, Type: graph.EdgeContains})
	s.Define(urn, c.at.file, c.at.line)
	return urn
}

// sized returns a type with those of its sizes that are numbers, as in numeric(10,2).
func sized(dataType string, sizes ...lex.Span) string {
	var numbers []string
	for _, size := range sizes {
		if size.Len() == 1 && size.At(0).Kind == lex.Number {
			numbers = append(numbers, size.Text(0))
		}
	}
	if len(numbers) == 0 || dataType == "" {
		return dataType
	}
	return dataType + "(" + strings.Join(numbers, ",") + ")"
}

func literal(s lex.Span) string {
	text, _ := s.Literal()
	return text
}

// knownText returns the string that an expression stands for, or "" if any of it is unknown.
func knownText(m *program.Module, s lex.Span) string {
	if text, known := m.Text(s); known {
		return text
	}
	return ""
}

// snake spells a name as in order_item or api_key.
func snake(name string) string {
	upper := func(i int) bool { return i < len(name) && 'A' <= name[i] && name[i] <= 'Z' }
	var b strings.Builder
	for i := range len(name) {
		if i > 0 && upper(i) && name[i-1] != '_' && (!upper(i-1) || i+1 < len(name) && 'a' <= name[i+1] && name[i+1] <= 'z') {
			b.WriteByte('_')
		}
		b.WriteByte(name[i])
	}
	return strings.ToLower(b.String())
}
