package lex

import (
	"iter"
	"strings"
)

// Call is a name and its arguments. It may as well be a function's definition, or a decorator.
type Call struct {
	// Name is as [Span.Dotted] gives it. In a chain such as f().g.h(), the second call's is "g.h".
	Name string
	Line int
	Args Args
	// Start and End are where it lies in the span that it was found in.
	Start, End int
}

// Last returns the part of the name after its last dot.
func (c Call) Last() string { return c.Name[strings.LastIndexAny(c.Name, ".:")+1:] }

// Arg is an argument of a call, or a member of an object, hash or dictionary.
type Arg struct {
	Name  string // "" if it has none, or none that is a literal
	Value Span
}

// Args are in the order in which they were written.
type Args []Arg

// Get returns the argument with a name or else, unless position is negative, that one of those without a name.
func (args Args) Get(name string, position int) (value Span) {
	for _, a := range args {
		if a.Name == name && name != "" {
			return a.Value
		} else if a.Name == "" {
			if position--; position == -1 {
				value = a.Value
			}
		}
	}
	return value
}

// Args reads a span as a list of arguments: what a call's brackets hold, or the rest of a Ruby line.
func (s Span) Args() Args {
	if s.Len() == 0 {
		return nil
	}
	return s.pairs(s.file.language.keyword)
}

// Members reads a span that is an object, a hash or a dictionary in braces.
func (s Span) Members() Args {
	inside, _ := s.Enclosed("{")
	return inside.pairs(":")
}

func (s Span) pairs(separator string) (args Args) {
	for _, item := range s.Split(",") {
		key := item.Slice(0, 1)
		name, ok := key.Literal()
		if key.At(0).Kind == Name && (separator != ":" || !s.file.language.indented) { // in a dictionary it is a variable
			name, ok = key.Text(0), true
		}
		if ok && (separator != "" && item.Is(1, separator) || s.file.language.ruby && item.Is(1, "=>")) {
			args = append(args, Arg{name, item.From(2)})
		} else {
			args = append(args, Arg{Value: item})
		}
	}
	return args
}

// CallAt reads the call whose name starts at i. Without brackets it has the name alone, and is reported as false.
func (s Span) CallAt(i int) (Call, bool) {
	name, end := s.Dotted(i)
	c := Call{Name: name, Line: int(s.At(i).Line), Start: i, End: end}
	if name == "" || !s.Is(end, "(") {
		return c, false
	}
	c.Args, c.End = s.Inside(end).Args(), s.Next(end)
	return c, true
}

// Call reads a span that is one call and nothing else.
func (s Span) Call() (Call, bool) {
	c, ok := s.CallAt(0)
	return c, ok && c.End == s.Len()
}

// Calls yields the calls at any depth, each before those in its arguments. Interpolations are not entered.
func (s Span) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		for i := 0; i < s.Len(); i++ {
			if _, end := s.Dotted(i); end > i {
				if s.Is(end, "(") {
					if c, _ := s.CallAt(i); !yield(c) {
						return
					}
				}
				i = end - 1
			}
		}
	}
}

// Decorators reads the decorators or annotations that open a span, and returns what follows them.
func (s Span) Decorators() (decorators []Call, rest Span) {
	i := 0
	for s.Is(i, "@") && s.At(i+1).Kind == Name && !s.Is(i+1, "interface") {
		c, _ := s.CallAt(i + 1)
		decorators, i = append(decorators, c), c.End
	}
	return decorators, s.From(i)
}
