"""Each folder here is a test: load input/, run the arguments in command, compare with expected.csv.

The expected values are worked out by hand, from the story that goes with the input.
"""
import shlex
from pathlib import Path

import pytest
import yaml

from support.harness import REPORT_FILES

CASES = sorted(path.parent for path in Path(__file__).parent.glob("*/command"))


def arguments(case):
    return shlex.split((case / "command").read_text(), comments=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_golden(silo, case):
    silo.run("load", case / "input", "--strict")
    assert silo.run(*arguments(case)).stdout == (case / "expected.csv").read_text()


@pytest.mark.parametrize("path", REPORT_FILES, ids=lambda path: path.stem)
def test_each_report_has_a_case_with_the_columns_of_its_header(path):
    lines = path.read_text().split("-- ---\n")[1].splitlines()
    header = yaml.safe_load("\n".join(line[3:] for line in lines))
    cases = [case for case in CASES if arguments(case)[:2] == ["report", path.stem]]
    assert cases
    columns = (cases[0] / "expected.csv").read_text().splitlines()[0].split(",")
    assert list(header["columns"]) == columns
    for axis in ("x", "y", "series", "node", "group"):
        named = header["chart"].get(axis, [])
        assert set([named] if isinstance(named, str) else named) <= set(columns)
