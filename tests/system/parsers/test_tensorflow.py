"""TensorFlow's timelines and profiles, on the small logs of tests/data/tensorflow."""
from pytest import approx

from support.samples import DATA, write

PROFILE = DATA / "tensorflow" / "alpha.xplane.pb"


def test_an_ops_inputs_are_messages(silo):
    """Const ends at 110 µs and MatMul starts at 115. That ends at 155, and NoOp starts at 162."""
    silo.load(DATA / "tensorflow" / "timeline.json", "--strict")
    assert silo.sql("SELECT name, duration_s FROM message ORDER BY duration_s") == [
        ("DataMessage", 5e-6),
        ("ControlMessage", 7e-6),
    ]
    assert silo.sql("SELECT operator, duration_s FROM activity ORDER BY start_s") == [
        ("Const", 10e-6),
        ("MatMul", 40e-6),
        ("NoOp", 3e-6),
    ]


def test_a_profile(silo):
    """train_step takes 900 µs, with a MatMul of 300 inside. Another thread has one of 200."""
    warning = silo.run("load", PROFILE).stderr
    assert "1 events have no time of their own" in warning
    profile = silo.columns("function_profile", "function", "calls", "inclusive_s", "exclusive_s")
    assert profile == [("train_step", 1, 900e-6, 600e-6), ("MatMul", 2, 500e-6, 500e-6)]
    assert silo.sql("SELECT origin_ns::text, info ->> 'host', makespan_s FROM run") == [
        ("1700000000000001000", "alpha", approx(900e-6))
    ]


def test_a_profile_that_is_cut_short_is_incomplete(silo, tmp_path):
    silo.load(write(tmp_path, {"cut.xplane.pb": PROFILE.read_bytes()[:-20]}))
    assert silo.value("SELECT state FROM run") == "incomplete"
