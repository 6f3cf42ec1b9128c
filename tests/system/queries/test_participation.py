"""Critical participation against the samples' expected files, and against walking every path."""
import collections
import random

import pytest
from pytest import approx

from support import traces
from support.harness import Runsilo
from support.samples import NO_SAMPLES, RELAY, SHARED, read_csv

CASES = SHARED / "samples" / "snailtrail" / "cases.csv"
SUMMARIES = ("activity", "worker", "operator", "link")


def summaries(silo, run, bys=SUMMARIES, **params):
    return {
        (row["window"], by, row["key"]): row["cp"]
        for by in bys
        for row in silo.report("critical_participation", run, by=by, **params)
    }


def expected(path):
    return {(int(row["window"]), row["by"], row["key"]): float(row["cp"]) for row in read_csv(path)}


@pytest.fixture(scope="module")
def loaded(cluster, samples):
    with cluster.database() as url:
        silo = Runsilo(RUNSILO_DB=url)
        silo.load(samples / "snailtrail", samples / "chrome" / "tf1-cpu-step.json")
        silo.load(samples / "spark" / "public" / "app-20170324182509-0000")
        yield silo


@pytest.mark.parametrize("case", read_csv(CASES) if CASES.exists() else [NO_SAMPLES])
def test_each_case_of_the_samples(loaded, case):
    right = expected(CASES.parent / case["expected"])
    params = {key: f"{case[key[:-1] + 'ns']}e-9" for key in ("window_s", "threshold_s")}
    run = case["trace"].removesuffix(".msgpack")
    assert summaries(loaded, run, {by for _, by, _ in right}, **params) == approx(right, abs=1e-6)


def test_the_faults_of_untidy_are_counted(loaded):
    faults = "SELECT reason, count(*) FROM load_problem JOIN run USING (run_id) GROUP BY 1"
    assert dict(loaded.sql(faults)) == {
        "cut-off last record": 1,
        "end without a start": 1,
        "message to self": 1,
        "receive without an earlier send": 2,
        "send never received": 2,
        "zero-length message on a cycle": 2,
    }


def test_a_spark_log_gives_what_snailtrails_converter_does(loaded):
    right = expected(CASES.parent / "from-spark.cp.csv")
    ours = summaries(loaded, "app-*", ("activity", "worker"), window_s=1)
    assert {key: cp for key, cp in ours.items() if key[1] == "activity"} == approx(
        {key: cp for key, cp in right.items() if key[1] == "activity"}, abs=1e-6
    )
    for window, _, _ in right:
        assert ours[window, "worker", "scheduler"] == approx(right[window, "worker", "0"])


@pytest.mark.parametrize("name, threshold_s", [("cp", 0), ("threshold.cp", 20e-6)])
def test_a_tensorflow_timeline_gives_what_snailtrails_converter_does(loaded, name, threshold_s):
    right = {
        key[1:]: cp for key, cp in expected(CASES.parent / f"from-tensorflow.{name}.csv").items()
    }
    found = summaries(loaded, "tf1-*", SUMMARIES[:3], window_s=1000, threshold_s=threshold_s)
    ops = sorted(
        op for (op,) in loaded.sql("SELECT DISTINCT operator FROM activity WHERE run_id = 7")
    )
    ours = {
        (by, str(ops.index(key)) if by == "operator" else key): cp
        for (_, by, key), cp in found.items()
    }
    assert ours == approx(right, abs=1e-6)


@pytest.mark.parametrize("form, name", [("snailtrail", "t.msgpack"), ("chrome", "t.json")])
@pytest.mark.parametrize("run", ["straggler", "from-spark"])
def test_an_export_loads_with_the_same_participation(loaded, silo, tmp_path, run, form, name):
    loaded.run("export", run, "--to", form, "-o", tmp_path / name)
    silo.load(tmp_path / name, "--strict")
    assert summaries(silo, "t") == approx(summaries(loaded, run))


@pytest.mark.parametrize("width, threshold", [(100, 0), (7, 0), (10, 4), (100, 3), (1, 0)])
def test_random_traces_agree_with_walking_every_path(silo, tmp_path, width, threshold):
    shift, right = 700 * 2_500_000_000_000_000, {}
    for seed in range(40):
        trace = traces.random_trace(random.Random(f"{seed} {width} {threshold}"))
        (tmp_path / f"t{seed}.msgpack").write_bytes(traces.pack(traces.records_of(*trace, shift)))
        for (window, *key), cp in traces.participation(*trace, width, threshold).items():
            right[f"t{seed}", window + shift // width, *key] = cp
    silo.load(tmp_path, "--strict")

    params = {"window_s": f"{width}e-9", "threshold_s": f"{threshold}e-9"}
    ours = {
        (row["run"], row["window"], by, row["key"]): row["cp"]
        for by in SUMMARIES
        for row in silo.report("critical_participation", "*", by=by, **params)
    }
    assert len(right) > 100 and ours == approx(right, abs=1e-9)
    sums = collections.Counter()
    for (run, window, by, _), cp in ours.items():
        sums[run, window] += cp * (by == "activity")
    assert list(sums.values()) == approx([1] * len(sums))


def test_the_default_window_is_round_and_zeros_are_listed_on_request(silo):
    silo.load(RELAY)
    assert {row["end_s"] - row["start_s"] for row in silo.report("critical_participation")} == {0.5}
    rows = silo.report("critical_participation", window_s=10, zeros="true")
    assert (rows[-1]["key"], rows[-1]["cp"], rows[-1]["share"]) == ("warm", 0, approx(1 / 17))


@pytest.mark.parametrize(
    "setting, told",
    [
        ("window_s=0", "at least a nanosecond"),
        ("window_s=1e-6", "10000000 windows"),
        ("by=x", "link"),
    ],
)
def test_a_senseless_parameter_is_refused(silo, setting, told):
    silo.load(RELAY)
    result = silo.run("report", "critical_participation", "-p", setting, status=None)
    assert result.returncode != 0 and told in result.stderr
