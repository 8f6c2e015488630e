// Package keywords turns names and prose into the words that are indexed and
// searched for. It splits snake_case, camelCase and digits, folds letter case
// and accents, and cuts scripts that have no spaces into overlapping pairs.
package keywords

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxLength is the size in bytes of the longest word. Longer runs are hashes
// or encoded data, which nobody searches for in part.
const MaxLength = 64

// Word is a word in lower case, without accents.
type Word struct {
	Text string
	// Whole is the run that Text was cut from, such as "oauth2" for "auth", or
	// "" if it stood alone.
	Whole string
}

// Runs yields the runs of letters and digits in a text, without accents. Its
// words and terms are theirs.
func Runs(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text, start := unaccented(text), 0
		for i, r := range text {
			if !separates(r) {
				continue
			}
			if i > start && !yield(text[start:i]) {
				return
			}
			_, size := utf8.DecodeRuneInString(text[i:])
			start = i + size
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

// Split yields the words of a text in order.
func Split(text string) iter.Seq[Word] {
	return func(yield func(Word) bool) {
		for run := range Runs(text) {
			if !splitRun(run, yield) {
				return
			}
		}
	}
}

// Terms yields the words of a text and, once each time, the runs that they
// were cut from, so that "OAuth2" is found by "auth" and by "oauth2".
func Terms(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for run := range Runs(text) {
			told := false
			if !splitRun(run, func(w Word) bool {
				first := !told && w.Whole != ""
				told = true
				return yield(w.Text) && (!first || yield(w.Whole))
			}) {
				return
			}
		}
	}
}

// Spaced returns a name as a phrase: "parse http request" for parseHTTPRequest.
func Spaced(name string) string {
	var parts []string
	for run := range strings.FieldsFuncSeq(name, separates) {
		for run != "" {
			n := boundary(run)
			parts, run = append(parts, strings.ToLower(run[:n])), run[n:]
		}
	}
	return strings.Join(parts, " ")
}

// Squashed returns a name's letters and digits alone, in lower case, which is
// the same however the name is styled.
func Squashed(name string) string {
	return strings.Map(func(r rune) rune {
		if separates(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, unaccented(name))
}

// Clip returns at most n bytes from the start of text, ending on a whole character.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

func splitRun(run string, yield func(Word) bool) bool {
	var whole string
	if boundary(run) < len(run) && len(run) <= MaxLength && !strings.ContainsFunc(run, unspaced) {
		whole = strings.ToLower(run)
	}
	for run != "" {
		n := boundary(run)
		part := run[:n]
		run = run[n:]
		if first, _ := utf8.DecodeRuneInString(part); unspaced(first) {
			if !pairs(part, yield) {
				return false
			}
		} else if n <= MaxLength && !yield(Word{strings.ToLower(part), whole}) {
			return false
		}
	}
	return true
}

func pairs(run string, yield func(Word) bool) bool {
	for {
		_, first := utf8.DecodeRuneInString(run)
		_, second := utf8.DecodeRuneInString(run[first:])
		if !yield(Word{Text: run[:first+second]}) {
			return false
		}
		if first+second == len(run) {
			return true
		}
		run = run[first:]
	}
}

// boundary returns the length of the first word in a run of letters and digits.
func boundary(run string) int {
	if plain(run) {
		return len(run)
	}
	var previous rune
	for i, r := range run {
		if i > 0 && (unicode.IsDigit(r) != unicode.IsDigit(previous) || unspaced(r) != unspaced(previous) ||
			unicode.IsUpper(r) && (unicode.IsLower(previous) || startsWord(run[i+utf8.RuneLen(r):]))) {
			return i
		}
		previous = r
	}
	return len(run)
}

// plain reports whether a run is one ASCII word, as most are.
func plain(run string) bool {
	for i := range len(run) {
		if c := run[i]; (c < 'a' || c > 'z') && (i > 0 || c < 'A' || c > 'Z') {
			return false
		}
	}
	return true
}

// startsWord reports whether what follows a capital makes it the start of a
// word, as in HTTPRequest, and not the end of a plural, as in URLs.
func startsWord(rest string) bool {
	next, n := utf8.DecodeRuneInString(rest)
	after, _ := utf8.DecodeRuneInString(rest[n:])
	return unicode.IsLower(next) && (next != 's' || unicode.IsLower(after))
}

func separates(r rune) bool {
	if r < utf8.RuneSelf {
		return uint32(r|' '-'a') > 'z'-'a' && uint32(r-'0') > 9
	}
	return separatesBeyondASCII(r) // apart, so that the above is inlined
}

func separatesBeyondASCII(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func ascii(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}

func unaccented(text string) string {
	if ascii(text) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x0300 && r <= 0x036F { // the accents of Latin, Greek and Cyrillic
			return -1
		}
		return r
	}, norm.NFKD.String(text)))
}
