"""Time a first import of a dbt project beside `dbt parse` and dlin, in turns: dbt_peers.py PROJECT

dbt and dlin must be on PATH. The project needs its packages and a profiles.yml, which only dbt uses.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import SEXTANT, environment

ROUNDS = 3


def seconds(command: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment(False), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main(project: Path) -> None:
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as work:
            commands = {
                "sextant": [SEXTANT, "ingest", "--data", f"{work}/data", "."],
                "dlin": ["dlin", "graph", "--no-cache", "--quiet", "--output", "json"],
                "dbt parse": ["dbt", "--no-send-anonymous-usage-stats", "--log-path", work, "parse", "--no-partial-parse", "--target-path", work],
            }
            for name, command in commands.items():
                times.setdefault(name, []).append(seconds(command, project))
    ours = statistics.median(times["sextant"])
    for name, all_times in times.items():
        print(f"{name:<10} {statistics.median(all_times):6.2f} s, {statistics.median(all_times) / ours:5.2f} times Sextant's")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
