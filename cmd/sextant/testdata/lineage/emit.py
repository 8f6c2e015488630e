"""Reports a failed run with the official client, gzipped, to the server at argv[1]."""

import sys
from datetime import UTC, datetime

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import (
    InputDataset,
    Job,
    OutputDataset,
    Run,
    RunEvent,
    RunState,
)
from openlineage.client.facet_v2 import error_message_run
from openlineage.client.transport.http import HttpCompression, HttpConfig, HttpTransport
from openlineage.client.uuid import generate_new_uuid

client = OpenLineageClient(transport=HttpTransport(HttpConfig(url=sys.argv[1], compression=HttpCompression.GZIP)))
job = Job(namespace="airflow", name="reports.publish")
run_id = str(generate_new_uuid())
client.emit(
    RunEvent(
        eventType=RunState.START,
        eventTime=datetime.now(UTC).isoformat(),
        run=Run(runId=run_id),
        job=job,
        inputs=[InputDataset(namespace="duckdb://shop.duckdb", name="shop.main.totals")],
        outputs=[OutputDataset(namespace="kafka://broker:9092", name="totals.v1")],
    )
)
error = error_message_run.ErrorMessageRunFacet(message="the broker is away", programmingLanguage="python")
client.emit(
    RunEvent(
        eventType=RunState.FAIL,
        eventTime=datetime.now(UTC).isoformat(),
        run=Run(runId=run_id, facets={"errorMessage": error}),
        job=job,
    )
)
