package datause

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// Why a use is only possible.
const (
	doubtUnparsed = "has the name in SQL that is put together as it runs"
	doubtNamesake = "several tables could be meant"
	doubtForeign  = "names the table without saying which database it is in"
	doubtVariable = "has the field's name on what may be this model"
)

// use is all that a file does with one table or column.
type use struct {
	sure, unsure []int // lines
	doubt        string
	access       []string
	fields       []string // by which it names a column
	models       []string // by which it names a table
	star         bool
}

// linker turns one file's findings into edges.
type linker struct {
	*catalog
	findings
	repository string
	uses       map[graph.ID]*use
	models     map[string][]match
	// followed are the relations that the file surely follows, each as "table.field", by the table from which it sets out.
	followed map[graph.ID][]string
}

func prepare(g *graph.Graph) func(*reader.Extract) {
	c := newCatalog(g)
	return func(x *reader.Extract) {
		l := linker{catalog: c, repository: x.Repository, uses: map[graph.ID]*use{}, models: map[string][]match{}, followed: map[graph.ID][]string{}}
		if x.Records, x.Sites = (graph.Records{}), nil; json.Unmarshal([]byte(x.Rules), &l.findings) != nil { // it has only a gap
			return
		}
		for _, q := range l.Queries {
			l.query(q)
		}
		for _, f := range l.Fields {
			l.field(f)
		}
		l.lookups()
		l.write(x)
	}
}

// concerned makes due the files that have a name of some table or column that has changed.
func concerned(c reader.Change) func(origin, rules string) bool {
	names := map[string]bool{}
	for _, id := range c.Changed {
		for _, g := range []*graph.Graph{c.Before, c.Graph} {
			if typ := g.Type(id); typ != graph.KindTable && typ != graph.KindColumn || slices.Equal(c.Before.Assertions(id), c.Graph.Assertions(id)) {
				continue
			}
			for _, a := range g.Assertions(id) {
				for _, name := range slices.Concat([]string{a.Name}, a.Properties.List(graph.KeyFields), a.Properties.List(graph.KeyModels)) {
					names[naming.Fold(name)] = true
				}
				for name := range graph.Properties(a.Properties.Get(graph.KeyRelations)).All() {
					names[naming.Fold(name)] = true
				}
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return func(_, rules string) bool {
		for word := range strings.FieldsFuncSeq(rules, func(r rune) bool { return r == '"' }) {
			if slices.ContainsFunc(endings(word), func(name string) bool { return names[naming.Fold(name)] }) {
				return true
			}
		}
		return false
	}
}

// mark notes a line that uses an entity. A doubt makes the use only possible.
func (l *linker) mark(id graph.ID, line int, how access, doubt string) *use {
	u := l.uses[id]
	if u == nil {
		u = &use{}
		l.uses[id] = u
	}
	if u.access = append(u.access, cmp.Or(string(how), "reads")); doubt == "" {
		u.sure = append(u.sure, line)
	} else {
		u.unsure, u.doubt = append(u.unsure, line), cmp.Or(u.doubt, doubt)
	}
	return u
}

func (l *linker) query(q query) {
	tables := make([][]match, len(q.Tables))
	for i, t := range q.Tables {
		tables[i] = l.tablesNamed(t, q.Dialect)
		for _, m := range tables[i] {
			if t.Line > 0 {
				u := l.mark(m.id, t.Line, t.Access, m.doubt)
				u.star = u.star || t.Star
			}
		}
	}
	for _, c := range q.Columns {
		has := func(m match) bool { return m.column(c.Name) != graph.None }
		holders := slices.DeleteFunc(slices.Clone(c.Tables), func(i int) bool { return !slices.ContainsFunc(tables[i], has) })
		slices.Sort(holders)
		doubt := ""
		if holders = slices.Compact(holders); c.Unsure {
			doubt = doubtUnparsed
		} else if len(holders) > 1 {
			doubt = doubtNamesake
		}
		for _, i := range holders {
			for _, m := range tables[i] {
				if has(m) {
					l.mark(m.column(c.Name), c.Line, c.Access, cmp.Or(doubt, m.doubt))
					if l.uses[m.id] == nil {
						l.mark(m.id, c.Line, c.Access, cmp.Or(doubt, m.doubt))
					}
				}
			}
		}
	}
}

func (l *linker) field(f field) {
	matches := l.model(f.Model)
	for f.Naming && len(matches) == 0 {
		for _, name := range endings(f.Model) {
			if matches = l.model(name); len(matches) > 0 {
				break
			}
		}
		if len(matches) > 0 || len(f.Path) == 0 {
			break
		}
		f.Model, f.Path = f.Path[0], f.Path[1:] // as in mail.user.email
	}
	for _, m := range matches {
		if f.Unsure {
			m.doubt = doubtVariable
		}
		l.follow(f, m)
	}
}

// lookups tries each of Django's lookups on all the models in sight, unless its own query's model explains it.
func (l *linker) lookups() {
	type place struct {
		line  int
		field string
	}
	explained := map[place]bool{}
	for _, u := range l.uses {
		for _, line := range u.sure {
			for _, name := range u.fields {
				explained[place{line, name}] = true
			}
		}
	}
	for _, f := range l.Lookups {
		if !slices.ContainsFunc(f.Argument, func(name string) bool { return explained[place{f.Line, name}] }) {
			for _, f.Model = range l.Sight {
				l.field(f)
			}
		}
	}
}

// follow goes from a model along its relations, and marks the columns that a field names.
func (l *linker) follow(f field, m match) {
	own := m.id
	markTable := func(how access) {
		if u := l.mark(m.id, f.Line, how, m.doubt); m.id == own && !f.Naming {
			u.models = append(u.models, naming.Fold(f.Model))
		}
	}
	steps := slices.Concat(f.Path, f.Argument)
	if len(steps) == 0 && !f.Naming {
		markTable(f.Access)
	}
	for i, step := range steps {
		isArgument := i >= len(f.Path)
		name := strings.TrimSuffix(step, "?")
		column := m.field(name)
		if column != graph.None && (isArgument || i == len(steps)-1) {
			u := l.mark(column, f.Line, access(strings.Replace(string(f.Access), string(inserts), string(writes), 1)), m.doubt)
			if !slices.Contains(u.fields, name) {
				u.fields = append(u.fields, name)
			}
			if known := l.uses[m.id]; known == nil || len(known.sure) == 0 && m.doubt == "" {
				markTable(reads)
			}
		}
		if m.relations[name] != "" && m.doubt == "" {
			l.followed[own] = append(l.followed[own], l.g.Entity(m.id).Name+"."+name)
		}
		switch next := l.related(m, name, isArgument); {
		case next != nil && i+1 < len(steps):
			m.table, f.OnClass = next, 0
		case column != graph.None || i >= f.OnClass:
			return
		case i >= f.Scopes:
			m.doubt = cmp.Or(m.doubt, doubtVariable)
		}
	}
}

// related returns the table that a field of a model leads to, or nil.
func (l *linker) related(from match, name string, mayBeTable bool) *table {
	if model := from.relations[name]; model != "" {
		if found := l.model(model); len(found) == 1 {
			return found[0].table
		}
		return nil
	}
	// The far side of a foreign key is named after its model, unless the key says otherwise.
	for _, model := range []string{strings.TrimSuffix(name, "_set"), naming.Singular(name)} {
		for _, m := range l.model(model) {
			if from.field(name) == graph.None && (mayBeTable && l.g.Entity(m.id).Name == name || m.id != from.id && len(l.g.Between(from.id, m.id)) > 0) {
				return m.table
			}
		}
	}
	return nil
}

func (l *linker) write(x *reader.Extract) {
	if len(l.uses) == 0 {
		return
	}
	file := sourcefile.Add(x, l.File)
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	for _, id := range slices.SortedFunc(maps.Keys(l.uses), l.g.Compare) {
		u, target := l.uses[id], l.g.LastingName(id)
		values, lines := map[string]any{graph.KeyAccess: distinct(u.access), graph.KeyFields: distinct(u.fields), graph.KeyModels: distinct(u.models)}, u.sure
		if len(lines) == 0 {
			values[graph.KeyInferred], values[graph.KeyEvidence], lines = true, u.doubt, u.unsure
		}
		values[graph.KeyRelations] = distinct(l.followed[id])
		if u.star {
			values[graph.KeyLineageUnknown] = "selects all the table's columns with `*`"
		}
		x.Edges = append(x.Edges, graph.Edge{Source: file, Target: target, Type: graph.EdgeUses, Properties: graph.NewProperties(values)})
		for _, line := range slices.Compact(slices.Sorted(slices.Values(lines))) {
			x.Sites = append(x.Sites, graph.Located{Subject: file, Target: target, Site: graph.Site{Path: l.File, Line: max(1, line), Repository: x.Repository}})
		}
	}
}
