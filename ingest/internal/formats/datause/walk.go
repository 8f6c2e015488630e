package datause

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// longestPath bounds the attributes that are followed from a model.
const longestPath = 6

// walker goes through a file once, and remembers which variables hold what.
type walker struct {
	findings
	syntax
	constants map[string]string // strings that are assigned once
	inlined   int               // bytes of them
	pieces    []piece
	aliases   map[string][]word // the tables that each name stands for somewhere in the file's SQL
	named     []tableName       // the tables of its whole statements

	sight     map[string]string // the models that it imports or declares, by what it calls them
	folded    map[string]string // and by those names as naming.Fold has them
	variables map[string]value  // a zero value is a variable that holds no model
	seen      map[string]bool   // the fields of the current line
	line      int
}

// syntax is what differs between the languages that have models.
type syntax interface {
	// name is shown each name that follows no dot, to note declarations and assignments.
	name(s lex.Span, i int)
	// root returns what the expression at i starts with, and the index of the token after that.
	root(s lex.Span, i int) (value, int)
	// arguments notes the fields that a call of a method of v names.
	arguments(v value, method string, args lex.Span)
}

// value is a model, or its rows, or what an attribute of them holds.
type value struct {
	field
	isClass bool // no single row has been taken yet
}

func class(model string) value { return value{field{Model: model}, true} }

func (v value) known() bool { return v.Model != "" && len(v.Path) <= longestPath }

func (v value) then(attribute string) value {
	if v.Path = append(slices.Clip(v.Path), attribute); v.isClass {
		v.OnClass = len(v.Path)
	}
	return v
}

func (v value) row() value {
	v.isClass = false
	return v
}

func find(file string, l *lex.Language, s lex.Span) findings {
	w := &walker{
		findings: findings{File: file, Modules: map[string]string{}}, constants: constantsIn(s), aliases: map[string][]word{},
		sight: map[string]string{}, folded: map[string]string{}, variables: map[string]value{}, seen: map[string]bool{},
	}
	switch l {
	case lex.Python:
		w.syntax = newPython(w, s)
	case lex.Ruby:
		w.syntax = &ruby{walker: w}
	case lex.TypeScript, lex.JavaScript:
		w.syntax = &script{walker: w, namespaces: map[string]bool{}}
	}
	w.scan(s, 0)
	w.placePieces()
	if len(w.Lookups) > 0 {
		w.Sight = slices.Sorted(maps.Values(w.sight))
	}
	return w.findings
}

func constantsIn(s lex.Span) map[string]string {
	constants := map[string]string{}
	for i := range s.Len() {
		if s.At(i).Kind != lex.Name || !s.Is(i+1, "=") && !s.Is(i+1, ":=") && !s.Is(i+1, "+=") {
			continue
		}
		_, again := constants[s.Text(i)]
		if constants[s.Text(i)] = ""; !again && s.At(i+2).Kind == lex.String && (s.At(i+3).First || s.Is(i+3, ";") || i+3 == s.Len()) {
			constants[s.Text(i)], _ = s.Slice(i+2, i+3).Literal()
		}
	}
	return constants
}

func (w *walker) scan(s lex.Span, depth int) {
	const deepest = 8 // strings in strings
	for i := 0; i < s.Len(); i++ {
		switch kind := s.At(i).Kind; {
		case kind == lex.String:
			str := sourcefile.StringAt(s, i)
			w.sql(str)
			for _, p := range str.Parts {
				if p.Hole && depth < deepest {
					w.scan(p.Code(), depth+1)
				}
			}
			i = str.End - 1
		case kind == lex.Name && w.syntax != nil && !isDot(s, i-1):
			w.follow(s, i)
			w.name(s, i)
		}
	}
}

func isDot(s lex.Span, i int) bool {
	text := s.Text(i)
	return text == "." || text == "?." || text == "&." || text == "::"
}

// method is a way to query that a framework gives to every model.
type method struct {
	access access
	one    bool // it returns one row
}

var methods = func() map[string]method {
	all := map[string]method{}
	for m, names := range map[method]string{
		{}: `objects query c all filter filter_by exclude where not or order order_by reorder group group_by having select select_related prefetch_related
			select_for_update values values_list only defer annotate aggregate distinct using options join joins left_joins includes preload references
			limit offset scalars unique iterator reverse none unscoped merge pluck pick exists exists? count sum minimum maximum average to_a
			each map flat_map find_each each_with_index reject sort_by index_by forEach some every sort slice from innerJoin leftJoin orderBy`,
		{one: true}:                  `get aget first afirst last latest earliest one one_or_none scalar scalar_one scalar_one_or_none get_or_404 first_or_404 find find_by find_by! first! take reload`,
		{access: writes}:             `update aupdate update! update_all update_column update_columns update_attribute bulk_update increment! decrement! touch save asave set`,
		{access: inserts, one: true}: `create acreate create! new build get_or_create update_or_create find_or_create_by find_or_create_by! find_or_initialize_by`,
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = m
		}
	}
	return all
}()

// follow notes what the expression at a name uses, and returns what it comes to.
func (w *walker) follow(s lex.Span, i int) (v value) {
	v, i = w.root(s, i)
	for {
		if s.Is(i, "[") || s.Is(i, "!") && isDot(s, i+1) {
			v, i = v.row(), s.Next(i)
			continue
		} else if !isDot(s, i) || s.At(i+1).Kind != lex.Name {
			return v
		}
		if v, i = w.step(v, s, i+1); !v.known() && isDot(s, i) {
			v = w.byName(s.Text(i - 1))
		}
	}
}

// step follows the attribute or method at i, and returns the index after it and its arguments.
func (w *walker) step(v value, s lex.Span, i int) (value, int) {
	name, end := s.Text(i), i+1
	args := s.Inside(end)
	isCall := s.Is(end, "(")
	if isCall {
		end = s.Next(end)
	} else {
		args = lex.Span{}
	}
	if !v.known() {
		return value{}, end
	}
	m, isMethod := methods[name]
	if field := fieldBehind(name); field != "" {
		w.note(v.then(field), s, i)
	}
	if !isCall { // a column may be called count or group
		use := v.then(name)
		if s.Is(end, "=") {
			use.Access = writes
		}
		if !isMethod || !v.isClass || !isDot(s, end) {
			w.note(use, s, i)
		}
	}
	if !isMethod {
		return v.then(name), end
	}
	if v.isClass {
		v.Scopes = len(v.Path)
	}
	use := v
	use.Access = m.access
	if len(v.Path) == 0 && v.isClass {
		w.note(use, s, i)
	}
	if w.arguments(use, name, args); m.one {
		v = v.row()
	}
	if r, isRuby := w.syntax.(*ruby); isRuby {
		r.block(v, s, end)
	}
	return v, end
}

// generated are the beginnings and endings of the methods that Rails and Django make for each field.
var generated = [][2]string{
	{"find_by_", "!"}, {"find_by_", ""}, {"saved_change_to_", "?"}, {"saved_change_to_", ""}, {"will_save_change_to_", "?"}, {"", "_previously_changed?"},
	{"", "_changed?"}, {"", "_was"}, {"", "_before_last_save"}, {"", "_in_database"}, {"get_", "_display"},
}

// fieldBehind returns the field that such a method is made for, or "".
func fieldBehind(method string) string {
	for _, ends := range generated {
		if rest, ok := strings.CutPrefix(method, ends[0]); ok && strings.HasSuffix(rest, ends[1]) {
			return strings.TrimSuffix(rest, ends[1])
		}
	}
	return ""
}

// note records a use at a token.
func (w *walker) note(v value, s lex.Span, i int, argument ...string) {
	w.noteAt(v, cmp.Or(int(s.At(i).Line), w.line), argument...)
}

func (w *walker) noteAt(v value, line int, argument ...string) {
	f := v.field
	if f.Argument, f.Line = argument, line; !v.known() || len(argument) > longestPath || slices.ContainsFunc(argument, func(name string) bool { return !isName(name) }) {
		return
	}
	if f.Line != w.line {
		w.line, w.seen = f.Line, map[string]bool{}
	}
	if key := strings.Join(slices.Concat([]string{f.Model, string(f.Access)}, f.Path, argument), " "); !w.seen[key] {
		w.seen[key], w.Fields = true, append(w.Fields, f)
	}
}

// see puts a model in sight.
func (w *walker) see(local, model string) {
	w.sight[local], w.folded[naming.Fold(model)] = model, model
}

// byName returns the row that a variable such as user or current_user holds, if such a model is in sight.
func (w *walker) byName(variable string) value {
	if len(w.folded) > 0 {
		for _, name := range endings(variable) {
			if model := w.folded[naming.Fold(name)]; model != "" {
				// Python's variables are named for their class. A script's are as often some other shape of the same thing.
				_, isScript := w.syntax.(*script)
				return value{field: field{Model: model, Unsure: isScript}}
			}
		}
	}
	return value{}
}

// endings lists a name, and what is left of it after each of its words.
func endings(name string) (all []string) {
	for i := range min(len(name), 64) {
		if i == 0 || name[i-1] == '_' || isUpper(name[i:]) && !isUpper(name[i-1:]) {
			all = append(all, name[i:])
		}
	}
	return all
}

func isUpper(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

func isName(text string) bool {
	return text != "" && len(text) < 100 && !strings.ContainsFunc(text, func(r rune) bool { return !inName(r) })
}

// variable returns what a name holds, going by its last assignment or else by the name itself.
func (w *walker) variable(name string) value {
	if v := w.variables[name]; v.known() {
		return v
	}
	return w.byName(name)
}
