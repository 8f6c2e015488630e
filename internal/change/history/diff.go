package history

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sextant/sextant/internal/text/md"
)

// Rewrite is a whole text before and after a change.
type Rewrite struct{ Was, Now string }

// DiffLine is a line of a diff. Was and Now are its numbers in the two texts, and 0 in the one that lacks it.
type DiffLine struct {
	Was, Now int
	Text     string
}

// Hunks returns every line that differs, with three lines around each run of them.
func (r Rewrite) Hunks() (hunks [][]DiffLine, _ error) {
	unified, err := udiff.ToUnifiedDiff("", "", r.Was, udiff.Lines(r.Was, r.Now), 3)
	shift := 0 // how many more lines the new text has had so far
	for _, hunk := range unified.Hunks {
		var lines []DiffLine
		at := hunk.FromLine
		for _, line := range hunk.Lines {
			l := DiffLine{at, at + shift, strings.TrimRight(line.Content, "\r\n")}
			switch line.Kind {
			case udiff.Delete:
				l.Now, at, shift = 0, at+1, shift-1
			case udiff.Insert:
				l.Was, shift = 0, shift+1
			default:
				at++
			}
			lines = append(lines, l)
		}
		hunks = append(hunks, lines)
	}
	return hunks, err
}

// ShortDiff gives the first few lines that differ, marked with - and +.
func ShortDiff(was, now string) string {
	was, now = diffable(was), diffable(now)
	unified, err := udiff.ToUnifiedDiff("", "", was, udiff.Lines(was, now), 0)
	if err != nil {
		return "(the texts could not be compared: " + err.Error() + ")"
	}
	var lines []string
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			if mark := map[udiff.OpKind]string{udiff.Delete: "- ", udiff.Insert: "+ "}[line.Kind]; mark != "" {
				lines = append(lines, mark+md.Clip(strings.TrimSpace(line.Content), lineBytes))
			}
		}
	}
	if len(lines) > diffLines {
		lines = append(lines[:diffLines], "… and "+md.Count(len(lines)-diffLines, "more line"))
	}
	return strings.Join(lines, "\n")
}

// diffable gives each sentence of a long line a line of its own, so that clipping does not hide a change near its end.
func diffable(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if line = strings.TrimSuffix(line, "\n"); len(line) > lineBytes {
			line = strings.ReplaceAll(line, ". ", ".\n")
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
