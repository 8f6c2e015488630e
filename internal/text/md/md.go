// Package md writes ingested text, and numbers, into Markdown answers. What it
// returns cannot start a heading, open or close a fence beyond itself, or
// control a terminal.
package md

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	colour      = regexp.MustCompile("\x1b\\[[0-9;]*m")
	fenceLine   = regexp.MustCompile("^ {0,3}(```+|~~~+)([^`]*)$")
	headingLine = regexp.MustCompile(`^((?:[\s>*+-]|\d+[.)])*)(#{1,6}(\s|$)|=+\s*$)`)
	underline   = regexp.MustCompile(`^([\s>]*)(-+)$`)
	lineBreaks  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
)

// printable drops colour codes, and replaces other control characters and bad UTF-8.
func printable(s string) string {
	if strings.Contains(s, "\x1b") {
		s = colour.ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

// Line returns text on one line, to stand anywhere but at a line's start.
func Line(text string) string { return printable(strings.Join(strings.Fields(text), " ")) }

// Brief is [Line], cut to about a number of bytes.
func Brief(text string, bytes int) string { return Clip(Line(Clip(text, 8*bytes)), bytes) }

// Code returns a name as a code span.
func Code(name string) string {
	empty := name == ""
	name = printable(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		}
		return r
	}, name))
	if name == "" && !empty { // two backticks would open a span, and close none
		name = " "
	}
	if !strings.Contains(name, "`") {
		return "`" + name + "`"
	}
	ticks := "``"
	for strings.Contains(name, ticks) {
		ticks += ticks
	}
	return ticks + " " + name + " " + ticks
}

// Quote returns text as a block quote, whose end also ends any fence inside it.
// Headings are escaped, except in fenced code, where they are comments.
func Quote(text string) string {
	var b strings.Builder
	fence, previous := "", "" // what opened the code that a line is in, and the line before
	for line := range strings.SplitSeq(strings.Trim(printable(lineBreaks.Replace(text)), "\n"), "\n") {
		line = strings.TrimRight(line, " \t")
		var marker []string
		if strings.ContainsAny(line, "`~") {
			marker = fenceLine.FindStringSubmatch(line)
		}
		switch {
		case fence != "":
			if marker != nil && strings.HasPrefix(marker[1], fence) && marker[2] == "" {
				fence = ""
			}
		case marker != nil:
			fence = marker[1]
		case strings.ContainsAny(line, "#="):
			line = headingLine.ReplaceAllString(line, `$1\$2`)
		case previous != "" && strings.HasSuffix(line, "-"):
			line = underline.ReplaceAllString(line, `$1\$2`)
		}
		previous = line
		b.WriteString("\n>")
		if line != "" {
			b.WriteString(" " + line)
		}
	}
	return b.String()[1:]
}

// Clip cuts text that is longer than a number of bytes, at the end of a word if
// one is near, and marks the cut with an ellipsis.
func Clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	for bytes > 0 && !utf8.RuneStart(text[bytes]) {
		bytes--
	}
	if space := strings.LastIndexAny(text[:bytes+1], " \n"); space > bytes-24 && space > 0 {
		bytes = space
	}
	if bytes == 0 {
		return ""
	}
	return text[:bytes] + "…"
}
