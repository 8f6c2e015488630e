package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

const madeUp = "q7Lm2xVt9Rw"

func TestSecretsInEveryFormOfSetting(t *testing.T) {
	for _, form := range []string{
		"SECRET_KEY_BASE=@@", "secret_key_base: @@", "export DB_PASSWORD_PROD='@@'", "STRIPE_KEY=@@", `stripe_key = "@@Zz81"`,
		`os.environ["DB_PASSWORD"] = "@@"`, "<password>@@</password>", "ENV DB_PASSWORD @@",
		"machine db login app password @@", "machine db\n  login app\n  password @@",
		"- name: DB_PASSWORD\n  value: @@", `{"name": "API_TOKEN", "value": "@@"}`,
		"curl -s \\\n  -u app:@@ \\\n  https://example.com", "docker login -u app -p @@ registry",
		"Authorization: Token @@", "authorization: bearer @@", "Cookie: theme=light-mode; session=@@",
		"POSTGRES_PASSWORD: &db-password @@", "+  password: !!str @@", "password: >-\n  @@\nuser: app", "command: redis-server --requirepass @@",
		`["redis-server", "--requirepass", "@@"]`, "masterauth @@", "Rotate the db password to @@", "API key changed from x@@ to @@.",
		"app:@@@tcp(db:3306)/shop", "jdbc:oracle:thin:app/@@@db:1521/shop",
	} {
		text := strings.Replace(form, "@@", madeUp, 1)
		if got := Text(text); strings.Contains(got, madeUp) || strings.Count(got, "\n") != strings.Count(text, "\n") || Text(got) != got {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, form := range []string{"CREATE LOGIN app WITH PASSWORD = N'@@'", "DECLARE @api_key varchar(50) = '@@'", "api_key text := '@@';", "select '@@' as api_key"} {
		if got := Code(strings.Replace(form, "@@", madeUp, 1)); strings.Contains(got, madeUp) {
			t.Errorf("got %q", got)
		}
	}
	for _, form := range []string{`{"password":["@@"]}`, `{"credentials":{"user":"app","value":"@@"},"a":1}`, `{"password": 20261231,"a":"b"}`} {
		if got := JSON(strings.Replace(form, "@@", madeUp, 1)); !strings.Contains(got, Mark) || strings.Contains(got, madeUp) || !json.Valid([]byte(got)) {
			t.Errorf("got %q", got)
		}
	}
	if got := Name("api:https://example.com/feed?api_key=" + madeUp); strings.Contains(got, madeUp) {
		t.Errorf("got %q", got)
	}
}

func TestSettingsThatAreOnlyAboutSecretsStay(t *testing.T) {
	for _, text := range []string{
		"PASSWORD_FILE=/run/secrets/db1", "TOKEN_URL=https://example.com/v2/token", "PARTITION_KEY=region2026", "customer_key = 10293847",
		"SECRET_KEY_BASE=${SECRET_KEY_BASE}", "ACCESS_TOKEN_EXPIRE_MINUTES=11520", "- name: DB_PASSWORD\n  valueFrom: vault", "<password>${env.PASSWORD}</password>",
		"Authorization: Token <your token>", "the login and password are asked for",
		"description: &about Passwords", "Send the token to GitHub", "Move the secret to config/v2.yaml", "Set requirepass in redis.conf",
	} {
		if got := Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	const schema = `{"credentials":{"type":"object","required":["accessToken"],"$ref":"#/defs/Oauth2Login"},"max_token":4096}`
	if got := JSON(schema); got != schema {
		t.Errorf("got %s", got)
	}
}
