// Package window shows part of a long text, byte for byte and within a token
// budget: a run of lines, or those that match a pattern. It says how to read
// on, also where the text is a single line.
package window

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/clip"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/ladder"
)

const (
	// reserve is the tokens for the fence and the foot.
	reserve    = 48
	matchWidth = 400
)

// Request says what to show. Lines and characters count from 1, and 0 means "unset".
type Request struct {
	Grep      string
	StartLine int
	StartChar int // within the first line
	MaxLines  int
	Budget    int
}

// Show renders part of a text under a title.
func Show(t *assemble.Tokenizer, title, text string, r Request) (string, error) {
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if r.StartLine < 0 {
		r.StartLine += total + 1
	}
	if r.StartLine = max(1, r.StartLine); r.StartLine > total {
		return "", fmt.Errorf("start_line is %d, and %s has %s", r.StartLine, title, md.Count(total, "line"))
	}
	if r.MaxLines <= 0 {
		r.MaxLines = len(text) + 1
	}
	w := window{t: t, Request: r, total: total, rest: text}
	w.page.Head = []string{fmt.Sprintf("# %s: %s, %s", title, md.Count(total, "line"), md.Count(utf8.RuneCountInString(text), "character"))}
	for range r.StartLine - 1 {
		_, w.rest, _ = strings.Cut(w.rest, "\n")
	}
	if r.Grep != "" {
		w.grep()
	} else {
		w.lines()
	}
	return t.Pack(&w.page, r.Budget).Text, nil
}

type window struct {
	Request
	t     *assemble.Tokenizer
	page  assemble.Page
	total int
	rest  string // the text from StartLine on
}

func (w *window) room() int { return w.Budget - w.t.Count(strings.Join(w.page.Head, "\n")) - reserve }

// fitting returns the longest start of text that is within a number of tokens.
func (w *window) fitting(text string, tokens int) string {
	return clip.Start(text, tokens, w.t.Count, func(text string, n int) string {
		for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
			n--
		}
		return text[:n]
	})
}

// show adds text inside a fence that it cannot close.
func (w *window) show(text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	w.page.Add(assemble.Item{Text: fence + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence, Kind: "window"})
}

func (w *window) lines() {
	skipped := 0
	for ; skipped < w.StartChar-1 && w.rest != "" && w.rest[0] != '\n'; skipped++ {
		_, size := utf8.DecodeRuneInString(w.rest)
		w.rest = w.rest[size:]
	}
	end, n := 0, 0
	for line := range strings.Lines(w.rest) {
		if end, n = end+len(line), n+1; n == w.MaxLines || end > w.Budget*clip.BytesPerToken {
			break
		}
	}
	const position = 12 // tokens, for the line that is added to the head
	text := w.fitting(w.rest[:end], w.room()-position)
	if whole := strings.LastIndexByte(text, '\n'); len(text) < end && whole >= 0 {
		text = text[:whole+1]
	}
	last := w.StartLine + strings.Count(strings.TrimSuffix(text, "\n"), "\n")
	w.page.Head = append(w.page.Head, fmt.Sprintf("Lines %d to %d:", w.StartLine, last))
	w.show(text)
	w.page.Beyond = map[string]int{"line": w.total - last}
	next := fmt.Sprintf("Next: start_line=%d.", last+1)
	if len(text) < end && !strings.HasSuffix(text, "\n") {
		w.page.Beyond["end of a line"] = 1
		next = fmt.Sprintf("Next: start_line=%d, start_char=%d.", last, skipped+utf8.RuneCountInString(text)+1)
	}
	w.page.Fetch = func() string { return next }
}

// match is a line that matches, or one place in a long line.
type match struct {
	text string
	next string // the arguments that start at it
}

func (w *window) grep() {
	pattern, err := regexp.Compile("(?i)" + w.Grep)
	if err != nil {
		pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(w.Grep, "?")))
		w.page.Head = append(w.page.Head, "Note: grep is no valid regular expression, so it was taken as plain text.")
	}
	var matches []match
	total, number := 0, w.StartLine-1
	found := func(m func() match) {
		if total++; len(matches) <= min(w.MaxLines, w.Budget/3) {
			matches = append(matches, m())
		}
	}
	for line := range strings.Lines(w.rest) {
		number++
		line = strings.TrimRight(line, "\r\n")
		if len(line) <= matchWidth {
			if pattern.MatchString(line) {
				found(func() match {
					return match{fmt.Sprintf("%d: %s\n", number, line), fmt.Sprintf("start_line=%d", number)}
				})
			}
			continue
		}
		char, counted, covered := 1, 0, 0
		for _, at := range pattern.FindAllStringIndex(line, -1) {
			char, counted = char+utf8.RuneCountInString(line[counted:at[0]]), at[0]
			if at[0] < covered || number == w.StartLine && char < w.StartChar {
				continue
			}
			covered = at[0] + matchWidth/2
			found(func() match {
				return match{fmt.Sprintf("%d, char %d: %s\n", number, char, ladder.Excerpt(line, at[0], matchWidth)),
					fmt.Sprintf("start_line=%d, start_char=%d", number, char)}
			})
		}
	}
	w.showMatches(matches, total)
}

func (w *window) showMatches(matches []match, total int) {
	summary := fmt.Sprintf("%s matching %s", md.Count(total, "place"), md.Code(md.Clip(w.Grep, 60)))
	if w.StartLine > 1 || w.StartChar > 1 {
		summary += fmt.Sprintf(", from line %d on", w.StartLine)
	}
	w.page.Head = append(w.page.Head, summary+".")
	var b strings.Builder
	shown, room := 0, w.room()
	for ; shown < min(len(matches), w.MaxLines); shown++ {
		text := matches[shown].text
		if w.t.Count(text) > room && shown > 0 {
			break
		}
		text = w.fitting(text, room)
		room -= w.t.Count(text)
		b.WriteString(text)
	}
	if total > 0 {
		w.show(b.String())
	}
	if shown < len(matches) {
		w.page.Beyond = map[string]int{"place": total - shown}
		w.page.Fetch = func() string { return "Next: the same grep with " + matches[shown].next + "." }
	}
}
