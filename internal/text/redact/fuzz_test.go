package redact

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever lines surround a secret, it goes, and what is left is still text.
func FuzzRedact(f *testing.F) {
	f.Add("select 'é' as password", "token: $TOKEN")
	f.Add(`{"url": "https://a:b@c/?key=1"}`, "-----BEGIN PRIVATE KEY-----")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "zq7secret7qz"
		if strings.Contains(before+after, secret) {
			return
		}
		for name, redact := range map[string]func(string) string{"Code": Code, "Message": Message, "Text": Text, "JSON": inJSON} {
			text := before + "\npostgres://app:" + secret + "@db/shop\n" + after
			if got := redact(text); strings.Contains(got, secret) || utf8.ValidString(text) && !utf8.ValidString(got) {
				t.Errorf("%s gave %q", name, got)
			}
		}
		if got := JSON(before); json.Valid([]byte(before)) && !json.Valid([]byte(got)) {
			t.Errorf("%s is no longer JSON", got)
		}
	})
}

func inJSON(text string) string {
	quoted, _ := json.Marshal([]string{text})
	return JSON(string(quoted))
}
