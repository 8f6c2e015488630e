package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	fewAffected  = 12
	fewMentions  = 25
	fewSites     = 3
	allowedTitle = "Allowed by the config"
	inBaseTitle  = "Not from this change"
	// inJSON ends a line that counts what a terminal does not show.
	inJSON = ", which --json lists"
	// commentBytes is under GitHub's limit on a comment, which is 65,536 characters.
	commentBytes = 60_000
)

var (
	verdictTitles = map[Verdict]string{Breaking: "Breaking", Unjudged: "Could not judge", Risky: "Risky", Safe: "Safe"}
	// asideNouns has the classes that a report does not call by their own nouns.
	asideNouns     = map[impact.Class]string{impact.ClassCode: "other file", impact.ClassTest: "test"}
	relianceTitles = map[impact.Reliance]string{impact.Direct: "breaks", impact.Possible: "may be affected", impact.Indirect: "in turn", impact.Mention: "still names it"}
)

// Headline gives the outcome and the totals.
func (r *Report) Headline() string {
	faults := 0
	for _, f := range r.Findings {
		if f.InBase {
			faults++
		}
	}
	if faults == 0 {
		return r.outcome()
	}
	return r.outcome() + "; the base already has " + md.Count(faults, "fault")
}

func (r *Report) outcome() string {
	counts, allowed := map[Verdict]int{}, 0
	for _, f := range r.Findings {
		switch {
		case f.InBase:
		case f.Allowed:
			allowed++
		default:
			counts[f.Verdict]++
		}
	}
	var parts []string
	for _, v := range verdicts {
		if counts[v] > 0 {
			parts = append(parts, md.Number(counts[v])+" "+strings.Replace(string(v), string(Unjudged), "not judged", 1))
		}
	}
	if allowed > 0 {
		parts = append(parts, md.Number(allowed)+" allowed")
	}
	switch totals := strings.Join(parts, ", "); {
	case totals == "" && len(r.Gaps) > 0:
		return "Passed: no changes found in what was read"
	case totals == "":
		return "Passed: no changes"
	case !r.Passed:
		return "Failed: " + totals
	case counts[Breaking]+counts[Unjudged] > 0:
		return "Not enforced: " + totals
	case counts[Risky] > 0:
		return "Needs review: " + totals
	default:
		return "Passed: " + totals
	}
}

// section gives the title under which a finding is listed.
func (f *Finding) section() string {
	switch {
	case f.InBase:
		return inBaseTitle
	case f.Allowed:
		return allowedTitle
	}
	return verdictTitles[f.Verdict]
}

var sectionTitles = []string{verdictTitles[Breaking], verdictTitles[Unjudged], verdictTitles[Risky], verdictTitles[Safe], allowedTitle, inBaseTitle}

// sections yields the findings under their titles, with those that decide nothing last.
func (r *Report) sections(yield func(title string, findings []Finding) bool) {
	for _, title := range sectionTitles {
		findings := slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.section() != title })
		if title == verdictTitles[Safe] {
			findings = gathered(findings)
		}
		if len(findings) > 0 && !yield(title, findings) {
			return
		}
	}
}

// gathered makes one finding of the same harmless change to many entities, as when a server takes a new SDK.
func gathered(findings []Finding) (kept []Finding) {
	const many = 3
	key := func(f Finding) string {
		if f.Kind == contract.TitleChanged {
			return f.Change
		}
		return f.Change + "\n" + f.Diff
	}
	alike := map[string][]string{}
	for _, f := range findings {
		alike[key(f)] = append(alike[key(f)], cmp.Or(f.Name, f.URN))
	}
	for _, f := range findings {
		switch names := alike[key(f)]; {
		case len(names) >= many:
			delete(alike, key(f))
			kept = append(kept, Finding{Kind: f.Kind, Change: f.Change, Verdict: Safe, subjects: names})
		case len(names) > 0:
			kept = append(kept, f)
		}
	}
	return kept
}

// details are the lines under a finding: who is affected and how, and whom to tell.
func (r *Report) details(f *Finding, listedIn string) (lines []string) {
	if f.Verdict == Safe {
		return nil
	}
	// A dashboard at the end of a long path matters more than the tables on the way.
	affected, mentions := f.split()
	weight := func(a Affected) int {
		switch {
		case a.Reliance != impact.Indirect && a.Type != graph.KindTest:
			return a.Reliance.Rank()
		case a.Type == graph.KindTable:
			return 4
		case a.Type == graph.KindTest:
			return 3
		}
		return 2
	}
	slices.SortStableFunc(affected, func(a, b Affected) int { return weight(a) - weight(b) })
	shown := affected[:min(len(affected), fewAffected)]
	slices.SortStableFunc(shown, func(a, b Affected) int { return a.Reliance.Rank() - b.Reliance.Rank() })
	for _, a := range shown {
		lines = append(lines, r.line(a))
	}
	if rest := affected[len(shown):]; len(rest) > 0 {
		types := map[string]int{}
		for _, a := range rest {
			types[a.Type]++
		}
		lines = append(lines, "and "+md.Tally(types, 5)+listedIn)
	}
	aside, named := map[string]int{}, 0
	for _, a := range mentions {
		if a.Aside {
			aside[cmp.Or(asideNouns[a.Class], a.Class.Noun())]++
		} else if named++; named <= fewMentions {
			lines = append(lines, r.line(a))
		}
	}
	if named > fewMentions {
		lines = append(lines, "and "+md.Count(named-fewMentions, "more file")+" with the name"+listedIn)
	}
	if len(affected)+named == 0 && f.Kind != unjudgedKind && f.Kind != addressKind {
		lines = append(lines, "no reader was found in what has been imported")
	}
	if len(aside) > 0 {
		lines = append(lines, "also named in "+md.Tally(aside, 6)+listedIn)
	}
	if len(f.Spared) > 0 {
		lines = append(lines, "spared, going by their arguments: "+codes(f.Spared, 5))
	}
	var owners []string
	for _, o := range f.Owners {
		if owners = append(owners, md.Code(o.URN)); o.Contact != "" {
			owners[len(owners)-1] += " (" + md.Brief(o.Contact, 80) + ")"
		}
	}
	if len(owners) > 0 {
		lines = append(lines, "owners to tell: "+md.List(owners, 10))
	}
	return lines
}

// split divides the affected into entities and the files that only name the subject.
func (f *Finding) split() (entities, mentions []Affected) {
	for _, a := range f.Affected {
		if a.Reliance == impact.Mention {
			mentions = append(mentions, a)
		} else {
			entities = append(entities, a)
		}
	}
	return entities, mentions
}

// where gives the first file of some sites with its lines, and its repository if that is another.
func (r *Report) where(sites []graph.Site) string {
	first, lines := sites[0], 1
	text := first.String()
	for _, site := range sites[1:] {
		if site.Path == first.Path && site.Repository == first.Repository {
			if lines++; lines <= fewSites {
				text += "," + strconv.Itoa(site.Line)
			}
		}
	}
	if lines > fewSites {
		text += ",…"
	}
	if !r.isHere(first) {
		return md.Code(text) + " in " + md.Code(first.Repository)
	}
	return md.Code(text)
}

func (r *Report) line(a Affected) string {
	line := relianceTitles[a.Reliance] + ": "
	switch {
	case a.Reliance == impact.Mention:
		line += r.where(a.Sites)
	case len(a.Sites) > 0 && !strings.Contains(a.Reason, r.where(a.Sites)): // a tool's user gives its own place
		line += md.Code(a.URN) + " at " + r.where(a.Sites)
	default:
		line += md.Code(a.URN)
	}
	if a.Reason != "" {
		line += " (" + md.Line(a.Reason) + ")"
	}
	var steps []string
	for i := 1; i < len(a.Path)-1; i++ {
		if step := a.Path[i]; strings.HasPrefix(step, "table:") {
			steps = append(steps, md.Code(lastPart(step)))
		} else {
			steps = append(steps, md.Code(step))
		}
	}
	if len(steps) > 0 {
		line += " via " + strings.Join(steps, " → ")
	}
	return line
}

func codes(names []string, few int) string {
	spans := make([]string, len(names))
	for i, name := range names {
		spans[i] = md.Code(name)
	}
	return md.List(spans, few)
}

func (f *Finding) title() string {
	return cmp.Or(codes(f.subjects, fewAffected), md.Code(f.URN)) + ": " + md.Line(f.Change)
}

// heading is a finding's title, with where its subject is.
func (r *Report) heading(f *Finding) string {
	if len(f.Sites) == 0 || f.Sites[0].Path == f.URN {
		return f.title()
	}
	return md.Code(f.URN) + " at " + r.where(f.Sites) + ": " + md.Line(f.Change)
}

func (r *Report) footer() (lines []string) {
	for _, gap := range r.Gaps {
		lines = append(lines, "Not known: "+md.Line(gap.Message))
	}
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+md.Line(note))
	}
	if len(r.Compared) > 0 {
		lines = append(lines, "Compared: "+codes(r.Compared, 10))
	}
	if r.Base != "" {
		lines = append(lines, "Base: "+md.Line(r.Base))
	}
	return lines
}

// Text renders the report for a terminal.
func (r *Report) Text() string {
	var b strings.Builder
	for title, findings := range r.sections {
		b.WriteString(title + "\n")
		for _, f := range findings {
			fmt.Fprintf(&b, "  %s [%s]\n", r.heading(&f), md.Line(f.Kind))
			for _, line := range slices.Concat(f.diffLines(), r.details(&f, inJSON)) {
				b.WriteString("      " + line + "\n")
			}
		}
		b.WriteString("\n")
	}
	return b.String() + strings.Join(append(r.footer(), r.Headline()), "\n") + "\n"
}

func (f *Finding) diffLines() (lines []string) {
	for line := range strings.Lines(f.Diff) {
		lines = append(lines, md.Line(line))
	}
	return lines
}

// Markdown renders the report as a comment on a pull request. Its first line lets a later run find it.
func (r *Report) Markdown() string {
	var b strings.Builder
	b.WriteString("<!-- sextant check -->\n## Sextant check. " + r.Headline() + "\n")
	left := len(r.Findings)
	for title, findings := range r.sections {
		if b.Len() < commentBytes {
			b.WriteString("\n### " + title + "\n\n")
		}
		for _, f := range findings {
			item := "- " + inert(r.heading(&f)) + "\n"
			for _, line := range r.details(&f, inJSON) {
				item += "  - " + inert(line) + "\n"
			}
			if f.Diff != "" { // each line starts with a sign, so none can close the fence
				item += "\n  ```diff\n  " + strings.Join(f.diffLines(), "\n  ") + "\n  ```\n"
			}
			if b.Len()+len(item) < commentBytes {
				b.WriteString(item)
				left--
			}
		}
	}
	if left > 0 {
		fmt.Fprintf(&b, "\nLeft out for length: %s, which --json lists.\n", md.Count(left, "finding"))
	}
	for _, line := range r.footer() {
		b.WriteString("\n" + inert(md.Clip(line, 500)) + "\n")
	}
	return b.String()
}

var (
	codeSpan = lazyregexp.New("^`+")
	markup   = strings.NewReplacer("<", "&lt;", "[", `\[`, `\`, `\\`)
	mention  = lazyregexp.New(`(^|[^A-Za-z0-9@])@+`) // and not an email address, which is there to be copied
)

func escaped(text string) string { return mention.ReplaceAllString(markup.Replace(text), "${0}\u200b") }

// inert keeps what lies outside code spans from becoming HTML, a link or a mention.
func inert(line string) string {
	var b strings.Builder
	for {
		start := strings.Index(line, "`")
		if start < 0 {
			return b.String() + escaped(line)
		}
		ticks := codeSpan.FindString(line[start:])
		b.WriteString(escaped(line[:start]))
		line = line[start+len(ticks):]
		if code, rest, closed := strings.Cut(line, ticks); closed && !strings.HasPrefix(rest, "`") {
			b.WriteString(ticks + code + ticks)
			line = rest
		} else {
			b.WriteString(strings.Repeat("\\`", len(ticks)))
		}
	}
}
