"""Chart data: exact where it fits, and with nothing notable lost where it does not."""
import pytest
from pytest import approx

from support.harness import Runsilo
from support.samples import EXAMPLES, TINY, write_vine_chain
from support.web import serving

TASKS = 30_000
SLOW, FAILED = 12_345, 23_456


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    """Each task of `chain` runs for 10 µs, but for one that takes 14, and one fails."""
    chain = write_vine_chain(tmp_path_factory.mktemp("charts") / "chain", TASKS)
    log = chain / "vine-logs" / "transactions"
    at = 1_700_000_000 + SLOW * 100 / 1e6
    text = log.read_text().replace(f"[{at + 30e-6:.6f},", f"[{at + 34e-6:.6f},")
    for step in ("RETRIEVED", "DONE"):
        text = text.replace(f"TASK {FAILED} {step} SUCCESS 0", f"TASK {FAILED} {step} SUCCESS 3")
    log.write_text(text)
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(TINY, chain, *(set(EXAMPLES.glob("*.zst")) - {EXAMPLES / "scaling.tar.zst"}))
        with serving(silo) as client:
            yield client


def steps(series, y=0):
    return [(row[0], row[5 + 4 * y]) for row in series["bins"]]


def test_every_query_answers_for_every_example_as_chart_and_as_table(server):
    names = [query["name"] for query in server.ask("/api/queries").json if query["is_per_run"]]
    runs = [f"id:{run['id']}" for run in server.ask("/api/runs").json if run["name"] != "chain"]
    for name in names:
        chart, table = (server.query(name, run=runs, **view) for view in ({}, {"view": "table"}))
        assert (chart.status, table.status) == (200, 200), name
        assert len(chart.json["parts"]) == len(runs)
        if chart.json["chart"]["type"] not in ("timeline", "step"):
            totals = [[part["data"]["total"] for part in r.json["parts"]] for r in (chart, table)]
            assert totals[0] == totals[1], name


def test_a_small_runs_steps_are_exact(server):
    data = server.chart("worker_storage_consumption", run="tiny")
    alpha, beta = data["series"]
    assert (data["bin_width"], beta["name"]) == (None, "beta:1002")
    assert steps(beta) == [(17, 2048), (18, 0)]
    assert steps(alpha)[:4] == [(4.5, 1024), (8.5, 3072), (10, 2048), (18.5, 0)]


def test_a_range_starts_from_the_level_before_it(server):
    alpha = server.chart("worker_storage_consumption", run="tiny", **{"from": 11, "to": 19})
    before, inside = alpha["series"][0]["bins"]
    assert (before[1], before[5]) == (10, 2048)
    assert (inside[0], inside[5]) == (18.5, 0)


def test_a_range_of_a_line_keeps_the_values_on_either_side_of_it(server):
    rows = server.query("task_completion_percentiles", run="tiny", format="json").json
    chart = server.chart("task_completion_percentiles", run="tiny", **{"from": 26, "to": 50})
    before, *inside, after = chart["series"][0]["bins"]
    assert (before[1], before[5]) == (25, rows[24]["completion_s"])
    assert [each[0] for each in inside] == list(range(26, 51))
    assert (after[0], after[5]) == (51, rows[50]["completion_s"])


def test_bins_keep_their_extremes_and_zooming_gives_finer_ones(server):
    whole = server.chart("worker_executing_tasks", run="chain")
    bins = whole["series"][0]["bins"]
    assert whole["total"] == sum(row[2] for row in bins) == 2 * TASKS
    assert whole["bin_width"] > 0 and len(bins) <= 501
    assert {(row[3], row[4]) for row in bins} == {(0, 1)}
    close = server.chart("worker_executing_tasks", run="chain", **{"from": 1, "to": 1.001})
    assert (close["in_view"], close["bin_width"]) == (20, None)


def test_one_slow_and_one_failed_task_among_30000_stay_visible(server):
    scatter = server.chart("task_execution_time", run="chain")
    rows = {row[0]: row for row in scatter["rows"]}
    assert len(rows) < 1000 and sum(row[-1] for row in rows.values()) == TASKS
    assert rows[str(SLOW)][2] == approx(14e-6, abs=1e-6)
    assert "failed" in rows[str(FAILED)]

    bars = server.chart("task_execution_details", run="chain")["bars"]
    assert len(bars) < 1000 and sum(bar[6] for bar in bars) == TASKS
    assert [bar[10] for bar in bars if bar[7] == "failed"] == [str(FAILED)]
    assert max(bar[13] for bar in bars) == approx(14e-6, abs=1e-6)


def test_the_timeline_has_phases_causes_and_lifetimes(server):
    data = server.chart("task_execution_details", run="tiny")
    assert [(w["worker"], w["lanes"], w["from_s"], w["to_s"]) for w in data["workers"]] == [
        ("alpha:1001", 2, 2, 31),
        ("beta:1002", 1, 3, 18),
    ]
    bars = {(bar[10], bar[11]): bar for bar in data["bars"]}
    assert bars["1", 1][2:6] == [4, 6, 8, 10]
    assert bars["2", 1][7:9] == ["failed", "FORSAKEN"]
    assert [task for (task, _), bar in bars.items() if bar[9]] == ["5"]


def test_a_graph_has_its_files(server):
    data = server.chart("task_subgraphs", run="tiny")
    names = {node["key"]: node["name"] for node in data["nodes"]}
    assert {(names[source], names[target]) for source, target, *_ in data["links"]} == {
        ("file-meta-in", "1"),
        ("1", "temp-rnd-a"),
        ("temp-rnd-a", "2"),
        ("2", "file-rnd-out"),
    }


def test_a_large_graph_is_folded_and_opens_with_its_failures_first(server):
    [fold] = server.chart("task_subgraphs", run="chain")["nodes"]
    assert (fold["kind"], fold["name"], fold["tasks"], fold["failed"]) == ("fold", "link", TASKS, 1)
    nodes = server.chart("task_subgraphs", run="chain", open='["link"]')["nodes"]
    opened = [node["name"] for node in nodes if node["kind"] == "task"]
    assert len(opened) == 60 and str(FAILED) in opened


def test_a_table_is_sorted_and_paged_by_the_server(server):
    view = dict(view="table", sort="execution_s", descending=1, offset=1, limit=2)
    data = server.chart("task_execution_time", run="tiny", **view)
    assert data["total"] == 6 and [row[2] for row in data["rows"]] == [2, 1]
