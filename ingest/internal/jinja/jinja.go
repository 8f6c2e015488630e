// Package jinja renders templates as dbt does, without Python and without a warehouse.
//
// It reads Jinja with dbt's additions: do, break and continue, return(), and
// the blocks test, materialization and snapshot. It differs from Jinja in one
// way. What cannot be worked out is an [Unknown], and rendering goes on, so
// that the rest of a template is still of use. Only a limit stops it.
package jinja

import (
	"fmt"
	"strings"
)

// The limits on one template, and on all that one [Renderer] does.
const (
	MaxDepth  = 200       // of nested syntax, and of calls
	MaxSteps  = 5_000_000 // a step is an expression, a turn of a loop, an item or a few bytes of text
	MaxOutput = 8 << 20   // bytes in any one text
)

// Error is a fault of syntax, or a limit that was reached.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// Template is a parsed text. It never changes, so many renderers may use it at once.
type Template struct {
	// Macros has the macros, generic tests and materializations, named as dbt names them.
	Macros []*Macro
	// Snapshots has the snapshot blocks.
	Snapshots []*Macro
	// Calls has the calls outside those, whether or not a rendering would reach them.
	Calls []Call

	body []statement
}

// Macro is a named part of a template.
type Macro struct {
	Name string
	Line int
	// Text is all of it as written, and Inner is what lies between its tags.
	Text, Inner string
	Calls       []Call

	parameters []parameter
	body       []statement
	// It takes more arguments than it has parameters only if its body names varargs or kwargs.
	varargs, kwargs bool
}

// Call is a call of a name, such as dbt_utils.star, as it is written.
type Call struct {
	Name string
	Line int
	// Args has the arguments that are constants, and an [Unknown] for each of the others.
	Args Args
}

// Parse reads a template. Its error is an [*Error].
func Parse(text string) (t *Template, err error) {
	defer catch(&err)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	p := &parser{src: text, tokens: lex(text), template: &Template{}}
	p.calls = &p.template.Calls
	p.template.body, _ = p.statements()
	return p.template, nil
}

// HasTags reports whether rendering could change a text.
func HasTags(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#")
}

// catch turns the panic by which parsing and rendering stop into an error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}
