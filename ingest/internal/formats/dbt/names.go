package dbt

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/graph"
)

// identify gives a node its URN and name.
func (p *project) identify(n *node) resource {
	r := resource{node: n, name: cmp.Or(n.Name, n.id)}
	older := n.Version != "" && n.Version != n.LatestVersion
	if n.Kind == "test" {
		r.name = p.testName(n)
	} else if older {
		r.name += "_v" + string(n.Version)
	}
	if n.isRelation() {
		parts := p.relationOf(n)
		r.urn, r.relation = graph.TableURN(p.manifest.Metadata.Adapter, parts...), strings.Join(parts, ".")
		return r
	}
	prefix, name := n.entityType(), r.name
	if prefix == "table" {
		prefix = "model" // "table:project.name" would be taken for a schema and a table
	}
	if n.Kind == "macro" {
		name = n.Package + "." + name
	} else if n.Kind != "operation" { // a hook's name begins with its project's
		name = p.name + "." + name
	}
	r.urn = prefix + ":" + strings.Map(urnRune, name)
	return r
}

func (n *node) entityType() string {
	switch {
	case slices.Contains(precedence, n.Kind):
		return "table"
	case n.isTest():
		return "test"
	case n.Kind == "exposure" && n.Type == "dashboard":
		return "dashboard"
	case n.Kind == "operation":
		return "hook"
	default:
		return cmp.Or(strings.Map(urnRune, n.Kind), "node")
	}
}

// relationOf returns the database, if there is one, the schema and the name
// that a node has in production.
func (p *project) relationOf(n *node) []string {
	parts := []string{n.Database, n.Schema, cmp.Or(n.Identifier, n.Alias, n.Name)}
	for i, part := range parts {
		parts[i] = unquoted(part)
		// PostgreSQL folds a name that dbt was told not to quote.
		if p.manifest.Metadata.Adapter == "postgres" && n.RelationName != "" && !strings.Contains(n.RelationName, `"`+parts[i]+`"`) {
			parts[i] = strings.ToLower(parts[i])
		}
	}
	if to := cmp.Or(p.production(parts[0]+"."+parts[1]), p.production(parts[1])); to != "" {
		if database, schema, ok := strings.Cut(to, "."); ok {
			parts[0], parts[1] = database, schema
		} else {
			parts[1] = to
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}

// production returns what a development schema is mapped to, in any letter case, or "".
func (p *project) production(schema string) string {
	var found string
	for from, to := range p.in.Schemas {
		if strings.EqualFold(from, schema) {
			found = max(found, to)
		}
	}
	return cmp.Or(p.in.Schemas[schema], found)
}

// testName is dbt's name for a test, without the arguments that make a generated one long.
func (p *project) testName(n *node) string {
	const long = 48
	at := strings.Index(n.Name, n.Test.Name+"_")
	subjects := p.subjects(n)
	if n.Test.Name == "" || at < 0 || len(n.Name) <= long || len(subjects) != 1 {
		return n.Name
	}
	name := n.Test.Name + "_" + subjects[0].Name
	if column := n.testedColumn(); isIdentifier(column) {
		name += "_" + column
	}
	return name
}

func urnRune(r rune) rune {
	if r == ',' || r == '#' || unicode.IsSpace(r) || unicode.IsControl(r) {
		return '_'
	}
	return r
}

// digest tells apart nodes that would otherwise share a URN.
func digest(id string) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(id))) }

func unquoted(name string) string {
	if last := len(name) - 1; last > 0 && slices.Contains([]string{`""`, "``", "[]"}, name[:1]+name[last:]) {
		return name[1:last]
	}
	return name
}

func inIdentifier(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isIdentifier(s string) bool {
	return s != "" && !unicode.IsDigit(rune(s[0])) && !strings.ContainsFunc(s, func(r rune) bool { return !inIdentifier(r) })
}
