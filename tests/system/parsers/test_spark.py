"""Spark's event logs against their truth files and Spark's own answers, and Flink's archives."""
import json
import subprocess
from datetime import datetime

import pytest
from pytest import approx

from support import invariants
from support.harness import Runsilo, picked
from support.samples import DATA, FAULTS, NO_SAMPLES, SHARED, TINY_FLINK, TINY_SPARK, write

TRUTHS = sorted((SHARED / "samples" / "spark").rglob("*.truth.json"))
ATTEMPTS = """SELECT task.name, attempt.*, worker.name AS executor, host FROM run
    JOIN attempt USING (run_id) JOIN task USING (run_id, task_id)
    JOIN worker USING (run_id, worker_id)
    WHERE run.name = '{}' ORDER BY (attempt.attrs -> 'task_id')::integer"""


def name_of(truth):
    return truth.name.removesuffix(".truth.json")


def total(rows, key):
    return sum(row[key] or 0 for row in rows)


@pytest.fixture(scope="module")
def loaded(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        for truth in TRUTHS:
            silo.load(truth.with_name(name_of(truth)), "--name", name_of(truth))
        silo.load(samples / "flink", "--strict")
        silo.answer = lambda name: json.loads(
            (samples / "spark" / "public" / "expectations" / f"{name}_expectation.json").read_text()
        )
        yield silo


@pytest.mark.parametrize("path", TRUTHS or [NO_SAMPLES], ids=lambda path: path and name_of(path))
def test_a_log_has_its_truth(loaded, path):
    truth, name = json.loads(path.read_text()), name_of(path)
    [run] = loaded.rows("sql", f"SELECT * FROM run WHERE name = '{name}'")
    jobs = [row[0] for row in loaded.sql(f"SELECT outcome FROM job WHERE run_id = {run['run_id']}")]
    stages, attempts = loaded.report("spark_stages", name), loaded.rows(
        "sql", ATTEMPTS.format(name)
    )
    ran = [row for row in stages if row["try"]]
    reasons = [row["reason"] or "Success" for row in attempts if row["outcome"]]
    ours = {
        "app_id": run["info"]["application_id"],
        "spark_version": run["info"].get("version"),
        "cut_off_lines": run["skipped_lines"],
        "finished": run["state"] == "complete",
        "jobs": len(jobs),
        "jobs_failed": jobs.count("failed"),
        "stages": len({row["stage"] for row in ran}),
        "stage_attempts": len(ran),
        "stages_never_submitted": len(stages) - len(ran),
        "task_attempts": len(attempts),
        "succeeded_attempts": total(stages, "succeeded"),
        "failed_attempts": loaded.summary(name)["failed_attempts"],
        "killed_attempts": total(stages, "killed"),
        "unfinished_attempts": len(attempts) - len(reasons),
        "repeated_task_ends": sum("resubmitted" in row["attrs"] for row in attempts),
        "end_reasons": {reason: reasons.count(reason) for reason in reasons},
        "executors": loaded.summary(name)["workers"],
        "executor_run_time_ms": round(1000 * total(stages, "run_s")),
        "succeeded_scheduler_delay_ms": round(1000 * total(stages, "scheduler_delay_s")),
    }
    assert ours == {key: truth[key] for key in truth.keys() - {"events", "history_server_differs"}}


def test_the_invariants_hold(loaded):
    invariants.check_entities(loaded)
    invariants.check_reports(loaded)
    assert loaded.value("SELECT count(*) FROM edge") == 0


def seconds(text):
    return datetime.strptime(text.replace("GMT", "Z"), "%Y-%m-%dT%H:%M:%S.%f%z").timestamp()


def check_attempt(ours, theirs):
    metrics, usage = theirs["taskMetrics"], ours["usage"]
    assert picked(ours, "executor", "host") == picked(theirs, "executorId", "host")
    assert ours["name"].split(":")[1] == str(theirs["index"])
    assert (
        ours["outcome"]
        == {"SUCCESS": "succeeded", "FAILED": "failed", "KILLED": "cancelled"}[theirs["status"]]
    )
    assert ("speculative" in ours["attrs"]) == theirs["speculative"]
    assert 1000 * (ours["done_s"] - ours["start_s"]) == approx(theirs["duration"])
    assert [1000 * usage[key] for key in ("run_s", "deserialize_s", "gc_s")] == approx(
        picked(metrics, "executorRunTime", "executorDeserializeTime", "jvmGcTime")
    )


@pytest.mark.parametrize(
    "run, answer",
    [
        ("local-1422981780767", "stage_list_json"),
        ("app-20200706201101-0003", "stage_list_with_peak_metrics"),
        ("app-20180109111548-0000", "excludeOnFailure_for_stage"),
        ("application_1628109047826_1317105", "stage_with_speculation_summary"),
    ],
)
def test_stages_are_as_sparks_history_server_gives_them(loaded, run, answer):
    stages = {int(row["stage"]): row for row in loaded.report("spark_stages", run)}
    attempts = loaded.rows("sql", ATTEMPTS.format(run))
    listed = loaded.answer(answer)
    for theirs in listed if isinstance(listed, list) else [listed]:
        ours = {key: value or 0 for key, value in stages[theirs["stageId"]].items()}
        assert ours["outcome"] == {"COMPLETE": "succeeded", "FAILED": "failed"}[theirs["status"]]
        assert picked(ours, "title", "tasks", "succeeded", "failed", "killed") == picked(
            theirs, "name", "numTasks", "numCompleteTasks", "numFailedTasks", "numKilledTasks"
        )
        assert picked(ours, "input_bytes", "shuffle_read_bytes", "shuffle_write_bytes") == picked(
            theirs, "inputBytes", "shuffleReadBytes", "shuffleWriteBytes"
        )
        assert [1e3 * ours["run_s"], 1e3 * ours["gc_s"], 1e9 * ours["shuffle_write_s"]] == approx(
            picked(theirs, "executorRunTime", "jvmGcTime", "shuffleWriteTime")
        )
        assert ours["peak_heap_bytes"] == theirs["peakExecutorMetrics"]["JVMHeapMemory"]
        lasted = seconds(theirs["completionTime"]) - seconds(theirs["submissionTime"])
        assert ours["duration_s"] == approx(lasted, abs=1e-5)
        for number, task in theirs.get("tasks", {}).items():
            check_attempt(attempts[int(number)], task)


def test_jobs_executors_and_tasks_are_as_sparks_history_server_gives_them(loaded):
    old = "local-1422981780767"
    jobs = f"""SELECT job, job.outcome, stages::integer[]::text
        FROM job JOIN run USING (run_id) WHERE name = '{old}'"""
    assert sorted(loaded.sql(jobs)) == sorted(
        (job["jobId"], job["status"].lower(), "{%s}" % ",".join(map(str, job["stageIds"])))
        for job in loaded.answer("job_list_json")
    )
    [executor], attempts = loaded.answer("executor_list_json"), loaded.rows(
        "sql", ATTEMPTS.format(old)
    )
    assert [row["executor"] for row in attempts] == [executor["id"]] * executor["totalTasks"]
    # For a driver, Spark gives as totalDuration the application's.
    assert loaded.summary(old)["makespan_s"] == executor["totalDuration"] / 1000

    attempts = loaded.rows("sql", ATTEMPTS.format("local-1430917381534"))
    for task in loaded.answer("stage_task_list"):
        check_attempt(attempts[task["taskId"]], task)
    summary = loaded.answer("stage_task_summary_w_shuffle_read")
    times = sorted(1000 * row["usage"]["run_s"] for row in attempts if row["name"].startswith("1:"))
    assert [times[int(q * len(times))] for q in summary["quantiles"]] == approx(
        summary["executorRunTime"]
    )


@pytest.mark.parametrize(
    "quirk, counts, run_s",
    [("failure-reasons", (1, 4, 3), 0.25), ("no-task-metrics", (2, 3, 1), 0.8)],
)
def test_the_quirks(silo, samples, quirk, counts, run_s):
    silo.load(samples / "quirks" / f"spark-{quirk}", "--strict")
    assert picked(silo.summary(), "tasks", "attempts", "failed_attempts") == counts
    assert silo.report("spark_stages")[0]["run_s"] == run_s
    if quirk == "no-task-metrics":
        assert silo.value("SELECT avg((usage -> 'run_s')::numeric) FROM attempt") == 0.4
        assert silo.value("SELECT execution_s FROM attempt WHERE usage IS NULL") == 0.6


def test_speculation_and_a_lost_executor(silo):
    silo.load(TINY_SPARK, "--strict")
    rows = silo.rows("sql", ATTEMPTS.format("app-1"))
    assert [picked(row, "name", "try", "outcome", "ready_s") for row in rows] == [
        ("0:0", 1, "succeeded", 1),
        ("0:1", 1, "cancelled", 1),
        ("0:1", 2, "succeeded", 2.1),
        ("1:0", 1, "lost", 4.2),
        ("1:0", 2, "succeeded", 5),
    ]
    assert silo.columns("worker_lifetime", "host", "leave_s", "leave_reason") == [
        ("alpha", 7, "released"),
        ("beta", 5, "lost"),
    ]
    assert silo.columns("failures", "task", "cause") == [("1:0", "exit code 137")]


def edited(tmp_path, edit):
    events = [json.loads(line) for line in TINY_SPARK.read_text().splitlines()]
    edit(events)
    return write(tmp_path, {"app": "".join(json.dumps(event) + "\n" for event in events)})


def test_a_task_succeeds_although_a_later_copy_is_killed(silo, tmp_path):
    def swap(events):
        events[11]["Task End Reason"], events[13]["Task End Reason"] = {"Reason": "TaskKilled"}, {
            "Reason": "Success"
        }

    silo.load(edited(tmp_path, swap))
    assert picked(silo.summary(), "tasks", "succeeded") == (3, 3)


@pytest.mark.parametrize("has_partitions, tasks", [(True, 3), (False, 4)])
def test_a_lost_output_and_the_stages_second_try(silo, tmp_path, has_partitions, tasks):
    def repeat(events):
        again = json.loads(json.dumps(events[11]))
        again["Stage Attempt ID"] = 1
        again["Task Info"] |= {"Task ID": 9, "Index": 0, "Speculative": False}
        again["Task Info"] |= {"Launch Time": 1700000005000, "Finish Time": 1700000006900}
        if not has_partitions:
            del again["Task Info"]["Partition ID"]
        events[18:18] = [{**events[11], "Task End Reason": {"Reason": "Resubmitted"}}, again]

    assert "outputs of 1 successful" in silo.run("load", edited(tmp_path, repeat)).stderr
    assert picked(silo.summary(), "tasks", "attempts", "failed_attempts") == (tasks, 6, 1)
    assert silo.columns("spark_stages", "stage", "try", "succeeded")[:2] == [
        ("0", 1, 2),
        ("0", 2, 1),
    ]
    invariants.check_entities(silo)


def test_parts_are_read_in_numeric_order_from_the_last_compaction(silo, tmp_path):
    lines = TINY_SPARK.read_text().splitlines(keepends=True)
    parts = {
        "events_8_a": "junk\n",
        "events_9_a": "junk\n",
        "events_9_a.compact": "".join(lines[:8]),
    }
    parts |= {"events_10_a": "".join(lines[8:15]), "events_11_a": "".join(lines[15:])}
    folder = write(tmp_path / "eventlog_v2_a", {**parts, "appstatus_a": ""})
    result = silo.run("load", folder / "events_11_a", "--strict")
    assert "compacted" in result.stderr and picked(silo.summary(), "attempts", "state") == (
        5,
        "complete",
    )
    assert silo.load(tmp_path) == [("eventlog_v2_a", "unchanged")]


def test_a_growing_log_replaces_its_run(silo, tmp_path):
    lines = TINY_SPARK.read_bytes().splitlines(keepends=True)
    first, second = (
        subprocess.check_output("zstd", input=b"".join(part)) for part in (lines[:9], lines[9:])
    )
    path = tmp_path / "app-1.zstd.inprogress"
    path.write_bytes(first + second[:50])
    assert "stops inside its compressed data" in silo.run("load", path).stderr
    assert picked(silo.summary(), "unfinished", "state") == (2, "incomplete")
    invariants.check_reports(silo)
    path.write_bytes(first + second)
    assert silo.load(path) == [("app-1", "replaced")]


@pytest.mark.parametrize("codec", ["lz4", "lzf", "snappy"])
def test_each_codec_gives_what_the_plain_log_does(silo, tmp_path, codec):
    packed = DATA / "spark" / "codecs" / f"app-1.{codec}"
    silo.load(TINY_SPARK, "--name", "plain")
    silo.load(packed, "--name", "packed", "--strict")
    for report in ("spark_stages", "task_execution_details"):
        assert silo.report(report, "packed") == silo.report(report, "plain") != []

    cut = write(tmp_path, {packed.name: packed.read_bytes()[:-300]})
    assert "stops inside its compressed data" in silo.run("load", cut, "--name", "cut").stderr


@pytest.mark.parametrize("codec", ["lz4", "variants/lzf", "variants/snappy"])
def test_a_cut_java_stream_loads_and_a_damaged_one_is_named(silo, samples, tmp_path, codec):
    folder, _, extension = codec.rpartition("/")
    data = (samples / "spark" / "own" / folder / f"local-1798172300653.{extension}").read_bytes()
    write(tmp_path, {"cut": data[:-300], "bad": data[:30] + b"\xff" * 200 + data[230:]})
    silo.load(tmp_path / "cut")
    assert silo.summary()["state"] == "incomplete"
    assert "bad: its" in silo.run("load", tmp_path / "bad", status=1).stderr


@pytest.mark.parametrize(
    "log, key, value",
    [
        (TINY_SPARK, "spark.executor.memory", "2g"),
        (TINY_FLINK, "taskmanager.numberOfTaskSlots", "3"),
    ],
)
def test_only_tuning_settings_are_stored_even_from_a_torn_line(silo, tmp_path, log, key, value):
    silo.load(log)
    assert silo.value("SELECT info FROM run")[key] == value
    torn = log.read_text().replace("made-up-secret", "made-up-secret\n")
    silo.load(write(tmp_path, {"torn": torn}), "--name", "torn")
    assert silo.summary("torn")["skipped_lines"] > 0
    assert "made-up-secret" not in silo.run("export", "*", "--to", "bp").stdout


@pytest.mark.parametrize(
    "name", ["0f0b3ddfd85118750ccb5b0dbffa2bab", "5bda706194bbf3cc32676a48fc0d7783"]
)
def test_a_flink_archive_has_its_truth(loaded, samples, name):
    truth = json.loads((samples / "flink" / f"{name}.truth.json").read_text())
    [(run_id, info)] = loaded.sql(f"SELECT run_id, info FROM run WHERE name = '{name}'")
    assert picked(info, "application_id", "application", "job_type", "job_state") == picked(
        truth, "job_id", "name", "type", "state"
    )
    assert int(info.get("completed_checkpoints", 0)) == truth["completed_checkpoints"]
    assert picked(loaded.summary(name), "tasks", "attempts", "failed_attempts", "makespan_s") == (
        *picked(truth, "subtasks", "attempts", "failed_attempts"),
        truth["duration_ms"] / 1000,
    )
    edges = f"""SELECT parent.name AS p, child.name AS c, strategy, exchange FROM stage_edge
        JOIN stage AS parent USING (run_id) JOIN stage AS child USING (run_id)
        WHERE run_id = {run_id} AND parent.stage_id = parent_id AND child.stage_id = child_id"""
    assert sorted(loaded.sql(edges)) == sorted(map(tuple, truth["edges"]))
    rows = loaded.report("flink_vertices", name)
    assert [
        {
            "name": row["vertex"],
            "parallelism": row["parallelism"],
            "duration_ms": round(1000 * row["duration_s"]),
            "read_records": row["input_records"],
            "write_records": row["output_records"],
            "busy_ms": round(1000 * row["busy_s"]),
            "busiest_subtask": row["busiest_subtask"],
        }
        for row in rows
    ] == truth["vertices"]
    assert [row["vertex"] for row in rows if row["is_bottleneck"]] in (["enrich"], ["clean"])


def test_a_flink_attempt_has_its_steps_and_its_exception(silo):
    silo.load(TINY_FLINK, "--strict")
    failed = """SELECT prepare_s, ready_s, dispatch_s, start_s, end_s, usage
        FROM attempt WHERE outcome = 'failed'"""
    assert silo.sql(failed) == [
        (0.07, 0.08, 0.1, 0.2, 0.7, {"input_records": 5, "output_records": 0})
    ]
    assert silo.columns("failures", "task", "cause") == [
        ("count (2/2)", "java.io.IOException: no space")
    ]


def test_databricks_logs_and_keys_in_any_order(silo):
    silo.load(FAULTS / "spark-databricks-refused", "--name", "databricks", "--strict")
    assert silo.sql(
        "SELECT info ->> 'version', tasks, execution_s FROM run JOIN run_summary USING (run_id)"
    ) == [("3.5.0", 2, 5)]
    silo.load(FAULTS / "tables-ordinary" / "spark-sorted-keys.jsonl", "--name", "sorted")
    tasks = silo.summary("sorted")["tasks"]
    silo.run("rm", "--yes", "sorted")
    silo.load(TINY_SPARK, "--name", "tiny")
    assert tasks == silo.summary("tiny")["tasks"] > 0


@pytest.mark.parametrize("named", ["", "eventlog"])
def test_a_rolled_databricks_folder_is_one_run(silo, named):
    assert len(silo.load(FAULTS / "spark-databricks-rollover" / "logs" / named)) == 1
    assert picked(silo.summary(), "tasks", "makespan_s") == (3, 9)


def test_a_missing_part_makes_a_run_incomplete(silo):
    silo.run("load", FAULTS / "spark-missing-part")
    assert silo.sql("SELECT state, outcome FROM run") == [("incomplete", None)]
    assert [row["message"] for row in silo.rows("explain")] == [
        "Part 2 of the rolling log is missing."
    ]


def test_a_missing_part_of_databricks(silo, tmp_path):
    log = (FAULTS / "spark-databricks-refused" / "eventlog").read_text()
    later = log.splitlines()[0].replace('"Rollover Number":0', '"Rollover Number":2') + "\n"
    silo.run("load", write(tmp_path, {"eventlog-2026-02-03--09-00": log, "eventlog": later}))
    assert (
        silo.value("SELECT notes ->> 'missing' FROM run") == "part 2 of the rolling log is missing"
    )


def test_a_lost_end_of_a_task_in_a_stage_that_succeeded(silo):
    silo.run("load", FAULTS / "spark-lost-task-end")
    assert silo.value("SELECT outcome FROM run") == "succeeded"
    assert silo.sql("SELECT outcome FROM attempt WHERE execution_s IS NULL") == [("succeeded",)]
    assert "never came back" not in silo.run("explain").stdout
    invariants.check_entities(silo)
    invariants.check_reports(silo)


def test_a_failed_job_fails_the_application(silo, tmp_path):
    log = (FAULTS / "spark-lost-task-end" / "app-5").read_text()
    silo.run("load", write(tmp_path, {"app": log.replace("JobSucceeded", "JobFailed", 1)}))
    assert silo.value("SELECT outcome FROM run") == "failed"


def test_a_task_holds_as_many_cores_as_spark_task_cpus(silo):
    silo.load(FAULTS / "spark-task-cpus")
    assert silo.sql("SELECT DISTINCT cores FROM attempt") == [(4,)]
    assert silo.rows("explain") == []


def test_a_flink_attempt_that_wins_its_race_comes_last(silo):
    silo.load(FAULTS / "flink-speculative")
    assert silo.sql("SELECT try, outcome FROM attempt ORDER BY try") == [
        (1, "cancelled"),
        (2, "succeeded"),
    ]
