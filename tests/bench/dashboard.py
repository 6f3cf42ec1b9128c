"""The data of the 21 TaskVine charts, beside the TaskVine Report Tool's server."""
import http.client
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, Sequence

from inputs import sample
from measure import ROUNDS, measure, offline, show, spread

CHARTS = """task_execution_details task_concurrency task_execution_time task_response_time
    task_retrieval_time task_completion_percentiles task_dependencies task_dependents task_subgraphs
    worker_storage_consumption worker_concurrency worker_incoming_transfers
    worker_outgoing_transfers worker_executing_tasks worker_waiting_retrieval_tasks worker_lifetime
    file_sizes file_concurrent_replicas file_retention_time file_transferred_size
    file_created_size""".split()
PAGE_CONNECTIONS = 2
PEER_PORT = 9122


class Round(NamedTuple):
    wall_s: float
    sizes: list[int]


def fetch(port: int, path: str) -> int:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {"Authorization": "Bearer bench", "Accept-Encoding": "gzip"}
    connection.request("GET", path, headers=headers)
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    if reply.status != 200:
        sys.exit(f"{path} answered {reply.status}")
    return len(body)


def fetch_all(port: int, paths: Sequence[str], connections: int = 1) -> Round:
    start = time.perf_counter()
    with ThreadPoolExecutor(connections) as pool:
        sizes = list(pool.map(lambda path: fetch(port, path), paths))
    return Round(time.perf_counter() - start, sizes)


def ours(runsilo: str, connections: int) -> tuple[Round, Round]:
    """From a server that has just started, and then again."""
    paths = [f"/api/query/{name}?run=large" for name in CHARTS]
    command = [runsilo, "serve", "--port", "0", "--token", "bench"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            port = int(server.stdout.readline().split(b":")[2].split(b"/")[0])
            return fetch_all(port, paths, connections), fetch_all(port, paths, connections)
        finally:
            server.terminate()


def theirs(command: Sequence[str]) -> Round:
    """Runs in the peer's own network. Its start is not counted."""
    paths = [f"/api/{name.replace('_', '-')}?folder=large&subgraph_id=1" for name in CHARTS]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                try:
                    fetch(PEER_PORT, "/api/change-runtime-template?runtime_template=large")
                    return fetch_all(PEER_PORT, paths)
                except ConnectionRefusedError:
                    time.sleep(0.2)
            sys.exit(f"{command} ended before it answered")
        finally:
            server.terminate()


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"The 21 charts of large: median (and range) of {ROUNDS} rounds", flush=True)
    measure([runsilo, "load", large])
    parse, report = (shlex.split(os.environ.get(key, "")) for key in ("VINE_PARSE", "VINE_REPORT"))
    if parse and report:
        measure(offline([*parse, "--logs-dir", scratch, "--templates", large.name]))
    firsts, repeats, pages, peers = [], [], [], []
    for _ in range(ROUNDS):
        first, repeat = ours(runsilo, 1)
        firsts.append(first.wall_s)
        repeats.append(repeat.wall_s)
        pages.append(ours(runsilo, PAGE_CONNECTIONS)[0].wall_s)
        if parse and report:
            inside = [sys.executable, __file__, *report, "--logs-dir", str(scratch)]
            peers.append(Round(*json.loads(subprocess.check_output(offline(inside), cwd=scratch))))

    largest_kb = max(first.sizes) / 1000
    show("runsilo serve, one after another", spread(firsts))
    show("  two at a time, as the page asks", spread(pages))
    show("  again, from the cache", spread(repeats))
    show("  sent, compressed", f"{sum(first.sizes) / 1e6:.1f} MB")
    show("  the largest reply", f"{largest_kb:.0f} KB", "under 500", largest_kb < 500)
    if not peers:
        show("vine_report", "not run: set VINE_PARSE and VINE_REPORT")
        return
    ratios = [peer.wall_s / own for peer, own in zip(peers, firsts)]
    show("vine_report, one after another", spread([peer.wall_s for peer in peers]))
    show("  sent", f"{sum(peers[0].sizes) / 1e6:.1f} MB")
    show("its time over ours", spread(ratios, "times"), "5", statistics.median(ratios) >= 5)


if __name__ == "__main__":
    print(json.dumps(theirs([*sys.argv[1:], "--host", "127.0.0.1"])))
