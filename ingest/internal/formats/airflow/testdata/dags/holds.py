"""Tells members that their books have come."""

from airflow.providers.common.sql.hooks.sql import DbApiHook
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import dag, task, task_group


@dag(schedule="@hourly", default_args={"owner": "desk"})
def holds() -> None:
    @task
    def waiting(table: str) -> object:
        """Lists the members who wait."""
        return DbApiHook().get_records(f"SELECT member_id FROM {table} WHERE ready")

    @task(task_id="tell")
    def send(member: object) -> None:
        print("select a member from the list", member)

    @task_group
    def tidy() -> None:
        BashOperator.partial(task_id="sweep").expand(bash_command=["a", "b"]) >> send("desk")

    members = waiting("lib.holds")
    send.expand(member=members) >> tidy()
    send(members)
    send.override(task_id="tell_staff")({"members": members})


holds()
