package secret

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sextant/sextant/internal/workspace/config"
)

// A token is found whatever characters it has, plain, in a URL or in JSON.
func FuzzSecrets(f *testing.F) {
	f.Add("", "failed: ")
	f.Add("\"a b\"/é&<\n", `{"a":"\u0041"}`)
	f.Fuzz(func(t *testing.T, rest, around string) {
		const core = "zq7-secret-7qz"
		if !utf8.ValidString(rest+around) || !utf8.ValidString(rest) || strings.Contains(rest+around, "zq7") {
			return
		}
		token := core + rest
		s := Of(&config.Backend{Env: map[string]string{"API_TOKEN": token}})
		value, _ := json.Marshal([]string{around + " " + token})
		for _, got := range []string{s.Message(around + " " + token), s.Text(around + " " + url.QueryEscape(token)), string(s.JSON(value))} {
			if strings.Contains(got, core) {
				t.Errorf("the token is in %q", got)
			}
		}
		if got := s.JSON([]byte(around)); json.Valid([]byte(around)) && !json.Valid(got) {
			t.Errorf("%s is no longer JSON", got)
		}
	})
}
