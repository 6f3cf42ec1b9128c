"""A generated TaskVine run of a million tasks, beside the sample `large`."""
import os
import statistics
import time
from pathlib import Path

from inputs import ROOT, sample
from measure import ROUNDS, measure, rows, show, spread, stored_mb
from serving import PAGE_CONNECTIONS, fetch_all, serving
from vine_generator import write_run

TASKS = 1_000_000
LARGE_TASKS = 30_000
TOPICS = ("run", "trouble", "path", "task", "worker", "file")
TASK_PAGE = ("1_facts", "2_attempts", "4_parents", "5_children", "6_files", "9_events")


def load(runsilo: str, large: Path, million: Path) -> None:
    """`large` is loaded before and after, since the machine's speed drifts."""

    def load_large() -> list[float]:
        command = [runsilo, "load", str(large), "--name"]
        return [measure([*command, f"large{time.time_ns()}"]).wall_s for _ in range(3)]

    before, before_mb = load_large(), stored_mb(runsilo)
    cost = measure([runsilo, "load", million])
    start = time.perf_counter()
    measure([runsilo, "db", "summarize", "million"])
    summaries_s = time.perf_counter() - start
    size_mb = stored_mb(runsilo) - before_mb
    baseline = before + load_large()
    expected_s = statistics.median(baseline) / LARGE_TASKS * TASKS
    ratio = cost.wall_s / expected_s
    show("load of large", spread(baseline))
    show("load of a million tasks", f"{cost.wall_s:.0f} s")
    show("  a task, over that of large", f"{ratio:.2f} times", "1.5", ratio <= 1.5)
    show("  loader's peak memory", f"{cost.peak_mb:.0f} MB", "under 400", cost.peak_mb < 400)
    show("  then its summaries, in the background", f"{summaries_s:.0f} s")
    show("  both a task, over large", f"{(cost.wall_s + summaries_s) / expected_s:.2f} times")
    show("  stored, with indexes and summaries", f"{size_mb:.0f} MB")


def browse(runsilo: str, reports: list[str]) -> None:
    def some(condition: str) -> list[str]:
        query = f"SELECT task.name FROM task JOIN run USING (run_id) WHERE {condition}"
        query += f" AND run.name = 'million' ORDER BY md5(task.name) LIMIT {ROUNDS}"
        return [row["name"] for row in rows(runsilo, "sql", query)]

    tasks = some("task.state = 'succeeded'") + some("task.state = 'failed'")
    makespan_s = rows(runsilo, "runs", "million")[0]["makespan_s"]
    with serving(runsilo) as port:

        def time_of(*queries: str) -> float:
            paths = [f"/api/query/{query}&run=million" for query in queries]
            return fetch_all(port, paths, PAGE_CONNECTIONS).wall_s

        slowest_s, name = max((time_of(f"{name}?"), name) for name in reports)
        show(f"slowest first answer: {name}", f"{slowest_s:.2f} s", "3", slowest_s <= 3)
        pages = [
            1000 * time_of(*(f"task.{part}?p=name%3D{task}" for part in TASK_PAGE))
            for task in tasks
        ]
        show("a task's page", spread(pages, "ms"), "100", statistics.median(pages) <= 100)
        for share in (1000, 100, 10):
            width_s = makespan_s / share
            starts = [makespan_s / 2 + step * width_s / 2 for step in range(ROUNDS)]
            pans = [time_of(f"task_execution_details?from={s}&to={s + width_s}") for s in starts]
            show(f"the timeline panned, showing 1/{share}", spread(pans))


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"A generated TaskVine run of {TASKS:,} tasks", flush=True)
    reports = [path.stem for topic in TOPICS for path in ROOT.glob(f"queries/{topic}/*.sql")]
    million = write_run(scratch / "million", TASKS)
    os.sync()
    del os.environ["RUNSILO_SUMMARIZE_FROM"]
    load(runsilo, large, million)
    browse(runsilo, ["explain", *reports])
    show("runsilo explain", f"{measure([runsilo, 'explain', 'million']).wall_s:.0f} s")
    command = [runsilo, "report", "--run", "million", "--format", "csv"]
    times = sorted((measure([*command, name]).wall_s, name) for name in reports)
    show(f"{len(times)} reports as CSV, each", spread([wall_s for wall_s, _ in times]))
    show("  the slowest", times[-1][1])
