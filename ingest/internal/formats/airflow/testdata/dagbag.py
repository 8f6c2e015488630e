"""Prints what Airflow itself makes of a folder of DAGs, a fact on each line."""

import sys

from airflow.models.dagbag import DagBag

sys.path.insert(0, sys.argv[1])
bag = DagBag(sys.argv[1], include_examples=False)
if bag.import_errors:
    sys.exit(str(bag.import_errors))
for dag in bag.dags.values():
    print("fact", dag.dag_id, "schedule", dag.schedule or "")
    for task in dag.tasks:
        name = f"{dag.dag_id}.{task.task_id}"
        print("fact", name, "owner", "" if task.owner == "airflow" else task.owner)
        for other in task.upstream_task_ids:
            print("fact", name, "after", f"{dag.dag_id}.{other}")
