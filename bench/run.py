"""Benchmark the built binary from outside: run.py [catalogue] [connectors] [dbt] [files] [history] [vectors] [scale] [shapes]

Needs Linux, and the public data and tools in ../shared.
"""

from __future__ import annotations

import json
import random
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import SHARED, Args, Server, generate, ingest, phrase, restart, serve
from scale import scale, shapes

ENTITIES = 100_000
SAMPLES = 100


def generated(work: Path) -> Path:
    path = work / "catalogue.jsonl"
    if not path.exists():
        generate(path, ENTITIES)
    return path


def loaded(work: Path, name: str) -> Path:
    """Return a copy of a data folder that holds the generated catalogue."""
    if not (work / "loaded").exists():
        print("load and index:", ingest(work / "loaded", generated(work)))
    return Path(shutil.copytree(work / "loaded", work / name))


def assets(work: Path) -> list[Args]:
    with generated(work).open() as lines:
        records = [json.loads(line) for line in lines if line.startswith('{"kind":"entity"')]
    return [r for r in records if r["type"] not in ("team", "policy")]


def score(server: Server, work: Path) -> None:
    server.score(generated(work))
    print(server.memory())


def catalogue(work: Path) -> None:
    with serve(loaded(work, "catalogue")) as server:
        restart(server)
        score(server, work)


def in_database(text: str, number: int) -> str:
    """Move the tables of a dbt artifact to a database of their own."""
    return re.sub(r'("database": "|\\")postgres(\\?")', rf"\1db{number}\2", text)


def dbt(work: Path) -> None:
    project = SHARED / "data/dbt/fivetran-ad-reporting-v7"
    print("one project:", ingest(work / "one", project))
    copies = [work / f"copy{i}" for i in range(15)]
    for i, copy in enumerate(copies):
        copy.mkdir()
        for name in ("manifest.json", "catalog.json"):
            text = (project / name).read_text().replace("ad_reporting", f"ad_reporting{i}")
            text = re.sub(r'"project_id": "', f'"project_id": "{i}', text)
            (copy / name).write_text(in_database(text, i))
    print("fifteen copies:", ingest(work / "fifteen", *copies))
    with serve(work / "fifteen") as server:
        restart(server)
        print(json.loads(server.request("/v1/status"))["types"])
        tables = json.loads(server.request('/v1/query?steps=[{"type":"table"}]'))["entities"]
        tables = random.Random(1).sample(tables, SAMPLES)
        server.measure("search", "search_entities", ({"text": phrase(t["name"])} for t in tables))
        for tool in ("get_documents", "impact", "get_context"):
            server.measure(tool, tool, ({"urn": t["urn"]} for t in tables))
        questions = ({"query": f"why is {phrase(t['name'])} stale", "intent": "debug"} for t in tables)
        server.measure("assemble_context", "assemble_context", questions)
        print(server.memory())


def files(work: Path) -> None:
    for kind in ("backstage", "markdown", "openapi", "openlineage", "sql"):
        for folder in sorted((SHARED / "data" / kind).iterdir()):
            if folder.name != "spec-facet-examples":  # fragments of events, not events
                print(f"{kind}/{folder.name}:", ingest(work / folder.name, folder), flush=True)
    large_manifest(work)


def large_manifest(work: Path) -> None:
    shutil.rmtree(work / "large", ignore_errors=True)
    manifest = json.loads((SHARED / "data/dbt/fivetran-ad-reporting-v7/manifest.json").read_text())
    parts = {key: json.dumps(manifest.pop(key))[1:-1] for key in ("nodes", "sources", "metrics", "parent_map", "child_map")}
    copies = 200_000_000 // sum(map(len, parts.values())) + 1
    with (work / "manifest.json").open("w") as out:
        out.write(json.dumps(manifest)[:-1])
        for key, text in parts.items():
            out.write(f', "{key}": {{')
            for i in range(copies):
                renamed = re.sub(r'"(model|seed|test|source|metric)\.(\w+)\.', rf'"\1.\g<2>{i}.', in_database(text, i))
                out.write(("," if i else "") + renamed)
            out.write("}")
        out.write("}")
    print(f"a 200 MB manifest of {copies} projects:", ingest(work / "large", work / "manifest.json"))


def datahub_records(number: int) -> list[Args]:
    """Return what a warehouse's connector says of a table of 20 columns, each made from one of the table before."""
    urn, parent = (f"urn:li:dataset:(urn:li:dataPlatform:snowflake,shop.s{n // 100}.orders_{n},PROD)" for n in (number, number - 1))
    names = [f"measure_{number % 50}_{i}" for i in range(20)]
    kind: Args = {"type": {"com.linkedin.pegasus2avro.schema.NumberType": {}}}
    fields = [
        {"fieldPath": name, "nullable": True, "description": f"The {name} of an order.", "type": kind, "nativeDataType": "NUMBER(38,0)", "isPartOfKey": False}
        for name in names
    ]
    flows = [
        {
            "upstreamType": "FIELD_SET",
            "upstreams": [f"urn:li:schemaField:({parent},measure_{(number - 1) % 50}_{i})"],
            "downstreamType": "FIELD",
            "downstreams": [f"urn:li:schemaField:({urn},{name})"],
            "confidenceScore": 1.0,
        }
        for i, name in enumerate(names)
    ]
    aspects = {
        "status": {"removed": False},
        "datasetProperties": {"name": f"orders_{number}", "description": f"Step {number} of the orders."},
        "schemaMetadata": {"schemaName": f"orders_{number}", "platform": "urn:li:dataPlatform:snowflake", "fields": fields},
        "upstreamLineage": {"upstreams": [{"dataset": parent, "type": "TRANSFORMED"}], "fineGrainedLineages": flows},
        "ownership": {"owners": [{"owner": f"urn:li:corpGroup:team{number % 40}", "type": "DATAOWNER"}]},
        "container": {"container": f"urn:li:container:{number // 100:032x}"},
    }
    run = {"lastObserved": 1_700_000_000_000, "runId": "benchmark"}
    return [
        {"entityType": "dataset", "entityUrn": urn, "changeType": "UPSERT", "aspectName": name, "aspect": {"json": aspect}, "systemMetadata": run}
        for name, aspect in aspects.items()
    ]


def connectors(work: Path) -> None:
    tables = 0
    with (work / "datahub.json").open("w") as out:
        while out.tell() < 200_000_000:
            tables += 1
            out.write(("," if tables > 1 else "[") + ",".join("\n" + json.dumps(r, indent=4) for r in datahub_records(tables)))
        out.write("\n]")
    print(f"a 200 MB DataHub file of {tables} tables:", ingest(work / "datahub", work / "datahub.json"))
    large_manifest(work)


def history(work: Path) -> None:
    rng, everything = random.Random(1), assets(work)
    with serve(loaded(work, "history")) as server:
        restart(server)
        times = []
        for revision in range(1000):
            changed = [{"kind": "entity", "urn": a["urn"], "description": f"Edit {revision}."} for a in rng.sample(everything, 5)]
            source, target = rng.sample(everything, 2)
            changed.append({"kind": "edge", "source_urn": source["urn"], "target_urn": target["urn"], "type": "feeds"})
            start = time.perf_counter()
            server.request("/v1/batch", "\n".join(map(json.dumps, changed)).encode())
            times.append(1000 * (time.perf_counter() - start))
        print(f"a write of six records: p95 {sorted(times)[950]:.1f} ms")
        urns = [a["urn"] for a in rng.sample(everything, SAMPLES)]
        server.measure("what_changed, whole graph", "what_changed", ({"since": rng.randint(1, 1000)} for _ in urns))
        server.measure("what_changed, an entity", "what_changed", ({"urn": u, "since": rng.randint(1, 1000)} for u in urns))
        server.measure("what_changed, an entity, all history", "what_changed", ({"urn": u} for u in urns))
        for tool in ("get_context", "impact"):
            server.measure(f"{tool} as_of", tool, ({"urn": u, "as_of": rng.randint(1, 1000)} for u in urns))
        print(server.memory())


def vectors(work: Path) -> None:
    rng, everything, data = random.Random(1), assets(work), loaded(work, "vectors")

    def hybrid(server: Server, label: str) -> None:
        texts = [f"where is the {phrase(a['name'])} data" for a in rng.sample(everything, SAMPLES)]
        server.measure(label, "search_entities", ({"text": text, "mode": "hybrid"} for text in texts))

    with serve(data, vectors=True) as server:
        backlog = server.pending()
        for left in (0.5, 0.1):
            while server.pending() > left * backlog:
                time.sleep(2)
            hybrid(server, f"hybrid search, {left:.0%} of a backlog left")
        while server.pending() > 0:
            time.sleep(1)
        print(f"{backlog} texts embedded in {time.perf_counter() - server.started:.0f} s;", server.memory())
    with serve(data, vectors=True) as server:
        restart(server)
        while server.pending() > 0:
            time.sleep(0.1)
        hybrid(server, "hybrid search")
        score(server, work)


BENCHMARKS: dict[str, Callable[[Path], None]] = {b.__name__: b for b in (catalogue, connectors, dbt, files, history, vectors, scale, shapes)}

if __name__ == "__main__":
    if not SHARED.exists() or not set(sys.argv[1:]) <= set(BENCHMARKS):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:] or BENCHMARKS:
            print(f"\n== {chosen}", flush=True)
            BENCHMARKS[chosen](Path(folder))
