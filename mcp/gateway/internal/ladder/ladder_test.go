package ladder

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i+1)))
	}
	return b.String()
}

func prose(paragraphs int) string {
	var b strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&b, "An error in the %c%c section is mended by whoever finds it, and is then written down.\n\n", 'a'+i/26, 'a'+i%26)
	}
	return b.String()
}

func TestShortTextIsUntouched(t *testing.T) {
	for _, text := range []string{"a  \n\n\n\x1b[1mb\nb\n", strings.Repeat("語", 7999)} {
		if got, how := Shorten(text, 8000); got != text || how != "" {
			t.Errorf("%.20q became %.20q", text, got)
		}
	}
}

func TestRungs(t *testing.T) {
	log := repeat(1000, "2026-01-31 10:00:00,123 INFO request # served, errors: 0\n")
	items := strings.TrimSuffix(repeat(500, `{"id":#, "big":9007199254740993, "error":null},`), ",")
	for name, c := range map[string]struct {
		text, how string
		has, not  []string
	}{
		"tidy": {"\x1b[31mred\x1b[0m  \n\n\n\n" + repeat(2000, "retrying\n") + "done", "repeated",
			[]string{"red\n\nretrying [2000 times]\ndone"}, nil},
		"diff": {"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,900 +1,900 @@\n" + repeat(450, " before line #\n") + "-old\n+new\n" + repeat(450, " after line #\n"), "diff",
			[]string{"+++ b/f\n@@ -1,900", " before line 449\n before line 450\n-old\n+new\n after line 1\n after line 2\n"}, []string{"line 448", "after line 3"}},
		"array": {"[" + items + `,{"id":0,"error":"quota exceeded"},` + items + "]", "JSON",
			[]string{"1,001 items", "Keys: id, big, error", `{"id":5,`, `{"id":496,`, "9007199254740993", "item 501: ", "quota exceeded"}, []string{`"id":6,`}},
		"array in an object": {`{"next":"page2","data":{"rows":[` + items + `]},"warning":"partial"}`, "JSON",
			[]string{"500 items at data.rows", "page2", "partial"}, nil},
		"csv": {"id,note\n" + repeat(900, "#,\"two\nlines\"\n"), "table", []string{"900 rows", "Columns: id,note", "\n5,", "\n896,"}, []string{"\n6,"}},
		"tsv": {"id\tnote\r\n" + repeat(2000, "#\tnote\r\n"), "table", []string{"2,000 rows"}, nil},
		"log": {log + "ERROR disk full\n" + log + "warning: slow\n" + log, "samples",
			[]string{"1: 2026", "1001: ERROR disk full", "2002: warning: slow", "3002: 2026"}, []string{"did not fit"}},
		"a rare error among common ones": {repeat(3000, "ERROR timeout on shard #\n") + "FATAL out of memory\n" + repeat(3000, "WARN retry #\n"), "samples",
			[]string{"shard 1\n", "FATAL out of memory", "retry 1\n", "did not fit"}, nil},
		"one line": {repeat(9000, "word# ") + "ERROR the cause " + repeat(9000, "other# "), "samples",
			[]string{"1: word1 ", "ERROR the cause", "other9000"}, nil},
		"a traceback": {log + "Traceback (most recent call last):\n" + repeat(20, "  File \"a.py\", line #\n    go()\n") + "socket.timeout\n" + log, "samples",
			[]string{"1002:   File \"a.py\", line 1\n", "line 10\n", "line 20\n1041:     go()\n1042: socket.timeout"}, []string{"request 20 "}},
		"Java's and Go's traces": {log + "java.io.IOException: gone\n\tat a.B.c(B.java:1)\nCaused by: x\n\tat d.E.f(E.java:2)\n" + log +
			"panic: nil map\n\ngoroutine 1 [running]:\nmain.put()\n\t/src/main.go:8\n" + log, "samples", []string{"B.java:1", "E.java:2", "main.put()", "main.go:8"}, nil},
		"rare lines": {repeat(700, "10:00:01 GET /cart status=200 ms=#\n") + "10:00:01 GET /cart status=500 ms=3\n10:00:01 leader changed\n" + repeat(700, "10:00:02 GET /cart status=200 ms=#\n"), "samples",
			[]string{"701: 10:00:01 GET /cart status=500", "702: 10:00:01 leader changed"}, nil},
		"source": {repeat(300, "def handler_#(request):  \n    raise ValueError('#')\n\n\n"), "go on with start_line=",
			[]string{repeat(100, "def handler_#(request):  \n    raise ValueError('#')\n\n\n")}, []string{"…", "handler_300"}},
		"prose":                   {prose(200), "lines 1 to", []string{prose(60)}, []string{"…"}},
		"a failing test's output": {repeat(900, "    collected item #,\n") + "FAILED tests/a.py::b\n", "samples", []string{"FAILED tests"}, nil},
	} {
		got, how := Shorten(c.text, 8000)
		if !strings.Contains(how, c.how) || !Fits(got, 8000) {
			t.Errorf("%s: %d bytes, by %q", name, len(got), how)
		}
		for _, want := range c.has {
			if !strings.Contains(got, want) {
				t.Errorf("%s: lacks %q in\n%s", name, want, got)
			}
		}
		for _, unwanted := range c.not {
			if strings.Contains(got, unwanted) {
				t.Errorf("%s: has %q", name, unwanted)
			}
		}
	}
}

func TestAnyTextFits(t *testing.T) {
	parts := rapid.SampledFrom([]string{"\n", "é語", "…", " ", "ERROR ", "a,b", "[", "1,", "]", "@@ -1 +1 @@\n", "+", "\x1b[1m", "warn #", "x#\n"})
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, part := range rapid.SliceOfN(parts, 1, 12).Draw(t, "parts") {
			text += repeat(rapid.IntRange(1, 900).Draw(t, "times"), part)
		}
		limit := rapid.IntRange(200, 3000).Draw(t, "limit")
		if got, _ := Shorten(text, limit); !Fits(got, limit) || !utf8.ValidString(got) {
			t.Fatalf("%d bytes for a limit of %d: %q", len(got), limit, got)
		}
	})
}

func BenchmarkShorten(b *testing.B) {
	text := repeat(100_000, "2026-01-31 10:00:00 INFO request # was served in time\n")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Shorten(text, 8000)
	}
}
