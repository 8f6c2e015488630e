package assemble

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/clip"
	"github.com/sextant/sextant/internal/text/md"
)

// MinBudget is the least budget in which [Tokenizer.Pack] keeps its promise.
const MinBudget = 100

const (
	// minElastic is the least room in which the start of a text is worth showing.
	minElastic = 24
	// joinSlack is how many fewer tokens than their sum items may well have when joined.
	joinSlack = 16
)

// Packed is a rendered answer.
type Packed struct {
	Text      string
	Tokens    int
	Truncated bool
}

// Pack renders a page in at most budget tokens, as valid UTF-8 if its texts are.
func (t *Tokenizer) Pack(p *Page, budget int) Packed {
	k := packer{Tokenizer: t, page: p, kinds: min(12, max(2, budget/50))}
	k.head = strings.Join(p.Head, "\n") + "\n"
	room := budget - t.Count(k.head)

	// The foot's length depends on what is shown, so pack once to learn it.
	_, spare := k.fill(room)
	foot, _ := p.foot(k.kinds)
	if t.Count(foot) <= spare+joinSlack {
		if packed := k.render(); packed.Tokens <= budget {
			return packed
		}
	}
	taken, _ := k.fill(room - t.Count(foot) - 8)
	if longer, _ := p.foot(k.kinds); t.Count(longer) > t.Count(foot)+8 { // only now is anything left out
		taken, _ = k.fill(room - t.Count(longer) - 8)
	}
	// Items are counted one by one, and may count otherwise when joined.
	for _, it := range slices.Backward(taken) {
		if packed := k.render(); packed.Tokens <= budget {
			return packed
		}
		it.shown = ""
	}
	if packed := k.render(); packed.Tokens <= budget {
		return packed
	}
	return k.bare(budget)
}

type packer struct {
	*Tokenizer
	page  *Page
	head  string
	kinds int
}

// fill shows the items that fit in room, and returns them in order with the room that is left.
func (k *packer) fill(room int) (taken []*Item, spare int) {
	opened := map[string]bool{}
	for _, it := range k.page.items {
		it.shown = ""
	}
	for _, it := range k.page.items {
		if room <= 0 || !it.wanted() {
			continue
		}
		free, end := room, ""
		if it.Extends == nil {
			end = "\n"
			if !opened[it.Section] {
				free -= k.Count(heading(it.Section))
			}
		}
		text := it.Text
		cost := free + 1
		if len(text) <= free*clip.BytesPerToken {
			if it.cost == 0 {
				it.cost = k.Count(text + end)
			}
			cost = it.cost
		}
		if cost > free && it.Elastic && free >= minElastic {
			text = k.cut(text, free-1)
			cost = k.Count(text + end)
		}
		if cost <= free && text != "" {
			it.shown, room = text, free-cost
			opened[it.Section] = opened[it.Section] || it.Extends == nil
			taken = append(taken, it)
		}
	}
	for _, it := range taken {
		if it.Fuller == "" || len(it.Fuller)-len(it.shown) > room*clip.BytesPerToken {
			continue
		}
		if extra := k.Count(it.Fuller) - k.Count(it.shown); extra <= room {
			it.shown, room = it.Fuller, room-extra
		}
	}
	return taken, room
}

func (k *packer) render() Packed {
	foot, truncated := k.page.foot(k.kinds)
	text := k.head + k.page.body() + foot
	return Packed{text, k.Count(text), truncated}
}

// bare is the answer when not even the head and the foot fit whole.
func (k *packer) bare(budget int) Packed {
	foot, truncated := k.page.foot(2)
	if !truncated {
		foot = "\nTruncated: yes\nRaise token_budget.\n"
	}
	foot = k.cut(foot, budget/2)
	for room := budget - k.Count(foot); ; room-- {
		text := k.cut(strings.TrimSuffix(k.head, "\n"), room) + "\n" + foot
		if tokens := k.Count(text); tokens <= budget || room <= 0 {
			return Packed{text, tokens, true}
		}
	}
}

// cut returns as much of the start of text as fits in a number of tokens.
func (t *Tokenizer) cut(text string, tokens int) string {
	return clip.Start(text, tokens, t.Count, md.Clip)
}

// MostLines is more lines than a budget can hold, so that a long list can be counted
// rather than written out only to be dropped.
func MostLines(budget int) int { return budget/7 + 1 }
