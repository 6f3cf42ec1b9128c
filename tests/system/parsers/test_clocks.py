"""Local times across a change of the clocks, logs with no zone, and absurd times."""
import json
import random
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from support.invariants import check_entities
from support.samples import EXAMPLES, FAULTS, TINY_KEPLER, TINY_SPARK, write

CHANGE = FAULTS / "clock-change"
EXECUTIONS = "SELECT execution_s FROM attempt JOIN task USING (run_id, task_id) ORDER BY ordinal"
NO_ZONE = "the time zone is unknown and UTC is assumed"


@pytest.mark.parametrize("is_zone_given", [True, False])
@pytest.mark.parametrize(
    "log, zone, lengths",
    [
        ("sacct.txt", "America/New_York", [1200, 4800, 2400]),
        ("nextflow.txt", "Europe/Berlin", [2399, 4799]),
    ],
)
def test_a_logged_duration_chooses_the_hour(silo, log, zone, lengths, is_zone_given):
    said = silo.run("load", CHANGE / log, "--strict", *["--tz", zone] * is_zone_given).stderr
    assert [length for length, in silo.sql(EXECUTIONS)] == lengths
    assert (NO_ZONE in said) != is_zone_given
    check_entities(silo)


def test_the_order_of_a_rows_times_chooses_the_hour(silo):
    """Job 50 runs from 02:50 in summer time to 02:10, and job 51 from 01:50 to 03:10."""
    silo.load(FAULTS / "slurm-dst", "--tz", "Europe/Berlin", "--strict")
    assert silo.sql(EXECUTIONS) == [(1200,), (8400,)]
    assert silo.value("SELECT outcome FROM run") == "succeeded"


def test_the_order_of_lines_chooses_the_hour(silo):
    silo.load(CHANGE / "render.log", "--formats", EXAMPLES / "formats", "--strict")
    assert silo.sql("SELECT ready_s, start_s, end_s FROM attempt ORDER BY 1") == [
        (0, 600, 1800),
        (2400, 3000, 5400),
    ]


@pytest.mark.parametrize("options", [["--tz", "Europe/Berlin"], []])
def test_kepler_runs_through_a_change(silo, options):
    silo.run("load", CHANGE / "kepler.sql", "--name", "night", *options)
    silo.run("load", TINY_KEPLER, "--name", "day")
    assert silo.summary("night")["makespan_s"] == 11
    figures = "actor", "duration_s", "delay_s", "token_duration_s"
    assert silo.columns("actor_firings", *figures, run="night") == silo.columns(
        "actor_firings", *figures, run="day"
    )


@pytest.mark.parametrize(
    "zone, evening",
    [
        ("America/Chicago", "2026-11-01T04:00Z"),
        ("Australia/Lord_Howe", "2026-04-04T12:00Z"),  # which steps by half an hour
        ("Europe/Dublin", "2026-10-24T22:00Z"),  # whose winter time counts as the exception
        ("Europe/Berlin", "2026-03-28T22:00Z"),
    ],
)
def test_a_night_of_jobs_keeps_its_lengths(silo, tmp_path, zone, evening):
    chance, start = random.Random(zone), datetime.fromisoformat(evening)
    lengths = [chance.randrange(60, 7200) for _ in range(300)]

    def reading(seconds):
        return f"{(start + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone)):%FT%T}"

    rows = [
        f"{n + 1}|COMPLETED|{reading(60 * n)}|{reading(60 * n + 5)}"
        f"|{reading(60 * n + 5 + length)}|{length}\n"
        for n, length in enumerate(lengths)
    ]
    table = "JobID|State|Submit|Start|End|ElapsedRaw\n" + "".join(rows)
    silo.load(write(tmp_path, {"sacct.txt": table}), "--tz", zone, "--strict")
    assert silo.sql("SELECT ready_s, end_s - start_s FROM attempt ORDER BY task_id") == [
        (60 * n, length) for n, length in enumerate(lengths)
    ]
    assert silo.value("SELECT extract(epoch FROM started_at)::bigint FROM run") == int(
        start.astimezone(timezone.utc).timestamp()
    )


def test_lines_out_of_order_on_another_night_change_no_clock(silo, tmp_path):
    log = "ts=2026-07-05T02:50:00 event=b\nts=2026-07-05T02:10:00 event=a\n"
    said = silo.run("load", write(tmp_path, {"x.bp": log})).stderr
    assert silo.summary()["makespan_s"] == 2400
    assert NO_ZONE in said and "change of the clocks" not in said


def test_taskvine_states_its_zone_from_7_17(silo):
    said = silo.run("load", FAULTS / "taskvine-zone-line" / "run").stderr
    assert silo.value("SELECT started_at::text FROM run") == "2026-07-01 10:00:00+00"
    assert "zone" not in said.replace("zone-line", "") and "7.17" not in said


@pytest.mark.parametrize("start_us", [1770109200000000, 86400e6])
@pytest.mark.parametrize("is_piped", [False, True])
def test_a_lost_stamp_does_not_stretch_a_trace(silo, tmp_path, start_us, is_piped):
    slices = [(0, 0), (start_us, 10), (start_us + 20, 80)]
    events = [dict(ph="X", name="k", pid=1, tid=1, ts=ts, dur=dur) for ts, dur in slices]
    path = write(tmp_path, {"t.json": json.dumps(events)}) / "t.json"
    with path.open() as trace:
        said = silo.run("load", "-" if is_piped else path, stdin=trace).stderr
    assert silo.summary()["makespan_s"] == 100e-6 and "absurdly far" in said


@pytest.mark.parametrize("absurd", ["1970-01-01T00:00:00", "2062-03-01T09:00:00"])
@pytest.mark.parametrize("column", [0, 1, 2])
def test_an_absurd_time_costs_its_cell(silo, tmp_path, absurd, column):
    times = ["2026-03-01T09:00:00", "2026-03-01T09:01:00", "2026-03-01T09:05:00"]
    spoiled = times[:column] + [absurd] + times[column + 1 :]
    table = f"JobID|State|Submit|Start|End\n1|FAILED|{'|'.join(spoiled)}\n"
    table += f"2|COMPLETED|{'|'.join(times)}\n"
    silo.run("load", write(tmp_path, {"sacct.txt": table}), "--tz", "UTC")
    assert silo.sql("SELECT makespan_s, outcome FROM run") == [(300, "failed")]
    assert silo.value("SELECT coalesce(max(execution_s), 0) FROM attempt") == 240
    check_entities(silo)


def test_an_absurd_end_of_an_engine_keeps_the_run_complete(silo, tmp_path):
    *lines, last = TINY_SPARK.read_text().splitlines()
    end = json.dumps({**json.loads(last), "Timestamp": 3_000_000_000_000})
    silo.run("load", write(tmp_path, {"app": "\n".join([*lines, end, ""])}))
    assert silo.sql("SELECT state, makespan_s < 60 FROM run") == [("complete", True)]
