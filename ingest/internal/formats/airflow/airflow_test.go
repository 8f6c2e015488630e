package airflow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestAirflowAgreesWithDagBag(t *testing.T) {
	want := ingesttest.FactsFrom(t, "testdata/dagbag.py", "testdata/dags")
	w := ingesttest.NewWorld(t)
	w.ImportPath("testdata/dags")
	var got []string
	for _, urn := range w.URNsOf(graph.KindJob) {
		switch e := w.Entity(w.ID(urn)); e.Properties.Get("job_type") {
		case "dag":
			got = append(got, e.Name+" schedule "+e.Properties.Get(graph.KeySchedule))
		case "task":
			got = append(got, e.Name+" owner "+strings.TrimPrefix(strings.Join(w.Targets(urn, graph.EdgeOwnedBy), ""), "team:"))
			for _, other := range w.Targets(urn, graph.EdgeDependsOn) {
				if slices.Equal(w.Targets(other, graph.EdgePartOf), w.Targets(urn, graph.EdgePartOf)) {
					got = append(got, e.Name+" after "+w.Entity(w.ID(other)).Name)
				}
			}
		}
	}
	ingesttest.WantList(t, "the DAGs", ingesttest.Tidied(got), want...)
}

func TestTasksReadAndWriteTables(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportPath("testdata/dags")
	for task, want := range map[string]string{
		"fines.overdue": "table:lib.loans > table:lib.overdue", "fines.purge": " > table:lib.overdue", "holds.waiting": "table:lib.holds > ", "holds.tell": " > ",
	} {
		urn := "job:airflow/" + task
		if got := strings.Join(w.Targets(urn, graph.EdgeReads), " ") + " > " + strings.Join(w.Targets(urn, graph.EdgeWrites), " "); got != want {
			t.Errorf("%s: %s, want %s", task, got, want)
		}
	}
	ingesttest.WantList(t, "the sensor", w.Targets("job:airflow/fines.wait", graph.EdgeDependsOn), "job:airflow/count_north.close_north")
	w.Has("job:airflow/fines.models", "dbt", `["run --select tag:nightly+ --exclude slow"]`)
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
		f := ingesttest.Files{"models.jsonl": models, "d.py": importsAirflow + "with DAG('d'):\n  BashOperator(task_id='t', bash_command='dbt run " + arguments + "')\n"}
		ingesttest.EitherOrder(t, f, "models.jsonl", "d.py", func(w *ingesttest.World) {
			if got := strings.ReplaceAll(strings.Join(w.Targets("job:airflow/d.t", graph.EdgeWrites), ""), "table:w.", ""); got != want || want == "" && len(w.GapList()) == 0 {
				t.Errorf("dbt run %s writes %q with gaps %v, want %q", arguments, got, w.GapList(), want)
			}
		})
	}
}

func TestJobsMergeWithTheirEvents(t *testing.T) {
	event := `{"eventType":"FAIL","eventTime":"2026-01-01T00:00:00Z","run":{"runId":"1"},"producer":"p","job":{"namespace":"prod","name":"d.t","facets":{"jobType":{"integration":"AIRFLOW","jobType":"TASK"}}}}`
	f := ingesttest.Files{"events.jsonl": event, "d.py": importsAirflow + "with DAG('d'):\n  BashOperator(task_id='t')\n"}
	ingesttest.EitherOrder(t, f, "events.jsonl", "d.py", func(w *ingesttest.World) { w.Same("job:airflow/d.t", "job:prod/d.t") })
}

func TestWhatIsBuiltAtRunTimeIsAGap(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"d.py":    importsAirflow + "with DAG('d'):\n  for t in load():\n    BashOperator(task_id=f'copy_{t}')\nDAG(name())\n",
		"loop.py": importsAirflow + "DAG('e')\nx = 'ab'\nfor a in range(999):\n for b in range(999):\n  for c in range(999): x += x\n",
	}.Tree())
	ingesttest.WantList(t, "the jobs", w.URNsOf(graph.KindJob), "job:airflow/d", "job:airflow/e")
	if gaps := strings.Join(w.GapList(), "\n"); !strings.Contains(gaps, "d.py:5") || !strings.Contains(gaps, "d.py:6") || !strings.Contains(gaps, "loop.py:") {
		t.Errorf("gaps:\n%s", gaps)
	}
}

var dagsInYAML = ingesttest.Files{
	"dags/load/METADATA.yml":     "description: Loads\nschedule_interval: '@daily'\ndefault_args:\n  owner: desk\n",
	"dags/load/fetch.py":         "# ---\n# python_callable: main\n# external_dependencies:\n#   - nightly: all\n# ---\n",
	"dags/load/raw/METADATA.yml": "tooltip: Raw\ndependencies: [fetch]\n",
	"dags/load/raw/books.yml":    "operator: a.GCSToBigQueryOperator\ndestination_project_dataset_table: p:raw.books${{ ds_nodash }}\n",
	"dags.yaml":                  "default:\n  default_args:\n    owner: night\nnightly:\n  schedule_interval: 3h\n  tasks:\n    a: {operator: x.Y}\n    b: {operator: x.Y, dependencies: [a]}\n",
}

func TestDAGsInYAML(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(dagsInYAML.Tree())
	ingesttest.WantList(t, "what follows", w.Downstream("job:airflow/nightly"),
		"job:airflow/load.books", "job:airflow/load.fetch", "job:airflow/nightly.a", "job:airflow/nightly.b", "table:bigquery/p.raw.books")
	ingesttest.WantList(t, "b", w.LinksOf("job:airflow/nightly.b"), "depends_on job:airflow/nightly.a", "owned_by team:night", "part_of job:airflow/nightly")
	w.Has("job:airflow/load", graph.KeySchedule, "@daily")
}

func FuzzDAGs(f *testing.F) {
	ingesttest.FuzzFiles(f, ingesttest.FilesIn(f, "testdata/dags"), dagsInYAML)
}
