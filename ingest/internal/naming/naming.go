// Package naming turns the names that people write into URNs, so that every
// importer calls one team, table or tool the same thing.
package naming

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

var dbtID = lazyregexp.New(`^((model|seed|snapshot|exposure|metric|semantic_model|saved_query|analysis|test)|source\.\w+)\.\w+\.\S+$`)

// IsDBT reports whether a name has the form of a dbt unique_id, which is an alias of its node.
func IsDBT(name string) bool { return dbtID.MatchString(name) }

// Slug makes "Data Platform", "data_platform" and "#data-platform" one name.
func Slug(name string) string { return strings.Join(words(name), "-") }

// Key makes "Depends On", "depends-on" and "dependsOn" one word, depends_on.
func Key(text string) string {
	var spaced strings.Builder
	last := ' '
	for _, r := range norm.NFKC.String(text) {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		last = r
	}
	return strings.Join(words(spaced.String()), "_")
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !inWord(r) })
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Safe replaces what a URN cannot hold.
func Safe(name string) string {
	return strings.Map(func(r rune) rune {
		if r == ',' || r == '#' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
}

// Table returns the URN of a table named as in SQL, which joins a fuller one
// if only one matches. A dbt unique_id stays as it is.
func Table(name string) string {
	if IsDBT(name) {
		return name
	}
	platform, rest, qualified := strings.Cut(name, "/")
	if !qualified {
		platform, rest = "", name
	}
	parts := strings.Split(rest, ".")
	for i, part := range parts {
		if parts[i] = strings.Trim(part, "\"`[]"); parts[i] == part {
			parts[i] = strings.ToLower(part)
		}
	}
	return graph.TableURN(platform, parts...)
}

// Mint returns the URN of an entity of a type, given its name.
func Mint(typ, name string) string {
	switch {
	case strings.HasPrefix(name, typ+":") || IsDBT(name):
		return name
	case typ == "table":
		return Table(name)
	case typ == "column":
		if at := max(strings.IndexByte(name, '#'), strings.LastIndexByte(name, '.')); at > 0 {
			return graph.ColumnURN(Mint("table", name[:at]), name[at+1:])
		}
	case typ == "person" && strings.Index(name, "@") > 0:
		name = strings.ToLower(name)
	case typ == "team" || typ == "person" || strings.Contains(name, " "):
		name = Slug(name)
	case slices.Contains([]string{"service", "api", "system", "domain", "resource", "database"}, typ):
		name = strings.ToLower(name) // as Backstage's are
	}
	return typ + ":" + Safe(name)
}

// Resolve returns the URN or alias for what someone wrote, and whether the
// graph describes it. A bare name that nothing has is taken for a table's, so
// that the table may be imported later.
func Resolve(g *graph.Graph, text string) (name string, known bool) {
	if table, column, ok := graph.SplitColumn(text); ok {
		name, known = Resolve(g, table)
		return graph.ColumnURN(name, column), known
	}
	if described(g, g.Lookup(text)) {
		return text, true
	}
	name = text
	typ, rest, typed := strings.Cut(text, ":")
	switch {
	case typed && strings.HasPrefix(rest, "//"):
		return text, false
	case typed:
		typ, text = strings.ToLower(typ), strings.TrimSpace(rest)
		if minted := Mint(typ, text); described(g, g.Lookup(minted)) || name != typ+":"+text || strings.Contains(text, " ") {
			name = minted
		}
	case IsDBT(text) || strings.Contains(text, "/"): // aliases of dbt's nodes
		return text, false
	default:
		typ, name = "", Table(text)
	}
	if described(g, g.Lookup(name)) || len(g.Claimants(name)) > 1 {
		return name, described(g, g.Lookup(name))
	}
	found := slices.DeleteFunc(Named(g, text), func(id graph.ID) bool { return typed && g.Type(id) != typ })
	if len(found) == 1 {
		return g.Entity(found[0]).URN, true
	}
	return name, false
}

// Named lists the described entities that have a name, other than those that
// are only parts of something or writings about it.
func Named(g *graph.Graph, name string) []graph.ID {
	return slices.DeleteFunc(g.Named(name), func(id graph.ID) bool {
		return g.Placeholder(id) || slices.Contains([]string{"column", "test", "document"}, g.Type(id))
	})
}

func described(g *graph.Graph, id graph.ID) bool { return id != graph.None && !g.Placeholder(id) }

// Nearest returns those of some namesakes that a repository defines or, if it defines none, all of them.
func Nearest(g *graph.Graph, repository string, ids []graph.ID) []graph.ID {
	if len(ids) < 2 {
		return ids
	}
	own := slices.DeleteFunc(slices.Clone(ids), func(id graph.ID) bool {
		return !slices.ContainsFunc(g.Sites(id), func(s graph.Site) bool { return s.Repository == repository })
	})
	if len(own) == 0 {
		return ids
	}
	return own
}

// usualPorts are left out of a server's name, since some producers give them and some do not.
var usualPorts = map[string]string{"postgres": "5432", "mysql": "3306", "sqlserver": "1433", "redshift": "5439", "oracle": "1521"}

// OnServer returns the name of a table on the server at "host" or "host:port".
func OnServer(table, platform, server string) string {
	return graph.OnHost(table, strings.TrimSuffix(server, ":"+usualPorts[platform]))
}
