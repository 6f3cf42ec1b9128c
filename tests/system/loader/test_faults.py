"""Whatever goes wrong, a run is wholly there or not at all, and the next command just works."""
import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import invariants
from support.harness import finish, holding, wait_until, waiting
from support.samples import TINY, write_vine_chain

SHORT, LONG = 50, 5000
STORED = """SELECT (SELECT sum(tasks) FROM run_summary) AS said,
    (SELECT count(*) FROM task) AS tasks, (SELECT count(*) FROM attempt) AS attempts"""


def tasks_stored(silo):
    invariants.check_entities(silo)
    [(said, tasks, attempts)] = silo.sql(STORED)
    assert (said or 0) == tasks == attempts
    return tasks


@pytest.fixture
def grown(tmp_path):
    """Stores a short copy of a run, and gives the long one."""

    def store(silo):
        silo.load(write_vine_chain(tmp_path / "early" / "run", SHORT))
        return write_vine_chain(tmp_path / "late" / "run", LONG)

    return store


@contextlib.contextmanager
def halfway(silo, *arguments):
    """A load that has stored its events, and waits to derive its tasks."""
    with holding(silo, "LOCK TABLE run_summary IN SHARE MODE"):
        load = silo.start("load", *arguments)
        wait_until(lambda: waiting(silo) > 0)
        yield load


def with_url(silo):
    """So that tests can connect beside it. Commands go on using the embedded database as such."""
    silo.url = silo.run("db", "url").stdout.strip()
    return silo


def test_a_loader_killed_at_any_moment(silo, grown):
    run = grown(silo)
    began = time.monotonic()
    silo.load(run, "--name", "timed")
    lasted = time.monotonic() - began
    silo.run("rm", "timed", "--yes")

    for moment in sorted(random.Random(1).random() for _ in range(8)):
        load = silo.start("load", run)
        time.sleep(moment * lasted)
        load.kill()
        load.wait()
        with holding(silo, "SELECT lock_run(owner, uid) FROM run"):  # its session has ended
            assert tasks_stored(silo) in (SHORT, LONG)
    silo.load(run)
    assert tasks_stored(silo) == LONG


def test_a_dropped_connection(silo, grown):
    run = grown(silo)
    with halfway(silo, run) as load:
        silo.run("sql", "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE NOT granted")
        assert f"cannot load {run}" in finish(load, 1).stderr
    assert tasks_stored(silo) == SHORT
    assert silo.load(run) == [("run", "replaced")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c(silo, grown, jobs):
    run = grown(silo)
    with halfway(silo, run, "--jobs", jobs) as load:
        load.send_signal(signal.SIGINT)
        finish(load, -signal.SIGINT)
    assert tasks_stored(silo) == SHORT
    assert silo.load(run) == [("run", "replaced")]


@pytest.mark.parametrize("victims", ["all", "the first"])
def test_the_embedded_server_killed_during_a_load(embedded, grown, tmp_path, victims):
    silo = with_url(embedded())
    run = grown(silo)
    first = int((tmp_path / "home/cluster/data/postmaster.pid").read_text().split()[0])
    with halfway(silo, run) as load:
        others = Path(f"/proc/{first}/task/{first}/children").read_text().split()
        for pid in [first, *(others if victims == "all" else [])]:
            os.kill(int(pid), signal.SIGKILL)
        assert f"cannot load {run}" in finish(load, 1).stderr
    assert silo.summary()["tasks"] == SHORT == tasks_stored(silo)
    assert silo.load(run) == [("run", "replaced")]


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=120m", "none", disk]).returncode != 0:
        pytest.skip("it takes the right to mount a small file system")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk, leaving):
    with (disk / "ballast").open("wb") as ballast:
        free = os.statvfs(disk)
        os.posix_fallocate(ballast.fileno(), 0, free.f_bavail * free.f_frsize - leaving)


def test_a_full_disk(small_disk, embedded, grown):
    silo = with_url(embedded(small_disk / "home"))
    run = grown(silo)
    fill(small_disk, leaving=1 << 20)
    assert "No space left on device" in silo.run("load", run, status=1).stderr
    (small_disk / "ballast").unlink()
    assert silo.summary()["tasks"] == SHORT == tasks_stored(silo)
    assert silo.load(run) == [("run", "replaced")]


def test_a_full_disk_keeps_an_earlier_output(small_disk, silo, grown):
    run, backup = grown(silo), small_disk / "runs.backup"
    silo.run("db", "backup", backup)
    before = backup.read_bytes()
    silo.load(run)
    fill(small_disk, leaving=8192)
    for command in (["db", "backup"], ["export", "run", "--to", "bp", "-o"]):
        assert "No space left on device" in silo.run(*command, backup, status=1).stderr
    assert sorted(os.listdir(small_disk)) == ["ballast", "runs.backup"]
    assert backup.read_bytes() == before


def test_a_second_host_on_the_same_home(embedded):
    elsewhere = ["unshare", "-p", "-f", "-i", "-u", "sh", "-ec", 'hostname login2; "$@"', "sh"]
    if subprocess.run([*elsewhere, "true"], capture_output=True).returncode != 0:
        pytest.skip("it takes the right to make namespaces")
    silo = embedded()
    silo.load(TINY)
    for command in (["load", TINY, "--name", "other"], ["db", "start"], ["db", "stop"]):
        told = silo.run(*command, prefix=elsewhere, status=1).stderr
        assert f"is in use on the host {os.uname().nodename}" in told
    assert silo.sql("SELECT name FROM run") == [("tiny",)]
