package redact

import (
	"cmp"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for text, want := range map[string]string{
		"psql postgres://app:hunter2@db/shop":                  "psql postgres://db/shop",
		"git clone https://abcdef@git.example.com/a":           "git clone https://git.example.com/a",
		"open https://x.example.com/a?page=2&key=abc, and see": "open https://x.example.com/a?page=2&key=REDACTED and see",
		"export PGPASSWORD=hunter2 && run":                     "export PGPASSWORD=REDACTED && run",
		"password: hunter\nuser: app":                          "password: REDACTED\nuser: app",
		"use ghp_" + strings.Repeat("a1", 18) + " here":        "use REDACTED here",
		"-H 'Authorization: Bearer abc123def456ghi'":           "-H 'Authorization: Bearer REDACTED'",
		"Password: ask the on-call engineer":                   "",
		"export API_KEY=$KEY; token: <yours>":                  "",
		"Basic authentication is off for task-runner":          "",
	} {
		if got := Text(text); got != cmp.Or(want, text) {
			t.Errorf("got  %s\nwant %s", got, cmp.Or(want, text))
		}
	}
}

func TestNamedAndURL(t *testing.T) {
	for _, c := range [][2]string{
		{Named("pagerduty.com/integration-key", "abc"), "REDACTED"},
		{Named("sonarqube.org/project-key", "abc"), "abc"},
		{Named("API Key", "abc"), "REDACTED"},
		{URL("amqp://abc@mq.example.com/v1?x=y#z"), "amqp://mq.example.com/v1"},
		{URL("https://example.com/@scope/a"), "https://example.com/@scope/a"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
