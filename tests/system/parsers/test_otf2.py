"""OTF2 traces, on the small one of tests/data/otf2. test_tau.py has the public sample."""
import os

import pytest

from support.samples import DATA, FAULTS, unpack


def load(silo, path):
    result = silo.run("load", path, "--strict", status=None)
    if "built without libotf2" in result.stderr:
        pytest.skip("built without libotf2")
    return result


def test_regions_ranks_and_a_message(silo):
    """
    In µs. Rank 0 is in main for 1000, with solve for 300 and MPI_Send for 50. Rank 1 is in main
    for 900, with MPI_Recv for 460 and solve for 200. The message is sent at 1410 and comes at 1500.
    """
    load(silo, DATA / "otf2" / "two-ranks")
    assert silo.columns("function_profile", "function", "calls", "inclusive_s", "exclusive_s") == [
        ("main", 2, 1900e-6, 890e-6),
        ("solve", 2, 500e-6, 500e-6),
        ("MPI_Recv", 1, 460e-6, 460e-6),
        ("MPI_Send", 1, 50e-6, 50e-6),
    ]
    assert silo.sql("SELECT rank, host FROM thread ORDER BY 1") == [("0", "alpha"), ("1", "alpha")]
    assert silo.sql("SELECT tag, size_bytes, duration_s FROM message") == [(7, 64, 90e-6)]


def test_a_metric_is_scaled(silo):
    load(silo, FAULTS / "otf2-metric-scale" / "run")
    assert silo.columns("counter_summary", "mean") == [(2048 * 2**10,)]


@pytest.mark.parametrize("name", ["t.def", "t/0.evt"])
@pytest.mark.parametrize("size", [300_000, 2 * 2**18])
def test_a_file_that_is_cut_after_its_first_chunk_is_refused(silo, tmp_path, name, size):
    unpack(DATA / "otf2" / "three-chunks.tar.zst", tmp_path)
    os.truncate(tmp_path / "run" / name, size)
    said = load(silo, tmp_path).stderr
    assert "libotf2 cannot read" in said and silo.rows("runs") == []


def test_a_damaged_anchor_is_refused(silo, tmp_path):
    unpack(DATA / "otf2" / "three-chunks.tar.zst", tmp_path)
    anchor = bytearray((tmp_path / "run" / "t.otf2").read_bytes())
    anchor[52] = 0x7F  # the highest byte of its count of properties
    (tmp_path / "run" / "t.otf2").write_bytes(anchor)
    assert "t.otf2 is damaged" in load(silo, tmp_path).stderr
