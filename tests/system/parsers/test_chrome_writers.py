"""What the writers of Chrome traces put in them beside plain slices."""
import json

import pytest

from support.invariants import check_entities, check_reports
from support.samples import DATA, FAULTS, write


def profile_us(silo):
    rows = silo.columns("function_profile", "function", "exclusive_s")
    return {function: round(seconds * 1e6) for function, seconds in rows}


def load_events(silo, folder, *events):
    trace = json.dumps([{"pid": 1, "tid": 1, **event} for event in events])
    silo.load(write(folder, {"t.json": trace}) / "t.json", "--strict")


@pytest.mark.parametrize(
    "case, profile",
    [
        ("clang-totals", {"Frontend": 600, "Backend": 370, "ExecuteCompiler": 30}),
        ("clang19-source-events", {"Source": 500, "Frontend": 100}),
        ("kineto-profiler-span", {"aten::mm": 900, "aten::relu": 100}),
        ("end-name", {"solve": 50, "main": 27, "load": 20, "save": 3}),
        ("unescaped-name/backslash.json", {"c": 70, "pkg\\core\\util.py(3): f": 20, "a": 10}),
        ("unescaped-name/control.json", {"c": 70, "cfg.py(0): \x01\x1f": 20, "a": 10}),
    ],
)
def test_a_writers_habits_leave_the_profile_right(silo, case, profile):
    assert "warning" not in silo.run("load", FAULTS / f"chrome-{case}", "--strict").stderr
    assert profile_us(silo) == profile
    assert silo.summary()["workers"] == 1
    check_entities(silo)
    check_reports(silo)


def test_clangs_headers_nest_although_the_inner_is_written_first(silo, tmp_path):
    def source(start, end):
        return [
            dict(ph=ph, ts=ts, cat="Source", name="Source", id=0)
            for ph, ts in zip("be", (start, end))
        ]

    load_events(silo, tmp_path, *source(10, 30), *source(30, 40), *source(10, 90))
    assert silo.sql("SELECT end_ns - start_ns, caller FROM activity ORDER BY ordinal") == [
        (80_000, None),
        (20_000, 1),
        (10_000, 1),
    ]


def test_names_are_mended_across_the_blocks_of_a_large_file(silo, tmp_path):
    event = '{"ph":"X","pid":1,"tid":1,"ts":%d,"dur":1,"name":"a\\core\\test \\"%d\\""}'
    trace = "[" + ",".join(event % (n + 1, n % 2) for n in range(40_000)) + "]"
    silo.load(write(tmp_path, {"t.json": trace}), "--strict")
    assert profile_us(silo) == {'a\\core\\test "0"': 20_000, 'a\\core\\test "1"': 20_000}


def test_counters_of_one_name_differ_by_id(silo):
    silo.load(FAULTS / "chrome-counter-id")
    assert silo.columns("counter_summary", "counter", "mean") == [
        ("queue[in].n", 1),
        ("queue[out].n", 100),
    ]


def test_flows_of_one_id_differ_by_name(silo):
    silo.load(FAULTS / "chrome-flow-name")
    assert silo.sql("SELECT send_ns, receive_ns FROM message ORDER BY 1") == [
        (90_000, 300_000),
        (190_000, 400_000),
    ]


def test_async_events_are_stored_and_are_no_work(silo, tmp_path):
    load_events(
        silo,
        tmp_path,
        dict(ph="X", name="main", ts=1, dur=99),
        dict(ph="e", name="fetch", cat="net", id=1, ts=50, tid=2, args={"status": 200}),
        dict(ph="b", name="fetch", cat="net", id=1, ts=10, args={"url": "/a"}),
        dict(ph="b", name="fetch", cat="net", id=2, ts=20),
        dict(ph="S", name="old", cat="net", id=1, ts=30),
        dict(ph="F", name="old", cat="net", id=1, ts=35),
    )
    spans = "SELECT name, end_ns - start_ns, args FROM activity WHERE lane_id IS NULL"
    assert silo.sql(spans + " ORDER BY start_ns") == [
        ("fetch", 40_000, {"url": "/a", "status": 200}),
        ("fetch", None, None),
        ("old", 5_000, None),
    ]
    assert profile_us(silo) == {"main": 99}
    check_reports(silo)


def test_async_ends_without_starts_are_marks(silo, tmp_path):
    ends = [dict(ph="e", name="fetch", cat="net", id=number, ts=number) for number in (1, 2, 3)]
    load_events(silo, tmp_path, *ends)
    assert silo.sql("SELECT time_ns FROM event WHERE kind = 'mark' ORDER BY 1") == [
        (1000,),
        (2000,),
        (3000,),
    ]


def test_args_are_stored_and_survive_an_export(silo, tmp_path):
    args = {"External id": 7, "ts": "noon", "dims": [[2, 3]], "at": 2**60, "api_token": "made-up"}
    load_events(
        silo,
        tmp_path,
        dict(ph="B", name="f", ts=1, args=args),
        dict(ph="E", ts=2, args={"ok": True}),
    )
    silo.run("export", "t", "--to", "bp", "-o", tmp_path / "t.bp")
    silo.run("rm", "--yes", "t")
    silo.load(tmp_path / "t.bp")
    assert silo.value("SELECT args FROM activity") == {
        "External id": 7,
        "ts": "noon",
        "dims": "[[2,3]]",
        "at": str(2**60),
        "api_token": "***",
        "ok": "true",
    }


def test_a_tensorflow_timeline_has_a_profile_of_its_ops(silo):
    timeline = DATA / "tensorflow" / "timeline.json"
    totals = {}
    for event in json.loads(timeline.read_text())["traceEvents"]:
        if event.get("cat") == "Op":
            totals[event["args"]["op"]] = totals.get(event["args"]["op"], 0) + event["dur"]
    silo.load(timeline)
    assert profile_us(silo) == totals != {}
    check_reports(silo)
