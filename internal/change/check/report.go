package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Verdict is what a change does to those who rely on its subject.
type Verdict string

// The verdicts, the gravest first.
const (
	Breaking Verdict = "breaking"
	Unjudged Verdict = "unjudged" // something that should have told could not be read
	Risky    Verdict = "risky"    // nothing known fails, but something may
	Safe     Verdict = "safe"
)

var verdicts = []Verdict{Breaking, Unjudged, Risky, Safe}

func (v Verdict) rank() int { return slices.Index(verdicts, v) }

const unjudgedKind = "not-judged"

// Report is the outcome of a check, and the body of --json.
type Report struct {
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"findings"` // the gravest first
	Compared []string  `json:"compared"` // the files and backends
	// Base says which commit was compared with, and Repository whose it is, if git gave the base.
	Base       string `json:"base,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Gaps say what was not read, and could hold more readers of what has changed.
	Gaps  []impact.Gap `json:"gaps"`
	Notes []string     `json:"notes,omitempty"`
}

// Finding is one change, or one thing that could not be judged.
type Finding struct {
	URN      string  `json:"urn"` // or a path, for a file that could not be judged
	Name     string  `json:"name,omitempty"`
	Part     string  `json:"part,omitempty"` // a parameter or field
	Kind     string  `json:"kind"`
	Change   string  `json:"change"` // a line of Markdown
	Diff     string  `json:"diff,omitempty"`
	Verdict  Verdict `json:"verdict"`
	Breaking bool    `json:"breaking"`
	Allowed  bool    `json:"allowed,omitempty"`
	// InBase is set for a fault that the base has too, and that the change does not touch. It decides nothing.
	InBase bool `json:"in_base,omitempty"`
	// Affected has those who use the very column or parameter first, and last the
	// files that only name it. Only for a safe change may it be shorter than Total.
	Affected []Affected   `json:"affected"`
	Total    int          `json:"total"`
	Sites    []graph.Site `json:"sites"` // where the subject is, or was, defined
	// Spared use the tool, but pass arguments that the change does not touch.
	Spared []string `json:"spared,omitempty"`
	Owners []Owner  `json:"owners,omitempty"` // of the affected

	subjects []string   // of one that is rendered for several
	rest     []graph.ID // the copies of a column that went with it
}

// Affected is an entity that a change reaches, or a file that names its subject.
type Affected struct {
	URN      string          `json:"urn"`
	Type     string          `json:"type"`
	Reliance impact.Reliance `json:"reliance"`
	Reason   string          `json:"reason,omitempty"`
	Path     []string        `json:"path"` // from the change to the entity, both included
	Owners   []string        `json:"owners,omitempty"`
	Sites    []graph.Site    `json:"sites"`           // the lines to look at
	Class    impact.Class    `json:"class,omitempty"` // of a file
	// Aside is set for a file whose mention would break nothing, such as a changelog's, or probably means something else.
	Aside bool `json:"aside,omitempty"`
}

// Owner is someone to tell.
type Owner struct {
	URN     string `json:"urn"`
	Contact string `json:"contact,omitempty"`
}

// Policy says which findings fail a check.
type Policy struct {
	// FailOn is "breaking" (also if empty), "risky", "any" or "never". What
	// could not be judged fails under all but the last.
	FailOn string
	// Allow lists findings that fail nothing, each as "SUBJECT" or "SUBJECT KIND", with * for any text.
	Allow []string
}

// Decide sets which findings are allowed, and whether the check has passed.
func (r *Report) Decide(p Policy) {
	mildest := map[string]int{"risky": Risky.rank(), "any": Safe.rank(), "never": -1}
	bar, ok := mildest[p.FailOn]
	if !ok {
		bar = Unjudged.rank()
	}
	patterns := make([]*lazyregexp.Regexp, len(p.Allow))
	for i, entry := range p.Allow {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.Join(strings.Fields(entry), " "), "?"))
		patterns[i] = lazyregexp.New("(?i)^" + strings.ReplaceAll(quoted, `\*`, ".*") + "$")
	}
	r.Passed = true
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Allowed = slices.ContainsFunc(patterns, func(p *lazyregexp.Regexp) bool { return slices.ContainsFunc(f.spellings(), p.MatchString) })
		r.Passed = r.Passed && (f.Allowed || f.InBase || f.Verdict.rank() > bar)
	}
}

// spellings lists the entries of an allow-list that would name the finding.
func (f *Finding) spellings() (all []string) {
	for _, subject := range []string{f.URN, f.Name} {
		if subject == "" {
			continue
		}
		if f.Part != "" {
			subject += "#" + f.Part
		}
		all = append(all, subject, subject+" "+f.Kind)
	}
	return all
}
