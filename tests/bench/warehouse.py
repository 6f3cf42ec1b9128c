"""Whether work on one run stays as quick while the warehouse fills."""
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from inputs import TASKVINE_REPORTS, sample
from measure import ROUNDS, Cost, measure, rows, show, spread, stored_mb
from serving import PAGE_CONNECTIONS, charts_of, fetch, fetch_all, serving
from vine_generator import write_run

TASKS = 2350  # some 20,000 events
BROWSERS = 16

Times = dict[str, float]


def write_runs(folder: Path, count: int, tasks: int, first_seed: int) -> Path:
    for seed in range(first_seed, first_seed + count):
        write_run(folder / f"run{seed}", tasks, workers=2, seed=seed)
    return folder


def probe(runsilo: str, logs: Path) -> Times:
    """The median time of a load, of each report straight after it, and of `rm`."""
    commands = {"load": ["load", str(logs)]}
    commands |= {name: ["report", name, "-r", logs.name] for name in TASKVINE_REPORTS}
    commands |= {"explain": ["explain", logs.name], "rm": ["rm", logs.name, "--yes"]}
    rounds = [
        {name: measure([runsilo, *command]).wall_s for name, command in commands.items()}
        for _ in range(ROUNDS)
    ]
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def show_beside(what: str, times: Times, empty: Times) -> None:
    print(f"  {what}")
    reports = [name for name in times if name not in ("load", "rm")]
    worst = max(reports, key=lambda name: times[name] / (1.5 * empty[name] + 0.05))
    for name in ("load", worst, "rm"):
        figure = f"{1000 * times[name]:.0f} ms, empty {1000 * empty[name]:.0f} ms"
        label = f"worst report: {name}" if name == worst else name
        show(f"  {label}", figure, "1.5 times + 50", times[name] <= 1.5 * empty[name] + 0.05)


def flat(runsilo: str, scratch: Path) -> None:
    print(f"A run of {TASKS:,} tasks among others: median of {ROUNDS} rounds", flush=True)
    logs = write_run(scratch / "probe", TASKS, workers=2, seed=0)
    empty = probe(runsilo, logs)
    measure([runsilo, "load", write_runs(scratch / "few", 3, TASKS, 1)])
    measure([runsilo, "sql", "ANALYZE"])
    show_beside("with 3 analysed runs", probe(runsilo, logs), empty)
    cost = measure([runsilo, "load", "-j2", write_runs(scratch / "many", 997, TASKS, 4)])
    events = int(rows(runsilo, "sql", "SELECT sum(events) AS events FROM run")[0]["events"])
    show_beside(f"with 1,000 runs, {events:,} events", probe(runsilo, logs), empty)
    show("loading them with --jobs 2, an event", f"{1e6 * cost.wall_s / events:.1f} µs")
    show("stored, an event", f"{1e6 * stored_mb(runsilo) / events:.0f} bytes")


def busy_share(runsilo: str, *arguments: str) -> tuple[Cost, float]:
    """Also the share of all cores' time in which they were not idle."""

    def idle_s() -> float:
        return float(Path("/proc/uptime").read_text().split()[1])

    before_s = idle_s()
    cost = measure([runsilo, *arguments])
    return cost, 1 - (idle_s() - before_s) / cost.wall_s / (os.cpu_count() or 1)


def jobs(runsilo: str, scratch: Path) -> None:
    print(f"200 runs of 100 tasks: median (and range) of {ROUNDS} rounds", flush=True)
    folder = str(write_runs(scratch / "small", 200, 100, 1))
    ones: list[tuple[Cost, float]] = []
    twos: list[tuple[Cost, float]] = []
    for _ in range(ROUNDS):
        for count, costs in (("1", ones), ("2", twos)):
            costs.append(busy_share(runsilo, "load", folder, "--jobs", count))
            measure([runsilo, "rm", "*", "--yes"])
    ratios = [one.wall_s / two.wall_s for (one, _), (two, _) in zip(ones, twos)]
    for count, costs in (("1", ones), ("2", twos)):
        show(f"load --jobs {count}", spread([cost.wall_s for cost, _ in costs]))
        show("  all cores busy", spread([100 * share for _, share in costs], "%"))
    show("speed-up", spread(ratios, "times"), "1.6", statistics.median(ratios) >= 1.6)


def listing(runsilo: str, scratch: Path) -> None:
    print(f"10,000 runs: median (and range) of {ROUNDS} rounds", flush=True)
    folder = write_runs(scratch / "tiny", 10_000, 3, 1)
    cost = measure([runsilo, "load", "-j2", folder, "--tag-from", r"(?<batch>\d)$"])
    show("loading them with --jobs 2", f"{cost.wall_s:.0f} s")
    for command in (["runs"], ["report", "trend"]):
        times = [1000 * measure([runsilo, *command]).wall_s for _ in range(ROUNDS)]
        show(" ".join(command), spread(times, "ms"), "200", statistics.median(times) <= 200)
    for path in ("/api/runs", "/api/query/trend"):
        times = []
        for _ in range(ROUNDS):
            with serving(runsilo) as port:
                times.append(1000 * fetch_all(port, [path]).wall_s)
        show(path, spread(times, "ms"), "200", statistics.median(times) <= 200)


def crowd(runsilo: str, scratch: Path) -> None:
    """Each browser keeps opening the dashboard of a run, at a new width so that none is cached."""
    large = sample("taskvine/large", scratch)
    if large is None:
        return
    print(f"{BROWSERS} browsers on runs of {TASKS:,} tasks, while large is loaded", flush=True)
    measure([runsilo, "load", write_runs(scratch / "shown", BROWSERS, TASKS, 1)])
    with serving(runsilo) as port:
        loader = subprocess.Popen([runsilo, "load", large], stdout=subprocess.DEVNULL)

        def browse(connection: int) -> list[float]:
            run, half = divmod(connection, PAGE_CONNECTIONS)
            paths = ["/api/runs?", *charts_of(f"run{run + 1}")][half::PAGE_CONNECTIONS]
            times: list[float] = []
            while loader.poll() is None:
                start = time.perf_counter()
                fetch(port, f"{paths[len(times) % len(paths)]}&width={1000 + len(times) % 3000}")
                times.append(1000 * (time.perf_counter() - start))
            return times

        start, count = time.perf_counter(), BROWSERS * PAGE_CONNECTIONS
        with ThreadPoolExecutor(count) as pool:
            times = [each for own in pool.map(browse, range(count)) for each in own]
    cuts = statistics.quantiles(times, n=100)
    show("the load", f"{time.perf_counter() - start:.0f} s", "no error", loader.returncode == 0)
    show(f"{len(times):,} requests, none failed", f"p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms")
