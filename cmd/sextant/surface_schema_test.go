package main

import (
	"encoding/json"
	"path"
	"strings"
)

func (s *surface) tool(name string, input object) {
	name = "tool " + name
	s.addf("%s", name)
	s.duties(name, input)
	s.schema(name+" takes ", "", input)
}

// openAPI adds the parameters and the JSON fields of each route that is described.
func (s *surface) openAPI(text string) error {
	type body struct {
		Content map[string]struct{ Schema object }
	}
	var description struct {
		Paths map[string]map[string]struct {
			Parameters []struct {
				Name     string
				Required bool
				Schema   object
			}
			RequestBody body
			Responses   map[string]body
		}
		Components struct{ Schemas map[string]object }
	}
	if err := json.Unmarshal([]byte(text), &description); err != nil {
		return err
	}
	for name, schema := range description.Components.Schemas {
		s.schema("json "+name+" has ", "", schema)
	}
	for route, methods := range description.Paths {
		for method, o := range methods {
			name := "route " + strings.ToUpper(method) + " " + route
			for _, p := range o.Parameters {
				if s.schema(name+" takes ", p.Name, p.Schema); p.Required {
					s.addf("%s", name+requires+p.Name)
				}
			}
			for media, c := range o.RequestBody.Content {
				s.addf("%s reads %s", name, media)
				s.duties(name, c.Schema)
				s.schema(name+" reads ", "", c.Schema)
			}
			for media, c := range o.Responses["200"].Content {
				s.addf("%s gives %s", name, media)
				s.schema(name+" gives ", "", c.Schema)
			}
		}
	}
	return nil
}

func (s *surface) duties(name string, schema object) {
	for _, field := range oneOrMore(schema["required"]) {
		s.addf("%s%s%s", name, requires, field)
	}
}

// schema adds the type and the allowed words of a field, and of those inside it.
func (s *surface) schema(prefix, field string, schema object) {
	if ref, ok := schema["$ref"].(string); ok {
		s.addf("%s%s", prefix, strings.TrimSpace(field+" "+path.Base(ref)))
	}
	for _, kind := range oneOrMore(schema["type"]) {
		if field != "" && kind != "null" {
			s.addf("%s%s %s", prefix, field, kind)
		}
	}
	for _, word := range oneOrMore(schema["enum"]) {
		s.addf("%s%s = %v", prefix, field, word)
	}
	if items, ok := schema["items"].(object); ok {
		s.schema(prefix, field+"[]", items)
	}
	properties, _ := schema["properties"].(object)
	for name, property := range properties {
		inner, _ := property.(object) // true allows anything
		name = strings.TrimPrefix(field+"."+name, ".")
		if s.schema(prefix, name, inner); inner["type"] == nil && inner["$ref"] == nil {
			s.addf("%s%s any", prefix, name)
		}
	}
}

func oneOrMore(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}
