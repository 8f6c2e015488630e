package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/internal/testkit"
)

// isolate gives a test its own home and working folder, and none of our variables.
func isolate(t *testing.T) (home string) {
	home = t.TempDir()
	t.Cleanup(xdg.Reload)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		t.Setenv(name, home)
	}
	names := []string{"SEXTANT_CONFIG", "TOOL_COMPASS_CONFIG", "TOOL_GUARDIAN_CONFIG", "TOOL_GUARDIAN_ENV", "SEXTANT_ENV_FILE"}
	for _, k := range new(Config).keys() {
		names = append(names, k.variables...)
	}
	for _, name := range names {
		t.Setenv(name, "") // so that it is restored
		os.Unsetenv(name)
	}
	xdg.Reload()
	t.Chdir(t.TempDir())
	return home
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, named string) *Config {
	t.Helper()
	c, err := Load(named)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func shown(c *Config, key string) string {
	for _, s := range c.Settings() {
		if s.Key == key {
			value, _ := json.Marshal(s.Value)
			return string(value)
		}
	}
	return "no such key"
}

func TestValues(t *testing.T) {
	for _, c := range []struct{ file, env, key, want, warning string }{
		{`{"hnsw_m": 32, /* why */}`, "", "hnsw_m", "32", ""},
		{`{"hnsw_m": null}`, "", "hnsw_m", "16", ""},
		{`{"hnsw_m": 1000}`, "", "hnsw_m", "64", "c.json:1: hnsw_m is 1000, outside 4 to 64; using 64"},
		{`{"hnsw_m": 8}`, "SEXTANT_HNSW_M=9", "hnsw_m", "9", ""},
		{"{\"hnsw_m\": 8,\n\"hnsw_m\": 9}", "", "hnsw_m", "9", "c.json:2: hnsw_m replaces the one at"},
		{`{"ollama_retry_attempts": 0}`, "", "ollama_retry_attempts", "0", ""},
		{`{"ollama_breaker_open_seconds": 0.1}`, "", "ollama_breaker_open_seconds", "1", "outside 1 to 600"},
		{`{"ollama_retry_backoffs": [1, -1]}`, "", "ollama_retry_backoffs", "[0.5,1,2]", "using [0.5,1,2]"},
		{`{"ollama_retry_backoffs": "soon"}`, "", "ollama_retry_backoffs", "[0.5,1,2]", "must be a list of numbers"},
		{`{"min_confidence": 0}`, "", "min_confidence", "0", ""},
		{`{"min_confidence": 30}`, "", "min_confidence", "1", "outside 0 to 1"},
		{`{"fusion": "RRF"}`, "", "fusion", `"rrf"`, ""},
		{`{}`, "SEXTANT_HYBRID_SEARCH=No", "hybrid_search", "false", ""},
		{`{"allowed_hosts": "a.example.com, b.example.com"}`, "", "allowed_hosts", `["a.example.com","b.example.com"]`, ""},
		{`{"edge_flows": {"emits": "Target-To-Source"}}`, "", "edge_flows", `{"emits":"target_to_source"}`, ""},
		{`{"embedding_query_prefix": "query: "}`, "", "embedding_query_prefix", `"query: "`, ""},
		{`{"hnsw_ef_serch": 1, "$schema": ""}`, "", "hnsw_ef_search", "50", `unknown key "hnsw_ef_serch" is ignored; did you mean "hnsw_ef_search"?`},
		{`{"authToken": 1}`, "", "port", "8080", "lists the keys"},

		{`{}`, "HOST=0.0.0.0", "host", `"127.0.0.1"`, ""},
		{`{}`, "HOST=0.0.0.0 PORT=9", "host", `"0.0.0.0"`, ""},
		{`{"host": ""}`, "", "host", `"127.0.0.1"`, ""},
		{`{}`, "SEXTANT_PORT=tcp://10.0.0.1:80", "port", "8080", ""},

		{`{"port": "${P}", "defaults": {"P": 81}}`, "", "port", "81", ""},
		{`{"port": "${P}", "defaults": {"P": 81}}`, "P=82", "port", "82", ""},
		{`{"port": "${P:-83}"}`, "", "port", "83", ""},
		{`{"defaults": {"A": "x", "B": "${A}y"}, "dbt_schemas": {"d": "${B}"}}`, "", "dbt_schemas", `{"d":"xy"}`, ""},
		{`{"allowed_hosts": ["${env:H}"]}`, `H=a","b`, "allowed_hosts", `["a\",\"b"]`, ""},

		{`{}`, "", "embedding_provider", `"builtin"`, ""},
		{`{}`, "OLLAMA_URL=http://o", "embedding_provider", `"ollama"`, ""},
		{`{"ollama_url": "http://localhost:11434"}`, "", "embedding_provider", `"ollama"`, ""},
		{`{"embedding_model": "nomic-embed-text"}`, "", "embedding_provider", `"ollama"`, ""},
		{`{"embedding_model": "sentence-transformers/all-MiniLM-L6-v2"}`, "", "embedding_provider", `"builtin"`, ""},
		{`{"embedding_base_url": "http://o/v1"}`, "", "embedding_provider", `"openai-compatible"`, ""},
		{`{"ollama_url": "http://o"}`, "SEXTANT_EMBEDDING_PROVIDER=none", "embedding_provider", `"none"`, ""},

		{`{"gateway_auth_token": "hush"}`, "", "gateway_auth_token", `"REDACTED"`, ""},
		{`{"embedding_api_key": "hush"}`, "", "embedding_api_key", `"REDACTED"`, ""},
		{`{"ollama_url": "https://me:hush@o/?key=hush"}`, "", "ollama_url", `"https://REDACTED@o/?REDACTED"`, ""},
		{`{"ollama_url": "me:hush@o"}`, "", "ollama_url", `"REDACTED"`, ""},
	} {
		t.Run(c.key, func(t *testing.T) {
			isolate(t)
			for pair := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			config := load(t, write(t, "c.json", c.file))
			warnings := strings.Join(config.Warnings, "\n")
			if got := shown(config, c.key); got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
				t.Errorf("%s %s gave %s and %q, want %s and %q", c.env, c.file, got, warnings, c.want, c.warning)
			}
		})
	}
}

func TestErrors(t *testing.T) {
	isolate(t)
	for file, want := range map[string]string{
		"{\n\"port\": 1\n\"host\": 2}":         "c.json:3:1: invalid character",
		"{\n\"hnsw_m\": \"many\"}":             `c.json:2: hnsw_m must be a whole number, not "many"`,
		`{"fusion": "best"}`:                   `fusion must be one of score, rrf, not "best"`,
		`{"edge_flows": {"a": "up"}}`:          "each one of source_to_target,",
		`{"same_entities": [["a"]]}`:           "a list of pairs",
		`{"gateway_auth_token": "${NO_SUCH}"}`: "uses ${NO_SUCH}, which is not set",
		`{"dbt_schemas": {"dev": null}}`:       `has no value for "dev"`,
		`{"defaults": []}`:                     `"defaults" must be a JSON object`,
	} {
		if _, err := Load(write(t, "c.json", file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", file, err, want)
		}
	}
	if _, err := Load(write(t, "c.json", `{"gateway_auth_token": 123456}`)); err == nil || strings.Contains(err.Error(), "123456") {
		t.Errorf("a secret of the wrong type gave %v", err)
	}
	if _, err := Load("absent.json"); err == nil || !strings.Contains(err.Error(), "absent.json does not exist") {
		t.Errorf("a missing file gave %v", err)
	}
	t.Setenv("PORT", "http")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), "$PORT must be a whole number") {
		t.Errorf("a bad variable gave %v", err)
	}
}

func TestPathsAreTakenFromTheFile(t *testing.T) {
	home := isolate(t)
	if got := load(t, "").DataDir; got != filepath.Join(home, "sextant") {
		t.Errorf("the default data folder is %s", got)
	}
	dir := t.TempDir()
	c := load(t, write(t, filepath.Join(dir, "c.json"), `{"index_dir": "./db", "model_dir": "~/m"}`))
	if c.DataDir != filepath.Join(dir, "db") || c.ModelDir != filepath.Join(home, "m") {
		t.Errorf("got %s and %s", c.DataDir, c.ModelDir)
	}
}

func TestSearchOrderAndTrust(t *testing.T) {
	isolate(t)
	expect := func(named string, port int, warned bool) {
		t.Helper()
		if c := load(t, named); c.Port != port || (len(c.Warnings) > 0) != warned {
			t.Fatalf("got port %d and %q, want %d and a warning: %v", c.Port, c.Warnings, port, warned)
		}
	}
	if _, err := Trust(); err == nil {
		t.Error("trusted a file that is not there")
	}
	write(t, UserFile(), `{"port": 1}`)
	expect("", 1, false)
	write(t, "sextant.json", `not even JSON`)
	expect("", 1, true)
	write(t, "sextant.json", `{"port": 2}`)
	expect("", 1, true)
	if _, err := Trust(); err != nil {
		t.Fatal(err)
	}
	expect("", 2, false)
	write(t, "sextant.json", `{"port": 3}`)
	expect("", 1, true)

	t.Chdir(t.TempDir())
	write(t, "sextant.json", `{"port": 2}`) // the trusted text, somewhere else
	expect("", 1, true)
	t.Setenv("TOOL_COMPASS_CONFIG", write(t, "compass.json", `{"port": 4}`))
	expect("", 4, false)
	t.Setenv("SEXTANT_CONFIG", write(t, "env.json", `{"port": 5}`))
	expect("", 5, false)
	expect("sextant.json", 2, false)
}

var update = flag.Bool("update", false, "write the table of keys in docs/configuration.md")

// The table in the docs is made from the keys. Only the meanings are written there.
func TestDocsListEveryKey(t *testing.T) {
	file := filepath.Join(testkit.Root(), "docs", "configuration.md")
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	row, meanings := regexp.MustCompile("(?m)^\\| `([a-z_]+)` \\|[^|\n]*\\| (.*) \\|\n"), map[string]string{}
	got := row.FindAllStringSubmatch(string(page), -1)
	for _, m := range got {
		meanings[m[1]] = m[2]
	}
	code := func(words []string) string { return strings.ReplaceAll("`"+strings.Join(words, "`, `")+"`", "``", "") }
	var want strings.Builder
	for _, k := range new(Config).keys() {
		if meanings[k.name] == "" {
			t.Errorf("say what %s means in docs/configuration.md", k.name)
		}
		facts := []string{code([]string{k.fallback}), strings.Replace(k.limits, ",", " to ", 1), code(k.enum), code(k.variables[1:])}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		want.WriteString(strings.Replace(fmt.Sprintf("| `%s` | %s | %s |\n", k.name, strings.Join(facts, "; "), meanings[k.name]), "|  |", "| |", 1))
	}
	start, end := strings.Index(string(page), got[0][0]), strings.Index(string(page), got[len(got)-1][0])+len(got[len(got)-1][0])
	if *update {
		if err := os.WriteFile(file, slices.Concat(page[:start], []byte(want.String()), page[end:]), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), string(page[start:end])); diff != "" {
		t.Errorf("run `make docs` (-code +docs):\n%s", diff)
	}
}
