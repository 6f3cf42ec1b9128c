"""Suggested requests, of which a job that gets killed is the worst."""
import random
import shlex

import pytest

from support.harness import picked
from support.samples import unpack, write
from support.workflows import Try, write_vine_run

MEBIBYTE = 1 << 20


def nextflow(folder, tasks, name="trace.txt"):
    """Each task is (process, MiB asked, MiB used, seconds, exit code), and uses 1.5 of 4 cores."""
    lines = [
        "task_id\tprocess\tname\tstatus\texit\tsubmit\tduration"
        "\trealtime\tcpus\t%cpu\tmemory\tpeak_rss"
    ]
    for n, (process, asked, used, seconds, code) in enumerate(tasks, 1):
        cells = [n, process, f"t ({n})", "FAILED" if code else "COMPLETED", code]
        cells += [1_700_000_000_000 + n, seconds * 1000, seconds * 1000, 4, 150, asked * MEBIBYTE]
        lines.append("\t".join(map(str, [*cells, used * MEBIBYTE if used else "-"])))
    return write(folder, {name: "\n".join(lines) + "\n"}) / name


def sized(silo, run=None):
    return {row["category"]: row for row in silo.report("right_size", run)}


def test_like_tasks_get_their_peak_and_some_room(silo, tmp_path):
    silo.run("load", nextflow(tmp_path, [("A:B", 8192, 1000, 3600, 0)] * 10))
    row = sized(silo)["A:B"]
    # 1.25 + 1.5 / 10 times the peak is 1400 MiB, and the next eighth above 1024 is 1408.
    assert picked(row, "suggested_memory_bytes", "suggested_cores") == (1408 * MEBIBYTE, 2)
    assert row["setting"] == "process { withName: 'A:B' { memory = 1408.MB; cpus = 2 } }"
    assert row["saved_core_hours"] == 20
    assert row["saved_gb_hours"] == pytest.approx(10 * (8192 - 1408) * MEBIBYTE / 1e9)
    assert [row["used_pct"] for row in silo.report("request_and_use")] == [100_000 / 8192] * 10


def test_what_says_too_little_gives_no_suggestion(silo, tmp_path):
    tasks = [("few", 4096, 100, 60, 0)] * 2 + [("short", 4096, 3, 1, 0)] * 20
    silo.run("load", nextflow(tmp_path, tasks + [("short", 4096, 90, 60, 0)] * 3))
    rows = sized(silo)
    assert {picked(row, "suggested_memory_bytes", "setting") for row in rows.values()} == {
        (None, None)
    }
    assert "only 2 tasks" in rows["few"]["note"] and "before their memory" in rows["short"]["note"]


def test_a_task_that_was_killed_used_more_than_it_shows(silo, tmp_path):
    silo.run(
        "load", nextflow(tmp_path, [("a", 1024, 200, 60, 0)] * 30 + [("a", 1024, None, 60, 137)])
    )
    row = sized(silo)["a"]
    assert row["suggested_memory_bytes"] == 2048 * MEBIBYTE and row["saved_gb_hours"] < 0
    assert "1 attempt was stopped at a limit" in row["note"]


def test_slurms_maxrss_is_of_one_task(silo, tmp_path):
    heading = "JobID|JobName|State|ExitCode|Start|End|AllocCPUS|ReqMem|MaxRSS|AllocTRES\n"
    times = "COMPLETED|0:0|2026-03-01T09:00:00|2026-03-01T10:00:00|8"
    jobs = [f"{n}|mpi|{times}|64G||gres/gpu=2\n{n}.0|mpi|{times}||1G|\n" for n in range(1, 7)]
    silo.run("load", write(tmp_path, {"jobs.txt": heading + "".join(jobs)}))
    # Eight tasks may each have used 1 GiB, and 1.25 + 1.5 / 6 times that is 12.
    assert sized(silo)["mpi"]["setting"] == "#SBATCH --mem=12288M"
    assert silo.sql("SELECT DISTINCT requested_gpus, granted_gpus FROM attempt_resource") == [
        (2, 2)
    ]


def test_the_replay_says_what_a_smaller_request_would_save(silo, tmp_path):
    asked = {"cores": [1, "cores"], "memory": [3000, "MB"]}
    used = {"memory": [500, "MB"], "cpu_time": [10, "s"], "wall_time": [10, "s"]}
    tries = [Try(n + 1, 10 * n, 10 * n + 10, asked=asked, used=used) for n in range(8)]
    silo.run("load", write_vine_run(tmp_path, tries, 80, cores=4, offers={"memory": [4000, "MB"]}))
    row = sized(silo)["fit"]
    assert row["setting"] == "task.set_memory(768); task.set_cores(1)"
    assert picked(row, "makespan_s", "estimate_s") == (80, 20)


def test_log_text_stays_text(silo, tmp_path):
    silo.run("load", nextflow(tmp_path, [("a'.*\\$(x)", 8192, 1000, 60, 0)] * 10))
    [row] = sized(silo).values()
    assert r"withName: 'a\\\'\\.\\*\\\\\\$\\(x\\)' {" in row["setting"]
    quoted = silo.value("SELECT single_quoted('a''; rm $x', TRUE)")
    assert shlex.split(quoted) == ["a'; rm $x"]


def test_the_engines_samples(silo, samples, tmp_path):
    for engine in "snakemake", "workqueue":
        silo.run("load", unpack(samples / "engines" / f"{engine}.tar.zst", tmp_path))
    rows = sized(silo)
    assert 150 * MEBIBYTE < rows["align"]["suggested_memory_bytes"] < 500e6
    assert rows["align"]["setting"].startswith("--set-resources 'align:mem_mb=")
    assert "Give the rule a benchmark" in rows["trim"]["note"]
    assert 771 * MEBIBYTE < rows["search"]["suggested_memory_bytes"] <= 2000 * MEBIBYTE
    assert rows["split"]["suggested_memory_bytes"] is None


@pytest.mark.parametrize("sigma", [0.05, 0.3])
def test_it_holds_as_a_forecast(silo, tmp_path, sigma):
    draw = random.Random(sigma)
    known = [
        (f"p{n % 40}", 65536, int(1000 * draw.lognormvariate(0, sigma)), 60, 0) for n in range(400)
    ]
    silo.run("load", nextflow(tmp_path, known))
    sizes = [row["suggested_memory_bytes"] / MEBIBYTE for row in sized(silo).values()]
    killed = sum(1000 * draw.lognormvariate(0, sigma) > size for size in sizes for _ in range(250))
    assert killed < 100 and max(sizes) < 8192
