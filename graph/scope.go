package graph

import (
	"slices"
	"strings"
)

// A name that does not say which database or cluster it is in belongs to the
// repository that wrote it. Its facts are filed under a scoped name, such as
// "table:postgres/public.users@repo:example.com/team/shop//billing", whose outer
// names are the same without "//billing", and then the plain name.
//
// A scoped name that is described claims its outer names, so each joins it as long
// as it is the only one. The plain name is then the entity's URN. A scoped name that
// is only referred to means what its next outer name means.
const (
	scopeMark = "@repo:"
	hostMark  = "@host:" // a table of a running database belongs to its server, in the same way
	partMark  = "//"
	scopeKey  = "scope"
)

// localKinds are those, besides tables, whose names belong to a repository.
var localKinds = []string{KindService, KindDocument, KindRule, KindSkill, KindAgent, KindQuery, KindFile, KindAPI, KindOperation, KindSchema}

// schemaless are the platforms on which the part before a table's name is its database.
var schemaless = []string{"mysql", "mariadb", "clickhouse"}

var escapeScope = strings.NewReplacer("%", "%25", ",", "%2C", "#", "%23", " ", "%20", "@", "%40", partMark, "/%2F")

// ScopeState returns the state by which a batch's names belong to a repository, from
// then on. Its tables belong to a part of it too, given as folders from the outermost.
func ScopeState(repository string, part ...string) State {
	scope := escapeScope.Replace(repository)
	for _, folder := range part {
		scope += partMark + escapeScope.Replace(folder)
	}
	return StateFor("", scopeKey, scope)
}

// OnHost returns the name of a table on one server, which no table of that name on another joins.
func OnHost(table, host string) string {
	return table + hostMark + escapeScope.Replace(strings.ToLower(host))
}

// splitScope takes apart a name. The scope starts with its mark.
func splitScope(name string) (plain, scope string) {
	for at := 0; ; at++ {
		next := strings.IndexByte(name[at:], '@')
		if next < 0 {
			return name, ""
		}
		if at += next; strings.HasPrefix(name[at:], scopeMark) || strings.HasPrefix(name[at:], hostMark) {
			return name[:at], name[at:]
		}
	}
}

func isScoped(name string) bool {
	_, scope := splitScope(name)
	return scope != ""
}

// PlainName returns a name without the repository that it may belong to.
func PlainName(name string) string {
	plain, scope := splitScope(name)
	if _, column, ok := strings.Cut(scope, "#"); ok {
		return plain + "#" + column
	}
	return plain
}

// outerName returns the next less particular form of a scoped name, or "".
func outerName(name string) string {
	plain, scope := splitScope(name)
	if scope == "" || strings.Contains(scope, "#") {
		return ""
	}
	if at := strings.LastIndex(scope, partMark); at > 0 {
		return plain + scope[:at]
	}
	return plain
}

// scoped returns the name under which an origin with some scope files a name.
func scoped(name, scope string) string {
	if isScoped(name) {
		return name
	}
	kind, rest, _ := strings.Cut(name, ":")
	if kind != KindTable {
		if repository, _, _ := strings.Cut(scope, partMark); slices.Contains(localKinds, kind) && !strings.Contains(rest, "#") {
			return name + scopeMark + repository
		}
		return name
	}
	table, _, _ := strings.Cut(name, "#")
	platform, _ := splitTable(table)
	if dots := strings.Count(rest[:len(table)-len(tablePrefix)], "."); dots >= 2 || dots == 1 && slices.Contains(schemaless, platform) {
		return name
	}
	return table + scopeMark + scope + name[len(table):]
}

// inScope returns a batch with its names as its origin files them.
func (g *Graph) inScope(b Batch) Batch {
	scope := g.OriginState(b.Origin, scopeKey)
	for _, s := range b.States {
		if s.Key == scopeKey && (s.URN == originPrefix || s.URN == originPrefix+b.Origin) {
			scope = s.Value
		}
	}
	if scope == "" {
		return b
	}
	rename := func(names ...*string) {
		for _, name := range names {
			*name = scoped(*name, scope)
		}
	}
	for _, r := range []*Records{&b.Records, &b.Remove} {
		r.Entities = edited(r.Entities, func(e *Entity) { rename(&e.URN) })
		r.Edges = edited(r.Edges, func(e *Edge) { rename(&e.Source, &e.Target) })
		r.Documents = edited(r.Documents, func(d *Document) { rename(&d.Entity) })
	}
	b.Sites = edited(b.Sites, func(l *Located) { rename(&l.Subject, &l.Target) })
	b.Gaps = edited(b.Gaps, func(gap *Gap) { rename(&gap.Subject) })
	return b
}

func edited[T any](records []T, edit func(*T)) []T {
	records = slices.Clone(records)
	for i := range records {
		edit(&records[i])
	}
	return records
}

// looserNames lists the shorter forms of a name and, if it is scoped, its outer names with theirs.
func looserNames(name string) (names []string) {
	if outerName(name) == "" {
		return shorterNames(name)
	}
	plain, scope := splitScope(name)
	shorter := shorterNames(plain)
	if strings.HasPrefix(scope, hostMark) {
		return append(shorter, plain)
	}
	for at := name; at != ""; at = outerName(at) {
		if at != name {
			names = append(names, at)
		}
		for _, short := range shorter {
			names = append(names, short+at[len(plain):])
		}
	}
	return names
}

// sameElsewhere returns the two claimants of a plain name that are one table: the
// only one that a repository, or a source that leaves out schemas, describes by just this name, and the only one with a
// fuller name, which says its database or server. Otherwise it returns None.
func (e *Editor) sameElsewhere(s *slot, sets *unions) (local, fuller ID) {
	for _, claimant := range e.contenders(s) {
		side := &fuller
		if plain, scope := splitScope(e.g.slot(claimant).name); plain == s.name && (strings.HasPrefix(scope, scopeMark) || strings.Contains(plain, anySchema)) {
			side = &local
		} else if strings.HasPrefix(scope, scopeMark) {
			continue
		}
		if *side != None && sets.find(*side) != sets.find(claimant) {
			return None, None
		}
		*side = claimant
	}
	if local == None || fuller == None {
		return None, None
	}
	return local, fuller
}

// shownName returns the least particular form of a name that still means its entity.
func (g *Graph) shownName(name string) string {
	if !isScoped(name) {
		return name
	}
	entity := g.entityOf(g.names.id(name))
	for outer := outerName(name); outer != "" && entity != None && g.entityOf(g.names.id(outer)) == entity; outer = outerName(outer) {
		name = outer
	}
	return name
}

// LastingName returns a name of an entity that goes on meaning it when another
// repository uses its URN too. Write that into a fact that is to outlive such an import.
func (g *Graph) LastingName(id ID) string {
	if name := g.slot(id).name; isScoped(name) {
		return name
	}
	return g.Entity(id).URN
}

// Namesakes lists, by URN, the entities that different repositories, or parts of one, describe by a plain name.
func (g *Graph) Namesakes(name string) []ID {
	return slices.DeleteFunc(g.Claimants(name), func(id ID) bool { return PlainName(g.Entity(id).URN) != name })
}

// LookupFrom is [Graph.Lookup] for a name as an origin means it: its own
// repository's entity comes before any other of that name.
func (g *Graph) LookupFrom(origin, name string) ID {
	if scope := g.OriginState(origin, scopeKey); scope != "" {
		table, column, _ := strings.Cut(scoped(name, scope), "#")
		for ; table != ""; table = outerName(table) {
			if id := g.Lookup(strings.TrimSuffix(table+"#"+column, "#")); id != None {
				return id
			}
		}
	}
	return g.Lookup(name)
}
