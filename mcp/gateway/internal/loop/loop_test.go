package loop

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// play makes calls, a word each: a letter for the call, in capitals if it
// writes, and a digit for its result; "." is a pause. It returns what became of
// each: passed (-), warned (w) or refused (R).
func play(script string) (outcomes string) {
	var g Guard
	for word := range strings.FieldsSeq(script) {
		time.Sleep(time.Second)
		switch call := uint64(word[0]); {
		case word == ".":
			time.Sleep(Pause)
		case g.Refuses(call):
			outcomes += "R"
		case g.Record(call, uint64(word[1]), time.Now(), word[0] < 'a') >= WarnAt:
			outcomes += "w"
		default:
			outcomes += "-"
		}
	}
	return outcomes
}

func TestRuns(t *testing.T) {
	for name, c := range map[string][2]string{
		"warned, then refused":      {"a1 a1 a1 a1 a1 a1", "--wwRR"},
		"a write repeats too":       {"A1 A1 A1 A1 A1", "--wwR"},
		"a new result":              {"a1 a1 a1 a2 a2 a1", "--w---"},
		"a pause":                   {"a1 a1 a1 a1 a1 . a1 a1", "--wwR--"},
		"another call that writes":  {"a1 a1 a1 a1 B1 a1 a1 a1", "--ww---w"},
		"another call that reads":   {"a1 a1 b1 a1 c1 a1 a1", "---w-wR"},
		"two writes that alternate": {"A1 B1 A1 B1 A1 B1 A1 B1 A1 B1", "-----wwwwR"},
		"beyond the window":         {"a1 a1 " + strings.Repeat("b1 b2 ", 10) + "a1", strings.Repeat("-", 23)},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := play(c[0]); got != c[1] {
				t.Errorf("%s: got %s, want %s", name, got, c[1])
			}
		})
	}
}

func TestCallsSentTogetherAreNoLoop(t *testing.T) {
	var g Guard
	started := time.Now().Add(-time.Second)
	for range 16 {
		if run := g.Record(1, 1, started, false); run != 1 {
			t.Fatalf("run %d", run)
		}
	}
}
