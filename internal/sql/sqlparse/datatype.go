package sqlparse

// Field is a member of a struct, at any depth.
type Field struct {
	// Path is the dotted name of the member below its column. Arrays add nothing to it.
	Path string
	Type string
}

// maxFieldDepth is how deeply BigQuery lets structs nest.
const maxFieldDepth = 15

// Fields lists the members of a type such as STRUCT<a INT64>, ARRAY(ROW(a int)) or
// Tuple(a String), each before its own members. Other types have none.
func Fields(dataType string, d Dialect) (list []Field) {
	if !mayHaveFields(dataType) {
		return nil
	}
	if parse(dataType, d, func(p *parser) { list = p.fields(nil, "", 0) }) != nil {
		return nil
	}
	return list
}

var (
	structTypes  = words("struct row tuple nested record object")
	wrapperTypes = words("array nullable")
)

// mayHaveFields reports whether the values of a type, or their elements, may be structs. An empty type is not known.
func mayHaveFields(dataType string) bool {
	l := newLexer(dataType, Generic)
	for t := l.next(); t.kind != tokEnd; t = l.next() {
		if structTypes[t.key] || t.key == "super" || t.key == "map" || t.key == "array" && l.pos == len(dataType) {
			return true
		}
	}
	return dataType == ""
}

// fields adds the members of the type that comes next, and takes the type.
func (p *parser) fields(list []Field, prefix string, depth int) []Field {
	opens := p.peek(1).key == "<" || p.peek(1).key == "("
	if !opens || depth > 2*maxFieldDepth || !structTypes[p.key()] && !wrapperTypes[p.key()] {
		p.skipType()
		return list
	}
	members := structTypes[p.key()]
	p.i += 2
	for more := true; more; more = p.take(",") {
		if next := p.peek(1); !members || !next.isName() && next.key != ":" {
			list = p.fields(list, prefix, depth+1)
			continue
		}
		at, path := len(list), prefix+p.name()
		p.take(":")
		start := p.peek(0).pos
		list = p.fields(append(list, Field{Path: path}), path+".", depth+1)
		list[at].Type = abridge(p.src[start:max(start, p.peek(0).pos)], 1000)
	}
	p.closeType()
	p.skipType()
	return list
}

// closeType takes the bracket that ends a type, which may be the first half of >>.
func (p *parser) closeType() {
	if t := &p.tokens[p.i]; t.key == ">>" {
		t.key, t.pos = ">", t.pos+1
	} else if !p.takeAny(">", ")") {
		p.want(`">"`)
	}
}

// skipType moves to the end of a type that is inside another.
func (p *parser) skipType() {
	for !p.itemEnds() && !p.is(">") && !p.is(">>") {
		if !p.take("<") {
			p.skip()
			continue
		}
		p.enter()
		for p.skipType(); p.take(","); {
			p.skipType()
		}
		p.closeType()
		p.leave()
	}
}
