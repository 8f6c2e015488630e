package query

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/resolve"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	// fileType stands for a file in an answer and in a types filter. One that only has a name is not in the graph.
	fileType     = graph.KindFile
	filesSection = "Files that name it"
	fewLines     = 6 // of one file
	// A name is common if more files than these have it without its table: as one plain word, or as any name.
	commonWord, commonName = 8, 40
	// fewNamesakes is how many entities of one name or file are followed together.
	fewNamesakes = 20
)

// investigate adds what the walk cannot know: the files that name what changes, and the gaps in the graph.
func (r *impactResult) investigate() (err error) {
	if r.gaps, err = r.reach.Gaps(r.ctx, r.current, r.searched); err != nil {
		return err
	}
	if r.upstream || !r.args.types().keeps(fileType) {
		return nil
	}
	files, err := r.mentions()
	if err != nil || len(files) == 0 {
		return err
	}
	resolved := r.ownSites()
	for _, id := range r.reach.Reached {
		resolved = append(resolved, r.reach.Sites(id)...)
	}
	r.files = impact.Unresolved(r.current, r.Graph, files, resolved)
	r.joinFiles()
	return nil
}

func (r impactResult) mentions() ([]impact.File, error) {
	if r.field != "" {
		return impact.Search(r.ctx, r.current, []string{r.field}, nil)
	}
	return impact.Mentions(r.ctx, r.current, r.Graph, r.reach.Starts...)
}

// joinFiles lists a file once if it is both known to use what changes and has the name on other lines.
func (r *impactResult) joinFiles() {
	users := map[graph.Site]graph.ID{}
	for _, id := range r.KeepType(r.affected, graph.KindFile) {
		for _, s := range span(r.Sites(id), 0, 1) {
			users[graph.Site{Repository: s.Repository, Path: s.Path}] = id
		}
	}
	r.otherLines = map[graph.ID][]int{}
	r.files = slices.DeleteFunc(r.files, func(f impact.File) bool {
		id, isUser := users[graph.Site{Repository: f.Repository, Path: f.Path}]
		if isUser {
			known := r.reach.Sites(id)
			for _, s := range f.Sites(r.current) {
				if !slices.Contains(known, s) {
					r.otherLines[id] = append(r.otherLines[id], s.Line)
				}
			}
		}
		return isUser
	})
}

// alsoNamed gives the lines of a file that have the name, other than those known to use what changes.
func (r impactResult) alsoNamed(id graph.ID) string {
	var lines []string
	for _, line := range r.otherLines[id] {
		lines = append(lines, strconv.Itoa(line))
	}
	if len(lines) == 0 {
		return ""
	}
	return "; also named at " + md.List(lines, fewLines)
}

// ownSites lists where the entities that change are defined.
func (r impactResult) ownSites() (sites []graph.Site) {
	for _, id := range r.reach.Starts {
		sites = append(sites, r.Sites(id)...)
	}
	return sites
}

// askAboutName answers impact for a name that means no one entity, so that the files which have it are not lost:
// for all that a file defines, for all that share the name, or with the files alone. Otherwise it returns the failure.
func (c *call) askAboutName(ref string, failure error, follow func(graph.ID) *impact.Reach) (result, error) {
	mistake, ok := errors.AsType[*Error](failure)
	ref = strings.Trim(ref, "`'\" ")
	if !ok || mistake.Code == InvalidArgument || strings.Contains(ref, " ") {
		return nil, failure
	}
	starts, isFile := resolve.In(c.Graph).Loosely(ref), false
	if slices.ContainsFunc(starts, c.inCheckout) { // a placeholder is no other repository's, and may be the same thing
		starts = slices.DeleteFunc(starts, func(id graph.ID) bool { return !c.inCheckout(id) && !c.Placeholder(id) })
	}
	if len(starts) == 0 {
		if files := c.filesAt(ref); len(files) == 1 {
			starts, isFile = c.definedIn(files[0]), true
		} else if messages, field := resolve.In(c.Graph).MessageField(ref); len(messages) > 0 && len(messages) <= fewNamesakes && c.args.text("direction") != "upstream" {
			return c.impactOfField(messages, field, c.args.integer("depth"))
		}
	}
	switch {
	case isFile && (len(starts) == 0 || len(starts) > fewNamesakes):
		return nil, fail(NotFound, "%s is a file that defines %s. get_context lists what it defines and names.", quoted(ref), md.Count(len(starts), "entity"))
	case !isFile && mistake.Code == Ambiguous && (!slices.ContainsFunc(starts, c.IsData) || c.inSeveralRepositories(c.KeepType(starts, graph.KindTable))):
		return nil, failure
	case len(starts) == 0 || len(starts) > fewNamesakes:
		return c.filesAlone(ref, mistake)
	}
	var reaches []*impact.Reach
	for _, id := range starts {
		reaches = append(reaches, follow(id))
	}
	r := c.impactOf(graph.None, c.Union(reaches...))
	r.name, r.upstream = ref, c.args.text("direction") == "upstream"
	if err := r.investigate(); err != nil {
		return nil, err
	} else if !isFile && len(r.files)+len(r.KeepType(r.affected, graph.KindFile)) == 0 {
		return nil, failure
	}
	c.note("%s stands for %s, and this answer is for all of them: %s.", quoted(ref), md.Count(len(starts), "entity"), c.List(starts, 4))
	return r, nil
}

func (v view) inSeveralRepositories(ids []graph.ID) bool {
	repositories := map[string]bool{}
	for _, id := range ids {
		for _, s := range span(v.Sites(id), 0, 1) {
			repositories[s.Repository] = true
		}
	}
	return len(repositories) > 1
}

// filesAlone answers with the files that have a name. If the name has a table or schema before it, some file must have that too.
func (c *call) filesAlone(ref string, mistake *Error) (result, error) {
	if c.args.text("direction") == "upstream" || resolve.WithoutExtension(ref) != ref {
		return nil, mistake
	}
	word := impact.LastName(ref)
	var tables []string
	if qualifier := strings.TrimSuffix(graph.PlainName(ref), word); strings.HasSuffix(qualifier, "#") || strings.HasSuffix(qualifier, ".") {
		tables = append(tables, impact.LastName(qualifier[:len(qualifier)-1]))
	}
	files, err := impact.Search(c.ctx, c.current, []string{word}, tables)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(files, func(f impact.File) bool { return f.WithTable || tables == nil }) {
		return nil, mistake
	}
	r := c.impactOf(graph.None, c.Union())
	r.name, r.files, r.gaps, r.missing = ref, files, impact.GapsIn(c.Graph, files), mistake.Message
	if table, _, isColumn := strings.Cut(ref, "#"); isColumn {
		if ids := resolve.In(c.Graph).Loosely(table); len(ids) == 1 && c.lacksColumns(ids[0]) {
			r.gaps = append(r.gaps, impact.NoColumns(c.Graph, ids[0]))
		}
	}
	return r, nil
}

// listedFiles returns the files that get a line each. The others are only counted, unless files were asked for.
func (r impactResult) listedFiles() []impact.File {
	if r.args.types().names(fileType) {
		return r.files
	}
	listed := slices.DeleteFunc(slices.Clone(r.files), func(f impact.File) bool { return f.Class.Apart() })
	withTable := slices.DeleteFunc(slices.Clone(listed), func(f impact.File) bool { return !f.WithTable })
	name, most := impact.LastName(r.name), commonName
	if r.id != graph.None {
		name = r.Entity(r.id).Name
	}
	if !strings.Contains(name, "_") && (name == strings.ToLower(name) || name == strings.ToUpper(name)) {
		most = commonWord
	}
	if r.ofColumn() && len(listed)-len(withTable) > most {
		return span(withTable, 0, commonName)
	}
	return listed
}

// ofColumn reports whether the name that files have is known to be a column's.
func (r impactResult) ofColumn() bool {
	return len(r.KeepType(r.reach.Starts, graph.KindColumn)) > 0 || slices.ContainsFunc(r.files, func(f impact.File) bool { return f.WithTable })
}

// filesLine counts the files, and says how to list those that are not listed.
func (r impactResult) filesLine() string {
	listed := r.listedFiles()
	apart, others := map[string]int{}, len(r.files)-len(listed)
	for _, f := range r.files {
		if f.Class.Apart() && !r.args.types().names(fileType) {
			apart[f.Class.Noun()]++
			others--
		}
	}
	var rest []string
	if others > 0 {
		rest = append(rest, md.Number(others)+" others, since the name is common")
	}
	if len(apart) > 0 {
		rest = append(rest, md.Tally(apart, len(apart)))
	}
	text := "Mentions, found by the name alone: " + md.Count(len(r.files), "file") + "."
	if len(rest) > 0 {
		text += " Only counted: " + strings.Join(rest, ", ") + "; impact with types=file lists all."
	}
	return text
}

// addFiles offers a line for each of some files, each needing the one before.
func (r impactResult) addFiles(p *assemble.Page, files []impact.File, items []*assemble.Item) []*assemble.Item {
	for _, f := range files {
		if len(items) >= r.mostLines() {
			p.Beyond[fileType]++
			continue
		}
		items = append(items, p.Add(assemble.Item{Section: filesSection, Text: r.fileLine(f), Kind: fileType, Needs: items[max(0, len(items)-1):]}))
	}
	return items
}

func (r impactResult) fileJSON(f impact.File) Affected {
	a := Affected{Ref: describe.Ref{URN: fileType + ":" + f.Path, Type: fileType, Name: f.Path}, Distance: 1, Via: r.subjectURN(),
		Reliance: impact.Mention, Sites: f.Sites(r.current), Class: f.Class, NamesTable: f.WithTable}
	return a
}

func (r impactResult) fileLine(f impact.File) string {
	var remarks []string
	if f.Class != impact.ClassCode {
		remarks = append(remarks, string(f.Class))
	}
	if f.WithTable {
		remarks = append(remarks, "with its table")
	}
	text := "- " + r.at(f.Sites(r.current), fewLines)
	if len(remarks) > 0 {
		text += " (" + strings.Join(remarks, ", ") + ")"
	}
	return text
}
