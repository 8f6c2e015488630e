package orm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// addAttribute adds the column or the relation that a statement of a class declares, if it declares one.
func addAttribute(t *table, m *program.Module, st lex.Statement, isSQLModel bool) {
	name, annotation, value := attribute(st)
	outer, _ := program.Subscript(annotation)
	if name == "" || strings.HasPrefix(name, "__") || outer == "ClassVar" || isSQLModel && (name[0] == '_' || name == "model_config") {
		return
	}
	call, _ := value.Call()
	if call.Last() == "deferred" {
		call, _ = call.Args.Get("", 0).Call()
	}
	c := &column{name: name, fields: []string{name}, at: placeOf(m, st.Span)}
	switch made := call.Last(); {
	case made == "relationship" || made == "Relationship":
		t.relate(name, cmp.Or(modelIn(call.Args.Get("argument", 0)), modelIn(annotation)))
		back := call.Args.Get("backref", -1)
		if wrapped, ok := back.Call(); ok {
			back = wrapped.Args.Get("name", 0)
		}
		t.relateBack(t.relations[name], literal(back))
		return
	case made == "Column":
	case made == "mapped_column" || outer == "Mapped" && value.Len() == 0, isSQLModel && annotation.Len() > 0:
		c.notNull = annotation.Len() > 0
		annotate(c, m, annotation, 0)
		c.hasDefault = c.hasDefault || value.Len() > 0 && made != "Field" && made != "mapped_column"
	default:
		return
	}
	if inner, ok := call.Args.Get("sa_column", -1).Call(); ok {
		call, c.notNull = inner, false
	}
	describe(c, m, call)
	t.columns = slices.DeleteFunc(t.columns, func(inherited *column) bool { return inherited.fields[0] == name && inherited.name != c.name })
	t.add(c)
}

// modelIn returns the class that a relation's argument or annotation names, as Mapped[list["Item"]] does.
func modelIn(s lex.Span) (name string) {
	for i := range s.Len() {
		if text := s.Text(i); text != "None" && (s.At(i).Kind == lex.Name || s.At(i).Kind == lex.String) {
			name, _, _ = strings.Cut(strings.Trim(text, `"']`), " ")
		}
	}
	return name[strings.LastIndexAny(name, ".[")+1:]
}

// annotate gives a column what its Python type says.
func annotate(c *column, m *program.Module, annotation lex.Span, depth int) {
	if depth > 10 {
		return
	}
	if quoted, ok := annotation.Literal(); ok {
		annotation, _ = lex.Scan(lex.Python, quoted) // one that is not well formed says nothing
	}
	for _, choice := range annotation.Split("|") {
		m, choice := m.Resolve(choice)
		switch name, arguments := program.Subscript(choice); {
		case name == "None":
			c.notNull = false
		case len(arguments) > 0 && (name == "Mapped" || name == "Optional" || name == "Union"):
			c.notNull = c.notNull && name != "Optional"
			for _, argument := range arguments {
				annotate(c, m, argument, depth+1)
			}
		case len(arguments) > 0 && name == "Annotated":
			annotate(c, m, arguments[0], depth+1)
			if call, ok := arguments[len(arguments)-1].Call(); ok {
				describe(c, m, call)
			}
		default:
			c.setType(m, choice)
		}
	}
}

// describe gives a column what a call of Column, mapped_column or Field says.
func describe(c *column, m *program.Module, call lex.Call) {
	isField := call.Last() == "Field"
	if !isField && call.Last() != "Column" && call.Last() != "mapped_column" {
		return
	}
	for i, arg := range call.Args {
		inner, _ := arg.Value.CallAt(0)
		switch key := arg.Name; {
		case key == "" && isField, slices.Contains([]string{"default", "default_factory", "server_default", "insert_default"}, key):
			c.hasDefault = true
		case key == "name" || key == "" && i == 0 && knownText(m, arg.Value) != "":
			c.name = cmp.Or(knownText(m, arg.Value), c.name)
		case key == "" && inner.Last() == "ForeignKey":
			c.referTo(foreignColumn(m, inner.Args.Get("column", 0)))
		case key == "foreign_key":
			c.referTo(knownText(m, arg.Value))
		case key == "" && slices.Contains([]string{"Identity", "Sequence", "Computed"}, inner.Last()):
			c.hasDefault = true
		case key == "" && i < 2 && !strings.HasSuffix(inner.Last(), "Constraint"), key == "type_", key == "sa_type":
			c.setType(m, arg.Value)
		case key == "max_length" && c.dataType == "varchar":
			c.dataType = sized(c.dataType, arg.Value)
		case key == "primary_key":
			c.primary = arg.Value.Is(0, "True")
		case key == "nullable":
			c.notNull = arg.Value.Is(0, "False")
		case key == "comment" || key == "description" || key == "doc":
			c.comment = literal(arg.Value)
		}
	}
}

// foreignColumn spells the target of a foreign key as "users.id", also if it is given as User.id.
func foreignColumn(m *program.Module, target lex.Span) string {
	if text := knownText(m, target); text != "" {
		return text
	}
	class := m.Lookup(target.Text(0), 0)
	name := literal(m.Lookup(target.Text(0)+".__tablename__", 0).Value)
	if call, ok := class.Value.Call(); ok { // users.c.id
		name = literal(call.Args.Get("", 0))
	}
	return name + "." + target.Text(target.Len()-1)
}
