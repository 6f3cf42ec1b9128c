"""No credential in a log reaches the warehouse, or anything that is made from it."""
import re
import shutil
from pathlib import Path

import pytest

from support.samples import TINY, TINY_DAG, copy_vine_run, write

TABLES = "run event ident load_problem task attempt worker file".split()


def leaks(silo):
    texts = [str(silo.sql(f"SELECT own::text FROM {table} AS own")) for table in TABLES]
    texts += [silo.run("export", "*", "--to", form).stdout for form in ("bp", "html", "chrome")]
    return re.findall(r"SECRET[a-z]\w*", "".join(texts))


@pytest.mark.parametrize("name", ["sv.tar.zst", "se", "sd"])
def test_the_samples_with_secrets(silo, samples, name):
    told = silo.run("load", samples / "faults" / "store-secrets" / name).stderr
    assert leaks(silo) == [] and "SECRET" not in told


def test_a_debug_log_that_stops_inside_a_tasks_environment(silo, tmp_path):
    def cut(text):
        line = next(line for line in text.splitlines() if "tx to " in line)
        announced = line[: line.index("): ") + 3] + "env 19"
        return text[: text.index(line)] + f"{announced}\nANY_NAME=SECRETvalue"

    silo.load(copy_vine_run(TINY, tmp_path / "run", debug=cut))
    assert silo.sql("SELECT reason, content FROM load_problem") == [
        ("the log stops in the middle of this line", "")
    ]


def test_the_end_of_standard_error_cut_inside_a_secret(silo, tmp_path):
    run = shutil.copytree(TINY_DAG, tmp_path / "run")
    write(run, {"00/merge.err.000": "API_TOKEN=" + "SECRETx" * 300 + "\nno space left\n"})
    silo.load(run)
    assert leaks(silo) == []
    tails = silo.sql("SELECT attrs ->> 'stderr_tail' FROM attempt")
    assert ("API_TOKEN=***\nno space left",) in tails


def test_pairs_and_skipped_lines_of_netlogger(silo, tmp_path):
    lines = """ts=1 event=get.start url=https://ana:SECRETa@host/x?y=SECRETb db.password=SECRETc
ts=2 event=get.end command="get --token SECRETd"
ts=never event=login API_KEY=SECRETe
"""
    silo.load(write(tmp_path, {"run.bp": lines}))
    assert leaks(silo) == []
    assert silo.sql("SELECT pairs FROM event WHERE pairs IS NOT NULL ORDER BY time_ns") == [
        ({"url": "https://host/x", "db.password": "***"},),
        ({"command": "get --token ***"},),
    ]


def test_tasks_whose_names_differ_only_in_a_secret_stay_apart(silo, tmp_path):
    rows = [f"{n}\tGET (key=SECRETx{n})\tCOMPLETED\t2026-03-01 09:00:0{n}\t1s\n" for n in (1, 2)]
    header = "task_id\tname\tstatus\tsubmit\tduration\n"
    silo.load(write(tmp_path, {"trace.txt": header + "".join(rows)}))
    assert silo.sql("SELECT name, tries FROM task ORDER BY ordinal") == [
        ("GET (key=***)", 1),
        ("GET (key=***) #2", 1),
    ]


def test_a_file_that_a_dag_includes_by_mistake_is_not_quoted(silo, tmp_path):
    write(tmp_path, {"pgpass": "db:5432:*:ana:hunter2\n"})
    dag = f"JOB a a.sub\nINCLUDE {tmp_path}/pgpass\n"
    silo.load(write(tmp_path / "run", {"w.dag": dag, "jobstate.log": "17 a SUBMIT 1.0 p - 1\n"}))
    assert silo.sql("SELECT line, coalesce(content, '') FROM load_problem") == [(1, "")]


def test_other_users_cannot_read_a_secret_from_the_command_line(silo):
    url = f"{silo.url}&password=hunter2"
    server = silo.start("serve", "--token", "open-sesame", "--db", url)
    assert "open-sesame" in server.stdout.readline()
    shown = Path(f"/proc/{server.pid}/cmdline").read_text()
    assert "serve" in shown and "sesame" not in shown and "hunter2" not in shown
