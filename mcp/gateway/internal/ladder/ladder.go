// Package ladder shortens a tool's long result by the gentlest means that makes
// it fit: tidying, thinning a diff, summarising a table, or sampling lines.
// Errors, their traces and rare lines are the last to go. Source code and prose
// are only ever cut at the end.
package ladder

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Fits reports whether text is under a limit, in characters.
func Fits(text string, limit int) bool {
	return len(text) < limit || len(text) < utf8.UTFMax*limit && utf8.RuneCountInString(text) < limit
}

// Shorten returns text in under limit characters, and a few words on what was
// done to it. Text that fits is returned as it is, with no words.
func Shorten(text string, limit int) (short, how string) {
	if Fits(text, limit) {
		return text, ""
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i := range lines {
		lines[i] = tidy(lines[i])
	}
	diff := thinDiff(lines)
	inOrder := diff == "" && readsInOrder(lines)
	if short := fold(lines, limit); short != "" && !inOrder {
		return short, "colours, trailing spaces and repeated lines removed"
	}
	if diff != "" && Fits(diff, limit) {
		return diff, "a diff's changes, with two lines of context"
	}
	// A summary leaves a quarter of the limit unspent: it is for deciding what to read.
	room := limit * 3 / 4
	if !Fits(text, limit+limit/4) {
		if short := summariseJSON(text, room); short != "" && Fits(short, limit) {
			return short, "a summary of JSON"
		}
		sentences := inOrder && strings.Contains(lines[0], ", ")
		if short := summariseCSV(text, room); short != "" && Fits(short, limit) && !sentences {
			return short, "a summary of a table"
		}
	}
	if inOrder {
		return opening(text, limit)
	}
	return sample(lines, room), "first and last lines, errors, warnings, rare lines and samples, by line number"
}

var escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\))`)

func tidy(line string) string {
	if strings.Contains(line, "\x1b") {
		line = escape.ReplaceAllString(line, "")
	}
	return strings.TrimRight(line, " \t\r")
}

// fold joins lines, with each run of equal ones as one. It returns "" if that does not fit.
func fold(lines []string, limit int) string {
	var b strings.Builder
	for i, n := 0, 0; i < len(lines); i += n {
		for n = 1; i+n < len(lines) && lines[i+n] == lines[i]; {
			n++
		}
		if b.Len()+len(lines[i]) > utf8.UTFMax*limit {
			return ""
		}
		if b.WriteString(lines[i]); n > 1 && lines[i] != "" {
			fmt.Fprintf(&b, " [%d times]", n)
		}
		b.WriteByte('\n')
	}
	if !Fits(b.String(), limit) {
		return ""
	}
	return b.String()
}

var hunk = regexp.MustCompile(`^@@+ -\d+(,\d+)? .*@@`)

// thinDiff drops a unified diff's context beyond two lines. It returns "" for other text.
func thinDiff(lines []string) string {
	const context = 2
	changed := func(i int) bool {
		return i >= 0 && i < len(lines) && lines[i] != "" && strings.ContainsAny(lines[i][:1], "+-")
	}
	var b strings.Builder
	isDiff, inHunk, skipping := false, false, false
	for i, line := range lines {
		keep := true
		switch {
		case strings.HasPrefix(line, "@@") && hunk.MatchString(line):
			isDiff, inHunk = true, true
		case inHunk && (line == "" || line[0] == ' '):
			keep = false
			for d := 1; d <= context; d++ {
				keep = keep || changed(i-d) || changed(i+d)
			}
		case !changed(i) && !strings.HasPrefix(line, `\`):
			inHunk = false
		}
		if keep {
			b.WriteString(line + "\n")
		} else if !skipping {
			b.WriteString(" …\n")
		}
		skipping = !keep
	}
	if !isDiff {
		return ""
	}
	return b.String()
}

// Excerpt returns about width bytes of a line, around a position in it.
func Excerpt(line string, at, width int) string {
	if len(line) <= width {
		return line
	}
	start := max(0, min(at-width/3, len(line)-width))
	end := start + width
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	for end > start && end < len(line) && !utf8.RuneStart(line[end]) {
		end--
	}
	text := line[start:end]
	if start > 0 {
		text = "…" + text
	}
	if end < len(line) {
		text += "…"
	}
	return text
}
