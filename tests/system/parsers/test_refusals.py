"""A file that is not read is named for what it is, with the reason."""
import re

import pytest

from support.samples import FAULTS, write

SACCT_DEFAULT = """JobID           JobName      State ExitCode
------------ ---------- ---------- --------
7                 align  COMPLETED      0:0
"""


@pytest.mark.parametrize(
    "text, reason",
    [
        (SACCT_DEFAULT, "not read as Slurm's sacct output: .* the nearest lacks Submit\\|Start"),
        ("Feb-03 09:00:00.000 [main] DEBUG nextflow.cli.Launcher - $>", "Nextflow's own log"),
        ("CREATE TABLE orders (id integer);", "it is SQL, but has no rows of Kepler's"),
        ("executable = a.out\nqueue 5\n", "an HTCondor submit description"),
        ("", "it is empty"),
        ('{"a": 1}', "it is JSON, and of no format"),
    ],
)
@pytest.mark.parametrize("is_named", [True, False])
def test_a_refusal_says_what_the_file_is(silo, tmp_path, text, reason, is_named):
    write(tmp_path, {"the.txt": text})
    said = silo.run("load", tmp_path / ("the.txt" if is_named else ""), status=1).stderr
    assert re.search(f"the.txt: .*{reason}", said)


def test_every_parser_says_why_a_file_is_not_its_own(silo, tmp_path):
    listed = silo.run("load", tmp_path, "--parser", "?", status=2).stderr
    parsers = listed.split("the parsers are: ")[1].strip().split(", ")
    path = write(tmp_path, {"notes.txt": "just words\n"}) / "notes.txt"
    assert len(parsers) >= 15
    for parser in parsers:
        said = silo.run("load", path, "--parser", parser, "--dry-run", status=None).stderr
        reasons = f"notes.txt(: it is text, and {parser} knows its files by|.*no (line|rule))"
        assert re.search(reasons, said) and "shows why" not in said, parser


def test_what_macos_adds_is_no_run(silo):
    assert len(silo.load(FAULTS / "libarchive-appledouble" / "mac.zip")) == 1
