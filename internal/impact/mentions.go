package impact

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/cmpbool"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/workspace/words"
)

// Texts are the files of the imported repositories. A catalog's snapshot has them.
type Texts interface {
	// Mentions gives the first line of each file that has a word whole.
	Mentions(ctx context.Context, word string) ([]graph.Site, error)
	ReadFile(site graph.Site) ([]byte, error)
}

// Class is what a file is for, going by its path.
type Class string

// The classes of file, those most likely to break first.
const (
	ClassCode        Class = "code"
	ClassDocument    Class = "document"
	ClassTest        Class = "test"
	ClassMigration   Class = "migration"
	ClassGenerated   Class = "generated"
	ClassChangelog   Class = "changelog"
	ClassTranslation Class = "translation"
)

var classOrder = []Class{ClassCode, ClassDocument, ClassTest, ClassMigration, ClassGenerated, ClassChangelog, ClassTranslation}

// Apart reports whether files of the class are counted rather than listed.
func (c Class) Apart() bool { return c != ClassCode && c != ClassDocument }

// Noun is what one file of the class is called.
func (c Class) Noun() string {
	if c == ClassCode || c == ClassTest || c == ClassGenerated {
		return string(c) + " file"
	}
	return string(c)
}

// classPatterns are tried in order on a path that starts with a slash.
var classPatterns = []struct {
	class   Class
	pattern *lazyregexp.Regexp
}{
	{ClassChangelog, lazyregexp.New(`(?i)/(change_?log|changes|history|news|release[-_]?notes)([-_][^/]*)?\.(md|rst|txt|adoc)$|/changelog$|/(\.changeset|changelog\.d)/`)},
	{ClassMigration, lazyregexp.New(`(?i)/(([a-z]+[-_])?migrations?|migrate|alembic/versions|db/changelog)/|/v\d[\d._]*__[^/]+\.sql$|\.(up|down)\.sql$|/migrations\.\w+$`)},
	{ClassTest, lazyregexp.New(`/(?i:tests?|__tests__|spec|e2e|cypress|testdata|__mocks__|__snapshots__)/|/test_[^/]+$|[._-](test|spec|cy)\.\w+$|[a-z]Tests?\.\w+$`)},
	{ClassGenerated, lazyregexp.New(`(?i)/(generated|__generated__|gen|genproto|dist|vendor|node_modules|target)/|[._](pb|pb2|pb2_grpc|gen|generated|min)\.\w+$|\.(lock|map)$|-lock\.(json|yaml)$|/(manifest|catalog|run_results)\.json$`)},
	{ClassTranslation, lazyregexp.New(`(?i)/(i18n|l10n|intl|locales?|lang|translations?)/.*\.(json|ya?ml|properties|xml)$|\.(pot?|xlf|xliff)$`)},
	{ClassDocument, lazyregexp.New(`(?i)\.(md|mdx|markdown|rst|adoc|txt)$`)},
}

// ClassOf says what the file with a path is for.
func ClassOf(file string) Class {
	for _, c := range classPatterns {
		if c.pattern.MatchString("/" + file) {
			return c.class
		}
	}
	return ClassCode
}

// File is a file that names something. What the name means there is not known.
type File struct {
	graph.Site // the first line that has the name
	Class      Class
	// WithTable is set if the name is a column's, and the file also names its table.
	WithTable bool

	names []string
	route *lazyregexp.Regexp // matches the whole path, if the names are a route's
}

// Sites lists every line that has the name, or only the first if the file is not on this machine.
// A route's name is only the start of its path, so the lines that have all of it come first.
func (f File) Sites(texts Texts) (sites []graph.Site) {
	text, err := texts.ReadFile(f.Site)
	if err == nil {
		for _, name := range f.names {
			for _, line := range words.Lines(text, name) {
				sites = append(sites, graph.Site{Path: f.Path, Line: line, Repository: f.Repository})
			}
		}
	}
	if len(sites) == 0 {
		return []graph.Site{f.Site}
	}
	slices.SortFunc(sites, graph.Site.Compare)
	if sites = slices.Compact(sites); f.route != nil {
		lines := bytes.Split(text, []byte("\n"))
		lacks := func(s graph.Site) bool { return s.Line > len(lines) || !f.route.Match(lines[s.Line-1]) }
		slices.SortStableFunc(sites, func(a, b graph.Site) int { return cmpbool.FalseFirst(lacks(a), lacks(b)) })
	}
	return sites
}

var pathParameter = lazyregexp.New(`\\\{[^/]*\\\}`)

// routePattern matches a path as code spells it, with anything in place of each parameter.
func routePattern(route string) *lazyregexp.Regexp {
	const quotes = "\"'`"
	return lazyregexp.New(pathParameter.ReplaceAllString(regexp.QuoteMeta(strings.ToValidUTF8(route, "")), `[^/\s]*[{:%][^/\s]*`) + `/?([` + quotes + `?\s]|$)`)
}

// fileOf drops a site's line, so that it can stand for its file.
func fileOf(s graph.Site) graph.Site {
	s.Line = 0
	return s
}

var searchedKinds = []string{graph.KindTable, graph.KindColumn, graph.KindOperation, graph.KindTopic, graph.KindTool, graph.KindService}

// Mentions lists the files that name some tables, columns, operations, topics, tools or services, in the order of [Search].
func Mentions(ctx context.Context, texts Texts, g *graph.Graph, ids ...graph.ID) ([]File, error) {
	var names, tables []string
	for _, id := range ids {
		if !slices.Contains(searchedKinds, g.Type(id)) && !g.Placeholder(id) {
			continue
		}
		if names = append(names, Names(g, id)...); g.Type(id) == graph.KindColumn && g.Parent(id) != graph.None {
			tables = append(tables, Names(g, g.Parent(id))...)
		}
	}
	files, err := Search(ctx, texts, names, tables)
	if len(ids) == 1 && g.Type(ids[0]) == graph.KindOperation && g.Entity(ids[0]).Properties.Get(graph.KeyPath) != "" {
		route := routePattern(g.Entity(ids[0]).Properties.Get(graph.KeyPath))
		for i := range files {
			files[i].route = route
		}
	}
	return files, err
}

// Names lists what code may call an entity.
func Names(g *graph.Graph, id graph.ID) []string {
	e := g.Entity(id)
	names := []string{e.Name}
	switch {
	case e.Type == graph.KindTable: // a model's table may have another name than the model
		names = []string{LastName(e.Name), LastName(e.URN)}
	case e.Type == graph.KindService:
		names = append(names, e.Properties.List(graph.KeyHosts)...)
	case e.Type == graph.KindOperation && e.Properties.Get(graph.KeyMethod) != "" && e.Properties.Get(graph.KeyPath) != "":
		fixed, _, _ := strings.Cut(e.Properties.Get(graph.KeyPath), "{")
		names = append(names, strings.Trim(fixed, "/"))
	case e.Type == graph.KindOperation || e.Type == graph.KindTool || e.Type == graph.KindColumn && g.Placeholder(id):
		names = []string{e.Name[strings.LastIndexAny(e.Name, ":/#")+1:]}
	}
	for _, name := range slices.Concat(e.Properties.List(graph.KeyModels), e.Properties.List(graph.KeyFields)) {
		if (View{Graph: g}).IsData(id) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// LastName returns a name without what qualifies it: "orders" of "table:postgres/shop.orders".
func LastName(name string) string {
	name = graph.PlainName(name)
	return name[strings.LastIndexAny(name, `:/\.#`)+1:]
}

// Search lists the files that have any of some names as a whole word. Code comes
// first, and within a class the files that also name one of the tables.
func Search(ctx context.Context, texts Texts, names, tables []string) ([]File, error) {
	named, err := firstLines(ctx, texts, names)
	if err != nil || len(named) == 0 {
		return nil, err
	}
	withTable, err := firstLines(ctx, texts, tables)
	if err != nil {
		return nil, err
	}
	files := make([]File, 0, len(named))
	for file, line := range named {
		f := File{Site: file, Class: ClassOf(file.Path), WithTable: withTable[file] > 0, names: names}
		f.Line = line
		files = append(files, f)
	}
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(slices.Index(classOrder, a.Class)-slices.Index(classOrder, b.Class), cmpbool.FalseFirst(!a.WithTable, !b.WithTable), a.Compare(b.Site))
	})
	return files, nil
}

// firstLines finds, for each file that has one of some names, the first line that does.
func firstLines(ctx context.Context, texts Texts, names []string) (map[graph.Site]int, error) {
	lines := map[graph.Site]int{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if len(words.Of(name)) == 0 {
			continue
		}
		sites, err := texts.Mentions(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, s := range sites {
			lines[fileOf(s)] = min(s.Line, cmp.Or(lines[fileOf(s)], s.Line))
		}
	}
	return lines, nil
}

// declarations end the names of files that a reader takes in whole, if it reads them at all.
var declarations = []string{".sql", ".ddl", ".yml", ".yaml", ".json", ".jsonl", ".prisma", ".proto", ".graphql"}

// Unresolved drops the files that an answer already accounts for by some sites. A file
// stays if part of it was not understood, or if it is a program with the name on other lines too.
func Unresolved(texts Texts, g *graph.Graph, files []File, resolved []graph.Site) []File {
	known := map[graph.Site]bool{}
	for _, s := range resolved {
		known[s], known[fileOf(s)] = true, true
	}
	for _, gap := range g.Gaps() {
		for _, s := range gap.Sites {
			if gap.Subject == "" && gap.Code != graph.GapUnresolved {
				delete(known, fileOf(s))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return known[fileOf(f.Site)] && (slices.Contains(declarations, strings.ToLower(path.Ext(f.Path))) ||
			!slices.ContainsFunc(f.Sites(texts), func(s graph.Site) bool { return !known[s] }))
	})
}

var (
	identifier = lazyregexp.New(`[\pL_][\pL\pN_]*(?:-[\pL\pN_]+)*`)
	hump       = lazyregexp.New(`([\p{Ll}\pN])(\p{Lu})`)
)

// NamedIn finds the entities whose names a file's text has, with the lines. A column counts only if its table does.
func NamedIn(g *graph.Graph, file graph.Site, text []byte) map[graph.ID][]graph.Site {
	found, meanings := map[graph.ID][]graph.Site{}, map[string][]graph.ID{}
	file.Line = 0
	for line := range bytes.Lines(text) {
		file.Line++
		for _, word := range identifier.FindAllString(string(line), -1) {
			ids, known := meanings[word]
			if !known {
				for _, spelling := range slices.Compact([]string{hump.ReplaceAllString(word, "${1}_$2"), word, strings.ReplaceAll(word, "_", "")}) {
					ids = append(ids, g.Named(spelling)...)
				}
				ids = slices.DeleteFunc(ids, func(id graph.ID) bool {
					return !slices.Contains(searchedKinds, g.Type(id))
				})
				meanings[word] = ids
			}
			for _, id := range ids {
				found[id] = append(found[id], file)
			}
		}
	}
	maps.DeleteFunc(found, func(id graph.ID, _ []graph.Site) bool {
		return g.Type(id) == graph.KindColumn && found[g.Parent(id)] == nil
	})
	return found
}
