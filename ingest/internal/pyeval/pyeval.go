// Package pyeval works out what it can of a Python module without running it,
// for the readers of frameworks in which a program declares things by making
// objects. It follows assignments, strings, lists, dictionaries, loops over
// them, and the functions of the repository's own modules. Every other call
// becomes an [Object], of which the reader is told. Where a condition is not
// known, both branches are taken. Nothing is executed, and the work is bounded.
package pyeval

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// The limits on the work for one file.
const (
	baseSteps    = 1_000_000
	stepsPerByte = 20
	maxDepth     = 500 // of expressions, blocks and calls together
	maxModules   = 40
	maxString    = 1 << 20
)

// Hooks tell a reader what a module does. Each may be nil.
type Hooks struct {
	// Call is told of each Object, decorators' too. It may tag it, or return another value to stand for it.
	Call func(*Value) *Value
	// With runs the body of a with statement.
	With func(manager *Value, body func())
	// Shift is told of a >> b, and of b << a.
	Shift func(a, b *Value, line int)
	// Opaque names the packages that are not read even if the repository holds them.
	Opaque []string
}

// Interpreter holds the modules that one file has led to.
type Interpreter struct {
	Hooks
	// Doc is the docstring of the file.
	Doc string
	// Stopped is the line at which a limit ended the work, or 0.
	Stopped int

	in           *reader.Input
	modules      map[string]*scope // by file
	functions    []*Value          // of the file itself
	running      []*lex.Statement  // the functions being followed, which do not recurse
	steps, depth int
	unsure       int // how many of the enclosing branches and loops may not run
	importing    int
}

type scope struct {
	names  map[string]*Value
	outer  *scope
	file   string
	result *Value // of a function
}

// New returns an interpreter for a reader's input.
func New(in *reader.Input, hooks Hooks) *Interpreter {
	return &Interpreter{Hooks: hooks, in: in, modules: map[string]*scope{}, steps: baseSteps}
}

// Run follows the input from top to bottom. A file that cannot be lexed is an error.
func (p *Interpreter) Run() error {
	text, err := reader.ReadText(p.in, lex.MaxBytes)
	if err != nil {
		return err
	}
	tokens, fault := lex.Scan(lex.Python, string(text))
	if fault != nil {
		return reader.Errorf(fault.Line, "%s; is the file half-written?", fault.Message)
	}
	p.steps += stepsPerByte * len(text)
	body := tokens.Statements()
	p.Doc = docstring(body)
	p.module(p.in.Name, body)
	return nil
}

// Importing reports whether the top level of another module is being followed, whose declarations are not the input's.
func (p *Interpreter) Importing() bool { return p.importing > 0 }

// Uncalled returns a function or method of the input that has not been followed and that a test accepts, or nil.
// No function is offered twice.
func (p *Interpreter) Uncalled(test func(*Value) bool) *Value {
	for len(p.functions) > 0 {
		f := p.functions[0]
		if p.functions = p.functions[1:]; !f.ran && test(f) {
			return f
		}
	}
	return nil
}

// Calls follows a function whose arguments are not known, and lists the Objects that it makes. The hooks hear nothing of it.
func (p *Interpreter) Calls(function, arguments *Value) (calls []*Value) {
	hooks := p.Hooks
	p.Hooks = Hooks{Opaque: hooks.Opaque, Call: func(v *Value) *Value {
		if !p.Importing() {
			calls = append(calls, v)
		}
		return nil
	}}
	p.Invoke(function, cmp.Or(arguments, &Value{Partial: true}))
	p.Hooks = hooks
	return calls
}

// spend counts work, and reports whether there is room for it.
func (p *Interpreter) spend(steps, line int) bool {
	if p.steps -= steps; p.steps < 0 || p.depth > maxDepth {
		p.Stopped = cmp.Or(p.Stopped, line, 1)
		return false
	}
	return true
}

func (p *Interpreter) module(file string, body []lex.Statement) *scope {
	s := &scope{file: file, names: map[string]*Value{"__name__": {Kind: String, Text: "module"}, "__file__": {Kind: Object, Of: &Value{Kind: Ref, Text: "__file__"}}}}
	p.modules[file] = s
	p.block(body, s)
	return s
}

// load returns the names of a module of the repository, or nil. Python's path is not known, so a
// module is looked for in each folder from that of the importing file up.
func (p *Interpreter) load(name string, from *scope) *scope {
	rest := strings.TrimLeft(name, ".")
	if top, _, _ := strings.Cut(name, "."); slices.Contains(p.Opaque, top) || p.in.FS == nil {
		return nil
	}
	dir := path.Dir(from.file)
	for range len(name) - len(rest) - 1 {
		dir = path.Dir(dir)
	}
	for stem := strings.ReplaceAll(rest, ".", "/"); ; dir = path.Dir(dir) {
		for _, file := range []string{path.Join(dir, stem) + ".py", path.Join(dir, stem, "__init__.py"), path.Join(dir, "plugins", stem) + ".py"} {
			if s, done := p.modules[file]; done {
				return s
			} else if _, err := fs.Stat(p.in.FS, file); err == nil && len(p.modules) < maxModules {
				return p.loadFile(file)
			}
		}
		if dir == "." || dir == "/" || rest != name {
			return nil
		}
	}
}

func (p *Interpreter) loadFile(file string) *scope {
	p.modules[file] = nil
	text, err := p.in.ReadFile(file, lex.MaxBytes)
	tokens, fault := lex.Scan(lex.Python, string(text))
	if err != nil || fault != nil { // its names stay unknown
		return nil
	}
	unsure := p.unsure
	p.importing, p.unsure = p.importing+1, 0
	s := p.module(file, tokens.Statements())
	p.importing, p.unsure = p.importing-1, unsure
	return s
}

// lookup finds a name. One that was imported is loaded only now, so that a module which is not used is not read.
func (p *Interpreter) lookup(name string, s *scope) *Value {
	for ; s != nil; s = s.outer {
		if v := s.names[name]; v != nil {
			return p.resolve(v)
		}
	}
	return &Value{Kind: Ref, Text: name}
}

// resolve replaces an imported name with what a module of the repository defines.
func (p *Interpreter) resolve(v *Value) *Value {
	for range maxModules {
		if v.Kind != Ref || v.scope == nil {
			break
		}
		name := v.Name()
		module := strings.TrimSuffix(v.Text, name)
		if strings.Trim(module, ".") != "" {
			module = strings.TrimSuffix(module, ".")
		}
		if module == "" || v.ran {
			break
		}
		m := p.load(module, v.scope)
		if m == nil || m.names[name] == nil || m.names[name] == v {
			v.ran = true // so that it is looked for once
			break
		}
		v = m.names[name]
	}
	return v
}

func (p *Interpreter) imports(st lex.Span, s *scope) {
	prefix, names := "", st.From(1)
	if module, rest, found := names.Cut("import"); found {
		if prefix, names = strings.Join(strings.Fields(module.Source()), ""), rest; !strings.HasSuffix(prefix, ".") {
			prefix += "."
		}
	}
	if inside, ok := names.Enclosed("("); ok {
		names = inside
	}
	if names.Is(0, "*") {
		if m := p.load(strings.TrimSuffix(prefix, "."), s); m != nil {
			for name, v := range m.names {
				s.names[name] = v
			}
		}
		return
	}
	for _, item := range names.Split(",") {
		name, end := item.Dotted(0)
		alias := item.Text(end + 1)
		if alias == "" {
			name, alias = item.Text(0), item.Text(0)
		}
		s.names[alias] = &Value{Kind: Ref, Text: prefix + name, scope: s}
	}
}
