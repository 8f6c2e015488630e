// Package clip finds how much of a text is within a number of tokens, without
// counting all of a huge one.
package clip

import "sort"

// BytesPerToken is more than any but freakish text has, and so bounds how much
// of a text is looked at to fill a budget.
const BytesPerToken = 16

// Start returns the longest start of text that count puts within a number of
// tokens. Clip says where a text may end: it shortens one to about so many bytes.
func Start(text string, tokens int, count func(string) int, clip func(text string, bytes int) string) string {
	longest := min(len(text), max(0, tokens)*BytesPerToken)
	if start := clip(text, longest); count(start) <= tokens {
		return start
	}
	return clip(text, sort.Search(longest, func(n int) bool { return count(clip(text, n+1)) > tokens }))
}
