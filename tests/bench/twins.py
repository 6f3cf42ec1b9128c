"""The score of `explain`, `compare` and `what_if` on the runs in tests/twins."""
import csv
from pathlib import Path

from inputs import ROOT
from measure import measure, rows, show

TWINS = ROOT / "tests" / "twins"


def run(runsilo: str, scratch: Path) -> None:
    measure([runsilo, "load", TWINS / "runs.tar.zst"])
    makespans = {row["name"]: row["makespan_s"] for row in rows(runsilo, "runs")}
    with open(TWINS / "cases.csv") as file:
        cases = list(csv.DictReader(file))

    print("Planted causes: the cost that explain gives, and the twins' difference")
    for case in cases:
        bad, fixed = f"{case['case']}-bad", f"{case['case']}-{case['fixed_side']}"
        found = rows(runsilo, "explain", bad)
        told = ", ".join(f"{row['cause']} {row['cost_s']:.1f} s" for row in found) or "nothing"
        if not case["cause"]:
            show(case["case"], f"{told} ", "nothing", not found)
            continue
        true_s = makespans[bad] - makespans[fixed]
        leading = found[: sum(other["case"] == case["case"] for other in cases)]
        costs = [row["cost_s"] for row in leading if row["cause"] == case["cause"]]
        is_near = bool(costs) and abs(costs[0] / true_s - 1) <= 0.2
        show(case["case"], f"{told} ", f"{case['cause']} {true_s:.1f} s", is_near)
        first = rows(runsilo, "compare", fixed, bad)[0]["cause"]
        show("  compare", str(first), case["cause"], first == case["cause"])

    print("Twice the workers: the estimate, and the real run")
    for name, true_s in sorted(makespans.items()):
        if name.endswith("-double"):
            bad = name.replace("-double", "-bad")
            estimate_s = rows(runsilo, "report", "what_if", "-r", bad, "-pworkers=2x")[0][
                "estimate_s"
            ]
            is_near = estimate_s is not None and abs(estimate_s / true_s - 1) <= 0.1
            show(bad, f"{estimate_s} s", f"{true_s:.1f} s", is_near)
