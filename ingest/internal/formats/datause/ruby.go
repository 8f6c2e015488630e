package datause

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// ruby follows Active Record. Rails loads every model everywhere, so all are in sight.
type ruby struct {
	*walker
	self        string // the class that it is in, if that may be a model
	association int32  // the line of the last association, whose scope is another model's
	indent      uint16 // of that class
	parameter   int32  // where the last parameter of a block is that holds a row
}

var (
	rubyKeywords = strings.Fields(`alias and begin break case class def do else elsif end ensure false for if in module next nil not or
		raise require rescue return super then true unless until when while yield private protected include extend`)
	// declaresFields are the methods of a model's class whose first arguments are fields.
	declaresFields = strings.Fields("validates enum serialize encrypts normalizes attribute store store_accessor belongs_to alias_attribute")
	// takesSQL are the methods whose strings are pieces of SQL.
	takesSQL = strings.Fields("where not order reorder group having select pluck update_all sum")
)

func (r *ruby) name(s lex.Span, i int) {
	t, text := s.At(i), s.Text(i)
	switch {
	case text == "class" && t.First && !s.Is(i+1, "<<"):
		_, end := s.Dotted(i + 1)
		parent, _ := s.Dotted(end + 1)
		if s.Is(end, "<") && (strings.HasSuffix(parent, "Record") || parent == "ActiveRecord::Base" || strings.Contains("/"+r.File, "/models/") && !strings.Contains(parent, "Error")) {
			r.self, r.indent = s.Text(end-1), t.Indent
		}
	case text == "end" && t.First && t.Indent <= r.indent:
		r.self = ""
	case text == "def":
		maps.DeleteFunc(r.variables, func(name string, _ value) bool { return name[0] != '@' })
		for k := i + 2; k < s.Len() && !s.At(k).First && !s.Is(k, "="); k++ {
			if s.At(k).Kind == lex.Name && !isDot(s, k-1) {
				r.variables[s.Text(k)] = value{}
			}
		}
	case s.Is(i+1, "=") || s.Is(i+1, "||="):
		v := value{}
		if s.At(i+2).Kind == lex.Name {
			v = r.follow(s, i+2)
		}
		// A method that may return anything says less than the variable's own name.
		if v.Naming && len(v.Path) == 0 || len(v.Path) > v.OnClass && r.self != "" && v.Model == r.self {
			v = value{}
		}
		r.variables[text] = v
	case r.self != "" && t.First && (slices.Contains(declaresFields, text) || strings.HasPrefix(text, "validates_")):
		for k := i + 1; s.At(k).Kind == lex.Symbol; k += 2 {
			if r.note(class(r.self), s, k, s.Text(k)[1:]); !s.Is(k+1, ",") || !strings.HasPrefix(text, "validates") {
				break
			}
		}
	}
}

// block gives the first parameter of a block, if one starts at i, a row of v.
func (r *ruby) block(v value, s lex.Span, i int) {
	if (s.Is(i, "do") || s.Is(i, "{")) && s.Is(i+1, "|") && s.At(i+2).Kind == lex.Name {
		r.variables[s.Text(i+2)] = v.row()
		r.parameter = s.At(i + 2).Start
	}
}

func (r *ruby) root(s lex.Span, i int) (value, int) {
	name := s.Text(i)
	v, isVariable := r.variables[name]
	switch {
	case s.Is(i-1, "|") && (s.Is(i-2, "do") || s.Is(i-2, "{")) || s.Is(i+1, "|") && s.Is(i-1, ","):
		if s.At(i).Start != r.parameter {
			r.variables[name] = value{}
		}
		return value{}, i + 1
	case s.Is(i-1, "def") || s.Is(i+1, "=") || s.Is(i+1, ":") && s.At(i+1).Start == s.At(i).End || slices.Contains(rubyKeywords, name):
		return value{}, i + 1
	case isUpper(name):
		for s.Is(i+1, "::") && isUpper(s.Text(i+2)) {
			i += 2
		}
		return class(s.Text(i)), i + 1
	case v.known():
		return v, i + 1
	case name == "self":
		return class(r.self).row(), i + 1
	case s.At(i).First && (strings.HasPrefix(name, "has_") || name == "belongs_to"):
		r.association = s.At(i).Line
		return value{}, i + 1
	case r.self != "" && !isVariable && name[0] != '@' && s.At(i).Line != r.association:
		_, isMethod := methods[name]
		return r.step(value{field{Model: r.self}, isMethod}, s, i)
	}
	return value{field: field{Model: strings.TrimLeft(name, "@"), Naming: true}}, i + 1
}

func (r *ruby) arguments(v value, method string, args lex.Span) {
	for _, arg := range args.Args() {
		if arg.Name != "" {
			r.pair(v, arg)
			continue
		}
		for _, member := range arg.Value.Members() {
			r.pair(v, member)
		}
		switch s := arg.Value; {
		case s.Is(0, "&"): // as in map(&:title)
			r.note(v, s, 1, strings.TrimPrefix(s.Text(1), ":"))
		case s.At(0).Kind == lex.Symbol:
			r.note(v, s, 0, s.Text(0)[1:])
		case s.At(0).Kind == lex.Name && s.Is(1, ":") && s.Len() == 2:
			r.note(v, s, 0, s.Text(0))
		case s.At(0).Kind == lex.String && slices.Contains(takesSQL, method):
			r.fragment(v, sourcefile.StringAt(s, 0))
			return // the rest are its values
		}
	}
}

func (r *ruby) pair(v value, arg lex.Arg) {
	if !isName(arg.Name) {
		return
	}
	r.note(v, arg.Value, 0, arg.Name)
	for _, member := range arg.Value.Members() {
		if isName(member.Name) {
			r.note(v, member.Value, 0, arg.Name, member.Name)
		}
	}
}

// fragment notes the names in SQL that is a part of a query on v.
func (r *ruby) fragment(v value, str sourcefile.String) {
	if len(str.Parts) == 0 {
		return
	}
	text := r.fill(str)
	words := wordsOf(piece{text, withoutBlanks(text.Text)})
	v.Unsure = slices.ContainsFunc(words, word.isTable) // a subquery has columns of its own
	for _, n := range words {
		if n.qualifier != "" {
			r.noteAt(v, n.line, n.qualifier, n.name)
		} else if n.after != "as" && n.name != hole && !slices.Contains(beforeValue, strings.ToLower(n.name)) {
			r.noteAt(v, n.line, n.name)
		}
	}
}
