"""`explain`: the known causes of the samples, and each finding on a run made to have it."""
import re

import pytest

from support.harness import picked
from support.samples import EXAMPLES, LOOP, TINY, TINY_DAG, TINY_FLINK, TINY_KEPLER, TINY_SPARK
from support.samples import first_lines, copy_vine_run, write
from support.workflows import Try, write_vine_run

KNOWN_CAUSES = {
    "taskvine/mapreduce.tar.zst": r"failed copy .* held tasks 5 to 8 back for 15\.\d s",
    "taskvine/eviction.tar.zst": "node02 was lost .* 2 retries and 5 recovery tasks",
    "taskvine/diamond.tar.zst": "Task 5 is the slow branch",
    "taskvine/stuck.tar.zst": "Tasks 5 to 8 never came back from node01",
    "dagman/diamond-scripts.tar.zst": "PRE and POST scripts .* DAGMan's polling",
    "pegasus/public-held.tar.zst": "chebi_drug_loader_ID0000001 was held.* Transfer output files",
    "snailtrail/straggler.msgpack": "Worker 2 is the bottleneck",
    "flink/0f0b3ddfd85118750ccb5b0dbffa2bab": "Subtask 0 of enrich is the bottleneck",
    "kepler/align-pn.sql": "Actor Align is the bottleneck",
}


@pytest.mark.parametrize("path", KNOWN_CAUSES)
def test_it_leads_with_the_known_cause(silo, samples, path):
    silo.load(samples / path)
    found = silo.rows("explain")
    assert re.search(KNOWN_CAUSES[path], found[0]["message"])
    assert [row["cost_s"] for row in found] == sorted(row["cost_s"] for row in found)[::-1]
    assert {row["report"] for row in found} <= {row["name"] for row in silo.rows("report")}


def findings(silo, run):
    silo.load(run)
    return {row["finding"]: picked(row, "cost_s", "message") for row in silo.rows("explain")}


def busy(tasks, seconds=10, workers=2, **options):
    """Tasks that keep each of some workers busy from the start."""
    return [
        Try(n + 1, n // workers * seconds, (n // workers + 1) * seconds, n % workers + 1, **options)
        for n in range(tasks)
    ]


def test_a_healthy_run_has_no_findings(silo, tmp_path):
    assert findings(silo, write_vine_run(tmp_path, busy(8), 40, workers=2)) == {}
    assert silo.run("explain").stdout.endswith("Nothing stands out.\n")


def test_lost_work_is_told_by_its_cause(silo):
    found = findings(silo, TINY)
    # The lost try and the recovery take 3 + 5 s of the path, and the forsaken try 3 + 1.
    assert found["lost_workers"] == (
        8,
        "The worker on beta was lost at 18.0 s: 1 retry and 1 recovery task followed, "
        "and 6.0 s of work was done twice.",
    )
    assert found["failed_transfers"][0] == 4
    assert "to beta held task 2 back for 4.0 s" in found["failed_transfers"][1]
    assert "1 task failed for good: nonzero exit 2 (task 3)" in found["failed_work"][1]
    assert found["slow_transfers"][0] == 3 + 4 and found["engine_delay"][0] == 4


def test_a_straggler_costs_its_time_beyond_the_median(silo, tmp_path):
    tries = [*busy(3), Try(4, 10, 60, worker=2)]
    assert findings(silo, write_vine_run(tmp_path, tries, 60, workers=2)) == {
        "stragglers": (
            40,
            "Task 4 is the slow branch: it ran for 50.0 s on 10.0.0.2, where the median of the "
            "4 tasks in fit is 10.0 s.",
        )
    }


def test_a_slow_host(silo, tmp_path):
    tries = [Try(n + 1, n, n + 1) for n in range(10)]
    tries += [Try(n + 11, 2 * n, 2 * n + 2, worker=2) for n in range(5)]
    cost, message = findings(silo, write_vine_run(tmp_path, tries, 10, workers=2))["slow_host"]
    assert cost == 5 / 2 and "10.0.0.2 is slow: its 5 attempts took 2.0 times as long" in message


def test_idle_cores_while_tasks_wait(silo, tmp_path):
    """The last task has nothing behind it, so for those 10 s the idle core is owed to the graph."""
    found = findings(silo, write_vine_run(tmp_path, busy(4, workers=1), 40, workers=2))
    assert list(found) == ["idle_cores"] and found["idle_cores"][0] == 30 / 2


def test_too_little_parallelism(silo, tmp_path):
    chain = [Try(n + 1, 10 * n, 10 * n + 10, parents=(n,) * (n > 0)) for n in range(4)]
    assert findings(silo, write_vine_run(tmp_path, chain, 40, cores=4)) == {
        "little_parallelism": (30, "For 40.0 s, the workflow had work for only 1.0 of 4.0 cores.")
    }


def test_waiting_for_workers(silo, tmp_path):
    cost, message = findings(silo, write_vine_run(tmp_path, [Try(1, 30, 40)], 40, joined=30))[
        "nothing_running"
    ]
    assert cost == 30 and message.endswith("while tasks waited for a worker to connect.")


def test_tasks_that_are_too_short(silo, tmp_path):
    tries = [Try(n + 1, 4 * n + 3, 4 * n + 4, staging=3) for n in range(20)]
    assert findings(silo, write_vine_run(tmp_path, tries, 80))["short_tasks"][0] == 60


def test_resources_that_are_not_used(silo, tmp_path):
    asked = {"cores": [4, "cores"], "memory": [4096, "MB"]}
    used = {"cpu_time": [10, "s"], "wall_time": [10, "s"], "memory": [100, "MB"]}
    run = write_vine_run(tmp_path, busy(2, workers=1, asked=asked, used=used), 20, cores=4)
    # Three cores of four idle for 20 s, but the second task queued for only 10.
    assert findings(silo, run)["unused_resources"] == (
        10,
        "The 2 tasks in fit used at most 1.0 of 4 cores and 100.0 MiB of 4.0 GiB of memory "
        "asked for.",
    )


def test_a_cache_near_full(silo, tmp_path):
    run = copy_vine_run(
        TINY,
        tmp_path,
        transactions=lambda text: text.replace(" 2048 ", " 1000000 "),
        debug=lambda text: text.replace(" 2048 ", " 1000000 "),
    )
    assert "alpha filled up to 96% of the disk" in findings(silo, run)["full_cache"][1]


def test_stage_skew(silo, samples):
    """The sample's README has subtask 1 of `clean` slow, which Flink calls (2/3)."""
    found = findings(silo, samples / "flink" / "5bda706194bbf3cc32676a48fc0d7783")
    assert "In clean, task clean (2/3) ran for 1.3 s" in found["stage_skew"][1]


@pytest.mark.parametrize(
    "run, finding, cost, words",
    [
        (TINY_FLINK, "bottleneck_operator", 0.8, "Subtask 1 of count is the bottleneck"),
        (TINY_KEPLER, "bottleneck_actor", 5, "Actor Bob's Wörk is the bottleneck"),
        (LOOP, "anomalous_calls", 0.019, "1 anomalous call of work took up to 20.0 ms"),
        (TINY_DAG, "held_jobs", 14 / 3, "Job index was held, which lost 14.0 s"),
        (TINY_SPARK, "lost_workers", 0.9, "The worker on beta was lost at 5.0 s: 1 retry"),
    ],
)
def test_other_systems(silo, run, finding, cost, words):
    found = findings(silo, run)[finding]
    assert found[0] == pytest.approx(cost) and words in found[1]


def test_a_path_through_scripts_and_a_retry(silo):
    silo.load(TINY_DAG)
    assert silo.columns("critical_path", "task", "phase", "start_s")[:10] == [
        ("stage", "engine delay", 0),
        ("stage", "queued", 1),
        ("stage", "executing", 2),
        ("stage", "scripts", 5),
        ("align", "engine delay", 6),
        ("align", "queued", 10),
        ("align", "lost to a failed attempt", 12),
        ("align", "lost to a failed attempt", 19),
        ("align", "executing", 26),
        ("align", "scripts", 36),
    ]


def test_a_path_through_stages(silo):
    """The original of 0:1 is given up for its speculative copy, which the next stage waits for."""
    silo.load(TINY_SPARK)
    path = silo.columns("critical_path", "task", "try", "phase", "start_s")
    assert [step for step in path if step[2] == "executing"] == [
        ("0:1", 2, "executing", 2.1),
        ("1:0", 2, "executing", 5.1),
    ]


def test_an_unfinished_run_leads_with_what_blocks_it(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=first_lines(26)))
    assert silo.rows("explain")[0]["message"] == (
        "The run waits for task 2 to come back from 10.0.0.2, for 2.0 s where the log stops."
    )


def test_the_estimate_is_near_real_runs_on_other_numbers_of_workers(silo):
    silo.load(EXAMPLES / "scaling.tar.zst")
    measured = dict(silo.sql("SELECT workers, makespan_s FROM run JOIN run_summary USING (run_id)"))
    estimates = silo.report("makespan_by_cores", "*", cores="1,2,4,8")
    assert len(estimates) == 12 * 4
    for row in estimates:
        assert row["estimate_s"] == pytest.approx(measured[row["cores"]], rel=0.05)


def test_a_finding_of_the_users_own(silo, tmp_path):
    silo.load(TINY)
    own = "SELECT 31 AS cost_s, 'It ran as ' || name AS message FROM run WHERE run_id = :run_id;"
    write(tmp_path, {"findings/it's mine.sql": own})
    first = silo.rows("explain", "--queries", tmp_path)[0]
    assert picked(first, "finding", "message", "report") == ("it's mine", "It ran as tiny", None)

    write(tmp_path, {"findings/wrong.sql": "-- A comment.\n\nSELECT nothing AS cost_s"})
    failure = silo.run("explain", "--queries", tmp_path, status=1).stderr
    assert f'{tmp_path}/findings/wrong.sql:3: column "nothing" does not exist' in failure
