"""Help, mistakes, output formats, and reports of the user's own."""
import contextlib
import csv
import fcntl
import io
import os
import pty
import re
import struct
import termios

import pytest
import yaml

from support.harness import REPORT_FILES, finish
from support.samples import ASSORTED, EXAMPLES, TINY, write

COMMANDS = [
    "load",
    "explain",
    "compare",
    "parse",
    "runs",
    "tag",
    "rm",
    "report",
    "sql",
    "psql",
    "db",
]


@pytest.fixture
def two_runs(silo):
    silo.load(TINY, ASSORTED)
    return silo


def on_terminal(silo, *arguments, typed="", columns=80):
    """All that a command shows on a terminal."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    process = silo.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with contextlib.suppress(OSError):  # EIO once the other side is closed
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    finish(process, status=None)
    return shown.decode().replace("\r\n", "\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_examples(silo, command):
    text = silo.run(command, "--help").stdout
    assert (
        text.startswith(f"Usage: runsilo {command} ")
        and f"runsilo {command}" in text.split("Examples:")[1]
    )
    assert max(map(len, text.splitlines())) <= 80
    assert f"  {command} " in silo.run("--help").stdout


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["lod"], 2, "did you mean load?"),
        (["load"], 2, "load needs PATH..."),
        (["load", "x", "--nmae", "y"], 2, "did you mean --name?"),
        (["load", "x", "--name"], 2, "--name needs a value"),
        (["load", "x", "--tag", "novalue"], 2, 'a tag is KEY=VALUE, not "novalue"'),
        (["load", "x", "--tag-from", "w(\\d+)"], 2, "has no named group"),
        (["load", "x", "--tag-from", "(?<a>x"], 2, "missing closing parenthesis"),
        (["load", "x", "--tz", "Mars/Olympus"], 2, 'unknown time zone "Mars/Olympus"'),
        (["load", "x", "--parser", "nope"], 2, "the parsers are: dagman, parsl, snakemake"),
        (["runs", "--format", "xml"], 2, "--format is table, csv or json"),
        (["db", "statsu"], 2, "did you mean status"),
        (["sql"], 2, "sql needs either a QUERY or -f FILE"),
        (["report", "task_concurency"], 1, "did you mean task_concurrency"),
        (["report", "summary"], 2, "2 runs are stored, so say which with --run"),
        (["report", "summary", "--run", "tinny"], 1, "did you mean tiny?"),
        (["report", "summary", "--run", "id:9"], 1, 'no run matches "id:9"'),
        (["report", "summary", "--run", "tiny", "-p", "x=1"], 2, 'summary has no parameter "x"'),
        (["rm", "tiny"], 2, "give --yes to remove 1 run"),
    ],
)
def test_mistakes(two_runs, arguments, status, message):
    result = two_runs.run(*arguments, status=status)
    assert message in result.stderr and result.stdout == ""


def test_choosing_runs(two_runs):
    def chosen(*selectors):
        return [row["name"] for row in two_runs.rows("runs", *selectors)]

    two_runs.run("tag", "tiny", "workers=2", "note=a b=c")
    assert chosen("id:2") == chosen("a*") == ["assorted"]
    assert chosen("tag:workers=2") == chosen("tag:note=a b=c") == ["tiny"]
    assert chosen("*", "tiny") == chosen() == ["tiny", "assorted"]
    assert [(row["run"], row["tasks"]) for row in two_runs.report("summary", "*")] == [
        ("tiny", 4),
        ("assorted", 6),
    ]
    assert "run" not in two_runs.summary("t*")
    two_runs.run("tag", "tiny", "--remove", "note")
    assert two_runs.rows("runs", "tiny")[0]["tags"] == {"workers": 2}


def test_a_name_that_looks_like_a_glob_or_sql(silo):
    name = "a[1]:'; DROP TABLE run; --"
    silo.load(TINY, "--name", name)
    assert silo.summary(name)["tasks"] == 4


def test_rm_asks_on_a_terminal(two_runs):
    assert "nothing was removed" in on_terminal(two_runs, "rm", "tiny", typed="n\n")
    assert "Remove 1 run? [y/N]" in on_terminal(two_runs, "rm", "tiny", typed="y\n")
    assert two_runs.sql("SELECT DISTINCT run_id FROM event") == [(2,)]


def test_a_progress_bar_shows_on_a_terminal_only(silo):
    shown = on_terminal(silo, "load", EXAMPLES / "mapreduce.tar.zst")
    assert re.search(r"\[[#.]{24}\] +\d+% of [\d.]+ MB  mapreduce", shown)
    assert silo.run("load", EXAMPLES / "diamond.tar.zst").stderr == ""


ROWS = """SELECT * FROM (VALUES
    ('a', 0.1234567890123::float8, 1536::bigint, 0.0000002, true, NULL),
    ('日本語', 75, 9007199254740993, 50, false, E'x\\ty\\x1b[0m'))
    AS t (name, took_s, size_bytes, done_pct, ok, note)"""


def test_a_table_has_units_and_lines_up(silo):
    assert silo.run("sql", ROWS).stdout.splitlines() == [
        "name      took_s  size_bytes  done_pct  ok   note",
        "------  --------  ----------  --------  ---  -----------",
        "a        0.123 s     1.5 KiB     <0.1%  yes  -",
        "日本語  75.000 s     8.0 PiB     50.0%  no   x\\ty\\x1b[0m",
    ]


def test_csv_and_json_are_exact(silo):
    assert silo.run("sql", ROWS, "--format", "csv").stdout.splitlines() == [
        "name,took_s,size_bytes,done_pct,ok,note",
        "a,0.1234567890123,1536,0.0000002,true,",
        "日本語,75,9007199254740993,50,false,x\ty\x1b[0m",
    ]
    assert silo.sql(ROWS) == [
        ("a", 0.1234567890123, 1536, 0.0000002, True, None),
        ("日本語", 75, 9007199254740993, 50, False, "x\ty\x1b[0m"),
    ]
    assert silo.sql("SELECT 'NaN'::float8 AS a, '{\"k\": [1]}'::jsonb AS b") == [
        ("NaN", {"k": [1]})
    ]
    assert silo.run("sql", "SELECT 1 AS a WHERE false", "--format", "csv").stdout == "a\n"


def test_text_that_a_spreadsheet_would_run_is_escaped(silo):
    query = """SELECT '=1+1' AS "@a", '-x' AS b, -1 AS c, '-1' AS d, '' AS e, E'"q",\\n' AS f"""

    def cells(*options):
        return list(
            csv.reader(io.StringIO(silo.run("sql", query, "--format", "csv", *options).stdout))
        )

    assert cells() == [["'@a", *"bcdef"], ["'=1+1", "'-x", "-1", "-1", "", '"q",\n']]
    assert cells("--raw")[1][:2] == ["=1+1", "-x"]


def test_long_cells_are_cut_to_the_terminal_and_marked(silo):
    shown = on_terminal(
        silo, "sql", "SELECT n, repeat('x', 99) AS t FROM generate_series(1, 2) n", columns=40
    )
    assert f"1  {'x' * 36}…\n" in shown and "2 cells cut" in shown


def test_a_long_table_goes_to_the_pager(silo):
    shown = on_terminal(silo.but(PAGER="wc -l"), "sql", "SELECT generate_series(1, 100)")
    assert shown == "102\n"


def test_sql_from_a_file_with_its_mistake_pointed_out(silo, tmp_path):
    path = tmp_path / "q.sql"
    path.write_text("\ufeffSELECT 1 AS a;\r\nSELECT 'é', nope FROM run;\r\n")
    assert silo.run("sql", "-f", path, status=1).stderr.splitlines() == [
        f'runsilo: error: {path}:2: column "nope" does not exist',
        "runsilo: detail: SELECT 'é', nope FROM run;",
        "                             ^",
        'runsilo: hint: Perhaps you meant to reference the column "run.name" '
        'or the column "run.notes".',
    ]
    assert silo.value("-- a comment first\nSELECT 7") == 7


def test_a_full_disk_is_a_failure(silo):
    with open("/dev/full", "w") as full:
        assert "cannot write" in silo.run("sql", "SELECT 1", status=1, stdout=full).stderr


def test_parse_prints_one_event_a_line(silo):
    lines = (
        silo.but(RUNSILO_DB="host=/nonexistent").run("parse", TINY, ASSORTED).stdout.splitlines()
    )
    silo.load(TINY, ASSORTED)
    assert len(lines) == silo.value("SELECT count(*) FROM event") + 4  # two frame each run
    assert (
        "ts=2023-11-14T22:13:26.000000Z event=taskvine.task.execution level=Info"
        ' rs.kind=attempt.start task.id="3" rs.seq=1'
        " rs.file=vine-logs/transactions rs.line=16"
    ) in lines
    assert any(
        'command="true%0Aecho two %1B[31mlines"' in line and " rs.encoded=1 " in line
        for line in lines
    )


OWN_QUERY = """-- ---
-- title: Slow attempts
-- params:
--   run_id: {type: run}
--   over_s: {type: number, default: 1.5, description: The threshold.}
--   category: {type: text, default: null}
--   order: {type: text, choices: [up, down], default: up}
-- columns:
--   took: {unit: seconds, description: How long.}
-- ---
SELECT execution_s AS took, ':over_s'::text AS literal
FROM attempt JOIN task USING (run_id, task_id)
WHERE run_id = :run_id AND execution_s > :over_s AND category = coalesce(:'category', category)
ORDER BY execution_s * CASE :'order' WHEN 'up' THEN 1 ELSE -1 END;
"""


def test_a_users_own_report(silo, tmp_path):
    def took(*options):
        return [row["took"] for row in silo.rows("report", "slow", "--queries", tmp_path, *options)]

    (tmp_path / "slow.sql").write_text(OWN_QUERY)
    silo.load(TINY)
    assert took() == [2, 3]
    assert took("-p", "over_s=0", "-p", "order=down", "-p", "category=make") == [2, 1]
    assert took("-p", "category=' OR true --") == []

    silo = silo.but(RUNSILO_QUERIES=str(tmp_path))
    assert "2.000 s  :over_s" in silo.run("report", "slow").stdout
    assert "slow" in silo.report_names()
    assert "The threshold. Default: 1.5." in silo.run("report", "slow", "--help").stdout
    assert silo.run("report", "slow", "--show-sql").stdout == OWN_QUERY
    assert "must be a number" in silo.run("report", "slow", "-p", "over_s=x", status=2).stderr
    assert "one of up, down" in silo.run("report", "slow", "-p", "order=x", status=2).stderr


def test_a_report_cannot_write(silo, tmp_path):
    (tmp_path / "wipe.sql").write_text("DELETE FROM run RETURNING name")
    assert "read-only" in silo.run("report", "wipe", "--queries", tmp_path, status=1).stderr


def test_a_broken_query_file_hides_no_other(silo, tmp_path):
    (tmp_path / "broken.sql").write_text("-- ---\n-- titel: x\n-- ---\nSELECT 1")
    result = silo.run("report", "--queries", tmp_path, status=1)
    assert f'{tmp_path}/broken.sql:2: unknown key "titel"' in result.stderr
    assert "task_concurrency" in result.stdout


def test_show_sql_leads_to_the_library_and_still_runs(silo, tmp_path):
    silo.load(TINY)
    shown = silo.run("report", "critical_path", "--show-sql").stdout
    assert "\n-- CREATE FUNCTION critical_phases(" in shown
    assert "\n-- CREATE FUNCTION critical_attempts(" in shown, "which only the library calls"
    assert "netlogger" not in shown
    write(tmp_path, {"copy.sql": shown})
    copied = silo.run("report", "copy", "--queries", tmp_path).stdout
    assert copied == silo.run("report", "critical_path").stdout


def test_a_report_file_runs_unchanged_in_psql(silo):
    silo.load(TINY)
    for path in REPORT_FILES:
        header = yaml.safe_load(re.sub("(?m)^-- ?", "", path.read_text().split("-- ---\n")[1]))
        variables = ["ON_ERROR_STOP=1"]
        for name, param in header["params"].items():
            unset = {"run": 1, "runs": "{1}", "text": ""}.get(param["type"], "NULL")
            variables.append(
                f"{name}={unset if param.get('default') is None else param['default']}"
            )
        shown = silo.run("psql", "-X", "--csv", *(f"--set={v}" for v in variables), "-f", path)
        sides = ["-pa=tiny", "-pb=tiny"] if "a" in header["params"] else []
        expected = silo.run("report", path.stem, *sides, "--format", "csv").stdout
        assert shown.stdout == expected.replace("true", "t").replace("false", "f")
