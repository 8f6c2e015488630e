package compass

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
)

// Entity is the message of UpsertEntity and of DeleteEntity.
type Entity struct {
	URN         string           `json:"urn"`
	Type        string           `json:"type"`
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Source      string           `json:"source"`
	Properties  graph.Properties `json:"properties"`
}

// Edge is the message of UpsertEdge and of DeleteEdge. Protobuf's JSON spells a field in either of two ways.
type Edge struct {
	Source      string           `json:"source_urn"`
	Target      string           `json:"target_urn"`
	SourceCamel string           `json:"sourceUrn"`
	TargetCamel string           `json:"targetUrn"`
	Type        string           `json:"type"`
	Properties  graph.Properties `json:"properties"`
}

func checkName(field, value string) error {
	if strings.TrimSpace(value) == "" || len(value) > 2000 || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("%s is %.80q, want from 1 to 2000 bytes with no control character", field, value)
	}
	return nil
}

func (e Entity) check() error { return checkName("urn", e.URN) }

func (e *Edge) check() error {
	e.Source, e.Target = cmp.Or(e.Source, e.SourceCamel), cmp.Or(e.Target, e.TargetCamel)
	return cmp.Or(checkName("source_urn", e.Source), checkName("target_urn", e.Target), checkName("type", e.Type))
}

// isBare reports whether an entity is in a record only to carry its edges.
func (e Entity) isBare() bool { return e.Name == "" && e.Description == "" && e.Properties == "" }

var (
	entityTypes = map[string]string{"user": graph.KindPerson, "group": graph.KindTeam, "application": graph.KindService}
	// edgeTypes has those of Meteor's that would otherwise carry change, or carry it the wrong way.
	edgeTypes = map[string]string{
		"generates": graph.EdgeProduces, "belongs_to": graph.EdgeMemberOf, "child_of": graph.EdgeMemberOf, "has_access_to": graph.EdgeMemberOf,
	}
	platforms = map[string]string{"mssql": "sqlserver", "mariadb": "mysql", "presto": "trino"}
	// withSchemas are the platforms whose tables Meteor names without their schema.
	withSchemas = []string{"postgres", "snowflake", "sqlserver", "redshift"}
)

// parts is a URN of Meteor's: "urn:SERVICE:SCOPE:KIND:ID". Its scope may be a host with a port.
type parts struct{ service, scope, kind, id string }

func split(urn string) (p parts) {
	rest, isURN := strings.CutPrefix(urn, "urn:")
	service, rest, _ := strings.Cut(rest, ":")
	for _, kind := range []string{"table", "topic", "model", "source"} {
		if scope, id, ok := strings.Cut(rest, ":"+kind+":"); isURN && ok && strings.Trim(id, ".:") != "" {
			service = strings.ToLower(service)
			return parts{cmp.Or(platforms[service], service), scope, kind, id}
		}
	}
	return parts{}
}

// name returns what a URN of Meteor's is called here. It depends on the URN alone, so that an edge may come before its ends.
func name(urn string) string {
	if user, ok := strings.CutPrefix(urn, "urn:user:"); ok && naming.Slug(user) != "" {
		return naming.Owner(user)
	}
	p := split(urn)
	steps := strings.Split(p.id, ".")
	switch {
	case p.service == "dbt" && naming.IsDBT(p.id):
		return p.id
	case p.kind == "topic":
		return graph.OnHost("topic:"+naming.Safe(p.id), p.scope)
	case p.kind != "table" || strings.ContainsAny(p.service, "/# "):
		return urn
	case p.service == "bigquery" || p.service == "maxcompute": // a project's name is unique
		return graph.TableURN(p.service, strings.Split(strings.Replace(p.id, ":", ".", 1), ".")...)
	case p.service == "redshift" && len(steps) == 3: // the first is its cluster
		steps = steps[1:]
	}
	if len(steps) == 2 && slices.Contains(withSchemas, p.service) && !slices.Contains(steps, "") {
		return naming.OnServer(graph.TableInDatabase(p.service, steps[0], steps[1]), p.service, p.scope)
	}
	return naming.OnServer(graph.TableURN(p.service, steps...), p.service, p.scope)
}

// names returns the URN under which an entity is described, and then its aliases.
func names(urn string) []string {
	if p := split(urn); p.service == "postgres" && strings.Count(p.id, ".") == 1 && p.kind == "table" { // its extractor reads no other schema
		database, table, _ := strings.Cut(p.id, ".")
		return []string{naming.OnServer(graph.TableURN(p.service, database, "public", table), p.service, p.scope), name(urn), urn}
	}
	return []string{name(urn), urn}
}

// records returns an entity, and then its columns.
func (e Entity) records() graph.Records {
	all := names(e.URN)
	own := graph.Entity{
		URN: all[0], Aliases: all[1:], Type: cmp.Or(entityTypes[e.Type], e.Type), Name: e.Name, Description: e.Description,
		Source: cmp.Or(strings.ToLower(e.Source), Origin), Properties: e.Properties,
	}
	switch email := e.Properties.Get(graph.KeyEmail); {
	case naming.IsDBT(own.URN):
		own.Type = graph.KindTable
	case own.Type == graph.KindPerson && strings.Contains(email, "@"):
		own.Aliases = append(own.Aliases, naming.Mint(graph.KindPerson, email))
	case (own.Type == graph.KindService || own.Type == graph.KindTeam) && naming.Slug(e.Name) != "":
		own.Aliases = append(own.Aliases, naming.Mint(own.Type, e.Name))
	}
	r := graph.Records{Entities: []graph.Entity{own}}
	if columns := gjson.Get(string(e.Properties), graph.KeyColumns); columns.Get("0.name").Str != "" && !strings.Contains(own.URN, "#") {
		addColumns(&r, "", columns, 0)
		rest := map[string]any{}
		for key, value := range gjson.Parse(string(e.Properties)).ForEach {
			if key.Str != graph.KeyColumns {
				rest[key.Str] = json.RawMessage(value.Raw)
			}
		}
		r.Entities[0].Properties = graph.NewProperties(rest)
	}
	return r
}

// addColumns adds a list of columns and, under dotted names, those nested in them.
// They get no position, since several extractors list them by name.
func addColumns(r *graph.Records, prefix string, columns gjson.Result, depth int) {
	const deepest = 15 // as in BigQuery
	table := r.Entities[0]
	for _, c := range columns.Array() {
		name := c.Get("name").Str
		if checkName("", name) != nil || depth > deepest {
			continue
		}
		urn, values := graph.ColumnURN(table.URN, prefix+name), map[string]any{graph.KeyDataType: c.Get("data_type").Str}
		if nullable := c.Get("is_nullable"); nullable.IsBool() {
			values[graph.KeyNullable] = nullable.Bool()
		}
		r.Entities = append(r.Entities, graph.Entity{
			URN: urn, Type: graph.KindColumn, Name: prefix + name, Description: c.Get("description").Str, Source: table.Source, Properties: graph.NewProperties(values),
		})
		r.Edges = append(r.Edges, graph.Edge{Source: table.URN, Target: urn, Type: graph.EdgeContains})
		addColumns(r, prefix+name+".", c.Get(graph.KeyColumns), depth+1)
	}
}

func (e Edge) record() graph.Edge {
	edge := graph.Edge{Source: name(e.Source), Target: name(e.Target), Type: cmp.Or(edgeTypes[e.Type], e.Type), Properties: e.Properties}
	switch {
	case e.Type == "consumed_by" && split(e.Target).kind == "topic": // Meteor starts it at the consumer
		edge.Type = graph.EdgeConsumes
	case e.Type == "documented_by":
		edge.Source, edge.Target, edge.Type = edge.Target, edge.Source, graph.EdgeDocuments
	}
	return edge
}
