"""What is stored with a large run, and the indexes for its tasks and files."""
import random

import pytest

from support import traces
from support.harness import ROOT
from support.samples import EXAMPLES, TINY, write, write_vine_chain
from support.web import serving

VIEWS = [
    ("task_subgraphs", {}),
    ("task_subgraphs", {"open": '["map"]'}),
    ("task_execution_details", {}),
    *(("task_execution_details", {"from": at, "to": at + 0.3}) for at in (-1, 0.5, 9, 16.5)),
]


def charts(silo, *options):
    with serving(silo, *options) as web:
        return [web.chart(name, **view) for name, view in VIEWS]


def explanations(silo):
    with serving(silo) as web:
        page = web.chart("explain", view="table", p="with_notes=true")
    return page, silo.run("explain").stdout, silo.run("explain", "--format", "csv").stdout


def call_it_large(silo):
    silo.run("sql", "UPDATE run SET events = 1000000")
    silo.run("db", "rebuild")


def stored(silo):
    tables = (
        "drawn_attempt drawn_task kept_rows drawn_level listed_attempts listed_replicas".split()
    )
    return [silo.value(f"SELECT count(*) FROM {table}") for table in tables]


@pytest.mark.parametrize("example", ["mapreduce", "eviction"])
def test_a_copy_of_a_report_draws_what_the_report_does(silo, tmp_path, example):
    silo.load(EXAMPLES / f"{example}.tar.zst")
    names = {f"{name}.sql" for name, _ in VIEWS}
    write(tmp_path, {name: (ROOT / "queries" / "task" / name).read_text() for name in names})
    assert charts(silo, "--queries", tmp_path) == charts(silo)


def test_a_large_runs_drawing_is_stored_by_its_load(silo):
    silo.load(EXAMPLES / "mapreduce.tar.zst")
    before, summary = charts(silo), silo.summary()
    assert not any(stored(silo))
    call_it_large(silo)
    assert stored(silo)[:3] == [301 + summary["workers"], summary["tasks"], 0]
    silo.run("sql", "DELETE FROM attempt")
    assert charts(silo) == before


def test_explain_is_worked_out_once_for_every_process_and_format(silo):
    silo.load(EXAMPLES / "eviction.tar.zst")
    before = explanations(silo)
    assert stored(silo)[2] == 0
    call_it_large(silo)
    assert silo.run("explain").stdout == before[1]
    silo.run("sql", "DELETE FROM attempt")
    assert explanations(silo) == before
    assert stored(silo)[2] == 2


def test_findings_of_a_users_own_are_never_kept(silo, tmp_path):
    silo.load(TINY)
    call_it_large(silo)
    silo.run("sql", "CREATE TABLE remark AS SELECT 'First' AS said")
    write(tmp_path, {"findings/mine.sql": "SELECT 1 AS cost_s, said AS message FROM remark"})
    assert "First" in silo.run("explain", "--queries", tmp_path).stdout
    silo.run("sql", "UPDATE remark SET said = 'Second'")
    assert "Second" in silo.run("explain", "--queries", tmp_path).stdout


def test_what_is_stored_does_not_outlive_what_it_shows(silo, tmp_path):
    silo.load(write_vine_chain(tmp_path / "a" / "chain", 2))
    call_it_large(silo)
    assert silo.run("explain").stdout.startswith("chain took")
    silo.run("sql", "UPDATE run SET name = 'renamed'")
    assert silo.run("explain").stdout.startswith("renamed took")
    silo.load(write_vine_chain(tmp_path / "b" / "chain", 3))
    assert not any(stored(silo))
    with serving(silo) as web:
        assert web.chart("task_execution_details")["total"] == 3


def test_a_workers_page_leaves_its_tasks_events_to_theirs(silo):
    silo.load(TINY)
    call_it_large(silo)
    with serving(silo) as web:
        [part] = web.query("worker.events", p="name=beta:1002").json["parts"]
    assert {row[-1] for row in part["data"]["rows"]} == {
        "worker.def",
        "worker.join",
        "worker.leave",
    }
    assert "listed on their own pages" in part["warnings"][0]


@pytest.mark.parametrize("logs", [TINY, EXAMPLES / "eviction.tar.zst"], ids=["tiny", "eviction"])
def test_a_workers_lists_are_stored_by_a_large_runs_load(silo, logs):
    silo.load(logs)
    workers = silo.value("SELECT string_agg(name, ' ') FROM worker").split()

    def lists():
        with serving(silo) as web:
            return [
                web.chart(f"worker.{panel}", p=f"name={name}", **view)
                for name in workers
                for panel, column in (("attempts", "task"), ("replicas", "file"))
                for view in ({}, {"offset": 1, "limit": 2}, {"sort": column, "limit": 10000})
            ]

    before = lists()
    assert sum(each["total"] for each in before[::6]) == silo.value(
        "SELECT count(worker_id) FROM attempt"
    )
    assert sum(each["total"] for each in before[3::6]) == silo.value("SELECT count(*) FROM replica")
    call_it_large(silo)
    silo.run("sql", "DELETE FROM attempt; DELETE FROM file")
    assert lists() == before


def test_a_long_list_keeps_its_order_across_the_rows_that_store_it(silo, tmp_path):
    silo.load(write_vine_chain(tmp_path / "chain", 25_000))
    call_it_large(silo)
    assert stored(silo)[4] == 3
    worker = silo.value("SELECT name FROM worker")
    with serving(silo) as web:
        rows = web.query("worker.attempts", p=f"name={worker}", format="json").json
    assert [row["task"] for row in rows] == [str(n) for n in range(1, 25_001)]


def test_a_list_keeps_its_order_where_grouping_it_spills_to_disk(silo, tmp_path):
    silo.load(write_vine_chain(tmp_path / "chain", 35_000))
    silo.run("sql", "SET work_mem = '64kB'; SELECT runsilo_lib.store_worker_lists(run_id) FROM run")
    query = "SELECT string_agg(array_to_string(task, ' '), ' ' ORDER BY part) FROM listed_attempts"
    assert silo.value(query).split() == [str(n) for n in range(1, 35_001)]


def test_a_large_dataflow_traces_paths_are_stored_for_the_default_window(silo, tmp_path):
    trace = traces.random_trace(random.Random(1))
    (tmp_path / "t.msgpack").write_bytes(traces.pack(traces.records_of(*trace, 10**18)))
    silo.load(tmp_path)

    def reports(**params):
        return [
            silo.report(name, "t", **params)
            for name in ("critical_participation", "activity_graph")
        ]

    before, narrow = reports(), reports(window_s="7e-9")
    assert all(before) and before != narrow
    call_it_large(silo)
    assert (reports(), reports(window_s="7e-9")) == (before, narrow)
    silo.run("sql", "DELETE FROM event WHERE kind = 'span'")
    assert reports() == before


def test_a_task_and_a_file_on_either_side_of_where_the_indexes_begin(silo):
    """In tiny, task 1 writes what 2 reads. Their ids are moved to 100,000 and beyond."""
    silo.load(TINY)

    def page():
        with serving(silo) as web:
            return [
                web.chart(f"task.{panel}", p=f"name={name}")
                for name in ("1", "2")
                for panel in "facts attempts steps parents children files events".split()
            ] + [
                web.chart(f"file.{panel}", p=f"name={name}")
                for name in ("temp-rnd-a", "file-rnd-out")
                for panel in "facts replicas tasks events".split()
            ]

    before = page()
    assert [len(before[n]["rows"]) > 0 for n in (3, 4, 10)] == [False, True, True]
    assert all(chart["rows"] for chart in before[14:])
    shift = 100_000 - silo.value("SELECT task_id FROM task WHERE name = '1'")
    columns = "task data peer worker file".split()
    moved = ", ".join(f"{column} = {column} + {shift}" for column in columns)
    silo.run("sql", f"UPDATE event SET {moved}; UPDATE ident SET id = id + {shift}")
    silo.run("db", "rebuild")
    assert page() == before


def test_the_first_files_of_a_large_run_have_their_events_copied(silo):
    silo.load(TINY)

    def page():
        with serving(silo) as web:
            panels = ("replicas", "tasks", "events")
            return [web.chart(f"file.{panel}", p="name=temp-rnd-a") for panel in panels]

    before = page()
    assert all(chart["rows"] for chart in before)
    call_it_large(silo)
    assert page() == before
    silo.run("sql", "DELETE FROM event WHERE kind IN ('replica', 'task.reads', 'task.writes')")
    assert page() == before
