"""Writes the three logs of a TaskVine run of any size. Usage: vine_generator.py FOLDER TASKS

Tasks run in levels that fill every core, and each reads one or two files of the level before, so
the graph is as deep as there are levels. As in the sample `large`, most inputs come from another
worker, and a file is removed once it has been read. One try in 100 fails and is repeated, and one
task in 1,000 exits with 1.
"""
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CORES = 8
ASKED = '"memory":[50,"MB"],"disk":[50,"MB"],"cores":[1,"cores"]'
CATEGORIES = ("split", "align", "merge", "score")
STATES = ("INITIAL (0)", "READY (1)", "RUNNING (2)", "WAITING_RETRIEVAL (3)", "RETRIEVED (4)")


@dataclass
class Output:
    name: str
    size: int
    holders: list[int]


def seconds(**instants: int) -> str:
    return ",".join(f'"time_{key}":[{at / 1e6:.6f},"s"]' for key, at in instants.items())


def node(worker: int) -> str:
    return f"node{worker:02} (10.0.0.{worker}:40000)"


class Manager:
    """Times are in microseconds. A moment is a line of transactions and some lines of debug."""

    def __init__(self, folder: Path, seed: int) -> None:
        folder.mkdir(parents=True)
        self.logs = [(folder / name).open("w") for name in ("transactions", "debug", "taskgraph")]
        self.logs[2].write("# taskvine taskgraph version 2\n")
        self.random = random.Random(seed)
        self.now = (1_700_000_000 + 3600 * seed) * 10**6
        self.moments: list[tuple[int, str, tuple[str, ...]]] = []

    def log(self, at: int, record: str, *messages: str) -> None:
        self.moments.append((at, record, messages))

    def flush(self) -> None:
        self.moments.sort(key=lambda moment: moment[0])
        for at, record, messages in self.moments:
            clock = time.strftime("%Y/%m/%d %H:%M:%S", time.gmtime(at // 10**6))
            stamp = f"{clock}.{at // 10**4 % 100:02} vine_manager[7]vine: "
            self.logs[0].write(f"{at} 7 {record}\n" if record else "")
            self.logs[1].write("".join(f"{stamp}{message}\n" for message in messages))
        self.now = self.moments[-1][0] + 100
        self.moments.clear()

    def change(self, at: int, task: int, old: int, new: int, details: str, *before: str) -> None:
        state = (*STATES, "DONE (5)")[new]
        told = f"Task {task} state change: {STATES[old]} to {state}"
        self.log(at, f"TASK {task} {state.split()[0]} {details}", *before, told)

    def connect(self, worker: int) -> None:
        address, at = f"10.0.0.{worker}:40000", self.now + 1000 * worker
        self.log(
            at,
            f"WORKER worker-{worker} CONNECTION {address}",
            f"worker {address} connected",
            f"rx from unknown ({address}): taskvine 12 node{worker:02} Linux x86_64 7.16.4",
            f"rx from {node(worker)}: info worker-id worker-{worker}",
            f"rx from {node(worker)}: transfer-port 1024",
        )
        offered = f'{{"memory":[1000,"MB"],"disk":[1000,"MB"],"cores":[{CORES},"cores"]}}'
        self.log(at, f"WORKER worker-{worker} RESOURCES {offered}")

    def arrive(self, start: int, end: int, worker: int, file: Output, transfer: str) -> None:
        file.holders.append(worker)
        timing = f"{end - start} {start}"
        self.log(
            end,
            f"WORKER worker-{worker} CACHE_UPDATE {file.name} {file.size} {timing}",
            f"rx from {node(worker)}: cache-update {file.name} 1 0 {file.size} 1 {timing} "
            f"{transfer}",
        )

    def attempt(self, at: int, task: int, worker: int, inputs: list[Output], out: Output) -> None:
        to, category = f"tx to {node(worker)}:", CATEGORIES[task % 97 % 4]
        asked, old = f"{category} FIRST_RESOURCES 1 {{{ASKED}}}", 0
        while True:
            self.change(at, task, old, 1, asked)
            sent = at + self.random.randrange(20_000, 50_000)
            for file in (file for file in inputs if worker not in file.holders):
                url = f"workerip://10.0.0.{file.holders[0]}:1024/{file.name}"
                self.log(sent, "", f"{to} puturl {url} {file.name} 0 {file.size} 0755 T{task}")
                self.arrive(sent + 200, sent + self.random.randrange(999, 9999), worker, file, "T")
            start = sent + 10_000
            end = start + int(self.random.lognormvariate(13, 0.3))
            commit = seconds(commit_start=sent, commit_end=sent + 90)
            self.change(
                *(sent + 100, task, 1, 2, f"worker-{worker} FIRST_RESOURCES {{{commit},{ASKED}}}"),
                *(f"{to} task {task}", f"{to} cmd 20", f"{category} {task} > out"),
                *(f"{to} {line}" for line in (f"category {category}", "cores 1.000", "gpus 0")),
                *(f"{to} {line}" for line in ("memory 50", "disk 50")),
                *(f"{to} infile {file.name} in{n} 0" for n, file in enumerate(inputs)),
                *(f"{to} outfile {out.name} out 0", f"{to} end", f"{node(worker)} busy on 'it'"),
            )
            luck = self.random.random()
            if luck >= 0.01:
                self.arrive(start, end + 100, worker, out, "X")
            result = "RESOURCE_EXHAUSTION 1" if luck < 0.01 else f"SUCCESS {int(luck > 0.999)}"
            ran = f"{{{seconds(worker_start=start, worker_end=end)},{commit},{ASKED}}}"
            at = end + self.random.randrange(500, 5000)
            self.change(end + 200, task, 2, 3, f"worker-{worker}", f"rx from {node(worker)}: info")
            self.change(at, task, 3, 4, f"{result} {{}} {ran}", f"{to} kill {task}")
            if luck >= 0.01:
                return self.change(at + 10, task, 4, 5, result, "workers connections -- known")
            at, old = at + 10, 4

    def run(self, tasks: int, workers: int) -> None:
        self.log(self.now, "MANAGER 7 START 0", "TaskVine version 7.16.4 FINAL", "manager start")
        for worker in range(1, workers + 1):
            self.connect(worker)
        self.flush()
        before: list[Output] = []
        for first in range(1, tasks + 1, workers * CORES):
            level = []
            for place, task in enumerate(range(first, min(tasks + 1, first + workers * CORES))):
                inputs = self.random.sample(before, 1 + task % 2) if before else []
                out = Output(f"temp-rnd-{task:015}", self.random.randrange(1, 4000), [])
                self.attempt(self.now + 20 * place, task, 1 + place % workers, inputs, out)
                level.append(out)
                reads = "".join(f"{file.name} " for file in inputs)
                self.logs[2].write(f'FILE {out.name} "temp" 0\n')
                self.logs[2].write(f'TASK T{task} "t" INPUTS {reads}OUTPUTS {out.name}\n')
            self.flush()
            gone = [f"tx to {node(w)}: unlink {file.name}" for file in before for w in file.holders]
            self.log(self.now, "", *gone)
            before = level
        for worker in range(1, workers + 1):
            left = f"WORKER worker-{worker} DISCONNECTION EXPLICIT"
            self.log(self.now + 20_000, left, f"worker {node(worker)} removed")
        self.log(self.now + 30_000, "MANAGER 7 END 0", "manager end")
        self.flush()


def write_run(folder: Path, tasks: int, workers: int = 16, seed: int = 1) -> Path:
    manager = Manager(folder / "vine-logs", seed)
    manager.run(tasks, workers)
    for log in manager.logs:
        log.close()
    return folder


if __name__ == "__main__":
    write_run(Path(sys.argv[1]), int(sys.argv[2]))
