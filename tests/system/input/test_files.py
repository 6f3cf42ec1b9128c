"""Files as people really keep them: each gives what the clean one does, or names the cause."""
import bz2
import gzip
import lzma
import os
import random
import re
import shutil
import subprocess

import pytest

from support import invariants
from support.harness import ROOT
from support.samples import (
    DATA,
    EXAMPLES,
    RELAY,
    TINY,
    TINY_DAG,
    TINY_FLINK,
    TINY_KEPLER,
    TINY_SPARK,
    write,
)

RENDER = EXAMPLES / "formats"
LOGS = {
    "taskvine": TINY,
    "dagman": TINY_DAG,
    "spark": TINY_SPARK,
    "flink": TINY_FLINK,
    "chrome": RELAY,
    "kepler": TINY_KEPLER,
    "wfformat": DATA / "wfformat" / "tiny.json",
    "nextflow": DATA / "nextflow" / "trace.txt",
    "sacct": EXAMPLES / "sacct.txt",
    "makeflow": EXAMPLES / "analysis.mf.makeflowlog",
    "netlogger": None,
}


def files_of(path):
    found = [path] if path.is_file() else sorted(path.rglob("*"))
    return {
        str(file.relative_to(path.parent)): file.read_bytes()
        for file in found
        if file.is_file() and file.suffix != ".md"
    }


@pytest.fixture(params=LOGS)
def logs(request, silo):
    path = LOGS[request.param]
    return files_of(path) if path else {"tiny.bp": silo.run("parse", TINY).stdout.encode()}


def zstd(data):
    return subprocess.check_output(["zstd", "-c"], input=data)


SAVED = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "nuls": lambda data: data + b"\0" * 700,
    "blank-lines": lambda data: b"\n" + data + b"\n\n",
    "no-final-newline": lambda data: data.rstrip(b"\n"),
}
COMPRESSED = {".gz": gzip.compress, ".xz": lzma.compress, ".bz2": bz2.compress, ".zst": zstd}
SETTINGS = [
    dict(LC_ALL="de_DE.UTF-8", TZ="Asia/Kathmandu"),
    dict(LC_ALL="C", TZ="America/St_Johns", PGTZ="Asia/Tokyo", PGCLIENTENCODING="LATIN1"),
    dict(LC_ALL="tr_TR.ISO-8859-9", PGDATESTYLE="German", PGOPTIONS="-c extra_float_digits=-9"),
]

CONTENTS = """
    SELECT run.name, state, outcome, skipped_lines, makespan_s, origin_ns,
        (SELECT md5(string_agg((time_ns, dur_ns, kind, seq, value)::text, '' ORDER BY id))
            FROM event WHERE run_id = run.run_id AND kind <> 'note') AS events,
        (SELECT md5(string_agg((name, category, state)::text, '' ORDER BY ordinal))
            FROM task WHERE run_id = run.run_id) AS tasks
    FROM run ORDER BY run_id"""


def test_however_a_log_is_kept_it_gives_the_same_run(silo, logs, tmp_path):
    def load(name, path, user=silo):
        user.run("load", path, "--name", name, "--tz", "UTC")

    clean = write(tmp_path / "clean", logs)
    load("clean", clean)
    for way, change in SAVED.items():
        load(way, write(tmp_path / way, {name: change(data) for name, data in logs.items()}))
    for end, pack in COMPRESSED.items():
        load(
            end, write(tmp_path / end[1:], {name + end: pack(data) for name, data in logs.items()})
        )
    for form in ("tar", "xztar", "zip"):
        load(form, shutil.make_archive(tmp_path / "packed", form, clean))
    for number, settings in enumerate(SETTINGS):
        load(f"settings{number}", clean, silo.but(**settings))

    odd = write(tmp_path / os.fsdecode(b"r\xc3\xa9sultats d'hier; \xe9 $x"), logs)
    (odd / "loop").symlink_to(odd)
    (odd / "itself").symlink_to("itself")
    subprocess.run(["chmod", "-R", "a-w", odd], check=True)
    load("odd", odd)
    subprocess.run(["chmod", "-R", "u+w", odd], check=True)

    first, *others = silo.sql(CONTENTS)
    assert first[3] == 0 and len(others) == 16
    assert [other for other in others if other[1:] != first[1:]] == []


def test_a_cut_log_is_incomplete_or_refused(silo, logs, tmp_path):
    """A table has no mark of its end, so there a cut must come before the last cell of a row."""
    logs = {name: data for name, data in logs.items() if not name.endswith(("debug", "nodes.log"))}
    name = max(logs, key=lambda name: len(logs[name]))
    data = logs[name].rstrip()
    inside = range(1, len(data) - 60)
    if name.endswith(".txt"):
        inside = [at for at in inside if data[at - 1] != 10 and re.match(rb".*[|\t]", data[at:])]
    for at in random.Random(1).sample(inside, int(os.environ.get("CUTS", 12))):
        folder = write(tmp_path / str(at), {**logs, name: data[:at]})
        result = silo.run("load", folder, "--name", at, status=None)
        assert result.returncode == 0 or (result.returncode == 1 and str(folder) in result.stderr)
    assert silo.sql("SELECT name FROM run WHERE state = 'complete'") == []
    invariants.check_entities(silo)


def test_bytes_that_are_not_utf_8_are_spelled_out_and_the_way_to_convert_is_told(silo, tmp_path):
    trace = LOGS["nextflow"].read_bytes().replace(b"INDEX", b"\xc9TAPE")
    warning = silo.run("load", write(tmp_path, {"trace.txt": trace})).stderr
    assert f"{tmp_path}/trace.txt has bytes that are not UTF-8" in warning and "iconv" in warning
    assert silo.value("SELECT name FROM task ORDER BY ordinal LIMIT 1") == r"\xc9TAPE"


def test_so_are_those_of_a_bp_line(silo, tmp_path):
    silo.run("load", write(tmp_path, {"x.bp": b'ts=1 event=caf\xe9 drink="th\xe9"\n'}))
    assert silo.sql("SELECT name FROM netlogger.event") == [(r"caf\xe9",)]
    assert silo.sql("SELECT name, value FROM netlogger.attr") == [("drink", r"th\xe9")]


def test_a_log_in_utf_16_is_never_left_out_in_silence(silo, logs, tmp_path):
    main = [name for name in logs if len(logs) == 1 or re.search(r"(\.dag|vine-logs/.*)$", name)]
    assert main
    for number, name in enumerate(main):
        data = logs[name]
        folder = write(tmp_path / str(number), {**logs, name: data.decode().encode("utf-16")})
        said = silo.run("load", folder, "--name", number, status=None).stderr
        assert "iconv -f UTF-16 -t UTF-8" in said and os.path.basename(name) in said, name


@pytest.mark.parametrize("encoding, line", [("latin-1", 2), ("utf-16", 1)])
def test_a_query_in_another_encoding_is_refused(silo, tmp_path, encoding, line):
    write(tmp_path, {"mine.sql": "SELECT\n'thé'".encode(encoding)})
    said = silo.run("sql", "-f", tmp_path / "mine.sql", status=1).stderr
    assert f"mine.sql:{line}: byte 0x" in said and "is not UTF-8" in said and "iconv" in said


@pytest.mark.parametrize("way", SAVED)
def test_however_a_users_own_file_is_saved_it_means_the_same(silo, tmp_path, way):
    own = {
        "render.yaml": (RENDER / "render.yaml").read_bytes(),
        "mine.sql": (ROOT / "queries" / "run" / "summary.sql").read_bytes(),
        "mine.conf": b'[tasks]\nquery = """select count(*) as n\n'
        b'  from public.task where role = \'user\'"""\n',
    }
    write(tmp_path, {name: SAVED[way](data) for name, data in own.items()})
    varied, clean = (
        re.sub(
            ".*format_id.*", "", silo.run("parse", RENDER / "render.log", "--formats", own).stdout
        )
        for own in (tmp_path, RENDER)
    )
    assert varied == clean
    silo.load(TINY, "--tag", "db=pegasus")
    assert silo.rows("report", "mine", "--queries", tmp_path) == silo.report("summary")
    assert "001: 4" in silo.run("nl_dbquery", "-c", tmp_path / "mine.conf", "-q", "tasks").stdout
