package orm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// Drizzle is a module that declares tables with Drizzle.
var Drizzle = format("drizzle", "Drizzle schemas", func(name string, head []byte) bool {
	return (lex.For(name) == lex.TypeScript || lex.For(name) == lex.JavaScript) &&
		containsAny(head, "drizzle-orm/pg-core", "drizzle-orm/mysql-core", "drizzle-orm/sqlite-core") && sourcefile.IsApplication(name)
}, readDrizzle)

var drizzleDialects = map[string]sqlparse.Dialect{"pg": sqlparse.Postgres, "mysql": sqlparse.MySQL, "sqlite": sqlparse.SQLite}

type drizzleSchema struct {
	*schema
	snakeCase bool // a column with no name of its own has its field's in snake_case
}

func readDrizzle(s *schema, text string) error {
	m, err := program.Parse(s.in, text)
	if err != nil {
		return err
	}
	r := drizzleSchema{schema: s}
	for _, dir := range program.Above(m.File) {
		if config := m.Open(path.Join(dir, "drizzle.config.ts"), path.Join(dir, "drizzle.config.js")); config != nil {
			r.snakeCase = strings.Contains(config.Tokens.Source(), "snake_case")
			break
		}
	}
	constants := m.Constants()
	slices.SortFunc(constants, func(a, b program.Decl) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Name, b.Name)) })
	for _, d := range constants {
		t, call, dialect := drizzleTable(d)
		switch {
		case dialect == sqlparse.Generic:
		case t.name == "":
			s.unknown(t.at, d.Name, "the name of the table "+d.Name+" is not a constant")
		default:
			s.dialect = dialect
			r.columns(s.add(t), m, call.Args.Get("", 1), 0)
			r.constraints(t, m, call.Args.Get("", 2))
		}
	}
	return nil
}

// drizzleTable returns the table that a constant declares, without its columns. The dialect is Generic if it declares none.
func drizzleTable(d program.Decl) (t *table, call lex.Call, dialect sqlparse.Dialect) {
	chain := program.Chain(d.Value)
	if len(chain) == 0 || len(chain[0].Args) < 2 {
		return nil, call, dialect
	}
	call = chain[0]
	t = &table{tableName: tableName{name: knownText(d.Module, call.Args.Get("", 0))}, at: place{d.Module.File, d.Line}, models: []string{d.Name}}
	callee, inSchema := strings.CutSuffix(strings.TrimSuffix(call.Name, ".withRLS"), ".table")
	maker := d.Module.Lookup(callee, d.Line)
	made, _ := maker.Value.Call()
	switch prefix, isCreator := strings.CutSuffix(made.Last(), "TableCreator"); {
	case inSchema:
		t.schema = literal(made.Args.Get("", 0))
		return t, call, drizzleDialects[strings.TrimSuffix(made.Last(), "Schema")]
	case isCreator: // pgTableCreator((name) => `shop_${name}`)
		_, body, _ := made.Args.Get("", 0).Cut("=>")
		if pattern, _ := maker.Module.Text(body); strings.Count(pattern, "…") == 1 && t.name != "" {
			t.name = strings.Replace(pattern, "…", t.name, 1)
		} else if body.Len() != 1 || body.At(0).Kind != lex.Name {
			t.name = ""
		}
		return t, call, drizzleDialects[prefix]
	}
	return t, call, drizzleDialects[strings.TrimSuffix(program.Last(cmp.Or(maker.External, callee)), "Table")]
}

// columns adds those of an object, or of a function that returns one.
func (r drizzleSchema) columns(t *table, m *program.Module, object lex.Span, depth int) {
	m, object = expanded(m, object)
	if !object.Is(0, "{") || depth > 5 {
		r.unknown(placeOf(m, object), t.name, "some columns of "+t.name+" are made by code that was not followed")
		return
	}
	for _, member := range object.Members() {
		if member.Value.Is(0, "...") {
			r.columns(t, m, member.Value.From(1), depth+1)
		} else {
			r.column(t, m, cmp.Or(member.Name, member.Value.Text(0)), member.Value)
		}
	}
}

// expanded follows a name to its value, and an arrow function, or a call of one with no arguments, to its result.
func expanded(m *program.Module, value lex.Span) (*program.Module, lex.Span) {
	if c, ok := value.Call(); ok && len(c.Args) == 0 && m.Lookup(c.Name, c.Line).Value.Index("=>") >= 0 {
		value = value.Slice(0, value.Len()-2)
	}
	m, value = m.Resolve(value)
	if _, body, isArrow := value.Cut("=>"); isArrow {
		value = body
	}
	if inside, ok := value.Enclosed("("); ok {
		value = inside
	}
	return m, value
}

// built returns a field's column as its builder makes it, and the calls that follow. The column is nil if its name is not known.
func (r drizzleSchema) built(m *program.Module, field string, value lex.Span) (*column, []step) {
	steps := builderChain(expression{Span: value, module: m}, 0)
	if steps == nil {
		return nil, nil
	}
	c := &column{name: field, fields: []string{field}, at: placeOf(m, value)}
	if r.snakeCase {
		c.name = snake(field)
	}
	first := steps[0]
	if name := first.argument(0); name.Len() > 0 && !name.Is(0, "{") && !name.Is(0, "[") {
		text, known := name.module.Text(name.Span)
		if !known {
			return nil, nil
		}
		c.name = cmp.Or(text, c.name)
	}
	builder, isType := first.builder()
	options := first.argument(max(0, len(first.Args)-1))
	c.dataType = sized(strings.ToLower(builder), options.option("length"), options.option("precision"), options.option("scale"))
	if c.hasDefault = strings.HasSuffix(c.dataType, "serial"); isType {
		c.unknownType = first.Last()
	}
	return c, steps[1:]
}

func (r drizzleSchema) column(t *table, m *program.Module, field string, value lex.Span) {
	c, steps := r.built(m, field, value)
	if c == nil {
		t.unreadFields = append(t.unreadFields, field)
		r.unknown(placeOf(m, value), t.name, "the column for "+field+" of "+t.name+" is made by code that was not followed")
		return
	}
	for _, call := range steps {
		switch name := strings.TrimPrefix(call.Last(), "$"); {
		case name == "primaryKey":
			c.primary = true
		case name == "notNull":
			c.notNull = true
		case name == "array" && c.dataType == "":
			c.unknownType += "[]"
		case name == "array":
			c.dataType += "[]"
		case name == "references":
			reference := call.argument(0)
			_, target, _ := reference.Cut("=>")
			r.refer(c, reference.module, target)
		case strings.HasPrefix(name, "default") || strings.HasPrefix(name, "generated") || strings.HasPrefix(name, "onUpdate") || name == "autoincrement":
			c.hasDefault = true
		}
	}
	t.add(c)
}

// refer makes a column a foreign key to one that is written as users.id.
func (r drizzleSchema) refer(c *column, m *program.Module, target lex.Span) {
	field := target.Text(target.Len() - 1)
	d := m.Lookup(target.Slice(0, target.Len()-2).Source(), 0)
	other, call, dialect := drizzleTable(d)
	if dialect == sqlparse.Generic {
		return
	}
	c.target = other.tableName
	m, object := expanded(d.Module, call.Args.Get("", 1))
	if m, value := memberOf(m, object, field, 0); value.Len() > 0 {
		if key, _ := r.built(m, field, value); key != nil {
			c.targetColumn = key.name
		}
	}
}

// memberOf finds a field among a table's columns, or among those that are spread into them.
func memberOf(m *program.Module, object lex.Span, field string, depth int) (*program.Module, lex.Span) {
	for _, member := range slices.Backward(object.Members()) {
		if member.Value.Is(0, "...") && depth < 5 {
			other, spread := expanded(m, member.Value.From(1))
			if other, value := memberOf(other, spread, field, depth+1); value.Len() > 0 {
				return other, value
			}
		} else if cmp.Or(member.Name, member.Value.Text(0)) == field {
			return m, member.Value
		}
	}
	return m, lex.Span{}
}

// constraints reads the keys that follow a table's columns.
func (r drizzleSchema) constraints(t *table, m *program.Module, extra lex.Span) {
	for call := range extra.Calls() {
		options := call.Args.Get("", 0).Members()
		foreign := options.Get("foreignColumns", -1).Inside(0).Split(",")
		for i, own := range options.Get("columns", -1).Inside(0).Split(",") {
			switch c := t.column(own.Text(own.Len() - 1)); {
			case c == nil:
			case call.Last() == "primaryKey":
				c.primary = true
			case i < len(foreign) && foreign[i].Text(0) == own.Text(0): // to the same table
				c.target, c.targetColumn = t.tableName, cmp.Or(t.column(foreign[i].Text(2)), &column{}).name
			case i < len(foreign):
				r.refer(c, m, foreign[i])
			}
		}
	}
}
