"""Finding runs in paths, and what a second load of one does."""
import os
import shutil
import signal
import tarfile
import zipfile

import pytest

from support import invariants
from support.harness import finish, picked, wait_until
from support.samples import EXAMPLES, TINY, copy_vine_run, first_lines, write_vine_chain


def short_copy(folder):
    return copy_vine_run(TINY, folder, ["transactions"], transactions=first_lines(20))


def test_a_vine_run_info_folder(silo, tmp_path):
    info = tmp_path / "vine-run-info"
    copy_vine_run(TINY, info / "z-first")
    (info / "most-recent").symlink_to(info / "z-first")
    (info / "loop").symlink_to(info)
    # Logs that tasks took as input are not runs of this folder.
    write_vine_chain(info / "vine-cache" / "input", 1, pid=2)
    write_vine_chain(info / "z-first" / "staging" / "input", 1, pid=3)
    result = silo.run("load", info, "--format", "csv")
    assert (result.stdout, result.stderr) == ("id,name,action\n1,z-first,loaded\n", "")
    assert silo.load(info / "most-recent") == [("z-first", "unchanged")]


@pytest.mark.parametrize("path", [".", "vine-logs", "vine-logs/", "vine-logs/debug", "../tiny"])
def test_any_way_to_name_a_run_loads_all_of_it(silo, path):
    assert silo.load(path, cwd=TINY) == [("tiny", "loaded")]
    assert silo.sql("SELECT source, notes FROM run") == [(str(TINY), {})]


def test_a_runs_files_named_one_by_one_are_one_run(silo):
    assert silo.load(*sorted((TINY / "vine-logs").iterdir())) == [("tiny", "loaded")]


def test_a_renamed_log_is_known_by_its_content(silo, tmp_path):
    shutil.copy(TINY / "vine-logs" / "transactions", tmp_path / "monday.log")
    assert silo.load(tmp_path) == [("monday", "loaded")]


def test_archives_also_inside_archives(silo, tmp_path):
    with zipfile.ZipFile(tmp_path / "é run.zip", "w") as archive:
        for log in (TINY / "vine-logs").iterdir():
            archive.write(log, f"vine-logs/{log.name}")
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        archive.add(tmp_path / "é run.zip", "batch/é run.zip")
        archive.add(EXAMPLES / "diamond.tar.zst", "batch/diamond.tar.zst")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    assert silo.but(TMPDIR=str(scratch)).load(tmp_path / "all.tgz") == [
        ("diamond", "loaded"),
        ("é run", "loaded"),
    ]
    assert silo.summary("é run")["attempts"] == 6
    assert list(scratch.iterdir()) == []


def test_an_archive_cannot_write_outside_its_folder(silo, tmp_path):
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:
        archive.add(TINY / "vine-logs" / "transactions", "../transactions")
    result = silo.but(TMPDIR=str(tmp_path)).run("load", tmp_path / "bad.tar", status=1)
    assert "its member ../transactions points outside the archive" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.tar"]


def test_what_holds_no_run_is_counted(silo, tmp_path):
    copy_vine_run(TINY, tmp_path / "run")
    (tmp_path / "notes.txt").write_text("# not a log\n")
    (tmp_path / "debug").write_text("not TaskVine's\n")
    with tarfile.open(tmp_path / "data.tar", "w") as archive:
        archive.add(tmp_path / "notes.txt", "a.txt")
        archive.add(tmp_path / "notes.txt", "b.txt")
    assert silo.run("load", tmp_path).stderr == "runsilo: passed over 3 files with no run in them\n"


def test_nothing_to_load_says_what_was_looked_for(silo, tmp_path):
    result = silo.run("load", tmp_path, status=1)
    assert f"error: nothing to load in {tmp_path}" in result.stderr
    assert "looked for TaskVine logs: vine-logs/transactions, debug or taskgraph" in result.stderr


def test_paths_that_fail_do_not_stop_the_others(silo, tmp_path):
    cut = tmp_path / "cut.tar.zst"
    cut.write_bytes((EXAMPLES / "mapreduce.tar.zst").read_bytes()[:50000])
    result = silo.run("load", tmp_path / "absent", cut, TINY, status=1)
    assert f"cannot read {tmp_path}/absent: No such file or directory" in result.stderr
    assert f"cannot unpack {cut}" in result.stderr
    assert silo.sql("SELECT name FROM run") == [("tiny",)]


def test_the_same_run_again_changes_nothing(silo, tmp_path):
    silo.load(TINY)
    before = silo.sql("SELECT xmin::text, * FROM run")
    assert silo.load(copy_vine_run(TINY, tmp_path / "moved")) == [("tiny", "unchanged")]
    assert silo.sql("SELECT xmin::text, * FROM run") == before
    assert silo.load(TINY, "--tag", "a=1") == [("tiny", "tagged")]


def test_a_grown_run_is_replaced_and_keeps_its_id_and_tags(silo, tmp_path):
    silo.load(short_copy(tmp_path / "early"), "--tag", "site=lab")
    assert silo.summary()["state"] == "incomplete"
    assert silo.load(TINY) == [("early", "replaced")]
    assert silo.sql("SELECT run_id, state, tags, notes FROM run") == [
        (1, "complete", {"site": "lab"}, {})
    ]
    assert silo.summary()["attempts"] == 6
    invariants.check_entities(silo)


def test_a_shorter_copy_never_replaces_a_longer(silo, tmp_path):
    silo.load(TINY)
    result = silo.run("load", short_copy(tmp_path), "--format", "csv")
    assert "1,tiny,kept" in result.stdout and "is a shorter copy" in result.stderr
    assert silo.summary()["state"] == "complete"


def test_a_new_name_makes_a_separate_run(silo):
    assert silo.load(TINY) + silo.load(TINY, "--name", "again") + silo.load(
        TINY, "--name", "again"
    ) == [("tiny", "loaded"), ("again", "loaded"), ("again", "unchanged")]
    assert silo.load(TINY, "--name", "tiny") == [("tiny", "unchanged")]


def test_a_taken_name_gets_a_suffix(silo, tmp_path):
    runs = [write_vine_chain(tmp_path / str(pid) / "run", 1, pid) for pid in (1, 2, 3)]
    result = silo.run("load", *runs)
    assert f"another run is named run, so {runs[2]} is loaded as run-3" in result.stderr
    assert silo.load(*runs) == [(name, "unchanged") for name in ("run", "run-2", "run-3")]


def test_a_replacement_that_fails_leaves_the_earlier_copy(silo, tmp_path):
    silo.load(short_copy(tmp_path / "early"))
    before = silo.sql("SELECT * FROM event ORDER BY id")
    damaged = copy_vine_run(TINY, tmp_path / "late", transactions=lambda text: text + "junk\n")
    result = silo.run("load", damaged, "--strict", status=1)
    assert "1 line could not be read, which --strict does not allow" in result.stderr
    assert silo.sql("SELECT * FROM event ORDER BY id") == before


def test_a_dry_run_needs_no_database(silo):
    [(name, action)] = silo.but(RUNSILO_DB="host=/nonexistent").load(TINY, "--dry-run")
    assert name == "tiny" and action.startswith("not stored: taskvine")


def test_tags_from_paths_sort_as_numbers(silo, tmp_path):
    for pid, name in enumerate(["w16_rep1", "w2_rep10", "w08_rep2", "other"], 1):
        write_vine_chain(tmp_path / "w99_rep0" / name, 1, pid)
    write_vine_chain(tmp_path / "unmatched", 1, 9)
    result = silo.run(
        "load", tmp_path, "--tag-from", r"w(?<workers>\d+)_rep(?<rep>\d+)", "--tag", "a=b"
    )
    assert f"--tag-from does not match {tmp_path}/unmatched" in result.stderr
    assert [picked(row, "name", "tags") for row in silo.rows("runs", "--sort", "tag:workers")] == [
        ("w2_rep10", {"workers": 2, "rep": 10, "a": "b"}),
        ("w08_rep2", {"workers": "08", "rep": 2, "a": "b"}),
        ("w16_rep1", {"workers": 16, "rep": 1, "a": "b"}),
        ("other", {"workers": 99, "rep": 0, "a": "b"}),
        ("unmatched", {"a": "b"}),
    ]
    assert silo.sql("SELECT tags -> 'rep' FROM run WHERE tags ? 'rep' ORDER BY 1") == [
        (0,),
        (1,),
        (2,),
        (10,),
    ]
    assert [row["name"] for row in silo.rows("runs", "tag:workers=8")] == ["w08_rep2"]


def test_rebuild_derives_the_same_entities_without_the_logs(silo, tmp_path):
    silo.load(copy_vine_run(TINY, tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    before = silo.all_reports("*")
    silo.run("sql", "DELETE FROM edge; UPDATE attempt SET end_s = 0; UPDATE run SET makespan_s = 0")
    assert silo.rows("db", "rebuild") == [{"id": 1, "name": "gone", "action": "rebuilt"}]
    assert silo.all_reports("*") == before


def test_ctrl_c_leaves_no_rows_and_no_temporary_files(silo, tmp_path):
    with silo.connection() as blocker:
        blocker.cursor().execute("LOCK TABLE attempt")
        load = silo.but(TMPDIR=str(tmp_path)).start("load", EXAMPLES / "diamond.tar.zst")
        wait_until(lambda: silo.value("SELECT count(*) FROM pg_locks WHERE NOT granted") == 1)
        assert len(os.listdir(tmp_path)) == 1
        load.send_signal(signal.SIGINT)
        finish(load, -signal.SIGINT)
    assert os.listdir(tmp_path) == []
    assert silo.value("SELECT count(*) FROM event") == 0
