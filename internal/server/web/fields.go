package web

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/describe"
)

// manyFields is the length past which a table only links to the schemas that it meets, and opens no more of them.
const manyFields = 300

// FieldTable lists the parameters of an operation or a tool, or the fields of a body, a response or a schema.
type FieldTable struct {
	Title, Remark string
	Fields        []Field
}

// Field is a row of a [FieldTable].
type Field struct {
	Name, Type, Description string
	Schema                  *describe.Card // the named schema that it holds, if any
	Required                bool
	Values, Remarks         []string
}

// fieldTables lays out what an entity takes and gives.
func fieldTables(v describe.View, id graph.ID) (tables []FieldTable) {
	e := v.Entity(id)
	if shape := apishape.Of(e); len(shape.Fields) > 0 {
		return []FieldTable{{Title: "Fields", Fields: shapeFields("", shape.Fields)}}
	}
	add := func(title, remark string, fill func(*fieldLister)) {
		l := &fieldLister{View: v, opened: map[graph.ID]bool{id: true}}
		for _, a := range v.Assertions(id) {
			l.origin = cmp.Or(l.origin, a.Stamp.Origin)
		}
		if fill(l); len(l.rows) > 0 || remark != "" {
			tables = append(tables, FieldTable{title, remark, l.rows})
		}
	}
	bodies := func(title string, holder gjson.Result) {
		var schemas []string
		types := map[string][]string{}
		holder.Get("content").ForEach(func(media, content gjson.Result) bool {
			schema := content.Get("schema").Raw
			if types[schema] = append(types[schema], media.Str); len(types[schema]) == 1 {
				schemas = append(schemas, schema)
			}
			return true
		})
		for _, schema := range schemas {
			add(title, strings.Join(types[schema], ", "), func(l *fieldLister) { l.whole(gjson.Parse(schema)) })
		}
		if schemas == nil && holder.Exists() {
			add(title, "no body", func(*fieldLister) {})
		}
	}
	switch contract := contractOf(e); e.Type {
	case graph.KindTool:
		add("Parameters", "", func(l *fieldLister) { l.members("", l.flatten(gjson.Parse(e.Properties.Get("input_schema")))) })
	case graph.KindSchema:
		add("Fields", "", func(l *fieldLister) { l.whole(contract) })
	case graph.KindOperation:
		add("Parameters", "", func(l *fieldLister) {
			parameters := contract.Get("parameters").Array()
			slices.SortStableFunc(parameters, func(a, b gjson.Result) int {
				return cmpbool.FalseFirst(!a.Get("required").Bool(), !b.Get("required").Bool())
			})
			for _, p := range parameters {
				first := len(l.rows)
				l.field(p.Get("name").Str, p.Get("schema"), p.Get("required").Bool())
				l.rows[first].Description = cmp.Or(p.Get("description").Str, l.rows[first].Description)
				l.rows[first].Remarks = slices.Insert(l.rows[first].Remarks, 0, "in "+p.Get("in").Str)
			}
		})
		bodies("Request body", contract.Get("requestBody"))
		contract.Get("responses").ForEach(func(status, response gjson.Result) bool {
			bodies("Response "+status.Str, response)
			return true
		})
	}
	return tables
}

// contractOf returns an entity's contract, with the descriptions that the OpenAPI reader keeps apart put back in their places.
func contractOf(e *graph.Entity) gjson.Result {
	text := e.Properties.Get(graph.KeyContract)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber() // so that large values of an enum keep their digits
	var contract map[string]any
	if decoder.Decode(&contract) != nil {
		return gjson.Parse(text)
	}
	texts := contract["x-descriptions"]
	delete(contract, "x-descriptions")
	putBack(contract, texts)
	whole, _ := json.Marshal(contract) // it came from JSON
	return gjson.ParseBytes(whole)
}

// putBack copies texts into a value that is nested as they are. The key of a list's item is its index.
func putBack(value, texts any) {
	members, _ := texts.(map[string]any)
	for key, member := range members {
		switch into := value.(type) {
		case map[string]any:
			if text, ok := member.(string); ok {
				into[key] = text
			} else {
				putBack(into[key], member)
			}
		case []any:
			if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(into) {
				putBack(into[i], member)
			}
		}
	}
}

// shapeFields lists the fields of a protobuf message or a GraphQL type, each before its arguments.
func shapeFields(within string, fields []apishape.Field) (rows []Field) {
	for _, f := range fields {
		row := Field{Name: f.Name, Type: f.Type, Required: f.Required}
		if within != "" {
			row.Name = within + "(" + f.Name + ")"
		}
		if f.Number != 0 {
			row.Remarks = []string{"number " + strconv.Itoa(f.Number)}
		}
		rows = append(append(rows, row), shapeFields(f.Name, f.Arguments)...)
	}
	return rows
}

// fieldLister turns JSON schemas into rows. It opens each named schema once, which also ends a cycle.
type fieldLister struct {
	describe.View
	origin string
	opened map[graph.ID]bool
	rows   []Field
}

// flatSchema is a schema with those that it refers to, and the parts of its allOf.
type flatSchema struct {
	parts []gjson.Result
	named graph.ID
	// closed is set if the named schema's fields are left to its own page.
	closed bool
}

func (f flatSchema) get(key string) gjson.Result {
	for _, part := range f.parts {
		if value := part.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func (l *fieldLister) flatten(schema gjson.Result) flatSchema {
	f, seen := flatSchema{parts: []gjson.Result{schema}}, map[graph.ID]bool{}
	for i := 0; i < len(f.parts); i++ {
		f.parts = append(f.parts, f.parts[i].Get("allOf").Array()...)
		if id := l.LookupFrom(l.origin, f.parts[i].Get(`\$ref`).Str); id != graph.None && !seen[id] {
			if seen[id] = true; f.named == graph.None && len(schema.Get("allOf").Array()) < 2 {
				f.named, f.closed = id, l.opened[id] || len(l.rows) > manyFields
			}
			f.closed = f.closed || i > 0 && l.opened[id] && f.named == graph.None && len(l.rows) > manyFields
			l.opened[id], f.parts = true, append(f.parts, contractOf(l.Entity(id)))
		}
	}
	return f
}

// whole lists the fields of an object or, of anything else, the value itself.
func (l *fieldLister) whole(schema gjson.Result) {
	if !schema.Exists() {
		return
	}
	l.field("", schema, false)
	if top := l.rows[0]; len(l.rows) > 1 && top.Type == "object" && top.Schema == nil {
		l.rows = l.rows[1:]
	}
}

// field adds a value's row, and then those of all that it holds.
func (l *fieldLister) field(name string, schema gjson.Result, required bool) {
	f := l.flatten(schema)
	row := Field{Name: cmp.Or(name, "(the whole)"), Required: required, Description: f.get("description").Str}
	if row.Description == "" && f.named != graph.None && name != "" {
		row.Description = l.Entity(f.named).Description
	}
	for _, flag := range []string{"nullable", "readOnly", "writeOnly"} {
		if f.get(flag).Bool() {
			row.Remarks = append(row.Remarks, strings.ToLower(strings.Replace(flag, "Only", " only", 1)))
		}
	}
	for ; f.get("items").IsObject() && !f.closed; f = l.flatten(f.get("items")) {
		row.Type, name = row.Type+"array of ", name+"[]"
	}
	var types []string
	for _, typ := range f.get("type").Array() {
		types = append(types, typ.Str)
	}
	alternatives := slices.Concat(f.get("oneOf").Array(), f.get("anyOf").Array())
	switch {
	case types != nil:
	case f.get("properties").Exists():
		types = []string{"object"}
	case alternatives != nil:
		types = []string{"one of " + strconv.Itoa(len(alternatives))}
	}
	if row.Type += cmp.Or(strings.Join(types, " or "), "any"); f.get("format").Str != "" {
		row.Type += " (" + f.get("format").Str + ")"
	}
	for _, value := range f.get("enum").Array() {
		row.Values = append(row.Values, cmp.Or(value.Str, value.Raw))
	}
	if f.named != graph.None {
		row.Schema = new(l.Card(f.named))
	}
	if l.rows = append(l.rows, row); f.closed {
		return
	}
	l.members(name, f)
	for i, alternative := range alternatives {
		l.field(name+"(form "+strconv.Itoa(i+1)+")", alternative, false)
	}
}

// members adds the rows of an object's fields, the required ones first.
func (l *fieldLister) members(within string, f flatSchema) {
	required, schemas := map[string]bool{}, map[string]gjson.Result{}
	for _, part := range f.parts {
		for _, name := range part.Get("required").Array() {
			required[name.Str] = true
		}
	}
	var names []string
	for _, part := range f.parts {
		part.Get("properties").ForEach(func(name, schema gjson.Result) bool {
			if _, listed := schemas[name.Str]; !listed {
				schemas[name.Str], names = schema, append(names, name.Str)
			}
			return true
		})
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmpbool.FalseFirst(!required[a], !required[b]) })
	for _, name := range names {
		l.field(strings.TrimPrefix(within+"."+name, "."), schemas[name], required[name])
	}
	if values := f.get("additionalProperties"); values.IsObject() && len(values.Map()) > 0 {
		l.field(strings.TrimPrefix(within+".*", "."), values, false)
	}
}
