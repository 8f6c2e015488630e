// Package datause finds the tables and columns that application source uses: through
// SQL in its strings, and through the fields of a model that is in sight.
//
// Reading a file yields only names and lines. The linker turns them into edges from the
// file to what the graph has by those names, so nothing is invented, and it does not
// matter whether the schema or the code is imported first.
package datause

import (
	"bytes"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// Format is a source file that may use tables.
var Format = reader.Format{
	Name: "queries", Title: "the queries in Python, TypeScript, JavaScript, Go, Ruby and Java", Version: 3, Local: true, Shares: true,
	Recognize: func(name string, head []byte) bool {
		return sourcefile.IsApplication(name) && !sourcefile.IsMigration(name) && (len(head) == reader.HeadSize || mayUse(lex.For(name), head))
	},
	Read:      read,
	Inference: &reader.Inference{Prepare: prepare, Concerned: concerned},
}

var (
	sqlSigns    = []string{"SELECT", "INSERT", "UPDATE", "DELETE", "WHERE", "select ", "select\n", "select\r", "insert into", "update ", "delete from"}
	scriptSigns = []string{"prisma", "Prisma", "drizzle", "/schema", "/db", "db.", ".findMany(", ".findFirst(", ".findUnique("}
	modelSigns  = map[*lex.Language][]string{
		lex.Python: {"model", "Model", "sqlalchemy", ".objects", "db", "tables", "entities", ".orm"}, lex.TypeScript: scriptSigns, lex.JavaScript: scriptSigns, lex.Ruby: {""},
	}
)

// mayUse spares most files the scanner.
func mayUse(l *lex.Language, text []byte) bool {
	has := func(sign string) bool { return bytes.Contains(text, []byte(sign)) }
	return slices.ContainsFunc(modelSigns[l], has) || slices.ContainsFunc(sqlSigns, has)
}

// access is what code does with a table or column.
type access string

const (
	reads   access = ""
	writes  access = "writes"
	inserts access = "inserts"
)

// findings are the names in a file that may be those of tables, models and columns. They hold none of its text.
type findings struct {
	File    string  `json:"file"`
	Queries []query `json:"queries,omitempty"`
	Fields  []field `json:"fields,omitempty"`
	// Lookups are Django's, such as author__name. Each is of some model in Sight.
	Lookups []field  `json:"lookups,omitempty"`
	Sight   []string `json:"sight,omitempty"`
	// Modules has the path, as far as it is written, of the module that each model is imported from.
	Modules map[string]string `json:"modules,omitempty"`
}

// query is a statement, or a piece of one. The keys are short, since a file may have thousands.
type query struct {
	Dialect sqlparse.Dialect `json:"d,omitempty"`
	Tables  []tableName      `json:"t"`
	Columns []columnName     `json:"c,omitempty"`
}

type tableName struct {
	Schema string `json:"s,omitempty"`
	Name   string `json:"n"`
	Line   int    `json:"l,omitempty"` // 0 if it is only taken to be the table of a piece
	Access access `json:"a,omitempty"`
	Star   bool   `json:"*,omitempty"` // all its columns are selected
}

type columnName struct {
	Name   string `json:"n"`
	Tables []int  `json:"t"` // those of the query that it may belong to
	Line   int    `json:"l"`
	Access access `json:"a,omitempty"`
	Unsure bool   `json:"?,omitempty"` // its statement was not parsed
}

// field is a model, or something that code reaches from one.
type field struct {
	Model string `json:"m"`
	// Naming is set if Model is the name of a variable, which may or may not hold one.
	Naming bool `json:"v,omitempty"`
	// Path has the attributes that follow. The first OnClass of them are called on the class, and so may be its own ways
	// to query. The first Scopes surely are, since a method that every query has comes after them.
	Path    []string `json:"p,omitempty"`
	OnClass int      `json:"c,omitempty"`
	Scopes  int      `json:"s,omitempty"`
	// Argument is a path that a query on Path names.
	Argument []string `json:"g,omitempty"`
	Line     int      `json:"l"`
	Access   access   `json:"a,omitempty"`
	Unsure   bool     `json:"?,omitempty"`
}

func read(in *reader.Input) (x reader.Extract, err error) {
	text, err := sourcefile.Text(in)
	if err != nil {
		return x, err
	}
	language := lex.For(in.Name)
	if !mayUse(language, text) || isGenerated(text) {
		return sourcefile.Nothing(in)
	}
	tokens, fault := lex.Scan(language, string(text))
	if fault != nil {
		x.Gap(graph.Gap{Code: graph.GapStatement, Name: language.Name, Message: "some " + language.Name + " was not understood, so its queries may be missed: " + fault.Message}, "", fault.Line)
	}
	found := find(in.Name, language, tokens)
	if len(found.Queries)+len(found.Fields)+len(found.Sight) > 0 {
		x.Rules = reader.JSON(found)
	} else if fault == nil {
		return sourcefile.Nothing(in)
	}
	return x, nil
}

func isGenerated(text []byte) bool {
	head := text[:min(len(text), 300)]
	// What sqlc generates holds the application's only copy of its queries in Go or Python.
	return bytes.Contains(head, []byte("DO NOT EDIT")) && !bytes.Contains(head, []byte("sqlc"))
}
