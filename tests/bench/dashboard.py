"""The data of the 21 TaskVine charts, beside the TaskVine Report Tool's server."""
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Sequence

from inputs import TASKVINE_REPORTS, sample
from measure import ROUNDS, measure, offline, show, show_speedup, spread
from release import released
from serving import PAGE_CONNECTIONS, Round, charts_of, fetch, fetch_all, serving

PEER_PORT = 9122


def load_and_ask(runsilo: str, logs: Path, name: str) -> tuple[float, Round, Round]:
    """The load, the charts from a server that has just started, and the charts again."""
    load_s = measure([runsilo, "load", logs, "--name", name]).wall_s
    with serving(runsilo) as port:
        return load_s, fetch_all(port, charts_of(name)), fetch_all(port, charts_of(name))


def as_the_page_asks(runsilo: str, name: str) -> float:
    with serving(runsilo) as port:
        return fetch_all(port, charts_of(name), PAGE_CONNECTIONS).wall_s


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


def time_peer(parse: list[str], report: list[str], large: Path) -> tuple[float, Round]:
    scratch = large.parent
    parsing = measure(offline([*parse, "--logs-dir", scratch, "--templates", large.name]))
    inside = [sys.executable, __file__, *report, "--logs-dir", str(scratch)]
    return parsing.cpu_s, Round(*json.loads(subprocess.check_output(offline(inside), cwd=scratch)))


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"From the logs of large to its 21 charts: median of {ROUNDS} rounds", flush=True)
    parse, report = (shlex.split(os.environ.get(key, "")) for key in ("VINE_PARSE", "VINE_REPORT"))
    # The peer writes its results into the run's folder, so the loader is given the logs' own.
    logs = large / "vine-logs"
    own, old, pages, peers = [], [], [], []
    with released(scratch) as release:
        for number in range(ROUNDS):
            old.append(load_and_ask(release, logs, f"round{number}"))
            own.append(load_and_ask(runsilo, logs, f"round{number}"))
            pages.append(as_the_page_asks(runsilo, f"round{number}"))
            if parse and report:
                peers.append(time_peer(parse, report, large))

    loads, charts = [each[0] for each in own], [each[1].wall_s for each in own]
    old_loads, old_charts = [each[0] for each in old], [each[1].wall_s for each in old]
    largest_kb = max(own[0][1].sizes) / 1000
    show("runsilo load", spread(loads))
    show("  the release", spread(old_loads))
    show_speedup("  its time over ours", old_loads, loads, 1)
    show("the charts, one after another", spread(charts))
    show("  the release", spread(old_charts))
    show_speedup("  its time over ours", old_charts, charts, 3)
    show("  two at a time, as the page asks", spread(pages))
    show("  again, from the cache", spread([each[2].wall_s for each in own]))
    show("  sent, compressed", f"{sum(own[0][1].sizes) / 1e6:.1f} MB")
    show("  the largest reply", f"{largest_kb:.0f} KB", "under 500", largest_kb < 500)
    if not peers:
        show("vine_report", "not run: set VINE_PARSE and VINE_REPORT")
        return
    show("vine_parse, user + system", spread([parse_s for parse_s, _ in peers]))
    show("vine_report, one after another", spread([asked.wall_s for _, asked in peers]))
    show("  sent", f"{sum(peers[0][1].sizes) / 1e6:.1f} MB")
    wholes = [parse_s + asked.wall_s for parse_s, asked in peers]
    show_speedup("both, over ours", wholes, [sum(both) for both in zip(loads, charts)], 10)


if __name__ == "__main__":
    print(json.dumps(theirs([*sys.argv[1:], "--host", "127.0.0.1"])))
