package redact

import "testing"

func TestRedactMessage(t *testing.T) {
	for message, want := range map[string]string{
		"cannot reach postgresql://app:p@ss@db:5432/shop":    "cannot reach postgresql://db:5432/shop",
		"host=db password='two words' sslmode=require":       "host=db password=REDACTED sslmode=require",
		"Server=db;UID=app;PWD=s3cret;":                      "Server=db;UID=app;PWD=REDACTED;",
		`{"client_secret": "abc", "token": "def"}`:           `{"client_secret": REDACTED, "token": REDACTED}`,
		"GET /q?X-Amz-Signature=abc&motherduck_token=d&x=1":  "GET /q?X-Amz-Signature=REDACTED&motherduck_token=REDACTED&x=1",
		"Authorization: Bearer abcdefghijklmnop":             "Authorization: Bearer REDACTED",
		`password authentication failed for user "app"`:      "",
		"Unexpected token: FROM":                             "",
		`column "password" does not exist at https://a:80/b`: "",
	} {
		if want == "" {
			want = message
		}
		if got := Message(message); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRedactCodeLeavesOrdinarySQLAlone(t *testing.T) {
	for code, want := range map[string]string{
		"create secret (type s3, secret 'abc/def')":               "create secret (type s3, secret 'REDACTED')",
		"attach 'dbname=shop password=abc' as pg":                 "attach 'dbname=shop password=REDACTED' as pg",
		"select a.password_hash from a join b on a.pwd=b.pwd":     "",
		"where kind = 'x' and password = other":                   "",
		"where event in ('reset password', 'secret', 'password')": "",
		"select case when secret then 'y' end, access_token":      "",
	} {
		if want == "" {
			want = code
		}
		if got := Code(code); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
