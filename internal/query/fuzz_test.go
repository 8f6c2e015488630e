package query

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/sextant/sextant/assemble"
)

// Any arguments get an answer inside its budget, or an error that the asker can mend.
func FuzzAsk(f *testing.F) {
	for which := range Questions {
		f.Add(uint8(which), uint16(0), "orders", "2", "1")
		f.Add(uint8(which), uint16(300), "orders#id", `["a,b"]`, "1e99")
		f.Add(uint8(which), uint16(9), `[{"type":"table"}]`, "rename id to key", "2 days ago")
	}
	e := engine(f, shop(f))
	tokenizer().Count("a") // loads the vocabulary, which the time allowed for one input should not cover
	f.Fuzz(func(t *testing.T, which uint8, extra uint16, first, second, third string) {
		q, budget := Questions[int(which)%len(Questions)], assemble.MinBudget+int(extra)
		if q.Writes || !utf8.ValidString(first+" "+second+" "+third) { // no transport lets such text through
			return
		}
		for i := range q.Params {
			args := map[string]any{q.Params[i].Name: second, q.Params[(i+int(extra))%len(q.Params)].Name: third}
			args[q.Params[0].Name], args[budgetParam.Name] = first, budget
			a, err := e.Ask(t.Context(), q, args)
			if err != nil {
				if _, mendable := errors.AsType[*Error](err); !mendable || !utf8.ValidString(err.Error()) {
					t.Fatalf("%s %q: %q", q.Tool, args, err)
				}
				continue
			}
			_, err = json.Marshal(a)
			if text := a.Markdown(); err != nil || !utf8.ValidString(text) || tokenizer().Count(text) > budget {
				t.Fatalf("%s %q: %d tokens, %v:\n%s", q.Tool, args, tokenizer().Count(text), err, text)
			}
		}
	})
}

// A duration never lies ahead, and a time means the same whenever it is asked and once it is written out.
func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"90m", "-1h", "last 999999 months", "Yesterday", "2026-03-01", "2026-03-01 09:30:00 02:00", "2026-03-01t09:30:00.5 UTC"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, ok := ParseTime(text, noon)
		later, _ := ParseTime(text, noon.Add(day))
		switch {
		case !ok:
		case !later.Equal(got):
			if got.After(noon) || later.Sub(got) != day {
				t.Errorf("got %v, and a day later %v", got, later)
			}
		default:
			again, ok := ParseTime(got.Format(time.RFC3339Nano), noon)
			if _, offset := got.Zone(); max(offset, -offset) < 24*3600 && (!ok || again.Unix() != got.Unix()) {
				t.Errorf("%v reads back as %v", got, again)
			}
		}
	})
}

// A change names only what its text does, and its plainest spelling means the same.
func FuzzParseChange(f *testing.F) {
	for _, seed := range []string{"remove the column id", "rename a->b", "make-required: 'limit'", "drop column", "remove_parameter path"} {
		f.Add(seed)
	}
	plain := map[string]string{"removing": "remove ", "renaming": "rename ", "requiring": "require "}
	f.Fuzz(func(t *testing.T, text string) {
		verb, name, err := parseChange(text)
		if err != nil {
			return
		}
		verbAgain, nameAgain, err := parseChange(plain[verb] + name)
		if err != nil || verbAgain != verb || nameAgain != name || name != "to" && !strings.Contains(text, name) {
			t.Errorf("got %s %q, then %s %q and %v", verb, name, verbAgain, nameAgain, err)
		}
	})
}
