package redact

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const settingValue = `("[^"\n]+"|'[^'\n]+'|[^\s&;,"'|}<` + tick + `]+)`

var (
	// setting has a name and its value: NAME=x, "name": "x", environ["NAME"] = "x", or a Dockerfile's ENV NAME x.
	setting = lazyregexp.New(`(?:\bENV[ \t]+(\w+)[ \t]+|([\w.-]+)["'\]*` + tick + `]*[ \t]*(?::=|=>|[=:])[ \t]*)` + settingValue)
	// namedEntry is the same in two fields, as in a Kubernetes container's env.
	namedEntry = lazyregexp.New(`\b(?i:name|key)["']?[ \t]*[:=][ \t]*["']?([\w.-]+)()["']?,?\s+["']?(?i:value)["']?[ \t]*[:=][ \t]*` + settingValue)
	element    = lazyregexp.New(`<([\w.:-]+)()>([^<\s]+)</`)

	// A name with a secret's word inside, such as SECRET_KEY_BASE, may only be about a secret, such as PASSWORD_FILE.
	secretInside = lazyregexp.New(`(?i)(?:^|[_.-])(?:password|passwd|pwd|secret|token|` + keyKinds + `_?key)[_.-]`)
	aboutSecret  = lazyregexp.New(`(?i)[_.-](?:file|path|dir|url|uri|endpoint|name|id|arn|ref|type|header|field|length|ttl|lifetime|expir\w*|algorithm|hasher|version|at|date|regex|pattern)s?$`)
	anyKey       = lazyregexp.New(`(?i)[a-z][_-]key$`)
	ordinaryKey  = lazyregexp.New(`(?i)(?:primary|foreign|unique|sort|partition|surrogate|natural|hash|range|cache|object|idempotency|public|publishable|routing|row|s3)[_-]key$`)

	// decorated is a YAML value behind an anchor or a tag, or on the line after a | or a >. A diff may mark that line.
	decorated = lazyregexp.New(`([\w.-]+)()["']?:[ \t]+(?:(?:&|!!)[\w.-]+[ \t]+|[|>][+-]?[ \t]*\r?\n[+-]?[ \t]+)` + settingValue)
	// directive is Redis's way to set a password, in a file or as a flag.
	directive = lazyregexp.New(`(\b(?:requirepass|masterauth)(?:["']?,)?[ \t]+["']?)([^\s"'` + tick + `\]]+)`)
	// changedTo is how a commit's message may tell of a new secret, and of the old one.
	changedTo = lazyregexp.New(`(?i)` + spokenName + `(?:[ \t]+(?:changed|set|rotated|reset))?(?:[ \t]+(?:from|to)[ \t]+\S+){1,2}`)

	// netrc is the password of a .netrc entry, on the entry's line or its own.
	netrc = lazyregexp.New(`(\blogin[ \t]+\S+\s+password[ \t]+)(\S+)`)
)

// inSettings takes out values whose names say that they are secret, in the forms that no label and colon give away.
func inSettings(s string) string {
	if yamlMarks.in(s) {
		s = hideValues(s, decorated)
	}
	s = eachLine(s, func(line string) string {
		if strings.Contains(line, "requirepass") || strings.Contains(line, "masterauth") {
			line = directive.ReplaceAllStringFunc(line, hideDirective)
		}
		if strings.Contains(line, " to ") && strings.ContainsAny(line, "0123456789") {
			line = changedTo.ReplaceAllStringFunc(line, hideRandomWords)
		}
		if strings.Contains(line, "</") {
			line = hideValues(line, element)
		}
		if strings.Contains(line, "ENV") || strings.ContainsAny(line, ":=") && strings.ContainsAny(line, "_]0123456789") {
			line = hideValues(line, setting)
		}
		return line
	})
	if strings.Contains(s, "alue") {
		s = hideValues(s, namedEntry)
	}
	if strings.Contains(s, "machine") {
		s = apply(s, redaction{netrc, "${1}" + Mark})
	}
	return s
}

var yamlMarks = newWords(": &", ": !!", ": |", ": >")

// hideDirective takes out the value of a [directive], unless that is a word of a sentence.
func hideDirective(match string) string {
	if parts := directive.FindStringSubmatch(match); !isPlaceholder(parts[2]) && !slices.Contains(afterAFlag, parts[2]) {
		return parts[1] + Mark
	}
	return match
}

// hideRandomWords leaves the first word, which is a secret's name.
func hideRandomWords(match string) string {
	for _, word := range strings.Fields(match)[1:] {
		if looksRandom(word) && strings.ContainsAny(word, "0123456789") && !strings.ContainsAny(word, "/:(") {
			match = strings.Replace(match, word, Mark, 1)
		}
	}
	return match
}

// hideValues takes a pattern with a name in one of its first two groups, and a value in its third.
func hideValues(s string, pattern *lazyregexp.Regexp) string {
	return pattern.ReplaceAllStringFunc(s, func(match string) string {
		at := pattern.FindStringSubmatchIndex(match)
		name, value := at[2:4], match[at[6]:at[7]]
		if at[2] < 0 {
			name = at[4:6]
		}
		key := match[name[0]:name[1]]
		// What follows a plain label and a colon may be a sentence, which labelledInLine tells apart.
		sure := isSecretKey(key) && (pattern != setting || at[2] >= 0 || strings.Contains(match[:at[6]], "]"))
		if isPlaceholder(value) || !sure && !holdsSecret(key, value) {
			return match
		}
		return match[:at[6]] + Mark + match[at[7]:]
	})
}

// holdsSecret reports whether a name that may be a secret's has a value that looks like one.
func holdsSecret(name, value string) bool {
	if secretInside.MatchString(name) && !aboutSecret.MatchString(name) {
		return looksRandom(value)
	}
	return anyKey.MatchString(name) && !ordinaryKey.MatchString(name) && looksRandom(value) && (name == strings.ToUpper(name) || nextRandom(value, 0) >= 0)
}

// looksRandom is stricter than looksMadeUp: a name in camelCase is not random.
func looksRandom(value string) bool {
	return len(strings.Trim(value, `"'`)) >= 8 && looksMadeUp(value) && (strings.ContainsAny(value, "0123456789!@#^&") || nextRandom(value, 0) >= 0)
}
