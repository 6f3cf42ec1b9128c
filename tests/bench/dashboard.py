"""The data of the 21 TaskVine charts, beside the TaskVine Report Tool's server."""
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Sequence

from inputs import TASKVINE_REPORTS, sample
from measure import ROUNDS, measure, offline, show, spread
from serving import PAGE_CONNECTIONS, Round, charts_of, fetch, fetch_all, serving

PEER_PORT = 9122


def ours(runsilo: str, connections: int) -> tuple[Round, Round]:
    """From a server that has just started, and then again."""
    paths = charts_of("large")
    with serving(runsilo) as port:
        return fetch_all(port, paths, connections), fetch_all(port, paths, connections)


def theirs(command: Sequence[str]) -> Round:
    """Runs in the peer's own network. Its start is not counted."""
    paths = [
        f"/api/{name.replace('_', '-')}?folder=large&subgraph_id=1" for name in TASKVINE_REPORTS
    ]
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
