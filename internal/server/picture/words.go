package picture

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sextant/sextant/internal/text/md"
)

const (
	textInset = 62   // the part of a node's width that its title cannot use
	rowInset  = 26   // and that a row cannot
	smallText = 0.86 // the size of a subtitle, as a share of a title's
)

func title(n Node) string {
	if n.Count > 0 {
		return md.Count(n.Count, "more "+plain(cmp.Or(strings.ReplaceAll(n.Type, "_", " "), "entity")))
	}
	return plain(n.Name)
}

func subtitle(n Node) string {
	parts := []string{strings.ReplaceAll(n.Type, "_", " "), cmp.Or(strings.ToLower(n.Condition), n.Source)}
	switch {
	case n.Troubled > 0:
		return md.Number(n.Troubled) + " with problems"
	case n.Count > 0:
		return "folded"
	case n.Placeholder:
		parts[1] = "placeholder"
	}
	return plain(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " · "))
}

// rows returns the lines under a node's head: its traced columns, or the first few and a count.
func rows(n Node) []string {
	if len(n.Columns) <= fewRows {
		return n.Columns
	}
	return append(slices.Clone(n.Columns[:fewRows-1]), "and "+md.Number(len(n.Columns)-fewRows+1)+" more")
}

// plain makes a name fit for one line of XML.
func plain(text string) string {
	return strings.NewReplacer("\ufffe", "", "\uffff", "").Replace(md.Brief(text, 400))
}

// textWidth estimates a title's width, a little generously, since the viewer chooses the font.
func textWidth(text string) (w float64) {
	for _, r := range text {
		w += runeWidth(r)
	}
	return w
}

func isWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

func monoWidth(r rune) float64 {
	if isWide(r) {
		return 12.5
	}
	return 7.3
}

// runeWidth is at least a letter's width in the bold of DejaVu Sans, which is the widest font that viewers commonly fall back on.
func runeWidth(r rune) float64 {
	switch {
	case isWide(r) || strings.ContainsRune("MWmw@…%", r):
		return 14.4
	case strings.ContainsRune("iljI.,:;|' ·", r):
		return 5.2
	case strings.ContainsRune("ftr-/_()!", r):
		return 6.5
	case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
		return 9.3
	default:
		return 11.2
	}
}

// fit shortens text to a width. It drops the middle, since names often share a start or an end.
func fit(text string, room float64, widthOf func(rune) float64) string {
	runes, total := []rune(text), 0.0
	for _, r := range runes {
		total += widthOf(r)
	}
	if total <= room+0.01 {
		return text
	}
	head, tail := len(runes)/2, len(runes)/2
	for total += widthOf('…'); total > room && head > 0 && tail < len(runes); {
		if head > len(runes)-tail {
			head--
			total -= widthOf(runes[head])
		} else {
			total -= widthOf(runes[tail])
			tail++
		}
	}
	return string(runes[:head]) + "…" + string(runes[tail:])
}

// Tone names the colour of a [describe.Card]'s Condition: bad, warn, idle, or "" for none.
func Tone(condition string) string {
	switch condition {
	case "":
		return ""
	case "FAILING", "FAILING TEST":
		return "bad"
	case "SKIPPED":
		return "idle"
	default:
		return "warn"
	}
}

func tone(n Node) string {
	if n.Troubled > 0 {
		return "bad"
	}
	return Tone(n.Condition)
}
