"""`what_if` and the other estimates, on runs that can be replayed by hand."""
import random

import pytest

from support.harness import picked
from support.samples import EXAMPLES, TINY, TINY_DAG, copy_vine_run, first_lines
from support.workflows import Try, busy, write_vine_run


@pytest.fixture
def late(silo, tmp_path):
    """Two workers come at 30 s. They run 8 tasks of 10 s, and then one of 20 s that needs them."""
    tries = [Try(own.task, own.start + 30, own.end + 30, own.worker) for own in busy(8)]
    tries.append(Try(9, 70, 90, category="a:b", parents=tuple(range(1, 9))))
    silo.load(write_vine_run(tmp_path, tries, 90, workers=2, joined=30))
    return silo


@pytest.mark.parametrize(
    "params, expected",
    [
        ({}, 90),
        ({"workers": "2x"}, 30 + 20 + 20),
        ({"workers": "1"}, 30 + 80 + 20),
        ({"workers": "0.5x"}, 30 + 80 + 20),
        ({"workers": "3"}, 30 + 30 + 20),
        ({"workers": "100"}, 30 + 10 + 20),
        ({"without": "late_workers"}, 40 + 20),
        ({"without": "transfers,driver"}, 90),
        ({"faster": "fit:2"}, 30 + 20 + 20),
        ({"faster": "a:b:0.5"}, 30 + 40 + 40),
        ({"workers": "4", "without": "late_workers", "faster": "a:b:4"}, 20 + 5),
    ],
)
def test_changes_alone_and_together(late, params, expected):
    (row,) = late.report("what_if", **params)
    assert picked(row, "makespan_s", "estimate_s", "reason") == (90, expected, None)


@pytest.mark.parametrize(
    "param, words",
    [
        ("workers=many", 'a factor such as 2x, not "many"'),
        ("workers=0", "must be above 0"),
        ("workers=999999999", "at most 200,000 workers"),
        ("without=gremlins", 'cannot remove the cause "gremlins"'),
        ("faster=fit", 'such as align:2, not "fit"'),
        ("faster=fit:0", "a factor above 0"),
        ("faster=fat:2", 'no category "fat"'),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(late, param, words):
    assert words in late.run("report", "what_if", "-p", param, status=1).stderr


def test_the_other_estimates_are_the_same_replay(late):
    assert late.columns("makespan_bounds", "twice_the_cores_s", "unlimited_cores_s") == [(70, 60)]
    estimates = late.report("makespan_by_cores", cores="1,2,3")
    assert [row["estimate_s"] for row in estimates] == [130, 90, 80]


def test_with_no_pool_in_the_logs_there_is_a_bound_and_no_estimate(silo):
    silo.load(TINY_DAG)
    parts = dict(silo.columns("makespan_breakdown", "part", "duration_s"))
    (row,) = silo.report("what_if", workers="2x")
    assert row["estimate_s"] is None and "how many cores there were" in row["reason"]
    assert row["lower_bound_s"] == row["makespan_s"] - parts["queued"]
    assert silo.columns("makespan_bounds", "twice_the_cores_s") == [(None,)]


def test_a_run_that_the_replay_cannot_reproduce_has_no_estimate(silo, tmp_path):
    """For a reason that is not logged, no task goes to the second worker."""
    silo.load(write_vine_run(tmp_path, busy(4, workers=1), 40, workers=2))
    (row,) = silo.report("what_if", workers="2x")
    assert row["estimate_s"] is None and "as it was takes 20.0 s" in row["reason"]


def test_an_unfinished_run_has_no_estimate(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=first_lines(26)))
    (row,) = silo.report("what_if", workers="2x")
    assert row["estimate_s"] is None and "did not finish" in row["reason"]


def test_the_estimate_is_near_real_runs_on_other_numbers_of_workers(silo):
    silo.load(EXAMPLES / "scaling.tar.zst")
    measured = dict(silo.sql("SELECT workers, makespan_s FROM run JOIN run_summary USING (run_id)"))
    estimates = silo.report("makespan_by_cores", "*", cores="1,2,4,8")
    assert len(estimates) == 12 * 4
    for row in estimates:
        assert row["estimate_s"] == pytest.approx(measured[row["cores"]], rel=0.05)


def test_a_large_run_is_approximated_closely_and_says_so(silo, tmp_path):
    """6,000 uneven tasks on eight workers that come late, of which one is three times as slow."""
    chance, free_at, tries = random.Random(1), dict.fromkeys(range(1, 9), 200), []
    for task in range(1, 6001):
        worker = min(free_at, key=free_at.get)
        start = free_at[worker]
        free_at[worker] += round(chance.uniform(0.5, 1.5) * (3 if worker == 8 else 1), 3)
        tries.append(Try(task, start, free_at[worker], worker))
    silo.load(write_vine_run(tmp_path, tries, max(free_at.values()), workers=8, joined=200))
    assert "approximate" in silo.report("what_if", workers="2x")[0]["reason"]
    assert "approximate" in silo.run("explain").stdout

    pairs = silo.sql(
        """SET search_path = public, runsilo_lib;
        WITH built AS MATERIALIZED (SELECT model_of(1) AS rough, model_of(1, 1e9) AS exact)
        SELECT estimate_of(rough, change) AS rough_s, estimate_of(exact, change) AS exact_s
        FROM built, LATERAL (VALUES
            ((NULL, 2, NULL, NULL)::replay_change), ((NULL, 0.5, NULL, NULL)::replay_change),
            (('{late_workers}', NULL, NULL, NULL)::replay_change),
            (('{slow_host}', NULL, NULL, NULL)::replay_change),
            ((NULL, NULL, 'fit', 3)::replay_change)
        ) AS each (change)"""
    )
    assert len(pairs) == 5
    for rough, exact in pairs:
        assert rough == pytest.approx(exact, rel=0.03)
