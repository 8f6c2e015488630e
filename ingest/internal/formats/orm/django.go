package orm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
)

// Django is a module that declares Django models.
var Django = format("django", "Django models", func(name string, head []byte) bool {
	return lex.For(name) == lex.Python && sourcefile.IsApplication(name) && !sourcefile.IsMigration(name) &&
		(containsAny(head, "(models.Model") || containsAny(head, "django", ".models import") && (path.Base(name) == "models.py" || strings.Contains("/"+name, "/models/")))
}, readDjango)

// djangoModel is a class that inherits from Model.
type djangoModel struct {
	program.Decl
	tableName
	abstract, proxy bool
	// unknown is set if it has a base from outside the repository that may bring a key.
	unknown string
	rooted  bool           // a known line of bases leads to Model
	parents []*djangoModel // those that have tables of their own
	fields  []djangoField
	meta    []lex.Statement
}

// djangoField is a field as it was declared, perhaps in an abstract base.
type djangoField struct {
	name, kind string
	args       lex.Args
	module     *program.Module
	at         place
}

type djangoSchema struct {
	*schema
	models  map[*lex.Statement]*djangoModel // nil for any other class
	library *program.Module
}

func readDjango(s *schema, text string) error {
	m, err := program.Parse(s.in, text)
	if err != nil {
		return err
	}
	r := &djangoSchema{schema: s, models: map[*lex.Statement]*djangoModel{}}
	tables := map[*djangoModel]*table{}
	for _, class := range m.Classes() {
		switch model := r.model(class); {
		case model == nil || model.abstract:
		case model.proxy:
			if len(model.parents) > 0 && tables[model.parents[0]] != nil {
				tables[model.parents[0]].models = append(tables[model.parents[0]].models, class.Name)
			}
		case model.name == "":
			s.unknown(place{"", class.Line}, class.Name, "the db_table of "+class.Name+" is not a constant")
		default:
			tables[model] = r.table(model)
		}
	}
	return nil
}

// model returns what a class declares and inherits, or nil if it is no model.
func (r *djangoSchema) model(class program.Decl) *djangoModel {
	if known, done := r.models[class.Class]; done || class.Class == nil {
		return known
	}
	r.models[class.Class] = nil // until its bases are known, which may lead back to it
	m := &djangoModel{Decl: class}
	isModel := r.inherit(m)
	for _, st := range class.Class.Body {
		name, _, value := program.Assignment(st.Span)
		if st.Is(0, "class", "Meta") {
			m.meta = st.Body
		} else if name == "" || value.Len() == 0 {
			continue
		}
		m.fields = slices.DeleteFunc(m.fields, func(f djangoField) bool { return f.name == name })
		if call, ok := value.Call(); ok {
			if kind := fieldKind(class.Module, call); kind != "" {
				m.fields = append(m.fields, djangoField{name, kind, call.Args, class.Module, placeOf(class.Module, st.Span)})
				isModel = isModel || m.unknown != "" && strings.Contains(class.Module.Lookup(call.Name, 0).External, ".db.models.")
			}
		}
	}
	if !isModel {
		return nil
	}
	m.abstract, m.proxy = program.Attribute(m.meta, "abstract").Is(0, "True"), program.Attribute(m.meta, "proxy").Is(0, "True")
	if named := program.Attribute(m.meta, "db_table"); named.Len() > 0 {
		m.tableName = qualified(strings.ReplaceAll(knownText(class.Module, named), `"`, ""))
	} else if m.proxy && len(m.parents) > 0 {
		m.tableName = m.parents[0].tableName
	} else if !m.abstract {
		m.name = cmp.Or(knownText(class.Module, program.Attribute(m.meta, "app_label")), r.appLabel(class.Module)) + "_" + strings.ToLower(class.Name)
	}
	r.models[class.Class] = m
	return m
}

// inherit gives a class what its bases have, and reports whether any is a model.
func (r *djangoSchema) inherit(m *djangoModel) (isModel bool) {
	for _, arg := range m.Bases() {
		name, _ := arg.Value.Dotted(0)
		base := m.Module.Lookup(name, m.Line)
		external := base.External
		if arg.Name != "" {
			continue
		} else if strings.HasSuffix(external, "db.models.Model") {
			isModel, m.rooted = true, true
			continue
		} else if external != "" {
			base = r.libraryModel(external)
		}
		parent := r.model(base)
		switch {
		case parent == nil && external != "" && (!strings.HasPrefix(external, "django.") || strings.Contains(external, ".models.")):
			m.unknown = cmp.Or(m.unknown, external)
		case parent == nil:
		case !parent.abstract:
			isModel, m.parents = true, append(m.parents, parent)
		default:
			isModel, m.rooted, m.unknown, m.parents = true, m.rooted || parent.rooted, cmp.Or(m.unknown, parent.unknown), append(m.parents, parent.parents...)
			for _, f := range parent.fields {
				if external != "" {
					f.at = place{m.Module.File, m.Line}
				}
				if !slices.ContainsFunc(m.fields, func(own djangoField) bool { return own.name == f.name }) {
					m.fields = append(m.fields, f)
				}
			}
		}
	}
	return isModel
}

// appLabel returns the label of the application that a module of models is in.
func (r *djangoSchema) appLabel(m *program.Module) string {
	dirs := program.Above(m.File)
	dir := dirs[0]
	if i := slices.IndexFunc(dirs, func(dir string) bool { return path.Base(dir) == "models" }); i >= 0 && path.Base(m.File) != "models.py" {
		dir = path.Dir(dirs[i])
	}
	if apps := m.Open(path.Join(dir, "apps.py")); apps != nil {
		for _, config := range apps.Classes() {
			if label := knownText(apps, program.Attribute(config.Class.Body, "label")); label != "" {
				return label
			}
		}
	}
	return path.Base(r.in.Place(dir))
}

func (r *djangoSchema) table(m *djangoModel) *table {
	at := place{"", m.Line}
	t := r.add(&table{tableName: m.tableName, at: at, models: []string{m.Name}, comment: strings.Join(strings.Fields(program.Docstring(m.Class)), " ")})
	if m.unknown != "" && !m.rooted {
		r.unknown(at, m.Name, m.Name+" inherits from "+m.unknown+", whose columns are not known")
	}
	if m.hasAutoKey() {
		t.add(&column{name: "id", fields: []string{"id", "pk"}, at: at, primary: true, hasDefault: true})
	}
	for _, parent := range m.parents {
		if !slices.ContainsFunc(m.fields, func(f djangoField) bool { return f.isTrue("parent_link") }) {
			field := strings.ToLower(parent.Name) + "_ptr"
			t.add(&column{name: field + "_id", fields: []string{field}, at: at, primary: true, hasDefault: true, target: parent.tableName, targetColumn: parent.key()})
		}
	}
	for _, f := range m.fields {
		switch f.kind {
		case "CompositePrimaryKey":
		case "ManyToManyField":
			r.manyToMany(m, t, f)
		case "ForeignKey", "OneToOneField":
			c, to := t.add(f.column()), r.target(m, f)
			c.target, c.targetColumn = to.tableName, cmp.Or(literal(f.args.Get("to_field", -1)), to.key)
			t.relate(f.name, to.model)
			t.relateBack(to.model, r.relatedName(m, f))
		default:
			t.add(f.column())
		}
	}
	if program.Attribute(m.meta, "order_with_respect_to").Len() > 0 {
		t.add(&column{name: "_order", dataType: "integer", at: at, notNull: true, hasDefault: true})
	}
	return t
}

func (m *djangoModel) hasAutoKey() bool {
	return m.rooted && len(m.parents) == 0 && !slices.ContainsFunc(m.fields, func(f djangoField) bool { return f.isTrue("primary_key") || f.kind == "CompositePrimaryKey" })
}

// key returns the column of a model's primary key, or "" if that is not known.
func (m *djangoModel) key() string {
	switch i := slices.IndexFunc(m.fields, func(f djangoField) bool { return f.isTrue("primary_key") || f.isTrue("parent_link") }); {
	case i >= 0:
		return m.fields[i].column().name
	case len(m.parents) > 0 && m.proxy:
		return m.parents[0].key()
	case len(m.parents) > 0:
		return strings.ToLower(m.parents[0].Name) + "_ptr_id"
	case m.hasAutoKey():
		return "id"
	}
	return ""
}

// relatedName returns the attribute by which the other model of a relation reaches this one, or "" if it has none.
func (r *djangoSchema) relatedName(m *djangoModel, f djangoField) string {
	class := strings.ToLower(m.Name)
	name := cmp.Or(knownText(f.module, f.args.Get("related_name", -1)), knownText(m.Module, program.Attribute(m.meta, "default_related_name")))
	switch {
	case strings.HasSuffix(name, "+"):
		return ""
	case strings.Contains(name, "%"):
		return strings.NewReplacer("%(class)s", class, "%(model_name)s", class, "%(app_label)s", r.appLabel(m.Module)).Replace(name)
	case f.kind == "OneToOneField":
		return cmp.Or(name, class)
	}
	return cmp.Or(name, class+"_set")
}

// manyToMany adds the table that Django makes for a field, unless the field names a model for it.
func (r *djangoSchema) manyToMany(m *djangoModel, t *table, f djangoField) {
	to := r.target(m, f)
	t.relateBack(to.model, r.relatedName(m, f))
	if t.relate(f.name, to.model); f.args.Get("through", -1).Len() > 0 {
		return
	}
	join := r.add(&table{tableName: tableName{t.schema, cmp.Or(literal(f.args.Get("db_table", -1)), t.name+"_"+f.name)}, at: f.at, relation: m.Name + "." + f.name})
	own, other := strings.ToLower(m.Name)+"_id", strings.ToLower(to.model)+"_id"
	if own == other {
		own, other = "from_"+own, "to_"+other
	}
	join.add(&column{name: "id", at: f.at, primary: true, hasDefault: true})
	join.add(&column{name: own, at: f.at, notNull: true, target: t.tableName, targetColumn: m.key()})
	if to.model != "" {
		join.add(&column{name: other, at: f.at, notNull: true, target: to.tableName, targetColumn: to.key})
	}
}
