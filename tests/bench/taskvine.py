"""Loading TaskVine, beside the TaskVine Report Tool."""
import os
import shlex
import statistics
import subprocess
from pathlib import Path

from inputs import sample
from measure import ROUNDS, measure, offline, show, spread


def stored_mb(runsilo: str) -> float:
    query = "SELECT sum(pg_total_relation_size(name::regclass)) / 1e6 FROM run_tables()"
    return float(subprocess.check_output([runsilo, "sql", query, "--format", "csv"]).split()[1])


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"TaskVine large, 30,000 tasks: median (and range) of {ROUNDS} rounds", flush=True)
    peer = shlex.split(os.environ.get("VINE_PARSE", ""))
    loads, parses, explains, peers = [], [], [], []
    for number in range(ROUNDS):
        # The peer writes its results into the run's folder, so the loader is given the logs' own.
        loads.append(measure([runsilo, "load", large / "vine-logs", "--name", f"round{number}"]))
        parses.append(measure([runsilo, "load", large / "vine-logs", "--dry-run"]))
        explains.append(measure([runsilo, "explain", f"round{number}"]))
        if peer:
            peers.append(
                measure(offline([*peer, "--logs-dir", scratch, "--templates", large.name]))
            )

    peak_mb = max(cost.peak_mb for cost in loads)
    show("runsilo load, wall", spread([cost.wall_s for cost in loads]))
    show("  parsing alone, wall", spread([cost.wall_s for cost in parses]))
    show("  loader's peak memory", f"{peak_mb:.0f} MB", "under 100", peak_mb < 100)
    show("  stored size, with indexes", f"{stored_mb(runsilo) / ROUNDS:.0f} MB")
    shares = [ours.wall_s / load.wall_s for ours, load in zip(explains, loads)]
    show("runsilo explain, wall", spread([cost.wall_s for cost in explains]))
    show("  over the load", spread(shares, "times"), "1", statistics.median(shares) <= 1)
    if not peers:
        show("vine_parse", "not run: set VINE_PARSE to its command")
        return
    ratios = [theirs.cpu_s / ours.wall_s for theirs, ours in zip(peers, loads)]
    show("vine_parse, user + system", spread([cost.cpu_s for cost in peers]))
    show("  its peak memory", f"{max(cost.peak_mb for cost in peers):.0f} MB")
    show("its time over ours", spread(ratios, "times"), "5", statistics.median(ratios) >= 5)
