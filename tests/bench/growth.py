"""Logs of awkward shapes, each at two sizes: ten times the input should take ten times as long."""
import json
import statistics
import time
from pathlib import Path
from typing import Callable

from measure import measure, show

START = 1_700_000_000
ROUNDS = 3
MOST_GROWTH = 15  # "about ten times", on a machine whose timings vary by a third


def iso(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def write_folders(folder: Path, count: int) -> None:
    """Nextflow runs of one task, which all have the same file name."""
    for number in range(count):
        (folder / str(number)).mkdir()
        (folder / str(number) / "trace.txt").write_text(
            "task_id\tname\tstatus\texit\tsubmit\tduration\trealtime\n"
            f"1\tALIGN\tCOMPLETED\t0\t{iso(START + number)}\t10s\t8s\n"
        )


def write_retries(folder: Path, count: int) -> None:
    """A DAGMan node that succeeds at its last try."""
    lines = [f"{START} INTERNAL *** DAGMAN_STARTED 1.0 ***"]
    for number in range(1, count + 1):
        at, job = START + 10 * number, f"{number + 1}.0"
        result = "JOB_SUCCESS 0" if number == count else "JOB_FAILURE 1"
        steps = [f"SUBMIT {job}", f"EXECUTE {job}", f"JOB_TERMINATED {job}", result]
        lines += [f"{at + n} flaky {step} pool - {number}" for n, step in enumerate(steps)]
    lines.append(f"{START + 10 * count + 5} INTERNAL *** DAGMAN_FINISHED 0 ***")
    (folder / "one.dag").write_text("JOB flaky flaky.sub\n")
    (folder / "jobstate.log").write_text("\n".join(lines) + "\n")


def write_workers(folder: Path, count: int) -> None:
    """A TaskVine run whose workers have one core, and run one task each."""
    cores = '{"cores":[1,"cores"]}'
    lines = [(0, "MANAGER 1 START 0")]
    for task in range(1, count + 1):
        worker, at = f"worker-{task:032x}", 100 * task
        began, ended = START + (at + 20) / 1e6, START + at / 1e6 + 4.9
        times = json.dumps({"time_worker_start": [began, "s"], "time_worker_end": [ended, "s"]})
        lines += [
            (1, f"TASK {task} READY sleep FIRST_RESOURCES 1 {cores}"),
            (at, f"WORKER {worker} CONNECTION 10.0.{task // 250}.{task % 250}:9000"),
            (at + 1, f"WORKER {worker} RESOURCES {cores}"),
            (at + 10, f"TASK {task} RUNNING {worker} FIRST_RESOURCES {cores}"),
            (at + 5_000_000, f"TASK {task} WAITING_RETRIEVAL {worker}"),
            (at + 5_000_010, f"TASK {task} RETRIEVED SUCCESS 0 {{}} {times.replace(' ', '')}"),
            (at + 5_000_020, f"TASK {task} DONE SUCCESS 0"),
            (at + 6_000_000, f"WORKER {worker} DISCONNECTION EXPLICIT"),
        ]
    lines.append((100 * count + 7_000_000, "MANAGER 1 END 0"))
    text = "".join(f"{START * 10**6 + at} 1 {line}\n" for at, line in sorted(lines))
    (folder / "vine-logs").mkdir()
    (folder / "vine-logs" / "transactions").write_text(text)


def write_flows(folder: Path, count: int) -> None:
    """A Chrome trace in which each slice sends a message to the next, on another thread."""
    events: list[dict[str, object]] = []
    for number in range(count):
        at, flow = 100 * number, {"name": "next", "cat": "flow", "id": number, "pid": 1}
        events += [
            {"ph": "X", "name": "step", "pid": 1, "tid": number % 8, "ts": at, "dur": 90},
            {**flow, "ph": "s", "tid": number % 8, "ts": at + 80},
            {**flow, "ph": "f", "bp": "e", "tid": (number + 1) % 8, "ts": at + 101},
        ]
    (folder / "flows.json").write_text(json.dumps({"traceEvents": events}))


Writer = Callable[[Path, int], None]

# What is counted, how to write it, the larger size, and the reports that are timed beside the load.
SHAPES: list[tuple[str, Writer, int, list[str]]] = [
    ("folders that each hold trace.txt", write_folders, 2000, []),
    ("tries of one task", write_retries, 10_000, ["critical_path", "task_slack", "explain"]),
    ("workers", write_workers, 10_000, ["makespan_by_cores", "explain"]),
    ("slices joined by flows", write_flows, 20_000, ["activity_graph", "explain"]),
]


def time_shape(runsilo: str, logs: Path, reports: list[str]) -> dict[str, float]:
    commands = {"load": ["load", str(logs)], **{name: ["report", name] for name in reports}}
    rounds = []
    for _ in range(ROUNDS):
        rounds.append({name: measure([runsilo, *words]).wall_s for name, words in commands.items()})
        measure([runsilo, "rm", "*", "--yes"])
        measure([runsilo, "psql", "-c", "VACUUM"])
    return {name: statistics.median(times[name] for times in rounds) for name in commands}


def run(runsilo: str, scratch: Path) -> None:
    for what, write, count, reports in SHAPES:
        print(f"{count // 10:,} and {count:,} {what}: median of {ROUNDS} rounds", flush=True)
        times = []
        for size in (count // 10, count):
            logs = scratch / f"{write.__name__}{size}"
            logs.mkdir()
            write(logs, size)
            times.append(time_shape(runsilo, logs, reports))
        for name, small_s in times[0].items():
            growth = times[1][name] / small_s
            figure = f"{small_s:.2f} s, {times[1][name]:.2f} s: {growth:.1f} times"
            show(name, figure, f"{MOST_GROWTH} times", growth <= MOST_GROWTH)
