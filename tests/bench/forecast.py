"""`right_size` as a forecast: it suggests from some Nextflow traces, and is held to the rest.

RUNSILO_NEXTFLOW names a folder with a subfolder of traces for each pipeline.
"""
import os
from pathlib import Path
from typing import Any

from measure import measure, rows, show


def score(runsilo: str, pairs: list[tuple[str, str]]) -> tuple[int, int, int, float]:
    """Of the tasks held out: all, those with a suggestion, those over it; and the saving."""
    tasks = covered = killed = 0
    asked = suggested = 0.0
    for known, held_out in pairs:
        sizes = {
            row["category"]: row["suggested_memory_bytes"]
            for row in rows(runsilo, "report", "right_size", "-r", known)
        }
        for task in used(runsilo, held_out):
            size = sizes.get(task["category"])
            tasks += 1
            covered += size is not None
            killed += size is not None and task["used"] > size
            asked += task["asked"] * task["held_s"]
            suggested += (size or task["asked"]) * task["held_s"]
    return tasks, covered, killed, 1 - suggested / asked


def used(runsilo: str, pattern: str) -> Any:
    return rows(
        runsilo,
        "sql",
        "SELECT category, used_memory_bytes AS used, requested_memory_bytes AS asked, held_s "
        "FROM attempt_resource JOIN task USING (run_id, task_id) JOIN run USING (run_id) "
        f"WHERE run.name ~ '{pattern}' AND used_memory_bytes > 0 AND requested_memory_bytes > 0 "
        "AND held_s IS NOT NULL",
    )


def halve(trace: Path, folder: Path) -> list[Path]:
    """Two traces of every other task, so that no input is in both."""
    heading, *lines = trace.read_text().splitlines(keepends=True)
    halves = [folder / f"{trace.parent.name}-{side}.csv" for side in "ab"]
    for first, half in enumerate(halves):
        half.write_text(heading + "".join(lines[first::2]))
    return halves


def run(runsilo: str, scratch: Path) -> None:
    if "RUNSILO_NEXTFLOW" not in os.environ:
        print("Requests: left out, since RUNSILO_NEXTFLOW names no folder of traces")
        return
    by_run, by_task = [], []
    for pipeline in sorted(Path(os.environ["RUNSILO_NEXTFLOW"]).iterdir()):
        traces, name = sorted(pipeline.iterdir()), pipeline.name
        for number, trace in enumerate(traces):
            measure([runsilo, "load", trace, "--name", f"{name}-{number}"])
        for half in halve(traces[0], scratch):
            measure([runsilo, "load", half, "--name", half.stem])
        by_run.append((f"{name}-0", f"^{name}-[1-9]"))
        by_task += [(f"{name}-a", f"^{name}-b"), (f"{name}-b", f"^{name}-a")]

    print("Requests as a forecast")
    for what, pairs in ("one run, held to the others", by_run), ("half of its tasks", by_task):
        tasks, covered, killed, saved = score(runsilo, pairs)
        show(f"From {what}", f"{killed} of {covered:,} killed", "1%", killed < 0.01 * covered)
        show("  tasks with a suggestion; memory saved", f"{covered / tasks:.0%}; {saved:.0%}")
