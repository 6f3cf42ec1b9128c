"""OTF2 traces, on the small one of tests/data/otf2. test_tau.py has the public sample."""
import pytest

from support.samples import DATA


def test_regions_ranks_and_a_message(silo):
    """
    In µs. Rank 0 is in main for 1000, with solve for 300 and MPI_Send for 50. Rank 1 is in main
    for 900, with MPI_Recv for 460 and solve for 200. The message is sent at 1410 and comes at 1500.
    """
    result = silo.run("load", DATA / "otf2" / "two-ranks", "--strict", status=None)
    if "built without libotf2" in result.stderr:
        pytest.skip("built without libotf2")
    assert silo.columns("function_profile", "function", "calls", "inclusive_s", "exclusive_s") == [
        ("main", 2, 1900e-6, 890e-6),
        ("solve", 2, 500e-6, 500e-6),
        ("MPI_Recv", 1, 460e-6, 460e-6),
        ("MPI_Send", 1, 50e-6, 50e-6),
    ]
    assert silo.sql("SELECT rank, host FROM thread ORDER BY 1") == [("0", "alpha"), ("1", "alpha")]
    assert silo.sql("SELECT tag, size_bytes, duration_s FROM message") == [(7, 64, 90e-6)]
