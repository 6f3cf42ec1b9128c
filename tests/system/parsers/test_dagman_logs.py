"""DAGMan's files in forms that no sample has. Each expected value is worked out from the input."""
import gzip
import os
import shutil

import pytest

from support.harness import picked
from support.invariants import check_entities
from support.samples import EXAMPLES, TINY_DAG, copy_without, first_lines, unpack, write

STARTED = "100 INTERNAL *** DAGMAN_STARTED 1.0 ***\n"
ATTEMPTS = """
    SELECT name, try, outcome, reason, exit_code FROM task JOIN attempt USING (run_id, task_id)
    ORDER BY ordinal, try"""
EDGES = """
    SELECT p.name || '>' || c.name FROM edge e
    JOIN task p ON (p.run_id, p.task_id) = (e.run_id, parent_id)
    JOIN task c ON (c.run_id, c.task_id) = (e.run_id, child_id)"""


def edges(silo):
    return sorted(row[0] for row in silo.sql(EDGES))


def record(code, cluster, when, *body):
    return (
        f"{code:03} ({cluster:03}.000.000) {when} Text\n"
        + "".join(f"\t{line}\n" for line in body)
        + "...\n"
    )


def job(cluster, node, submitted, ended, *more):
    return record(0, cluster, submitted, f"DAG Node: {node}") + record(
        5, cluster, ended, "(1) Normal termination (return value 0)", *more
    )


def test_pins_inline_descriptions_and_quoted_paths(silo, tmp_path):
    files = {
        "a.dag": 'PARENT first CHILD from\nSPLICE from "my part.spl"\nSPLICE to to.spl\n'
        "CONNECT from to\nJOB first @=end\nPARENT x CHILD y\n@end\n"
        "SUBMIT-DESCRIPTION shared {\nJOB ghost g.sub\n}\nINCLUDE /moved/away/more.inc\n",
        "my part.spl": "JOB a s\nJOB b s\nPIN_OUT a 1\nPIN_OUT b 2\n",
        "to.spl": "NODE c s\nNODE d s\nPIN_IN c 2\nPIN_IN d 1\n",
        "more.inc": "JOB last s DONE\nPARENT to CHILD last",
        "jobstate.log": STARTED,
    }
    silo.run("load", write(tmp_path, files), "--strict")
    assert edges(silo) == [
        "first>from+a",
        "first>from+b",
        "from+a>to+d",
        "from+b>to+c",
        "to+c>last",
        "to+d>last",
    ]
    assert picked(silo.summary(), "tasks", "succeeded", "unfinished") == (6, 1, 5)


def test_mistakes_in_a_dag_are_named(silo, tmp_path):
    dag = "JOB a a.sub\nPARENT a b\nSPLICE s gone.spl\nJOB b\n"
    silo.run("load", write(tmp_path, {"a.dag": dag, "jobstate.log": STARTED + "oops\n"}))
    assert silo.sql("SELECT file, line, reason FROM load_problem ORDER BY 1, 2") == [
        ("a.dag", 2, 'expected "PARENT NODE... CHILD NODE..."'),
        ("a.dag", 3, "there is no file gone.spl among the logs"),
        ("a.dag", 4, "expected a node's name and its file"),
        ("jobstate.log", 2, "expected a time in seconds since 1970 first"),
    ]


def test_a_dag_that_splices_itself_is_refused(silo, tmp_path):
    write(tmp_path, {"a.dag": "SPLICE s a.dag\nSPLICE t a.dag\n", "jobstate.log": STARTED})
    told = silo.run("load", tmp_path, status=1).stderr
    assert "a.dag:1: includes and splices nest deeper than the limit of 64" in told


def test_a_dag_in_an_archive_reads_nothing_outside_it(silo, tmp_path):
    write(tmp_path, {"outside.inc": "JOB outside s\n"})
    run = write(
        tmp_path / "run",
        {"a.dag": f"INCLUDE {tmp_path}/outside.inc\nJOB a s\n", "jobstate.log": STARTED},
    )
    silo.run("load", shutil.make_archive(tmp_path / "run", "tar", run))
    assert silo.sql("SELECT name FROM task") == [("a",)]


def test_tailstatd_with_five_fields_and_no_results(silo, tmp_path):
    log = """99 INTERNAL *** TAILSTATD_STARTED ***
        100 INTERNAL *** DAGMAN_STARTED ***
        100 b UN_READY - -
        101 a SUBMIT 1.0 site
        105 a JOB_TERMINATED 1.0 site
        110 a SUBMIT 2.0 site
        111 a GLOBUS_SUBMIT 2.0 site
        115 a JOB_TERMINATED 2.0 site
        122 b SUBMIT 3.0 site
        123 b SOMETHING_NEW 3.0 site
        125 b JOB_TERMINATED 3.0 site
        130 INTERNAL *** DAGMAN_FINISHED ***\n"""
    result = silo.run(
        "load", write(tmp_path, {"x.dag": "PARENT a CHILD b", "jobstate.log": log}), "--strict"
    )
    assert "no result is logged for 3 attempts" in result.stderr
    assert [row[:3] for row in silo.sql(ATTEMPTS)] == [
        ("a", 1, "failed"),
        ("a", 2, "succeeded"),
        ("b", 1, "succeeded"),
    ]
    assert silo.columns("dagman_delay", "child", "delay_s") == [("b", 7)]
    assert (
        silo.value("SELECT count(*) FROM event WHERE name = 'pegasus.jobstate.something_new'") == 1
    )


def test_scripts_decide_a_nodes_result(silo, tmp_path):
    log = """101 a PRE_SCRIPT_STARTED - - - 1
        102 a PRE_SCRIPT_FAILURE - - - 1
        103 a PRE_SCRIPT_STARTED - - - 2
        104 a PRESKIP 0.2147483647 - - 2
        110 b SUBMIT_FAILED - - - 3
        111 b SUBMIT 5.0 - - 3
        112 b JOB_TERMINATED 5.0 - - 3
        112 b JOB_SUCCESS 0 - - 3
        112 b POST_SCRIPT_STARTED 5.0 - - 3
        113 b POST_SCRIPT_TERMINATED 5.0 - - 3
        113 b POST_SCRIPT_FAILURE 5.0 - - 3
        114 c SUBMIT_FAILURE - - - 4
        120 INTERNAL *** DAGMAN_FINISHED 1 ***\n"""
    silo.run("load", write(tmp_path, {"jobstate.log": STARTED + log}), "--strict")
    assert silo.sql(ATTEMPTS) == [
        ("a", 1, "failed", "PRE_SCRIPT_FAILED", None),
        ("a", 2, "succeeded", None, None),
        ("b", 1, "failed", "POST_SCRIPT_FAILED", 0),
        ("c", 1, "failed", "SUBMIT_FAILED", None),
    ]
    check_entities(silo)


def test_a_dag_started_afresh_numbers_its_attempts_anew(silo, tmp_path):
    once = (
        "{0}1 a SUBMIT {0}.0 - - 1\n{0}2 a JOB_TERMINATED {0}.0 - - 1\n{0}2 a JOB_FAILURE 3 - - 1\n"
    )
    silo.run("load", write(tmp_path, {"jobstate.log": once.format(10) + once.format(20)}))
    assert silo.sql(ATTEMPTS) == [("a", n, "failed", "NONZERO_EXIT", 3) for n in (1, 2)]


@pytest.mark.parametrize(
    "first, second, options, delay_s, started",
    [
        ("2024-12-31 23:59:50", "01/01 00:00:05", [], 15, "2024-12-31 23:59:50"),
        ("12/31 23:59:50", "2025-01-01 00:00:05", [], 15, "2024-12-31 23:59:50"),
        ("12/31 23:59:50", "01/01 00:00:05", [], 15, "2020-12-31 23:59:50"),
        ("02/28 23:59:50", "02/29 00:00:05", [], 15, "2020-02-28 23:59:50"),
        (
            "2024-05-06T12:00:00.250Z",
            "2024-05-06T12:00:01.500Z",
            [],
            1.25,
            "2024-05-06 12:00:00.25",
        ),
        (
            "2024-11-03 01:59:50",
            "2024-11-03 01:00:05",
            ["--tz", "America/Chicago"],
            15,
            "2024-11-03 06:59:50",
        ),
        ("2024-11-03 01:59:50", "2024-11-03 01:00:05", [], 15, "2024-11-03 01:59:50"),
        (
            "2024-03-10 01:59:50",
            "2024-03-10 03:00:05",
            ["--tz", "America/Chicago"],
            15,
            "2024-03-10 07:59:50",
        ),
    ],
)
def test_dates_of_the_event_log(silo, tmp_path, first, second, options, delay_s, started):
    log = job(1, "a", first, first) + job(2, "b", second, second)
    write(tmp_path, {"x.dag": "PARENT a CHILD b\n", "x.dag.nodes.log": log})
    os.utime(tmp_path / "x.dag.nodes.log", (1610000000, 1610000000))  # 7 January 2021
    silo.run("load", tmp_path, "--strict", *options)
    assert silo.columns("dagman_delay", "delay_s") == [(delay_s,)]
    assert silo.value("SELECT started_at::text FROM run") == f"{started}+00"


def test_records_that_give_utc_reveal_a_change_of_clocks(silo, tmp_path):
    def utc(when):
        return f"Job terminated of its own accord at 2024-03-10T{when}Z with exit-code 0."

    log = job(1, "a", "03/10 01:59:00", "03/10 01:59:50", utc("07:59:50"))
    log += job(2, "b", "03/10 03:00:05", "03/10 03:10:00", utc("08:10:00"))
    silo.run("load", write(tmp_path, {"x.dag": "PARENT a CHILD b\n", "x.dag.nodes.log": log}))
    assert silo.columns("dagman_delay", "delay_s") == [(15,)]
    assert silo.sql("SELECT started_at::text, makespan_s FROM run") == [
        ("2024-03-10 07:59:00+00", 660)
    ]


def test_an_event_log_of_no_dag_and_a_record_cut_short(silo, tmp_path):
    log = record(0, 7, "2024-05-06 12:00:00") + record(1, 7, "2024-05-06 12:00:04")
    log += record(4, 7, "2024-05-06 12:00:09", "(0) Job was not checkpointed.")
    log += "005 (007.000.000) 2024-05-06 12:01:00 Job terminated.\n"
    assert silo.load(write(tmp_path, {"job.log": log}) / "job.log") == [("job", "loaded")]
    assert silo.sql("SELECT line, reason FROM load_problem") == [
        (8, "the log ends in the middle of this record")
    ]
    assert silo.columns("unfinished", "task", "state") == [("7", "waiting")]
    assert silo.columns("failures", "reason", "lost_s") == [("EVICTED", 5)]
    assert silo.summary()["state"] == "incomplete"


def test_an_old_dagman_out_with_a_recovery(silo, tmp_path):
    log = """5/6 12:00:00 ** condor_scheduniv_exec.1.0 (CONDOR_DAGMAN) STARTING UP
5/6 12:00:05 Event: ULOG_SUBMIT for Condor Job a (2.0)
5/6 12:00:20 Event: ULOG_JOB_TERMINATED for Condor Job a (2.0)
5/6 12:00:20 Node a job proc (2.0) completed successfully.
5/6 12:01:00 ** condor_scheduniv_exec.1.0 (CONDOR_DAGMAN) STARTING UP
5/6 12:01:00 Running in RECOVERY mode...
5/6 12:01:00 Event: ULOG_SUBMIT for Condor Job a (2.0) [recovery mode]
5/6 12:01:00 Event: ULOG_JOB_TERMINATED for Condor Job a (2.0) [recovery mode]
5/6 12:01:00 ...done with RECOVERY mode
5/6 12:01:03 Event: ULOG_SUBMIT for Condor Job b (3.0)
"""
    told = silo.run(
        "load", write(tmp_path, {"x.dag": "PARENT a CHILD b\n", "x.dag.dagman.out": log})
    ).stderr
    assert "no log gives the year" in told and "time zone is unknown" in told
    assert silo.columns("dagman_delay", "delay_s", "ready_delay_s") == [(43, 3)]
    assert silo.summary()["attempts"] == 2


@pytest.mark.parametrize(
    "lines, expected",
    [
        (8, [("align", "not_submitted", 0, 3), ("index", "not_submitted", 0, 3)]),
        (11, [("align", "executing", 0, 3), ("index", "preparing", 2, 3)]),
        (22, [("align", "executing", 0, 3), ("index", "held", 6, 3)]),
        (28, [("align", "retrieving", 5, 3), ("index", "retrieving", 0, 3)]),
    ],
)
def test_a_run_in_progress(silo, tmp_path, lines, expected):
    run = copy_without(TINY_DAG, tmp_path / "run", "*.out.*", "*.nodes.log")
    write(run, {"jobstate.log": first_lines(lines)((TINY_DAG / "jobstate.log").read_text())})
    silo.run("load", run, "--strict")
    rows = silo.columns("unfinished", "task", "state", "in_state_s", "blocks")
    assert rows[:2] == expected
    assert [(row[0], row[1], row[3]) for row in rows[2:]] == [
        ("merge", "blocked", 2),
        ("plot", "blocked", 1),
        ("zip", "blocked", 0),
    ]
    assert silo.columns("pegasus_summary", "wall_s") == [(None,)]
    assert silo.load(TINY_DAG) == [("run", "replaced")]


def test_a_rescue_run_replaces_the_first_though_its_event_log_is_shorter(silo, tmp_path):
    first = STARTED + "101 a SUBMIT 2.0 - - 1\n110 INTERNAL *** DAGMAN_FINISHED 1 ***\n"
    long_log = job(2, "a", "2024-05-06 12:00:00", "2024-05-06 12:00:09", *["padding"] * 99)
    write(tmp_path, {"x.dag": "JOB a s\n", "jobstate.log": first, "x.dag.nodes.log": long_log})
    silo.run("load", tmp_path, "--name", "x")
    write(tmp_path, {"jobstate.log": first + STARTED.replace("100", "200"), "x.dag.nodes.log": ""})
    assert silo.load(tmp_path) == [("x", "replaced")]


def test_records_after_a_rescue_go_to_the_attempt_whose_id_they_have(silo, tmp_path):
    kickstart = (TINY_DAG / "00" / "index.out.000").read_text() + "  jobids:\n    condor: {}.0\n"
    kickstart = kickstart.replace("2023-11-14T16:14:31.000-06:00", "1970-01-01T00:01:41Z")
    files = {
        "x.dag": "JOB a s\n",
        "jobstate.log": STARTED + "101 a SUBMIT 9.0 - - 1\n102 a JOB_TERMINATED 9.0 - - 1\n"
        "102 a JOB_SUCCESS 0 - - 1\n110 INTERNAL *** DAGMAN_FINISHED 0 ***\n",
        "a.out.000": kickstart.format(2).replace("9.000", "1.000"),
        "a.out.001": "noise\n" + kickstart.format(9) + "- invocation: True\n  start: 20",
    }
    silo.run("load", write(tmp_path, files))
    assert silo.sql("SELECT try, duration_s FROM step") == [(1, 9)]
    assert silo.sql("SELECT file, line, reason FROM load_problem ORDER BY 1") == [
        ("a.out.000", 1, "no log has the attempt that this record is of"),
        ("a.out.001", 19, "the kickstart record is cut short"),
    ]


def test_standard_error_is_found_through_the_submit_description(silo, tmp_path):
    tried = (
        "10{0} {1} SUBMIT {0}.0 - - {0}\n10{0} {1} JOB_TERMINATED {0}.0 - - {0}\n"
        "10{0} {1} JOB_FAILURE 1 - - {0}\n"
    )
    files = {
        "run/x.dag": 'JOB a a.sub DIR jobs\nVARS a where="logs"\nJOB b b.sub\nJOB c c.sub\n',
        "run/jobs/a.sub": "stem = $(where)/$(JOB)\nError = $(stem).$(Cluster).txt\nqueue\n",
        "run/jobs/logs/a.1.txt": "".join(f"line {n}\n" for n in range(1, 2000)),
        "run/b.sub": "error = same\nqueue\n",
        "run/same": "the second\n",
        "run/c.sub": "error = ../private\nqueue\n",
        "private": "not a log\n",
        "run/jobstate.log": STARTED + "".join(tried.format(*each) for each in enumerate("abbc", 1)),
    }
    silo.run("load", write(tmp_path, files) / "run")
    assert silo.columns("failures", "task", "stderr_path", "stderr_tail") == [
        ("a", "jobs/logs/a.1.txt", "\n".join(f"line {n}" for n in range(1990, 2000))),
        ("b", None, None),
        ("b", "same", "the second"),
        ("c", "../private", None),
    ]


def two_level_run(folder):
    ran = "101 {} SUBMIT 2.0 - - 1\n"
    files = {
        "top.dag": "JOBSTATE_LOG top.log\nSUBDAG EXTERNAL near inner.dag\n"
        "SUBDAG EXTERNAL far x.dag DIR far\n",
        "top.log": STARTED + ran.format("near"),
        "inner.dag": "JOBSTATE_LOG inner.log\nJOB a s\nSUBDAG EXTERNAL again top.dag\n",
        "inner.log": STARTED + ran.format("a"),
        "far/x.dag": "JOB b s\n",
        "far/jobstate.log": STARTED + ran.format("b"),
    }
    return write(folder, files)


FAMILY = (
    "SELECT c.name, p.name AS parent FROM run c LEFT JOIN run p"
    " ON c.parent_run_id = p.run_id ORDER BY 1"
)


def test_sub_dags_are_linked_whichever_is_loaded_first(silo, tmp_path):
    run = two_level_run(tmp_path / "run")
    write(run, {"inner.dag": "JOBSTATE_LOG inner.log\nJOB a s\n"})
    assert silo.load(run / "far") == [("far", "loaded")]
    assert silo.load(run / "top.dag") == [
        ("run", "loaded"),
        ("run/inner", "loaded"),
        ("far", "unchanged"),
    ]
    silo.run("load", run, "--name", "copy")
    assert silo.sql(FAMILY) == [
        ("copy", None),
        ("copy/far", "copy"),
        ("copy/inner", "copy"),
        ("far", "run"),
        ("run", None),
        ("run/inner", "run"),
    ]
    silo.run("rm", "run", "--yes")
    assert silo.sql(FAMILY)[3:] == [("far", None), ("run/inner", None)]


def test_sub_dags_that_name_each_other_are_loaded_once(silo, tmp_path):
    assert len(silo.load(two_level_run(tmp_path / "run"))) == 3
    assert len(silo.report("pegasus_summary", "*")) == 3


def test_partitions_that_are_copies_stay_apart(silo, tmp_path):
    for name in ("PID1", "PID2"):
        shutil.copytree(TINY_DAG, tmp_path / "sweep" / name)
    assert silo.load(tmp_path / "sweep") == [("sweep/PID1", "loaded"), ("sweep/PID2", "loaded")]
    assert len(silo.report("dagman_delay", "tag:p.id=PID2")) == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.rstrip(b"\n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        gzip.compress,
    ],
    ids=["crlf", "cr", "bom", "no final newline", "blank lines", "gzip"],
)
def test_files_as_people_keep_them(silo, tmp_path, change):
    run = shutil.copytree(TINY_DAG, tmp_path / "my rün")
    for path in [path for path in run.rglob("*") if path.is_file()]:
        path.write_bytes(change(path.read_bytes()))
    silo.run("load", TINY_DAG, "--name", "clean")
    silo.run("load", run, "--name", "changed", "--strict")
    for report in ("dagman_delay", "pegasus_jobs", "pegasus_summary", "failures", "resource_usage"):
        assert silo.report(report, "changed") == silo.report(report, "clean")


def test_a_real_rescued_run(silo, tmp_path):
    silo.run("load", unpack(EXAMPLES / "p5-cluster-rescue.tar.zst", tmp_path), "--strict")
    # As pegasus-statistics printed them.
    figures = (
        "wall_s",
        "job_wall_s",
        "submit_side_wall_s",
        "jobs_succeeded",
        "job_retries",
        "task_retries",
    )
    assert silo.columns("pegasus_summary", *figures) == [(127, 38.72, 41, 8, 4, 6)]
