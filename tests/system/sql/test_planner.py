"""With three analysed runs stored, the planner takes a fresh one for a single row.

These tests count the rows that plans handle, which a slow machine does not change.
"""
import re
import urllib.parse

import pytest

from support.samples import write_vine_chain

TASKS = 1500
# Work in proportion to the run stays far below this, and work in its square far above.
MOST_ROWS = 50 * TASKS

JOIN = (
    "SELECT count(*) FROM edge JOIN task_file ON task_id = child_id AND task_file.run_id = 4"
    " WHERE edge.run_id = 4"
)


def explaining(silo):
    """A runsilo whose every plan is printed, with the rows that each step handled."""
    settings = [
        "session_preload_libraries=auto_explain",
        "auto_explain.log_min_duration=0",
        "auto_explain.log_analyze=on",
        "auto_explain.log_timing=off",
        "auto_explain.log_nested_statements=on",
        "auto_explain.log_level=notice",
    ]
    options = urllib.parse.quote(" ".join(f"-c {setting}" for setting in settings))
    return silo.but(RUNSILO_DB=f"{silo.url}&options={options}")


def busiest_step(result):
    most = loops = 0
    pattern = r"actual rows=(\d+)[.\d]* loops=(\d+)|Rows Removed by [\w ]+: (\d+)"
    for rows, step_loops, removed in re.findall(pattern, result.stderr):
        loops = int(step_loops or loops)
        most = max(most, int(rows or removed) * loops)
    assert most > 0, "no plan was printed"
    return most


@pytest.fixture
def fresh_run(silo, tmp_path):
    for pid in (1, 2, 3):
        silo.load(write_vine_chain(tmp_path / f"old{pid}", TASKS, pid))
    silo.run("sql", "ANALYZE")
    return write_vine_chain(tmp_path / "fresh", TASKS, 4)


def test_the_trap_is_real_and_the_guard_avoids_it(silo, fresh_run):
    watched = explaining(silo)
    assert busiest_step(watched.run("load", fresh_run)) < MOST_ROWS

    with silo.connection() as unguarded:
        cursor = unguarded.cursor()
        cursor.execute(f"EXPLAIN {JOIN}")
        assert "Nested Loop" in str(cursor.fetchall())
    for report in silo.report_names():
        assert busiest_step(watched.run("report", report, "--run", "fresh")) < MOST_ROWS, report
    assert busiest_step(watched.run("db", "rebuild", "fresh")) < MOST_ROWS


def test_no_report_reads_the_rows_of_other_runs(silo, fresh_run, tmp_path):
    watched = explaining(silo)
    assert busiest_step(watched.run("load", write_vine_chain(tmp_path / "small", 5, 5))) < TASKS
    for report in silo.report_names():
        assert busiest_step(watched.run("report", report, "--run", "small")) < TASKS, report


def test_a_load_never_analyses_but_ad_hoc_sql_does_first(silo, fresh_run):
    def times_analysed():
        with silo.connection() as connection:
            cursor = connection.cursor()
            cursor.execute("SELECT analyze_count FROM pg_stat_user_tables WHERE relname = 'event'")
            return cursor.fetchone()[0]

    before = times_analysed()
    silo.load(fresh_run)
    assert times_analysed() == before
    assert busiest_step(explaining(silo).run("sql", JOIN)) < MOST_ROWS


def test_a_load_does_not_read_the_rows_of_all_runs(silo, tmp_path):
    runs = 150
    for pid in range(1, runs + 1):
        write_vine_chain(tmp_path / "old" / str(pid) / "run", 1, pid)
    silo.load(tmp_path / "old")
    assert (
        busiest_step(explaining(silo).run("load", write_vine_chain(tmp_path / "run", 1, 99))) < runs
    )
