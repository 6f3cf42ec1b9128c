"""A step chart against its report: each bin is worked out here from the report's exact rows."""
import json
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict

import pytest
from pytest import approx

from support.harness import ROOT, Runsilo
from support.samples import ASSORTED, EXAMPLES, TINY, unpack, write_vine_chain
from support.web import serving

STEP_REPORTS = [
    path
    for topic in ("task", "worker", "file")
    for path in sorted((ROOT / "queries" / topic).glob("*.sql"))
    if "type: step" in path.read_text()
]
TASKS = 3000


class Level:
    def __init__(self, rows, column):
        self.times = [row["time_s"] for row in rows]
        self.values = [row[column] or 0 for row in rows]

    def at(self, time_s):
        before = bisect_right(self.times, time_s)
        return self.values[before - 1] if before else 0

    def within(self, from_s, to_s):
        return self.values[bisect_left(self.times, from_s) : bisect_right(self.times, to_s)]

    def mean(self, from_s, to_s):
        inner = self.times[bisect_right(self.times, from_s) : bisect_left(self.times, to_s)]
        edges = [from_s, *inner, to_s]
        return sum(self.at(a) * (b - a) for a, b in zip(edges, edges[1:])) / (to_s - from_s)


def check_bin(level, numbers, y, low_s, width_s):
    from_s, to_s = numbers[:2]
    least, most, last, mean = numbers[3 + 4 * y : 7 + 4 * y]
    reached = level.within(from_s, to_s)
    near = dict(rel=1e-6, abs=1e-5)
    assert last == approx(level.at(to_s), **near)
    # A level that a row only repeats, while another column changes, may or may not count.
    changed = [
        b for a, b in zip([level.at(math.nextafter(from_s, -1e9))] + reached, reached) if a != b
    ]
    assert min(reached) - 1e-5 <= least <= min(changed or reached) + 1e-5
    assert max(reached) + 1e-5 >= most >= max(changed or reached) - 1e-5
    if width_s:
        start_s = low_s + math.floor((from_s - low_s) / width_s) * width_s
        assert mean == approx(
            level.mean(start_s, start_s + width_s), rel=1e-4, abs=1e-4 * (1 + most)
        )


def check_chart(server, name, run, **view):
    reply = server.query(name, run=run, **view).json
    chart, data = reply["chart"], reply["parts"][0]["data"]
    columns = chart["y"] if isinstance(chart["y"], list) else [chart["y"]]
    rows = defaultdict(list)
    for row in json.loads(server.query(name, run=run, format="json").text):
        rows[row.get(chart.get("series"))].append(row)
    low_s, high_s = view.get("from", 0), view.get("to", math.inf)
    is_whole = "from" not in view
    drawn = {series["name"]: series["bins"] for series in data["series"]}
    for series, own_rows in rows.items():
        inside = [each for each in drawn.get(series, []) if is_whole or low_s <= each[0] <= high_s]
        for y, column in enumerate(columns):
            level = Level(own_rows, column)
            for numbers in inside:
                check_bin(level, numbers, y, low_s, data["bin_width"])
            if is_whole:
                peak = max((numbers[4 + 4 * y] for numbers in inside), default=0)
                assert peak == approx(max(level.values), rel=1e-6, abs=1e-5)
    assert set(drawn) <= set(rows)


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    """It also serves a user's copy of each report."""
    folder = tmp_path_factory.mktemp("levels")
    chain = write_vine_chain(folder / "chain", TASKS)
    (folder / "mine").mkdir()
    for path in STEP_REPORTS:
        (folder / "mine" / f"my_{path.name}").write_text(path.read_text())
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(
            TINY, ASSORTED, chain, EXAMPLES / "mapreduce.tar.zst", EXAMPLES / "eviction.tar.zst"
        )
        with serving(silo, "--queries", folder / "mine") as client:
            yield client


@pytest.mark.parametrize("prefix", ["", "my_"], ids=["built in", "copied"])
@pytest.mark.parametrize("name", [path.stem for path in STEP_REPORTS])
def test_a_chart_has_its_reports_extremes_and_its_mean_over_time(server, name, prefix):
    for run in server.ask("/api/runs").json:
        third_s = run["makespan_s"] / 3
        for view in ({}, {"from": third_s, "to": 2 * third_s}):
            check_chart(server, prefix + name, f"id:{run['id']}", **view)


@pytest.mark.parametrize("prefix", ["", "my_"], ids=["built in", "copied"])
def test_a_brief_level_has_a_low_mean_and_keeps_its_height(server, prefix):
    """A task of `chain` runs for 10 µs in every 100. Half of the report's rows say 1."""
    [series] = server.chart(f"{prefix}worker_executing_tasks", run="chain")["series"]
    inner = series["bins"][1:-1]
    assert {numbers[4] for numbers in inner} == {1}
    assert sum(numbers[6] for numbers in inner) / len(inner) == approx(0.1, abs=0.003)


def test_the_charts_of_a_large_real_run(silo, samples, tmp_path):
    silo.load(unpack(samples / "taskvine" / "large.tar.zst", tmp_path))
    with serving(silo) as client:
        for name in ("worker_waiting_retrieval_tasks", "task_concurrency"):
            check_chart(client, name, "large")


@pytest.mark.parametrize("logs", ["eviction", "chain"])
def test_the_stored_levels_of_a_large_run_merge_into_bins_of_any_width(silo, tmp_path, logs):
    chain = write_vine_chain(tmp_path / "chain", TASKS)
    silo.load(chain if logs == "chain" else EXAMPLES / "eviction.tar.zst", "--name", logs)
    silo.run("sql", "UPDATE run SET events = 1000000")
    silo.run("db", "rebuild")
    names = silo.value("SELECT string_agg(DISTINCT chart, ' ') FROM drawn_level").split()
    assert len(names) == (1 if logs == "chain" else 3)
    with serving(silo) as client:
        for name in names:
            for view in ({}, {"width": 700}, {"width": 4000}, {"from": 0.1 / 3, "to": 0.2 / 3}):
                check_chart(client, name, logs, **view)


def test_a_zoom_enters_at_the_level_that_was_reached(server):
    for name in ("worker_executing_tasks", "worker_storage_consumption"):
        rows = json.loads(server.query(name, run="eviction", format="json").text)
        from_s = rows[len(rows) // 2]["time_s"] + 1e-7
        reply = server.query(name, run="eviction", **{"from": from_s, "to": from_s + 1e-7}).json
        column, worker = reply["chart"]["y"], reply["chart"]["series"]
        reached = {row[worker]: 0 for row in rows}
        reached |= {row[worker]: row[column] for row in rows if row["time_s"] < from_s}
        drawn = reply["parts"][0]["data"]["series"]
        assert {each["name"]: each["bins"][0][5] for each in drawn} == reached
        assert any(reached.values())


def test_a_zoom_before_every_change_draws_each_line_at_0(server):
    chart = server.chart("worker_storage_consumption", run="tiny", **{"from": 0.1, "to": 0.2})
    assert [each["bins"] for each in chart["series"]] == [[[0, 0, 1, 0, 0, 0, 0]]] * 2
