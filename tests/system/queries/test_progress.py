"""The ETA of workflows whose future is known."""
import pytest

from support.harness import picked, wait_until
from support.samples import TINY_SPARK, write, write_vine_chain

START = 900_000_000


def dag(folder, edges, jobs, until, stretch=1):
    """`jobs` maps a node to its (start, end). Its category is its first letter."""
    lines = [(0, "INTERNAL *** DAGMAN_STARTED 1.0 ***")]
    for number, (node, (start, end)) in enumerate(jobs.items(), 2):
        states = [(start, "SUBMIT"), (start, "EXECUTE"), (end, "JOB_TERMINATED")]
        lines += [(at, f"{node} {state} {number}.0 - - {number}") for at, state in states]
        lines.append((end, f"{node} JOB_SUCCESS 0 - - {number}"))
    lines.append((max(end for _, end in jobs.values()), "INTERNAL *** DAGMAN_FINISHED 0 ***"))
    lines.sort(key=lambda line: line[0])
    log = "".join(f"{(START + at) * stretch} {text}\n" for at, text in lines if at <= until)
    nodes = "".join(f"JOB {node} x.sub\nCATEGORY {node} {node[0]}\n" for node in jobs)
    links = "".join(f"PARENT {parent} CHILD {child}\n" for parent, child in edges)
    return write(folder, {f"{folder.name}.dag": nodes + links, "jobstate.log": log})


CHAIN = {"a1": (0, 10), "b1": (10, 40), "a2": (40, 50), "b2": (50, 80)}
LINKS = list(zip(CHAIN, list(CHAIN)[1:]))


def progress(silo, run=None, **params):
    return picked(silo.report("progress", run, **params)[0], "fraction_done", "eta_s")


def test_a_chain_takes_its_categories_means(silo, tmp_path):
    silo.run("load", dag(tmp_path / "w", LINKS, CHAIN, 40))
    assert progress(silo) == (0.5, 40)
    silo.run("load", dag(tmp_path / "w", LINKS, CHAIN, 80))
    assert progress(silo) == (1, 0)


def test_a_bag_of_tasks_shares_the_slots(silo, tmp_path):
    jobs = {f"a{n}": (n // 2 * 10, n // 2 * 10 + 10) for n in range(10)}
    silo.run("load", dag(tmp_path / "w", [], jobs, 20))
    assert progress(silo) == (0.4, 30)


def test_no_eta_before_a_task_has_succeeded(silo, tmp_path):
    silo.run("load", dag(tmp_path / "w", LINKS, CHAIN, 5))
    assert progress(silo) == (0, None)
    assert "no task has succeeded yet" in silo.report("progress")[0]["reason"]


def test_by_an_earlier_run(silo, tmp_path):
    silo.run("load", dag(tmp_path / "before", LINKS, CHAIN, 80))
    silo.run("load", dag(tmp_path / "now", LINKS, CHAIN, 40, stretch=2))
    # It took 80 s for the 40 of the earlier run. With 16 s added to both, the pace is 96 / 56.
    assert progress(silo, "now", like="before") == pytest.approx((0.5, 40 * 96 / 56), abs=1e-3)
    assert "has not ended" in silo.report("progress", "now", like="now")[0]["reason"]
    told = silo.run("report", "progress", "-r", "now", "-plike=befor", status=None).stderr
    assert 'no run named "befor"' in told


def test_spark_does_not_say_what_is_to_come(silo, tmp_path):
    lines = TINY_SPARK.read_text().splitlines(keepends=True)
    silo.run("load", write(tmp_path, {"app": "".join(lines[:-3])}))
    assert progress(silo) == (None, None)
    assert "does not say what is still to come" in silo.report("progress")[0]["reason"]


def test_no_eta_while_a_program_keeps_submitting(silo, tmp_path):
    log = write_vine_chain(tmp_path, 200) / "vine-logs" / "transactions"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:-4]))
    silo.run("load", tmp_path)
    assert progress(silo) == (None, None)
    assert "still being submitted" in silo.report("progress")[0]["reason"]


def vine_log(folder, until, memory_mb=100):
    """Eight tasks of 10 s for one worker of four cores and 1000 MB, cut after `until` seconds."""
    at_once = min(4, 1000 // memory_mb)
    asked = f'{{"memory":[{memory_mb},"MB"],"cores":[1,"cores"]}}'
    lines = [(0, "MANAGER 7 START 0"), (0, "WORKER w CONNECTION 10.0.0.1:1")]
    lines.append((0, 'WORKER w RESOURCES {"memory":[1000,"MB"],"cores":[4,"cores"]}'))
    lines += [(0, f"TASK {task} READY a FIRST_RESOURCES 1 {asked}") for task in range(1, 9)]
    for task in range(1, 9):
        start = (task - 1) // at_once * 10
        lines.append((start + 1e-3, f"TASK {task} RUNNING w FIRST_RESOURCES {asked}"))
        for step in "WAITING_RETRIEVAL w ", "RETRIEVED SUCCESS 0 {} {}", "DONE SUCCESS 0 ":
            lines.append((start + 10, f"TASK {task} {step}"))
    lines.sort(key=lambda line: line[0])
    text = "".join(f"{int((START + at) * 1e6)} 7 {line}\n" for at, line in lines if at <= until)
    return write(folder, {"transactions": text})


def test_the_replay_knows_what_fits_on_a_worker(silo, tmp_path):
    """Two at a time, so three more rounds. The cores alone would allow four."""
    silo.run("load", vine_log(tmp_path, 11, memory_mb=500))
    [row] = silo.report("progress")
    assert row["eta_s"] == pytest.approx(30, abs=0.1)
    assert 15 < row["eta_low_s"] < 30 < row["eta_high_s"] < 60


def test_a_live_run_says_what_holds_it_up_and_loses_its_eta(silo, tmp_path):
    following = silo.start("load", "--follow", vine_log(tmp_path / "w", 11, memory_mb=500))
    wait_until(lambda: silo.sql("SELECT state FROM run") == [("live",)])
    told = silo.rows("explain")[0]["message"]
    assert "Now 2 cores are idle although 4 tasks are ready, asking for 500.0 MiB" in told
    assert picked(silo.report("progress")[0], "is_quiet", "reason") == (False, None)

    silo.run("sql", "UPDATE run SET loaded_at = now() - interval '190 s'")
    [row] = silo.report("progress")
    assert row["eta_s"] is None and row["is_quiet"] and "quiet for 3 min" in row["reason"]

    following.kill()
    wait_until(lambda: silo.rows("runs")[0]["state"] == "incomplete")
    [row] = silo.report("progress")
    assert row["eta_s"] is None and "stopped before the run had ended" in row["reason"]
