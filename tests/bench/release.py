"""The last release, built from the project's history, as the baseline of a comparison."""
import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from inputs import ROOT
from measure import measure

RELEASE = "2b1c8e4"


def build() -> Path:
    folder = ROOT / "build" / f"release-{RELEASE}"
    if not (folder / "build" / "runsilo").exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        measure(["make", "-C", folder, f"-j{os.cpu_count()}", "PAGE=", "BUILD=build"])
    return folder / "build" / "runsilo"


@contextmanager
def released(scratch: Path) -> Iterator[str]:
    """Gives a command that runs it on a warehouse of its own, with nothing in the background."""
    command = scratch / "released"
    command.write_text(
        f"#!/bin/sh\nexport RUNSILO_HOME={shlex.quote(str(scratch / 'released-home'))}"
        f' RUNSILO_SUMMARIZE_FROM=never\nexec {shlex.quote(str(build()))} "$@"\n'
    )
    command.chmod(0o755)
    measure([command, "db", "start"])
    try:
        yield str(command)
    finally:
        measure([command, "db", "stop"])
