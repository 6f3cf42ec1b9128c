"""load --follow and watch, on logs that grow while the follower is killed and started again."""
import os
import random
import signal
import time

import pytest

from support import calls, traces
from support.growing import files_in, named_rows
from support.harness import Runsilo, finish, wait_until
from support.samples import EXAMPLES, LOOP, TINY, TINY_DAG, TINY_SPARK, unpack, write
from support.samples import write_vine_chain

STEPS = 6
GROWING = ("transactions", "debug", "taskgraph", ".log", ".dagman.out", ".trc", ".json", ".msgpack")
GROWING += ("run.bp", ".inprogress")
TABLES = ("event", "ident", "load_problem", "task", "attempt", "worker", "edge", "run_summary")


def snailtrail():
    activities, messages = traces.random_trace(random.Random(3))
    return traces.pack(sorted(traces.records_of(activities, messages, 0)))


def netlogger():
    pair = "ts={0} event=job.start task.id=t{0}\nts={0}.5 event=job.end task.id=t{0}\n"
    return "".join(pair.format(number) for number in range(1, 9)).encode()


LOGS = {
    "taskvine": lambda _: files_in(TINY),
    "pegasus": lambda _: files_in(TINY_DAG),
    "dagman": lambda scratch: files_in(unpack(EXAMPLES / "diamond-scripts.tar.zst", scratch)),
    "bp": lambda _: {"run.bp": netlogger()},
    "spark": lambda _: {"app-1.inprogress": TINY_SPARK.read_bytes()},
    "snailtrail": lambda _: {"trace.msgpack": snailtrail()},
    "chrome": lambda _: {"loop.json": LOOP.read_bytes()},
    "tau": lambda _: calls.tau(calls.simulate(2, 40)[0]),
}


def rows(silo):
    found = {
        name: silo.value(
            f"""SELECT array_agg(r ORDER BY r::text)
            FROM (SELECT to_jsonb(t) - 'run_id' AS r FROM {name} t) AS t"""
        )
        for name in TABLES
    }
    return {**found, "run": silo.sql("SELECT to_jsonb(run) - 'run_id' - 'loaded_at' FROM run")}


def check_as_plain_load(cluster, silo, *arguments):
    with cluster.database() as url:
        plain = Runsilo(RUNSILO_DB=url)
        plain.run("load", *arguments)
        assert rows(silo) == rows(plain)


def grow(folder, files, step):
    """Logs are cut at any byte, every second one starts late, and a job's output comes last."""
    for place, (name, text) in enumerate(files.items()):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = text if isinstance(text, bytes) else text.encode()
        if name.endswith(GROWING) and (place % 2 == 0 or step > 2):
            with path.open("ab") as file:
                file.write(text[file.tell() : len(text) * step // STEPS])
        elif not name.endswith(GROWING) and step == (STEPS if ".00" in name else 1):
            path.write_bytes(text)


def state(silo):
    return [each for each, in silo.sql("SELECT state FROM run")]


@pytest.mark.parametrize("system", LOGS)
def test_any_interruption_ends_as_one_plain_load(cluster, silo, tmp_path, system):
    files, folder = LOGS[system](tmp_path), tmp_path / "logs"
    options = ["--keep", "anomalies"] if system == "tau" else []
    idle = ["--idle", "1.5"] if system in ("bp", "snailtrail") else []
    draw = random.Random(system)
    following = silo.start("load", "--follow", folder, *options)
    for step in range(1, STEPS + 1):
        grow(folder, files, step)
        time.sleep(draw.uniform(0.05, 0.4))
        if step in (2, 4, 5):
            assert following.poll() is None
            following.send_signal(signal.SIGTERM if step == 4 else signal.SIGKILL)
            finish(following, None)
            following = silo.start(
                "load", "--follow", folder, *options, *(idle if step == 5 else [])
            )
    if system == "spark":
        (folder / "app-1.inprogress").rename(folder / "app-1")
    finish(following)
    assert state(silo) == ["complete"]
    check_as_plain_load(cluster, silo, folder, *options)


def test_new_lines_show_and_a_half_written_one_waits(silo, tmp_path):
    text = (TINY / "vine-logs" / "transactions").read_text()
    first, second = (text.index(f"TASK {task} DONE") for task in (1, 2))
    log = (
        write(tmp_path, {"run/vine-logs/transactions": text[:first]}) / "run/vine-logs/transactions"
    )
    following = silo.start("load", "--follow", "--strict", tmp_path / "run")
    wait_until(lambda: state(silo) == ["live"])
    assert silo.summary()["succeeded"] == 0
    with log.open("a") as file:
        file.write(text[first:second])
    wait_until(lambda: silo.summary()["succeeded"] == 1)
    following.send_signal(signal.SIGINT)
    finish(following, -signal.SIGINT)
    assert state(silo) == ["incomplete"]


@pytest.mark.parametrize("how", ["truncated", "rotated"])
def test_a_log_that_starts_anew(silo, tmp_path, how):
    log = write(tmp_path, {"run.bp": netlogger()}) / "run.bp"
    following = silo.start("load", "--follow", log, "--idle", "4")
    wait_until(lambda: state(silo) == ["live"])
    if how == "rotated":
        log.rename(tmp_path / "run.bp.1")
    log.write_text("ts=100 event=other.start task.id=new\n")
    assert "truncated or rotated" in finish(following).stderr
    assert silo.sql(
        "SELECT name, state, tasks FROM run JOIN run_summary USING (run_id) ORDER BY run_id"
    ) == [("run", "complete", 8), ("run-2", "incomplete", 1)]


def test_a_finished_log_ends_at_once_and_a_killed_follower_is_mended(silo, tmp_path):
    log = write(tmp_path, {"run.bp": netlogger()}) / "run.bp"
    following = silo.start("load", "--follow", log)
    wait_until(lambda: state(silo) == ["live"])
    following.kill()
    finish(following, None)
    assert silo.load(log) == [("run", "replaced")] and state(silo) == ["complete"]
    os.utime(log, (0, 1000))
    assert silo.load("--follow", log) == [("run", "replaced")] and state(silo) == ["complete"]


def test_a_small_trace_that_has_grown_is_the_same_run(silo, tmp_path):
    text = LOOP.read_text()
    assert silo.load(write(tmp_path, {"t.json": text[:900]})) == [("t", "loaded")]
    assert silo.load(write(tmp_path, {"t.json": text})) == [("t", "replaced")]
    assert silo.load(write(tmp_path, {"t.json": text.replace("main", "other")})) == [
        ("t-2", "loaded")
    ]


def lines_until(process, text):
    seen = ""
    while text not in seen:
        line = process.stdout.readline()
        assert line, seen + process.stderr.read()
        seen += line
    return seen


def test_watch_follows_by_itself(silo, tmp_path):
    text = (TINY / "vine-logs" / "transactions").read_text()
    cut = text.rindex("\n", 0, text.index("TASK 2 DONE")) + 1
    log = write(tmp_path, {"run/vine-logs/transactions": text[:cut]}) / "run/vine-logs/transactions"
    watching = silo.start("watch", tmp_path / "run")
    shown = lines_until(watching, "connected")
    assert "run: live, last event" in shown and "1 succeeded" in shown and "] " in shown
    other = silo.start("watch", "run")
    lines_until(other, "run: live")
    with log.open("a") as file:
        file.write(text[cut:])
    for process in watching, other:
        shown = lines_until(process, "run: complete") + process.stdout.read()
        assert "WORKER_LOST" in shown.split("run: complete")[-1] and process.wait() == 0


def test_watch_counts_new_anomalies_and_sums_sub_workflows(silo, samples, tmp_path):
    text = LOOP.read_text()
    cut = text.index('{"ph":"E"')
    log = write(tmp_path, {"loop.json": text[:cut]}) / "loop.json"
    watching = silo.start("watch", log)
    assert "does not say what is still to come" in lines_until(watching, "no ETA")
    with log.open("a") as file:
        file.write(text[cut:])
    assert "1, 1 new" in lines_until(watching, "work on 0 took 20.0 ms, usually 1.0 ms")
    finish(watching)

    shown = silo.run(
        "watch", unpack(samples / "pegasus" / "p5-subworkflow.tar.zst", tmp_path)
    ).stdout
    tasks = silo.value("SELECT count(*) FROM task")
    assert f"{tasks} of {tasks} tasks" in shown and "1 sub-workflow" in shown


@pytest.mark.parametrize("system", ["taskvine", "pegasus", "snailtrail", "chrome"])
def test_each_tick_leaves_what_a_plain_load_would(cluster, silo, tmp_path, system):
    files, folder = LOGS[system](tmp_path), tmp_path / "logs"
    grow(folder, files, 1)
    silo.start("load", "--follow", folder, "--idle", "100")
    for step in range(2, STEPS):
        grow(folder, files, step)
        with cluster.database() as url:
            plain = Runsilo(RUNSILO_DB=url)
            plain.run("load", folder)
            expected = named_rows(plain)
        wait_until(lambda: state(silo) == ["live"] and named_rows(silo) == expected)


def test_a_tick_leaves_settled_rows_alone(silo, tmp_path):
    log = write_vine_chain(tmp_path, 100) / "vine-logs" / "transactions"
    text = log.read_text()
    half, most = (text.rindex("\n", 0, text.index(f"TASK {task} DONE")) + 1 for task in (50, 60))
    log.write_text(text[:half])
    silo.start("load", "--follow", tmp_path)
    wait_until(lambda: state(silo) == ["live"])
    versions = "SELECT ctid::text, xmin::text FROM {} WHERE {} = 5".format
    queries = [
        versions("event", "line"),
        versions("attempt", "(SELECT ordinal FROM task WHERE task_id = attempt.task_id)"),
    ]
    before = [silo.sql(query) for query in queries]
    with log.open("a") as file:
        file.write(text[half:most])
    wait_until(lambda: silo.summary()["succeeded"] == 59)
    assert all(before) and [silo.sql(query) for query in queries] == before


def test_a_parents_clock_goes_on_with_its_sub_workflow(silo, samples, tmp_path):
    folder = unpack(samples / "pegasus" / "p5-subworkflow.tar.zst", tmp_path)
    parent, child = sorted(folder.rglob("jobstate.log"), key=lambda path: len(path.parts))
    lines = child.read_text().splitlines(keepends=True)
    now = int(lines[-3].split()[0])
    for path in list(folder.rglob("*")):
        if path.name == "jobstate.log":
            own = path.read_text().splitlines(keepends=True)
            path.write_text("".join(line for line in own if int(line.split()[0]) < now))
        elif path.is_file() and (".log" in path.name or ".out" in path.name):
            path.unlink()
    first = min(int(line.split()[0]) for line in parent.read_text().splitlines())
    last = int(child.read_text().splitlines()[-1].split()[0])
    assert last > int(parent.read_text().splitlines()[-1].split()[0])
    silo.start("load", "--follow", folder)
    makespan = "SELECT makespan_s FROM run WHERE child_uids IS NOT NULL"
    wait_until(lambda: silo.sql(makespan) == [(last - first,)])
