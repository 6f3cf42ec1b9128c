"""What a tracer states of each call, against what SQL works out from the nesting alone."""
import json
import random

import pytest
from pytest import approx

REPORTS = [
    ("function_profile", {}),
    ("function_profile", {"time": "inclusive", "by": "worker"}),
    ("call_tree", {}),
    ("anomalies", {}),
]


def slices(path, *spans):
    events = [dict(ph="X", pid=1, tid=1, name=name, ts=ts, dur=dur) for name, ts, dur in spans]
    path.write_text(json.dumps(events))
    return path


def random_trace(path, seed, leaves_open):
    """Five functions call one another, and themselves, on three threads."""
    draw, events = random.Random(seed), []
    for tid in range(3):
        now, stack = 0, []
        for _ in range(3000):
            now += draw.choice([0, 3, 10]) if draw.random() < 0.995 else 5000
            enters = not stack or (len(stack) < 5 and draw.random() < 0.5)
            name = f"f{draw.randrange(5)}" if enters else stack.pop()
            stack += [name] * enters
            events.append(dict(ph="B" if enters else "E", pid=1, tid=tid, name=name, ts=now))
        for name in [] if leaves_open else reversed(stack):
            events.append(dict(ph="E", pid=1, tid=tid, name=name, ts=now))
    path.write_text(json.dumps(events))
    return path


def check_both_ways_agree(silo):
    stated = [silo.report(name, **params) for name, params in REPORTS]
    assert silo.value("SELECT has_stated_paths(1)")
    silo.run("sql", "DELETE FROM event WHERE kind = 'span.path'")
    for rows, (name, params) in zip(stated, REPORTS):
        assert rows == [approx(row, rel=1e-9) for row in silo.report(name, **params)], name
    return stated


@pytest.mark.parametrize("leaves_open", [False, True])
def test_random_calls(silo, tmp_path, leaves_open):
    silo.load(random_trace(tmp_path / "trace.json", 7, leaves_open))
    assert all(check_both_ways_agree(silo))


def test_a_trace_with_more_paths_than_are_stated(silo, tmp_path):
    """Each of 230 functions calls each, itself too: 230 + 230 * 230 paths, of one call each."""
    count = 230
    spans = [(f"f{outer}", 1000 * outer, 999) for outer in range(count)]
    spans += [
        (f"f{inner}", 1000 * outer + 2 * inner + 1, 1)
        for outer in range(count)
        for inner in range(count)
    ]
    silo.load(slices(tmp_path / "trace.json", *spans))
    assert silo.value("SELECT count(*) FROM event WHERE kind = 'span.path'") <= 50_000 + 2 * count
    profile, _, tree, _ = check_both_ways_agree(silo)
    assert len(tree) == count + count * count
    assert len(profile) == count
    for row in profile:
        assert (row["calls"], row["inclusive_s"]) == (count + 1, approx((999 + count - 1) * 1e-6))


def test_slices_that_overlap(silo, tmp_path):
    """The second `a` starts within `b` and after the first has ended, so it is no recursion."""
    silo.load(slices(tmp_path / "trace.json", ("a", 0, 10), ("b", 5, 15), ("a", 12, 2)))
    profile = {row["function"]: row for row in check_both_ways_agree(silo)[0]}
    assert (profile["a"]["inclusive_s"], profile["a"]["exclusive_s"]) == approx((12e-6, 2e-6))
    assert profile["b"]["exclusive_s"] == approx(13e-6)


def test_long_calls_that_are_nearly_alike_keep_their_shape(silo, tmp_path):
    """An hour and 0, 1 or 2 µs: the deviation is 1 µs, with no skew and a kurtosis of -1.5."""
    hour = 3_600_000_000
    silo.load(slices(tmp_path / "trace.json", *(("a", 2 * hour * n, hour + n) for n in range(3))))
    [row] = silo.report("function_profile")
    assert (row["deviation_s"], row["skewness"], row["kurtosis"]) == approx((1e-6, 0, -1.5))
