"""The SQL console can read the warehouse, and do nothing else."""
import contextlib
import http.client
import json
from urllib.parse import urlsplit

import pytest

from support.harness import Runsilo, wait_until
from support.samples import TINY
from support.web import TOKEN, serving

ACTIVE = """SELECT count(*) FROM pg_stat_activity
    WHERE usename = 'runsilo_console' AND state = 'active'"""


@pytest.fixture(scope="module")
def console(cluster):
    """With a login of its own, as the embedded database gets."""
    cluster.execute("DROP ROLE IF EXISTS runsilo_console; CREATE ROLE runsilo_console LOGIN")
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(TINY)
        reader = f"{url}&user=runsilo_console"
        with serving(silo, "--console-db", reader, "--console-timeout", "1.5") as client:
            client.silo = silo
            yield client


def test_rows_come_with_the_kinds_of_their_columns(console):
    assert console.sql("SELECT name, makespan_s, NULL::integer AS none FROM run;").json == {
        "columns": [
            {"name": "name", "kind": "text"},
            {"name": "makespan_s", "kind": "number"},
            {"name": "none", "kind": "number"},
        ],
        "rows": [["tiny", 32, None]],
        "cut": None,
    }
    assert console.sql("SELECT '=1+1' AS a", "?format=csv").text == "a\n'=1+1\n"


def test_an_error_has_its_position(console):
    reply = console.sql("SELECT 'é', nope FROM run")
    assert reply.status == 400 and reply.json["position"] == 13 and "nope" in reply.json["error"]
    assert "expected a body" in console.ask("/api/sql", "SELECT 1").json["error"]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM task",
        "COMMIT; DELETE FROM task",
        "SET TRANSACTION READ WRITE; DELETE FROM task",
        "WITH gone AS (DELETE FROM task RETURNING 1) SELECT count(*) FROM gone",
        "DO $$ BEGIN COMMIT; DELETE FROM task; END $$",
        "SELECT set_config('transaction_read_only', 'off', false)",
        "SELECT set_config('role', (SELECT owner::text FROM run), false)",
        "SELECT set_config('session_authorization', (SELECT owner::text FROM run), false)",
        "CREATE TEMPORARY TABLE mine (a integer)",
        "ALTER ROLE runsilo_console PASSWORD 'mine'",
        "SELECT pg_read_file('postgresql.conf')",
        "SELECT pg_ls_dir('.')",
        "SELECT lo_import('postgresql.conf')",
        "COPY task TO PROGRAM 'true'",
        "COPY task TO STDOUT",
    ],
)
def test_it_cannot_write_or_read_the_servers_files(console, statement):
    assert console.sql(statement).status == 400
    assert console.silo.value("SELECT count(*) FROM task") == 5


def test_one_request_leaves_nothing_for_the_next(console):
    for statement in ("COMMIT", "SET search_path = nowhere", "SELECT pg_advisory_lock(1)"):
        assert console.sql(statement).status == 200
    assert console.sql("SELECT count(*) FROM task").json["rows"] == [[5]]
    wait_until(lambda: console.silo.value("SELECT pg_try_advisory_lock(1)"))


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT set_config('statement_timeout', '0', false), pg_sleep(600)",
        """DO $$ BEGIN LOOP
            BEGIN PERFORM pg_sleep(600); EXCEPTION WHEN query_canceled THEN NULL; END;
        END LOOP; END $$""",
    ],
)
def test_nothing_outlives_the_deadline(console, statement):
    assert "deadline of 1.5 s" in console.sql(statement).json["error"]
    wait_until(lambda: console.silo.value(ACTIVE) == 0)


def test_caps_are_reported(console):
    whole, many = (console.sql(f"SELECT generate_series(1, {n})").json for n in (10_000, 10**9))
    assert (len(whole["rows"]), whole["cut"]) == (10_000, None)
    assert (len(many["rows"]), many["cut"]) == (10_000, "rows")
    assert console.sql("SELECT repeat('x', 1000000), generate_series(1, 99)").json["cut"] == "bytes"
    assert "cap of 8 MiB" in console.sql("SELECT repeat('x', 20000000)").json["error"]


def test_with_a_login_that_can_write_it_is_off_and_says_how_to_turn_it_on(silo):
    with serving(silo) as client:
        reply = client.sql("SELECT 1")
        assert reply.status == 403 and "--console-db" in reply.json["hint"]
        assert "can do more than read" in client.ask("/api/schema").json["off_because"]


def test_the_embedded_database_gets_its_login_by_itself(embedded):
    with serving(embedded()) as client:
        assert client.sql("SELECT current_user").json["rows"] == [["runsilo_console"]]


@pytest.mark.parametrize(
    "statement, rows",
    [
        ("-- a note\nSHOW TimeZone;", [["UTC"]]),
        ("SELECT 1 AS a, 2 AS a; -- the same name twice", [[1, 2]]),
        ("VALUES (2), (3), (1) ORDER BY 1 DESC -- to the end of the line", [[3], [2], [1]]),
        ("SELECT 1 AS sent, ';' AS given", [[1, ";"]]),
        ("EXPLAIN (COSTS off) SELECT 1", [["Result"]]),
    ],
)
def test_statements_of_every_form_that_reads(console, statement, rows):
    assert console.sql(statement).json["rows"] == rows


def test_a_row_too_large_is_stopped_in_the_database(console):
    reply = console.sql("SELECT repeat('x', n) FROM (VALUES (1), (20000000)) AS sizes (n)").json
    assert (reply["rows"], reply["cut"]) == ([["x"]], "bytes")


def test_memory_and_temporary_files_are_limited_in_the_database(embedded):
    with serving(embedded(), "--console-timeout", "100") as client:
        hungry = "SELECT length(string_agg(repeat('x', 1e6::int), '')) FROM generate_series(1, 900)"
        assert client.sql(hungry).json["error"] == "out of memory"
        spilling = "SELECT repeat(n::text, 300) FROM generate_series(1e5::int, 4e5::int) AS n"
        reply = client.sql(f"{spilling} ORDER BY 1 DESC").json
        assert "temp_file_limit" in reply["error"] and "console's limit" in reply["hint"]


def test_a_statement_ends_although_serve_is_killed(console):
    silo = console.silo
    reader = f"{silo.url}&user=runsilo_console"
    server = silo.start(
        "serve", "--port", 0, "--token", TOKEN, "--console-db", reader, "--console-timeout", 3
    )
    port = urlsplit(server.stdout.readline()).port
    stubborn = "SELECT set_config('client_connection_check_interval', '0', false), pg_sleep(600)"
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as line:
        line.request("POST", f"/api/sql?token={TOKEN}", json.dumps({"sql": stubborn}))
        wait_until(lambda: silo.value(f"{ACTIVE} AND wait_event = 'PgSleep'") == 1)
        server.kill()
    wait_until(lambda: silo.value(ACTIVE) == 0)
