package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// team starts a server that wants a token, and returns a user who works on it.
func team(t *testing.T, serverEnv ...string) *user {
	operator, u := newUser(t), newUser(t)
	operator.env = append(append(operator.env, "SEXTANT_GATEWAY_AUTH_TOKEN=for-this-test"), serverEnv...)
	_, url := operator.serve()
	u.env = append(u.env, "SEXTANT_SERVER="+url, "SEXTANT_TOKEN=for-this-test")
	return u
}

// server returns the address of the server that a user of [team] works on.
func (u *user) server() string { return strings.TrimPrefix(u.env[len(u.env)-2], "SEXTANT_SERVER=") }

func copyOfFixture(u *user, name, to string) string {
	u.check(os.CopyFS(to, os.DirFS(filepath.Join(testkit.Root(), "fixtures", name))))
	return to
}

func TestCommandsGiveTheSameOnAServer(t *testing.T) {
	t.Parallel()
	const setting = `SEXTANT_DOCUMENT_PATHS={"docs/privacy/**":["team:legal"]}` // the server's own, which the client lacks
	local, remote := newUser(t), team(t, setting)
	local.env = append(local.env, setting)
	// A server has no checkout to look into, so it knows only the first line of a mention.
	vary := regexp.MustCompile(`(, \d+)+|(graph (in|at) )?(http://[\d.:]+|\S+[/\\]data[/\\]sextant)|\d{4}-\d\d-\d\dT[\d:.]+Z`)
	dir := copyOfFixture(local, "demo", filepath.Join(t.TempDir(), "shop"))
	same := func(input string, args ...string) string {
		t.Helper()
		got, want := remote.run(input, args...), local.run(input, append(args, "--checkout", dir)...)
		if vary.ReplaceAllString(got, "") != vary.ReplaceAllString(want, "") {
			t.Fatalf("%v gave on the server:\n%s\nand here:\n%s", args, got, want)
		}
		return got
	}

	same("", "ingest", filepath.Join(dir, "docs")) // to be attached to what comes later
	same("", "ingest", dir, "--dry-run", "--json")
	first := same("", "ingest", dir, "--json")
	for _, format := range []string{"dbt", "openlineage", "markdown", "codeowners", "sql"} {
		if !strings.Contains(first, `"format":"`+format) {
			t.Errorf("no %s was imported: %s", format, first)
		}
	}
	if again := same("", "ingest", dir, "--json"); strings.Contains(again, `"unchanged":false`) {
		t.Errorf("the same files changed something: %s", again)
	}
	local.check(os.Remove(filepath.Join(dir, "docs", "decisions", "revenue.md")))
	same("", "ingest", dir)
	events, err := os.ReadFile(filepath.Join(testkit.Root(), "fixtures", "before", "airflow", "events.jsonl"))
	local.check(err)
	same(string(events), "ingest", "-")
	same(`{"kind":"entity","urn":"table:odd","properties":{"sql":"a < b & c"}}`, "ingest", "-")
	schema := filepath.Join(dir, "db", "schema.sql")
	for _, args := range [][]string{
		{"origins", "remove", schema}, {"origins", "revert", schema}, {"origins"}, {"status"}, {"export"}, {"export", "--format=nquads"},
		{"impact", "page_views#visitor_id", "--depth=2"}, {"context", "user_sessions", "--json"}, {"search", "sessions", "--types=table", "--types=job"},
		{"remember", "user_sessions", "Late", "It is late on Mondays", "--author=data-platform"}, {"documents", "user_sessions"},
	} {
		same("", args...)
	}
}

func TestOneCheckoutReplacesAnother(t *testing.T) {
	t.Parallel()
	u := team(t)
	checkout := func(remote string) string {
		dir := copyOfFixture(u, "demo", filepath.Join(t.TempDir(), "shop"))
		u.check(u.command(testkit.Program(t, "git"), "init", "-q", dir).Run())
		u.check(u.command("git", "-C", dir, "remote", "add", "origin", remote).Run())
		return dir
	}
	u.run("", "ingest", checkout("https://ci:hunter2@example.com/Team/shop.git"))
	second := checkout("git@example.com:team/shop")
	for _, dry := range []string{"--dry-run", "--dry-run=false"} {
		if got := u.run("", "ingest", second, "--json", dry); strings.Contains(got, `"unchanged":false`) {
			t.Errorf("with %s the same files changed something: %s", dry, got)
		}
	}
	u.check(errors.Join(os.Remove(filepath.Join(second, "docs", "decisions", "revenue.md")), os.RemoveAll(filepath.Join(second, "dbt"))))
	u.run("", "ingest", second)
	got := u.run("", "origins")
	if !strings.Contains(got, "git:example.com/team/shop/CODEOWNERS") || !strings.Contains(got, "dbt:") ||
		strings.Contains(got, "revenue.md") || strings.Contains(got, "is gone") {
		t.Errorf("the origins are:\n%s", got)
	}
	if got := u.run("", "ingest", second, "--namespace=new"); !strings.Contains(got, "sql: 1 file, 1 with changes") {
		t.Errorf("a new namespace got:\n%s", got)
	}
}

func TestWhatCannotBeDoneOnAServerSaysSo(t *testing.T) {
	t.Parallel()
	u := team(t)
	for _, tc := range []struct {
		env, line string
		status    int
		want      string
	}{
		{"", "doctor --server http://127.0.0.1:1", 2, "works only on this machine"},
		{"", "sync", 0, "SEXTANT_SERVER is not used"},
		{"", "status --server http://127.0.0.1:1 --demo", 2, "two graphs"},
		{"", "status --demo", 0, "table"},
		{"", "impact nothing", 1, "No such entity"},
		{"", "impact x --direction=sideways", 2, "downstream, upstream"},
		{"", "origins remove nothing", 1, `no origin is named "nothing"`},
		{"SEXTANT_TOKEN=", "status", 1, "put yours in SEXTANT_TOKEN"},
		{"", "status --server " + u.server() + "/mcp/nowhere", 1, "no namespace nowhere"},
		{"SEXTANT_TOKEN=wrong", "ingest -", 1, "refused the token"},
		{"SEXTANT_SERVER=localhost", "export", 2, "must be a URL"},
	} {
		cmd := exec.Command("sextant", strings.Fields(tc.line)...)
		cmd.Env = append(u.env, tc.env)
		if out, err := cmd.CombinedOutput(); exitStatus(err) != tc.status || !strings.Contains(string(out), tc.want) {
			t.Errorf("%s %s: %v\n%s", tc.env, tc.line, err, out)
		}
	}
}
