"""A random workflow gives the same known answers, whichever engine is made to have logged it."""
import pytest

from support import engines, invariants
from support.engines import end_of, generate, last_tries

SEEDS = range(6)


def critical_tasks(tries):
    last = last_tries(tries)
    path = [max(last.values(), key=lambda own: own.end)]
    while path[0].parents:
        path.insert(0, max((last[task] for task in path[0].parents), key=lambda own: own.end))
    return [own.task for own in path]


@pytest.mark.parametrize("engine", engines.ALL)
def test_every_format_gives_the_known_answers(silo, tmp_path, engine):
    for seed in SEEDS:
        tries = generate(seed)
        engine(tmp_path / str(seed), tries)
        [run] = silo.rows("load", tmp_path / str(seed), "--strict", "--name", f"seed{seed}")
        own_rows = f"run_id = {run['id']}"
        logged = list(last_tries(tries).values()) if engine is engines.wfformat else tries

        summary = silo.summary(run["name"])
        assert summary["tasks"] == summary["succeeded"] == len(last_tries(tries))
        assert summary["failed_attempts"] == len(logged) - summary["tasks"]
        assert summary["makespan_s"] == end_of(tries)
        assert summary["execution_s"] == sum(own.end - own.start for own in logged)
        assert (
            silo.sql(
                f"""SELECT name::integer, start_s, end_s, outcome = 'failed' AS has_failed
            FROM attempt JOIN task USING (run_id, task_id) WHERE {own_rows} ORDER BY 1, try"""
            )
            == [(own.task, own.start, own.end, own.exit_code != 0) for own in logged]
        )

        if engine not in (engines.nextflow, engines.slurm):
            parents = dict(
                silo.columns("task_dependencies", "task", "dependencies", run=run["name"])
            )
            assert parents == {str(own.task): len(own.parents) for own in tries}
            path = [
                int(task)
                for (task,) in silo.columns("critical_path", "task", run=run["name"])
                if task
            ]
            path, expected = list(dict.fromkeys(path)), critical_tasks(tries)
            # Without its failed tries, a task with no parent seems to have waited for another.
            assert (path if logged == tries else path[-len(expected) :]) == expected
        invariants.check_entities(silo)
        silo.run("rm", run["name"], "--yes")
