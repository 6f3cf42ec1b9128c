"""`explain`: the known causes of the samples, and each finding on a run made to have it."""
import re

import pytest

from support.harness import picked
from support.samples import LOOP, TINY, TINY_DAG, TINY_FLINK, TINY_KEPLER, TINY_SPARK
from support.samples import first_lines, copy_vine_run, write
from support.workflows import Try, busy, write_vine_run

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


def test_a_healthy_run_has_no_findings(silo, tmp_path):
    assert findings(silo, write_vine_run(tmp_path, busy(8), 40, workers=2)) == {}
    assert silo.run("explain").stdout.endswith("Nothing stands out.\n")


def test_lost_work_is_told_by_its_cause(silo):
    found = findings(silo, TINY)
    assert found["lost_workers"][1] == (
        "The worker on beta was lost at 18.0 s: 1 retry and 1 recovery task followed, "
        "and 6.0 s of work was lost."
    )
    assert "to beta held task 2 back for 4.0 s" in found["failed_transfers"][1]
    assert "1 task failed for good: nonzero exit 2 (task 3)" in found["failed_work"][1]


def test_a_failed_run_says_so_first_and_leads_with_a_failure_that_cost_nothing(silo, tmp_path):
    tries = [*busy(3), Try(4, 10, 60, worker=2), Try(5, 20, 21, category="plot", exit_code=1)]
    silo.load(write_vine_run(tmp_path / "run", tries, 60, workers=2))
    assert silo.run("explain").stdout.startswith("run failed after 60.0 s.\n")
    assert silo.columns("explain", "cause", "cost_s") == [("lost_work", 0), ("straggler", 39)]


def test_a_task_that_the_program_submits_again_is_lost_work_and_no_failed_run(silo, tmp_path):
    tries = [Try(1, 0, 10), Try(2, 10, 20, exit_code=1), Try(3, 20, 30, ready=20)]
    cost, message = findings(silo, write_vine_run(tmp_path / "run", tries, 30))["failed_work"]
    assert cost == 10 and "the program submitted 1 task again" in message
    assert silo.run("explain").stdout.startswith("run took 30.0 s.\n")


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
    # At one pace, two workers take 8 s over 15 tasks of 1 s.
    assert cost == 10 - 8 and "10.0.0.2 is slow: its 5 attempts took 2.0 times as long" in message


@pytest.mark.parametrize(
    "asked, offers, words, advice",
    [
        ({"memory": [3000, "MB"]}, {"memory": [4000, "MB"]}, "2.9 GiB of memory", "1000.0 MiB"),
        ({"disk": [600, "MB"]}, {"disk": [1000, "MB"]}, "600.0 MiB of disk", "250.0 MiB"),
    ],
)
def test_a_request_that_keeps_tasks_off_free_cores(silo, tmp_path, asked, offers, words, advice):
    tries = busy(4, workers=1, asked={"cores": [1, "cores"], **asked})
    silo.load(write_vine_run(tmp_path, tries, 40, cores=4, offers=offers))
    (found,) = silo.rows("explain")
    assert picked(found, "cause", "cost_s") == ("resources", 30)
    assert f"The 4 tasks in fit asked for {words} each" in found["message"]
    assert "ran only 1 at once, and 3 of its 4 cores stood idle" in found["message"]
    assert advice in found["next_step"]
    assert "waiting for room on a worker that had free cores" in screen(silo)


def screen(silo):
    return " ".join(silo.run("explain").stdout.split())


def test_cores_that_are_measured_to_be_unused(silo, tmp_path):
    used = {"cpu_time": [10, "s"], "wall_time": [10, "s"]}
    tries = busy(2, workers=1, asked={"cores": [4, "cores"]}, used=used)
    cost, message = findings(silo, write_vine_run(tmp_path, tries, 20, cores=4))["idle_cores"]
    assert cost == 10 and "asked for 4 cores each, and used at most 1 core" in message


def test_cores_that_nothing_measured_are_a_hint_and_no_finding(silo, tmp_path):
    tries = busy(4, workers=1, asked={"cores": [4, "cores"]})
    assert findings(silo, write_vine_run(tmp_path, tries, 40, cores=4)) == {}
    assert "Hint: Tasks in fit hold up to 4 cores each" in screen(silo)
    assert "that would save 30.0 s" in screen(silo)


def test_too_little_parallelism(silo, tmp_path):
    chain = [Try(n + 1, 10 * n, 10 * n + 10, parents=(n,) * (n > 0)) for n in range(4)]
    ((cost, message),) = findings(silo, write_vine_run(tmp_path, chain, 40, cores=4)).values()
    assert cost == 30 and "only 1.0 of 4 cores" in message and "at most 30.0 s" in message


def test_waiting_for_workers(silo, tmp_path):
    run = write_vine_run(tmp_path, [Try(1, 30, 40)], 40, joined=30)
    assert findings(silo, run) == {
        "late_workers": (30, "The 1 worker connected only at 30.0 s, while there was work to do.")
    }


def test_the_overhead_of_short_tasks(silo, tmp_path):
    tries = [Try(n + 1, 4 * n + 3, 4 * n + 4, staging=3) for n in range(20)]
    silo.load(write_vine_run(tmp_path, tries, 80))
    assert silo.columns("explain", "cause", "cost_s") == [("engine", 20 * 3)]


def test_the_task_to_submit_first(silo, tmp_path):
    """First, the long task would fill one worker for the 40 s that the others need of the other."""
    tries = [*busy(8, seconds=5), Try(9, 20, 60, category="long")]
    silo.load(write_vine_run(tmp_path, tries, 60, workers=2))
    (found,) = silo.rows("explain")
    assert picked(found, "cause", "cost_s") == ("order", 20)
    assert found["next_step"].startswith("Submit task 9 ")


def test_two_causes_are_also_costed_together(silo, tmp_path):
    tries = [Try(1, 30, 40), Try(2, 30, 40, 2), Try(3, 40, 50), Try(4, 40, 90, 2)]
    silo.load(write_vine_run(tmp_path, tries, 90, workers=2, joined=30))
    assert silo.columns("explain", "cause", "cost_s") == [("straggler", 40), ("late_workers", 30)]
    assert "With all of these fixed, the run would take about 20.0 s." in screen(silo)


def test_hours_and_long_names_are_written_for_people(silo, tmp_path):
    category = "NFCORE_RNASEQ:RNASEQ:" + "X" * 80 + ":STAR_ALIGN"
    tries = [*busy(3, 600, category=category), Try(4, 600, 7953.368, 2, category)]
    silo.load(write_vine_run(tmp_path / "run", tries, 7953.368, workers=2))
    assert screen(silo).startswith("run took 2 h 13 min. Where the time went 2 h 3 min executing")
    assert "1 h 53 min Task 4 is the slow branch: it ran for 2 h 3 min" in screen(silo)
    assert "in NFCORE_RNASEQ:RNASEQ:…XXXXXXX:STAR_ALIGN is 10 min 0 s" in screen(silo)


def test_a_cache_near_full(silo, tmp_path):
    run = copy_vine_run(
        TINY,
        tmp_path,
        transactions=lambda text: text.replace(" 2048 ", " 1000000 "),
        debug=lambda text: text.replace(" 2048 ", " 1000000 "),
    )
    assert "full_cache" not in findings(silo, run)
    assert "Hint: The cache on alpha filled up to 96% of the disk" in screen(silo)


def test_a_slow_subtask(silo, samples):
    """The sample's README has subtask 1 of `clean` slow, which Flink calls (2/3)."""
    found = findings(silo, samples / "flink" / "5bda706194bbf3cc32676a48fc0d7783")
    assert "Task clean (2/3) is the slow branch: it ran for 1.3 s" in found["stragglers"][1]


@pytest.mark.parametrize(
    "run, finding, cost, words",
    [
        (TINY_FLINK, "bottleneck_operator", 0.8, "Subtask 1 of count is the bottleneck"),
        (TINY_KEPLER, "bottleneck_actor", 5, "Actor Bob's Wörk is the bottleneck"),
        (LOOP, "anomalous_calls", 0.019, "1 anomalous call of work took up to 20.0 ms"),
        (TINY_DAG, "held_jobs", 14 / 3, "Job index was held, which lost 14.0 s"),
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


def test_a_log_that_stops_short_does_not_blame_the_workers(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path, ["transactions"], transactions=first_lines(26)))
    first = silo.rows("explain")[0]
    assert first["cause"] == "unfinished" and "the engine was killed" in first["message"]
    assert "did not finish: its log stops" in silo.run("explain").stdout.splitlines()[0]
    assert "10.0.0.2" not in first["message"] and "would take" not in screen(silo)


def test_a_task_that_is_long_overdue_where_the_log_stops_blames_its_host(silo, tmp_path):
    run = write_vine_run(tmp_path, [*busy(5, workers=1), Try(6, 0, 99, 2)], None, workers=2)
    log = run / "vine-logs" / "transactions"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-3]))
    assert findings(silo, run)["unfinished"][1] == (
        "The run waits for task 6 to come back from 10.0.0.2, for 50.0 s where the log stops."
    )


def test_a_finding_of_the_users_own(silo, tmp_path):
    silo.load(write_vine_run(tmp_path / "run", busy(8), 40, workers=2))
    own = "SELECT 31 AS cost_s, 'It ran as ' || name AS message FROM run WHERE run_id = :run_id;"
    write(tmp_path, {"findings/it's mine.sql": own})
    first = silo.rows("explain", "--queries", tmp_path)[0]
    assert picked(first, "message", "report", "cause") == ("It ran as run", None, "other")
    assert first["finding"] == "it's mine"

    write(tmp_path, {"findings/wrong.sql": "-- A comment.\n\nSELECT nothing AS cost_s"})
    result = silo.run("explain", "--queries", tmp_path)
    failure = result.stderr
    assert "It ran as run" in result.stdout
    assert f'{tmp_path}/findings/wrong.sql:3: column "nothing" does not exist' in failure
