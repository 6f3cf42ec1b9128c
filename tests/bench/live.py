"""Collectors at full speed."""
import re
import subprocess
import time
from pathlib import Path
from typing import Any

import psycopg2

from functions import CALLS, RANKS, RECORD, write_tau
from measure import show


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
