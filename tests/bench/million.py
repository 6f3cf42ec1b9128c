"""A generated TaskVine run of a million tasks, beside the sample `large`."""
import os
import statistics
from pathlib import Path

from inputs import ROOT, TASKVINE_REPORTS, sample
from measure import ROUNDS, measure, rows, show, spread, stored_mb
from serving import PAGE_CONNECTIONS, fetch_all, serving
from vine_generator import write_run

TASKS = 1_000_000
LARGE_TASKS = 30_000
PAGES = {
    "task": ("facts", "attempts", "parents", "children", "files", "events"),
    "file": ("facts", "replicas", "tasks", "events"),
    "worker": ("facts", "attempts", "replicas", "events"),
}


def load(runsilo: str, large: Path, million: Path) -> float:
    command = [runsilo, "load", str(large), "--name"]
    baseline = [measure([*command, f"large{number}"]).wall_s for number in range(3)]
    before_mb = stored_mb(runsilo)
    cost = measure([runsilo, "load", million])
    ratio = cost.wall_s / (statistics.median(baseline) / LARGE_TASKS * TASKS)
    show("load of a million tasks", f"{cost.wall_s:.0f} s")
    show("  a task, over that of large", f"{ratio:.2f} times", "1.5", ratio <= 1.5)
    show("  loader's peak memory", f"{cost.peak_mb:.0f} MB", "under 400", cost.peak_mb < 400)
    show("  stored, with indexes", f"{stored_mb(runsilo) - before_mb:.0f} MB")
    return cost.wall_s


def time_of(port: int, *queries: str) -> float:
    paths = [f"/api/query/{query}&run=million" for query in queries]
    return fetch_all(port, paths, PAGE_CONNECTIONS).wall_s


def show_charts(what: str, times: dict[str, float], most_s: float) -> None:
    show(what, spread(list(times.values())), f"{most_s:.1f} s", max(times.values()) <= most_s)
    for name, wall_s in times.items():
        if wall_s > most_s:
            show(f"  {name}", f"{wall_s:.1f} s")


def browse_charts(runsilo: str, port: int, load_s: float) -> None:
    firsts = {name: time_of(port, f"{name}?") for name in TASKVINE_REPORTS}
    show_charts("a chart's first answer", firsts, load_s / 20)
    makespan_s = rows(runsilo, "runs", "million")[0]["makespan_s"]
    view = f"from={makespan_s / 2}&to={makespan_s * 0.51}"
    timed = [name for name in TASKVINE_REPORTS if is_timed(name)]
    zooms = {name: time_of(port, f"{name}?{view}") for name in timed}
    show_charts("a zoom to a hundredth of the run", zooms, load_s / 20)
    show("  the timeline", f"{zooms['task_execution_details']:.2f} s")


def is_timed(name: str) -> bool:
    header = next(ROOT.glob(f"queries/*/{name}.sql")).read_text()
    return "x: time_s" in header or "type: timeline" in header


def browse_pages(runsilo: str, port: int) -> None:
    for kind, panels in PAGES.items():
        query = f"SELECT each.name FROM {kind} AS each JOIN run USING (run_id)"
        query += f" WHERE run.name = 'million' ORDER BY md5(each.name) LIMIT {ROUNDS}"
        pages = [
            1000 * time_of(port, *(f"{kind}.{part}?p=name%3D{row['name']}" for part in panels))
            for row in rows(runsilo, "sql", query)
        ]
        show(f"a {kind}'s page", spread(pages, "ms"), "200", statistics.median(pages) <= 200)


def run(runsilo: str, scratch: Path) -> None:
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"A generated TaskVine run of {TASKS:,} tasks", flush=True)
    million = write_run(scratch / "million", TASKS)
    os.sync()
    load_s = load(runsilo, large, million)
    with serving(runsilo) as port:
        browse_charts(runsilo, port, load_s)
        browse_pages(runsilo, port)
    first_s, second_s = (measure([runsilo, "explain", "million"]).wall_s for _ in range(2))
    show("runsilo explain", f"{first_s:.0f} s", f"{load_s / 5:.0f} s", first_s <= load_s / 5)
    show("  again", f"{second_s:.2f} s", "1 s", second_s <= 1)
