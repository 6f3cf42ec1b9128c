"""Reports on a trace of a million calls and on one of a million edges, beside the release."""
import os
import shlex
import shutil
from pathlib import Path

from dataflow import write_snailtrail
from functions import write_tau
from measure import ROUNDS, measure, show, show_speedup, spread
from release import released

MILLION = 1_000_000
TARGETS = {"function_profile": 8, "anomalies": 5, "call_tree": 5, "explain": 5}
FORGET_ANSWERS = (
    "DO $$ BEGIN IF to_regclass('kept_rows') IS NOT NULL THEN DELETE FROM kept_rows; END IF; END $$"
)
PROFILE = "SELECT name, count(*), sum(duration_s), stddev(duration_s) FROM call GROUP BY name"


def time_report(runsilo: str, words: list[str]) -> float:
    """Each round is a first time, since no answer that an earlier one kept is left."""
    measure([runsilo, "sql", FORGET_ANSWERS])
    return measure([runsilo, *words]).wall_s


def compare(runsilo: str, release: str, what: str, words: list[str], target: float) -> None:
    rounds = [[time_report(side, words) for side in (release, runsilo)] for _ in range(ROUNDS)]
    theirs, ours = zip(*rounds)
    show(what, spread(ours))
    show("  the release", spread(theirs))
    show_speedup("  its time over ours", theirs, ours, target)


def compare_loads(runsilo: str, release: str, logs: Path) -> None:
    for what, side in ((f"load of the {logs.stem}", runsilo), ("  the release", release)):
        show(what, f"{measure([side, 'load', logs]).wall_s:.1f} s")


def show_duckdb(runsilo: str, scratch: Path) -> None:
    """It is given the calls as CSV, already paired, and profiles their inclusive times."""
    duckdb = shlex.split(os.environ.get("DUCKDB", "duckdb"))
    if shutil.which(duckdb[0]) is None:
        show("DuckDB", "not run: install conda-forge's duckdb-cli, or set DUCKDB")
        return
    calls, command = scratch / "calls.csv", [*duckdb, str(scratch / "calls.duckdb"), "-c"]
    query = "SELECT name, duration_s FROM activity"
    measure([runsilo, "psql", "-c", f"\\copy ({query}) TO '{calls}' (FORMAT csv, HEADER)"])
    measure([*command, f"CREATE TABLE call AS FROM '{calls}'"])
    profiles = [measure([*command, PROFILE]).wall_s for _ in range(ROUNDS)]
    show("DuckDB, a profile of inclusive times", spread(profiles))


def run(runsilo: str, scratch: Path) -> None:
    print(f"A million calls, and a million edges: median of {ROUNDS} rounds", flush=True)
    calls, edges = write_tau(scratch / "calls", MILLION, 0.25), scratch / "edges.msgpack"
    write_snailtrail(edges, MILLION)
    with released(scratch) as release:
        compare_loads(runsilo, release, calls)
        for name, target in TARGETS.items():
            words = (
                ["explain", "calls"] if name == "explain" else ["report", name, "--run", "calls"]
            )
            compare(runsilo, release, name, words, target)
        show_duckdb(runsilo, scratch)
        compare_loads(runsilo, release, edges)
        words = ["report", "critical_participation", "--run", "edges"]
        compare(runsilo, release, "critical_participation", words, 2)
        compare(runsilo, release, "  in windows of your own", [*words, "-p", "window_s=1"], 2)
