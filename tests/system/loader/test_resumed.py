"""Logs of over 1 MiB, which a follower reads on from where it stopped."""
import json
import random

import pytest

from support import traces
from support.growing import files_in, named_rows
from support.harness import Runsilo, finish, wait_until
from support.samples import EXAMPLES, unpack

PADDING = b"\n" * (1 << 20)
FIRST_ROW = "SELECT xmin::text FROM event WHERE kind = '{}' ORDER BY time_ns, line LIMIT 1"


def write_up_to(silo, folder, files, shares):
    """Each file gets so much of its text, and the follower stores that."""
    size = 0
    for (name, text), share in zip(files.items(), shares):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("ab") as file:
            file.write(text[file.tell() : int(len(text) * share)])
            size += file.tell() * (name != "performance")
    wait_until(lambda: silo.sql("SELECT log_bytes, state FROM run") == [(size, "live")])


def as_plain_load(cluster, folder, view):
    with cluster.database() as url:
        plain = Runsilo(RUNSILO_DB=url)
        plain.run("load", folder)
        return view(plain)


def entities(silo):
    """With no events, whose lines depend on which log was the first to name a task or a file."""
    moves = [
        f"""SELECT (f.name, w.name, {columns})::text FROM {view} AS m
        LEFT JOIN file AS f USING (file_id) LEFT JOIN worker AS w ON w.worker_id = m.{worker}
        ORDER BY 1"""
        for view, worker, columns in [
            ("replica", "worker_id", "m.size_bytes, m.task_id IS NULL, m.add_s, m.drop_s"),
            ("transfer", "to_worker_id", "m.size_bytes, m.start_s, m.end_s, m.error"),
        ]
    ]
    return [*named_rows(silo)[3:], *map(silo.sql, moves)]


@pytest.mark.parametrize("name", ["mapreduce", "eviction"])
def test_taskvine_logs_that_grow_out_of_step(cluster, silo, tmp_path, name):
    files = files_in(unpack(EXAMPLES / f"{name}.tar.zst", tmp_path) / "vine-logs")
    del files["workflow.json"]
    for log, last in ("transactions", b" END "), ("debug", b"manager end"):
        files[log] = files[log][: files[log].rindex(b"\n", 0, files[log].rindex(last)) + 1]
    files["debug"] = files["debug"].replace(b"manager start\n", b"manager start\n" + PADDING, 1)
    folder, draw = tmp_path / "live" / "vine-logs", random.Random(name)
    silo.start("load", "--follow", folder.parent)
    for step in range(1, 9):
        shares = {log: (step + 2 * draw.random()) / 10 for log in files}
        shares["debug"] += (1 - shares["debug"]) * len(PADDING) / len(files["debug"])
        write_up_to(silo, folder, files, shares.values())
    before = silo.value(FIRST_ROW.format("attempt.done"))
    write_up_to(silo, folder, files, [1] * len(files))
    assert entities(silo) == as_plain_load(cluster, folder.parent, entities)
    assert silo.value(FIRST_ROW.format("attempt.done")) == before
    assert silo.value("SELECT count(slot) > 0 AND count(*) = (SELECT events FROM run) FROM event")


def steps(count, calls):
    """Two threads, whose slices are written when they end, with a flow in each step."""
    events = []
    for step in range(count):
        at = step * (calls + 1) * 10
        for tid, phase in (1, "s"), (2, "f"):
            own = {"ph": "X", "pid": 1, "tid": tid}
            events += [
                {**own, "name": f"f{n % 3}", "ts": at + 10 * n + 1, "dur": 8} for n in range(calls)
            ]
            events.append({**own, "ph": phase, "name": "go", "id": step % 7, "ts": at + 2 * tid})
            events.append({**own, "name": "step", "ts": at, "dur": calls * 10 + 5})
    return ('{"traceEvents": [\n' + "".join(f"{json.dumps(each)},\n" for each in events)).encode()


def profile(silo):
    reports = [silo.report(name) for name in ("function_profile", "call_tree")]
    spans = """SELECT md5(string_agg((kind, time_ns, dur_ns, seq, ref, value)::text, '' ORDER BY
        kind, line)) FROM event WHERE kind IN ('span', 'message', 'send', 'receive')"""
    return [*reports, silo.value(spans), silo.value("SELECT makespan_s FROM run")]


@pytest.mark.parametrize("count, calls", [(1000, 20), (4, 9000)], ids=["short", "long"])
def test_a_trace_whose_callers_come_late(cluster, silo, tmp_path, count, calls):
    files = {"trace.json": steps(count, calls)}
    following = silo.start("load", "--follow", tmp_path)
    for share in 0.4, 0.47, 0.61, 0.8, 0.93:
        before = silo.sql(FIRST_ROW.format("span"))
        write_up_to(silo, tmp_path, files, [share])
        assert profile(silo) == as_plain_load(cluster, tmp_path, profile)
    assert silo.sql(FIRST_ROW.format("span")) == before
    assert silo.value("SELECT count(slot) BETWEEN 1 AND count(*) - 9999 FROM event")
    (tmp_path / "trace.json").write_bytes(files["trace.json"].removesuffix(b",\n") + b"\n]}")
    finish(following)
    assert named_rows(silo) == as_plain_load(cluster, tmp_path, named_rows)


def test_a_second_process_renames_the_lanes(cluster, silo, tmp_path):
    text = steps(600, 20) + b'{"ph": "X", "pid": 2, "tid": 1, "name": "g", "ts": 5, "dur": 1},\n'
    silo.start("load", "--follow", tmp_path)
    for share in 0.7, 0.9, 1:
        write_up_to(silo, tmp_path, {"trace.json": text}, [share])
    assert silo.sql("SELECT name FROM worker ORDER BY 1") == [("1/1",), ("1/2",), ("2/1",)]
    assert profile(silo) == as_plain_load(cluster, tmp_path, profile)


def test_snailtrail(cluster, silo, tmp_path):
    draw, records = random.Random(1), []
    for window in range(2500):
        records += sorted(traces.records_of(*traces.random_trace(draw), window * 10**6))
    files = {"trace.msgpack": traces.pack(records)}
    silo.start("load", "--follow", tmp_path, "--idle", "100")
    for share in 0.6, 0.7, 0.83:
        write_up_to(silo, tmp_path, files, [share])
    before = silo.sql(FIRST_ROW.format("message"))
    write_up_to(silo, tmp_path, files, [1])
    assert named_rows(silo)[0] == as_plain_load(cluster, tmp_path, named_rows)[0]
    assert silo.sql(FIRST_ROW.format("message")) == before
    assert silo.value("SELECT count(slot) BETWEEN 1 AND count(*) - 9999 FROM event")
