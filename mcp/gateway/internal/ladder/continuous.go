package ladder

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sextant/sextant/internal/text/md"
)

// judgedLines is how many lines, spread over a text, decide what kind it is.
const judgedLines = 400

var (
	logLine = regexp.MustCompile(`^\W{0,3}(\S+[ \t|]+){0,4}\W?(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\d\d:\d\d:\d\d|\d\d/\w{3}/\d{4}:)|^\W{0,3}(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|PASS|FAIL)\b`)
	// report starts a line in which a program tells of a failure.
	report = regexp.MustCompile(`^(Traceback \(most recent|panic: |goroutine \d+ \[|(--- )?FAIL(ED)?\b|E {3}|ERROR\b|FATAL\b|npm (ERR!|error)|error(\[\w+\])?: |Exception in thread|[\w./-]+[:(]\d+[:,\d)]* (fatal )?error\b|\s+at \S.*:\d+\)?$)`)
)

// readsInOrder reports whether text is source code or prose, of which scattered lines are of no use.
func readsInOrder(lines []string) bool {
	var judged, logged, code, bytes, prose int
	kinds := map[string]bool{}
	for i := 0; i < len(lines); i += len(lines)/judgedLines + 1 {
		line := lines[i]
		if line == "" {
			continue
		}
		judged, bytes = judged+1, bytes+len(line)
		switch {
		case logLine.MatchString(md.Clip(line, 120)):
			logged++
		case strings.ContainsAny(line[:1], " \t#<") || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "--") || strings.ContainsAny(line[len(line)-1:], "{};:,(>"):
			code++
			fallthrough
		default:
			if kind := withoutNumbers(md.Clip(line, lineWidth)); isSentence(line) && !kinds[kind] {
				kinds[kind], prose = true, prose+len(line)
			}
		}
	}
	if logged*5 >= judged || code*5 < judged*2 && prose*5 < bytes*3 {
		return false
	}
	// A build's or a test's output may look like either. It tells of failures outside any block of code.
	fenced := false
	for _, line := range lines {
		if fenced = fenced != strings.HasPrefix(line, "```"); !fenced && report.MatchString(md.Clip(line, lineWidth)) {
			return false
		}
	}
	return true
}

func isSentence(line string) bool {
	var letters, others int
	for _, r := range line {
		if unicode.IsLetter(r) || r == ' ' {
			letters++
		} else {
			others++
		}
	}
	return letters >= 30 && letters >= 6*others
}

// opening returns the start of a text, untouched and in under limit characters, and says how to read on.
func opening(text string, limit int) (short, how string) {
	end := 0
	for n := 1; n < limit; n++ {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	total := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if last := strings.LastIndexByte(text[:end], '\n'); last > end/2 {
		shown := strings.Count(text[:last+1], "\n")
		return text[:last+1], fmt.Sprintf("lines 1 to %d of %d, unchanged; go on with start_line=%d", shown, total, shown+1)
	}
	return text[:end], fmt.Sprintf("its start, unchanged, to within line %d of %d", strings.Count(text[:end], "\n")+1, total)
}
