"""Charts that are stored beforehand, and the indexes for one task of a large run."""
import pytest

from support.harness import finish, wait_until
from support.samples import EXAMPLES, TINY, write_vine_chain
from support.web import serving

VIEWS = [
    ("task_concurrency", {}),
    ("task_concurrency", {"from": 1, "to": 2}),
    ("task_subgraphs", {}),
    ("explain", {"view": "table", "p": "with_notes=true"}),
    ("task_execution_details", {}),
    *(("task_execution_details", {"from": at, "to": at + 0.3}) for at in (-1, 0.5, 9, 16.5)),
]


def answers(silo):
    with serving(silo) as web:
        return [web.chart(name, **view) for name, view in VIEWS]


def stored(silo):
    return silo.sql("SELECT (SELECT count(*) FROM chart_summary) AS a, count(*) FROM timeline_row")


def test_summaries_change_no_answer(silo):
    silo.load(EXAMPLES / "mapreduce.tar.zst")
    before = answers(silo)
    assert stored(silo) == [(0, 0)]
    for process in [silo.start("db", "summarize") for _ in range(3)]:
        finish(process)

    # 301 attempts, and two rows for each of the workers.
    [(charts, rows)] = stored(silo)
    assert charts > 21 and rows == 301 + 2 * silo.summary()["workers"]
    assert answers(silo) == before

    # They are what is read, and only the other charts' zoom needs the attempts.
    silo.run("sql", "DELETE FROM attempt")
    assert [old == new for old, new in zip(before, answers(silo))] == [True, False] + [True] * 7


@pytest.mark.parametrize("change", ["reload", "rebuild", "upgrade"])
def test_summaries_do_not_outlive_what_they_show(silo, tmp_path, change):
    silo.load(write_vine_chain(tmp_path / "a" / "chain", 2))
    silo.run("db", "summarize")
    [(charts, _)] = stored(silo)
    silo.run("sql", "UPDATE chart_summary SET data = '{\"total\": -1}'")
    if change == "reload":
        silo.load(write_vine_chain(tmp_path / "b" / "chain", 3))
    elif change == "rebuild":
        silo.run("db", "rebuild")
    else:
        silo.run("sql", "UPDATE chart_summary SET stamp = 'of an earlier runsilo'")

    for _ in ("without summaries", "with new ones"):
        with serving(silo) as web:
            assert web.chart("task_execution_details")["total"] == 2 + (change == "reload")
        silo.run("db", "summarize")
        assert stored(silo)[0][0] == charts


def test_a_load_summarizes_a_large_run_in_the_background(silo):
    told = silo.but(RUNSILO_SUMMARIZE_FROM="10").run("load", TINY).stderr
    assert "the charts of 1 large run are being worked out in the background" in told
    wait_until(lambda: stored(silo)[0][0] > 21)
    silo.run("db", "summarize")
    told = silo.but(RUNSILO_SUMMARIZE_FROM="lots").run("load", TINY, status=2).stderr
    assert "a number of events or never" in told


def test_a_task_on_either_side_of_where_the_indexes_begin(silo):
    """In tiny, task 1 writes what 2 reads. Their ids are moved to 100,000 and beyond."""
    silo.load(TINY)

    def page():
        with serving(silo) as web:
            return [
                web.chart(f"task.{panel}", p=f"name={name}")
                for name in ("1", "2")
                for panel in "facts attempts steps parents children files events".split()
            ]

    before = page()
    assert [len(before[n]["rows"]) > 0 for n in (3, 4, 10)] == [False, True, True]
    shift = 100_000 - silo.value("SELECT task_id FROM task WHERE name = '1'")
    columns = "task data peer worker file".split()
    moved = ", ".join(f"{column} = {column} + {shift}" for column in columns)
    silo.run("sql", f"UPDATE event SET {moved}; UPDATE ident SET id = id + {shift}")
    silo.run("db", "rebuild")
    assert page() == before
