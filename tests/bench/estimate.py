"""The error of makespan_by_cores, on real runs of one workflow on 1, 2, 4 and 8 workers."""
import statistics
from pathlib import Path

from inputs import ROOT
from measure import measure, rows, show

SIZES = (1, 2, 4, 8)


def run(runsilo: str, scratch: Path) -> None:
    measure([runsilo, "load", ROOT / "examples" / "scaling.tar.zst"])
    measured = {row["x"]: row["median_s"] for row in rows(runsilo, "report", "scaling")}
    print("The median estimate's error on 1, 2, 4 and 8 workers")
    show("measured", "  ".join(f"{measured[size]:.1f} s" for size in SIZES))
    for own in SIZES:
        found = rows(runsilo, "report", "makespan_by_cores", f"-rworkers{own}-*", "-pcores=1,2,4,8")
        errors = [
            statistics.median(row["estimate_s"] for row in found if row["cores"] == size)
            / measured[size]
            - 1
            for size in SIZES
        ]
        show(f"from the runs on {own}", "  ".join(f"{error:+.1%}" for error in errors))
