"""The demo, the generated references, and the advice on what to install."""
import os
import re
import subprocess
import sys

from support.harness import BINARY, ROOT


def test_the_demo(silo):
    shown = subprocess.check_output(
        ["sh", "scripts/demo.sh", BINARY],
        cwd=ROOT,
        text=True,
        env={**os.environ, **silo.environment},
    )
    assert re.search(r"mapreduce +failed +FORSAKEN +4", shown)
    assert re.search(r"eviction +lost +WORKER_LOST +2", shown)


def test_the_references_are_current(tmp_path):
    subprocess.run(
        [sys.executable, ROOT / "scripts" / "reference.py", BINARY, tmp_path], check=True
    )
    for name in ("reports.md", "schema.md"):
        assert (tmp_path / name).read_text() == (
            ROOT / "docs" / name
        ).read_text(), "run `make docs`"


def test_a_missing_library_gets_one_conda_command():
    result = subprocess.run(
        ["sh", ROOT / "scripts" / "deps.sh", "check", "build"],
        text=True,
        capture_output=True,
        env={**os.environ, "PKG_CONFIG": "false"},
    )
    assert result.returncode == 1 and "apt-get install libpq-dev" in result.stderr
    [command] = [line.split() for line in result.stderr.splitlines() if "-c conda-forge" in line]
    assert {"c-compiler", "libarchive", "postgresql", "cunit", "pytest"} <= set(command)
