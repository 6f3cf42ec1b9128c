"""WfCommons' instances, in and out. RUNSILO_WFCOMMONS may name a folder with checkouts of
WfFormat and WfInstances, which are no part of the repository."""
import json
import os
from pathlib import Path

import pytest

from support.harness import picked
from support.invariants import check_entities, check_reports
from support.samples import DATA, EXAMPLES, FAULTS, TINY, TINY_DAG, TINY_SPARK, write

INSTANCE = DATA / "wfformat" / "tiny.json"
TIMES = """SELECT category, start_s, execution_s FROM attempt JOIN task USING (run_id, task_id)
    WHERE run_id = {} AND role = 'user' AND outcome = 'succeeded' ORDER BY 1, 2, 3"""


@pytest.fixture
def wfcommons():
    if "RUNSILO_WFCOMMONS" not in os.environ:
        pytest.skip("RUNSILO_WFCOMMONS does not name a folder with WfFormat and WfInstances")
    return Path(os.environ["RUNSILO_WFCOMMONS"])


def test_an_instance_with_no_start_times(silo):
    silo.load(INSTANCE, "--strict")
    assert picked(silo.summary(), "tasks", "succeeded", "makespan_s") == (3, 3, 20.5)
    assert silo.value("SELECT started_at::text FROM run") == "2026-03-01 09:00:00+00"
    assert silo.sql(TIMES.format(1)) == [("cut", None, 2), ("fit", None, 4), ("fit", None, 10)]
    assert silo.columns("makespan_bounds", "longest_chain_s", "work_over_cores_s") == [(12, 8)]
    check_entities(silo)
    check_reports(silo)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ('"runtimeInSeconds": 10', '"runtime": 10', 'tasks[1] lacks "runtimeInSeconds"'),
        ('"sizeInBytes": 2048', '"sizeInBytes": "2k"', "files[0].sizeInBytes is not a number"),
        ('"1.5",\n', '"1.5"\n', "bad.json:4: "),
    ],
)
def test_what_breaks_the_schema_is_refused(silo, tmp_path, old, new, message):
    write(tmp_path, {"bad.json": INSTANCE.read_text().replace(old, new)})
    assert message in silo.run("load", tmp_path, status=1).stderr


def test_a_round_trip(silo, tmp_path):
    silo.load(EXAMPLES / "mapreduce.tar.zst")
    silo.run("export", "mapreduce", "--to", "wfformat", "-o", tmp_path / "again.json")
    silo.load(tmp_path / "again.json", "--strict")
    assert silo.sql(TIMES.format(1)) == silo.sql(TIMES.format(2))
    assert silo.sql("SELECT count(*) FROM edge GROUP BY run_id") == [(256 + 32 + 8,)] * 2
    assert len(silo.sql("SELECT DISTINCT makespan_s FROM run")) == 1


def test_an_export_says_what_it_cannot_hold(silo):
    silo.load(TINY)
    assert "2 tasks did not succeed" in silo.run("export", "tiny", "--to", "wfformat").stderr


def test_exports_fit_the_schema(silo, wfcommons):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((wfcommons / "WfFormat" / "wfcommons-schema.json").read_text())
    silo.load(EXAMPLES, TINY, TINY_DAG, TINY_SPARK, INSTANCE, DATA / "nextflow")
    for run in silo.rows("runs"):
        exported = silo.run("export", f"id:{run['id']}", "--to", "wfformat").stdout
        jsonschema.Draft7Validator(schema).validate(json.loads(exported))


def test_the_public_instances(silo, wfcommons):
    silo.load(wfcommons / "WfInstances", "--strict")
    query = "SELECT source, tasks, makespan_s FROM run JOIN run_summary USING (run_id)"
    stored = {source: own for source, *own in silo.sql(query)}
    paths = list((wfcommons / "WfInstances").glob("**/*.json"))
    assert len(paths) > 100
    for path in paths:
        workflow = json.loads(path.read_text())["workflow"]
        assert stored[str(path.resolve())] == [
            len(workflow["specification"]["tasks"]),
            pytest.approx(workflow["execution"]["makespanInSeconds"]),
        ]


def test_an_instance_of_1_4(silo):
    silo.load(FAULTS / "wfformat-old-version", "--strict")
    assert picked(silo.summary(), "tasks", "succeeded", "makespan_s") == (2, 2, 7)
    assert silo.value("SELECT count(*) FROM edge") == 1


def test_an_instance_of_1_2(silo, tmp_path):
    def job(name, link, **more):
        files = [{"link": link, "name": "f", "size": 5}]
        return {"name": name, "runtime": 2, "parents": [], "files": files, **more}

    jobs = [job("cut_ID1", "output", memory=3, machine="m"), job("b", "input", category="fit")]
    machines = [{"nodeName": "m", "cpu": {"count": 8}}]
    workflow = {"makespan": 9, "executedAt": "20200404T201725+0000", "machines": machines}
    instance = {"name": "x", "schemaVersion": "1.2", "workflow": {**workflow, "jobs": jobs}}
    silo.load(write(tmp_path, {"x.json": json.dumps(instance)}), "--strict")
    assert silo.sql("SELECT category FROM task ORDER BY ordinal") == [("cut",), ("fit",)]
    assert silo.value("SELECT max((usage -> 'memory_bytes')::integer) FROM attempt") == 3000
    assert silo.sql("SELECT size_bytes, (SELECT count(*) FROM edge) FROM file") == [(5, 1)]
    assert silo.sql("SELECT name, cores FROM worker") == [("m", 8)]
