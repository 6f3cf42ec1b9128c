"""The three detectors against the reference, and `--keep anomalies` against a full load."""
import csv
import gzip
import json
import subprocess
import sys

import pytest

from support import calls
from support.harness import finish, picked
from support.samples import LOOP, SHARED, read_csv, write


def flagged(silo, run=None, **params):
    rows = silo.report("anomalies", run, **params)
    return {picked(row, "worker", "function", "call_index") for row in rows}


def named(rows):
    return {(row["tid"], row["function"], int(row["index"])) for row in rows}


def pipe(silo, text, *options, status=0):
    process = silo.start("load", "-", *options, stdin=subprocess.PIPE)
    stdout, stderr = process.communicate(text)
    assert process.returncode == status, stderr
    return stderr


@pytest.mark.parametrize("method", ["tail", "hbos", "sstd"])
def test_the_reference_flags_the_same_calls(silo, samples, method):
    trace = samples / "functions" / "trace.json.gz"
    oracle = [sys.executable, SHARED / "oracles" / "anomaly_oracle.py", trace, "--list", method]
    listed = subprocess.check_output(oracle, text=True).splitlines()
    silo.run("load", trace)
    assert flagged(silo, method=method) == named(csv.DictReader(listed))


@pytest.mark.parametrize("way", ["all", "anomalies", "piped"])
def test_recall_and_precision(silo, samples, way):
    folder = samples / "functions"
    if way == "piped":
        pipe(silo, gzip.open(folder / "trace.json.gz", "rt").read(), "--keep", "anomalies")
    else:
        silo.run("load", folder / "trace.json.gz", "--keep", way)
    injected, stalls = (named(read_csv(folder / f"{name}.csv")) for name in ("truth", "stalls"))
    found = flagged(silo)
    assert len(found & injected) >= 0.95 * len(injected)
    assert len(found & injected) >= 0.9 * len(found - (stalls - injected))
    summary = json.loads((folder / "summary.json").read_text())
    assert silo.columns("function_profile", "function", "calls", "exclusive_s") == [
        (each["function"], each["calls"], each["exclusive_ns"] / 1e9)
        for each in summary["functions"]
    ]


def test_a_reduction_over_several_batches_keeps_all_context(silo, tmp_path):
    marks, known = calls.simulate(2, 11_000)
    slowed = {(f"{call.rank}/0", call.function, call.index) for call in known if call.is_slowed}
    folder = write(tmp_path / "trace", calls.tau(marks))
    silo.run("load", folder, "--name", "whole")
    told = silo.run("load", folder, "--name", "reduced", "--keep", "anomalies").stderr
    pipe(silo, calls.chrome(marks), "--name", "piped", "--keep", "anomalies")

    kept = silo.value("SELECT count(*) FROM event WHERE run_id = 2 AND kind = 'span.kept'")
    assert f"kept {kept} of {len(known)} calls" in told and kept < 25 * (len(slowed) + 1)
    assert len(slowed) > 30 and flagged(silo, "reduced") == flagged(silo, "piped") == slowed
    totals = [
        silo.columns("function_profile", "function", "calls", "inclusive_s", "exclusive_s", run=run)
        for run in ("whole", "reduced", "piped")
    ]
    assert totals[0] == totals[1] == totals[2]

    # Each anomaly's ten neighbours on both sides are there, with the times of the full load.
    missing = """
        WITH near AS (
            SELECT worker_id, generate_series(ordinal - 10, ordinal + 10) AS ordinal
            FROM judged_calls(2)
        ), named AS (
            SELECT run_id, name, worker_id, ordinal, caller, call_index, start_ns, exclusive_ns
            FROM worker, calls(run_id) AS c (id) WHERE worker_id = c.id AND run_id < 3
        )
        SELECT name, ordinal, caller, call_index, start_ns, exclusive_ns FROM named
        WHERE run_id = 1 AND (name, ordinal) IN (
            SELECT name, ordinal FROM near JOIN worker USING (worker_id) WHERE run_id = 2
        )
        EXCEPT SELECT name, ordinal, caller, call_index, start_ns, exclusive_ns FROM named
        WHERE run_id = 2"""
    assert silo.sql(missing) == []
    whole, reduced = (
        [
            row
            for row in silo.report("anomaly_context", run)
            if row["part"] not in ("model", "normal")
        ]
        for run in ("whole", "reduced")
    )
    assert reduced[0] == {**whole[0], "value": pytest.approx(whole[0]["value"], rel=0.02)}
    assert whole[1:] == reduced[1:] and {"stack", "counter"} < {row["part"] for row in whole}
    [normal] = [row for row in silo.report("anomaly_context", "reduced") if row["part"] == "normal"]
    assert 36e-6 <= normal["exclusive_s"] <= 39e-6


def test_a_slow_call_that_spans_batches_keeps_its_neighbours(silo, tmp_path):
    marks, now = [], 0
    for number in range(40):
        marks.append((now, "B", "step"))
        for _ in range(210_000 if number == 38 else 1):
            marks += [(now, "B", "pack"), (now + 1, "E", "pack")]
            now += 1
        now += 5000 if number == 38 else 10
        marks.append((now, "E", "step"))
    silo.run("load", write(tmp_path, calls.tau([marks])), "--keep", "anomalies")
    context = [picked(row, "part", "name") for row in silo.report("anomaly_context")]
    assert context[0] == ("call", "step") and context.count(("after", "pack")) == 10
    assert context.count(("before", "pack")) == context.count(("before", "step")) == 5


def test_reports_that_need_dropped_calls_say_so(silo):
    silo.run("load", LOOP, "--keep", "anomalies")
    for name in ("call_tree", "activity_graph", "critical_participation"):
        result = silo.run("report", name, "--format", "json")
        assert "The rest were dropped" in result.stderr and result.stdout.strip() == "[]"
    told = silo.run("report", "anomalies", "-pmethod=hbos", status=None).stderr
    assert "calls that were dropped" in told
    assert silo.load(LOOP) == [("loop", "replaced")] and len(silo.report("call_tree")) == 3
    assert silo.load(LOOP, "--keep", "anomalies") == [("loop", "unchanged")]


def test_a_lower_percentile_finds_a_common_fault(silo, tmp_path):
    marks = []
    for number in range(100):
        marks += [
            (1000 * number, "B", "solve"),
            (1000 * number + (900 if number % 10 == 0 else 50), "E", "solve"),
        ]
    silo.run("load", write(tmp_path, calls.tau([marks])))
    assert flagged(silo) == set()
    assert flagged(silo, percentile=80) == {("0", "solve", n) for n in range(0, 100, 10)}


def test_pipes(silo, tmp_path):
    fifo = tmp_path / "solver.json"
    subprocess.run(["mkfifo", fifo], check=True)
    loading = silo.start("load", fifo, "--keep", "anomalies")
    fifo.write_text(LOOP.read_text())
    assert "solver" in finish(loading).stdout and flagged(silo) == {("0", "work", 33)}
    assert "Chrome or SnailTrail" in pipe(silo, "ts=1 event=x\n", status=1)
    assert "all or anomalies" in silo.run("load", LOOP, "--keep", "some", status=2).stderr


def test_a_record_too_late_for_a_pipe_is_a_problem_and_a_file_is_sorted(silo, tmp_path):
    slices = [f'{{"ph":"X","name":"f","ts":{n + 1},"dur":1}}' for n in range(270_000)]
    text = "[" + ",\n".join([*slices, '{"ph":"X","name":"main","ts":0,"dur":300000}']) + "]"
    assert "stdin:270001: line skipped: it comes too far" in pipe(silo, text, "--keep", "anomalies")
    assert silo.columns("function_profile", "function", "calls") == [("f", 270_000)]
    silo.run("load", write(tmp_path, {"late.json": text}), "--keep", "anomalies", "--name", "file")
    assert silo.columns("function_profile", "function", "exclusive_s", run="file") == [
        ("f", 0.27),
        ("main", 0.03),
    ]
