package orm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// SQLAlchemy is a module that declares tables with SQLAlchemy, Flask-SQLAlchemy or SQLModel.
var SQLAlchemy = format("sqlalchemy", "SQLAlchemy and SQLModel models", func(name string, head []byte) bool {
	return lex.For(name) == lex.Python && containsAny(head, "sqlalchemy", "sqlmodel", "db.Model", "__tablename__", "table=True") &&
		sourcefile.IsApplication(name) && !sourcefile.IsMigration(name)
}, readAlchemy)

type alchemySchema struct {
	*schema
	byClass map[*lex.Statement]*table
}

func readAlchemy(s *schema, text string) error {
	if !containsAny([]byte(text), "Column(", "mapped_column(", "Mapped[", "table=True", "table = True", "__tablename__") {
		return nil
	}
	m, err := program.Parse(s.in, text)
	if err != nil {
		return err
	}
	r := alchemySchema{s, map[*lex.Statement]*table{}}
	for _, st := range m.Statements {
		if name, _, value := program.Assignment(st.Span); name != "" {
			r.coreTable(m, value, name)
		}
	}
	for _, class := range m.Classes() {
		r.class(class)
	}
	return nil
}

// coreTable adds the table that a call of Table declares, if a value is such a call.
func (r alchemySchema) coreTable(m *program.Module, value lex.Span, model string) *table {
	call, ok := value.Call()
	name := knownText(m, call.Args.Get("name", 0))
	if !ok || call.Last() != "Table" || name == "" || !strings.Contains(value.Source(), "Column(") {
		return nil
	}
	t := r.add(&table{tableName: tableName{knownText(m, call.Args.Get("schema", -1)), name}, at: placeOf(m, value), models: []string{model}})
	for _, arg := range call.Args {
		if inner, ok := arg.Value.Call(); ok && inner.Last() == "Column" {
			c := &column{at: placeOf(m, arg.Value)}
			if describe(c, m, inner); c.name != "" {
				t.add(c)
			}
		}
	}
	constrain(t, value)
	return t
}

// lineage lists a class and the bases whose attributes it takes, the class first. Parent is a base that has a table of its own.
func lineage(class program.Decl) (classes []program.Decl, parent program.Decl, isFlask bool) {
	const most = 50
	classes = []program.Decl{class}
	for i := 0; i < min(len(classes), most); i++ {
		for _, arg := range classes[i].Bases() {
			name, _ := arg.Value.Dotted(0)
			switch base := classes[i].Module.Lookup(name, classes[i].Line); {
			case arg.Name != "" || slices.ContainsFunc(classes, func(d program.Decl) bool { return d.Class == base.Class }):
			case base.Class == nil:
				isFlask = isFlask || strings.HasSuffix(name, "db.Model")
			case isMapped(base):
				parent = base
			default:
				classes = append(classes, base)
			}
		}
	}
	return classes, parent, isFlask
}

func isAbstract(class program.Decl) bool {
	return program.Attribute(class.Class.Body, "__abstract__").Is(0, "True")
}

// isMapped reports whether a class's own statement says that it has a table.
func isMapped(class program.Decl) bool {
	return !isAbstract(class) && (program.Attribute(class.Class.Body, "__tablename__").Len() > 0 || class.Bases().Get("table", -1).Is(0, "True") ||
		slices.ContainsFunc(class.Bases(), func(a lex.Arg) bool { return strings.HasSuffix(a.Value.Source(), "db.Model") }))
}

// special returns the nearest value of an attribute such as __table_args__, which a method may compute.
func special(classes []program.Decl, name string) (*program.Module, lex.Span) {
	for _, class := range classes {
		for _, st := range class.Class.Body {
			if field, _, value := attribute(st); field == name && value.Len() > 0 {
				return class.Module, value
			}
		}
	}
	return classes[0].Module, lex.Span{}
}

// attribute reads an assignment in a class, or a declared_attr with what it returns.
func attribute(st lex.Statement) (name string, annotation, value lex.Span) {
	if n := len(st.Body); n > 0 && st.Is(0, "def") && slices.ContainsFunc(st.Decorators, func(d lex.Span) bool { return d.Index("declared_attr") >= 0 }) {
		_, annotation, _ = st.Cut("->")
		return st.Text(1), annotation, st.Body[n-1].From(1)
	}
	return program.Assignment(st.Span)
}

func (r alchemySchema) class(class program.Decl) {
	if isAbstract(class) || r.coreTable(class.Module, program.Attribute(class.Class.Body, "__table__"), class.Name) != nil {
		return
	}
	classes, parent, isFlask := lineage(class)
	isSQLModel := class.Bases().Get("table", -1).Is(0, "True")
	t := &table{at: place{"", class.Line}, models: []string{class.Name}, comment: strings.Join(strings.Fields(program.Docstring(class.Class)), " ")}
	for _, c := range slices.Backward(classes) {
		for _, st := range c.Class.Body {
			addAttribute(t, c.Module, st, isSQLModel)
		}
	}
	m, args := special(classes, "__table_args__")
	constrain(t, args)
	for _, item := range append(args.Inside(0).Split(","), args) {
		t.schema = cmp.Or(knownText(m, item.Members().Get("schema", -1)), t.schema)
	}
	m, named := special(classes, "__tablename__")
	isKeyed := len(t.primaryKey()) > 0
	switch t.name = knownText(m, named); {
	case t.name != "":
	case isSQLModel && named.Len() == 0, isKeyed && strings.HasSuffix(named.Source(), ".__name__.lower()"):
		t.name = strings.ToLower(class.Name)
	case named.Len() > 0 && isKeyed && !slices.ContainsFunc(class.Class.Body, func(st lex.Statement) bool { return st.Is(0, "def", "__tablename__") }):
		r.unknown(t.at, class.Name, "the name of "+class.Name+"'s table is made by code that was not followed")
	case isKeyed && (isFlask || parent.Class != nil && named.Len() == 0):
		t.name = snake(class.Name)
	case r.byClass[parent.Class] != nil: // it shares its parent's table
		shared := r.byClass[parent.Class]
		r.byClass[class.Class], shared.models = shared, append(shared.models, class.Name)
		for _, c := range t.columns {
			shared.add(c)
		}
	}
	if t.name != "" && len(t.columns) > 0 {
		r.byClass[class.Class] = r.add(t)
	}
}

// constrain applies the keys among a table's arguments.
func constrain(t *table, args lex.Span) {
	for call := range args.Calls() {
		switch call.Last() {
		case "PrimaryKeyConstraint":
			for _, arg := range call.Args {
				if c := t.column(literal(arg.Value)); c != nil && arg.Name == "" {
					c.primary = true
				}
			}
		case "ForeignKeyConstraint":
			own, theirs := call.Args.Get("columns", 0).Literals(), call.Args.Get("refcolumns", 1).Literals()
			for i := range min(len(own), len(theirs)) {
				if c := t.column(own[i]); c != nil {
					c.referTo(theirs[i])
				}
			}
		}
	}
}

// referTo makes a column a foreign key to one that is written as "users.id".
func (c *column) referTo(dotted string) {
	if dot := strings.LastIndexByte(dotted, '.'); dot > 0 {
		c.target, c.targetColumn = qualified(dotted[:dot]), dotted[dot+1:]
	}
}
