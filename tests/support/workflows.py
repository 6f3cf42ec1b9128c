"""Workflows with known answers, written as an engine would log them."""
import json
from dataclasses import dataclass, field

from support.samples import write

START = 1_700_000_000


@dataclass
class Try:
    """Times are seconds from the run's start. It is dispatched `staging` before it starts."""

    task: int
    start: float
    end: float
    worker: int = 1
    category: str = "fit"
    ready: float = 0
    staging: float = 0
    exit_code: int = 0
    parents: tuple = ()
    asked: dict = field(default_factory=lambda: {"cores": [1, "cores"]})
    used: dict = field(default_factory=dict)


def write_vine_run(folder, tries, end, workers=1, cores=1, day=0, joined=0, more=(), offers=()):
    """Worker N is on the host 10.0.0.N. `more` has further records, as (time, text).

    `offers` has a worker's further resources, as in `Try.asked`.
    """
    origin = START + 86400 * day

    def times(**seconds):
        return {f"time_{name}": [round(origin + at, 6), "s"] for name, at in seconds.items()}

    def text(resources):
        return json.dumps(resources, separators=(",", ":"))

    records = [(0, "MANAGER 7 START 0")]
    graph = ["# taskvine taskgraph version 2"]
    for n in range(1, workers + 1):
        offered = {"disk": [1, "MB"], "cores": [cores, "cores"], **dict(offers)}
        records += [
            (joined, f"WORKER worker-{n} CONNECTION 10.0.0.{n}:1"),
            (joined, f"WORKER worker-{n} RESOURCES {text(offered)}"),
        ]
    for own in tries:
        sent, task = own.start - own.staging, f"TASK {own.task}"
        given = text({**times(commit_start=sent, commit_end=own.start), **own.asked})
        ran = text({**times(worker_start=own.start, worker_end=own.end), **own.used})
        records += [
            (own.ready, f"{task} READY {own.category} FIRST_RESOURCES 1 {text(own.asked)}"),
            (own.start, f"{task} RUNNING worker-{own.worker} FIRST_RESOURCES {given}"),
            (own.end, f"{task} WAITING_RETRIEVAL worker-{own.worker}"),
            (own.end, f"{task} RETRIEVED SUCCESS {own.exit_code} {{}} {ran}"),
            (own.end, f"{task} DONE SUCCESS {own.exit_code}"),
        ]
        inputs = "".join(f"temp-rnd-{parent} " for parent in own.parents)
        graph.append(f'TASK T{own.task} "t" INPUTS {inputs}OUTPUTS temp-rnd-{own.task}')
    records += [*more, *([(end, "MANAGER 7 END 0")] if end else [])]
    records.sort(key=lambda record: record[0])
    log = "".join(f"{round((origin + at) * 1e6)} 7 {record}\n" for at, record in records)
    files = {"vine-logs/transactions": log, "vine-logs/taskgraph": "\n".join(graph) + "\n"}
    return write(folder, files)


def busy(tasks, seconds=10, workers=2, **options):
    """Tasks that keep each of some workers busy from the start."""
    return [
        Try(n + 1, n // workers * seconds, (n // workers + 1) * seconds, n % workers + 1, **options)
        for n in range(tasks)
    ]
