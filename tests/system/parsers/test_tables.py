"""Slurm's and Nextflow's tables as they really come, and the keys of YAML that read them."""
import pytest

from support.harness import picked
from support.invariants import check_entities, check_reports
from support.samples import FAULTS, write

TASKS = "SELECT name, state, tries FROM task ORDER BY ordinal"
NINE = "2026-02-03T09:00:00"
JOBS = FAULTS / "tables-ordinary" / "jobs.yaml"


def load(silo, path, *options):
    return silo.run("load", path, "--tz", "UTC", *options).stderr


@pytest.mark.parametrize(
    "case, outcome, figures",
    [
        # Tasks; those that succeeded, failed and are unfinished; execution_s; makespan_s.
        ("slurm-all-cancelled-succeeded", "failed", (2, 0, 0, 0, 3600, 1800)),
        ("slurm-bar-in-name", "failed", (2, 1, 1, 0, 360, 300)),
        ("slurm-begin-cancelled", None, (3, 1, 0, 1, 60, 180)),
        ("slurm-multiline-cell", "succeeded", (2, 2, 0, 0, 360, 300)),
        ("slurm-pending-array-range", None, (10, 1, 0, 9, 60, 60)),
        ("slurm-quote-swallows-rows", "failed", (4, 3, 1, 0, 600, 300)),
        ("slurm-states", None, (3, 1, 0, 2, 300, 360)),
        ("slurm-suspended-time", "succeeded", (1, 1, 0, 0, 1800, 7200)),
        ("nextflow-aborted-run-succeeded", "failed", (1, 0, 0, 0, 50, 60)),
        ("nextflow-realtime", "succeeded", (1, 1, 0, 0, 20, 100)),
        ("nextflow-script-field", "failed", (2, 1, 1, 0, 28, 20)),
        ("nextflow-shared-tag/parallel.txt", "failed", (3, 2, 1, 0, 57, 30)),
        ("nextflow-shared-tag/cached.txt", "succeeded", (4, 4, 0, 0, 19, 20)),
    ],
)
def test_a_table_has_its_totals(silo, case, outcome, figures):
    load(silo, FAULTS / case, "--strict")
    totals = """SELECT tasks, succeeded_tasks, failed_tasks, unfinished_tasks, execution_s,
        makespan_s FROM run JOIN run_summary USING (run_id)"""
    assert silo.sql(totals) == [figures]
    assert silo.value("SELECT outcome FROM run") == outcome
    check_entities(silo)
    check_reports(silo)


def test_free_text_loses_nothing(silo, tmp_path):
    names = ['"quoted"', "a|b|c", '5" disk', "two\nlines", "|", "FAILED|x"]
    lines = ["sbatch -J 'a|b' x.sh", "srun sh -c 'a &&\n b | c'", "", '"', "x\n\n12", "y"]
    rows = [
        f"{n}|{name}|COMPLETED|{NINE}|{NINE}|2026-02-03T09:0{n}:00|{line}\n"
        for n, (name, line) in enumerate(zip(names, lines), 1)
    ]
    table = "JobID|JobName|State|Submit|Start|End|SubmitLine\n" + "".join(rows)
    load(silo, write(tmp_path, {"sacct.txt": table}), "--strict")
    assert silo.sql("SELECT category, done_s FROM task ORDER BY ordinal") == [
        (name, 60 * n) for n, name in enumerate(names, 1)
    ]


def test_fixed_width_columns(silo, tmp_path):
    rows = [
        ("JobID", "JobName", "State", "Start", "End"),
        tuple("-" * width for width in (12, 10, 10, 19, 19)),
        ("7", "two words", "OUT_OF_ME+", NINE, "2026-02-03T09:02:00"),
        ("7.batch", "batch", "CANCELLED", NINE, "2026-02-03T09:02:00"),
        ("8", "", "CANCELLED+", NINE, "2026-02-03T09:01:00"),
        ("12345678_10+", "x", "COMPLETED", NINE, NINE),
    ]
    table = "".join("{:<12} {:>10} {:>10} {:>19} {:>19} \n".format(*row) for row in rows)
    said = load(silo, write(tmp_path, {"sacct.txt": table}))
    assert silo.sql("SELECT name, category, state FROM task ORDER BY ordinal") == [
        ("7", "two words", "failed"),
        ("8", None, "cancelled"),
    ]
    assert "sacct.txt:6: line skipped: its JobID is cut short" in said


def test_array_ranges_with_lists_and_steps(silo, tmp_path):
    table = (
        f"JobID|State|Submit|Start|End\n9_[1,4-5,10-30:10%2]|CANCELLED by 1|{NINE}|None|{NINE}\n"
    )
    load(silo, write(tmp_path, {"sacct.txt": table}), "--strict")
    assert silo.sql(TASKS) == [(f"9_{n}", "cancelled", 1) for n in (1, 4, 5, 10, 20, 30)]


def test_a_signal_is_a_negative_exit_code(silo):
    load(silo, FAULTS / "slurm-signal-exit")
    assert silo.columns("failures", "task", "exit_code") == [("11", -11), ("12", None)]


def test_a_resized_job_loses_no_work(silo):
    load(silo, FAULTS / "slurm-states")
    assert silo.sql(TASKS)[0] == ("32", "succeeded", 1) and silo.report("failures") == []


@pytest.mark.parametrize("has_ntasks, used_mb", [(True, 8 * 1900), (False, 1900)])
def test_a_job_near_its_memory_is_not_told_to_ask_for_less(silo, tmp_path, has_ntasks, used_mb):
    lines = (FAULTS / "slurm-memory-per-task" / "sacct.txt").read_text().splitlines()
    table = "".join((line if has_ntasks else line.rpartition("|")[0]) + "\n" for line in lines)
    load(silo, write(tmp_path, {"sacct.txt": table}), "--strict")
    assert silo.columns("resource_usage", "used_memory_bytes") == [(used_mb * 2**20,)]
    assert "Ask for less" not in silo.run("explain").stdout


def test_memory_that_is_asked_for_each_core_or_node(silo, tmp_path):
    rows = [f"{n}|COMPLETED|{NINE}|{NINE}|4|2|{asked}\n" for n, asked in enumerate(["1Gc", "1Gn"])]
    table = "JobID|State|Start|End|AllocCPUS|NNodes|ReqMem\n" + "".join(rows)
    load(silo, write(tmp_path, {"sacct.txt": table}), "--strict")
    assert silo.sql("SELECT memory_bytes / 2^30 FROM attempt ORDER BY task_id") == [(4,), (2,)]


def test_a_step_without_its_job_makes_no_task(silo, tmp_path):
    table = (
        f"JobID|State|Start|End|MaxRSS\n1|COMPLETED|{NINE}|{NINE}|\n2.0|FAILED|{NINE}|{NINE}|1K\n"
    )
    load(silo, write(tmp_path, {"sacct.txt": table}))
    assert silo.sql(TASKS) == [("1", "succeeded", 1)]


@pytest.mark.parametrize("has_attempt", [True, False])
def test_tasks_that_share_a_tag_and_are_retried(silo, tmp_path, has_attempt):
    """Three start together. Two fail after 10 s, and one of those is retried and succeeds."""
    rows = [
        ("task_id", "name", "status", "exit", "submit", "duration", "attempt"),
        (1, "CALL (s)", "FAILED", 1, 1770109200000, 10000, 1),
        (2, "CALL (s)", "FAILED", 1, 1770109200000, 10000, 1),
        (3, "CALL (s)", "COMPLETED", 0, 1770109200000, 15000, 1),
        (4, "CALL (s)", "COMPLETED", 0, 1770109210100, 15000, 2),
    ]
    table = "".join("\t".join(map(str, row[: 6 + has_attempt])) + "\n" for row in rows)
    load(silo, write(tmp_path, {"trace.txt": table}), "--strict")
    assert silo.sql(TASKS) == [
        ("CALL (s)", "succeeded", 2),
        ("CALL (s) #2", "failed", 1),
        ("CALL (s) #3", "succeeded", 1),
    ]


def test_an_odd_cell_costs_only_itself(silo):
    said = load(silo, FAULTS / "nextflow-negative-duration")
    assert silo.sql("SELECT execution_s, outcome FROM attempt ORDER BY task_id") == [
        (8, "succeeded"),
        (0.04, "succeeded"),
    ]
    assert 'trace.txt:3: value skipped: elapsed is "-10", which is not a duration' in said


def test_na_is_null(silo):
    load(silo, FAULTS / "tables-ordinary" / "na.csv", "--formats", JOBS, "--strict")
    assert picked(silo.summary(), "tasks", "failed") == (2, 1)
    assert silo.sql("SELECT usage FROM attempt ORDER BY task_id")[0] == ({"cpu_s": 12},)


@pytest.mark.parametrize(
    "separator, number, setting, value, is_told",
    [
        (",", "1,250", "", 1250, True),
        (";", "1,250", "", 1.25, True),
        (",", "1,250", "decimal: ','\n", 1.25, False),
        (";", "1.250", "decimal: ','\n", 1250, False),
        (",", "1,250.5", "", 1250.5, False),
        (",", "1.250,5", "", 1250.5, False),
        (";", "1,250,000", "", 1250000, False),
        (",", "1,25", "", 1.25, False),
        (",", "0,250", "", 0.25, False),
    ],
)
def test_commas_in_numbers(silo, tmp_path, separator, number, setting, value, is_told):
    table = f"job,began,ended,cpu\na,{NINE},{NINE},".replace(",", separator) + f'"{number}"\n'
    write(tmp_path, {"jobs.yaml": setting + JOBS.read_text(), "t.csv": table})
    said = load(silo, tmp_path / "t.csv", "--formats", tmp_path, "--strict")
    assert silo.value("SELECT usage -> 'cpu_s' FROM attempt") == value
    assert ("a number like 1,250" in said) == is_told


def test_json_lines_reach_into_arrays(silo, tmp_path):
    description = """columns: [key]
rules:
  - {kind: attempt, task: '${key[0]}', start: '${steps[1].at[0]}', end: '${steps.1.at.1}'}
"""
    log = '{"key": ["sum", 3], "steps": [{"at": [1, 2]}, {"at": [5, 12]}]}\n'
    write(tmp_path, {"steps.yaml": description, "t.jsonl": log})
    load(silo, tmp_path / "t.jsonl", "--formats", tmp_path, "--strict")
    assert silo.columns("task_execution_time", "task", "execution_s") == [("sum", 7)]


def test_makeflows_own_events_are_stored(silo, tmp_path):
    log = "# STARTED 1772355600000000\n# EVENT\t1772355600000100\tSTATIC_ANALYSIS\t75\n"
    load(silo, write(tmp_path, {"x.makeflowlog": log}), "--strict")
    assert silo.value("SELECT attrs FROM event WHERE name = 'makeflow.event'") == {
        "event": "STATIC_ANALYSIS",
        "value": "75",
    }
