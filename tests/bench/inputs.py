"""Sample logs, and larger ones that are generated."""
import os
import subprocess
from pathlib import Path
from typing import Optional

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = Path(os.environ.get("RUNSILO_SHARED", ROOT.parent / "shared")) / "samples"

TASKVINE_REPORTS = """task_execution_details task_concurrency task_execution_time task_response_time
    task_retrieval_time task_completion_percentiles task_dependencies task_dependents task_subgraphs
    worker_storage_consumption worker_concurrency worker_incoming_transfers
    worker_outgoing_transfers worker_executing_tasks worker_waiting_retrieval_tasks worker_lifetime
    file_sizes file_concurrent_replicas file_retention_time file_transferred_size
    file_created_size""".split()


def unpack(archive: Path, into: Path) -> Path:
    subprocess.run(["tar", "--zstd", "-xf", archive, "-C", into], check=True)
    return into / archive.name.replace(".tar.zst", "")


def is_there(path: Path) -> bool:
    if not path.exists():
        print(f"{path.name}: skipped, since {path} is not there (see RUNSILO_SHARED)")
    return path.exists()


def sample(name: str, into: Path) -> Optional[Path]:
    archive = SAMPLES / f"{name}.tar.zst"
    return unpack(archive, into) if is_there(archive) else None


def write_partition(folder: Path, jobs: int, start: int, record: str) -> None:
    """A binary tree of jobs, each submitted 12 s after its parent ends."""
    states = [(0, "SUBMIT"), (1, "EXECUTE"), (8, "JOB_TERMINATED"), (8, "JOB_SUCCESS")]
    states += [
        (8, "POST_SCRIPT_STARTED"),
        (9, "POST_SCRIPT_TERMINATED"),
        (9, "POST_SCRIPT_SUCCESS"),
    ]
    dag, log = [], [(start, "INTERNAL *** DAGMAN_STARTED 1.0 ***")]
    folder.mkdir(parents=True)
    for n in range(1, jobs + 1):
        name = f"synth_ID{n:06}"
        dag += [f"JOB {name} {name}.sub", f"SCRIPT POST {name} check"]
        dag += [f"PARENT synth_ID{n // 2:06} CHILD {name}"] if n > 1 else []
        for after, state in states:
            job = "0" if state == "JOB_SUCCESS" else f"{n + 1}.0"
            log.append((start + 20 * n.bit_length() + after, f"{name} {state} {job} pool -"))
        (folder / f"{name}.out.000").write_text(record)
    log.sort(key=lambda line: line[0])
    log.append((log[-1][0] + 1, "INTERNAL *** DAGMAN_FINISHED 0 ***"))
    (folder / f"{folder.name}.dag").write_text("\n".join(dag) + "\n")
    (folder / "jobstate.log").write_text("".join(f"{time} {text}\n" for time, text in log))


def submit_tree(scratch: Path, jobs: int, partitions: int) -> Path:
    """Every job has a copy of one real XML record."""
    example = unpack(ROOT / "examples" / "partitions.tar.zst", scratch)
    record = (example / "PID1" / "zip_ID000008.out.000").read_text()
    tree = scratch / f"tree{partitions}"
    for n in range(partitions):
        share = jobs // partitions + (n < jobs % partitions)
        write_partition(tree / f"PID{n + 1}", share, 1_700_000_000 + n, record)
    return tree
