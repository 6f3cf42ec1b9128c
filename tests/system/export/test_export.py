"""export --to csv and html, and the TaskVine Report Tool's two commands."""
import csv
import io
import shutil

import pytest
from pytest import approx

from support.harness import BINARY
from support.samples import EXAMPLES, RELAY, TINY, TINY_DAG, copy_vine_run, read_csv, unpack
from support.web import TOKEN, serving, write_renamed

MARKUP = "</script><img src=x onerror=alert(1)>"


def test_csv_is_a_folder_with_each_reports_own_rows(silo, tmp_path):
    silo.load(TINY)
    silo.run("export", "tiny", "--to", "csv", "-o", tmp_path / "out")
    written = {path.stem: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert sorted(written) == sorted(silo.report_names())
    for name in ("summary", "task_concurrency", "dagman_delay"):
        assert written[name] == silo.run("report", name, "--format", "csv").stdout


def test_csv_of_several_runs_names_each(silo, tmp_path):
    silo.load(TINY)
    silo.load(TINY_DAG, "--name", "dag")
    silo.run("export", "tiny", "dag", "--to", "csv", "-o", tmp_path)
    rows = read_csv(tmp_path / "summary.csv")
    assert [(row["run"], row["tasks"]) for row in rows] == [("tiny", "4"), ("dag", "6")]


def test_a_task_named_as_a_formula_stays_text_in_every_csv(silo, tmp_path):
    silo.load(write_renamed(silo, tmp_path / "run.bp", {1: "=1+1"}))
    silo.run("export", "*", "--to", "csv", "-o", tmp_path / "out")
    texts = [path.read_text() for path in (tmp_path / "out").iterdir()]
    with serving(silo) as client:
        texts += [client.query(name, format="csv").text for name in silo.report_names()]
        texts.append(client.query("task.children", p="name=2", format="csv").text)
    cells = [cell for text in texts for row in csv.reader(io.StringIO(text)) for cell in row]
    assert "=1+1" not in cells and cells.count("'=1+1") >= 20


def test_html_holds_a_name_as_text_and_no_other_run(silo, tmp_path):
    silo.load(write_renamed(silo, tmp_path / "run.bp", {1: MARKUP}))
    silo.load(TINY_DAG, "--name", "private-run")
    result = silo.run("export", "id:1", "--to", "html", status=None)
    if "built without its page" in result.stderr:
        pytest.skip("the page is not built")
    assert MARKUP.replace("<", "\\u003c") in result.stdout
    assert "<img src=x" not in result.stdout and "private-run" not in result.stdout


def test_vine_parse_expands_globs_and_passes_over_other_folders(silo, tmp_path):
    logs = tmp_path / "my [runs]"
    copy_vine_run(TINY, logs / "exp1")
    unpack(EXAMPLES / "diamond.tar.zst", logs)
    (logs / "exp-notes").mkdir()
    (tmp_path / "vine_parse").symlink_to(BINARY)
    arguments = ["--templates", "exp*", "nothing", "--logs-dir", logs]
    result = silo.run(*arguments, binary=tmp_path / "vine_parse")
    assert "exp-notes, which has no vine-logs" in result.stderr
    assert "matches nothing" in result.stderr
    assert [path.parent.name for path in logs.glob("*/csv-files")] == ["exp1"]
    assert "no folder with vine-logs" in silo.run("vine_parse", "--templates", "?", status=1).stderr


@pytest.mark.parametrize("template", ["info/exp1", "info/exp1/", "'exp*'", "./info/exp?"])
def test_vine_parse_takes_a_template_as_a_shell_completes_it(silo, tmp_path, template):
    copy_vine_run(TINY, tmp_path / "info" / "exp1")
    silo.run("vine_parse", "--logs", "info", "--temp", template, cwd=tmp_path)
    assert [run["name"] for run in silo.rows("runs")] == ["exp1"]


def test_vine_parse_writes_the_values_of_the_story(silo, tmp_path):
    """Its times count from the first dispatch, at 4."""
    copy_vine_run(TINY, tmp_path / "tiny")
    silo.run("vine_parse", "--templates", "tiny", cwd=tmp_path)

    def table(name, *columns):
        rows = read_csv(tmp_path / "tiny" / "csv-files" / f"{name}.csv")
        return [tuple(float(row[column]) for column in columns) for row in rows]

    assert table("worker_concurrency", "time", "Active Workers (count)") == [
        (-2, 1),
        (-1, 2),
        (14, 1),
        (27, 0),
    ]
    assert table("worker_lifetime", "LifeTime (s)") == [(29,), (15,)]
    assert table("task_completion_percentiles", "Completion Time")[99] == (26,)
    assert table("file_retention_time", "retention_time") == [(22.5,), (3,)]
    assert table("file_concurrent_replicas", "max_simul_replicas") == [(2,), (1,)]
    ran = table("task_execution_time", "Task ID", "Task Try ID", "Execution Time")
    assert {(1, 1, 2), (2, 3, 3), (3, 1, 1), (5, 1, 1)} <= set(ran)


@pytest.mark.parametrize("name", ["diamond", "eviction", "mapreduce", "serverless"])
def test_vine_parse_has_the_peers_files_and_headers(silo, samples, tmp_path, name):
    ours = unpack(samples / "taskvine" / f"{name}.tar.zst", tmp_path) / "csv-files"
    unpack(samples / "taskvine" / f"{name}.peer.tar.zst", tmp_path / "peer")
    silo.run("vine_parse", "--templates", name, "--logs-dir", tmp_path)
    for newest in (tmp_path / "peer" / name / "csv-files").glob("*.csv"):
        # Its newest commit loses files and their sizes, and with them those tables' headers.
        older = newest.parent.with_name("csv-files-1163f6c") / newest.name
        is_lost = not read_csv(newest) or newest.stem == "file_sizes"
        theirs = older if is_lost and older.exists() else newest
        header = set((ours / newest.name).read_text().split("\n")[0].split(","))
        assert set(theirs.read_text().splitlines()[0].split(",")) <= header, newest.name
    if name == "diamond":
        assert (
            sum(int(r["Dependency Count"]) for r in read_csv(ours / "task_dependencies.csv")) == 11
        )
        for table, mib in [("file_created_size", 16.5), ("file_transferred_size", 5.0)]:
            last = read_csv(ours / f"{table}.csv")[-1]
            assert float(last["cumulative_size_mb"]) == approx(mib, abs=0.05)


def test_vine_report_shows_the_runs_from_its_folder(silo, tmp_path):
    copy_vine_run(TINY, tmp_path / "first" / "tiny")
    silo.run("vine_parse", "--templates", "*", "--logs-dir", tmp_path / "first")
    shutil.move(tmp_path / "first", tmp_path / "logs")
    silo.run("vine_parse", "--templates", "*", "--logs-dir", tmp_path / "logs")
    silo.load(unpack(EXAMPLES / "diamond.tar.zst", tmp_path / "logs2"))
    options = ["--logs-dir", tmp_path / "logs", "--host", "127.0.0.1"]
    with serving(silo, *options, command="vine_report") as client:
        assert client.printed[0].endswith(f"/?token={TOKEN}\n")
        assert [run["name"] for run in client.ask("/api/runs").json] == ["tiny"]


@pytest.mark.parametrize("form", ["html", "chrome", "snailtrail", "wfformat", "bp"])
def test_an_export_replaces_an_export_but_never_a_log(silo, tmp_path, form):
    run = shutil.copytree(TINY, tmp_path / "tiny")
    silo.load(run)
    unloaded = shutil.copy(RELAY, tmp_path)
    (tmp_path / "link").symlink_to(unloaded)
    for log in (run / "vine-logs" / "debug", tmp_path / "relay.json", tmp_path / "link"):
        before = log.read_bytes()
        told = silo.run("export", "tiny", "--to", form, "-o", log, status=1).stderr
        assert "is a log, and is not overwritten" in told and log.read_bytes() == before

    earlier = tmp_path / "out.json"
    silo.run("export", "tiny", "--to", "chrome", "-o", earlier)
    earlier.chmod(0o640)
    for _ in range(2):
        silo.run("export", "tiny", "--to", form, "-o", earlier)
    assert earlier.stat().st_mode & 0o777 == 0o640
    assert not list(tmp_path.rglob("*.part"))
