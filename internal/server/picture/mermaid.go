package picture

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/sextant/sextant/internal/text/md"
)

// Mermaid returns a lineage as a flowchart. A traced column's path is in thick lines.
func Mermaid(l *Lineage) string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for i, n := range l.Nodes {
		lines := append([]string{title(n), subtitle(n)}, rows(n)...)
		if hidden := n.Upstream.Count + n.Downstream.Count; hidden > 0 {
			lines[1] += " · " + md.Number(hidden) + " more beyond"
		}
		for j := range lines {
			lines[j] = label(lines[j])
		}
		fmt.Fprintf(&b, "  %s(\"%s\")", name(i), strings.Join(lines, "<br/>"))
		if class := tone(n); class != "" {
			b.WriteString(":::" + class)
		}
		b.WriteByte('\n')
	}
	drawn := map[pair]bool{}
	for _, e := range l.Edges {
		arrow := "-->"
		if e.Light == Traced {
			arrow = "==>"
		} else if e.Inferred || e.Light == Possible {
			arrow = "-.->"
		}
		if !drawn[pair{e.From, e.To}] {
			drawn[pair{e.From, e.To}] = true
			fmt.Fprintf(&b, "  %s %s %s\n", name(e.From), arrow, name(e.To))
		}
	}
	b.WriteString(`  classDef bad fill:#fef1f1,stroke:#c0262d,color:#171b26
  classDef warn fill:#fff6e2,stroke:#8f5600,color:#171b26
  classDef idle stroke-dasharray:4 3
  style n0 stroke-width:3px
`)
	return b.String()
}

// label writes as an entity code each sign that Mermaid, Markdown or HTML could take for its own.
func label(text string) string {
	var b strings.Builder
	for _, r := range plain(text) {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/", r) ||
			r == '_' && !strings.HasPrefix(text, "_") && !strings.Contains(text, " _") {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
