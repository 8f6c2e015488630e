package orm

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// Prisma is a Prisma schema, or one file of it.
var Prisma = func() reader.Format {
	f := format("prisma", "Prisma schemas", func(name string, _ []byte) bool { return isPrisma(name) && !isCopy(name) }, readPrisma)
	f.Shares, f.Defines = false, isPrisma
	return f
}()

func isPrisma(name string) bool { return strings.EqualFold(path.Ext(name), ".prisma") }

// isCopy reports whether a schema lies where Prisma copies it, beside the client.
func isCopy(name string) bool { return strings.Contains("/"+name, "/generated/") }

var (
	prismaDialects = map[string]sqlparse.Dialect{
		"postgresql": sqlparse.Postgres, "postgres": sqlparse.Postgres, "cockroachdb": sqlparse.Postgres,
		"mysql": sqlparse.MySQL, "sqlite": sqlparse.SQLite, "sqlserver": sqlparse.SQLServer,
	}
	prismaTypes = map[string]string{
		"String": "text", "Int": "integer", "BigInt": "bigint", "Float": "double precision", "Decimal": "decimal(65,30)",
		"Boolean": "boolean", "DateTime": "timestamp(3)", "Json": "jsonb", "Bytes": "bytea",
	}
)

// prismaBlock is a model, a view, an enum or a datasource.
type prismaBlock struct {
	kind, name string
	at         place
	fields     []prismaField
	attributes attributes
	table      *table
}

type prismaField struct {
	name, typ      string
	list, optional bool
	line           lex.Span
	attributes     attributes
}

type attributes map[string]lex.Args

// prismaSchema is all the files of a schema.
type prismaSchema struct {
	*schema
	blocks   map[string]*prismaBlock
	comments map[int]string // the input's documentation, by line
}

func readPrisma(s *schema, text string) error {
	tokens, fault := lex.Scan(lex.Go, text) // whose strings and comments are Prisma's too
	if fault != nil {
		return reader.Errorf(fault.Line, "%s", fault.Message)
	}
	p := prismaSchema{s, map[string]*prismaBlock{}, map[int]string{}}
	for _, c := range tokens.Comments() {
		if doc, ok := strings.CutPrefix(c.Text, "///"); ok {
			p.comments[c.Line] = strings.TrimSpace(doc)
		}
	}
	own := p.parse("", tokens)
	if err := p.readOthers(); err != nil {
		return err
	}
	for _, b := range p.blocks {
		if b.kind == "model" || b.kind == "view" {
			p.makeTable(b)
		}
	}
	for _, b := range own {
		if b.table != nil {
			s.add(b.table)
			p.relations(b)
		}
	}
	return nil
}

// readOthers reads the rest of a schema that is split into files: all those below the folder of its datasource.
func (p prismaSchema) readOthers() error {
	whole := p.blocks["datasource"] != nil
	for _, b := range p.blocks {
		whole = whole && (b.kind != "model" || !slices.ContainsFunc(b.fields, func(f prismaField) bool {
			return prismaTypes[f.typ] == "" && p.blocks[f.typ] == nil && f.typ != "Unsupported"
		}))
	}
	dirs := program.Above(p.in.Name)
	for _, dir := range dirs[:min(len(dirs), 3)] {
		if whole {
			break
		}
		err := fs.WalkDir(p.in.FS, dir, func(name string, _ fs.DirEntry, _ error) error { // the import's own walk reports a folder that cannot be read
			if !isPrisma(name) || name == p.in.Name || isCopy(name) {
				return nil
			}
			text, err := p.in.ReadFile(name, lex.MaxBytes)
			tokens, _ := lex.Scan(lex.Go, string(text)) // its own import reports a fault
			p.parse(name, tokens)
			return err
		})
		if err != nil {
			return err
		}
		if whole = p.blocks["datasource"] != nil; dir != "." {
			p.in.Watch(dir)
		}
	}
	if source := p.blocks["datasource"]; source != nil {
		for _, f := range source.fields {
			if f.name == "provider" {
				p.dialect = prismaDialects[literal(f.line.From(2))]
			}
		}
	}
	return nil
}

func (p prismaSchema) parse(file string, s lex.Span) (blocks []*prismaBlock) {
	for i := range s.Outer() {
		if !s.Is(i, "{") {
			continue
		}
		b := &prismaBlock{kind: s.Text(i - 2), name: s.Text(i - 1), at: place{file, int(s.At(i).Line)}, attributes: attributes{}}
		body, start := s.Inside(i), 0
		for k := range body.Outer() {
			if end := body.Next(k); body.At(end).First || end == body.Len() {
				b.addLine(body.Slice(start, end))
				start = end
			}
		}
		if b.kind == "datasource" {
			b.name = b.kind
		}
		if b.kind != "generator" && p.blocks[b.name] == nil {
			p.blocks[b.name], blocks = b, append(blocks, b)
		}
	}
	return blocks
}

func (b *prismaBlock) addLine(line lex.Span) {
	found := b.attributes
	if !line.Is(0, "@") {
		found = attributes{}
		b.fields = append(b.fields, prismaField{line.Text(0), line.Text(1), line.Is(2, "["), line.Index("?") > 0, line, found})
	}
	for i := range line.Outer() {
		if c, _ := line.CallAt(i + 1); line.Is(i, "@") && c.Name != "" {
			found[c.Name] = lex.Args{}
			for _, item := range line.Inside(i + 2 + 2*strings.Count(c.Name, ".")).Split(",") {
				arg := lex.Arg{Value: item}
				if item.Is(1, ":") {
					arg = lex.Arg{Name: item.Text(0), Value: item.From(2)}
				}
				found[c.Name] = append(found[c.Name], arg)
			}
		}
	}
}

// name returns the name that an attribute such as @map gives, or "".
func (a attributes) name(attribute string) string { return literal(a[attribute].Get("name", 0)) }

func fieldNames(list lex.Span) (names []string) {
	for _, item := range list.Inside(0).Split(",") {
		names = append(names, item.Text(0))
	}
	return names
}

// doc returns the lines of documentation above a line of the input.
func (p prismaSchema) doc(line int) (text string) {
	for line--; p.comments[line] != ""; line-- {
		text = strings.TrimSpace(p.comments[line] + " " + text)
	}
	return text
}

func (p prismaSchema) makeTable(b *prismaBlock) {
	b.table = &table{
		tableName: tableName{b.attributes.name("schema"), cmp.Or(b.attributes.name("map"), b.name)},
		at:        b.at, comment: p.doc(b.at.line), isView: b.kind == "view", models: []string{b.name},
	}
	key := fieldNames(b.attributes["id"].Get("fields", 0))
	for _, f := range b.fields {
		other := p.blocks[f.typ]
		if other != nil && (other.kind == "model" || other.kind == "view") {
			b.table.relate(f.name, f.typ)
			continue
		}
		c := b.table.add(&column{
			name: cmp.Or(f.attributes.name("map"), f.name), fields: []string{f.name}, at: place{b.at.file, f.line.Line()}, comment: p.doc(f.line.Line()),
			dataType: cmp.Or(prismaTypes[f.typ], literal(f.line.Inside(2)), f.typ), primary: f.attributes["id"] != nil || slices.Contains(key, f.name),
			notNull: !f.optional && !f.list, hasDefault: f.attributes["default"] != nil || f.attributes["updatedAt"] != nil,
		})
		for name, args := range f.attributes {
			if _, native, ok := strings.Cut(name, "."); ok {
				c.dataType = sized(strings.ToLower(native), args.Get("", 0), args.Get("", 1))
			}
		}
		if other != nil && other.kind == "enum" {
			c.dataType = cmp.Or(other.attributes.name("map"), f.typ)
			for _, value := range other.fields {
				c.values = append(c.values, cmp.Or(value.attributes.name("map"), value.name))
			}
		}
		if f.list {
			c.dataType += "[]"
		}
	}
}

// relations adds a model's foreign keys, and the tables that Prisma makes for its relations of many to many.
func (p prismaSchema) relations(b *prismaBlock) {
	for _, f := range b.fields {
		other := p.blocks[f.typ]
		if other == nil || other.table == nil {
			continue
		}
		relation := f.attributes["relation"]
		own, theirs := fieldNames(relation.Get("fields", -1)), fieldNames(relation.Get("references", -1))
		for i := range min(len(own), len(theirs)) {
			if c, target := b.table.column(own[i]), other.table.column(theirs[i]); c != nil && target != nil {
				c.target, c.targetColumn = other.table.tableName, target.name
			}
		}
		name := f.attributes.name("relation")
		// Of the two sides, the first by name makes the table.
		if !f.list || len(own) > 0 || !slices.ContainsFunc(other.fields, func(back prismaField) bool {
			return back.list && back.typ == b.name && back.attributes.name("relation") == name && cmp.Or(cmp.Compare(b.name, other.name), cmp.Compare(f.name, back.name)) < 0
		}) {
			continue
		}
		at := place{"", f.line.Line()}
		join := p.add(&table{tableName: tableName{b.table.schema, "_" + cmp.Or(name, b.name+"To"+other.name)}, at: at})
		for i, side := range []*table{b.table, other.table} {
			join.add(&column{name: "AB"[i : i+1], at: at, notNull: true, target: side.tableName, targetColumn: cmp.Or(side.primaryKey()...)})
		}
	}
}
