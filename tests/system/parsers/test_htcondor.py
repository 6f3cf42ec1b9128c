"""What recent versions of HTCondor write, and event logs that are of no DAG."""
import json
from xml.sax.saxutils import escape

import pytest

from support.harness import picked
from support.invariants import check_entities, check_reports
from support.samples import FAULTS, write

TASKS = "SELECT name, state, tries FROM task ORDER BY ordinal"
A_AND_B = [("a", "succeeded", 1), ("b", "succeeded", 1)]


def load(silo, path, *options):
    return silo.run("load", path, "--tz", "UTC", "--strict", *options).stderr


def record(code, job, second, *body, text="Text"):
    header = f"{code:03} ({job}.000) 2026-07-01 10:{second // 60:02}:{second % 60:02} {text}\n"
    return header + "".join(f"\t{line}\n" for line in body) + "...\n"


def job(number, start, end, code=0, node=None):
    return (
        record(0, number, start, *([f"DAG Node: {node}"] if node else []))
        + record(1, number, start, text="Job executing on host: <192.0.2.7:9618?alias=n1>")
        + record(5, number, end, f"(1) Normal termination (return value {code})")
    )


@pytest.mark.parametrize(
    "case, tasks",
    [
        ("structured-notes/log-only", A_AND_B),
        ("structured-notes/with-out", A_AND_B),
        ("structured-notes/with-jobstate", A_AND_B),
        ("tolerance", A_AND_B),
        ("transfer-shadow", A_AND_B),
        ("weak-parent", A_AND_B),
        ("late-materialization", A_AND_B[:1]),
        ("submit-description", A_AND_B[:1]),
    ],
)
def test_a_dag_of_a_recent_version(silo, case, tasks):
    assert "warning" not in load(silo, FAULTS / f"htcondor-{case}")
    assert silo.sql(TASKS) == tasks
    assert silo.sql("SELECT state, outcome FROM run") == [("complete", "succeeded")]
    assert silo.value("SELECT count(*) FROM edge") == len(tasks) - 1
    assert silo.summary()["workers"] == 1
    check_entities(silo)


def test_a_factory_is_one_attempt_until_its_cluster_is_removed(silo, tmp_path):
    run = FAULTS / "htcondor-late-materialization" / "run"
    load(silo, run)
    assert silo.sql("SELECT start_s, end_s FROM attempt") == [(5, 45)]
    assert silo.value("SELECT count(*) FROM step WHERE type = 'process'") == 3

    start = (run / "w.dag.nodes.log").read_text().partition("000 (080.001")[0]
    load(silo, write(tmp_path, {"w.dag": "JOB a s\nJOB b s\n", "w.dag.nodes.log": start}))
    assert silo.sql("SELECT outcome FROM attempt WHERE run_id = 2") == [(None,)]


@pytest.mark.parametrize(
    "line, state",
    [("", "failed"), ("TOLERANCE a 50% WAIT", "succeeded"), ("TOLERANCE ALL_NODES 1", "failed")],
)
def test_tolerance_counts_the_jobs_that_failed(silo, tmp_path, line, state):
    log = "".join(job(f"7.{n}", 0, 9, code, "a") for n, code in enumerate([0, 3, 3, 0]))
    load(silo, write(tmp_path, {"w.dag": f"JOB a s\n{line}\n", "w.dag.nodes.log": log}))
    assert silo.sql(TASKS) == [("a", state, 1)]


def test_a_weak_parent_that_failed_stays_failed(silo, tmp_path):
    dag = "JOB a s\nJOB b s\nweak parent a child b\n"
    log = job("7.0", 0, 9, 1, "a") + job("7.1", 0, 9, 0, "a") + job("8.0", 10, 20, 0, "b")
    load(silo, write(tmp_path, {"w.dag": dag, "w.dag.nodes.log": log}))
    assert silo.sql(TASKS) == [("a", "failed", 1), ("b", "succeeded", 1)]


def test_an_eviction_has_its_reason(silo):
    load(silo, FAULTS / "htcondor-evict-reason")
    assert silo.sql("SELECT detail FROM step") == [("the owner wanted the machine back",)]


def test_a_service_is_not_on_the_critical_path(silo):
    load(silo, FAULTS / "dagman-service-node-path")
    path = silo.columns("critical_path", "task", "phase", "duration_s")
    assert [(task, length) for task, phase, length in path if phase == "executing"] == [
        ("A", 60),
        ("B", 60),
    ]
    assert silo.value("SELECT outcome FROM run") == "succeeded"
    assert "lost_work" not in [row["cause"] for row in silo.rows("explain")]


def test_a_dagman_that_dies_at_its_start_says_why(silo):
    load(silo, FAULTS / "dagman-failed-start-unexplained")
    assert [row["message"] for row in silo.rows("explain")] == [
        "The run failed before any task ran; its engine stopped with the status 1: "
        "ERROR: could not open the DAG file."
    ]


def test_with_no_dag_each_job_is_a_task(silo, tmp_path):
    log = "".join(job(f"7.{n}", 0, 10 + n, code=int(n == 2)) for n in range(50)) + job("8.0", 0, 5)
    load(silo, write(tmp_path, {"jobs.log": log}))
    assert picked(silo.summary(), "tasks", "failed") == (51, 1)
    assert silo.sql("SELECT name, category FROM task WHERE name IN ('7.2', '8') ORDER BY 1") == [
        ("7.2", "cluster 7"),
        ("8", None),
    ]
    assert silo.value("SELECT sum(execution_s) FROM attempt") == sum(range(10, 60)) + 5
    check_entities(silo)
    check_reports(silo)


ADS = [
    (0, 0, {"StructuredNotes": {"JobBatchName": "w.dag+1", "DAGNodeName": "a"}}),
    (1, 5, {"ExecuteHost": "<192.0.2.7:9618?alias=n1&noUDP>", "ExecuteProps": {"Cpus": 2}}),
    (12, 8, {"HoldReason": 'no "<disk>"'}),
    (13, 9, {}),
    (1, 10, {"ExecuteHost": "<192.0.2.8:9618>", "SlotName": "slot1_1@n2"}),
    (
        5,
        30,
        {
            "TerminatedNormally": False,
            "TerminatedBySignal": 9,
            "RunRemoteUsage": "Usr 0 00:00:15, Sys 0 00:00:01",
            "RequestMemory": 512,
            "MemoryUsage": 100,
        },
    ),
]


def as_xml(value, indent=""):
    if isinstance(value, dict):
        inner = indent + "    "
        items = [f'{inner}<a n="{key}">{as_xml(own, inner)}</a>\n' for key, own in value.items()]
        return f"<c>\n{''.join(items)}{indent}</c>"
    if isinstance(value, bool):
        return f'<b v="{"t" if value else "f"}"/>'
    return f"<i>{value}</i>" if isinstance(value, int) else f"<s>{escape(value)}</s>"


@pytest.mark.parametrize("spell", [as_xml, json.dumps, lambda ad: json.dumps(ad, indent=2)])
def test_event_logs_of_classads(silo, tmp_path, spell):
    ads = [
        {"EventTypeNumber": code, "EventTime": f"2026-07-01T10:00:{second:02}", **more}
        | {"Cluster": 7, "Proc": 0, "Subproc": 0}
        for code, second, more in ADS
    ]
    log = "".join(spell(ad) + "\n" for ad in ads)
    load(silo, write(tmp_path, {"w.dag": "JOB a s\n", "w.dag.nodes.log": log}))
    assert silo.columns("failures", "task", "host", "exit_code") == [("a", "n2", -9)]
    assert silo.value("SELECT detail FROM step WHERE type = 'hold'") == 'no "<disk>"'
    used = "requested_memory_bytes", "used_memory_bytes", "used_cores"
    assert silo.columns("resource_usage", *used) == [(512 * 2**20, 100 * 2**20, 16 / 20)]

    write(tmp_path / "cut", {"jobs.log": log[:-20].replace("10:00:", "11:00:")})
    said = silo.run("load", tmp_path / "cut").stderr
    assert "ends in the middle of this record" in said
    assert silo.value("SELECT state FROM run WHERE name = 'jobs'") == "incomplete"


def load_family(silo, folder, inner_log, end, code):
    files = {
        "top.dag": "SUBDAG EXTERNAL inner in.dag DIR sub\n",
        "top.dag.nodes.log": job("1.0", 0, end, code, "inner"),
        "sub/in.dag": "JOB a s\n",
        "sub/in.dag.nodes.log": inner_log,
    }
    load(silo, write(folder, files), "--name", "top")


def test_a_parents_failures_include_those_of_its_sub_workflows(silo, tmp_path):
    load_family(silo, tmp_path, job("2.0", 10, 40, 7, "a"), 50, 1)
    assert silo.columns("failures", "sub_workflow", "task", "exit_code", "at_s", run="id:1") == [
        ("top/sub", "a", 7, 40),
        (None, "inner", 1, 50),
    ]
    assert len(silo.report("failures", "id:1", sub_workflows="false")) == 1
    assert "sub-workflow top/sub, task a failed for good" in silo.run("explain", "id:1").stdout


def test_a_parent_is_explained_by_what_slowed_its_sub_workflow(silo, tmp_path):
    """Its one task loses 100 s to a first try, and then takes 20."""
    load_family(silo, tmp_path, job("2.0", 5, 105, 7, "a") + job("3.0", 105, 125, 0, "a"), 130, 0)
    assert picked(silo.rows("explain", "id:1")[0], "cause", "cost_s") == ("lost_work", 100)
