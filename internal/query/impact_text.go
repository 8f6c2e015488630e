package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/tooluse"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewSteps = 4 // of a path, when space is short
)

// nothingDepends gives the all-clear, unless something could belie it.
func (r impactResult) nothingDepends() string {
	switch {
	case len(r.files) > 0:
		return "No reader was resolved, so check the files that name it."
	case len(r.allGaps(r.gaps)) > 0:
		return "None found, but there may be some in what was not read."
	case r.upstream:
		return "It depends on nothing that has been imported."
	}
	return "Nothing depends on it, among what has been imported."
}

// usedAt gives the lines where an entity uses what comes before it. A tool's users have their evidence instead.
func (r impactResult) usedAt(id graph.ID) string {
	if u, _ := tooluse.Between(r.Graph, id, r.reach.Via(id)); u.File != "" {
		return ""
	}
	return r.Where(r.reach.Sites(id)) + r.alsoNamed(id)
}

func (r impactResult) markdown() string {
	p := &assemble.Page{Head: r.head(), Beyond: map[string]int{}}
	addGaps(p, r.gaps)
	files := r.listedFiles()
	if offset := r.args.integer("offset"); len(r.affected) == 0 {
		p.Head = append(p.Head, pageNote(offset, len(files))...)
		items := r.addFiles(p, span(files, offset, len(files)), nil)
		p.Fetch = func() string { return nextPage(offset, items, p.Beyond[fileType] > 0) }
		return r.pack(p).Text
	} else if offset > 0 {
		files = nil
	}
	listed, tests := r.apartFromTests()
	l := r.listing(listed, r.rank)
	p.Head = append(p.Head, pageNote(l.offset, len(listed))...)

	if line := r.certainty(); line != "" {
		p.Add(assemble.Item{Text: line, Kind: "summary line"})
	}
	p.Add(assemble.Item{Text: "By type: " + md.Tally(r.CountTypes(r.affected), 20), Kind: "summary line"})
	if columns := r.KeepType(r.affected, graph.KindColumn); len(columns) > 0 {
		p.Add(assemble.Item{Text: "By table: " + r.byTable(columns), Kind: "summary line"})
	}
	p.Add(assemble.Item{Text: "By distance: " + r.byDistance(), Kind: "summary line"})
	owners, unowned := r.reach.OwnersToTell(r.affected)
	ownersLine := p.Add(assemble.Item{Text: r.tellLine(owners, unowned), Kind: "summary line"})
	if len(tests) > 0 {
		p.Add(assemble.Item{Text: "Among them " + r.TestSummary(tests) + "; types=test lists them.", Kind: "summary line"})
	}

	labels := map[graph.ID]string{}
	label := func(id graph.ID) string {
		if labels[id] == "" {
			labels[id] = r.Label(id)
		}
		return labels[id]
	}
	if r.Type(r.id) == graph.KindBackend && !r.upstream && r.change == nil {
		p.Add(assemble.Item{Text: r.upgradeHint(), Kind: "summary line"})
	}
	line := func(id graph.ID) (string, string) { return r.section(id), r.line(id, label, fewSteps) }
	// The files come last, but the first of them get their room before a hub's many entities do.
	l.add(p, fewNeighbours, line)
	fileItems := r.addFiles(p, span(files, 0, 2*fewNeighbours), nil)
	l.add(p, len(l.ids), line)
	fileItems = r.addFiles(p, span(files, 2*fewNeighbours, len(files)), fileItems)
	for _, item := range l.items {
		p.Sections(item.Section)
	}
	for i, id := range l.ids {
		if r.reach.Distance(id) > fewSteps+1 {
			l.items[i].Fuller = r.line(id, label, impact.MaxDepth)
		}
	}
	for typ, n := range l.beyond {
		p.Beyond[typ] += n
	}
	for _, o := range span(owners, r.ownersShown(), len(owners)) {
		if l.room < 0 {
			p.Beyond["owner"]++
			continue
		}
		p.Add(assemble.Item{Section: "More owners", Text: "- " + r.Contact(o.ID, "owns "+md.Number(o.Count)), Kind: "owner",
			Needs: append(slices.Clone(l.last()), ownersLine)})
	}
	p.Fetch = func() string {
		if len(fileItems) > 0 && (p.Beyond[fileType] > 0 || !fileItems[len(fileItems)-1].Shown()) {
			return l.next() + " For the files: types=file."
		}
		return l.next()
	}
	return r.pack(p).Text
}

// apartFromTests sets tests aside, since they are many and say little one by
// one, unless they were asked for or would themselves have to be edited.
func (r impactResult) apartFromTests() (listed, tests []graph.ID) {
	if r.args.types().names(graph.KindTest) {
		return r.affected, nil
	}
	aside := func(id graph.ID) bool {
		return r.Type(id) == graph.KindTest && (r.change == nil || r.reach.Use(id).Reliance != impact.Direct)
	}
	for _, id := range r.affected {
		if aside(id) {
			tests = append(tests, id)
		}
	}
	if len(tests) == 0 {
		return r.affected, nil
	}
	return slices.DeleteFunc(slices.Clone(r.affected), aside), tests
}

// upgradeHint says how to learn what a backend's next version changes, which the graph cannot know.
func (r impactResult) upgradeHint() string {
	return "To compare a new version's tools before switching, run " + md.Code("sextant check --backend "+r.Entity(r.id).Name+" -- NEW_COMMAND") +
		" in a shell. After switching, what_changed lists the differences."
}

func (r impactResult) head() []string {
	total := md.Count(len(r.affected), "entity")
	subject := quoted(r.name)
	if r.id != graph.None {
		subject = r.Mention(r.id) + r.Where(span(r.Sites(r.id), 0, 1))
	}
	if r.missing != "" {
		return []string{"# " + md.Count(len(r.files), "file") + " with the name " + quoted(impact.LastName(r.name)), r.missing, r.filesLine()}
	}
	if len(r.files) > 0 {
		total += " and up to " + md.Count(len(r.files), "file")
	}
	head := []string{fmt.Sprintf("# %s affected by a change to %s", total, subject)}
	if r.upstream {
		head[0] = fmt.Sprintf("# %s upstream of %s", total, subject)
	}
	if r.change != nil {
		head = []string{fmt.Sprintf("# %s affected by %s %s", total, r.change.title, subject)}
		if len(r.affected)+len(r.change.spared) > 0 || len(r.files)+len(r.allGaps(r.gaps)) == 0 {
			head = append(head, r.verdict())
		}
	}
	switch {
	case len(r.reach.Reached) > len(r.affected):
		head = append(head, fmt.Sprintf("Filtered by type from %s.", md.Number(len(r.reach.Reached))))
	case len(r.reach.Reached) > 0 || r.change != nil && len(r.change.spared) > 0:
	case r.isPlaceholder():
		head = append(head, "Lineage unknown: others name this entity, but nothing that describes it has been imported.")
	default:
		head = append(head, r.nothingDepends())
	}
	if depth := r.args.integer("depth"); r.reach.Deeper && depth < impact.MaxDepth {
		head = append(head, fmt.Sprintf("That is within depth %d. More lies beyond: depth=%d finds it all.", depth, impact.MaxDepth))
	} else if r.reach.Deeper {
		head = append(head, fmt.Sprintf("That is within depth %d. More lies beyond: ask again from the furthest.", depth))
	}
	if n := len(r.reach.Unknown); n > 0 {
		head = append(head, fmt.Sprintf("Column lineage unknown for %s, counted as if the whole table changed, with all that follows from them.", md.Number(n)))
	}
	if len(r.files) > 0 {
		head = append(head, r.filesLine())
	}
	return head
}

// certainty tells what is traced to a column from what only comes with a whole table.
func (r impactResult) certainty() string {
	n := 0
	for _, id := range r.affected {
		if r.reach.WithTable(id) {
			n++
		}
	}
	if n == 0 {
		return ""
	}
	why := "where the column filters, joins or groups a table, or lineage is unknown, all that follows is counted"
	if r.upstream {
		why = "where lineage is unknown, all that comes before is counted"
	}
	return fmt.Sprintf("Traced to the column: %s. Only possible, and marked so: %s; %s.", md.Number(len(r.affected)-n), md.Number(n), why)
}

func (r impactResult) byDistance() string {
	counts := map[int]int{}
	for _, id := range r.affected {
		counts[r.reach.Distance(id)]++
	}
	var parts []string
	for _, distance := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%s at %d", md.Number(counts[distance]), distance))
	}
	return strings.Join(parts, ", ")
}

// byTable rolls columns up, the most affected table first.
func (r impactResult) byTable(columns []graph.ID) string {
	counts := map[graph.ID]int{}
	for _, id := range columns {
		if table := r.Parent(id); table != graph.None {
			counts[table]++
		}
	}
	parts := make([]string, len(counts))
	for i, table := range r.First(slices.Collect(maps.Keys(counts)), describe.FewOwners, func(id graph.ID) int { return -counts[id] }) {
		parts[i] = fmt.Sprintf("%s in %s", md.Number(counts[table]), r.Label(table))
	}
	return r.RollUp(columns) + " (" + md.List(parts, describe.FewOwners) + ")"
}

func (r impactResult) ownersShown() int { return min(describe.FewOwners, max(1, r.budget()/150)) }

func (r impactResult) tellLine(owners []impact.Owner, unowned int) string {
	title := "Owners to tell: "
	if r.upstream {
		title = "Owners: "
	}
	contacts := make([]string, len(owners))
	for i, o := range owners[:min(r.ownersShown(), len(owners))] {
		contacts[i] = r.Contact(o.ID, "owns "+md.Number(o.Count))
	}
	switch {
	case len(owners) == 0:
		return title + "none is recorded."
	case unowned > 0:
		return title + md.List(contacts, r.ownersShown()) + ". No owner is recorded for " + md.Number(unowned) + "."
	default:
		return title + md.List(contacts, r.ownersShown()) + "."
	}
}

func (r impactResult) section(id graph.ID) string {
	switch group := r.group(id); {
	case r.change != nil:
		return relianceTitles[r.reach.Use(id).Reliance]
	case group != otherGroup:
		return [...]string{dashboardGroup: "Dashboards", metricGroup: "Metrics", userGroup: "Users of its tools", keyGroup: "Columns that only join, filter or group its rows", testGroup: "Tests"}[group]
	case r.values != nil && r.Type(id) == graph.KindColumn:
		return "Columns that its values come from"
	case r.Type(id) == graph.KindColumn && r.Parent(id) != graph.None:
		return "Columns of " + r.Mention(r.Parent(id))
	default:
		return fmt.Sprintf("At distance %d", r.reach.Distance(id))
	}
}

func (r impactResult) line(id graph.ID, label func(graph.ID) string, steps int) string {
	if r.change != nil {
		return r.changeLine(id, label)
	}
	var remarks []string
	if r.reach.WithTable(id) {
		remarks = append(remarks, "possible")
	}
	if r.group(id) != otherGroup || r.Type(id) == graph.KindColumn {
		remarks = append(remarks, fmt.Sprintf("distance %d", r.reach.Distance(id)))
	}
	remarks = append(remarks, r.Derivation(id, r.reach.Via(id)).String())
	if reason := r.reach.Unknown[id]; reason != "" {
		remarks = append(remarks, "lineage unknown: "+md.Brief(reason, describe.BriefBytes))
	} else if use := r.reach.Use(id); r.Type(id) == graph.KindFile && use.Reliance == impact.Possible && !r.reach.WithTable(id) {
		remarks = append(remarks, "possible: "+use.Reason)
	} else if !r.reach.Traced(id) && !r.reach.WithTable(id) || r.Type(id) == graph.KindFile {
		remarks = append(remarks, r.reach.Use(id).Reason)
	}
	if links := r.Between(id, r.reach.Via(id)); len(links) > 0 && r.Type(id) != graph.KindFile && !slices.ContainsFunc(links, func(l graph.Link) bool { return !l.Inferred() }) {
		remarks = append(remarks, "inferred")
	}
	line := "- " + r.Mention(id, remarks...) + r.usedAt(id)
	switch path := r.reach.Path(id); {
	case len(path) > steps:
		line += " via " + label(path[0]) + " → … → " + joinPath(path[len(path)-2:], label)
	case len(path) > 0:
		line += " via " + joinPath(path, label)
	}
	return line + r.usesClause(id, label)
}

func joinPath(path []graph.ID, label func(graph.ID) string) string {
	labels := make([]string, len(path))
	for i, id := range path {
		labels[i] = label(id)
	}
	return strings.Join(labels, " → ")
}
