package main

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/testkit"
)

var planted = regexp.MustCompile(`(?i)zq7planted\w*`)

// findsNoSecret looks at some answers, the export, a backup and the bytes of the data folder.
func (u *user) findsNoSecret(data string, questions ...string) {
	u.t.Helper()
	look := func(where string, text []byte) {
		u.t.Helper()
		if at := planted.FindIndex(text); at != nil {
			u.t.Errorf("%s has %q", where, text[max(0, at[0]-120):at[1]])
		}
	}
	for _, question := range append(questions, "export", "changes --token-budget=100000", "origins", "status", "audit --all") {
		look(question, []byte(u.run("", strings.Fields(question)...)))
	}
	backup := filepath.Join(u.t.TempDir(), "backup")
	u.run("", "backup", backup)
	zipped, err := gzip.NewReader(bytes.NewReader(u.read(backup)))
	u.check(err)
	rows, err := io.ReadAll(zipped)
	u.check(err)
	look("the backup", rows)
	u.check(filepath.WalkDir(data, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(name) // a running server may have merged it away
			look(name, text)
		}
		return nil
	}))
}

func TestPlantedSecretsAreNowhere(t *testing.T) {
	t.Parallel()
	u, repo, data, n := newUser(t), t.TempDir(), t.TempDir(), 0
	u.env = append(u.env, "SEXTANT_DATA="+data)
	plant := func(text string) string { // each is different, so that a failure names its route
		return regexp.MustCompile(`SECRET`).ReplaceAllStringFunc(text, func(string) string { n++; return fmt.Sprint("zq7Planted", n, "x") })
	}
	event := `{"eventType":"FAIL","eventTime":"2026-01-05T00:00:00Z","run":{"runId":"1","facets":{"errorMessage":{"message":"['sqoop','--password','SECRET'] ghp_SECRET0123456789"}}},` +
		`"job":{"namespace":"air","name":"load","facets":{"documentation":{"description":"password: SECRET"},"sql":{"query":"create user x identified by 'SECRET'"}}},` +
		`"outputs":[{"namespace":"postgres://app:SECRET@db","name":"shop.public.users"}]}`
	files := map[string]string{
		".env":                          "users=SECRET\n",
		"app.py":                        "users = connect(password='SECRET')\n",
		"run.md":                        "# Users\n\n**Password:** SECRET\n\n| Token | SECRET |\n\n    curl -u a:SECRET localhost # users\n",
		"schema.sql":                    "CREATE TABLE users (id int, ssn bytea);\nCOMMENT ON TABLE users IS 'API_KEY=SECRET';\nCREATE VIEW v AS SELECT pgp_sym_decrypt(ssn, 'SECRET') AS ssn FROM users;\n",
		"events.json":                   event,
		"records.jsonl":                 `{"kind":"entity","urn":"database:mysql://app:SECRET@db","properties":{"password":"SECRET","status":"error","status_message":"pwd=SECRET"}}`,
		"catalog-info.yaml":             "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata:\n  name: shop\n  description: 'X-Api-Key: SECRET'\n  annotations:\n    pagerduty.com/integration-key: SECRET\nspec: {type: service, owner: core}\n",
		"openapi.yaml":                  "openapi: 3.0.0\ninfo: {title: Shop, version: '1', description: 'token=SECRET'}\nservers: [{url: 'https://a:SECRET@example.com'}]\npaths:\n  /a:\n    get:\n      parameters: [{name: k, in: query, description: 'Try api_key=SECRET', schema: {type: string}}]\n      responses: {'200': {description: ok}}\n",
		".mcp.json":                     `{"mcpServers":{"db":{"command":"db","args":["--token","SECRET"],"env":{"KEY":"SECRET"}}}}`,
		".claude/skills/reset/SKILL.md": "---\nname: reset\ndescription: Uses DB_PASS=SECRET\n---\nRun mysql -pSECRET\n",
		"CODEOWNERS":                    "# token: SECRET\n* @team/core\n",
		"dbt/dbt_project.yml":           "name: shop\nvars: {api_key: SECRET}\n",
		"dbt/models/mart.sql":           "-- password: SECRET\nselect id from users\n",
		"dbt/models/schema.yml":         "version: 2\nmodels:\n  - name: mart\n    description: 'secret=SECRET'\n    meta: {password: SECRET}\n",
		"dags/load.py":                  "from airflow import DAG\nwith DAG('nightly', description='password=SECRET', default_args={'owner': 'core', 'api_key': 'SECRET'}):\n    pass\n",
		"compose.yaml":                  "services:\n  shop:\n    image: shop\n    environment:\n      STRIPE: SECRET\n      DB: postgres://app:SECRET@db/shop\n  db:\n    image: postgres\n",
	}
	for name, text := range files {
		files[name] = plant(text)
	}
	testkit.Commit(t, repo, plant("Rotate to password=SECRET"), files)
	testkit.Commit(t, repo, "Add a user", map[string]string{"schema.sql": files["schema.sql"] + plant("CREATE USER a PASSWORD 'SECRET';\n")})
	if out := u.run("", "ingest", repo); planted.MatchString(out) {
		t.Errorf("the import printed %s", out)
	}
	u.run(plant(`{"kind":"document","entity_urn":"job:a","title":"Token: SECRET","body":"apiKey = \"SECRET\""}`), "ingest", "-")
	u.run("", "remember", "v", "Login", plant("the password is SECRET"))
	_, url := u.serve()
	for _, call := range [][3]string{
		{"PUT", "/v1/entity", `{"urn":"job:b","description":"password=SECRET","properties":{"auth":{"client_secret":"SECRET"}}}`},
		{"PUT", "/v1/edge", `{"source_urn":"job:a","target_urn":"job:b","type":"calls","properties":{"url":"https://x.example.com/?key=SECRET"}}`},
		{"PUT", "/v1/document", `{"entity_urn":"job:b","title":"a","body":"Bearer SECRET"}`},
		{"POST", "/v1/batch", `{"kind":"entity","urn":"job:c","description":"passphrase: SECRET"}`},
		{"POST", "/v1/imports", `{"imports":[{"origin":"sent","write":{"entities":[{"urn":"job:d","description":"pwd=SECRET"}]}}]}`},
		{"POST", "/api/v1/lineage", strings.Replace(event, "load", "other", 1)},
	} {
		if status, reply, err := request(call[0], url+call[1], plant(call[2])); err != nil || status >= 300 || planted.MatchString(reply) {
			t.Errorf("%s: %d %s, %v", call[1], status, reply, err)
		}
	}
	at := " --json --checkout " + repo
	u.findsNoSecret(data, "impact v"+at, "changes v"+at, "assemble users --intent=debug"+at, "assemble job:air/load"+at, "context app.py"+at)
}

func TestSecretsOfFormat1AreNotServed(t *testing.T) {
	t.Parallel()
	u, data := newUser(t), t.TempDir()
	file := filepath.Join(data, keptDatabase)
	s, err := store.Open(t.Context(), file)
	u.check(err)
	g := graph.New(graph.Rules{})
	for _, body := range []string{"API_KEY=zq7Planted1", "Restart it. API_KEY=zq7Planted2"} {
		change, _ := g.Plan(graph.Batch{Origin: "run.md", Records: graph.Records{Documents: []graph.Document{{Entity: "job:a", Title: "Runbook", Body: body}}}}, time.Now())
		u.check(s.Update(t.Context(), "default", func(tx *store.Tx) error { return tx.Append(change.Added[0].Stamp, change) }))
		editor := g.Edit()
		editor.Apply(change)
		g = editor.Done(g.Revision() + 1)
	}
	u.check(s.Close())
	db, err := sql.Open("sqlite", file)
	u.check(err)
	_, err = db.Exec(`DROP TABLE blobs; UPDATE meta SET value = '1' WHERE key = 'format'`)
	u.check(err)
	u.check(db.Close())

	u.env = append(u.env, "SEXTANT_DATA="+data)
	u.findsNoSecret(data, "documents job:a", "context job:a --as-of=1")
	if got := u.run("", "documents", "job:a"); !strings.Contains(got, "# 1 document") || !strings.Contains(got, "Restart it. API_KEY=REDACTED") {
		t.Errorf("the runbook is now:\n%s", got)
	}
}

func TestPurgeErasesAnOrigin(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"sqlite", "postgres"} {
		t.Run(engine, func(t *testing.T) {
			u, data := newUser(t), t.TempDir()
			if u.env = append(u.env, "SEXTANT_DATA="+data); engine == "postgres" {
				u.env = append(u.env, "SEXTANT_DATABASE="+testkit.Postgres(t))
			}
			u.run(`{"kind":"entity","urn":"job:kept","description":"stays"}`, "ingest", "-", "--origin=other")
			for _, version := range []string{"zq7planted1", "zq7planted2"} { // with no label, nothing can tell that it is a secret
				u.run(`{"kind":"document","entity_urn":"job:kept","title":"Login","body":"`+version+`"}`, "ingest", "-", "--origin=leak")
			}
			_, url := u.serve() // which holds the index, and remembers the past
			u.run("", "context", "job:kept", "--as-of=2", "--server", url)
			u.run("", "origins", "purge", "leak")
			u.findsNoSecret(data, "context job:kept --as-of=2", "context job:kept --as-of=2 --server "+url, "changes --server "+url, "doctor")
			if got := u.run("", "search", "stays"); !strings.Contains(got, "job:kept") {
				t.Errorf("another origin's entity is lost:\n%s", got)
			}
		})
	}
}
