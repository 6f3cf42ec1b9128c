"""Reading and writing SnailTrail, Chrome and TensorFlow traces."""
import collections
import gzip
import json

import pytest

from support import invariants, traces
from support.harness import picked
from support.samples import EXAMPLES, RELAY, TINY, TINY_DAG, TINY_SPARK, write

SPANS = "SELECT name, end_ns - start_ns AS ns FROM activity ORDER BY start_ns, ordinal"
PROBLEMS = "SELECT line, reason FROM load_problem ORDER BY line"
MESSAGES = """SELECT sender.name AS s, receiver.name AS r, message.name, send_ns, receive_ns
    FROM message JOIN lane AS sender ON sender_id = sender.lane_id
    JOIN lane AS receiver ON receiver_id = receiver.lane_id ORDER BY send_ns, receive_ns"""


def load_events(silo, tmp_path, *events, **members):
    filled = [{"pid": 1, "tid": 1, **event} for event in events]
    write(tmp_path, {"t.json": json.dumps({**members, "traceEvents": filled})})
    return silo.run("load", tmp_path / "t.json")


@pytest.mark.parametrize(
    "name", ["tf1-cpu-step.json", "tf1-gpu-step.json", "pytorch-alexnet.trace.json.gz"]
)
def test_a_chrome_sample_has_its_truth(silo, samples, name):
    truth = json.loads((samples / "chrome" / f"{name}.truth.json").read_text())
    silo.load(samples / "chrome" / name, "--strict")
    by_pid = dict(truth["slice_time_ns_by_pid"])
    repeated_ns = by_pid.pop("5") if "gpu" in name else 0

    slices = """SELECT count(*), sum(dur_ns), max(time_ns + dur_ns) - min(time_ns) AS span
        FROM event WHERE name IN ('chrome.slice', 'chrome.summary')"""
    assert silo.sql(slices) == [picked(truth, "slices", "slice_time_ns", "span_ns")]
    # PyTorch's marker of the window in which it recorded is on no thread.
    has_window = by_pid.pop("Spans", None) is not None
    pids = """SELECT attrs ->> 'pid' AS pid, sum(end_ns - start_ns)
        FROM activity JOIN worker ON lane_id = worker_id GROUP BY 1"""
    assert dict(silo.sql(pids)) == by_pid
    assert (
        silo.summary()["workers"] == truth["threads_with_slices"] - bool(repeated_ns) - has_window
    )
    names = f"""SELECT value, sum(dur_ns) FROM event JOIN ident
        ON ident.id = {"peer" if "tf1" in name else "data"}
        WHERE event.name IN ('chrome.slice', 'chrome.summary')
        GROUP BY 1 ORDER BY 2 DESC LIMIT 3"""
    assert (
        dict(silo.sql(names.replace("SELECT value", "SELECT ident.value"))) == truth["top_names_ns"]
    )
    if "pytorch" in name:
        kinds = dict(silo.sql("SELECT kind, count(*) FROM event GROUP BY 1"))
        assert kinds["message"] + kinds["send"] == truth["phases"]["s"]
        assert kinds["message"] + kinds["receive"] == truth["phases"]["f"]
    invariants.check_entities(silo)
    invariants.check_reports(silo)


def test_an_xplane_has_its_truth_and_busy_shares_in_place_of_cp(silo, samples):
    path = samples / "chrome" / "tf2-profiler.xplane.pb"
    truth = json.loads(path.with_suffix(".pb.truth.json").read_text())
    assert silo.load(path, "--strict") == [("tf2-profiler", "loaded")]
    totals = """SELECT count(*), 1000 * sum(end_ns - start_ns) AS ps, count(DISTINCT lane_id) AS n
        FROM activity"""
    assert silo.sql(totals) == [picked(truth, "events", "event_time_ps", "lines")]
    names = """SELECT name, 1000 * sum(end_ns - start_ns) FROM activity
        GROUP BY 1 ORDER BY 2 DESC LIMIT 3"""
    assert dict(silo.sql(names)) == truth["top_names_ps"]
    assert silo.value("SELECT extract(year FROM started_at) FROM run") == 2026

    result = silo.run("report", "critical_participation", "--format", "json")
    rows = json.loads(result.stdout)
    assert "does not apply" in result.stderr and {row["cp"] for row in rows} == {None}
    assert sum(row["share"] for row in rows) == pytest.approx(1)


def test_a_cut_xplane_is_an_incomplete_run(silo, samples, tmp_path):
    whole = (samples / "chrome" / "tf2-profiler.xplane.pb").read_bytes()
    write(tmp_path, {f"{size}.xplane.pb": whole[:size] for size in (1, 40, 900, 2000, 3000)})
    silo.load(tmp_path)
    assert silo.sql("SELECT state, skipped_lines, count(*) FROM run GROUP BY 1, 2") == [
        ("incomplete", 1, 5)
    ]


def test_the_chrome_quirks(silo, samples):
    silo.load(samples / "quirks" / "chrome-missing-pid", "--strict")
    assert silo.sql(SPANS) == [("step", 80_000)]
    assert silo.value("SELECT max(value) FROM event WHERE kind = 'counter'") == 4096
    silo.run("rm", "trace", "--yes")
    silo.load(samples / "quirks" / "chrome-unclosed-array", "--strict")
    assert silo.sql(SPANS) == [("read", 250_250), ("sort", 700_000)]
    assert picked(silo.summary(), "makespan_s", "state") == (0.0009995, "complete")


def test_times_keep_every_digit_and_take_the_base(silo, tmp_path):
    event = '{"ph":"X","name":"x","pid":1,"ts":%s,"dur":1e-3}'
    files = {
        "a.json": "[%s]" % (event % "1700000000123456.789"),
        "b.json": '{"traceEvents":[%s],"baseTimeNanoseconds":1700000000000000001}'
        % (event % "2.5"),
        "c.json": "[%s]" % (event % '"7"'),
    }
    silo.load(write(tmp_path, files), "--strict")
    times = """SELECT start_ns::text, end_ns - start_ns AS ns, started_at IS NULL AS is_relative
        FROM activity JOIN run USING (run_id) ORDER BY run.name"""
    assert silo.sql(times) == [
        ("1700000000123456789", 1, False),
        ("1700000000000002501", 1, False),
        ("7000", 1, True),
    ]


def test_starts_and_ends_pair_by_time_and_thread(silo, tmp_path):
    result = load_events(
        silo,
        tmp_path,
        {"ph": "E", "ts": 9},
        {"ph": "X", "name": "short", "ts": 2, "dur": 1},
        {"ph": "X", "name": "long", "ts": 2, "dur": 4, "tid": "1"},
        {"ph": "B", "name": "outer", "ts": 1},
        {"ph": "E", "ts": 0},
        {"ph": "B", "name": "open", "ts": 3, "tid": 2},
        {"ph": "N", "name": "object", "ts": 3, "id": 1},
        padding="x" * 20_000,
    )
    assert silo.sql(SPANS) == [("outer", 8000), ("long", 4000), ("short", 1000), ("open", None)]
    assert silo.sql("SELECT caller FROM activity ORDER BY start_ns, ordinal") == [
        (None,),
        (1,),
        (2,),
        (None,),
    ]
    assert "1 end without a start" in result.stderr and "1 of phase N" in result.stderr


def test_flows_pass_through_steps_and_ids_may_be_used_again(silo, tmp_path):
    def flow(ph, tid, ts, cat="c"):
        return {"ph": ph, "name": "m", "cat": cat, "id": "0x1", "tid": tid, "ts": ts}

    steps = [flow("f", 3, 3), flow("t", 2, 2), flow("s", 1, 1), flow("s", 2, 5), flow("f", 1, 5)]
    bound = {"ph": "X", "name": "v2", "dur": 1, "bind_id": 9}
    ends = [{**bound, "ts": 7, "flow_out": True}, {**bound, "ts": 8, "tid": 3, "flow_in": True}]
    result = load_events(silo, tmp_path, *steps, flow("f", 3, 6, "other"), *ends)
    assert silo.sql(MESSAGES) == [
        ("1", "2", "m", 1000, 2000),
        ("2", "3", "m", 2000, 3000),
        ("2", "1", "m", 5000, 5000),
        ("1", "3", "v2", 7000, 8000),
    ]
    assert "leaves out 1 receive without an earlier send\n" in result.stderr


def test_threads_that_share_a_name_stay_apart(silo, tmp_path):
    names = [
        {"ph": "M", "name": "thread_name", "tid": tid, "args": {"name": "pool"}}
        for tid in (1, 2, 3)
    ]
    slices = [
        {"ph": "X", "ts": 1, "dur": 1, "tid": tid, "pid": pid}
        for pid, tid in [(1, 1), (1, 2), (5, 1)]
    ]
    load_events(
        silo,
        tmp_path,
        *slices,
        *names,
        {"ph": "M", "name": "process_name", "args": {"name": "app"}},
    )
    assert silo.sql("SELECT name FROM worker ORDER BY 1") == [
        ("5/1",),
        ("app/pool (1)",),
        ("app/pool (2)",),
    ]


def test_bad_events_are_named_and_the_rest_loads(silo, tmp_path):
    good = '{"ph":"X","name":"%s","pid":1,"ts":%d,"dur":1},\n'
    lines = ['{"traceEvents":[\n', good % ("a", 1), '{"ph":"X","args":{"loss":NaN},"ts":2},\n']
    lines += [
        good % ("b", 3),
        '{"ph":"Z","ts":1},\n',
        '{"ph":"X","ts":1e30},\n',
        '{"ph":"X","ts":1,"dur":-1},\n',
    ]
    lines += ["{},\n", (good % ("c", 4)).replace(",\n", "\n"), good % ("d", 5), '{"ph":"X","na']
    silo.load(write(tmp_path, {"t.json": "".join(lines)}))
    assert [name for name, _ in silo.sql(SPANS)] == list("abcd")
    assert [(line, reason.split(":")[0]) for line, reason in silo.sql(PROBLEMS)] == [
        (3, "not JSON"),
        (5, "an event with no phase, or an unknown one"),
        (6, "ts is missing or is not a time"),
        (7, "dur is not a duration"),
        (10, "not JSON"),
        (11, "the file stops inside an item"),
    ]
    assert silo.summary()["state"] == "incomplete"


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: json.dumps(json.loads(data), indent=2).encode(),
        lambda data: data.replace(b'"read"', b'"r\xe9ad"'),
        gzip.compress,
    ],
)
def test_a_trace_loads_however_it_was_saved(silo, tmp_path, change):
    silo.load(write(tmp_path, {"t": change(RELAY.read_bytes())}), "--strict")
    assert [row["busy_s"] for row in silo.report("busy_shares")] == [9, 5, 1]


def test_every_integer_encoding_and_the_faults_of_a_snailtrail_file(silo, tmp_path):
    start = bytes.fromhex("cf0000000000000005" "cc07" "cd0004" "ce00000001" "ff" "d0ff" "d1012c")
    end = bytes.fromhex("d30000000000000009" "07" "04" "d200000002" "ff" "ff" "cd012c")
    others = traces.pack([(6, 7, 4, 5, -1, -1, -1), (6, 7, 99, 1, -1, -1, -1)])
    silo.load(write(tmp_path, {"t.bin": start + end + others + b"\xc0" + start}))
    assert silo.sql("SELECT name, operator, start_ns, end_ns FROM activity") == [
        ("Processing", "300", 5, 9)
    ]
    assert silo.sql(PROBLEMS) == [
        (4, "record with an unknown type"),
        (5, "byte 0xc0 does not begin an integer, so nothing after it can be read"),
    ]


def exported(silo, *runs):
    events = json.loads(silo.run("export", *runs, "--to", "chrome").stdout)["traceEvents"]
    by_phase = collections.defaultdict(list)
    for event in events:
        by_phase[event["ph"]].append(event)
    return by_phase


def ns(microseconds):
    return round(microseconds * 1000)


def test_any_run_exports_with_named_tracks_nested_slices_and_bound_flows(silo):
    silo.load(
        TINY,
        TINY_DAG,
        TINY_SPARK,
        RELAY,
        EXAMPLES / "eviction.tar.zst",
        EXAMPLES / "p5-cluster-rescue.tar.zst",
    )
    events = exported(silo, "*")
    tracks = collections.defaultdict(list)
    for each in events["X"]:
        tracks[each["pid"], each["tid"]].append((ns(each["ts"]), ns(each["ts"]) + ns(each["dur"])))
    named = {(each["pid"], each.get("tid")) for each in events["M"]}
    for (pid, tid), slices in tracks.items():
        assert {(pid, tid), (pid, None)} <= named
        assert not [(a, b) for a in slices for b in slices if a[0] < b[0] < a[1] < b[1]]
    starts = {each["id"]: each["ts"] for each in events["s"]}
    assert len(starts) == len(events["s"]) == len(events["f"]) > 40
    assert all(starts[each["id"]] <= each["ts"] for each in events["f"])
    for flow in events["s"] + events["f"]:
        assert any(
            start <= ns(flow["ts"]) <= end for start, end in tracks[flow["pid"], flow["tid"]]
        )


def test_a_workflow_exports_as_in_its_story(silo, tmp_path):
    silo.load(TINY)
    events = exported(silo, "tiny")
    assert [(e["ts"], e["dur"]) for e in events["X"] if e["name"] == "1"] == [(4e6, 5e6)]
    assert [e["ts"] for e in events["s"] + events["f"]] == [9e6 - 0.001, 24e6]

    silo.run("export", "tiny", "--to", "snailtrail", "-o", tmp_path / "t.msgpack")
    silo.load(tmp_path / "t.msgpack", "--strict")
    busy = {row["key"]: row["busy_s"] for row in silo.report("busy_shares", "t", by="activity")}
    # The four that ran take 7 s. The two that never said when they started count from dispatch.
    assert busy["Processing"] == 7 + 2 + 3


def test_slices_that_cross_are_exported_as_their_innermost_pieces(silo, tmp_path):
    load_events(
        silo,
        tmp_path,
        *({"ph": "X", "name": n, "ts": ts, "dur": 4} for n, ts in [("a", 0), ("b", 2)]),
    )
    pieces = [picked(each, "name", "ts", "dur") for each in exported(silo, "t")["X"]]
    assert pieces == [("a", 0, 2), ("b", 2, 2), ("b", 4, 2)]


def test_bytes_that_claim_to_be_a_huge_nested_array_are_no_trace(silo, tmp_path):
    (tmp_path / "noise.msgpack").write_bytes(b"\x91\xdd\xff\xff\xff\xff" * 20)
    assert "noise.msgpack" in silo.run("load", tmp_path / "noise.msgpack", status=1).stderr
