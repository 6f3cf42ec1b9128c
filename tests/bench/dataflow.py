"""Critical participation of large generated traces, and the loader's memory on a Chrome trace."""
import csv
import random
import struct
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from measure import measure, show

WORKERS = 8
RECORD = struct.Struct(">BQbbbBIbb")
START, END, SENT, RECEIVED = range(1, 5)
PROCESSING, SERIALIZATION, DATA = 4, 6, 10


def write_snailtrail(path: Path, edges: int) -> None:
    """In each round a worker processes, then serializes while a message crosses to another."""
    draw = random.Random(edges)
    with open(path, "wb") as file:
        for number in range(edges // (3 * WORKERS) + 1):
            begin = 1_700_000_000 * 10**9 + number * 1_000_000
            end = begin + 1_000_000
            for own in range(WORKERS):
                middle = begin + draw.randrange(100_000, 900_000)
                other = (own + 1 + number % (WORKERS - 1)) % WORKERS
                for at, worker, activity, event, remote in [
                    (begin, own, PROCESSING, START, -1),
                    (middle, own, PROCESSING, END, -1),
                    (middle, own, SERIALIZATION, START, -1),
                    (middle, own, DATA, SENT, other),
                    (end, own, SERIALIZATION, END, -1),
                    (end, other, DATA, RECEIVED, own),
                ]:
                    file.write(
                        RECORD.pack(
                            0xCF, at, worker, activity, event, 0xCE, number, remote, own % 4
                        )
                    )


def write_chrome(path: Path, size: int) -> None:
    """Slices, B and E pairs and flows, one thread after another, and so out of order."""
    with open(path, "w") as file:
        file.write('{"traceEvents":[\n')
        for thread in range(WORKERS):
            number, own = 0, f'"pid":1,"tid":{thread}'
            while file.tell() < size * (thread + 1) // WORKERS:
                at = 1_700_000_000_000_000 + 100 * number
                file.write(
                    f'{{"ph":"B","name":"step","cat":"loop",{own},"ts":{at}}},\n'
                    f'{{"ph":"f","bp":"e","name":"halo","cat":"mpi",{own},"ts":{at + 1},'
                    f'"id":{(number - 1) * WORKERS + (thread + 1) % WORKERS}}},\n'
                    f'{{"ph":"X","name":"kernel{number % 50}","cat":"op",{own},"ts":{at + 2}.125,'
                    f'"dur":60.5,"args":{{"External id":{number},'
                    f'"Input Dims":[[64,3,224,224]]}}}},\n'
                    f'{{"ph":"s","name":"halo","cat":"mpi",{own},"ts":{at + 70},'
                    f'"id":{number * WORKERS + thread}}},\n'
                    f'{{"ph":"E",{own},"ts":{at + 90}}},\n'
                )
                number += 1
        file.write("{}]}\n")


def summarise(runsilo: str, scratch: Path, edges: int) -> float:
    path = scratch / f"edges{edges}.msgpack"
    write_snailtrail(path, edges)
    load = measure([runsilo, "load", path])
    start = time.perf_counter()
    report = [runsilo, "report", "critical_participation", "--run", path.stem, "--format", "csv"]
    rows = csv.DictReader(subprocess.check_output(report, text=True).splitlines())
    report_s = time.perf_counter() - start
    sums: dict[str, float] = defaultdict(float)
    for row in rows:
        sums[row["window"]] += float(row["cp"])
    assert sums and all(abs(total - 1) < 1e-6 for total in sums.values())
    show(f"{edges:,} edges: load, then summary", f"{load.wall_s:.1f} s + {report_s:.1f} s")
    path.unlink()
    return load.wall_s + report_s


def run(runsilo: str, scratch: Path) -> None:
    print("Generated traces: one round", flush=True)
    small = summarise(runsilo, scratch, 1_000_000)
    show("  in all", f"{small:.1f} s", "15 s", small <= 15)
    ratio = summarise(runsilo, scratch, 10_000_000) / small
    show("  against a million", f"{ratio:.1f} times", "12", ratio <= 12)
    write_chrome(scratch / "trace.json", 10**9)
    load = measure([runsilo, "load", scratch / "trace.json"])
    show("a Chrome trace of 1 GB, wall", f"{load.wall_s:.0f} s")
    show("  loader's peak memory", f"{load.peak_mb:.0f} MB", "under 200", load.peak_mb < 200)
