"""What is particular to a distributed warehouse. `make test-citus` adds the golden cases."""
import contextlib
import gzip
import re
import subprocess

import pytest

from support import invariants
from support.harness import Runsilo, finish, wait_until, waiting
from support.samples import DATA, EXAMPLES, TINY, TINY_DAG, TINY_SPARK, write_vine_chain
from support.samples import copy_vine_run, first_lines
from support.web import serving

RUNS = (TINY, TINY_DAG, TINY_SPARK, EXAMPLES / "eviction.tar.zst")


def answers(silo):
    reports = {name: silo.report(name, "*") for name in invariants.REPORTS}
    return reports, silo.rows("compare", "id:1", "id:4"), silo.rows("runs")


@pytest.fixture
def undistributed(cluster):
    return Runsilo(RUNSILO_DB=cluster.coordinator.url_of(cluster.new_database()))


def test_a_warehouse_with_runs_is_distributed_and_answers_as_before(undistributed):
    silo = undistributed
    silo.load(*RUNS)
    before = answers(silo)
    silo.run("db", "distribute")
    silo.run("db", "distribute")
    assert answers(silo) == before

    kinds = dict(silo.sql("SELECT table_name::text, distribution_column FROM citus_tables"))
    assert kinds.pop("run") == "<none>"
    assert kinds == {name: "run_id" for (name,) in silo.sql("SELECT name FROM run_tables()")}
    groups = (
        "SELECT count(DISTINCT colocation_id) FROM citus_tables WHERE table_name::text <> 'run'"
    )
    assert silo.value(groups) == 1

    silo.run("db", "rebuild")
    assert answers(silo) == before
    silo.run("rm", "*", "--yes")
    assert silo.value("SELECT count(*) FROM event") == 0


def test_work_on_one_run_touches_one_shard(silo):
    silo.load(*RUNS)
    shards = "SELECT get_shard_id_for_distribution_column(name::regclass, 1) FROM run_tables()"
    own = {shard for (shard,) in silo.sql(shards)}
    shown = silo.but(PGOPTIONS="-c citus.log_remote_commands=on")
    tables = "|".join(name for (name,) in silo.sql("SELECT name FROM run_tables()"))
    # Pegasus's reports are on a run and its sub-workflows, which may be anywhere.
    reports = [name for name in invariants.REPORTS if not name.startswith("pegasus_")]
    commands = [["report", name, "--run", "id:1"] for name in reports]
    strays = []
    for command in [*commands, ["db", "rebuild", "id:1"], ["rm", "id:1", "--yes"]]:
        touched = re.findall(rf"\b(?:{tables})_(\d{{6}})\b", shown.run(*command).stderr)
        strays += [command[:2]] if not touched or set(map(int, touched)) - own else []
    assert strays == []


def test_the_fuller_account_of_a_run_stays(silo, tmp_path):
    early = copy_vine_run(TINY, tmp_path / "early", ["transactions"], transactions=first_lines(20))
    debug = copy_vine_run(TINY, tmp_path / "debug", ["debug"])
    assert silo.load(early) + silo.load(TINY) == [("early", "loaded"), ("early", "replaced")]
    assert silo.load(early, debug) == [("early", "kept")] * 2
    assert silo.load(debug, "--force") == [("early", "replaced")]
    assert silo.summary()["attempts"] == 6


@contextlib.contextmanager
def stopped(worker):
    worker.stop()
    yield
    worker.start()


def test_a_worker_stopped_during_a_load(silo, cluster, tmp_path):
    silo.load(write_vine_chain(tmp_path / "early" / "run", 50))
    run = write_vine_chain(tmp_path / "late" / "run", 2000)
    port = silo.value(
        """SELECT nodeport FROM citus_shards
        WHERE shardid = get_shard_id_for_distribution_column('event', 1)"""
    )
    [worker] = [node for node in cluster.workers if node.port == port]
    with contextlib.ExitStack() as outage:
        # The load has sent its events to the worker by the time it waits here.
        with silo.connection() as connection:
            connection.cursor().execute("SET citus.enable_ddl_propagation = off")
            connection.cursor().execute("LOCK TABLE run_summary IN SHARE MODE")
            load = silo.start("load", run)
            wait_until(lambda: waiting(silo) > 0)
            outage.enter_context(stopped(worker))
        assert f"cannot load {run}" in finish(load, 1).stderr
    assert silo.summary()["tasks"] == 50 == silo.value("SELECT count(*) FROM attempt")
    assert silo.load(run) == [("run", "replaced")]
    assert silo.summary()["tasks"] == 2000 == silo.value("SELECT count(*) FROM attempt")


def test_an_earlier_format_is_migrated_and_distributed(undistributed):
    dump = gzip.decompress((DATA / "warehouses" / "format-1.sql.gz").read_bytes())
    psql = ["psql", undistributed.url, "-q", "-v", "ON_ERROR_STOP=1"]
    subprocess.run(psql, input=dump, check=True)
    undistributed.run("db", "distribute")
    invariants.check_reports(undistributed)


def test_a_migration_reaches_the_shards(undistributed):
    """It is distributed as the release left it, and then upgraded."""
    silo = undistributed
    dump = gzip.decompress((DATA / "warehouses" / "format-3.sql.gz").read_bytes()).decode()
    unowned = re.sub(r"^(ALTER .* OWNER TO|GRANT|REVOKE) .*", "", dump, flags=re.M)
    distribute = (
        "BEGIN; SET citus.multi_shard_modify_mode = sequential; SELECT distribute_warehouse(); END"
    )
    for sql in (f"{unowned}\nDROP MATERIALIZED VIEW public.lab_copies", distribute):
        psql = ["psql", silo.url, "-q", "-v", "ON_ERROR_STOP=1"]
        subprocess.run(psql, input=sql, text=True, check=True, capture_output=True)
    assert silo.summary("taskvine-tiny")["makespan_s"] == 32
    indexed = """SELECT bool_and(result = '1')
        FROM run_command_on_shards('attempt', $$SELECT count(*)
        FROM pg_indexes WHERE tablename = '%s'::regclass::text AND indexdef ~ 'task_id, try'$$)"""
    assert silo.value(indexed)
    assert silo.sql("SELECT * FROM lab_summary") == [(4, 6)]
    invariants.check_reports(silo)
    silo.run("load", EXAMPLES / "mapreduce.tar.zst", "--name", "big")
    silo.run("sql", "UPDATE run SET events = 1000000 WHERE name = 'big'")
    silo.run("db", "rebuild", "big")
    silo.run("explain", "big")
    assert silo.value("SELECT count(*) FROM kept_rows") == 2
    with serving(silo) as client:
        assert client.chart("task_execution_details", run="taskvine-tiny", to=99)["total"] == 6
        assert client.chart("task_execution_details", run="big", to=9)["total"] == 301
        for name in ("task_subgraphs", "task_concurrency", "worker_storage_consumption"):
            assert client.chart(name, run="big", to=9)["total"] > 0


def test_an_upgrade_gives_the_workers_the_settings_that_they_lack(undistributed, cluster):
    """As they do where 0.1.0 distributed a warehouse on Citus 13.0."""
    silo = undistributed
    silo.load(*RUNS)
    explained = silo.rows("explain", "id:1")
    silo.run("db", "distribute")
    name = silo.value("SELECT current_database()")
    for worker in cluster.workers:
        alone = "SET citus.enable_ddl_propagation = off"
        worker.execute(f"{alone}; ALTER DATABASE {name} RESET ALL", name)
    cluster.execute("UPDATE warehouse SET code = '0'", name)
    assert silo.rows("explain", "id:1") == explained
    invariants.check_reports(silo)


def test_a_backup_goes_to_and_from_one_server(silo, embedded, tmp_path):
    single = embedded()
    single.load(*RUNS)
    single.run("db", "backup", tmp_path / "there")
    silo.run("db", "restore", tmp_path / "there")
    assert answers(silo)[:2] == answers(single)[:2]
    silo.run("db", "backup", tmp_path / "back")
    single.run("rm", "*", "--yes")
    single.run("db", "restore", tmp_path / "back")
    assert single.report("summary", "*") == silo.report("summary", "*")


def test_other_roles_and_the_console(silo, cluster):
    silo.load(TINY)
    password = cluster.coordinator.password
    with silo.connection() as connection:
        for role in ("bob", "viewer"):
            connection.cursor().execute(f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
        connection.cursor().execute("SELECT allow_loading('bob')")
        connection.commit()
    bob = silo.as_role("bob")
    assert bob.load(TINY) == [("tiny", "loaded")]
    assert "is not yours" in bob.run("rm", "admin:tiny", "--yes", status=1).stderr
    refused = ["owner = 'admin'", "parent_run_id = 1"]
    # The guide to sizing has this limit of 13.0.
    if not silo.value("SELECT citus_version()").startswith("Citus 13.0."):
        refused.append("run_id = 3")
    for change in refused:
        bob.run("sql", f"UPDATE run SET {change} WHERE owner = 'bob'", status=1)
    assert "only admin can replace" in bob.run("load", TINY, "--force", status=1).stderr
    bob.run("rm", "tiny", "--yes")

    with serving(silo, "--console-db", silo.as_role("viewer").url) as client:
        counted = "SELECT run.name, count(*) FROM run JOIN worker USING (run_id) GROUP BY 1"
        assert client.sql(counted).json["rows"] == [["tiny", silo.summary()["workers"]]]
        assert client.sql("DELETE FROM task").status == 400
        assert client.ask("/api/query/task_execution_details?run=tiny").status == 200
