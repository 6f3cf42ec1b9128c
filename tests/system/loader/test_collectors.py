"""load --follow --into: many processes append to one run, and may be killed at any moment."""
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import calls
from support.harness import finish, picked, wait_until
from support.invariants import check_entities, check_reports
from support.samples import LOOP, write

PROFILE = ("function", "part", "calls", "inclusive_s", "exclusive_s", "min_s", "max_s")
TREE = ("path", "calls", "inclusive_s", "exclusive_s", "open_calls")


def collector(silo, *arguments, **options):
    return silo.start("load", "--follow", "--into", "live", *arguments, **options)


def figures(silo, run):
    profile = {picked(row, *PROFILE) for row in silo.report("function_profile", run, by="rank")}
    counters = silo.columns("counter_summary", "counter", "samples", "min", "max", "total", run=run)
    return profile, set(silo.columns("call_tree", *TREE, run=run)), counters


def flagged(silo, run="live"):
    return set(silo.columns("anomalies", "worker", "function", "call_index", run=run))


def live_run(silo):
    rows = silo.sql("SELECT state, notes ->> 'ranks' FROM run WHERE name = 'live'")
    return rows[0] if rows else None


def stored_calls(silo):
    return silo.value("SELECT coalesce(sum(seq), 0) FROM event WHERE kind = 'span.total'")


def chrome_of_rank(marks, rank):
    return calls.chrome([own if place == rank else [] for place, own in enumerate(marks)])


def append(path, content):
    with path.open("ab") as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def send(process, text):
    process.stdin.write(text)
    process.stdin.flush()


def slices(name, lengths, start=0):
    lines = []
    for length in lengths:
        lines.append(f'{{"ph":"X","name":"{name}","pid":1,"tid":1,"ts":{start},"dur":{length}}},\n')
        start += length
    return "".join(lines)


@pytest.mark.parametrize("system", ["tau", "chrome"])
def test_killed_and_late_collectors_count_nothing_twice(silo, tmp_path, system):
    marks, known = calls.simulate(3, 1500)
    if system == "tau":
        files = calls.tau(marks)
        write(tmp_path, {name: files.pop(name) for name in list(files) if name.endswith(".edf")})
    else:
        files = {f"t-rank{rank}.json": chrome_of_rank(marks, rank) for rank in range(3)}
    names, draw, steps = sorted(files), random.Random(system), 5
    running = [collector(silo, tmp_path / name) for name in names[:2]]
    for step in range(steps):
        for name, content in files.items():
            size = len(content)
            append(tmp_path / name, content[size * step // steps : size * (step + 1) // steps])
        time.sleep(draw.uniform(0.3, 1.1))
        if step < steps - 1:
            running[step % 2].kill()
            finish(running[step % 2], -signal.SIGKILL)
            running[step % 2] = collector(silo, tmp_path / names[step % 2])
    for process in *running, collector(silo, tmp_path / names[2]):
        assert "collected" in finish(process).stdout

    assert live_run(silo) == ("complete", None) and stored_calls(silo) == len(known)
    assert silo.value("SELECT sum(seq) FROM event WHERE kind = 'span.model'") == len(known)
    found = {(worker[0], function, index) for worker, function, index in flagged(silo)}
    slowed = {(str(call.rank), call.function, call.index) for call in known if call.is_slowed}
    assert found == slowed and len(slowed) > 3
    silo.run("load", tmp_path, "--name", "plain")
    assert figures(silo, "live") == figures(silo, "plain")
    assert silo.summary("live")["makespan_s"] == silo.summary("plain")["makespan_s"]
    assert silo.value("SELECT count(DISTINCT id) = max(id) FROM event WHERE run_id = 1")
    check_entities(silo)
    check_reports(silo, "live")


def test_a_pipe_shows_while_it_is_open(silo):
    process = collector(silo, "-", "--tag", "site=lab", stdin=subprocess.PIPE)
    send(process, '[{"ph":"B","name":"main","pid":1,"tid":1,"ts":0},\n' + slices("f", [100] * 50))
    wait_until(lambda: stored_calls(silo) == 50)
    assert live_run(silo) == ("live", None) and flagged(silo) == set()
    send(process, slices("f", [9000], start=5000))
    wait_until(lambda: flagged(silo) == {("1/1", "f", 50)})
    assert ("stack", "main") in silo.columns("anomaly_context", "part", "name")
    assert silo.columns("call_tree", "path", "calls", "open_calls") == [
        ("main", 0, 1),
        ("main;f", 51, 0),
    ]
    send(process, '{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"io"}},\n')
    send(process, '{"ph":"E","pid":1,"tid":1,"ts":15000}]')
    finish(process)
    assert silo.columns("function_profile", "function", "calls", "exclusive_s") == [
        ("f", 51, 0.014),
        ("main", 1, 0.001),
    ]
    assert silo.sql("SELECT state, tags, worker.name FROM run JOIN worker USING (run_id)") == [
        ("complete", {"site": "lab"}, "1/io")
    ]


def test_files_in_shared_memory_are_told_apart(silo, shared_memory):
    for rank in range(3):
        write(shared_memory, {f"rank{rank}.json": "[" + slices("save", [1000] * 5)[:-2] + "]"})
        finish(collector(silo, shared_memory / f"rank{rank}.json"))
    assert silo.columns("function_profile", "function", "calls", run="live") == [("save", 15)]
    assert silo.sql("SELECT name FROM worker ORDER BY 1") == [("0:1/1",), ("1:1/1",), ("2:1/1",)]


def test_calls_are_judged_by_the_model_of_all_ranks(silo, tmp_path):
    """No rank has the 30 calls that it takes to judge, and the stall's rank ends first."""
    for rank in range(4):
        lengths = [5_000_000 if (rank, n) == (0, 3) else 1000 for n in range(12)]
        path = write(tmp_path, {f"rank{rank}.json": "[" + slices("save", lengths)[:-2] + "]"})
        finish(collector(silo, path / f"rank{rank}.json"))
    assert flagged(silo) == {("0:1/1", "save", 3)}


def test_a_rank_that_went_missing_is_named(silo, tmp_path):
    marks, _ = calls.simulate(2, 50)
    first, second = (chrome_of_rank(marks, rank) for rank in range(2))
    write(tmp_path, {"rank0.json": first[:9000], "rank1.json": second[:9000]})
    running = [collector(silo, tmp_path / f"rank{rank}.json") for rank in range(2)]
    wait_until(lambda: silo.value("SELECT count(*) FROM collector WHERE calls > 0") == 2)
    told = finish(collector(silo, tmp_path / "rank0.json"), 1).stderr
    assert "another collector is appending the same trace" in told

    running[1].kill()
    wait_until(lambda: live_run(silo)[1] is not None)
    note = "rank 1 went missing, and has only the calls up to then"
    assert live_run(silo) == ("live", note)
    append(tmp_path / "rank0.json", first[9000:])
    assert note in finish(running[0]).stderr and live_run(silo) == ("incomplete", note)
    assert "Rank 1 went missing" in silo.run("explain", "live").stdout
    silo.run("db", "rebuild")
    assert live_run(silo) == ("incomplete", note)

    append(tmp_path / "rank1.json", second[9000:])
    finish(collector(silo, tmp_path / "rank1.json"))
    assert live_run(silo) == ("complete", None)


def test_a_launcher_says_how_many_ranks_there_are(silo):
    for rank in 0, 1:
        launched = silo.but(OMPI_COMM_WORLD_RANK=str(rank), OMPI_COMM_WORLD_SIZE="3")
        process = collector(launched, "-", stdin=subprocess.PIPE)
        send(process, LOOP.read_text())
        finish(process)
    assert live_run(silo) == ("incomplete", "rank 2 has not joined")
    assert silo.sql("SELECT DISTINCT rank FROM thread ORDER BY 1") == [("0",), ("1",)]


def test_other_runs_are_not_appended_to(silo, tmp_path):
    silo.run("load", LOOP, "--name", "live")
    assert "was not made by collectors" in finish(collector(silo, LOOP), 1).stderr
    silo.run("rm", "live", "--yes")

    path = tmp_path / "rank0.json"
    path.write_text("[" + slices("f", [10, 10])[:-2] + "]")
    for _ in range(2):
        finish(collector(silo, path))
    path.write_text("[" + slices("f", [10], start=7000)[:-2] + "]")
    assert "has a whole trace of rank 0" in finish(collector(silo, path), 1).stderr
    path.write_text("[" + slices("f", [10])[:-2] + "]")
    assert "2 of it are stored already" in finish(collector(silo, path), 1).stderr
    assert stored_calls(silo) == 2

    path.write_text("no trace\n" * 1000)
    assert "is no trace that can be collected" in finish(collector(silo, path), 1).stderr
    assert "go with --follow" in silo.run("load", "--into", "x", path, status=2).stderr


def test_a_collector_stops_when_its_run_is_removed(silo):
    process = collector(silo, "-", stdin=subprocess.PIPE)
    send(process, "[" + slices("f", [10]))
    wait_until(lambda: stored_calls(silo) == 1)
    silo.run("rm", "live", "--yes")
    send(process, slices("f", [10], start=10))
    assert "the run has been removed" in finish(process, 1).stderr
    check_entities(silo)


def test_calls_that_are_written_as_they_end(silo, tmp_path):
    """Each comes after those that it made, which earlier batches have stored as outermost."""
    _, known = calls.simulate(1, 60)
    lines = [
        json.dumps(
            {"ph": "X", "name": call.function, "ts": call.start, "dur": call.end - call.start}
        )
        for call in known
    ]
    process = collector(silo, "-", stdin=subprocess.PIPE)
    for start, end in (0, 101), (101, 152), (152, len(lines) - 1):
        send(process, "[" * (start == 0) + ",".join(lines[start:end]) + ",")
        wait_until(lambda: stored_calls(silo) == end)
    send(process, lines[-1] + "]")
    finish(process)
    silo.run("load", write(tmp_path, {"plain.json": "[" + ",".join(lines) + "]"}))
    assert figures(silo, "live")[1] == figures(silo, "plain")[1]
    live, plain = (
        silo.columns("function_profile", "function", *PROFILE[2:], run=run)
        for run in ("live", "plain")
    )
    assert live == plain


def test_a_folder_gets_a_collector_for_each_thread(silo, samples):
    folder = samples / "tau" / "heat-a" / "trace"
    finish(collector(silo, folder))
    silo.run("load", folder, "--name", "plain")
    assert figures(silo, "live") == figures(silo, "plain")
    assert silo.sql("SELECT DISTINCT state, count(*) OVER () FROM collector") == [("ended", 3)]


def test_a_backup_has_all_of_a_collected_run(silo, tmp_path):
    finish(collector(silo, LOOP))
    before = figures(silo, "live"), flagged(silo)
    silo.run("db", "backup", tmp_path / "backup")
    silo.run("rm", "live", "--yes")
    silo.run("db", "restore", tmp_path / "backup")
    assert (figures(silo, "live"), flagged(silo)) == before and live_run(silo)[0] == "complete"


@pytest.mark.parametrize("engine", ["SST", "BPFile"])
def test_an_adios2_stream_as_it_is_written(silo, samples, bpls, tmp_path, engine):
    silo = silo.but(RUNSILO_BPLS=bpls)
    stored = samples / "tau" / "heat-a" / "adios2" / "tau-metrics-heat-0.bp"
    written = tmp_path / "tau-metrics-heat-0.bp"
    process = collector(silo, written, prefix=["env", "-u", "HOME"])
    writer = shutil.which("adios2_reorganize", path=Path(bpls).parent)
    settings = "NetworkInterface=lo" if engine == "SST" else ""
    subprocess.run(
        [writer, stored, written, "BPFile", "", engine, settings],
        env={**os.environ, "HOME": str(tmp_path)},
        stdout=subprocess.DEVNULL,
        check=True,
        timeout=20,
    )
    finish(process)
    silo.run("load", stored, "--name", "plain")
    assert figures(silo, "live") == figures(silo, "plain") and live_run(silo) == ("complete", None)
