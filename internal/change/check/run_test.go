package check

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/workspace/config"
)

type files = map[string]string

func with(base files, more ...files) files {
	all := maps.Clone(base)
	for _, m := range more {
		maps.Copy(all, m)
	}
	return all
}

// dbtProject makes a project of some models. One whose name starts with "public" has that access, and a dashboard reads each model in shown.
func dbtProject(models files, shown ...string) files {
	project := files{"dbt_project.yml": "name: shop\nprofile: shop\n", "profiles.yml": "shop: {outputs: {prod: {type: duckdb, path: db.duckdb}}}\n"}
	for name, sql := range models {
		if strings.HasPrefix(name, "public") {
			sql = "{{ config(access='public') }} " + sql
		}
		project[path.Join("models", name+".sql")] = sql + "\n"
	}
	for _, name := range shown {
		project["models/board.yml"] = fmt.Sprintf("exposures: [{name: board, type: dashboard, depends_on: [\"ref('%s')\"]}]\n", name)
	}
	return project
}

func run(t *testing.T, r Request) *Report {
	t.Helper()
	r.Config = new(config.Config)
	report, err := r.Run(t.Context(), func() (*catalog.Catalog, error) {
		c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir()})
		if err == nil {
			t.Cleanup(func() { must(t, c.Close()) })
		}
		return c, err
	})
	must(t, err)
	return report
}

// Each edit is checked twice: against git in a repository that was never imported, and against a folder.
func TestEdits(t *testing.T) {
	const (
		members = "select 1 as id, 'a' as email"
		mailing = "select id, email from {{ ref('members') }}"
		parcels = "create table parcels (id int primary key, weight_grams int);\n"
		unknown = "frobnicate parcels\n  with new;\n"
		tools   = `{"tools":[{"name":"read","inputSchema":{"type":"object"}},{"name":"write_file","inputSchema":{"type":"object"}}]}`
	)
	lending := dbtProject(files{"members": members, "mailing": mailing})
	depot := files{
		"db/schema.sql":      parcels,
		"store.go":           "package depot\n\nconst heavy = `SELECT id FROM parcels WHERE weight_grams > $1`\n",
		"store_test.go":      "package depot // weightGrams\n",
		"queries/heavy.sql":  "select id from parcels where weight_grams > 1000;\n",
		"api/depot.thrift":   "service Depot {\n  Parcel Weigh(1: Parcel p)\n  Parcel Ship(1: Parcel p)\n}\n",
		"client/shipping.py": "import depot\ndepot.Ship(parcel)\n",
	}
	views := files{"t.sql": parcels, "v.sql": "create view heavy as select id, weight_grams as gross_weight from parcels;\n"}
	narrowView := files{"v.sql": "create view heavy as select id from parcels;\n"}
	judgeEdits(t, map[string]editCase{
		"no edit":                {base: depot, want: `Passed: no changes\n`},
		"an edit of source code": {base: depot, edit: files{"store.go": "package depot\n"}, want: `Passed: no changes\n`},
		"a column that code names": {base: depot, edit: files{"db/schema.sql": "create table parcels (id int primary key);\n"},
			want: "`db/schema.sql:1`: column removed.*breaks: `file:store.go` at `store.go:3`.*breaks: `query:queries/heavy.sql` at `queries/heavy.sql:1`.*also named in 1 test.*Failed: 1 breaking\n"},
		"a column that its own file still fills": {base: files{"s.sql": parcels + "insert into parcels (id, weight_grams) values (1, 2);\n"},
			edit: files{"s.sql": "create table parcels (id int primary key);\ninsert into parcels (id, weight_grams) values (1, 2);\n"}, want: "names it: `s.sql:2`"},
		"a schema that is moved": {base: files{"db/s.sql": parcels}, edit: files{"db/s.sql": "", "schema/tables/parcels.sql": parcels}, want: "Passed: no changes"},
		"a view that names a column which goes": {base: files{"s.sql": parcels + views["v.sql"]}, edit: files{"s.sql": "create table parcels (id int primary key);\n" + views["v.sql"]},
			want: "breaks: `table:heavy` at `s.sql:2`.*Failed: 1 breaking\n"},
		"a renamed table": {base: files{"s.sql": parcels, "a.go": "// parcels"}, edit: files{"s.sql": strings.Replace(parcels, "parcels", "boxes", 1)},
			want: "renamed to `boxes`.*names it: `a.go:1`.*Failed: 1 breaking\n"},
		"a new migration": {base: files{"migrations/001_a.sql": parcels, "migrations/002_b.sql": "create table bins (id int);"},
			edit: files{"migrations/003_c.sql": "-- Lighter.\nalter table parcels drop column weight_grams;\n"},
			want: "at `migrations/003_c.sql:2`: column removed.*Compared: `migrations/003_c.sql`\n", byFolder: "column removed"},
		"a file with no reader": {base: depot, edit: files{"api/depot.thrift": "service Depot {\n  Parcel Weigh(1: Parcel p)\n}\n"},
			want: "`api/depot.thrift`: .*cannot read Thrift files; it no longer has `Ship`.*names it: `client/shipping.py:2`.*Failed: 1 not judged\n"},
		"a test's sample of that kind": {base: depot, edit: files{"tests/sample.thrift": "service Sample {}"}, want: "Passed"},
		"its deletion":                 {base: depot, edit: files{"api/depot.thrift": ""}, want: "`api/depot.thrift`.*Failed: 1 not judged\n"},
		"its layout":                   {base: depot, edit: files{"api/depot.thrift": strings.ReplaceAll(depot["api/depot.thrift"], "\n", "\r\n\r\n")}, want: "Passed"},
		"a half-written schema": {base: depot, edit: files{"db/schema.sql": "create table parcels (id int"},
			want: "^Could not judge.*cut short.*Failed: 1 not judged\n"},
		"beside a statement that is not understood": {base: files{"s.sql": parcels + unknown},
			edit: files{"s.sql": "create table bins (id int);\n" + parcels + unknown}, want: "Passed: 1 safe\n"},
		"inside that statement": {base: files{"s.sql": parcels + unknown},
			edit: files{"s.sql": parcels + strings.Replace(unknown, "new", "old", 1)}, want: "a statement has changed.*Failed: 1 not judged\n"},
		"a view's column that nothing names": {base: views, edit: narrowView, want: "Passed: 2 safe\n", byFolder: "Failed: 1 breaking"},
		"a view's column that code names": {base: with(views, files{"app.ts": "row.grossWeight\n"}), edit: narrowView,
			want: "names it: `app.ts:1`.*Failed: 1 breaking"},
		"a saved list of tools": {base: files{"tools/fs.json": tools, "agent.py": "call('write_file')\n"}, edit: files{"tools/fs.json": strings.Replace(tools, "write_file", "zip", 1)},
			want: "`tool:fs:write_file`.*names it: `agent.py:1`.*Failed: 1 breaking"},

		"a model": {base: lending, edit: dbtProject(files{"members": "select 1 as id", "mailing": mailing}),
			want: "members#email`.*column removed.*breaks: `table:duckdb/db.main.mailing` at `models/mailing.sql:1`.*Failed: 1 breaking, 1 safe\n"},
		"a model with a macro that is not known": {base: lending, edit: files{"models/members.sql": "select {{ other.columns() }}\n"}, want: "^Could not judge.*other.columns.*dbt compile.*Failed"},
		"a deleted model":                        {base: lending, edit: files{"models/members.sql": ""}, want: "members.*model removed.*breaks: `table:duckdb/db.main.mailing`.*Failed: 1 breaking"},
		"a macro": {base: with(lending, files{"macros/one.sql": "{% macro one() %}1{% endmacro %}"}), edit: files{"macros/one.sql": "{% macro one() %}2{% endmacro %}"},
			want: "^Safe\n  `macro:shop.one`.*macro changed"},
		"a model that was broken before": {base: dbtProject(files{"members": "select 1 as id", "mailing": mailing}),
			want: "^Not from this change\n.*mailing`.*it names `email`.*already-broken]\n\n.*Passed: no changes; the base already has 1 fault\n"},
		"that model, edited and still broken": {base: dbtProject(files{"members": "select 1 as id", "mailing": mailing}),
			edit: dbtProject(files{"members": "select 1 as id", "mailing": mailing + " where id > 1"}), want: "already-broken.*Failed: 1 breaking"},
		"a name that a translation has": {base: files{"s.sql": parcels, "locales/de.po": "parcels weight_grams"},
			edit: files{"s.sql": "create table parcels (id int primary key);"}, want: "also named in 1 translation,"},
		"a column under a dashboard": {base: dbtProject(files{"members": members}, "members"), edit: dbtProject(files{"members": "select 1 as id"}, "members"),
			want: "^Could not judge.*may be affected: `dashboard:shop.board`.*Failed: 1 not judged, 1 safe\n"},
		"a column of a public model": {base: dbtProject(files{"public_members": members}), edit: dbtProject(files{"public_members": "select 1 as id"}),
			want: "^Could not judge.*is public.*Failed: 1 not judged, 1 safe\n"},
		"a column of a model that nothing reads": {base: dbtProject(files{"members": members}), edit: dbtProject(files{"members": "select 1 as id"}),
			want: "^Risky.*No dashboard.*Needs review: 1 risky, 1 safe\n"},
		"a column that a script names": {base: with(dbtProject(files{"members": members, "ids": "select id from {{ ref('members') }}"}), files{"send.sh": "psql -c 'select email from members'"}),
			edit: dbtProject(files{"members": "select 1 as id", "ids": "select id from {{ ref('members') }}"}), want: "^Could not judge.*names it: `send.sh:1`"},
		"a common word in another script": {base: with(dbtProject(files{"members": members, "ids": "select id from {{ ref('members') }}"}), files{"send.py": "import email"}),
			edit: dbtProject(files{"members": "select 1 as id", "ids": "select id from {{ ref('members') }}"}), want: "Passed: 2 safe\n"},
	})
}

func TestPathsNarrowTheCheckOfABranch(t *testing.T) {
	t.Setenv("GITHUB_BASE_REF", "main")
	dir := t.TempDir()
	testkit.Commit(t, dir, "Start", files{"a/s.sql": "create table a (x int, y int);", "b/s.sql": "create table b (x int, y int);"})
	testkit.Git(t, dir, "branch", "feature")
	testkit.Commit(t, dir, "Go on without the branch", files{"c/s.sql": "create table c (x int);"})
	testkit.Git(t, dir, "checkout", "-q", "feature")
	testkit.Commit(t, dir, "Drop a column", files{"a/s.sql": "create table a (x int);"})
	t.Chdir(dir)
	for paths, want := range map[string]string{"": "Failed: 1 breaking", ".": "Failed: 1 breaking", "a/s.sql": "Failed: 1 breaking", "b": "Passed: no changes"} {
		if r := run(t, Request{Paths: strings.Fields(paths)}); r.Headline() != want {
			t.Errorf("check %s:\n%s", paths, r.Text())
		}
	}
	if status := testkit.Git(t, dir, "status", "--porcelain"); status != "" {
		t.Errorf("the working tree was touched: %s", status)
	}
}

func TestFilesOutsideASparseCheckoutAreReadFromGit(t *testing.T) {
	dir := t.TempDir()
	testkit.Commit(t, dir, "Start", files{
		"db/s.sql": "create table parcels (id int, weight_grams int);", "other/s.sql": "create table bins (id int);",
		"app/store.go": "const q = `SELECT weight_grams FROM parcels`\n",
	})
	testkit.Git(t, dir, "sparse-checkout", "set", "db")
	want := func(pattern string) {
		t.Helper()
		if got := run(t, Request{Paths: []string{dir}, Bases: []string{"main..."}}).Text(); !regexp.MustCompile("(?s)" + pattern).MatchString(got) {
			t.Errorf("want %s in:\n%s", pattern, got)
		}
	}
	want("Passed: no changes\n")
	testkit.WriteFiles(t, dir, files{"db/s.sql": "create table parcels (id int);"})
	want("breaks: `file:app/store.go` at `app/store.go:1`.*Failed: 1 breaking\n")

	// A partial clone has no copy of them.
	object := strings.TrimSpace(testkit.Git(t, dir, "rev-parse", "HEAD:other/s.sql"))
	must(t, os.Remove(filepath.Join(dir, ".git", "objects", object[:2], object[2:])))
	want("sparse checkout lacks 1 source file.*Failed: 1 breaking\n")
}

func TestAnnotationsAreEscapedAndStayInTheRepository(t *testing.T) {
	r := Report{Repository: "here", Findings: []Finding{{
		URN: "t#c", Kind: "column-removed", Change: "100% gone\n::stop-commands::x", Verdict: Breaking, Sites: []graph.Site{{Repository: "here", Path: "a,b:c\n.sql", Line: 2}},
		Affected: []Affected{
			{URN: "far", Reliance: impact.Direct, Sites: []graph.Site{{Repository: "there", Path: "far.sql", Line: 1}}},
			{URN: "file:x.go", Reliance: impact.Mention, Sites: []graph.Site{{Repository: "here", Path: "x.go", Line: 7}}},
		},
	}}}
	lines := strings.Split(strings.TrimSuffix(r.GitHub(), "\n"), "\n")
	for i, want := range []string{"::error file=a%2Cb%3Ac%0A.sql,line=2,title=Breaking%3A column-removed::`t#c`: 100%25 gone", "::warning file=x.go,line=7,", "::notice title="} {
		if len(lines) != 3 || !strings.HasPrefix(lines[i], want) {
			t.Fatalf("want %s in:\n%s", want, r.GitHub())
		}
	}
}

// editCase is an edit to some files, with a pattern for what a check must say of it.
type editCase struct {
	base, edit files
	want       string
	byFolder   string // if it differs, as it does where not all of the repository is known to be in sight
}

// judgeEdits checks each edit against git, and against a folder that holds its base.
func judgeEdits(t *testing.T, cases map[string]editCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, base := t.TempDir(), t.TempDir()
			testkit.WriteFiles(t, base, c.base)
			testkit.Commit(t, dir, "Start", c.base)
			testkit.WriteFiles(t, dir, c.edit)
			for revision, want := range map[string]string{"main...": c.want, base: c.byFolder} {
				if want == "" {
					want = c.want
				}
				if got := run(t, Request{Paths: []string{dir}, Bases: []string{revision}}).Text(); !regexp.MustCompile("(?s)" + want).MatchString(got) {
					t.Errorf("against %s, want %s in:\n%s", revision, want, got)
				}
			}
		})
	}
}
