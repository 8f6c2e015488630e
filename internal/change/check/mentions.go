package check

import (
	"cmp"
	"path"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/workspace/words"
)

// mentions lists the files that name some entities. Those in which the name probably means something else are set aside.
func (j *judge) mentions(id graph.ID, copies ...graph.ID) []Affected {
	g, ids := j.after, append([]graph.ID{id}, copies...)
	if id == graph.None {
		return nil
	}
	j.losses = append(j.losses, id)
	files, err := impact.Mentions(j.ctx, j.text, g, ids...)
	j.err = cmp.Or(j.err, err)
	column := g.Type(id) == graph.KindColumn
	// A stored column's loss breaks in any case, so all that may matter is listed. A derived column's name
	// may be that of its source, and the mentions decide its verdict.
	stored := column && g.Parent(id) != graph.None && g.Entity(g.Parent(id)).Source != dbtKind && g.Entity(g.Parent(id)).Properties.Get(graph.KeyMaterialized) == ""
	survives, foreign := j.namesakes(id)
	unresolved := map[graph.Site]bool{}
	needsTable := column && (slices.ContainsFunc(impact.Names(g, id), isOneWord) || survives && !stored)
	for _, f := range impact.Unresolved(j.text, g, files, j.resolved) {
		unresolved[f.Site] = true
	}
	var affected []Affected
	for _, f := range files {
		// A schema's own file may still have the name in a statement that only moves rows.
		ruledOut := !unresolved[f.Site] && (!stored || survives)
		affected = append(affected, j.mention(f, ruledOut || foreign[f.Repository] || needsTable && !f.WithTable))
	}
	return affected
}

var nameParts = lazyregexp.New(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

func isOneWord(name string) bool { return len(nameParts.FindAllString(name, 2)) < 2 }

// namesakes reports whether the proposal still has another column of an entity's name. It also returns the other
// repositories that define a table and column of the same names, since their files mean their own.
func (j *judge) namesakes(id graph.ID) (survives bool, foreign map[string]bool) {
	g, foreign := j.after, map[string]bool{}
	plain := func(id graph.ID) string { return graph.PlainName(g.Entity(id).URN) }
	for _, other := range g.Named(g.Entity(id).Name) {
		if j.gone[other] || other == id || g.Type(other) != g.Type(id) {
			continue
		}
		survives = survives || g.Type(id) == graph.KindColumn
		for _, site := range g.Sites(other) {
			foreign[site.Repository] = foreign[site.Repository] || plain(other) == plain(id)
		}
	}
	for _, site := range j.sites(id) {
		delete(foreign, site.Repository)
	}
	return survives, foreign
}

// wordMentions lists the files that have a word.
func (j *judge) wordMentions(word string) (affected []Affected) {
	files, err := impact.Search(j.ctx, j.text, []string{word}, nil)
	j.err = cmp.Or(j.err, err)
	for _, f := range files {
		affected = append(affected, j.mention(f, path.Ext(f.Path) == "")) // such as a licence
	}
	return affected
}

// mentionsWith lists the files that have a word, and one of some names that say what it belongs to.
func (j *judge) mentionsWith(word string, owners []string) (affected []Affected) {
	files, err := impact.Search(j.ctx, j.text, []string{word}, owners)
	j.err = cmp.Or(j.err, err)
	for _, f := range files {
		if f.WithTable {
			affected = append(affected, j.mention(f, false))
		}
	}
	return affected
}

// isNamed reports whether any of some mentions could break.
func isNamed(mentions []Affected) bool {
	return slices.ContainsFunc(mentions, func(a Affected) bool { return !a.Aside })
}

// mention describes a file that has a name. One that is set aside is not read for its other lines.
func (j *judge) mention(f impact.File, elsewhere bool) Affected {
	a := Affected{URN: filePrefix + f.Path, Type: "file", Reliance: impact.Mention, Class: f.Class, Path: []string{}, Sites: []graph.Site{f.Site}}
	if a.Aside = elsewhere || f.Class != impact.ClassCode; !a.Aside {
		a.Sites = f.Sites(j.text)
	}
	return a
}

// filePrefix makes the URN of a file from its path.
const filePrefix = "file:"

// addMentioned records a finding, and after its users the files that only name its subject.
func (j *judge) addMentioned(f Finding, id graph.ID, users []impact.Use, mentions []Affected) {
	j.add(f, id, users)
	added := &j.findings[len(j.findings)-1]
	shown := map[graph.Site]bool{}
	for _, a := range added.Affected {
		for _, site := range a.Sites {
			shown[site] = true
			if a.Type == graph.KindFile && a.Reliance == impact.Direct { // which is listed once
				shown[graph.Site{Repository: site.Repository, Path: site.Path}] = true
			}
		}
	}
	for _, a := range mentions {
		if slices.ContainsFunc(a.Sites, func(site graph.Site) bool {
			return !shown[site] && !shown[graph.Site{Repository: site.Repository, Path: site.Path}]
		}) {
			a.Path = []string{added.URN, a.URN}
			added.Affected, added.Total = append(added.Affected, a), added.Total+1
		}
	}
}

// resolvedSites lists where the compared facts are written, and so which files the comparison itself accounts for.
func resolvedSites(pairs []*pair) (sites []graph.Site) {
	for _, p := range pairs {
		for _, l := range p.Sites {
			if p.kind() != "" {
				sites = append(sites, l.Site)
			}
		}
	}
	return sites
}

// whereChanged puts first the site at which an entity was changed, which for a series of migrations is a new file.
func (j *judge) whereChanged(id graph.ID, sites []graph.Site) []graph.Site {
	if i := slices.IndexFunc(sites, func(s graph.Site) bool {
		return slices.Contains(j.edited, graph.Site{Repository: s.Repository, Path: s.Path})
	}); i >= 0 {
		return slices.Concat(sites[i:i+1], sites[:i], sites[i+1:])
	}
	if !j.gone[id] || j.after.Entity(id).Source != sqlKind {
		return sites
	}
	for _, file := range j.edited {
		text, _ := j.text.ReadFile(file) // a deleted file names nothing
		if lines := words.Lines(text, impact.LastName(j.after.Entity(id).Name)); len(lines) > 0 {
			file.Line = lines[0]
			return append([]graph.Site{file}, sites...)
		}
	}
	return sites
}

// linesNaming moves each site of a reader down to the first line that has a name, which is the line to mend.
func (j *judge) linesNaming(name string, sites []graph.Site) []graph.Site {
	for i, site := range sites {
		if text, err := j.text.ReadFile(site); err == nil { // else it is not on this machine
			lines := words.Lines(text, name)
			if at, _ := slices.BinarySearch(lines, site.Line); at < len(lines) {
				sites[i].Line = lines[at]
			}
		}
	}
	return slices.Compact(sites)
}

// gaps says what was left unread that could hold more readers of what is lost.
func (j *judge) gaps() []impact.Gap {
	gaps := append([]impact.Gap{}, j.unreadKinds...)
	if len(j.losses) == 0 {
		return gaps
	}
	view := impact.View{Graph: j.after}
	recorded, err := view.Touching(j.ctx, j.text, j.searched, j.losses)
	j.err = cmp.Or(j.err, err)
	gaps = append(gaps, impact.Summarize(recorded)...)
	if slices.ContainsFunc(j.losses, view.IsData) {
		gaps = append(gaps, impact.NoBI(j.after)...)
	}
	return gaps
}
