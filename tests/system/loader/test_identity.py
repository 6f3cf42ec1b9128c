"""Which logs are of one run, and which account of a run stays."""
import itertools
import json
import shutil
import signal
import subprocess

import pytest

from support import calls, invariants
from support.harness import Runsilo, finish, wait_until
from support.samples import EXAMPLES, LOOP, TINY, TINY_DAG, TINY_KEPLER, TINY_SPARK
from support.samples import copy_vine_run, copy_without, first_lines, unpack, write
from support.samples import write_vine_chain

VINE_LOGS = ("transactions", "debug", "taskgraph")
SACCT_HEADER = "JobID|JobName|State|ExitCode|Submit|Start|End|NodeList\n"


def sacct(*jobs):
    """Each job is (id, state, the minute at which it ended or None)."""
    return SACCT_HEADER + "".join(
        f"{job}|align|{state}|0:0|2026-01-01T00:00:00|2026-01-01T00:00:10|"
        + (f"2026-01-01T00:{minute:02}:00" if minute else "Unknown")
        + "|n1\n"
        for job, state, minute in jobs
    )


RUNNING = sacct((1, "COMPLETED", 10), (2, "RUNNING", None))
FINISHED = sacct((1, "COMPLETED", 10), (2, "COMPLETED", 20))


def chrome(starts_us, names=0, **members):
    """A slice of 50 microseconds at each start, after as many events that name a thread."""
    events = [
        {"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": f"worker {tid}"}}
        for tid in range(names)
    ]
    events += [
        {"ph": "X", "name": "f", "pid": 1, "tid": 0, "ts": us, "dur": 50} for us in starts_us
    ]
    return json.dumps({**members, "traceEvents": events})


def actions(silo, *arguments):
    return [action for _, action in silo.load(*arguments)]


def events_of(silo):
    return dict(silo.sql("SELECT name, events FROM run"))


# ---- Different runs ----


def test_another_run_at_a_followed_path_is_a_new_run(silo, tmp_path):
    run = copy_vine_run(TINY, tmp_path / "run", ["transactions"], transactions=first_lines(30))
    silo.load(run, "--tag", "paper=fig3")
    before = events_of(silo)["run"]
    follower = silo.start("load", "--follow", run)
    wait_until(lambda: silo.value("SELECT state FROM run") == "live")
    follower.kill()
    follower.wait()

    assert silo.load(write_vine_chain(run, 3, pid=5)) == [("run-2", "loaded")]
    assert silo.sql("SELECT name, state, tags FROM run ORDER BY run_id") == [
        ("run", "incomplete", {"paper": "fig3"}),
        ("run-2", "complete", {}),
    ]
    assert events_of(silo)["run"] == before


def test_another_table_at_a_followed_path_is_a_new_run(silo, samples, tmp_path):
    given, trace = samples / "faults" / "store-follow-replaces", tmp_path / "trace.txt"
    shutil.copyfile(given / "first.txt", trace)
    follower = silo.start("load", "--follow", trace)
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    follower.send_signal(signal.SIGINT)
    finish(follower, -signal.SIGINT)
    shutil.copyfile(given / "second.txt", trace)
    assert silo.load(trace) == [("trace-2", "loaded")]
    assert silo.sql("SELECT to_char(started_at, 'Mon') FROM run ORDER BY run_id") == [
        ("Mar",),
        ("Jun",),
    ]


@pytest.mark.parametrize("shared_slices", [0, 20_000])
def test_traces_with_a_long_common_start(silo, tmp_path, shared_slices):
    start = list(range(100, 100 * shared_slices + 100, 100))
    days = {"monday": (3, 1), "tuesday": (4, 2), "wednesday": (5, 2)}
    texts = {
        f"{day}.json": chrome(start + [number * 10**9 + 100 * n for n in range(count)], 15_000)
        for day, (number, count) in days.items()
    }
    assert silo.load(write(tmp_path, texts)) == [(day, "loaded") for day in days]
    assert silo.load(tmp_path) == [(day, "unchanged") for day in days]
    assert silo.sql("SELECT count(*) FROM activity GROUP BY run_id ORDER BY run_id") == [
        (shared_slices + count,) for _, count in days.values()
    ]


def test_dumps_that_overlap_are_both_kept(silo, tmp_path):
    silo.load(write(tmp_path, {"jobs.txt": FINISHED}))
    later = sacct((2, "COMPLETED", 20), (3, "COMPLETED", 30), (4, "COMPLETED", 40))
    assert silo.load(write(tmp_path, {"jobs.txt": later})) == [("jobs-2", "loaded")]


@pytest.mark.parametrize("steps", [["start"], ["start", "end"]], ids=["running", "finished"])
def test_a_rotated_log_of_one_workflow_loses_nothing(silo, tmp_path, steps):
    def lines(numbers):
        return "".join(
            f"ts={number} event=sum.{step} xwf.id=w task.id=t{number}\n"
            for number in numbers
            for step in steps
        )

    silo.load(write(tmp_path, {"run.bp": lines(range(1, 4))}))
    assert actions(silo, write(tmp_path, {"run.bp": lines(range(4, 20))})) == ["loaded"]
    assert silo.value("SELECT count(*) FROM attempt") == 19


def test_a_debug_log_that_gains_a_second_manager(silo, tmp_path):
    def with_second(text):
        return text + text.replace("[77]", "[78]").replace("2023/11/14", "2023/11/15")

    silo.load(copy_vine_run(TINY, tmp_path / "run", ["debug"]))
    reused = copy_vine_run(TINY, tmp_path / "run", ["debug"], debug=with_second)
    assert silo.load(reused) == [("run-2", "loaded")]


HOUR_US = 3600 * 10**6


@pytest.mark.parametrize(
    "starts_us, states_rank, runs",
    [
        ({8: HOUR_US, 16: 9 * HOUR_US}, False, 2),
        ({0: HOUR_US, 1: 9 * HOUR_US}, True, 2),
        ({4: 100, 8: 101, 16: 102}, False, 3),  # a sweep whose clocks all start at 0
        ({8: 100, 16: 101}, True, 1),
        ({1: 100, 2: 2 * 10**6}, False, 1),
        ({0: 100, 1: 101, 2: HOUR_US, 3: HOUR_US + 1}, False, 2),
    ],
)
def test_files_are_ranks_only_if_their_content_agrees(silo, tmp_path, starts_us, states_rank, runs):
    for rank, start_us in starts_us.items():
        members = {"distributedInfo": {"backend": "nccl", "rank": rank}} if states_rank else {}
        write(tmp_path, {f"lora_rank{rank}.json": chrome([start_us], **members)})
    assert actions(silo, tmp_path) == ["loaded"] * runs
    assert silo.value("SELECT count(*) FROM activity") == len(starts_us)


# ---- One run ----


def test_a_table_that_is_dumped_again(silo, tmp_path):
    silo.load(write(tmp_path / "a", {"jobs.txt": RUNNING}), "--tag", "site=lab")
    assert silo.load(write(tmp_path / "b", {"later.txt": FINISHED})) == [("jobs", "replaced")]
    assert silo.load(tmp_path / "a") == [("jobs", "kept")]
    assert silo.sql("SELECT run_id, outcome, tags FROM run") == [(1, "succeeded", {"site": "lab"})]
    invariants.check_entities(silo)


def test_a_later_dump_that_is_smaller(silo, tmp_path):
    done = [(job, "COMPLETED", 10) for job in range(1, 15_000)]
    silo.load(write(tmp_path, {"jobs.txt": sacct(*done, (15_000, "COMPLETING", None))}))
    later = sacct(*done, (15_000, "FAILED", 20)).replace("|align|", "|a|")
    assert actions(silo, write(tmp_path, {"jobs.txt": later})) == ["replaced"]
    assert silo.summary()["failed"] == 1


def test_two_dumps_loaded_at_once_are_one_run(silo, tmp_path):
    write(tmp_path, {"early.txt": RUNNING, "late.txt": FINISHED})
    for load in [silo.start("load", tmp_path / name) for name in ("early.txt", "late.txt") * 3]:
        finish(load)
    assert silo.sql("SELECT outcome FROM run") == [("succeeded",)]
    invariants.check_entities(silo)


def test_a_closed_trace_that_is_written_again(silo, tmp_path):
    silo.load(write(tmp_path, {"t.json": chrome([100, 200])}))
    assert actions(silo, write(tmp_path, {"t.json": chrome([100, 200, 300])})) == ["replaced"]
    assert actions(silo, write(tmp_path, {"t.json": chrome([100])})) == ["kept"]
    assert silo.value("SELECT count(*) FROM activity") == 3


def test_a_rank_that_is_written_late(silo, tmp_path):
    silo.load(write(tmp_path, {"job-rank1.json": chrome([101])}))
    assert actions(silo, write(tmp_path, {"job-rank0.json": chrome([100])})) == ["replaced"]


def test_the_same_logs_compressed_or_exported(silo, tmp_path):
    silo.load(write(tmp_path / "plain", {"jobs.txt": FINISHED}), TINY)
    subprocess.run(["gzip", tmp_path / "plain" / "jobs.txt"], check=True)
    silo.run("export", "*", "--to", "bp", "-o", tmp_path / "all.bp")
    assert actions(silo, tmp_path / "plain", tmp_path / "all.bp") == ["unchanged"] * 3


def check_gain_and_loss(silo, some, whole):
    """All the logs replace some of them, and some never replace all."""
    silo.load(whole, "--name", "reference")
    expected = silo.value("SELECT events FROM run")
    silo.run("rm", "*", "--yes")
    assert actions(silo, some) + actions(silo, whole) == ["loaded", "replaced"]
    assert actions(silo, some) in (["kept"], ["unchanged"])
    assert list(events_of(silo).values()) == [expected]


@pytest.mark.parametrize("logs", [*itertools.combinations(VINE_LOGS, 2), *zip(VINE_LOGS)], ids=str)
def test_a_taskvine_run_that_gains_logs(silo, tmp_path, logs):
    whole = unpack(EXAMPLES / "eviction.tar.zst", tmp_path)
    check_gain_and_loss(silo, copy_vine_run(whole, tmp_path / "some", logs), whole)


@pytest.mark.parametrize(
    "missing",
    ["jobstate.log", "*.dag", "*.nodes.log", "*.dagman.out", "jobstate.log *.dag *.dagman.out"],
)
def test_a_dagman_run_that_gains_logs(silo, tmp_path, missing):
    whole = unpack(EXAMPLES / "diamond-scripts.tar.zst", tmp_path)
    check_gain_and_loss(silo, copy_without(whole, tmp_path / "some", *missing.split()), whole)


@pytest.mark.parametrize("missing", ["braindump.yml", "00", "jobstate.log"])
def test_a_pegasus_run_that_gains_logs(silo, tmp_path, missing):
    check_gain_and_loss(silo, copy_without(TINY_DAG, tmp_path / "some", missing), TINY_DAG)


def test_a_tau_profile_that_gains_its_trace_and_then_anothers(silo, samples, tmp_path):
    def add(path):
        return shutil.copytree(samples / "tau" / path, tmp_path / "out", dirs_exist_ok=True)

    assert actions(silo, add("heat-a/profile")) == ["loaded"]
    assert actions(silo, add("heat-a/trace")) == ["replaced"]
    assert actions(silo, samples / "tau" / "heat-a" / "profile") == ["kept"]
    assert actions(silo, add("heat-b/profile")) == ["unchanged", "loaded"]


def test_a_run_that_loses_a_log_while_another_grows(silo, tmp_path):
    whole = unpack(EXAMPLES / "mapreduce.tar.zst", tmp_path)
    halves = {log: lambda text: text[: len(text) // 2] for log in VINE_LOGS}
    silo.load(copy_vine_run(whole, tmp_path / "early", **halves))
    late = copy_vine_run(whole, tmp_path / "late", ["transactions", "taskgraph"])
    assert actions(silo, late) + actions(silo, tmp_path / "early") == ["replaced", "kept"]
    assert silo.summary()["state"] == "complete"


@pytest.mark.parametrize("log", [TINY_SPARK, LOOP], ids=lambda log: log.name)
def test_a_followed_log_that_is_truncated_keeps_its_run(silo, tmp_path, log):
    lines = log.read_text().splitlines(keepends=True)
    path = write(tmp_path, {log.name: "".join(lines[:-3])}) / log.name
    follower = silo.start("load", "--follow", path, "--idle", "2")
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    before = events_of(silo)
    path.write_text("".join(lines[:8]))
    assert "truncated or rotated" in finish(follower).stderr
    assert events_of(silo) == before and silo.value("SELECT state FROM run") != "live"


def test_a_backup_and_a_stored_run_keep_the_fuller(silo, cluster, tmp_path):
    early = copy_vine_run(TINY, tmp_path / "early", ["transactions"], transactions=first_lines(20))
    silo.load(early, write(tmp_path / "b", {"jobs.txt": FINISHED}), "--tag", "here=1")
    with cluster.database() as url:
        other = Runsilo(RUNSILO_DB=url)
        other.load(TINY, write(tmp_path / "a", {"jobs.txt": RUNNING}), "--tag", "there=1")
        other.run("db", "backup", tmp_path / "backup")
    restored = silo.rows("db", "restore", tmp_path / "backup")
    assert [tuple(row.values()) for row in restored] == [
        (1, "early", "replaced"),
        (2, "jobs", "kept"),
    ]
    assert silo.summary("early")["attempts"] == 6 and silo.summary("jobs")["succeeded"] == 2
    assert silo.value("SELECT tags FROM run WHERE run_id = 1") == {"here": 1, "there": 1}
    invariants.check_entities(silo)


# ---- Parsed or derived anew ----


def start_of(silo):
    return silo.value("SELECT to_char(min(started_at), 'DD HH24:MI') FROM run")


def test_another_zone_replaces_a_run_and_then_stays(silo, tmp_path):
    silo.load(write(tmp_path, {"jobs.txt": RUNNING}))
    assert actions(silo, tmp_path, "--tz", "Asia/Tokyo") == ["replaced"]
    assert start_of(silo) == "31 15:00"
    assert (
        actions(silo, tmp_path, "--tz", "Asia/Tokyo") + actions(silo, tmp_path) == ["unchanged"] * 2
    )
    assert actions(silo, write(tmp_path, {"jobs.txt": FINISHED})) == ["replaced"]
    assert start_of(silo) == "31 15:00"


def test_another_zone_replaces_a_run_of_a_database(silo):
    silo.load(TINY_KEPLER)
    assert actions(silo, TINY_KEPLER, "--tz", "+02:00") == ["replaced"]
    assert actions(silo, TINY_KEPLER) == ["unchanged"]
    assert start_of(silo) == "05 10:00"


@pytest.mark.parametrize(
    "recorded, action",
    [
        ("parser_version = '0.1.9 0123'", "replaced"),
        ("parser_version = NULL, logs = NULL, known_as = '{}'", "replaced"),
        ("parser_version = '99.0.0 0123'", "unchanged"),
    ],
)
def test_a_newer_parser_replaces_a_run(silo, tmp_path, recorded, action):
    logs = [TINY, TINY_DAG, LOOP, write(tmp_path, {"jobs.txt": FINISHED})]
    silo.load(*logs)
    # As though that parser had made up events.
    silo.run("sql", f"UPDATE run SET {recorded}, events = events + 9")
    assert actions(silo, *logs) == [action] * 4
    assert actions(silo, *logs) == ["unchanged"] * 4


def test_force_replaces_even_a_fuller_run(silo, tmp_path):
    silo.load(TINY, "--tag", "a=1")
    assert silo.load(TINY, "--force") == [("tiny", "replaced")]
    early = copy_vine_run(TINY, tmp_path / "early", ["transactions"], transactions=first_lines(20))
    assert silo.load(early, "--force") == [("tiny", "replaced")]
    assert silo.sql("SELECT run_id, state, tags FROM run") == [(1, "incomplete", {"a": 1})]
    assert silo.load(write_vine_chain(early, 2, pid=9), "--force") == [("early", "loaded")]


def test_a_pipe_of_a_stored_trace(silo):
    text = calls.chrome(calls.simulate(1, 40)[0])

    def piped(text, *options):
        load = silo.start("load", "-", "--format", "csv", *options, stdin=subprocess.PIPE)
        return load.communicate(text)[0].split(",")[-1].strip()

    assert [piped(text, "--keep", "anomalies"), piped(text), piped(text)] == [
        "loaded",
        "replaced",
        "unchanged",
    ]


def test_entities_that_other_sql_derived_are_derived_again(silo):
    silo.load(TINY)
    before = silo.all_reports("tiny")
    with silo.connection() as connection:
        connection.cursor().execute("DELETE FROM edge; UPDATE run SET derived_by = 'old'; COMMIT")
    assert "deriving the entities of 1 run again" in silo.run("runs").stderr
    assert silo.run("runs").stderr == "" and silo.all_reports("tiny") == before
