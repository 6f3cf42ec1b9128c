"""A Citus coordinator and two workers on loopback."""
import contextlib
import itertools
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import psycopg2
import pytest

from support.harness import Runsilo
from support.web import free_port

BIN = Path(
    os.environ.get("RUNSILO_PG_BIN") or subprocess.getoutput("pg_config --bindir 2>/dev/null")
)


def is_installed():
    share = subprocess.getoutput(f"'{BIN}/pg_config' --sharedir")
    return (Path(share) / "extension" / "citus.control").exists()


class Node:
    def __init__(self, folder, password):
        self.folder, self.password, self.port = folder, password, free_port()
        self.call("initdb", "-U", "admin", "-A", "scram-sha-256", "--pwfile", "password", "-N")
        with (folder / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\n"
                "shared_preload_libraries = citus\ncitus.enable_statistics_collection = off\n"
                "citus.shard_count = 8\nfsync = off\n"
            )
        self.start()

    def call(self, program, *arguments):
        account = dict(user="nobody", extra_groups=[]) if os.geteuid() == 0 else {}
        environment = {"HOME": self.folder, "PGPASSWORD": self.password, "LC_ALL": "C.UTF-8"}
        subprocess.run(
            [BIN / program, "-D", self.folder, *arguments],
            check=True,
            cwd=self.folder.parent,
            env=environment,
            stdout=subprocess.DEVNULL,
            **account,
        )

    def start(self):
        self.call("pg_ctl", "-l", f"{self.folder}.log", "start")

    def stop(self):
        self.call("pg_ctl", "-m", "immediate", "stop")

    def url_of(self, database):
        return f"postgresql://admin@127.0.0.1:{self.port}/{database}?password={self.password}"

    def execute(self, statement, database="postgres"):
        with contextlib.closing(psycopg2.connect(self.url_of(database))) as connection:
            connection.autocommit = True
            connection.cursor().execute(statement)


class CitusCluster:
    """Like harness.Cluster. A distributed database is slow to make, so each is used again."""

    def __init__(self, home):
        password = secrets.token_hex(12)
        (home / "password").write_text(password)
        if os.geteuid() == 0:
            shutil.chown(home, "nobody")
        self.nodes = [Node(home / name, password) for name in ("coordinator", "one", "two")]
        self.coordinator, *self.workers = self.nodes
        self.execute = self.coordinator.execute
        self.numbers = itertools.count()
        self.spare = []

    def new_database(self):
        """The name of one that has Citus and its workers, and no warehouse."""
        name = f"test_{next(self.numbers)}"
        for node in self.nodes:
            node.execute(f"CREATE DATABASE {name}")
            node.execute("CREATE EXTENSION citus", name)
        self.execute(f"SELECT citus_set_coordinator_host('127.0.0.1', {self.nodes[0].port})", name)
        for worker in self.workers:
            self.execute(f"SELECT citus_add_node('127.0.0.1', {worker.port})", name)
        return name

    @contextlib.contextmanager
    def database(self, options=None):
        if options is not None:
            pytest.skip("it needs a database that is not distributed")
        name = self.spare.pop() if self.spare else self.new_database()
        silo = Runsilo(RUNSILO_DB=self.coordinator.url_of(name))
        silo.run("db", "distribute")
        yield silo.url
        tables = ", ".join(table for (table,) in silo.sql("SELECT name FROM run_tables()"))
        self.execute(f"TRUNCATE run, {tables}; SELECT setval('run_id_seq', 1, FALSE)", name)
        self.spare.append(name)

    def stop(self):
        for node in self.nodes:
            node.stop()
