package orm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

var (
	// djangoTypes are as on PostgreSQL. A field that is not listed has a column of an unknown type.
	djangoTypes = map[string]string{
		"AutoField": "integer", "BigAutoField": "bigint", "BigIntegerField": "bigint", "BinaryField": "bytea", "BooleanField": "boolean",
		"CharField": "varchar", "DateField": "date", "DateTimeField": "timestamptz", "DecimalField": "numeric", "DurationField": "interval",
		"EmailField": "varchar(254)", "FileField": "varchar(100)", "FloatField": "double precision", "GenericIPAddressField": "inet",
		"ImageField": "varchar(100)", "IntegerField": "integer", "JSONField": "jsonb", "PositiveBigIntegerField": "bigint",
		"PositiveIntegerField": "integer", "PositiveSmallIntegerField": "smallint", "SlugField": "varchar(50)", "SmallIntegerField": "smallint",
		"TextField": "text", "TimeField": "time", "URLField": "varchar(200)", "UUIDField": "uuid",
	}
	// columnless fields look like the others, and store nothing in the model's table.
	columnless = []string{"GenericForeignKey", "ImageSpecField", "ImageRenditionField"}
)

// fieldKind returns the field of Django's that a call makes, or "" if it makes none.
func fieldKind(m *program.Module, call lex.Call) string {
	name := call.Name
	d := m.Lookup(name, call.Line)
	for i := 0; d.Class != nil && len(d.Bases()) > 0 && i < 10; i++ { // a field of the project's own
		name, _ = d.Bases()[len(d.Bases())-1].Value.Dotted(0)
		d = d.Module.Lookup(name, d.Line)
	}
	switch name = program.Last(cmp.Or(d.External, name)); {
	case slices.Contains(columnless, name) || strings.Contains(d.External, "forms.") || strings.Contains(d.External, "serializers."):
		return ""
	case strings.HasSuffix(name, "ManyToManyField"):
		return "ManyToManyField"
	case strings.HasSuffix(name, "OneToOneField"):
		return "OneToOneField"
	case strings.HasSuffix(name, "ForeignKey") || name == "ParentalKey":
		return "ForeignKey"
	case strings.HasSuffix(name, "Field") || name == "CompositePrimaryKey":
		return name
	}
	return ""
}

func (f djangoField) isTrue(option string) bool { return f.args.Get(option, -1).Is(0, "True") }

func (f djangoField) column() *column {
	c := &column{
		name: f.name, fields: []string{f.name}, at: f.at, dataType: djangoTypes[f.kind], primary: f.isTrue("primary_key"), notNull: !f.isTrue("null"),
		comment: cmp.Or(literal(f.args.Get("db_comment", -1)), literal(f.args.Get("help_text", -1))),
	}
	if f.kind == "ForeignKey" || f.kind == "OneToOneField" {
		c.name += "_id"
		c.fields = append(c.fields, c.name)
	}
	if c.primary {
		c.fields = append(c.fields, "pk")
	}
	c.name = cmp.Or(knownText(f.module, f.args.Get("db_column", -1)), c.name)
	_, length := f.module.Resolve(f.args.Get("max_length", -1))
	isText := strings.HasPrefix(c.dataType, "varchar")
	if isText && length.At(0).Kind == lex.Number {
		c.dataType = sized("varchar", length)
	} else if c.dataType == "numeric" {
		c.dataType = sized(c.dataType, f.args.Get("max_digits", -1), f.args.Get("decimal_places", -1))
	}
	// Django stores an empty string for text that is not given.
	c.hasDefault = isText || c.dataType == "text" || strings.HasSuffix(f.kind, "AutoField") || f.kind == "GeneratedField" ||
		f.args.Get("default", -1).Len()+f.args.Get("db_default", -1).Len() > 0 || f.isTrue("auto_now") || f.isTrue("auto_now_add")
	return c
}

// djangoTarget is the model that a relation leads to. It is zero if that is not known.
type djangoTarget struct {
	tableName
	model, key string
}

func (r *djangoSchema) target(from *djangoModel, f djangoField) djangoTarget {
	module, to := f.module.Resolve(f.args.Get("to", 0))
	name, _ := to.Dotted(0)
	label, isLabel := to.Literal()
	class := module.Lookup(name, 0)
	switch {
	case label == "self":
		class = from.Decl
	case strings.HasSuffix(name, "AUTH_USER_MODEL") || strings.HasSuffix(name, "get_user_model"):
		label = userModel(from.Module)
	case strings.HasPrefix(class.External, "django.contrib."):
		label = strings.Split(class.External, ".")[2] + "." + program.Last(class.External)
	case isLabel && !strings.Contains(label, "."):
		label = r.appLabel(from.Module) + "." + label
	}
	app, model, labelled := strings.Cut(label, ".")
	if labelled {
		class = r.labelled(from.Module, app, model)
	}
	if m := r.model(class); m != nil {
		return djangoTarget{m.tableName, m.Name, m.key()}
	} else if !labelled {
		return djangoTarget{model: program.Last(name)}
	}
	return djangoTarget{tableName: tableName{name: cmp.Or(contribTables[label], app+"_"+strings.ToLower(model))}, model: model}
}

var contribTables = map[string]string{"contenttypes.ContentType": "django_content_type", "sites.Site": "django_site"}

// labelled finds the class that is called "app.Model", in this application or in one beside it.
func (r *djangoSchema) labelled(m *program.Module, app, model string) program.Decl {
	modules := []string{app + ".models"}
	if app == r.appLabel(m) {
		if d := m.Lookup(model, 0); d.Class != nil {
			return d
		}
		modules = []string{".models", "..models"}
	}
	for _, name := range modules {
		if other := m.Import(name); other != nil {
			return other.Lookup(model, 0)
		}
	}
	return program.Decl{}
}

var settingsModule = regexp.MustCompile(`DJANGO_SETTINGS_MODULE["'\]]+\s*[,=]\s*["']([\w.]+)`)

// userModel returns the project's AUTH_USER_MODEL, from the settings that manage.py names.
func userModel(m *program.Module) string {
	for _, dir := range program.Above(m.File) {
		manage := m.Open(path.Join(dir, "manage.py"))
		if manage == nil {
			continue
		}
		if named := settingsModule.FindStringSubmatch(manage.Tokens.Source()); named != nil {
			for _, name := range []string{named[1], named[1] + ".base", named[1] + ".common"} {
				if settings := manage.Import(name); settings != nil {
					if label := literal(settings.Lookup("AUTH_USER_MODEL", 0).Value); label != "" {
						return label
					}
				}
			}
		}
	}
	return "auth.User"
}

// libraryModels has the columns of the abstract models that projects most often inherit from.
const libraryModels = `
from django.db import models as m
class AbstractBaseUser(m.Model):
    password = m.CharField(max_length=128); last_login = m.DateTimeField(null=True)
    class Meta: abstract = True
class PermissionsMixin(m.Model):
    is_superuser = m.BooleanField(default=False); groups = m.ManyToManyField("auth.Group"); user_permissions = m.ManyToManyField("auth.Permission")
    class Meta: abstract = True
class AbstractUser(AbstractBaseUser, PermissionsMixin):
    username = m.CharField(max_length=150); first_name = m.CharField(max_length=150); last_name = m.CharField(max_length=150); email = m.EmailField()
    is_staff = m.BooleanField(default=False); is_active = m.BooleanField(default=True); date_joined = m.DateTimeField(auto_now_add=True)
    class Meta: abstract = True
class TimeStampedModel(m.Model):
    created = m.DateTimeField(auto_now_add=True); modified = m.DateTimeField(auto_now=True)
    class Meta: abstract = True
class MPTTModel(m.Model):
    lft = m.IntegerField(default=0); rght = m.IntegerField(default=0); tree_id = m.IntegerField(default=0); level = m.IntegerField(default=0)
    class Meta: abstract = True
`

// libraryModel returns one of libraryModels, given the name by which it is imported.
func (r *djangoSchema) libraryModel(external string) program.Decl {
	if from, _, _ := strings.Cut(external, "."); !slices.Contains([]string{"django", "model_utils", "django_extensions", "mptt"}, from) {
		return program.Decl{}
	}
	if r.library == nil {
		r.library, _ = program.Parse(r.in, libraryModels) // it is well formed
	}
	return r.library.Lookup(program.Last(external), 0)
}
