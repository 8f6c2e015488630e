package sqlparse

import "strings"

// Procedural code reaches a Schema in pieces, cut at semicolons. The words that open and
// close blocks stand at the start of a piece, so a stack of open blocks is enough to follow it.

// A reach says whether the statements of a block run.
type reach uint8

const (
	runs      reach = iota
	guarded         // they run unless their work is done already
	likely          // they may run: they are applied, and a change is a problem
	unlikely        // they may run: they are not applied, and a change is a problem
	neverRuns       // they are passed over
)

type block struct {
	reach     reach
	otherwise reach // of its ELSE
	around    reach // of the blocks that hold it
	single    bool  // it holds one statement, as after SQL Server's IF
}

// blocks is the state of one script or body of procedural code.
type blocks struct {
	open      []block
	closed    block // the last, which an ELSE of SQL Server may continue
	floor     reach // of all that is still to come
	inRoutine bool
	declaring bool
}

func (b *blocks) reach() reach {
	if n := len(b.open); n > 0 {
		return max(b.floor, b.open[n-1].reach, b.open[n-1].around)
	}
	return b.floor
}

func (b *blocks) push(next block) {
	next.around = b.reach()
	b.open = append(b.open, next)
}

func (b *blocks) pop() {
	if n := len(b.open); n > 0 {
		b.closed, b.open = b.open[n-1], b.open[:n-1]
	}
}

// top returns the innermost block. Code that has none gets one that has no effect.
func (b *blocks) top() *block {
	if len(b.open) == 0 {
		return &block{}
	}
	return &b.open[len(b.open)-1]
}

// endStatement closes the blocks that held only the statement which has just ended.
func (b *blocks) endStatement() {
	for b.top().single {
		b.pop()
	}
}

// run applies the statements of a text that begins at a line of the script.
func (s *Schema) run(text string, line int) {
	for st := range Split(text, s.dialect) {
		if s.counted, s.below, s.line = 0, 0, line; !s.pinned {
			s.line += st.Line - 1
		}
		if st = s.withoutBlockWords(st); st.Text != "" {
			s.reached(st)
			s.block.endStatement()
		}
	}
}

// reached applies a statement as far as it is known to run.
func (s *Schema) reached(st Statement) {
	line, before, how := s.line, s.changes, s.block.reach()
	const conditional = "whether it runs depends on a condition that is not understood, so it is taken "
	if how == neverRuns {
		return
	}
	if how == unlikely {
		if s.wouldChange(st.Text) {
			s.problems = append(s.problems, Problem{Line: line, Message: conditional + "not to"})
		}
		return
	}
	switch err := s.apply(st); {
	case err != nil && (!err.absent || how == runs):
		if !s.pinned {
			line += err.Line - 1
		}
		s.problems = append(s.problems, Problem{Line: line, Message: err.Message, Unclosed: st.Unclosed && s.nesting == 0, Unparsed: !err.absent})
	case how == likely && s.changes > before:
		s.problems = append(s.problems, Problem{Line: line, Message: conditional + "to"})
	}
}

// wouldChange reports whether statements may change a schema, without applying them.
func (s *Schema) wouldChange(text string) bool {
	scratch := NewSchema(s.dialect)
	scratch.nesting, scratch.calls, scratch.outer, scratch.block.inRoutine = s.nesting+1, s.calls, s, s.block.inRoutine
	scratch.run(text, 1)
	s.calls = scratch.calls
	return scratch.changes > 0 || len(scratch.problems) > 0
}

var blockStarts = words("begin end if elsif elseif else while for foreach loop repeat until case when exception declare return <<")

// withoutBlockWords follows the words of blocks at the start of a piece, and returns the rest.
func (s *Schema) withoutBlockWords(st Statement) Statement {
	l := newLexer(st.Text, s.dialect)
	first := l.next()
	if st.Command || st.Unclosed || !blockStarts[first.key] && !s.block.declaring && (!first.isName() || l.next().key != ":") {
		return st
	}
	// What cannot be read is left whole, and is reported when it is applied.
	_ = parse(st.Text, s.dialect, func(p *parser) {
		for p.inRoutine = true; !p.done() && s.blockWord(p); {
			continue
		}
		s.line, st.Text = s.here(p).Line, st.Text[p.peek(0).pos:]
		s.counted, s.below = 0, 0
	})
	return st
}

var transactionWords = words("transaction tran work isolation read deferred immediate exclusive distributed")

// blockWord takes the words that open, continue or close a block, if they come next.
func (s *Schema) blockWord(p *parser) bool {
	b := &s.block
	switch {
	case p.is("<<") && p.peek(2).key == ">>":
		p.i += 3
	case p.peek(0).isName() && p.peek(1).key == ":" && blockStarts[p.peek(2).key]:
		p.i += 2
	case p.take("begin"):
		s.begin(p)
	case b.inRoutine && s.dialect.in(Postgres, Redshift, Snowflake, Generic) && p.take("declare"):
		b.declaring = true
	case b.declaring && !p.is("begin"):
		s.declare(p)
		p.skipRest()
	case p.take("end"), p.take("until"):
		if len(b.open) == 0 {
			s.committed = s.changes
		}
		b.pop()
		if p.takeAny("try", "catch"); s.dialect != SQLServer {
			p.skipRest()
		}
	case p.take("if"):
		then, otherwise := s.condition(p)
		b.push(block{reach: then, otherwise: otherwise, single: !p.take("then")})
	case p.takeAny("elsif", "elseif"):
		top := b.top()
		then, otherwise := s.condition(p)
		p.take("then")
		top.reach, top.otherwise = max(top.otherwise, then), max(top.otherwise, otherwise)
	case p.take("else"):
		if s.dialect == SQLServer {
			b.push(block{reach: b.closed.otherwise, single: true})
		} else {
			b.top().reach = b.top().otherwise
		}
	case p.take("exception"):
		b.top().reach = unlikely
	case p.take("when"):
		p.skipTo("then")
	case p.take("case"):
		p.skipTo("then")
		b.push(block{reach: unlikely, otherwise: unlikely})
	case s.dialect == SQLServer && p.take("while"):
		p.expr()
		b.push(block{reach: likely, single: true})
	case p.takeAny("while", "for", "foreach"):
		p.skipTo("loop", "do")
		b.push(block{reach: likely})
	case p.takeAny("loop", "repeat"):
		b.push(block{})
	case p.take("return"):
		// What follows runs only if this does not.
		b.floor = max(b.floor, map[reach]reach{runs: neverRuns, guarded: guarded, likely: likely, unlikely: likely}[max(b.top().reach, b.top().around)])
		p.skipRest()
		b.endStatement()
	default:
		return false
	}
	return true
}

// begin follows a BEGIN, of a transaction or of a block.
func (s *Schema) begin(p *parser) {
	b := &s.block
	switch {
	case transactionWords[p.key()], p.done() && !b.inRoutine && s.dialect != SQLServer && len(b.open) == 0:
		s.committed = s.changes
		p.skipRest()
	case p.take("catch"):
		b.push(block{reach: unlikely})
	case b.top().single:
		p.take("try")
		b.top().single = false
	default:
		_ = p.take("try") || p.take("atomic") || p.take("not", "atomic")
		b.declaring = false
		b.push(block{})
	}
}

// skipTo moves past the next of some words, or to the end.
func (p *parser) skipTo(keys ...string) {
	for !p.done() && !p.takeAny(keys...) {
		p.skip()
	}
}

// condition takes the condition of an IF, and says whether its two branches run.
func (s *Schema) condition(p *parser) (then, otherwise reach) {
	start := p.i
	if p.try(func() { p.expr() }) != nil {
		for p.i = start; !p.done() && !p.is("then"); {
			p.skip()
		}
	}
	test := catalogTest{values: map[string]string{}}
	test.read(p, start, p.i)
	switch holds, known := s.evaluate(test); {
	case known && holds:
		return runs, neverRuns
	case known:
		return neverRuns, runs
	case test.catalog != "":
		return guarded, unlikely
	}
	return likely, unlikely
}

// A catalogTest is a condition that asks the database what its schema has.
type catalogTest struct {
	catalog string            // the table or the function that it asks, or "" if it is no such condition
	values  map[string]string // the columns that it compares with strings
	negated bool
	complex bool // it asks more than whether one thing exists
}

var (
	catalogFunctions = words("object_id col_length to_regclass to_regtype schema_id type_id db_id columnproperty objectproperty")
	oldCatalogs      = words("sysobjects syscolumns sysindexes sysdatabases")
)

// read takes a condition apart, by its words alone.
func (c *catalogTest) read(p *parser, start, end int) {
	exists := 0
	for i := start; i < end; i++ {
		t, before, next := p.tokens[i], p.token(i-1), p.token(i+1)
		name := ""
		if t.isName() {
			name = lower(p.value(t))
		}
		switch {
		case name == "exists":
			exists, c.negated = exists+1, before.key == "not"
		case t.kind == tokString && before.key == "=" && p.token(i-2).isName():
			c.values[lower(p.value(p.token(i-2)))] = p.value(t)
		case catalogFunctions[name] && next.key == "(", strings.HasPrefix(name, "pg_"), strings.Contains(name, "migration"), oldCatalogs[name]:
			c.catalog, c.complex = name, true
		case name == "information_schema" || name == "sys":
			c.catalog, c.complex = lower(p.value(p.token(i+2))), c.complex || c.catalog != "" || name == "sys"
		case name == "or", name == "like", name == "in", name == "is", name == "join", t.key == "<>", t.key == "!=", t.key == "=" && next.kind != tokString && next.key != "current_schema" && next.key != "database":
			c.complex = true
		}
	}
	last := start
	for last < end && p.tokens[last].key != "exists" {
		last++
	}
	c.complex = c.complex || exists != 1 || last > start+1 || p.closer[min(last+1, len(p.closer)-1)] != end-1
}

// evaluate answers whether a table or a column exists, if that is all that a condition asks and the scripts tell.
func (s *Schema) evaluate(c catalogTest) (holds, known bool) {
	if c.complex || c.catalog != "tables" && c.catalog != "columns" {
		return false, false
	}
	for key := range c.values {
		if key != "table_name" && key != "column_name" && key != "table_schema" {
			return false, false
		}
	}
	_, t := s.find(Name{Schema: c.values["table_schema"], Table: c.values["table_name"]})
	if t == nil || t.Partial {
		return false, false
	}
	column := c.values["column_name"]
	return (column == "" || t.column(column) >= 0) != c.negated, true
}
