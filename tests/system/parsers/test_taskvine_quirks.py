"""Each quirk sample gives the value in its note."""
import pytest
from pytest import approx

from support import invariants
from support.harness import picked


@pytest.fixture
def quirk(silo, samples):
    def load(name):
        result = silo.run("load", samples / "quirks" / f"taskvine-{name}")
        invariants.check_entities(silo)
        invariants.check_reports(silo)
        return result

    return load


def executions(silo):
    return {row["task"]: row["execution_s"] for row in silo.report("task_execution_time")}


def test_library_instances_are_counted_apart(silo, quirk):
    quirk("library-no-ready")
    assert picked(silo.summary(), "tasks", "succeeded", "failed_attempts", "library_tasks") == (
        3,
        3,
        0,
        2,
    )
    assert silo.value("SELECT outcome FROM run") == "succeeded"


def test_an_earlier_manager_in_debug_is_left_out_with_a_notice(silo, quirk):
    assert "debug also holds 1 other manager" in quirk("reused-folder").stderr
    summary = silo.summary()
    assert picked(summary, "tasks", "succeeded", "attempts", "workers") == (3, 3, 3, 1)
    assert summary["makespan_s"] == approx(0.621, abs=0.0005)


def test_running_is_only_the_dispatch(silo, quirk):
    quirk("running-is-dispatch")
    assert executions(silo) == approx({"1": 1.005}, abs=0.0005)
    assert silo.value("SELECT start_s - sent_s FROM attempt") == approx(3.010, abs=0.0005)
    assert silo.sql("SELECT (SELECT count(*) FROM task) AS tasks, count(*) FROM edge") == [(1, 0)]


def test_success_with_an_exit_code_is_a_failure(silo, quirk):
    quirk("success-nonzero-exit")
    assert picked(silo.summary(), "tasks", "succeeded", "failed") == (3, 1, 2)
    assert silo.sql("SELECT exit_code FROM attempt ORDER BY 1") == [(0,), (2,), (9,)]


def test_a_torn_line_is_rejected_and_its_task_left_open(silo, quirk):
    quirk("torn-line")
    assert picked(silo.summary(), "tasks", "succeeded", "unfinished", "state") == (
        2,
        1,
        1,
        "incomplete",
    )
    assert executions(silo) == {"1": 0.004439, "2": None}
    assert silo.value("SELECT count(*) FROM load_problem") == 1
    assert silo.report("task_concurrency")[-1]["retrieving"] == 1


def test_names_in_a_sandbox_do_not_merge_files(silo, quirk):
    quirk("transfer-sandbox-name")
    assert (
        silo.sql(
            """
        SELECT task.name, route, transfer.size_bytes FROM transfer JOIN task USING (run_id, task_id)
        ORDER BY 1, 2"""
        )
        == [
            ("1", "from_manager", 3000),
            ("1", "to_manager", 100),
            ("2", "from_manager", 500),
            ("2", "to_manager", 200),
        ]
    )
    assert silo.value("SELECT count(DISTINCT file_id) FROM transfer") == 4
    assert sorted(row["size_bytes"] for row in silo.report("file_sizes")) == [100, 200, 500, 3000]
    assert silo.value("SELECT count(*) FROM edge") == 0


def test_words_in_a_command_are_only_words(silo, quirk):
    quirk("words-in-command")
    assert silo.sql("SELECT name, category, state FROM task ORDER BY 1") == [
        ("1", "first pass", "succeeded"),
        ("2", "second pass", "succeeded"),
    ]
    assert [row["dependencies"] for row in silo.report("task_dependencies")] == [0, 1]
    assert [row["leave_reason"] for row in silo.report("worker_lifetime")] == ["released"]
    assert "now\necho worker removed\nhead" in silo.value(
        "SELECT command FROM task WHERE name = '1'"
    )
    assert silo.summary()["skipped_lines"] == 0


def test_a_start_of_zero_is_unknown(silo, quirk):
    quirk("zero-worker-start")
    assert executions(silo) == {
        "1": approx(0.519, abs=0.0005),
        "2": None,
        "3": approx(0.506, abs=0.0005),
    }
    assert silo.summary()["makespan_s"] < 2
