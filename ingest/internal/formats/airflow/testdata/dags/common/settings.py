"""What the library's DAGs share."""

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

DEFAULTS = {"owner": "circulation", "retries": 2}
BRANCHES = {"north": "0 1 * * *", "south": "0 2 * * *"}


def branch_dag(branch: str, schedule: str = "@daily") -> DAG:
    with DAG(f"count_{branch}", schedule=schedule, default_args=DEFAULTS) as dag:
        EmptyOperator(task_id="open") >> EmptyOperator(task_id="close_%s" % branch)  # noqa: UP031 (the reader must follow %)
    return dag
