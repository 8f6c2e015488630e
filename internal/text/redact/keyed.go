package redact

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

var (
	secretKey    = lazyregexp.New(`(?i)(?:` + secretName + `|token|authorization)$`)
	secretLabel  = lazyregexp.New(`(?i)(?:integration|routing|service)[_ -]?key$|` + keyKinds + ` key$|[/_.-]dsn$`)
	secretNumber = lazyregexp.New(`^\s*\d{4,}$`)
	// The values of these keys are SQL, and errors.
	codeKeys    = []string{"sql", "compiled_sql", "expression"}
	messageKeys = []string{"status_message", "freshness_message", "error"}
)

func isSecretKey(key string) bool { return labels.in(key) && secretKey.MatchString(key) }

// Named returns the value of an annotation, column or property, without secrets.
func Named(key, value string) string {
	if value != "" && (isSecretKey(key) || secretLabel.MatchString(key)) {
		return Mark
	}
	return Text(value)
}

// JSON takes secrets out of the strings of some JSON, each according to its key. All else stays byte for byte.
func JSON(s string) string {
	if !labels.in(s) && !markers.in(s) && nextRandom(s, 0) < 0 {
		return s
	}
	var out strings.Builder
	key, copied, secretUntil := "", 0, 0
	for at := 0; ; {
		open := strings.IndexByte(s[at:], '"')
		if open < 0 {
			break
		}
		start, end := at+open, at+open+1
		for ; end < len(s) && s[end] != '"'; end++ {
			if s[end] == '\\' {
				end++
			}
		}
		if end >= len(s) {
			break
		}
		direct := strings.TrimSpace(s[at:start]) == ":" // it is the key's own value, and not in a list under it
		text := gjson.Parse(s[start : end+1]).Str
		if at = end + 1; strings.HasPrefix(strings.TrimLeft(s[at:], " \t\r\n"), ":") {
			if key = text; at > secretUntil && isSecretKey(key) {
				_, rest, _ := strings.Cut(s[at:], ":")
				value := firstValue(rest)
				if secretUntil = len(s) - len(rest) + len(value); secretNumber.MatchString(value) && !strings.HasSuffix(strings.ToLower(key), "token") {
					out.WriteString(s[copied:len(s)-len(rest)] + `"` + Mark + `"`)
					copied = secretUntil
				}
			}
		} else if clean := ofKey(key, text, direct, at <= secretUntil); clean != text {
			out.WriteString(s[copied:start])
			out.Write(gjson.AppendJSONString(nil, clean))
			copied = at
		}
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// firstValue returns the JSON value that a text starts with, and the space before it.
func firstValue(text string) string {
	d := json.NewDecoder(strings.NewReader(text))
	if d.Decode(new(json.RawMessage)) != nil {
		return text
	}
	return text[:d.InputOffset()]
}

// ofKey cleans a string. One that lies further under a secret's key may well be part of a schema, so it must also look like a secret.
func ofKey(key, value string, direct, underSecret bool) string {
	switch {
	case direct && value != "" && isSecretKey(key) && !isPlaceholder(value), underSecret && !strings.HasPrefix(key, "$") && key != "pattern" && looksRandom(value):
		return Mark
	case slices.Contains(codeKeys, key):
		return Code(value)
	case slices.Contains(messageKeys, key):
		return Message(value)
	}
	return Text(value)
}

// Value returns the value of a key in someone's meta, without secrets.
func Value(key string, v gjson.Result) any { return valueAt(0, key, v) }

// maxDepth bounds the levels that are looked into, each of which reads all that is below it.
const maxDepth = 200

func valueAt(depth int, key string, v gjson.Result) any {
	switch {
	case depth > maxDepth, !v.IsBool() && v.Type != gjson.Null && isSecretKey(key):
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
