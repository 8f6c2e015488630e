package wire

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// Output returns what a child last printed besides messages, to end an error with, or "".
func (s *Session) Output() string {
	t, ok := s.transport.(*stdio)
	if !ok {
		return ""
	}
	lines := strings.FieldsFunc(s.handler.Redact(t.output.String()), func(r rune) bool { return r == '\n' || r == '\r' })
	for i, l := range lines {
		lines[i] = clip(l, 240)
	}
	if len(lines) == 0 {
		return ""
	}
	// Node prints the cause above a long stack, and Python below it.
	shown := lines[max(0, len(lines)-8):]
	for i := len(lines) - len(shown) - 1; i >= max(0, len(lines)-40); i-- {
		if errorLine.MatchString(lines[i]) {
			shown = append([]string{lines[i], "…"}, shown...)
			break
		}
	}
	return "; it last printed:\n  " + strings.Join(shown, "\n  ")
}

var (
	errorLine = regexp.MustCompile(`^(\w*Error\b|panic:|fatal\b)`)
	controls  = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`)
)

// clip shortens a line and makes it safe for a terminal.
func clip(text string, length int) string {
	if text = controls.ReplaceAllString(text, ""); len(text) > length {
		text = text[:length] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 16 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text = append(t.text, p[max(0, len(p)-2*keep):]...); len(t.text) >= 2*keep {
		t.text, t.cut = append(t.text[:0], t.text[len(t.text)-keep:]...), true
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := t.text
	if t.cut { // half a secret would not be recognised
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return string(text)
}
