package redact

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// The tokens are made up, and are put together here so that no scanner takes them for real.
const canary = "zq7Canary9x"

func TestLabelledSecretsGoInEverySpelling(t *testing.T) {
	for _, form := range []string{
		"**Password:** %s", "**Password**: `%s`", "Password: `%s`", "API key: %s", "Token: %s", "X-Api-Key: %s", "API_KEY=%s", "DB_PASS=%s",
		`apiKey = "%s"`, "the admin password is %s.", "| Password | %s |", "| User | Password |\n|---|---|\n| app | `%s` |",
		"curl -u admin:%s https://example.com", "mysql -u root --password %s", "mysql -u root -p%s", "['sqoop','--password','%s']", "sshpass -p %s ssh a",
		"create user x identified by '%s'", "alter user a password '%s,1'", "select pgp_sym_decrypt(ssn, '%s')", "select 1 -- password: %s",
	} {
		text := strings.Replace(form, "%s", canary, 1)
		kinds := map[string]func(string) string{"Text": Text, "Message": Message}
		if strings.Contains(form, "user ") || strings.HasPrefix(form, "select") {
			kinds["Code"] = Code
		}
		for name, redact := range kinds {
			if got := redact(text); strings.Contains(got, canary) || strings.Count(got, "\n") != strings.Count(text, "\n") || redact(got) != got {
				t.Errorf("%s of %q is %q, and then %q", name, text, got, redact(got))
			}
		}
	}
}

func TestWellKnownTokensGoWithoutALabel(t *testing.T) {
	const random = "4f9c2a7be1d0386a5cb7e29f13d84a60"
	for _, token := range []string{"dapi" + random, "shpat_" + random, "npm_" + random + "Zq7k", "ghp_" + random, "dop_v1_" + random + random, "SG." + random[:22] + "." + random + "Zq7kXw3Lp9T"} {
		for name, redact := range map[string]func(string) string{"Text": Text, "Message": Message, "Code": Code, "JSON": JSON} {
			if got := redact(`{"a":"401 for ` + token + `"}`); got != `{"a":"401 for REDACTED"}` {
				t.Errorf("%s gave %s", name, got)
			}
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"| password | varchar(255) | hashed |", "| Column | Token | Notes |\n|---|---|---|\n| a | int64 | none |", "Use the --password flag, or --token $TOKEN.",
		`password = os.environ["PASSWORD"]`, "The token is expired.", "The primary key: id", "commit 4f9c2a7be1d0386a5cb7e29f13d84a60aa11bb22 has the key",
		"abfss://raw@acme.dfs.core.windows.net/a", "mysql -h db -P 3306", "max_tokens: 500", "automountServiceAccountToken: false",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestJSONGoesByKeys(t *testing.T) {
	const schema = `"input_schema":{"properties":{"password":{"type":"string"}},"required":["password"]},"rows":9007199254740993`
	got := JSON(`{` + schema + `,"password":"` + canary + `","sql":"where a.pwd = b.pwd","status_message":"host=h password=` + canary + `"}`)
	if want := `{` + schema + `,"password":"REDACTED","sql":"where a.pwd = b.pwd","status_message":"host=h password=REDACTED"}`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryMaintainedRuleCompiles(t *testing.T) {
	_, byKeyword := maintained()
	if len(byKeyword) < 150 {
		t.Errorf("there are only %d keywords", len(byKeyword))
	}
	for keyword, rules := range byKeyword {
		for _, r := range rules {
			if r.pattern.MatchString("") {
				t.Errorf("a rule for %q matches the empty text", keyword)
			}
		}
	}
}

// Public runbooks and decisions hold no secrets, so any change to them is a false one.
func TestPublicDocumentsAreLeftAlone(t *testing.T) {
	documents, lines, changed := os.DirFS(testkit.Shared(t, "data", "markdown")), 0, 0
	err := fs.WalkDir(documents, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(documents, name)
		was, is := strings.Split(string(text), "\n"), strings.Split(Text(string(text)), "\n")
		for i := range was {
			if lines++; was[i] != is[i] {
				changed++
				t.Logf("%s:%d: %s", name, i+1, was[i])
			}
		}
		return err
	})
	if t.Logf("%d of %d lines changed", changed, lines); err != nil || changed*2000 > lines {
		t.Errorf("%d of %d lines changed, %v", changed, lines, err)
	}
}
