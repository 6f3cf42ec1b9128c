"""Runs each fuzz target, after its inputs in found/, which once broke it.

Usage: run.py BUILD SECONDS [TARGET]...
"""
import gzip
import io
import lzma
import os
import random
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import calls, engines, traces
from support.harness import ROOT
from support.samples import DATA, EXAMPLES, FAULTS, TINY, TINY_DAG, TINY_SPARK

FOUND = Path(__file__).parent / "found"
JSON_EVENT = '{"EventTypeNumber": 0, "Cluster": 1, "Proc": 0, "EventTime": "2026-07-01T10:00:00"}\n'
XML_EVENT = """<c>
    <a n="EventTypeNumber"><i>5</i></a><a n="Cluster"><i>1</i></a><a n="Proc"><i>0</i></a>
    <a n="EventTime"><s>2026-07-01T10:00:00</s></a><a n="TerminatedNormally"><b v="t"/></a>
</c>
"""
PARSL_LOG = "".join(
    f"170000000{at} 2023-11-14 22:13:2{at} P-1 T-1 parsl.x:1 f INFO: {message}\n"
    for at, message in enumerate(
        [
            "Run id is: abc",
            "Task 0 submitted for App fit, not waiting on any dependency",
            "Task 1 submitted for App sum, waiting on task 0",
            "Parsl task 0 try 0 launched on executor htex with executor id 1",
            "Task 0 try 0 failed",
            "Task 0 completed (launched -> exec_done)",
            "DFK cleanup complete",
        ]
    )
)


def packed(files):
    return b"".join(
        b"\n@@@@%s\n%s" % (name.encode(), own if isinstance(own, bytes) else own.encode())
        for name, own in files.items()
    )


def folder(path):
    files = [each for each in sorted(path.rglob("*")) if each.is_file() and each.suffix != ".md"]
    return packed({str(each.relative_to(path)): each.read_bytes() for each in files})


def lone(*paths):
    return [packed({path.name: path.read_bytes()}) for path in paths]


def written_by(engine):
    with tempfile.TemporaryDirectory() as scratch:
        engine(Path(scratch) / "runinfo", engines.generate(1)[:4])
        return folder(Path(scratch))


def field(number, value):
    """Of a protocol buffer, where all is below 128."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value)]) + value


def xplane():
    event = field(4, field(1, 1) + field(2, 5) + field(3, 9))
    line = field(3, field(1, 1) + field(2, b"thread") + field(3, 7) + event)
    name = field(4, field(1, 1) + field(2, field(1, 1) + field(2, b"op")))
    return field(1, field(2, b"/host:CPU") + line + name)


def compressed(log):
    size, tar, zipped = len(log), io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        member = tarfile.TarInfo("run/app-1")
        member.size = size
        archive.addfile(member, io.BytesIO(log))
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("run/app-1", log)
    return {
        "gz": gzip.compress(log),
        "xz": lzma.compress(log, preset=0),
        "zstd": subprocess.check_output(["zstd", "-c"], input=log),
        "lz4": b"LZ4Block\x16" + struct.pack("<III", size, size, 0) + log,
        "lzf": b"ZV\0" + struct.pack(">H", size) + log + b"ZV\1\0\5\0\7\1ab\x60\1",
        "snappy": b"\x82SNAPPY\0" + struct.pack(">III", 1, 1, 4) + b"\2\4{}",
        "tar": tar.getvalue()[:4096],
        "zip": zipped.getvalue(),
    }


def seeds(runsilo):
    def parsed(path):
        return subprocess.check_output([runsilo, "parse", path], stderr=subprocess.DEVNULL)

    marks = calls.simulate(2, 2)[0]
    profile = "2 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls\n"
    profile += '"main" 1 1 5 9 0 GROUP="A"\n"main => f" 1 0 4 4 0 GROUP="B"\n0 aggregates\n'
    profile += '1 userevents\n# eventname numevents max min mean sumsqr\n"heap" 2 3 1 2 10\n'
    trace = traces.records_of(*traces.random_trace(random.Random(1))[:2], 0)
    formats = [*ROOT.glob("formats/*.yaml"), EXAMPLES / "formats" / "render.yaml"]
    logs = [
        EXAMPLES / "analysis.mf.makeflowlog",
        DATA / "nextflow" / "trace.txt",
        EXAMPLES / "sacct.txt",
        EXAMPLES / "formats" / "render.log",
    ]
    spark = b"".join(TINY_SPARK.read_bytes().splitlines(keepends=True)[:2])
    splices = "SPLICE s in.dag\nINCLUDE in.dag\nSUBDAG EXTERNAL d in.dag\nPARENT s CHILD a d\n"
    return {
        "taskvine": [folder(TINY), folder(FAULTS / "taskvine-early-transactions")],
        "dagman": [
            folder(TINY_DAG),
            packed({"a.dag": splices, "in.dag": "JOB a a.sub\n"}),
            *map(folder, FAULTS.glob("htcondor-*/run")),
            packed({"a.log": XML_EVENT, "b.log": JSON_EVENT}),
        ],
        "netlogger": [
            packed({"run.bp": parsed(TINY)[:9000]}),
            packed({"a.bp": "ts=1.5 event=job.start job.id=1\nts=2 event=job.end job.id=1\n"}),
            *lone(TINY_DAG / "tiny-0.static.bp"),
        ],
        "spark": [*lone(TINY_SPARK), folder(FAULTS / "spark-missing-part")],
        "parsl": [packed({"runinfo/000/parsl.log": PARSL_LOG}), written_by(engines.parsl)],
        "snakemake": [written_by(engines.snakemake)],
        "workqueue": [written_by(engines.workqueue)],
        "flink": lone(DATA / "flink" / "tiny" / "job"),
        "chrome": lone(*DATA.glob("chrome/*/*.json"), *FAULTS.glob("chrome-*/*.json")),
        "xplane": [packed({"a.xplane.pb": xplane()})],
        "snailtrail": [packed({"a.msgpack": traces.pack(trace)})],
        "tau": [packed(calls.tau(marks)), packed({"profile.0.0.0": profile})],
        "kepler": lone(DATA / "kepler" / "tiny" / "tiny.sql", *DATA.glob("kepler/dumps/*")),
        "wfformat": lone(
            DATA / "wfformat" / "tiny.json", FAULTS / "wfformat-old-version" / "old.json"
        ),
        "tables": lone(*logs[:3], *FAULTS.glob("slurm-*/*"), *FAULTS.glob("nextflow-*/*")),
        "formats": [
            packed({"own.yaml": own.read_bytes(), "log": log.read_bytes()[:1500]})
            for own, log in zip(sorted(formats[:3]) + formats[3:], logs)
        ],
        "decoders": [packed({f"app-1.{end}": own}) for end, own in compressed(spark).items()],
        "queries": [path.read_bytes()[:2500] for path in ROOT.glob("queries/[ad]*/*")],
        "nl_dbquery": [
            (EXAMPLES / "netlogger" / "dagman_queries.conf").read_bytes(),
            b"3 days ago",
        ],
        "requests": [
            b"token=secret&p=a%3Db\n[::1]:9\nhttp://localhost:9\nBearer x\nrunsilo=secret"
        ],
    }


def fuzz(build, seconds, target, inputs):
    """False if it broke."""
    corpus = build / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, own in enumerate(inputs):
        (corpus / f"seed{number}").write_bytes(own)
    found = [str(path) for path in FOUND.glob(target)]
    with tempfile.TemporaryDirectory(
        dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    ) as scratch:
        environment = {"RUNSILO_FUZZ": target, "RUNSILO_FUZZ_FOLDER": f"{scratch}/in"}
        result = subprocess.run(
            [build / "fuzzer", f"-max_total_time={seconds}", "-timeout=20", "-max_len=30000"]
            + [f"-artifact_prefix={build}/{target}-", corpus, *found],
            env={**os.environ, **environment, "TMPDIR": scratch, "RUNSILO_BPLS": "/nonexistent"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    lines = [line for line in result.stderr.splitlines() if not line.startswith(("#", '"'))]
    print(f"{target}: " + ("\n".join(lines[-45:]) if result.returncode else lines[-1]), flush=True)
    return result.returncode == 0


def main(build, seconds, *targets):
    inputs = seeds(Path(build).parent / "runsilo")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [
            pool.submit(fuzz, Path(build), seconds, name, inputs[name])
            for name in targets or inputs
        ]
    if not all(run.result() for run in runs):
        sys.exit(f"Fix what broke, and copy its input from {build} to {FOUND}/TARGET/.")


if __name__ == "__main__":
    main(*sys.argv[1:])
