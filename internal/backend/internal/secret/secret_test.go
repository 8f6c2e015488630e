package secret

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/workspace/config"
)

type values = map[string]string

func TestSecretsAreFound(t *testing.T) {
	t.Setenv("INHERITED_API_KEY", "hush-inherited")
	for printed, b := range map[string]config.Backend{
		"hush-1":                   {Env: values{"GITHUB_TOKEN": "hush-1"}},
		"hush-2":                   {Headers: values{"Authorization": "Bearer hush-2"}},
		"hush-3":                   {Args: []string{"--password", "hush-3"}},
		"hush-4":                   {Args: []string{"--access-token=hush-4"}},
		"hush-5":                   {Args: []string{"--header", "Authorization: Bearer hush-5"}},
		"hush-6":                   {Args: []string{"Server=db;Password=hush-6;"}},
		"hush-7":                   {Env: values{"HEADERS": `{"Authorization": "Bearer hush-7"}`}},
		"hush@8":                   {Env: values{"DATABASE": "postgres://app:hush%408@db/shop"}},
		"hush-9":                   {URL: "https://example.com/mcp?apiKey=hush-9"},
		"hush0a1b2c3d4e5f6a":       {URL: "https://example.com/s/hush0a1b2c3d4e5f6a/mcp"},
		"sk_hush0a1b2c3d4e5f":      {Args: []string{"sk_hush0a1b2c3d4e5f"}},
		"hush%2F10%2B":             {Substituted: values{"SECRET": "hush/10+"}},
		"hushhushhushhushhushhush": {Env: values{"PRIVATE_KEY": "-----BEGIN-----\nhushhushhushhushhushhush\n-----END-----"}},
		"hush-inherited":           {},
	} {
		s := Of(&b)
		if got := s.Message("saw "+printed) + s.Text(printed) + string(s.JSON([]byte(`["`+printed+`"]`))); strings.Contains(got, "hush") {
			t.Errorf("%s: %s", printed, got)
		}
	}
}

func TestOrdinaryValuesStay(t *testing.T) {
	dir := t.TempDir()
	s := Of(&config.Backend{
		Args: []string{"-y", "@modelcontextprotocol/server-filesystem@2025.8.21", "mcp-server-sqlite3", dir},
		Env:  values{"PGPASSWORD": "postgres", "REGION": "eu-west-1", "MODE": "production", "CREDENTIALS": dir},
	})
	const schema = `{"description":"Queries postgres in production\u002e","enum":["eu-west-1"],"maximum":9007199254740993}`
	if got := string(s.JSON([]byte(schema))); got != schema {
		t.Errorf("the schema became %s", got)
	}
	if got := s.Text("at db://app:postgres@host"); got != "at db://app:REDACTED@host" {
		t.Errorf("got %s", got)
	}
	if message := "no @modelcontextprotocol/server-filesystem@2025.8.21 or mcp-server-sqlite3 in " + dir; s.Message(message) != message {
		t.Errorf("got %s", s.Message(message))
	}
	if got := s.Message("postgres, eu-west-1, redis://:other@cache"); got != "REDACTED, REDACTED, redis://:REDACTED@cache" {
		t.Errorf("what could be a secret stayed in an error: %s", got)
	}
}
