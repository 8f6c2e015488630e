package datause

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// python follows the models of Django, SQLAlchemy and SQLModel.
type python struct {
	*walker
	namespaces map[string]bool              // modules of models that are imported whole
	declares   bool                         // the file has models of its own
	indent     uint16                       // of the class that it is in
	self       string                       // that class, if it may be a model
	subject    string                       // the model that the class is about, as a form or a serializer is
	sources    map[string]string            // the class's [python.declaredFields]
	declared   map[string]map[string]string // and those of each class so far
}

var (
	libraries    = strings.Fields("django rest_framework sqlalchemy sqlmodel pydantic")
	modelModules = strings.Fields("db database tables entities orm")
	// takeModel are functions whose first argument is the model that they query.
	takeModel = strings.Fields("select query get get_one get_or_404 get_object_or_404 get_list_or_404 update delete insert")
	// wrappers return the rows of the query that they are given.
	wrappers = strings.Fields("exec execute scalars scalar list sorted reversed")
	// namesFields are the methods and expressions whose strings are the names of fields.
	namesFields = strings.Fields("values values_list order_by only defer distinct latest earliest select_related prefetch_related F Count Sum Avg Min Max Lower Upper Prefetch")
	// fieldLists are the attributes by which a class lists some fields of its model.
	fieldLists = strings.Fields(`fields exclude ordering get_latest_by unique_together read_only_fields readonly_fields list_display list_filter list_editable
		search_fields ordering_fields filterset_fields raw_id_fields autocomplete_fields list_select_related date_hierarchy lookup_field slug_field`)
)

func newPython(w *walker, s lex.Span) *python {
	text := s.Source()
	return &python{walker: w, namespaces: map[string]bool{}, declared: map[string]map[string]string{}, declares: slices.ContainsFunc([]string{"models.", "Column(", "Mapped[", "table=True"}, func(sign string) bool {
		return strings.Contains(text, sign)
	})}
}

func holdsModels(module string) bool {
	parts := strings.Split(module, ".")
	return !slices.Contains(libraries, parts[0]) && slices.ContainsFunc(parts, func(part string) bool {
		return strings.HasSuffix(part, "models") || strings.HasSuffix(part, "model") || slices.Contains(modelModules, part)
	})
}

func (p *python) name(s lex.Span, i int) {
	t, text := s.At(i), s.Text(i)
	if t.First && t.Indent <= p.indent && text != "class" && t.Start > 0 {
		p.self, p.subject = "", ""
	}
	switch {
	case text == "from" && t.First:
		p.importFrom(s.From(i + 1))
	case text == "class" && (t.Indent <= p.indent || p.self+p.subject == ""):
		p.class(s, i)
	case s.Is(i+1, "=") && strings.Contains(strings.Trim(text, "_"), "__") && isName(text):
		// No search for a word finds a field in author__name, so a query on rows of an unknown model counts too.
		p.Lookups = append(p.Lookups, field{Argument: strings.Split(text, "__"), Line: int(t.Line), Unsure: true})
	case text == "def":
		clear(p.variables)
	case s.Is(i-1, "for") && s.Is(i+1, "in"):
		p.variables[text] = p.rows(s, i+2).row()
	case s.Is(i+1, ":") && s.At(i+2).Line == t.Line && p.typed(s, i+2).known():
		p.variables[text] = p.typed(s, i+2)
	case t.First && s.Is(i+1, "=") && text == "model":
		p.subject = p.typed(s, i+2).Model
	case t.First && s.Is(i+1, "=") && slices.Contains(fieldLists, text) && len(p.variables) == 0:
		p.paths(class(p.subject), s.Slice(i+2, s.Next(i+2)), p.sources)
	case t.First && s.Is(i+1, "=") && !s.Is(i-1, ",") && !s.Is(i-1, "("), s.Is(i+1, ":="):
		if v := p.rows(s, i+2); v.known() || p.variables[text].known() {
			p.variables[text] = v
		}
	case t.First && s.Is(i+1, ",") && s.Is(i+3, "="): // as from get_or_create
		p.variables[text] = p.rows(s, i+4)
	}
}

func (p *python) importFrom(s lex.Span) {
	at := s.Slice(0, 40).Index("import")
	module := strings.Join(strings.Fields(s.Slice(0, at).Source()), "")
	names := s.Inside(at + 1)
	if !s.Is(at+1, "(") {
		end := at + 1
		for end < s.Len() && !s.At(end).First {
			end++
		}
		names = s.Slice(at+1, end)
	}
	for _, item := range names.Split(",") {
		name, local := item.Text(0), item.Text(item.Len()-1)
		if holdsModels(name) && !isUpper(name) && name != "db" && !slices.Contains(libraries, s.Text(0)) {
			p.namespaces[local] = true
		} else if holdsModels(module) {
			p.see(local, name)
			if module[0] != '.' {
				p.Modules[name] = strings.ReplaceAll(module, ".", "/")
			}
		}
	}
}

func (p *python) class(s lex.Span, i int) {
	name := s.Text(i + 1)
	if name == "Meta" {
		return
	}
	clear(p.variables)
	p.sources = p.declaredFields(s, i)
	p.declared[name] = p.sources
	if p.indent, p.self, p.subject = s.At(i).Indent, "", ""; p.declares && s.Is(i+2, "(") {
		p.self, p.subject = name, name
		p.see(name, name)
	}
	if s.Is(i-4, "register", "(") { // Django's admin
		p.subject = p.sight[s.Text(i-2)]
	}
}

// typed returns a row of the model that a type such as list[User] names.
func (p *python) typed(s lex.Span, i int) value {
	name, end := s.Dotted(i)
	switch {
	case s.Is(end, "(") || !isUpper(program.Last(name)) && !s.Is(end, "["):
		return value{}
	case s.Is(end, "[") && name != "dict" && name != "type":
		return p.typed(s, end+1)
	case p.namespaces[s.Text(i)]:
		return class(program.Last(name)).row()
	}
	return class(p.sight[name]).row()
}

// rows returns what an expression comes to, looking through what only runs a query.
func (p *python) rows(s lex.Span, i int) value {
	for range longestPath {
		name, end := s.Dotted(i)
		if name == "await" || s.Is(i, "(") {
			i++
		} else if s.Is(end, "(") && slices.Contains(wrappers, program.Last(name)) && !p.variables[s.Text(i)].known() {
			i = end + 1
		}
	}
	if s.At(i).Kind != lex.Name {
		return value{}
	}
	return p.follow(s, i)
}

func (p *python) root(s lex.Span, i int) (value, int) {
	name, next := s.Text(i), i+1
	model := p.sight[name]
	switch {
	case name == "self" && p.self != "" && !p.byName(s.Text(i+2)).known():
		return class(p.self).row(), next
	case name == "self" && p.self != "": // its own relation, or else what a view keeps
		p.step(class(p.self).row(), s, i+2)
		return value{}, next
	case name == "cls" && p.self != "":
		return class(p.self), next
	case p.namespaces[name] && s.Is(next, "."):
		model, next = s.Text(i+2), i+3
	case model == "" && isUpper(name) && s.Is(next, ".", "objects"):
		model = name
	case model == "" || p.variables[name].known():
		return p.query(s, i)
	}
	if !s.Is(next, "(") || s.Is(i-1, "class") {
		return class(model), next
	}
	made := class(model)
	made.Access = inserts
	p.note(made, s, i)
	p.arguments(made, "create", s.Inside(next))
	return class(model).row(), s.Next(next)
}

// query reads a call such as select(User) or session.get(User, 1). Anything else starts with a variable.
func (p *python) query(s lex.Span, i int) (value, int) {
	if name, end := s.Dotted(i); s.Is(end, "(") && slices.Contains(takeModel, program.Last(name)) {
		first, rest, _ := s.Inside(end).Cut(",")
		if _, length := first.Dotted(0); length == first.Len() && (length == 1 || length == 3 && p.namespaces[first.Text(0)]) && p.typed(first, 0).known() {
			v := class(p.typed(first, 0).Model)
			p.note(v, s, end)
			p.arguments(v, "filter", rest)
			v.isClass = !strings.HasPrefix(program.Last(name), "get")
			return v, s.Next(end)
		}
	}
	return p.variable(s.Text(i)), i + 1
}

func (p *python) arguments(v value, method string, args lex.Span) {
	for _, arg := range args.Args() {
		switch {
		case arg.Name == "update_fields" || arg.Name == "" && slices.Contains(namesFields, method):
			p.paths(v, arg.Value, nil)
		case arg.Name == "defaults":
			for _, member := range arg.Value.Members() {
				p.note(v, member.Value, 0, member.Name)
			}
		case arg.Name != "" && method != "annotate" && method != "aggregate":
			p.note(v, arg.Value, 0, strings.Split(arg.Name, "__")...)
		}
		// Expressions name fields of the same model. A subquery starts a chain of its own.
		for i := 0; i < arg.Value.Len(); i++ {
			if name := arg.Value.Text(i); arg.Value.Is(i+1, "(") && (name == "Q" || isUpper(name) && slices.Contains(namesFields, name)) {
				p.arguments(v, name, arg.Value.Inside(i+1))
				i = arg.Value.Next(i+1) - 1
			} else if isDot(arg.Value, i-1) {
				i = max(i, arg.Value.Next(i+1)-1)
			}
		}
	}
}

// paths notes strings such as "-author__name", alone or in lists. One that has a source stands for that.
func (p *python) paths(v value, s lex.Span, sources map[string]string) {
	for i := range s.Outer() {
		text, _ := s.Slice(i, i+1).Literal()
		if s.At(i).Kind == lex.Open && s.At(i-1).Kind != lex.Name {
			p.paths(v, s.Inside(i), sources)
		} else if source, isDeclared := sources[text]; isDeclared {
			p.note(v, s, i, strings.Split(source, ".")...)
		} else if isName(strings.TrimLeft(text, "-^=@")) {
			p.note(v, s, i, strings.Split(strings.TrimLeft(text, "-^=@"), "__")...)
		}
	}
}
