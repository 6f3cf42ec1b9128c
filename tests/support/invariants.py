"""What must hold of any run, whatever its logs. Each query selects the rows that break a rule."""
import re

from support.harness import ACROSS_RUNS, REPORT_FILES

RULES = {
    "an attempt's steps are in order": """
        SELECT * FROM attempt
        WHERE dispatch_s < ready_s OR sent_s < dispatch_s OR start_s < dispatch_s
            OR end_s < start_s OR reported_s < end_s OR collected_s < reported_s
            OR done_s < greatest(ready_s, dispatch_s, end_s, abort_s, collected_s)""",
    "an attempt has an outcome once it is done": """
        SELECT * FROM attempt WHERE (outcome IS NULL) <> (done_s IS NULL)
            AND NOT (start_s IS NULL AND execution_s IS NOT NULL)""",
    "each step of an attempt has an event of its kind": """
        SELECT run_id, task_id, try, kind FROM attempt, LATERAL (VALUES
            ('attempt.ready', ready_s), ('attempt.dispatch', dispatch_s),
            ('attempt.start', start_s),
            ('attempt.end', end_s), ('attempt.reported', reported_s),
            ('attempt.collected', collected_s), ('attempt.done', done_s)) AS step (kind, at_s)
        WHERE at_s IS NOT NULL
        EXCEPT SELECT run_id, task, seq, kind::text FROM event""",
    "tries count from 1 with no gap": """
        SELECT run_id, task_id FROM attempt GROUP BY 1, 2
        HAVING min(try) <> 1 OR max(try) <> count(*)""",
    "no interval is negative": "SELECT * FROM event WHERE dur_ns < 0",
    "attempts lie within the run": """
        SELECT attempt.* FROM attempt JOIN run USING (run_id)
        WHERE least(ready_s, dispatch_s, start_s) < 0 OR greatest(end_s, done_s) > makespan_s""",
    "a worker leaves after it joins": "SELECT * FROM worker WHERE leave_s < join_s",
    "a replica lies within its worker's stay": """
        SELECT replica.* FROM replica JOIN worker USING (run_id, worker_id)
        WHERE add_s < join_s OR coalesce(drop_s, 'infinity') > leave_s""",
    "attempts refer to tasks and workers": """
        SELECT run_id, task_id FROM attempt EXCEPT SELECT run_id, task_id FROM task
        UNION ALL (SELECT run_id, worker_id FROM attempt WHERE worker_id IS NOT NULL
            EXCEPT SELECT run_id, worker_id FROM worker)""",
    "an edge joins two tasks, once": """
        SELECT run_id, parent_id, child_id FROM edge GROUP BY 1, 2, 3
        HAVING count(*) > 1 OR parent_id = child_id""",
    "the critical path tiles the makespan": """
        SELECT * FROM (
            SELECT *, lag(end_s, 1, 0::float8) OVER onward AS before_s,
                lead(start_s, 1, makespan_of(run_id)) OVER onward AS after_s
            FROM critical_phase WINDOW onward AS (PARTITION BY run_id ORDER BY start_s)) AS path
        WHERE start_s <> before_s OR end_s <> after_s OR end_s <= start_s""",
    "a run has as many events and problems as it says": """
        SELECT run_id FROM run
        LEFT JOIN (SELECT run_id, count(*) AS e FROM event GROUP BY 1) AS e USING (run_id)
        LEFT JOIN (SELECT run_id, count(*) AS p FROM load_problem GROUP BY 1) AS p USING (run_id)
        WHERE events <> coalesce(e, 0) OR skipped_lines <> coalesce(p, 0)""",
}

REPORTS = ["explain", *(path.stem for path in REPORT_FILES if path.parent.name not in ACROSS_RUNS)]

# Negative values are right in these columns.
SIGNED = {"exit_code", "delay_s", "ready_delay_s", "edge", "skewness", "kurtosis"}


def check_entities(silo):
    with silo.connection() as connection:
        cursor = connection.cursor()
        cursor.execute("SET enable_nestloop = off; SET jit = off; SET work_mem = '64MB'")
        for rule, query in RULES.items():
            cursor.execute(f"{query} LIMIT 3")
            assert cursor.fetchall() == [], rule
        cursor.execute("SELECT name FROM run_tables()")
        for (table,) in cursor.fetchall():
            cursor.execute(f"SELECT run_id FROM {table} EXCEPT SELECT run_id FROM run")
            assert cursor.fetchall() == [], f"{table} has rows of no run"


def check_reports(silo, run="*"):
    """Every report runs, and no count, size or duration in it is below 0."""
    reports = silo.all_reports(run)
    assert set(reports) >= set(REPORTS)
    for name, rows in reports.items():
        for row in rows:
            # In CSV only a number starts with a minus.
            negative = {key for key, cell in row.items() if re.match("-.*[1-9]", cell)}
            assert negative <= SIGNED, f"{name}: {row}"
