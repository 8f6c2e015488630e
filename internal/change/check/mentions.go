package check

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/workspace/words"
)

// mentions lists the files that name some entities, and in which no reader has resolved the name.
func (j *judge) mentions(id graph.ID, copies ...graph.ID) []Affected {
	g, ids := j.after, append([]graph.ID{id}, copies...)
	if id == graph.None {
		return nil
	}
	j.losses = append(j.losses, id)
	files, err := impact.Mentions(j.ctx, j.text, g, ids...)
	j.err = cmp.Or(j.err, err)
	// A name that another column still has, or that is an everyday word, means this column only beside its table.
	ambiguous := g.Type(id) == graph.KindColumn && (isOneWord(g.Entity(id).Name) || j.survives(g.Entity(id).Name))
	var affected []Affected
	for _, f := range impact.Unresolved(j.text, g, files, j.resolved) {
		affected = append(affected, j.mention(f, ambiguous && !f.WithTable))
	}
	return affected
}

var nameParts = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

func isOneWord(name string) bool { return len(nameParts.FindAllString(name, 2)) < 2 }

// survives reports whether the proposal still has a column of some name, in any table.
func (j *judge) survives(name string) bool {
	return slices.ContainsFunc(j.after.Named(name), func(id graph.ID) bool { return j.after.Type(id) == graph.KindColumn && !j.gone[id] })
}

// wordMentions lists the files that have a word.
func (j *judge) wordMentions(word string) (affected []Affected) {
	files, err := impact.Search(j.ctx, j.text, []string{word}, nil)
	j.err = cmp.Or(j.err, err)
	for _, f := range files {
		affected = append(affected, j.mention(f, false))
	}
	return affected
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
		}
	}
	for _, a := range mentions {
		if slices.ContainsFunc(a.Sites, func(site graph.Site) bool { return !shown[site] }) {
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
	gaps := []impact.Gap{}
	if len(j.losses) == 0 {
		return gaps
	}
	view := impact.View{Graph: j.after}
	recorded, err := view.Touching(j.ctx, j.text, j.searched, j.losses)
	j.err = cmp.Or(j.err, err)
	gaps = append(gaps, impact.Summarize(unsettled(recorded, inGraph(j.after)))...)
	if slices.ContainsFunc(j.losses, view.IsData) {
		gaps = append(gaps, impact.NoBI(j.after)...)
	}
	return gaps
}
