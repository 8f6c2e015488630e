package assemble

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

var standard = sync.OnceValue(func() *Tokenizer {
	t, _ := NewTokenizer("")
	return t
})

var fragments = []string{"user", "Sessions", "HTTP", "_", " ", "  ", "\n", "\n\n", "\r\n", "\t", ":", "/", ".", "`", "'", "'s", "'LL", "123", "4",
	"é", "e\u0301", "订单", "。", "🙂", "→", "…", "\u00a0", "<|endoftext|>", "- ", "> ", "#", "٣", "²", "$", "ǅ"}

func randomText(r *rand.Rand, pieces int) string {
	var b strings.Builder
	for range r.IntN(pieces + 1) {
		b.WriteString(fragments[r.IntN(len(fragments))])
	}
	return b.String()
}

func TestCountAgreesWithTiktoken(t *testing.T) {
	other, err := NewTokenizer("o200k_base")
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for _, tokenizer := range []*Tokenizer{standard(), other} {
		for range 3000 {
			text := randomText(r, 12)
			if got, want := tokenizer.Count(text), len(tokenizer.encoding().EncodeOrdinary(text)); got != want {
				t.Fatalf("%q: got %d, want %d", text, got, want)
			}
		}
	}
	if _, err := NewTokenizer("gpt"); err == nil {
		t.Error("an unknown tokenizer was accepted")
	}
}

func TestUnbrokenRunIsNeverUndercounted(t *testing.T) {
	if got := standard().Count(strings.Repeat("ab", 500_000)); got != 1_000_000 {
		t.Errorf("got %d", got)
	}
}

func TestPackShowsTheBestAndCountsTheRest(t *testing.T) {
	page := func() *Page {
		p := &Page{Head: []string{"# 203 things"}, Beyond: map[string]int{"job": 3}, Fetch: func() string { return "Ask again." }}
		var last *Item
		for i := range 200 {
			last = p.Add(Item{Section: "Tables", Text: fmt.Sprint("- table ", i), Kind: "table", Needs: []*Item{last}})
		}
		p.Add(Item{Extends: last, Text: ": the last"})
		return p
	}
	got := standard().Pack(page(), 100)
	shown := strings.Count(got.Text, "- table")
	if !strings.HasPrefix(got.Text, "# 203 things\n\n## Tables\n- table 0\n- table 1\n") || shown < 10 ||
		!strings.HasSuffix(got.Text, fmt.Sprintf("\nTruncated: yes\nLeft out: %d tables, 3 jobs. Ask again.\n", 200-shown)) {
		t.Errorf("got %s", got.Text)
	}
	whole := page()
	whole.Beyond = nil
	got = standard().Pack(whole, 4000)
	if got.Truncated || !strings.HasSuffix(got.Text, "- table 199: the last\n\nTruncated: no\n") {
		t.Errorf("got %s", got.Text)
	}
	if again := standard().Pack(whole, got.Tokens); again != got {
		t.Errorf("an answer that fits exactly was cut:\n%s", again.Text)
	}
}

func FuzzPackKeepsItsBudget(f *testing.F) {
	for seed := range uint64(150) {
		f.Add(seed, uint16(seed*seed%900), "text")
	}
	standard().encoding() // loading should not count as one input's time
	f.Fuzz(func(t *testing.T, seed uint64, extra uint16, text string) {
		r := rand.New(rand.NewPCG(seed, 0))
		text = strings.ToValidUTF8(text, "")
		p := &Page{Head: []string{"# 7 things" + randomText(r, 200), text}}
		var items []*Item
		for range r.IntN(40) {
			item := Item{Section: fmt.Sprint(r.IntN(3)), Text: randomText(r, 80) + text, Kind: randomText(r, 9), Elastic: r.IntN(3) == 0}
			if r.IntN(4) == 0 {
				item.Fuller = item.Text + randomText(r, 20)
			}
			if len(items) > 0 && r.IntN(3) == 0 {
				item.Extends = items[r.IntN(len(items))]
			}
			items = append(items, p.Add(item))
		}
		budget := MinBudget + int(extra)
		got := standard().Pack(p, budget)
		tokens := len(standard().encoding().EncodeOrdinary(got.Text))
		if tokens > budget || !utf8.ValidString(got.Text) || !strings.HasPrefix(got.Text, "# 7 things") || !strings.Contains(got.Text, "\nTruncated: ") {
			t.Errorf("%d tokens in a budget of %d:\n%s", tokens, budget, got.Text)
		}
	})
}
