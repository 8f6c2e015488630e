package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub renders the report as workflow commands, which GitHub Actions shows on the lines of a pull request:
// each finding where it was made, and then the lines to mend. A step shows only its first ten errors.
func (r *Report) GitHub() string {
	var findings, readers strings.Builder
	for _, f := range r.Findings {
		if f.Verdict == Safe {
			continue
		}
		level := "error"
		if f.Allowed {
			level = "notice"
		} else if f.Verdict == Risky || r.Passed {
			level = "warning"
		}
		lines := append([]string{f.title()}, r.details(&f, inJSON)...)
		r.annotate(&findings, level, f.Sites, verdictTitles[f.Verdict]+": "+f.Kind, strings.Join(lines, "\n"))
		for _, a := range f.Affected {
			switch {
			case f.Allowed || !slices.ContainsFunc(a.Sites, r.isHere):
			case a.Reliance == impact.Direct:
				r.annotate(&readers, level, a.Sites, "This would break", f.title()+"\n"+r.line(a))
			case a.Reliance == impact.Mention && !a.Aside:
				r.annotate(&readers, "warning", a.Sites, "This still names it", f.title())
			}
		}
	}
	// No other line holds a file's text, which could pass for a command.
	r.annotate(&readers, "notice", nil, "Sextant check", strings.Join(append([]string{r.Headline()}, r.footer()...), "\n"))
	return findings.String() + readers.String()
}

// annotate writes one command, for the first of some sites that is in the checked repository.
func (r *Report) annotate(b *strings.Builder, level string, sites []graph.Site, title, message string) {
	b.WriteString("::" + level + " ")
	if i := slices.IndexFunc(sites, r.isHere); i >= 0 {
		b.WriteString("file=" + commandProperty.Replace(sites[i].Path) + ",line=" + strconv.Itoa(max(1, sites[i].Line)) + ",")
	}
	b.WriteString("title=" + commandProperty.Replace(title) + "::" + commandData.Replace(message) + "\n")
}

func (r *Report) isHere(site graph.Site) bool {
	return r.Repository == "" || site.Repository == r.Repository
}
