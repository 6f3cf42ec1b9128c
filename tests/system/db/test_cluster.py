"""The embedded cluster, and the format version of any warehouse."""
import os
import shutil
import stat
import tempfile
from pathlib import Path

import psycopg2
import pytest

from support.harness import BINARY, ROOT, Runsilo, finish, wait_until
from support.samples import TINY
from support.web import free_port

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


def state(silo):
    return silo.rows("db", "status")[0]["state"]


def test_the_life_of_an_embedded_cluster(embedded, tmp_path):
    # The user's settings for other servers must not lead it astray.
    silo = embedded().but(PGHOST="/nonexistent", PGPORT="1", PGUSER="x", PGSERVICE="y", PGDATA="/z")
    assert state(silo) == "absent" and not (tmp_path / "home").exists()
    for load in [silo.start("load", TINY) for _ in range(3)]:  # they race to create it
        finish(load)
    assert silo.rows("db", "status")[0]["runs"] == 1
    assert silo.value("SHOW listen_addresses") == ""
    assert stat.S_IMODE((tmp_path / "home" / "cluster").stat().st_mode) == 0o700
    psycopg2.connect(silo.run("db", "url").stdout.strip()).close()
    assert silo.run("psql", "-Atc", "SELECT name FROM run").stdout == "tiny\n"

    assert "has stopped" in silo.run("db", "stop").stderr
    assert state(silo) == "stopped"
    assert "was not running" in silo.run("db", "stop").stderr
    assert silo.summary()["tasks"] == 4


def test_a_long_and_awkward_home(embedded, tmp_path):
    silo = embedded(tmp_path / ("x" * 110) / 'it\'s, "é" $HOME')
    assert silo.load(TINY) == [("tiny", "loaded")]
    psycopg2.connect(silo.run("db", "url").stdout.strip()).close()


def test_another_hosts_lease_is_respected(embedded, tmp_path):
    silo = embedded()
    silo.run("db", "start")
    silo.run("db", "stop")
    lease = tmp_path / "home" / "lease"
    lease.write_text("login2\n")
    for command in (["runs"], ["db", "start"], ["db", "stop"], ["db", "status"]):
        assert "is in use on the host login2" in silo.run(*command, status=1).stderr
    lease.unlink()

    # Nor is a cluster ever made anew because the version that made it has gone.
    version = tmp_path / "home/cluster/data/PG_VERSION"
    original = version.read_text()
    version.write_text("99\n")
    assert "made by PostgreSQL 99, which was not found" in silo.run("runs", status=1).stderr
    version.write_text(original)
    silo.run("runs")


def test_no_server_programs(embedded, tmp_path):
    result = embedded().but(RUNSILO_PG_BIN=str(tmp_path)).run("load", TINY, status=1)
    assert "found no PostgreSQL server" in result.stderr and "conda-forge" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="the whole suite is already run by an ordinary user")
def test_an_ordinary_user():
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        shutil.copy(BINARY, home)
        shutil.copytree(TINY, home / "tiny")
        shutil.chown(home, "nobody")
        silo = Runsilo(HOME=name, RUNSILO_HOME="", XDG_DATA_HOME="")
        as_nobody = dict(binary=home / "runsilo", user="nobody", extra_groups=[], cwd=home)
        try:
            silo.run("load", "tiny", **as_nobody)
            assert silo.rows("runs", **as_nobody)[0]["owner"] == "nobody"
            assert (home / ".local/share/runsilo/cluster/data").is_dir()
        finally:
            silo.run("db", "stop", **as_nobody)


def test_start_and_stop_are_not_for_other_servers(silo):
    assert "is for the embedded database" in silo.run("db", "stop", status=2).stderr


def test_a_server_that_cannot_be_reached(silo):
    result = silo.run("--db", "host=/nonexistent", "runs", status=1)
    assert "cannot connect to the database" in result.stderr and "/nonexistent" in result.stderr


def test_a_database_with_other_tables_is_left_as_it_was(cluster):
    with cluster.database("") as url:
        silo = Runsilo(RUNSILO_DB=url)
        with silo.connection() as connection:
            cursor = connection.cursor()
            cursor.execute("CREATE TABLE event (id integer); COMMIT")
            assert "a database of its own" in silo.run("runs", status=1).stderr
            cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            assert cursor.fetchall() == [("event",)]


def test_parsers_and_the_database_know_the_same_kinds(silo):
    in_c = [
        line.split('"')[1]
        for line in (ROOT / "parsers" / "api" / "tuple.h").read_text().splitlines()
        if line.lstrip().startswith("X(")
    ]
    assert {kind for (kind,) in silo.sql("SELECT unnest(enum_range(NULL::event_kind))")} == set(
        in_c
    )


def test_the_embedded_database_limits_temporary_files(embedded):
    silo = embedded()
    silo.run("db", "start")
    limit = "SELECT setting::bigint FROM pg_settings WHERE name = 'temp_file_limit'"
    assert 1 << 20 <= silo.value(limit) <= 20 << 20  # in kB

    silo.run(
        "psql", "-c", "ALTER SYSTEM SET temp_file_limit = '1MB'", "-c", "SELECT pg_reload_conf()"
    )
    wait_until(lambda: silo.value(limit) == 1024)
    told = silo.run("sql", "SELECT count(*) FROM generate_series(1, 1000000)", status=1).stderr
    assert "exceeds temp_file_limit" in told and "keeps a query from filling the disk" in told


def test_a_query_ends_when_runsilo_is_killed(silo):
    sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    asking = silo.start("sql", "SELECT pg_sleep(600)")
    wait_until(lambda: silo.value(sleeping) == 1)
    asking.kill()
    wait_until(lambda: silo.value(sleeping) == 0)


@pytest.mark.parametrize("encoding", ["LATIN1", "LATIN2", "EUC_JP", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused(cluster, encoding):
    with cluster.database(f"ENCODING '{encoding}' TEMPLATE template0") as url:
        told = Runsilo(RUNSILO_DB=url).run("load", TINY, status=1).stderr
    assert f"has the encoding {encoding}, and runsilo needs UTF8" in told
    assert "CREATE DATABASE NAME ENCODING 'UTF8'" in told


def test_a_database_with_no_schema_public_is_told_what_to_run(cluster):
    with cluster.database("") as url:
        silo = Runsilo(RUNSILO_DB=url)
        with silo.connection() as connection:
            connection.cursor().execute("DROP SCHEMA public; COMMIT")
            told = silo.run("load", TINY, status=1).stderr
            assert "has no schema public" in told
            connection.cursor().execute(told.split("owner run: ")[1].splitlines()[0] + "; COMMIT")
        assert silo.load(TINY) == [("tiny", "loaded")]


@pytest.mark.skipif(not PGBOUNCER, reason="no pgbouncer")
def test_a_pooler_works_in_session_mode_and_is_refused_in_transaction_mode(embedded, tmp_path):
    admin, port, pool_port = embedded(), free_port(), free_port()
    admin.run("db", "start", "--listen", f"127.0.0.1:{port}")
    password = admin.rows("db", "adduser", "ana")[0]["password"]
    server = f"host=127.0.0.1 port={port} dbname=runsilo user=ana password={password}"
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as settings:
        settings.write(
            f"[databases]\nsession = {server} pool_mode=session\n"
            f"transaction = {server} pool_mode=transaction\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {pool_port}\n"
            "unix_socket_dir =\nauth_type = any\n"
        )
        settings.flush()
        os.chmod(settings.name, 0o644)
        account = {"user": "nobody"} if os.geteuid() == 0 else {}
        pooler = Runsilo().start(settings.name, binary=PGBOUNCER, **account)
        while "process up" not in (line := pooler.stderr.readline()):
            assert line

    def through(pool):
        return Runsilo(RUNSILO_DB=f"postgresql://ana@127.0.0.1:{pool_port}/{pool}")

    assert through("session").load(TINY) == [("tiny", "loaded")]
    assert through("session").summary()["tasks"] == 4
    for _ in range(2):
        told = through("transaction").run("runs", status=1).stderr
        assert "pooler in transaction mode" in told and "pool_mode = session" in told
