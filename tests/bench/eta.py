"""Replays the samples to a quarter, half and three quarters, and prints the error of the ETA."""
import json
import re
import shutil
import statistics
import subprocess
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Callable, Optional

from inputs import ROOT, SAMPLES, is_there, sample
from measure import show

Cutter = Callable[[Path, Path, float], None]


def cut_lines(source: Path, target: Path, share: float) -> str:
    """For a log whose lines start with their time."""
    timed = [line for line in source.read_text().splitlines(keepends=True) if line[0].isdigit()]
    first, last = (int(line.split()[0]) for line in (timed[0], timed[-1]))
    text = "".join(line for line in timed if int(line.split()[0]) <= first + share * (last - first))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text)
    return text


def cut_taskvine(run: Path, to: Path, share: float) -> None:
    text = cut_lines(run / "vine-logs/transactions", to / "vine-logs/transactions", share)
    known = set(re.findall(r" TASK (\d+) ", text))
    graph = (run / "vine-logs/taskgraph").read_text().splitlines(keepends=True)
    ends = [
        n
        for n, line in enumerate(graph)
        if (m := re.match(r"TASK T(\d+)", line)) and m[1] not in known
    ]
    (to / "vine-logs/taskgraph").write_text("".join(graph[: min(ends, default=len(graph))]))


def cut_dag(run: Path, to: Path, share: float) -> None:
    log = next(run.rglob("jobstate.log"))
    later = shutil.ignore_patterns("*.log", "*.out*", "*.err*", "*.metrics", "*.rescue*")
    shutil.copytree(log.parent, to, ignore=later)
    cut_lines(log, to / "jobstate.log", share)


def cut_kepler(dump: Path, to: Path, share: float) -> None:
    def times(line: str) -> list[datetime]:
        found = re.findall(r"(\d{4}-\d\d-\d\d [\d:]+)\.?(\d*)", line)
        return [datetime.fromisoformat(f"{whole}.{part:0<3}") for whole, part in found]

    lines = dump.read_text().splitlines(keepends=True)
    end, start = next(times(line) for line in lines if "\tcomplete\t" in line)
    moment = start + timedelta(seconds=share * (end - start).total_seconds())
    lines = [
        line
        for line in lines
        if "\tcomplete\t" in line or max(times(line), default=start) <= moment
    ]
    to.write_text("".join(lines).replace("\tcomplete\t", "\trunning\t"))


def rows(*command: object) -> Any:
    words = [*map(str, command), "--format", "json"]
    return json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))


def replay(
    runsilo: str, run: Path, cut: Cutter, scratch: Path, like: Optional[str] = None
) -> Optional[tuple[float, bool]]:
    """Half way, if all its work is known: the error, and whether the range holds the truth."""
    label = run.name.removesuffix(".sql") + (f", like {like}" if like else "")
    scratch.mkdir(exist_ok=True)
    errors, ends, score = [], {}, None
    for share in (1, 0.25, 0.5, 0.75):
        name = f"{label}@{share}"
        cut(run, scratch / name, share)
        rows(runsilo, "load", scratch / name, "--name", name, "--force")
        [row] = [ends[share]] = rows(
            runsilo, "report", "progress", "-r", name, *([f"-plike={like}@1"] if like else [])
        )
        guess, left = row["eta_s"], ends[1]["elapsed_s"] - row["elapsed_s"]
        if share == 1:
            continue
        is_held = guess is not None and row["eta_low_s"] <= left <= row["eta_high_s"]
        errors.append(
            "none " if guess is None else f"{guess / left - 1:+.0%}{' ' if is_held else '*'}"
        )
        if share == 0.5 and guess is not None and row["total"] == ends[1]["total"]:
            score = (abs(guess / left - 1), is_held)
    show(f"{label}, {ends[1]['elapsed_s']:.0f} s", "".join(f"{error:>8}" for error in errors))
    return score


def taskvine_runs(archives: list[Path], scratch: Path) -> list[Path]:
    for archive in archives:
        subprocess.run(["tar", "-xf", archive, "-C", scratch], check=True)
    return sorted(log.parents[1] for log in scratch.glob("**/vine-logs/transactions"))


def show_score(what: str, scores: list[Optional[tuple[float, bool]]]) -> None:
    known = [score for score in scores if score]
    if known:
        error = statistics.median(error for error, _ in known)
        held = sum(is_held for _, is_held in known)
        figure = f"median error {error:.0%}, range holds {held} of {len(known)}"
        show(f"{what}, half way", figure, "20%, 4 in 5", error < 0.2 and held >= 0.8 * len(known))


def run(runsilo: str, scratch: Path) -> None:
    print("The ETA's error, as a share of the time left: at 1/4, 1/2 and 3/4", flush=True)
    print("A star marks a range that misses the truth.")
    scores = []
    for name in ("align-pn", "resample-sdf"):
        if is_there(SAMPLES / "kepler" / f"{name}.sql"):
            scores.append(replay(runsilo, SAMPLES / "kepler" / f"{name}.sql", cut_kepler, scratch))
    cases: list[tuple[str, Cutter, Optional[str]]] = [
        ("pegasus/p4-xml-cluster", cut_dag, None),
        ("dagman/diamond-scripts", cut_dag, None),
        ("pegasus/p5-mosaic-400", cut_dag, None),
        ("taskvine/diamond", cut_taskvine, None),
        ("taskvine/mapreduce", cut_taskvine, None),
        ("taskvine/mapreduce-7.15.10", cut_taskvine, None),
        ("taskvine/large", cut_taskvine, None),
        ("taskvine/mapreduce-7.10.0", cut_taskvine, "mapreduce-7.15.10"),
    ]
    for name, cut, like in cases:
        folder = sample(name, scratch)
        if folder:
            scores.append(replay(runsilo, folder, cut, scratch, like))
    show_score("The samples", scores)
    for what, folder in ("twins", SAMPLES / "twins"), ("our twins", ROOT / "tests" / "twins"):
        (scratch / what).mkdir()
        runs = taskvine_runs(sorted(folder.glob("*.tar.zst")), scratch / what)
        own = [replay(runsilo, run, cut_taskvine, scratch / what / "cut") for run in runs]
        show_score(what.capitalize(), own)
        scores += own
    show_score("All", scores)
