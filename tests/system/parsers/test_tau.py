"""TAU, OTF2 and Chrome function traces: the samples' truths, and what the samples do not have."""
import json
import shutil
import statistics

import pytest

from support import calls
from support.harness import picked
from support.invariants import check_entities, check_reports
from support.samples import DATA, FAULTS, write


def truth(samples, name):
    return json.loads((samples / f"{name}.truth.json").read_text())


def check_functions(silo, expected, unit="us", **params):
    scale = 1e6 if unit == "us" else 1
    rows = {row["function"]: row for row in silo.report("function_profile", **params)}
    inclusive = {
        row["function"]: row for row in silo.report("function_profile", time="inclusive", **params)
    }
    assert set(rows) == {each["function"] for each in expected["functions"] if each["calls"]}
    for each in expected["functions"]:
        row = rows[each["function"]]
        found = {
            "calls": row["calls"],
            f"exclusive_{unit}": row["exclusive_s"] * scale,
            f"inclusive_outermost_{unit}": row["inclusive_s"] * scale,
            f"inclusive_{unit}": inclusive[each["function"]]["mean_s"] * row["calls"] * scale,
            f"max_exclusive_{unit}": (row["max_s"] or 0) * scale,
        }
        for key in set(found) & set(each):
            assert found[key] == pytest.approx(each[key], abs=2e-8 * scale), (each, key)
    threads = silo.value("SELECT count(DISTINCT worker_id) FROM function_totals(1)")
    assert threads == expected["threads"]


def check_counters(silo, expected):
    rows = {row["counter"]: row for row in silo.report("counter_summary")}
    assert set(rows) == {each["counter"] for each in expected["counters"]}
    for each in expected["counters"]:
        row = {**rows[each["counter"]], "sum_of_last_values": rows[each["counter"]]["total"]}
        assert {key: row[key] for key in each} == pytest.approx(each, rel=1e-12, abs=1e-4)


def check_messages(silo, expected):
    for each in expected.get("messages", []):
        half = "send" if each["kind"] == "SEND" else "receive"
        query = f"SELECT count(*), sum(value) FROM event WHERE kind IN ('message', '{half}')"
        assert silo.sql(query) == [(each["count"], each["bytes"])]


@pytest.mark.parametrize(
    "path, part",
    [(f"heat-{run}/{part}", part) for run in "ab" for part in ("profile", "trace", "adios2")]
    + [("cpi-callpath", None), ("xmain", None), ("heat-transfer-bp3", None)],
)
def test_tau_matches_its_truth(silo, samples, request, path, part):
    expected = truth(samples, "tau/" + path.split("/")[0])
    expected = expected[part] if part else expected
    if "steps" in expected:
        silo = silo.but(RUNSILO_BPLS=request.getfixturevalue("bpls"))
    assert len(silo.load(samples / "tau" / path, "--strict")) == 1
    check_functions(silo, expected)
    check_counters(silo, expected)
    check_messages(silo, expected)
    assert silo.value("SELECT count(*) FROM activity WHERE end_ns IS NULL") == expected.get(
        "open_entries", 0
    )
    paths = "SELECT count(*) FROM event JOIN ident ON data = ident.id WHERE ident.name = 'path'"
    assert silo.value(paths) == expected.get("callpath_rows", 0)
    assert silo.value("SELECT bool_and(host IS NOT NULL) FROM thread WHERE rank = '0'")


def test_a_profile_with_two_metrics(silo, samples):
    silo.run("load", samples / "tau" / "two-metrics", "--strict")
    expected = truth(samples, "tau/two-metrics")
    check_functions(silo, expected["TIME"])
    check_functions(silo, expected["CPU_TIME"], metric="CPU_TIME")
    check_counters(silo, expected["TIME"])
    assert silo.columns("call_tree", "path", "inclusive_s") == [
        (".TAU application", 0.008163),
        (".TAU application;main", 0.007702),
    ]
    told = silo.run("report", "function_profile", "-pmetric=CYCLES", status=None).stderr
    assert "only TIME, CPU_TIME" in told


def test_the_three_formats_of_one_run_agree_and_the_richest_is_loaded(silo, samples, bpls):
    folder = samples / "tau" / "heat-a"
    assert silo.but(RUNSILO_BPLS="/none").load(folder) == [("heat-a", "loaded")]
    assert len(silo.report("call_tree")) > 10
    for name, part in [("profile", "profile"), ("stream", "adios2/tau-metrics-heat-0.bp")]:
        silo.but(RUNSILO_BPLS=bpls).run("load", folder / part, "--name", name)
    first, *others = [
        {
            picked(row, "function", "part", "calls", "inclusive_s", "exclusive_s")
            for row in silo.report("function_profile", run, by="worker")
            if row["function"] != ".TAU application"
        }
        for run in ("heat-a", "profile", "stream")
    ]
    assert len(first) == 19 and others == [first, first]


def test_formats_of_different_runs_stay_apart(silo, samples, tmp_path):
    shutil.copytree(samples / "tau/heat-a/profile", tmp_path / "before")
    shutil.copytree(samples / "tau/heat-b/trace", tmp_path / "after")
    assert silo.load(tmp_path) == [("after", "loaded"), ("before", "loaded")]


def test_a_stream_in_an_archive_keeps_programs_apart(silo, samples, bpls, tmp_path):
    archive = shutil.make_archive(tmp_path / "it's; $x", "gztar", samples / "tau/heat-transfer-bp3")
    silo.but(RUNSILO_BPLS=bpls).run("load", archive, "--strict")
    assert silo.sql("SELECT count(DISTINCT program), count(DISTINCT rank) AS r FROM thread") == [
        (2, 4)
    ]
    told = silo.but(RUNSILO_BPLS="/none").run("load", archive, "--name", "other", status=1).stderr
    assert "conda-forge adios2" in told
    broken = shutil.copytree(DATA / "tau" / "two-ranks", tmp_path / "broken")
    next(broken.glob("*/md.idx")).write_bytes(b"\1" * 200)
    told = silo.but(RUNSILO_BPLS=bpls).run("load", broken, status=1).stderr
    assert "ADIOS2's library" in told and len(silo.rows("runs")) == 1
    check_entities(silo)
    check_reports(silo)


def test_streams_of_ranks_are_joined_by_name(silo, bpls):
    """Rank r is in main from 0 to 100 us, and in `send` or `recv` from 10 to 20 + 10 r."""
    silo = silo.but(RUNSILO_BPLS=bpls)
    assert silo.load(DATA / "tau" / "two-ranks", "--strict") == [("two-ranks", "loaded")]
    assert silo.columns("function_profile", "function", "calls", "exclusive_s") == [
        ("main", 2, 170e-6),
        ("recv", 1, 20e-6),
        ("send", 1, 10e-6),
    ]
    assert silo.sql("SELECT name, host FROM thread ORDER BY 1") == [
        ("0/0", "node0"),
        ("1/0", "node1"),
    ]
    assert silo.sql("SELECT tag, size_bytes, duration_s FROM message") == [(7, 64, 10e-6)]


def test_otf2_matches_its_truth(silo, samples, tmp_path):
    result = silo.run("load", samples / "otf2", "--strict", status=None)
    if "built without libotf2" in result.stderr:
        pytest.skip("built without libotf2")
    expected = truth(samples, "otf2/ping-pong-papi")
    check_functions(silo, expected, "s")
    check_counters(silo, expected)
    check_messages(silo, expected)
    assert silo.value("SELECT count(*) FROM message") == 16
    assert silo.sql("SELECT rank, host FROM thread ORDER BY 1") == [
        ("0", "quartz10"),
        ("1", "quartz10"),
    ]

    shutil.copytree(
        samples / "otf2/ping-pong-papi", tmp_path / "lost", ignore=shutil.ignore_patterns("1.evt")
    )
    told = silo.run("load", tmp_path / "lost", "--name", "lost", status=1).stderr
    assert "libotf2 cannot read" in told and "1.evt" in told


def test_entries_that_stay_open(silo, samples):
    told = silo.run("load", samples / "quirks/functions-open-entries").stderr
    assert "3 entries are open" in told and all(name in told for name in ("main", "solve", "sweep"))
    assert silo.columns("function_profile", "function", "calls", "inclusive_s", "mean_s") == [
        ("sweep", 2, 220e-6, 110e-6),
        ("setup", 1, 30e-6, 30e-6),
    ]
    context = silo.report("anomaly_context", function="sweep", call_index=1)
    assert [row["name"] for row in context if row["part"] == "stack"] == ["solve", "main"]


def test_a_recursion_counts_once(silo, samples):
    silo.run("load", samples / "quirks/functions-recursion")
    walk = silo.report("function_profile", time="inclusive")[1]
    assert picked(walk, "calls", "exclusive_s", "inclusive_s", "mean_s") == (
        3,
        60e-6,
        160e-6,
        140e-6,
    )


def test_a_count_is_never_shown_as_time(silo, samples):
    silo.run("load", samples / "quirks/tau-metric-name", "--strict")
    rows = silo.report("function_profile")
    assert [picked(row, "function", "calls", "metric", "exclusive_count") for row in rows] == [
        ("multiply", 4, "PAPI_TOT_CYC", 1e9),
        ("fill", 1, "PAPI_TOT_CYC", 6e7),
        (".TAU application", 1, "PAPI_TOT_CYC", 2.5e6),
    ]
    assert {value for row in rows for key, value in row.items() if key.endswith("_s")} == {None}
    assert silo.summary()["makespan_s"] is None


def shape(values):
    mean = statistics.fmean(values)
    m2, m3, m4 = (sum((value - mean) ** power for value in values) for power in (2, 3, 4))
    size = len(values)
    return mean, statistics.stdev(values), size**0.5 * m3 / m2**1.5, size * m4 / m2**2 - 3


@pytest.mark.parametrize("keep", ["all", "anomalies"])
@pytest.mark.parametrize("order", "<>")
def test_statistics_over_ranks(silo, tmp_path, order, keep):
    marks, known = calls.simulate(3, 300)
    silo.run("load", write(tmp_path, calls.tau(marks, order)), "--strict", "--keep", keep)
    rows = {row["function"]: row for row in silo.report("function_profile")}
    for name in ("solve", "walk"):
        times = [call.exclusive / 1e6 for call in known if call.function == name]
        found = picked(rows[name], "mean_s", "deviation_s", "skewness", "kurtosis")
        assert found == pytest.approx(shape(times), rel=1e-6)
    outer = [call for call in known if call.function == "walk" and call.index % 2 == 0]
    assert rows["walk"]["inclusive_s"] == sum(call.end - call.start for call in outer) / 1e6
    by_rank = silo.report("function_profile", by="rank")
    assert [picked(row, "part", "calls") for row in by_rank if row["function"] == "pack"] == [
        (rank, 300) for rank in "012"
    ]
    [heap] = silo.report("counter_summary")
    values = [what for own in marks for _, phase, what in own if phase == "C"]
    assert picked(heap, "mean", "deviation", "skewness", "kurtosis") == pytest.approx(shape(values))
    assert picked(heap, "samples", "min", "total") == (900, min(values), sum(values))


def test_the_nth_receive_is_of_the_nth_send(silo, tmp_path):
    def talk(event, partner, steps):
        halves = [(at, event, calls.envelope(partner, tag, size)) for at, tag, size in steps]
        return [(0, "B", "main"), *halves, (50, "E", "main")]

    sends = talk(calls.SEND, 300, [(1, 700, 70_000), (2, 700, 5), (3, 1, 6)])
    receives = talk(calls.RECEIVE, 0, [(10, 1, 6), (20, 700, 70_000), (30, 700, 5)])
    silo.run("load", write(tmp_path, calls.tau([sends, receives], ranks=[0, 300])), "--strict")
    query = "SELECT tag, size_bytes, (receive_ns - send_ns) / 1000 FROM message ORDER BY send_ns"
    assert silo.sql(query) == [(700, 70_000, 19), (700, 5, 28), (1, 6, 7)]
    context = silo.report("anomaly_context", call="300/0#1")
    assert [picked(row, "name", "value", "detail") for row in context if row["part"] == "message"][
        1
    ] == ("DataMessage", 70_000, "received from 0/0, tag 700")
    assert [row["name"] for row in context if row["part"] == "host"] == ["node300"]


def test_a_lost_exit_or_entry_spoils_only_its_own_call(silo, tmp_path):
    marks = [(0, "B", "main"), (1, "B", "step"), (2, "B", "solve"), (5, "E", "step")]
    marks += [(6, "E", "walk"), (7, "B", "pack"), (9, "E", "pack"), (20, "E", "main")]
    told = silo.run("load", write(tmp_path, calls.tau([marks]))).stderr
    assert "1 entry is open" in told and "1 end without a start" in told
    assert silo.columns("call_tree", "path", "calls", "exclusive_s") == [
        ("main", 1, 14e-6),
        ("main;step", 1, 4e-6),
        ("main;step;solve", 0, None),
        ("main;pack", 1, 2e-6),
    ]


def test_a_cut_trace_and_a_missing_edf(silo, tmp_path):
    files = calls.tau(calls.simulate(1, 2)[0])
    cut = {**files, "tautrace.0.0.0.trc": files["tautrace.0.0.0.trc"][: 24 * 20 + 7]}
    told = silo.run("load", write(tmp_path / "cut", cut)).stderr
    assert "tautrace.0.0.0.trc:21: line skipped: cut-off last record" in told
    assert silo.summary()["state"] == "incomplete"
    del files["events.0.edf"]
    assert (
        "needs events.0.edf" in silo.run("load", write(tmp_path / "bare", files), status=1).stderr
    )


def test_a_damaged_profile_says_where(silo, tmp_path):
    text = '3 templated_functions\n# Name\n"a "b" c" 2 0 10 10 0 GROUP="X"\n"d" 1 0 many 5 0\n'
    told = silo.run("load", write(tmp_path, {"profile.0.0.0": text})).stderr
    assert "profile.0.0.0:4: line skipped" in told and "fewer rows" in told
    assert silo.columns("function_profile", "function", "mean_s") == [('a "b" c', 5e-6)]


def test_files_of_ranks_are_one_run(silo, tmp_path):
    texts = [calls.chrome(calls.simulate(1, 2, seed)[0]) for seed in range(4)]
    names = ["job-rank0.json", "job-rank1.json", "pagerank-8.json", "pagerank-16.json"]
    loaded = silo.load(write(tmp_path, dict(zip(names, texts))))
    assert [name for name, _ in loaded] == ["job", "pagerank-8", "pagerank-16"]
    rows = silo.report("function_profile", "job", by="rank")
    assert [picked(row, "part", "calls") for row in rows if row["function"] == "walk"] == [
        ("0", 4),
        ("1", 4),
    ]


def test_samples_restate_their_timer_under_a_metric_of_their_own(silo):
    silo.load(FAULTS / "tau-sampling" / "run")
    assert silo.columns("function_profile", "function", "exclusive_s") == [("main", 1)]
    sampled = silo.report("function_profile", metric="TIME_SAMPLED")[0]
    assert (sampled["function"], sampled["exclusive_s"]) == ("[SAMPLE] solve [{s.c} {9}]", 1)
