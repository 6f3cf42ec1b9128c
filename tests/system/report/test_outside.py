"""Reports as SQL functions, --with-tags, the recipes of docs/guides/outside.md, and --plot."""
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from support.harness import ROOT, picked
from support.samples import DATA, EXAMPLES, LOOP, RELAY, TINY, TINY_DAG, TINY_KEPLER, write

SWEEP = DATA / "taskvine" / "sweep"
needs_gnuplot = pytest.mark.skipif(not shutil.which("gnuplot"), reason="gnuplot is not installed")


def recipes(language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / "guides" / "outside.md").read_text(), re.S
    )


def test_each_function_gives_what_its_report_does(silo):
    silo.load(TINY, TINY_DAG, LOOP, TINY_KEPLER)
    for name in silo.report_names():
        query = f"SELECT run.name AS run, own.* FROM run, report.{name}(run.run_id) AS own"
        assert silo.rows("sql", query) == silo.report(name, "*"), name
    assert silo.rows("sql", "SELECT * FROM report.compare(b => '{2}', a => '{1}')") == silo.rows(
        "compare", "id:1", "id:2"
    )


def test_views_with_names_and_dates(silo):
    silo.load(TINY)
    assert silo.sql(
        "SELECT at::text, task, worker FROM named_event WHERE kind = 'attempt.dispatch' ORDER BY 2"
    )[0] == ("2023-11-14 22:13:24+00", "1", "alpha:1001")
    assert silo.value("SELECT to_at::text FROM dated_worker WHERE host = 'beta'") == (
        "2023-11-14 22:13:38+00"
    )


def test_with_tags(silo):
    silo.load(SWEEP, "--tag", "site=a")
    silo.run("tag", "two", "workers=2")
    rows = silo.rows("report", "summary", "-r", "one-a", "-r", "two", "--with-tags")
    assert [picked(row, "run", "tag_site", "tag_workers") for row in rows] == [
        ("one-a", "a", None),
        ("two", "a", 2),
    ]
    assert [row["tag_workers"] for row in silo.rows("report", "trend", "--with-tags")][-1] == 2
    row = silo.rows("report", "scaling", "--with-tags")[0]
    assert picked(row, "tag_site", "tag_workers") == ("a", None)


@pytest.mark.parametrize(
    "language, command, probe",
    [
        ("python", [sys.executable, "-c"], "import pandas, sqlalchemy"),
        ("r", ["Rscript", "-e"], "library(RPostgreSQL)"),
    ],
)
def test_the_recipes(silo, language, command, probe):
    if not shutil.which(command[0]) or subprocess.run([*command, probe]).returncode != 0:
        pytest.skip(f"this fails: {probe}")
    silo.load(SWEEP / "one-a")
    [recipe] = recipes(language)
    shown = subprocess.check_output(
        [*command, recipe.replace("\n\n", "\n")],
        text=True,
        env={**os.environ, "RUNSILO_URL": silo.url},
    )
    assert re.search(r"one-a +fit +5(\.0)?\n", shown)


def test_the_sql_of_the_docs(silo):
    """Grafana's macros are replaced by what it makes of them."""
    silo.load(EXAMPLES / "mapreduce.tar.zst")
    counts = []
    for query in recipes("sql"):
        query = query.replace("$__timeFilter(started_at)", "started_at > '2020-01-01'")
        counts.append(len(silo.rows("sql", query.replace("${run:sqlstring}", "'mapreduce'"))))
    assert counts == [1, 1, 297 + 4]


def texts_of(svg):
    return {
        "".join(each.itertext()).strip() for each in ElementTree.parse(svg).iterfind(".//{*}text")
    }


@needs_gnuplot
@pytest.mark.parametrize(
    "run, arguments, texts",
    [
        (TINY, "task_concurrency", {"Time (s)", "Waiting"}),
        (TINY, "task_execution_time --title Mine --log y", {"Mine", "failed or lost", "make"}),
        (TINY, "worker_lifetime --xlabel Long", {"Long", "beta:1002"}),
        (TINY, "critical_path", {"recovery"}),
        (RELAY, "critical_participation", {"CP", "Share"}),
        (SWEEP, "scaling --log xy", {"workers", "Ideal"}),
        (SWEEP, "trend", {"Makespan (s)", "Started at (UTC)", "taskvine"}),
        (TINY, "task_durations", {"Duration (s)", "Count", "make", "use"}),
        (TINY, "task_response_time --chart cdf", {"Response (s)", "Share up to there (%)", "side"}),
        (DATA / "flink", "flink_vertices", {"Share of the time (%)"}),
        (SWEEP, "task_completion_percentiles -r *", {"one-a", "two", "Completion (s)"}),
    ],
)
def test_plots(silo, tmp_path, run, arguments, texts):
    silo.load(run)
    silo.run("report", *arguments.split(), "--plot", tmp_path / "a.svg")
    assert texts <= texts_of(tmp_path / "a.svg")


@needs_gnuplot
def test_log_text_stays_text_in_a_histogram_of_any_size(silo, tmp_path):
    marker = tmp_path / "ran"
    names = ["`touch ran`", "\"; system('touch ran'); \"", "a_b^2 @x %s $1 \\101"]
    for name in names:
        silo.load(TINY, "--name", name)
    query = "-- ---\n-- chart: {type: histogram, x: execution_s}\n-- ---\n"
    write(tmp_path, {"own.sql": query + "SELECT execution_s FROM attempt WHERE run_id = :run_id"})
    for ending in ("svg", "pdf", "png"):
        options = ["--queries", tmp_path, "--plot", f"a.{ending}", "--size", "600x400px"]
        silo.run("report", "own", "-r", "*", *options, cwd=tmp_path)
    assert set(names) <= texts_of(tmp_path / "a.svg") and not marker.exists()
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.png").read_bytes()[16:24] == (600).to_bytes(4) + (400).to_bytes(4)


@needs_gnuplot
def test_a_small_plot_of_two_runs_has_a_short_legend_and_the_series_that_are_chosen(silo, tmp_path):
    silo.load(SWEEP)
    plot = tmp_path / "a.svg"
    command = ["report", "task_concurrency", "-r", "one-a", "-r", "two", "--size", "8.5x6cm"]
    silo.run(*command, "--plot", plot)
    assert {"one-a", "two", "Waiting", "Executing"} <= texts_of(plot)
    assert not [text for text in texts_of(plot) if ", " in text or text == "Done"]
    silo.run(*command, "--plot", plot, "--only", "done", "--only", "waiting")
    assert {"Done", "Waiting", "Executing"} & texts_of(plot) == {"Done", "Waiting"}
    assert '"nope"' in silo.run(*command, "--plot", plot, "--only", "nope", status=2).stderr


@needs_gnuplot
def test_a_query_is_plotted(silo, tmp_path):
    plot = tmp_path / "a.svg"
    rows = "VALUES (date '2026-03-01', 'x', 1), ('2026-03-09', 'x', 2), ('2026-03-09', 'y', 3)"
    query = f"SELECT * FROM ({rows}) AS given (day, site, wait_s)"
    silo.run("sql", query, "--plot", plot)
    assert {"Day (UTC)", "Wait (s)", "x", "y"} <= texts_of(plot)
    assert any("Mar 0" in text for text in texts_of(plot))
    silo.run("sql", query, "--plot", plot, "--x", "site", "--y", "wait_s", "--series", "day")
    assert {"2026-03-01", "x", "y"} <= texts_of(plot)
    assert '"wait"' in silo.run("sql", query, "--plot", plot, "--y", "wait", status=1).stderr
    assert "multiple" in silo.run("sql", "SELECT 1; SELECT 2, 3", "--plot", plot, status=1).stderr


def test_round_keeps_the_digits_and_the_type_that_whole_numbers_had(silo):
    query = "SELECT round(1798172300653123457, -3), round(5, 2), round(2.345::float8, 1), median(1)"
    rows = silo.run("sql", query, "--format", "csv").stdout.splitlines()
    assert rows[1] == "1798172300653123000,5.00,2.3,1"


def test_what_cannot_be_plotted(silo, tmp_path):
    silo.load(TINY)
    plot = ["--plot", tmp_path / "a.svg"]
    assert "cannot draw" in silo.run("report", "failures", *plot, status=2).stderr
    assert "--size is" in silo.run("report", "file_sizes", *plot, "--size=3", status=2).stderr
    missing = silo.but(PATH="/nonexistent").run("report", "file_sizes", *plot, status=1)
    assert "gnuplot-nox" in missing.stderr and list(tmp_path.iterdir()) == []
