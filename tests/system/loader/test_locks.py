"""Loads, removals and reports at the same time."""
import json
import shutil

import pytest

from support import invariants
from support.harness import finish, holding, picked, wait_until, waiting
from support.samples import TINY, copy_vine_run, first_lines, write, write_vine_chain


def queued(silo, *commands):
    """Starts the commands in order behind a stored run's lock, and then lets them all go."""
    processes = []
    with holding(silo, "SELECT lock_run(owner, uid) FROM run"):
        for command in commands:
            processes.append(silo.start(*command, "--format", "csv"))
            wait_until(lambda: waiting(silo) == len(processes))
    return [finish(process).stdout.split(",")[-1].strip() for process in processes]


@pytest.fixture
def early(silo, tmp_path):
    silo.load(
        copy_vine_run(TINY, tmp_path / "tiny", ["transactions"], transactions=first_lines(20))
    )
    return silo


def test_two_replacements_store_each_event_once(early):
    assert queued(early, ["load", TINY], ["load", TINY]) == ["replaced", "unchanged"]
    invariants.check_entities(early)


def test_a_removal_behind_a_replacement_leaves_no_orphans(early):
    assert queued(early, ["load", TINY], ["rm", "tiny", "--yes"], ["db", "rebuild"]) == [
        "replaced",
        "removed",
        "gone",
    ]
    assert early.value("SELECT count(*) FROM run") == 0
    invariants.check_entities(early)


def test_a_load_behind_a_removal_starts_afresh(early):
    assert queued(early, ["rm", "tiny", "--yes"], ["load", TINY]) == ["removed", "loaded"]
    invariants.check_entities(early)


def test_one_runs_lock_does_not_hold_up_another(early, tmp_path):
    with holding(early, "SELECT erase_run(run_id, 'contents') FROM run"):
        assert early.load(write_vine_chain(tmp_path / "other", 5)) == [("other", "loaded")]
        assert early.summary("tiny")["tasks"] == 4


def test_many_loads_at_once(silo, tmp_path):
    runs = [write_vine_chain(tmp_path / str(pid) / "run", 200, pid) for pid in range(1, 5)]
    for load in [silo.start("load", run) for run in runs * 2]:
        finish(load)
    assert silo.sql("SELECT name, tasks FROM run JOIN run_summary USING (run_id) ORDER BY 1") == [
        (name, 200) for name in ("run", "run-2", "run-3", "run-4")
    ]
    invariants.check_entities(silo)


def test_one_run_loaded_eight_times_at_once(silo, tmp_path):
    run = write_vine_chain(tmp_path / "run", 500)
    loads = [silo.start("load", run, "--format", "csv") for _ in range(8)]
    told = sorted(finish(load).stdout.splitlines()[1] for load in loads)
    assert told == ["1,run,loaded"] + ["1,run,unchanged"] * 7
    invariants.check_entities(silo)


def test_jobs_load_each_run_once(silo, tmp_path):
    for pid in range(1, 10):
        write_vine_chain(tmp_path / "all" / f"run{pid}", pid, pid)
    for pid in (8, 9):
        shutil.make_archive(tmp_path / "all" / f"run{pid}", "zip", tmp_path / "all" / f"run{pid}")
        shutil.rmtree(tmp_path / "all" / f"run{pid}")
    write(tmp_path / "all", {"notes.txt": "no log", "cut.zip": "PK\3\4" + "x" * 99})
    packed = shutil.make_archive(tmp_path / "packed", "tar", tmp_path / "all")
    for path, action in ((tmp_path / "all", "loaded"), (packed, "unchanged")):
        result = silo.run("load", path, "--jobs", 3, "--format", "json", status=1)
        assert sorted(picked(row, "name", "action") for row in json.loads(result.stdout)) == [
            (f"run{pid}", action) for pid in range(1, 10)
        ]
        assert result.stderr.count("cannot unpack") == 1
    assert "passed over 1 file " in silo.run("load", tmp_path / "all", "-j3", status=1).stderr
    assert silo.value("SELECT sum(tasks) FROM run_summary") == 45
    invariants.check_entities(silo)
    assert "from 1 to 64" in silo.run("load", packed, "--jobs", 0, status=2).stderr


@pytest.mark.parametrize("change", ["rm", "reload"])
def test_a_report_on_several_runs_sees_one_snapshot(silo, tmp_path, change):
    silo.load(write_vine_chain(tmp_path / "a", 2, 1), write_vine_chain(tmp_path / "b", 3, 2))
    (tmp_path / "slow.sql").write_text(
        "SELECT (SELECT count(*) FROM task WHERE run_id = :run_id) AS n FROM pg_advisory_lock(7)"
    )
    with holding(silo, "SELECT pg_advisory_lock(7)"):
        report = silo.start(
            "report", "slow", "--queries", tmp_path, "--run", "*", "--format", "csv"
        )
        wait_until(lambda: waiting(silo) == 1)
        longer = write_vine_chain(tmp_path / "b", 9, 2)
        silo.run(*(["rm", "b", "--yes"] if change == "rm" else ["load", longer]))
    assert finish(report).stdout == "run,n\na,2\nb,3\n"
    assert silo.value("SELECT count(*) FROM task") == {"rm": 2, "reload": 11}[change]


@pytest.mark.parametrize(
    "lock, command",
    [
        ("LOCK TABLE run", ["runs"]),
        ("LOCK TABLE event", ["sql", "SELECT count(*) FROM event"]),
        ("SELECT lock_run(owner, uid) FROM run", ["load", TINY]),
    ],
)
def test_a_command_says_who_holds_a_lock_and_gives_up(early, lock, command):
    role = early.value("SELECT session_user")
    with early.connection() as holder:
        holder.cursor().execute(f"SET application_name = notebook; {lock}")
        named = f"held by {role} (notebook, process {holder.get_backend_pid()})"
        told = early.but(RUNSILO_LOCK_TIMEOUT="2.5").run(*command, status=1).stderr
    assert f"waiting up to 2.5 s for a lock that is {named}" in told
    assert f"gave up waiting for a lock that is {named}" in told
