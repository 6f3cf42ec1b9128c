"""Collectors at full speed, and a TaskVine run that is followed at its real pace."""
import re
import subprocess
import time
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import psycopg2

from functions import CALLS, RANKS, RECORD, write_tau
from inputs import sample
from measure import show, stored_mb


class Warehouse:
    def __init__(self, runsilo: str) -> None:
        url = subprocess.check_output([runsilo, "db", "url"], text=True).strip()
        self.connection = psycopg2.connect(url)
        self.connection.autocommit = True

    def value(self, query: str) -> Any:
        cursor = self.connection.cursor()
        cursor.execute(query)
        return cursor.fetchone()[0]

    def total(self, run: str, what: str, kind: str) -> int:
        return int(
            self.value(
                f"SELECT coalesce({what}, 0) FROM event WHERE kind = '{kind}' "
                f"AND run_id = (SELECT run_id FROM run WHERE name = '{run}')"
            )
        )


def start_collector(runsilo: str, run: str, trace: Path) -> "subprocess.Popen[bytes]":
    command = [runsilo, "load", "--follow", "--into", run, str(trace)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def peak_mb_of(process: "subprocess.Popen[bytes]") -> float:
    """What wait4() gives would include this program's memory, from before the exec."""
    status = Path(f"/proc/{process.pid}/status").read_text() if process.returncode is None else ""
    found = re.search(r"VmHWM:\s*(\d+)", status)
    return int(found[1]) / 1024 if found else 0


def collect_all(runsilo: str, warehouse: Warehouse, run: str, folder: Path, calls: int) -> None:
    started = time.monotonic()
    running = [start_collector(runsilo, run, trace) for trace in folder.glob("*.trc")]
    peak_mb = 0.0
    while any(process.poll() is None for process in running):
        peak_mb = max(peak_mb, *map(peak_mb_of, running))
        time.sleep(0.1)
    rate = calls / (time.monotonic() - started)
    lost = calls - warehouse.total(run, "sum(seq)", "span.total")
    is_timed = len(running) == RANKS
    show(
        f"{len(running)} collectors, {calls:,} calls",
        f"{rate:,.0f} calls/s, {peak_mb:.0f} MB, {lost} lost",
        "500,000, 100 MB" if is_timed else "0 lost",
        lost == 0 and (not is_timed or (rate >= 500_000 and peak_mb < 100)),
    )


def delay_of_a_stall(warehouse: Warehouse, trace: Path, at_us: int) -> float:
    """Appends a call of ten seconds, and waits until it is stored."""
    stalls = "count(*) FILTER (WHERE value = 1e10)"
    before, started = warehouse.total("long", stalls, "span.kept"), time.monotonic()
    with open(trace, "ab") as file:
        file.write(RECORD.pack(21, 0, 1, 1, at_us) + RECORD.pack(21, 0, 1, -1, at_us + 10_000_000))
    while warehouse.total("long", stalls, "span.kept") == before:
        time.sleep(0.02)
    return time.monotonic() - started


def long_trace(runsilo: str, warehouse: Warehouse, scratch: Path) -> None:
    folder = write_tau(scratch / "one", CALLS, 0.25, ranks=1)
    whole, trace = (folder / "tautrace.0.0.0.trc").rename(
        scratch / "whole"
    ), folder / "tautrace.0.0.0.trc"
    trace.touch()
    warehouse.value("SELECT pg_stat_reset()")
    warehouse.connection.cursor().execute("ALTER DATABASE runsilo SET track_functions = 'pl'")
    process = start_collector(runsilo, "long", trace)
    with open(whole, "rb") as source:
        for label, calls, skipped in ("start", 10_000, 1), ("end", CALLS - 10_000, 0):
            with open(trace, "ab") as file:
                for _ in range(calls // 10_000):
                    block = source.read((20_000 + skipped) * RECORD.size)
                    file.write(block)
            stored = 10_000 if label == "start" else CALLS
            while warehouse.total("long", "sum(seq)", "span.total") < stored:
                time.sleep(0.1)
            at_us = RECORD.unpack(block[-RECORD.size :])[4]
            delay_s = delay_of_a_stall(warehouse, trace, at_us)
            show(
                f"  an anomaly at the {label} of ten million",
                f"{delay_s:.2f} s",
                "2 s",
                delay_s < 2,
            )
    process.terminate()
    process.wait()
    time.sleep(1)  # until its session has handed in its statistics


def timed_lines(logs: Path) -> list[tuple[float, str, bytes]]:
    """Each line of a TaskVine run with the seconds at which it was written, and its log."""
    lines = []
    first_s = None
    for line in (logs / "transactions").read_bytes().splitlines(keepends=True):
        at_s = int(line.split()[0]) / 1e6 if line[:1].isdigit() else None
        first_s = first_s or at_s
        lines.append((at_s - first_s if at_s and first_s else 0, "transactions", line))
    submitted = {}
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


def following(runsilo: str, scratch: Path) -> None:
    print("A followed run: one round", flush=True)
    large = sample("taskvine/large", scratch)
    if large:
        replay(runsilo, Warehouse(runsilo), large, scratch / "followed")


def collectors(runsilo: str, scratch: Path) -> None:
    print("Collectors: one round", flush=True)
    warehouse = Warehouse(runsilo)
    collect_all(runsilo, warehouse, "eight", write_tau(scratch / "eight", CALLS, 0.25), CALLS)
    many = write_tau(scratch / "many", 3_200_000, 0.25, ranks=64)
    collect_all(runsilo, warehouse, "many", many, 3_200_000)
    long_trace(runsilo, warehouse, scratch)
    batch_ms = warehouse.value(
        "SELECT total_time / calls FROM pg_stat_user_functions WHERE funcname = 'add_batch'"
    )
    show("  the server's time for one of its batches", f"{batch_ms:.0f} ms")
