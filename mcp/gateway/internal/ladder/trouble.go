package ladder

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// The weights of trouble.
const (
	mentioned = iota + 1 // a word of failure in passing
	warning
	failure
)

// maxTroubles bounds what is remembered of each weight; far fewer can be shown.
const maxTroubles = 2000

var troubleWords = []struct {
	word   string
	weight int
}{
	{"error", failure}, {"fatal", failure}, {"panic", failure}, {"exception", failure}, {"traceback", failure},
	{"fail", failure}, {"critical", failure}, {"severe", failure}, {"err!", failure}, {"segmentation fault", failure},
	{"warn", warning},
	{"denied", mentioned}, {"refused", mentioned}, {"timed out", mentioned}, {"cannot", mentioned},
	{"not found", mentioned}, {"killed", mentioned}, {"caused by", mentioned},
}

// trouble is a line, row or item that tells of an error or a warning.
type trouble struct {
	index, at int // which text, and where in it
	weight    int
	variant   bool // an earlier one differs from it only in its numbers
}

// findTroubles returns the distinct troubles among texts, those most worth
// showing first: one of each kind before any that differ only in a time or id.
func findTroubles(texts []string) (found []trouble) {
	seen, kinds := map[string]bool{}, map[string]bool{}
	counts := map[trouble]int{}
	var lower []byte
	for i, text := range texts {
		lower = lowerASCII(lower[:0], text)
		t := weigh(text, string(lower))
		if t.weight == 0 {
			continue
		}
		excerpt := Excerpt(text, t.at, 2*lineWidth)
		kind := withoutNumbers(excerpt)
		t.index, t.variant = i, kinds[kind]
		if class := (trouble{weight: t.weight, variant: t.variant}); !seen[excerpt] && counts[class] < maxTroubles {
			seen[excerpt], kinds[kind] = true, true
			counts[class]++
			found = append(found, t)
		}
	}
	rank := func(t trouble) int {
		if t.variant {
			return t.weight - failure
		}
		return t.weight
	}
	slices.SortStableFunc(found, func(a, b trouble) int { return cmp.Compare(rank(b), rank(a)) })
	return found
}

// weigh finds the weightiest word of trouble in a text.
func weigh(text, lower string) (t trouble) {
	for _, w := range troubleWords {
		for from := 0; t.weight < w.weight; {
			i := strings.Index(lower[from:], w.word)
			if i < 0 {
				break
			}
			at := from + i
			from = at + len(w.word)
			after := strings.TrimLeft(lower[from:], "abcdefghijklmnopqrstuvwxyz")
			weight := w.weight
			switch value := strings.TrimLeft(after, `"': =`); {
			case value != after && hasAnyPrefix(value, "0,", "0 ", "0}", "null", "false", "none", "[]", ",", "}"), value == "0",
				strings.HasSuffix(lower[:at], " 0 "), strings.HasSuffix(lower[:at], " no "):
				continue // such as "errors: 0"
			case !unicode.IsUpper(rune(text[at])) && !hasAnyPrefix(after, ":", "]", "[", `"`) && !strings.HasSuffix(lower[:at], "="):
				weight = mentioned
			}
			if weight > t.weight {
				t = trouble{at: at, weight: weight}
			}
		}
	}
	return t
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
}

// lowerASCII keeps every byte in its place, which [strings.ToLower] does not.
func lowerASCII(to []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

// withoutNumbers drops the words that hold a digit: times, counts and ids.
func withoutNumbers(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return strings.ContainsAny(w, "0123456789") }), " ")
}
