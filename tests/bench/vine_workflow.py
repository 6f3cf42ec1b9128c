"""Runs the workflow of examples/scaling on a real TaskVine, with workers of one core.

Usage: vine_workflow.py WORKERS FOLDER

It needs conda-forge's ndcctools. TaskVine calls a catalog server, so run it under `unshare -n`
with only loopback up. Tasks sleep, so that 8 workers can be measured on fewer cores.
"""
import random
import subprocess
import sys
from typing import Any

import ndcctools.taskvine as vine  # type: ignore[import]


def main(workers: int, folder: str) -> None:
    manager = vine.Manager(0, run_info_path=folder)
    times = random.Random(1)

    def submit(category: str, low_s: float, high_s: float, inputs: list[Any]) -> Any:
        task = vine.Task(f"sleep {times.uniform(low_s, high_s):.2f}; echo > out")
        task.set_category(category)
        task.set_cores(1)
        for number, file in enumerate(inputs):
            task.add_input(file, f"in{number}")
        output = manager.declare_temp()
        task.add_output(output, "out")
        manager.submit(task)
        return output

    source = submit("split", 1.5, 1.5, [])
    parts = [submit("align", 0.5, 1.5, [source]) for _ in range(24)]
    merged = [submit("merge", 1, 2, parts[first::4]) for first in range(4)]
    submit("plot", 1.5, 1.5, merged)

    command = ["vine_worker", "--cores", "1", "--transfer-port", "9600:9700", "127.0.0.1"]
    started = [subprocess.Popen([*command, str(manager.port)]) for _ in range(workers)]
    while not manager.empty():
        manager.wait(1)
    manager.__exit__(None, None, None)
    for worker in started:
        worker.terminate()
        worker.wait()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
