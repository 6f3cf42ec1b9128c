"""No report fills a disk: each runs on each sample under a small temp_file_limit.

Whether a plan spills depends on the statistics, so the samples are tried without any and with those
of many runs.
"""
import pytest

from support.harness import Runsilo

LIMIT = "20MB"
SAMPLES = [
    *"chrome dagman flink functions kepler netlogger otf2 pegasus quirks".split(),
    *"snailtrail spark taskvine tau twins".split(),
    "faults/chrome-explain-fills-disk",
]


def limited(silo):
    return silo.but(RUNSILO_DB=f"{silo.url}&options=-ctemp_file_limit%3D{LIMIT}")


def load(silo, path, *options):
    # Some of the samples are there to be refused.
    silo.run("load", path, *options, status=None)


def check_every_report(silo, runs, folder):
    limited(silo).run("export", runs, "--to", "csv", "-o", folder)
    assert len((folder / "summary.csv").read_text().splitlines()) > 1
    assert (folder / "explain.csv").exists()


@pytest.fixture(scope="module")
def analysed(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        for name in SAMPLES:
            load(silo, samples / name, "--tag", f"sample={name}")
        silo.run("sql", "ANALYZE")
        assert silo.value("SELECT count(*) FROM run") > 100
        yield silo


def test_the_limit_is_in_force(silo):
    spill = "SELECT count(*) FROM generate_series(1, 10000000)"
    assert "temp_file_limit" in limited(silo).run("sql", spill, status=1).stderr


@pytest.mark.parametrize("name", SAMPLES)
def test_in_a_new_warehouse(silo, samples, tmp_path, name):
    load(silo, samples / name)
    check_every_report(silo, "*", tmp_path)


@pytest.mark.parametrize("name", SAMPLES)
def test_in_an_analysed_warehouse_of_many_runs(analysed, tmp_path, name):
    check_every_report(analysed, f"tag:sample={name}", tmp_path)


def test_a_trace_among_copies_of_itself(silo, samples):
    trace = samples / "faults" / "chrome-activity-graph-fills-disk" / "trace.json.gz"
    for number in range(6):
        silo.load(trace, "--name", f"copy{number}")
    silo.run("sql", "ANALYZE")
    assert len(limited(silo).report("activity_graph", "copy1")) == 6236
