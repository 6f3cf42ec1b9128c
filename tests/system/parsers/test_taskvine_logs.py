"""TaskVine logs of our own, as they are and altered in the ways that real ones differ."""
import datetime
import gzip
import re

import pytest
from pytest import approx

from support import invariants
from support.harness import picked
from support.samples import (
    ASSORTED,
    EXAMPLES,
    FAULTS,
    TINY,
    copy_vine_run,
    first_lines,
    read_csv,
    unpack,
    write,
)

ATTEMPTS = """
    SELECT task.name, try, ready_s, sent_s, start_s, end_s, reported_s, attempt.done_s, outcome,
        reason, exit_code
    FROM task JOIN attempt USING (run_id, task_id) WHERE run_id = {} ORDER BY ordinal, try"""


def assert_reads_like_tiny(silo, copy):
    silo.load(TINY, "--name", "plain")
    silo.load(copy, "--name", "copy", "--strict")
    assert silo.all_reports("copy") == silo.all_reports("plain")


def test_a_real_run_matches_what_the_api_returned(silo):
    silo.load(ASSORTED, "--strict")
    invariants.check_entities(silo)
    assert (
        silo.sql(
            """
        SELECT task.name, category, host, exit_code, coalesce(execution_s, 0) AS execution_s
        FROM task JOIN attempt USING (run_id, task_id) JOIN worker USING (run_id, worker_id)
        WHERE try = tries ORDER BY ordinal"""
        )
        == [
            (
                row["task_id"],
                row["category"],
                row["worker_host"],
                int(row["exit_code"]),
                int(row["execute_last_us"]) / 1e6,
            )
            for row in read_csv(ASSORTED / "truth.csv")
        ]
    )
    # transactions calls the idle worker's leaving a FAILURE.
    assert [picked(row, "host", "leave_reason") for row in silo.report("worker_lifetime")] == [
        ("idler", "idle"),
        ("stayer", "released"),
    ]
    # A 70,000 B download; a folder of 300 + 400 B and a buffer of 50; a folder of 11 + 22.
    assert picked(
        silo.report("file_transferred_size")[-1],
        "from_url_bytes",
        "from_manager_bytes",
        "to_manager_bytes",
    ) == (70000, 750, 33)
    assert (
        silo.sql("SELECT endpoint FROM transfer WHERE error LIKE '%Failed to connect%'")
        == [("http://127.0.0.1:8322",)] * 2
    )


def test_secrets_are_not_kept(silo):
    assert len(re.findall("SECRET|hunter2", (ASSORTED / "vine-logs" / "debug").read_text())) > 2
    assert not re.findall("SECRET|hunter2", silo.run("parse", ASSORTED).stdout)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip("\n"),
        lambda text: text + "\0" * 4096,
        lambda text: "\n" + text.replace("(1)\n", "(1)\n\n") + " \n\n",
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["crlf", "bom", "no final newline", "nuls at the end", "blank lines", "gzip"],
)
def test_how_a_file_is_saved_changes_nothing(silo, tmp_path, change):
    assert_reads_like_tiny(
        silo, copy_vine_run(TINY, tmp_path, transactions=change, debug=change, taskgraph=change)
    )


def test_a_debug_log_padded_with_spaces_keeps_its_commands(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, debug=lambda text: text.replace("\n", "  \n")))
    assert silo.value("SELECT trim(command) FROM task WHERE name = '1'") == "./make"


def shift_debug(minutes, from_second=0):
    """Moves the local clock, from that second of the run on."""
    form = "%Y/%m/%d %H:%M:%S"
    step_at = datetime.datetime(2023, 11, 14, 23, 13, 20) + datetime.timedelta(seconds=from_second)

    def shift(match):
        time = datetime.datetime.strptime(match[0], form)
        return (time + datetime.timedelta(minutes=minutes * (time >= step_at))).strftime(form)

    return lambda text: re.sub(r"(?m)^.{19}", shift, text)


# At 11 the first line after the step is a request for a file, which transactions does not have.
ZONES = [(-60 - 8 * 60, 0), (-60 + 5 * 60 + 45, 0), (13 * 60, 0), (60, 11), (-60, 11), (-30, 15)]


@pytest.mark.parametrize("minutes, from_second", ZONES)
def test_any_zone_and_a_daylight_saving_step(silo, tmp_path, minutes, from_second):
    assert_reads_like_tiny(
        silo, copy_vine_run(TINY, tmp_path, debug=shift_debug(minutes, from_second))
    )


@pytest.mark.parametrize("minutes, from_second", ZONES)
def test_debug_alone_finds_its_zone_from_the_workers(silo, tmp_path, minutes, from_second):
    alone = copy_vine_run(TINY, tmp_path, ["debug"], debug=shift_debug(minutes, from_second))
    silo.load(TINY)
    silo.load(alone, "--name", "alone")
    assert silo.sql("SELECT DISTINCT origin_ns, makespan_s FROM run") == [
        (1700000000 * 10**9, 32)
    ]
    # It gives no exit code for a cancelled task.
    assert [row[:-1] for row in silo.sql(ATTEMPTS.format(2))] == [
        row[:-1] for row in silo.sql(ATTEMPTS.format(1))
    ]


def test_debug_alone_with_no_workers_time_says_so_and_takes_tz(silo, tmp_path):
    copy = copy_vine_run(TINY, tmp_path, ["debug"], debug=first_lines(6))
    assert "UTC is assumed; give --tz" in silo.run("load", copy, "--name", "guess").stderr
    for zone in ("Europe/Berlin", "+01:00"):
        assert "assumed" not in silo.run("load", copy, "--name", zone, "--tz", zone).stderr
    assert silo.sql("SELECT origin_ns / 1000000000 - 1700000000 FROM run ORDER BY run_id") == [
        (3600,),
        (0,),
        (0,),
    ]


def test_a_worker_whose_clock_is_an_hour_ahead(silo, tmp_path):
    def ahead(text):
        return re.sub(r'(time_worker_\w+":\[)(\d+)', lambda m: f"{m[1]}{int(m[2]) + 3600}", text)

    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=ahead))
    # Task 5 starts 1 s after dispatch and is reported as it ends, and no task starts sooner: so
    # the clock is 3600 to 3601 s ahead, and the middle is taken.
    assert silo.sql("SELECT start_s, end_s FROM attempt WHERE start_s IS NOT NULL ORDER BY 2") == [
        (5.5, 6.5),
        (5.5, 7.5),
        (20.5, 21.5),
        (24.5, 27.5),
    ]


@pytest.mark.parametrize(
    "form", [r"complete \1 \2 \3 \4", r"result \1 \3 \4"], ids=["7.12 to 7.14", "7.10 and 7.11"]
)
def test_older_forms_of_a_completion(silo, tmp_path, form):
    def older(text):
        changed, count = re.subn(r"complete (\d+ \d+ \d+) (\d+) (\d+ \d+) \d+ (\d+)", form, text)
        assert count == 5
        return changed

    assert_reads_like_tiny(silo, copy_vine_run(TINY, tmp_path, debug=older))


def test_a_later_version_loads_with_a_warning(silo, tmp_path):
    """From 7.17 a worker also confirms a file that the manager has put, which moves nothing."""

    def debug(text):
        echo = r"\1rx from alpha (10.0.0.1:1001): cache-update file-meta-in 1 0 1024 0 1 {} X\n"
        text = re.sub(
            r"(?m)^(.{22} vine_manager\[77\]vine: )Task 1 .* to RUNNING.*\n",
            r"\g<0>" + echo.format(1700000004000000),
            text,
        )
        return text.replace("7.16.4", "7.18.1")

    def transactions(text):
        echo = (
            "1700000005000000 77 WORKER worker-aa CACHE_UPDATE file-meta-in 1024 1 1700000004000000"
        )
        return re.sub(r".*TASK 1 RUNNING.*\n", rf"\g<0>{echo}\n", text)

    copy = copy_vine_run(TINY, tmp_path / "all", debug=debug, transactions=transactions)
    assert "TaskVine 7.18.1 wrote these logs" in silo.run("load", copy, "--dry-run").stderr
    assert_reads_like_tiny(silo, copy)
    silo.load(copy_vine_run(copy, tmp_path / "one", ["transactions"]), "--name", "one")
    assert silo.report("file_transferred_size", "one")[-1]["total_bytes"] == 4608


def test_without_debug_storage_is_refused_and_not_guessed(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, ["transactions", "taskgraph"]))
    result = silo.run("report", "worker_storage_consumption", "--format", "json")
    assert result.stdout == "[]\n"
    assert "there is no debug log" in result.stderr
    assert silo.summary()["recovery_tasks"] == 1
    assert silo.report("file_created_size")[-1]["created_bytes"] == 2560


def test_without_a_graph_dependencies_are_unknown_and_not_zero(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"]))
    assert {row["dependencies"] for row in silo.report("task_dependencies")} == {None}
    assert {row["dependents"] for row in silo.report("task_dependents")} == {None}


def test_a_taskgraph_alone_gives_the_graph(silo, tmp_path):
    assert (
        "only a taskgraph" in silo.run("load", copy_vine_run(TINY, tmp_path, ["taskgraph"])).stderr
    )
    assert [row["dependencies"] for row in silo.report("task_dependencies")] == [0, 1, 0, 0]
    assert picked(silo.summary(), "tasks", "makespan_s", "state") == (4, None, "incomplete")


def test_a_debug_of_another_manager_is_not_used(silo, tmp_path):
    copy = copy_vine_run(TINY, tmp_path, debug=lambda text: text.replace("[77]", "[78]"))
    assert "does not hold the start of this manager" in silo.run("load", copy).stderr
    assert picked(silo.summary(), "tasks", "attempts") == (4, 6)


def test_two_managers_of_one_process_are_told_apart(silo, tmp_path):
    """The first ran a quarter of an hour and one second before, which no zone explains."""

    def doubled(text):
        return text.replace("23:13:", "22:58:").replace(":20.00", ":19.00") + text

    assert_reads_like_tiny(silo, copy_vine_run(TINY, tmp_path, debug=doubled))


@pytest.mark.parametrize("log", ["transactions", "debug", "taskgraph"])
def test_any_one_log_may_stop_anywhere(silo, tmp_path, log):
    size = (TINY / "vine-logs" / log).stat().st_size
    for number, cut in enumerate(range(size // 40, size, size // 40)):

        def restamp(text, number=number):
            return re.sub(r"\b77\b", str(100 + number), text)

        edits = {name: restamp for name in ("transactions", "debug", "taskgraph")}
        edits[log] = lambda text: restamp(text[:cut])
        copy_vine_run(TINY, tmp_path / f"cut{cut}", **edits)
    silo.load(tmp_path)
    invariants.check_entities(silo)
    invariants.check_reports(silo)
    # The other two logs have all that these totals need.
    assert {
        picked(row, "tasks", "succeeded", "attempts", "failed_attempts", "recovery_tasks", "state")
        for row in silo.report("summary", "*")
    } == {(4, 2, 6, 3, 1, "complete")}
    assert (
        silo.sql(
            """SELECT DISTINCT sum(size_bytes) FROM transfer
        WHERE error IS NULL AND end_s IS NOT NULL GROUP BY run_id"""
        )
        == [(4608,)]
    )


def test_open_intervals_stay_open(silo, tmp_path):
    def until(mark):
        return lambda text: text[: text.index("\n", text.index(mark)) + 1]

    silo.load(
        copy_vine_run(
            TINY,
            tmp_path,
            ["transactions", "debug"],
            transactions=until("1700000016000000"),
            debug=until("23:13:36.00 vine_manager[77]vine: Task 2"),
        )
    )
    assert silo.sql("SELECT state, outcome, makespan_s FROM run") == [("incomplete", None, 16)]
    assert silo.sql("SELECT start_s FROM transfer WHERE end_s IS NULL") == [(15,)]
    assert silo.sql("SELECT add_s FROM replica WHERE drop_s IS NULL") == [(8.5,)]
    assert [picked(row, "leave_s", "lifetime_s") for row in silo.report("worker_lifetime")] == [
        (None, 14),
        (None, 13),
    ]


def test_bad_lines_are_named_counted_and_kept(silo, tmp_path):
    bad = [
        "garbage",
        "1700000001000000 77 TASK 9 SLEEPING",
        "1700000001000000 77 TASK 9 DONE SUCCESS x",
    ]
    copy = copy_vine_run(
        TINY,
        tmp_path,
        transactions=lambda text: text.replace("\n", "\n" + "\n".join(bad) + "\n", 1),
        debug=lambda text: text.encode().replace(
            b"to READY (1)\n", b"to READY (1)\ncaf\xe9\0!\n", 1
        ),
    )
    result = silo.run("load", copy)
    assert (
        f"{copy}/vine-logs/transactions:4: line skipped: expected TASK n DONE result exit_code"
        in result.stderr
    )
    assert silo.sql("SELECT file, line, content FROM load_problem ORDER BY 1 DESC, 2") == [
        *(("vine-logs/transactions", number, line) for number, line in enumerate(bad, 2)),
        ("vine-logs/debug", 4, r"caf\xe9\x00!"),
    ]
    assert picked(silo.summary(), "tasks", "attempts", "skipped_lines") == (4, 6, 4)


def test_a_worker_that_connects_twice_is_two_workers(silo, tmp_path):
    def again(text):
        stay = ["CONNECTION 10.0.0.2:1002", "DISCONNECTION IDLE_OUT"]
        lines = "".join(
            f"170000003{n}500000 77 WORKER worker-bb {what}\n" for n, what in enumerate(stay)
        )
        return text.replace("1700000031000000", lines + "1700000031000000")

    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=again))
    assert [picked(row, "worker", "leave_reason") for row in silo.report("worker_lifetime")] == [
        ("10.0.0.1:1001", "released"),
        ("10.0.0.2:1002", "lost"),
        ("10.0.0.2:1002#2", "idle"),
    ]


def test_a_finished_try_stays_so_when_its_task_is_queued_again_at_the_end(silo, tmp_path):
    def again(text):
        ready = "1700000031500000 77 TASK 2 READY use FIRST_RESOURCES 1 {}\n"
        return text.replace("1700000032000000 77 MANAGER", ready + "1700000032000000 77 MANAGER")

    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=again))
    assert (
        silo.sql(
            """
        SELECT try, ready_s, outcome = 'succeeded' AS succeeded
        FROM task JOIN attempt USING (run_id, task_id)
        WHERE task.name = '2' AND attempt.done_s = 30"""
        )
        == [(3, 18, True)]
    )


def test_events_point_to_their_lines(silo, tmp_path):
    run = unpack(EXAMPLES / "diamond.tar.zst", tmp_path)
    silo.load(run)
    [(file, line, duration)] = silo.sql(
        """
        SELECT log.value, line, execution_s FROM event JOIN attempt ON task = task_id
        JOIN ident AS task ON task.id = event.task JOIN ident AS log ON log.id = event.file
        WHERE kind = 'attempt.start' AND task.value = '5'"""
    )
    assert "TASK 5 RETRIEVED" in (run / file).read_text().splitlines()[line - 1]
    assert duration == approx(3.044464)


def test_a_log_of_spring_2023(silo):
    silo.run("load", FAULTS / "taskvine-early-transactions", "--strict")
    assert picked(silo.summary(), "tasks", "succeeded", "workers") == (2, 2, 1)


def test_a_log_of_january_2023(silo, tmp_path):
    records = [
        "MANAGER START",
        "TASK 1 WAITING my stage FIRST_RESOURCES {}",
        "WORKER worker-a 192.0.2.5:4000  CONNECTION",
        "WORKER (null) CACHE-UPDATE . 14.5 -16.2",
        "TRANSFER INPUT 1 0 2.000000 0.500000 query.file",
        'TASK 1 RUNNING 192.0.2.5:4000  FIRST_RESOURCES {"cores":[2,"cores"]}',
        "TASK 1 WAITING_RETRIEVAL 192.0.2.5:4000 ",
        "TASK 1 RETRIEVED SUCCESS  0  {} {}",
        "TASK 1 DONE SUCCESS  0  {} {}",
        "WORKER worker-a 192.0.2.5:4000  DISCONNECTION EXPLICIT",
        "MANAGER END",
    ]
    legend = "# time manager_pid TASK task_id WAITING_RETRIEVAL worker_address\n"
    lines = [f"{1674073100 + n}000000 7 {record}\n" for n, record in enumerate(records)]
    silo.run("load", write(tmp_path, {"tr.log": legend + "".join(lines)}), "--strict")
    assert silo.sql("SELECT category, state FROM task") == [("my stage", "succeeded")]
    assert silo.sql("SELECT join_s, leave_s FROM worker") == [(2, 9)]
    assert silo.sql("SELECT size_bytes, start_s, end_s FROM transfer") == [(2 * 2**20, 3.5, 4)]
