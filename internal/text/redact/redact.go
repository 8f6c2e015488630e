// Package redact takes logins, keys and tokens out of whatever is stored, logged
// or shown: SQL, descriptions, JSON, error messages and URLs.
package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Mark stands where a secret was. It is a word, so that SQL which holds it still parses.
const Mark = "REDACTED"

const (
	secretName = `(?:password|passwd|passphrase|pwd|secret|credentials?|(?:api|access|account|private|secret)[_-]?key|[a-z][_-]token)`
	anyValue   = `(?:"[^"]*"|'[^']*'|[^\s&;,"']+)`
)

type redaction struct {
	pattern     *regexp.Regexp
	replacement string
}

var (
	anyLogin = regexp.MustCompile(`://[^\s/:@'"]*:[^\s/'"]*@`)
	// A key that was cut short, as in a summary, has no last line.
	privateKey = regexp.MustCompile(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(?:.*?-----END [A-Z ]*PRIVATE KEY-----|(?:\s*[\w+/=]{40,})+)`)
	quotedKey  = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----[^"]*?-----END [A-Z ]*PRIVATE KEY-----`)
	// inCode leave alone whatever could be a column or an ordinary condition.
	inCode = []redaction{
		{regexp.MustCompile(`(?i)(` + secretName + `(?:\s*=>?\s*|\s+))'[^\s'(),|]+'`), "$1'" + Mark + "'"},
		{regexp.MustCompile(`(?i)((?:^|[\s;?&'"])\w*` + secretName + `=)[^\s&;'"]+`), "${1}" + Mark},
	}
	inMessages = []redaction{
		{regexp.MustCompile(`(?i)((?:` + secretName + `|token|signature|\bsig)["']?\s*=\s*)` + anyValue), "${1}" + Mark},
		{regexp.MustCompile(`(?i)((?:` + secretName + `["']?|["']token["'])\s*:[ \t]*)` + anyValue), "${1}" + Mark},
		{regexp.MustCompile(`\b(Bearer|Basic) [\w.~+/=-]{12,}`), "$1 " + Mark},
	}
	secretKey = regexp.MustCompile(`(?i)(?:` + secretName + `|token|authorization)$`)
	// Nearly all SQL has none of these, which spares it the patterns.
	hints     = []string{"passw", "passphrase", "pwd", "secret", "credential", "_token", "-token"}
	keyOwners = []string{"api", "access", "account", "private"}
)

const keyHint = "PRIVATE KEY-----"

// anywhere takes out logins and private keys, and leaves each line where it was.
func anywhere(s string) string {
	if strings.Contains(s, "://") && strings.Contains(s, "@") {
		s = anyLogin.ReplaceAllString(s, "://")
	}
	if strings.Contains(s, keyHint) {
		s = privateKey.ReplaceAllStringFunc(s, func(key string) string { return Mark + strings.Repeat("\n", strings.Count(key, "\n")) })
	}
	return s
}

// Code takes logins and keys out of SQL or a description.
func Code(s string) string {
	s = anywhere(s)
	lower := strings.ToLower(s)
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) }) && !namesKey(lower) {
		return s
	}
	return apply(inCode, s)
}

func namesKey(lower string) bool {
	for before := range strings.SplitSeq(lower, "key") {
		trimmed := strings.TrimRight(before, "_-")
		if slices.ContainsFunc(keyOwners, func(owner string) bool { return strings.HasSuffix(trimmed, owner) }) {
			return true
		}
	}
	return false
}

// Message takes secrets out of an error or a URL, where a driver may have quoted its whole configuration.
func Message(s string) string {
	if !strings.ContainsAny(s, "=: ") {
		return s
	}
	return apply(inMessages, Code(s))
}

func apply(redactions []redaction, s string) string {
	for _, r := range redactions {
		if r.pattern.MatchString(s) { // replacing would copy s regardless
			s = r.pattern.ReplaceAllString(s, r.replacement)
		}
	}
	return s
}

// Value returns the value of a key in someone's meta, without secrets.
func Value(key string, v gjson.Result) any { return valueAt(0, key, v) }

// maxDepth bounds the levels that are looked into, each of which reads all that is below it.
const maxDepth = 200

func valueAt(depth int, key string, v gjson.Result) any {
	switch {
	case depth > maxDepth, !v.IsBool() && v.Type != gjson.Null && secretKey.MatchString(key):
		return Mark
	case v.IsObject():
		object := map[string]any{}
		for k, member := range v.Map() {
			object[k] = valueAt(depth+1, k, member)
		}
		return object
	case v.IsArray():
		list := []any{}
		for _, item := range v.Array() {
			list = append(list, valueAt(depth+1, "", item))
		}
		return list
	case v.Type == gjson.String:
		return Message(v.Str)
	default:
		return json.RawMessage(v.Raw)
	}
}
