"""Parsl, Snakemake and Work Queue: the samples against their truth, and what they do not show."""
import base64
import collections
import contextlib
import json
import shutil
import sqlite3

import pytest

from support.harness import finish, picked, wait_until
from support.invariants import check_entities, check_reports
from support.samples import unpack, write

MEBIBYTE = 1 << 20


def sample(samples, tmp_path, engine):
    folder = samples / "engines"
    truth = json.loads((folder / f"{engine}.truth.json").read_text())
    return unpack(folder / f"{engine}.tar.zst", tmp_path), truth


def attempts(silo, run):
    """By task: the start, the end and the outcome of each try, since 1970."""
    found = collections.defaultdict(list)
    for name, *attempt in silo.sql(
        f"""SELECT task.name, origin_ns / 1e9 + start_s AS start, origin_ns / 1e9 + end_s AS "end",
            attempt.outcome = 'succeeded' AS is_ok
        FROM attempt JOIN task USING (run_id, task_id) JOIN run USING (run_id)
        WHERE run.name = '{run}' ORDER BY try"""
    ):
        found[name].append(attempt)
    return found


def check_truth(silo, run, truth, name_of, slack_s):
    summary = silo.summary(run)
    keys = ("succeeded", "failed", "attempts", "failed_attempts")
    assert picked(summary, *keys) == picked(truth, *keys)
    edges = silo.sql(
        f"""SELECT parent.name AS parent, child.name FROM edge JOIN run USING (run_id)
        JOIN task AS parent ON (parent.run_id, parent.task_id) = (edge.run_id, parent_id)
        JOIN task AS child ON (child.run_id, child.task_id) = (edge.run_id, child_id)
        WHERE run.name = '{run}'"""
    )
    assert len(edges) == truth.get("edges_into_tasks_that_ran", truth["edges"])
    tasks, logged = {task["name"]: task for task in truth["task_list"]}, attempts(silo, run)
    for task in tasks.values():
        if not task["tries"]:
            continue
        own = logged[name_of(task)]
        assert {(name_of(tasks[parent]), name_of(task)) for parent in task["parents"]} <= set(edges)
        assert [is_ok for *_, is_ok in own] == [each["result"] == "ok" for each in task["tries"]]
        for (start, end, _), true in zip(own if slack_s else [], task["tries"]):
            assert start == pytest.approx(true["start"], abs=slack_s)
            assert end == pytest.approx(true.get("end") or end, abs=slack_s)


def by_id(task):
    return str(task["engine_id"])


def test_parsl(silo, samples, tmp_path):
    folder, truth = sample(samples, tmp_path, "parsl")
    names = [name for name, _ in silo.load(folder, "--strict")]
    assert names == ["sweep-000", "crossval-001", "run_parsl-000"]
    for name, run in zip(names, truth["runs"]):
        check_truth(silo, name, run, by_id, slack_s=0.3 if run["monitoring"] else None)
        assert silo.summary(name)["tasks"] == run["tasks"]
    assert silo.sql("SELECT DISTINCT host, cores FROM worker") == [("node01", 2)]
    check_entities(silo)
    check_reports(silo)
    assert silo.load(folder / "monitored/runinfo/001") == [("crossval-001", "unchanged")]


def test_parsls_database_alone_needs_a_zone(silo, samples, tmp_path):
    folder, truth = sample(samples, tmp_path, "parsl")
    (tmp_path / "alone").mkdir()
    alone = shutil.copy(folder / "monitored/runinfo/monitoring.db", tmp_path / "alone")
    silo.run("load", alone, "--tz", "America/Chicago")
    check_truth(silo, "sweep-000", truth["runs"][0], by_id, slack_s=0.3)
    assert {action for _, action in silo.load(folder / "monitored")} == {"replaced"}

    with contextlib.closing(sqlite3.connect(alone)) as db:
        db.execute("DROP TABLE status")
    assert "as Parsl's: no such table: status" in silo.run("load", alone, status=1).stderr


def test_parsl_on_taskvine_is_one_run(silo, samples, tmp_path):
    folder = unpack(samples / "twins" / "parsl-vine.tar.zst", tmp_path)
    assert silo.load(folder, "--strict") == [("run-000", "loaded")]
    assert picked(silo.summary(), "tasks", "succeeded", "failed", "workers") == (15, 13, 1, 1)
    assert silo.value("SELECT count(*) FROM edge") == 9
    assert silo.sql(
        "SELECT name, reason FROM attempt JOIN task USING (task_id) WHERE outcome = 'failed'"
    ) == [("10", "RuntimeError")]
    # TaskVine's last task was sent as Parsl launched its last, 47.357 s after it began.
    assert silo.value(
        "SELECT ready_s FROM attempt JOIN task USING (task_id) WHERE name = '14'"
    ) == pytest.approx(47.357, abs=1.1)
    assert "driver" not in [row["cause"] for row in silo.rows("explain")]
    check_entities(silo)
    check_reports(silo)


def parsl_line(at, message):
    return f"{1_700_000_000 + at} 2023-11-14 22:13:{20 + at} P-1 T-1 parsl.x:1 f INFO: {message}\n"


def test_a_parsl_task_whose_submission_is_lost_is_a_problem(silo, tmp_path):
    messages = ["Run id is: abc", "Parsl task 0 try 0 launched on executor htex"]
    write(tmp_path / "runinfo/000", {"parsl.log": "".join(parsl_line(0, m) for m in messages)})
    refusal = silo.run("load", tmp_path, "--strict", status=1).stderr
    assert "parsl.log:2: line skipped: a launch of a task that no line submits" in refusal


def test_an_older_parsl_log_with_its_workers_logs(silo, tmp_path):
    main = [
        (0, "Run id is: abc"),
        (1, "Task 0 submitted for App fit, not waiting on any dependency"),
        (1, "Task 1 submitted for App sum, waiting on task 0, <DataFuture at 0x7f state=pending>"),
        (1, "Parsl task 0 try 0 launched on executor htex with executor id 1"),
        (6, "Task 0 completed (launched -> exec_done)"),
        (6, "Parsl task 1 try 0 launched on executor htex with executor id 2"),
    ]
    worker = [
        (2, "Worker started"),
        (3, "Received executor task 1"),
        (5, "Completed executor task 1"),
    ]
    logs = {"parsl.log": main, "htex/block-0/ab12/worker_0.log": worker}
    write(
        tmp_path / "runinfo/000",
        {name: "".join(parsl_line(*line) for line in lines) for name, lines in logs.items()},
    )
    following = silo.start("load", "--follow", tmp_path)
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    with open(tmp_path / "runinfo/000/parsl.log", "a") as log:
        log.write(parsl_line(8, "Task 1 try 0 failed") + parsl_line(9, "DFK cleanup complete"))
    finish(following)
    assert silo.sql("SELECT ready_s, start_s, end_s, done_s, outcome FROM attempt ORDER BY 1") == [
        (1, 3, 5, 6, "succeeded"),
        (6, None, None, 8, "failed"),
    ]
    assert silo.sql("SELECT name, cores, join_s FROM worker") == [("block-0 ab12", 1, 2)]
    assert silo.value("SELECT count(*) FROM edge") == 1


def test_work_queue(silo, samples, tmp_path):
    folder, truth = sample(samples, tmp_path, "workqueue")
    assert silo.load(folder, "--strict") == [("workqueue", "loaded")]
    check_truth(silo, "workqueue", truth, by_id, slack_s=0.5)
    assert silo.sql("SELECT DISTINCT host, cores FROM worker") == [("node01", 3)]
    assert (
        silo.sql(
            """SELECT category, min(requested_cores) AS cores, min(requested_memory_bytes) AS memory
        FROM attempt_resource JOIN task USING (task_id) GROUP BY 1 ORDER BY 1"""
        )
        == [
            ("merge", 2, 800 * MEBIBYTE),
            ("search", 1, 150 * MEBIBYTE),
            ("split", 1, 100 * MEBIBYTE),
        ]
    )
    assert silo.value(
        "SELECT bool_and(command LIKE '%task.py%' AND command NOT LIKE '%monitor%') FROM task"
    )
    check_entities(silo)
    check_reports(silo)


def queue_log(start, *records):
    lines = ["MANAGER START", "WORKER w a:1  CONNECTION", *records, "MANAGER END"]
    return "".join(f"{(start + n) * 10**6} {start} {line}\n" for n, line in enumerate(lines))


def test_each_manager_of_a_work_queue_log_is_a_run(silo, tmp_path):
    waiting, running = (
        "TASK 1 WAITING a b FIRST_RESOURCES {}",
        "TASK 1 RUNNING a:1 MAX_RESOURCES {}",
    )
    first = queue_log(1_700_000_000, waiting, running, waiting, "TASK 1 CANCELED")
    second = queue_log(1_700_000_100, waiting, running, "TASK 1 DONE SUCCESS 3 {} {}", "TASK x")
    log = write(tmp_path, {"wq.log": first}) / "wq.log"
    assert silo.load(log) == [("wq", "loaded")]
    log.write_text(first + second)
    told = silo.run("load", log).stderr
    assert "wq.log:13: line skipped: expected a task's number" in told
    assert (
        silo.sql(
            """SELECT run_id = 1 AS is_first, category, outcome
        FROM attempt JOIN task USING (run_id, task_id) ORDER BY run_id, try"""
        )
        == [(True, "a b", "lost"), (True, "a b", "cancelled"), (False, "a b", "failed")]
    )


def test_snakemake(silo, samples, tmp_path):
    _, truth = sample(samples, tmp_path, "snakemake")
    silo.run("load", samples / "engines" / "snakemake.tar.zst", "--strict", "--name", "s")
    check_truth(silo, "s", truth, lambda task: "{} (i={})".format(*task["name"].split("_")), 1.2)
    counted = "SELECT category, count(*) FROM task GROUP BY 1"
    assert dict(silo.sql(counted)) == truth["tasks_per_category"]
    for category, peak in silo.sql(
        "SELECT category, max(used_memory_bytes) FROM attempt_resource JOIN task USING (task_id) "
        "WHERE category <> 'trim' GROUP BY 1"
    ):
        assert 0 < peak / MEBIBYTE - truth["greatest_held_mib"][category] < 15
    check_entities(silo)
    check_reports(silo)


SNAKEMAKE_9 = """host: node7
Building DAG of jobs...
Provided remote nodes: 10
Job stats:
job      count
-----  -------
fit          2
all          1
total        3

[Tue Nov 14 23:13:20 2023]
rule fit:
    output: a.txt (temp)
    jobid: 1
    benchmark: a.jsonl
    wildcards: x=a
    threads: 4
    resources: mem_mb=500, mem_mib=477, disk_mb=<TBD>, gpu=1, runtime=2
Job 1 has been submitted with SLURM jobid 4711 (log: a.log).
[Tue Nov 14 23:13:20 2023]
Job 2: fitting b
Job 2 has been submitted with SLURM jobid 4712 (log: b.log).
[Tue Nov 14 23:14:00 2023]
Finished jobid: 1 (Rule: fit)
1 of 3 steps (33%) done
[Tue Nov 14 23:14:10 2023]
Error in rule fit:
    jobid: 2
Exiting because a job execution failed. Look below for error messages
[Tue Nov 14 23:14:11 2023]
Error in rule fit:
    jobid: 2
Complete log(s): x
"""


@pytest.mark.parametrize("store", ["files", "database", "a later run's"])
def test_snakemake_9_on_a_cluster(silo, tmp_path, store):
    """The log is an hour ahead of UTC, in which 22:13:20 is 1,700,000,000."""
    start, end = (
        (1_700_000_010.5, 1_700_000_031) if store != "a later run's" else (1.8e9, 1.8e9 + 99)
    )
    files = {
        ".snakemake/log/2023-11-14T231319.000000.snakemake.log": SNAKEMAKE_9,
        "a.jsonl": '{"s": 20.0, "max_rss": 300.0, "cpu_time": "NA"}\n',
    }
    if store != "database":
        record = json.dumps(
            {"rule": "fit", "starttime": start, "endtime": end, "shellcmd": "fit a"}
        )
        files[".snakemake/metadata/" + base64.urlsafe_b64encode(b"a.txt").decode()] = record
    write(tmp_path, files)
    if store == "database":
        with contextlib.closing(sqlite3.connect(tmp_path / ".snakemake/metadata.db")) as db, db:
            db.execute("CREATE TABLE snakemake_metadata (target, starttime, endtime, shellcmd)")
            db.execute(
                "INSERT INTO snakemake_metadata VALUES ('a.txt', ?, ?, 'fit a')", (start, end)
            )
    silo.run("load", tmp_path, "--strict")
    assert silo.sql("SELECT name, state FROM task ORDER BY ordinal") == [
        ("fit (x=a)", "succeeded"),
        ("job 2", "failed"),
        ("all (not run, 1)", "unfinished"),
    ]
    [row] = silo.sql(
        """SELECT ready_s, start_s, end_s, done_s, cores, gpus, memory_bytes,
        usage -> 'memory_bytes'
        FROM attempt WHERE attrs ->> 'job_id' = '4711'"""
    )
    known = (None, None, None) if store == "a later run's" else (11.5, 31.5, 300 * MEBIBYTE)
    assert row == (1, *known[:2], 41, 4, 1, 500_000_000, known[2])
    assert silo.sql("SELECT outcome, makespan_s FROM run") == [("failed", 52)]


def test_calls_and_dask_tasks_go_by_their_functions(silo, samples):
    for name in "library", "daskv", "daskarr":
        silo.run("load", samples / "twins" / f"{name}.tar.zst")
    categories = "SELECT DISTINCT category FROM task JOIN run USING (run_id) WHERE role = 'user'"
    assert silo.sql(f"{categories} AND run.name = 'library-bad'") == [("nap",)]
    assert set(silo.sql(f"{categories} AND run.name = 'daskv-bad'")) == {("load",), ("add",)}
    assert {("mean_agg",), ("_execute_subgraph",)} < set(silo.sql(categories))
