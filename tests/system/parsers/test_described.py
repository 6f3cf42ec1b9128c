"""Formats that are described in YAML: the built-in ones, and the user's."""
import re

import pytest

from support.harness import finish, picked, wait_until
from support.invariants import check_entities, check_reports
from support.samples import DATA, EXAMPLES, write

RENDER = EXAMPLES / "formats"
ATTEMPTS = """SELECT name, try, ready_s, start_s, end_s, outcome
    FROM attempt JOIN task USING (run_id, task_id) ORDER BY run_id, ordinal, try"""
JOBS = """columns: [job, began, ended]
rules:
  - {kind: attempt, task: $job, start: $began, end: $ended, worker: $node, outcome: $status}
"""


def load(silo, folder, description, log, *options, **expected):
    write(folder, {"formats/mine.yaml": description, "the.log": log})
    return silo.run(
        "load", folder / "the.log", "--formats", folder / "formats", *options, **expected
    )


def test_the_how_to(silo):
    silo.load(RENDER / "render.log", "--formats", RENDER, "--strict")
    assert silo.sql(ATTEMPTS) == [
        ("shot-1", 1, 0, 5, 15, "succeeded"),
        ("shot-2", 1, 0, 5, 35, "failed"),
        ("shot-2", 2, None, 36, 48, "succeeded"),
        ("shot-3", 1, 0, 15, 25, "succeeded"),
    ]
    assert silo.sql("SELECT system, started_at::text FROM run") == [
        ("render", "2026-03-01 09:00:00+00")
    ]
    assert picked(silo.rows("explain")[0], "finding", "cost_s") == ("failed_work", 31)
    check_entities(silo)
    check_reports(silo)


def test_nextflow(silo):
    silo.load(DATA / "nextflow", "--strict")
    assert silo.sql(ATTEMPTS) == [
        ("QC:ALIGN (liver)", 1, 0, 2, 10, "failed"),
        ("QC:ALIGN (liver)", 2, 10.5, 12.5, 3612.5, "succeeded"),
        ("QC:ALIGN (gut)", 1, 0, 5, 65, "succeeded"),
        ("PLOT", 1, 3613, 3613.5, 3613.9, "succeeded"),
        ("PLOT #2", 1, 3614, None, None, "cancelled"),
    ]
    assert silo.sql("SELECT category, state FROM task WHERE tries = 0") == [("INDEX", "succeeded")]
    used = silo.columns("resource_usage", "category", "used_cores", "used_memory_bytes")
    assert ("QC:ALIGN", 1.5, 1.5 * 2**30) in used
    check_entities(silo)


def test_sacct(silo):
    """The lengths are those that the jobs were told to sleep, and job 6 was requeued."""
    silo.load(EXAMPLES / "sacct.txt", "--strict")
    ran = silo.columns("task_execution_time", "task", "execution_s", "outcome")
    assert [own[1] for own in ran if own[0].startswith("2_")] == [3, 4, 5, 6, 7]
    assert [own[1:] for own in ran if own[0] == "6"] == [(4, "lost"), (8, "succeeded")]
    assert ("4", 3) in silo.columns("failures", "task", "exit_code")
    used = silo.columns("resource_usage", "task", "requested_memory_bytes", "used_memory_bytes")
    assert ("3", 2**31, 10680 * 1024) in used
    check_entities(silo)


def test_makeflow(silo):
    """Rule 0 feeds 1 to 3, which feed 4. Rule 2 sleeps longest, and rule 3 fails once."""
    silo.load(EXAMPLES / "analysis.mf.makeflowlog", "--strict")
    assert picked(silo.summary(), "tasks", "attempts", "failed_attempts") == (5, 6, 1)
    assert silo.summary()["makespan_s"] == pytest.approx(990.675987 - 986.155479)
    assert silo.value("SELECT count(*) FROM edge") == 6
    path = silo.columns("critical_path", "task", "phase")
    assert [task for task, phase in path if phase == "executing"] == ["0", "2", "4"]
    check_entities(silo)


TABLES = {
    "plain": "job,began,ended\na,2026-03-14 09:00:00,2026-03-14 09:01:00\n",
    "german excel": "\ufeffsep=;\r\nJobs im März\r\n;;\r\nJOB;Began;Ended\r\n"
    "a;14.03.2026 09:00;14.03.2026 09:01\r\n;;\r\n",
    "american": 'Job,"Began ",Ended,Note\n"a",3/14/26 9:00 AM,3/14/26 9:01 AM,"x, ""y""\nz"',
    "british": "job\tbegan\tended\na\t14/03/2026 09:00:00\t14/03/2026 09:01:00\t\n",
    "named months": 'job|began|ended\na|14-Mar-2026 09:00|"Mar 14, 2026 9:01:00"\n',
    "date": "job,began,ended\na,Sat Mar 14 09:00:00 2026,2026/03/14 10:01:00 +01:00\n",
    "epoch": "ended,began,job\n1773478860000,1773478800,a\nended,began,job\n",
    "json lines": '{"Job": "a", "began": "2026-03-14T09:00:00Z", "ended": 1773478860.0}\n\n',
}


@pytest.mark.parametrize("table", TABLES)
def test_tables_as_people_save_them(silo, tmp_path, table):
    load(silo, tmp_path, JOBS, TABLES[table], "--strict")
    assert silo.sql("SELECT task, start_at::text, execution_s FROM dated_attempt") == [
        ("a", "2026-03-14 09:00:00+00", 60)
    ]


@pytest.mark.parametrize(
    "more, setting, day, is_told",
    [
        ("", "", "2026-03-04", True),
        ("b,25/04/2026 10:00,25/04/2026 10:00\n", "", "2026-04-03", False),
        ("", "time: {order: dmy}\n", "2026-04-03", False),
    ],
)
def test_day_and_month_are_never_guessed_in_silence(silo, tmp_path, more, setting, day, is_told):
    log = "job,began,ended\na,03/04/2026 09:00,03/04/2026 09:01\n" + more
    said = load(silo, tmp_path, setting + JOBS, log).stderr
    assert silo.value("SELECT started_at::date FROM run") == day
    assert ("month is taken to come first" in said) == is_told and "UTC is assumed" in said


@pytest.mark.parametrize(
    "began, setting, is_told",
    [("46381.25", "", True), ("0", "", False), ("46381.25", "time: {unit: s}\n", False)],
)
def test_a_spreadsheets_days_are_not_seconds_in_silence(silo, tmp_path, began, setting, is_told):
    said = load(silo, tmp_path, setting + JOBS, f"job,began,ended\na,{began},46381.5\n").stderr
    assert ("look like a spreadsheet's days" in said) == is_told


def test_spaces_at_the_ends_of_lines_change_nothing(silo, tmp_path):
    log = EXAMPLES / "analysis.mf.makeflowlog"
    write(tmp_path, {log.name: log.read_text().replace("\n", " \t\n")})
    silo.load(log, "--name", "plain")
    silo.load(tmp_path / log.name, "--name", "padded", "--strict")
    assert silo.all_reports("padded") == silo.all_reports("plain")


def test_bad_rows_are_kept_with_their_cause(silo, tmp_path):
    rows = ["a,1,2,ok", "b,soon,2,ok", "c,1,2,odd", "d,3,2,ok", "e,1,2,ok,x", ",1,2,ok", 'f,"1']
    load(silo, tmp_path, JOBS, "job,began,ended,status\n" + "\n".join(rows) + "\n")
    assert silo.sql("SELECT line, reason FROM load_problem ORDER BY line") == [
        (3, 'start is "soon", which is not a time'),
        (4, 'outcome is "odd", which is not among the format\'s outcomes'),
        (5, "the attempt's end lies before its start"),
        (6, "it has more cells than the header"),
        (7, "it names no task"),
        (8, "a quote is never closed"),
    ]


def test_spans_and_a_time_format(silo, tmp_path):
    description = r"""time: {format: '%Y%j %H%M%S.%f', zone: UTC}
rules:
  - {match: '^(?<time>\S+ \S+) > (?<function>\w+)', kind: span.start}
  - {match: '^(?<time>\S+ \S+) < (?<function>\w+)', kind: span.end}
"""
    steps = [("00.0", "> main"), ("01.5", "> solve"), ("04.0", "< solve"), ("05.0", "< main")]
    load(silo, tmp_path, description, "".join(f"2026073 0900{at} {what}\n" for at, what in steps))
    assert silo.columns("function_profile", "function", "inclusive_s", "exclusive_s") == [
        ("main", 5, 2.5),
        ("solve", 2.5, 2.5),
    ]
    assert silo.value("SELECT started_at::date FROM run") == "2026-03-14"


def test_a_dry_run_says_how_near_a_line_came(silo, tmp_path):
    log = "2026-03-01 10:00:05 gpu1 takes shot-1\n2026-03-01 10:00:15 shot-1 exits with SEGV\n"
    said = load(silo, tmp_path, (RENDER / "render.yaml").read_text(), log, "--dry-run").stderr
    assert "the.log is a run of mine" in said
    assert "2026-03-01T09:00:05.000000Z attempt.start task=shot-1 worker=gpu1 seq=1" in said
    assert re.search(r'the.log:2: .* the nearest, at \S*mine.yaml:8, fits up to "SEGV"', said)


@pytest.mark.parametrize(
    "description, message",
    [
        ("rules:\n  - match: 'a'\n   kind: x", ":3: it is not YAML"),
        ("rules:\n  - match: '(a'", ":2: bad pattern: missing closing parenthesis"),
        ("rules:\n  - match: a\n    kind: attempt.strat", ':3: there is no kind "attempt.strat"'),
        ("rules:\n  - match: a\n    tsk: b", ':3: unknown key "tsk"'),
        ("rules:\n  - match: a\n    task: $job", ":3: the rule's pattern has no (?<job>...)"),
        (
            "rules:\n  - {match: '(?<task>a)', kind: attempt.end}",
            ":2: attempt.end needs the key time",
        ),
        ("time: {zone: Mars}", ':1: unknown time zone "Mars"'),
        ("rules: [{match: '^a'}]\nsamples: [b]", ":2: the sample cannot be read: no rule"),
        (
            "rules: [{match: '(?<task>.)', name: x}]\nsamples:\n  - {line: ab, task: b}",
            ':3: the sample gives task "a", not "b"',
        ),
        ("", ":1: expected keys with values"),
    ],
)
def test_a_mistake_is_named_by_its_line(silo, tmp_path, description, message):
    assert f"mine.yaml{message}" in load(silo, tmp_path, description, "a\n", status=1).stderr


def test_a_runaway_pattern_is_stopped_and_named(silo, tmp_path):
    description = "rules:\n  - {match: '^ok', name: x}\n  - {match: '^(\\w+\\s?)+$', name: y}\n"
    said = load(silo, tmp_path, description, "ok\n" + "a" * 60 + "!\n", status=1).stderr
    assert re.search(r"the.log:2: the pattern at \S*mine.yaml:3 ran away", said)
    assert silo.rows("runs") == []


def test_a_changed_format_replaces_the_run(silo, tmp_path):
    actions = [
        load(silo, tmp_path, description, TABLES["plain"]).stdout.split()[-1]
        for description in (JOBS, JOBS, JOBS.replace("worker: $node", "category: all"))
    ]
    assert actions == ["loaded", "unchanged", "replaced"]
    assert silo.value("SELECT category FROM task") == "all"


def test_it_can_be_followed(silo, tmp_path):
    lines = (RENDER / "render.log").read_text().splitlines(keepends=True)
    log = write(tmp_path, {"render.log": "".join(lines[:5])}) / "render.log"
    follower = silo.start("load", log, "--follow", "--idle", "2", "--formats", RENDER)
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    log.write_text("".join(lines))
    finish(follower)
    assert silo.sql("SELECT state, makespan_s FROM run") == [("complete", 48)]
