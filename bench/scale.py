"""Benchmarks of size: the same measures at 100,000 and 1,000,000 entities, and graphs of awkward shapes."""

from __future__ import annotations

import itertools
import json
import random
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from harness import Args, Server, generate, ingest, phrase, report, restart, serve

CALLS = 300


# A child's peak memory counts from that of its parent, so files are read here a line at a time.
def sample(path: Path, entities: int) -> list[Args]:
    """Return some of a generated catalogue's assets."""
    chance = random.Random(1)
    with path.open() as lines:
        records = [json.loads(line) for line in lines if line.startswith('{"kind":"entity"') and chance.randrange(entities) < 10 * CALLS]
    chance.shuffle(records)
    return [r for r in records if r["type"] not in ("team", "policy")]


def change_a_tenth(path: Path) -> None:
    changed = path.with_suffix(".new")
    with path.open() as lines, changed.open("w") as out:
        out.writelines(line.replace("Timestamps are in UTC.", "Timestamps are local.") for line in lines)
    changed.replace(path)


def ordinary(asset: Args) -> dict[str, tuple[str, Args]]:
    urn, words = asset["urn"], phrase(asset["name"])
    longest = max(words.split(), key=len)
    return {
        "get_documents": ("get_documents", {"urn": urn}),
        "impact": ("impact", {"urn": urn}),
        "get_context": ("get_context", {"urn": urn}),
        "search": ("search_entities", {"text": words}),
        "search with a typo": ("search_entities", {"text": words.replace(longest, longest[:2] + longest[3:], 1)}),
        "assemble, with a seed": ("assemble_context", {"query": "why is it late", "seed_urns": urn, "intent": "debug"}),
        "assemble, from a query": ("assemble_context", {"query": f"debug the {words} pipeline", "intent": "debug"}),
    }


def write(server: Server, record: Args) -> float:
    start = time.perf_counter()
    server.request("/v1/batch", json.dumps(record).encode())
    return 1000 * (time.perf_counter() - start)


def writes(server: Server) -> None:
    times = []
    for i in range(CALLS):
        times.append(write(server, entity(f"table:written_{i}")))
        if b"table:written_%d" % i not in server.request(f"/v1/search?text=written_{i}&size=1"):
            raise SystemExit("a write was acknowledged and not found")
    report("a write of one entity, searchable", times)


def mixed(assets: list[Args]) -> Iterator[tuple[str, Args]]:
    return (call for asset in itertools.cycle(assets) for call in ordinary(asset).values())


def until(job: Future[str], calls: Iterable[tuple[str, Args]]) -> Iterator[tuple[str, Args]]:
    return itertools.takewhile(lambda _: not job.done(), calls)


def reimport(server: Server, data: Path, path: Path, assets: list[Args]) -> None:
    """Read at 50 calls a second: alone, then while the file is imported again as it is, and with a tenth of it changed."""

    def paced(calls: Iterable[tuple[str, Args]]) -> list[float]:
        times = []
        for tool, args in calls:
            times.append(server.timed(tool, args))
            time.sleep(0.02)
        return times

    report("mixed calls", paced(itertools.islice(mixed(assets), 2 * CALLS)))
    for label in ("unchanged", "a tenth changed"):
        if label != "unchanged":
            change_a_tenth(path)
        with ThreadPoolExecutor() as pool:
            importing = pool.submit(ingest, data, path)
            report(f"the same during a re-import, {label}", paced(until(importing, mixed(assets))))
            print("  which took", importing.result())


def at_size(work: Path, entities: int) -> None:
    path, data = work / f"{entities}.jsonl", work / str(entities)
    generate(path, entities)
    assets = sample(path, entities)
    print(f"-- {entities:,} entities\nload and index:", ingest(data, path), flush=True)
    with serve(data) as server:
        restart(server)
        first, later, last = assets[:CALLS], assets[CALLS : 4 * CALLS], assets[4 * CALLS :]
        report("the first searches after it", [server.timed(*ordinary(asset)["search"]) for asset in first])
        for label in ordinary(assets[0]):
            report(label, [server.timed(*ordinary(asset)[label]) for asset in later])
        server.score(path)
        writes(server)
        print(server.memory())
        reimport(server, data, path, last)
        print(server.memory())


def scale(work: Path) -> None:
    for entities in (100_000, 1_000_000):
        at_size(work, entities)


def entity(urn: str) -> Args:
    kind, _, name = urn.partition(":")
    return {"kind": "entity", "urn": urn, "type": "column" if "#" in urn else kind, "name": name.rpartition("#")[2]}


def feeds(source: str, target: str) -> Args:
    return {"kind": "edge", "source_urn": source, "target_urn": target, "type": "feeds"}


def awkward() -> Iterator[tuple[str, list[list[Args]]]]:
    """Yield each shape's name and files. Each has the entity table:start."""
    start = entity("table:start")
    columns = [[entity(f"table:{t}#field_{i}") for t in ("start", "next")] for i in range(2000)]
    wide = [r for a, b in columns for r in (a, b, feeds(a["urn"], b["urn"]))]
    yield "a table of 2,000 columns", [[start, entity("table:next"), feeds("table:start", "table:next"), *wide]]
    yield "100,000 edges on one node", [[start, *(r for i in range(100_000) for r in (entity(f"table:t{i}"), feeds("table:start", f"table:t{i}")))]]
    chain = ["table:start", *(f"table:t{i}" for i in range(10_000))]
    yield "a chain of 10,000", [[*map(entity, chain), *itertools.starmap(feeds, itertools.pairwise(chain))]]
    body = "".join(f"## Step {i}\n\nWhen the load of partition {i} is late, page the owner and run it again.\n\n" for i in range(60_000))
    yield "a document of 5 MB", [[start, {"kind": "document", "entity_urn": "table:start", "title": "Runbook", "body": body}]]
    yield "1,000 origins", [[start, entity(f"table:t{i}"), feeds("table:start", f"table:t{i}")] for i in range(1000)]


def shapes(work: Path) -> None:
    for number, (name, files) in enumerate(awkward()):
        folder, data = work / f"shape{number}", work / f"shape{number}-data"
        folder.mkdir()
        for i, records in enumerate(files):
            (folder / f"{i}.jsonl").write_text("\n".join(map(json.dumps, records)))
        print(f"-- {name}: import", ingest(data, folder))
        with serve(data) as server:
            calls = ordinary({"urn": "table:start", "name": "start late partition"})
            calls["impact"][1]["depth"] = 100
            for label, call in calls.items():
                report(label, [server.timed(*call) for _ in range(10)])
            report("a write to it", [write(server, {**entity("table:start"), "description": f"Edit {i}."}) for i in range(10)])
