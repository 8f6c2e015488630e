package orm

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// A column may be made by a function of the project's own, which is followed if it only returns an expression.

// drizzleBuilders are the commonest of Drizzle's own, which a project's package may export again.
var drizzleBuilders = strings.Fields("text varchar char integer int smallint bigint serial bigserial boolean timestamp datetime date time uuid json jsonb numeric decimal real doublePrecision blob")

// expression is some source, with what the parameters of the function that it is in stand for.
type expression struct {
	lex.Span
	module     *program.Module
	parameters map[string]expression
}

func (e expression) part(s lex.Span) expression { return expression{s, e.module, e.parameters} }

// value follows a parameter to its argument, and a name to its value. It is empty for a parameter that was left out.
func (e expression) value() expression {
	if argument, ok := e.parameters[e.Source()]; ok {
		return argument.value()
	}
	if m, resolved := e.module.Resolve(e.Span); resolved.Line() != e.Line() || m != e.module {
		return expression{Span: resolved, module: m}
	}
	return e
}

// option returns a member of an object, which may be written by its name alone.
func (e expression) option(name string) lex.Span {
	for _, member := range e.Members() {
		if member.Name == name || member.Name == "" && member.Value.Source() == name {
			return e.part(member.Value).value().Span
		}
	}
	return lex.Span{}
}

// step is one call in the chain that makes a column.
type step struct {
	lex.Call
	in expression
}

func (s step) argument(i int) expression { return s.in.part(s.Args.Get("", i)).value() }

// builderChain lists the calls that make a column, from Drizzle's builder on. It is nil if that builder was not found.
func builderChain(e expression, depth int) (steps []step) {
	e = e.value()
	for _, call := range program.Chain(e.Span) {
		steps = append(steps, step{call, e})
	}
	if len(steps) == 0 || depth > 5 {
		return nil
	}
	first := steps[0]
	if parameters, result := helper(e.module, first.Call); result.module != nil {
		result.parameters = map[string]expression{}
		for i, parameter := range parameters.Split(",") {
			_, fallback, _ := parameter.Cut("=")
			if parameter.At(0).Kind != lex.Name {
				return nil
			} else if argument := first.argument(i); argument.Len() > 0 && !argument.Is(0, "undefined") {
				result.parameters[parameter.Text(0)] = argument
			} else {
				result.parameters[parameter.Text(0)] = expression{Span: fallback, module: result.module}
			}
		}
		if inner := builderChain(result, depth+1); inner != nil {
			return append(inner, steps[1:]...)
		}
		return nil
	}
	if name, isType := first.builder(); name == "" && !isType {
		return nil
	}
	return steps
}

// builder returns the name of the builder that a step calls, if it is Drizzle's. Else it reports whether the project has declared it as a type.
func (s step) builder() (name string, isType bool) {
	d := s.in.module.Lookup(s.Name, s.Line)
	if made := program.Chain(d.Value); len(made) > 0 {
		return "", slices.Contains([]string{"customType", "pgEnum", "enum"}, made[0].Last())
	}
	switch root, _, isMember := strings.Cut(s.Name, "."); {
	case strings.HasPrefix(d.External, "drizzle-orm"):
		return program.Last(d.External), false
	case slices.Contains(drizzleBuilders, s.Last()), d.External == "" && d.Module == nil && (!isMember || s.in.module.Lookup(root, s.Line).Module == nil):
		return s.Last(), false // it is a member of the table's callback, or was taken from require
	}
	return "", false
}

// helper finds the function that a call names. Its result has no module if there is none, and is empty if it does more than return.
func helper(m *program.Module, call lex.Call) (parameters lex.Span, result expression) {
	d, name := m.Lookup(call.Name, call.Line), call.Name
	if head, body, isArrow := d.Value.Cut("=>"); isArrow {
		if head.Is(0, "(") {
			head = head.Inside(0)
		}
		return head, expression{Span: returned(body), module: d.Module}
	}
	if dot := strings.LastIndexByte(d.External, '.'); dot > 0 {
		m, name = m.Import(d.External[:dot]), d.External[dot+1:]
	}
	for i := 0; m != nil && i < m.Tokens.Len(); i = m.Tokens.Next(i) {
		if s := m.Tokens.From(i); s.Is(0, "function", name) {
			body := s.From(s.Index("{"))
			return s.Inside(s.Index("(")), expression{Span: returned(body.Slice(0, body.Next(0))), module: m}
		}
	}
	return parameters, result
}

// returned gives the expression that is all of a function's body.
func returned(body lex.Span) lex.Span {
	if block, ok := body.Enclosed("{"); ok && block.Is(0, "return") {
		body = program.Expression(block, 1)
	} else if ok {
		return lex.Span{}
	}
	if inside, ok := body.Enclosed("("); ok {
		body = inside
	}
	if body.Index("?") >= 0 {
		return lex.Span{}
	}
	return body
}
