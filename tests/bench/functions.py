"""`load --keep anomalies` on generated traces of ten million calls."""
import math
import random
import struct
from pathlib import Path
from typing import Iterator

from measure import measure, show, stored_mb

CALLS, FUNCTIONS, RANKS = 10_000_000, 200, 8
RECORD = struct.Struct("<iHHqQ")
EPOCH_US = 1_700_000_000_000_000


def marks(rank: int, calls: int, sigma: float) -> Iterator[tuple[int, bool, int]]:
    """(time, is an entry, function). Each of 20 functions calls nine of the other 180 in turn."""
    draw, now, left = random.Random(rank), EPOCH_US, calls

    def own_time(function: int) -> int:
        factor = 10 if draw.random() < 1e-4 else 1
        return int(factor * (30 + function) * math.exp(draw.gauss(0, sigma)))

    while left > 0:
        outer = draw.randrange(20)
        yield now, True, outer
        now += own_time(outer)
        for inner in range(20 + 9 * outer, 29 + 9 * outer):
            yield now, True, inner
            now += own_time(inner)
            yield now, False, inner
        yield now, False, outer
        left -= 10


def write_tau(folder: Path, calls: int, sigma: float, ranks: int = RANKS) -> Path:
    folder.mkdir()
    names = "".join(f'{n + 1} TAU_USER 0 "function{n}" EntryExit\n' for n in range(FUNCTIONS))
    for rank in range(ranks):
        (folder / f"events.{rank}.edf").write_text(names)
        with open(folder / f"tautrace.{rank}.0.0.trc", "wb") as file:
            file.write(RECORD.pack(60000, rank, 0, 3, EPOCH_US + int(100 * sigma) + calls))
            for at, is_entry, function in marks(rank, calls // ranks, sigma):
                file.write(RECORD.pack(function + 1, rank, 0, 1 if is_entry else -1, at))
            file.write(RECORD.pack(60003, rank, 0, 0, at))
    return folder


def write_chrome(path: Path, sigma: float) -> Path:
    with open(path, "w") as file:
        file.write("[\n")
        for row in zip(*(marks(rank, CALLS // RANKS, sigma) for rank in range(RANKS))):
            for rank, (at, is_entry, function) in enumerate(row):
                file.write(
                    f'{{"name":"function{function}","ph":"{"B" if is_entry else "E"}",'
                    f'"ts":{at},"pid":{rank},"tid":0}},\n'
                )
    return path


def load(runsilo: str, what: str, calls: int, *command: object) -> float:
    before = stored_mb(runsilo)
    cost = measure([str(word) for word in command])
    rate = calls / cost.wall_s
    figure = f"{rate:,.0f} calls/s, {cost.peak_mb:.0f} MB"
    show(what, figure, "300,000" if "anomalies" in str(command) else "", rate >= 300_000)
    return stored_mb(runsilo) - before


def run(runsilo: str, scratch: Path) -> None:
    print("Generated function traces: one round", flush=True)
    reduce = (runsilo, "load", "--keep", "anomalies")
    load(
        runsilo,
        "TAU, a million calls",
        CALLS // 10,
        *reduce,
        write_tau(scratch / "few", CALLS // 10, 0.25),
    )
    narrow = write_tau(scratch / "narrow", CALLS, 0.25)
    sizes = {0.25: load(runsilo, "TAU, ten million", CALLS, *reduce, narrow)}
    sizes[0.5] = load(
        runsilo, "  with sigma 0.5", CALLS, *reduce, write_tau(scratch / "wide", CALLS, 0.5)
    )
    chrome = write_chrome(scratch / "trace.json", 0.25)
    load(runsilo, "Chrome JSON, from a file", CALLS, *reduce, chrome)
    piping = 'cat "$1" | "$0" load - --keep anomalies --name piped'
    load(runsilo, "  through a pipe", CALLS, "sh", "-c", piping, runsilo, chrome)
    whole = load(runsilo, "TAU, keeping all", CALLS, runsilo, "load", narrow, "--name", "whole")
    show("stored, keeping all", f"{whole:.0f} MB")
    for sigma, size in sizes.items():
        figure = f"{size:.1f} MB, or 1/{whole / size:.0f}"
        show(
            f"  reduced, sigma {sigma}",
            figure,
            "1/150" if sigma == 0.25 else "",
            150 * size < whole,
        )
