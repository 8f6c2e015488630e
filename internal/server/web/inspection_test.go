package web

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/query"
)

func TestInspectionAccountsForTheAnswer(t *testing.T) {
	e := demo(t).Engine
	for _, budget := range []int{150, 400, 4000} {
		args := map[string]any{"query": "why is this stale", "seed_urns": "user_sessions", "depth": 1, "intent": "debug", "token_budget": budget}
		in, err := inspection(t.Context(), e, args)
		if err != nil {
			t.Fatal(err)
		}
		text, tokens := "", 0
		for _, p := range in.Parts {
			text, tokens = text+p.Text, tokens+p.Tokens
		}
		if want := must(e.Ask(t.Context(), query.Questions[0], args)).Markdown(); text != want || tokens != in.Tokens {
			t.Errorf("budget %d: the parts have %d of %d tokens:\n%s\nwant:\n%s", budget, tokens, in.Tokens, text, want)
		}
		if in.Truncated != (budget < 4000) || in.Truncated != (len(in.Omitted) > 0) {
			t.Errorf("budget %d: truncated %v, with %d omissions", budget, in.Truncated, len(in.Omitted))
		}
		for _, r := range in.Ranked {
			if r.Shown && !strings.Contains(text, r.URN) || r.Why == "" {
				t.Errorf("budget %d: %+v", budget, r)
			}
		}
	}
}
