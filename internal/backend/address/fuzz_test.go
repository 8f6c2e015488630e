package address

import (
	"net/url"
	"strings"
	"testing"
)

// An address is stored as text, so it must read back as itself.
func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"postgresql+psycopg://app:pw@DB.example.com:5432/shop?sslmode=require", "snowflake://u@acct/analytics/public", "https://api.example.com:443/v1",
		"PGDATABASE=shop", "host=db dbname=shop", `C:\data\warehouse.duckdb`, "${URL:-mysql://[::1]/shop}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, argument string) {
		for _, text := range Find([]string{argument}, nil) {
			if strings.ContainsAny(text, "@?#;= \n") {
				t.Errorf("%q has more than a host and a database", text)
			}
			if again, ok := Parse(text); ok && again.Platform != Web && again.String() != text {
				t.Errorf("%q reads back as %q", text, again)
			}
		}
	})
}

func FuzzPasswordStaysOut(f *testing.F) {
	f.Add("", "")
	f.Add("p@ss/", "#?a=b")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "zqsecretqz"
		login := url.UserPassword("app", before+secret+after)
		for _, scheme := range []string{"postgres", "https", "mongodb+srv"} {
			text := scheme + "://" + login.String() + "@db.example.com/shop"
			if found := Find([]string{text}, map[string]string{"URL": text}); strings.Contains(strings.Join(found, " "), secret) {
				t.Errorf("%s gave %q", text, found)
			}
		}
	})
}
