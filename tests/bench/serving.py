"""Starts runsilo's server, and asks it as the page does."""
import http.client
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Iterator, NamedTuple, Sequence

from inputs import TASKVINE_REPORTS

PAGE_CONNECTIONS = 2


class Round(NamedTuple):
    wall_s: float
    sizes: list[int]


@contextmanager
def serving(runsilo: str) -> Iterator[int]:
    """Gives its port."""
    command = [runsilo, "serve", "--port", "0", "--token", "bench"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            yield int(server.stdout.readline().split(b":")[2].split(b"/")[0])
        finally:
            server.terminate()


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


def charts_of(run: str) -> list[str]:
    return [f"/api/query/{name}?run={run}" for name in TASKVINE_REPORTS]
