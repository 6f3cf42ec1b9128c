"""Loads, removals and reports at the same time, by one user and by several."""
import contextlib

import pytest

from support import invariants
from support.harness import Runsilo, finish, wait_until
from support.samples import TINY, copy_vine_run, first_lines, write_vine_chain


def waiting(silo):
    return silo.value("SELECT count(*) FROM pg_locks WHERE NOT granted")


@contextlib.contextmanager
def holding(silo, statement):
    with silo.connection() as connection:
        connection.cursor().execute(statement)
        yield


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


def test_a_report_on_several_runs_sees_one_snapshot(silo, tmp_path):
    silo.load(write_vine_chain(tmp_path / "a", 2, 1), write_vine_chain(tmp_path / "b", 3, 2))
    (tmp_path / "slow.sql").write_text(
        "SELECT (SELECT count(*) FROM task WHERE run_id = :run_id) AS n FROM pg_advisory_lock(7)"
    )
    with holding(silo, "SELECT pg_advisory_lock(7)"):
        report = silo.start(
            "report", "slow", "--queries", tmp_path, "--run", "*", "--format", "csv"
        )
        wait_until(lambda: waiting(silo) == 1)
        silo.run("rm", "b", "--yes")
    assert finish(report).stdout == "run,n\na,2\nb,3\n"


@pytest.fixture(scope="module")
def roles(cluster):
    for role in ("alice", "bob", "carol"):
        cluster.execute(f"CREATE ROLE {role} LOGIN")


@pytest.fixture
def lab(cluster, roles):
    """An empty database of alice's, in which bob may create too and carol may only connect."""
    with cluster.database("OWNER alice") as url:
        admin = Runsilo(RUNSILO_DB=url)
        with admin.connection() as connection:
            connection.cursor().execute(
                """REVOKE CREATE ON SCHEMA public FROM PUBLIC;
                GRANT CREATE ON SCHEMA public TO alice, bob; COMMIT"""
            )
        yield [admin.as_role(role) for role in ("alice", "bob", "carol")]


def test_two_users_create_the_warehouse_and_load_at_once(lab, tmp_path):
    alice, bob, carol = lab
    runs = [write_vine_chain(tmp_path / f"run{pid}", 100, pid) for pid in (1, 2)]
    for load in [user.start("load", run) for run in runs for user in (alice, bob)]:
        finish(load)
    assert carol.sql("SELECT owner, name FROM run ORDER BY 1, 2") == [
        (owner, name) for owner in ("alice", "bob") for name in ("run1", "run2")
    ]
    invariants.check_entities(carol)
    invariants.check_reports(carol)


def test_names_mean_ones_own_runs_first(lab, tmp_path):
    alice, bob, carol = lab
    alice.load(write_vine_chain(tmp_path / "a" / "exp", 2, 1))
    bob.load(write_vine_chain(tmp_path / "b" / "exp", 3, 2))
    assert [user.summary("exp")["tasks"] for user in (alice, bob)] == [2, 3]
    assert alice.summary("bob:exp")["tasks"] == 3
    assert [row["run"] for row in alice.report("summary", "*:exp")] == ["exp", "bob:exp"]
    assert "say OWNER:exp" in carol.run("report", "summary", "--run", "exp", status=1).stderr


def test_only_the_owner_changes_a_run(lab):
    alice, bob, _ = lab
    alice.load(TINY)
    bob.load(TINY)
    for command in (
        ["rm", "alice:tiny", "--yes"],
        ["tag", "id:1", "a=b"],
        ["db", "rebuild", "id:1"],
    ):
        assert "alice:tiny is not yours" in bob.run(*command, status=1).stderr
    assert "belongs to alice" in bob.run("sql", "SELECT erase_run(1, 'all')", status=1).stderr
    assert "permission denied" in bob.run("sql", "DELETE FROM event", status=1).stderr
    assert "UPDATE 0" in bob.run("sql", "UPDATE run SET name = 'x' WHERE run_id = 1").stderr
    bob.run("tag", "tiny", "a=b")
    bob.run("db", "rebuild")
    bob.run("rm", "*", "--yes")
    assert bob.sql("SELECT owner, name, tags FROM run") == [("alice", "tiny", {})]


def test_a_reader_is_told_how_to_be_let_in(lab):
    alice, _, carol = lab
    assert "GRANT CREATE ON SCHEMA public TO carol" in carol.run("runs", status=1).stderr
    alice.run("runs")
    statement = "select allow_loading('carol')"
    assert (
        f'ask alice to run: runsilo sql "{statement}"' in carol.run("load", TINY, status=1).stderr
    )
    carol.run("sql", statement, status=1)
    alice.run("sql", statement)
    assert carol.load(TINY) == [("tiny", "loaded")]
