// Package passage cuts a markdown document into pieces that can be read alone:
// at its headings, and within a long section at its blank lines.
package passage

import (
	"regexp"
	"strings"

	"github.com/sextant/sextant/internal/text/keywords"
)

const (
	// target is the size in bytes past which a section is cut at a blank line.
	target = 1200
	// limit is the size past which a single paragraph or code block is cut too.
	limit = 2 * target
)

// Passage is a part of a document, as it was written.
type Passage struct {
	Heading string // the nearest one above, without its marks
	Text    string
}

var (
	hashed     = regexp.MustCompile(`^#{1,6}(?:[ \t]+(.*?))??(?:[ \t]+#+)?$`)
	underlined = regexp.MustCompile(`^(?:={2,}|-{2,})$`)
)

// Split returns the passages of a document in order. A heading with nothing
// under it makes none, unless it is all there is.
func Split(body string) []Passage {
	body = strings.TrimPrefix(body, "\ufeff")
	s := splitter{body: body}
	var fence string
	var previous string // the line before, if it began a paragraph
	blank, at := true, 0
	for raw := range strings.Lines(body) {
		line, end := strings.TrimSpace(raw), at+len(raw)
		margin := !strings.HasPrefix(raw, "    ") && raw[0] != '\t'
		opened := ""
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case line == "":
			s.paragraph(at)
		case opensFence(line) != "":
			fence = opensFence(line)
		case margin && line[0] == '#' && hashed.MatchString(line):
			s.section(at, end, hashed.FindStringSubmatch(line)[1])
			line = ""
		case margin && previous != "" && underlined.MatchString(line):
			s.section(at-len(previous), end, strings.TrimSpace(previous))
			line = ""
		case blank && margin && !strings.ContainsAny(line[:1], "-*>|"):
			opened = raw
		}
		previous, blank, at = opened, line == "", end
	}
	last := s.heading
	if s.section(at, at, ""); s.passages == nil && last != "" {
		return []Passage{{Text: last}}
	}
	return s.passages
}

func opensFence(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(rest, "`") {
		return ""
	}
	return line[:len(line)-len(rest)]
}

type splitter struct {
	body     string
	heading  string
	start    int // of the passage being gathered
	gap      int // the end of its last whole paragraph
	passages []Passage
}

// paragraph notes that one ends here, and starts a new passage with it if it
// would make the present one too long.
func (s *splitter) paragraph(end int) {
	if end-s.start > target && s.gap > s.start {
		s.emit(s.gap)
	}
	s.gap = end
}

// section ends the present section, and starts the next after its heading.
func (s *splitter) section(end, next int, heading string) {
	s.paragraph(end)
	s.emit(end)
	s.heading, s.start, s.gap = heading, next, next
}

func (s *splitter) emit(end int) {
	for s.start < end {
		text := s.body[s.start:end]
		if len(text) > limit {
			text = shortened(text)
		}
		s.start += len(text)
		if text = strings.TrimLeft(strings.TrimRight(text, " \t\r\n"), "\r\n"); text != "" {
			s.passages = append(s.passages, Passage{s.heading, text})
		}
	}
}

// shortened returns the start of a long text, up to the best break there is.
func shortened(text string) string {
	for _, mark := range []string{"\n", ". ", " "} {
		if i := strings.LastIndex(text[:target], mark); i > target/4 {
			return text[:i+len(mark)]
		}
	}
	return text[:max(1, len(keywords.Clip(text, target)))]
}
