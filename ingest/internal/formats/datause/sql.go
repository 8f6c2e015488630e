package datause

import (
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// hole stands in SQL for a value or a name that the program supplies.
const hole = "_hole_"

type sqlPatterns struct{ statement, piece, blank, typed, word *lazyregexp.Regexp }

var patterns = sync.OnceValue(func() sqlPatterns {
	return sqlPatterns{
		// A sentence starts with one capital, and SQL with all or none.
		statement: lazyregexp.New(`\A(\s|\(|\x00|--.*\n|/\*.*?\*/)*(SELECT|select|WITH|with|INSERT|insert|UPDATE|update|DELETE|delete|MERGE|merge|REPLACE|TRUNCATE)\s`),
		piece: lazyregexp.New(`\A[\s,(]*(AND|OR|WHERE|SET|ORDER BY|GROUP BY|FROM|(?i:(left |inner |right )(outer )?join)|JOIN)\s|` +
			`(?i:\b[a-z_]\w*\.[a-z_]\w*"?\s*([<>!]?=|<>|[<>]|\s(is|in|not|i?like|between|asc|desc)\b))|\A\s*\w+\s*[<>!]?=\s*(\$[\d%]|\?)`),
		blank: lazyregexp.New(`'[^'\n]*'|\$?(\x00|%(\[\d+\])?[sdvq]\b)|\{\{[^{}]*\}\}|\{[\w.]*(:[^{}]*)?\}`),
		typed: lazyregexp.New(`(^|[^{])\{\w+:[A-Z]`),
		word:  lazyregexp.New("'[^']*'|--.*|[:@$%]+\\w+|\\d\\w*|[\"`]?[A-Za-z_]\\w{0,62}[\"`]?(\\.[\"`]?[A-Za-z_]\\w{0,62}[\"`]?)*\\(?|\n"),
	}
})

// beforeValue are the words that a value or a name must follow.
var beforeValue = strings.Fields("select distinct from join into update set where and or not on by having limit offset between like ilike is as when then else case interval using returning")

// withoutBlanks fills the places that a program fills, so that the SQL can be parsed. One that stands for whole clauses is left empty.
func withoutBlanks(sql string) string {
	var b strings.Builder
	done := 0
	for _, at := range patterns().blank.FindAllStringIndex(sql, -1) {
		b.WriteString(sql[done:at[0]])
		if done = at[1]; sql[at[0]] == '\'' {
			b.WriteString("''")
			continue
		}
		before := strings.TrimRight(b.String(), " \t\n")
		word := strings.ToLower(before[strings.LastIndexFunc(before, func(r rune) bool { return !inName(r) })+1:])
		switch {
		case word == "in" || word == "values":
			b.WriteString("(" + hole + ")")
		case slices.Contains(beforeValue, word), strings.HasSuffix(b.String(), "_") && word != hole,
			before != "" && strings.Contains(`,(=<>+-/|."[`+"`", before[len(before)-1:]):
			b.WriteString(hole)
		}
	}
	return b.String() + sql[done:]
}

func inName(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

// piece is a string that may be a part of a statement which other code completes.
type piece struct {
	sourcefile.Filled
	sql string
}

// fill returns a string with the file's constants in it, and a NUL for any other part that is not a literal.
func (w *walker) fill(str sourcefile.String) sourcefile.Filled {
	return str.Fill(func(p lex.Part) string {
		if text := w.constants[strings.TrimSpace(p.Text)]; text != "" && w.inlined < lex.MaxBytes {
			w.inlined += len(text)
			return text
		}
		return "\x00"
	})
}

// sql notes what a string uses, if it is SQL.
func (w *walker) sql(str sourcefile.String) {
	if str.IsDoc || !slices.ContainsFunc(str.Parts, func(p lex.Part) bool { return !p.Hole && strings.ContainsAny(p.Text, " \n=") }) {
		return
	}
	text := w.fill(str)
	if !patterns().statement.MatchString(text.Text) {
		if strings.ContainsAny(text.Text, ".$?ERMN") && patterns().piece.MatchString(text.Text) {
			w.pieces = append(w.pieces, piece{text, withoutBlanks(text.Text)})
		}
		return
	}
	sql, dialect := withoutBlanks(text.Text), dialectOf(text.Text)
	tables := w.tablesIn(piece{text, sql})
	for _, a := range sqlparse.Accesses(sql, dialect, nil) {
		q := query{Dialect: dialect}
		if q.add(a, text); a.Err != nil {
			w.words(&q, piece{text, sql}, tables)
		}
		if len(q.Tables) > 0 {
			w.Queries = append(w.Queries, q)
		}
		if a.Err != nil { // its words are those of the whole string
			return
		}
	}
}

// dialectOf goes by the few signs that a query gives.
func dialectOf(sql string) sqlparse.Dialect {
	switch {
	case patterns().typed.MatchString(sql):
		return sqlparse.ClickHouse
	case strings.Contains(sql, "::") || strings.Contains(sql, "$1"):
		return sqlparse.Postgres
	}
	return sqlparse.Generic
}

// table returns the index of a table, which it adds if the query lacks it.
func (q *query) table(schema, name string) int {
	i := slices.IndexFunc(q.Tables, func(t tableName) bool { return t.Name == name && t.Schema == schema })
	if i < 0 {
		i, q.Tables = len(q.Tables), append(q.Tables, tableName{Schema: schema, Name: name})
	}
	return i
}

// add notes what the parser found.
func (q *query) add(a sqlparse.Access, text sourcefile.Filled) {
	column := func(name string, line int, how access, tables ...sqlparse.Name) {
		c := columnName{Name: name, Line: text.Line(line), Access: how}
		for _, t := range tables {
			c.Tables = append(c.Tables, q.table(t.Schema, t.Table))
		}
		if name != hole {
			q.Columns = append(q.Columns, c)
		}
	}
	for _, r := range a.Reads {
		i := q.table(r.Name.Schema, r.Name.Table)
		q.Tables[i].Line, q.Tables[i].Star = text.Line(r.Line), a.Result != nil && a.Result.Open && len(a.Reads) == 1
	}
	for _, write := range a.Writes {
		i, how := q.table(write.Name.Schema, write.Name.Table), writes
		if write.Verb == sqlparse.Insert {
			how = inserts
		}
		q.Tables[i].Line, q.Tables[i].Access = text.Line(write.Line), how
		for _, c := range write.Columns {
			column(c.Column, c.Line, writes, write.Name)
		}
	}
	for _, c := range a.Columns {
		column(c.Column, c.Line, reads, c.Table)
	}
	for _, c := range slices.Concat(a.Unplaced, a.Missing) {
		column(c.Column, c.Line, reads, c.Tables...)
	}
}

// word is a name in SQL that has not been parsed.
type word struct {
	qualifier, name string
	line            int
	after           string // the word before it, in lower case
}

func wordsOf(p piece) (words []word) {
	line, last := 1, ""
	for _, text := range patterns().word.FindAllString(p.sql, -1) {
		if line += strings.Count(text, "\n"); !strings.ContainsAny(text[:1], "'-:@$%0123456789\n") && !strings.HasSuffix(text, "(") {
			parts := strings.Split("."+strings.NewReplacer(`"`, "", "`", "").Replace(text), ".")
			words = append(words, word{parts[len(parts)-2], parts[len(parts)-1], p.Line(line), last})
		}
		if text != "\n" {
			last = strings.ToLower(text)
		}
	}
	return words
}

func (w word) isTable() bool {
	return w.after == "from" || w.after == "join" || w.after == "into" || w.after == "update"
}

// tablesIn returns the tables that some SQL names, by their names and aliases. It notes them for the file's pieces too.
func (w *walker) tablesIn(p piece) map[string]word {
	tables, words := map[string]word{}, wordsOf(p)
	for i, table := range words {
		if !table.isTable() || table.name == hole {
			continue
		}
		names := []string{table.name}
		if i+2 < len(words) && words[i+2].after == "as" && strings.EqualFold(words[i+1].name, "as") {
			names = append(names, words[i+2].name)
		} else if i+1 < len(words) && !slices.Contains(beforeValue, strings.ToLower(words[i+1].name)) {
			names = append(names, words[i+1].name)
		}
		for _, name := range names {
			if tables[name] = table; !slices.ContainsFunc(w.aliases[name], func(t word) bool { return t.name == table.name }) {
				w.aliases[name] = append(w.aliases[name], table)
			}
		}
	}
	return tables
}

// words notes the names in SQL that cannot be parsed. One with a table or its alias before it is as sure as if it had been.
func (w *walker) words(q *query, p piece, own map[string]word) {
	const mostTables = 8
	var all []int
	for _, t := range wordsOf(p) {
		if t.isTable() && t.name != hole {
			i := q.table(t.qualifier, t.name)
			q.Tables[i].Line, all = t.line, append(all, i)
		}
	}
	if len(all) == 0 && len(w.named) <= mostTables {
		for _, t := range w.named {
			all = append(all, q.table(t.Schema, t.Name))
		}
	}
	for _, n := range wordsOf(p) {
		c := columnName{Name: n.name, Line: n.line}
		switch table, isOwn := own[n.qualifier]; {
		case n.isTable() || n.after == "as" || n.name == hole || n.qualifier == "" && slices.Contains(beforeValue, strings.ToLower(n.name)):
		case n.qualifier == "":
			c.Tables, c.Unsure = all, true
		case isOwn:
			c.Tables = []int{q.table(table.qualifier, table.name)}
		case w.aliases[n.qualifier] != nil:
			for _, t := range w.aliases[n.qualifier] {
				c.Tables = append(c.Tables, q.table(t.qualifier, t.name))
			}
		default:
			c.Tables = []int{q.table("", n.qualifier)}
		}
		if len(c.Tables) > 0 {
			q.Columns = append(q.Columns, c)
		}
	}
}

// placePieces reads the pieces of statements, now that the file's tables and aliases are known.
func (w *walker) placePieces() {
	var named query
	for _, q := range w.Queries {
		for _, t := range q.Tables {
			if t.Line > 0 && t.Name != hole {
				named.table(t.Schema, t.Name)
			}
		}
	}
	w.named = named.Tables
	own := make([]map[string]word, len(w.pieces))
	for i, p := range w.pieces {
		own[i] = w.tablesIn(p)
	}
	for i, p := range w.pieces {
		q := query{Dialect: dialectOf(p.Text)}
		if w.words(&q, p, own[i]); len(q.Tables) > 0 {
			w.Queries = append(w.Queries, q)
		}
	}
}
