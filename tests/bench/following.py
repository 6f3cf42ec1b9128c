"""A TaskVine run that is followed at its real pace, and traces that are followed as they grow."""
import statistics
import struct
import subprocess
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Callable

from inputs import sample
from live import Warehouse
from measure import show, stored_mb


def timed_lines(logs: Path) -> list[tuple[float, str, bytes]]:
    """Each line of a TaskVine run with the seconds at which it was written, and its log."""
    lines = []
    first_s = None
    for line in (logs / "transactions").read_bytes().splitlines(keepends=True):
        at_s = int(line.split()[0]) / 1e6 if line[:1].isdigit() else None
        first_s = first_s or at_s
        lines.append((at_s - first_s if at_s and first_s else 0, "transactions", line))
    submitted: dict[bytes, float] = {}
    for at, _, line in lines:
        words = line.split()
        if words[2:3] == [b"TASK"]:
            submitted.setdefault(words[3], at)
    at = 0
    for line in (logs / "taskgraph").read_bytes().splitlines(keepends=True):
        if line.startswith(b"TASK T"):
            at = max(at, submitted.get(line.split()[1][1:], at))
        lines.append((at, "taskgraph", line))
    at, zero_s = 0, None
    for line in (logs / "debug").read_bytes().splitlines(keepends=True):
        if line[4:5] == b"/":
            stamp = datetime.fromisoformat(line[:22].decode().replace("/", "-") + "0")
            zero_s = zero_s or stamp.replace(tzinfo=timezone.utc).timestamp()
            at = max(at, stamp.replace(tzinfo=timezone.utc).timestamp() - zero_s)
        lines.append((at, "debug", line))
    return sorted(lines, key=lambda line: line[0])


def replay(runsilo: str, warehouse: Warehouse, source: Path, target: Path) -> None:
    lines = timed_lines(source / "vine-logs")
    (target / "vine-logs").mkdir(parents=True)
    files = {name: open(target / "vine-logs" / name, "wb") for name in {line[1] for line in lines}}
    before_mb, wal = stored_mb(runsilo), warehouse.value("SELECT pg_current_wal_lsn()")
    follower = subprocess.Popen([runsilo, "load", "--follow", target], stdout=subprocess.DEVNULL)
    started, written, lags = time.monotonic(), 0, []
    while written < len(lines):
        now_s = time.monotonic() - started
        while written < len(lines) and lines[written][0] <= now_s:
            files[lines[written][1]].write(lines[written][2])
            written += 1
        for file in files.values():
            file.flush()
        shown_s = warehouse.value(
            f"SELECT coalesce(max(makespan_s), 0) FROM run WHERE name = '{target.name}'"
        )
        logged_s = next(at for at, name, _ in lines[written - 1 :: -1] if name == "transactions")
        lags.append(logged_s - shown_s)
        time.sleep(0.1)
    follower.wait()
    wal_mb = float(warehouse.value(f"SELECT pg_current_wal_lsn() - '{wal}'")) / 1e6
    subprocess.run([runsilo, "sql", "VACUUM FULL"], stdout=subprocess.DEVNULL, check=True)
    size_mb = stored_mb(runsilo) - before_mb
    show("`large` at its real pace: the longest lag", f"{max(lags):.1f} s", "3 s", max(lags) < 3)
    figure = f"{wal_mb:.0f} MB, {wal_mb / size_mb:.1f} times the {size_mb:.0f} stored"
    show("  its WAL", figure, "5 times", wal_mb < 5 * size_mb)


def chrome_step(step: int) -> bytes:
    """Ten microseconds, in which a call makes three others and is written after them."""
    event = '{{"ph":"X","pid":1,"tid":1,"name":"{}","ts":{},"dur":{}}},\n'.format
    inner = (event(f"f{n}", 10 * step + 2 * n + 1, 1) for n in range(3))
    return ("".join(inner) + event("step", 10 * step, 9)).encode()


def snailtrail_step(step: int) -> bytes:
    """Ten microseconds, with an activity on each of two workers and a message between them."""
    records = [
        (0, 0, 4, 1, -1, -1, 1),
        (4000, 0, 4, 2, -1, -1, 1),
        (4000, 0, 10, 3, step, 1, -1),
        (5000, 1, 10, 4, step, 0, -1),
        (5000, 1, 4, 1, -1, -1, 2),
        (9000, 1, 4, 2, -1, -1, 2),
    ]
    fields = (field for at, *rest in records for field in (10_000 * step + at, *rest))
    return b"".join(struct.pack(">Bq", 0xD3, field) for field in fields)


def growing_trace(runsilo: str, trace: Path, step_of: Callable[[int], bytes], head: bytes) -> None:
    """How long 250 more steps take to show, in a short trace and in one a hundred times as long."""
    warehouse, steps = Warehouse(runsilo), 0
    stored = f"SELECT coalesce(max(log_bytes), 0) FROM run WHERE source = '{trace}'"

    def append(count: int) -> float:
        nonlocal steps
        with open(trace, "ab") as file:
            file.write(b"".join(map(step_of, range(steps, steps + count))))
        steps, started = steps + count, time.monotonic()
        while warehouse.value(stored) < trace.stat().st_size:
            time.sleep(0.01)
        return time.monotonic() - started

    trace.parent.mkdir()
    trace.write_bytes(head)
    command = [runsilo, "load", "--follow", "--idle", "600", str(trace)]
    follower = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for count in 6_000, 600_000:
        append(count)
        delay_s = statistics.median([append(250) for _ in range(9)])
        show(f"{trace.name} at {trace.stat().st_size / 1e6:.0f} MB: a tick", f"{delay_s:.2f} s")
    follower.terminate()
    follower.wait()


def following(runsilo: str, scratch: Path) -> None:
    print("A followed run: one round", flush=True)
    large = sample("taskvine/large", scratch)
    if large:
        replay(runsilo, Warehouse(runsilo), large, scratch / "followed")
    growing_trace(runsilo, scratch / "chrome" / "calls.json", chrome_step, b'{"traceEvents":[\n')
    growing_trace(runsilo, scratch / "snailtrail" / "dataflow.msgpack", snailtrail_step, b"")
