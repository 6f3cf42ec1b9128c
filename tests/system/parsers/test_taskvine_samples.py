"""The sample runs against what their submitting programs knew, and against sums over their logs."""
import collections
import re

import pytest
from pytest import approx

from support import invariants
from support.harness import Runsilo, picked
from support.samples import copy_vine_run, read_csv, unpack

SMALL = [
    "diamond",
    "eviction",
    "failures",
    "killed",
    "mapreduce",
    "mapreduce-7.10.0",
    "mapreduce-7.15.10",
    "serverless",
    "skew",
    "stuck",
    "tz-kolkata",
    "tz-newyork",
]
ALL = SMALL + ["large"]
MIB = 2**20

LAST_ATTEMPTS = """
    SELECT task.name, task.category, task.state, task.parents_known, worker.host,
        worker.attrs ->> 'address' AS address, attempt.*, run.origin_ns / 1000 AS origin_us,
        first.ready_s AS submitted_s, sent.bytes AS bytes_sent, received.bytes AS bytes_received
    FROM run
    JOIN task USING (run_id)
    JOIN attempt USING (run_id, task_id)
    JOIN attempt AS first USING (run_id, task_id)
    LEFT JOIN worker ON worker.run_id = run.run_id AND worker.worker_id = attempt.worker_id
    LEFT JOIN (SELECT run_id, task_id, sum(size_bytes) AS bytes FROM transfer
        WHERE route = 'from_manager' GROUP BY 1, 2) AS sent
        ON sent.run_id = run.run_id AND sent.task_id = task.task_id
    LEFT JOIN (SELECT run_id, task_id, sum(size_bytes) AS bytes FROM transfer
        WHERE route = 'to_manager' GROUP BY 1, 2) AS received
        ON received.run_id = run.run_id AND received.task_id = task.task_id
    WHERE run.name = '{}' AND task.role = 'user' AND attempt.try = task.tries AND first.try = 1"""

EDGES = """
    SELECT parent.name AS parent, child.name AS child FROM run JOIN edge USING (run_id)
    JOIN task AS parent ON parent.run_id = run.run_id AND parent.task_id = parent_id
    JOIN task AS child ON child.run_id = run.run_id AND child.task_id = child_id
    WHERE run.name = '{}'"""


@pytest.fixture(scope="module")
def loaded(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        assert sorted(silo.load(samples / "taskvine")) == [(name, "loaded") for name in sorted(ALL)]
        yield silo


@pytest.fixture(scope="module")
def unpacked(samples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    return {name: unpack(samples / "taskvine" / f"{name}.tar.zst", folder) for name in SMALL}


def true_state(truth):
    if truth["result"] in ("", "CANCELLED"):
        return "cancelled" if truth["result"] else "unfinished"
    return "succeeded" if (truth["result"], truth["exit_code"]) == ("SUCCESS", "0") else "failed"


def check_task(ours, truth):
    def instant(column):
        return None if ours[column] is None else ours["origin_us"] + round(ours[column] * 1e6)

    assert picked(ours, "category", "state") == (truth["category"], true_state(truth))
    assert instant("submitted_s") == approx(int(truth["submitted_us"]), abs=60_000, rel=0)
    if not truth["result"]:
        return
    assert ours["exit_code"] == int(truth["exit_code"])
    if truth["result"] != "SUCCESS":
        assert ours["reason"] == truth["result"]
    assert ours["address"] == (truth["worker_addrport"] or None)
    assert ours["host"] == truth["worker_host"] or not truth["worker_host"]
    assert instant("dispatch_s") == (int(truth["commit_start_us"]) or None)
    assert instant("sent_s") == (int(truth["commit_end_us"]) or None)
    if int(truth["execute_last_us"]):
        # The API's figure can be up to 8 ms below the logged one.
        assert 0 <= round(ours["execution_s"] * 1e6) - int(truth["execute_last_us"]) <= 8000
        assert instant("collected_s") == approx(int(truth["done_us"]), abs=40_000, rel=0)
    else:
        assert ours["execution_s"] is None
    assert (ours["bytes_sent"] or 0) == int(truth["bytes_sent"])
    assert (ours["bytes_received"] or 0) == int(truth["bytes_received"])


@pytest.mark.parametrize("name", ALL)
def test_tasks_and_edges_match_the_truth(loaded, samples, name):
    truths = {row["task_id"]: row for row in read_csv(samples / "taskvine" / f"{name}.truth.csv")}
    ours = {row["name"]: row for row in loaded.rows("sql", LAST_ATTEMPTS.format(name))}

    assert ours.keys() == truths.keys()
    for task, truth in truths.items():
        check_task(ours[task], truth)

    # The logs say nothing of the files of a task that never left the queue.
    known = {task for task, row in ours.items() if row["parents_known"]}
    assert known == {task for task, row in ours.items() if row["dispatch_s"] or row["outcome"]}
    assert sorted(loaded.sql(EDGES.format(name))) == sorted(
        (parent, task) for task in known for parent in truths[task]["parent_ids"].split()
    )


@pytest.mark.parametrize("name", ALL)
def test_temporary_files_have_the_size_that_was_written(loaded, samples, name):
    sizes = {
        row["producer"]: row["size_bytes"]
        for row in loaded.report("file_sizes", name)
        if row["file"].startswith("temp-")
    }
    written = {
        row["task_id"]: int(row["temp_output_bytes"])
        for row in read_csv(samples / "taskvine" / f"{name}.truth.csv")
        if row["temp_output_bytes"] and true_state(row) == "succeeded"
    }
    if name == "mapreduce-7.10.0":  # it logs a size only when a file is copied
        written = {task: size for task, size in written.items() if sizes[task] is not None}
        assert len(written) > 250
    assert {task: sizes[task] for task in written} == written


@pytest.mark.parametrize("name", ALL)
def test_workers_match_what_was_done_to_them(loaded, samples, name):
    events = read_csv(samples / "taskvine" / f"{name}.events.csv")
    started = {
        row["subject"]: int(row["detail"].split("=")[1].split()[0])
        for row in events
        if row["action"] == "worker_start"
    }
    # In stuck, the manager never notices that node01 is dead.
    killed = {
        row["subject"] for row in events if row["action"] == "worker_sigkill" and name != "stuck"
    }
    workers = loaded.report("worker_lifetime", name)

    if name == "killed":  # the manager died before the last worker connected
        started = {host: started[host] for host in sorted(started)[:3]}
    assert {row["host"]: row["cores"] for row in workers} == started
    assert {row["host"] for row in workers if row["leave_reason"] == "lost"} == killed


@pytest.mark.parametrize(
    "name, expected",
    {
        "diamond": dict(tasks=10, attempts=10, failed_attempts=0, workers=2),
        "mapreduce": dict(tasks=297, succeeded=297, attempts=301, failed_attempts=4),
        "mapreduce-7.10.0": dict(tasks=297, succeeded=297, attempts=297),
        "eviction": dict(tasks=32, succeeded=31, failed=1, attempts=34, recovery_tasks=5),
        "failures": dict(tasks=21, attempts=26, cancelled=2, recovery_tasks=4, lost_workers=1),
        "killed": dict(tasks=270, succeeded=120, unfinished=150, failed=0, state="incomplete"),
        "stuck": dict(tasks=21, unfinished=4, attempts=22, state="complete"),
        "serverless": dict(tasks=43, succeeded=43, library_tasks=2, failed_attempts=0),
        "large": dict(tasks=30000, succeeded=30000, workers=8),
    }.items(),
)
def test_summary(loaded, name, expected):
    summary = loaded.summary(name)
    assert {key: summary[key] for key in expected} == expected


def test_invariants(loaded):
    invariants.check_entities(loaded)
    invariants.check_reports(loaded)


def test_diamond_where_the_report_tool_is_wrong(loaded):
    subgraphs = collections.Counter(
        r["subgraph"] for r in loaded.report("task_subgraphs", "diamond")
    )
    assert subgraphs == {1: 8, 2: 2}
    assert loaded.report("task_concurrency", "diamond")[-1]["done_pct"] == 100
    for row in loaded.report("worker_lifetime", "diamond"):
        assert row["lifetime_s"] == approx(6.60, abs=0.01)
    created = loaded.report("file_created_size", "diamond")[-1]
    assert picked(created, "files", "created_bytes") == (10, 16.5 * MIB + 3000)
    moved = loaded.report("file_transferred_size", "diamond")[-1]
    assert picked(moved, "between_workers_bytes", "from_manager_bytes", "to_manager_bytes") == (
        5 * MIB,
        2 * MIB,
        MIB / 2,
    )
    put, arrival = loaded.report("worker_incoming_transfers", "diamond")[:2]
    assert arrival["time_s"] - put["time_s"] == approx(0.0005, abs=0.0001)


def test_a_killed_run_ends_with_its_tasks_where_they_were(loaded):
    last = loaded.report("task_concurrency", "killed")[-1]
    assert picked(last, "done", "sent", "waiting", "committing") == (120, 11, 139, 0)
    reached = [
        row["percentile"]
        for row in loaded.report("task_completion_percentiles", "killed")
        if row["completion_s"] is not None
    ]
    assert max(reached) == 100 * 120 // 270


def test_a_lost_file_keeps_its_first_producer(loaded):
    children = {
        row["task"]: row["dependents"] for row in loaded.report("task_dependents", "eviction")
    }
    recovered = [
        row["task"] for row in loaded.report("task_subgraphs", "eviction") if row["recoveries"]
    ]
    assert recovered == ["3", "4", "8", "10", "16"]
    assert [children[task] for task in recovered] == [1] * 5


def test_the_failed_copy_of_mapreduce(loaded):
    [(source, target, error)] = loaded.sql(
        """
        SELECT f.host AS source, t.host AS target, error FROM run JOIN transfer USING (run_id)
        JOIN worker f ON f.run_id = run.run_id AND f.worker_id = from_worker_id
        JOIN worker t ON t.run_id = run.run_id AND t.worker_id = to_worker_id
        WHERE run.name = 'mapreduce' AND error LIKE 'error%'"""
    )
    assert (source, target) == ("node01", "node02") and "No such file" in error
    retries = [row for row in loaded.report("task_response_time", "mapreduce") if row["try"] == 2]
    assert [row["task"] for row in retries] == ["5", "6", "7", "8"]
    assert all(15 < row["response_s"] < 15.5 for row in retries)
    fullest = max(
        row["stored_bytes"] for row in loaded.report("worker_storage_consumption", "mapreduce")
    )
    assert fullest / MIB == approx(22.48, abs=0.005)


def test_skewed_clocks_are_found(loaded):
    offsets = dict(
        loaded.sql(
            """
        SELECT run.name || ' ' || host AS worker, attrs -> 'clock_offset_s' AS offset_s
        FROM run JOIN worker USING (run_id) WHERE attrs -> 'clock_offset_s' <> '0'"""
        )
    )
    assert offsets == approx({"skew node01": 30, "skew node02": -30}, abs=0.005)


def test_only_monitored_tasks_have_usage(loaded):
    assert (
        loaded.sql(
            """
        SELECT run.name AS run, task.name, (usage -> 'cpu_s') IS NOT NULL AS has_cpu
        FROM run JOIN task USING (run_id) JOIN attempt USING (run_id, task_id)
        WHERE usage - 'disk_bytes' <> '{}' ORDER BY 2"""
        )
        == [("stuck", "20", True), ("stuck", "21", True)]
    )


def replay_caches(debug):
    """From debug alone and in its order: each host's fullest cache, and the bytes fetched."""
    caches, fullest, fetched = collections.defaultdict(dict), collections.Counter(), 0
    pattern = r"vine: (?:rx from|tx to) (\S+) \S+: (cache-update|put|unlink) (.*)"
    for host, verb, rest in re.findall(pattern, debug):
        file, *fields = rest.split()
        if verb == "unlink":
            caches[host].pop(file, None)
        else:
            caches[host][file] = int(fields[1 if verb == "put" else 2])
            fetched += caches[host][file] if verb == "cache-update" and fields[-1] != "X" else 0
        fullest[host] = max(fullest[host], sum(caches[host].values()))
    return fullest, fetched


@pytest.mark.parametrize("name", SMALL)
def test_storage_and_transfers_equal_sums_over_debug(loaded, unpacked, name):
    fullest, fetched = replay_caches((unpacked[name] / "vine-logs" / "debug").read_text())
    assert loaded.report("file_transferred_size", name)[-1]["between_workers_bytes"] == fetched
    if name != "mapreduce-7.10.0":  # its debug gives 0 for the size of an output
        ours = collections.Counter()
        for row in loaded.report("worker_storage_consumption", name):
            host = row["worker"].split(":")[0]
            ours[host] = max(ours[host], row["stored_bytes"])
        assert ours == +fullest


@pytest.mark.parametrize(
    "keep", ["transactions taskgraph", "transactions debug", "debug", "transactions"]
)
def test_some_logs_give_what_they_can_of_all(silo, loaded, unpacked, tmp_path, keep):
    for name, folder in unpacked.items():
        copy_vine_run(folder, tmp_path / name, keep.split())
    silo.load(tmp_path)
    invariants.check_entities(silo)

    def compare(report, *columns, where=lambda row: True):
        ours, full = (
            {
                (row["run"], *picked(row, *columns))
                for row in source.report(report, "*")
                if row["run"] != "large" and where(row)
            }
            for source in (silo, loaded)
        )
        assert ours == full

    compare(
        "summary",
        "tasks",
        "succeeded",
        "failed",
        "cancelled",
        "unfinished",
        "attempts",
        "failed_attempts",
        "recovery_tasks",
        "library_tasks",
        "workers",
        "lost_workers",
        "state",
    )
    compare(
        "task_execution_time", "task", "execution_s", where=lambda r: r["outcome"] == "succeeded"
    )
    if keep != "transactions":
        compare(
            "task_dependencies",
            "task",
            "dependencies",
            where=lambda row: row["run"] not in ("killed", "stuck", "failures"),
        )
    for name in SMALL:
        ours, full = (source.report("file_transferred_size", name)[-1] for source in (silo, loaded))
        for route in ("between_workers_bytes", "from_manager_bytes", "to_manager_bytes"):
            assert ours[route] == full[route], (name, route)
    origins = "SELECT name, origin_ns / 1e9 AS origin_s FROM run WHERE name <> 'large'"
    assert dict(silo.sql(origins)) == approx(dict(loaded.sql(origins)), abs=0.02, rel=0)
