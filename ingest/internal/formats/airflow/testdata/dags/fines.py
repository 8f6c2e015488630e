"""Works out the fines."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
from airflow.sdk import DAG, Label, TaskGroup, chain, cross_downstream
from common import settings

SCHEMA = "lib"

with DAG(dag_id="fines", schedule="0 6 * * *", default_args={**settings.DEFAULTS, "retries": 0}):
    wait = ExternalTaskSensor(task_id="wait", external_dag_id="count_north", external_task_id="close_north")
    overdue = SQLExecuteQueryOperator(task_id="overdue", sql="sql/overdue.sql", params={"schema": SCHEMA})
    purge = SQLExecuteQueryOperator(
        task_id="purge",
        owner="archive",
        sql=f"DELETE FROM {SCHEMA}.overdue WHERE due_on < '{{{{ ds }}}}'",
    )
    with TaskGroup("notify") as notify:
        draft = EmptyOperator(task_id="draft")
        with TaskGroup("send"):
            draft >> [EmptyOperator(task_id=way) for way in ("mail", "text", "fax") if way != "fax"]
    models = BashOperator(task_id="models", bash_command="cd /opt/dbt && dbt run -s tag:nightly+ --exclude slow")
    wait >> Label("counted") >> overdue >> notify >> models
    purge << overdue

audit = DAG("audit", schedule=None)
steps = [EmptyOperator(task_id="step_{}".format(n), dag=audit) for n in range(6)]  # noqa: UP032 (the reader must follow format)
chain(steps[0], steps[1:3], steps[3:5])
cross_downstream(steps[3:5], [steps[-1]])
if len(steps) > 9:
    EmptyOperator(task_id="never", dag=audit)
steps[0].set_downstream(EmptyOperator(task_id="report", dag=audit))
# EmptyOperator(task_id="commented_out", dag=audit)
