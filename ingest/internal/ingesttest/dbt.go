package ingesttest

import (
	"fmt"
	"strings"
)

// Artifact writes a file of dbt with a kind, a time and further members.
func Artifact(kind, at, rest string) string {
	return fmt.Sprintf(`{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/%s.json","generated_at":%q,`+
		`"project_name":"shop","adapter_type":"postgres"},`+"\n%s}", kind, at, rest)
}

// ManifestOf writes a manifest of some nodes.
func ManifestOf(nodes ...string) string {
	sections := map[string][]string{}
	for _, n := range nodes {
		switch kind, _, _ := strings.Cut(n[1:], "."); kind {
		case "source", "exposure", "metric", "semantic_model", "group", "unit_test":
			sections[kind+"s"] = append(sections[kind+"s"], n)
		default:
			sections["nodes"] = append(sections["nodes"], n)
		}
	}
	var parts []string
	for name, members := range sections {
		parts = append(parts, fmt.Sprintf("%q:{\n%s}", name, strings.Join(members, ",\n")))
	}
	return Artifact("manifest/v12", "", strings.Join(parts, ","))
}

// Node writes the least that a node of the project shop can hold. A later key in more replaces an earlier one.
func Node(kind, name string, more ...string) string {
	fields := fmt.Sprintf(`"resource_type":%q,"name":%q,"package_name":"shop","database":"db","schema":"prod","original_file_path":"models/schema.yml"`, kind, name)
	for _, m := range more {
		if m != "" {
			fields += "," + m
		}
	}
	return fmt.Sprintf(`"%s.shop.%s":{%s}`, kind, name, fields)
}

// Model is [Node] for a model.
func Model(name string, more ...string) string {
	return Node("model", name, append([]string{`"raw_code":"select 1","original_file_path":"models/` + name + `.sql"`}, more...)...)
}

// DependsOn writes a node's parents.
func DependsOn(ids ...string) string {
	return `"depends_on":{"nodes":["` + strings.Join(ids, `","`) + `"]}`
}

// CatalogOf writes a catalog with one node's columns.
func CatalogOf(id string, columns ...string) string {
	for i, name := range columns {
		columns[i] = fmt.Sprintf(`%q:{"type":"text","index":%d}`, name, i)
	}
	return Artifact("catalog/v1", "", fmt.Sprintf(`"nodes":{%q:{"columns":{%s}}}`, id, strings.Join(columns, ",")))
}
