// Package redact takes logins, keys and tokens out of whatever is stored, logged
// or shown. Every kind of text loses what can only be a secret, such as a token of
// a well-known shape. The kinds differ in how they tell a labelled secret from an ordinary word.
// Lines stay where they were.
package redact

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Mark stands where a secret was. It is a word, so that SQL which holds it still parses.
const Mark = "REDACTED"

const (
	keyKinds = `(?:api|access|account|private|secret|license|signing|encryption|auth|master|client|subscription)`
	// secretName ends a name whose value is secret.
	secretName = `(?:password|passwd|passphrase|pwd|secret|credentials?|` + keyKinds + `[_-]?key|[a-z][_-](?:token|pass|pw))`
	anyValue   = `(?:"[^"]*"|'[^']*'|[^\s&;,"'}]+)`
)

// labels has a part of every name that the patterns take for a secret's. Nearly all text has none, which spares it them.
var labels = newWords("pass", "pwd", "_pw", "-pw", "secret", "credential", "token", "identified", "crypt", "signature", "sig=",
	"apikey", "_key", "-key", " key", "sskey", "ntkey", "tekey", "authorization", "masterauth")

// names has a part of everything that secretName matches. It spares SQL, which is full of other keys, most of the patterns.
var names = func() *words {
	all := []string{"pass", "pwd", "_pw", "-pw", "secret", "credential", "token"}
	for kind := range strings.SplitSeq(strings.Trim(keyKinds, "(?:)"), "|") {
		all = append(all, kind+"key", kind+"_key", kind+"-key")
	}
	return newWords(all...)
}()

// statements has a part of everything that inSQL matches.
var statements = newWords("identified", "crypt")

type redaction struct {
	pattern     *lazyregexp.Regexp
	replacement string
}

var (
	inCondition = redaction{lazyregexp.New(`(?i)(` + secretName + `(?:(?:[ \t]+(?:n?(?:var)?char2?|text|string)(?:\(\w+\))?)?(?:[ \t]*(?::=|=>?)[ \t]*|[ \t]+default[ \t]+)N?|[ \t]+))'[^\s'(),|][^'\n]*'`), "$1'" + Mark + "'"}
	// asSecret is a literal that a query gives a secret's name.
	asSecret = redaction{lazyregexp.New(`(?i)'[^\s']{6,}'([ \t]+as[ \t]+\w*` + secretName + `\b)`), "'" + Mark + "'$1"}
	// inSQL, like inCondition, leave alone whatever could be a column or an ordinary condition.
	inSQL = []redaction{
		{lazyregexp.New(`(?i)(\bidentified\s+(?:with\s+\w+\s+)?(?:by|as)\s+(?:password\s+|values\s+)?)(?:'[^'\n]+'|"[^"\n]+"|\w*\d\w*)`), "$1'" + Mark + "'"},
		{lazyregexp.New(`(?i)(\b(?:pgp_sym_|aes_|des_)?(?:en|de)crypt(?:_bytea|_raw)?\s*\((?:[^(),']|'[^']*'|\([^()]*\))*,\s*)'[^'\n]+'`), "$1'" + Mark + "'"},
		{lazyregexp.New(`(?i)(\b(?:en|de)cryptbypassphrase\s*\(\s*N?)'[^'\n]+'`), "$1'" + Mark + "'"},
	}
	// inString is a setting of a connection string, which has no spaces around its equals sign.
	inString = redaction{lazyregexp.New(`(?i)((?:^|[\s;?&'"])\w*` + secretName + `=)[^\s&;'"]+`), "${1}" + Mark}

	inMessages = []redaction{
		{lazyregexp.New(`(?i)((?:` + secretName + `|token|signature|\bsig)["']?[ \t]*=[ \t]*)` + anyValue), "${1}" + Mark},
		{lazyregexp.New(`(?i)((?:` + secretName + `["']?|["']token["'])[ \t]*:[ \t]*)` + anyValue), "${1}" + Mark},
	}
)

// Code takes secrets out of SQL.
func Code(s string) string {
	if s = unmistakable(s); !labels.in(s) {
		return s
	}
	s = eachLine(s, func(line string) string {
		if strings.Contains(line, "'") && names.in(line) {
			return apply(line, inCondition, asSecret)
		}
		return line
	})
	if statements.in(s) {
		s = apply(s, inSQL...)
	}
	return eachLine(s, func(line string) string {
		code, comment, isComment := strings.Cut(line, "--")
		if strings.Contains(code, "=") && names.in(code) {
			code = apply(code, inString)
		}
		if isComment {
			return code + "--" + labelledInLine(comment)
		}
		return code
	})
}

// Message takes secrets out of an error or a URL, where a driver may have quoted its whole configuration.
func Message(s string) string {
	if s = Text(s); !labels.in(s) {
		return s
	}
	return apply(s, inMessages...)
}

func apply(s string, redactions ...redaction) string {
	for _, r := range redactions {
		if r.pattern.MatchString(s) { // replacing would copy s regardless
			s = r.pattern.ReplaceAllString(s, r.replacement)
		}
	}
	return s
}

// eachLine edits the lines that have a label.
func eachLine(s string, edit func(string) string) string {
	lines := strings.SplitAfter(s, "\n")
	for i, line := range lines {
		if labels.in(line) {
			lines[i] = edit(line)
		}
	}
	return strings.Join(lines, "")
}

// words finds any of some lower-case words, in any letter case and in one pass.
type words struct {
	starts [1 << 16 / 64]uint64 // by a word's first two bytes
	lists  map[uint16][]string
}

func newWords(all ...string) *words {
	w := &words{lists: map[uint16][]string{}}
	for _, word := range all {
		pair := pairAt(word, 0)
		w.starts[pair/64] |= 1 << (pair % 64)
		w.lists[pair] = append(w.lists[pair], word)
	}
	return w
}

// pairAt folds letter case, and with it a few other bytes, which only costs a comparison.
func pairAt(s string, i int) uint16 { return uint16(s[i]|0x20)<<8 | uint16(s[i+1]|0x20) }

// each yields the words that a text has, as often as it has them.
func (w *words) each(s string, yield func(word string) bool) {
	for i := 0; i+1 < len(s); i++ {
		if pair := pairAt(s, i); w.starts[pair/64]&(1<<(pair%64)) != 0 {
			for _, word := range w.lists[pair] {
				if len(s)-i >= len(word) && s[i+len(word)-1]|0x20 == word[len(word)-1]|0x20 && strings.EqualFold(s[i:i+len(word)], word) && !yield(word) {
					return
				}
			}
		}
	}
}

func (w *words) in(s string) (found bool) {
	w.each(s, func(string) bool { found = true; return false })
	return found
}

// Known takes out secrets whose values the caller has, in the order given.
func Known(s string, secrets ...string) string {
	for _, secret := range slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return secret == "" }) {
		s = strings.ReplaceAll(s, secret, Mark)
	}
	return s
}
