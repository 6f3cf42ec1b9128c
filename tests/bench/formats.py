"""A format that is described in YAML, with three patterns."""
import statistics
import time
from pathlib import Path

from inputs import ROOT
from measure import ROUNDS, measure, show, spread

TASKS = 500_000


def run(runsilo: str, scratch: Path) -> None:
    log = scratch / "render.log"
    with log.open("w") as out:
        for n in range(TASKS):
            at = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_772_000_000 + n // 10))
            out.write(f"{at} queued shot-{n} (draw)\n{at} gpu{n % 64} takes shot-{n}\n")
            out.write(f"{at} shot-{n} exits with 0\n")
    load = [runsilo, "load", "--formats", str(ROOT / "examples" / "formats"), str(log)]
    rates = [3 * TASKS / measure([*load, "--dry-run"]).wall_s / 1e6 for _ in range(ROUNDS)]
    print(f"A described format, {3 * TASKS:,} lines")
    show("parsed a second", spread(rates, "million"), "0.5", statistics.median(rates) >= 0.5)
    show("loaded, with all entities", f"{measure(load).wall_s:.1f} s")
