"""`explain`, `compare` and `what_if` on real runs with a planted cause, and on their twins."""
import csv

import pytest

from support.harness import ROOT, Runsilo, picked

OWN = ROOT / "tests" / "twins"


def test_our_own_twins(silo):
    silo.load(OWN / "runs.tar.zst")
    makespans = dict(silo.sql("SELECT name, makespan_s FROM run"))
    with open(OWN / "cases.csv") as file:
        cases = list(csv.DictReader(file))
    for name in {case["case"] for case in cases}:
        bad_s = makespans[f"{name}-bad"]
        planted = {
            case["cause"]: pytest.approx(bad_s - makespans[f"{name}-{case['fixed_side']}"], rel=0.2)
            for case in cases
            if case["case"] == name and case["cause"]
        }
        found = silo.rows("explain", f"{name}-bad")
        assert {row["cause"] for row in found} == set(planted), name
        assert {row["cause"]: row["cost_s"] for row in found[: len(planted)]} == planted, name
        if f"{name}-double" in makespans:
            (row,) = silo.report("what_if", f"{name}-bad", workers="2x")
            assert row["estimate_s"] == pytest.approx(makespans[f"{name}-double"], rel=0.1), name


@pytest.fixture(scope="module")
def twins(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(samples / "twins", samples / "taskvine" / "killed.tar.zst")
        yield silo


@pytest.fixture(scope="module")
def cases(samples):
    with open(samples / "twins" / "cases.csv") as file:
        return list(csv.DictReader(file))


def test_the_planted_causes_lead_at_their_true_cost(twins, cases):
    for run in {case["run"] for case in cases}:
        planted = {
            case["cause"]: pytest.approx(float(case["true_cost_s"]), rel=0.2)
            for case in cases
            if case["run"] == run and case["cause"] != "none"
        }
        found = twins.rows("explain", run)
        leading = found[: len(planted)] if planted else found
        assert {row["cause"]: row["cost_s"] for row in leading} == planted, run


def test_compare_leads_with_the_planted_cause(twins, cases):
    planted = [case for case in cases if case["cause"] != "none"]
    assert planted
    for case in planted:
        side = "fix2" if "mixed-fix2" in case["what_was_planted"] else "fix"
        first = twins.rows("compare", case["run"].replace("bad", side), case["run"])[0]
        assert first["cause"] == case["cause"], case["run"]


def test_doubled_pools(twins, cases):
    doubled = [case for case in cases if case["double_makespan_s"]]
    assert doubled
    for case in doubled:
        (row,) = twins.report("what_if", case["run"], workers="2x")
        if case["run"] == "shared-bad":
            assert row["estimate_s"] > row["makespan_s"]
        else:
            assert row["estimate_s"] == pytest.approx(float(case["double_makespan_s"]), rel=0.1)


@pytest.mark.parametrize(
    "run, causes, words",
    [
        ("overask-bad", [], "If one is enough, that would save 19."),
        ("factory-bad", ["late_workers"], "10.0 s 2 of 3 workers"),
        ("daskv-bad", ["parallelism"], "at most"),
        ("diskex-bad", ["lost_work", "resources"], "70.0 MiB of disk where the limit was 20.0 MiB"),
        ("diskex-bad", ["lost_work", "resources"], "were granted 3.9 GiB of memory each"),
        ("post-cut-bad", ["unfinished", "driver"], "after it took results"),
        ("futures-bad", ["lost_work"], "futures-bad failed after"),
        ("raises-bad", [], "The logs cannot tell whether any of the 8 function calls raised"),
        ("killed", ["unfinished"], "killed did not finish"),
        ("gpu-bad", ["resources"], "a worker with 1 GPU ran only 1 at once"),
        ("noreq-bad", ["resources"], "were granted 4 cores each, which they had not asked for"),
        ("shared-bad", ["transfers"], "File reference.db (50.0 MiB) was sent 4 times"),
        ("library-bad", ["startup"], "while their library started"),
        ("minitask-bad", ["startup"], "while a mini-task made an input"),
    ],
)
def test_what_is_said(twins, run, causes, words):
    assert [row["cause"] for row in twins.rows("explain", run)] == causes
    assert words in " ".join(twins.run("explain", run).stdout.split())


def test_compare_shows_requests_grants_and_workers(twins):
    def setup(name):
        rows = twins.rows("compare", f"{name}-fix", f"{name}-bad", "--show", "setup")
        return {row["name"]: picked(row, "value_a", "value_b") for row in rows}

    assert setup("overask")["request of work"] == ("1 core", "4 cores")
    assert setup("noreq")["grant to work"][1] == "4 cores, 3.9 GiB of memory"
    assert setup("gpu")["GPUs of a worker"] == ("4", "1")


def test_compare_shows_start_up_that_lies_inside_execution(twins):
    first = twins.rows("compare", "pytask-fix", "pytask-bad")[0]
    assert first["kind"] == "category" and "is slower" in first["message"]
    assert "which is gone: 80 tasks of " in first["message"]


def test_two_runs_of_one_dask_program_have_the_same_categories(twins):
    rows = twins.rows("compare", "daskarr-again", "daskarr-bad", "--show", "measures")
    assert rows and not {row["verdict"] for row in rows} & {"new", "gone"}


def test_a_repeat_has_no_cause(twins):
    assert twins.rows("compare", "healthy-again", "healthy-bad") == []
