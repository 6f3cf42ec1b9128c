"""nl_parser, nl_loader and nl_dbquery."""
import os
import re
import shlex
import subprocess

import pytest

from support.harness import BINARY, ROOT, Runsilo
from support.samples import EXAMPLES, TINY_DAG, read_csv, unpack, write

QUERIES = EXAMPLES / "netlogger" / "dagman_queries.conf"
SUBMIT = "ts=20 event=pegasus.jobstate.submit comp.id=b condor.id=2.0 p.id=P\n"
FIRST = "ts=10 event=pegasus.jobstate.job_terminated comp.id=a condor.id=1.0 p.id=P\n" + SUBMIT
EDGE = 'ts=99 event=condor.dag.edge comp.parent.id=a comp.child.id=b p.id=P note="a \\"b\\"\\"\n'


def as_pairs(text):
    return sorted(sorted(shlex.split(line)) for line in text.splitlines())


def rows_of(result):
    lines = [line.split(": ", 1) for line in result.stdout.splitlines()]
    return [line[1].split("\t") for line in lines if len(line) == 2 and line[0].isdigit()]


def query(silo, tmp_path, sql, *options, status=0):
    write(tmp_path, {"q.conf": f'[DEFAULT]\n[q]\ndesc = test\nquery = """{sql}"""\n'})
    return silo.run("nl_dbquery", "-c", tmp_path / "q.conf", "-q1", *options, status=status)


def lines_stored(silo):
    return silo.value("SELECT count(*) FROM netlogger.event")


def procedure(silo, tmp_path, submit_dir):
    """Runs the example through the links that `make install-compat` makes."""
    build = BINARY.parent
    make = ["make", "-C", ROOT, "-o", build / "runsilo", "install-compat", f"BUILD={build}"]
    subprocess.run([*make, f"DESTDIR={tmp_path}", "PREFIX=/usr"], check=True, capture_output=True)
    linked = silo.but(PATH=f"{tmp_path}/usr/bin:{os.environ['PATH']}")
    return rows_of(
        linked.run(submit_dir, tmp_path / "work", binary=EXAMPLES / "netlogger" / "delays.sh")
    )


def test_the_procedure_twice(silo, tmp_path):
    run = unpack(EXAMPLES / "partitions.tar.zst", tmp_path)
    rows = procedure(silo, tmp_path, run)
    # In PID2's log extract ends at 1798185037, and synth is submitted at 1798185052.
    assert len(rows) == 21 and ["PID2", "synth_ID000002", "15"] in rows
    assert procedure(silo, tmp_path, run) == rows and lines_stored(silo) == 233
    reported = silo.columns("dagman_delay", "run", "child", "delay_s", run="tag:db=delays")
    assert sorted([run.split("/")[1], child, str(s)] for run, child, s in reported) == rows

    # The same query serves for the submit folder itself.
    silo.run("load", run, "--tag", "db=direct")
    assert rows_of(silo.run("nl_dbquery", "-d", "direct", "-c", QUERIES, "-q", "delay")) == rows


def test_the_procedure_gives_the_right_rows(silo, samples, tmp_path):
    run = unpack(samples / "pegasus" / "seed-partitions.tar.zst", tmp_path)
    assert [[f"{p}/{child}", s] for p, child, s in procedure(silo, tmp_path, run)] == [
        list(row.values()) for row in read_csv(samples / "pegasus" / "seed-partitions.delay.csv")
    ]

    # NetLogger's own modules wrote these, and the edges' time is that of parsing.
    ours = (tmp_path / "work" / "all.bp").read_text()
    theirs = "".join(path.read_text() for path in (samples / "netlogger").glob("seed-*.bp"))
    assert as_pairs(re.sub(r"ts=\S+ (event=condor)", r"\1", ours)) == as_pairs(
        re.sub(r"ts=\S+ (event=condor)", r"\1", theirs)
    )


def test_parser_modules(tmp_path):
    def parse(*arguments, **options):
        return Runsilo().run("nl_parser", *arguments, **options)

    pairs = [
        dict(word.split("=") for word in line.split())
        for line in parse("-m", "kickstart", TINY_DAG / "00" / "align.out.000").stdout.splitlines()
    ]
    assert [(each["ts"][17:], each["event"][19:], each.get("status")) for each in pairs] == [
        ("12.000Z", "start", None),
        ("14.010000Z", "end", "0"),
        ("14.000Z", "start", None),
        ("17.010000Z", "end", "7"),
    ]
    assert pairs[0]["guid"] == pairs[1]["guid"] != pairs[2]["guid"]

    write(tmp_path, {"x.dag": "parent a b child c\n", "log": "oops\n5 a SUBMIT 1.0 pool - 3\n"})
    with open(tmp_path / "x.dag") as dag:
        edges = parse("-m", "condor_dag", "-p", "base_ts=60", "-p", "why=a b", stdin=dag).stdout
    assert edges.splitlines() == [
        f"ts=1970-01-01T00:01:00.000000Z event=condor.dag.edge level=Info"
        f' comp.parent.id={parent} comp.child.id=c why="a b"'
        for parent in "ab"
    ]
    result = parse("-m", "jobstate", tmp_path / "log")
    assert result.stdout.endswith("submit level=Info comp.id=a condor.id=1.0 site.id=pool seq=3\n")
    assert "log:1: skipped" in result.stderr
    assert "-m kickstart" in parse("-m", "kickstar", status=2).stderr


def test_started_and_ended_invocations_become_steps(silo, tmp_path):
    text = silo.run(
        "nl_parser", "-m", "kickstart", TINY_DAG / "00" / "align.out.000", "-p", "comp.id=align"
    ).stdout
    silo.run("load", write(tmp_path, {"x.bp": text}))
    assert silo.sql("SELECT try, duration_s, exit_code FROM step ORDER BY 2") == [
        (1, 2.01, 0),
        (1, 3.01, 7),
    ]


def test_inputs_add_up_and_a_repeat_doubles_nothing(silo, tmp_path):
    write(
        tmp_path,
        {"a.bp": FIRST + "bad\n", "b.bp": EDGE, "grown.bp": FIRST + EDGE + "ts=30 event=more\n"},
    )
    state = f"--restore={tmp_path}/state"
    for name, expected in [("a", 2), ("b", 3), ("b", 3), ("a", 3), ("grown", 4)]:
        silo.run(
            "nl_loader",
            "-u",
            silo.url,
            "-p",
            "db=x",
            "--no-unique",
            state,
            "-i",
            tmp_path / f"{name}.bp",
        )
        assert lines_stored(silo) == expected
    assert silo.columns("dagman_delay", "child", "delay_s") == [("b", 10)]
    assert silo.sql("SELECT file, line FROM load_problem") == [("a.bp", 3)]
    assert silo.sql("SELECT value FROM netlogger.attr") == [('a "b"\\',)]

    again = ["nl_loader", "-p", "db=x", state, "-i", tmp_path / "grown.bp"]
    assert "is loaded already" in silo.run(*again).stderr
    silo.run("rm", "x/P", "--yes")
    silo.run(*again)
    assert lines_stored(silo) == 4


def test_repeats_within_an_input_are_kept_only_on_request(silo, tmp_path):
    path = write(tmp_path, {"a.bp": SUBMIT * 2, "b.bp": EDGE}) / "a.bp"
    with open(path) as lines:
        assert (
            "1 repeated line is stored once"
            in silo.run("nl_loader", "--create", stdin=lines).stderr
        )
    assert lines_stored(silo) == 1
    silo.run("nl_loader", "--drop", "--no-unique", "-i", path)
    silo.run("nl_loader", "-i", tmp_path / "b.bp")
    assert lines_stored(silo) == 3


def test_a_name_shows_and_drops_only_ones_own_runs(cluster, silo, tmp_path):
    path = write(tmp_path, {"a.bp": FIRST}) / "a.bp"
    cluster.execute("CREATE ROLE classic LOGIN")
    silo.run("sql", "SELECT allow_loading('classic')")
    other = silo.as_role("classic")
    for who, name in [(silo, "x"), (silo, "y"), (other, "x")]:
        who.run("nl_loader", "-p", f"db={name}", "-i", path)
    assert rows_of(query(other, tmp_path, "select count(*) from event", "-d", "x")) == [["2"]]

    silo.run("nl_loader", "-p", "db=x", "--drop", "-i", tmp_path / "typo.bp", status=1)
    assert len(silo.rows("runs")) == 3
    told = silo.run("nl_loader", "-p", "db=x", "--drop").stderr
    assert "removed 1 run of yours with the tag db=x" in told and "1 run of other users" in told
    assert [row["name"] for row in silo.rows("runs")] == ["y/P", "x/P"]
    assert (
        "no run of yours has the tag db=x"
        in query(silo, tmp_path, "select 1", "-dx", status=1).stderr
    )


@pytest.fixture
def classic(silo, tmp_path):
    silo.run("nl_loader", "-i", write(tmp_path, {"a.bp": FIRST + EDGE}) / "a.bp")
    return silo


def test_a_query_changes_nothing(classic, tmp_path):
    sql = (
        "drop table if exists task; create table edge as select 1 a;"
        " delete from event; select a from edge"
    )
    for _ in range(2):
        assert rows_of(query(classic, tmp_path, sql)) == [["1"]]
    assert classic.sql("SELECT (SELECT count(*) FROM task) AS tasks, count(*) FROM edge") == [
        (2, 1)
    ]
    assert lines_stored(classic) == 3


def test_parameters_dates_and_listing(classic, tmp_path):
    sql = (
        "select time from event, ident where e_id = id and value = '<Job>'"
        " and <timerange> order by 1"
    )

    def times(*options):
        return [
            row[0]
            for row in rows_of(query(classic.but(TZ="UTC"), tmp_path, sql, "-P", "job=b", *options))
        ]

    assert times() == []
    assert times("-s", "1970-01-01") == ["20", "99"]
    assert times("-s", "0", "-e", "1970-01-01 00:01") == ["20"]
    assert times("-s", "100 years ago", "-e", "1970-01-01") == ["20", "99"]
    assert "needs -P Job=VALUE" in query(classic, tmp_path, sql, status=2).stderr
    assert (
        "cannot read the date"
        in query(classic, tmp_path, sql, "-Pjob=b", "-s01/02/2024", status=2).stderr
    )
    assert (
        query(classic, tmp_path, sql, "-l").stdout
        == "[1] q: test\n    parameters: <Job> <timerange>\n"
    )
    printed = query(Runsilo(), tmp_path, sql, "-n", "-Pjob=b", "-s5", "-e6").stdout
    assert "value = 'b' and (time >= 5.000000 and time <= 6.000000)" in printed
    assert classic.rows("nl_dbquery", "-c", QUERIES, "-q", "delay") == [
        {"p_id": "P", "child": "b", "delay_s": 10}
    ]


@pytest.mark.parametrize(
    "sql, advice",
    [
        (
            "\ncreate table t (id integer auto_increment, x double, index(x))",
            ["q.conf:5:", "generated always as identity", "double precision", "create index on"],
        ),
        ("select name, time from event group by name", ["not in group by"]),
        ("select sum(value) from attr", ["value::numeric"]),
        ("select unix_timestamp('2008-01-01')", ["extract(epoch"]),
    ],
)
def test_mysql_gets_advice(classic, tmp_path, sql, advice):
    told = query(classic, tmp_path, sql, status=1).stderr
    assert all(each in told for each in advice), told


def test_a_mysql_url_gets_advice(tmp_path):
    url = ["-u", "mysql://me:secret@dbhost"]
    for result in (
        Runsilo().run("nl_loader", *url, status=2),
        query(Runsilo(), tmp_path, "select 1", *url, status=2),
    ):
        assert "postgresql://dbhost/DATABASE" in result.stderr and "secret" not in result.stderr


@pytest.mark.parametrize(
    "text, cause",
    [
        ('[a]\nquery = """select 1\n', ":2: the triple quotes that open here are never closed"),
        ('[a]\nquery = """\n\n"""\nselect 2\n', ":5: expected [NAME] or KEY = VALUE"),
        ("# none\n[a]\ndesc = x\n", ":2: the section has no query"),
    ],
)
def test_mistakes_in_a_query_file(tmp_path, text, cause):
    path = write(tmp_path, {"q.conf": text}) / "q.conf"
    assert f"q.conf{cause}" in Runsilo().run("nl_dbquery", "-c", path, "-l", status=1).stderr
