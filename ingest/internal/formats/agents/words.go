package agents

import (
	"strings"
)

// maxName is longer than a server's name and a tool's together.
const maxName = 256

// word is a run of the characters that names are made of, with its place in a line.
type word struct {
	text       string
	start, end int
	inCode     bool // in a code span or a fenced block
	alone      bool // in backticks or quotes that hold nothing else but its arguments
}

func inName(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("_-.:/*", c) >= 0
}

// wordsOf cuts up a line of Markdown.
func wordsOf(line string, fenced bool) (words []word) {
	inSpan := false
	for i := 0; i < len(line); i++ {
		if line[i] == '`' && (i == 0 || line[i-1] != '`') {
			inSpan = !inSpan
		}
		start := i
		for i < len(line) && inName(line[i]) {
			i++
		}
		if i == start {
			continue
		}
		if text := bare(line[start:i]); text != "" && len(text) <= maxName {
			start += strings.Index(line[start:i], text)
			w := word{text: text, start: start, end: start + len(text), inCode: fenced || inSpan}
			w.alone = start > 0 && i < len(line) && strings.IndexByte("`\"'", line[start-1]) >= 0 && (line[i] == line[start-1] || line[i] == '(')
			words = append(words, w)
		}
		i--
	}
	return words
}

// bare strips a name of punctuation and emphasis, but not of a wildcard.
func bare(text string) string {
	text = strings.TrimRight(text, ".:")
	name := strings.TrimLeft(text, "*")
	for range len(text) - len(name) {
		name = strings.TrimSuffix(name, "*")
	}
	stem := strings.TrimRight(name, "*")
	if len(name)-len(stem) == 1 && strings.LastIndexAny(stem, "_:/") == len(stem)-1 {
		return strings.TrimPrefix(name, "*")
	}
	stem = strings.Trim(stem, ".:-")
	if strings.HasPrefix(stem, "_") && strings.HasSuffix(stem, "_") {
		return strings.Trim(stem, "_")
	}
	return stem
}
