package describe

import (
	"regexp"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/redact"
)

// mostQuoted is the size of the largest file that is quoted from.
const mostQuoted = 1 << 20

var settings = regexp.MustCompile(`(?i)\.(ya?ml|json|toml|ini|cfg|conf|properties|tfvars|xml)$`)

// HoldsSettings reports whether a path is that of a file which holds values rather than code.
func HoldsSettings(path string) bool { return settings.MatchString(path) }

// FileLines returns the lines of the file that a site lies in, or nil if they may not be quoted. The entity may be
// None. Where the checkout is on another machine, a model's stored SQL stands for its file. Settings
// are never quoted: those of a service or an MCP server may hold a secret under any name.
func (v View) FileLines(id graph.ID, site graph.Site, read func(graph.Site) ([]byte, error)) []string {
	typ := v.Type(id)
	if typ == graph.KindBackend || typ == graph.KindService || typ == graph.KindDocument || (id == graph.None || typ == graph.KindTopic || typ == graph.KindDatabase) && HoldsSettings(site.Path) {
		return nil
	}
	text, err := read(site)
	if err != nil || len(text) > mostQuoted { // the site's path and line still serve
		e := v.Entity(id)
		if e == nil || e.Source != graph.SourceDBT || !strings.HasSuffix(site.Path, ".sql") || e.Properties.Get(graph.KeySQL) == "" {
			return nil
		}
		text = []byte(e.Properties.Get(graph.KeySQL))
	}
	return strings.Split(strings.TrimPrefix(strings.ToValidUTF8(string(text), "?"), "\uFEFF"), "\n")
}

// CodeLine is a line of a file, without its secrets.
type CodeLine struct {
	Number int
	Text   string
}

// Excerpt returns the lines around a line, less the indentation that they share. Blank ones are left out.
func Excerpt(lines []string, line, around int) (excerpt []CodeLine) {
	if line < 1 || line > len(lines) {
		return nil
	}
	// A secret may start well before the lines that are shown. If taking it out joins lines, their numbers would be wrong.
	const context = 100
	from, to := max(0, line-1-around), min(len(lines), line+around)
	start := max(0, from-context)
	window := lines[start:min(len(lines), to+context)]
	clean := strings.Split(redact.Message(redact.Code(strings.Join(window, "\n"))), "\n")
	if len(clean) != len(window) {
		return nil
	}
	indent := mostQuoted
	for i, text := range clean[from-start : to-start] {
		if trimmed := strings.TrimSpace(text); trimmed != "" {
			indent, excerpt = min(indent, strings.Index(text, trimmed)), append(excerpt, CodeLine{from + i + 1, strings.TrimRight(text, " \t\r")})
		}
	}
	for i := range excerpt {
		excerpt[i].Text = excerpt[i].Text[indent:]
	}
	return excerpt
}
