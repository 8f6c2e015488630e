package graph

import (
	"slices"
	"strings"
)

const tablePrefix = "table:"

// Platforms on which two tables' names can differ by letter case alone.
var caseSensitive = []string{"postgres", "bigquery", "clickhouse", "mysql"}

var escapePart = strings.NewReplacer("%", "%25", ",", "%2C", "#", "%23", ".", "%2E", "/", "%2F", " ", "%20")

// TableURN returns the URN under which every importer names a table, such as
// "table:postgres/shop.public.orders". The parts are the database, schema and
// name; empty ones are left out. A table named with fewer parts, or without a
// platform, joins the fuller one if only one matches.
func TableURN(platform string, parts ...string) string {
	var known []string
	for _, part := range parts {
		if part != "" {
			known = append(known, escapePart.Replace(part))
		}
	}
	name := strings.Join(known, ".")
	if platform = strings.ToLower(platform); platform == "" {
		return tablePrefix + name
	}
	if !slices.Contains(caseSensitive, platform) {
		name = strings.ToLower(name)
	}
	return tablePrefix + platform + "/" + name
}

// ColumnURN returns the URN of a table's column.
func ColumnURN(table, column string) string {
	return table + "#" + strings.ReplaceAll(strings.ToLower(column), ",", "%2c")
}

// splitTable takes apart a URN that TableURN made for some platform.
func splitTable(urn string) (platform string, parts []string) {
	rest, isTable := strings.CutPrefix(PlainName(urn), tablePrefix)
	if !isTable {
		return "", nil
	}
	platform, name, qualified := strings.Cut(rest, "/")
	if !qualified || strings.Contains(name, "#") {
		return "", nil
	}
	return platform, strings.Split(name, ".")
}

// shorterNames lists the less complete names by which a table or a tool may be known.
func shorterNames(urn string) []string {
	if name, isTool := strings.CutPrefix(urn, "tool:"); isTool && strings.Contains(name, ":") {
		return []string{name}
	}
	platform, parts := splitTable(urn)
	var names []string
	for i := max(0, len(parts)-3); i < len(parts); i++ {
		tail := strings.Join(parts[i:], ".")
		names = append(names, tablePrefix+tail)
		if i > 0 {
			names = append(names, tablePrefix+platform+"/"+tail)
		}
	}
	if n := len(parts); n >= 3 && parts[n-2] != "" {
		names = append(names, tablePrefix+platform+"/"+parts[n-3]+anySchema+parts[n-1])
	}
	return names
}

// anySchema stands between a database and a table whose schema is not known.
const anySchema = ".."

// TableInDatabase returns the name of a table whose database is known and whose schema is not,
// such as "table:snowflake/shop..orders". It joins that database's table of the name, if there is only one.
func TableInDatabase(platform, database, table string) string {
	return strings.Replace(TableURN(platform, database, table), ".", anySchema, 1)
}

// columnless start the names of what has no columns, so that a "#" in one is a part of it, as in a link to a heading.
var columnless = []string{
	"http:", "https:", KindDocument + ":", KindRule + ":", KindSkill + ":", KindAgent + ":", KindTeam + ":", KindPerson + ":",
	KindAlert + ":", KindPolicy + ":",
}

// splitColumn takes apart a name of the form "table#column".
func splitColumn(name string) (table, column string, ok bool) {
	table, column, ok = strings.Cut(name, "#")
	return table, column, ok && table != "" && column != "" && !strings.HasSuffix(table, ":") &&
		(strings.HasPrefix(table, tablePrefix) || !slices.ContainsFunc(columnless, func(prefix string) bool { return strings.HasPrefix(table, prefix) }))
}

// SplitColumn takes apart the URN of a column. Not every name with a "#" is one.
func SplitColumn(urn string) (table, column string, ok bool) { return splitColumn(urn) }

// guess returns the type and name that a URN suggests, for an entity that
// nobody has described.
func guess(urn string) (typ, name string) {
	urn = PlainName(urn)
	if _, column, ok := splitColumn(urn); ok {
		return "column", column
	}
	if _, parts := splitTable(urn); parts != nil {
		return "table", parts[len(parts)-1]
	}
	typ, name, ok := strings.Cut(strings.TrimPrefix(urn, "urn:"), ":")
	typ, name = strings.ToLower(strings.TrimSpace(typ)), strings.TrimSpace(name)
	if !ok || typ == "" || name == "" || strings.HasPrefix(name, "//") {
		return "unknown", urn
	}
	return typ, name
}
