"""One real TaskVine run with a planted cause of delay: vine.py CASE SIDE FOLDER

SIDE is `bad`, `double` (bad, on twice the workers), `fix`, or for a case with two causes, `fix2`.
It needs conda-forge's ndcctools, and root for the workers' host names. TaskVine calls outside
hosts, so make.sh runs it with no network but loopback.
"""
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import ndcctools.taskvine as vine

CASE, SIDE, FOLDER = sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve()
IS_BAD = SIDE != "fix"
SCRATCH = FOLDER / "scratch" / f"{CASE}-{SIDE}"
PORT = 9340
UNEQUAL = (2, 3, 5)

chance = random.Random(CASE)
workers = []
manager = vine.Manager(port=PORT, run_info_path=str(FOLDER), run_info_template=f"{CASE}-{SIDE}")


def start_worker(cores, delay=0, pace=1):
    """Its tasks sleep `pace` times as long as they are told to."""
    number = len(workers) + 1
    home = SCRATCH / f"worker{number}"
    home.mkdir(parents=True)
    script = (
        f"hostname node{number:02}; sleep {delay}; PACE={pace} exec vine_worker --single-shot"
        f" --cores {cores} --memory {2000 * cores} --disk {1000 * cores} -s {home}"
        f" --transfer-port {PORT + number} 127.0.0.1 {PORT} >/dev/null 2>&1"
    )
    workers.append(subprocess.Popen(["unshare", "--uts", "sh", "-c", script], process_group=0))


def start_pool(sizes=UNEQUAL, delays=(0, 0, 0), paces=(1, 1, 1)):
    for _ in range(2 if SIDE == "double" else 1):
        for cores, delay, pace in zip(sizes, delays, paces):
            start_worker(cores, delay, pace)


def uneven(median):
    return median * chance.lognormvariate(0, 0.35)


def nap(seconds):
    return f"sleep $(( {round(seconds * 1000)} * PACE ))e-3"


def compute(units):
    return f"head -c {round(units * 100)}M /dev/zero | sha512sum >/dev/null"


def submit(command, category, inputs=(), output=None, cores=1, disk=None):
    task = vine.Task(f"{command} && echo done >out")
    task.set_category(category)
    if cores:
        task.set_cores(cores)
    if disk:
        task.set_disk(disk)
    for number, file in enumerate(inputs):
        task.add_input(file, f"in{number}")
    output = output or manager.declare_temp()
    task.add_output(output, "out")
    manager.submit(task)
    return output


def level(category, count, median, parents=(), **options):
    """Tasks that each read two neighbours among the outputs of the level before."""
    made = []
    for number in range(count):
        place = number * len(parents) // count
        made.append(submit(nap(uneven(median)), category, parents[place:][:2], **options))
    return made


def drain(on_result=lambda task: None):
    while not manager.empty():
        task = manager.wait(1)
        if task:
            on_result(task)


def graph():
    level("merge", 30, 1, level("filter", 40, 1.2, level("read", 40, 1.2)))


def healthy_graph():
    start_pool()
    graph()


def healthy_compute():
    start_pool((1, 1))
    for _ in range(40):
        submit(compute(uneven(3)), "hash")


def slow_host():
    """The largest worker runs everything three times as slowly."""
    start_pool(paces=(1, 1, 3 if IS_BAD else 1))
    graph()


def killed_worker():
    """The largest worker is killed with the files that it holds, and a new one takes its place."""
    start_pool()
    level("filter", 30, 2, level("read", 30, 2.5))
    deadline = time.monotonic() + 7
    while time.monotonic() < deadline:
        manager.wait(1)
    if IS_BAD:
        os.killpg(workers[2].pid, signal.SIGKILL)
        start_worker(UNEQUAL[2])


def resubmitted():
    """Every third task fails at its end, and the program submits it again."""
    start_pool()
    for number in range(60):
        command = f"{nap(uneven(2))}; test {number} -ge 0"
        submit(command + (" && false" if IS_BAD and number % 3 == 0 else ""), "fit")

    def retry(task):
        if not task.successful():
            submit(task.command.split(" && ")[0], "fit")

    drain(retry)


def disk_request():
    """The middle level asks for 1,800 MB of disk, where a core's share is under 1,000."""
    start_pool()
    middle = level("filter", 40, 1.2, level("read", 30, 1), disk=1800 if IS_BAD else 100)
    level("merge", 30, 1, middle)


def late_library():
    """The second half of the run is function calls, whose library takes 8 s to start."""

    def get_ready(seconds):
        import time

        time.sleep(seconds)
        return {}

    def pause(seconds):
        import time

        time.sleep(seconds)

    start_pool()
    level("read", 40, 1.5)
    drain()
    context = [get_ready, [8 if IS_BAD else 0], {}]
    library = manager.create_library_from_functions(
        "tools", pause, add_env=False, library_context_info=context
    )
    library.set_cores(2)
    library.set_function_slots(2)
    manager.install_library(library)
    for _ in range(30):
        manager.submit(vine.FunctionCall("tools", "pause", uneven(1)))


def pause():
    """The program works alone for 7 s between two levels."""
    start_pool()
    first = level("read", 50, 1.2)
    drain()
    time.sleep(7 if IS_BAD else 0)
    level("merge", 50, 1.2, first)


def chain_last():
    """A chain of six tasks is submitted after 100 others. In the twin it has priority."""
    start_pool()
    level("bulk", 100, 1.2)
    previous = None
    for _ in range(6):
        task = vine.Task(f"{nap(2)} && echo done >out")
        task.set_category("chain")
        task.set_cores(1)
        task.set_priority(-1 if IS_BAD else 1)
        if previous:
            task.add_input(previous, "in")
        previous = manager.declare_temp()
        task.add_output(previous, "out")
        manager.submit(task)


def throttled():
    """In the second half, the program keeps only three tasks in flight."""
    start_pool()
    level("read", 50, 1.2)
    drain()
    left = [uneven(1) for _ in range(45)]

    def feed(_=None):
        if left:
            submit(nap(left.pop()), "fit")

    for _ in range(3 if IS_BAD else 45):
        feed()
    drain(feed)


def big_outputs():
    """One level sends 6 MB a task back to the manager, over a link of 15 MB/s."""
    start_pool()
    vine.cvine.vine_set_bandwidth_limit(manager._taskvine, "15M")
    level("read", 40, 1.2)
    for number in range(30):
        task = vine.Task(f"{nap(uneven(1))} && head -c {'6M' if IS_BAD else '1'} /dev/zero >out")
        task.set_category("render")
        task.set_cores(1)
        task.add_output(manager.declare_file(str(SCRATCH / f"frame{number}")), "out")
        manager.submit(task)
    level("merge", 40, 1.2)


def skewed_input():
    """A task takes as long as its input is large, and one input has 40% of all the bytes."""
    start_pool()
    for number in range(30):
        megabytes = (40 if number == 9 else 60 / 29) if IS_BAD else 100 / 30
        path = SCRATCH / f"part{number}"
        path.write_bytes(bytes(round(megabytes * 10_000)))
        submit(nap(megabytes * 0.4), "count", [manager.declare_file(str(path))])


def late_and_straggler():
    """Two causes. `fix` has its workers on time, and `fix2` has no straggler."""
    start_pool(delays=(0, 8, 8) if IS_BAD else (0, 0, 0))
    first = level("read", 40, 1.2)
    for number in range(30):
        seconds = uneven(1)
        submit(nap(9 if number == 25 and SIDE != "fix2" else seconds), "fit", first[number:][:2])


def compute_grant():
    """Tasks that compute ask for nothing, and so each is granted a whole worker of two cores."""
    start_pool((2,))
    for _ in range(30):
        submit(compute(uneven(3)), "hash", cores=None if IS_BAD else 1)


def compute_straggler():
    """Of tasks that compute, a late one does 14 times the work."""
    start_pool((1, 1))
    for number in range(24):
        units = uneven(3)
        submit(compute(42 if IS_BAD and number == 21 else units), "hash")


def compute_late():
    """Tasks compute, and the second of two workers comes after 12 s."""
    start_pool((1, 1), delays=(0, 12 if IS_BAD else 0))
    for _ in range(40):
        submit(compute(uneven(3)), "hash")


globals()[CASE]()
drain()
manager = None  # which closes its logs
for worker in workers:
    worker.terminate()
