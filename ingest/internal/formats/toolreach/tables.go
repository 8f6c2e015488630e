package toolreach

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/backend/address"
)

// maxToolEdges is the most edges that are spent on telling a backend's tools apart.
const maxToolEdges = 20_000

type table struct {
	id       graph.ID
	platform string
}

// tablesByDatabase returns a function that, if it is ever called, files the
// tables under the database in their URNs, as [naming.Slug] spells it.
func tablesByDatabase(g *graph.Graph) func() map[string][]table {
	return sync.OnceValue(func() map[string][]table {
		tables, slugs := map[string][]table{}, map[string]string{}
		for id := range g.OfType(graph.KindTable) {
			if g.Placeholder(id) {
				continue
			}
			if platform, database, ok := databaseOf(g.Entity(id).URN); ok {
				if slugs[database] == "" {
					slugs[database] = naming.Slug(database)
				}
				tables[slugs[database]] = append(tables[slugs[database]], table{id, platform})
			}
		}
		return tables
	})
}

// databaseOf returns the platform and the database in a table's URN, if it has them.
func databaseOf(urn string) (platform, database string, ok bool) {
	platform, name, _ := strings.Cut(strings.TrimPrefix(urn, "table:"), "/")
	database, _, _ = strings.Cut(name, ".")
	dots := strings.Count(name, ".")
	// Elsewhere, the first of two parts is a schema.
	return platform, database, dots == 2 || dots == 1 && (platform == "mysql" || platform == "clickhouse")
}

// tablesIn lists the tables of a database, and notes that they matter.
func (in *inference) tablesIn(slug string) []table {
	in.sought = append(in.sought, slug)
	return in.tables()[slug]
}

// connect joins a backend to the database at an address, and returns that database's tables.
func (in *inference) connect(backend graph.ID, a address.Address) (tables []graph.ID) {
	urn, slug := naming.Mint(graph.KindDatabase, a.Database), naming.Slug(a.Database)
	if id := in.described(urn, "database:"+slug, "database:"+slug+"-db", "database:"+slug+"-database"); id != graph.None {
		urn, tables = in.g.Entity(id).URN, in.contents(id)
	} else {
		in.batch.Entities = append(in.batch.Entities, graph.Entity{URN: urn, Type: graph.KindDatabase, Name: strings.ToLower(a.Database), Source: "mcp-config"})
	}
	in.edge(backend, graph.EdgeDependsOn, urn, true)
	for _, t := range in.tablesIn(slug) {
		if t.platform == a.Platform || t.platform == "redshift" && a.Platform == "postgres" {
			tables = append(tables, t.id)
		}
	}
	return tables
}

var databaseSuffix = regexp.MustCompile(`-(db|database)$`)

// tablesBehind lists the tables of the databases that an entity is said to use.
func (in *inference) tablesBehind(id graph.ID) (tables []graph.ID) {
	for _, database := range in.neighbours(id, graph.Upstream|graph.Downstream) {
		if typ := in.g.Type(database); typ != "database" && typ != "resource" {
			continue
		}
		slug := naming.Slug(in.g.Entity(database).Name)
		named := in.tablesIn(slug)
		if len(named) == 0 {
			named = in.tablesIn(databaseSuffix.ReplaceAllString(slug, ""))
		}
		for _, t := range named {
			tables = append(tables, t.id)
		}
		tables = append(tables, in.contents(database)...)
	}
	return tables
}

// contents lists the tables that edges put in a database, or in one of its parts.
func (in *inference) contents(database graph.ID) (tables []graph.ID) {
	parts := func(whole graph.ID) (ids []graph.ID) {
		for part, edge := range in.g.Neighbors(whole, graph.Downstream) {
			if edge == graph.EdgeContains || edge == graph.EdgePartOf {
				ids = append(ids, part)
			}
		}
		return ids
	}
	for _, part := range parts(database) {
		if tables = append(tables, part); in.g.Type(part) != graph.KindTable {
			tables = append(tables, parts(part)...)
		}
	}
	return slices.DeleteFunc(tables, func(id graph.ID) bool { return in.g.Type(id) != graph.KindTable })
}

// read puts a backend on top of some tables. A tool that is said to use
// particular tables or operations is taken at its word, and left out.
func (in *inference) read(backend graph.ID, tables []graph.ID) {
	particular := func(id graph.ID) bool {
		return slices.Contains([]string{"table", "column", "operation"}, in.g.Type(id))
	}
	var general []graph.ID
	someParticular := false
	for _, tool := range in.neighbours(backend, graph.Downstream) {
		if in.g.Type(tool) != graph.KindTool {
			continue
		}
		own := in.tablesBehind(tool)
		if in.reads([]graph.ID{tool}, own); slices.ContainsFunc(in.neighbours(tool, graph.Upstream), particular) {
			someParticular = true
		} else {
			general = append(general, tool)
		}
	}
	if !someParticular || len(general)*len(tables) > maxToolEdges {
		general = []graph.ID{backend}
	}
	in.reads(general, tables)
}

func (in *inference) reads(readers, tables []graph.ID) {
	slices.SortFunc(tables, in.g.Compare)
	for _, table := range slices.Compact(tables) {
		for _, reader := range readers {
			in.edge(reader, graph.EdgeReads, in.g.Entity(table).URN, true)
		}
	}
}
