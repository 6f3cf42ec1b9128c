"""`compare`, the reports across runs, and the cookbook."""
import re

import pytest

from support.harness import ROOT, picked
from support.samples import DATA, EXAMPLES
from support.workflows import Try, busy, write_vine_run

SWEEP = DATA / "taskvine" / "sweep"


def test_heat_leads_with_stencil_and_checkpoint(silo, samples):
    silo.load(samples / "tau" / "heat-a", samples / "tau" / "heat-b")
    first, second = [row["message"] for row in silo.rows("compare", "heat-a", "heat-b")]
    # 31,429 and 46,315 us in all, by the README.
    assert re.search("stencil.* is slower: 300 calls of 104.8 µs became .* 154.4 µs", first)
    assert second.startswith("Function checkpoint is new: 15 calls")
    parts = silo.rows("compare", "heat-a", "heat-b", "--show", "makespan")
    [whole] = silo.rows("compare", "heat-a", "heat-b", "--show", "summary")
    assert sum(row["change_s"] for row in parts) == pytest.approx(whole["change_s"], abs=1e-8)


def test_mapreduce_leads_with_the_failed_copy(silo, samples):
    silo.load(*(samples / "taskvine" / f"mapreduce{end}.tar.zst" for end in ("", "-7.15.10")))
    messages = [row["message"] for row in silo.rows("compare", "mapreduce-7.15.10", "mapreduce")]
    assert "a failed copy" in messages[0]
    assert "The version went from 7.15.10 to 7.16.4." in messages


def test_longer_tasks_are_not_blamed_on_a_request_that_stayed_the_same(silo, tmp_path):
    """On both sides, memory lets only one task run on four cores."""
    asked = {"cores": [1, "cores"], "memory": [3000, "MB"]}
    for day, seconds in enumerate((10, 20)):
        tries = busy(4, seconds, workers=1, asked=asked)
        offers = {"memory": [4000, "MB"]}
        silo.load(
            write_vine_run(tmp_path / f"r{day}", tries, 4 * seconds, 1, 4, day, offers=offers)
        )
    rows = silo.rows("compare", "r0", "r1")
    assert {row["cause"] for row in rows} == {None}
    assert "Category fit is slower: 4 tasks of 10.0 s became 4 tasks of 20.0 s." in [
        row["message"] for row in rows
    ]


def test_a_changed_makespan_is_told_though_no_part_stands_out(silo, tmp_path):
    """Each of 50 categories takes 0.5% of the makespan longer."""
    for day, seconds in enumerate((4, 5)):
        tries = [Try(n + 1, n * seconds, (n + 1) * seconds, category=f"c{n}") for n in range(50)]
        for own in tries[1:]:
            own.parents = (own.task - 1,)
        silo.load(write_vine_run(tmp_path / f"r{day}", tries, 50 * seconds, day=day))
    (row,) = silo.rows("compare", "r0", "r1")
    assert picked(row, "kind", "change_s") == ("makespan", 50)
    assert "Nothing changed" not in silo.run("compare", "r0", "r1").stdout


def test_fail_over(silo):
    silo.load(SWEEP)
    # 14 s is 16.7% more than 12.
    assert "regression" in silo.run("compare", "one-a", "one-b", "--fail-over=16%", status=3).stderr
    silo.run("compare", "one-a", "one-b", "--fail-over", "17")
    silo.run("compare", "one-a", "one-b")
    silo.run("compare", "one-a", "two", "one-b", "--fail-over=0", "--format=csv", status=3)
    short = silo.run("compare", "one-a", "broken", "--fail-over", "1000%", status=3)
    assert "In B, run broken failed" in short.stdout
    silo.run("compare", "one-a", "one-b", "--fail-over", "much", status=2)


def test_a_run_that_did_not_finish_is_a_regression(silo, tmp_path):
    silo.load(SWEEP, write_vine_run(tmp_path / "cut", [Try(1, 1, 2)], end=None, day=9))
    assert "did not finish" in silo.run("compare", "two", "cut", "--fail-over=9", status=3).stdout


@pytest.mark.parametrize(
    "options, names",
    [
        ([], "one-a and one-b"),
        (["--last", "2"], "one-b"),
        (["--since", "2023-11-15"], "one-b"),
    ],
)
def test_a_group_leaves_out_the_other_side_and_what_failed(silo, options, names):
    silo.load(SWEEP)
    assert silo.rows("compare", "*", "two", "--show=summary", *options)[0]["runs_a"] == names


def test_an_empty_side_is_an_error(silo):
    silo.load(SWEEP)
    failure = silo.run("compare", "*", "two", "--since", "2 days", status=1)
    assert "no run is left on side A" in failure.stderr


def test_noise_is_told_from_change(silo, tmp_path):
    """`steady` doubles in each of three runs. `shaky` grows as much, but varies far more."""
    for day, (steady, shaky) in enumerate([(10, 1), (11, 30), (9, 9), (20, 40), (21, 2), (19, 28)]):
        tries = [Try(1, 0, steady, category="steady"), Try(2, 0, shaky, category="shaky")]
        run = write_vine_run(tmp_path / f"run{day}", tries, 50, cores=2, day=day)
        silo.load(run, "--tag", f"side={day // 3}")
    found = silo.rows("compare", "tag:side=0", "tag:side=1", "--show", "measures")
    assert [picked(row, "name", "verdict") for row in found] == [
        ("shaky", "noise"),
        ("steady", "higher"),
    ]


def test_the_verdict_follows_students_table(silo):
    """Two samples of 6 with deviation 1 have 10 degrees, and t is 3.169 at 99%."""
    edge = 3.169 * (2 / 6) ** 0.5
    ask = "SELECT verdict(6, 10, 1, 6, 10 + {}, 1)".format
    assert (silo.value(ask(edge * 0.99)), silo.value(ask(edge * 1.01))) == ("noise", "higher")


def test_reports_across_runs_say_what_they_leave_out(silo):
    silo.load(SWEEP)
    silo.run("tag", "one-*", "workers=2", "site=a")
    silo.run("tag", "two", "workers=2", "site=b")
    result = silo.run("report", "scaling", "-pseries=site", "--format=csv")
    assert "1 run that failed or did not finish is left out: broken" in result.stderr
    assert "fewer workers joined than the tag says in one-a (1) and one-b (1)" in result.stderr
    assert "cannot be placed" in silo.run("report", "scaling", "-px=site").stderr
    assert [row["value"] for row in silo.report("trend", "one-*", of="fit")] == [5, 6]
    assert len(silo.report("trend", with_failed="true")) == 4


def test_the_cookbook(silo):
    """Each recipe is followed by what it gives first for the examples, as a comment."""
    silo.load(EXAMPLES, "--tag-from", r"workers(?<workers>\d+)")
    recipes = re.findall(
        r"```sql\n(.*?)```", (ROOT / "docs" / "guides" / "cookbook.md").read_text(), re.S
    )
    assert len(recipes) >= 12
    for recipe in recipes:
        query, expected = recipe.split("-- ")
        first = silo.run("sql", query, "--format", "csv").stdout.splitlines()[1]
        assert first.startswith(expected.strip().removesuffix("...").replace(", ", ",")), recipe
