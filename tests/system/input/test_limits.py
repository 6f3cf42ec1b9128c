"""Past a limit of docs/limits.md comes a clear refusal, within a cap on memory and time."""

import resource
import subprocess
import tarfile
import zipfile

import pytest

from support import invariants
from support.harness import BINARY, Runsilo
from support.samples import TINY, write

STARTED = "100 INTERNAL *** DAGMAN_STARTED 1.0 ***\n"
SECRET = "made-up-secret"


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if BINARY.parent.name != "sanitized":  # a sanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def refusal(*arguments):
    result = Runsilo().run("load", "--dry-run", "--strict", *arguments, status=1, preexec_fn=capped)
    return result.stderr


def nodes(letter, count):
    return [f"{letter}{n}" for n in range(count)]


WIDE = "".join(f"JOB {node} s\n" for node in nodes("p", 4000) + nodes("c", 4000))
WIDE += f"PARENT {' '.join(nodes('p', 4000))} CHILD {' '.join(nodes('c', 4000))}\n"
DAGS = {
    "limit of 10000000": {"a.dag": WIDE},
    "limit of 64": {"a.dag": "INCLUDE 0.inc\n"}
    | {f"{n}.inc": f"INCLUDE {n + 1}.inc\n" for n in range(70)},
    "200000": {"a.dag": "SPLICE s 0.spl\n", "40.spl": "\n"}
    | {f"{n}.spl": f"SPLICE a {n + 1}.spl\nSPLICE b {n + 1}.spl\n" for n in range(40)},
}


@pytest.mark.parametrize("told", DAGS)
def test_a_dag_past_a_limit(tmp_path, told):
    assert told in refusal(write(tmp_path, {**DAGS[told], "jobstate.log": STARTED}))


def test_a_line_without_end(tmp_path):
    with (tmp_path / "transactions").open("w") as log:
        log.write("1700000000000000 7 MANAGER 7 START 0\n")
        log.truncate(8 << 30)
    assert "transactions:2: the line is longer than the limit of 256 MiB" in refusal(tmp_path)


def test_what_decompresses_to_too_much(tmp_path):
    script = (
        """(echo 1700000000000000 7 MANAGER 7 START 0; yes '#') | head -c 600M | zstd -1 > t.zst"""
    )
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    assert "past the limit of 500 times its size" in refusal(tmp_path)


def test_deep_nesting(tmp_path):
    trace = '{"traceEvents":[{"ph":"X","ts":1,"dur":1,"args":' + "[" * 10**6
    write(tmp_path, {"t.json": trace, "formats/deep.yaml": "rules: " + "[" * 10**6})
    assert "nests deeper than the limit of 1000" in refusal(tmp_path / "t.json")
    assert "deep.yaml:1: " in refusal(TINY, "--formats", tmp_path / "formats")


def test_archives_within_archives(tmp_path):
    inner = TINY / "vine-logs" / "transactions"
    for depth in range(5):
        with zipfile.ZipFile(tmp_path / f"{depth}.zip", "w") as archive:
            archive.write(inner, inner.name)
        inner = tmp_path / f"{depth}.zip"
    assert "archives are nested more than 4 deep" in refusal(inner)


def test_a_cycle_is_named_and_every_report_ends(silo, tmp_path):
    dag = "JOB a s\nJOB b s\nJOB c s\nPARENT a CHILD b\nPARENT b CHILD c\nPARENT c CHILD a\n"
    steps = ("SUBMIT", "EXECUTE", "JOB_TERMINATED")
    log = STARTED + "".join(
        f"101 {node} {step} {n}.0 local - {n}\n101 {node} JOB_SUCCESS 0 local - {n}\n"
        if step == steps[-1]
        else f"101 {node} {step} {n}.0 local - {n}\n"
        for n, node in enumerate("abc", 1)
        for step in steps
    )
    told = silo.run("load", write(tmp_path, {"a.dag": dag, "jobstate.log": log})).stderr
    assert "cycle" in told and "a -> b -> c -> a" in told
    invariants.check_reports(silo.but(PGOPTIONS="-c statement_timeout=20s"))


def test_nothing_outside_what_was_given_is_read(tmp_path):
    outside = write(tmp_path, {"outside": f"executable = {SECRET}\nJOB {SECRET} s\n"}) / "outside"
    dag = f"JOB a {outside}\nJOB b sub/../../outside\nJOB c link\n"
    run = write(tmp_path / "run", {"a.dag": dag, "jobstate.log": STARTED, "sub/x": ""})
    assert SECRET not in Runsilo().run("parse", run).stdout

    # DAGMan follows an INCLUDE anywhere, and so does a load of a folder. An archive's may not.
    (run / "a.dag").write_text(f"{dag}INCLUDE {outside}\nINCLUDE {'../' * 20}{outside}\n")
    (run / "link").symlink_to(outside)
    with tarfile.open(tmp_path / "run.tar", "w") as archive:
        archive.add(run, "run")
    assert SECRET not in Runsilo().run("parse", tmp_path / "run.tar").stdout


def test_an_archive_writes_nothing_outside(tmp_path):
    with tarfile.open(tmp_path / "run.tar", "w") as archive:
        archive.add(TINY, "run")
        for name in (f"{'../' * 20}{tmp_path}/climbed", "run/door/through"):
            door = tarfile.TarInfo("run/door")
            door.type, door.linkname = tarfile.SYMTYPE, str(tmp_path)
            archive.addfile(door)
            archive.addfile(tarfile.TarInfo(name))
        archive.addfile(tarfile.TarInfo(f"{tmp_path}/absolute"))
    Runsilo().run("parse", tmp_path / "run.tar", status=None)
    assert [path.name for path in tmp_path.iterdir()] == ["run.tar"]
