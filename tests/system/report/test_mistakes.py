"""A mistake in a file of the user's is told with its line, and breaks nothing else."""
import pytest

from support.samples import EXAMPLES, TINY, write


def query(header, sql="SELECT 1 AS cost_s, 'Mine.' AS message WHERE :run_id > 0"):
    return f"-- ---\n-- title: Mine\n-- {header}\n-- ---\n{sql}"


def test_any_view_can_be_needed(silo, tmp_path):
    silo.load(TINY)
    silo.run("sql", "CREATE VIEW lab_note AS SELECT run_id FROM run WHERE FALSE")
    files = {"has.sql": query("needs: [attempt_phase]"), "lacks.sql": query("needs: lab_note")}
    write(tmp_path, {**files, **{f"findings/{name}": text for name, text in files.items()}})
    assert silo.run("report", "has", "--queries", tmp_path).stderr == ""
    assert "needs rows in lab_note" in silo.run("report", "lacks", "--queries", tmp_path).stderr
    found = {row["finding"] for row in silo.rows("explain", "--queries", tmp_path)}
    assert found & {"has", "lacks"} == {"has"}


@pytest.mark.parametrize(
    "text, told",
    [
        (query("needs: [atempt_phase]"), ':3: it needs "atempt_phase"'),
        (query("tilte: Mine"), ':3: unknown key "tilte"'),
        (query("params: {n: {type: integer}}"), ":3: a finding takes no parameter"),
        ("SELECT (1 AS cost_s,\n'x' AS message", ":1: syntax error"),
        ("SELECT 1 AS cost_s,\n'x' AS message WHERE", ":2: syntax error"),
        ("SELECT 1 AS cost_s", ':1: column "message" does not exist'),
        ("SELECT 'soon'::text AS cost_s, 'x' AS message", ": invalid input syntax"),
    ],
)
def test_a_broken_finding_is_left_out(silo, tmp_path, text, told):
    silo.load(TINY)
    write(tmp_path, {"findings/mine.sql": text})
    result = silo.run("explain", "--queries", tmp_path)
    assert f"{tmp_path}/findings/mine.sql{told}" in result.stderr
    assert "explain.sql" not in result.stderr
    assert result.stdout == silo.run("explain").stdout


def test_an_export_warns_of_a_mistaken_dashboard_and_of_nothing_else(silo, tmp_path):
    silo.load(TINY)
    write(tmp_path, {"mine/lab.yml": "panels:\n  - task_durations of=sleep\n"})
    options = ["--to", "html", "-o", tmp_path / "a.html", "--queries", tmp_path / "mine"]
    [warning] = silo.run("export", "tiny", *options).stderr.splitlines()
    assert "lab.yml:2: of must be one of" in warning


def test_scaling_asks_which_study(silo):
    silo.load(EXAMPLES / "scaling.tar.zst", EXAMPLES / "mapreduce.tar.zst")
    asked = silo.run("report", "scaling", status=1).stderr
    assert "which study?" in asked and "'workers*'" in asked
    assert "2 different workflows" in silo.run("report", "scaling", "--run", "*").stderr
    assert silo.run("report", "scaling", "--run", "workers*").stderr == ""
