package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.yaml.in/yaml/v4"

	"github.com/sextant/sextant/internal/testkit"
)

// viewRepository is a repository in which one view reads another.
func viewRepository(t *testing.T) string {
	dir := t.TempDir()
	testkit.Commit(t, dir, "Add the schema", map[string]string{
		"db/orders.sql":  "create table orders (id int, cents int);\n",
		"db/paid.sql":    "create view paid as\nselect id, cents as amount_paid from orders;\n",
		"db/revenue.sql": "-- What we earned.\ncreate view revenue as\nselect sum(amount_paid) as total from paid;\n",
	})
	return dir
}

var renamedInView = map[string]string{"db/paid.sql": "create view paid as\nselect id, cents as cents_paid from orders;\n"}

func wantAll(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAnAgentChecksAndMendsItsEdit(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), viewRepository(t)
	ran := testkit.Tripwire(t, dir)
	u.run("", "ingest", dir)
	server := u.command("sextant", "stdio")
	server.Dir = dir
	session := u.connect(&sdk.CommandTransport{Command: server})
	wantAll(t, session.InitializeResult().Instructions, "call check_changes")
	wantAll(t, u.call(session, "check_changes", nil), "^# Passed: no changes\n")

	testkit.WriteFiles(t, dir, renamedInView)
	answer := u.call(session, "check_changes", nil)
	named := regexp.MustCompile("breaks: `table:[^`]*revenue` at `([^`:]+):3`").FindStringSubmatch(answer)
	if named == nil || !strings.HasPrefix(answer, "# Failed: 1 breaking") {
		t.Fatal(answer)
	}
	wantAll(t, u.call(session, "check_changes", map[string]any{"token_budget": 100}), "^# Failed: 1 breaking", "Truncated: yes")
	wantAll(t, u.call(session, "check_changes", map[string]any{"base": "--output=stolen"}), "Nothing was checked.*not a revision")
	wantAll(t, u.call(session, "check_changes", map[string]any{"base": t.TempDir()}), "Nothing was checked.*not a revision")
	wantAll(t, u.call(session, "what_changed", map[string]any{"urn": "revenue"}),
		"(?s)Not committed yet\n- `db/paid.sql` edited\n.*\\+ select id, cents as cents_paid.*Commit [0-9a-f]{9} at .* by Ada: Add the schema.*first imported")

	text, err := os.ReadFile(filepath.Join(dir, named[1]))
	u.check(err)
	testkit.WriteFiles(t, dir, map[string]string{named[1]: strings.ReplaceAll(string(text), "amount_paid", "cents_paid")})
	wantAll(t, u.call(session, "check_changes", nil), "^# Passed: \\d safe")
	if ran() {
		t.Error("a program that the repository names was run")
	}
}

func TestAServerChecksNoCheckoutThatItHasNotImported(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), viewRepository(t)
	testkit.WriteFiles(t, dir, renamedInView)
	server := u.command("sextant", "serve", "--port=0", "--json")
	server.Dir = dir
	url, err := start(server)
	u.check(err)
	t.Cleanup(func() { u.check(stop(server)) })
	wantAll(t, u.call(u.connect(&sdk.SSEClientTransport{Endpoint: url + "/mcp"}), "check_changes", nil), "^Nothing was checked")
}

func TestCheckKnowsTheReadersInOtherRepositories(t *testing.T) {
	t.Parallel()
	for _, where := range []string{"store", "server"} {
		u, dir, other := newUser(t), viewRepository(t), t.TempDir()
		testkit.Commit(t, other, "Add the mailer", map[string]string{
			"uses.jsonl": `{"kind":"edge","source_urn":"service:mailer","target_urn":"table:paid#amount_paid","type":"reads"}` + "\n",
		})
		if where == "server" {
			_, url := newUser(t).serve()
			u.env = append(u.env, "SEXTANT_SERVER="+url)
		}
		u.run("", "ingest", other)
		testkit.WriteFiles(t, dir, renamedInView)
		u.run("", "ingest", dir) // what was imported last is not the base
		cmd := u.command("sextant", "check")
		cmd.Dir = filepath.Join(dir, "db")
		out, err := cmd.Output()
		if wantAll(t, string(out), "breaks: `service:mailer`", "at `db/revenue.sql:3`"); exitStatus(err) != 1 {
			t.Errorf("%s: %v", where, err)
		}
	}
}

func TestCheckSetsAsideARepositoryWithATableOfItsOwn(t *testing.T) {
	t.Parallel()
	u, dir, other := newUser(t), viewRepository(t), t.TempDir()
	testkit.Commit(t, other, "Add another shop", map[string]string{"s.sql": "create table orders (id int, cents int);", "app.go": "// orders.cents"})
	u.run("", "ingest", other)
	testkit.WriteFiles(t, dir, map[string]string{"db/orders.sql": "create table orders (id int);\n"})
	cmd := u.command("sextant", "check", "--fail-on=never")
	cmd.Dir = dir
	out, err := cmd.Output()
	if wantAll(t, string(out), "breaks: `table:paid` at `db/paid.sql:2`", "also named in 2 other files"); err != nil || strings.Contains(string(out), "app.go:1` in") {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestHistoryHasTheMigrationThatDroppedAColumn(t *testing.T) {
	t.Parallel()
	u, dir := newUser(t), t.TempDir()
	testkit.Commit(t, dir, "Add users", map[string]string{"migrations/001_users.sql": "create table users (id int, fax text);"})
	testkit.Commit(t, dir, "Add bins", map[string]string{"migrations/002_bins.sql": "create table bins (id int);"})
	testkit.Commit(t, dir, "Forget faxes", map[string]string{"migrations/003_fax.sql": "alter table users drop column fax;"})
	u.run("", "ingest", dir)
	wantAll(t, u.run("", "changes", "users"), "(?s)^# 3 changes.*Forget faxes.*Add users.*first imported")
}

// step is a step of a GitHub Actions job.
type step struct {
	Uses, Run string
	With, Env map[string]string
}

// TestTheRecipeForCI runs the steps in docs/check.md, with each way of installing, on a pull request that breaks a view.
func TestTheRecipeForCI(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the recipe is for Linux")
	}
	u := newUser(t)
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "check.md"))
	u.check(err)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	var workflow struct {
		Jobs struct{ Check struct{ Steps []step } }
	}
	var fromClone []step
	u.check(yaml.Unmarshal(blocks[0][1], &workflow))
	u.check(yaml.Unmarshal(blocks[1][1], &fromClone))
	steps := workflow.Jobs.Check.Steps

	origin, archive := viewRepository(t), filepath.Join(t.TempDir(), "release.tar.gz")
	testkit.Git(t, origin, "checkout", "-qb", "rename")
	head := testkit.Commit(t, origin, "Rename a column", renamedInView)
	u.check(exec.Command(testkit.Program(t, "tar"), "-czhf", archive, "-C", filepath.Dir(testkit.Program(t, "sextant")), "sextant").Run())
	variables := strings.NewReplacer("${{ vars.SEXTANT_ARCHIVE }}", "file://"+archive, "${{ vars.SEXTANT_REPOSITORY }}", "file://"+testkit.Root())

	for name, install := range map[string]step{"archive": steps[1], "clone": fromClone[0]} {
		t.Run(name, func(t *testing.T) {
			if name == "clone" && testing.Short() {
				t.Skip("it builds Sextant")
			}
			testkit.Program(t, "curl")
			dir, temp := t.TempDir(), t.TempDir()
			if !strings.HasPrefix(steps[0].Uses, "actions/checkout") || steps[0].With["fetch-depth"] != "0" {
				t.Fatalf("the first step is %+v", steps[0])
			}
			testkit.Git(t, dir, "init", "-q")
			testkit.Git(t, dir, "fetch", "-q", origin, "+refs/heads/*:refs/remotes/origin/*")
			testkit.Git(t, dir, "checkout", "-q", head)
			run := func(s step, env []string) (string, int) {
				cmd := exec.Command(testkit.Program(t, "bash"), "-e", "-c", s.Run)
				cmd.Dir, cmd.Env = dir, append(env, "RUNNER_TEMP="+temp, "GITHUB_BASE_REF=main", "FROM="+variables.Replace(s.Env["FROM"]))
				out, err := cmd.CombinedOutput()
				return string(out), exitStatus(err)
			}
			if out, status := run(install, os.Environ()); status != 0 {
				t.Fatal(out)
			}
			out, status := run(steps[2], u.env)
			if wantAll(t, out, `(?m)^::error file=db/paid.sql,line=\d,title=Breaking%3A column-renamed::`, `(?m)^::error file=db/revenue.sql,line=3,`); status != 1 {
				t.Errorf("the exit status is %d", status)
			}
		})
	}
}
