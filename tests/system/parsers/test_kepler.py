"""Kepler's provenance database: the samples' truths, each form of dump, and a live server."""
import io
import json
import os
import re
import subprocess
from datetime import datetime, timedelta

import pytest

from support.harness import ROOT, Runsilo, finish, picked, wait_until
from support.invariants import check_entities, check_reports
from support.samples import DATA, TINY_KEPLER, write

TINY = TINY_KEPLER.read_text()
FACTS = """SELECT e.name, time_ns, dur_ns, seq, ref, e.value, attrs,
        d.value AS data, w.value AS worker
    FROM event e LEFT JOIN ident d ON (d.run_id, d.id) = (e.run_id, data)
    LEFT JOIN ident w ON (w.run_id, w.id) = (e.run_id, worker) WHERE e.run_id = {} ORDER BY e.id"""


def ms(seconds):
    return None if seconds is None else round(seconds * 1000)


def truth(samples, name):
    return json.loads((samples / "kepler" / f"{name}.truth.json").read_text())["runs"][0]


def load_text(silo, tmp_path, text, *options):
    return silo.run("load", write(tmp_path, {"edited.sql": text}) / "edited.sql", *options)


@pytest.fixture
def provenance(cluster):
    """A database that holds the run `tiny`."""
    with cluster.database("") as url:
        server = Runsilo(RUNSILO_DB=url)
        with server.connection() as connection:
            cursor = connection.cursor()
            cursor.execute("".join(re.findall("^CREATE.*", TINY, re.M)))
            for command, rows in re.findall(r"^(COPY .*?);\n(.*?)^\\\.", TINY, re.M | re.S):
                cursor.copy_expert(command, io.StringIO(rows))
            connection.commit()
        yield server


@pytest.mark.parametrize("name", ["hello-world", "resample-sdf", "align-pn"])
def test_the_truth(silo, samples, name):
    expected = truth(samples, name)
    assert silo.load(samples / "kepler" / f"{name}.sql", "--strict") == [(name, "loaded")]
    [(makespan_s, info, first_s)] = silo.sql(
        "SELECT makespan_s, info, (SELECT min(start_s) FROM activity) FROM run"
    )
    assert (ms(makespan_s), info["application"], info["director"]) == picked(
        expected, "run_ms", "workflow", "director"
    )
    actors = sorted(silo.report("actor_firings"), key=lambda row: row["actor"])
    times = ("duration", "max_duration", "delay", "token_duration", "token_delay")
    assert expected["actors"] == [
        {"actor": row["actor"], "firings": row["firings"]}
        | {f"{key}_ms": ms(row[f"{key}_s"]) for key in times}
        for row in actors
    ]
    assert {row["actor"]: row["repetitions"] for row in actors} == expected["repetitions"]
    bottlenecks = [row["actor"] for row in actors if row["is_bottleneck"]]
    assert (bottlenecks or [None]) == [expected["bottleneck"]]
    assert set(silo.columns("port_tokens", "port", "direction", "tokens")) == {
        tuple(each.values()) for each in expected["ports"]
    }
    assert {
        (*picked(row, "from_port", "to_port", "channel", "written", "read", "peak"),)
        + (ms(row["peak_at_s"] - first_s), ms(row["wait_s"]))
        for row in silo.report("token_buildup")
    } == {
        picked(each, "from", "to", "channel", "written", "read", "peak", "peak_at_ms", "wait_ms")
        for each in expected["links"]
    }
    declared = """SELECT peer, data, seq FROM event WHERE kind = 'link' ORDER BY 1, 2"""
    used = "SELECT from_port_id, to_port_id, to_channel FROM links(1) ORDER BY 1, 2"
    assert silo.sql(declared) == silo.sql(used)


def as_of(text, moment):
    """The dump as it would have been taken then."""
    table, lines = None, []
    for line in text.splitlines(keepends=True):
        table = line.split()[1] if line.startswith("COPY ") else table
        times = re.findall(r"\d{4}-\d\d-\d\d [\d:.]+", line)
        if times and table == "public.workflow_exec":
            line = line.replace("complete", "running")
        elif (
            times
            and max(
                datetime.fromisoformat(time.ljust(23, "0") if "." in time else time)
                for time in times
            )
            > moment
        ):
            continue
        lines.append(line)
    return "".join(lines)


@pytest.mark.parametrize("name", ["resample-sdf", "align-pn"])
def test_progress_at_the_checkpoints(silo, samples, tmp_path, name):
    expected = truth(samples, name)
    text = (samples / "kepler" / f"{name}.sql").read_text()
    for point in expected["checkpoints"]:
        moment = datetime.fromisoformat(expected["first_firing"]) + timedelta(
            milliseconds=point["at_ms"]
        )
        load_text(silo, tmp_path, as_of(text, moment))
        [row] = silo.report("progress")
        assert row["done"] == point["finished_firings"]
        assert row["fraction_done"] == pytest.approx(point["progress"], abs=1e-4)
        # Our clock stands at the last event, a few milliseconds before the moment.
        assert ms(row["eta_s"]) == pytest.approx(point["eta_ms"], rel=0.02)


def test_every_form_gives_the_same_facts(silo, provenance, tmp_path):
    paths = [TINY_KEPLER, *sorted((DATA / "kepler" / "dumps").iterdir()), provenance.url]
    for option in ("--inserts", "--column-inserts", "--rows-per-insert=3"):
        paths.append(tmp_path / f"{option[2:]}.sql")
        subprocess.run(["pg_dump", option, "-f", paths[-1], provenance.url], check=True)
    for number, path in enumerate(paths, 1):
        assert silo.load(path, "--name", number, "--strict") == [(str(number), "loaded")]
        assert silo.sql(FACTS.format(number)) == silo.sql(FACTS.format(1)), path
    assert "hunter2" not in silo.run("export", "*", "--to", "bp").stdout
    check_entities(silo)
    check_reports(silo, "1")


def test_spaces_at_the_ends_of_lines(silo, tmp_path):
    load_text(silo, tmp_path, TINY.replace("\n", " \r\n"), "--strict")
    assert silo.value("SELECT count(*) FROM token") == 8


def test_a_dump_is_never_run(silo, tmp_path):
    body = "CREATE FUNCTION f() RETURNS void AS $x$\nINSERT INTO port VALUES (;\n$x$;\n"
    load_text(silo, tmp_path, TINY + body + "\\! touch ran\nDROP TABLE run;\n", "--strict")
    assert silo.value("SELECT count(*) FROM activity") == 5


def test_a_run_for_each_execution(silo, tmp_path):
    second = "m1\t2026-01-06 09:00:08\terror\tnode1\t2026-01-06 09:00:00\t1\t2\n"
    text = TINY.replace("m1\t1970", second + "m1\t1970")
    text = text.replace("message) FROM stdin;\n", "message) FROM stdin;\n2\t1\t9\tdisk full\n")
    text = text.replace(
        "id) FROM stdin;\n2026",
        "id) FROM stdin;\n2026-01-06 09:00:01\t1970-01-01 00:00:00\t2\t4\t6\n2026",
        1,
    )
    assert "Sink failed: disk full" in load_text(silo, tmp_path, text, "--tz", "+02:00").stderr
    assert silo.sql("SELECT name, state, outcome, started_at::time::text FROM run ORDER BY 1") == [
        ("edited/1", "incomplete", None, "10:00:00"),
        ("edited/2", "complete", "failed", "07:00:00"),
    ]
    assert silo.sql("SELECT start_s, duration_s FROM activity WHERE run_id = 2") == [(1, None)]
    assert silo.load(TINY_KEPLER) == [("edited/1", "unchanged")]


def test_firings_are_inferred_where_none_was_recorded(silo, tmp_path):
    load_text(silo, tmp_path, re.sub(r"(?m)^2026.*\t2026.*\n", "", TINY), "--strict")
    keys = ("firings", "duration_s", "token_duration_s", "token_delay_s", "is_bottleneck")
    assert silo.columns("actor_firings", *keys)[0] == (2, None, 5, 1, True)


def test_a_link_that_was_never_read_fills_up(silo, tmp_path):
    load_text(silo, tmp_path, re.sub(r"(?m)^[46]\t\\N.*\n", "", TINY))
    assert ("Sink.input", 2, 0, 2) in silo.columns(
        "token_buildup", "to_port", "written", "read", "remaining"
    )


@pytest.mark.parametrize(
    "old, new, reason",
    [
        ("3\t4\n", "3\tAUTO\n", "neither the director"),
        ("\t0\t8\t3\t6", "\t0\t8\t2\t6", "rates vary"),
    ],
)
def test_no_eta_without_grounds(silo, tmp_path, old, new, reason):
    load_text(silo, tmp_path, TINY.replace(old, new))
    [row] = silo.report("progress")
    assert picked(row, "fraction_done", "eta_s") == (None, None) and reason in row["reason"]


def test_bad_rows_are_named(silo, tmp_path):
    text = TINY.replace("2026-01-05 12:00:09\t2026", "soon\t2026").replace(
        "\t10\t5\t8\t", "\t10\t5\t"
    )
    lines = text.splitlines()
    numbers = [n for n, line in enumerate(lines, 1) if line.startswith(("soon", "6\t\\N"))]
    load_text(silo, tmp_path, text)
    assert silo.sql("SELECT line, reason FROM load_problem ORDER BY 1") == [
        (numbers[0], "actor_fire.start_time is not a date and time"),
        (numbers[1], "a row of port_event has 6 values for 7 columns"),
    ]
    cut = write(tmp_path, {"cut.sql": TINY[:-200]}) / "cut.sql"
    assert "no row of workflow_exec" in silo.run("load", cut, status=1).stderr


def test_following_a_server(silo, provenance):
    following = silo.start("load", "--follow", provenance.url + "&password=hunter2")
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    with provenance.connection() as connection:
        cursor = connection.cursor()
        cursor.execute(
            "INSERT INTO actor_fire VALUES ('2026-01-05 12:00:12', '2026-01-05 12:00:13', 1, 9, 6)"
        )
        connection.commit()
        wait_until(lambda: silo.report("progress")[0]["done"] == 6)
        cursor.execute(
            "UPDATE workflow_exec SET type = 'complete', end_time = '2026-01-05 12:00:14'"
        )
        connection.commit()
    assert "hunter2" not in finish(following).stderr + silo.value("SELECT source FROM run")
    assert silo.sql("SELECT state, outcome, makespan_s FROM run") == [("complete", "succeeded", 14)]
    assert "cannot read Kepler's provenance" in silo.run("load", silo.url, status=1).stderr


def test_the_observable_in_the_manual(silo, tmp_path):
    query = (ROOT / "docs" / "kepler.md").read_text().split("```sql")[1].split("```")[0]
    silo.run("load", TINY_KEPLER)
    rows = silo.rows("report", "pauses", "--queries", write(tmp_path, {"pauses.sql": query}))
    assert {"actor": "Bob's Wörk", "longest_pause_s": 1} in rows


@pytest.mark.parametrize("kind", ["external", "expanding"])
def test_a_doctype_reads_nothing_and_ends(silo, tmp_path, kind):
    os.mkfifo(tmp_path / "outside")  # whoever opens it waits for ever
    doubled = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    doctype = {
        "external": f'SYSTEM "{tmp_path}/outside" [<!ENTITY e11 SYSTEM "{tmp_path}/outside">]',
        "expanding": f'[<!ENTITY e0 "text">{doubled}]',
    }[kind]
    moml = f'<!DOCTYPE entity {doctype}><entity name="w">&e11;</entity>'
    stored = moml.encode().hex().encode().hex()
    edited = re.sub(r"(?m)^\\\\x\w+", lambda _: f"\\\\x{stored}", TINY)
    assert edited != TINY
    load_text(silo, tmp_path, edited)
    assert "MoML is missing or cut" in silo.value("SELECT notes ->> 'links' FROM run")
