"""The benchmark: docs/performance.md gives its method. Usage: bench.py RUNSILO [SECTION]..."""
import os
import sys
import tempfile
from pathlib import Path

import calls
import dagman
import dashboard
import dataflow
import estimate
import eta
import following
import forecast
import formats
import functions
import growth
import live
import million
import taskvine
import twins
import warehouse
from measure import measure

SECTIONS = {
    "taskvine": taskvine.run,
    "million": million.run,
    "flat": warehouse.flat,
    "listing": warehouse.listing,
    "jobs": warehouse.jobs,
    "crowd": warehouse.crowd,
    "dagman": dagman.run,
    "dashboard": dashboard.run,
    "dataflow": dataflow.run,
    "functions": functions.run,
    "calls": calls.run,
    "formats": formats.run,
    "growth": growth.run,
    "following": following.following,
    "collectors": live.collectors,
    "eta": eta.run,
    "forecast": forecast.run,
    "estimate": estimate.run,
    "twins": twins.run,
}


def main(runsilo: str, *sections: str) -> None:
    for section in sections or SECTIONS:
        with tempfile.TemporaryDirectory(prefix="runsilo-bench-") as scratch:
            os.environ.update(RUNSILO_HOME=f"{scratch}/home", RUNSILO_DB="")
            try:
                measure([runsilo, "db", "start"])
                SECTIONS[section](runsilo, Path(scratch))
            finally:
                measure([runsilo, "db", "stop"])


if __name__ == "__main__":
    main(*sys.argv[1:])
