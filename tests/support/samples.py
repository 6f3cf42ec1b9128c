"""Where logs are, and ways to copy and alter them."""
import csv
import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.harness import ROOT

SHARED = Path(os.environ.get("RUNSILO_SHARED", ROOT.parent / "shared"))
WITHOUT_SAMPLES = "no sample logs beside the checkout: set RUNSILO_SHARED to where they are"
EXAMPLES = ROOT / "examples"
DATA = ROOT / "tests" / "data"
TINY = DATA / "taskvine" / "tiny"
TINY_DAG = DATA / "dagman" / "tiny"
TINY_SPARK = DATA / "spark" / "tiny" / "app-1"
TINY_FLINK = DATA / "flink" / "tiny" / "job"
RELAY = DATA / "chrome" / "relay" / "relay.json"
LOOP = DATA / "chrome" / "loop" / "loop.json"
TINY_KEPLER = DATA / "kepler" / "tiny" / "tiny.sql"
FAULTS = DATA / "faults"
ASSORTED = DATA / "taskvine" / "assorted"

# Stands for the cases of a test that takes its list of cases from the samples, if there are none.
NO_SAMPLES = pytest.param(
    None,
    marks=pytest.mark.skip(f"{WITHOUT_SAMPLES}; this one test stands for a case for each sample"),
)


def unpack(archive, into):
    """Unpacks NAME.tar.zst and returns the folder NAME."""
    into.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "--zstd", "-xf", archive, "-C", into], check=True)
    return into / archive.name.replace(".tar.zst", "")


def read_csv(path):
    """The rows of a CSV file, or of its .zst if that is all there is."""
    if path.exists():
        text = path.read_text()
    else:
        text = subprocess.check_output(["zstd", "-dc", f"{path}.zst"], text=True)
    return list(csv.DictReader(io.StringIO(text)))


def write(folder, files):
    """Writes {name: text} under a folder."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def copy_without(run, to, *patterns):
    return Path(shutil.copytree(run, to, symlinks=True, ignore=shutil.ignore_patterns(*patterns)))


def copy_vine_run(run, to, keep=("transactions", "debug", "taskgraph"), **edits):
    """Copies some of a TaskVine run's logs. An edit maps a log's text to the copy's."""
    (to / "vine-logs").mkdir(parents=True, exist_ok=True)
    for name in keep:
        source, target = run / "vine-logs" / name, to / "vine-logs" / name
        if name in edits:
            edited = edits[name](source.read_text())
            target.write_bytes(edited if isinstance(edited, bytes) else edited.encode())
        else:
            shutil.copyfile(source, target)
    return to


def first_lines(count):
    return lambda text: "".join(text.splitlines(keepends=True)[:count])


def write_vine_chain(folder, tasks, pid=1):
    """A finished TaskVine run in which each task reads the file of the one before."""
    start = 1_700_000_000_000_000
    records = [(0, f"MANAGER {pid} START 0"), (1, "WORKER worker-w CONNECTION 10.0.0.1:1")]
    graph = ["# taskvine taskgraph version 2"]
    for n in range(1, tasks + 1):
        at = n * 100
        times = [f"{(start + at + step) / 1e6:.6f}" for step in (20, 30)]
        ran = f'{{"time_worker_start":[{times[0]},"s"],"time_worker_end":[{times[1]},"s"]}}'
        records += [
            (at, f"TASK {n} READY link FIRST_RESOURCES 1 {{}}"),
            (at + 10, f"TASK {n} RUNNING worker-w FIRST_RESOURCES {{}}"),
            (at + 35, f"WORKER worker-w CACHE_UPDATE temp-rnd-{n} 10 10 {start + at + 20}"),
            (at + 40, f"TASK {n} WAITING_RETRIEVAL worker-w "),
            (at + 50, f"TASK {n} RETRIEVED SUCCESS 0 {{}} {ran}"),
            (at + 60, f"TASK {n} DONE SUCCESS 0 "),
        ]
        graph.append(f'TASK T{n} "link" INPUTS temp-rnd-{n - 1} OUTPUTS temp-rnd-{n}')
    records.append((tasks * 100 + 100, f"MANAGER {pid} END 0"))

    logs = folder / "vine-logs"
    logs.mkdir(parents=True, exist_ok=True)
    (logs / "transactions").write_text("".join(f"{start + t} {pid} {r}\n" for t, r in records))
    (logs / "taskgraph").write_text("\n".join(graph) + "\n")
    return folder
