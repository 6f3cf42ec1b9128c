"""The three detectors against the reference, and `--keep anomalies` against a full load."""
import csv
import gzip
import json
import random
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


@pytest.mark.parametrize("method", ["hbos", "sstd"])
def test_the_reference_flags_the_same_calls(silo, samples, method):
    trace = samples / "functions" / "trace.json.gz"
    oracle = [sys.executable, SHARED / "oracles" / "anomaly_oracle.py", trace, "--list", method]
    listed = subprocess.check_output(oracle, text=True).splitlines()
    silo.run("load", trace)
    assert flagged(silo, method=method) == named(csv.DictReader(listed))


def test_tail_flags_some_of_what_twice_the_percentile_does(silo, samples):
    trace = samples / "functions" / "trace.json.gz"
    oracle = [sys.executable, SHARED / "oracles" / "anomaly_oracle.py", trace, "--list", "tail"]
    listed = named(csv.DictReader(subprocess.check_output(oracle, text=True).splitlines()))
    silo.run("load", trace)
    assert named(read_csv(samples / "functions" / "truth.csv")) <= flagged(silo) <= listed
    # These spread so little that the cut is twice their percentile, as the reference's is.
    assert {call for call in listed if call[1] in ("stencil", "exchange", "pack")} <= flagged(silo)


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
    trees = [silo.report("call_tree", run) for run in ("whole", "reduced", "piped")]
    assert trees[0] == trees[1] == trees[2]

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
    for name in ("activity_graph", "critical_participation"):
        result = silo.run("report", name, "--format", "json")
        assert "The rest were dropped" in result.stderr and result.stdout.strip() == "[]"
    told = silo.run("report", "anomalies", "-pmethod=hbos", status=None).stderr
    assert "that needs all calls" in told
    tree = silo.report("call_tree")
    assert silo.load(LOOP) == [("loop", "replaced")] and silo.report("call_tree") == tree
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


def test_a_named_pipe_in_shared_memory_names_its_run(silo, shared_memory):
    fifo = shared_memory / "solver.json"
    subprocess.run(["mkfifo", fifo], check=True)
    loading = silo.start("load", fifo)
    fifo.write_text(LOOP.read_text())
    finish(loading)
    assert silo.value("SELECT name FROM run") == "solver"


@pytest.mark.parametrize("path", ["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"])
def test_a_pipe_without_a_name_is_called_stdin(silo, path):
    with subprocess.Popen(["cat", LOOP], stdout=subprocess.PIPE) as writer:
        assert silo.load(path, stdin=writer.stdout) == [("stdin", "loaded")]


def test_a_pipe_places_a_late_caller_but_not_a_late_callee(silo, tmp_path):
    slices = [f'{{"ph":"X","name":"f","ts":{2 * n + 1},"dur":2}}' for n in range(400_000)]
    slices += [
        '{"ph":"X","name":"main","ts":0,"dur":900000}',
        '{"ph":"X","name":"g","ts":4,"dur":1}',
    ]
    text = "[" + ",\n".join(slices) + "]"
    assert "stdin:400002: line skipped: it comes too far" in pipe(silo, text, "--keep", "anomalies")
    assert silo.columns("call_tree", "path", "exclusive_s") == [("main", 0.1), ("main;f", 0.8)]
    silo.run("load", write(tmp_path, {"late.json": text}), "--keep", "anomalies", "--name", "file")
    assert silo.columns("function_profile", "function", "exclusive_s", run="file") == [
        ("f", 0.799999),
        ("main", 0.1),
        ("g", 1e-6),
    ]


def one_after_another(timed):
    """TAU's files for calls that are given as (function, microseconds)."""
    marks, now = [], 0
    for function, length in timed:
        marks += [(now, "B", function), (now + length, "E", function)]
        now += length
    return calls.tau([marks])


def test_slow_calls_that_come_before_their_model_are_kept(silo, tmp_path):
    timed = [("step", 5000 if n < 9000 else 50) for n in range(400_000)]
    for n in range(40):
        timed.insert(10_000 * n, ("pack", 5_000_000 if n == 2 else 10_000))
    told = silo.run("load", write(tmp_path, one_after_another(timed)), "--keep", "anomalies").stderr
    assert flagged(silo) == {("0", "pack", 2), *(("0", "step", n) for n in range(9000))}
    assert "would flag" not in told and "anomalous call of pack" in silo.run("explain").stdout


def test_what_the_reserve_cannot_hold_is_counted(silo, tmp_path):
    """`step` has made 6% of the calls after two batches, and so has room for 6,000."""
    timed = [("step", 5000)] * 12_000 + [("pack", 1)] * 200_000 + [("step", 50)] * 400_000
    told = silo.run("load", write(tmp_path, one_after_another(timed)), "--keep", "anomalies").stderr
    missed = 12_000 - len(flagged(silo))
    assert missed > 0 and f"would flag at least {missed} more" in told
    assert f"At least {missed:,} more calls of " in silo.run("explain").stdout


@pytest.mark.parametrize("sigma", [0.3, 0.5, 0.7])
def test_a_wide_spread_is_no_anomaly(silo, tmp_path, sigma):
    """One call in 300 takes four times the 99th percentile, which is 2.33 deviations up."""
    draw, slow = random.Random(sigma), int(4 * 100 * 2.718 ** (2.33 * sigma))
    lengths = [int(100 * draw.lognormvariate(0, sigma)) if n % 300 else slow for n in range(30_000)]
    silo.run("load", write(tmp_path, one_after_another(("solve", length) for length in lengths)))
    slowed = {("0", "solve", n) for n in range(0, 30_000, 300)}
    assert slowed <= flagged(silo) and len(slowed) > 0.9 * len(flagged(silo))
