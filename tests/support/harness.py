"""Runs the real binary against a real PostgreSQL."""
import contextlib
import csv
import io
import itertools
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg2

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("RUNSILO", ROOT / "build" / "runsilo")).resolve()

# A sanitizer's finding must not be taken for the status 1 that a test expects.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}

STARTED = []

csv.field_size_limit(1 << 30)

ACROSS_RUNS = ("across", "compare")
REPORT_FILES = sorted(
    path for path in ROOT.glob("queries/*/*.sql") if path.parent.name not in ("findings", "details")
)


class Runsilo:
    def __init__(self, **environment):
        self.environment = environment
        self.url = environment.get("RUNSILO_DB")

    def but(self, **environment):
        return Runsilo(**{**self.environment, **environment})

    def as_role(self, role):
        return self.but(RUNSILO_DB=f"{self.url}&user={role}")

    def start(self, *arguments, prefix=(), binary=BINARY, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [*prefix, binary, *map(str, arguments)],
            env={**os.environ, **SANITIZER_OPTIONS, **self.environment},
            encoding="utf-8",
            **{**pipes, **options},
        )
        STARTED.append(process)
        return process

    def run(self, *arguments, status=0, **options):
        return finish(self.start(*arguments, **options), status)

    def rows(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def load(self, *arguments, **options):
        """The rows that load prints, as (name, action)."""
        return [(row["name"], row["action"]) for row in self.rows("load", *arguments, **options)]

    def report(self, name, run=None, **params):
        options = [f"-p{key}={value}" for key, value in params.items()]
        return self.rows("report", name, *(["--run", run] if run else []), *options)

    def columns(self, name, *keys, run=None):
        """Some columns of a report, as tuples."""
        return [picked(row, *keys) for row in self.report(name, run)]

    def summary(self, run=None):
        return self.report("summary", run)[0]

    def sql(self, query):
        """Rows as tuples. The columns' names must differ."""
        return [tuple(row.values()) for row in self.rows("sql", query)]

    def value(self, query):
        return self.sql(query)[0][0]

    def report_names(self):
        """Of those on one run."""
        return [row["name"] for row in self.rows("report") if row["topic"] not in ACROSS_RUNS]

    def all_reports(self, run):
        """The rows of each report on a run, as text. One command is quicker than one for each."""
        with tempfile.TemporaryDirectory() as folder:
            self.run("export", run, "--to", "csv", "-o", folder)
            return {
                path.stem: list(csv.DictReader(io.StringIO(path.read_text())))
                for path in Path(folder).iterdir()
            }

    @contextlib.contextmanager
    def connection(self):
        with contextlib.closing(psycopg2.connect(self.url)) as connection:
            yield connection


def finish(process, status=0):
    stdout, stderr = process.communicate(timeout=300)
    assert status is None or process.returncode == status, f"{process.args}: {stderr}"
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def waiting(silo):
    """The number of sessions that wait for a lock."""
    return silo.value("SELECT count(*) FROM pg_locks WHERE NOT granted")


@contextlib.contextmanager
def holding(silo, statement):
    with silo.connection() as connection:
        connection.cursor().execute(statement)
        yield


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it did not happen within a minute"
        time.sleep(0.02)


def picked(row, *keys):
    return tuple(row[key] for key in keys)


class Cluster:
    """An embedded cluster, whose own database is the template of those that tests use."""

    def __init__(self, home):
        self.owner = Runsilo(RUNSILO_HOME=str(home))
        self.url = self.owner.run("db", "url").stdout.strip()
        self.numbers = itertools.count()
        self.admin = psycopg2.connect(self.url_of("postgres"))
        self.admin.autocommit = True
        for setting in ("fsync", "autovacuum"):
            self.execute(f"ALTER SYSTEM SET {setting} = off")
        self.execute("SELECT pg_reload_conf()")

    def url_of(self, database):
        return self.url.replace("///runsilo?", f"///{database}?")

    def execute(self, statement):
        self.admin.cursor().execute(statement)

    @contextlib.contextmanager
    def database(self, options="TEMPLATE runsilo"):
        name = f"test_{next(self.numbers)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        yield self.url_of(name)
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def stop(self):
        self.admin.close()
        self.owner.run("db", "stop")
