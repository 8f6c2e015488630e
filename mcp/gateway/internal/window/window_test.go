package window

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sextant/sextant/assemble"
)

var (
	tokenizer, _ = assemble.NewTokenizer("")
	next         = regexp.MustCompile(`Next: .*start_line=(\d+)(?:, start_char=(\d+))?`)
	fenced       = regexp.MustCompile("(?s)\n```+\n(.*)\n```+\n")
)

// read follows an answer's directions to the end, and returns what each showed.
func read(t *testing.T, text string, r Request) (parts []string) {
	t.Helper()
	for len(parts) < 1000 {
		answer, err := Show(tokenizer, "sp_0123456789ab", text, r)
		if n := tokenizer.Count(answer); err != nil || n > r.Budget || !fenced.MatchString(answer) {
			t.Fatalf("%d tokens for %+v, %v:\n%s", n, r, err, answer)
		}
		parts = append(parts, fenced.FindStringSubmatch(answer)[1])
		m := next.FindStringSubmatch(answer)
		if m == nil {
			return parts
		}
		r.StartLine, _ = strconv.Atoi(m[1])
		r.StartChar, _ = strconv.Atoi(m[2])
	}
	t.Fatal("the directions do not end")
	return nil
}

func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i+1)
	}
	return b.String()
}

func TestPagesMakeUpTheOriginal(t *testing.T) {
	for _, budget := range []int{100, 700} {
		lines := numbered(200, "line %d  \r\n\n```\n")
		if got := strings.Join(read(t, lines, Request{Budget: budget}), "\n") + "\n"; got != lines {
			t.Errorf("got %q", got)
		}
		line := numbered(400, `{"語":%d},`)
		if got := strings.Join(read(t, line, Request{Budget: budget}), ""); got != line {
			t.Errorf("got %q", got)
		}
	}
}

func TestWindows(t *testing.T) {
	text := numbered(100, "Line %d (x\n")
	for want, r := range map[string]Request{
		"Line 7 (x\nLine 8 (x":             {StartLine: 7, MaxLines: 2},
		"Line 100 (x":                      {StartLine: -1},
		"10: Line 10 (x\n100: Line 100 (x": {Grep: `line 10+ `},
		"55: Line 55 (x":                   {Grep: `55 (x`},
	} {
		if r.Budget = 4000; read(t, text, r)[0] != want {
			t.Errorf("%+v shows %q", r, read(t, text, r)[0])
		}
	}
	if _, err := Show(tokenizer, "it", text, Request{StartLine: 101, Budget: 100}); err == nil {
		t.Error("a line past the end was shown")
	}
	if answer, _ := Show(tokenizer, "it", text, Request{Grep: "absent", Budget: 100}); !strings.Contains(answer, "0 places") {
		t.Error(answer)
	}
}

func TestGrepInOneLine(t *testing.T) {
	line := numbered(20, strings.Repeat("hay ", 500)+"NEEDLE%d. ")
	got := strings.Join(read(t, line, Request{Grep: "needle", Budget: 400}), "\n")
	for i := range 20 {
		if n := strings.Count(got, fmt.Sprintf("NEEDLE%d.", i+1)); n != 1 {
			t.Errorf("needle %d is shown %d times", i+1, n)
		}
	}
}
