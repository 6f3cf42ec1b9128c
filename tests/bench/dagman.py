"""Loading Pegasus runs, the delay analysis, and parsing BP."""
import statistics
import subprocess
from pathlib import Path

from inputs import SAMPLES, is_there, sample, submit_tree
from measure import ROUNDS, measure, show, spread

JOBS = 15_455


def mosaic(runsilo: str, scratch: Path) -> None:
    folder = sample("pegasus/p5-mosaic-400", scratch)
    if folder is not None:
        times = [
            measure([runsilo, "load", folder, "--name", f"m{n}"]).wall_s for n in range(ROUNDS)
        ]
        show("load p5-mosaic-400, wall", spread(times), "0.26 s", statistics.median(times) <= 0.26)


def tree(runsilo: str, scratch: Path, partitions: int) -> None:
    folder, times = submit_tree(scratch, JOBS, partitions), []
    for n in range(ROUNDS):
        name = f"{folder.name}-{n}"
        report = [runsilo, "report", "dagman_delay", "--run", name, "--format", "csv"]
        times.append(
            measure([runsilo, "load", folder, "--name", name]).wall_s + measure(report).wall_s
        )
    rows = subprocess.check_output(report, text=True).splitlines()[1:]
    assert len(rows) == JOBS - partitions and all(",12,11," in row for row in rows)
    what = f"{JOBS:,} jobs in {partitions} folder(s), with delays"
    show(what, spread(times), "5 s", statistics.median(times) <= 5)


def bp(runsilo: str, what: str, path: Path) -> None:
    with open(path, "rb") as file:
        lines = sum(1 for _ in file)
    rates = [
        lines / measure([runsilo, "load", path, "--dry-run"]).wall_s / 1e6 for _ in range(ROUNDS)
    ]
    what = f"parse {what}, {path.stat().st_size // lines} B a line"
    show(what, spread(rates, "M lines/s"), "1", statistics.median(rates) >= 1)


def bp_files(runsilo: str, scratch: Path) -> None:
    path = scratch / "lines.bp"
    with open(path, "wb") as file:
        for copy in range(8):
            for log in scratch.glob("tree80/*/jobstate.log"):
                pair = f"p.id={log.parent.name}-{copy}"
                subprocess.run(
                    [runsilo, "nl_parser", "-m", "jobstate", log, "-p", pair],
                    stdout=file,
                    check=True,
                )
    bp(runsilo, "job states as BP", path)

    montage = SAMPLES / "netlogger" / "montage.bp"
    if is_there(montage):
        text = montage.read_text()
        path.write_text("".join(text.replace("xwf.id=a39", f"xwf.id={n:03}") for n in range(200)))
        bp(runsilo, "200 copies of montage.bp", path)


def run(runsilo: str, scratch: Path) -> None:
    print(f"DAGMan, Pegasus and NetLogger: median (and range) of {ROUNDS} rounds", flush=True)
    mosaic(runsilo, scratch)
    for partitions in (1, 80):
        tree(runsilo, scratch, partitions)
    bp_files(runsilo, scratch)
