"""Times commands, and prints figures beside their targets."""
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence, Union

ROUNDS = 5

Command = Sequence[Union[str, Path]]


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def measure(command: Command) -> Cost:
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            messages.seek(0)
            sys.exit(f"{command} failed:\n{messages.read().decode(errors='replace')}")
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def offline(command: Command) -> Command:
    """The peer asks a package index for updates, so it gets a network with only loopback."""
    return [
        "unshare",
        "-n" if os.geteuid() == 0 else "-rn",
        "sh",
        "-c",
        'ip link set lo up 2>/dev/null; exec "$@"',
        "sh",
        *command,
    ]


def spread(values: Sequence[float], unit: str = "s") -> str:
    return f"{statistics.median(values):.2f} {unit} ({min(values):.2f} to {max(values):.2f})"


def show(what: str, figure: str, target: str = "", is_met: bool = True) -> None:
    verdict = f"target {target}: {'met' if is_met else 'MISSED'}" if target else ""
    print(f"  {what:<48}{figure:<29} {verdict}".rstrip(), flush=True)


def show_speedup(what: str, theirs: Sequence[float], ours: Sequence[float], target: float) -> None:
    """The two sides were timed in turn, so each round gives a ratio."""
    ratios = [other / own for other, own in zip(theirs, ours)]
    show(what, spread(ratios, "times"), f"{target:g}", statistics.median(ratios) >= target)


def rows(runsilo: str, *arguments: str) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = json.loads(
        subprocess.check_output([runsilo, *arguments, "--format", "json"])
    )
    return found


def stored_mb(runsilo: str) -> float:
    query = "SELECT sum(pg_total_relation_size(name::regclass)) / 1e6 AS mb FROM run_tables()"
    return float(rows(runsilo, "sql", query)[0]["mb"])
