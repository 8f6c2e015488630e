package assemble

import (
	"maps"
	"strings"

	"github.com/sextant/sextant/internal/text/md"
)

// Page is all that an answer could say. Its texts are Markdown in which the
// caller has already made ingested text harmless.
type Page struct {
	// Head opens the answer, a line each, totals first. It is cut only if the
	// budget holds nothing else.
	Head []string
	// Beyond counts, by kind, what belongs to the answer but is not among the items.
	Beyond map[string]int
	// Fetch says how to get what was left out. It may ask items if they are shown.
	Fetch func() string

	sections []string
	items    []*Item
}

// Item is something that is shown or left out.
type Item struct {
	// Section is the heading that it stands under; "" is the top of the page.
	Section string
	// Text is one or more lines. If Extends is set, it instead goes on from the
	// end of that item, and is shown only with it.
	Text    string
	Extends *Item
	// Needs lists earlier items without which it is not shown. Nil ones are ignored.
	Needs []*Item
	// Kind is what it is counted as when left out, such as "table". With none,
	// leaving it out is no truncation.
	Kind string
	// Fuller, if set, takes the place of Text when room is left after all items.
	Fuller string
	// Elastic lets the end of the text be cut off to make it fit. Then anything
	// short of the fullest text is a truncation.
	Elastic bool

	shown     string
	cost      int // of Text, once counted
	additions []*Item
}

// Sections fixes the order of headings. Others follow as their items are added.
func (p *Page) Sections(headings ...string) { p.sections = append(p.sections, headings...) }

// Add offers an item, which is worth less than all added before it. Items of
// one section are shown in the order of adding.
func (p *Page) Add(item Item) *Item {
	it := &item
	p.items = append(p.items, it)
	if it.Extends != nil {
		it.Extends.additions = append(it.Extends.additions, it)
	}
	return it
}

// Shown reports whether the item is in the packed text.
func (it *Item) Shown() bool { return it != nil && it.shown != "" }

// Whole reports whether the item is in the packed text, and was not cut to fit.
func (it *Item) Whole() bool { return it.Shown() && it.shown == it.whole() }

// whole returns the text with which nothing of the item counts as left out.
func (it *Item) whole() string {
	if it.Fuller != "" && (it.Elastic || it.shown == it.Fuller) {
		return it.Fuller
	}
	return it.Text
}

func (it *Item) wanted() bool {
	for _, need := range it.Needs {
		if need != nil && !need.Shown() {
			return false
		}
	}
	return it.Text != "" && (it.Extends == nil || it.Extends.Shown())
}

func (it *Item) write(b *strings.Builder) {
	b.WriteString(it.shown)
	for _, addition := range it.additions {
		addition.write(b)
	}
}

func heading(section string) string {
	if section == "" {
		return "\n"
	}
	return "\n## " + section + "\n"
}

func (p *Page) body() string {
	order := append([]string{""}, p.sections...)
	texts := map[string]*strings.Builder{}
	for _, it := range p.items {
		if it.Extends != nil || !it.Shown() {
			continue
		}
		b := texts[it.Section]
		if b == nil {
			b = new(strings.Builder)
			b.WriteString(heading(it.Section))
			texts[it.Section] = b
			order = append(order, it.Section)
		}
		it.write(b)
		b.WriteByte('\n')
	}
	var body strings.Builder
	for _, section := range order {
		if b := texts[section]; b != nil {
			body.WriteString(b.String())
			delete(texts, section)
		}
	}
	return body.String()
}

// LeftOut returns the items that the packed text lacks or cuts short, the most
// worthy first, and counts them by kind together with [Page.Beyond].
func (p *Page) LeftOut() (items []*Item, left map[string]int) {
	left = map[string]int{}
	maps.Copy(left, p.Beyond)
	for _, it := range p.items {
		switch {
		case it.Kind == "" || it.shown == it.whole() || it.Extends != nil && !it.Extends.Shown():
			continue
		case it.Shown():
			left["end of a text"]++
		default:
			left[it.Kind]++
		}
		items = append(items, it)
	}
	maps.DeleteFunc(left, func(_ string, n int) bool { return n <= 0 })
	return items, left
}

// foot says whether anything was left out, what, and how to get it. It names
// up to the given number of kinds.
func (p *Page) foot(kinds int) (text string, truncated bool) {
	_, left := p.LeftOut()
	if len(left) == 0 {
		return "\nTruncated: no\n", false
	}
	fetch := "Raise token_budget."
	if p.Fetch != nil {
		fetch = p.Fetch()
	}
	return "\nTruncated: yes\nLeft out: " + md.Tally(left, kinds) + ". " + fetch + "\n", true
}
