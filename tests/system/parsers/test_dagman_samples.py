"""Real DAGMan and Pegasus runs, against their reference values and pegasus-statistics' output."""
import csv
import subprocess
import sys

import pytest

from support.harness import Runsilo, picked
from support.invariants import check_entities, check_reports
from support.samples import SHARED, copy_without, read_csv, unpack

DAGMAN = "diamond-scripts retry-rescue splice-subdag held-removed layers-100 join-legacy-dates"
WITH_STATISTICS = (
    "p4-xml-cluster p5-cluster-rescue p5-subworkflow p5-mosaic-400 public-held public-retry-failure"
).split()
WITH_DELAYS = [f"dagman/{name}" for name in [*DAGMAN.split(), "public-lsst-groups"]] + [
    f"pegasus/{name}" for name in [*WITH_STATISTICS, "seed-partitions", "public-hierarchy"]
]


@pytest.fixture(scope="module")
def loaded(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        quirks = sorted((samples / "quirks").glob("dagman-*"))
        silo.run("load", samples / "dagman", samples / "pegasus", *quirks, "--strict")
        yield silo


def delays(silo, name):
    """As (workflow, child, delay_s, ready_delay_s), over a run and those below it."""
    names = [row[0] for row in silo.sql("SELECT name FROM run")]
    return sorted(
        (run[len(name) + 1 :] or ".", *row)
        for run in names
        if f"{run}/".startswith(f"{name}/")
        for row in silo.columns("dagman_delay", "child", "delay_s", "ready_delay_s", run=run)
    )


def as_delays(rows):
    return sorted(
        (row["workflow"], row["child"], float(row["delay_s"]), float(row["ready_delay_s"]))
        for row in rows
    )


@pytest.mark.parametrize("sample", WITH_DELAYS)
def test_delays(loaded, samples, sample):
    ours = delays(loaded, sample.split("/")[1])
    assert ours == as_delays(read_csv(samples / f"{sample}.wide.csv"))
    narrow = {
        row["child"]: float(row["delay_s"]) for row in read_csv(samples / f"{sample}.delay.csv")
    }
    assert {f"{folder}/{child}".removeprefix("./"): s for folder, child, s, _ in ours} == narrow


@pytest.mark.parametrize("name", DAGMAN.split())
def test_the_event_log_alone_agrees_with_the_reference(silo, samples, tmp_path, name):
    whole = unpack(samples / "dagman" / f"{name}.tar.zst", tmp_path / "whole")
    run = copy_without(whole, tmp_path / name, "jobstate.log", "*.dagman.*", "*.metrics")
    oracle = [sys.executable, SHARED / "oracles" / "dagman_oracle.py", run, "--wide"]
    expected = csv.DictReader(subprocess.check_output(oracle, text=True).splitlines())
    silo.run("load", run, "--strict")
    assert delays(silo, name) == as_delays(expected)
    # The records that give UTC too settle the zone, and the year where there is none.
    assert silo.sql("SELECT DISTINCT date_trunc('hour', started_at)::text FROM run") == [
        ("2026-12-25 07:00:00+00",)
    ]


@pytest.mark.parametrize("left_out", [(), ("*.nodes.log", "*-0.log*")], ids=["both", "dagman.out"])
@pytest.mark.parametrize("sample", WITH_DELAYS[:6] + WITH_DELAYS[7:13])
def test_without_a_job_state_log(silo, loaded, samples, tmp_path, sample, left_out):
    name = sample.split("/")[1]
    whole = unpack(samples / f"{sample}.tar.zst", tmp_path / "whole")
    silo.run("load", copy_without(whole, tmp_path / name, "jobstate.log", *left_out), "--strict")
    assert delays(silo, name) == as_delays(read_csv(samples / f"{sample}.wide.csv"))
    attempts = f"""
        SELECT t.name, try, ready_s, start_s, end_s, attempt.outcome, started_at FROM run
        JOIN task t USING (run_id) JOIN attempt USING (run_id, task_id)
        WHERE run.name = '{name}' ORDER BY 1, 2"""
    assert silo.sql(attempts) == loaded.sql(attempts)
    check_entities(silo)


def test_invariants(loaded):
    check_entities(loaded)
    check_reports(loaded)


def test_what_the_samples_are_known_to_hold(loaded):
    def counts(name):
        edges = f"SELECT count(*) FROM edge JOIN run USING (run_id) WHERE name = '{name}'"
        return (
            *picked(loaded.summary(name), "tasks", "attempts", "failed_attempts"),
            loaded.value(edges),
        )

    assert counts("diamond-scripts") == (4, 4, 0, 4)
    assert counts("retry-rescue") == (6, 11, 5, 6)
    assert counts("splice-subdag") == (14, 14, 0, 17)
    assert counts("splice-subdag/inner") == (2, 2, 0, 1)
    assert counts("held-removed") == (8, 7, 1, 8)
    assert counts("join-legacy-dates") == (7, 7, 0, 12)
    assert loaded.sql(
        "SELECT stop_s - start_s AS s, exit_code FROM session JOIN run USING (run_id)"
        " WHERE name = 'retry-rescue' ORDER BY session"
    ) == [(56, 1), (26, 0)]
    assert loaded.columns(
        "dagman_delay", "child", "last_parent", "last_ready_parent", run="diamond-scripts"
    )[2] == ("D", "C", "B")


def test_names_tags_and_parents(loaded):
    assert loaded.sql(
        "SELECT c.name AS child, p.name FROM run c JOIN run p ON c.parent_run_id = p.run_id"
        " WHERE p.name NOT LIKE 'public%' ORDER BY 1"
    ) == [
        ("p5-subworkflow/00/00/inner_ID02.000", "p5-subworkflow"),
        ("splice-subdag/inner", "splice-subdag"),
    ]
    assert loaded.value("SELECT count(parent_run_id) FROM run") == 6
    assert [picked(row, "name", "tags") for row in loaded.rows("runs", "seed-partitions")] == [
        (f"seed-partitions/{folder}", {"p.id": folder}) for folder in ("PID1", "PID2", "PID12")
    ]


def sections(path):
    """The rows of a file of several tables, each of which repeats the header."""
    rows = [row for row in csv.reader(path.read_text().splitlines()) if row]
    return [dict(zip(rows[0], row)) for row in rows if row != rows[0]]


def number(text):
    return None if text in ("-", "None", "") else pytest.approx(float(text.rstrip("%")), abs=0.0051)


def runs_by_uuid(silo):
    return dict(silo.sql("SELECT info ->> 'wf_uuid' AS uuid, name FROM run WHERE info ? 'wf_uuid'"))


@pytest.mark.parametrize("name", WITH_STATISTICS)
def test_pegasus_summary(loaded, samples, name):
    folder = samples / "pegasus" / f"{name}.statistics"
    [ours] = loaded.report("pegasus_summary", name)
    times = ("wall_s", "job_wall_s", "submit_side_wall_s", "badput_s", "submit_side_badput_s")
    assert picked(ours, *times) == tuple(
        pytest.approx(float(row["time_seconds"]), abs=1e-6)
        for row in read_csv(folder / "summary-time.csv")
    )
    runs = runs_by_uuid(loaded)
    for row in sections(folder / "workflow.csv") + sections(folder / "summary.csv"):
        own = runs.get(row.get("Workflow_Id"))
        [figures] = loaded.report("pegasus_summary", own, sub_workflows="false") if own else [ours]
        kind = row["Type"].lower().replace("-", "_")
        keys = [f"{kind}_{end}" for end in ("succeeded", "failed", "incomplete")]
        assert picked(figures, *keys, kind, f"{kind[:-1]}_retries") == tuple(
            int(row[key]) for key in ("Succeeded", "Failed", "Incomplete", "Total", "Retries")
        )
        assert figures["workflow_retries"] == int(row.get("WF_Retries", ours["workflow_retries"]))


@pytest.mark.parametrize("name", WITH_STATISTICS)
def test_pegasus_jobs(loaded, samples, name):
    expected = [
        (
            row["Dax_Label"],
            row["Job"],
            int(row["Try"]),
            row["Site"],
            *map(number, list(row.values())[5:-1]),
            None if row["Hostname"] in ("unknown", "None") else row["Hostname"],
        )
        for row in sections(samples / "pegasus" / f"{name}.statistics" / "jobs.csv")
    ]
    assert [tuple(row.values()) for row in loaded.report("pegasus_jobs", name)] == expected


@pytest.mark.parametrize("name", WITH_STATISTICS)
def test_pegasus_breakdown(loaded, samples, name):
    theirs = sections(samples / "pegasus" / f"{name}.statistics" / "breakdown.csv")
    runs, is_old = runs_by_uuid(loaded), name.startswith("p4")
    for uuid in {row["Workflow_Id"] for row in theirs}:
        ours = loaded.report(
            "pegasus_breakdown",
            runs.get(uuid, name),
            sub_workflows=str(uuid == "ALL").lower(),
            by_result=str(not is_old).lower(),
        )
        for row in ours:
            for key in [key for key in row if key.endswith("bytes") and row[key] is not None]:
                row[key] /= 2**20
        keys = list(ours[0])
        keys = keys[:1] + keys[2:9] if is_old else keys[:3] + keys[5:]
        texts = 3 if is_old else 4
        assert [picked(row, *keys) for row in ours] == [
            (*list(row.values())[2:texts], *map(number, list(row.values())[texts:]))
            for row in theirs
            if row["Workflow_Id"] == uuid
        ]


def test_loose_kickstart_records(loaded, samples):
    ours = loaded.sql(
        """SELECT log.value AS file, ref, program.value, dur_ns / 1e9 AS s,
            coalesce((attrs -> 'raw_status')::integer, 0) AS raw
        FROM event JOIN run USING (run_id)
        JOIN ident log ON log.run_id = run.run_id AND log.id = file
        LEFT JOIN ident program ON program.run_id = run.run_id AND program.id = data
        WHERE run.name = 'public-kickstart' AND event.name = 'pegasus.invocation'"""
    )
    assert sorted(ours) == sorted(
        (
            row["file"],
            int(row["record"]),
            row["transformation"] or None,
            float(row["mainjob_duration_s"]),
            int(row["raw_status"]),
        )
        for row in read_csv(samples / "pegasus" / "public-kickstart.records.csv")
    )


def test_no_environment_is_stored(loaded):
    for table in ("event", "ident", "load_problem", "run"):
        leaks = (
            f"SELECT count(*) FROM {table} t WHERE t::text ~ 'C\\.UTF-8|LANG=|PEGASUS_WF_|RLIMIT'"
        )
        assert loaded.value(leaks) == 0


def test_why_the_job_was_held(loaded):
    why = "Transfer output files failure at execution point"
    [failure] = loaded.report("failures", "public-held")
    assert picked(failure, "task", "reason", "blocks", "stderr_path") == (
        "chebi_drug_loader_ID0000001",
        "HELD_AND_REMOVED",
        5,
        "00/00/chebi_drug_loader_ID0000001.err.000",
    )
    assert failure["cause"].startswith(why) and "Unable to load image" in failure["stderr_tail"]
    waiting = loaded.report("unfinished", "public-held")
    assert len(waiting) == 5 and all(row["cause"].startswith(why) for row in waiting)
    assert loaded.report("resource_usage", "public-held")[-1]["cause"].startswith(why)


def steps(silo, run):
    return silo.sql(
        "SELECT program, duration_s, exit_code, cpu_s FROM step JOIN run USING (run_id)"
        f" WHERE name = '{run}'"
    )


def test_quirk_exit_codes_disagree(loaded):
    run = "dagman-exit-codes-disagree"
    assert steps(loaded, run) == [("demo::call:1.0", 20, 2, 1.75)]
    assert loaded.columns("pegasus_summary", "tasks_failed", "badput_s", run=run) == [(1, 20)]
    assert loaded.columns("failures", "outcome", "exit_code", "reason", "lost_s", run=run) == [
        ("succeeded", 0, "PROGRAM_FAILED", 20)
    ]


def test_quirks_of_invalid_yaml(loaded):
    assert steps(loaded, "dagman-kickstart-bad-quotes") == [("demo::query:1.0", 12.25, 0, 1.75)]
    assert steps(loaded, "dagman-kickstart-control-bytes") == [("demo::fetch:1.0", 7.5, 0, 1.75)]


def test_quirk_no_execute(loaded):
    run = "dagman-no-execute"
    assert picked(loaded.summary(run), "tasks", "attempts", "succeeded") == (3, 3, 3)
    assert loaded.columns("task_execution_time", "task", "execution_s", run=run) == [
        ("a", None),
        ("b", 30),
        ("c", 2),
    ]
    assert loaded.columns("dagman_delay", "child", "delay_s", run=run) == [("b", 5), ("c", 8)]


def test_quirk_two_date_styles(loaded):
    run = "dagman-two-date-styles"
    assert loaded.columns("dagman_delay", "child", "delay_s", run=run) == [("b", 45), ("c", 6)]
    assert loaded.sql(
        "SELECT count(*), min(started_at)::text FROM event JOIN run USING (run_id)"
        f" WHERE run.name = '{run}' AND event.name LIKE 'condor.%' AND time_ns IS NOT NULL"
    ) == [(9, "2020-04-02 09:00:00+00")]
