"""Fixtures: one throwaway cluster for the whole suite, and a database in it for each test."""
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from support import citus
from support.harness import ROOT, STARTED, Cluster, Runsilo
from support.samples import SHARED, WITHOUT_SAMPLES

# What no install step can provide. With --no-skips, a test that skips for any other reason fails.
EXPECTED_SKIPS = (
    WITHOUT_SAMPLES,
    "RUNSILO_WFCOMMONS does not name",
    "it takes the right to",
    "the whole suite is already run by an ordinary user",
)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks a program")
    parser.addoption("--citus", action="store_true", help="run on a distributed warehouse")


def pytest_sessionstart(session):
    # A job in a script's background ignores Ctrl-C, and so would the programs that tests stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if session.config.option.citus and not citus.is_installed():
        pytest.exit(f"the extension citus is not installed in the PostgreSQL of {citus.BIN}", 1)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.option.no_skips:
        _, _, reason = report.longrepr
        if not any(expected in reason for expected in EXPECTED_SKIPS):
            report.outcome, report.longrepr = "failed", f"unexpected in CI: {reason}"


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    """No test may reach the user's own warehouse."""
    for name in list(os.environ):
        if name.startswith("PG") or name in ("RUNSILO_DB", "RUNSILO_QUERIES"):
            del os.environ[name]
    os.environ["RUNSILO_HOME"] = "/dev/null/no-home"
    if "RUNSILO_PG_BIN" in os.environ:
        os.environ["PATH"] = f"{os.environ['RUNSILO_PG_BIN']}:{os.environ['PATH']}"


@pytest.fixture(scope="session")
def bpls():
    """ADIOS2's, which `make test` installs where it can."""
    found = shutil.which(os.environ.get("RUNSILO_BPLS", "bpls")) or shutil.which(
        ROOT / "build" / "adios2" / "bin" / "bpls"
    )
    if not found:
        pytest.skip("no bpls: install adios2 from conda-forge")
    return found


@pytest.fixture(scope="session")
def cluster(pytestconfig):
    with tempfile.TemporaryDirectory(prefix="runsilo-test-") as home:
        running = (citus.CitusCluster if pytestconfig.option.citus else Cluster)(Path(home))
        yield running
        running.stop()


@pytest.fixture(autouse=True)
def no_process_is_left():
    """A follower whose test has failed would wait for ever."""
    before = len(STARTED)
    yield
    for process in STARTED[before:]:
        process.kill()
    del STARTED[before:]


@pytest.fixture
def silo(cluster):
    """runsilo on an empty warehouse."""
    with cluster.database() as url:
        yield Runsilo(RUNSILO_DB=url)


@pytest.fixture
def embedded(tmp_path):
    """Makes runsilos that use an embedded cluster of their own, and stops those afterwards."""
    made = []

    def make(home=tmp_path / "home"):
        made.append(Runsilo(RUNSILO_HOME=str(home)))
        return made[-1]

    yield make
    for runsilo in made:
        runsilo.run("db", "stop", status=None)


@pytest.fixture
def shared_memory():
    """A folder under /dev that holds ordinary files, as where the ranks of a job write."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def samples():
    """The folder of sample logs, which is not part of the repository."""
    if not (SHARED / "samples").is_dir():
        pytest.skip(WITHOUT_SAMPLES)
    return SHARED / "samples"


def pytest_collection_modifyitems(items):
    """Files are handed out in order, so the longest goes first and no core waits for it."""
    items.sort(key=lambda item: item.path.name != "test_temporary_files.py")
