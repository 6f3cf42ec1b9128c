"""Loading TaskVine, beside the TaskVine Report Tool and the least that a load could take."""
import os
import shlex
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inputs import TASKVINE_REPORTS, sample
from measure import ROUNDS, measure, offline, show, spread, stored_mb


def write_reports(runsilo: str, run: str, folder: Path) -> float:
    """A command for each, as many at a time as there are cores."""

    def write(name: str) -> None:
        with (folder / f"{name}.csv").open("w") as out:
            command = [runsilo, "report", name, "--run", run, "--format", "csv"]
            subprocess.run(command, stdout=out, check=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(write, TASKVINE_REPORTS))
    return time.perf_counter() - start


def show_floor(runsilo: str, logs: Path, scratch: Path) -> None:
    def psql(*statements: str) -> float:
        return measure([runsilo, "psql", *(f"-c{each}" for each in statements)]).wall_s

    file = f"'{scratch}/events' (FORMAT binary)"
    psql(f"\\copy (SELECT * FROM event WHERE run_id = 1 ORDER BY id) TO {file}")
    reads = [measure(["cat", *logs.iterdir()]).wall_s for _ in range(ROUNDS)]
    show("the floor: reading the logs", spread(reads))
    for what, more in (("no index", ""), ("their indexes", " INCLUDING INDEXES")):
        copy = (f"CREATE TABLE bare (LIKE event{more})", f"\\copy bare FROM {file}")
        copies = [psql(*copy, "DROP TABLE bare") for _ in range(ROUNDS)]
        show(f"  a COPY of its events, with {what}", spread(copies))


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"TaskVine large, 30,000 tasks: median (and range) of {ROUNDS} rounds", flush=True)
    peer = shlex.split(os.environ.get("VINE_PARSE", ""))
    # The peer writes its results into the run's folder, so the loader is given the logs' own.
    logs = large / "vine-logs"
    loads, wholes, parses, explains, peers = [], [], [], [], []
    for number in range(ROUNDS):
        loads.append(measure([runsilo, "load", logs, "--name", f"round{number}"]))
        wholes.append(loads[-1].wall_s + write_reports(runsilo, f"round{number}", scratch))
        parses.append(measure([runsilo, "load", logs, "--dry-run"]))
        explains.append(measure([runsilo, "explain", f"round{number}"]))
        if peer:
            peers.append(
                measure(offline([*peer, "--logs-dir", scratch, "--templates", large.name]))
            )

    peak_mb, size_mb = max(cost.peak_mb for cost in loads), stored_mb(runsilo) / ROUNDS
    show("runsilo load, wall", spread([cost.wall_s for cost in loads]))
    show("  parsing alone, wall", spread([cost.wall_s for cost in parses]))
    show("  loader's peak memory", f"{peak_mb:.0f} MB", "under 100", peak_mb < 100)
    show("  stored size, with indexes", f"{size_mb:.0f} MB", "under 100", size_mb < 100)
    show("  and 21 reports as CSV, wall", spread(wholes))
    shares = [ours.wall_s / load.wall_s for ours, load in zip(explains, loads)]
    show("runsilo explain, wall", spread([cost.wall_s for cost in explains]))
    show("  over the load", spread(shares, "times"), "1", statistics.median(shares) <= 1)
    show_floor(runsilo, logs, scratch)
    if not peers:
        show("vine_parse", "not run: set VINE_PARSE to its command")
        return
    show("vine_parse, user + system", spread([cost.cpu_s for cost in peers]))
    show("  its peak memory", f"{max(cost.peak_mb for cost in peers):.0f} MB")
    for what, times, target in (("load", [c.wall_s for c in loads], 7), ("reports too", wholes, 3)):
        ratios = [theirs.cpu_s / ours_s for theirs, ours_s in zip(peers, times)]
        is_met = statistics.median(ratios) >= target
        show(f"its time over ours: {what}", spread(ratios, "times"), str(target), is_met)
