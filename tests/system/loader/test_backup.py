"""What was stored stays: through a backup, on another server, and under a later runsilo."""
import os
import stat
import subprocess

import pytest

from support import invariants
from support.harness import Runsilo
from support.samples import EXAMPLES, LOOP, TINY, TINY_DAG, TINY_SPARK, copy_vine_run

TABLES = "run event ident load_problem task attempt worker edge file run_summary".split()


def contents(silo):
    rows = "SELECT to_jsonb(own) - 'owner' FROM {} AS own ORDER BY 1"
    return {table: silo.sql(rows.format(table)) for table in TABLES}


@pytest.fixture
def stocked(silo, tmp_path):
    junk = "a\ttab, a \\ and \\.\r \xe9\n\\.\n"
    odd = copy_vine_run(TINY, tmp_path / 'o"d\td', transactions=lambda text: text + junk)
    silo.load(TINY_SPARK, TINY_DAG, odd, EXAMPLES / "partitions.tar.zst", "--tag", "site=l\\ab\n")
    silo.load(LOOP, "--keep", "anomalies")
    silo.run("rm", "id:1", "--yes")
    return silo


@pytest.mark.parametrize("programs", ["RUNSILO_PG_BIN", "RUNSILO_OTHER_PG_BIN"])
def test_to_an_embedded_database_and_back(stocked, embedded, cluster, tmp_path, programs):
    if "OTHER" in programs and not os.environ.get(programs):
        pytest.skip(f"{programs} names no other version of PostgreSQL")
    other = embedded().but(RUNSILO_PG_BIN=os.environ.get(programs, ""))
    before = contents(stocked)
    stocked.run("db", "backup", tmp_path / "one")
    assert {row["action"] for row in other.rows("db", "restore", tmp_path / "one")} == {"restored"}
    assert contents(other) == before

    other.run("db", "backup", tmp_path / "two")
    with cluster.database() as url:
        back = Runsilo(RUNSILO_DB=url)
        back.run("db", "restore", tmp_path / "two")
        assert contents(back) == before
        assert back.load(TINY_DAG) == [("tiny", "unchanged")]
        assert back.rows("load", TINY_SPARK)[0]["id"] == 8


def test_into_a_warehouse_that_has_runs(stocked, cluster, tmp_path):
    stocked.run("db", "backup", tmp_path / "all")
    with cluster.database() as url:
        other = Runsilo(RUNSILO_DB=url)
        other.load(TINY, LOOP)
        done = {row["name"]: row["action"] for row in other.rows("db", "restore", tmp_path / "all")}
        assert (done["tiny"], done["tiny-2"], done["loop"]) == ("kept", "restored", "kept")
        assert other.summary("tiny-2") == stocked.summary("tiny")
        invariants.check_entities(other)


def test_a_damaged_backup_restores_nothing(stocked, tmp_path):
    stocked.run("db", "backup", tmp_path / "all")
    stocked.run("rm", "*", "--yes")
    packed = (tmp_path / "all").read_bytes()
    text = subprocess.check_output(["zstd", "-dc"], input=packed)
    for told, damaged in [
        ("damaged or cut short", packed[:-9]),
        ("damaged or cut short", text.removesuffix(b"end\n")),
        ("damaged or cut short", text.replace(b"table\tident", b"table\tpg_authid")),
        ("made by a later runsilo", text.replace(b"backup\t", b"backup\t9", 1)),
        ("is no backup", b"PGDMP"),
    ]:
        (tmp_path / "bad").write_bytes(damaged)
        assert told in stocked.run("db", "restore", tmp_path / "bad", status=1).stderr
        assert not any(contents(stocked).values())


def test_a_backup_is_private_and_follows_a_link(silo, tmp_path):
    silo.load(TINY)
    (tmp_path / "nas").mkdir()
    (tmp_path / "link").symlink_to("nas/real")
    for _ in range(2):
        silo.run("db", "backup", tmp_path / "link")
        assert (tmp_path / "link").is_symlink()
        assert stat.S_IMODE((tmp_path / "nas" / "real").stat().st_mode) == 0o600
        (tmp_path / "nas" / "real").chmod(0o644)


def test_a_backup_never_replaces_another_warehouses_fuller_one(stocked, cluster, tmp_path):
    backup = tmp_path / "all"
    stocked.run("db", "backup", backup)
    whole, runs = backup.read_bytes(), stocked.value("SELECT count(*) FROM run")
    with cluster.database() as url:
        other = Runsilo(RUNSILO_DB=url)
        assert f"with {runs} runs that" in other.run("db", "backup", backup, status=1).stderr
        other.load(TINY_DAG)
        assert f"with {runs - 1} runs that" in other.run("db", "backup", backup, status=1).stderr
        assert backup.read_bytes() == whole

        # Its own warehouse may have fewer runs than before, but not none.
        stocked.run("rm", "loop", "--yes")
        assert f"holds {runs - 1} runs" in stocked.run("db", "backup", backup).stderr
        stocked.run("rm", "*", "--yes")
        stocked.run("db", "backup", backup, status=1)
        assert "holds 1 run" in other.run("db", "backup", backup, "--force").stderr
