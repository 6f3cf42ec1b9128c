"""BP files: loading them, the classic views, and the trip of any run through BP and back."""
import gzip
import random

import pytest

from support.harness import Runsilo, picked
from support.invariants import check_entities, check_reports
from support.samples import ASSORTED, EXAMPLES, LOOP, TINY, TINY_DAG, TINY_KEPLER, read_csv, write

SEED_FILES = ["seed-dag.bp", "seed-invocations.bp", "seed-jobstate.bp"]
PAIRS = """
    SELECT name, value FROM (SELECT e_id, name || '.id' AS name, value FROM netlogger.ident
        UNION ALL SELECT e_id, name, value FROM netlogger.attr) AS pair ORDER BY e_id, name"""
COUNTS = """
    SELECT name || (ARRAY['.start', '.end', ''])[startend + 1] AS name, count(*),
        coalesce(sum(ids), 0) AS ids, coalesce(sum(others), 0) AS others
    FROM netlogger.event
    LEFT JOIN (SELECT e_id AS id, count(*) AS ids FROM netlogger.ident GROUP BY 1) AS i USING (id)
    LEFT JOIN (SELECT e_id AS id, count(*) AS others FROM netlogger.attr GROUP BY 1) AS a USING (id)
    GROUP BY 1"""


@pytest.mark.parametrize("name", ["blackdiamond.bp", "montage.bp", "triana.bp", *SEED_FILES])
def test_every_pair_is_kept(silo, samples, name):
    silo.run("load", samples / "netlogger" / name, "--strict")
    assert sorted(silo.sql(COUNTS)) == sorted(
        (row["event"], int(row["events"]), int(row["id_pairs"]), int(row["other_pairs"]))
        for row in read_csv(samples / "netlogger" / "counts.csv")
        if row["file"] == name
    )
    check_entities(silo)
    check_reports(silo)


def test_stampede_events_feed_the_reports(silo, samples):
    path = samples / "netlogger" / "blackdiamond.bp"
    silo.run("load", path)
    # By counts.csv: 14 jobs, each submitted once, with 4 tasks and 25 edges.
    # It ran 12:35:38 to 12:50:32.
    assert picked(silo.summary(), "tasks", "attempts", "succeeded", "makespan_s") == (
        14,
        14,
        14,
        894,
    )
    assert silo.value("SELECT count(*) FROM edge") == 25
    durations = [
        float(line.split(" dur=")[1].split()[0])
        for line in path.read_text().splitlines()
        if "stampede.inv.end" in line and "inv.id=-" not in line
    ]
    assert silo.columns("pegasus_summary", "tasks_succeeded", "job_wall_s") == [
        (4, pytest.approx(sum(durations)))
    ]


@pytest.mark.parametrize("form", ["named", "folder and their sum", "shuffled", "compressed"])
def test_delays_from_the_classic_files(silo, samples, tmp_path, form):
    texts = {name: (samples / "netlogger" / name).read_bytes() for name in SEED_FILES}
    lines = b"".join(texts.values()).splitlines(keepends=True)
    if form == "shuffled":
        random.Random(1).shuffle(lines)
    files = {
        "named": texts,
        "folder and their sum": {**texts, "all.bp": b"".join(lines)},
        "shuffled": {"all.bp": b"".join(lines)},
        "compressed": {"all.bp.gz": gzip.compress(b"".join(lines))},
    }[form]
    write(tmp_path, files)
    silo.run("load", *([tmp_path / name for name in files] if form == "named" else [tmp_path]))
    assert sorted(
        (run.split("/")[-1], *rest)
        for run, *rest in silo.columns(
            "dagman_delay", "run", "child", "delay_s", "ready_delay_s", run="*"
        )
    ) == sorted(
        (row["workflow"], row["child"], float(row["delay_s"]), float(row["ready_delay_s"]))
        for row in read_csv(samples / "pegasus" / "seed-partitions.wide.csv")
    )
    assert silo.value("SELECT count(*) FROM netlogger.event") == 27 + 25 + 181
    assert picked(silo.summary("tag:p.id=PID2"), "attempts", "failed_attempts") == (9, 1)
    assert silo.sql("SELECT try FROM step WHERE type = 'invocation' AND has_failed") == [(1,)]


def test_the_syntax_of_a_line(silo, tmp_path):
    lines = [
        r'event=a ts=1.5 level=warn  k=1 k=2 url=x=y empty="" said="a \"b\" c" n.id="007"  ',
        'ts=1970-01-01T01:00:02+01:00\tevent=b\tpath="C:\\my dir\\" next="caf\xe9"',
        "",
        "# a comment",
        "May  6 host: ts=3 event=c",
        "ts=1970-01-01T00:00:04 event=no.zone",
        'ts=5 event=d open="never',
        "just words",
    ]
    silo.run("load", write(tmp_path, {"x.bp": "\n".join(lines)}))
    assert silo.sql("SELECT time, name, level FROM netlogger.event ORDER BY id") == [
        (1.5, "a", "warn"),
        (2, "b", None),
        (3, "c", None),
        (4, "no.zone", None),
    ]
    assert silo.sql(PAIRS) == [
        ("empty", ""),
        ("k", "2"),
        ("n.id", "007"),
        ("said", 'a "b" c'),
        ("url", "x=y"),
        ("next", "café"),
        ("path", "C:\\my dir\\"),
        ("_text", "May 6 host:"),
    ]
    assert [row[0] for row in silo.sql("SELECT line FROM load_problem ORDER BY 1")] == [7, 8]


def test_runs_are_split_on_their_key_and_not_on_text_that_looks_like_it(silo, tmp_path):
    lines = [
        "ts=1 event=first",
        "ts=2 event=a xwf.id=A",
        'ts=3 event=b note="x xwf.id=C y"',
        "ts=4 event=c xwf.id=B",
        "ts=5 event=d xwf.id=A",
        "ts=6 event=e xwf.id=A p.id=7",
    ]
    write(tmp_path, {"x.bp": "\n".join(lines) + "\n"})
    assert silo.load(tmp_path / "x.bp", "--name", "n") == [(f"n/{key}", "loaded") for key in "AB7"]
    assert silo.sql(
        "SELECT string_agg(e.name || line, ' ' ORDER BY id)"
        " FROM run JOIN event e USING (run_id) GROUP BY run_id ORDER BY run_id"
    ) == [("first1 a2 b3 d5",), ("c4",), ("e6",)]


def test_starts_and_ends_are_paired(silo, tmp_path):
    lines = """ts=10 event=copy.start guid=g1 host=h1
        ts=11 event=copy.start guid=g2 host=h2
        ts=15 event=copy.end guid=g1 status=0
        ts=12 event=copy.end guid=g2 status=-1
        ts=20 event=sum.start file.id=f part.id=1
        ts=21 event=sum.start file.id=f part.id=1
        ts=22 event=sum.end part.id=1 file.id=f
        ts=23 event=stray.end"""
    silo.run("load", write(tmp_path, {"x.bp": lines}), "--strict")
    assert silo.columns("task_execution_time", "task", "execution_s", "host", "outcome") == [
        ("copy:g1", 5, "h1", "succeeded"),
        ("copy:g2", 1, "h2", "failed"),
        ("sum:f:1", None, None, None),
        ("sum:f:1#2", 1, None, "succeeded"),
    ]
    assert silo.sql("SELECT dur_ns / 1e9 FROM event WHERE kind = 'span' ORDER BY time_ns") == [
        (5,),
        (1,),
        (None,),
        (1,),
    ]
    assert silo.value("SELECT count(*) FROM netlogger.event") == 8


def test_the_views_show_other_logs_under_the_classic_names(silo):
    silo.run("load", TINY_DAG, TINY, "--tag", "p.id=PID9")
    named = """
        SELECT string_agg(ident.name || '=' || value, ' ' ORDER BY ident.name)
        FROM netlogger.event JOIN netlogger.ident ON e_id = id
        WHERE event.name = '{}' GROUP BY id ORDER BY id"""
    assert (
        silo.value(named.format("condor.dag.edge")) == "comp.child=align comp.parent=stage p=PID9"
    )
    assert (
        silo.value(named.format("pegasus.jobstate.submit"))
        == "comp=stage condor=11.0 p=PID9 site=local"
    )
    assert silo.value("SELECT count(*) - count(DISTINCT id) FROM netlogger.event") == 0


def everything(silo):
    """All reports and the stored facts, by the order in which runs were loaded."""
    tables = {
        "run": "SELECT run_id, system, state, outcome, started_at, makespan_s, tags, info, notes,"
        " parent_run_id, uid, events, log_bytes FROM run ORDER BY 1",
        "event": "SELECT md5(string_agg(e::text, '' ORDER BY run_id, id)) FROM event e",
        "ident": "SELECT md5(string_agg(i::text, '' ORDER BY run_id, id)) FROM ident i",
        "load_problem": "SELECT * FROM load_problem ORDER BY 1, 2, 3",
    }
    reports = {
        name: [{**row, "run": None} for row in rows] for name, rows in silo.all_reports("*").items()
    }
    return {**{name: silo.sql(query) for name, query in tables.items()}, **reports}


def check_round_trip(cluster, silo, tmp_path, paths):
    silo.run("load", *paths)
    expected = everything(silo)
    (tmp_path / "parsed.bp").write_text(silo.run("parse", *paths).stdout)
    silo.run("export", "*", "--to", "bp", "-o", tmp_path / "exported.bp")
    for name in ("parsed.bp", "exported.bp"):
        with cluster.database() as url:
            other = Runsilo(RUNSILO_DB=url)
            other.run("load", tmp_path / name)
            assert everything(other) == expected
        assert {action for _, action in silo.load(tmp_path / name)} == {"unchanged"}


def test_our_own_runs_survive_a_trip_through_bp(cluster, silo, tmp_path):
    odd = (
        'ts=1 event=x.start task.id=t level=Error a="\\"q\\" 100%" b=c:\\ n=007\n'
        "ts=2 event=x.end task.id=t\nbad \x01\n"
    )
    paths = [
        TINY,
        ASSORTED,
        TINY_DAG,
        TINY_KEPLER,
        LOOP,
        EXAMPLES / "partitions.tar.zst",
        write(tmp_path / "odd", {"odd.bp": odd}),
    ]
    check_round_trip(cluster, silo, tmp_path, paths)


def test_the_samples_survive_a_trip_through_bp(cluster, silo, samples, tmp_path):
    taskvine = [
        samples / "taskvine" / f"{name}.tar.zst"
        for name in ("killed", "serverless", "stuck", "skew")
    ]
    paths = [samples / "dagman", samples / "pegasus", samples / "netlogger", *taskvine]
    check_round_trip(cluster, silo, tmp_path, paths)


def test_an_export_that_is_cut_short_is_incomplete_and_gives_way(silo, tmp_path):
    text = silo.run("parse", TINY_DAG).stdout
    told = silo.run("load", write(tmp_path, {"cut.bp": text[: len(text) - 400]})).stderr
    assert "ends before the rs.end line" in told and silo.summary()["state"] == "incomplete"
    assert silo.load(TINY_DAG) == [("cut", "replaced")]


def test_a_failed_export_leaves_the_file_that_was_there(silo, tmp_path):
    path = write(tmp_path, {"out.bp": "before"}) / "out.bp"
    silo.run("export", "nothing", "--to", "bp", "-o", path, status=1)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["before"]
