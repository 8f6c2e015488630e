package check

import (
	"slices"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/md"
)

// Page lays the report out for an agent, to be packed into a token budget. The gravest findings and the lines to mend come first.
func (r *Report) Page() *assemble.Page {
	p := &assemble.Page{Head: []string{"# " + r.Headline()}}
	if r.Base != "" {
		p.Head = append(p.Head, "The working tree was compared with "+md.Line(r.Base)+".")
	}
	// The first lines of every finding are worth more than the last lines of one.
	const first = 4
	var later []assemble.Item
	for title, findings := range r.sections {
		for _, f := range findings {
			if f.Verdict == Safe || f.Allowed {
				later = append(later, assemble.Item{Section: title, Text: "- " + r.heading(&f), Kind: "harmless change"})
				continue
			}
			item := p.Add(assemble.Item{Section: title, Text: "- " + r.heading(&f), Kind: "finding"})
			for i, line := range r.details(&f, "") {
				if detail := (assemble.Item{Extends: item, Text: "\n  - " + line, Kind: "line"}); i < first {
					p.Add(detail)
				} else {
					later = append(later, detail)
				}
			}
		}
	}
	var notes []assemble.Item
	for _, gap := range r.Gaps {
		notes = append(notes, assemble.Item{Section: "Not known", Text: "- " + md.Line(gap.Message), Kind: "gap"})
	}
	p.Sections(sectionTitles...)
	for _, item := range slices.Concat(notes, later) {
		p.Add(item)
	}
	p.Fetch = func() string { return "Raise token_budget, or mend these and call again." }
	return p
}
