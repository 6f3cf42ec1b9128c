"""Who the server answers, and how it stands up to its surroundings."""
import contextlib
import os
import re
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.harness import BINARY, Runsilo, wait_until
from support.samples import TINY, TINY_DAG, copy_vine_run, first_lines, write
from support.web import TOKEN, Client, free_port, serving

HEADER = "-- ---\n-- title: Mine\n-- params: {run_id: {type: run}}\n%s-- ---\n"


@pytest.fixture(scope="module")
def server(cluster):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(TINY)
        silo.load(TINY_DAG, "--name", "dag", "--tag", "size=3")
        with serving(silo, "--allow-host", "lab.example.org") as client:
            yield client


def test_it_prints_its_address_and_the_tunnel(server):
    port = server.port
    assert server.printed[0] == f"http://127.0.0.1:{port}/?token={TOKEN}\n"
    assert f"ssh -L {port}:127.0.0.1:{port} " in server.printed[1]


def test_the_routes_of_the_contract(server):
    runs = server.ask("/api/runs").json
    assert [(run["name"], run["system"], run["tags"]) for run in runs] == [
        ("tiny", "taskvine", {}),
        ("dag", "pegasus", {"size": 3}),
    ]
    assert "task_concurrency" in [query["name"] for query in server.ask("/api/queries").json]
    rows = server.query("worker_lifetime", run="tiny", format="csv")
    assert rows.headers["Content-Type"].startswith("text/csv")
    assert rows.text.splitlines()[1].startswith("alpha:1001,alpha,2,2,31,29,released")


@pytest.mark.parametrize("path", ["/", "/app.js", "/api/runs", "/api/query/summary?run=tiny"])
@pytest.mark.parametrize("given", [None, "Bearer wrong", f"Bearer {TOKEN}{TOKEN}", "Bearer"])
def test_nothing_is_answered_without_the_token(server, path, given):
    reply = server.ask(path, Authorization=given)
    assert reply.status == 401 and "tiny" not in reply.text


def test_the_token_in_the_address_becomes_a_cookie_for_the_page_alone(server):
    given = server.ask(f"/api/runs?token={TOKEN}", Authorization=None).headers["Set-Cookie"]
    assert "HttpOnly" in given and "SameSite" in given
    cookie = given.split(";")[0]
    for site, status in [("same-origin", 200), ("same-site", 401), ("cross-site", 401)]:
        reply = server.ask("/api/runs", Authorization=None, Cookie=cookie, Sec_Fetch_Site=site)
        assert reply.status == status


@pytest.mark.parametrize(
    "header, value, status",
    [
        ("Host", "other.example", 403),
        ("Host", "localhost.other.example", 403),
        ("Host", "localhost:1@other.example", 403),
        ("Host", "localhost:8000", 200),
        ("Host", "LAB.example.org", 200),
        ("Origin", "https://other.example", 403),
        ("Origin", "null", 403),
        ("Origin", "http://localhost:8000", 200),
        ("Origin", "https://lab.example.org", 200),
    ],
)
def test_hosts_and_origins(server, header, value, status):
    assert server.ask("/api/runs", **{header: value}).status == status


def test_an_oversized_request_is_refused(server):
    reply = server.sql("SELECT 1" + " " * 300_000)
    assert reply.status == 413 and "256 KiB" in reply.json["error"]
    assert server.ask("/api/runs?run=" + "x" * 70_000).status in (413, 414, 431)
    assert server.ask("/api/runs").status == 200


@pytest.mark.parametrize(
    "path, status, told",
    [
        ("/api/query/sumary?run=tiny", 404, "summary"),
        ("/api/query/summary?run=tinny", 404, "tiny"),
        ("/api/query/summary?run=tiny&width=wide", 400, "width must be a whole number"),
        ("/api/query/summary?run=tiny&from=1);--", 400, "from must be a number"),
        ("/api/query/summary?run=tiny&p=nope=1", 400, "nope"),
        ("/api/query/summary?run=tiny&format=xml", 400, "format is csv or json"),
        ("/api/query/summary?run=tiny&view=table&sort=x%22y", 400, "no column"),
        ("/api/sql", 405, "method"),
        ("/../Makefile", 404, "no such page"),
    ],
)
def test_mistakes(server, path, status, told):
    reply = server.ask(path)
    assert reply.status == status and told in reply.text


def test_replies_are_compressed_and_carry_a_strict_policy(server):
    reply = server.ask("/api/queries", Accept_Encoding="gzip")
    assert reply.headers["Content-Encoding"] == "gzip" and len(reply.json) > 21
    policy = reply.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_taken_port_gives_way_to_a_later_one(silo):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with serving(silo, port=port) as client:
            assert port < client.port < port + 20 and client.ask("/api/runs").json == []


def test_behind_a_proxy_the_base_may_be_kept_or_taken_off(silo):
    with serving(silo, "--base-url", "https://lab.example.org/runs/") as client:
        assert f"https://lab.example.org/runs/?token={TOKEN}\n" in client.printed
        assert client.ask("").headers["Location"] == "/runs/"
        for each in (client, Client(client.port)):
            assert each.ask("/api/runs", Host="lab.example.org").json == []


def test_a_users_query_and_dashboard_appear_while_it_serves(silo, tmp_path):
    silo.load(TINY)
    chart = "-- chart: {type: line, x: n, y: square}\n"
    with serving(silo, "--queries", tmp_path) as client:
        assert client.query("squares").status == 404
        squares = HEADER % chart + "SELECT n, %s AS square FROM generate_series(1, 2) n;"
        write(tmp_path, {"squares.sql": squares % "n * n", "mine.yaml": "panels: [squares]"})
        [series] = client.chart("squares")["series"]
        assert [(row[0], row[3]) for row in series["bins"]] == [(1, 1), (2, 4)]
        assert client.ask("/api/dashboards").json[-1]["spec"] == {"panels": ["squares"]}

        write(tmp_path, {"squares.sql": squares % "-n", "mine.yaml": "panels: ["})
        assert client.chart("squares")["series"][0]["bins"][1][3] == -2
        assert re.search(r"mine\.yaml:\d", client.ask("/api/dashboards").json[-1]["error"])


def test_a_repeat_comes_from_the_cache_until_the_run_is_reloaded(silo, tmp_path):
    silo.load(
        copy_vine_run(TINY, tmp_path / "tiny", ["transactions"], transactions=first_lines(24))
    )
    with serving(silo) as client:
        first, second = (client.query("task_execution_time") for _ in range(2))
        assert silo.load(TINY) == [("tiny", "replaced")]
        third = client.query("task_execution_time")
    assert [each.headers["X-Runsilo-Cache"] for each in (first, second, third)] == [
        "miss",
        "hit",
        "miss",
    ]
    assert first.text == second.text != third.text
    assert third.json["parts"][0]["data"]["total"] == 6


def test_a_slow_query_holds_up_no_other(silo, tmp_path):
    silo.load(TINY)
    write(tmp_path, {"slow.sql": HEADER % "" + "SELECT pg_advisory_xact_lock(7)::text"})
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with serving(silo, "--queries", tmp_path) as client, ThreadPoolExecutor(4) as pool:
        with silo.connection() as holder:
            holder.cursor().execute("SELECT pg_advisory_xact_lock(7)")
            slow = [pool.submit(client.query, "slow") for _ in range(4)]
            wait_until(lambda: silo.value(waiting) == 4)
            assert client.chart("summary")["total"] == 1
        assert [each.result().status for each in slow] == [200] * 4


def test_it_outlives_a_restart_of_the_database(embedded):
    silo = embedded()
    silo.load(TINY)
    with serving(silo) as client:
        for ask in (lambda: client.query("summary"), lambda: client.sql("SELECT 1")):
            assert ask().status == 200
            silo.run("db", "stop")
            silo.run("db", "start")
            assert ask().status == 200


LIGHTTPD = """
server.document-root = "{folder}"
server.bind = "127.0.0.1"
server.port = {port}
server.modules = ("mod_alias", "mod_setenv", "mod_cgi")
alias.url = ("/runsilo" => "{binary}")
cgi.assign = ("" => "")
setenv.set-environment = ("RUNSILO_DB" => "{url}", "RUNSILO_TOKEN" => "{token}",
    "RUNSILO_CONSOLE_DB" => "{url}&user=cgi_reader")
"""


def test_as_a_cgi_program_under_lighttpd(cluster, silo, tmp_path):
    lighttpd = shutil.which("lighttpd", path=f"{os.environ['PATH']}:/usr/sbin")
    if lighttpd is None:
        pytest.skip("lighttpd is not installed")
    silo.load(TINY)
    cluster.execute("CREATE ROLE cgi_reader LOGIN")
    client = Client(free_port(), "/runsilo")
    settings = dict(folder=tmp_path, port=client.port, binary=BINARY, url=silo.url, token=TOKEN)
    write(tmp_path, {"conf": LIGHTTPD.format(**settings)})
    with subprocess.Popen([lighttpd, "-Df", tmp_path / "conf"], stderr=subprocess.PIPE) as web:
        try:
            assert b"server started" in web.stderr.readline()
            assert client.ask("/api/runs", Authorization=None).status == 401
            assert client.ask("/api/runs", Host="other.example").status == 403
            assert client.sql(" " * 300_000).status == 413
            assert client.ask("").headers["Location"] == "/runsilo/"
            assert client.chart("task_execution_details", run="tiny")["total"] == 6
            assert client.sql("SELECT name FROM run").json["rows"] == [["tiny"]]
        finally:
            web.terminate()


def test_slow_connections_with_no_token_lock_nobody_out(silo):
    with serving(silo) as client, contextlib.ExitStack() as crowd:
        for start in [b"GET /", b"POST /api/sql HTTP/1.1\r\nContent-Length: 99\r\n\r\n"] * 300:
            crowd.enter_context(socket.create_connection(("127.0.0.1", client.port))).send(start)
        assert client.ask("/api/runs").status == 200


@pytest.mark.parametrize("arguments", ["", "format=csv"])
def test_a_query_ends_when_its_client_has_gone(silo, tmp_path, arguments):
    sleeping = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    (tmp_path / "slow.sql").write_text("SELECT 1 AS n FROM pg_sleep(600)")
    with serving(silo, "--queries", tmp_path) as client:
        with socket.create_connection(("127.0.0.1", client.port)) as line:
            asked = f"GET /api/query/slow?token={TOKEN}&{arguments} HTTP/1.1"
            line.sendall(f"{asked}\r\nHost: localhost\r\n\r\n".encode())
            wait_until(lambda: silo.value(sleeping) == 1)
        wait_until(lambda: silo.value(sleeping) == 0)
