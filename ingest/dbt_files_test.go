package ingest_test

import (
	"fmt"
	"strings"
)

// These functions write the least that dbt's files can hold, for a project
// named shop. A later key in more replaces an earlier one.

func artifact(kind, at, rest string) string {
	return fmt.Sprintf(`{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/%s.json","generated_at":%q,`+
		`"project_name":"shop","adapter_type":"postgres"},`+"\n%s}", kind, at, rest)
}

func manifestOf(nodes ...string) string {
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
	return artifact("manifest/v12", "", strings.Join(parts, ","))
}

func node(kind, name string, more ...string) string {
	fields := fmt.Sprintf(`"resource_type":%q,"name":%q,"package_name":"shop","database":"db","schema":"prod","original_file_path":"models/schema.yml"`, kind, name)
	for _, m := range more {
		if m != "" {
			fields += "," + m
		}
	}
	return fmt.Sprintf(`"%s.shop.%s":{%s}`, kind, name, fields)
}

func model(name string, more ...string) string {
	return node("model", name, append([]string{`"raw_code":"select 1","original_file_path":"models/` + name + `.sql"`}, more...)...)
}

func dependsOn(ids ...string) string {
	return `"depends_on":{"nodes":["` + strings.Join(ids, `","`) + `"]}`
}

func catalogOf(id string, columns ...string) string {
	for i, name := range columns {
		columns[i] = fmt.Sprintf(`%q:{"type":"text","index":%d}`, name, i)
	}
	return artifact("catalog/v1", "", fmt.Sprintf(`"nodes":{%q:{"columns":{%s}}}`, id, strings.Join(columns, ",")))
}

// resultsOf takes the hour at which a command ran, and "unique_id status message" for each result.
func resultsOf(command string, hour int, results ...string) string {
	for i, r := range results {
		parts := strings.SplitN(r+" ", " ", 3)
		results[i] = fmt.Sprintf(`{"unique_id":%q,"status":%q,"message":%q}`, parts[0], parts[1], strings.TrimSpace(parts[2]))
	}
	return artifact("run-results/v6", atHour(hour), fmt.Sprintf(`"args":{"which":%q},"results":[%s]`, command, strings.Join(results, ",")))
}

func atHour(hour int) string { return fmt.Sprintf("2026-01-01T%02d:00:00Z", hour) }
