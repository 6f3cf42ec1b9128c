"""A warehouse of several people: on a server of theirs, and on the embedded one."""
import socket

import pytest

from support import invariants
from support.harness import Runsilo, finish
from support.samples import TINY, write_vine_chain
from support.web import free_port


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
    for run_id in (1, 99):
        forged = f"INSERT INTO edge VALUES ({run_id}, 1, 2)"
        assert f"id {run_id} is not yours" in bob.run("sql", forged, status=1).stderr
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


def test_the_embedded_database_as_a_server(embedded, tmp_path):
    admin, port = embedded(), free_port()

    def login(name, password):
        url = f"postgresql://{name}@127.0.0.1:{port}/runsilo"
        return Runsilo(RUNSILO_DB=url, PGPASSWORD=password)

    def added(name, *options):
        [row] = admin.rows("db", "adduser", name, *options)
        assert (row["host"], row["port"], row["database"]) == ("127.0.0.1", str(port), "runsilo")
        return login(name, row["password"])

    admin.run("db", "start", "--listen", f"127.0.0.1:{port}")
    ana, ben, guest = added("ana"), added("ben"), added("guest", "--read-only")
    ana.load(write_vine_chain(tmp_path / "a" / "experiment1", 2, 1))
    ben.load(write_vine_chain(tmp_path / "b" / "experiment1", 3, 2))
    assert [user.summary("experiment1")["tasks"] for user in (ana, ben)] == [2, 3]
    assert "is not yours" in ben.run("rm", "ana:experiment1", "--yes", status=1).stderr
    assert "may read this warehouse but not load" in guest.run("load", TINY, status=1).stderr
    assert "permission denied" in ana.run("db", "adduser", "eve", status=1).stderr
    for name in ("ana", admin.value("SELECT session_user"), "runsilo_console"):
        assert "authentication failed" in login(name, "x").run("runs", status=1).stderr

    # It listens after a restart too, and a user who is added again has new rights.
    admin.run("db", "stop")
    admin.run("db", "start")
    assert guest.summary("ben:experiment1")["tasks"] == 3
    assert (
        "may only read" in added("ana", "--read-only").run("rm", "id:1", "--yes", status=1).stderr
    )
    assert "authentication failed" in ana.run("runs", status=1).stderr

    # An address that cannot be had leaves it as it was.
    with socket.create_server(("127.0.0.1", 0)) as taken:
        admin.run("db", "start", "--listen", f"127.0.0.1:{taken.getsockname()[1]}", status=1)
    assert len(guest.rows("runs")) == 2
    admin.run("db", "start", "--listen", "none")
    assert "cannot connect" in guest.run("runs", status=1).stderr
    assert "takes HOST:PORT" in admin.run("db", "start", "--listen", "5433", status=2).stderr


def test_listening_beyond_loopback_is_encrypted(embedded):
    admin, port = embedded(), free_port()
    assert "over TLS only" in admin.run("db", "start", "--listen", f"0.0.0.0:{port}").stderr
    [login] = admin.rows("db", "adduser", "ana")
    ana = Runsilo(
        RUNSILO_DB=f"postgresql://ana@127.0.0.1:{port}/runsilo", PGPASSWORD=login["password"]
    )
    assert ana.value("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    assert "no encryption" in ana.but(PGSSLMODE="disable").run("runs", status=1).stderr


def test_nobody_changes_anothers_results_through_a_run_of_their_own(lab, tmp_path):
    alice, bob, _ = lab
    alice.load(TINY)
    bob.load(TINY)
    for statement, told in [
        ("UPDATE run SET parent_run_id = 1 WHERE run_id = 2", "parent_has_the_same_owner"),
        ("UPDATE run SET run_id = 3 WHERE run_id = 2", "permission denied"),
        ("UPDATE run SET owner = 'alice' WHERE run_id = 2", "permission denied"),
        (
            """INSERT INTO run SELECT (jsonb_populate_record(run, '{"run_id": 3, "name": "x"}')).*
            FROM run WHERE run_id = 2""",
            "id 3 is not yours",
        ),
    ]:
        assert told in bob.run("sql", statement, status=1).stderr

    # Rows that were left at the next id, while that was still possible, join no run.
    alice.run("sql", "INSERT INTO edge VALUES (3, 1, 2)")
    assert alice.rows("load", write_vine_chain(tmp_path / "next", 2))[0]["id"] == 4
