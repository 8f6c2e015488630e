package orm

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// Rails is a schema.rb. The application's models say which class stands for each table.
var Rails = func() reader.Format {
	f := format("rails", "Rails' schema.rb", isRails, readRails)
	f.Defines = func(name string) bool { return strings.HasSuffix("/"+name, "/db/schema.rb") }
	return f
}()

func isRails(name string, head []byte) bool {
	return lex.For(name) == lex.Ruby && containsAny(head, "ActiveRecord::Schema.define", "ActiveRecord::Schema[") && sourcefile.IsApplication(name)
}

var (
	railsTypes = map[string]string{"string": "varchar", "datetime": "timestamp", "float": "double precision", "binary": "bytea", "primary_key": "bigint"}
	// notColumns are the other things that a table's block declares.
	notColumns = []string{"index", "check_constraint", "exclusion_constraint", "unique_constraint", "foreign_key"}
)

// rubyCall reads a statement as a method and its arguments, without any block.
func rubyCall(s lex.Span) (method string, args lex.Args) {
	method, end := s.Dotted(0)
	if s.Is(end, "(") {
		return program.Last(method), s.Inside(end).Args()
	}
	rest, _, _ := s.From(end).Cut("do")
	return program.Last(method), rest.Args()
}

type railsSchema struct {
	*schema
	named    map[string]*table
	singular map[string]*table
}

func readRails(s *schema, text string) error {
	tokens, fault := lex.Scan(lex.Ruby, text)
	if fault != nil {
		return reader.Errorf(fault.Line, "%s", fault.Message)
	}
	r := railsSchema{s, map[string]*table{}, map[string]*table{}}
	var t *table
	open := 0 // blocks
	for _, line := range tokens.Lines() {
		method, args := rubyCall(line)
		at, name := place{"", line.Line()}, literal(args.Get("", 0))
		if line.Index("do") > 0 {
			open++
		}
		switch {
		case method == "end":
			t, open = nil, open-1
		case name == "" && method != "timestamps":
		case method == "create_table":
			t = r.createTable(name, args, at)
		case method == "create_view" || method == "create_virtual_table":
			v := r.newTable(name, at)
			v.isView = method == "create_view"
			for _, word := range args.Get("", 2).Literals() {
				if word, _, _ = strings.Cut(word, " "); !strings.Contains(word, "=") {
					v.add(&column{name: word, at: at})
				}
			}
		case method == "add_foreign_key":
			r.foreignKey(r.named[name], literal(args.Get("", 1)), args)
		case t != nil && line.Is(1, ".") && !slices.Contains(notColumns, method):
			railsColumn(t, method, name, args, at)
		}
	}
	if open > 0 {
		return reader.Errorf(int(tokens.At(tokens.Len()-1).Line), "the file ends inside a block; is it cut short?")
	}
	r.associate()
	return r.readModels()
}

func (r railsSchema) newTable(name string, at place) *table {
	t := r.add(&table{tableName: qualified(name), at: at})
	r.named[name], r.singular[naming.Singular(t.name)] = t, t
	return t
}

func qualified(name string) tableName {
	if schema, table, ok := strings.Cut(name, "."); ok {
		return tableName{schema, table}
	}
	return tableName{name: name}
}

func (r railsSchema) createTable(name string, args lex.Args, at place) *table {
	t := r.newTable(name, at)
	t.comment = literal(args.Get("comment", -1))
	id, key := args.Get("id", -1), args.Get("primary_key", -1)
	if !id.Is(0, "false") && !key.Is(0, "[") { // a key of several columns lists them with the others
		dataType := cmp.Or(literal(id), literal(id.Members().Get("type", -1)), "bigint")
		t.add(&column{name: cmp.Or(literal(key), "id"), dataType: cmp.Or(railsTypes[dataType], dataType), at: at, primary: true, hasDefault: true})
	}
	return t
}

func railsColumn(t *table, method, name string, args lex.Args, at place) {
	c := &column{name: name, at: at, comment: literal(args.Get("comment", -1)), notNull: args.Get("null", -1).Is(0, "false"),
		hasDefault: args.Get("default", -1).Len() > 0 || method == "virtual" || name == "created_at" || name == "updated_at"}
	switch method {
	case "timestamps":
		t.add(&column{name: "created_at", dataType: "timestamp", at: at, notNull: true, hasDefault: true})
		t.add(&column{name: "updated_at", dataType: "timestamp", at: at, notNull: true, hasDefault: true})
		return
	case "references", "belongs_to":
		c.name, method = name+"_id", "bigint"
	case "column", "virtual", "enum":
		method = cmp.Or(literal(args.Get("type", 1)), literal(args.Get("enum_type", -1)))
	}
	switch c.dataType = cmp.Or(railsTypes[method], method); method {
	case "string":
		c.dataType = sized(c.dataType, args.Get("limit", -1))
	case "decimal":
		c.dataType = sized(c.dataType, args.Get("precision", -1), args.Get("scale", -1))
	}
	if args.Get("array", -1).Is(0, "true") {
		c.dataType += "[]"
	}
	t.add(c)
}

func (r railsSchema) foreignKey(from *table, to string, args lex.Args) {
	if from == nil {
		return
	}
	columns, keys := args.Get("column", -1).Literals(), args.Get("primary_key", -1).Literals()
	if len(columns) == 0 {
		columns = []string{naming.Singular(qualified(to).name) + "_id"}
	}
	for i, name := range columns {
		if c := from.column(name); c != nil {
			if c.target, c.targetColumn = qualified(to), "id"; i < len(keys) {
				c.targetColumn = keys[i]
			}
		}
	}
}

// associate lets code call a column such as user_id by the name of its association.
func (r railsSchema) associate() {
	for _, t := range r.tables {
		for _, c := range t.columns {
			if field, ok := strings.CutSuffix(c.name, "_id"); ok && t.column(field) == nil && (c.target.name != "" || r.singular[field] != nil) {
				c.fields = []string{field}
			}
		}
	}
}

// railsModel is a class under app/models.
type railsModel struct {
	name, parent string // with their modules
	table        string // if it names one
	associations map[string]string
}

// readModels gives each table its classes. Without the application, a table's class has the name that Rails expects.
func (r railsSchema) readModels() error {
	dir := path.Join(path.Dir(path.Dir(r.in.Name)), "app", "models")
	r.in.Watch(dir)
	var models []*railsModel
	err := fs.WalkDir(r.in.FS, dir, func(name string, _ fs.DirEntry, _ error) error { // there need be no such folder
		if path.Ext(name) != ".rb" {
			return nil
		}
		text, err := r.in.ReadFile(name, lex.MaxBytes)
		tokens, _ := lex.Scan(lex.Ruby, string(text)) // the reader of its queries reports a fault
		models = append(models, railsModels("", tokens.Statements())...)
		return err
	})
	byName := map[string]*railsModel{}
	for _, m := range models {
		byName[program.Last(m.name)] = m
	}
	for _, m := range models {
		if t := r.tableOf(m, byName); t != nil {
			t.models = append(t.models, program.Last(m.name))
			for field, model := range m.associations {
				t.relate(field, model)
			}
		}
	}
	for name, t := range r.singular {
		if len(models) == 0 {
			t.models = []string{name}
		}
	}
	return err
}

// tableOf returns a class's table, which is that of its first ancestor to have one.
func (r railsSchema) tableOf(m *railsModel, byName map[string]*railsModel) (t *table) {
	for range 10 { // two classes of one name in different modules seem to inherit from each other
		if m.table != "" {
			return r.named[m.table]
		}
		t = cmp.Or(r.singular[snake(strings.ReplaceAll(m.name, "::", "_"))], r.singular[snake(program.Last(m.name))], t)
		parent := byName[program.Last(m.parent)]
		if parent == nil || parent == m {
			if strings.HasSuffix(m.parent, "Record") || strings.HasSuffix(m.parent, "Base") {
				return t
			}
			break
		}
		m = parent
	}
	return nil
}

func railsModels(module string, statements []lex.Statement) (models []*railsModel) {
	for _, st := range statements {
		if !st.Is(0, "class") && !st.Is(0, "module") {
			continue
		}
		name, end := st.Dotted(1)
		if st.Is(end, "<") {
			m := &railsModel{name: module + name, parent: st.From(end + 1).Source(), associations: map[string]string{}}
			for _, line := range st.Body {
				switch method, args := rubyCall(line.Span); method {
				case "table_name":
					m.table = literal(line.From(4))
				case "belongs_to", "has_one", "has_many", "has_and_belongs_to_many":
					if field := literal(args.Get("", 0)); field != "" && args.Get("polymorphic", -1).Len() == 0 {
						m.associations[field] = cmp.Or(program.Last(literal(args.Get("class_name", -1))), naming.Singular(cmp.Or(literal(args.Get("source", -1)), field)))
					}
				}
			}
			models = append(models, m)
		}
		models = append(models, railsModels(module+name+"::", st.Body)...)
	}
	return models
}
