package address

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	for arg, want := range map[string]string{
		"postgresql://app:hunter2@DB.example.com:5432/shop?sslmode=require": "postgres://db.example.com:5432/shop",
		"--dsn=postgres://app:p@ss/w?rd#1@db/shop":                          "postgres://db/shop",
		"jdbc:postgresql://db/shop?password=p@ss/word":                      "postgres://db/shop",
		"postgresql+psycopg://${USER}:${PASSWORD}@${HOST}/shop":             "postgres:///shop",
		"${DATABASE_URL:-mysql://root:hunter2@localhost/shop}":              "mysql://localhost/shop",
		"snowflake://me:hunter2@acme/ANALYTICS/PUBLIC":                      "snowflake://acme/ANALYTICS",
		"host=db password=hunter2 dbname=shop":                              "postgres:///shop",
		"PGDATABASE=shop":                                                   "postgres:///shop",
		"MYSQL_DB=shop":                                                     "mysql:///shop",
		`C:\data\warehouse.duckdb`:                                          "duckdb:///warehouse",
		"duckdb:///data/warehouse.duckdb":                                   "duckdb:///warehouse",
		"https://me:hunter2@api.example.com:443/s/hunter2/mcp?key=hunter2":  "http://api.example.com",
		"http://localhost:8080/v1":                                          "http://localhost:8080",

		"postgres://app:hunter2":             "",
		"postgres://app:hun/ter2@db":         "",
		"postgres://app:hunter2?a=b@db/shop": "",
		"https://me:12/hunter2@example.com":  "",
		"https://eo4fj29dk1mz7qp0x.example/": "",
		"PGDATABASE=${NAME}":                 "",
		"PGPASSWORD=hunter2":                 "",
		"redis://:hunter2@cache/0":           "",
		"@modelcontextprotocol/server-git":   "",
	} {
		got := Find([]string{arg}, nil)
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", arg, got, want)
		}
		if a, ok := Parse(want); ok != (want != "") || ok && a.String() != want {
			t.Errorf("%q reads back as %+v", want, a)
		}
	}
}

func TestTheEnvironmentIsRead(t *testing.T) {
	got := Find(nil, map[string]string{"DATABASE_URI": "postgres://a:b@db/shop", "BIGQUERY_PROJECT": "acme-prod", "TOKEN": "hunter2"})
	if want := "bigquery:///acme-prod postgres://db/shop"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
