"""An Airflow DAG for each branch."""

from common.settings import BRANCHES, branch_dag

for name, cron in BRANCHES.items():
    globals()[name] = branch_dag(name, schedule=cron)
