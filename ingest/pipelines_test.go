package ingest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
)

// factsFrom runs a script of testdata on a folder, and returns the facts that it prints.
func factsFrom(t *testing.T, script, dir string) (facts []string) {
	t.Helper()
	dir, err := filepath.Abs(dir)
	must(t, err)
	cmd := exec.CommandContext(t.Context(), testkit.Pipelines(t), "-B", filepath.Join("testdata", script), dir)
	cmd.Env = append(os.Environ(), "AIRFLOW_HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	for line := range strings.Lines(string(out)) {
		if fact, ok := strings.CutPrefix(line, "fact "); ok {
			facts = append(facts, fact)
		}
	}
	return tidied(facts)
}

func tidied(facts []string) []string {
	for i := range facts {
		facts[i] = strings.TrimSpace(facts[i])
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

func TestAirflowAgreesWithDagBag(t *testing.T) {
	want := factsFrom(t, "dagbag.py", "testdata/pipelines/dags")
	w := newWorld(t)
	w.importPath("testdata/pipelines/dags")
	var got []string
	for _, urn := range w.urnsOf(graph.KindJob) {
		switch e := w.Entity(w.id(urn)); e.Properties.Get("job_type") {
		case "dag":
			got = append(got, e.Name+" schedule "+e.Properties.Get(graph.KeySchedule))
		case "task":
			got = append(got, e.Name+" owner "+strings.TrimPrefix(strings.Join(w.targets(urn, graph.EdgeOwnedBy), ""), "team:"))
			for _, other := range w.targets(urn, graph.EdgeDependsOn) {
				if slices.Equal(w.targets(other, graph.EdgePartOf), w.targets(urn, graph.EdgePartOf)) {
					got = append(got, e.Name+" after "+w.Entity(w.id(other)).Name)
				}
			}
		}
	}
	wantList(t, "the DAGs", tidied(got), want...)
}

func TestLookMLAgreesWithLkml(t *testing.T) {
	// lkml reads each file by itself, and so does not know what a view inherits.
	want := tidied(append(factsFrom(t, "lkml_facts.py", "testdata/pipelines/looker"), "field loans due dimension_group time"))
	w := newWorld(t)
	w.importPath("testdata/pipelines/looker")
	var got []string
	for _, urn := range w.urnsOf(graph.KindExplore) {
		got = append(got, "explore "+filepath.Base(urn)+" "+w.Entity(w.id(urn)).Properties.Get("label"))
	}
	for _, urn := range w.urnsOf(graph.KindSemanticModel) {
		got = append(got, "view "+filepath.Base(urn))
		for _, id := range w.Columns(w.id(urn)) {
			e := w.Entity(id)
			got = append(got, strings.Join([]string{"field", filepath.Base(urn), e.Name, e.Properties.Get("field_type"), e.Properties.Get(graph.KeyDataType)}, " "))
		}
	}
	wantList(t, "the project", tidied(got), want...)
}

func TestTasksReadAndWriteTables(t *testing.T) {
	w := newWorld(t)
	w.importPath("testdata/pipelines/dags")
	for task, want := range map[string]string{
		"fines.overdue": "table:lib.loans > table:lib.overdue", "fines.purge": " > table:lib.overdue", "holds.waiting": "table:lib.holds > ", "holds.tell": " > ",
	} {
		urn := "job:airflow/" + task
		if got := strings.Join(w.targets(urn, graph.EdgeReads), " ") + " > " + strings.Join(w.targets(urn, graph.EdgeWrites), " "); got != want {
			t.Errorf("%s: %s, want %s", task, got, want)
		}
	}
	wantList(t, "the sensor", w.targets("job:airflow/fines.wait", graph.EdgeDependsOn), "job:airflow/count_north.close_north")
	w.has("job:airflow/fines.models", "dbt", `["run --select tag:nightly+ --exclude slow"]`)
}

const importsAirflow = "from airflow import DAG\nfrom airflow.operators.bash import BashOperator\n"

func TestDBTSelectorsLinkInEitherOrder(t *testing.T) {
	tagged := func(name, folder, tags string, parents ...string) string {
		return `{"kind":"entity","urn":"table:w.` + name + `","type":"table","name":"` + name + `","source":"dbt","properties":{"resource_type":"model","project":"p","path":"dbt/models/` + folder + `/` + name + `.sql","tags":[` + tags + `]}}` + "\n" +
			strings.Repeat(`{"kind":"edge","source_urn":"table:w.`+name+`","target_urn":"table:w.`+strings.Join(parents, "")+`","type":"depends_on"}`+"\n", len(parents))
	}
	models := tagged("a", "staging", `"nightly"`) + tagged("b", "marts", `"nightly"`, "a") + tagged("c", "marts", "", "b")
	for arguments, want := range map[string]string{
		"": "abc", "-s b": "b", "--select +b": "ab", "-s a+1 --full-refresh": "ab", "-m tag:nightly,marts": "b", "-s path:models/marts --exclude c": "b",
		"-s p.staging.* c": "ac", "-s models/marts/c.sql": "c", "-s state:modified": "", "-s {{ params.x }}": "",
	} {
		f := files{"models.jsonl": models, "d.py": importsAirflow + "with DAG('d'):\n  BashOperator(task_id='t', bash_command='dbt run " + arguments + "')\n"}
		eitherOrder(t, f, "models.jsonl", "d.py", func(w *world) {
			if got := strings.ReplaceAll(strings.Join(w.targets("job:airflow/d.t", graph.EdgeWrites), ""), "table:w.", ""); got != want || want == "" && len(w.gaps()) == 0 {
				t.Errorf("dbt run %s writes %q with gaps %v, want %q", arguments, got, w.gaps(), want)
			}
		})
	}
}

func TestJobsMergeWithTheirEvents(t *testing.T) {
	event := `{"eventType":"FAIL","eventTime":"2026-01-01T00:00:00Z","run":{"runId":"1"},"producer":"p","job":{"namespace":"prod","name":"d.t","facets":{"jobType":{"integration":"AIRFLOW","jobType":"TASK"}}}}`
	f := files{"events.jsonl": event, "d.py": importsAirflow + "with DAG('d'):\n  BashOperator(task_id='t')\n"}
	eitherOrder(t, f, "events.jsonl", "d.py", func(w *world) { w.same("job:airflow/d.t", "job:prod/d.t") })
}

func TestWhatIsBuiltAtRunTimeIsAGap(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{
		"d.py":    importsAirflow + "with DAG('d'):\n  for t in load():\n    BashOperator(task_id=f'copy_{t}')\nDAG(name())\n",
		"loop.py": importsAirflow + "DAG('e')\nx = 'ab'\nfor a in range(999):\n for b in range(999):\n  for c in range(999): x += x\n",
	}.tree())
	wantList(t, "the jobs", w.urnsOf(graph.KindJob), "job:airflow/d", "job:airflow/e")
	if gaps := strings.Join(w.gaps(), "\n"); !strings.Contains(gaps, "d.py:5") || !strings.Contains(gaps, "d.py:6") || !strings.Contains(gaps, "loop.py:") {
		t.Errorf("gaps:\n%s", gaps)
	}
}

var dagsInYAML = files{
	"dags/load/METADATA.yml":     "description: Loads\nschedule_interval: '@daily'\ndefault_args:\n  owner: desk\n",
	"dags/load/fetch.py":         "# ---\n# python_callable: main\n# external_dependencies:\n#   - nightly: all\n# ---\n",
	"dags/load/raw/METADATA.yml": "tooltip: Raw\ndependencies: [fetch]\n",
	"dags/load/raw/books.yml":    "operator: a.GCSToBigQueryOperator\ndestination_project_dataset_table: p:raw.books${{ ds_nodash }}\n",
	"dags.yaml":                  "default:\n  default_args:\n    owner: night\nnightly:\n  schedule_interval: 3h\n  tasks:\n    a: {operator: x.Y}\n    b: {operator: x.Y, dependencies: [a]}\n",
}

func TestDAGsInYAML(t *testing.T) {
	w := newWorld(t)
	w.importTree(dagsInYAML.tree())
	wantList(t, "what follows", w.downstream("job:airflow/nightly"),
		"job:airflow/load.books", "job:airflow/load.fetch", "job:airflow/nightly.a", "job:airflow/nightly.b", "table:bigquery/p.raw.books")
	wantList(t, "b", w.linksOf("job:airflow/nightly.b"), "depends_on job:airflow/nightly.a", "owned_by team:night", "part_of job:airflow/nightly")
	w.has("job:airflow/load", graph.KeySchedule, "@daily")
}

var dagsterAssets = files{
	"lib/raw.py": `import dagster as dg
@dg.asset(key_prefix=["raw"], owners=["team:desk"], automation_condition=dg.AutomationCondition.on_cron("0 5 * * *"))
def loans(context, snowflake: SnowflakeResource):
    snowflake.execute("copy into raw.loans from @stage")
@dg.multi_asset(specs=[dg.AssetSpec(k, deps=[loans]) for k in ("fines", "holds")])
def both(): ...
`,
	"lib/marts.py": `from dagster import asset, define_asset_job, ScheduleDefinition
from .raw import loans
def factory(unknown):
    @asset(deps=[loans])
    def report(fines, client: Mailer): ...
    ScheduleDefinition(job=define_asset_job("morning", selection=[report]), cron_schedule="@daily")
`,
}

func TestDagsterAssets(t *testing.T) {
	w := newWorld(t)
	w.importTree(dagsterAssets.tree())
	wantList(t, "what follows", w.downstream("job:dagster/raw/loans"), "job:dagster/fines", "job:dagster/holds", "job:dagster/report", "table:snowflake/raw.loans")
	wantList(t, "the report", w.linksOf("job:dagster/report"), "depends_on job:dagster/fines", "depends_on job:dagster/raw/loans", "part_of job:dagster/morning")
	w.has("job:dagster/raw/loans", graph.KeySchedule, "0 5 * * *")
	w.has("job:dagster/morning", graph.KeySchedule, "@daily")
	w.at("job:dagster/report", "lib/marts.py:4")
}

func TestAColumnReachesOnlyTheDashboardsThatShowIt(t *testing.T) {
	w := newWorld(t)
	w.importPath("testdata/pipelines/looker")
	for column, want := range map[string][]string{
		"lib.loans#fine_cents": {"fines"}, "lib.loans#due_on": {"lateness"}, "lib.loans#returned_on": {"lateness"}, "lib.old_members#name": {"fines"},
		"lib.loans#loan_id": {"regulars"}, "lib.members#id": {"fines", "lateness"},
	} {
		v := impact.View{Graph: w.Graph}
		var got []string
		for _, id := range v.KeepType(v.AnyChange(w.Lookup("table:"+column), graph.Downstream, 20, false).Reached, graph.KindDashboard) {
			got = append(got, filepath.Base(w.Entity(id).URN))
		}
		wantList(t, column, tidied(got), want...)
	}
	if w.Lookup("table:lib.loans#old_fine") != graph.None || len(w.gaps()) > 0 {
		t.Errorf("the refinement did not replace the field's SQL, or there are gaps: %v", w.gaps())
	}
}

var sqlScripts = files{
	"schema.sql": "CREATE TABLE lib.loans (loan_id int, due_on date, cents int);\nINSERT INTO lib.copies (id) SELECT loan_id FROM lib.loans;",
	"jobs/fines.sql": "CREATE TEMP TABLE t AS SELECT loan_id, cents / 100 AS fine FROM lib.loans;\n" +
		"CREATE TABLE lib.fines AS\nSELECT loan_id AS id, fine FROM t;",
	"jobs/merge.sql":              "MERGE INTO lib.totals t USING lib.fines f ON t.id = f.id\nWHEN MATCHED THEN UPDATE SET total = f.fine;",
	"lib/reminders/query.sql":     "{% if is_init() %}\nSELECT id FROM lib.fines\n{% else %}\nSELECT loan_id AS id FROM {{ project }}.lib.loans WHERE due_on = '{{ ds }}'\n{% endif %}",
	"lib/reminders/metadata.yaml": "description: Who is late\nowners: [ann@example.com]\nscheduling: {dag_name: nightly}\n",
	"reports/late.sql":            "SELECT due_on FROM lib.loans JOIN {{ other }} USING (loan_id)",
	"app/db/query.sql":            "-- name: Loan :one\nSELECT cents FROM lib.loans WHERE loan_id = $1;",
	"views/a.sql":                 "CREATE VIEW `{{ project }}.{{ app }}.sessions` AS SELECT 1 AS n;",
	"templates/a/b/query.sql":     "SELECT a FROM {{ app }}.b",
}

func TestSQLPipelines(t *testing.T) {
	w := newWorld(t)
	w.importTree(sqlScripts.tree())
	wantList(t, "the tables", w.urnsOf(graph.KindTable), "table:lib.fines", "table:lib.loans", "table:lib.reminders")
	for id := range w.All() {
		if urn := w.Entity(id).URN; strings.Contains(urn, "filled") || strings.Contains(urn, "{") {
			t.Errorf("a placeholder became the name %s", urn)
		}
	}
	wantList(t, "a temporary table's column", w.linksOf("table:lib.fines#fine"), "feeds table:lib.totals#total renamed")
	for from, to := range map[string]string{"lib.loans#cents": "lib.fines#fine computed", "lib.fines#id": "lib.reminders#id copied", "lib.loans#loan_id": "lib.copies#id renamed"} {
		if links := w.linksOf("table:" + from); !slices.Contains(links, "feeds table:"+to) {
			t.Errorf("%s does not feed %s: %v", from, to, links)
		}
	}
	wantList(t, "both branches", w.linksOf("table:lib.reminders"), "depends_on table:lib.fines", "depends_on table:lib.loans", "owned_by person:ann@example.com")
	wantList(t, "its DAG", w.targets("job:airflow/nightly", graph.EdgeWrites), "table:lib.reminders")
	w.between("table:lib.loans", "table:lib.reminders", "lib/reminders/query.sql:4")
	if n := len(w.urnsOf(graph.KindQuery)); n != 2 {
		t.Errorf("%d queries, want 2", n)
	}
}

func TestARuleNamesAQuerysTableAndTheFolderItsDialect(t *testing.T) {
	f := files{"marts/a.sql": "select id::int as id from raw.x", "marts/b.sql": "select f.value as v from raw.y, lateral flatten(input => y.list) f"}
	w := newWorld(t)
	w.apply(ingest.ReadTree(t.Context(), f.tree(), ingest.Options{QueryTables: map[string]string{"marts/*.sql": "{folder}.{name}"}}))
	wantList(t, "the tables", w.urnsOf(graph.KindTable), "table:snowflake/marts.a", "table:snowflake/marts.b")
}

func TestADamagedLookMLFileCostsOnlyItself(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{"a.view.lkml": "include: \"//hub/b.view\"\nview: +b {}", "c.view.lkml": "view: c {\n dimension: d { sql: 1 }\n}"}.tree())
	if gaps := strings.Join(w.gaps(), "\n"); len(w.urnsOf(graph.KindSemanticModel)) != 1 || !strings.Contains(gaps, "c.view.lkml:2") || !strings.Contains(gaps, "hub") {
		t.Errorf("views %v, gaps:\n%s", w.urnsOf(graph.KindSemanticModel), gaps)
	}
}

func FuzzPipelines(f *testing.F) {
	names := map[string]string{".py": "d.py", ".lkml": "a.lkml", ".lookml": "a.dashboard.lookml", ".sql": "a/b/query.sql", ".yaml": "dags.yaml", ".yml": "a/METADATA.yml"}
	paths, _ := filepath.Glob("testdata/pipelines/*/*.*")
	deeper, _ := filepath.Glob("testdata/pipelines/*/*/*.*")
	for _, path := range append(paths, deeper...) {
		text, err := os.ReadFile(path)
		must(f, err)
		f.Add(filepath.Ext(path), string(text))
	}
	for _, seeds := range []files{dagsInYAML, dagsterAssets, sqlScripts} {
		for name, text := range seeds {
			f.Add(filepath.Ext(name), text)
		}
	}
	f.Fuzz(func(t *testing.T, ext, text string) {
		if names[ext] == "" {
			return
		}
		r, err := ingest.ReadTree(t.Context(), files{names[ext]: text}.tree(), ingest.Options{})
		must(t, err)
		for _, imp := range r.Imports {
			if imp.Unread != nil && strings.Contains(imp.Unread.Error(), "fault in Sextant") {
				t.Fatal(imp.Unread)
			}
		}
	})
}
