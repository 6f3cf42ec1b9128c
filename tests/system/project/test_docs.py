"""Runs the commands that the docs show, among logs with the names that they use."""
import os
import re
import shlex
import shutil
import subprocess

import pytest

from support import calls
from support.harness import BINARY, ROOT, SANITIZER_OPTIONS, Runsilo
from support.samples import EXAMPLES, RELAY, TINY, TINY_DAG, TINY_KEPLER, TINY_SPARK
from support.samples import unpack, write, write_vine_chain
from support.web import free_port

PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if "```sh" in page.read_text() and page.name != "install.md"  # tests/install runs that
]
COMPAT = ("nl_parser", "nl_loader", "nl_dbquery", "vine_parse", "vine_report")

# What needs another server is run against one by the tests of its topic.
ELSEWHERE = re.compile(r"^(make |psql |curl )|postgresql://")
ENDLESS = re.compile(r"runsilo serve|^vine_report")

ONE_JOB = """1700000000 INTERNAL *** DAGMAN_STARTED 1.0 ***
1700000001 a SUBMIT 2.0 pool -
1700000002 a EXECUTE 2.0 pool -
1700000003 a JOB_TERMINATED 2.0 pool -
1700000003 a JOB_SUCCESS 0 pool -
1700000004 INTERNAL *** DAGMAN_FINISHED 0 ***
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    desk = tmp_path_factory.mktemp("desk")
    marks = calls.simulate(2, 20)[0]
    for folder in ("bin", "build", "vine-run-info", "submit", "spark-events"):
        (desk / folder).mkdir()
    for name in ("bin/runsilo", "build/runsilo", *(f"bin/{name}" for name in COMPAT)):
        (desk / name).symlink_to(BINARY)
    links = {
        "examples": EXAMPLES,
        "trace.json": RELAY,
        "provenance.sql": TINY_KEPLER,
        "spark-events/app-1": TINY_SPARK,
        "dagman_queries.conf": EXAMPLES / "netlogger" / "dagman_queries.conf",
    }
    for name, original in links.items():
        (shutil.copytree if original.is_dir() else shutil.copy)(original, desk / name)
    unpack(EXAMPLES / "partitions.tar.zst", desk).joinpath("PID1").rename(desk / "PID1")
    shutil.copytree(TINY_DAG, desk / "submit" / "run0001")
    write(desk / "submit" / "run0002", {"a.dag": "JOB a a.sub\n", "jobstate.log": ONE_JOB})
    shutil.copytree(TINY, desk / "vine-run-info" / "baseline")
    (desk / "vine-run-info" / "most-recent").symlink_to("baseline")
    chains = ["vine-run-info/exp1", "sweep/w2_rep1", "sweep/w4_rep1"]
    for pid, name in enumerate([*chains, "nightly/nightly-0411", "nightly/nightly-0412"], 1):
        write_vine_chain(desk / name, 3, pid)
    write(desk / "tau-output", calls.tau(marks))
    write(desk / "mine", {"slow.sql": blocks(ROOT / "docs" / "guides" / "queries.md", "sql")[0]})
    write(desk, {"calls.json": calls.chrome(marks), "solver": "#!/bin/sh\ncat calls.json\n"})
    (desk / "solver").chmod(0o755)
    (desk / "all.bp").write_text("ts=2026-01-01T00:00:00Z event=job.start job.id=1\n")
    return desk


@pytest.fixture(scope="module")
def demo(tmp_path_factory, desk):
    """The examples and a few more, in an embedded database. Each page goes on from the last."""
    silo = Runsilo(RUNSILO_HOME=str(tmp_path_factory.mktemp("home")))
    silo.load(EXAMPLES, desk / "nightly")
    yield silo
    silo.run("db", "stop")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_of(page, desk, demo):
    environment = {**os.environ, **SANITIZER_OPTIONS, **demo.environment}
    environment["PATH"] = f"{desk / 'bin'}:{environment['PATH']}"
    for line in "".join(blocks(page, "sh")).splitlines():
        if ELSEWHERE.search(line):
            continue
        line = line.replace(":5433", f":{free_port()}").replace("'sweep/*'", "'w*'")
        options = dict(cwd=desk, env=environment, text=True, stdin=subprocess.DEVNULL)
        if ENDLESS.search(line):
            command = [*shlex.split(line, comments=True), "--port", "0"]
            if "vine_report" in line:
                command += ["--host", "127.0.0.1"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as server:
                printed = server.stdout.readline()
                server.terminate()
            assert "http://" in printed, line
        else:
            command = ["bash", "-o", "pipefail", "-c", line]
            result = subprocess.run(command, capture_output=True, timeout=60, **options)
            assert result.returncode == 0, f"{line}\n{result.stderr}"


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_parser_of_the_docs(silo, tmp_path):
    listing = (ROOT / "parsers" / "discover" / "parsers.c").read_text()
    listing = listing.replace("&kepler_parser,", "&kepler_parser, &steps_parser,", 1)
    source = blocks(ROOT / "docs" / "guides" / "parsers.md", "c")[0]
    write(tmp_path, {"steps.c": source, "list.c": f'#include "steps.c"\n{listing}'})
    objects = f"$(filter-out %/discover/parsers.o,$(OBJECTS)) {tmp_path}/list.c"
    rule = f"{tmp_path}/runsilo: {objects}\n\t$(LINK) $(COMPILE_FLAGS) -Werror"
    build = f"BUILD={os.path.relpath(BINARY.parent, ROOT)}"
    subprocess.run(
        ["make", "-s", "-f", "Makefile", "-f", "-", build, tmp_path / "runsilo"],
        input=rule,
        text=True,
        cwd=ROOT,
        check=True,
    )
    write(tmp_path, {"a.steps": "build 1700000000.5 12.25\ntest 1700000013 1\nnonsense\n"})
    told = silo.run("load", tmp_path / "a.steps", binary=tmp_path / "runsilo").stderr
    assert "a.steps:3" in told and "expected TASK START SECONDS" in told
    times = silo.columns("task_execution_time", "task", "execution_s")
    assert times == [("build", 12.25), ("test", 1)] and silo.summary()["makespan_s"] == 13.5
