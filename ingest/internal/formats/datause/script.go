package datause

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

// script follows Prisma and Drizzle in TypeScript and JavaScript.
type script struct {
	*walker
	namespaces map[string]bool // modules of tables that are imported whole
}

var (
	prismaMethods = map[string]access{
		"findMany": reads, "findFirst": reads, "findFirstOrThrow": reads, "findUnique": reads, "findUniqueOrThrow": reads, "count": reads, "aggregate": reads, "groupBy": reads,
		"create": inserts, "createMany": inserts, "createManyAndReturn": inserts, "upsert": inserts, "update": writes, "updateMany": writes, "delete": writes, "deleteMany": writes,
	}
	// clauses are the keys of a query whose own keys are fields of the same model.
	clauses = strings.Fields(`where data select include omit orderBy cursor having AND OR NOT some every none is isNot create createMany update updateMany upsert
		connect connectOrCreate disconnect deleteMany _count _sum _avg _min _max by distinct columns with`)
	// inputTypes follow a model's name in the types that Prisma generates for its queries.
	inputTypes = strings.Fields("Where Unchecked Create Update Select Include OrderBy Find Upsert")
	iterators  = strings.Fields("map flatMap forEach filter find some every")
)

func holdsTables(module string) bool {
	return !strings.HasPrefix(module, "drizzle-") && slices.ContainsFunc(strings.Split(module, "/"), func(part string) bool {
		return strings.Contains(part, "prisma") || part == "schema" || strings.HasPrefix(part, "schema.") || part == "db" || part == "database"
	})
}

func (p *script) name(s lex.Span, i int) {
	switch text := s.Text(i); {
	case s.At(i).First && s.At(i).Indent == 0 && (text == "export" || text == "function" || text == "async"):
		clear(p.variables)
	case text == "import":
		p.importFrom(s.From(i + 1))
	case text == "const" || text == "let" || text == "var":
		p.declare(s, i+1)
	case s.Is(i+1, ":") && p.typed(s, i+2).known() && (s.Is(i-1, "(") || s.Is(i-1, ",") || s.At(i).First):
		p.variables[text] = p.typed(s, i+2)
	}
}

func (p *script) importFrom(s lex.Span) {
	from := 0
	for n := 0; n < 6 && !s.Is(from, "from"); n++ {
		from = s.Next(from)
	}
	module, _ := s.Slice(from+1, from+2).Literal()
	if !holdsTables(module) {
		return
	}
	if s.Is(from-3, "*", "as") {
		p.namespaces[s.Text(from-1)] = true
	}
	for _, item := range s.Inside(s.Slice(0, from).Index("{")).Split(",") {
		if item.Is(0, "type") && item.Len() > 1 {
			item = item.From(1)
		}
		if name := item.Text(0); name == "schema" {
			p.namespaces[item.Text(item.Len()-1)] = true
		} else if name != "db" && !strings.EqualFold(name, "prisma") {
			p.see(item.Text(item.Len()-1), name)
		}
	}
}

// typed returns a row of the model that a type such as User or User[] names.
func (p *script) typed(s lex.Span, i int) value {
	if !isUpper(s.Text(i)) || isDot(s, i+1) || s.Is(i+1, "(") {
		return value{}
	}
	return class(p.sight[s.Text(i)]).row()
}

// declare reads what follows const or let.
func (p *script) declare(s lex.Span, i int) {
	const longestType = 20
	next := s.Next(i)
	at := next + s.Slice(next, next+longestType).Index("=", "of", ";")
	if at < next || s.Is(at, ";") {
		return
	}
	if s.Is(next, ":", "Prisma", ".") {
		for _, ending := range inputTypes {
			if model, _, ok := strings.Cut(s.Text(next+3), ending); ok {
				p.keys(class(model), program.Expression(s, at+1), nil)
				break
			}
		}
	}
	if at++; s.Is(at, "await") {
		at++
	}
	v := value{}
	if s.At(at).Kind == lex.Name {
		v = p.follow(s, at).row()
	}
	switch {
	case s.Is(i, "["):
		p.variables[s.Text(i+1)] = v
	case s.Is(i, "{"):
		for _, item := range s.Inside(i).Split(",") {
			p.note(v.then(item.Text(0)), item, 0)
		}
	default:
		p.variables[s.Text(i)] = v
	}
}

func (p *script) root(s lex.Span, i int) (value, int) {
	name := s.Text(i)
	dotted, end := s.Dotted(i)
	method, owner := program.Last(dotted), s.Text(end-3)
	how, isQuery := prismaMethods[method]
	switch v := p.variables[name]; {
	case isQuery && end-i >= 5 && s.Is(end, "(") && (isClient(s.Text(end-5)) || strings.HasPrefix(method, "find")):
		v = class(owner)
		v.Access = how
		p.note(v, s, end-1)
		p.keys(v, s.Inside(end), nil)
		if method == "count" || method == "aggregate" || strings.HasSuffix(method, "eMany") { // they return no rows
			return value{}, end
		}
		return class(owner).row(), s.Next(end)
	case s.Is(end, "(") && (method == "select" || method == "selectDistinct") && s.Is(s.Next(end), ".", "from", "("):
		from := s.Next(end) + 2
		v = p.table(s.Inside(from))
		if p.note(v, s, from); s.Inside(end).Len() > 0 { // its rows have the keys that it gives them
			return value{}, end
		}
		return v, s.Next(from)
	case s.Is(end, "(") && (method == "insert" || method == "update" || method == "delete") && p.table(s.Inside(end)).known():
		if v = p.table(s.Inside(end)); method == "insert" {
			v.Access = inserts
		} else {
			v.Access = writes
		}
		p.note(v, s, end)
		return p.table(s.Inside(end)), s.Next(end)
	case v.known():
		return v, i + 1
	case p.namespaces[name] && s.Is(i+1, "."):
		return class(s.Text(i + 2)).row(), i + 3
	case p.sight[name] != "" && !p.isShadowed(name):
		return class(p.sight[name]).row(), i + 1
	}
	return p.byName(name), i + 1
}

func (p *script) isShadowed(name string) bool {
	_, declared := p.variables[name]
	return declared
}

// isClient reports whether a name is one that people give to a database's client.
func isClient(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "prisma") || strings.HasSuffix(name, "db") || slices.Contains([]string{"client", "tx", "trx", "database", "transaction"}, name)
}

// table returns the Drizzle table that an argument is.
func (p *script) table(s lex.Span) value {
	if s.Len() == 3 && p.namespaces[s.Text(0)] {
		return class(s.Text(2))
	}
	return class(p.sight[s.Source()])
}

func (p *script) arguments(v value, method string, args lex.Span) {
	switch {
	case method == "values" || method == "set":
		v.Access = writes
		p.keys(v, args, nil)
	case slices.Contains(iterators, method):
		for i := range 3 { // past "async" and a bracket
			if args.At(i).Kind == lex.Name && !args.Is(i, "async") && !args.Is(i-1, "{") && args.Index("=>") > 0 {
				p.variables[args.Text(i)] = v.row()
				break
			}
		}
	}
}

// keys notes the fields that the objects of a query name, at any depth. What is passed to a function is not entered.
func (p *script) keys(v value, s lex.Span, path []string) {
	for i := range s.Outer() {
		if s.At(i).Kind != lex.Open || s.At(i-1).Kind == lex.Name && !s.Is(i, "{") {
			continue
		} else if !s.Is(i, "{") {
			p.keys(v, s.Inside(i), path)
			continue
		}
		for _, item := range s.Inside(i).Split(",") {
			key, rest := strings.Trim(item.Text(0), `"'`), item.From(2)
			switch {
			case !isName(key):
				p.keys(v, item, path)
			case key == "by" || key == "distinct":
				for _, name := range rest.Literals() {
					p.note(v, item, 0, append(slices.Clip(path), name)...)
				}
			case slices.Contains(clauses, key):
				p.keys(v, rest, path)
			case len(path) < longestPath:
				deeper := append(slices.Clip(path), key)
				p.note(v, item, 0, deeper...)
				if first, _, _ := strings.Cut(key, "_"); first != key && rest.Is(0, "{", first) { // a key of several fields, such as userId_teamId
					deeper = path
				}
				p.keys(v, rest, deeper)
			}
		}
	}
}
