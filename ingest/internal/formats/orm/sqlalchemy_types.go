package orm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/program"
)

var (
	// alchemyTypes has SQLAlchemy's types, and the Python types that stand for them, where SQL has another name.
	alchemyTypes = map[string]string{
		"String": "varchar", "Unicode": "varchar", "UnicodeText": "text", "BigInteger": "bigint", "SmallInteger": "smallint", "DateTime": "timestamp", "AutoString": "varchar",
		"LargeBinary": "bytea", "str": "varchar", "EmailStr": "varchar", "int": "integer", "bool": "boolean", "datetime": "timestamp", "Decimal": "numeric", "bytes": "bytea",
		"timedelta": "interval",
	}
	// sqlTypes are called the same in SQL, whatever their case.
	sqlTypes = strings.Fields("integer bigint smallint text varchar char boolean float double real numeric decimal date time timestamp interval json jsonb uuid enum array")
)

// setType gives a column the type that an expression such as String(80) stands for. Of one that is not known it keeps only the name.
func (c *column) setType(m *program.Module, value lex.Span) {
	c.dataType, c.unknownType = alchemyType(m, value, nil, 0), ""
	if name, _ := value.Dotted(0); c.dataType == "" {
		c.unknownType = program.Last(name)
	}
}

// alchemyType returns a type as SQL spells it, or "". The arguments are those of a class that wraps it, which passes them on.
func alchemyType(m *program.Module, value lex.Span, args lex.Args, depth int) string {
	m, value = m.Resolve(value)
	call, isCall := value.CallAt(0)
	if isCall {
		args = call.Args
	}
	d := m.Lookup(call.Name, value.Line())
	name := program.Last(cmp.Or(d.External, call.Name))
	switch {
	case depth > 10:
		return ""
	case d.Class != nil:
		return ownType(d, args, depth)
	case name == "TypeDecorator":
		return ""
	case alchemyTypes[name] != "" || slices.Contains(sqlTypes, strings.ToLower(name)) || strings.HasPrefix(d.External, "sqlalchemy.") && !strings.Contains(d.External, ".ext."):
		return sized(cmp.Or(alchemyTypes[name], strings.ToLower(name)), args.Get("length", 0), args.Get("scale", 1))
	}
	return ""
}

// ownType follows a class of the project's to the type that it decorates or inherits from.
func ownType(class program.Decl, args lex.Args, depth int) string {
	if slices.ContainsFunc(class.Class.Body, func(st lex.Statement) bool {
		return st.Is(0, "def", "load_dialect_impl") || st.Is(0, "def", "get_col_spec")
	}) {
		return "" // it chooses as it runs
	} else if impl := program.Attribute(class.Class.Body, "impl"); impl.Len() > 0 {
		return alchemyType(class.Module, impl, args, depth+1)
	} else if bases := class.Bases(); len(bases) == 1 && !strings.HasSuffix(bases[0].Value.Source(), "Enum") {
		return alchemyType(class.Module, bases[0].Value, args, depth+1)
	}
	return ""
}
