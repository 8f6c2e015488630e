"""What the benchmarks of the built binary share: a server, a client and a clock."""

from __future__ import annotations

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
SEXTANT = str(ROOT / "bin" / "sextant")

Args = dict[str, Any]


def environment(vectors: bool) -> dict[str, str]:
    return {**os.environ, "SEXTANT_EMBEDDING_PROVIDER": "builtin" if vectors else "none"}


def phrase(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z0-9]+", name)).lower()


def report(label: str, times: list[float]) -> None:
    times.sort()
    print(f"{label:<44} p50 {times[len(times) // 2]:7.2f} ms  p95 {times[int(0.95 * len(times))]:7.2f} ms  most {times[-1]:7.2f} ms", flush=True)


def generate(path: Path, entities: int) -> None:
    with path.open("wb") as out:
        subprocess.run([sys.executable, str(SHARED / "tools/gen_graph.py"), str(entities), "1"], stdout=out, check=True)


def ingest(data: Path, *paths: Path) -> str:
    """Import files with the command, and say what that took."""
    start = time.perf_counter()
    command = [SEXTANT, "ingest", "--data", str(data), *map(str, paths)]
    child = subprocess.Popen(command, env=environment(False), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return f"{time.perf_counter() - start:.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s of CPU), peak {usage.ru_maxrss // 1024} MB"


class Server:
    """A running server, with one connection to it."""

    def __init__(self, process: subprocess.Popen[bytes], port: int, started: float) -> None:
        self.process, self.port, self.started = process, port, started
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
        self.headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def request(self, path: str, body: bytes | None = None) -> bytes:
        self.connection.request("GET" if body is None else "POST", path, body, self.headers)
        response = self.connection.getresponse()
        text = response.read()
        if response.status >= 300:
            raise SystemExit(f"{path}: {response.status} {text!r}")
        if session := response.getheader("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session
        return text

    def rpc(self, method: str, params: Args) -> bytes:
        return self.request("/mcp", json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode())

    def connect(self) -> None:
        client = {"name": "bench", "version": "1"}
        self.rpc("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.request("/mcp", b'{"jsonrpc":"2.0","method":"notifications/initialized"}')

    def call(self, tool: str, args: Args) -> None:
        reply = self.rpc("tools/call", {"name": tool, "arguments": args})
        if b'"isError":true' in reply or b'"result"' not in reply:
            raise SystemExit(f"{tool} {args}: {reply!r}")

    def timed(self, tool: str, args: Args) -> float:
        """Return the milliseconds that a call takes."""
        start = time.perf_counter()
        self.call(tool, args)
        return 1000 * (time.perf_counter() - start)

    def measure(self, label: str, tool: str, calls: Iterable[Args]) -> None:
        """Print how long some calls over MCP take."""
        report(label, [self.timed(tool, args) for args in calls])

    def score(self, catalogue: Path) -> None:
        subprocess.run(["go", "run", "-C", str(SHARED / "tools/score"), ".", f"http://127.0.0.1:{self.port}/mcp", str(catalogue)], check=True)

    def pending(self) -> int:
        return int(json.loads(self.request("/v1/status"))["pending_embeddings"])

    def memory(self) -> str:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        fields = dict(line.split(":", 1) for line in status.splitlines())
        now, peak = (int(fields[name].split()[0]) // 1024 for name in ("VmRSS", "VmHWM"))
        return f"resident {now} MB, peak {peak} MB"


def restart(server: Server) -> None:
    server.call("search_entities", {"text": "payment sessions"})
    print(f"restart to first search: {time.perf_counter() - server.started:.2f} s", flush=True)


@contextmanager
def serve(data: Path, vectors: bool = False) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started = time.perf_counter()
    command = [SEXTANT, "serve", "--data", str(data), "--port", str(port)]
    process = subprocess.Popen(command, env=environment(vectors), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while True:
            try:
                socket.create_connection(("127.0.0.1", port)).close()
                break
            except ConnectionRefusedError:
                if process.poll() is not None or time.perf_counter() - started > 60:
                    raise SystemExit(f"{command} did not start") from None
                time.sleep(0.005)
        server = Server(process, port, started)
        server.connect()
        yield server
    finally:
        process.terminate()
        process.wait()
