package dagster_test

import (
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

var dagsterAssets = ingesttest.Files{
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
	w := ingesttest.NewWorld(t)
	w.ImportTree(dagsterAssets.Tree())
	ingesttest.WantList(t, "what follows", w.Downstream("job:dagster/raw/loans"), "job:dagster/fines", "job:dagster/holds", "job:dagster/report", "table:snowflake/raw.loans")
	ingesttest.WantList(t, "the report", w.LinksOf("job:dagster/report"), "depends_on job:dagster/fines", "depends_on job:dagster/raw/loans", "part_of job:dagster/morning")
	w.Has("job:dagster/raw/loans", graph.KeySchedule, "0 5 * * *")
	w.Has("job:dagster/morning", graph.KeySchedule, "@daily")
	w.Cites("job:dagster/report", "lib/marts.py:4")
}

func FuzzAssets(f *testing.F) { ingesttest.FuzzFiles(f, dagsterAssets) }
