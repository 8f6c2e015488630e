package check

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
)

// side is one version of some files, and what their readers made of them.
type side struct {
	gaps  []graph.Gap
	lines func(file string) []int // where its facts are
	read  func(file string) ([]byte, error)
}

// changedFiles are the files that differ between two versions.
type changedFiles struct {
	repository string
	paths      []string // sorted
	was, now   side
}

// hidesContract is false for the gaps about an entity that was read, since that entity is judged.
func hidesContract(gap graph.Gap) bool {
	return gap.Contract && gap.Code != graph.GapColumnLineage && gap.Code != graph.GapUnresolved
}

// byFile gives the gaps that may hide a contract, for each changed file. Each keeps only its sites in that file.
func (c changedFiles) byFile(s side) map[string][]graph.Gap {
	files := map[string][]graph.Gap{}
	for _, gap := range s.gaps {
		for _, site := range gap.Sites {
			if _, changed := slices.BinarySearch(c.paths, site.Path); changed && hidesContract(gap) && site.Repository == c.repository {
				one := gap
				one.Sites = []graph.Site{site}
				files[site.Path] = append(files[site.Path], one)
			}
		}
	}
	return files
}

// unread lists the changed files that may define a contract, and whose change no reader understood.
func (c changedFiles) unread() (gaps []Gap) {
	before, after := c.byFile(c.was), c.byFile(c.now)
	for _, file := range c.paths {
		all := slices.Concat(after[file], before[file])
		if len(all) == 0 || all[0].Code == graph.GapUnreadKind && impact.ClassOf(file) == impact.ClassTest {
			continue
		}
		was, _ := c.was.read(file) // it is empty in the version that lacks it
		now, _ := c.now.read(file)
		if was != nil && now != nil && slices.EqualFunc(bytes.Fields(was), bytes.Fields(now), bytes.Equal) && !isConfiguration(file) {
			continue // only its layout has changed
		}
		gap := Gap{Subject: file, Sites: []graph.Site{{Repository: c.repository, Path: file, Line: firstDifference(was, now)}}}
		if i := slices.IndexFunc(all, func(g graph.Gap) bool { return g.Code != graph.GapStatement }); i >= 0 {
			switch gap.Reason = md.Brief(all[i].Message, 500); {
			case all[i].Code == graph.GapUnreadKind:
				gap.Reason = "it has changed, and Sextant cannot read " + all[i].Name + " files"
				gap.Lost, gap.kind = lostWords(file, was, now), &all[i]
			case i >= len(after[file]):
				gap.Reason = "in the base, " + gap.Reason
			default:
				gap.Sites = all[i].Sites
			}
		} else if changed, ok := c.changedStatement(file, was, now, before[file], after[file]); ok {
			gap.Reason = "a statement has changed that was not understood: " + md.Brief(changed.Message, 300)
		} else {
			continue
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// changedStatement finds a statement that was not understood, and that only one version of a file has.
func (c changedFiles) changedStatement(file string, was, now []byte, before, after []graph.Gap) (graph.Gap, bool) {
	old, fresh := statements(was, before, c.was.lines(file)), statements(now, after, c.now.lines(file))
	for _, versions := range [][2]map[string]graph.Gap{{fresh, old}, {old, fresh}} {
		for _, text := range slices.Sorted(maps.Keys(versions[0])) {
			if _, inBoth := versions[1][text]; !inBoth {
				return versions[0][text], true
			}
		}
	}
	return graph.Gap{}, false
}

// statements gives the gaps of a file by their text, which runs from a gap's line to the next gap or fact.
func statements(text []byte, gaps []graph.Gap, facts []int) map[string]graph.Gap {
	lines := strings.Split(string(text), "\n")
	starts := append(facts, len(lines)+1)
	for _, gap := range gaps {
		starts = append(starts, gap.Sites[0].Line)
	}
	slices.Sort(starts)
	byText := map[string]graph.Gap{}
	for _, gap := range gaps {
		from := min(max(1, gap.Sites[0].Line), len(lines))
		if gap.Name == apishape.Routes {
			key := routeDeclaration(lines[from-1:])
			for byText[key].Code != "" { // several may be written alike
				key += "'"
			}
			byText[key] = gap
			continue
		}
		next, _ := slices.BinarySearch(starts, from+1)
		byText[strings.Join(strings.Fields(strings.Join(lines[from-1:starts[next]-1], " ")), " ")] = gap
	}
	return byText
}

// firstDifference returns the first line of now that is not as in was.
func firstDifference(was, now []byte) int {
	old, fresh := bytes.Split(was, []byte("\n")), bytes.Split(now, []byte("\n"))
	line := 0
	for line < min(len(old), len(fresh)-1) && bytes.Equal(bytes.TrimSpace(old[line]), bytes.TrimSpace(fresh[line])) {
		line++
	}
	return line + 1
}

// isConfiguration reports whether a file is of a kind in which layout has meaning, or any word may be a secret.
func isConfiguration(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".tf", ".tpl", ".xml"}, path.Ext(file))
}

var (
	identifier = lazyregexp.New(`[\pL_][\pL\pN_]{2,}`)
	comment    = lazyregexp.New(`(?m)(^|\s)(//|#|--).*$|(?s:/\*.*?\*/)`)
)

// lostWords lists the first few names that a file had and has no more, which is what others may still rely on.
func lostWords(file string, was, now []byte) (lost []string) {
	const few = 8
	if isConfiguration(file) || len(now) == 0 {
		return nil
	}
	names := func(text []byte) []string {
		return identifier.FindAllString(comment.ReplaceAllString(redact.Message(redact.Text(string(text))), ""), -1)
	}
	// Spellings of one name are searched for together.
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	kept, listed := map[string]bool{}, map[string]bool{}
	for _, name := range names(now) {
		kept[name] = true
	}
	for _, name := range names(was) {
		if !kept[name] && !listed[fold(name)] && len(lost) < few {
			listed[fold(name)], lost = true, append(lost, name)
		}
	}
	return lost
}

// unreadFiles records each gap, but only the first about each file.
func (j *judge) unreadFiles(gaps []Gap) {
	seen := map[string]bool{}
	for _, gap := range gaps {
		if !seen[gap.Subject] && (!j.modelsChanged || gap.kind == nil || gap.kind.Name != migrationKind) {
			seen[gap.Subject] = true
			j.unreadFile(gap)
		}
	}
}

// unreadFile records something that could not be judged, with the files that still have the words that it lost.
func (j *judge) unreadFile(gap Gap) {
	f := Finding{URN: gap.Subject, Kind: unjudgedKind, Change: gap.Reason, Verdict: Unjudged, Sites: append([]graph.Site{}, gap.Sites...), Affected: []Affected{}}
	if gap.kind != nil {
		i := slices.IndexFunc(j.unreadKinds, func(g impact.Gap) bool { return g.Message == gap.kind.Message+"." })
		if i < 0 {
			i, j.unreadKinds = len(j.unreadKinds), append(j.unreadKinds, impact.Gap{Code: gap.kind.Code, Message: gap.kind.Message + "."})
		}
		j.unreadKinds[i].Count++
	}
	if len(gap.Lost) > 0 {
		f.Change += "; it no longer has " + codes(gap.Lost, len(gap.Lost))
	}
	for _, word := range gap.Lost {
		for _, a := range j.wordMentions(word) {
			if a.URN != filePrefix+gap.Subject && !slices.ContainsFunc(f.Affected, func(b Affected) bool { return a.URN == b.URN && a.Sites[0].Repository == b.Sites[0].Repository }) {
				if !a.Aside && len(gap.Lost) > 1 {
					a.Reason = md.Code(word)
				}
				a.Path = []string{f.URN, a.URN}
				f.Affected = append(f.Affected, a)
			}
		}
	}
	f.Total = len(f.Affected)
	j.findings = append(j.findings, f)
}
