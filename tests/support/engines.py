"""Writes one random workflow as each engine would have logged it."""
import collections
import contextlib
import json
import random
import sqlite3
from datetime import datetime, timezone

from support.samples import write
from support.workflows import START, Try, write_vine_run

PARSL_TABLES = """
    CREATE TABLE workflow (run_id, workflow_name, rundir, time_began, time_completed);
    CREATE TABLE task (run_id, task_id, task_func_name, task_depends);
    CREATE TABLE try (
        run_id, task_id, try_id, task_try_time_launched, task_try_time_running,
        task_try_time_returned, task_executor, hostname, block_id, task_fail_history, task_joins);
    CREATE TABLE status (run_id, task_id, try_id, task_status_name, timestamp);
    CREATE TABLE node (run_id, hostname, block_id, uid, worker_count, timestamp, total_memory);
    CREATE TABLE resource (
        run_id, task_id, try_id, timestamp, resource_monitoring_interval, psutil_process_time_user,
        psutil_process_time_system, psutil_process_memory_resident);
"""


def generate(seed):
    """Tries in order of task. Each is queued a second after its last parent, or its last try, ends.

    No two end together, so that there is one critical path.
    """
    chance, tries, ends = random.Random(seed), [], {}
    for task in range(1, chance.randint(2, 40)):
        parents = tuple(sorted(chance.sample(sorted(ends), min(len(ends), chance.randint(0, 3)))))
        ready = max((ends[parent] + 1 for parent in parents), default=0)
        category = chance.choice(["cut", "fit", "sum"])
        for exit_code in [3] * chance.choice([0, 0, 0, 1, 2]) + [0]:
            start = ready + chance.randint(1, 5)
            end = start + chance.randint(1, 60)
            while end in (other.end for other in tries):
                end += 1
            tries.append(Try(task, start, end, 1, category, ready, 0, exit_code, parents))
            ready, ends[task] = end + 1, end
    return tries


def last_tries(tries):
    return {own.task: own for own in tries}


def end_of(tries):
    return max(own.end for own in tries)


def stamp(at):
    return datetime.fromtimestamp(START + at, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def in_order(records):
    return "".join(f"{text}\n" for _, text in sorted(records, key=lambda record: record[0]))


def taskvine(folder, tries):
    write_vine_run(folder, tries, end_of(tries), cores=64)


def dagman(folder, tries):
    dag = "".join(
        f"JOB {task} s\nRETRY {task} 2\n"
        + "".join(f"PARENT {p} CHILD {task}\n" for p in own.parents)
        for task, own in last_tries(tries).items()
    )
    records = [(0, "INTERNAL *** DAGMAN_STARTED 1.0 ***")]
    for job, own in enumerate(tries, 2):
        steps = {"SUBMIT": own.ready, "EXECUTE": own.start, "JOB_TERMINATED": own.end}
        records += [(at, f"{own.task} {step} {job}.0 pool - {job}") for step, at in steps.items()]
        result = "JOB_FAILURE" if own.exit_code else "JOB_SUCCESS"
        records.append((own.end, f"{own.task} {result} {own.exit_code} pool - {job}"))
    records.append((end_of(tries), "INTERNAL *** DAGMAN_FINISHED 0 ***"))
    log = in_order((at, f"{START + at} {text}") for at, text in records)
    write(folder, {"w.dag": dag, "jobstate.log": log})


def makeflow(folder, tries):
    records = [(-1, f"# STARTED {START * 10**6}")]
    for task, own in last_tries(tries).items():
        records.append((-2, f"# NODE\t{task}\tcommand"))
        records.append((-2, "\t".join(map(str, ["# PARENTS", task, *own.parents]))))
    for own in tries:
        for at, state in (own.ready, 0), (own.start, 1), (own.end, 3 if own.exit_code else 2):
            records.append((at, f"{(START + at) * 10**6} {own.task} {state} 7 0 0 0 0 0 0"))
    records.append((end_of(tries), f"# COMPLETED {(START + end_of(tries)) * 10**6}"))
    write(folder, {"w.makeflowlog": in_order(records)})


def nextflow(folder, tries):
    rows = [
        f"{number}\t{own.task}\t{'FAILED' if own.exit_code else 'COMPLETED'}\t{own.exit_code}\t"
        + "\t".join(map(stamp, (own.ready, own.start, own.end)))
        for number, own in enumerate(tries, 1)
    ]
    heading = "task_id\tname\tstatus\texit\tsubmit\tstart\tcomplete"
    write(folder, {"trace.txt": "\n".join([heading, *rows, ""])})


def slurm(folder, tries):
    rows = [
        f"{own.task}|{'FAILED' if own.exit_code else 'COMPLETED'}|{own.exit_code}:0|"
        + "|".join(map(stamp, (own.ready, own.start, own.end)))
        for own in tries
    ]
    write(folder, {"jobs.txt": "\n".join(["JobID|State|ExitCode|Submit|Start|End", *rows, ""])})


def workqueue(folder, tries):
    records = [(0, "MANAGER START"), (0, "WORKER w 10.0.0.1:1  CONNECTION")]
    records.append((0, 'WORKER w RESOURCES {"cores":[64,"cores"]}'))
    for own in tries:
        task, asked = f"TASK {own.task}", 'FIRST_RESOURCES {"cores":[1,"cores"]}'
        records.append((own.ready, f"{task} WAITING {own.category} {asked}"))
        records += [(own.start, f"TRANSFER INPUT {own.task} 0 1 0 {p}.out") for p in own.parents]
        records.append((own.start, f"{task} RUNNING 10.0.0.1:1  {asked}"))
        records.append((own.end, f"{task} WAITING_RETRIEVAL 10.0.0.1:1 "))
        records += [(own.end, f"TRANSFER OUTPUT {own.task} 0 1 0 {own.task}.out")] * (
            not own.exit_code
        )
        for step in "RETRIEVED", "DONE":
            records.append((own.end, f"{task} {step} SUCCESS  {own.exit_code}  {{}} {{}}"))
    records.append((end_of(tries), "MANAGER END"))
    write(
        folder, {"log": in_order((at, f"{(START + at) * 10**6} 7 {text}") for at, text in records)}
    )


def parsl(folder, tries):
    def local(at):
        return stamp(at).replace("T", " ").removesuffix("Z")

    folder.mkdir()
    with contextlib.closing(sqlite3.connect(folder / "monitoring.db")) as db, db:
        db.executescript(PARSL_TABLES)
        times = (local(0), local(end_of(tries)))
        db.execute(
            "INSERT INTO workflow VALUES ('r' || ?, 'w', '000', ?, ?)", (folder.name, *times)
        )
        run, numbers = f"r{folder.name}", collections.Counter()
        for task, own in last_tries(tries).items():
            row = (run, task, own.category, ",".join(map(str, own.parents)))
            db.execute("INSERT INTO task VALUES (?, ?, ?, ?)", row)
        for own in tries:
            key = (run, own.task, numbers[own.task])
            numbers[own.task] += 1
            row = (*key, *map(local, (own.ready, own.start, own.end)))
            db.execute("INSERT INTO try VALUES (?, ?, ?, ?, ?, ?, 'htex', 'h', '0', '', NULL)", row)
            row = (*key, "fail_retryable" if own.exit_code else "exec_done", local(own.end))
            db.execute("INSERT INTO status VALUES (?, ?, ?, ?, ?)", row)


def snakemake(folder, tries):
    def block(at, text):
        return at, datetime.fromtimestamp(START + at, timezone.utc).strftime("[%c]\n") + text

    records = [(0, "Building DAG of jobs...\nProvided cores: 64")]
    for own in tries:
        inputs = ", ".join(f"{parent}.out" for parent in own.parents)
        job = f"    jobid: {own.task}\n"
        fields = f"    input: {inputs}\n" * bool(inputs) + f"    output: {own.task}.out\n" + job
        records.append(block(own.start, f"rule {own.task}:\n{fields}"))
        ending = f"Error in rule x:\n{job}" if own.exit_code else f"Finished job {own.task}."
        records.append(block(own.end, ending))
    records.append((end_of(tries), "Complete log: x"))
    name = stamp(0).replace(":", "").replace("Z", ".000000.snakemake.log")
    write(folder, {f".snakemake/log/{name}": in_order(records)})


def wfformat(folder, tries):
    """It has no place for a failed try."""
    last = last_tries(tries).values()
    tasks = [
        dict(
            id=str(own.task),
            name="t",
            parents=[*map(str, own.parents)],
            children=[str(child.task) for child in last if own.task in child.parents],
        )
        for own in last
    ]
    ran = [
        dict(id=str(own.task), executedAt=stamp(own.start), runtimeInSeconds=own.end - own.start)
        for own in last
    ]
    execution = dict(executedAt=stamp(0), makespanInSeconds=end_of(tries), tasks=ran)
    workflow = dict(specification=dict(tasks=tasks), execution=execution)
    write(folder, {"w.json": json.dumps(dict(name="w", schemaVersion="1.5", workflow=workflow))})


ALL = [taskvine, dagman, makeflow, nextflow, slurm, wfformat, workqueue, parsl, snakemake]
